package sched

// closure has a row of bits for each node: those that it leads to.
type closure struct {
	bits  []uint64
	words int // in a row
}

func (c *closure) row(n int) []uint64 { return c.bits[n*c.words:][:c.words] }

func (c *closure) has(from, to int) bool { return c.bits[from*c.words+to>>6]>>(to&63)&1 != 0 }

// inherit records that from leads to all that to does.
func (c *closure) inherit(from, to int) {
	row := c.row(from)
	for i, word := range c.row(to) {
		row[i] |= word
	}
}

// close fills the closure, while all edges still lead downwards.
func (g *graph) close() {
	c := &g.closure
	c.words = len(g.nodes)/64 + 1
	c.bits = append(c.bits, make([]uint64, (len(g.nodes)+1)*c.words)...)
	for i := len(g.nodes); i >= 0; i-- {
		c.row(i)[i/64] |= 1 << (i % 64)
		for _, e := range g.store[i].succs {
			if !c.has(i, e.to.number) {
				c.inherit(i, e.to.number)
			}
		}
	}
}

func (g *graph) reaches(from, to *node) bool {
	if len(g.closure.bits) == 0 {
		g.close()
	}
	return g.closure.has(from.number, to.number)
}

// constrain adds an edge unless that would close a cycle.
func (g *graph) constrain(from, to *node, kind edgeKind) bool {
	if g.reaches(to, from) {
		return false
	}
	link(from, to, kind, 0, 0)
	g.extend(from, to)
	return true
}

// extend records that n, and all that lead to it, now lead to another node.
func (g *graph) extend(n, to *node) {
	if g.closure.has(n.number, to.number) {
		return
	}
	g.closure.inherit(n.number, to.number)
	for _, e := range n.preds {
		g.extend(e.to, to)
	}
}
