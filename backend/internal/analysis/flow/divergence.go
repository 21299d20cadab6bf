package flow

import (
	"math"
	"slices"
)

// What a divergent branch does to the blocks behind it.
//
// Each successor of the branch starts a label, and labels flow along the edges. A block that receives two different
// labels is a join: lanes that took different sides meet there, so its phis differ between lanes. It passes on a new
// label of its own. Blocks are taken in an order in which a cycle's blocks stand together with the header last, and
// the header of a cycle around the branch hands its label straight to the cycle's exits. An exit that gets two labels
// is thus reached by some lanes while others go round again: what the cycle computed then differs between lanes
// outside it, even if it is uniform inside (temporal divergence).
//
//	entry -> loop -> exit      a divergent branch in loop gives
//	          ^ |              Joins: none; Cycles: the loop
//	          +-+

// Effects are the consequences of one divergent branch.
type Effects struct {
	// Joins are the blocks whose phis become divergent.
	Joins []int
	// Left are the cycles that lanes leave in different iterations.
	Left []*Cycle
	// Tangled are irreducible cycles in which lanes may be out of step, so that nothing in them is uniform.
	Tangled []*Cycle
}

// Divergence answers Effects for the branches of one graph.
type Divergence struct {
	cycles *Cycles
	rank   []int
}

// NewDivergence prepares the order of the blocks.
func NewDivergence(cycles *Cycles) *Divergence {
	g := cycles.graph
	order := g.ReversePostOrder()
	d := &Divergence{cycles: cycles, rank: make([]int, len(g.Succs))}
	keys := make([][]int, len(g.Succs))
	for i, b := range order {
		d.rank[b] = i
	}
	for _, b := range order {
		key := []int{d.rank[b]}
		if c := cycles.Of(b); c != nil && c.Header == b {
			key[0] = math.MaxInt
		}
		for c := cycles.Of(b); c != nil; c = c.Parent {
			key = append(key, d.rank[c.Header])
		}
		slices.Reverse(key)
		keys[b] = key
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(keys[a], keys[b]) })
	for i, b := range order {
		d.rank[b] = i
	}
	return d
}

// Of gives the effects of a divergent branch at the end of a reachable block.
func (d *Divergence) Of(branch int) Effects {
	var e Effects
	var fresh []int // the blocks that have a label to pass on, the next one last
	labels, home := map[int]int{}, d.cycles.Of(branch)
	// push reports whether the label met another one at b.
	push := func(b, label int) bool {
		old, seen := labels[b]
		if seen && old == label {
			return false
		}
		if seen {
			label = b
		}
		labels[b] = label
		at, waiting := slices.BinarySearchFunc(fresh, b, func(x, y int) int { return d.rank[y] - d.rank[x] })
		if (!seen || old != b) && !waiting {
			fresh = slices.Insert(fresh, at, b)
		}
		return seen
	}
	joined := map[int]bool{}
	edge := func(b, label int) {
		if push(b, label) && !joined[b] {
			joined[b] = true
			e.Joins = append(e.Joins, b)
		}
	}
	for _, b := range d.cycles.graph.Succs[branch] {
		e.leave(home, b)
		edge(b, b)
	}
	for len(fresh) > 1 {
		b := fresh[len(fresh)-1]
		fresh = fresh[:len(fresh)-1]
		if c := d.cycles.Of(b); c != nil && c.Header == b && c.Contains(branch) {
			for _, exit := range c.Exits() {
				if push(exit, labels[b]) {
					e.leave(home, exit)
				}
			}
		} else if b != branch {
			for _, to := range d.cycles.graph.Succs[b] {
				edge(to, labels[b])
			}
		}
	}
	for _, b := range append([]int{branch}, e.Joins...) {
		for c := d.cycles.Of(b); c != nil; c = c.Parent {
			if c.Irreducible {
				e.Tangled = appendNew(e.Tangled, c)
			}
		}
	}
	return e
}

// leave records the outermost cycle that a divergent jump from inside c to exit leaves, if any.
func (e *Effects) leave(c *Cycle, exit int) {
	if c == nil || c.Contains(exit) {
		return
	}
	for c.Parent != nil && !c.Parent.Contains(exit) {
		c = c.Parent
	}
	e.Left = appendNew(e.Left, c)
}

func appendNew[T comparable](list []T, x T) []T {
	if slices.Contains(list, x) {
		return list
	}
	return append(list, x)
}
