package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

const (
	contextLines = 2
	maxShown     = 400 // bytes of a line
)

// Hunk is checks.Hunk, which documents the fields.
type Hunk struct {
	Prefix               string
	CheckLine, InputLine int
	Label                string
	Rows                 []Row
}

// Kind is checks.DiffKind.
type Kind int

// The kinds of Row.
const (
	Context Kind = iota
	Expected
	Actual
	Forbidden
)

// Row is checks.DiffLine.
type Row struct {
	Kind                 Kind
	CheckLine, InputLine int
	Text                 string
	Changed              []pattern.Range
	Note                 string
}

// A fault is a row that is not context.
type fault struct {
	Row
	check *directive.Directive
	line  int // of the input: the row's own, or the one that it stands before
	label string
}

func (x *explainer) blame(d *directive.Directive, line int, row Row) {
	row.CheckLine = d.Line
	x.faults = append(x.faults, fault{row.trimmed(), d, line, x.label})
}

// trimmed drops the indentation of a row, and clips it around its first change.
func (r Row) trimmed() Row {
	text := strings.TrimLeft(r.Text, " \t")
	shift, focus := len(r.Text)-len(text), 0
	if len(r.Changed) > 0 {
		focus = r.Changed[0].Start - shift
	}
	text, clipped := source.Clip(text, focus, maxShown)
	shift += clipped
	var spans []pattern.Range
	for _, s := range r.Changed {
		start, end := max(s.Start-shift, 0), min(s.End-shift, len(text))
		if start < end {
			spans = append(spans, pattern.Range{Start: start, End: end})
		}
	}
	r.Text, r.Changed = text, spans
	return r
}

// undefined returns the complaint about the first variable of d that has no value, if any.
func (x *explainer) undefined(d *directive.Directive) string {
	for i := range d.Parts {
		if part := &d.Parts[i]; part.Substitutes() && x.guess(nil, part) == nil {
			if _, errs := x.Vars.Value(&d.Pattern, part); errs != nil {
				return errs[0].Text
			}
		}
	}
	return ""
}

// remark returns the likeliest reason why d failed that a reader could not see, or else note.
func (x *explainer) remark(d *directive.Directive, note string) string {
	switch {
	case directive.NonBreakingSpace(d.Text) >= 0:
		note = "holds a non-breaking space"
	case d.Kind == directive.Empty:
		note = "an empty line"
	}
	return cmp.Or(x.undefined(d), note)
}

// expected blames a check that has no line. It is shown before the given one.
func (x *explainer) expected(d *directive.Directive, line int, note string) {
	x.blame(d, line, Row{Kind: Expected, Text: x.comparer.spell(d), Note: x.remark(d, note)})
}

func (x *explainer) actual(d *directive.Directive, line int, changed []pattern.Range) {
	x.blame(d, line, Row{Kind: Actual, InputLine: line, Text: x.input.LineText(line), Changed: changed})
}

// changed blames a check and the line that stands in its place.
func (x *explainer) changed(d *directive.Directive, line int, note string) {
	note = x.remark(d, note)
	x.lose(d)
	text := x.input.LineText(line)
	offset := 0
	if start, _ := x.input.Bounds(line); d.Kind == directive.Same {
		offset = min(max(x.rest.Start-start, 0), len(text))
		text = text[offset:]
	}
	if len(text) > maxCompared {
		// Compare around the beginning of the pattern, if the line has it.
		want := x.comparer.spell(d)
		skip := max(0, strings.Index(text, want[:len(want)/2])-maxShown/4)
		offset, text = offset+skip, text[skip:min(skip+maxCompared, len(text))]
	}
	likeness, _ := x.comparer.checkBag(d).likeness(x.comparer.lineBag(text))
	row := Row{Kind: Expected, Text: x.comparer.spell(d), Note: note}
	var changed []pattern.Range
	spelt, _ := x.comparer.letterBag(x.comparer.knownText(d)).likeness(x.comparer.letterBag(text))
	if likeness >= alike/2 || spelt > speltAlike {
		row.Text, row.Changed, changed = x.comparer.compare(d, text)
	}
	for i := range changed {
		changed[i].Start += offset
		changed[i].End += offset
	}
	x.blame(d, line, row)
	x.actual(d, line, changed)
}

func (x *explainer) forbidden(d *directive.Directive, at pattern.Range) {
	line := x.input.Line(at.Start)
	start, _ := x.input.Bounds(line)
	note, _ := source.Clip(d.Name()+": "+x.comparer.spell(d), 0, maxShown)
	x.blame(d, line, Row{
		Kind: Forbidden, InputLine: line, Text: x.input.LineText(line), Note: note,
		Changed: []pattern.Range{{Start: at.Start - start, End: at.End - start}},
	})
}

// functionAt returns the name on the line of the label that ends at offset.
func (x *explainer) functionAt(offset int) string {
	return functionName(x.input.LineText(x.input.Line(max(offset-1, 0))))
}

// functionName picks the name out of "name: f", "define void @f(...)" or "f: ; comment". Other labels stay whole.
func functionName(line string) string {
	line, _ = source.Clip(strings.TrimSpace(line), 0, maxShown/4)
	if name, ok := strings.CutPrefix(line, "name:"); ok {
		return strings.TrimSpace(name)
	}
	if name, _, ok := strings.Cut(line, ":"); ok && name != "" && !strings.ContainsAny(name, " \t") {
		return name
	}
	if _, name, ok := strings.Cut(line, "@"); ok {
		end := strings.IndexFunc(name, func(c rune) bool {
			return c < 0x80 && !regex.IsWord(byte(c)) && c != '.' && c != '$'
		})
		if end != 0 {
			return name[:min(uint(end), uint(len(name)))]
		}
	}
	return line
}

// hunks orders the faults by line, and joins those that are close and under one label.
func (x *explainer) hunks() (hunks []Hunk) {
	slices.SortStableFunc(x.faults, func(a, b fault) int { return a.line - b.line })
	next := 1 // the first line not shown yet
	context := func(end int) {
		for h := &hunks[len(hunks)-1]; next < min(end, x.input.Lines()+1); next++ {
			h.Rows = append(h.Rows, Row{InputLine: next, Text: x.input.LineText(next)}.trimmed())
		}
	}
	for i, f := range x.faults {
		if i == 0 || f.label != x.faults[i-1].label || f.line-next > 2*contextLines {
			if i > 0 {
				context(min(next+contextLines, f.line))
			}
			hunks = append(hunks, Hunk{
				Prefix: f.check.Prefix, CheckLine: f.check.Line, InputLine: f.line, Label: f.label,
			})
			next = max(next, f.line-contextLines)
		}
		context(f.line)
		h := &hunks[len(hunks)-1]
		if f.Kind == Actual && f.line < next {
			// Several checks fault one line; it is shown once.
			continue
		}
		h.Rows = append(h.Rows, f.Row)
		if f.Kind != Expected {
			next = f.line + 1
		}
	}
	context(next + contextLines)
	return hunks
}
