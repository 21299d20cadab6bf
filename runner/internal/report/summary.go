package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
)

// Counts returns how many tests have each code.
func (r *Report) Counts() map[engine.Code]int {
	counts := map[engine.Code]int{}
	for i := range r.Tests {
		counts[r.Tests[i].Code]++
	}
	return counts
}

func (r *Report) count(has func(*Record) bool) (n int) {
	for i := range r.Tests {
		if has(&r.Tests[i]) {
			n++
		}
	}
	return n
}

// Summary ends a run with the tests that failed, their causes and the totals. All but the causes is in lit's layout.
func (c *Console) Summary(r *Report) {
	c.clearBar()
	if c.style.Slowest {
		c.printTimes(r)
	}
	counts := r.Counts()
	labelWidth, countWidth := 0, 0
	counted := func(code engine.Code) bool { return counts[code] > 0 && (code.IsFailure() || !c.style.Terse) }
	for _, kind := range engine.Codes {
		listed := kind.Code.IsFailure() && r.Baseline == nil || slices.Contains(c.style.Listed, kind.Code)
		if listed && counts[kind.Code] > 0 {
			fmt.Fprintf(c.out, "%s\n%s Tests (%d):\n", stars, kind.Label, counts[kind.Code])
			c.printNames(r, kind.Code)
		}
		if counted(kind.Code) {
			labelWidth, countWidth = max(labelWidth, len(kind.Label)),
				max(countWidth, len(fmt.Sprint(counts[kind.Code])))
		}
	}
	c.printComparison(r.Baseline)
	if !c.style.Terse {
		c.printCauses(r)
		fmt.Fprintf(c.out, "\nTesting Time: %.2fs\n", r.Elapsed)
	}
	fmt.Fprintf(c.out, "\nTotal Discovered Tests: %d\n", len(r.Tests))
	for _, kind := range engine.Codes {
		if n := counts[kind.Code]; counted(kind.Code) {
			label := c.paintCode(kind.Code, fmt.Sprintf("%-*s", labelWidth, kind.Label))
			fmt.Fprintf(c.out, "  %s: %*d (%.2f%%)\n", label, countWidth, n, 100*float64(n)/float64(len(r.Tests)))
		}
	}
	if n := r.count(func(t *Record) bool { return t.Cached }); n > 0 && !c.style.Terse {
		fmt.Fprintf(c.out, "Results from the cache: %d\n", n)
	}
	if n := r.count(func(t *Record) bool { return t.Fallback }); n > 0 {
		fmt.Fprintf(c.out, "Run again on the fallback: %d\n", n)
	}
	if b := r.Baseline; b != nil {
		fmt.Fprintf(c.out, "Against the baseline: %d new, %d failing differently, %d failing as before, %d fixed\n",
			len(b.New), len(b.Different), len(b.AsBefore), len(b.Fixed))
	}
}

func (c *Console) printComparison(comparison *Comparison) {
	for _, list := range comparison.lists() {
		if len(list.Names) == 0 || list.Quiet && !c.style.FullDiffs {
			continue
		}
		fmt.Fprintf(c.out, "%s\n%s (%d):\n", stars, list.Label, len(list.Names))
		for _, name := range list.Names {
			fmt.Fprintf(c.out, "  %s\n", oneLine(name))
		}
		fmt.Fprintln(c.out)
	}
}

func (c *Console) printNames(r *Report, code engine.Code) {
	for _, t := range r.Tests {
		if t.Code != code {
			continue
		}
		name := t.Name
		if c.style.RelativePaths {
			name = t.File
			if t.Subtarget != "" {
				name += " [" + t.Subtarget + "]"
			}
		}
		fmt.Fprintf(c.out, "  %s\n", oneLine(name))
	}
	fmt.Fprintln(c.out)
}

func (c *Console) printTimes(r *Report) {
	const shown, buckets, barWidth = 20, 10, 40
	timed := slices.DeleteFunc(slices.Clone(r.Tests), func(t Record) bool { return t.Elapsed == 0 })
	if len(timed) == 0 {
		return
	}
	slices.SortStableFunc(timed, func(a, b Record) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
	rule := strings.Repeat("-", 74)
	fmt.Fprintf(c.out, "Slowest Tests:\n%s\n", rule)
	for _, t := range timed[:min(shown, len(timed))] {
		fmt.Fprintf(c.out, "%.2fs: %s\n", t.Elapsed, oneLine(t.Name))
	}
	var histogram [buckets]int
	step := timed[0].Elapsed / buckets
	for _, t := range timed {
		histogram[min(int(t.Elapsed/step), buckets-1)]++
	}
	fmt.Fprintf(c.out, "\nTests Times:\n%s\n", rule)
	for i, n := range slices.Backward(histogram[:]) {
		bar := strings.Repeat("*", barWidth*n/len(timed))
		fmt.Fprintf(c.out, "[%7.3fs,%7.3fs) :: [%-*s] :: [%d/%d]\n", float64(i)*step, float64(i+1)*step, barWidth, bar,
			n, len(timed))
	}
	fmt.Fprintln(c.out, rule)
}
