package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/runner/internal/causes"
)

// An Excerpt is what one failing line shows of some causes.
type Excerpt struct {
	Text      string   // for the console
	Line      int      // the RUN line
	Functions []string // those that the text shows
}

// Excerpt returns up to so many places at which e has a mark with one of the IDs. The zero value says that it has none.
func (e *Entry) Excerpt(ids []string, most int, color bool) (x Excerpt) {
	wanted := func(id string) bool { return slices.Contains(ids, id) }
	for _, line := range failedLines(e.result) {
		var b strings.Builder
		if slices.ContainsFunc(e.lineCauses[line], wanted) {
			fmt.Fprintf(&b, "%s:%d: %s\n", oneLine(e.File), line.Number, printable(cause(line)))
			b.WriteString(gutter("  | ", evidence(line)))
		}
		for _, failure := range line.Mismatches {
			shown := filecheck.Failure{CheckFile: Relative(failure.CheckFile)}
			for i, hunk := range failure.Hunks {
				if slices.ContainsFunc(e.hunkCauses[&failure.Hunks[i]], wanted) && len(x.Functions) < most {
					shown.Hunks = append(shown.Hunks, hunk)
					x.Functions = append(x.Functions, hunk.Label)
				}
			}
			shown.WriteDiff(&b, color)
		}
		if b.Len() > 0 {
			x.Text, x.Line = defuse(b.String()), line.Number
			return x
		}
	}
	if slices.ContainsFunc(e.Marks, func(m causes.Mark) bool { return wanted(m.ID) }) {
		x.Text = defuse(e.explain(palette{color}, nil))
	}
	return x
}

// OneLine makes a name safe to print on a line of its own.
func OneLine(name string) string { return oneLine(name) }
