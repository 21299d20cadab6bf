package lint

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/engine"
)

// A Fixed is a file with the certain fixes applied.
type Fixed struct {
	Old, New string
	Applied  []checks.Finding
	Left     []checks.Finding
}

// Fix applies to the text of f the fixes that are certain, but none that would bring a finding of another sort, as a
// CHECK-NEXT does that comes first. It writes nothing.
func (l *Linter) Fix(f engine.File) Fixed {
	const maxRounds = 20 // a line may have several faults, of which one is found at a time
	plans := l.Engine.PlanFile(f)
	fixed := Fixed{Old: string(plans[0].Source), New: string(plans[0].Source), Left: l.Test(plans)}
	try := func(fixes []checks.Finding) bool {
		text := apply(fixed.New, fixes)
		for i, t := range f {
			plans[i] = l.Engine.PlanSource(t, []byte(text))
		}
		left := l.Test(plans)
		if text == fixed.New || slices.ContainsFunc(left, func(now checks.Finding) bool {
			return isWorse(now, fixed.Left)
		}) {
			return false
		}
		fixed.New, fixed.Left, fixed.Applied = text, left, append(fixed.Applied, fixes...)
		return true
	}
	for range maxRounds {
		fixes := slices.DeleteFunc(slices.Clone(fixed.Left), func(f checks.Finding) bool { return f.Old == "" })
		fixes = slices.CompactFunc(fixes, func(a, b checks.Finding) bool { return a.Line == b.Line })
		before := len(fixed.Applied)
		if len(fixes) > 0 && !try(fixes) {
			for i := range fixes {
				try(fixes[i : i+1])
			}
		}
		if len(fixed.Applied) == before {
			break
		}
	}
	return fixed
}

// isWorse reports whether a finding is new, and has no fix of its own.
func isWorse(now checks.Finding, before []checks.Finding) bool {
	same := func(f checks.Finding) bool { return f.Line == now.Line && f.Message == now.Message }
	return now.Old == "" && !slices.ContainsFunc(before, same)
}

// apply takes at most one fix for each line. No fix adds or drops a line.
func apply(text string, fixes []checks.Finding) string {
	lines := strings.SplitAfter(text, "\n")
	for _, f := range fixes {
		line := lines[f.Line-1]
		// The column may leave out a byte-order mark.
		start := min(f.Column-1, len(line))
		lines[f.Line-1] = line[:start] + strings.Replace(line[start:], f.Old, f.New, 1)
	}
	return strings.Join(lines, "")
}
