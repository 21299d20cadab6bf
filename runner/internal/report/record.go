// Package report shows results: on the console as they come, and in files for other programs.
// Whatever a test prints is untrusted, and stays text in each of them.
package report

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/engine"
)

// A Report is a whole run.
type Report struct {
	Version   [3]int // of the lit whose format the JSON has
	Elapsed   float64
	Shard     *Shard
	NoExecute bool // no command was run
	Tests     []Record

	// Conclude fills these in.
	Causes   []causes.Cause
	Baseline *Comparison // nil without a baseline
}

// LitVersion is the release of lit that the reports and flags follow.
var LitVersion = [3]int{22, 0, 0}

// A Shard says which part of a selection a report covers.
type Shard struct {
	Index     int    `json:"index"` // from 1
	Count     int    `json:"count"`
	Total     int    `json:"total"`     // tests in all shards
	Selection string `json:"selection"` // a digest of their names
}

// A Record is what stays in memory of a result. The rest is in a Spool.
type Record struct {
	Name        string      `json:"name"`
	Code        engine.Code `json:"code"`
	Elapsed     float64     `json:"elapsed"`
	File        string      `json:"file,omitempty"`
	Subtarget   string      `json:"subtarget,omitempty"`
	Start       float64     `json:"start,omitempty"` // seconds since 1970
	Worker      int         `json:"worker,omitempty"`
	Cached      bool        `json:"cached,omitempty"`
	Fallback    bool        `json:"fallback,omitempty"`
	Fingerprint string      `json:"fingerprint,omitempty"` // the same for a test that fails in the same way
	Standing    Standing    `json:"baseline,omitempty"`

	details, marks stored
}

// Details are the bulky part of a result.
type Details struct {
	Output   string    `json:"output"`
	Retried  []Retry   `json:"retried,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
}

// An Entry is a whole result, as the JSON report has it.
type Entry struct {
	Record
	Details
	Marks []causes.Mark `json:"marks,omitempty"`

	// These are set only in an entry that comes from a run.
	result     *engine.Result
	lineCauses map[*engine.LineRun][]string
	hunkCauses map[*checks.Hunk][]string
}

// A Retry is an attempt that failed and was followed by another.
type Retry struct {
	Output  string  `json:"output"`
	Elapsed float64 `json:"elapsed"`
}

// A Problem is a place at which a test fails.
type Problem struct {
	File    string     `json:"file"`
	Line    int        `json:"line,omitempty"`
	Message string     `json:"message"`
	Causes  []string   `json:"causes,omitempty"` // the IDs of its marks
	Diff    []DiffLine `json:"diff,omitempty"`
}

// A DiffLine is a line of the diff between checks and output.
type DiffLine struct {
	Kind      string   `json:"kind"` // "context", "expected", "actual" or "forbidden"
	CheckLine int      `json:"check_line,omitempty"`
	InputLine int      `json:"input_line,omitempty"`
	Text      string   `json:"text"`
	Changed   [][2]int `json:"changed,omitempty"` // byte ranges of Text
	Note      string   `json:"note,omitempty"`
}

// NewRecord returns the record of r, without details.
func NewRecord(r *engine.Result) Record {
	record := Record{
		Name: r.Test.Name, Code: r.Code, Elapsed: r.Elapsed.Seconds(), File: Relative(r.Test.File()),
		Worker: r.Worker, Cached: r.Cached, Fallback: r.Fallback,
	}
	if r.Test.Subtarget != nil {
		record.Subtarget = r.Test.Subtarget.Name
	}
	if !r.Start.IsZero() {
		record.Start = float64(r.Start.UnixMicro()) / float64(time.Second/time.Microsecond)
	}
	return record
}

// NewEntry returns the entry of r, with the problems and causes of a failure. Transcribe adds its output.
func NewEntry(r *engine.Result) *Entry {
	e := new(Entry)
	e.Reset(r)
	return e
}

// Reset makes e the entry of r.
func (e *Entry) Reset(r *engine.Result) {
	*e = Entry{Record: NewRecord(r), result: r}
	if r.Code.IsFailure() {
		e.diagnose()
	}
}

// Transcribe fills in what the test has printed.
func (e *Entry) Transcribe() {
	r := e.result
	e.Output = e.explain(palette{}, nil) + transcript(r)
	for _, a := range r.Attempts[:max(len(r.Attempts)-1, 0)] {
		e.Retried = append(e.Retried, Retry{Output: attemptLog(a), Elapsed: a.Elapsed.Seconds()})
	}
}

// LoadOutput reads back what the test has printed.
func (t *Record) LoadOutput() string { return t.loadDetails().Output }

// loadDetails reads t's details back.
func (t *Record) loadDetails() (d Details) {
	t.details.load(&d)
	return d
}

func (t *Record) loadMarks() (marks []causes.Mark) {
	t.marks.load(&marks)
	return marks
}

// Conclude groups the failures of r, and compares them with the baseline if that is not nil.
func (r *Report) Conclude(baseline *Baseline) {
	var grouper causes.Grouper
	for i := range r.Tests {
		grouper.Add(r.Tests[i].Name, r.Tests[i].loadMarks())
	}
	r.Causes = grouper.Causes()
	if baseline != nil {
		r.Baseline = baseline.compare(r)
	}
}

// belowWorkingDir is how the paths below the current folder begin.
var belowWorkingDir = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	if err != nil {
		return ""
	}
	return dir + string(filepath.Separator)
})

// Relative returns path from the current folder if it lies below that, and otherwise as it is.
func Relative(path string) string { return strings.TrimPrefix(path, belowWorkingDir()) }
