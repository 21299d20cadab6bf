package prepare

import (
	"maps"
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
	uses := source.Uses()
	loaded := map[ir.Value]ir.Value{}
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
		lossy := p.Attrs.Has("noalias") ||
			(space == addrspace.Local || space == addrspace.Region) && !info.Subtarget.Has(subtarget.UsableDSOffset)
		if len(uses[p]) > 0 && (p.Attrs.Has("byref") || !lossy) {
			loaded[p] = loadArgument(b, segment, p, offsets[i])
		}
	}
	source.Replace(loaded)
}

func loadArgument(b *ir.Builder, segment ir.Value, p *ir.Param, offset int) ir.Value {
	named := func(suffix string, in *ir.Instr) *ir.Instr {
		in.Name = p.Func.FreshName(p.Name + suffix)
		p.Func.Renumber()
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

// DropZeroOffsets is what the pass codegenprepare does to the arguments' addresses: an offset of zero becomes a cast.
func DropZeroOffsets(f *fn.Func) {
	for _, in := range f.IR.Instrs() {
		if in.Op == ir.OpGetElementPtr && f.Module.Fold(in) == in.Args[0] {
			in.Op, in.Args, in.Elem, in.Flags, in.Name = ir.OpBitCast, in.Args[:1], nil, 0, f.IR.FreshName(in.Name)
		}
	}
}

// VectorizeArguments is the pass load-store-vectorizer, for a kernel's arguments: it joins the loads of neighbours
// whose elements have one size.
func VectorizeArguments(f *fn.Func) {
	layout, replaced := f.Module.Layout, map[ir.Value]ir.Value{}
	chains, end := map[int][]*ir.Instr{}, map[int]int64{}
	flush := func(bits int) {
		if len(chains[bits]) > 1 {
			joinLoads(chains[bits], bits, replaced)
		}
		chains[bits] = nil
	}
	for _, in := range slices.Clone(f.IR.Blocks[0].Instrs) {
		if in.Op != ir.OpLoad || in.Ty.IsAggregate() || in.Ty.IsVector() && in.Ty.Elem.IsPointer() ||
			in.Flags.Has(ir.Volatile) {
			continue
		}
		base, offset := layout.Base(in.Args[0])
		bits, size := layout.Bits(in.Ty.Scalar()), int64(layout.StoreSize(in.Ty))
		segment, _ := base.(*ir.Instr)
		if segment == nil || segment.IntrinsicName() != "amdgcn.kernarg.segment.ptr" || bits%8 != 0 || size > 32 {
			continue
		}
		const widest = 64
		if len(chains[bits]) > 0 {
			if _, start := layout.Base(chains[bits][0].Args[0]); end[bits] != offset || offset+size-start > widest {
				flush(bits)
			}
		}
		chains[bits], end[bits] = append(chains[bits], in), offset+size
	}
	for _, bits := range slices.Sorted(maps.Keys(chains)) {
		flush(bits)
	}
	f.IR.Replace(replaced)
}

func joinLoads(loads []*ir.Instr, bits int, replaced map[ir.Value]ir.Value) {
	b, first := ir.Before(loads[0]), loads[0]
	elem, lanes := b.IntType(bits), 0
	for _, load := range loads {
		lanes += max(load.Ty.Len, 1)
	}
	whole := b.Add(&ir.Instr{
		Op:       ir.OpLoad,
		Ty:       b.VectorType(lanes, elem),
		Args:     first.Args[:1:1],
		Align:    first.Align,
		Metadata: first.Metadata,
	})
	lanes = 0
	for _, load := range loads {
		var part ir.Value
		if load.Ty.IsVector() {
			shuffle := b.Op(ir.OpShuffleVector, b.VectorType(load.Ty.Len, elem), whole, b.Poison(whole.Ty))
			for range load.Ty.Len {
				shuffle.Indices, lanes = append(shuffle.Indices, lanes), lanes+1
			}
			part = shuffle
		} else {
			part, lanes = b.Lane(whole, lanes), lanes+1
		}
		if load.Ty.IsPointer() {
			part = b.Op(ir.OpIntToPtr, load.Ty, part)
		}
		replaced[load] = b.Cast(ir.OpBitCast, load.Ty, part)
	}
}

func isConstant(v ir.Value) bool {
	_, ok := v.(*ir.Const)
	return ok
}
