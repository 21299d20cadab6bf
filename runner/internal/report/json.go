package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/litrun/litrun/runner/internal/engine"
)

// WriteJSON writes r in lit's format, which lists only the tests that have a verdict.
func (r *Report) WriteJSON(w io.Writer) error {
	out := *r
	out.Tests = []Record{}
	out.Skipped = nil
	out.Excluded = nil
	for _, t := range r.Tests {
		switch {
		case t.Code == engine.Skipped:
			out.Skipped = append(out.Skipped, t.Name)
		case t.Code != engine.Excluded:
			out.Tests = append(out.Tests, t)
		case r.Shard != nil:
			out.Excluded = append(out.Excluded, t.Name)
		}
	}
	return writeIndented(w, out)
}

func writeIndented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Read reads a JSON report of litrun's or lit's.
func Read(path string) (*Report, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is not a JSON report: %w", path, err)
	}
	if r.Tests == nil {
		return nil, fmt.Errorf(`%s is not a JSON report: it has no "tests"`, path)
	}
	for _, name := range r.Skipped {
		r.Tests = append(r.Tests, Record{Name: name, Code: engine.Skipped})
	}
	for _, name := range r.Excluded {
		r.Tests = append(r.Tests, Record{Name: name, Code: engine.Excluded})
	}
	r.Skipped, r.Excluded = nil, nil
	return &r, nil
}

// WriteTrace writes r in Chrome's trace format, with a row for each worker.
func (r *Report) WriteTrace(w io.Writer) error {
	type event struct {
		Name     string `json:"name"`
		Phase    string `json:"ph"`
		Process  int    `json:"pid"`
		Thread   int    `json:"tid"`
		Start    int64  `json:"ts"`
		Duration int64  `json:"dur"`
	}
	var first float64
	for _, t := range r.Tests {
		if t.Start != 0 && (first == 0 || t.Start < first) {
			first = t.Start
		}
	}
	events := []event{}
	for _, t := range r.Tests {
		if !t.didNotRun() {
			events = append(events, event{t.Name, "X", t.Worker + 1, 1, int64(max(t.Start-first, 0) * 1e6),
				int64(t.Elapsed * 1e6)})
		}
	}
	return writeIndented(w, map[string][]event{"traceEvents": events})
}

func (t *Record) didNotRun() bool {
	return t.Code == engine.Excluded || t.Code == engine.Skipped || t.Code == engine.Unsupported
}
