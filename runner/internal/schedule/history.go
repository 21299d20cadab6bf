// Package schedule decides which shard runs a test, and when the test starts.
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/state"
)

// A History is how long each test took last time, negated if it failed. A lit suite shares it with lit.
type History struct {
	suites map[*config.Suite]*suiteHistory
}

// A suiteHistory holds rows by the keys of tests.
type suiteHistory struct {
	tests        int // that are selected
	seconds      map[string]float64
	changes      map[string]string
	changedLines map[string]string
}

const litTimes = ".lit_test_times.txt"

func table(s *config.Suite) state.Table {
	if s.Lit {
		return state.Table(filepath.Join(s.ExecRoot, litTimes))
	}
	return state.Table(filepath.Join(s.StateDir, "times.txt"))
}

func parseSeconds(text string) (float64, bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return seconds, err == nil && !math.IsNaN(seconds) && !math.IsInf(seconds, 0)
}

// ReadHistory reads the history of tests.
func ReadHistory(tests []*engine.Test) *History {
	h := &History{map[*config.Suite]*suiteHistory{}}
	for _, t := range tests {
		h.of(t).tests++
	}
	for _, t := range tests {
		s := h.of(t)
		if s.seconds == nil {
			s.seconds = make(map[string]float64, s.tests)
		}
		s.seconds[t.Key()] = 0
	}
	for suite, s := range h.suites {
		if !s.read(table(suite)) && suite.Lit { // projects check timings in
			s.read(state.Table(filepath.Join(suite.SourceRoot, litTimes)))
		}
	}
	return h
}

func (h *History) of(t *engine.Test) *suiteHistory {
	s := h.suites[t.Config.Suite]
	if s == nil {
		s = &suiteHistory{changedLines: map[string]string{}}
		h.suites[t.Config.Suite] = s
	}
	return s
}

// read takes the rows of the selected tests, and reports whether the table has any rows.
func (s *suiteHistory) read(table state.Table) (found bool) {
	for name, value := range table.Rows {
		found = true
		if _, wanted := s.seconds[name]; wanted {
			if seconds, ok := parseSeconds(value); ok {
				s.seconds[name] = seconds
			}
		}
	}
	return found
}

func (h *History) seconds(t *engine.Test) float64 { return h.of(t).seconds[t.Key()] }

// Failed reports whether t failed last time.
func (h *History) Failed(t *engine.Test) bool { return h.seconds(t) < 0 }

// Order rearranges tests, which are in the order of their names: "smart", "lexical" or "random".
func (h *History) Order(tests []*engine.Test, order string) error {
	switch order {
	case "lexical":
	case "random":
		rand.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	case "smart":
		const failedFirst = 1e9 // longer than any test
		sortByWeight(tests, func(t *engine.Test) float64 {
			seconds := h.seconds(t)
			if seconds < 0 {
				return failedFirst - seconds
			}
			return seconds
		})
	default:
		return fmt.Errorf(`the order is "smart", "lexical" or "random", not %q`, order)
	}
	return nil
}

// sortByWeight puts the heaviest tests first, and keeps the order of those that weigh the same.
func sortByWeight(tests []*engine.Test, weigh func(*engine.Test) float64) {
	type entry struct {
		test   *engine.Test
		weight float64
		index  int
	}
	entries := make([]entry, len(tests))
	for i, t := range tests {
		entries[i] = entry{t, weigh(t), i}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.index-b.index) })
	for i, e := range entries {
		tests[i] = e.test
	}
}

// Record notes a result, unless it says nothing of how long the test takes.
func (h *History) Record(r *engine.Result) {
	seconds := max(r.Elapsed.Seconds(), 1e-6)
	if r.Cached {
		if !h.Failed(r.Test) {
			return
		}
		seconds = -h.seconds(r.Test)
	}
	if r.Code.IsFailure() {
		seconds = -seconds
	}
	s := h.of(r.Test)
	if s.changes == nil {
		s.changes = make(map[string]string, s.tests)
	}
	s.changes[r.Test.Key()] = strconv.FormatFloat(seconds, 'e', 6, 64)
	if row := formatLineTimes(r); row != "" {
		s.changedLines[r.Test.Key()] = row
	}
}

// Save writes what has been recorded.
func (h *History) Save() (err error) {
	for suite, s := range h.suites {
		if saveErr := s.save(suite); saveErr != nil {
			err = errors.Join(err, fmt.Errorf("could not save the tests' times: %w", saveErr))
		}
	}
	return err
}

func (s *suiteHistory) save(suite *config.Suite) error {
	if len(s.changes) == 0 {
		return nil
	}
	if len(s.changedLines) > 0 {
		// Without them, lines only start in their own order.
		_ = lineTable(suite).Update(suite.StateDir, s.changedLines, func(string) bool { return true })
	}
	return table(suite).Update(suite.StateDir, s.changes, func(text string) bool {
		_, ok := parseSeconds(text)
		return ok
	})
}
