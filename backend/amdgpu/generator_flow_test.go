package amdgpu_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
)

// earlyReturn stands for a return until the function's type is known.
const earlyReturn = "  ret"

// randomTangle returns a function with any control flow.
func randomTangle(seed uint64) string {
	return generate(seed, func(g *generator) {
		g.steps(g.IntN(3))
		g.tangle()
	})
}

// A node is a block of a random graph.
type node struct {
	name  string
	succs []int
	// phis holds the type of each phi, and inputs its text so far. The first counts the back edges still allowed.
	phis   []irType
	inputs [][]string
	scope  []*value
	lines  []string
}

// tangle writes any control flow: switches, several returns, unreachable, loops with several entries and exits, and
// endless ones that are never entered. The blocks stand in any order.
func (g *generator) tangle() {
	nodes, graph := g.graph(pick(g, 3, 4, 5, 6, 8, 12, 20))
	dominators := graph.Dominators()
	g.line("br label %%%s", nodes[0].name)
	before := g.body
	for i, n := range nodes {
		fuel := "3"
		if i > 0 {
			fuel = fmt.Sprintf("%%%s.0", n.name)
			g.scope = slices.Clone(nodes[dominators.Parent[i]].scope)
		}
		outer := len(g.scope)
		for k, t := range n.phis[min(1, len(n.phis)):] {
			g.scope = append(g.scope, &value{name: fmt.Sprintf("%%%s.%d", n.name, k+1), t: t})
		}
		g.body = slices.Clone(before)
		g.steps(g.IntN(2))
		if g.oneIn(2) {
			g.store(i32, fmt.Sprint(i))
		}
		if i < len(nodes)-1 {
			g.end(nodes, i, fuel, outer)
		}
		n.scope = g.scope
		// A step may have put an alloca into the entry block.
		start := slices.Index(g.body, before[len(before)-1]) + 1
		before, n.lines = g.body[:start:start], g.body[start:]
	}
	g.body = before
	last := len(nodes) - 1
	for _, i := range append(g.Perm(last), last) {
		n := nodes[i]
		g.label(n.name)
		for k, t := range n.phis {
			g.line("%%%s.%d = phi %s %s", n.name, k, t, strings.Join(n.inputs[k], ", "))
		}
		g.body = append(g.body, n.lines...)
	}
}

// graph chooses the edges. Each block can be reached by forward edges, and only a second successor leads back.
func (g *generator) graph(size int) ([]*node, *flow.Graph) {
	nodes := make([]*node, size)
	for i := range nodes {
		n := &node{name: g.name("b")}
		nodes[i] = n
		if i == 0 {
			continue
		}
		n.phis = []irType{i32}
		for range g.IntN(3) {
			n.phis = append(n.phis, pick(g, i32, i32, i1, i1, f32, i64, i16))
		}
		n.inputs = make([][]string, len(n.phis))
		from := nodes[max(0, i-1-g.IntN(3))]
		from.succs = append(from.succs, i)
	}
	graph := flow.NewGraph(size, 0)
	for i, n := range nodes[:size-1] {
		forward := func() int { return i + 1 + g.IntN(min(size-1-i, pick(g, 2, size))) }
		if len(n.succs) == 0 && !g.oneIn(5) {
			n.succs = append(n.succs, forward())
		}
		switch kind := g.IntN(8); {
		case len(n.succs) == 0:
		case kind < 2 && i > 0 && len(n.succs) == 1:
			n.succs = append(n.succs, 1+g.IntN(i))
		case kind < 5:
			n.succs = append(n.succs, forward())
		case kind == 5:
			n.succs = append(n.succs, forward(), forward(), forward())
		}
		for _, to := range n.succs {
			graph.AddEdge(i, to)
		}
	}
	return nodes, graph
}

// end writes the inputs of the phis behind a block, and its terminator. The block's own values start at outer.
func (g *generator) end(nodes []*node, i int, fuel string, outer int) {
	n, from := nodes[i], nodes[i].name
	if g.oneIn(12) {
		from = g.deadEnd()
	}
	loops := len(n.succs) == 2 && n.succs[1] <= i
	if loops {
		fuel = g.temp(i32, "add i32 %s, -1", fuel)
	}
	chosen := map[int][]string{}
	for _, to := range n.succs {
		if chosen[to] == nil {
			chosen[to] = []string{fuel}
			for _, t := range nodes[to].phis[1:] {
				chosen[to] = append(chosen[to], g.operand(t))
			}
		}
		for k, v := range chosen[to] {
			nodes[to].inputs[k] = append(nodes[to].inputs[k], fmt.Sprintf("[ %s, %%%s ]", v, from))
		}
	}
	terminator := g.terminator(nodes, n.succs, loops, fuel)
	for _, v := range g.scope[outer:] {
		if !v.used && g.oneIn(2) {
			v.used = true
			g.store(v.t, v.name)
		}
	}
	g.body = append(g.body, terminator)
}

func (g *generator) terminator(nodes []*node, succs []int, loops bool, fuel string) string {
	label := func(i int) string { return "label %" + nodes[succs[i]].name }
	switch len(succs) {
	case 0:
		return earlyReturn
	case 1:
		return "  br " + label(0)
	case 2:
		condition := g.condition()
		if loops {
			condition = g.temp(i1, "or i1 %s, %s", condition, g.temp(i1, "icmp slt i32 %s, 0", fuel))
			if g.oneIn(2) {
				return fmt.Sprintf("  br i1 %s, %s, %s", g.temp(i1, "xor i1 %s, true", condition), label(1), label(0))
			}
		}
		return fmt.Sprintf("  br i1 %s, %s, %s", condition, label(0), label(1))
	}
	cases := ""
	for i, key := range g.Perm(8)[:len(succs)-1] {
		cases += fmt.Sprintf(" i32 %d, %s", key, label(i+1))
	}
	return fmt.Sprintf("  switch i32 %s, %s [%s ]", g.temp(i32, "and i32 %s, 7", g.variable(i32)), label(0), cases)
}

// condition gives one that goes both ways often.
func (g *generator) condition() string {
	switch g.IntN(4) {
	case 0:
		return g.variable(i1)
	case 1:
		return g.compare(pick(g, i32, f32, i64, i16))
	}
	bit := g.temp(i32, "and i32 %s, %d", g.variable(i32), 1<<g.IntN(3))
	return g.temp(i1, "icmp %s i32 %s, 0", g.word("eq ne"), bit)
}

// deadEnd writes a branch that is never taken, to unreachable or to an endless loop, and gives the block behind it.
func (g *generator) deadEnd() string {
	x := g.variable(i32)
	dead := g.name("dead")
	alive := g.name("alive")
	square := g.temp(i32, "mul i32 %s, %[1]s", x)
	g.line("br i1 %s, label %%%s, label %%%s", g.temp(i1, "icmp eq i32 %s, 2", square), dead, alive)
	g.label(dead)
	g.line("store volatile i32 0, ptr addrspace(1) %%out")
	g.line("%s", pick(g, "unreachable", "br label %"+dead))
	g.label(alive)
	return alive
}
