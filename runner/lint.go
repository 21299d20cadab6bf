package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/lint"
	"github.com/litrun/litrun/runner/internal/report"
	"github.com/litrun/litrun/runner/internal/update"
)

// Lint prints, as file:line:col: message, the checks and directives of tests that do not do what they seem to, and
// returns how many it found. It runs no command. A path that is in no suite is taken with the default settings.
func Lint(ctx context.Context, opts Options) (findings int, err error) {
	return LintTree(ctx, LintOptions{Options: opts})
}

// LintOptions are the settings of LintTree.
type LintOptions struct {
	Options

	Fix      bool   // apply the fixes that are certain; what they mend is no finding
	JSON     string // a file for all findings, those of the baseline too
	Baseline string // such a file from an earlier time, whose findings are neither printed nor counted
	GitHub   bool   // print annotations for GitHub Actions
}

// LintTree is Lint with what a large or an old tree needs.
func LintTree(ctx context.Context, opts LintOptions) (findings int, err error) {
	opts.Options = opts.withDefaults()
	tally := lintTally{opts: opts, all: lint.Report{Findings: []lint.Entry{}}}
	if opts.Baseline != "" {
		if tally.baseline, err = lint.ReadBaseline(opts.Baseline); err != nil {
			return 0, fmt.Errorf("the baseline: %w", err)
		}
	}
	s, err := opts.openLoose(ctx, opts.JSON)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	linter := &lint.Linter{Engine: s.Engine}
	inOrder(ctx, opts.Workers, engine.Files(s.discovered, s.selected), func(_ context.Context, f engine.File) linted {
		return opts.lintFile(linter, f)
	}, tally.add)
	if ctx.Err() != nil { // a part must not become a baseline
		return tally.fresh, context.Cause(ctx)
	}
	if opts.Baseline != "" {
		fmt.Fprintf(opts.Stdout, "%d new, %d as in the baseline\n", tally.fresh, len(tally.all.Findings)-tally.fresh)
	}
	return tally.fresh, errors.Join(tally.err, writeJSON(opts.JSON, tally.all))
}

// linted is what came of one file.
type linted struct {
	entries []lint.Entry
	fixed   []checks.Finding
	err     error
}

func (o LintOptions) lintFile(linter *lint.Linter, f engine.File) (out linted) {
	name := shortPath(f.Path())
	if o.Fix {
		fixed := linter.Fix(f)
		if fixed.Applied != nil {
			out.err = update.Edit{Path: f.Path(), Old: fixed.Old, New: fixed.New}.Apply()
		}
		if out.err == nil {
			return linted{entries: lint.Entries(f[0], name, fixed.New, fixed.Left), fixed: fixed.Applied}
		}
		out.err = fmt.Errorf("%s is not fixed: %w", name, out.err)
	}
	plans := linter.Engine.PlanFile(f)
	out.entries = lint.Entries(f[0], name, string(plans[0].Source), linter.Test(plans))
	return out
}

type lintTally struct {
	opts     LintOptions
	baseline lint.Baseline
	all      lint.Report
	fresh    int // the findings that the baseline does not have
	err      error
}

func (t *lintTally) add(f engine.File, out linted) {
	t.err = errors.Join(t.err, out.err)
	printLine := func(finding checks.Finding) {
		fmt.Fprintln(t.opts.Stdout, report.OneLine(lint.Format(shortPath(f.Path()), finding)))
	}
	for _, fix := range out.fixed {
		fix.Message = fmt.Sprintf("fixed: %q is now %q", fix.Old, fix.New)
		printLine(fix)
	}
	t.all.Findings = append(t.all.Findings, out.entries...)
	for _, e := range out.entries {
		if t.baseline.Take(e) {
			continue
		}
		t.fresh++
		printLine(checks.Finding{Line: e.Line, Column: e.Column, Message: e.Message})
		if t.opts.GitHub && t.fresh <= report.MaxAnnotations {
			fmt.Fprint(t.opts.Stdout, report.Annotation(e.File, e.Line, "litrun lint", e.Message))
		}
	}
}
