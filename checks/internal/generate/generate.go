// Package generate rewrites the checks of a test from the output of its RUN lines.
//
// A generator cuts each output into functions, and knows where in the test their checks stand and how they read.
// What they share is here: which prefixes are generated (sources.go), which of them a function's checks go under
// (prefixes.go), which checks are the author's (authors.go), and what must hold of the result (verify.go). That result
// is byte for byte the one of LLVM's update scripts, wherever theirs passes and loses no check.
package generate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
)

// A Run is checks.Run, which documents the fields.
type Run struct {
	Line, EndLine int
	Command       []string
	Options       directive.Options
	Output        string
	Diagnostics   bool
	Handwritten   bool
	Reader        []string
	Reread        func(ctx context.Context, args []string, stdin string) (stdout, stderr string, err error)
}

func (r *Run) prefixes() []string {
	if len(r.Options.Prefixes) == 0 {
		return []string{"CHECK"}
	}
	return r.Options.Prefixes
}

// Request is checks.UpdateOptions.
type Request struct {
	Args          []string
	SplitPrefixes bool
	OmitUnused    bool
	Force         bool
	KeepGaps      bool
}

// A Result is a rewritten test.
type Result struct {
	Text        string
	Converted   bool   // the test had handwritten checks
	OnlyLiteral bool   // all that it lost were plain lines of text, which it has again in their new form
	Notes       []Note // by line of the old text
	Changes     []Change
	Kept        []string
	Gaps        error
}

// A Note is a remark on a line of the test.
type Note struct {
	Line int
	Text string
}

// A function is a piece of output that gets a block of checks.
type function struct {
	name   string
	head   []string // what a generator keeps beside the body
	body   []string
	offset int // in the output, of a group of globals
	// loose is for when RUN lines disagree on this form. Those that have the same key can share the form returned.
	loose func() (key []string, form *function)
}

func (f *function) equal(g *function) bool {
	return slices.Equal(f.head, g.head) && slices.Equal(f.body, g.body)
}

type generator interface {
	// functions cuts up an output, in order.
	functions(ctx context.Context, r *Run) ([]*function, error)
	// write copies the test to u.out, with new checks for old.
	write(ctx context.Context) error
}

type updater struct {
	*document
	Request
	options   *options // of the NOTE line
	runs      []Run
	sources   []*source
	byPrefix  map[string][]*source
	used      map[string]bool // prefixes that have got checks
	frozen    map[string]bool // groups whose checks stay as they are
	conflicts []conflict
	notes     []Note
	hinted    bool
	// overrules is set if the author's checks in a generated test are replaced like any other.
	overrules bool
}

// Update returns text with its checks rewritten. All runs pass on them.
func Update(ctx context.Context, name, text string, runs []Run, req Request) (*Result, error) {
	r, err := update(ctx, name, text, runs, req, false)
	if _, ok := errors.AsType[*authorError](err); ok && req.Force {
		return update(ctx, name, text, runs, req, true)
	}
	return r, err
}

func update(ctx context.Context, name, text string, runs []Run, req Request, overrules bool) (*Result, error) {
	attempt := func(text string, runs []Run) (*updater, error) {
		u := &updater{document: newDocument(name, text, runs), Request: req, runs: runs, overrules: overrules}
		return u, u.rewrite(ctx)
	}
	u, err := attempt(text, slices.Clone(runs))
	if err != nil {
		return nil, err
	}
	r := &Result{}
	switch {
	case u.conflicts == nil:
	case req.SplitPrefixes:
		splits := u.suggest()
		split, err := u.applySplits(splits)
		if err != nil {
			return nil, err
		}
		notes := u.splitNotes(splits)
		if u, err = attempt(split, u.runs); err != nil {
			return nil, err
		}
		if u.conflicts != nil {
			return nil, u.conflictError(nil)
		}
		u.notes = append(u.notes, notes...)
	case req.KeepGaps && u.generated && !slices.ContainsFunc(u.conflicts, u.losesChecks):
		r.Gaps = u.conflictError(u.suggest())
	default:
		return nil, u.conflictError(u.suggest())
	}
	r.Text = u.text()
	if err := u.verify(ctx, r.Text); err != nil {
		return nil, err
	}
	u.describe(r)
	if r.Text != text && !u.isStable(r.Text, attempt) {
		return nil, errors.New("a second update would change the checks again")
	}
	return r, nil
}

// isStable reports whether the new text would come out as it is. That can be told only if the runs hold for it too:
// where they depend on its lines, the caller has to run them again.
func (u *updater) isStable(text string, attempt func(string, []Run) (*updater, error)) bool {
	if u.options.kind == plainKind || slices.ContainsFunc(u.runs, func(r Run) bool { return r.Reread != nil }) {
		return true
	}
	second, err := attempt(text, u.runs)
	return err == nil && second.text() == text
}

// describe fills in what r has lost and changed.
func (u *updater) describe(r *Result) {
	r.Converted = !u.generated && u.dropped != nil
	r.OnlyLiteral = u.options.kind == plainKind
	for _, l := range u.dropped {
		suffix, pattern := l.suffix, l.pattern
		r.OnlyLiteral = r.OnlyLiteral && isUsual(suffix) && !strings.Contains(pattern, "{{") &&
			!strings.Contains(pattern, "[[")
		if !u.generated || l.authored && u.overrules {
			u.notes = append(u.notes, Note{Line: l.number, Text: "removes the handwritten check " + l.check()})
		}
	}
	r.Changes, r.Kept = u.changes(), u.kept()
	r.Notes = slices.SortedStableFunc(slices.Values(u.notes), func(a, b Note) int { return a.Line - b.Line })
}

// rewrite fills u.out.
func (u *updater) rewrite(ctx context.Context) error {
	kind, err := u.chooseKind(u.runs)
	if err != nil {
		return err
	}
	u.comment = kind.commentIn(u.name)
	if u.options, err = parseOptions(kind, u.Args, u.document); err != nil {
		return err
	}
	if err := u.applyBodyOptions(); err != nil {
		return err
	}
	u.assignGroups(u.lines)
	u.indexGroups()
	gen := kind.new(u)
	if err := u.collect(ctx, gen); err != nil {
		return err
	}
	u.findAuthors()
	if kind != plainKind {
		u.emit(u.comment + " " + u.options.note())
	}
	if err := gen.write(ctx); err != nil {
		return err
	}
	name := u.options.function
	if name != "" && !slices.ContainsFunc(u.sources, func(s *source) bool { return s.functions[name] != nil }) {
		return fmt.Errorf("no RUN line prints a function named %s", name)
	}
	if len(u.used) == 0 && u.conflicts == nil && !u.anyDisabled() && !u.hasChecks(u.out) {
		return errors.New("no function of the test is in the output of its RUN lines")
	}
	u.assignGroups(u.out)
	u.restoreAuthors()
	u.writeUnused()
	u.keepSpellingOfNote()
	if mc, ok := gen.(*mcGenerator); ok {
		return mc.refresh(ctx)
	}
	return nil
}

// keepSpellingOfNote leaves a test as it is if no more than the place or the spelling of its NOTE line would change.
func (u *updater) keepSpellingOfNote() {
	if !u.generated || u.options.kind == plainKind {
		return
	}
	own, err := parseOptions(u.options.kind, nil, u.document)
	if err != nil || own.note() != u.options.note() {
		return
	}
	rest := slices.Delete(slices.Clone(u.all), u.noteAt, u.noteAt+1)
	if slices.EqualFunc(rest, u.out[1:], func(a, b line) bool { return a.text == b.text }) {
		u.out = slices.Insert(u.out[1:], u.noteAt, u.all[u.noteAt])
	}
}

// writeUnused gives each prefix without checks one that always matches, as FileCheck wants every prefix used.
func (u *updater) writeUnused() {
	present := map[string]bool{}
	for _, l := range u.out {
		present[l.prefix] = true
	}
	var unused []string
	for _, prefix := range u.prefixesInOrder() {
		needed := slices.ContainsFunc(u.byPrefix[prefix], func(s *source) bool {
			return !s.Options.AllowUnusedPrefixes
		})
		customary := u.options.kind.listsUnused && !u.OmitUnused && !u.used[prefix] &&
			(u.options.function == "" && u.options.functions == nil || !present[prefix])
		if !u.options.noUnused && (needed && !present[prefix] || customary) {
			unused = append(unused, prefix)
		}
	}
	// Entries of other prefixes may be all that keeps their RUN lines passing.
	for _, l := range u.unusedBlock {
		if !u.owns(l) && u.runLinesMention(l.prefix) {
			unused = append(unused, l.prefix)
		}
	}
	slices.Sort(unused)
	if unused != nil {
		u.emit(u.comment + u.comment + " " + unusedNote)
	}
	for _, prefix := range unused {
		u.emit(u.comment + " " + prefix + ": {{.*}}")
	}
}
