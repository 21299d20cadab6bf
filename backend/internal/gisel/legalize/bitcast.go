package legalize

import (
	"math/bits"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// bitcast reinterprets the values of one type index as t, which is as wide.
func (h *Helper) bitcast(mi *mir.Instr, index int, t mir.Type) Result {
	switch code := mi.Op; {
	case code == op.G_EXTRACT_VECTOR_ELT && index == 1:
		return h.bitcastExtractElement(mi, t)
	case index != 0:
	case code == op.G_INSERT_VECTOR_ELT:
		return h.bitcastInsertElement(mi, t)
	case (code == op.G_LOAD || code == op.G_STORE) && mi.Mem[0].Type.Bits() == t.Bits():
		mem := *mi.Mem[0]
		mem.Type, mem.Range = t, nil
		mi.Mem = []*mir.MemOperand{&mem}
		fallthrough
	case code == op.G_AND, code == op.G_OR, code == op.G_XOR, code == op.G_SELECT && !mi.Type(1).IsVector():
		return h.convertIndex(mi, 0, t, op.G_BITCAST, op.G_BITCAST)
	}
	return Failed
}

func log2(n int) int64 { return int64(bits.Len(uint(n)) - 1) }

// container finds the wide element of vector that holds the narrow element with the given index. It returns that
// element, its index, and the narrow one's offset in bits.
func (h *Helper) container(vector, index mir.Reg, narrowBits int) (element, wideIndex, offset mir.Reg) {
	t, indexType := h.F.Type(vector), h.F.Type(index)
	ratio := log2(t.ElemBits() / narrowBits)
	element, wideIndex = vector, h.OpImm(op.G_LSHR, indexType, index, ratio)
	if t.IsVector() {
		element = h.Op(op.G_EXTRACT_VECTOR_ELT, t.Elem(), vector, wideIndex)
	}
	return element, wideIndex, h.OpImm(op.G_SHL, indexType, h.ZExtInReg(indexType, index, int(ratio)), log2(narrowBits))
}

func packsEvenly(wide, narrow int) bool {
	return wide > narrow && wide%narrow == 0 && IsPow2(wide/narrow)
}

func (h *Helper) bitcastExtractElement(mi *mir.Instr, t mir.Type) Result {
	vector := h.Op(op.G_BITCAST, t, mi.Reg(1))
	index := mi.Reg(2)
	width := mi.Type(0).Bits()
	if packsEvenly(t.ElemBits(), width) {
		element, _, offset := h.container(vector, index, width)
		h.Op(op.G_TRUNC, Out(mi), h.Op(op.G_LSHR, t.Elem(), element, offset))
		return Replaced
	}
	if width <= t.ElemBits() || width%t.ElemBits() != 0 {
		return Failed
	}
	pieces := make([]mir.Reg, width/t.ElemBits())
	first := h.OpImm(op.G_MUL, mi.Type(2), index, int64(len(pieces)))
	for i := range pieces {
		pieces[i] = h.Op(op.G_EXTRACT_VECTOR_ELT, t.Elem(), vector, h.OpImm(op.G_ADD, mi.Type(2), first, int64(i)))
	}
	h.Op(op.G_BITCAST, Out(mi), h.Merge(t.WithLanes(len(pieces)), pieces...))
	return Replaced
}

func (h *Helper) bitcastInsertElement(mi *mir.Instr, t mir.Type) Result {
	vector := h.Op(op.G_BITCAST, t, mi.Reg(1))
	wide := t.Elem()
	width := mi.Type(2).Bits()
	if !packsEvenly(wide.Bits(), width) {
		return Failed
	}
	element, wideIndex, offset := h.container(vector, mi.Reg(3), width)
	field := h.Op(op.G_SHL, wide, h.Op(op.G_ZEXT, wide, mi.Reg(2)), offset)
	mask := h.Op(op.G_SHL, wide, h.Int(wide, apint.Low(wide.Bits(), width)), offset)
	element = h.Op(op.G_OR, wide, h.Op(op.G_AND, wide, element, h.Not(wide, mask)), field)
	if t.IsVector() {
		element = h.Op(op.G_INSERT_VECTOR_ELT, t, vector, element, wideIndex)
	}
	h.Op(op.G_BITCAST, Out(mi), element)
	return Replaced
}
