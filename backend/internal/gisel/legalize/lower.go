package legalize

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// lowerings gives, for each opcode that has one, its expression in simpler instructions.
var lowerings = [op.FirstTarget]Rewrite{
	op.G_BITCAST:            (*Helper).lowerBitcast,
	op.G_MERGE_VALUES:       (*Helper).lowerMerge,
	op.G_UNMERGE_VALUES:     (*Helper).lowerUnmerge,
	op.G_EXTRACT:            (*Helper).lowerExtract,
	op.G_INSERT:             (*Helper).lowerInsert,
	op.G_SHUFFLE_VECTOR:     (*Helper).lowerShuffle,
	op.G_EXTRACT_VECTOR_ELT: (*Helper).lowerElementAccess,
	op.G_INSERT_VECTOR_ELT:  (*Helper).lowerElementAccess,

	op.G_LOAD: (*Helper).lowerLoad, op.G_SEXTLOAD: (*Helper).lowerLoad, op.G_ZEXTLOAD: (*Helper).lowerLoad,
	op.G_STORE:  (*Helper).lowerStore,
	op.G_MEMCPY: (*Helper).LowerBlockAccess, op.G_MEMCPY_INLINE: (*Helper).LowerBlockAccess,
	op.G_MEMMOVE: (*Helper).LowerBlockAccess, op.G_MEMSET: (*Helper).LowerBlockAccess,
	op.G_ATOMIC_CMPXCHG_WITH_SUCCESS: (*Helper).lowerExchangeWithSuccess,

	op.G_SEXT_INREG: (*Helper).lowerSExtInReg,
	op.G_ABS:        (*Helper).lowerAbs,
	op.G_SMIN:       (*Helper).lowerMinMax, op.G_SMAX: (*Helper).lowerMinMax,
	op.G_UMIN: (*Helper).lowerMinMax, op.G_UMAX: (*Helper).lowerMinMax,
	op.G_UADDO: (*Helper).lowerCarry, op.G_USUBO: (*Helper).lowerCarry,
	op.G_SADDO: (*Helper).lowerOverflow, op.G_SSUBO: (*Helper).lowerOverflow,
	op.G_UMULO: (*Helper).lowerMulOverflow, op.G_SMULO: (*Helper).lowerMulOverflow,
	op.G_UMULH: (*Helper).lowerMulHigh, op.G_SMULH: (*Helper).lowerMulHigh,
	op.G_UADDSAT: (*Helper).lowerSaturating, op.G_SADDSAT: (*Helper).lowerSaturating,
	op.G_USUBSAT: (*Helper).lowerSaturating, op.G_SSUBSAT: (*Helper).lowerSaturating,
	op.G_USHLSAT: (*Helper).lowerSaturatingShift, op.G_SSHLSAT: (*Helper).lowerSaturatingShift,
	op.G_FSHL: (*Helper).lowerFunnelShift, op.G_FSHR: (*Helper).lowerFunnelShift,
	op.G_ROTL: (*Helper).lowerRotate, op.G_ROTR: (*Helper).lowerRotate,
	op.G_BSWAP: (*Helper).lowerByteSwap,

	op.G_FSUB: (*Helper).lowerFSub, op.G_STRICT_FSUB: (*Helper).lowerFSub,
	op.G_FMAD:            (*Helper).lowerFMad,
	op.G_FPOWI:           (*Helper).lowerFPowI,
	op.G_FCOPYSIGN:       (*Helper).lowerCopySign,
	op.G_FMINIMUM:        (*Helper).lowerExtremum,
	op.G_FMAXIMUM:        (*Helper).lowerExtremum,
	op.G_FFLOOR:          (*Helper).lowerFloor,
	op.G_INTRINSIC_ROUND: (*Helper).lowerRound,
	op.G_FRINT:           (*Helper).lowerRint,
	op.G_FNEARBYINT:      (*Helper).lowerRint,
	op.G_LROUND:          (*Helper).lowerRoundToInt, op.G_LLROUND: (*Helper).lowerRoundToInt,
	op.G_INTRINSIC_LRINT: (*Helper).lowerRoundToInt, op.G_INTRINSIC_LLRINT: (*Helper).lowerRoundToInt,
	op.G_FMINNUM: (*Helper).LowerMinMaxNum, op.G_FMAXNUM: (*Helper).LowerMinMaxNum,
	op.G_FMINIMUMNUM: (*Helper).LowerMinMaxNum, op.G_FMAXIMUMNUM: (*Helper).LowerMinMaxNum,
	op.G_FPTRUNC: (*Helper).lowerFPTrunc,
	op.G_SITOFP:  (*Helper).lowerBoolToFloat, op.G_UITOFP: (*Helper).lowerBoolToFloat,
	op.G_IS_FPCLASS: (*Helper).lowerIsFPClass,
}

// Lower expresses mi in simpler instructions.
func (h *Helper) Lower(mi *mir.Instr) Result {
	if lower := lowerings[mi.Op]; lower != nil {
		return lower(h, mi)
	}
	return Failed
}

// lowerBitcast goes through the elements of whichever side is a vector.
func (h *Helper) lowerBitcast(mi *mir.Instr) Result {
	to, from := mi.Type(0), mi.Type(1)
	switch {
	case !to.IsVector() && !from.IsVector():
		return Failed
	case !to.IsVector() || !from.IsVector():
		return h.joinUneven(Out(mi), h.Unmerge(Pick(to.IsVector(), to, from).Elem(), mi.Reg(1)))
	}
	n := min(to.Lanes(), from.Lanes())
	if to.Lanes()%n != 0 || from.Lanes()%n != 0 {
		return Failed
	}
	pieces := h.Unmerge(from.WithLanes(from.Lanes()/n), mi.Reg(1))
	for i, piece := range pieces {
		pieces[i] = h.Op(op.G_BITCAST, to.WithLanes(to.Lanes()/n), piece)
	}
	return h.joinUneven(Out(mi), pieces)
}

func (h *Helper) lowerMerge(mi *mir.Instr) Result {
	return h.mergeByShifts(mi, mir.Scalar(mi.Type(0).Bits()))
}

func (h *Helper) lowerUnmerge(mi *mir.Instr) Result {
	if mi.Type(0).IsPointer() {
		return Failed
	}
	if src := h.AsScalar(lastInput(mi)); src != 0 {
		return h.unmergeByShifts(mi, src)
	}
	return Failed
}

func (h *Helper) lowerExtract(mi *mir.Instr) Result {
	t := mi.Type(0)
	whole := mi.Type(1)
	offset := int(mi.Imm(2))
	src := mi.Reg(1)
	if each := whole.ElemBits(); whole.IsVector() && offset%each == 0 && t.Bits()%each == 0 {
		lanes := h.Unmerge(whole.Elem(), src)[offset/each : (offset+t.Bits())/each]
		if len(lanes) == 1 {
			h.Copy(Out(mi), lanes[0])
			return Replaced
		}
		return h.joinUneven(Out(mi), lanes)
	}
	if !t.IsScalar() || !whole.IsScalar() && (!whole.IsVector() || t != whole.Elem()) {
		return Failed
	}
	src = h.AsScalar(src)
	if offset != 0 {
		src = h.OpImm(op.G_LSHR, h.F.Type(src), src, int64(offset))
	}
	h.Op(op.G_TRUNC, Out(mi), src)
	return Replaced
}

func (h *Helper) lowerInsert(mi *mir.Instr) Result {
	t := mi.Type(0)
	part := mi.Type(2)
	offset := int(mi.Imm(3))
	if each := t.ElemBits(); t.IsVector() && !part.IsPointer() && offset%each == 0 && part.Bits()%each == 0 {
		lanes := h.Unmerge(t.Elem(), mi.Reg(1))
		if part.Bits() == each {
			lanes[offset/each] = mi.Reg(2)
		} else {
			copy(lanes[offset/each:], h.Unmerge(t.Elem(), mi.Reg(2)))
		}
		return h.joinUneven(Out(mi), lanes)
	}
	if part.IsVector() || t.IsVector() && t.Elem() != part || h.nonIntegral(t) || h.nonIntegral(part) {
		return Failed
	}
	integer := mir.Scalar(t.Bits())
	whole, field := h.AsScalar(mi.Reg(1)), h.Op(op.G_ZEXT, integer, h.AsScalar(mi.Reg(2)))
	if offset != 0 {
		field = h.OpImm(op.G_SHL, integer, field, int64(offset))
	}
	kept := h.Op(op.G_AND, integer, whole, h.Int(integer, apint.Low(t.Bits(), part.Bits()).Shl(offset).Not()))
	h.Cast(Out(mi), h.Op(op.G_OR, integer, kept, field))
	return Replaced
}

func (h *Helper) lowerShuffle(mi *mir.Instr) Result {
	elem, each := mi.Type(0).Elem(), mi.Type(1).Lanes()
	var lanes []mir.Reg
	for _, from := range mi.Operand(3).Mask() {
		switch {
		case from < 0:
			lanes = append(lanes, h.Undef(elem))
		case each == 1:
			lanes = append(lanes, mi.Reg(1+from))
		default:
			lanes = append(lanes, h.Op(op.G_EXTRACT_VECTOR_ELT, elem, mi.Reg(1+from/each),
				h.Constant(mir.S32, int64(from%each))))
		}
	}
	if len(lanes) == 1 {
		h.Copy(Out(mi), lanes[0])
		return Replaced
	}
	return h.joinUneven(Out(mi), lanes)
}

func (h *Helper) lowerExchangeWithSuccess(mi *mir.Instr) Result {
	exchange := h.Build(op.G_ATOMIC_CMPXCHG, []mir.Dst{mi.Type(0)}, mir.Uses(inputs(mi)...)...)
	exchange.Mem = mi.Mem
	h.Compare(mir.IntEQ, mir.Into(mi.Reg(1)), exchange.Reg(0), mi.Reg(3))
	h.Copy(Out(mi), exchange.Reg(0))
	return Replaced
}
