package match

import (
	"slices"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/pattern"
	"github.com/litrun/litrun/checks/internal/source"
)

// An Outcome is what came of a search.
type Outcome uint8

// The outcomes.
const (
	Found     Outcome = iota
	Absent            // a NOT did not match
	Missing           // another directive did not match
	Forbidden         // a NOT matched
	WrongLine         // the match just found is too near or too far
	Discarded         // the match just found overlaps that of an earlier DAG
)

// An Event is a search, or a second thought about one.
type Event struct {
	*directive.Directive
	Outcome  Outcome
	Range    pattern.Range // the match, or else the range searched
	Other    pattern.Range // the text skipped (WrongLine), or the earlier match (Discarded)
	Nth      int           // of a COUNT
	Errors   []*source.Error
	Values   []Value
	Captures []pattern.Capture
}

// A Value is what a substitution stood for.
type Value struct {
	Part *pattern.Part
	Text string
}

// Fault reports whether e makes the match fail.
func (e *Event) Fault() bool {
	return e.Errors != nil || e.Outcome == Missing || e.Outcome == Forbidden || e.Outcome == WrongLine
}

func (m *Matcher) record(e Event) {
	for i := range e.Parts {
		if part := &e.Parts[i]; part.Substitutes() {
			if text, errs := m.Vars.Value(&e.Pattern, part); errs == nil {
				e.Values = append(e.Values, Value{part, text})
			}
		}
	}
	if e.Outcome == Found || e.Outcome == Forbidden {
		// A variable defined twice in one pattern keeps its last value.
		for _, c := range m.Captures {
			e.Captures = slices.DeleteFunc(e.Captures, func(old pattern.Capture) bool {
				return old.Part.Defines() == c.Part.Defines()
			})
			e.Captures = append(e.Captures, c)
		}
	}
	m.events = append(m.events, e)
}
