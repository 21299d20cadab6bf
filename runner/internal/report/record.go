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
	"github.com/litrun/litrun/runner/internal/engine"
)

// A Report is a whole run. As JSON it is lit's format with more fields.
type Report struct {
	Version [3]int   `json:"__version__"` // of the lit whose format this is
	Elapsed float64  `json:"elapsed"`
	Shard   *Shard   `json:"shard,omitempty"`
	Tests   []Record `json:"tests"`

	// Only a file has these; in memory such tests are among the others.
	Skipped  []string `json:"skipped,omitempty"`  // selected, but not run to their end
	Excluded []string `json:"excluded,omitempty"` // in this shard, but left out by --exclude-xfail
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

// A Record is a result as reports keep it.
type Record struct {
	Name      string      `json:"name"`
	Code      engine.Code `json:"code"`
	Output    string      `json:"output"`
	Elapsed   float64     `json:"elapsed"`
	File      string      `json:"file,omitempty"`
	Subtarget string      `json:"subtarget,omitempty"`
	Start     float64     `json:"start,omitempty"` // seconds since 1970
	Worker    int         `json:"worker,omitempty"`
	Cached    bool        `json:"cached,omitempty"`
	Fallback  bool        `json:"fallback,omitempty"`
	Retried   []Retry     `json:"retried,omitempty"`
	Problems  []Problem   `json:"problems,omitempty"`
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
	Diff    []DiffLine `json:"diff,omitempty"`
}

// A DiffLine is a line of the diff between checks and output.
type DiffLine struct {
	Kind      string   `json:"kind"` // "context", "expected", "actual" or "forbidden"
	CheckLine int      `json:"check_line,omitempty"`
	InputLine int      `json:"input_line,omitempty"`
	Text      string   `json:"text"`
	Changed   [][2]int `json:"changed,omitempty"` // byte ranges of Text
}

var diffKinds = map[checks.DiffKind]string{
	checks.Context: "context", checks.Expected: "expected", checks.Actual: "actual", checks.Forbidden: "forbidden",
}

// NewRecord returns the record of r. Unless detailed, it has no output and no problems.
func NewRecord(r *engine.Result, detailed bool) Record {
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
	if !detailed {
		return record
	}
	record.Output = explain(r, palette{}) + transcript(r)
	for _, a := range r.Attempts[:max(len(r.Attempts)-1, 0)] {
		record.Retried = append(record.Retried, Retry{attemptLog(a), a.Elapsed.Seconds()})
	}
	if r.Code.IsFailure() {
		record.Problems = problems(r)
	}
	return record
}

// maxProblems bounds the places that a report lists for one test; its output has the rest.
const maxProblems = 100

func problems(r *engine.Result) (list []Problem) {
	file := Relative(r.Test.File())
	if r.Reason != "" {
		list = append(list, Problem{File: file, Line: r.ReasonLine, Message: r.Reason})
	}
	for _, line := range failedLines(r) {
		before := len(list)
		for _, failure := range line.Mismatches {
			for _, hunk := range failure.Hunks {
				list = append(list, hunkProblem(Relative(failure.CheckFile), hunk))
			}
		}
		if len(list) == before {
			list = append(list, Problem{File: file, Line: line.Number, Message: cause(line) + "\n" + evidence(line)})
		}
	}
	if list == nil {
		list = append(list, Problem{File: file, Message: excerpt(transcript(r))})
	}
	return list[:min(len(list), maxProblems)]
}

func hunkProblem(file string, hunk checks.Hunk) Problem {
	p := Problem{File: file, Line: hunk.CheckLine, Message: hunk.Prefix + " does not match"}
	if hunk.Label != "" {
		p.Message += " in " + hunk.Label
	}
	for _, l := range hunk.Lines {
		line := DiffLine{Kind: diffKinds[l.Kind], CheckLine: l.CheckLine, InputLine: l.InputLine, Text: l.Text}
		for _, span := range l.Changed {
			line.Changed = append(line.Changed, [2]int{span.Start, span.End})
		}
		p.Diff = append(p.Diff, line)
	}
	return p
}

var workingDir = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	return dir
})

// Relative returns path from the current folder if it lies below that, and otherwise as it is.
func Relative(path string) string {
	if rest, ok := strings.CutPrefix(path, workingDir()+string(filepath.Separator)); ok && workingDir() != "" {
		return rest
	}
	return path
}
