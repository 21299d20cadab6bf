// Package match decides whether an input satisfies a check file, and records why not.
package match

import (
	"context"
	"slices"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/source"
)

// Run matches normalized input. It records the faults, with trace 1 also the matches, and with trace 2 every search.
// The only error is that of ctx.
func Run(ctx context.Context, f *directive.File, input string, trace int) (ok bool, events []Event, err error) {
	m := New(ctx, f, input)
	m.trace = trace
	ok = m.blocks()
	if m.cancelled != nil {
		return false, nil, m.cancelled
	}
	return ok, m.events, nil
}

// A Matcher is the state of one match.
type Matcher struct {
	*pattern.Finder
	ctx       context.Context
	file      *directive.File
	input     string
	trace     int
	events    []Event
	searches  int
	cancelled error
}

// New returns a Matcher at the start of normalized input.
func New(ctx context.Context, f *directive.File, input string) *Matcher {
	return &Matcher{Finder: pattern.NewFinder(input, f.IgnoreCase, f.Defined), ctx: ctx, file: f, input: input}
}

// blocks cuts the input after each label and matches the pieces one by one. A missing label ends it all.
func (m *Matcher) blocks() bool {
	ok := true
	rest := pattern.Range{End: len(m.input)}
	for steps := m.file.Steps; len(steps) > 0; {
		block, n := rest, len(steps)
		if i := slices.IndexFunc(steps, func(s directive.Step) bool { return s.Kind == directive.Label }); i >= 0 {
			at, found := m.expect(steps[i].Directive, rest, 1)
			if !found {
				return false
			}
			block.End, rest.Start, n = at.End, at.End, i+1
		}
		if m.file.EnableVarScope && len(steps) < len(m.file.Steps) {
			m.Vars.ClearLocal()
		}
		for _, s := range steps[:n] {
			var matched bool
			if block.Start, matched = m.step(s, block); !matched {
				ok = false
				break
			}
		}
		steps = steps[n:]
	}
	return ok
}

// step matches s within in, and returns where the next step begins.
func (m *Matcher) step(s directive.Step, in pattern.Range) (int, bool) {
	nots := s.Before
	for {
		var dags, rest []*directive.Directive
		if nots, dags, rest = SplitGroup(nots); dags == nil {
			break
		}
		var group Group
		for _, d := range dags {
			if !m.dag(d, in, &group) {
				return 0, false
			}
		}
		covered := group.Span()
		if !m.absent(nots, pattern.Range{Start: in.Start, End: covered.Start}) {
			return 0, false
		}
		in.Start, nots = covered.End, rest
	}

	at, found := m.expect(s.Directive, in, 1)
	for n, from := 2, in.Start; found && n <= int(s.Count); n++ {
		if at.End == from && m.trace == 0 && len(m.Captures) == 0 {
			break // an empty match would only be found again
		}
		var again pattern.Range
		from = at.End
		again, found = m.expect(s.Directive, pattern.Range{Start: from, End: in.End}, n)
		at.End = again.End
	}
	if !found {
		return 0, false
	}
	skipped := pattern.Range{Start: in.Start, End: at.Start}
	if !OnRightLine(s.Kind, m.input[skipped.Start:skipped.End]) {
		m.events = append(m.events, Event{Outcome: WrongLine, Directive: s.Directive, Range: at, Other: skipped})
		return 0, false
	}
	return at.End, m.absent(nots, skipped)
}

// SplitGroup cuts a list of NOTs and DAGs into its leading NOTs, the DAGs after them (nil if none), and the rest.
func SplitGroup(list []*directive.Directive) (nots, dags, rest []*directive.Directive) {
	i := slices.IndexFunc(list, func(d *directive.Directive) bool { return d.Kind == directive.Dag })
	if i < 0 {
		return list, nil, nil
	}
	j := i
	for j < len(list) && list[j].Kind == directive.Dag {
		j++
	}
	return list[:i], list[i:j], list[j:]
}

// OnRightLine reports whether a directive may match after the text skipped.
func OnRightLine(kind directive.Kind, skipped string) bool {
	switch kind {
	case directive.Same:
		return LineBreakEnd(skipped) < 0
	case directive.Next, directive.Empty:
		end := LineBreakEnd(skipped)
		return end >= 0 && LineBreakEnd(skipped[end:]) < 0
	}
	return true
}

// LineBreakEnd returns the offset after the first line break in s, or -1. LF and CR together are one, in either order.
func LineBreakEnd(s string) int {
	for i := range len(s) {
		switch {
		case s[i] != '\n' && s[i] != '\r':
		case i+1 < len(s) && s[i]+s[i+1] == '\n'+'\r':
			return i + 2
		default:
			return i + 1
		}
	}
	return -1
}

// Cancelled reports whether the context has ended. It asks only now and then.
func (m *Matcher) Cancelled() bool {
	m.searches++
	if m.searches%16 == 1 && m.cancelled == nil {
		m.cancelled = m.ctx.Err()
	}
	return m.cancelled != nil
}

// search looks for d, and binds its variables if it is there.
func (m *Matcher) search(d *directive.Directive, in pattern.Range) (pattern.Range, bool, []*source.Error) {
	if m.Cancelled() {
		return in, false, []*source.Error{d.Errorf("%v", m.cancelled)}
	}
	if d.Kind == directive.EOF {
		m.Captures = nil
		return pattern.Range{Start: in.End, End: in.End}, true, nil
	}
	at, found, errs := m.Find(&d.Pattern, in)
	if found {
		m.Bind()
	}
	return at, found, errs
}

// expect makes the nth search for a directive that must match.
func (m *Matcher) expect(d *directive.Directive, in pattern.Range, n int) (pattern.Range, bool) {
	at, found, errs := m.search(d, in)
	if !found {
		m.record(Event{Outcome: Missing, Directive: d, Range: in, Nth: n, Errors: errs})
	} else if m.trace > 1 || m.trace == 1 && d.Kind != directive.EOF {
		m.record(Event{Outcome: Found, Directive: d, Range: at, Nth: n})
	}
	return at, found
}

// absent reports whether none of nots matches within in. It tries them all.
func (m *Matcher) absent(nots []*directive.Directive, in pattern.Range) bool {
	ok := true
	for _, d := range nots {
		at, found, errs := m.search(d, in)
		if found {
			m.record(Event{Outcome: Forbidden, Directive: d, Range: at})
		} else if errs != nil || m.trace > 1 {
			m.record(Event{Outcome: Absent, Directive: d, Range: in, Errors: errs})
		}
		ok = ok && !found && errs == nil
	}
	return ok
}

// Place matches a DAG within in, clear of the group's earlier matches, and adds it to the group.
func (m *Matcher) Place(d *directive.Directive, in pattern.Range, group *Group) bool {
	defer func(n int) { m.events = m.events[:n] }(len(m.events))
	return m.dag(d, in, group)
}

func (m *Matcher) dag(d *directive.Directive, in pattern.Range, group *Group) bool {
	for passed := 0; ; {
		at, found, errs := m.search(d, in)
		if !found {
			m.record(Event{Outcome: Missing, Directive: d, Range: in, Errors: errs})
			return false
		}
		clash := -1
		if m.file.AllowDAGOverlap {
			group.widen(at)
		} else {
			clash = group.insert(at, passed)
		}
		if m.trace > 1 || m.trace == 1 && clash < 0 {
			m.record(Event{Outcome: Found, Directive: d, Range: at})
		}
		if clash < 0 {
			return true
		}
		if m.trace > 1 {
			m.events = append(m.events, Event{Outcome: Discarded, Directive: d, Range: at, Other: (*group)[clash]})
		}
		in.Start, passed = (*group)[clash].End, clash+1
	}
}
