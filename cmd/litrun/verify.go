package main

import (
	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func verifyCommand() *cobra.Command {
	var opts runner.VerifyOptions
	cmd := &cobra.Command{
		Use:   "verify [flags] [PATH...]",
		Short: "Execute each function before and after compiling, and compare the results",
		Long: `Verify takes each llc command for AMDGPU in the RUN lines of tests, executes every function before and after it on
the same seeded inputs, and compares results and memory. CHECK lines are ignored. A function agrees (this is testing,
not proof), differs, or is not checked. It exits with 1 if any differs.`,
		Example: `  litrun verify suites/add.mir                  show the functions that are miscompiled
  litrun verify -v --tool llc=build/bin/llc     every verdict, with your own llc`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = args
			summary, err := runner.Verify(interruptible(cmd.Context()), opts)
			if err != nil {
				return err
			}
			return exit(min(summary.Differs, 1))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&opts.Verbose, "verbose", "v", false, "also name the functions that agree or are not checked")
	flags.StringVarP(&opts.JSON, "output", "o", "", "write the counts and all verdicts to `FILE`, as JSON")
	addToolFlag(flags, &opts.Options)
	addFilterFlags(flags, &opts.Options)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}
