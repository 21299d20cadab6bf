package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/verify"
)

// A Judge executes each function of input, and its counterpart in the output that llc printed for args, on the same
// inputs. For a target that it does not know it gives neither verdicts nor an error. Many calls run at once.
type Judge func(ctx context.Context, args []string, input, output []byte) ([]Verdict, error)

// A Verdict is the judgement of one function.
type Verdict struct {
	Function string
	Outcome  string // "agrees", "differs" or "not checked"
	Tried    int    // the number of inputs on which it agrees
	// Inputs, Before and After are the counterexample: its inputs, and the result of each program.
	Inputs, Before, After string
	Reason                string // what kept it from being checked
}

func (j Judge) internal() verify.Judge {
	if j == nil {
		return nil
	}
	return func(ctx context.Context, args []string, input, output []byte) (all []verify.Verdict, _ error) {
		verdicts, err := j(ctx, args, input, output)
		for _, v := range verdicts {
			all = append(all, verify.Verdict(v))
		}
		return all, err
	}
}

// VerifyOptions are the settings of Verify. A path that is in no suite is taken with the default settings.
type VerifyOptions struct {
	Options

	Verbose bool   // print a line for every function, and not just for those that differ
	JSON    string // a file for the counts and all verdicts
}

// A VerifySummary counts functions, once for each command that compiles them.
type VerifySummary struct {
	Agrees, Differs, NotChecked int
}

// Verify runs the RUN lines of tests without their checks, and has the Judge execute what each llc command reads and
// prints. A counterexample is counted in the summary; an error means that a test, or the job itself, could not be run.
func Verify(ctx context.Context, opts VerifyOptions) (VerifySummary, error) {
	if opts.Judge == nil {
		return VerifySummary{}, errors.New("verifying needs a Judge")
	}
	opts.Options = opts.withDefaults()
	var report struct {
		verify.Counts
		Functions []verify.Function `json:"functions"`
		Reasons   []verify.Reason   `json:"reasons"`
	}
	s, err := opts.openLoose(ctx, opts.JSON)
	if err != nil {
		return VerifySummary{}, err
	}
	defer s.Close()
	err = eachTest(ctx, opts.Options, s, func(ctx context.Context, p *engine.Plan) ([]verify.Function, error) {
		commands, err := compiles.Run(ctx, s.Engine, p, nil)
		return opts.Judge.internal().Commands(ctx, commands, s.TimeLimit(p)), err
	}, func(t *engine.Test, functions []verify.Function) {
		for _, f := range functions {
			report.Add(f.Outcome)
			if opts.Verbose || f.Outcome == verify.Differs || f.Hangs {
				fmt.Fprintln(opts.Stdout, place(t, f.Line), f.Describe())
			}
			f.Test = t.Name
			report.Functions = append(report.Functions, f)
		}
	})
	if report.Functions == nil {
		return VerifySummary{}, cmp.Or(err,
			errors.New("no RUN line compiles a function for a target that can be executed"))
	}
	report.Reasons = verify.Reasons(report.Functions)
	verify.PrintReasons(opts.Stdout, report.Reasons)
	if report.Agrees+report.Differs == 0 {
		fmt.Fprintln(opts.Stdout, "No function could be checked, so this run says nothing of the compiler.")
	}
	fmt.Fprintln(opts.Stdout, report.Counts)
	return VerifySummary(report.Counts), errors.Join(err, writeJSON(opts.JSON, report))
}
