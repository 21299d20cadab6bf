package sched

import (
	"math/rand/v2"
	"testing"
)

func leadsTo(from, to *node, seen map[*node]bool) bool {
	seen[from] = true
	for _, e := range from.succs {
		if shareWindow(from, e.to) && !seen[e.to] && leadsTo(e.to, to, seen) {
			return true
		}
	}
	return from == to
}

func TestTheClosureAgreesWithASearch(t *testing.T) {
	const n, reach = window + 900, 300
	random := rand.New(rand.NewPCG(1, 2))
	g := &graph{store: make([]node, n+1)}
	for i := range g.store {
		g.store[i].number = int32(i)
	}
	for i := range n {
		g.nodes = append(g.nodes, &g.store[i])
		for range random.IntN(3) {
			g.link(&g.store[i], &g.store[min(i+1+random.IntN(reach), n)], order)
		}
	}
	answers := map[bool]int{}
	for range 4000 {
		a := g.nodes[random.IntN(n)]
		b := g.nodes[min(max(int(a.number)+random.IntN(2*reach)-reach, 0), n-1)]
		if !shareWindow(a, b) {
			continue
		}
		// An edge may lead upwards, and is refused only where it would close a cycle.
		cycle := leadsTo(b, a, map[*node]bool{})
		answers[cycle]++
		if g.constrain(a, b, artificial) == cycle {
			t.Fatalf("an edge from %d to %d: a search finds a way back: %v", a.number, b.number, cycle)
		}
	}
	if min(answers[true], answers[false]) < 50 {
		t.Errorf("the graph is too one-sided to test anything: %v", answers)
	}
}
