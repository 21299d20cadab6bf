package irnames

// This file keeps the names of old checks, so that a small change in the output makes a small change in the test.
//
// Old and new lines are paired by their shapes, in which the variables are blanks. Each pair proposes names for the
// variables of its new line. Proposals can contradict each other, as when an instruction has moved past its twin, so
// the pairs are sorted into camps that agree within themselves, and the largest camp wins. The lines between its pairs
// are then paired again, now that some of their variables have names.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
)

type oldLine struct {
	shape string
	names []string
}

type newLine struct {
	shape     string
	variables []*variable // nil for a global
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:label %|[%#@])?\[\[(\w+)(?::(?:[^\[\]]|\[[^\]]*\])*)?\]\]:?`)
})

func shapeOf(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "label ?", "?")) }

func oldLines(patterns []string) []oldLine {
	lines := make([]oldLine, len(patterns))
	for i, pattern := range patterns {
		var shape strings.Builder
		pos := 0
		for _, at := range variablePattern().FindAllStringSubmatchIndex(pattern, -1) {
			lines[i].names = append(lines[i].names, pattern[at[2]:at[3]])
			shape.WriteString(pattern[pos:at[0]] + "?")
			pos = at[1]
		}
		lines[i].shape = shapeOf(shape.String() + pattern[pos:])
	}
	return lines
}

func newLines(texts []string, found [][]mention, locals map[string]*local) (lines []newLine) {
	for i, text := range texts {
		l := newLine{shape: shapeOf(substitute(text, found[i], func(mention) string { return "?" }))}
		for _, m := range found[i] {
			var v *variable
			if !m.isGlobal() {
				v = locals[m.id].variable
			}
			l.variables = append(l.variables, v)
		}
		if l.shape != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

// A pair is an old and a new line, by their indices.
type pair struct{ old, new int }

// A camp is pairs whose proposals agree.
type camp struct {
	pairs  []pair
	names  map[*variable]string
	owners map[string]*variable
}

func newCamp() *camp { return &camp{names: map[*variable]string{}, owners: map[string]*variable{}} }

func (c *camp) allows(v *variable, name string) bool {
	return c.names[v] == name || c.names[v] == "" && c.owners[name] == nil
}

func (c *camp) agrees(other *camp) bool {
	for v, name := range other.names {
		if !c.allows(v, name) {
			return false
		}
	}
	return true
}

// proposal returns the camp of one pair, or nil if that contradicts itself.
func proposal(old oldLine, fresh newLine) *camp {
	c := newCamp()
	for i, v := range fresh.variables {
		switch {
		case v == nil || v.name != "":
		case i >= len(old.names) || !c.allows(v, old.names[i]):
			return nil
		default:
			c.names[v], c.owners[old.names[i]] = old.names[i], v
		}
	}
	return c
}

func (n naming) keepOld(old []oldLine, fresh []newLine) {
	var camps []*camp
	for _, p := range pairLines(n.oldKeys(old), newKeys(fresh)) {
		own := proposal(old[p.old], fresh[p.new])
		if own == nil {
			continue
		}
		i := slices.IndexFunc(camps, func(c *camp) bool { return c.agrees(own) })
		if i < 0 {
			i, camps = len(camps), append(camps, newCamp())
		}
		camps[i].pairs = append(camps[i].pairs, p)
		maps.Copy(camps[i].names, own.names)
		maps.Copy(camps[i].owners, own.owners)
	}
	if camps == nil {
		return
	}
	winner := slices.MaxFunc(camps, func(a, b *camp) int { return len(a.pairs) - len(b.pairs) })
	for v, name := range winner.names {
		n.give(v, name)
	}
	if len(camps) == 1 {
		return
	}
	var from pair
	for _, p := range append(winner.pairs, pair{len(old), len(fresh)}) {
		n.keepOld(old[from.old:p.old], fresh[from.new:p.new])
		from = pair{p.old + 1, p.new + 1}
	}
}

// oldKeys returns the shapes, each with those of its names that have been given out.
func (n naming) oldKeys(lines []oldLine) []string {
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = l.shape
		for _, name := range l.names {
			keys[i] += "\n"
			if n.taken[name] {
				keys[i] += name
			}
		}
	}
	return keys
}

func newKeys(lines []newLine) []string {
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = l.shape
		for _, v := range l.variables {
			keys[i] += "\n"
			if v != nil {
				keys[i] += v.name
			}
		}
	}
	return keys
}

// pairLines pairs equal lines, in order. To stay about linear it anchors on the rarest lines, and pairs frequent ones
// only where they adjoin an anchor.
func pairLines(old, fresh []string) (pairs []pair) {
	if slices.Equal(old, fresh) {
		for i := range old {
			pairs = append(pairs, pair{i, i})
		}
		return pairs
	}
	from, end := pair{}, pair{len(old), len(fresh)}
	for _, anchor := range append(longestChain(rarePairs(old, fresh)), end) {
		start := anchor
		for start.old > from.old && start.new > from.new && old[start.old-1] == fresh[start.new-1] {
			start = pair{start.old - 1, start.new - 1}
		}
		for ; from.old < start.old && from.new < start.new && old[from.old] == fresh[from.new]; from.old++ {
			pairs = append(pairs, from)
			from.new++
		}
		for ; start.old <= anchor.old && start != end; start.old++ {
			pairs = append(pairs, start)
			start.new++
		}
		from = start
	}
	return pairs
}

// rarePairs returns the pairs of equal lines, those of the rarest lines first, up to twice the number of lines.
func rarePairs(old, fresh []string) (pairs []pair) {
	type places struct{ old, new []int }
	byText := map[string]*places{}
	var all []*places
	for i, text := range old {
		if byText[text] == nil {
			byText[text] = &places{}
			all = append(all, byText[text])
		}
		byText[text].old = append(byText[text].old, i)
	}
	for i, text := range fresh {
		if p := byText[text]; p != nil {
			p.new = append(p.new, i)
		}
	}
	count := func(p *places) int { return len(p.old) * len(p.new) }
	slices.SortStableFunc(all, func(a, b *places) int { return count(a) - count(b) })
	for _, p := range all {
		if len(pairs)+count(p) > 2*max(len(old), len(fresh)) {
			break
		}
		for _, i := range p.old {
			for _, j := range p.new {
				pairs = append(pairs, pair{i, j})
			}
		}
	}
	return pairs
}

// longestChain returns as many of the pairs as can rise on both sides. Among equals it takes the later old lines.
func longestChain(pairs []pair) []pair {
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Or(a.old-b.old, b.new-a.new) })
	var ends []int // for each length, the pair that ends the best chain so far
	before := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends), func(k int) bool { return pairs[ends[k]].new >= p.new })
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
	chain := make([]pair, len(ends))
	for k, i := len(ends)-1, ends[len(ends)-1]; k >= 0; k, i = k-1, before[i] {
		chain[k] = pairs[i]
	}
	return chain
}
