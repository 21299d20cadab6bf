package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/backend/amdgpu"
	"github.com/litrun/litrun/backend/amdgpu/adapter"
	"github.com/litrun/litrun/runner"
)

func verifyCommand() *cobra.Command {
	var opts runner.VerifyOptions
	var inputs amdgpu.JudgeOptions
	var required float64
	cmd := &cobra.Command{
		Use:   "verify [flags] [PATH...]",
		Short: "Execute each function before and after compiling, and compare the results",
		Long: `Verify takes each llc command for AMDGPU in the RUN lines of tests, executes every function before and
after it on the same seeded inputs, and compares results and memory. CHECK lines are ignored. A function
agrees (this is testing, not proof), differs, or is not checked. It exits with 1 if any differs, or if
fewer are checked than --require-checked asks for.`,
		Example: `  litrun verify suites/add.mir                  show the functions that are miscompiled
  litrun verify -v --tool llc=build/bin/llc     every verdict, with your own llc`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !(0 <= required && required <= 100) {
				return errors.New("--require-checked takes a percentage from 0 to 100")
			}
			opts.Paths, opts.Judge = args, adapter.JudgeWith(inputs)
			summary, err := runner.Verify(interruptible(cmd.Context()), opts)
			if err != nil {
				return err
			}
			checked := summary.Agrees + summary.Differs
			if share := 100 * float64(checked) / float64(checked+summary.NotChecked); share < required {
				fmt.Fprintf(opts.Stderr, "only %.1f%% of the functions are checked; --require-checked asks for %v%%\n",
					math.Floor(10*share)/10, required)
				return exit(1)
			}
			return exit(min(summary.Differs, 1))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&opts.Verbose, "verbose", "v", false, "also name the functions that agree or are not checked")
	flags.StringVarP(&opts.JSON, "output", "o", "", "write the counts and all verdicts to `FILE`, as JSON")
	flags.Uint64Var(&inputs.Seed, "seed", 0, "try other inputs, the same ones for the same `N`")
	flags.Var(number{&inputs.Rounds, 1}, "rounds", "launch each function `N` times (default: up to 48, by its cost)")
	flags.Float64Var(&required, "require-checked", 0, "exit with 1 if less than `PERCENT` of the functions are checked")
	addToolFlag(flags, &opts.Options)
	addFilterFlags(flags, &opts.Options)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}
