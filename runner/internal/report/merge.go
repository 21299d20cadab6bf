package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
)

// A Part is the report of one shard.
type Part struct {
	Path string
	*Report
}

// maxFaults bounds how many tests or shards an error names.
const maxFaults = 20

// Merge joins parts. The error lists each way in which they fail to be exactly one whole run.
// Reports without a shard, such as those of several suites, need only be disjoint.
func Merge(parts []Part) (*Report, error) {
	all := &Report{Version: LitVersion}
	faults := checkShards(parts)
	source := map[string]string{}
	workers := 0
	for _, part := range parts {
		all.Elapsed = max(all.Elapsed, part.Elapsed)
		if part.NoExecute {
			faults = append(faults, fmt.Errorf("%s is of a run with --no-execute, which tests nothing", part.Path))
		}
		firstWorker := workers
		for _, t := range part.Tests {
			if other, twice := source[t.Name]; twice {
				faults = append(faults, fmt.Errorf("%s ran twice: in %s and in %s", oneLine(t.Name), other, part.Path))
				continue
			}
			if t.Code == engine.Skipped {
				faults = append(faults, fmt.Errorf("%s did not run: the run behind %s ended early", oneLine(t.Name),
					part.Path))
			} else if !t.Code.IsKnown() {
				faults = append(faults, fmt.Errorf("%s has the unknown result %q in %s", oneLine(t.Name), t.Code,
					part.Path))
			}
			source[t.Name] = part.Path
			t.Worker += firstWorker
			workers = max(workers, t.Worker+1)
			all.Tests = append(all.Tests, t)
		}
	}
	if shard := parts[0].Shard; shard != nil && len(all.Tests) != shard.Total {
		faults = append(faults, fmt.Errorf("the reports have %d of %d tests", len(all.Tests), shard.Total))
	}
	if !slices.ContainsFunc(all.Tests, func(t Record) bool { return t.Code != engine.Excluded }) {
		faults = append(faults, errors.New("the reports have no tests"))
	}
	if n := len(faults) - maxFaults; n > 0 {
		faults = append(faults[:maxFaults], fmt.Errorf("and %d more", n))
	}
	slices.SortFunc(all.Tests, func(a, b Record) int { return strings.Compare(a.Name, b.Name) })
	return all, errors.Join(faults...)
}

func checkShards(parts []Part) (faults []error) {
	first := parts[0]
	seen := map[int]string{}
	for _, part := range parts {
		if part.Shard == nil && first.Shard == nil {
			continue
		}
		if part.Shard == nil || first.Shard == nil || part.Shard.Count != first.Shard.Count ||
			part.Shard.Selection != first.Shard.Selection {
			return append(faults, fmt.Errorf("%s and %s are not shards of the same tests", first.Path, part.Path))
		}
		if other, twice := seen[part.Shard.Index]; twice {
			faults = append(faults, fmt.Errorf("shard %d is there twice: in %s and in %s", part.Shard.Index, other,
				part.Path))
		}
		seen[part.Shard.Index] = part.Path
	}
	for index := 1; first.Shard != nil && index <= first.Shard.Count && len(faults) <= maxFaults; index++ {
		if _, ok := seen[index]; !ok {
			faults = append(faults, fmt.Errorf("shard %d of %d is missing", index, first.Shard.Count))
		}
	}
	return faults
}
