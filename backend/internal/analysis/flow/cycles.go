package flow

import "slices"

// Cycle is a loop, natural or with several entries.
type Cycle struct {
	Header int
	// Irreducible marks a cycle that can be entered elsewhere than at its header.
	Irreducible bool
	Parent      *Cycle
	// Blocks include those of inner cycles; the header is first.
	Blocks []int
	forest *Cycles
}

// Cycles is the forest of a graph's cycles.
type Cycles struct {
	graph     *Graph
	innermost []*Cycle
}

// Cycles finds the cycles, inner ones first: a block heads one if a descendant in a depth-first search leads back to
// it.
func (g *Graph) Cycles() *Cycles {
	if g.cycles != nil {
		return g.cycles
	}
	cs := &Cycles{graph: g, innermost: make([]*Cycle, len(g.Succs))}
	g.cycles = cs
	order := g.Order()
	search := g.search
	for _, header := range slices.Backward(order) {
		if !slices.ContainsFunc(g.Preds[header], func(p int) bool { return search.encloses(header, p) }) {
			continue
		}
		c := &Cycle{Header: header, Blocks: []int{header}, forest: cs}
		var todo []int
		follow := func(b int) {
			for _, p := range g.Preds[b] {
				if search.encloses(header, p) {
					todo = append(todo, p)
				} else if b != header && search.reached(p) {
					c.Irreducible = true
				}
			}
		}
		follow(header)
		cs.innermost[header] = c
		for len(todo) > 0 {
			b := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			inner := cs.innermost[b]
			for inner != nil && inner.Parent != nil {
				inner = inner.Parent
			}
			added := len(c.Blocks)
			if inner == nil {
				cs.innermost[b], c.Blocks = c, append(c.Blocks, b)
			} else if inner != c {
				inner.Parent, c.Blocks = c, append(c.Blocks, inner.Blocks...)
			}
			for _, b := range c.Blocks[added:] {
				follow(b)
			}
		}
	}
	return cs
}

// Of gives the innermost cycle around a block, or nil.
func (cs *Cycles) Of(b int) *Cycle { return cs.innermost[b] }

// Depth counts c and the cycles around it; zero for nil.
func (c *Cycle) Depth() int {
	depth := 0
	for ; c != nil; c = c.Parent {
		depth++
	}
	return depth
}

// Contains reports whether b lies in c or in an inner cycle.
func (c *Cycle) Contains(b int) bool {
	for in := c.forest.innermost[b]; in != nil; in = in.Parent {
		if in == c {
			return true
		}
	}
	return false
}

// Exits lists the blocks outside c that it leads to.
func (c *Cycle) Exits() []int {
	var exits []int
	for _, b := range c.Blocks {
		for _, to := range c.forest.graph.Succs[b] {
			if !c.Contains(to) && !slices.Contains(exits, to) {
				exits = append(exits, to)
			}
		}
	}
	return exits
}
