package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/slab"
)

// window is the number of neighbouring nodes among which clusters are made. It bounds a row of the closure.
const window = 4096

// closure has a row of bits for each node: those of its window that it leads to.
//
// A node is taken to lead to all of the later windows. So no edge is added that leads back into an earlier one, and
// a way between two nodes of one window does not leave it.
type closure struct {
	rows  []row
	words slab.Slab[uint64]
	// filled has a bit for each window that has been asked about; a region has fewer than 64.
	filled uint64
}

// A row leaves out the words at its ends that are zero. In a long region most nodes lead only to a few neighbours.
type row struct {
	first int
	words []uint64
}

func (r *row) end() int { return r.first + len(r.words) }

// add sets the bits of another row, which lies within r.
func (r *row) add(other *row) {
	words := r.words[other.first-r.first:][:len(other.words)]
	for i, word := range other.words {
		words[i] |= word
	}
}

// column gives the word of a row that has a node's bit.
func column(n *node) int { return int(uint32(n.number) % window / 64) }

func shareWindow(a, b *node) bool { return uint32(a.number^b.number) < window }

func (c *closure) has(from, to *node) bool {
	if !shareWindow(from, to) {
		return from.number < to.number
	}
	r := &c.rows[from.number]
	i := uint(column(to) - r.first)
	return i < uint(len(r.words)) && r.words[i]>>(to.number&63)&1 != 0
}

// inherit records that from leads to all that to does.
func (c *closure) inherit(from, to *node) {
	r, other := &c.rows[from.number], &c.rows[to.number]
	if other.first < r.first || other.end() > r.end() {
		old, first := *r, min(r.first, other.first)
		*r = row{first: first, words: c.words.Take(max(r.end(), other.end()) - first)}
		r.add(&old)
	}
	r.add(other)
}

// closed gives the closure, filled for a node's window. That is done before an edge is added there, so while all still
// lead downwards.
func (g *graph) closed(around *node) *closure {
	c, w := &g.closure, int(around.number/window)
	if c.filled == 0 {
		c.rows = resize(c.rows, len(g.nodes)+1)
		c.words.Reset()
	}
	if c.filled>>w&1 == 0 {
		c.filled |= 1 << w
		for i := min(len(g.nodes), (w+1)*window-1); i >= w*window; i-- {
			c.fill(&g.store[i])
		}
	}
	return c
}

// fill makes the row of a node from those of its successors.
func (c *closure) fill(n *node) {
	first, end := column(n), column(n)+1
	for _, e := range n.succs {
		if shareWindow(n, e.to) {
			end = max(end, c.rows[e.to.number].end())
		}
	}
	r := &c.rows[n.number]
	*r = row{first: first, words: c.words.Take(end - first)}
	r.words[0] = 1 << (n.number % 64)
	// The nearest come last, and mostly lead to the others.
	for _, e := range slices.Backward(n.succs) {
		if !c.has(n, e.to) {
			r.add(&c.rows[e.to.number])
		}
	}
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
	g.closure.inherit(n, to)
	for _, e := range n.preds {
		if !g.closure.has(e.to, to) {
			g.extend(e.to, to)
		}
	}
}
