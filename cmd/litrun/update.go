package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/litrun/litrun/runner"
)

func updateCommand() *cobra.Command {
	var opts runner.UpdateOptions
	var tool, toolBinary string
	var chosen updateChoice
	cmd := &cobra.Command{
		Use:   "update [flags] [PATH...]",
		Short: "Rewrite CHECK lines and golden files from what the RUN lines print",
		Long: `Update runs the RUN lines of tests and writes their checks anew, as LLVM's update_mir_test_checks.py,
update_llc_test_checks.py and update_test_checks.py do; any other output is checked line by line.
A file is written only if it passes afterwards, and if litrun verify finds no miscompile in the functions
whose checks change. It exits with 1 if a file cannot be updated or, under --check, is stale.`,
		Example: `  litrun update suites/add.mir             write or refresh the checks of one test
  litrun update --tool llc=build/bin/llc   refresh all generated tests with your own llc
  litrun update --check                    in CI: fail if anything is stale`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Paths = joinGlobalsValue(cmd.Flags(), args, &opts.Args)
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
	for _, name := range []string{"llc", "opt"} {
		flags.Func(name+"-binary", "the same as --tool "+name+"=`PROGRAM`", func(program string) error {
			if program != "" {
				put(&opts.Tools, name, program)
			}
			return nil
		})
	}
	addScriptFlags(flags, &opts.Args)
	addSuiteFlags(flags, &opts.Options)
	return cmd
}

// addScriptFlags adds the options of LLVM's scripts, which the generators read.
func addScriptFlags(flags *pflag.FlagSet, args *[]string) {
	for _, f := range []struct{ name, usage string }{
		{"version", "write the format of version `N`, from 1 to 5 (default 5, or the test's own)"},
		{"function", "rewrite only the checks of the function `NAME`"},
		{"filter", "check only the lines that match `REGEX` (repeatable)"},
		{"filter-out", "check no line that matches `REGEX` (repeatable)"},
		{"filter-out-after", "check no line of a function after one that matches `REGEX`"},
		{"include-generated-funcs", "check all functions in the output, at the end of the test"},
		{"no-generate-body-for-unused-prefixes", "do not list unused prefixes"},
		{"disable", "change nothing until a line with UTC_ARGS: --enable"},
		{"enable", "undo --disable"},
		{"print-fixed-stack", "MIR: check the fixed stack objects too"},
		{"default-march", "assembly: the target, as `ARCH`, if neither the command nor the test names one"},
		{"extra_scrub", "x86: let retl and retq share a check"},
		{"x86_scrub_sp", "x86: match any offset from the stack pointer (the default)"},
		{"no_x86_scrub_sp", "x86: check offsets from the stack pointer"},
		{"x86_scrub_rip", "x86: match any symbol relative to %rip"},
		{"no_x86_scrub_rip", "x86: check those symbols (the default)"},
		{"no_x86_scrub_mem_shuffle", "x86: check the operands of shuffles from memory"},
		{"function-signature", "IR: check signatures (always, from version 2)"},
		{"check-attributes", "IR: check the attributes of functions"},
		{"scrub-attributes", "IR: do not check the attributes of calls"},
		{"preserve-names", "IR: check names as they are, without variables"},
		{"reset-variable-names", "IR: name variables anew, rather than as the old checks do"},
		{"check-globals", "IR: check `none|smart|all` of the globals and metadata"},
		{"global-value-regex", "IR: check only the global variables whose names match `REGEX`"},
	} {
		if !strings.Contains(f.usage, "`") {
			onSet(flags, f.name, map[string]string{"preserve-names": "p"}[f.name], f.usage, func() {
				*args = append(*args, "--"+f.name)
			})
			continue
		}
		flags.Func(f.name, f.usage, func(value string) error {
			*args = append(*args, "--"+f.name+"="+value)
			return nil
		})
	}
	flags.Lookup("check-globals").NoOptDefVal = "all"
}

// joinGlobalsValue lets --check-globals take its optional value as the next word, as LLVM's script does.
func joinGlobalsValue(flags *pflag.FlagSet, paths []string, args *[]string) []string {
	for i, path := range paths {
		if flags.Changed("check-globals") && (path == "none" || path == "smart" || path == "all") {
			*args = append(*args, "--check-globals="+path)
			return append(paths[:i:i], paths[i+1:]...)
		}
	}
	return paths
}
