package legalize

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// narrowAccess narrows the register of a load or store, and splits the access unless it is that narrow already.
func (h *Helper) narrowAccess(mi *mir.Instr, t mir.Type) Result {
	mem, address := mi.Mem[0], mi.Reg(1)
	bits := mem.Type.Bits()
	register := Pick(IsPow2(bits), mir.Scalar(max(bits, t.Bits())), t)
	switch {
	case mi.Op == op.G_SEXTLOAD || mi.Op == op.G_ZEXTLOAD:
		if bits > t.Bits() {
			return Failed
		}
		loaded := h.Load(Pick(bits == t.Bits(), op.G_LOAD, mi.Op), t, address, mem)
		h.Op(Pick(mi.Op == op.G_SEXTLOAD, op.G_SEXT, op.G_ZEXT), Out(mi), loaded)
	case 8*mem.Type.Bytes() == mi.Type(0).Bits():
		return h.SplitAccess(mi, t)
	case bits > t.Bits() && !IsPow2(bits) && mi.Op == op.G_LOAD: // llc would drop the high bits of such a size
		return h.lowerLoad(mi)
	case bits > 2*t.Bits() && !IsPow2(bits):
		// For a smaller odd size, the truncation below cancels against the extension that lowering starts with.
		return h.lowerStore(mi)
	case mi.Op == op.G_LOAD:
		h.Op(op.G_ANYEXT, Out(mi), h.Load(op.G_LOAD, register, address, mem))
	default:
		h.Store(h.Op(op.G_TRUNC, register, mi.Reg(0)), address, mem)
	}
	return Replaced
}

// SplitAccess loads or stores in pieces of type t; the last may be narrower.
func (h *Helper) SplitAccess(mi *mir.Instr, t mir.Type) Result {
	mem, whole := mi.Mem[0], mi.Type(0)
	rest := whole.Bits() % t.Bits()
	if mem.IsAtomic() || t.Bits()%8 != 0 || whole.Bits() != 8*mem.Type.Bytes() ||
		t.IsVector() && rest%whole.ElemBits() != 0 {
		return Failed
	}
	if mi.Op == op.G_STORE {
		for i, piece := range h.splitUneven(mi.Reg(0), t) {
			h.Store(piece, h.Offset(mi.Reg(1), i*t.Bytes()), mem.Part(int64(i*t.Bytes()), h.F.Type(piece)))
		}
		return Replaced
	}
	var pieces []mir.Reg
	for offset := 0; offset < whole.Bits(); offset += t.Bits() {
		piece := t
		if whole.Bits()-offset == rest {
			piece = Pick(t.IsVector(), whole.WithLanes(rest/whole.ElemBits()), mir.Scalar(rest))
		}
		pieces = append(pieces, h.Load(op.G_LOAD, piece, h.Offset(mi.Reg(1), offset/8),
			mem.Part(int64(offset/8), piece)))
	}
	return h.joinUneven(Out(mi), pieces)
}

// Retyped describes the same access with another type, to which ranges and alias information no longer apply.
func Retyped(mem *mir.MemOperand, t mir.Type) *mir.MemOperand {
	retyped := mem.Part(0, t)
	retyped.Aliasing = mir.Aliasing{}
	return retyped
}

// lowSplit gives the width of the first of the two accesses that replace one, or 0 if the target can do it whole.
func (h *Helper) lowSplit(mem *mir.MemOperand) int {
	width := mem.Type.Bits()
	if !IsPow2(width) {
		return FloorPow2(width)
	}
	allowed, _ := h.Target.Misaligned(width, mem.AddrSpace, mem.Align())
	if allowed || mem.Align() >= mem.Type.Bytes() {
		return 0
	}
	return width / 2
}

func (h *Helper) lowerLoad(mi *mir.Instr) Result {
	mem := mi.Mem[0]
	t := mi.Type(0)
	address := mi.Reg(1)
	width := mem.Type.Bits()
	if width%8 != 0 {
		return h.loadWholeBytes(mi)
	}
	split := h.lowSplit(mem)
	switch {
	case split == 0 || mem.Type.IsVector() && mem.Type != t:
		return Failed
	case mem.Type.IsVector():
		return h.SplitAccess(mi, t.Elem())
	}
	wide := mir.Scalar(CeilPow2(t.Bits()))
	part := func(code op.Code, offset, bits int) mir.Reg {
		piece, at := mem.Part(int64(offset/8), mir.Scalar(bits)), address
		if pointer := h.F.Type(address); offset > 0 {
			bytes := h.Constant(mir.Scalar(pointer.Bits()), int64(offset/8))
			at = h.With(h.WithinObject(pointer)).Op(op.G_PTR_ADD, h.Fresh(pointer), address, bytes)
		}
		if bits > 32 || wide.Bits() > 32 && !IsPow2(bits) { // no load extends from such a value
			return h.Op(Pick(code == op.G_SEXTLOAD, op.G_SEXT, op.G_ZEXT), wide,
				h.Load(op.G_LOAD, piece.Type, at, piece))
		}
		return h.Load(code, wide, at, piece)
	}
	low := part(op.G_ZEXTLOAD, 0, split)
	high := h.OpImm(op.G_SHL, wide, part(mi.Op, split, width-split), int64(split))
	switch {
	case wide == t:
		h.Op(op.G_OR, Out(mi), high, low)
	case wide.Bits() != t.Bits():
		h.Op(op.G_TRUNC, Out(mi), h.Op(op.G_OR, wide, high, low))
	default:
		h.Cast(Out(mi), h.Op(op.G_OR, wide, high, low))
	}
	return Replaced
}

// loadWholeBytes rounds a load up to bytes. A store leaves the extra bits zero.
func (h *Helper) loadWholeBytes(mi *mir.Instr) Result {
	stored := mi.Mem[0].Type
	if stored.IsVector() {
		return Failed
	}
	bytes := mir.Scalar(8 * stored.Bytes())
	mem := Retyped(mi.Mem[0], bytes)
	t := mi.Type(0)
	dst := Out(mi)
	if bytes.Bits() > t.Bits() {
		t, dst = bytes, h.Fresh(bytes)
	}
	switch {
	case mi.Op == op.G_SEXTLOAD:
		h.SExtInReg(dst, h.Load(op.G_LOAD, t, mi.Reg(1), mem), stored.Bits())
	case mi.Op == op.G_ZEXTLOAD || t == bytes:
		h.Value(op.G_ASSERT_ZEXT, dst, mir.Use(h.Load(op.G_LOAD, t, mi.Reg(1), mem)), mir.Imm(stored.Bits()))
	default:
		h.Load(op.G_LOAD, dst, mi.Reg(1), mem)
	}
	if dst != Out(mi) {
		h.Op(op.G_TRUNC, Out(mi), mir.Reg(dst))
	}
	return Replaced
}

func (h *Helper) lowerStore(mi *mir.Instr) Result {
	mem := mi.Mem[0]
	t := mi.Type(0)
	value := mi.Reg(0)
	address := mi.Reg(1)
	width := mem.Type.Bits()
	switch {
	case width%8 != 0 && !t.IsVector():
		bytes := mir.Scalar(8 * mem.Type.Bytes())
		if bytes.Bits() > t.Bits() {
			t, value = bytes, h.Op(op.G_ANYEXT, bytes, value)
		}
		h.Store(h.ZExtInReg(t, value, width), address, Retyped(mem, bytes))
		return Replaced
	case mem.Type.IsVector() && mem.Type.ElemBits()%8 != 0:
		return h.storePacked(mi)
	case mem.Type.IsVector() && mem.Type == t:
		return h.SplitAccess(mi, t.Elem())
	}
	split := h.lowSplit(mem)
	if split == 0 || mem.Type.IsVector() {
		return Failed
	}
	if t.IsPointer() {
		value = h.Op(op.G_PTRTOINT, mir.Scalar(t.Bits()), value)
	}
	wide := mir.Scalar(CeilPow2(width))
	value = h.Resize(op.G_ANYEXT, wide, value)
	high := h.OpImm(op.G_LSHR, wide, value, int64(split))
	offset := h.Constant(mir.Scalar(mi.Type(1).Bits()), int64(split/8))
	highAddress := h.With(h.WithinObject(mi.Type(1))).Op(op.G_PTR_ADD, mi.Type(1), address, offset)
	h.Store(value, address, mem.Part(0, mir.Scalar(split)))
	h.Store(high, highAddress, mem.Part(int64(split/8), mir.Scalar(width-split)))
	return Replaced
}

// storePacked stores a vector whose elements are no whole bytes as one integer.
func (h *Helper) storePacked(mi *mir.Instr) Result {
	stored := mi.Mem[0].Type
	t := mir.Scalar(stored.Bits())
	packed := h.Constant(t, 0)
	for i := range stored.Lanes() {
		lane := h.Op(op.G_EXTRACT_VECTOR_ELT, mi.Type(0).Elem(), mi.Reg(0), h.Constant(mir.S32, int64(i)))
		if mi.Type(0).Elem() != stored.Elem() {
			lane = h.Op(op.G_TRUNC, stored.Elem(), lane)
		}
		packed = h.Op(op.G_OR, t, packed, h.OpImm(op.G_SHL, t, h.Op(op.G_ZEXT, t, lane), int64(i*stored.ElemBits())))
	}
	h.Store(packed, mi.Reg(1), Retyped(mi.Mem[0], t))
	return Replaced
}

// lowerElementAccess reads or writes an element with a constant index in registers, and any other on the stack.
func (h *Helper) lowerElementAccess(mi *mir.Instr) Result {
	t := mi.Type(1)
	index := lastInput(mi)
	inserts := mi.Op == op.G_INSERT_VECTOR_ELT
	lane, constant := h.F.DirectConstant(index)
	if constant && lane >= 0 && lane < int64(t.Lanes()) {
		if lanes := h.Split(mi.Reg(1), t.Elem()); inserts {
			lanes[lane] = mi.Reg(2)
			h.Merge(Out(mi), lanes...)
		} else {
			h.Copy(Out(mi), lanes[lane])
		}
		return Replaced
	}
	if t.ElemBits()%8 != 0 {
		return Failed
	}
	space := h.F.Module.Layout.AllocaAddrSpace
	pointer := mir.Pointer(space, h.F.Module.Layout.PointerBits(space))
	slot := h.F.Frame.Add(&mir.StackObject{Size: int64(t.Bytes()), Align: CeilPow2(t.Bytes())})
	base := h.Value(op.G_FRAME_INDEX, pointer, mir.FrameIndex(slot))
	access := func(flags mir.MemFlags, place mir.Place, t mir.Type) *mir.MemOperand {
		return &mir.MemOperand{Place: place, Flags: flags, Type: t, BaseAlign: CeilPow2(t.Bytes())}
	}
	h.Store(mi.Reg(1), base, access(mir.MemStore, mir.Place{Area: mir.AreaFrame, Index: slot, AddrSpace: space}, t))
	address, somewhere := h.LaneAddress(base, t, index), mir.Place{AddrSpace: space}
	if inserts {
		h.Store(mi.Reg(2), address, access(mir.MemStore, somewhere, t.Elem()))
		address = base
	}
	h.Load(op.G_LOAD, Out(mi), address, access(mir.MemLoad, somewhere, mi.Type(0)))
	return Replaced
}

// LaneAddress gives the address of one lane of a vector of type t in memory. An index out of range stays within it.
func (h *Helper) LaneAddress(base mir.Reg, t mir.Type, index mir.Reg) mir.Reg {
	pointer := h.F.Type(base)
	offsetType := mir.Scalar(h.F.Module.Layout.IndexBits(pointer.AddrSpace()))
	if lane, ok := h.F.DirectConstant(index); !ok || lane < 0 || lane >= int64(t.Lanes()) {
		index = h.OpImm(Pick(IsPow2(t.Lanes()), op.G_AND, op.G_UMIN), h.F.Type(index), index, int64(t.Lanes()-1))
	}
	if h.F.Type(index) != offsetType {
		index = h.Resize(op.G_SEXT, offsetType, index)
	}
	return h.Op(op.G_PTR_ADD, pointer, base, h.OpImm(op.G_MUL, offsetType, index, int64(t.Elem().Bytes())))
}
