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
	order      []int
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
		g.order = make([]int, 0, len(g.Succs))
		walk(g.Entry, g.Succs, func(int) {}, func(b int) { g.order = append(g.order, b) })
		slices.Reverse(g.order)
	}
	return g.order
}

// walk is a depth-first search without recursion, as input decides its depth.
func walk(root int, edges [][]int, enter, leave func(int)) {
	type visit struct{ block, edge int }
	seen, stack := make([]bool, len(edges)), []visit{{block: root}}
	seen[root] = true
	enter(root)
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.edge == len(edges[top.block]) {
			leave(top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		next := edges[top.block][top.edge]
		top.edge++
		if !seen[next] {
			seen[next] = true
			enter(next)
			stack = append(stack, visit{block: next})
		}
	}
}

// spans holds when a depth-first search entered and left each block; both are zero for one that it did not reach.
type spans []struct{ enter, leave int }

func spansOf(root int, edges [][]int) spans {
	s, clock := make(spans, len(edges)), 0
	walk(root, edges, func(b int) { clock++; s[b].enter = clock }, func(b int) { s[b].leave = clock })
	return s
}

func (s spans) reached(b int) bool { return s[b].enter != 0 }

func (s spans) encloses(a, b int) bool { return s[a].enter <= s[b].enter && s[b].enter <= s[a].leave }
