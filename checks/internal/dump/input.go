package dump

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/checks/internal/match"
	"github.com/litrun/litrun/checks/internal/source"
)

// A Filter selects the lines of a dump. Each shows more than the one before.
type Filter int

// The filters, as --dump-input-filter has them.
const (
	Errors Filter = iota
	Annotation
	AnnotationFull
	All
)

// ellipsisRows is the height of an ellipsis; no more rows than that are shown rather than left out.
const ellipsisRows = 3

type dumper struct {
	*Report
	pending   []mark // not yet reached, by first line
	active    []mark // those that may cover the current line, in order of events
	width     int    // of the column of labels and line numbers
	highlight bool
}

// Dump prints the lines that filter selects, and context lines around them, with their marks.
// With highlight, text that no check matched is coloured.
func (r *Report) Dump(filter Filter, context int, highlight bool) {
	d := dumper{Report: r, pending: r.marks(), highlight: highlight && r.Color}
	lines := r.Input.Lines()
	d.width = len(strconv.Itoa(lines))
	type span struct{ first, last int }
	var shown []span
	if filter == All {
		shown = append(shown, span{1, math.MaxInt32})
	}
	for _, m := range d.pending {
		d.width, lines = max(d.width, len(m.label)), max(lines, m.last)
		if filter == AnnotationFull {
			shown = append(shown, span{m.first - context, m.last + context})
		} else if filter == Annotation || m.fault {
			shown = append(shown, span{m.first - context, m.first + context})
		}
	}
	d.width += 3

	fmt.Fprint(r.W, "Input was:\n<<<<<<\n")
	next := 1
	for _, s := range append(shown, span{lines + 1, lines + 1}) {
		d.elide(next, s.first)
		for next = max(next, s.first); next <= min(s.last, lines); next++ {
			fmt.Fprint(r.W, d.rows(next))
		}
	}
	fmt.Fprint(r.W, ">>>>>>\n")
}

// elide stands in for the lines from first up to end.
func (d *dumper) elide(first, end int) {
	rows := ""
	for line := first; line < end; line++ {
		if rows += d.rows(line); strings.Count(rows, "\n") > ellipsisRows {
			rows = strings.Repeat(d.Paint(source.Gray, fmt.Sprintf("%*s", d.width, "."))+"\n", ellipsisRows)
			break
		}
	}
	fmt.Fprint(d.W, rows)
}

// rows returns a line of the input and the marks under it. Lines must be asked for in order.
func (d *dumper) rows(line int) string {
	for len(d.pending) > 0 && d.pending[0].first <= line {
		d.active, d.pending = append(d.active, d.pending[0]), d.pending[1:]
	}
	d.active = slices.DeleteFunc(d.active, func(m mark) bool { return m.last < line })
	slices.SortFunc(d.active, func(a, b mark) int { return a.order - b.order })

	start, end := d.Input.Bounds(line)
	focus := 0
	if i := slices.IndexFunc(d.active, func(m mark) bool { return m.fault && m.first == line }); i >= 0 {
		focus = d.active[i].Start - start
	}
	text, shift := source.Clip(d.Input.Text[start:end], focus, source.MaxShown)
	if end < len(d.Input.Text) {
		text += " " // stands for the line feed
	}
	start += shift

	var b strings.Builder
	b.WriteString(d.Paint(source.Gray, fmt.Sprintf("%*d: ", d.width, line)) + d.paintUnmatched(text, start) + "\n")
	for _, m := range d.active {
		lead, note := m.lead, m.text
		if m.note != "" {
			note = m.note
			if m.Start == m.End {
				lead = ' '
			}
		}
		if m.first < line {
			lead, note = '~', ""
		}
		from := min(max(m.Start-start, 0), len(text))
		row := strings.Repeat(" ", from) + string(lead) +
			strings.Repeat("~", max(0, min(m.End-start, len(text))-from-1))
		if note != "" {
			row += strings.Repeat(" ", max(0, len(text)-len(row))) + " " + note
		}
		b.WriteString(d.Paint(m.color, fmt.Sprintf("%-*s  %s", d.width, m.label, row)) + "\n")
	}
	return b.String()
}

func (d *dumper) paintUnmatched(text string, start int) string {
	if !d.highlight {
		return text
	}
	matched := make([]bool, len(text))
	for _, m := range d.active {
		for i := max(m.Start-start, 0); m.style == styles[match.Found] && i < min(m.End-start, len(text)); i++ {
			matched[i] = true
		}
	}
	var b strings.Builder
	for i, j := 0, 0; i < len(text); i = j {
		for j < len(text) && matched[j] == matched[i] {
			j++
		}
		if matched[i] {
			b.WriteString(text[i:j])
		} else {
			b.WriteString(d.Paint(source.OnCyan, text[i:j]))
		}
	}
	return b.String()
}
