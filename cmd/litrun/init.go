package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func initCommand() *cobra.Command {
	opts := runner.InitOptions{Stdout: os.Stdout, Stderr: os.Stderr}
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter suite that passes",
		Example: `  litrun init demo && litrun demo
  litrun init --from-lit test    translate test/lit.cfg into test/config.toml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.Dir = args[0]
			}
			return runner.Init(cmd.Context(), opts)
		},
	}
	cmd.Flags().BoolVar(&opts.FromLit, "from-lit", false,
		"write only the config.toml that matches the folder's lit configuration")
	addLitFlags(cmd.Flags(), &opts.Lit)
	return cmd
}
