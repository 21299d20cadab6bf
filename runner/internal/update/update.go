// Package update rewrites the checks and golden files of tests from what their RUN lines print.
package update

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/lint"
	"github.com/litrun/litrun/runner/internal/verify"
)

// A Policy says which handwritten checks may be replaced.
type Policy int

// The policies.
const (
	KeepHandwritten Policy = iota
	ReplaceLiteral         // those that are plain text, by plain text
	ReplaceAll
)

// An Updater is safe for concurrent use on different files.
type Updater struct {
	Engine        *engine.Engine
	Args          []string // of LLVM's update scripts
	Policy        Policy
	SplitPrefixes bool
	DryRun        bool
	Judge         verify.Judge // if set, a counterexample leaves the file as it is
}

// An Outcome is what came of a file.
type Outcome struct {
	Edits    []Edit // none if it is up to date; made, unless Err is set or the run is dry
	Changes  []checks.Change
	Notes    []checks.Finding
	Verified verify.Counts // of the functions whose checks change
	Skipped  string        // why it was passed over
	Err      error

	kept []string // functions whose checks do not change
}

var errHandwritten = errors.New("its checks are handwritten; --force replaces them")

// Update brings a file up to date. If the user has named this very file, passing it over is a failure.
func (u *Updater) Update(ctx context.Context, f engine.File, named bool) (out Outcome) {
	all := u.Engine.PlanFile(f)
	plans, skipped, err := runnable(all, named)
	if err != nil || skipped != "" {
		return Outcome{Skipped: skipped, Err: err}
	}
	text := string(plans[0].Source)
	source := checks.NewSource(f.Path(), text)
	generates := slices.ContainsFunc(plans[0].Checkers(), plans[0].ChecksTest)
	compares := slices.ContainsFunc(plans, usesDiff)
	protected := generates && !source.Generated() && u.Policy == KeepHandwritten && hasChecks(source, plans)
	switch {
	case protected && (compares || !named):
		generates, skipped = false, "handwritten"
	case !generates:
		skipped = "no RUN line checks it or compares a golden file"
	}
	if !generates && !compares {
		if named {
			return Outcome{Err: errors.New(skipped)}
		}
		return Outcome{Skipped: skipped}
	}

	rec := &recording{generates: generates, watches: u.Judge != nil && !u.DryRun, goldens: map[string]Edit{}}
	runs := make([][]checks.Run, len(plans))
	for i, p := range plans {
		if runs[i], err = rec.record(ctx, u.Engine, p); err != nil {
			return Outcome{Err: onSubtarget(p, err)}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(rec.goldens)) {
		if e := rec.goldens[path]; e.Old != e.New {
			out.Edits = append(out.Edits, e)
		}
	}
	if generates {
		u.generate(ctx, source, all, slices.Concat(runs...), named && !u.DryRun, &out)
	}
	if out.Err != nil || out.Edits == nil || u.DryRun {
		return out
	}
	if out.Err = u.verify(ctx, plans[0], rec.compiled, &out); out.Err == nil {
		out.Err = u.commit(ctx, plans, out.Edits, rec.uncertain)
	}
	return out
}

// verify executes the functions whose checks change, and gives an error if any of them is miscompiled.
func (u *Updater) verify(ctx context.Context, p *engine.Plan, compiled []*compiles.Command, out *Outcome) error {
	const maxShown = 3
	var shown []string
	for _, f := range u.Judge.Commands(ctx, compiled, u.Engine.TimeLimit(p)) {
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

func hasChecks(source *checks.Source, plans []*engine.Plan) bool {
	var prefixes []string
	for _, p := range plans {
		for _, c := range p.Checkers() {
			if p.ChecksTest(c) && !negates(c) {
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
	updated, err := source.Update(ctx, runs,
		checks.UpdateOptions{Args: u.Args, SplitPrefixes: u.SplitPrefixes, OmitUnused: p.Test.Subtarget != nil})
	if err != nil {
		out.Err = err
		return
	}
	out.Changes, out.Notes = updated.Changes, updated.Notes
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
	if updated.Handwritten && u.Policy != ReplaceAll && (u.Policy != ReplaceLiteral || !updated.Literal) {
		out.Err = errHandwritten
	}
	out.Edits = append(out.Edits, Edit{Path: p.Test.File(), Old: string(p.Source), New: updated.Text})
}

func meaningfulLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == ";"
	})
}

// commit makes the edits. If their effect is uncertain it runs the tests again, and undoes them on a failure.
func (u *Updater) commit(ctx context.Context, plans []*engine.Plan, edits []Edit, uncertain bool) (err error) {
	made := 0
	for made < len(edits) && err == nil {
		if err = context.Cause(ctx); err == nil {
			err = edits[made].apply()
		}
		if err == nil {
			made++
		}
	}
	for _, p := range plans {
		if err != nil || !uncertain {
			break
		}
		again := u.Engine.Plan(p.Test)
		again.Unsupported, again.XFail = "", false
		if r := u.Engine.Execute(ctx, again); r.Code != engine.Pass && r.Code != engine.FlakyPass {
			err = onSubtarget(p,
				fmt.Errorf("the test gives %s after updating; does its output change from run to run, or with "+
					"its own text?", r.Code))
		}
	}
	if err != nil {
		for _, e := range edits[:made] {
			if undoErr := e.reverse().apply(); undoErr != nil {
				err = errors.Join(err, fmt.Errorf("%s keeps its new text: %w", filepath.Base(e.Path), undoErr))
			}
		}
	}
	return err
}
