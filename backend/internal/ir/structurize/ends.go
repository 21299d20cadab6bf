package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// GiveLoopsAnExit gives each endless loop a way out that is never taken.
func GiveLoopsAnExit(f *ir.Function) {
	graph, blocks := f.Graph(), slices.Clone(f.Blocks)
	cycles := graph.Cycles()
	var end *ir.Block
	done := map[int]bool{}
	for _, n := range slices.Backward(graph.Order()) {
		c := cycles.Of(n)
		for c != nil && c.Parent != nil {
			c = c.Parent
		}
		if c == nil || graph.Reverse().Dominators().Reachable(n) || done[c.Header] {
			continue
		}
		done[c.Header] = true
		if len(c.Exits()) > 0 {
			continue
		}
		if end == nil {
			end = f.NewBlock("DummyReturnBlock", nil)
			returnPoison(ir.AtEnd(end))
		}
		last, branch := blocks[n], blocks[n].Terminator()
		if len(branch.Blocks) == 1 {
			branch.Args, branch.Blocks = []ir.Value{f.Module.Bool(true)}, append(branch.Blocks, end)
		} else {
			rest := f.SplitBefore(branch, "TransitionBlock")
			ir.AtEnd(last).Branch(f.Module.Bool(true), rest, end)
		}
	}
}

func returnPoison(b *ir.Builder) {
	ret := b.Op(ir.OpRet, ir.Void)
	if t := b.Block.Func.Sig.Elem; t != ir.Void {
		ret.Args = []ir.Value{b.Poison(t)}
	}
}

func endingIn(f *ir.Function, op ir.Opcode) []*ir.Block {
	return slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return b.Terminator().Op != op })
}

func jumpInstead(last *ir.Instr, to *ir.Block) { last.Become(ir.OpBr, nil, to) }

// UnifyEnds leaves the function with one block that has no successor, and gives those that now jump to a new return.
// Where "unreachable" becomes such a jump, mark builds what stands before it.
func UnifyEnds(f *ir.Function, mark func(*ir.Builder)) []*ir.Block {
	stuck := endingIn(f, ir.OpUnreachable)
	if len(stuck) > 1 {
		one := f.NewBlock("UnifiedUnreachableBlock", nil)
		ir.AtEnd(one).Op(ir.OpUnreachable, ir.Void)
		for _, b := range stuck {
			jumpInstead(b.Terminator(), one)
		}
		stuck = []*ir.Block{one}
	}
	returns := endingIn(f, ir.OpRet)
	if len(stuck) > 0 && len(returns) > 0 {
		stuck[0].Terminator().Remove()
		mark(ir.AtEnd(stuck[0]))
		returnPoison(ir.AtEnd(stuck[0]))
		returns = append(returns, stuck[0])
	}
	if len(returns) < 2 {
		return nil
	}
	exit, t := f.NewBlock("UnifiedReturnBlock", nil), f.Sig.Elem
	ret := ir.AtEnd(exit).Op(ir.OpRet, ir.Void)
	if t != ir.Void {
		phi := exit.NewPhi(t)
		for _, b := range returns {
			phi.AddIncoming(b.Terminator().Args[0], b)
		}
		ret.Args = []ir.Value{phi}
	}
	for _, b := range returns {
		jumpInstead(b.Terminator(), exit)
	}
	return returns
}
