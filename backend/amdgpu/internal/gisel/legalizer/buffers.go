package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// buffer is a raw or structured buffer intrinsic.
type buffer struct {
	g gcn
	*helper
	*intrinsic.Buffer
	mi *mir.Instr
}

func (g gcn) memoryIntrinsic(h *helper, mi *mir.Instr) result {
	switch id := mi.Intrinsic(); {
	case id == intrinsic.MakeBufferRsrc:
		return makeResource(h, mi)
	case id == intrinsic.SBufferLoad:
		return g.scalarBufferLoad(h, mi)
	case id == intrinsic.SBufferPrefetchData:
		mi.SetOp(isa.G_AMDGPU_S_BUFFER_PREFETCH)
		mi.RemoveOperand(0)
		mi.Operand(0).SetReg(resourceToDwords(h, mi.Reg(0)))
		return edited
	case id == intrinsic.ImageBVHIntersectRay:
		return g.intersectRay(h, mi)
	case id == intrinsic.ImageBVHDualIntersectRay:
		return g.intersectWide(h, mi, isa.G_AMDGPU_BVH_DUAL_INTERSECT_RAY, isa.IMAGE_BVH_DUAL_INTERSECT_RAY_gfx12)
	case id == intrinsic.ImageBVH8IntersectRay:
		return g.intersectWide(h, mi, isa.G_AMDGPU_BVH8_INTERSECT_RAY, isa.IMAGE_BVH8_INTERSECT_RAY_gfx12)
	case intrinsic.ImageOf(id) != nil:
		return g.image(h, mi)
	case id >= intrinsic.SWMMACBf1616x16x32Bf16 && id <= intrinsic.SWMMACI3216x16x64Iu4:
		at := pick(id >= intrinsic.SWMMACI3216x16x32Iu4, 7, 5)
		if mi.Type(at) != s32 { // the sparsity index
			h.ConvertSrc(mi, at, op.G_ANYEXT, s32)
		}
		return kept
	case intrinsic.BufferOf(id) != nil:
		b := buffer{g: g, helper: h, Buffer: intrinsic.BufferOf(id), mi: mi}
		return b.access()
	}
	return kept
}

func (b *buffer) access() result {
	switch {
	case b.Operation == intrinsic.BufferLoadToLDS:
		return kept
	case b.Operation.IsAtomic():
		return b.readModifyWrite()
	case len(b.mi.Mem) == 0:
		return failed
	case b.Operation == intrinsic.BufferLoad:
		return b.load()
	}
	return b.store()
}

// address turns the operands from the resource, at index at, into those that every buffer instruction ends with:
// resource, index, offset, scalar offset, immediate offset, [format,] cache policy, and whether the index counts.
func (b *buffer) address(at int) []mir.Operand {
	resource := resourceToDwords(b.helper, b.mi.Reg(at))
	var index mir.Reg
	if b.Indexed {
		at++
		index = b.mi.Reg(at)
	} else {
		index = b.Constant(s32, 0)
	}
	offset, immediate := b.splitOffset(b.mi.Reg(at + 1))
	operands := append(mir.Uses(resource, index, offset, b.mi.Reg(at+2)), mir.Imm(immediate))
	for i := at + 3; i < b.mi.Len(); i++ {
		operands = append(operands, mir.Imm(uint32(b.mi.Imm(i))))
	}
	return append(operands, mir.Imm(pick(b.Indexed, -1, 0)))
}

// baseAndOffset takes a constant out of a sum. The base is zero if all of it is constant.
func baseAndOffset(f *mir.Function, r mir.Reg) (mir.Reg, uint32) {
	def := f.SourceDef(r)
	switch {
	case def == nil:
	case def.Op == op.G_CONSTANT:
		return 0, uint32(def.Imm(1))
	case def.Op == op.G_ADD:
		if c := f.SourceBy(op.G_CONSTANT, def.Reg(2)); c != nil {
			return def.Reg(1), uint32(c.Imm(1))
		}
	case def.Op == op.G_PTRTOINT:
		if sum := f.DefBy(op.G_PTR_ADD, def.Reg(1)); sum != nil {
			if c, ok := f.DirectConstant(sum.Reg(2)); ok {
				if base := f.DefBy(op.G_INTTOPTR, sum.Reg(1)); base != nil {
					return base.Reg(1), uint32(c)
				}
				return sum.Reg(1), uint32(c)
			}
		}
	}
	return r, 0
}

// splitOffset moves the low bits of a constant part into the immediate, so that the rest is a round number that
// neighbouring accesses share. A negative register offset would be out of bounds, so such a constant is left whole.
func (b *buffer) splitOffset(offset mir.Reg) (mir.Reg, uint32) {
	base, constant := baseAndOffset(b.F, offset)
	if b.F.Type(base).IsPointer() {
		base = b.Op(op.G_PTRTOINT, s32, base)
	}
	rest := constant &^ uint32(b.g.MaxBufferOffset())
	if int32(rest) < 0 {
		rest = constant
	}
	switch {
	case base == 0:
		base = b.Constant(s32, int64(rest))
	case rest != 0:
		base = b.OpImm(op.G_ADD, s32, base, int64(rest))
	}
	return base, constant - rest
}

func (b *buffer) emit(code op.Code, values, address []mir.Operand) {
	b.Instr(code, append(values, address...)...).Mem = b.mi.Mem
}

var bufferAtomics = map[intrinsic.BufferOperation]op.Code{
	intrinsic.BufferSwap:        isa.G_AMDGPU_BUFFER_ATOMIC_SWAP,
	intrinsic.BufferCompareSwap: isa.G_AMDGPU_BUFFER_ATOMIC_CMPSWAP,
	intrinsic.BufferAdd:         isa.G_AMDGPU_BUFFER_ATOMIC_ADD,
	intrinsic.BufferSub:         isa.G_AMDGPU_BUFFER_ATOMIC_SUB,
	intrinsic.BufferSMin:        isa.G_AMDGPU_BUFFER_ATOMIC_SMIN,
	intrinsic.BufferSMax:        isa.G_AMDGPU_BUFFER_ATOMIC_SMAX,
	intrinsic.BufferUMin:        isa.G_AMDGPU_BUFFER_ATOMIC_UMIN,
	intrinsic.BufferUMax:        isa.G_AMDGPU_BUFFER_ATOMIC_UMAX,
	intrinsic.BufferAnd:         isa.G_AMDGPU_BUFFER_ATOMIC_AND,
	intrinsic.BufferOr:          isa.G_AMDGPU_BUFFER_ATOMIC_OR,
	intrinsic.BufferXor:         isa.G_AMDGPU_BUFFER_ATOMIC_XOR,
	intrinsic.BufferInc:         isa.G_AMDGPU_BUFFER_ATOMIC_INC,
	intrinsic.BufferDec:         isa.G_AMDGPU_BUFFER_ATOMIC_DEC,
	intrinsic.BufferCondSub:     isa.G_AMDGPU_BUFFER_ATOMIC_COND_SUB_U32,
	intrinsic.BufferFAdd:        isa.G_AMDGPU_BUFFER_ATOMIC_FADD,
	intrinsic.BufferFMin:        isa.G_AMDGPU_BUFFER_ATOMIC_FMIN,
	intrinsic.BufferFMax:        isa.G_AMDGPU_BUFFER_ATOMIC_FMAX,
}

func (b *buffer) readModifyWrite() result {
	end := pick(b.Operation == intrinsic.BufferCompareSwap, 4, 3)
	values := append([]mir.Operand{mir.Def(b.mi.Reg(0))}, b.mi.Operands()[2:end]...)
	b.emit(bufferAtomics[b.Operation], values, b.address(1+len(values)))
	return replaced
}

// inDwords reports whether data of type t goes to memory only after a bitcast to dwords.
func (b *buffer) inDwords(t mir.Type) bool { return b.g.bitcastsForMemory(t, b.mi.Mem[0].Type) }

func (b *buffer) store() result {
	data := b.mi.Reg(1)
	d16 := b.Formatted && b.F.Type(data).ElemBits() == 16
	data = resourceToDwords(b.helper, data)
	if t := b.mi.Type(1); b.inDwords(t) {
		data = b.Op(op.G_BITCAST, asDwords(t), data)
	}
	switch t := b.F.Type(data); {
	case t == s8 || t == s16:
		data = b.Op(op.G_ANYEXT, s32, data)
	case b.Formatted && t.IsVector() && t.Elem() == s16 && t.Lanes() <= 4:
		data = b.g.d16Data(b.helper, data, false)
	}
	code := isa.G_AMDGPU_BUFFER_STORE
	switch bytes := b.mi.Mem[0].Type.Bytes(); {
	case b.Typed:
		code = pick(d16, isa.G_AMDGPU_TBUFFER_STORE_FORMAT_D16, isa.G_AMDGPU_TBUFFER_STORE_FORMAT)
	case b.Formatted:
		code = pick(d16, isa.G_AMDGPU_BUFFER_STORE_FORMAT_D16, isa.G_AMDGPU_BUFFER_STORE_FORMAT)
	case bytes <= 2:
		code = pick(bytes == 1, isa.G_AMDGPU_BUFFER_STORE_BYTE, isa.G_AMDGPU_BUFFER_STORE_SHORT)
	}
	b.emit(code, mir.Uses(data), b.address(2))
	return replaced
}

// d16Data lays out a vector of halves for a store: a dword each where they are unpacked, and otherwise in pairs.
func (g gcn) d16Data(h *helper, data mir.Reg, image bool) mir.Reg {
	t := h.F.Type(data)
	switch {
	case g.Has(subtarget.UnpackedD16VMEM):
		lanes := h.Unmerge(s16, data)
		for i := range lanes {
			lanes[i] = h.Op(op.G_ANYEXT, s32, lanes[i])
		}
		return h.Merge(t.WithElem(s32), lanes...)
	case image && g.Has(subtarget.ImageStoreD16Bug) && t.Lanes() == 3: // it reads as many registers as if unpacked
		return h.Op(op.G_BITCAST, t.WithElem(s32), h.Pad(mir.Vector(6, s16), data))
	case image && g.Has(subtarget.ImageStoreD16Bug):
		return h.Pad(t.WithElem(s32), h.Op(op.G_BITCAST, asDwords(t), data))
	case t == mir.V3S16:
		return h.Pad(v4s16, data)
	}
	return data
}

func (b *buffer) load() result {
	h, mi, defs := b.helper, b.mi, b.mi.NumDefs()
	withStatus, stored := defs == 2, mi.Mem[0].Type
	address := b.address(defs + 1)
	if isResource(mi.Type(0)) {
		resourceFromDwords(h, mi, 0)
		h.SetBefore(mi)
	}
	if t := mi.Type(0); b.inDwords(t) {
		h.ConvertDst(mi, 0, op.G_BITCAST, asDwords(t))
		h.SetBefore(mi)
	}
	t := mi.Type(0)
	d16 := b.Formatted && t.ElemBits() == 16
	code := pick(withStatus, isa.G_AMDGPU_BUFFER_LOAD_TFE, isa.G_AMDGPU_BUFFER_LOAD)
	switch {
	case withStatus && (b.Typed || d16):
		return failed
	case b.Typed:
		code = pick(d16, isa.G_AMDGPU_TBUFFER_LOAD_FORMAT_D16, isa.G_AMDGPU_TBUFFER_LOAD_FORMAT)
	case d16:
		code = isa.G_AMDGPU_BUFFER_LOAD_FORMAT_D16
	case b.Formatted:
		code = pick(withStatus, isa.G_AMDGPU_BUFFER_LOAD_FORMAT_TFE, isa.G_AMDGPU_BUFFER_LOAD_FORMAT)
	case stored.Bits() == 8:
		code = pick(withStatus, isa.G_AMDGPU_BUFFER_LOAD_UBYTE_TFE, isa.G_AMDGPU_BUFFER_LOAD_UBYTE)
	case stored.Bits() == 16:
		code = pick(withStatus, isa.G_AMDGPU_BUFFER_LOAD_USHORT_TFE, isa.G_AMDGPU_BUFFER_LOAD_USHORT)
	}
	load := func(t mir.Type) mir.Reg {
		r := h.F.NewReg(t)
		b.emit(code, []mir.Operand{mir.Def(r)}, address)
		return r
	}
	switch dwords := (t.Bits() + 31) / 32; {
	case withStatus:
		pieces := make([]mir.Reg, dwords, dwords+1)
		for i := range pieces {
			pieces[i] = pick(t.Bits() == 32, mi.Reg(0), h.F.NewReg(s32))
		}
		h.UnmergeInto(append(pieces, mi.Reg(1)), load(mir.Vector(dwords+1, s32)))
		if t.Bits() < 32 {
			h.Op(op.G_TRUNC, out(mi), pieces[0])
		} else if dwords > 1 {
			h.Merge(out(mi), pieces...)
		}
	case d16 && !t.IsVector() || !d16 && stored.Bits() < 32:
		h.Op(op.G_TRUNC, out(mi), load(s32))
	case d16 && b.g.Has(subtarget.UnpackedD16VMEM):
		lanes := h.Unmerge(s32, load(t.WithElem(s32)))
		for i := range lanes {
			lanes[i] = h.Op(op.G_TRUNC, s16, lanes[i])
		}
		h.Merge(out(mi), lanes...)
	default:
		b.emit(code, []mir.Operand{mir.Def(mi.Reg(0))}, address)
	}
	return replaced
}

// scalarBufferLoad gives the load a memory operand, which its intrinsic lacks, and a size that the scalar unit has.
func (g gcn) scalarBufferLoad(h *helper, mi *mir.Instr) result {
	t := mi.Type(0)
	bits := t.Bits()
	code := isa.G_AMDGPU_S_BUFFER_LOAD
	if isResource(t) {
		resourceFromDwords(h, mi, 0)
		h.SetBefore(mi)
		t = mi.Type(0)
	}
	if g.bitcastsForMemory(t, mir.Scalar(bits)) {
		t = asDwords(t)
		h.ConvertDst(mi, 0, op.G_BITCAST, t)
		h.SetBefore(mi)
	}
	mi.Mem = append(mi.Mem, invariantLoad(mir.Place{}, mir.Scalar(8*t.Bytes()), legalize.CeilPow2(t.Bytes())))
	switch {
	case bits < 32 && g.Has(subtarget.ScalarSubwordLoads):
		code = pick(bits == 8, isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE, isa.G_AMDGPU_S_BUFFER_LOAD_USHORT)
		h.ConvertDst(mi, 0, op.G_TRUNC, s32)
	case legalize.IsPow2(bits) || bits == 96 && g.Has(subtarget.ScalarDwordx3Loads):
	case t.IsVector():
		fresh, old := h.Retarget(mi, 0, t.WithLanes(legalize.CeilPow2(t.Lanes())))
		h.Shorten(old, fresh)
	default:
		h.ConvertDst(mi, 0, op.G_TRUNC, mir.Scalar(legalize.CeilPow2(bits)))
	}
	mi.SetOp(code)
	mi.RemoveOperand(1)
	return edited
}

// makeResource packs a base, a stride, a number of records and flags into a buffer resource.
func makeResource(h *helper, mi *mir.Instr) result {
	h.SetAfter(mi)
	base := h.Unmerge(s32, mi.Reg(2))
	high := h.OpImm(op.G_AND, s32, base[1], 0xffff)
	if stride, constant := h.F.ConstantOf(mi.Reg(3)); !constant {
		high = h.Op(op.G_OR, s32, high, h.OpImm(op.G_SHL, s32, h.Op(op.G_ANYEXT, s32, mi.Reg(3)), 16))
	} else if stride != 0 {
		high = h.OpImm(op.G_OR, s32, high, stride<<16)
	}
	h.Merge(out(mi), base[0], high, mi.Reg(4), mi.Reg(5))
	return replaced
}
