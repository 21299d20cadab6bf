package report

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/engine"
)

// A Standing says how a failure compares with the baseline.
type Standing string

// The standings.
const (
	New       Standing = "new"
	Different Standing = "different"
	AsBefore  Standing = "same"
)

// A Baseline is the failures of an earlier run.
type Baseline struct {
	failures map[string]pastFailure
	marks    map[string]bool // the IDs of all their marks
}

type pastFailure struct {
	code        engine.Code
	fingerprint string
	outline     *outline // for when either side has no fingerprint
}

// A Comparison sorts the tests of a run by what they did in the baseline.
type Comparison struct {
	New       []string `json:"new"`
	Different []string `json:"different"`
	AsBefore  []string `json:"same"`
	Fixed     []string `json:"fixed"`
	NewCauses []string `json:"new_causes"` // the IDs of causes that no failure of the baseline has
}

// ReadBaseline reads a JSON report of any release of litrun, or of lit.
func ReadBaseline(path string) (*Baseline, error) {
	b := &Baseline{failures: map[string]pastFailure{}, marks: map[string]bool{}}
	_, err := read(path, func(e *Entry) Record {
		if e.Code.IsFailure() {
			b.failures[e.Name] = pastFailure{code: e.Code, fingerprint: e.Fingerprint, outline: newOutline(e.Problems)}
		}
		for _, m := range e.Marks {
			b.marks[m.ID] = true
		}
		return Record{}
	})
	return b, err
}

// Judge sets the standing of a failure. A nil baseline sets none.
func (b *Baseline) Judge(e *Entry) {
	if b == nil || !e.Code.IsFailure() {
		return
	}
	past, failed := b.failures[e.Name]
	switch {
	case !failed:
		e.Standing = New
	case past.code == e.Code && past.matches(e):
		e.Standing = AsBefore
	default:
		e.Standing = Different
	}
}

func (past pastFailure) matches(e *Entry) bool {
	switch {
	case past.fingerprint == "":
		return past.outline.admits(newOutline(e.Problems))
	case e.Fingerprint == "":
		return newOutline(e.Problems).admits(past.outline)
	}
	return past.fingerprint == e.Fingerprint
}

func (b *Baseline) compare(r *Report) *Comparison {
	none := []string{}
	c := &Comparison{New: none, Different: none, AsBefore: none, Fixed: none, NewCauses: none}
	lists := map[Standing]*[]string{New: &c.New, Different: &c.Different, AsBefore: &c.AsBefore}
	for i := range r.Tests {
		t := &r.Tests[i]
		if t.Code.IsFailure() && t.Standing == "" {
			e := Entry{Record: *t, Details: t.loadDetails()}
			b.Judge(&e)
			t.Standing = e.Standing
		}
		_, failed := b.failures[t.Name]
		switch {
		case t.Code.IsFailure():
			*lists[t.Standing] = append(*lists[t.Standing], t.Name)
		case failed && !r.NoExecute &&
			(t.Code == engine.Pass || t.Code == engine.FlakyPass || t.Code == engine.Updated):
			c.Fixed = append(c.Fixed, t.Name)
		}
	}
	for _, cause := range r.Causes {
		if !slices.ContainsFunc(cause.MarkIDs(), func(id string) bool { return b.marks[id] }) {
			c.NewCauses = append(c.NewCauses, cause.ID)
		}
	}
	return c
}

// A leadingCause is a cause that has a part in failing the run.
type leadingCause struct {
	*causes.Cause
	Failing []string // those of its tests that fail the run
	New     bool     // there is a baseline, which does not have it
}

// leadingCauses returns the causes that fail the run: with a baseline the new ones first, and none whose tests all
// fail as before.
func (r *Report) leadingCauses() (leading []leadingCause) {
	excused, isNew := map[string]bool{}, map[string]bool{}
	if r.Baseline != nil {
		for _, name := range r.Baseline.AsBefore {
			excused[name] = true
		}
		for _, id := range r.Baseline.NewCauses {
			isNew[id] = true
		}
	}
	var known []leadingCause
	for i := range r.Causes {
		c := leadingCause{Cause: &r.Causes[i], New: isNew[r.Causes[i].ID]}
		c.Failing = slices.DeleteFunc(slices.Clone(c.Tests), func(name string) bool { return excused[name] })
		switch {
		case len(c.Failing) == 0:
		case c.New:
			leading = append(leading, c)
		default:
			known = append(known, c)
		}
	}
	return append(leading, known...)
}

// An outline is what a report without fingerprints tells of a failure. Those of the first release spell expected lines
// otherwise, show fewer near misses, and have no diffs for bash; lit's have no problems at all.
type outline struct {
	messages []string // the marks of problems without a diff
	expected int      // how many checks are not met
	unpaired int      // how many of those have no line of output beside them
	actual   []uint64 // the lines of output that are at fault, as sorted hashes
	opaque   bool     // there is nothing to go by
}

var outlineSeed = maphash.MakeSeed()

func newOutline(problems []Problem) *outline {
	o := &outline{opaque: problems == nil}
	for _, p := range problems {
		if p.Diff == nil {
			o.messages = append(o.messages, p.Causes...)
			o.opaque = o.opaque || strings.HasPrefix(p.Message, "bash exited with status")
		}
		for i, line := range p.Diff {
			switch line.Kind {
			case "context":
			case "expected":
				o.expected++
				if i+1 == len(p.Diff) || p.Diff[i+1].Kind != "actual" {
					o.unpaired++
				}
			default:
				o.actual = append(o.actual, maphash.String(outlineSeed, line.Text))
			}
		}
	}
	slices.Sort(o.actual)
	slices.Sort(o.messages)
	o.messages = slices.Compact(o.messages)
	return o
}

// admits reports whether now may be the failure that o is.
func (o *outline) admits(now *outline) bool {
	if o.opaque {
		return true
	}
	rest := now.actual
	for _, hash := range o.actual {
		i, found := slices.BinarySearch(rest, hash)
		if !found {
			return false
		}
		rest = rest[i+1:]
	}
	surplus := len(now.actual) - len(o.actual)
	return o.expected == now.expected && surplus <= o.unpaired && slices.Equal(o.messages, now.messages)
}

// A nameList is one part of a Comparison.
type nameList struct {
	Label string
	Names []string
	Quiet bool // the console gives only its length
}

// lists returns the parts of c, which may be nil.
func (c *Comparison) lists() []nameList {
	if c == nil {
		return nil
	}
	return []nameList{
		{Label: "New Failures", Names: c.New},
		{Label: "Failing Differently", Names: c.Different},
		{Label: "Failing As Before", Names: c.AsBefore, Quiet: true},
		{Label: "Fixed", Names: c.Fixed},
	}
}
