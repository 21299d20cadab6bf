package checkline

import (
	"cmp"
	"slices"
	"sort"
)

// A Pair is an old and a new line, by their indices.
type Pair struct{ Old, New int }

// Pairs pairs equal lines, in order. To stay about linear it anchors on the rarest lines, and pairs frequent ones
// only where they adjoin an anchor.
func Pairs(old, fresh []string) (pairs []Pair) {
	if slices.Equal(old, fresh) {
		for i := range old {
			pairs = append(pairs, Pair{Old: i, New: i})
		}
		return pairs
	}
	from, end := Pair{}, Pair{Old: len(old), New: len(fresh)}
	for _, anchor := range append(longestChain(rarePairs(old, fresh)), end) {
		start := anchor
		for start.Old > from.Old && start.New > from.New && old[start.Old-1] == fresh[start.New-1] {
			start = Pair{Old: start.Old - 1, New: start.New - 1}
		}
		for ; from.Old < start.Old && from.New < start.New && old[from.Old] == fresh[from.New]; from.Old++ {
			pairs = append(pairs, from)
			from.New++
		}
		for ; start.Old <= anchor.Old && start != end; start.Old++ {
			pairs = append(pairs, start)
			start.New++
		}
		from = start
	}
	return pairs
}

// rarePairs returns the pairs of equal lines, those of the rarest lines first, up to twice the number of lines.
func rarePairs(old, fresh []string) (pairs []Pair) {
	type places struct{ Old, New []int }
	byText := map[string]*places{}
	var all []*places
	for i, text := range old {
		if byText[text] == nil {
			byText[text] = &places{}
			all = append(all, byText[text])
		}
		byText[text].Old = append(byText[text].Old, i)
	}
	for i, text := range fresh {
		if p := byText[text]; p != nil {
			p.New = append(p.New, i)
		}
	}
	count := func(p *places) int { return len(p.Old) * len(p.New) }
	slices.SortStableFunc(all, func(a, b *places) int { return count(a) - count(b) })
	for _, p := range all {
		if len(pairs)+count(p) > 2*max(len(old), len(fresh)) {
			break
		}
		for _, i := range p.Old {
			for _, j := range p.New {
				pairs = append(pairs, Pair{Old: i, New: j})
			}
		}
	}
	return pairs
}

// longestChain returns as many of the pairs as can rise on both sides. Among equals it takes the later old lines.
func longestChain(pairs []Pair) []Pair {
	slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Or(a.Old-b.Old, b.New-a.New) })
	var ends []int // for each length, the pair that ends the best chain so far
	before := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends), func(k int) bool { return pairs[ends[k]].New >= p.New })
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if ends == nil {
		return nil
	}
	chain := make([]Pair, len(ends))
	for k, i := len(ends)-1, ends[len(ends)-1]; k >= 0; k, i = k-1, before[i] {
		chain[k] = pairs[i]
	}
	return chain
}
