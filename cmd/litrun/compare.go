package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func compareCommand() *cobra.Command {
	var opts runner.CompareOptions
	cmd := &cobra.Command{
		Use:   "compare --against LLC [flags] [PATH...]",
		Short: "Show what two compilers do differently",
		Long: `Compare runs the llc commands of tests on the suite's llc and on another, and ignores the CHECK lines.
For each pass and subtarget it counts the functions that are the same, differ, are refused or fail, and
the change in instructions. Differences do not change its exit status.`,
		Example: `  litrun compare --against llc                                   the embedded backend and the real llc
  litrun compare --tool llc=new/llc --against old/llc --diff     what a patch changes`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = args
			if opts.Against == "" {
				return errors.New("name the other compiler with --against LLC")
			}
			_, err := runner.Compare(interruptible(cmd.Context()), opts)
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.Against, "against", "", "the other llc: `embedded|PROGRAM`")
	flags.BoolVar(&opts.List, "list", false, "name each function that is not the same")
	flags.BoolVar(&opts.Diff, "diff", false, "as --list, with a diff")
	flags.StringVarP(&opts.JSON, "output", "o", "",
		"write the counts and the functions that are not the same to `FILE`, as JSON")
	addToolFlag(flags, &opts.Options)
	addFilterFlags(flags, &opts.Options)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}
