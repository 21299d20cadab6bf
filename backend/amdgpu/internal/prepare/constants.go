package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/internal/ir"
)

// foldIntrinsic gives the value of an intrinsic on a constant, or nil.
func foldIntrinsic(b *ir.Builder, in *ir.Instr) ir.Value {
	if len(in.CallArgs()) == 0 {
		return nil
	}
	c, _ := in.Args[0].(*ir.Const)
	if c == nil || c.Kind != ir.ConstInt && !c.IsUndef() {
		return nil
	}
	// each builds a number of which every group of bits is all ones if any in the matching group of c is.
	each := func(from, to int) ir.Value {
		var result uint64
		for i := range c.Ty.Bits / from {
			if c.Bits>>(i*from)&(1<<from-1) != 0 {
				result |= (1<<to - 1) << (i * to)
			}
		}
		return b.FromBits(in.Ty, result)
	}
	switch id := intrinsicOf(in); {
	case id == intrinsic.WaveReduceUmin || id == intrinsic.WaveReduceUmax:
		return c
	case c.IsUndef():
	case id == intrinsic.SWQM:
		return each(4, 4)
	case id == intrinsic.SQuadmask:
		return each(4, 1)
	case id == intrinsic.SBitreplicate:
		return each(1, 2)
	}
	return nil
}

// FoldIntrinsics is the pass fold-intrinsics, which in llc is part of early-cse.
func FoldIntrinsics(f *fn.Func) { f.IR.Rewrite(ir.OpCall.Only(), foldIntrinsic) }
