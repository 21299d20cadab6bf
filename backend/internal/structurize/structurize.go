// Package structurize reshapes a function's control flow so that a wave can follow it with an execution mask.
//
// Afterwards there is one return, and every two-way branch is one of
//
//	br %c, %then, %join      %then starts a region that only this branch enters and that leaves only to %join,
//	                         which nothing else leads to
//	br %c, %exit, %header    the only way out of a loop, and the only way back; nothing else leads to %exit
//
// The one tool is the hub: a set of edges is led to a new block, where boolean phis remember which way each was going.
// A hub gathers the exits and back edges of each loop, and then the edges that leave the first side of each branch,
// from the entry down. An if-else thus becomes two ifs:
//
//	br %c, A, B      br !%c, B, Flow
//	A: br J          B: br Flow
//	B: br J          Flow: %a = phi [true, entry], [false, B]; br %a, A, J
//
// The graph must be reducible, without unreachable blocks or switches.
package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/flow"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// graph is a snapshot of the control flow.
type graph struct {
	f          *ir.Function
	numbers    map[*ir.Block]int
	order      []*ir.Block
	edges      *flow.Graph
	dominators *flow.Dominators
}

func snapshot(f *ir.Function) *graph {
	g := &graph{f: f, numbers: f.BlockNumbers(), edges: f.Graph()}
	g.dominators = g.edges.Dominators()
	for _, n := range g.edges.ReversePostOrder() {
		g.order = append(g.order, f.Blocks[n])
	}
	return g
}

func (g *graph) dominates(a, b *ir.Block) bool {
	return g.dominators.Dominates(g.numbers[a], g.numbers[b])
}

// forwardPreds counts the edges into b that are no back edges, and tells whether there are others.
func (g *graph) forwardPreds(b *ir.Block) (n int, isHeader bool) {
	for _, pred := range g.edges.Preds[g.numbers[b]] {
		if g.dominators.Dominates(g.numbers[b], pred) {
			isHeader = true
		} else {
			n++
		}
	}
	return n, isHeader
}

// Possible reports whether Run can handle f: it has only natural loops, each with a way out, and only plain branches.
func Possible(f *ir.Function) bool {
	cycles := f.Graph().Cycles()
	for n, b := range f.Blocks {
		if c := cycles.Of(n); c != nil && c.Header == n && (c.Irreducible || len(c.Exits()) == 0) {
			return false
		}
		if op := b.Terminator().Op; op != ir.OpBr && op != ir.OpRet && op != ir.OpUnreachable {
			return false
		}
	}
	return true
}

// Run reshapes f.
func Run(f *ir.Function) {
	for _, b := range f.Blocks {
		if t := b.Terminator(); len(t.Blocks) == 2 && t.Blocks[0] == t.Blocks[1] {
			t.Args, t.Blocks = nil, t.Blocks[:1]
		}
	}
	unifyReturns(f)
	done := map[*ir.Block]bool{}
	for shapeLoop(snapshot(f), done) {
	}
	for shapeBranch(snapshot(f), done) {
	}
	repairDominance(snapshot(f))
}

func unifyReturns(f *ir.Function) {
	ends := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return len(b.Succs()) > 0 })
	if len(ends) < 2 {
		return
	}
	exit, t := f.NewBlock("UnifiedReturnBlock", nil), f.Sig.Elem
	ret := ir.AtEnd(exit).Op(ir.OpRet, ir.Void)
	if t != ir.Void {
		ret.Args = []ir.Value{exit.NewPhi(t)}
	}
	for _, b := range ends {
		last := b.Terminator()
		if t != ir.Void {
			exit.Instrs[0].AddIncoming(append(last.Args, f.Module.Poison(t))[0], b)
		}
		last.Op, last.Args, last.Blocks = ir.OpBr, nil, []*ir.Block{exit}
	}
}

// shapeLoop gives the innermost loop that lacks one its single latch, which it marks done, or reports false.
func shapeLoop(g *graph, done map[*ir.Block]bool) bool {
	cycles := g.edges.Cycles()
	for _, header := range slices.Backward(g.order) {
		c := cycles.Of(g.numbers[header])
		if c == nil || c.Header != g.numbers[header] {
			continue
		}
		inside := func(b *ir.Block) bool { return c.Contains(g.numbers[b]) }
		edges := g.edgesFrom(inside, func(to *ir.Block) bool { return to == header || !inside(to) })
		latch := edges[0].from
		if len(edges) != 2 || edges[1].from != latch {
			latch = g.hub(edges, header)
		} else if done[latch] {
			continue
		}
		if done[latch] = true; latch.Terminator().Blocks[0] == header {
			invert(latch)
		}
		g = snapshot(g.f)
		exit := latch.Terminator().Blocks[0]
		if n, isHeader := g.forwardPreds(exit); n > 1 || isHeader {
			g.hub([]edge{{latch, exit}}, nil)
		}
		return true
	}
	return false
}

// shapeBranch gives the first branch that is not done its region and join, or reports false.
func shapeBranch(g *graph, done map[*ir.Block]bool) bool {
	i := slices.IndexFunc(g.order, func(b *ir.Block) bool { return len(b.Succs()) == 2 && !done[b] })
	if i < 0 {
		return false
	}
	b := g.order[i]
	done[b] = true
	// The side that comes first in the order is entered by this branch alone.
	if succs := b.Succs(); slices.Index(g.order, succs[1]) < slices.Index(g.order, succs[0]) {
		invert(b)
	}
	then, other := b.Succs()[0], b.Succs()[1]
	inside := func(block *ir.Block) bool { return g.dominates(then, block) }
	edges := append([]edge{{b, other}}, g.edgesFrom(inside, func(to *ir.Block) bool { return !inside(to) })...)
	if n, isHeader := g.forwardPreds(other); isHeader || n != len(edges) || slices.ContainsFunc(edges, func(e edge) bool { return e.to != other }) {
		g.hub(edges, nil)
	}
	return true
}

// invert swaps the sides of a branch.
func invert(b *ir.Block) {
	branch := b.Terminator()
	slices.Reverse(branch.Blocks)
	branch.Args[0] = negation(branch, len(b.Func.Uses()[branch.Args[0]]) == 1)
}

// negation gives the opposite of a branch's condition. If the branch is its only user, the condition may be changed.
func negation(branch *ir.Instr, only bool) ir.Value {
	b := ir.Before(branch)
	isFlag := func(v ir.Value) bool { return v == b.Int(ir.I1, 0) || v == b.Int(ir.I1, 1) }
	switch c, _ := branch.Args[0].(*ir.Instr); {
	case c == nil:
	case c.Op == ir.OpXor && c.Args[1] == b.Int(ir.I1, 1):
		return c.Args[0]
	case only && (c.Op == ir.OpICmp || c.Op == ir.OpFCmp):
		c.Pred = ir.Predicate(mir.Predicate(c.Pred).Inverse())
		return c
	case only && c.Op == ir.OpPhi && !slices.ContainsFunc(c.Args, func(v ir.Value) bool { return !isFlag(v) }):
		for i, v := range c.Args {
			c.Args[i] = b.Int(ir.I1, int64(v.(*ir.Const).Bits^1))
		}
		return c
	}
	return b.Binary(ir.OpXor, branch.Args[0], b.Int(ir.I1, 1))
}
