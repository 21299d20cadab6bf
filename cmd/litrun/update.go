package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/litrun/litrun/runner"
)

func updateCommand() *cobra.Command {
	var opts runner.UpdateOptions
	var tool, toolBinary string
	var chosen updateChoice
	script := scriptFlags{args: &opts.Args}
	cmd := &cobra.Command{
		Use:   "update [flags] [PATH...]",
		Short: "Rewrite CHECK lines and golden files from what the RUN lines print",
		Long: `Update runs the RUN lines of tests and writes their checks anew, as LLVM's update scripts do
for llc, opt, clang, llvm-mc, llvm-mca and mlir-opt; any other output is checked line by line.
Checks that an author has added are kept.
A file is written only if it passes afterwards, and if litrun verify finds no miscompile in the functions
whose checks change. It exits with 1 if a file cannot be updated or, under --check, is stale.`,
		Example: `  litrun update suites/add.mir             write or refresh the checks of one test
  litrun update --tool llc=build/bin/llc   refresh all generated tests with your own llc
  litrun update --repair                   also mend the failing checks of handwritten tests
  litrun update --check                    in CI: fail if anything is stale`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = script.takeValues(args)
			if toolBinary != "" {
				put(&opts.Tools, cmp.Or(tool, "opt"), toolBinary)
			}
			summary, err := chosen.update(interruptible(cmd.Context()), opts)
			if err == nil && (summary.Failed > 0 || opts.Check && summary.Changed > 0) {
				return exit(1)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	chosen.addFlags(flags)
	flags.BoolVar(&opts.Check, "check", false, "write nothing; print the diff, and exit with 1 if anything is stale")
	flags.BoolVar(&opts.Repair, "repair", false, "change the failing checks of handwritten tests in place")
	flags.BoolVar(&opts.Force, "force", false, "replace handwritten checks too")
	flags.BoolVar(&opts.Force, "force-update", false, "the same as --force")
	flags.BoolVar(&opts.SplitPrefixes, "split-prefixes", false, "add prefixes to RUN lines whose outputs conflict")
	flags.BoolVar(&opts.NoVerify, "no-verify", false, "record the output without executing it against the input")
	flags.StringVar(&opts.Filter, "filter-tests", "", "take only tests whose name matches `REGEX`")
	flags.Func("tool",
		"what a name in a RUN line means, as `NAME=embedded|PROGRAM`; or a NAME alone, the tool whose output "+
			"is checked", func(text string) error {
			if strings.Contains(text, "=") {
				return assignTo(&opts.Tools)(text)
			}
			tool, opts.Args = text, append(opts.Args, "--tool="+text)
			return nil
		})
	flags.StringVar(&toolBinary, "tool-binary", "", "run `PROGRAM` for the tool that --tool names")
	for _, name := range []string{"llc", "opt", "llvm-mc", "llvm-mca"} {
		flags.Func(name+"-binary", "the same as --tool "+name+"=`PROGRAM`", func(program string) error {
			if program != "" {
				put(&opts.Tools, name, program)
			}
			return nil
		})
	}
	flags.BoolP("verbose", "v", false, "accepted, as by LLVM's scripts; it changes nothing")
	script.addTo(flags)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}
