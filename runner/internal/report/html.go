package report

// The page holds its first rows and details as plain HTML, which is all that a viewer without scripts sees. The script
// filters a list of all rows, and unpacks the details of a test, which lie in compressed chunks, when it is chosen.

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/engine"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.js
	pageScript string
)

const (
	plainRows    = 200
	plainDetails = 10
	plainCauses  = 10
	pageCauses   = 500
	chunkBytes   = 512 << 10
)

type page struct {
	Elapsed    float64
	Failed     bool
	Totals     []total
	Baseline   []nameList
	Causes     []leadingCause
	Columns    []string // subtargets; "" is for tests that have none
	Rows       []*row   // failures first
	ScriptHash string

	detailed []*Record
}

type total struct {
	Code  engine.Code
	Label string
	Count int
}

// A row is a test file, with a cell for each column. Its short names are those that the script reads.
type row struct {
	Name   string  `json:"n"`
	Failed bool    `json:"f,omitempty"`
	Cells  []*cell `json:"c"` // nil where the test does not run
}

type cell struct {
	Code   engine.Code `json:"r"`
	Remark string      `json:"m,omitempty"`
	Detail int         `json:"d,omitempty"` // its place among the page's details, from 1
	Causes []int       `json:"k,omitempty"` // indices of the page's causes

	test *Record
}

// A detail is the section of one test.
type detail struct {
	*Record
	Details
	Number int
}

// WriteHTML writes r as one page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"pairs": pairs, "printable": printable, "facts": Facts, "location": exampleLocation,
		"title":  leadingCause.title,
		"shown":  func(rows []*row) []*row { return rows[:min(len(rows), plainRows)] },
		"folded": func(i int) bool { return i == plainCauses },
		"linked": func(c *cell) bool { return 0 < c.Detail && c.Detail <= plainDetails },
		"script": func() template.JS { return template.JS(pageScript) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	p, out := r.page(), bufio.NewWriter(w)
	if err := t.ExecuteTemplate(out, "top", p); err != nil {
		return err
	}
	for i := range min(len(p.detailed), plainDetails) {
		if err := t.ExecuteTemplate(out, "detail", p.detail(i)); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "</div>")
	if err := p.writeData(out, t); err != nil {
		return err
	}
	if err := t.ExecuteTemplate(out, "bottom", p); err != nil {
		return err
	}
	return out.Flush()
}

func (p *page) detail(i int) detail {
	return detail{Record: p.detailed[i], Details: p.detailed[i].loadDetails(), Number: i + 1}
}

// writeData writes all rows and details for the script. Base64 needs no escaping, whatever the tests have printed.
func (p *page) writeData(out io.Writer, t *template.Template) error {
	var chunk bytes.Buffer
	packer, err := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	if err != nil {
		return err
	}
	pack := func(attributes string) {
		fmt.Fprintf(out, `<script type="application/gzip" %s>`, attributes)
		text := base64.NewEncoder(base64.StdEncoding, out)
		packer.Reset(text)
		_, _ = chunk.WriteTo(packer) // the caller's Flush reports a failed write
		_ = packer.Close()
		_ = text.Close()
		fmt.Fprintln(out, "</script>")
	}
	encoder := json.NewEncoder(&chunk)
	for _, row := range p.Rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	pack(`id="rows"`)
	for i := range p.detailed {
		if err := t.ExecuteTemplate(&chunk, "detail", p.detail(i)); err != nil {
			return err
		}
		if chunk.Len() > chunkBytes || i == len(p.detailed)-1 {
			pack(fmt.Sprintf(`data-last="%d"`, i+1))
		}
	}
	return nil
}

func (r *Report) page() *page {
	hash := sha256.Sum256([]byte(pageScript))
	p := &page{Elapsed: r.Elapsed, Baseline: r.Baseline.lists(), ScriptHash: base64.StdEncoding.EncodeToString(hash[:])}
	p.Causes = r.leadingCauses()
	p.Failed = len(p.Causes) > 0
	p.Causes = p.Causes[:min(len(p.Causes), pageCauses)]
	counts := r.Counts()
	for _, kind := range engine.Codes {
		if n := counts[kind.Code]; n > 0 {
			p.Totals = append(p.Totals, total{Code: kind.Code, Label: kind.Label, Count: n})
		}
	}
	columns := map[string]bool{}
	for i := range r.Tests {
		if r.Tests[i].Code != engine.Excluded {
			columns[r.Tests[i].Subtarget] = true
		}
	}
	p.Columns = slices.SortedFunc(maps.Keys(columns), causes.CompareSubtargets)
	p.addRows(r.Tests)
	return p
}

func (p *page) addRows(tests []Record) {
	causesOf := map[string][]int{}
	for i, c := range p.Causes {
		for _, name := range c.Tests {
			causesOf[name] = append(causesOf[name], i)
		}
	}
	rows := map[string]*row{}
	for i := range tests {
		t := &tests[i]
		if t.Code == engine.Excluded {
			continue
		}
		name, column := printable(strings.TrimSuffix(t.Name, " ["+t.Subtarget+"]")),
			slices.Index(p.Columns, t.Subtarget)
		if rows[name] == nil || rows[name].Cells[column] != nil {
			rows[name] = &row{Name: name, Cells: make([]*cell, len(p.Columns))}
			p.Rows = append(p.Rows, rows[name])
		}
		rows[name].Cells[column] = &cell{Code: t.Code, Remark: t.remark(), Causes: causesOf[t.Name], test: t}
		rows[name].Failed = rows[name].Failed || t.Code.IsFailure() && t.Standing != AsBefore
	}
	failed := slices.DeleteFunc(slices.Clone(p.Rows), func(r *row) bool { return !r.Failed })
	p.Rows = append(failed, slices.DeleteFunc(p.Rows, func(r *row) bool { return r.Failed })...)
	for _, row := range p.Rows {
		for _, c := range row.Cells {
			if c != nil && (c.Code.IsFailure() || c.Code == engine.FlakyPass) {
				p.detailed = append(p.detailed, c.test)
				c.Detail = len(p.detailed)
			}
		}
	}
}

var standingRemarks = map[Standing]string{New: "new", Different: "differently", AsBefore: "as before"}

// remark returns what is said of a result beside its code.
func (t *Record) remark() string {
	var remarks []string
	if t.Cached {
		remarks = append(remarks, "cached")
	}
	if t.Fallback {
		remarks = append(remarks, "fallback")
	}
	if t.Standing != "" {
		remarks = append(remarks, standingRemarks[t.Standing])
	}
	return strings.Join(remarks, ", ")
}

// A pair is a row of a side-by-side diff. Either side may be nil.
type pair struct{ Check, Output *side }

type side struct {
	Kind     string
	Number   int // of its line
	Segments []segment
	Note     string
}

// A segment is some text and the changed text after it.
type segment struct{ Same, Changed string }

// pairs sets each expected line beside the actual one that follows it. Context is output, and has no check.
func pairs(diff []DiffLine) (rows []pair) {
	for i, line := range diff {
		s := &side{Kind: line.Kind, Number: line.InputLine, Segments: segments(line), Note: printable(line.Note)}
		switch {
		case line.Kind == "expected":
			s.Number = line.CheckLine
			rows = append(rows, pair{Check: s})
		case line.Kind == "actual" && i > 0 && diff[i-1].Kind == "expected":
			rows[len(rows)-1].Output = s
		case line.Kind == "forbidden" && line.Note != "":
			check := &side{Kind: line.Kind, Number: line.CheckLine, Segments: []segment{{Same: s.Note}}}
			s.Note = ""
			rows = append(rows, pair{Check: check, Output: s})
		default:
			rows = append(rows, pair{Output: s})
		}
	}
	return rows
}

func segments(line DiffLine) (parts []segment) {
	done := 0
	for _, span := range line.Changed {
		// a file may say anything
		if start, end := span[0], span[1]; done <= start && start <= end && end <= len(line.Text) {
			parts = append(parts, segment{
				Same: printable(line.Text[done:start]), Changed: printable(line.Text[start:end]),
			})
			done = end
		}
	}
	return append(parts, segment{Same: printable(line.Text[done:])})
}
