package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/litrun/litrun/internal/heap"
	"github.com/litrun/litrun/runner/internal/cache"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/lint"
	"github.com/litrun/litrun/runner/internal/report"
	"github.com/litrun/litrun/runner/internal/schedule"
	"github.com/litrun/litrun/runner/internal/update"
)

// RunOptions are the settings of Run. Where lit has a flag for a field, the two mean the same.
type RunOptions struct {
	Options

	Order        string // "smart" (the default: last failed, then slowest), "lexical" or "random"
	FilterFailed bool   // only tests that failed last time
	MaxTests     int
	Shard        Shard
	AllowEmpty   bool // it is no error if the filters leave no test

	// Fallback names, for an embedded tool, the program on which a test that does not pass runs again.
	Fallback        map[string]string
	Retries         int      // for tests whose suite and text say nothing else
	XFail, XFailNot []string // tests, by name or by path in the suite
	ExcludeXFail    bool
	MaxFailures     int
	MaxTime         time.Duration // for the whole run
	NoExecute       bool
	PerTestCoverage bool
	NoTimings       bool // do not record how long tests take

	Cache   bool // skip a test that has passed before with the same commands, environment, files and programs
	Explain bool // with Cache, note why each test that runs was not skipped

	Strict bool // fail a test for which Lint has a finding
	// update the checks and golden files of a test that fails, and run it again; its code is then "UPDATED"
	UpdateTests bool
	NoVerify    bool // with UpdateTests, record outputs without asking the Judge

	Display Display
	Reports Reports
}

// A Shard is one of several disjoint parts of the selected tests. The zero value is all of them.
type Shard struct {
	Index, Count int    // Index counts from 1
	Times        string // a JSON report whose times balance the parts; every shard must get the same one
}

// Display says what a run prints. The zero value prints a line for each test, and explains failures.
type Display struct {
	Results       string   // which tests get a line: "all" (the default), "failed" or "off"
	Transcripts   string   // which get their commands and output: "all", "failed" or "off" (the default)
	Brief         bool     // do not explain failures
	Progress      bool     // draw a bar; Stdout must be a terminal
	Terse         bool     // the summary has only failures
	Show          []string // result codes, such as "XFAIL", whose tests the summary names besides failures
	RelativePaths bool     // the summary names files
	Slowest       bool     // list the slowest tests
	FullDiffs     bool     // explain every failure, however often its cause has been shown
}

func (d Display) style(color bool) (report.Style, error) {
	s := report.Style{
		Results: report.Level(cmp.Or(d.Results, "all")), Transcripts: report.Level(cmp.Or(d.Transcripts, "off")),
		Explanations: !d.Brief, Progress: d.Progress, Color: color, Terse: d.Terse, RelativePaths: d.RelativePaths,
		Slowest:   d.Slowest,
		FullDiffs: d.FullDiffs,
		Advice:    true,
	}
	for _, level := range []report.Level{s.Results, s.Transcripts} {
		if !slices.Contains([]report.Level{report.Off, report.Failed, report.All}, level) {
			return s, fmt.Errorf(`%q is not one of "off", "failed" and "all"`, level)
		}
	}
	for _, code := range d.Show {
		s.Listed = append(s.Listed, engine.Code(code))
	}
	return s, nil
}

// A Summary counts the results of a run.
type Summary struct {
	Counts   map[string]int // by lit's result codes: "PASS", "FAIL", "XFAIL" and so on
	Failures int            // FAIL, XPASS, UNRESOLVED and TIMEOUT together
	AsBefore int            // those of them that fail as they do in the baseline
	Tests    []TestResult   // in the order of their names
}

// A TestResult is what came of one test, on one subtarget if its suite has any.
type TestResult struct {
	Name    string // as reports give it: "suite :: path"
	Code    string // as in Summary.Counts
	Failed  bool   // it counts among Summary.Failures
	Output  string // why it failed, with its commands and what they printed; empty past 16 MiB in all
	Elapsed time.Duration
}

func summarize(r *report.Report) Summary {
	s := Summary{Counts: map[string]int{}}
	if r.Baseline != nil {
		s.AsBefore = len(r.Baseline.AsBefore)
	}
	for code, n := range r.Counts() {
		s.Counts[string(code)] = n
		if code.IsFailure() {
			s.Failures += n
		}
	}
	room := maxSummaryOutput
	s.Tests = make([]TestResult, len(r.Tests))
	for i, t := range r.Tests {
		s.Tests[i] = TestResult{
			Name: t.Name, Code: string(t.Code), Failed: t.Code.IsFailure(),
			Elapsed: time.Duration(t.Elapsed * float64(time.Second)),
		}
		if t.Code.IsFailure() && room > 0 {
			s.Tests[i].Output = t.LoadOutput()
			room -= len(s.Tests[i].Output)
		}
	}
	slices.SortFunc(s.Tests, func(a, b TestResult) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// manyTests allocate megabytes, however small they are.
const manyTests = 500

var errMaxTime = errors.New("reached timeout")

// Run runs tests. A test that fails is counted in the summary; an error means that the run itself went wrong.
// If ctx ends, Run ends every process that it has started, reports what it has, and returns the cause.
func Run(ctx context.Context, opts RunOptions) (Summary, error) {
	opts.Options = opts.withDefaults()
	s, err := opts.openRun(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer s.Close()
	if len(s.selected) >= manyTests {
		heap.ExpectMuch(ctx)
	}
	return opts.run(ctx, s, round{cache: opts.newCache(s, nil)})
}

// A round is one run of a session's selected tests. Only Watch has more than one.
type round struct {
	cache    *cache.Cache         // or nil
	standing []*engine.Result     // failures of earlier rounds, which the summary and the reports repeat
	done     func(*engine.Result) // or nil
}

func (o RunOptions) usesCache() bool { return o.Cache && !o.NoExecute && !o.PerTestCoverage }

// newCache returns nil if nothing needs to know the tests' inputs.
func (o RunOptions) newCache(s *session, seen func(*engine.Test, *cache.Inputs)) *cache.Cache {
	opts := cache.Options{Explain: o.Explain, Seen: seen}
	if o.usesCache() {
		opts.Dir = s.CacheDir()
	} else if seen == nil {
		return nil
	}
	return cache.New(s.Engine, opts)
}

func (o RunOptions) openRun(ctx context.Context) (*session, error) {
	if o.Explain && !o.Cache {
		return nil, errors.New("--explain needs --cache")
	}
	return o.open(ctx, func(e *engine.Options) {
		e.Fallback = o.Fallback
		e.Retries = o.Retries
		e.NoExecute = o.NoExecute
		e.Coverage = o.PerTestCoverage
		e.XFail = o.XFail
		e.XFailNot = o.XFailNot
		e.ExcludeXFail = o.ExcludeXFail
	})
}

func (o RunOptions) run(ctx context.Context, s *session, this round) (Summary, error) {
	style, err := o.Display.style(o.Color)
	if err != nil {
		return Summary{}, err
	}
	history := schedule.ReadHistory(s.selected)
	tests, shard, err := o.schedule(s, history)
	if err != nil {
		return Summary{}, err
	}

	records, err := newLedger(o.Reports, s.discovered, tests)
	if err != nil {
		return Summary{}, err
	}
	defer func() { o.warn(records.Close()) }()

	plan := engine.Schedule{Workers: o.Workers, MaxFailures: o.MaxFailures, LineTimes: schedule.LineTimes}
	execute := engine.Executor(s.Execute)
	if this.cache != nil {
		defer func() { o.warn(this.cache.Save()) }()
		execute = this.cache.Wrap(execute)
		if !o.UpdateTests && !o.Strict { // those look at every test
			plan.Known = this.cache.Recall
		}
	}
	if o.UpdateTests {
		u := &update.Updater{Engine: s.Engine, Policy: update.Repair}
		if !o.NoVerify {
			u.Judge = o.Judge.internal()
		}
		execute = u.Wrap(s.discovered, execute)
	}
	if o.Strict {
		execute = lint.Strict(s.Engine, s.discovered, execute)
	}

	console := report.NewConsole(o.Stdout, style)
	console.Start(len(tests), len(s.discovered), min(o.Workers, len(tests)))
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if o.MaxTime > 0 {
		defer time.AfterFunc(o.MaxTime, func() { stop(errMaxTime) }).Stop()
	}
	flush := func() {
		if err := console.Flush(); err != nil {
			stop(err) // nobody is reading any more
		}
	}
	flush()

	start := time.Now()
	for _, r := range this.standing {
		records.set(r)
	}
	s.Run(running, tests, plan, execute,
		func(r *engine.Result, idle bool) {
			if r.Code != engine.Skipped || running.Err() == nil {
				history.Record(r)
				console.Result(records.set(r))
			}
			if this.done != nil {
				this.done(r)
			}
			if idle {
				flush()
			}
		})
	all := &report.Report{
		Version: report.LitVersion, Elapsed: time.Since(start).Seconds(), Shard: shard, Tests: records.all,
		NoExecute: o.NoExecute,
	}
	all.Conclude(records.baseline)
	o.saveLastRun(s, all)

	if !o.NoTimings && !o.NoExecute {
		o.warn(history.Save())
	}
	err = context.Cause(running)
	if all.Counts()[engine.Skipped] > 0 {
		o.warn(fmt.Errorf("%w, skipping remaining tests",
			cmp.Or(err, errors.New("reached maximum number of test failures"))))
	}
	if errors.Is(err, errMaxTime) {
		err = nil
	}
	console.Summary(all)
	err = cmp.Or(err, console.Flush())
	if o.usesCache() && !o.Display.Terse {
		fmt.Fprintln(o.Stdout, this.cache.Method())
	}
	return summarize(all), errors.Join(o.Reports.write(all, o.Stdout), err)
}

func (o Options) warn(err error) {
	if err != nil {
		fmt.Fprintln(o.Stderr, "litrun: warning:", err)
	}
}

// schedule returns the tests to run, in the order in which they start.
func (o RunOptions) schedule(s *session,
	history *schedule.History) (tests []*engine.Test, shard *report.Shard, err error) {
	if o.FilterFailed {
		s.selected = slices.DeleteFunc(s.selected, func(t *engine.Test) bool { return !history.Failed(t) })
	}
	if err := s.errIfEmpty(); err != nil && !o.AllowEmpty {
		return nil, nil, fmt.Errorf("%w; use --allow-empty-runs to accept that", err)
	}
	tests = slices.Clone(s.selected)
	if o.Shard != (Shard{}) {
		if tests, shard, err = schedule.Shard(tests, o.Shard.Index, o.Shard.Count, o.Shard.Times); err != nil {
			return nil, nil, err
		}
	}
	if err := history.Order(tests, cmp.Or(o.Order, "smart")); err != nil {
		return nil, nil, err
	}
	if o.MaxTests > 0 {
		tests = tests[:min(o.MaxTests, len(tests))]
	}
	return tests, shard, nil
}
