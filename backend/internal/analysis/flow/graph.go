// Package flow analyses control-flow graphs, of IR and of MIR alike: dominators, cycles and divergence.
package flow

import "slices"

// Graph is a control-flow graph whose blocks are numbered from zero. It remembers its analyses until an edge is
// added, so callers share them and must not change them.
type Graph struct {
	Entry        int
	Succs, Preds [][]int

	analyses
}

type analyses struct {
	order []int
	// search is the one that gave order.
	search     spans
	dominators *Dominators
	cycles     *Cycles
	reverse    *Graph
}

// NewGraph gives a graph of n blocks and no edges.
func NewGraph(n, entry int) *Graph {
	const usual = 2 // edges from or to a block
	lists, room := make([][]int, 2*n), make([]int, 2*n*usual)
	for i := range lists {
		lists[i], room = room[:0:usual], room[usual:]
	}
	return &Graph{Entry: entry, Succs: lists[:n:n], Preds: lists[n:]}
}

// AddEdge adds an edge.
func (g *Graph) AddEdge(from, to int) {
	g.Succs[from], g.Preds[to] = append(g.Succs[from], to), append(g.Preds[to], from)
	g.analyses = analyses{}
}

// Reverse gives the graph for post-dominators: the edges turned round, and a new entry, numbered last, that leads to
// each block without successors.
func (g *Graph) Reverse() *Graph {
	if g.reverse != nil {
		return g.reverse
	}
	exit := len(g.Succs)
	r := NewGraph(exit+1, exit)
	for from, succs := range g.Succs {
		if len(succs) == 0 {
			r.AddEdge(exit, from)
		}
		for _, to := range succs {
			r.AddEdge(to, from)
		}
	}
	g.reverse = r
	return r
}

// ReversePostOrder lists the reachable blocks, each before those that it leads to, but for back edges.
// The list is the caller's own.
func (g *Graph) ReversePostOrder() []int { return slices.Clone(g.Order()) }

// Order is ReversePostOrder, shared.
func (g *Graph) Order() []int {
	if g.order == nil {
		g.walk()
	}
	return g.order
}

// walk is a depth-first search without recursion, as input decides its depth.
func (g *Graph) walk() {
	type visit struct{ block, edge int32 }
	order, search := make([]int, 0, len(g.Succs)), make(spans, len(g.Succs))
	stack, clock := append(make([]visit, 0, len(g.Succs)), visit{block: int32(g.Entry)}), int32(1)
	search[g.Entry].enter = clock
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if int(top.edge) == len(g.Succs[top.block]) {
			order, search[top.block].leave = append(order, int(top.block)), clock
			stack = stack[:len(stack)-1]
			continue
		}
		next := g.Succs[top.block][top.edge]
		top.edge++
		if !search.reached(next) {
			clock++
			search[next].enter = clock
			stack = append(stack, visit{block: int32(next)})
		}
	}
	slices.Reverse(order)
	g.order, g.search = order, search
}

// spans holds when a depth-first search entered and left each block; both are zero for one that it did not reach.
type spans []struct{ enter, leave int32 }

func (s spans) reached(b int) bool { return s[b].enter != 0 }

func (s spans) encloses(a, b int) bool { return s[a].enter <= s[b].enter && s[b].enter <= s[a].leave }
