package flow

import (
	"slices"
	"sort"
)

// Dominators is a dominator tree.
type Dominators struct {
	// Parent is each block's immediate dominator; -1 for the entry and for unreachable blocks.
	Parent []int
	// Children are in reverse post-order.
	Children [][]int
	spans    spans
}

// Dominators computes the tree by the iteration of Cooper, Harvey and Kennedy.
func (g *Graph) Dominators() *Dominators {
	if g.dominators != nil {
		return g.dominators
	}
	n, order := len(g.Succs), g.Order()
	room := make([]int, 3*n)
	d, rank := &Dominators{Parent: room[:n:n]}, room[n:2*n]
	for i := range d.Parent {
		d.Parent[i] = -1
	}
	for i, b := range order {
		rank[b] = i
	}
	for changed := true; changed; {
		changed = false
		for _, b := range order[1:] {
			parent := -1
			for _, p := range g.Preds[b] {
				if p != g.Entry && d.Parent[p] < 0 {
					continue
				}
				for parent >= 0 && parent != p {
					if rank[p] > rank[parent] {
						p = d.Parent[p]
					} else {
						parent = d.Parent[parent]
					}
				}
				parent = p
			}
			changed = changed || d.Parent[b] != parent
			d.Parent[b] = parent
		}
	}
	d.link(order, rank, room[2*n:])
	g.dominators = d
	return d
}

// link finds the children and the spans from the parents. It overwrites counts, and cuts the children from room.
func (d *Dominators) link(order, counts, room []int) {
	d.Children, d.spans = make([][]int, len(d.Parent)), make(spans, len(d.Parent))
	clear(counts)
	// Until a block is entered, its leave is the number of the blocks below it.
	for _, b := range slices.Backward(order[1:]) {
		counts[d.Parent[b]]++
		d.spans[d.Parent[b]].leave += d.spans[b].leave + 1
	}
	for _, b := range order {
		enter := int32(1)
		if parent := d.Parent[b]; parent >= 0 {
			siblings := d.Children[parent]
			enter += d.spans[parent].enter
			if len(siblings) > 0 {
				enter = d.spans[siblings[len(siblings)-1]].leave + 1
			}
			d.Children[parent] = append(siblings, b)
		}
		d.spans[b].enter = enter
		d.spans[b].leave += enter
		d.Children[b], room = room[:0:counts[b]], room[counts[b]:]
	}
}

// Reachable reports whether the entry leads to b.
func (d *Dominators) Reachable(b int) bool { return d.spans.reached(b) }

// Dominates reports whether every path to b passes a. That holds for b itself, and for an unreachable b.
func (d *Dominators) Dominates(a, b int) bool { return !d.Reachable(b) || d.spans.encloses(a, b) }

// Rank orders blocks so that each comes after those that dominate it.
func (d *Dominators) Rank(b int) int { return int(d.spans[b].enter) }

// Common gives the nearest block that dominates both, or -1 if one is unreachable.
func (d *Dominators) Common(a, b int) int {
	if d.Reachable(b) && d.spans.encloses(b, a) {
		return b
	}
	for a >= 0 && !d.spans.encloses(a, b) {
		a = d.Parent[a]
	}
	return a
}

// Toward gives the child of a that dominates b, or -1.
func (d *Dominators) Toward(a, b int) int {
	if a == b || !d.Reachable(b) || !d.spans.encloses(a, b) {
		return -1
	}
	children := d.Children[a]
	i := sort.Search(len(children), func(i int) bool { return d.spans[children[i]].leave >= d.spans[b].enter })
	return children[i]
}
