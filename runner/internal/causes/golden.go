package causes

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
)

// Golden adds what the diff command has printed about a golden file, and returns the IDs of the causes; or nil if the
// text is no diff. The golden file is the first of the two, unless outputFirst.
func (s *Sorter) Golden(at Place, printed string, outputFirst bool) []string {
	hunks := readDiff(printed, outputFirst)
	if hunks == nil {
		return nil
	}
	ids := slices.Concat(s.Diff(at, hunks)...)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// readDiff reads the normal, the unified and the context format.
func readDiff(printed string, outputFirst bool) (hunks []checks.Hunk) {
	first, second := checks.Expected, checks.Actual
	if outputFirst {
		first, second = second, first
	}
	side := first // of a line that the context format marks as changed
	unified := false
	for line := range strings.Lines(printed) {
		line = strings.TrimRight(line, "\r\n")
		kind := checks.Context
		switch {
		case line == "":
			continue
		case strings.HasPrefix(line, "@@"), line == "***************", isDigit(line[0]):
			hunks = append(hunks, checks.Hunk{})
			side = first
			unified = line[0] == '@'
			continue
		case hunks == nil || strings.IndexByte(" -+<>!", line[0]) < 0:
			continue
		case !unified && strings.HasPrefix(line, "---"):
			side = second
			continue
		case line[0] == '-' || line[0] == '<':
			kind = first
		case line[0] == '+' || line[0] == '>':
			kind = second
		case line[0] == '!':
			kind = side
		}
		const maxLine = 400
		hunk := &hunks[len(hunks)-1]
		hunk.Lines = append(hunk.Lines, checks.DiffLine{Kind: kind, Text: clip(strings.TrimSpace(line[1:]), maxLine)})
	}
	return hunks
}
