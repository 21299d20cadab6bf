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
	seconds map[*engine.Test]float64
	changes map[*config.Suite]map[string]string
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
	h := &History{make(map[*engine.Test]float64, len(tests)), map[*config.Suite]map[string]string{}}
	wanted := map[*config.Suite]map[string]*engine.Test{}
	for _, t := range tests {
		suite := t.Config.Suite
		if wanted[suite] == nil {
			wanted[suite] = map[string]*engine.Test{}
		}
		wanted[suite][t.Key()] = t
	}
	for suite, byName := range wanted {
		if !h.read(table(suite), byName) && suite.Lit { // projects check timings in
			h.read(state.Table(filepath.Join(suite.SourceRoot, litTimes)), byName)
		}
	}
	return h
}

// read reports whether the table has any rows.
func (h *History) read(table state.Table, byName map[string]*engine.Test) (found bool) {
	for name, value := range table.Rows {
		found = true
		if t := byName[name]; t != nil {
			if seconds, ok := parseSeconds(value); ok {
				h.seconds[t] = seconds
			}
		}
	}
	return found
}

// Failed reports whether t failed last time.
func (h *History) Failed(t *engine.Test) bool { return h.seconds[t] < 0 }

// Order rearranges tests, which are in the order of their names: "smart", "lexical" or "random".
func (h *History) Order(tests []*engine.Test, order string) error {
	switch order {
	case "lexical":
	case "random":
		rand.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	case "smart":
		const failedFirst = 1e9 // longer than any test
		sortByWeight(tests, func(t *engine.Test) float64 {
			if h.Failed(t) {
				return failedFirst - h.seconds[t]
			}
			return h.seconds[t]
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
		seconds = -h.seconds[r.Test]
	}
	if r.Code.IsFailure() {
		seconds = -seconds
	}
	suite := r.Test.Config.Suite
	if h.changes[suite] == nil {
		h.changes[suite] = map[string]string{}
	}
	h.changes[suite][r.Test.Key()] = strconv.FormatFloat(seconds, 'e', 6, 64)
}

// Save writes what has been recorded.
func (h *History) Save() (err error) {
	for suite, changes := range h.changes {
		saveErr := table(suite).Update(suite.StateDir, changes, func(text string) bool {
			_, ok := parseSeconds(text)
			return ok
		})
		if saveErr != nil {
			err = errors.Join(err, fmt.Errorf("could not save the tests' times: %w", saveErr))
		}
	}
	return err
}
