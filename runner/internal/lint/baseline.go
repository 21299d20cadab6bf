package lint

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/textfile"
	"github.com/litrun/litrun/runner/internal/engine"
)

// A Report is the findings of a tree, as a file has them.
type Report struct {
	Findings []Entry `json:"findings"`
}

// An Entry is one finding. It is known again by its test and its subject, wherever the tree and the line have moved.
type Entry struct {
	Test    string `json:"test"`
	Subject string `json:"subject"` // the text of the line, or the prefix that nothing reads
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Fixable bool   `json:"fixable,omitempty"`
}

// Entries returns the entries for the findings in text, which is that of a test whose file is shown by the given name.
func Entries(t *engine.Test, name, text string, found []checks.Finding) (entries []Entry) {
	if found == nil {
		return nil
	}
	lines := strings.Split(textfile.Decode(text), "\n")
	for _, f := range found {
		subject := strings.Join(strings.Fields(lines[min(f.Line, len(lines))-1]), " ")
		if prefix := orphanPrefix(f); prefix != "" {
			subject = prefix
		}
		entries = append(entries, Entry{
			Test: t.Config.Suite.Name + " :: " + t.Path, Subject: strings.ToValidUTF8(subject, "?"),
			File: name, Line: f.Line, Column: f.Column, Message: f.Message, Fixable: f.Old != "",
		})
	}
	return entries
}

// orphanPrefix returns the prefix that a finding says no RUN line reads, or "".
func orphanPrefix(f checks.Finding) string {
	for _, lead := range []string{"no RUN line uses the prefix ", "no RUN line calls FileCheck on this file, so "} {
		if rest, ok := strings.CutPrefix(f.Message, lead); ok {
			return strings.TrimSuffix(strings.Fields(rest)[0], ",")
		}
	}
	return ""
}

// A Baseline counts the findings of an earlier report. A nil one has none.
type Baseline map[[2]string]int

// ReadBaseline reads a Report.
func ReadBaseline(path string) (Baseline, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Report
	if err := json.Unmarshal([]byte(textfile.Decode(string(data))), &r); err != nil {
		return nil, fmt.Errorf("%s is not a report of `litrun lint -o`: %w", path, err)
	}
	if r.Findings == nil {
		return nil, fmt.Errorf("%s is not a report of `litrun lint -o`: it has no \"findings\"", path)
	}
	b := Baseline{}
	for _, e := range r.Findings {
		b[[2]string{e.Test, e.Subject}]++
	}
	return b, nil
}

// Take reports whether b has e, and uses that up: a second such line is new.
func (b Baseline) Take(e Entry) bool {
	key := [2]string{e.Test, e.Subject}
	if b[key] == 0 {
		return false
	}
	b[key]--
	return true
}
