// Package generate rewrites the checks of a test from the output of its RUN lines.
//
// A generator cuts each output into functions, and knows where in the test their checks stand and how they read.
// What they share is here: which prefixes are generated, and which of them a function's checks go under. For MIR,
// assembly and LLVM IR the result is byte for byte that of LLVM's update scripts wherever theirs passes.
package generate

import (
	"errors"
	"fmt"
	"path"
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
}

// A Result is a rewritten test.
type Result struct {
	Text        string
	Runs        []Run  // with the prefixes that splitting has added
	Converted   bool   // the test had handwritten checks
	OnlyLiteral bool   // all that it lost were plain lines of text, which it has again in their new form
	Notes       []Note // by line of the old text
	Changes     []Change
	Kept        []string
}

// A Note is a remark on a line of the test.
type Note struct {
	Line int
	Text string
}

// A function is a piece of output that gets a block of checks.
type function struct {
	name  string
	head  []string // what a generator keeps beside the body
	body  []string
	loose *function // a more general form, for when RUN lines disagree on this one
}

func (f *function) equal(g *function) bool {
	return f != nil && g != nil && slices.Equal(f.head, g.head) && slices.Equal(f.body, g.body)
}

type generator interface {
	// functions cuts up an output, in order.
	functions(r *Run) ([]*function, error)
	// write copies the test to u.out, with new checks for old.
	write()
}

// A source is a RUN line whose checks are generated.
type source struct {
	*Run
	prefixes  []string // those that no handwritten RUN line uses
	order     []*function
	functions map[string]*function
}

type updater struct {
	*document
	Request
	options   *options
	sources   []*source
	byPrefix  map[string][]*source
	used      map[string]bool // prefixes that have got checks
	conflicts []conflict
	notes     []Note
	hinted    bool
}

// Update returns text with its checks rewritten. It does not verify them.
func Update(name, text string, runs []Run, req Request) (*Result, error) {
	runs = slices.Clone(runs)
	u, err := attempt(name, text, runs, req)
	if errors.Is(err, errAllHandwritten) && Generated(text) {
		return &Result{Text: text, Runs: runs}, nil
	}
	if err != nil {
		return nil, err
	}
	if u.conflicts != nil {
		splits := u.suggest()
		if !req.SplitPrefixes {
			return nil, u.conflictError(splits)
		}
		split, err := u.applySplits(splits)
		if err != nil {
			return nil, err
		}
		notes := u.splitNotes(splits)
		if u, err = attempt(name, split, runs, req); err != nil {
			return nil, err
		}
		if u.conflicts != nil {
			return nil, u.conflictError(nil)
		}
		u.notes = append(u.notes, notes...)
	}
	r := &Result{Text: u.text(), Runs: runs, OnlyLiteral: u.options.kind == plainKind}
	for _, l := range u.dropped {
		suffix, pattern := l.directive()
		usual := slices.Contains([]string{"", "-NEXT", "-EMPTY", "-LABEL", "-SAME"}, suffix)
		r.Converted = r.Converted || !u.generated
		r.OnlyLiteral = r.OnlyLiteral && usual && !strings.Contains(pattern, "{{") && !strings.Contains(pattern, "[[")
		if !u.generated || !usual {
			u.notes = append(u.notes,
				Note{l.number, "removes the handwritten check " + strings.TrimLeft(l.text, commentBytes)})
		}
	}
	r.Changes, r.Kept = u.changes(), u.kept()
	r.Notes = slices.SortedStableFunc(slices.Values(u.notes), func(a, b Note) int { return a.Line - b.Line })
	return r, nil
}

func attempt(name, text string, runs []Run, req Request) (*updater, error) {
	u := &updater{
		document: newDocument(name, text), Request: req, byPrefix: map[string][]*source{}, used: map[string]bool{},
	}
	kind, err := u.chooseKind(runs)
	if err != nil {
		return nil, err
	}
	if u.options, err = parseOptions(kind, req.Args, u.document); err != nil {
		return nil, err
	}
	if err := u.markDisabled(u.options.disabled); err != nil {
		return nil, err
	}
	gen := kind.new(u)
	if err := u.collect(gen, runs); err != nil {
		return nil, err
	}
	if kind != plainKind {
		u.emit(u.comment + " " + u.options.note())
	}
	gen.write()
	if u.options.function != "" && !slices.ContainsFunc(u.sources, func(s *source) bool {
		return s.functions[u.options.function] != nil
	}) {
		return nil, fmt.Errorf("no RUN line prints a function named %s", u.options.function)
	}
	if len(u.used) == 0 && u.conflicts == nil && !u.anyDisabled() {
		return nil, errors.New("no function of the test is in the output of its RUN lines")
	}
	u.writeUnused()
	return u, nil
}

// chooseKind takes the generator that the NOTE line names, or else the first that the output of a RUN line suits.
func (u *updater) chooseKind(runs []Run) (*kind, error) {
	if u.generated {
		for _, k := range kinds() {
			if path.Base(k.script) == path.Base(u.script) {
				return k, nil
			}
		}
		return nil, fmt.Errorf("there is no generator for %s", u.script)
	}
	hasIR := slices.ContainsFunc(u.lines, func(l line) bool { return definedFunction(l.text) != "" })
	for i := range runs {
		r := &runs[i]
		switch k := r.looksLike(); {
		case r.Handwritten:
		case k == mirKind || k != nil && hasIR:
			return k, nil
		case hasIR && !r.Diagnostics && isTool(r, "llc"):
			return asmKind, nil
		case hasIR && !r.Diagnostics && isTool(r, "opt"):
			return irKind, nil
		}
	}
	return plainKind, nil
}

// looksLike returns the kind whose functions the output seems to hold, or nil.
func (r *Run) looksLike() *kind {
	has := func(s string) bool { return strings.Contains(r.Output, s) }
	switch {
	case has("\nbody:") && has("---\nname:"):
		return mirKind
	case has("\ndefine ") || strings.HasPrefix(r.Output, "define "):
		return irKind
	case has(",@function") || has(",%function") || has("-- Begin function"):
		return asmKind
	}
	return nil
}

func isTool(r *Run, name string) bool {
	if len(r.Command) == 0 {
		return false
	}
	base := strings.TrimSuffix(path.Base(r.Command[0]), ".exe")
	return base == name || strings.HasPrefix(base, name+"-")
}

var errAllHandwritten = errors.New(
	"no RUN line has checks that can be generated: those that use `not` or check diagnostics are handwritten")

// collect sorts the runs into generated and handwritten ones.
func (u *updater) collect(gen generator, runs []Run) error {
	handwritten := map[string]bool{}
	for i := range runs {
		s := &source{Run: &runs[i], functions: map[string]*function{}}
		// A test has one generator. The checks of a RUN line that would need another are only verified.
		other := s.looksLike()
		if !s.Handwritten && (other == nil || other == u.options.kind || u.options.kind == plainKind) {
			var err error
			if s.order, err = gen.functions(s.Run); err != nil {
				return fmt.Errorf("RUN line %d: %w", s.Line, err)
			}
			compiles := u.options.kind == plainKind || isTool(s.Run, "llc") || isTool(s.Run, "opt") ||
				isTool(s.Run, u.options.tool)
			if len(s.order) == 0 && compiles && !s.Diagnostics {
				return fmt.Errorf("RUN line %d: there is no %s in its output", s.Line, u.options.kind.piece)
			}
		}
		for _, f := range slices.Backward(s.order) {
			s.functions[f.name] = f
		}
		if len(s.order) > 0 {
			u.sources = append(u.sources, s)
			continue
		}
		for _, prefix := range s.Run.prefixes() {
			handwritten[prefix] = true
		}
	}
	u.sources = slices.DeleteFunc(u.sources, func(s *source) bool {
		for _, prefix := range s.Run.prefixes() {
			if !handwritten[prefix] {
				s.prefixes, u.byPrefix[prefix] = append(s.prefixes, prefix), append(u.byPrefix[prefix], s)
			}
		}
		return s.prefixes == nil
	})
	if len(u.sources) == 0 {
		return errAllHandwritten
	}
	return nil
}

// owns reports whether l is a check of a generated prefix.
func (u *updater) owns(l line) bool { return u.byPrefix[l.prefix] != nil }

// wants reports whether the checks of a function are to be rewritten.
func (u *updater) wants(name string) bool {
	return u.options.function == "" || u.options.function == name
}

// prefixesInOrder returns the generated prefixes as the RUN lines first name them.
func (u *updater) prefixesInOrder() (all []string) {
	for _, s := range u.sources {
		for _, prefix := range s.prefixes {
			if !slices.Contains(all, prefix) {
				all = append(all, prefix)
			}
		}
	}
	return all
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
			(u.options.function == "" || !present[prefix])
		if !u.options.noUnused && (needed && !present[prefix] || customary) {
			unused = append(unused, prefix)
		}
	}
	// Entries of other prefixes may be all that keeps their RUN lines passing.
	for _, l := range u.unusedBlock {
		if !u.owns(l) && slices.ContainsFunc(u.lines, func(run line) bool {
			return run.isRun() && mentions(run.text, l.prefix)
		}) {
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
