package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/litrun/litrun/runner/internal/engine"
)

// openLoose finds the tests of a job that also takes files outside any suite, and needs at least one.
// If the job is to write a report, a bad path for it is found now.
func (o Options) openLoose(ctx context.Context, report string) (*session, error) {
	if err := (Reports{JSON: report}).check(); err != nil {
		return nil, err
	}
	s, err := o.open(ctx, func(e *engine.Options) { e.Loose = true })
	if err != nil {
		return nil, err
	}
	if err := s.errIfEmpty(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// eachTest does work for the selected tests, and emits the values in their order. A test whose work goes wrong is
// named at once, and counted in the error.
func eachTest[R any](ctx context.Context, o Options, s *session, work func(context.Context, *engine.Plan) (R, error),
	emit func(*engine.Test, R)) error {
	type result struct {
		value R
		err   error
	}
	failed := 0
	inOrder(ctx, o.Workers, s.selected, func(ctx context.Context, t *engine.Test) result {
		value, err := work(ctx, s.Plan(t))
		return result{value, err}
	}, func(t *engine.Test, r result) {
		switch {
		case ctx.Err() != nil:
		case r.err != nil:
			failed++
			fmt.Fprintln(o.Stderr, place(t, 0), "error:", r.err)
		default:
			emit(t, r.value)
		}
	})
	if ctx.Err() == nil && failed > 0 {
		return fmt.Errorf("%d of %d tests could not be run", failed, len(s.selected))
	}
	return context.Cause(ctx)
}

// place starts a message about a line of a test or, for line 0, about all of it.
func place(t *engine.Test, line int) string {
	text := shortPath(t.File()) + ":"
	if line > 0 {
		text += fmt.Sprint(line, ":")
	}
	if t.Subtarget != nil {
		text += " [" + t.Subtarget.Name + "]"
	}
	return text
}

func writeJSON(path string, report any) error {
	if path == "" {
		return nil
	}
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o666)
}
