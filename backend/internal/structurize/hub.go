package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

type edge struct{ from, to *ir.Block }

// edgesFrom lists, in order, the edges whose ends pass the two tests.
func (g *graph) edgesFrom(from, to func(*ir.Block) bool) []edge {
	var edges []edge
	for _, b := range g.order {
		for _, succ := range b.Succs() {
			if from(b) && to(succ) {
				edges = append(edges, edge{b, succ})
			}
		}
	}
	return edges
}

// hub leads the edges to a new block, and from there through a chain of tests to where they went: first to the block
// first, if it is given, and then to the others in order. It gives the new block.
func (g *graph) hub(edges []edge, first *ir.Block) *ir.Block {
	var sources, targets []*ir.Block
	for _, b := range g.order {
		if slices.ContainsFunc(edges, func(e edge) bool { return e.from == b }) {
			sources = append(sources, b)
		}
		if b == first {
			targets = slices.Insert(targets, 0, b)
		} else if slices.ContainsFunc(edges, func(e edge) bool { return e.to == b }) {
			targets = append(targets, b)
		}
	}
	f, m := g.f, g.f.Module
	var next *ir.Block
	if last := g.numbers[sources[len(sources)-1]] + 1; last < len(f.Blocks) {
		next = f.Blocks[last]
	}
	hub := f.NewBlock("Flow", next)
	at := hub
	for i, to := range targets {
		for _, phi := range to.Phis() {
			carried := hub.NewPhi(phi.Ty)
			for _, from := range sources {
				if slices.Contains(edges, edge{from, to}) {
					carried.AddIncoming(phi.Incoming(from), from)
					phi.RemoveIncoming(from)
				} else {
					carried.AddIncoming(m.Poison(phi.Ty), from)
				}
			}
			phi.AddIncoming(carried, at)
		}
		switch left := len(targets) - i; {
		case len(targets) == 1:
			ir.AtEnd(at).Branch(nil, to)
		case left == 2:
			ir.AtEnd(at).Branch(guard(hub, to, sources, edges), to, targets[i+1])
		case left > 2:
			further := f.NewBlock("Flow", next)
			ir.AtEnd(at).Branch(guard(hub, to, sources, edges), to, further)
			at = further
		}
	}
	for _, e := range edges {
		branch := e.from.Terminator()
		if branch.Blocks[slices.Index(branch.Blocks, e.to)] = hub; len(branch.Blocks) == 2 && branch.Blocks[0] == branch.Blocks[1] {
			branch.Args, branch.Blocks = nil, branch.Blocks[:1]
		}
	}
	return hub
}

// guard builds the phi that says whether control was on its way to a block.
func guard(hub, to *ir.Block, sources []*ir.Block, edges []edge) ir.Value {
	m, phi := hub.Func.Module, hub.NewPhi(ir.I1)
	for _, from := range sources {
		branch := from.Terminator()
		switch both := len(branch.Blocks) == 2 && slices.Contains(edges, edge{from, branch.Blocks[0]}) && slices.Contains(edges, edge{from, branch.Blocks[1]}); {
		case !slices.Contains(edges, edge{from, to}):
			phi.AddIncoming(m.Int(ir.I1, 0), from)
		case !both:
			phi.AddIncoming(m.Int(ir.I1, 1), from)
		case branch.Blocks[0] == to:
			phi.AddIncoming(branch.Args[0], from)
		default:
			phi.AddIncoming(negation(branch, false), from)
		}
	}
	return phi
}

// repairDominance leads each value through phis to the uses that its definition no longer dominates. On the new paths
// the use is never reached with it, so there it is poison.
func repairDominance(g *graph) {
	preds := g.f.Preds()
	type place struct {
		def   *ir.Instr
		block *ir.Block
	}
	phis := map[place]ir.Value{}
	var reaching func(def *ir.Instr, b, top *ir.Block) ir.Value
	reaching = func(def *ir.Instr, b, top *ir.Block) ir.Value {
		switch {
		case g.dominates(def.Block, b):
			return def
		case b == top || !g.dominates(top, b):
			return g.f.Module.Poison(def.Ty)
		case len(preds[b]) == 1:
			return reaching(def, preds[b][0], top)
		case phis[place{def, b}] == nil:
			phi := b.NewPhi(def.Ty)
			phis[place{def, b}] = phi
			for _, pred := range preds[b] {
				phi.AddIncoming(reaching(def, pred, top), pred)
			}
		}
		return phis[place{def, b}]
	}
	uses := g.f.Uses()
	at := func(use ir.Use) *ir.Block {
		if use.User.Op == ir.OpPhi {
			return use.User.Blocks[use.Index]
		}
		return use.User.Block
	}
	for _, def := range g.f.Instrs() {
		top := g.numbers[def.Block]
		for _, use := range uses[def] {
			top = g.dominators.Common(top, g.numbers[at(use)])
		}
		for _, use := range uses[def] {
			use.User.Args[use.Index] = reaching(def, at(use), g.f.Blocks[top])
		}
	}
}
