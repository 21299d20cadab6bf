package causes

// One change to a compiler seldom stays one line. This file gathers the edits of a function that are plainly one.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// definedNames returns the values that the line defines, if it is in SSA form.
func (s statement) definedNames() (names []string) {
	for _, t := range s.tokens[:max(s.opcode, 0)] {
		if t.class >= value {
			names = append(names, t.text)
		}
	}
	return names
}

// tiedLines ends the summary of a cause that has chains.
const tiedLines = ", with lines that are tied to it"

// joinChains gives one cause to lines that come or go together because one uses the other's result. It is named for
// the line from which the longest chain of uses starts.
func joinChains(edits []edit, kind Kind) {
	var nodes []*edit
	for i := range edits {
		if edits[i].kind == kind {
			nodes = append(nodes, &edits[i])
		}
	}
	sources := make([][]int, len(nodes)) // the earlier lines whose results each line uses
	definers := map[string]int{}
	for i, e := range nodes {
		l := cmp.Or(e.old, e.new)
		for _, t := range l.tokens[l.opcode+1:] {
			if source, ok := definers[t.text]; ok {
				sources[i] = append(sources[i], source)
			}
		}
		for _, name := range l.definedNames() {
			definers[name] = i
		}
	}
	depth, leader := make([]int, len(nodes)), make([]int, len(nodes))
	for i := range slices.Backward(nodes) {
		leader[i] = i
		for _, source := range sources[i] {
			depth[source] = max(depth[source], depth[i]+1)
		}
	}
	find := func(i int) int {
		for leader[i] != i {
			leader[i] = leader[leader[i]]
			i = leader[i]
		}
		return i
	}
	for i := range nodes {
		for _, source := range sources[i] {
			a, b := find(source), find(i)
			if cmp.Or(depth[b]-depth[a], a-b) > 0 {
				a, b = b, a
			}
			leader[b] = a
		}
	}
	for i, e := range nodes {
		if root := nodes[find(i)]; root.key != e.key {
			e.key = root.key
			e.summary = root.general
			e.general = root.general
			e.follows = true
		}
	}
}

// leastRewrite is how many kinds of edit to the code make a function rewritten. It is more than a few unrelated
// changes that meet in one function will give.
const leastRewrite = 5

// joinRewrite gives one cause to the edits of a function whose code has changed in too many ways to list. It is named
// for the instruction whose count has changed most. Edits to how an instruction is spelt stay causes of their own.
func joinRewrite(edits []edit) {
	kinds := map[string]bool{}
	net := map[string]int{}
	for i, e := range edits {
		// Lines that are inserted or removed in a row count once.
		continues := i > 0 && e.instructions != 0 && edits[i-1].kind == e.kind &&
			cmp.Or(e.old, e.new).spot == cmp.Or(edits[i-1].old, edits[i-1].new).spot
		if !e.spelling && !continues {
			kinds[cmp.Or(e.family, e.key)] = true
		}
		if e.instructions != 0 && !e.follows {
			net[cmp.Or(e.old, e.new).title()] += e.instructions
		}
	}
	if len(kinds) < leastRewrite {
		return
	}
	summary, most := "code rewritten", 0
	for _, title := range slices.Sorted(maps.Keys(net)) {
		switch n := net[title]; {
		case n > most:
			summary, most = "code rewritten, with more "+title, n
		case -n > most:
			summary, most = "code rewritten, with fewer "+title, -n
		}
	}
	for i, e := range edits {
		if !e.spelling {
			named := e.instructions != 0 && strings.HasSuffix(summary, cmp.Or(e.old, e.new).title())
			edits[i] = edit{
				kind: Rewritten, key: summary, summary: summary, follows: !named,
				instructions: e.instructions, old: e.old, new: e.new,
			}
		}
	}
}
