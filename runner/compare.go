package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/litrun/litrun/runner/internal/compare"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
)

// CompareOptions are the settings of Compare. A path that is in no suite is taken with the default settings.
type CompareOptions struct {
	Options

	Against string // the other llc: "embedded" or a program
	List    bool   // name each function that is not the same
	Diff    bool   // as List, with a diff
	JSON    string // a file for the counts and the functions that are not the same
}

// A CompareSummary counts the functions that the other llc prints, once for each command.
type CompareSummary struct {
	Same, Differs int
	Refused       int // the embedded backend does not support them
	Failed        int // they are missing for any other reason
}

// Compare runs the RUN lines of tests without their checks, on the suite's llc and on another, and prints how their
// functions differ by pass and subtarget. An error means that a test, or the job itself, could not be run.
func Compare(ctx context.Context, opts CompareOptions) (CompareSummary, error) {
	opts.Options = opts.withDefaults()
	s, err := opts.openLoose(ctx, opts.JSON)
	if err != nil {
		return CompareSummary{}, err
	}
	defer s.Close()
	other, err := s.ResolveChoices("--against", map[string]string{compiles.Tool: opts.Against})
	if err != nil {
		return CompareSummary{}, err
	}
	type compared struct {
		functions []compare.Function
		skipped   int
	}
	report := compare.Report{Functions: []compare.Function{}}
	err = eachTest(ctx, opts.Options, s, func(ctx context.Context, p *engine.Plan) (c compared, _ error) {
		ours, err := compiles.Run(ctx, s.Engine, p, nil)
		if err != nil {
			return c, err
		}
		against, err := compiles.Run(ctx, s.Engine, p, other)
		c.functions, c.skipped = compare.Commands(ours, against, opts.Diff)
		return c, err
	}, func(t *engine.Test, c compared) {
		report.Skipped += c.skipped
		for _, f := range c.functions {
			f.Test = t.Name
			report.Add(f)
			if f.Outcome == compare.Same || !opts.List && !opts.Diff {
				continue
			}
			detail := cmp.Or(f.Reason, fmt.Sprintf("%+d instructions", f.Instructions-f.Against))
			fmt.Fprintf(opts.Stdout, "%s @%s %s: %s\n%s", place(t, f.Line), f.Name, f.Outcome, detail, f.Diff)
		}
	})
	if report.Rows == nil {
		return CompareSummary{}, cmp.Or(err, fmt.Errorf("%s prints no function for any RUN line", opts.Against))
	}
	report.Print(opts.Stdout)
	return CompareSummary{report.Same, report.Differs, report.Refused, report.Failed},
		errors.Join(err, writeJSON(opts.JSON, report))
}
