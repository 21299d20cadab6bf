// Package update rewrites the checks and golden files of tests from what their RUN lines print.
package update

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/spared"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/lint"
	"github.com/litrun/litrun/runner/internal/verify"
)

// A Policy says what becomes of handwritten checks.
type Policy int

// The policies.
const (
	KeepHandwritten Policy = iota
	Repair                 // those that fail are changed in place
	ReplaceAll             // also those that an author has added to a generated test, if they fail
)

// An Updater is safe for concurrent use on different files.
type Updater struct {
	Engine        *engine.Engine
	Args          []string // of LLVM's update scripts
	Policy        Policy
	SplitPrefixes bool
	DryRun        bool
	Judge         verify.Judge // if set, a counterexample leaves the file as it is

	// running is held by all that run tests, and by one alone while it tries a golden file that others use.
	running sync.RWMutex
	suites  suiteIndex
}

// An Outcome is what came of a file.
type Outcome struct {
	Edits    []Edit // none if it is up to date; made, unless Err is set or the run is dry
	Changes  []checks.Change
	Notes    []checks.Finding
	Warnings []checks.Finding // shown even if the file is up to date
	Verified verify.Counts    // of the functions whose checks change
	Skipped  string           // why it was passed over
	Err      error
	Gaps     error // names functions that had no checks and can get none; the edits are made all the same

	kept []string // functions whose checks do not change
}

var errHandwritten = errors.New(
	"its checks are handwritten; --repair mends those that fail, and --force replaces them all")

// Update brings a file up to date. If the user has named this very file, passing it over is a failure.
func (u *Updater) Update(ctx context.Context, f engine.File, named bool) Outcome {
	u.running.RLock()
	p := u.propose(ctx, f, named, u.Judge != nil && !u.DryRun)
	u.running.RUnlock()
	p.Warnings = lint.Overridden(u.Engine.PlanFile(f))
	if p.Err != nil || p.Edits == nil || u.DryRun {
		return p.Outcome
	}
	if p.Err = u.verify(ctx, p.plans[0], p.recording.compiled, &p.Outcome); p.Err == nil {
		p.Err = u.commit(ctx, p)
	}
	return p.Outcome
}

// A proposal is an outcome whose edits have not been made.
type proposal struct {
	Outcome
	file      engine.File
	named     bool
	plans     []*engine.Plan // those that have run
	recording *recording
}

// propose runs the tests of a file. If it watches, the recording has what the judge needs.
func (u *Updater) propose(ctx context.Context, f engine.File, named, watches bool) *proposal {
	p := &proposal{file: f, named: named}
	all := u.Engine.PlanFile(f)
	if p.plans, p.Skipped, p.Err = runnable(all, named); p.plans == nil {
		return p
	}
	first := p.plans[0]
	source := checks.NewSource(f.Path(), string(first.Source))
	checked := slices.ContainsFunc(first.Checkers(), first.ChecksTest)
	compares := slices.ContainsFunc(p.plans, usesDiff)
	handwritten := checked && !source.Generated() && hasChecks(source, p.plans, u.Policy == Repair)
	skipped := "no RUN line checks it or compares a golden file"
	if handwritten && u.Policy == KeepHandwritten && (compares || !named) {
		checked, skipped = false, "handwritten"
	}
	switch {
	case checked || compares:
	case named:
		p.Err = errors.New(skipped)
		return p
	default:
		p.Skipped = skipped
		return p
	}

	p.recording = &recording{engine: u.Engine, generates: checked, watches: watches, goldens: map[string]Edit{}}
	var runs []checks.Run
	for _, plan := range p.plans {
		recorded, err := p.recording.record(ctx, plan)
		if err != nil {
			p.Err = onSubtarget(plan, err)
			return p
		}
		runs = append(runs, recorded...)
	}
	for _, path := range slices.Sorted(maps.Keys(p.recording.goldens)) {
		if e := p.recording.goldens[path]; e.Old != e.New {
			p.Edits = append(p.Edits, e)
		}
	}
	switch {
	case handwritten && u.Policy == Repair:
		repair(ctx, source, first, runs, &p.Outcome)
	case checked:
		u.generate(ctx, source, all, runs, named && !u.DryRun, &p.Outcome)
	}
	return p
}

// repair adds the edit of a handwritten test to out.
func repair(ctx context.Context, source *checks.Source, p *engine.Plan, runs []checks.Run, out *Outcome) {
	repaired, err := source.Repair(ctx, runs)
	out.Err = err
	if err == nil && repaired.Text != string(p.Source) {
		out.Notes = repaired.Notes
		out.Edits = append(out.Edits, Edit{Path: p.Test.File(), Old: string(p.Source), New: repaired.Text})
	}
}

// verify executes the functions whose checks change, and gives an error if any of them is miscompiled.
func (u *Updater) verify(ctx context.Context, p *engine.Plan, compiled []*compiles.Command, out *Outcome) error {
	const maxShown = 3
	var shown []string
	for _, f := range u.Judge.Commands(spared.With(ctx, out.kept), compiled, u.Engine.TimeLimit(p)) {
		if slices.Contains(out.kept, f.Function) {
			continue
		}
		out.Verified.Add(f.Outcome)
		if f.Outcome == verify.Differs && len(shown) < maxShown {
			shown = append(shown, fmt.Sprintf("RUN line %d: %s", f.Line, f.Describe()))
		}
	}
	if more := out.Verified.Differs - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more, which litrun verify shows", more))
	}
	if shown == nil {
		return nil
	}
	return fmt.Errorf("the checks would record a miscompile; --no-verify writes them all the same\n%s",
		strings.Join(shown, "\n"))
}

func onSubtarget(p *engine.Plan, err error) error {
	if err != nil && p.Test.Subtarget != nil {
		return fmt.Errorf("on %s: %w", p.Test.Subtarget.Name, err)
	}
	return err
}

// runnable picks the plans that are meant to run and pass, or says why there are none.
func runnable(all []*engine.Plan, named bool) (plans []*engine.Plan, skipped string, err error) {
	if all[0].Test.Config.Format != "" {
		return nil, "not a script", nil
	}
	for _, p := range all {
		// LLVM's scripts do not read conditions, and whoever names a file wants it done.
		switch insists := named && len(all) == 1; {
		case p.Unsupported != "" && !insists:
			skipped = "unsupported"
		case p.XFail && !insists:
			skipped = "expected to fail"
		case p.Err != nil:
			return nil, "", p.Err
		default:
			plans = append(plans, p)
		}
	}
	if plans != nil {
		skipped = ""
	}
	return plans, skipped, nil
}

// hasChecks reports whether a test has checks where they would be generated or, with anywhere, any at all.
func hasChecks(source *checks.Source, plans []*engine.Plan, anywhere bool) bool {
	var prefixes []string
	for _, p := range plans {
		for _, c := range p.Checkers() {
			rd := readerIn(p, c.Producer)
			if p.ChecksTest(c) && (anywhere || !negates(c) || rd != nil && rd.isAssembler()) {
				prefixes = append(prefixes, c.Prefixes()...)
			}
		}
	}
	return prefixes == nil || source.Has(prefixes...)
}

// generate adds the edit of the test itself to out. Unless tidy, none is made for the sake of bare comment signs alone:
// older scripts placed them otherwise, and such a change is only noise in a review.
func (u *Updater) generate(ctx context.Context, source *checks.Source, plans []*engine.Plan, runs []checks.Run,
	tidy bool, out *Outcome) {
	p := plans[0]
	updated, err := source.Update(ctx, runs, checks.UpdateOptions{
		Args: u.Args, SplitPrefixes: u.SplitPrefixes, OmitUnused: p.Test.Subtarget != nil,
		Force: u.Policy == ReplaceAll, KeepGaps: true,
	})
	if err != nil {
		out.Err = err
		return
	}
	out.Changes = updated.Changes
	out.Notes = updated.Notes
	out.Gaps = updated.Gaps
	if out.Edits == nil { // a golden file may hold any function
		out.kept = updated.Kept
	}
	old := string(p.Source)
	if updated.Text == old || !tidy && slices.Equal(meaningfulLines(old), meaningfulLines(updated.Text)) {
		return
	}
	if !source.Generated() {
		for _, stale := range lint.Orphans(plans) {
			stale.Message = "stale, and left in place: " + stale.Message
			out.Notes = append(out.Notes, stale)
		}
	}
	if updated.Handwritten && u.Policy != ReplaceAll {
		out.Err = errHandwritten
	}
	out.Edits = append(out.Edits, Edit{Path: p.Test.File(), Old: string(p.Source), New: updated.Text})
}

func meaningfulLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == ";"
	})
}
