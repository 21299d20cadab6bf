package sched

import "slices"

// window is the number of neighbouring nodes among which clusters are made. It bounds a row of the closure.
const window = 4096

// closure has a row of bits for each node: those of its window that it leads to.
//
// A node is taken to lead to all of the later windows. So no edge is added that leads back into an earlier one, and
// a way between two nodes of one window does not leave it.
type closure struct {
	bits  []uint64
	words int // in a row
	// filled has a bit for each window that has been asked about; a region has fewer than 64.
	filled uint64
}

func (c *closure) row(n *node) []uint64 { return c.bits[int(n.number)*c.words:][:c.words] }

// column gives the word of a row that has a node's bit.
func column(n *node) int { return int(uint32(n.number) % window / 64) }

func (c *closure) has(from, to *node) bool {
	if uint32(from.number^to.number) >= window {
		return from.number < to.number
	}
	return c.bits[int(from.number)*c.words+column(to)]>>(to.number&63)&1 != 0
}

// inherit records that from leads to all that to does, from a word of the rows on.
func (c *closure) inherit(from, to *node, first int) {
	others := c.row(to)[first:]
	row := c.row(from)[first:][:len(others)]
	for i, word := range others {
		row[i] |= word
	}
}

// closed gives the closure, filled for a node's window. That is done before an edge is added there, so while all still
// lead downwards.
func (g *graph) closed(around *node) *closure {
	c, w := &g.closure, int(around.number/window)
	if c.filled == 0 {
		c.words = min(len(g.nodes), window-1)/64 + 1
		c.bits = resize(c.bits, (len(g.nodes)+1)*c.words)
	}
	if c.filled>>w&1 != 0 {
		return c
	}
	c.filled |= 1 << w
	for i := min(len(g.nodes), (w+1)*window-1); i >= w*window; i-- {
		n := &g.store[i]
		clear(c.row(n))
		c.row(n)[column(n)] |= 1 << (i % 64)
		// The nearest come last, and mostly lead to the others.
		for _, e := range slices.Backward(n.succs) {
			if !c.has(n, e.to) {
				c.inherit(n, e.to, column(e.to))
			}
		}
	}
	return c
}

// constrain adds an edge unless that would close a cycle.
func (g *graph) constrain(from, to *node, kind edgeKind) bool {
	if g.closed(from).has(to, from) {
		return false
	}
	g.link(from, to, kind)
	if !g.closure.has(from, to) {
		g.extend(from, to)
	}
	return true
}

// extend records that n, and all that lead to it, now lead to another node.
func (g *graph) extend(n, to *node) {
	g.closure.inherit(n, to, 0)
	for _, e := range n.preds {
		if !g.closure.has(e.to, to) {
			g.extend(e.to, to)
		}
	}
}
