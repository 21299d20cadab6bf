package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/script"
	"github.com/litrun/litrun/runner/internal/update"
	"github.com/litrun/litrun/runner/internal/verify"
)

// UpdateOptions are the settings of Update. A path that is in no suite is taken with the default settings.
type UpdateOptions struct {
	Options

	Args          []string // options of LLVM's update scripts, such as "--function=f"
	Check         bool     // write nothing, and print what would change
	Force         bool     // replace handwritten checks
	Repair        bool     // change the failing checks of handwritten tests in place; Force counts before it
	SplitPrefixes bool     // add prefixes to RUN lines that conflict
	NoVerify      bool     // record outputs without asking the Judge
}

// An UpdateSummary counts test files.
type UpdateSummary struct {
	Changed  int // or, with Check, stale
	UpToDate int
	Skipped  int // handwritten, unsupported, or with nothing to generate
	Failed   int // left as they were, or with functions that have no checks
}

// Update rewrites the checks and golden files of tests from the output of their RUN lines. A file that cannot be
// updated is counted in the summary; an error means that the job itself went wrong.
func Update(ctx context.Context, opts UpdateOptions) (UpdateSummary, error) {
	opts.Options = opts.withDefaults()
	s, err := opts.openLoose(ctx, "")
	if err != nil {
		return UpdateSummary{}, err
	}
	defer s.Close()
	u := opts.updater(s.Engine)
	named := map[string]bool{}
	for _, path := range opts.Paths {
		full, _ := filepath.Abs(path) // discovery has done the same
		target, _ := filepath.EvalSymlinks(full)
		named[full], named[target] = true, true
	}

	tally := newTally(opts)
	inOrder(ctx, opts.Workers, engine.Files(s.discovered, s.selected),
		func(ctx context.Context, f engine.File) update.Outcome {
			return u.Update(ctx, f, named[f.Path()])
		}, func(f engine.File, out update.Outcome) { tally.add(shortPath(f.Path()), named[f.Path()], out) })
	tally.print()
	return tally.UpdateSummary, context.Cause(ctx)
}

func (opts UpdateOptions) updater(e *engine.Engine) *update.Updater {
	u := &update.Updater{Engine: e, Args: opts.Args, SplitPrefixes: opts.SplitPrefixes, DryRun: opts.Check}
	switch {
	case opts.Force:
		u.Policy = update.ReplaceAll
	case opts.Repair:
		u.Policy = update.Repair
	}
	if !opts.NoVerify {
		u.Judge = opts.Judge.internal()
	}
	return u
}

type updateTally struct {
	UpdateSummary
	opts     UpdateOptions
	changes  map[string]checks.Change
	verified verify.Counts
}

func newTally(opts UpdateOptions) *updateTally {
	return &updateTally{opts: opts, changes: map[string]checks.Change{}}
}

func (t *updateTally) add(name string, named bool, out update.Outcome) {
	for _, w := range out.Warnings {
		fmt.Fprintf(t.opts.Stderr, "%s:%d: warning: %s\n", name, w.Line, w.Message)
	}
	for _, n := range out.Notes {
		if out.Edits != nil || named {
			fmt.Fprintf(t.opts.Stdout, "%s:%d: note: %s\n", name, n.Line, n.Message)
		}
	}
	t.verified.Merge(out.Verified)
	switch {
	case out.Err != nil:
		t.Failed++
		if at, ok := errors.AsType[*script.Error](out.Err); ok && at.Line > 0 {
			name += fmt.Sprint(":", at.Line)
		}
		fmt.Fprintf(t.opts.Stderr, "%s: error: not updated: %s\n", name,
			strings.ReplaceAll(out.Err.Error(), "\n", "\n  "))
		return
	case out.Gaps != nil:
		t.Failed++
		fmt.Fprintf(t.opts.Stderr, "%s: error: still unchecked: %s\n", name,
			strings.ReplaceAll(out.Gaps.Error(), "\n", "\n  "))
	case out.Skipped != "":
		t.Skipped++
		if named {
			fmt.Fprintf(t.opts.Stdout, "skipped %s: %s\n", name, out.Skipped)
		}
	case out.Edits == nil:
		t.UpToDate++
	default:
		t.Changed++
	}
	for _, e := range out.Edits {
		if t.opts.Check {
			fmt.Fprintf(t.opts.Stdout, "stale %s\n%s", shortPath(e.Path), e.Diff(shortPath(e.Path)))
		} else {
			fmt.Fprintln(t.opts.Stdout, "updated", shortPath(e.Path))
		}
	}
	for _, c := range out.Changes {
		sum := t.changes[c.Prefix]
		t.changes[c.Prefix] = checks.Change{
			Functions: sum.Functions + c.Functions, Instructions: sum.Instructions + c.Instructions,
		}
	}
}

func (t *updateTally) print() {
	w := t.opts.Stdout
	if len(t.changes) > 0 {
		printChanges(w, t.changes)
	}
	if t.verified != (verify.Counts{}) {
		fmt.Fprintln(w, "verified:", t.verified)
	}
	verb := "updated"
	if t.opts.Check {
		verb = "stale"
	}
	fmt.Fprintf(w, "%d %s, %d up to date, %d skipped, %d failed\n", t.Changed, verb, t.UpToDate, t.Skipped, t.Failed)
}

func printChanges(w io.Writer, changes map[string]checks.Change) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nprefix\tfunctions changed\tinstructions")
	for _, prefix := range slices.Sorted(maps.Keys(changes)) {
		fmt.Fprintf(table, "%s\t%d\t%+d\n", prefix, changes[prefix].Functions, changes[prefix].Instructions)
	}
	fmt.Fprintln(table)
	_ = table.Flush() // as for any other line of the report
}
