package legalizer

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// packByMerge builds a <2 x s16> as an integer, where there is no instruction to pack one.
func packByMerge(h *helper, mi *mir.Instr) result {
	low, high := mi.Reg(1), mi.Reg(2)
	if mi.Op == op.G_BUILD_VECTOR_TRUNC {
		low, high = h.Op(op.G_TRUNC, s16, low), h.Op(op.G_TRUNC, s16, high)
	}
	h.Op(op.G_BITCAST, out(mi), h.Merge(s32, low, high))
	return replaced
}

// elementAccess resolves a constant index. A variable one stays, for register indexing.
func elementAccess(h *helper, mi *mir.Instr) result {
	t := mi.Type(1)
	inserts := mi.Op == op.G_INSERT_VECTOR_ELT
	index := mi.Reg(mi.Len() - 1)
	if t.HasPointers() && t.ElemBits() > 64 { // only integers can be bitcast to narrower elements
		integers := t.WithElem(mir.Scalar(t.ElemBits()))
		v := h.Op(op.G_PTRTOINT, integers, mi.Reg(1))
		if inserts {
			v = h.Op(mi.Op, integers, v, h.Op(op.G_PTRTOINT, integers.Elem(), mi.Reg(2)), index)
		} else {
			v = h.Op(mi.Op, integers.Elem(), v, index)
		}
		h.Op(op.G_INTTOPTR, out(mi), v)
		return replaced
	}
	constant, ok := h.F.ConstantThrough(index, 0)
	if !ok {
		return kept
	}
	switch lane := mir.IntOf(&constant).Limited(t.Lanes()); {
	case lane == t.Lanes():
		h.Undef(out(mi))
	case inserts:
		lanes := h.Split(mi.Reg(1), t.Elem())
		lanes[lane] = mi.Reg(2)
		h.Merge(out(mi), lanes...)
	default:
		h.Copy(out(mi), h.Unmerge(t.Elem(), mi.Reg(1))[lane])
	}
	return replaced
}
