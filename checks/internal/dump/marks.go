package dump

import (
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/source"
)

// A style is how one kind of result is drawn.
type style struct {
	lead  byte
	color source.Color
	text  string
	fault bool
}

var styles = [...]style{
	match.Found:     {'^', source.Green, "", false},
	match.Absent:    {'X', source.Green, "", false},
	match.Missing:   {'X', source.Red, "error: no match found", true},
	match.Forbidden: {'!', source.Red, "error: no match expected", true},
	match.WrongLine: {'!', source.Red, "error: match on wrong line", true},
	match.Discarded: {'!', source.Cyan, "discard: overlaps earlier match", false},
}

var (
	invalidStyle = style{'X', source.Red, "error: match failed for invalid pattern", true}
	guessStyle   = style{'?', source.Magenta, "possible intended match", true}
)

// A mark underlines a range of the input, over as many lines as it takes.
type mark struct {
	style
	pattern.Range
	of          *directive.Directive
	note        string // replaces the style's text
	label       string
	order       int
	first, last int // lines
}

// marks returns the marks of all events, by first line.
func (r *Report) marks() []mark {
	var marks []mark
	for i := range r.Events {
		e := &r.Events[i]
		m := mark{style: styles[e.Outcome], Range: e.Range, of: e.Directive}
		if e.Errors != nil {
			m.style = invalidStyle
		}
		if e.Outcome == match.WrongLine || e.Outcome == match.Discarded {
			// These redraw the match that they reject, if it was recorded.
			j := len(marks)
			for ; j > 0 && marks[j-1].of == e.Directive; j-- {
				marks[j-1].style = m.style
			}
			if j < len(marks) {
				continue
			}
		}
		marks = append(marks, m)
		for _, err := range e.Errors {
			m.Range, m.note = point(e.Range.Start), err.Text
			marks = append(marks, m)
		}
		for m.Range, m.note = range variableNotes(e) {
			marks = append(marks, m)
		}
		if at := r.guess(i); at >= 0 {
			marks = append(marks, mark{style: guessStyle, Range: point(at), of: e.Directive})
		}
	}

	total, seen := map[source.Pos]int{}, map[source.Pos]int{}
	for _, m := range marks {
		total[m.of.Pos]++
	}
	for i := range marks {
		m := &marks[i]
		m.order, m.label = i, label(m.of)
		if total[m.of.Pos] > 1 {
			m.label += "'" + strconv.Itoa(seen[m.of.Pos])
			seen[m.of.Pos]++
		}
		m.first, m.last = r.Input.Line(m.Start), r.Input.Line(max(m.Start, m.End-1))
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.first - b.first })
	return marks
}

func label(d *directive.Directive) string {
	switch {
	case d.Implicit > 0:
		return "not:imp" + strconv.Itoa(d.Implicit)
	case d.Kind == directive.EOF:
		return "eof:" + strconv.Itoa(d.Line)
	case d.Count > 1:
		return "count:" + strconv.Itoa(d.Line)
	case d.Kind == directive.Plain:
		return "check:" + strconv.Itoa(d.Line)
	}
	return strings.ToLower(directive.Suffixes[d.Kind]) + ":" + strconv.Itoa(d.Line)
}
