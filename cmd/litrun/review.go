package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/litrun/litrun/runner"
)

func reviewCommand() *cobra.Command {
	opts := runner.ReviewOptions{Stdin: os.Stdin}
	cmd := &cobra.Command{
		Use:   "review [flags] [PATH...]",
		Short: "Decide on the causes of the last run's failures, one by one",
		Long: `Review shows each cause of the last run with a diff and verify's verdict, and asks whether to accept it.
A file is updated as soon as all its causes are accepted, so you can quit at any point. The tests and tools are those
of the last run, unless you name others. It exits with 1 if an accepted file cannot be updated.`,
		Example: "  litrun --tool llc=build/bin/llc test; litrun review",
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = args
			summary, err := runner.Review(interruptible(cmd.Context()), opts)
			if err != nil {
				return err
			}
			return exit(min(summary.Failed, 1))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&opts.Force, "force", false, "replace handwritten checks too")
	flags.BoolVar(&opts.SplitPrefixes, "split-prefixes", false, "add prefixes to RUN lines whose outputs conflict")
	flags.BoolVar(&opts.NoVerify, "no-verify", false, "do not execute the output against the input")
	addToolFlag(flags, &opts.Options)
	addFilterFlags(flags, &opts.Options)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}

// An updateChoice is the flags by which update takes its tests from the last run.
type updateChoice struct {
	causes []string
	failed bool
}

func (c *updateChoice) addFlags(flags *pflag.FlagSet) {
	// An empty ID, as from an unset variable, must be an unknown one and not a wish to update everything.
	flags.Func("cause", "take the tests of the last run whose differences all belong to the cause `ID` (repeatable)",
		func(ids string) error {
			c.causes = append(c.causes, strings.Split(ids, ",")...)
			return nil
		})
	flags.BoolVar(&c.failed, "filter-failed", false, "take the tests that failed in the last run")
}

func (c *updateChoice) update(ctx context.Context, opts runner.UpdateOptions) (runner.UpdateSummary, error) {
	if c.causes == nil && !c.failed {
		return runner.Update(ctx, opts)
	}
	return runner.Accept(ctx, runner.AcceptOptions{UpdateOptions: opts, Causes: c.causes})
}
