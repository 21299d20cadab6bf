package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
)

// Late is the pass amdgpu-late-codegenprepare.
func Late(f *fn.Func) {
	widenLoads(f)
	narrowest := 32
	if f.M.Gen >= subtarget.GFX8 {
		narrowest = 16
	}
	iropt.PackVectors(f.IR, narrowest)
}

// widenLoads turns a uniform load of part of a constant word into one of the word, which the scalar unit can do.
func widenLoads(f *fn.Func) {
	layout := f.Module.Layout
	isPart := func(in *ir.Instr) bool {
		if in.Align >= 4 || in.Ty.IsAggregate() || in.Flags.Has(ir.Volatile) ||
			in.Ordering != ir.NotAtomic || !addrspace.IsConstant(in.Args[0].Type().AddrSpace) {
			return false
		}
		base, _ := layout.Base(in.Args[0])
		_, align := layout.Extent(base)
		return align >= 4 && layout.StoreSize(in.Ty) < 4 && in.Align >= layout.Align(in.Ty)
	}
	if f.M.Has(subtarget.ScalarSubwordLoads) || !f.IR.Any(ir.OpLoad.Only(), isPart) {
		return
	}
	varies := divergent(f)
	f.IR.Rewrite(ir.OpLoad.Only(), func(b *ir.Builder, in *ir.Instr) ir.Value {
		if !isPart(in) || varies.Get(in) {
			return nil
		}
		base, offset := layout.Base(in.Args[0])
		if offset%4 == 0 {
			in.Align = 4
			return nil
		}
		word := b.Load(ir.I32, b.Offset(base, b.Int(b.IndexType(base.Type()), offset&^3)), 4)
		word.Metadata = slices.DeleteFunc(in.Metadata, func(a ir.Attachment) bool { return a.Kind == "range" })
		part := b.Cast(ir.OpTrunc, b.IntType(layout.Bits(in.Ty)), b.BinaryInt(ir.OpLShr, word, 8*(offset&3)))
		return b.Cast(ir.OpBitCast, in.Ty, part)
	})
}
