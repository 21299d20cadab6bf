package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
)

//go:embed page.html
var pageTemplate string

type page struct {
	Elapsed float64
	Failed  bool
	Totals  []total
	Columns []string // subtargets; "" is for tests that have none
	Rows    []*row
	Details []*Record
}

type total struct {
	Code  engine.Code
	Label string
	Count int
}

// A row is a test file, with a cell for each column.
type row struct {
	Name   string
	Failed bool
	Cells  []cell
}

type cell struct {
	*Record     // nil if the test does not run there
	Detail  int // its place among the page's details, from 1; 0 if it has none
}

// A pair is a row of a side-by-side diff. Either side may be nil.
type pair struct{ Check, Output *DiffLine }

// WriteHTML writes r as one page that needs no other file and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"pairs": pairs, "segments": segments, "printable": printable,
		"inc": func(i int) int { return i + 1 },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, r.page())
}

func (r *Report) page() *page {
	p := &page{Elapsed: r.Elapsed}
	counts := r.Counts()
	for _, kind := range engine.Codes {
		if n := counts[kind.Code]; n > 0 {
			p.Totals, p.Failed = append(p.Totals, total{kind.Code, kind.Label, n}), p.Failed || kind.Code.IsFailure()
		}
	}
	for _, t := range r.Tests {
		if t.Code != engine.Excluded && !slices.Contains(p.Columns, t.Subtarget) {
			p.Columns = append(p.Columns, t.Subtarget)
		}
	}
	// GFX9 before GFX10
	slices.SortFunc(p.Columns, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	rows := map[string]*row{}
	for i := range r.Tests {
		t := &r.Tests[i]
		if t.Code == engine.Excluded {
			continue
		}
		name, column := strings.TrimSuffix(t.Name, " ["+t.Subtarget+"]"), slices.Index(p.Columns, t.Subtarget)
		if rows[name] == nil || rows[name].Cells[column].Record != nil {
			rows[name] = &row{Name: name, Cells: make([]cell, len(p.Columns))}
			p.Rows = append(p.Rows, rows[name])
		}
		c := cell{Record: t}
		if t.Code.IsFailure() || len(t.Retried) > 0 {
			p.Details = append(p.Details, t)
			c.Detail = len(p.Details)
		}
		rows[name].Cells[column], rows[name].Failed = c, rows[name].Failed || t.Code.IsFailure()
	}
	slices.SortStableFunc(p.Rows, func(a, b *row) int {
		rank := map[bool]int{true: 0, false: 1}
		return rank[a.Failed] - rank[b.Failed]
	})
	return p
}

// pairs sets each run of expected lines beside the run of actual ones that follows it.
func pairs(diff []DiffLine) (rows []pair) {
	unpaired := 0 // the first row that still lacks its output
	for i := range diff {
		line := &diff[i]
		switch {
		case line.Kind == "expected":
			rows = append(rows, pair{Check: line})
			continue
		case line.Kind == "actual" && unpaired < len(rows):
			rows[unpaired].Output = line
			unpaired++
			continue
		case line.Kind == "context":
			rows = append(rows, pair{line, line})
		default:
			rows = append(rows, pair{Output: line})
		}
		unpaired = len(rows)
	}
	return rows
}

type segment struct {
	Text    string
	Changed bool
}

func segments(line *DiffLine) (parts []segment) {
	done := 0
	for _, span := range line.Changed {
		if done <= span[0] && span[0] <= span[1] && span[1] <= len(line.Text) { // a report file may say anything
			parts = append(parts, segment{line.Text[done:span[0]], false}, segment{line.Text[span[0]:span[1]], true})
			done = span[1]
		}
	}
	return append(parts, segment{line.Text[done:], false})
}
