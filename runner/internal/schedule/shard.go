package schedule

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/report"
)

// Shard returns part index, from 1, of count. The tests are in the order of their names, and stay so.
// The parts depend only on those names and on the report at timesPath, if any, and never on the machine's
// own history: that is what makes them disjoint and complete.
func Shard(tests []*engine.Test, index, count int, timesPath string) ([]*engine.Test, *report.Shard, error) {
	if index < 1 || index > count {
		return nil, nil, fmt.Errorf("--run-shard must be between 1 and --num-shards (inclusive), and is %d of %d",
			index, count)
	}
	digest := sha256.New()
	owner := make(map[*engine.Test]int, len(tests))
	for i, t := range tests {
		fmt.Fprintln(digest, t.Name)
		owner[t] = i % count
	}
	if timesPath != "" {
		earlier, err := report.Read(timesPath)
		if err != nil {
			return nil, nil, fmt.Errorf("--shard-times: %w", err)
		}
		balance(owner, slices.Clone(tests), min(count, len(tests)), earlier)
	}
	shard := &report.Shard{
		Index: index, Count: count, Total: len(tests), Selection: fmt.Sprintf("%x", digest.Sum(nil)[:8]),
	}
	return slices.DeleteFunc(tests, func(t *engine.Test) bool { return owner[t] != index-1 }), shard, nil
}

// balance gives each test, from the slowest down, to the shard that has least. A new test counts as average.
func balance(owner map[*engine.Test]int, tests []*engine.Test, count int, earlier *report.Report) {
	// Whole microseconds add up alike on every processor.
	micros, sum := map[string]int64{}, int64(0)
	for _, t := range earlier.Tests {
		if t.Elapsed > 0 && !t.Cached {
			micros[t.Name] = int64(t.Elapsed*1e6) + 1
			sum += micros[t.Name]
		}
	}
	weigh := func(t *engine.Test) int64 {
		if known, ok := micros[t.Name]; ok {
			return known
		}
		return 1 + sum/int64(max(len(micros), 1))
	}
	sortByWeight(tests, func(t *engine.Test) float64 { return float64(weigh(t)) })
	loads := make([]int64, count)
	for _, t := range tests {
		owner[t] = slices.Index(loads, slices.Min(loads))
		loads[owner[t]] += weigh(t)
	}
}
