package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
)

// dropNeedlessConditions turns a branch with the same block on both sides into a jump.
func dropNeedlessConditions(f *ir.Function) {
	for _, b := range f.Blocks {
		branch := b.Terminator()
		if len(branch.Blocks) != 2 || branch.Blocks[0] != branch.Blocks[1] {
			continue
		}
		branch.Args, branch.Blocks = nil, branch.Blocks[:1]
		for _, phi := range branch.Blocks[0].Phis() {
			v := phi.Incoming(b)
			phi.RemoveIncoming(b)
			phi.AddIncoming(v, b)
		}
	}
}

// giveLoopsOneEntry gives each outermost cycle with several entries a new header, through which all edges to those
// entries go, and reports whether there was one. The cycles within it then have fewer blocks, so repeating this ends.
func giveLoopsOneEntry(f *ir.Function) bool {
	graph, blocks := f.Graph(), slices.Clone(f.Blocks)
	cycles := graph.Cycles()
	changed := false
	for _, n := range graph.Order() {
		c := cycles.Of(n)
		if c == nil || c.Header != n || !c.Irreducible || inIrreducible(c) {
			continue
		}
		var entries []*ir.Block
		for _, b := range c.Blocks {
			if slices.ContainsFunc(graph.Preds[b], func(pred int) bool { return !c.Contains(pred) }) {
				entries = append(entries, blocks[b])
			}
		}
		passThroughOne(f, "irr.guard", slices.Clone(f.Blocks), entries)
		changed = true
	}
	return changed
}

func inIrreducible(c *flow.Cycle) bool {
	for outer := c.Parent; outer != nil; outer = outer.Parent {
		if outer.Irreducible {
			return true
		}
	}
	return false
}

// giveLoopsOneExit leads all edges out of each loop to one block, outer loops first.
func giveLoopsOneExit(f *ir.Function) {
	for depth, deeper := 1, true; deeper; depth++ {
		shape := f.Shape()
		rank := ranks(shape)
		downwards := func(a, b int) int { return rank[a] - rank[b] }
		deeper = false
		for _, loop := range shape.Loops() {
			deeper = deeper || loop.Depth() > depth
			if loop.Depth() != depth || len(loop.Exits()) < 2 {
				continue
			}
			var blocks, exits []*ir.Block
			for _, n := range slices.SortedFunc(slices.Values(loop.Blocks), downwards) {
				b := shape.Blocks[n]
				blocks = append(blocks, b)
				for _, to := range b.Succs() {
					if !loop.Contains(shape.Number(to)) && !slices.Contains(exits, to) {
						exits = append(exits, to)
					}
				}
			}
			passThroughOne(f, "loop.exit.guard", blocks, exits)
		}
	}
}

// passThroughOne leads the edges from some blocks to the targets to a new block, and from there through a chain of
// tests.
func passThroughOne(f *ir.Function, name string, from, targets []*ir.Block) {
	sources := map[*ir.Block]bool{}
	for _, b := range from {
		sources[b] = true
	}
	r := newRouter(f, targets, func(b *ir.Block) bool { return sources[b] })
	isTarget := func(b *ir.Block) bool { return slices.Contains(targets, b) }
	var in []edge
	for _, b := range from {
		switch succs := b.Succs(); {
		case !slices.ContainsFunc(succs, isTarget):
		case len(succs) == 1 || isTarget(succs[0]) && isTarget(succs[1]):
			in = append(in, r.leave(b))
		case isTarget(succs[0]):
			in = append(in, edge{from: b, side: onTrue, routes: []route{r.route(b, succs[0], always)}})
		default:
			in = append(in, edge{from: b, side: onFalse, routes: []route{r.route(b, succs[1], always)}})
		}
	}
	for _, target := range targets[:len(targets)-1] {
		taken, rest := r.split(r.merge(f.NewBlock(name, nil), in), target)
		r.connect(taken, target)
		in = []edge{rest}
	}
	r.connect(in[0], targets[len(targets)-1])
}

// ranks gives each block's place in the reverse post-order.
func ranks(shape *ir.Shape) []int {
	rank := make([]int, len(shape.Blocks))
	for i, n := range shape.Order() {
		rank[n] = i
	}
	return rank
}

// repairDominance leads each value through phis to the uses that its definition no longer dominates. On the new paths
// the use is never reached with it, so there it is poison.
func repairDominance(f *ir.Function) {
	graph := f.Outline()
	dominators := graph.Dominators()
	place := func(use ir.Use) int { return graph.Number(use.Block()) }
	uses := f.UsesWhere(func(def *ir.Instr, use ir.Use) bool {
		return def.Block != use.Block() && !dominators.Dominates(graph.Number(def.Block), place(use))
	})
	if uses.IsEmpty() {
		return
	}
	for _, def := range f.Instrs() {
		home := graph.Number(def.Block)
		top := home
		for _, use := range uses.Of(def) {
			top = dominators.Common(top, place(use))
		}
		if top == home {
			continue
		}
		phis := map[int]*ir.Instr{}
		var reaching func(b int) ir.Value
		reaching = func(b int) ir.Value {
			switch {
			case dominators.Dominates(home, b):
				return def
			case b == top || !dominators.Dominates(top, b):
				return f.Module.Poison(def.Ty)
			case !dominators.Dominates(dominators.Parent[b], home):
				// The definition does not lie between b and its dominator.
				return reaching(dominators.Parent[b])
			case len(graph.Preds[b]) == 1:
				return reaching(graph.Preds[b][0])
			case phis[b] == nil:
				phis[b] = f.Blocks[b].NewPhi(def.Ty)
				for _, pred := range graph.Preds[b] {
					phis[b].AddIncoming(reaching(pred), f.Blocks[pred])
				}
			}
			return phis[b]
		}
		for _, use := range uses.Of(def) {
			use.User.Args[use.Index] = reaching(place(use))
		}
	}
}
