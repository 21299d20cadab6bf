package sched

import "github.com/litrun/litrun/backend/internal/prefetch"

// isVast reports whether the graph is too large for the processor's nearer caches.
func (g *graph) isVast() bool { return len(g.nodes) >= 8000 }

// lookAhead is for a walk that has come to n from one end, and reads the edges that lead to an end. It fetches what the
// next nodes need, each step for a nearer one than the last, as it needs what that has fetched.
func (g *graph) lookAhead(n *node, from, toward int) {
	const mostEdges = 6
	step := 4
	if from == bottom {
		step = -step
	}
	at := int(n.number)
	if far := at + 3*step; far < 0 || far >= len(g.nodes) {
		return
	}
	prefetch.Values(&g.store[at+3*step], 1)
	if edges := g.store[at+2*step].toward(toward); len(edges) > 0 {
		prefetch.Values(&edges[0], min(len(edges), mostEdges))
	}
	edges := g.store[at+step].toward(toward)
	for _, e := range edges[:min(len(edges), mostEdges)] {
		prefetch.Values(e.to, 1)
	}
}
