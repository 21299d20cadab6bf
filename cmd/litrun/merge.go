package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func mergeCommand() *cobra.Command {
	opts := runner.MergeOptions{Stdout: os.Stdout, Color: wantsColor()}
	cmd := &cobra.Command{
		Use:   "merge REPORT.json...",
		Short: "Join the reports of shards",
		Long: `Merge joins the JSON reports (-o) of shards. It exits with 1 if a test failed, a shard is missing,
or a test ran twice or not at all. With --baseline, a test that fails as it did there does not count.`,
		Example: "  litrun merge shard-*.json -o all.json --html report.html",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			opts.Paths = args
			summary, err := runner.Merge(opts)
			if errors.Is(err, runner.ErrIncomplete) {
				fmt.Fprintln(os.Stderr, "litrun: error:", err)
			} else if err != nil || summary.Failures == summary.AsBefore {
				return err
			}
			return exit(1)
		},
	}
	addReportFlags(cmd.Flags(), &opts.Reports)
	cmd.Flags().BoolVar(&opts.FullDiffs, "full-diffs", false, "list all causes, each with its example")
	addColorFlag(cmd.Flags(), &opts.Color)
	return cmd
}
