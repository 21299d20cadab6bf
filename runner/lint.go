package runner

import (
	"context"
	"fmt"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/lint"
)

// Lint prints, as file:line:col: message, the checks and directives of tests that do not do what they seem to, and
// returns how many it found. It runs no command. A path that is in no suite is taken with the default settings.
func Lint(ctx context.Context, opts Options) (findings int, err error) {
	opts = opts.withDefaults()
	s, err := opts.openLoose(ctx, "")
	if err != nil {
		return 0, err
	}
	defer s.Close()
	inOrder(ctx, opts.Workers, engine.Files(s.discovered, s.selected),
		func(_ context.Context, f engine.File) []checks.Finding {
			return lint.Test(s.PlanFile(f))
		}, func(f engine.File, found []checks.Finding) {
			for _, finding := range found {
				fmt.Fprintln(opts.Stdout, lint.Format(shortPath(f.Path()), finding))
			}
			findings += len(found)
		})
	return findings, context.Cause(ctx)
}
