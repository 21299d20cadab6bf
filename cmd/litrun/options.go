package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/litrun/litrun/backend/amdgpu/adapter"
	"github.com/litrun/litrun/runner"
)

// addSuiteFlags sets opts up for this process, and adds the flags of every command that finds tests.
// The choice of tests (addFilterFlags) and of tools (addToolFlag) is apart, as update reads those flags its own way.
func addSuiteFlags(flags *pflag.FlagSet, opts *runner.Options) {
	opts.Embedded, opts.Stdout, opts.Stderr, opts.Color = embeddedTools, os.Stdout, os.Stderr, wantsColor()
	opts.Judge = adapter.Judge
	opts.Executable, _ = os.Executable() // only tests that run in bash need it, and they say so

	flags.VarP(number{&opts.Workers, 1}, "workers", "j", "run `N` tests at a time (default: one on each processor)")
	flags.Var(number{&opts.Workers, 1}, "threads", "the same as --workers `N`")
	flags.StringSliceVar(&opts.Subtargets, "subtarget", nil, "leave out subtargets other than `NAME` (repeatable)")
	flags.Func("timeout", "end a test after `SECONDS`, or a duration such as 2m; 0 for no limit",
		func(text string) (err error) {
			if opts.Timeout, err = parseDuration(text); opts.Timeout == 0 {
				opts.Timeout = -1
			}
			return err
		})
	flags.Var(choice{&opts.Shell, []string{"internal", "bash"}}, "shell",
		"run RUN lines in this shell, whatever the suite says")
	flags.StringArrayVar(&opts.SearchPath, "path", nil, "put `DIR` first on the tests' PATH (repeatable)")
	flags.StringVar(&opts.CacheDir, "cache-dir", "", "keep timings, cached results and temporary files in `DIR`")
	addLitFlags(flags, &opts.Lit)
	addColorFlag(flags, &opts.Color)
}

func addLitFlags(flags *pflag.FlagSet, lit *runner.LitOptions) {
	flags.StringVar(&lit.ConfigPrefix, "config-prefix", "", "prefer lit configurations named `NAME`.cfg to config.toml")
	flags.StringVar(&lit.Launcher, "lit", "", "evaluate lit configurations with this lit or llvm-lit `SCRIPT`")
	flags.FuncP("param", "D", "pass `NAME=VALUE` to lit configurations (repeatable)", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		put(&lit.Params, name, value)
		return nil
	})
}

func addFilterFlags(flags *pflag.FlagSet, opts *runner.Options) {
	flags.StringVar(&opts.Filter, "filter", "", "take only tests whose name matches `REGEX`")
	flags.StringVar(&opts.FilterOut, "filter-out", "", "leave out tests whose name matches `REGEX`")
}

func addToolFlag(flags *pflag.FlagSet, opts *runner.Options) {
	flags.Func("tool", "what a name in a RUN line means: `NAME=embedded|PROGRAM` (repeatable)", assignTo(&opts.Tools))
}

func addColorFlag(flags *pflag.FlagSet, color *bool) {
	flags.Func("color", "colour the output: `auto|always|never`", func(when string) error {
		*color = when == "always" || when == "auto" && wantsColor()
		return choice{new(string), []string{"auto", "always", "never"}}.Set(when)
	})
}

func isTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb" }

func wantsColor() bool { return os.Getenv("NO_COLOR") == "" && isTerminal() }

func put(m *map[string]string, name, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[name] = value
}

// assignTo returns a flag's function that adds NAME=VALUE to m.
func assignTo(m *map[string]string) func(string) error {
	return func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		if name == "" || value == "" {
			return errors.New("expected NAME=PROGRAM, such as llc=/usr/bin/llc")
		}
		put(m, name, value)
		return nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("expected a number of seconds, or a duration such as 2m")
	}
	return d, nil
}

// A number is a flag whose value is an integer of at least some size.
type number struct {
	value *int
	least int
}

func (n number) Type() string   { return "N" }
func (n number) String() string { return "" }

func (n number) Set(text string) (err error) {
	if *n.value, err = strconv.Atoi(text); err != nil || *n.value < n.least {
		return fmt.Errorf("expected a whole number of at least %d", n.least)
	}
	return nil
}

// A choice is a flag whose value is one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) Type() string   { return strings.Join(c.words, "|") }
func (c choice) String() string { return "" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("expected one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}
