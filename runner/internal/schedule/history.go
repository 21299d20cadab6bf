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
	rows   []row                             // by the tests' Index
	suites map[*config.Suite]map[string]*row // the same, by the tests' keys
}

type row struct {
	test    *engine.Test // nil if it is not among the History's
	seconds float64
	changed string // the time to save, if any
	lines   string // likewise, those of its RUN lines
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

// ReadHistory reads the history of tests, which are in the order of their names.
func ReadHistory(tests []*engine.Test) *History {
	h := &History{suites: map[*config.Suite]map[string]*row{}}
	if len(tests) > 0 {
		h.rows = make([]row, tests[len(tests)-1].Index+1)
	}
	for rest := tests; len(rest) > 0; {
		suite, n := rest[0].Config.Suite, 1
		for n < len(rest) && rest[n].Config.Suite == suite {
			n++
		}
		if h.suites[suite] == nil {
			h.suites[suite] = make(map[string]*row, n)
		}
		byKey := h.suites[suite]
		for _, t := range rest[:n] {
			h.rows[t.Index].test = t
			byKey[t.Key()] = &h.rows[t.Index]
		}
		rest = rest[n:]
	}
	for suite, byKey := range h.suites {
		if !read(table(suite), byKey) && suite.Lit { // projects check timings in
			read(state.Table(filepath.Join(suite.SourceRoot, litTimes)), byKey)
		}
	}
	return h
}

// read reports whether the table has any rows.
func read(table state.Table, byKey map[string]*row) (found bool) {
	for name, value := range table.Rows {
		found = true
		if r := byKey[name]; r != nil {
			if seconds, ok := parseSeconds(value); ok {
				r.seconds = seconds
			}
		}
	}
	return found
}

// Failed reports whether t failed last time.
func (h *History) Failed(t *engine.Test) bool { return h.rows[t.Index].seconds < 0 }

// Order rearranges tests, which are in the order of their names: "smart", "lexical" or "random".
func (h *History) Order(tests []*engine.Test, order string) error {
	switch order {
	case "lexical":
	case "random":
		rand.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	case "smart":
		const failedFirst = 1e9 // longer than any test
		const negligible = 1e-4 // such times are noise, and files are read faster in the order of their names
		sortByWeight(tests, func(t *engine.Test) float64 {
			switch seconds := h.rows[t.Index].seconds; {
			case seconds < 0:
				return failedFirst - seconds
			case seconds < negligible:
				return 0
			default:
				return seconds
			}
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
	row, seconds := &h.rows[r.Test.Index], max(r.Elapsed.Seconds(), 1e-6)
	if r.Cached {
		if !h.Failed(r.Test) {
			return
		}
		seconds = -row.seconds
	}
	if r.Code.IsFailure() {
		seconds = -seconds
	}
	row.changed = strconv.FormatFloat(seconds, 'e', 6, 64)
	row.lines = formatLineTimes(r)
}

// Save writes what has been recorded.
func (h *History) Save() (err error) {
	changes := map[*config.Suite][]state.Row{}
	lineChanges := map[*config.Suite]map[string]string{}
	for _, r := range h.rows {
		if r.changed == "" {
			continue
		}
		suite := r.test.Config.Suite
		if changes[suite] == nil {
			changes[suite] = make([]state.Row, 0, len(h.suites[suite]))
			lineChanges[suite] = map[string]string{}
		}
		changes[suite] = append(changes[suite], state.Row{Name: r.test.Key(), Value: r.changed})
		if r.lines != "" {
			lineChanges[suite][r.test.Key()] = r.lines
		}
	}
	for suite, rows := range changes {
		if len(lineChanges[suite]) > 0 {
			_ = lineTable(suite).Update(suite.StateDir, lineChanges[suite]) // then lines start in their own order
		}
		byKey := h.suites[suite]
		saveErr := table(suite).Rewrite(suite.StateDir, rows, func(name, value string) bool {
			if r := byKey[name]; r != nil && r.changed != "" {
				return false
			}
			_, ok := parseSeconds(value)
			return ok
		})
		if saveErr != nil {
			err = errors.Join(err, fmt.Errorf("could not save the tests' times: %w", saveErr))
		}
	}
	return err
}
