package main

import (
	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func lintCommand() *cobra.Command {
	var opts runner.Options
	cmd := &cobra.Command{
		Use:   "lint [flags] [PATH...]",
		Short: "Find checks that check nothing",
		Long: `Lint reads tests without running them, and prints file:line:col: message for each misspelled directive, prefix
that no RUN line uses, lost RUN line, mistyped feature and Perl escape. It exits with 1 if it finds any.`,
		Example: "  litrun lint test/CodeGen\n" +
			"  litrun --strict                       run tests, and fail those that have a finding",
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = args
			findings, err := runner.Lint(interruptible(cmd.Context()), opts)
			if err != nil {
				return err
			}
			return exit(min(findings, 1))
		},
	}
	addSuiteFlags(cmd.Flags(), &opts)
	addToolFlag(cmd.Flags(), &opts)
	addFilterFlags(cmd.Flags(), &opts)
	return cmd
}
