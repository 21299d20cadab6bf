package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/regex"
)

// doubt gives an error if the repairs that make a run pass have changed what its checks mean.
func (r *repairer) doubt(ctx context.Context, t *trial) (doubt error) {
	var claimed []pattern.Range // by the checks that are as they were
	var labels []int
	for _, e := range t.events {
		if _, edited := r.edits[e.Line]; !edited {
			claimed = append(claimed, e.Range)
		}
		if e.Kind == directive.Label {
			labels = append(labels, e.Range.End)
		}
	}
	labels = append(labels, len(t.input))
	slices.Sort(labels)
	t.replay(ctx, func(i int, m *match.Matcher) {
		e := &t.events[i]
		ed, edited := r.edits[e.Line]
		if !edited || doubt != nil {
			return
		}
		n, _ := slices.BinarySearch(labels, e.Range.End)
		block := pattern.Range{End: labels[n]}
		if n > 0 {
			block.Start = labels[n-1]
		}
		reason := cmp.Or(t.moved(ed, m, block, claimed), r.displaced(t, e, block), t.loosened(e, ed, m),
			t.hides(e, ed, m))
		if reason != nil {
			doubt = t.refusal(ed.old, reason)
		}
	})
	return doubt
}

// moved gives an error if the line that a check used to want is still under its label, and no other check is for it.
// Then lines have come, gone or changed places, and the repair has turned the check to another.
func (t *trial) moved(ed edit, m *match.Matcher, block pattern.Range, claimed []pattern.Range) error {
	for block.Start < block.End {
		at, found, _ := m.Find(&ed.old.Pattern, block)
		if !found {
			break
		}
		if !overlaps(at, claimed) {
			return fmt.Errorf("its line is in the output, but elsewhere (line %d)",
				1+strings.Count(t.input[:at.Start], "\n"))
		}
		block.Start = max(at.End, at.Start+1)
	}
	return nil
}

// displaced gives an error if another repaired check has taken the line that this one wanted, whatever the variables
// stand for. Then a line has gone, and each repair has slid on to the next.
func (r *repairer) displaced(t *trial, e *match.Event, block pattern.Range) error {
	finder := pattern.NewFinder(t.input[block.Start:block.End], t.file.IgnoreCase, t.file.Defined)
	finder.Guess = func(*pattern.Pattern, *pattern.Part) *regex.Expr { return anything() }
	for _, other := range t.events {
		_, edited := r.edits[other.Line]
		if !edited || other.Line == e.Line || other.Range.Start < block.Start || other.Range.End > block.End {
			continue
		}
		in := pattern.Range{Start: other.Range.Start - block.Start, End: other.Range.End - block.Start}
		if _, found, _ := finder.Find(&r.edits[e.Line].old.Pattern, in); found {
			return fmt.Errorf("the check on line %d would take its line", other.Line)
		}
	}
	return nil
}

func (t *trial) matches(d *directive.Directive, text string, m *match.Matcher) bool {
	_, found, _ := pattern.NewFinder(text, t.file.IgnoreCase, m.Vars).Find(&d.Pattern, pattern.Range{End: len(text)})
	return found
}

// loosened gives an error if a check would pass on the old output as well as on the new.
func (t *trial) loosened(e *match.Event, ed edit, m *match.Matcher) error {
	if t.matches(e.Directive, ed.former, m) {
		return errors.New("it would accept more than before")
	}
	return nil
}

// hides gives an error if a check has come to cover text that a NOT on either side of it forbids.
func (t *trial) hides(e *match.Event, ed edit, m *match.Matcher) error {
	i := slices.IndexFunc(t.file.Steps, func(s directive.Step) bool {
		return s.Directive == e.Directive || slices.Contains(s.Before, e.Directive)
	})
	for _, s := range t.file.Steps[i:min(i+2, len(t.file.Steps))] {
		for _, d := range s.Before {
			if d.Kind == directive.Not && t.matches(d, t.input[e.Range.Start:e.Range.End], m) &&
				!t.matches(d, ed.former, m) {
				return fmt.Errorf("it would record what %s forbids", spell(d))
			}
		}
	}
	return nil
}

// idleNegatives notes the NOTs that forbid a word which has been renamed. They are the author's to change.
func (r *repairer) idleNegatives(t *trial) (notes []Note) {
	for _, s := range t.file.Steps {
		for _, d := range s.Before {
			old := ""
			for from := range r.renames {
				if d.Kind == directive.Not && strings.Contains(d.Text, from) && len(from) > len(old) {
					old = from
				}
			}
			if old != "" {
				text := fmt.Sprintf("%s may forbid nothing now, as %s has become %s", spell(d), old, r.renames[old])
				notes = append(notes, Note{Line: cmp.Or(d.Line, t.Line), Text: text})
			}
		}
	}
	return notes
}
