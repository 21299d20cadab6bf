// Package repair mends the failing checks of a handwritten test in place.
//
// It takes the faults one by one. For each it lays the check's pattern against the lines where the check could match
// (align.go), and changes the literal words that differ if one line is plainly the one meant (choose.go). A fault in
// doubt waits, as other repairs may show that a word has been renamed. When all RUN lines pass, it looks for signs
// that a repair has changed what the test means (doubts.go). If anything is left, the test stays as it is.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

// A Run is one FileCheck command that reads the test, and its input.
type Run struct {
	Line    int
	Options directive.Options
	Output  string
}

// A Note is a remark on a line of the test.
type Note struct {
	Line int
	Text string
}

// An edit is a repaired check.
type edit struct {
	old    *directive.Directive
	former string // the line of output that would have satisfied it
	run    int    // the RUN line that asked for it
}

type repairer struct {
	name    string
	lines   []string
	src     *directive.Source // of lines, or nil if they have changed
	edits   map[int]edit      // by line
	passing map[int]int       // for each check of a run that passed from the start, that run's line
	renames map[string]string
}

// A trial is a run, matched against the checks as they are.
type trial struct {
	Run
	file   *directive.File
	input  string
	ok     bool
	events []match.Event
}

// Repair returns text with its failing checks changed, and a note on each. All runs pass on it.
func Repair(ctx context.Context, name, text string, runs []Run) (string, []Note, error) {
	r := &repairer{
		name: name, lines: strings.SplitAfter(text, "\n"), edits: map[int]edit{}, passing: map[int]int{},
		renames: map[string]string{},
	}
	var failing []Run
	for _, run := range runs {
		t, err := r.try(ctx, run)
		if err != nil {
			return "", nil, err
		}
		if !t.ok {
			failing = append(failing, run)
			continue
		}
		for _, e := range t.events {
			r.passing[e.Line] = run.Line
		}
	}
	for done := false; !done; {
		var err error
		if done, err = r.round(ctx, failing); err != nil {
			return "", nil, err
		}
	}
	var notes []Note
	for _, run := range failing {
		t, err := r.try(ctx, run)
		if err == nil {
			err = r.doubt(ctx, t)
		}
		if err != nil {
			return "", nil, err
		}
		notes = append(notes, r.idleNegatives(t)...)
	}
	for _, line := range slices.Sorted(maps.Keys(r.edits)) {
		notes = append(notes, Note{Line: line, Text: "repaired; it was " + spell(r.edits[line].old)})
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return a.Line - b.Line })
	return strings.Join(r.lines, ""), slices.Compact(notes), nil
}

func (r *repairer) try(ctx context.Context, run Run) (*trial, error) {
	if r.src == nil {
		r.src = &directive.Source{Name: r.name, Text: strings.Join(r.lines, "")}
	}
	file, errs := r.src.Parse(run.Options)
	if errs != nil {
		return nil, errs[0]
	}
	t := &trial{Run: run, file: file, input: source.Normalize(run.Output, file.StrictWhitespace)}
	var err error
	t.ok, t.events, err = match.Run(ctx, file, t.input, 1)
	return t, err
}

// replay calls visit for each event, with a matcher whose variables are as they were before it.
func (t *trial) replay(ctx context.Context, visit func(i int, m *match.Matcher)) {
	m := match.New(ctx, t.file, t.input)
	for i, e := range t.events {
		visit(i, m)
		for _, c := range e.Captures {
			m.Vars.Set(c.Part, t.input[c.Start:c.End])
		}
	}
}

// round repairs the first fault under each label. It is an error if there are faults and it can repair none.
func (r *repairer) round(ctx context.Context, runs []Run) (done bool, _ error) {
	before := len(r.edits)
	var doubt error
	for _, run := range runs {
		t, err := r.try(ctx, run)
		if err != nil {
			return false, err
		}
		ev := &evidence{test: r.src.Text, output: t.folded(t.input), renames: r.renames, vanished: map[string]bool{}}
		t.replay(ctx, func(i int, m *match.Matcher) {
			if !t.events[i].Fault() {
				return
			}
			if err := r.mend(ctx, t, i, m, ev); err != nil {
				doubt = cmp.Or(doubt, t.refusal(t.events[i].Directive, err))
			}
		})
	}
	if len(r.edits) > before {
		return false, nil
	}
	return true, doubt
}

func (t *trial) folded(text string) string {
	if t.file.IgnoreCase {
		return regex.Fold(text)
	}
	return text
}

func spell(d *directive.Directive) string {
	if d.Implicit > 0 {
		return "--implicit-check-not=" + d.Text
	}
	return `"` + d.Name() + ": " + d.Text + `"`
}

func (t *trial) refusal(d *directive.Directive, reason error) error {
	if d.Line == 0 {
		return fmt.Errorf("RUN line %d: %s cannot be repaired: %w", t.Line, spell(d), reason)
	}
	return fmt.Errorf("line %d: %s cannot be repaired for RUN line %d: %w", d.Line, spell(d), t.Line, reason)
}

// mend changes the check of the fault t.events[i].
func (r *repairer) mend(ctx context.Context, t *trial, i int, m *match.Matcher, ev *evidence) error {
	e := &t.events[i]
	earlier, edited := r.edits[e.Line]
	switch {
	case e.Errors != nil:
		return errors.New(e.Errors[0].Text)
	case e.Outcome == match.Forbidden:
		return fmt.Errorf("the output has %q, which it forbids", t.input[e.Range.Start:e.Range.End])
	case e.Kind == directive.Empty || e.Nth > 1:
		return errors.New("the number of lines has changed")
	case r.passing[e.Line] > 0:
		return fmt.Errorf("RUN line %d shares it, and passes", r.passing[e.Line])
	case edited && earlier.run != t.Line:
		return fmt.Errorf("RUN line %d shares it, and prints something else", earlier.run)
	case edited:
		return errors.New("the line that is like it does not come in its turn")
	}
	a := &aligner{items: t.items(e.Directive, m), whole: e.Anchor != pattern.Anywhere, evidence: ev}
	lines := t.candidates(i)
	folded := make([]string, len(lines))
	for j, line := range lines {
		folded[j] = t.folded(line)
	}
	c, err := a.choose(ctx, folded, len(lines) == 1)
	if err != nil {
		return err
	}
	if e.Kind == directive.Label && a.movesLabel(c) {
		return errors.New("its function is not in the output")
	}
	quote := checkline.Quote
	if e.Literal {
		quote = func(text string) string { return text }
	}
	r.apply(e.Directive, a.splices(c, lines[slices.Index(folded, c.line)], quote), t.file.StrictWhitespace)
	r.edits[e.Line] = edit{old: e.Directive, former: c.formerLine(), run: t.Line}
	ev.learn(c)
	return nil
}

var anything = sync.OnceValue(func() *regex.Expr {
	e, _ := regex.Parse(".*", false) // it is sound
	return e
})

// items cuts up a pattern.
func (t *trial) items(d *directive.Directive, m *match.Matcher) (items []item) {
	for i := range d.Parts {
		part := &d.Parts[i]
		switch {
		case part.Kind == pattern.Literal:
			offset := d.PartPos(part).Offset - d.Pos.Offset
			for text := t.folded(part.Text); text != ""; {
				n := tokenLength(text)
				items = append(items, item{text: text[:n], offset: offset})
				text, offset = text[n:], offset+n
			}
		case part.Substitutes():
			value, _ := m.Vars.Value(&d.Pattern, part) // the search would have reported an error
			items = append(items, item{text: t.folded(value), fixed: true})
		default:
			items = append(items, item{regex: cmp.Or(part.Regex, anything()), fixed: true})
		}
	}
	return items
}

// candidates returns the lines, or what is left of them, on which the check of the fault t.events[i] could match.
func (t *trial) candidates(i int) (lines []string) {
	e := &t.events[i]
	in := e.Range
	if e.Outcome == match.WrongLine {
		in = pattern.Range{Start: e.Other.Start, End: len(t.input)}
	}
	var taken []pattern.Range // by the checks before it in a group of DAGs
	for j := i - 1; e.Kind == directive.Dag && j >= 0 && t.events[j].Kind == directive.Dag; j-- {
		taken = append(taken, t.events[j].Range)
	}
	pos, n := in.Start, 0
	for text := range strings.Lines(t.input[in.Start:in.End]) {
		line := pattern.Range{Start: pos, End: pos + len(text)}
		pos, n = line.End, n+1
		switch text = strings.TrimSuffix(text, "\n"); {
		case e.Kind == directive.Same, e.Kind == directive.Next && n == 2:
			return []string{text}
		case e.Kind != directive.Next && strings.TrimSpace(text) != "" && !overlaps(line, taken):
			lines = append(lines, text)
		}
	}
	return lines
}

func overlaps(a pattern.Range, others []pattern.Range) bool {
	return slices.ContainsFunc(others, func(b pattern.Range) bool { return a.Start < b.End && b.Start < a.End })
}

// apply makes the splices in the line of a check, whose blanks stay as they were typed.
func (r *repairer) apply(d *directive.Directive, splices []splice, strict bool) {
	raw := r.lines[d.Line-1]
	var places []int // in raw, of each byte that FileCheck sees
	isBlank := func(c byte) bool { return c == ' ' || c == '\t' }
	for i := range len(raw) {
		if strict || i == 0 || !isBlank(raw[i]) || !isBlank(raw[i-1]) {
			places = append(places, i)
		}
	}
	places = append(places, len(raw))[strings.LastIndex(source.Normalize(raw, strict), d.Text):]
	for _, s := range slices.Backward(splices) {
		raw = raw[:places[s.start]] + s.text + raw[places[s.end]:]
	}
	r.lines[d.Line-1], r.src = raw, nil
}
