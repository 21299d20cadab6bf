// Package dump prints the events of a match as FileCheck does: as messages, and as marks under the input.
// Test suites match on both, so the wording and the layout are fixed.
package dump

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/source"
)

// A Report prints the events of one match.
type Report struct {
	source.Printer
	Input  *source.Buffer
	Events []match.Event

	guesses map[int]int // by event, the offset of the likeliest intended match
}

// Messages prints the faults, and if all is set the other events too.
func (r *Report) Messages(all bool) {
	for i := range r.Events {
		e := &r.Events[i]
		if !all && !e.Fault() {
			continue
		}
		switch e.Outcome {
		case match.WrongLine:
			r.wrongLine(e)
		case match.Discarded:
			r.note(e.Other, "match discarded, overlaps earlier DAG match here")
		default:
			r.search(e)
		}
		if at := r.guess(i); at >= 0 {
			r.note(point(at), "possible intended match here")
		}
		if at := directive.NonBreakingSpace(e.Text); at >= 0 && e.Outcome == match.Missing {
			r.Message(e.Pos.Add(at), 0, source.Note,
				"the pattern holds a non-breaking space, which matches only itself")
		}
	}
}

func point(offset int) pattern.Range { return pattern.Range{Start: offset, End: offset} }

func (r *Report) note(at pattern.Range, text string) {
	r.Message(source.Pos{Buf: r.Input, Offset: at.Start}, at.End-at.Start, source.Note, text)
}

func (r *Report) search(e *match.Event) {
	for _, err := range e.Errors {
		err.Print(r.Printer)
	}
	if e.Errors == nil {
		severity := source.Remark
		wanted := "expected"
		result := "found"
		if e.Fault() {
			severity = source.Fault
		}
		if e.Kind == directive.Not {
			wanted = "excluded"
		}
		at, where := e.Range, "found here"
		if e.Outcome == match.Missing || e.Outcome == match.Absent {
			result = "not found"
			at = point(at.Start)
			where = "scanning from here"
		}
		text := fmt.Sprintf("%s: %s string %s in input", e.Name(), wanted, result)
		if e.Count > 1 {
			text += fmt.Sprintf(" (%d out of %d)", e.Nth, e.Count)
		}
		r.Message(e.Pos, 0, severity, text)
		r.note(at, where)
	}
	for at, text := range variableNotes(e) {
		r.note(at, text)
	}
}

func (r *Report) wrongLine(e *match.Event) {
	second := match.LineBreakEnd(r.Input.Text[e.Other.Start:e.Other.End])
	complaint := "is not on the line after the previous match"
	if e.Kind == directive.Same {
		complaint, second = "is not on the same line as the previous match", -1
	} else if second < 0 {
		complaint = "is on the same line as previous match"
	}
	r.Message(e.Pos, 0, source.Fault, e.Prefix+"-"+directive.Suffixes[e.Kind]+": "+complaint)
	r.note(point(e.Other.End), "'next' match was here")
	r.note(point(e.Other.Start), "previous match ended here")
	if second >= 0 {
		r.note(point(e.Other.Start+second), "non-matching line after previous match is here")
	}
}

// variableNotes yields what the variables of e stood for and captured.
func variableNotes(e *match.Event) func(func(pattern.Range, string) bool) {
	return func(yield func(pattern.Range, string) bool) {
		for _, v := range e.Values {
			if !yield(point(e.Range.Start),
				fmt.Sprintf(`with "%s" equal to %s`, escape(v.Part.Text), quoteValue(v.Text))) {
				return
			}
		}
		for _, c := range e.Captures {
			if !yield(c.Range, `captured var "`+c.Part.Defines()+`"`) {
				return
			}
		}
	}
}

// quoteValue escapes a value only if it must, so that paths stay readable.
func quoteValue(s string) string {
	s, _ = source.Clip(s, 0, source.MaxShown)
	if strings.ContainsFunc(s, func(c rune) bool { return c < ' ' || c > '~' || c == '"' }) {
		return `"` + escape(s) + `" (escaped value)`
	}
	return `"` + s + `"`
}

func escape(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		switch i := strings.IndexByte("\\\"\t\n", c); {
		case i >= 0:
			b.WriteString(`\` + `\"tn`[i:i+1])
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}
