package translate

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// connect adds the edges out of block n, and guesses their odds; the layout of blocks follows from those.
func (tr *translator) connect(n int) {
	from := tr.f.IR.Blocks[n]
	switch succs := slices.Compact(slices.Clone(from.Succs())); {
	case len(succs) < 2 || tr.f.Options.OptLevel == 0:
		for _, to := range succs {
			tr.blockOf(from).AddSucc(tr.blockOf(to), mir.Unknown)
		}
	default:
		yes, no := tr.weights(n, from.Terminator())
		tr.blockOf(from).AddSucc(tr.blockOf(succs[0]), mir.Chance(yes, yes+no))
		tr.blockOf(from).AddSucc(tr.blockOf(succs[1]), mir.Chance(no, yes+no))
	}
}

// weights gives llc's odds for the two sides of the branch that ends block n.
func (tr *translator) weights(n int, branch *ir.Instr) (yes, no uint64) {
	stated := branch.Metadata.Get("prof")
	if stated.Const(1) != nil && stated.Const(2) != nil && stated.Const(1).Bits+stated.Const(2).Bits > 0 {
		return stated.Const(1).Bits, stated.Const(2).Bits
	}
	weight := func(to *ir.Block) uint64 {
		switch cycle := tr.outline.Cycles().Of(n); {
		case to.Terminator().Op == ir.OpUnreachable:
			return 0
		case cycle != nil && !cycle.Contains(tr.outline.Number(to)):
			return 1
		}
		return 31 // the guessed number of iterations
	}
	if yes, no = weight(branch.Blocks[0]), weight(branch.Blocks[1]); yes != no {
		return yes, no
	}
	if test, ok := branch.Args[0].(*ir.Instr); ok && (test.Op == ir.OpICmp || test.Op == ir.OpFCmp) {
		if likely, known := usually(test); known && likely {
			return 5, 3
		} else if known {
			return 3, 5
		}
	}
	return 1, 1
}

// usually guesses that two values differ, and that an integer is positive.
func usually(test *ir.Instr) (holds, known bool) {
	p := test.Pred
	if test.Op == ir.OpFCmp {
		return p != ir.FCmpUEQ, // llc goes by the result for a value and itself, which may be a NaN
			p == ir.FCmpOEQ || p == ir.FCmpUEQ || p == ir.FCmpONE || p == ir.FCmpUNE
	}
	equality := p == ir.ICmpEQ || p == ir.ICmpNE
	c, _ := test.Args[1].(*ir.Const)
	switch masked, _ := test.Args[0].(*ir.Instr); {
	case test.Args[0].Type().IsPointer():
		return p == ir.ICmpNE, equality
	case c == nil || c.Kind != ir.ConstInt, masked != nil && masked.Op == ir.OpAnd && isSingleBit(masked.Args[1]):
		return false, false
	case c.Int64() == 0:
		return p == ir.ICmpNE || p == ir.ICmpSGT, equality || p == ir.ICmpSGT || p == ir.ICmpSLT
	case c.Int64() == -1:
		return p != ir.ICmpEQ, equality || p == ir.ICmpSGT
	}
	return false, c.Int64() == 1 && p == ir.ICmpSLT
}

func isSingleBit(v ir.Value) bool {
	c, ok := v.(*ir.Const)
	return ok && c.Kind == ir.ConstInt && c.Bits != 0 && c.Bits&(c.Bits-1) == 0
}
