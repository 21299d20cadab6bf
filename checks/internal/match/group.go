package match

import (
	"slices"
	"sort"

	"github.com/litrun/litrun/checks/internal/pattern"
)

// A Group is the matches of consecutive DAGs, in the order of the input.
type Group []pattern.Range

// Span returns the range from the first match to the last. The group must not be empty.
func (g Group) Span() pattern.Range { return pattern.Range{Start: g[0].Start, End: g[len(g)-1].End} }

// insert adds r and returns -1, or returns the index of the first match, from the given one on, that r overlaps.
func (g *Group) insert(r pattern.Range, from int) int {
	i := from + sort.Search(len(*g)-from, func(i int) bool { return r.Start < (*g)[from+i].End })
	if i < len(*g) && (*g)[i].Start < r.End {
		return i
	}
	*g = slices.Insert(*g, i, r)
	return -1
}

// widen stretches the group's only range over r, for when matches may overlap.
func (g *Group) widen(r pattern.Range) {
	if len(*g) > 0 {
		r = pattern.Range{Start: min(r.Start, (*g)[0].Start), End: max(r.End, (*g)[0].End)}
	}
	*g = append((*g)[:0], r)
}
