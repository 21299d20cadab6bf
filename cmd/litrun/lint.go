package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func lintCommand() *cobra.Command {
	var opts runner.LintOptions
	cmd := &cobra.Command{
		Use:   "lint [flags] [PATH...]",
		Short: "Find checks that check nothing",
		Long: `Lint reads tests without running them, and prints file:line:col: message for each misspelled directive,
prefix that no RUN line uses, lost RUN line, mistyped feature, unchecked subtarget and Perl escape.
It exits with 1 if it finds any that is not fixed and not in the baseline.`,
		Example: `  litrun lint --fix test/CodeGen          mend what is certain, and list the rest
  litrun lint -o lint.json test           record an old tree's findings
  litrun lint --baseline lint.json test   fail only for new ones
  litrun --strict                         run tests, and fail those that have a finding`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = args
			findings, err := runner.LintTree(interruptible(cmd.Context()), opts)
			if err != nil {
				return err
			}
			return exit(min(findings, 1))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&opts.Fix, "fix", false, "apply the fixes that are certain")
	flags.StringVarP(&opts.JSON, "output", "o", "", "write all findings to `FILE`, as JSON")
	flags.StringVar(&opts.Baseline, "baseline", "", "leave out the findings in this earlier `FILE` from -o")
	flags.BoolVar(&opts.GitHub, "github", os.Getenv("GITHUB_ACTIONS") == "true",
		"annotate the lines (on under GitHub Actions)")
	addFilterFlags(flags, &opts.Options)
	addToolFlag(flags, &opts.Options)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}
