package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/compiles"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/report"
	"github.com/litrun/litrun/runner/internal/update"
)

// AcceptOptions are the settings of Accept. The paths, tools, shell and lit options that they leave open are those of
// the last run.
type AcceptOptions struct {
	UpdateOptions

	Causes []string // IDs from the summary of that run; none stands for all its failures
}

// Accept is Update for the tests that failed in the last run. With causes, it takes only the files whose differences
// all belong to those causes, then and now, and leaves the others as they are.
func Accept(ctx context.Context, opts AcceptOptions) (UpdateSummary, error) {
	d, err := openDecisions(ctx, opts.UpdateOptions)
	if err != nil {
		return UpdateSummary{}, err
	}
	defer d.Close()
	for _, id := range opts.Causes {
		c, err := d.cause(id)
		if err != nil {
			return UpdateSummary{}, err
		}
		d.accept(c, d.filesOf(c))
	}
	if len(opts.Causes) == 0 {
		d.update(ctx, d.files, false)
	} else {
		d.updateAccepted(ctx)
	}
	d.finish()
	return d.tally.UpdateSummary, context.Cause(ctx)
}

// decisions are the failures of the last run, and what the user has accepted of them. Close them when done.
type decisions struct {
	*session
	opts   UpdateOptions
	causes []causes.Cause
	files  []*failedFile // those that are selected, in the order of their tests
	byTest map[string]*failedFile
	tally  *updateTally
}

// A failedFile is decided on as a whole, as the checks of all its subtargets are written together.
type failedFile struct {
	engine.File
	causes   []*causes.Cause
	accepted []*causes.Cause
	settled  bool // the updater has had it
}

func openDecisions(ctx context.Context, opts UpdateOptions) (*decisions, error) {
	opts.Options = opts.withDefaults()
	opts.Repair = true // a handwritten test that fails is to be mended too
	run, err := opts.resume()
	if err != nil {
		return nil, err
	}
	s, err := opts.openLoose(ctx, "")
	if err != nil {
		return nil, err
	}
	d := &decisions{session: s, opts: opts, causes: run.Causes, byTest: map[string]*failedFile{}, tally: newTally(opts)}
	for _, f := range engine.Files(s.discovered, s.selected) {
		file := &failedFile{File: f}
		d.files = append(d.files, file)
		for _, t := range f {
			d.byTest[t.Name] = file
		}
	}
	for i := range d.causes {
		for _, f := range d.filesOf(&d.causes[i]) {
			f.causes = append(f.causes, &d.causes[i])
		}
	}
	d.files = slices.DeleteFunc(d.files, func(f *failedFile) bool { return f.causes == nil })
	return d, nil
}

func (d *decisions) cause(id string) (*causes.Cause, error) {
	i := slices.IndexFunc(d.causes, func(c causes.Cause) bool { return c.ID == id })
	switch {
	case len(d.causes) == 0:
		return nil, errors.New("no test failed in the last run")
	case i < 0:
		return nil, fmt.Errorf("the last run has no cause %q; its largest is %s, %s",
			id, d.causes[0].ID, report.Title(&d.causes[0]))
	case !d.causes[i].Kind.IsChange():
		return nil, fmt.Errorf("no update can mend the cause %s, %s", id, report.Title(&d.causes[i]))
	}
	return &d.causes[i], nil
}

// filesOf returns the selected files that have a cause and are not settled, that of its example first.
func (d *decisions) filesOf(c *causes.Cause) (files []*failedFile) {
	seen := map[*failedFile]bool{}
	for _, name := range append([]string{c.Example.Test}, c.Tests...) {
		if f := d.byTest[name]; f != nil && !f.settled && !seen[f] {
			seen[f], files = true, append(files, f)
		}
	}
	return files
}

func (d *decisions) accept(c *causes.Cause, files []*failedFile) {
	for _, f := range files {
		if !slices.Contains(f.accepted, c) {
			f.accepted = append(f.accepted, c)
		}
	}
}

// waiting returns how many files have both causes that are accepted and causes that are not.
func (d *decisions) waiting() (n int) {
	for _, f := range d.files {
		if !f.settled && len(f.accepted) > 0 {
			n++
		}
	}
	return n
}

// updateAccepted updates the files whose causes are all accepted.
func (d *decisions) updateAccepted(ctx context.Context) {
	d.update(ctx, slices.DeleteFunc(slices.Clone(d.files), func(f *failedFile) bool {
		return f.settled || len(f.accepted) < len(f.causes)
	}), true)
}

// update hands files to the updater. If wary, it first makes sure that each still differs only as was accepted: the
// compiler may have changed since, and a run stops at a failure that later lines depend on.
func (d *decisions) update(ctx context.Context, files []*failedFile, wary bool) {
	u := d.opts.updater(d.Engine)
	inOrder(ctx, d.opts.Workers, files, func(ctx context.Context, f *failedFile) update.Outcome {
		if wary {
			if out, ok := d.confirm(ctx, f); !ok {
				return out
			}
		}
		return u.Update(ctx, f.File, false)
	}, func(f *failedFile, out update.Outcome) {
		f.settled = true
		d.tally.add(shortPath(f.Path()), true, out)
	})
}

// confirm reports whether f fails, and only by accepted causes. If not, it returns what has come of f.
func (d *decisions) confirm(ctx context.Context, f *failedFile) (out update.Outcome, ok bool) {
	var unseen []string
	entries := d.inspect(ctx, f.File)
	for _, e := range entries {
		for _, m := range e.Marks {
			covers := func(c *causes.Cause) bool { return slices.Contains(c.MarkIDs(), m.ID) }
			summary := report.OneLine(m.Summary)
			if !slices.ContainsFunc(f.accepted, covers) && !slices.Contains(unseen, summary) {
				unseen = append(unseen, summary)
			}
		}
	}
	if unseen != nil {
		out.Err = fmt.Errorf("it also differs in ways that the last run did not show: %s; run the tests again, or "+
			"accept all with `litrun update` on this file", strings.Join(unseen[:min(len(unseen), 3)], "; "))
	}
	return out, unseen == nil && entries != nil
}

// inspect runs the tests of f as they are now, and returns those that fail.
func (d *decisions) inspect(ctx context.Context, f engine.File) (failed []*report.Entry) {
	for _, p := range d.PlanFile(f) {
		r := d.Execute(ctx, p)
		if r.Code == engine.Fail {
			d.runToEnd(ctx, p, r)
		}
		if r.Code.IsFailure() {
			failed = append(failed, report.NewEntry(r))
		}
	}
	return failed
}

// runToEnd adds to a failure the lines that it kept from running, and that the updater would run.
func (d *decisions) runToEnd(ctx context.Context, p *engine.Plan, r *engine.Result) {
	n := len(r.Attempts)
	onlyBash := slices.ContainsFunc(p.Lines, func(l engine.Line) bool { return l.List == nil && l.Text != "" })
	if n == 0 || len(r.Attempts[n-1].Lines) == len(p.Lines) || onlyBash {
		return
	}
	ctx, cancel := compiles.Within(ctx, d.TimeLimit(p))
	defer cancel()
	sh, err := d.Shell(ctx, p, nil)
	if err != nil {
		return // the updater will meet the same
	}
	defer sh.Close()
	a := &r.Attempts[n-1]
	for _, line := range p.Lines {
		run := sh.RunLine(ctx, line)
		if !slices.ContainsFunc(a.Lines, func(ran engine.LineRun) bool { return ran.Number == line.Line }) {
			a.Lines = append(a.Lines, run)
		}
		if run.Outcome.Err != nil {
			return
		}
	}
}

func (d *decisions) finish() {
	d.tally.print()
	if n := d.waiting(); n > 0 {
		fmt.Fprintf(d.opts.Stdout, "left failing, for other causes too: %s\n", report.Count(n, "file"))
	}
}
