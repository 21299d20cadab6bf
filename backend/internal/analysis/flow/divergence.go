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
	// marks are those of the last branch, which has set the ones that marked lists.
	marks  []mark
	marked []int
	// patience is how many more steps may be taken before a short cut is worth finding the post-dominators.
	patience int
}

type mark struct {
	label           int
	labelled, joins bool
}

// NewDivergence prepares the order of the blocks.
func NewDivergence(cycles *Cycles) *Divergence {
	g := cycles.graph
	order := g.ReversePostOrder()
	n := len(g.Succs)
	d := &Divergence{cycles: cycles, rank: make([]int, n), marks: make([]mark, n), patience: 8 * n}
	for i, b := range order {
		d.rank[b] = i
	}
	if !slices.ContainsFunc(order, func(b int) bool { return cycles.Of(b) != nil }) {
		return d
	}
	keys := make([][]int, n)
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
	fresh := make([]int, 0, 8) // the blocks that have a label to pass on, the next one last
	for _, b := range d.marked {
		d.marks[b] = mark{}
	}
	d.marked = d.marked[:0]
	home := d.cycles.Of(branch)
	// push reports whether the label met another one at b.
	push := func(b, label int) bool {
		old, seen := d.marks[b].label, d.marks[b].labelled
		if seen && old == label {
			return false
		}
		if seen {
			label = b
		} else {
			d.marked = append(d.marked, b)
		}
		d.marks[b].label, d.marks[b].labelled = label, true
		at, waiting := slices.BinarySearchFunc(fresh, b, func(x, y int) int { return d.rank[y] - d.rank[x] })
		if (!seen || old != b) && !waiting {
			fresh = slices.Insert(fresh, at, b)
		}
		return seen
	}
	edge := func(b, label int) {
		if push(b, label) && !d.marks[b].joins {
			d.marks[b].joins = true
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
		d.patience--
		// The last two labels meet where all ways from one lead, which saves going through a long function for each of
		// its early exits.
		if len(fresh) == 1 && d.patience < 0 && home == nil && d.allLeadTo(b, fresh[0]) {
			edge(fresh[0], d.marks[b].label)
		} else if c := d.cycles.Of(b); c != nil && c.Header == b && c.Contains(branch) {
			for _, exit := range c.Exits() {
				if push(exit, d.marks[b].label) {
					e.leave(home, exit)
				}
			}
		} else if b != branch {
			for _, to := range d.cycles.graph.Succs[b] {
				edge(to, d.marks[b].label)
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

// allLeadTo reports whether two blocks are in no cycle, and every way from one comes to the other.
func (d *Divergence) allLeadTo(from, to int) bool {
	if d.cycles.Of(from) != nil || d.cycles.Of(to) != nil {
		return false
	}
	// Post-dominance overlooks the ways into a loop without exit.
	reverse := d.cycles.graph.Reverse()
	return len(reverse.Order()) == len(reverse.Succs) && reverse.Dominators().Dominates(to, from)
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
