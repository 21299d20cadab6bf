package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// scriptOptions are the options of LLVM's scripts, which the generators read.
var scriptOptions = []struct{ name, usage string }{
	{"version", "write the format of version `N`, from 1 to 5 (default 5, or the test's own)"},
	{"function", "rewrite only the checks of the function `NAME`"},
	{"functions", "C: rewrite only the checks of functions whose names match `REGEX...`"},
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
	{"global-value-regex", "IR: check only the global variables whose names match `REGEX...`"},
	{"global-hex-value-regex", "IR: write in hexadecimal the values of globals whose names match `REGEX...`"},
	{"replace-value-regex", "check what matches `REGEX...` by that regex"},
	{"prefix-filecheck-ir-name", "IR: put `PREFIX` before the variables of values with names like %tmp1"},
	{"unique", "llvm-mc: drop instructions that the test has twice"},
	{"sort", "llvm-mc: sort the instructions"},
}

// scriptFlags passes those options on. As in the scripts, some take further words as their values.
type scriptFlags struct {
	args  *[]string
	flags *pflag.FlagSet
	lists map[int]string // by the index of the first word after it, each flag that takes several values
}

func (s *scriptFlags) addTo(flags *pflag.FlagSet) {
	s.flags, s.lists = flags, map[int]string{}
	for _, f := range scriptOptions {
		if !strings.Contains(f.usage, "`") {
			shorthand := map[string]string{"preserve-names": "p"}[f.name]
			onSet(flags, f.name, shorthand, f.usage, func() { *s.args = append(*s.args, "--"+f.name) })
			continue
		}
		flags.Func(f.name, f.usage, func(value string) error {
			*s.args = append(*s.args, "--"+f.name+"="+value)
			if strings.Contains(f.usage, "...`") {
				s.lists[flags.NArg()] = f.name
			}
			return nil
		})
	}
	flags.Lookup("check-globals").NoOptDefVal = "all"
}

// takeValues returns the words that are paths. After a flag with several values, they begin at the first that exists.
func (s *scriptFlags) takeValues(words []string) (paths []string) {
	list := ""
	for i, word := range words {
		if name, ok := s.lists[i]; ok {
			list = name
		}
		if _, err := os.Stat(word); err == nil || i == s.flags.ArgsLenAtDash() || paths == nil && i+1 == len(words) {
			list = ""
		}
		switch {
		case list != "":
			*s.args = append(*s.args, "--"+list+"="+word)
		case s.flags.Changed("check-globals") && slices.Contains([]string{"none", "smart", "all"}, word):
			*s.args = append(*s.args, "--check-globals="+word)
		default:
			paths = append(paths, word)
		}
	}
	return paths
}
