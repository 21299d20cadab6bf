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
	for _, n := range graph.ReversePostOrder() {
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
		enterThroughOne(f, entries)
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

// enterThroughOne leads all edges to the entries to a new block, and from there through a chain of tests.
func enterThroughOne(f *ir.Function, entries []*ir.Block) {
	r := newRouter(f, entries)
	isEntry := func(b *ir.Block) bool { return slices.Contains(entries, b) }
	var in []edge
	for _, b := range f.Blocks {
		switch succs := b.Succs(); {
		case !slices.ContainsFunc(succs, isEntry):
		case len(succs) == 1 || isEntry(succs[0]) && isEntry(succs[1]):
			in = append(in, r.leave(b))
		case isEntry(succs[0]):
			in = append(in, edge{from: b, side: onTrue, routes: []route{r.route(b, succs[0], always)}})
		default:
			in = append(in, edge{from: b, side: onFalse, routes: []route{r.route(b, succs[1], always)}})
		}
	}
	rest := r.merge("irr.guard", in)
	for _, entry := range entries[:len(entries)-1] {
		if rest.side != whole {
			rest = r.merge("irr.guard", []edge{rest})
		}
		var taken edge
		taken, rest = r.split(rest, entry)
		r.connect(taken, entry)
	}
	r.connect(rest, entries[len(entries)-1])
}

// giveLoopsAnExit gives each endless loop a way out that is never taken.
func giveLoopsAnExit(f *ir.Function) {
	cycles := f.Graph().Cycles()
	for n, header := range slices.Clone(f.Blocks) {
		c := cycles.Of(n)
		if c == nil || c.Header != n || c.Parent != nil || len(c.Exits()) > 0 {
			continue
		}
		body := f.SplitBefore(header.Instrs[len(header.Phis())], "TransitionBlock")
		end := f.NewBlock("DummyReturnBlock", nil)
		ir.AtEnd(end).Op(ir.OpUnreachable, ir.Void)
		ir.AtEnd(header).Branch(f.Module.Bool(true), body, end)
	}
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
		switch {
		case t == ir.Void:
		case last.Op == ir.OpRet:
			exit.Instrs[0].AddIncoming(last.Args[0], b)
		default:
			exit.Instrs[0].AddIncoming(f.Module.Poison(t), b)
		}
		last.Op = ir.OpBr
		last.Args = nil
		last.Blocks = []*ir.Block{exit}
	}
}

// repairDominance leads each value through phis to the uses that its definition no longer dominates. On the new paths
// the use is never reached with it, so there it is poison.
func repairDominance(f *ir.Function) {
	graph := f.Graph()
	numbers := f.BlockNumbers()
	uses := f.Uses()
	dominators := graph.Dominators()
	place := func(use ir.Use) int { return numbers[use.Block()] }
	for _, def := range f.Instrs() {
		home := numbers[def.Block]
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
