// Package causes sorts the failures of many tests into the few changes that are behind them.
//
// Each failing test is read on its own, by a Sorter. Its diffs are taken apart into edits (function.go, edit.go), its
// crashes and errors are reduced to a signature (exit.go), and each gets a key from which registers, value names and
// numbers are left out. A cause's ID is a digest of that key, so it is the same in every run, shard and machine.
// A Grouper then adds up the Marks of all tests.
package causes

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
)

// A Kind is a sort of cause.
type Kind string

// The kinds.
const (
	Edited      Kind = "edited"
	Inserted    Kind = "inserted"
	Removed     Kind = "removed"
	Renamed     Kind = "renamed"
	Reordered   Kind = "reordered"
	Rewritten   Kind = "rewritten"
	Forbidden   Kind = "forbidden"
	Crash       Kind = "crash"
	MissingTool Kind = "missing-tool"
	Timeout     Kind = "timeout"
	Error       Kind = "error"
)

// IsChange reports whether causes of this kind are changes to the output, which new checks can record.
func (k Kind) IsChange() bool {
	return slices.Contains([]Kind{Edited, Inserted, Removed, Renamed, Reordered, Rewritten}, k)
}

// A Mark is the part that one cause has in the failure of one test.
type Mark struct {
	ID           string         `json:"id"`
	Kind         Kind           `json:"kind"`
	Summary      string         `json:"summary"`
	General      string         `json:"general,omitempty"` // the summary, if tests word it differently
	Family       string         `json:"family,omitempty"`  // the summary of a wider cause
	Context      map[string]int `json:"context,omitempty"` // how many of the places each phrase describes
	Places       int            `json:"places"`
	Instructions int            `json:"instructions,omitempty"`
	Subtargets   []string       `json:"subtargets,omitempty"`
	Example      Example        `json:"example"`
}

// An Example is one place at which a cause shows.
type Example struct {
	Test   string   `json:"test,omitempty"`
	File   string   `json:"file,omitempty"`
	Line   int      `json:"line,omitempty"`
	Lines  []string `json:"lines,omitempty"`  // of the diff, each after its sign
	Size   int      `json:"size,omitempty"`   // how many lines differ in the function
	Extent int      `json:"extent,omitempty"` // and in the whole test
}

// A Place is where a failure shows.
type Place struct {
	File      string
	Line      int
	Subtarget string
}

// A Sorter finds the causes of one test's failure. The zero value is ready.
type Sorter struct {
	marks []*Mark
	byKey map[string]*Mark
	facts []string // all that is wrong, without where
}

// idOf returns the ID for a key. With 32 bits, a run with a thousand causes has a clash once in 8,000 times.
func idOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x", sum[:4])
}

// Diff adds the hunks of one comparison, and returns the IDs of the causes of each.
func (s *Sorter) Diff(at Place, hunks []checks.Hunk) [][]string {
	sizes := map[string]int{}
	for _, h := range hunks {
		for _, row := range h.Lines {
			if row.Kind != checks.Context {
				sizes[h.Label]++
				s.facts = append(s.facts, h.Prefix+"\n"+h.Label+"\n"+signs[row.Kind]+portable(row.Text))
			}
		}
	}
	ids := make([][]string, len(hunks))
	for _, e := range functions(hunks) {
		example := Example{File: at.File}
		for _, l := range [...]*line{e.new, e.old} {
			if l != nil {
				example.Line = cmp.Or(l.row.CheckLine, hunks[l.hunk].CheckLine, at.Line)
				example.Size = sizes[hunks[l.hunk].Label]
			}
		}
		if e.follows {
			example.Size = math.MaxInt32
		}
		id := s.add(e, at.Subtarget, example)
		for _, l := range [...]*line{e.old, e.new} {
			if l != nil && !slices.Contains(ids[l.hunk], id) {
				ids[l.hunk] = append(ids[l.hunk], id)
			}
		}
	}
	return ids
}

var signs = map[checks.DiffKind]string{
	checks.Context: "  ", checks.Expected: "- ", checks.Actual: "+ ", checks.Forbidden: "! ",
}

// Exit adds a command that failed, and returns the ID of the cause. The headline says which, and how it ended.
func (s *Sorter) Exit(at Place, headline, output string) string {
	return s.addPlain(at, exitEdit(headline, output))
}

// Verdict adds a failure that no command's output explains, and returns the ID of the cause.
func (s *Sorter) Verdict(at Place, kind Kind, reason string) string {
	reason, _, _ = strings.Cut(reason, "\n")
	return s.addPlain(at, plainEdit(kind, abstract(reason)))
}

func (s *Sorter) addPlain(at Place, e edit) string {
	s.facts = append(s.facts, at.Subtarget+"\n"+e.key)
	return s.add(e, at.Subtarget, Example{File: at.File, Line: at.Line})
}

func (s *Sorter) add(e edit, subtarget string, example Example) string {
	m := s.byKey[e.key]
	if m == nil {
		m = &Mark{ID: idOf(e.key), Kind: e.kind, Summary: e.summary, General: e.general, Family: e.family}
		if s.byKey == nil {
			s.byKey = map[string]*Mark{}
		}
		s.byKey[e.key], s.marks = m, append(s.marks, m)
	}
	if m.Places == 0 || example.Size < m.Example.Size {
		m.Example = example
		m.Example.Lines = e.lines()
	}
	m.reword(e.summary, e.family)
	m.Places++
	m.Instructions += e.instructions
	for _, phrase := range e.context {
		m.count(phrase, 1)
	}
	m.touch(subtarget)
	return m.ID
}

// lines returns the edit as a diff. A line that has come, gone or moved is shown with the one after it.
func (e edit) lines() (lines []string) {
	first, second := e.old, e.new
	if first == nil || e.kind == Reordered && second.spot < first.spot {
		first, second = second, first
	}
	if first == nil {
		return nil
	}
	lines = append(lines, signs[first.row.Kind]+first.row.Text)
	if (second == nil || e.kind == Reordered) && first.after != nil && first.after.Kind == checks.Context {
		lines = append(lines, signs[checks.Context]+first.after.Text)
	}
	if second != nil {
		lines = append(lines, signs[second.row.Kind]+second.row.Text)
	}
	return lines
}

// reword keeps of m's words what is also true of another place.
func (m *Mark) reword(summary, family string) {
	if summary != m.Summary {
		m.Summary = cmp.Or(m.General, min(m.Summary, summary))
	}
	if family != m.Family {
		m.Family = ""
	}
}

func (m *Mark) count(phrase string, n int) {
	if m.Context == nil {
		m.Context = map[string]int{}
	}
	m.Context[phrase] += n
}

func (m *Mark) touch(subtarget string) {
	if subtarget != "" && !slices.Contains(m.Subtargets, subtarget) {
		m.Subtargets = append(m.Subtargets, subtarget)
	}
}

// Marks returns a mark for each cause, in the order in which they first show.
func (s *Sorter) Marks() []Mark {
	marks := make([]Mark, len(s.marks))
	for i, m := range s.marks {
		// A phrase that fits few places here will not describe the cause.
		maps.DeleteFunc(m.Context, func(_ string, n int) bool { return 2*n < m.Places })
		m.Example.Extent = len(s.facts)
		marks[i] = *m
	}
	return marks
}

// Fingerprint returns a digest of all that is wrong. It does not depend on line numbers, or on where the suite lies.
func (s *Sorter) Fingerprint() string {
	slices.Sort(s.facts)
	sum := sha256.Sum256([]byte(strings.Join(s.facts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

var foldersAndAddresses = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(/[\w.+@~-]+)+/|\b0x0*[5-7][0-9a-f]{11}\b`)
})

// portable drops from a line what differs between two machines or two processes.
func portable(text string) string {
	if !strings.Contains(text, "/") && !strings.Contains(text, "0x") {
		return text
	}
	return foldersAndAddresses().ReplaceAllString(text, "")
}
