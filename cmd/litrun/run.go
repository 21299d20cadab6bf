package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/litrun/litrun/internal/heap"
	"github.com/litrun/litrun/runner"
)

const runExamples = `  litrun                                run the suite that holds this folder
  litrun -v --subtarget GFX12 suites    one subtarget, with the commands of failed tests
  litrun --tool llc=build/bin/llc test  use your own llc
  litrun --cache --watch                run what changes, as you save it
  litrun --shard auto -o shard.json     run this CI job's part of the tests`

// A runInvocation is what the flags of a run ask for.
type runInvocation struct {
	opts       runner.RunOptions
	list       runner.ListOptions
	progress   *bool // nil leaves it to the terminal
	shard      string
	watch      bool
	ignoreFail bool
}

func runCommand(name string) *cobra.Command {
	var run runInvocation
	cmd := &cobra.Command{
		Use:     name + " [flags] [PATH...]",
		Short:   "Run tests (the default command)",
		Example: runExamples,
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if run.opts.Paths, err = readLitArguments(cmd.Flags(), args); err != nil {
				return err
			}
			return run.execute(interruptible(cmd.Context()))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addSuiteFlags(flags, &run.opts.Options)
	addToolFlag(flags, &run.opts.Options)
	addFilterFlags(flags, &run.opts.Options)
	run.addSelectionFlags(flags)
	run.addExecutionFlags(flags)
	run.addDisplayFlags(flags)
	addReportFlags(flags, &run.opts.Reports)
	addRefusedFlags(flags)
	acceptAbbreviations(flags)
	return cmd
}

func (run *runInvocation) execute(ctx context.Context) error {
	if run.list.Suites || run.list.Tests || run.list.Features {
		run.list.Options = run.opts.Options
		return runner.List(ctx, run.list)
	}
	if err := run.resolveShard(); err != nil {
		return err
	}
	display := &run.opts.Display
	display.Progress = isTerminal() && (run.progress == nil || *run.progress)
	if display.Progress && display.Results == "" {
		display.Results = "failed"
	}
	if run.watch {
		return runner.Watch(ctx, run.opts)
	}
	summary, err := runner.Run(heap.WithPreparer(ctx, func() { go prepareForManyTests() }), run.opts)
	switch {
	case err != nil || summary.Failures == summary.AsBefore:
		return err
	case run.ignoreFail:
		fmt.Fprintln(os.Stderr, "\nExiting with status 0 instead of 1 because '--ignore-fail' was specified.")
		return nil
	}
	return exit(1)
}

// onSet adds a flag without a value.
func onSet(flags *pflag.FlagSet, name, shorthand, usage string, do func()) {
	flags.BoolFuncP(name, shorthand, usage, func(value string) error {
		if value != "true" {
			return errors.New("it takes no value")
		}
		do()
		return nil
	})
}

func (run *runInvocation) addSelectionFlags(flags *pflag.FlagSet) {
	o := &run.opts
	flags.BoolVar(&o.FilterFailed, "filter-failed", false, "take only tests that failed last time")
	flags.Var(number{&o.MaxTests, 1}, "max-tests", "run at most `N` tests")
	flags.BoolVar(&o.AllowEmpty, "allow-empty-runs", false, "succeed if the filters leave no test")
	flags.Var(choice{&o.Order, []string{"smart", "lexical", "random"}}, "order",
		"the order in which tests start (default smart: last failed, then slowest)")
	onSet(flags, "shuffle", "", "the same as --order=random", func() { o.Order = "random" })
	onSet(flags, "incremental", "i", "the same as --order=smart", func() { o.Order = "smart" })
	flags.Var(number{&o.Shard.Count, 1}, "num-shards", "split the tests into `M` parts")
	flags.Var(number{&o.Shard.Index, 1}, "run-shard", "run part `N`, from 1")
	flags.StringVar(&run.shard, "shard", "", "run part `N/M`, or \"auto\" to ask Bazel, Slurm, Buildkite or GitLab")
	flags.StringVar(&o.Shard.Times, "shard-times", "", "balance the parts by the times in this JSON `REPORT`")
	flags.BoolVar(&run.list.Suites, "show-suites", false, "list the suites and exit")
	flags.BoolVar(&run.list.Tests, "show-tests", false, "list the tests and exit")
	flags.BoolVar(&run.list.Features, "show-used-features", false, "list the features that tests mention and exit")
}

func (run *runInvocation) addExecutionFlags(flags *pflag.FlagSet) {
	o := &run.opts
	semicolons := func(list *[]string) func(string) error {
		return func(text string) error { *list = strings.Split(text, ";"); return nil }
	}
	flags.BoolVar(&o.Cache, "cache", false,
		"skip tests that have passed before, if nothing that they depend on has changed")
	flags.BoolVar(&o.Explain, "explain", false, "with --cache, say why each test that runs was not skipped")
	flags.BoolVar(&run.watch, "watch", false, "keep running the tests that a saved file or a rebuilt tool affects")
	flags.Func("fallback", "run a test again on `NAME=PROGRAM` if it does not pass on the embedded NAME",
		assignTo(&o.Fallback))
	flags.Var(number{&o.Retries, 0}, "max-retries-per-test",
		"try a failed test `N` more times, unless it or its suite says otherwise")
	flags.Var(number{&o.MaxFailures, 1}, "max-failures", "start no more tests after `N` failures")
	flags.Func("max-time", "end the run after `SECONDS`", func(text string) (err error) {
		o.MaxTime, err = parseDuration(text)
		return err
	})
	flags.Func("xfail", "expect the tests in this semicolon-separated `LIST` to fail", semicolons(&o.XFail))
	flags.Func("xfail-not", "expect the tests in this semicolon-separated `LIST` to pass", semicolons(&o.XFailNot))
	flags.BoolVar(&o.ExcludeXFail, "exclude-xfail", false, "leave out tests that are expected to fail")
	flags.BoolVar(&run.ignoreFail, "ignore-fail", false, "exit with 0 even if tests fail")
	flags.BoolVar(&o.Strict, "strict", false, "fail a test for which lint has a finding")
	flags.BoolVar(&o.UpdateTests, "update-tests", false,
		"update the checks and golden files of failing tests, and run them again")
	flags.BoolVar(&o.NoVerify, "no-verify", false,
		"with --update-tests, record the output without executing it against the input")
	flags.BoolVar(&o.NoExecute, "no-execute", false, "run no commands, and take each test as passed")
	flags.BoolVar(&o.PerTestCoverage, "per-test-coverage", false, "give each RUN line its own LLVM_PROFILE_FILE")
	flags.BoolVar(&o.NoTimings, "skip-test-time-recording", false, "do not record how long tests take")
	onSet(flags, "no-gtest-sharding", "", "run each GoogleTest program whole (always so)", func() {})
}

func (run *runInvocation) addDisplayFlags(flags *pflag.FlagSet) {
	d, lit := &run.opts.Display, &run.opts.Lit
	levels := []string{"off", "failed", "all"}
	// As in lit, each of the two levels drags the other along, so that no output comes without its test's name.
	setTranscripts := func(level string) {
		d.Transcripts, d.Brief = level, level == "off"
		if level == "all" || level == "failed" && d.Results == "off" {
			d.Results = level
		}
	}
	setResults := func(level string) {
		d.Results = level
		if level == "off" || level == "failed" && d.Transcripts == "all" {
			d.Transcripts = level
		}
	}
	level := func(set func(string)) func(string) error {
		return func(word string) error { set(word); return choice{new(string), levels}.Set(word) }
	}
	setProgress := func(on bool) func() { return func() { run.progress = &on } }

	onSet(flags, "quiet", "q", "print only the names of failed tests, and a short summary", func() {
		setTranscripts("off")
		setResults("failed")
		setProgress(false)()
		d.Terse, lit.Diagnostics = true, "error"
	})
	onSet(flags, "succinct", "s", "print only failed tests, with a progress bar on a terminal", func() {
		setResults("failed")
		setProgress(true)()
	})
	onSet(flags, "verbose", "v", "print the commands and output of failed tests", func() { setTranscripts("failed") })
	onSet(flags, "echo-all-commands", "", "the same as --verbose, as is -vv", func() { setTranscripts("failed") })
	onSet(flags, "show-all", "a", "print the commands and output of all tests", func() { setTranscripts("all") })
	flags.Func("test-output", "whose commands and output to print: `off|failed|all`", level(setTranscripts))
	flags.Func("print-result-after", "whose result line to print: `off|failed|all`", level(setResults))
	onSet(flags, "progress-bar", "", "draw a progress bar (the default on a terminal)", setProgress(true))
	onSet(flags, "no-progress-bar", "", "print a line for each test, also on a terminal", setProgress(false))
	flags.BoolVar(&d.Terse, "terse-summary", false, "count only failures in the summary")
	onSet(flags, "no-terse-summary", "", "count all results in the summary (the default)", func() { d.Terse = false })
	flags.BoolVarP(&d.RelativePaths, "relative-paths", "r", false, "name files in the summary, from the current folder")
	flags.BoolVar(&d.FullDiffs, "full-diffs", false, "explain every failure, however often its cause has been shown")
	flags.BoolVar(&d.Slowest, "time-tests", false, "list the slowest tests, with a histogram")
	for _, code := range []string{"EXCLUDED", "SKIPPED", "UNSUPPORTED", "PASS", "FLAKYPASS", "XFAIL", "XPASS"} {
		onSet(flags, "show-"+strings.ToLower(code), "", "name the "+code+" tests in the summary", func() {
			d.Show = append(d.Show, code)
		})
	}
	flags.Var(choice{&lit.Diagnostics, []string{"error", "warning", "note"}}, "diagnostic-level",
		"the least that lit configurations print")
	onSet(flags, "debug", "", "say which lit configurations are loaded", func() { lit.Diagnostics = "debug" })
}

func addReportFlags(flags *pflag.FlagSet, r *runner.Reports) {
	flags.StringVarP(&r.JSON, "output", "o", "", "write a JSON report to `FILE`")
	flags.StringVar(&r.JUnit, "xunit-xml-output", "", "write a JUnit XML report to `FILE`")
	flags.StringVar(&r.Trace, "time-trace-output", "", "write a Chrome trace to `FILE`")
	flags.StringVar(&r.HTML, "html", "", "write a page with a grid of results and side-by-side diffs to `FILE`")
	flags.BoolVar(&r.GitHub, "github", os.Getenv("GITHUB_ACTIONS") == "true",
		"annotate failing lines and write a step summary (on under GitHub Actions)")
	flags.StringVar(&r.Baseline, "baseline", "",
		"fail only for tests that do not fail as in this earlier JSON `REPORT`")
	flags.BoolVar(&r.FailuresOnly, "report-failures-only", false, "keep only failures in the reports")
	flags.BoolVar(&r.UniqueNames, "use-unique-output-file-name", false, "add a random part to each report's name")
}
