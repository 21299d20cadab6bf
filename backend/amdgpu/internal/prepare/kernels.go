package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// segmentAlign is the alignment of a kernel's argument segment.
const segmentAlign = 16

// LowerKernelArguments is the pass amdgpu-lower-kernel-arguments. It loads a kernel's parameters in the IR, where
// neighbouring loads can merge.
func LowerKernelArguments(f *fn.Func) {
	source := f.IR
	info := f.FI
	m := f.Module
	if !fn.IsKernel(source.CallConv) || len(source.Params) == 0 || !info.Switches.LowerKernelArguments {
		return
	}
	offsets, size := fn.KernArgLayout(f.Function), fn.KernArgOffset(info.Subtarget)+info.KernArgSize
	if implicit := fn.ImplicitArgBytes(f.Function); implicit > 0 {
		size = fn.ImplicitArgOffset(f.Function) + implicit
	}
	if size == 0 {
		return
	}
	first := slices.IndexFunc(source.Blocks[0].Instrs, func(in *ir.Instr) bool {
		return in.Op != ir.OpAlloca || !isConstant(in.Args[0])
	})
	b := ir.Before(source.Blocks[0].Instrs[first])
	used := source.UsedParams()
	loaded := ir.NewTable[ir.Value](source)
	segment := b.Call("llvm.amdgcn.kernarg.segment.ptr", m.PointerType(addrspace.Constant))
	segment.Name = source.Name + ".kernarg.segment"
	segment.Call.ResultAttrs = ir.Attrs{{Name: "align", Int: uint64(max(segmentAlign, info.KernArgAlign))},
		{Name: "dereferenceable", Int: uint64(size+3) &^ 3}}
	for i, p := range source.Params {
		space := -1
		if p.Ty.IsPointer() {
			space = p.Ty.AddrSpace
		}
		// A load would lose noalias, and the knowledge that a local pointer is not negative.
		lossy := p.Attrs.Has("noalias") && space != addrspace.BufferFat ||
			p.Attrs.Has("inreg") && space != addrspace.BufferFat || // llc means to preload these, but not in GlobalISel
			(space == addrspace.Local || space == addrspace.Region) && !info.Subtarget.Has(subtarget.UsableDSOffset)
		if used[p.Index] && (p.Attrs.Has("byref") || !lossy) {
			loaded.Set(p, loadArgument(b, segment, p, offsets[i]))
		}
	}
	source.ReplaceAll(loaded)
}

func loadArgument(b *ir.Builder, segment ir.Value, p *ir.Param, offset int) ir.Value {
	named := func(suffix string, in *ir.Instr) *ir.Instr {
		p.Func.GiveName(in, p.Name+suffix)
		return in
	}
	address := func(suffix string, offset int) ir.Value {
		gep := b.Op(ir.OpGetElementPtr, segment.Type(), segment, b.Int(ir.I64, int64(offset)))
		gep.Elem, gep.Flags = ir.I8, ir.InBounds|ir.NUSW
		return named(suffix, gep)
	}
	load := func(t *ir.Type, suffix string, offset int) *ir.Instr {
		in := b.Op(ir.OpLoad, t, address(suffix, offset))
		in.Align = mir.CommonAlign(segmentAlign, int64(offset))
		mark(in, "invariant.load")
		return in
	}
	switch t, bits := p.Ty, b.Layout.Bits(p.Ty); {
	case p.Attrs.Has("byref"):
		return b.Cast(ir.OpAddrSpaceCast, t, address(".byval.kernarg.offset", offset))
	case bits < 32 && !t.IsAggregate():
		// Scalar loads read whole words.
		var word ir.Value = load(ir.I32, ".kernarg.offset.align.down", offset&^3)
		if offset%4 != 0 {
			word = b.Binary(ir.OpLShr, word, b.Int(ir.I32, int64(offset%4*8)))
		}
		return b.Cast(ir.OpBitCast, t, b.Op(ir.OpTrunc, b.IntType(bits), word))
	case t.IsVector() && t.Len == 3:
		four := load(b.VectorType(4, t.Elem), ".kernarg.offset", offset)
		return named(".load", b.Add(&ir.Instr{
			Op: ir.OpShuffleVector, Ty: t, Args: []ir.Value{four, b.Poison(four.Ty)}, Indices: []int{0, 1, 2},
		}))
	default:
		return named(".load", load(t, ".kernarg.offset", offset))
	}
}

func isConstant(v ir.Value) bool {
	_, ok := v.(*ir.Const)
	return ok
}
