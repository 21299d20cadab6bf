package legalize

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func (h *Helper) lowerSExtInReg(mi *mir.Instr) Result {
	t := mi.Type(0)
	spare := h.Constant(t, int64(t.ElemBits())-mi.Imm(2))
	h.Op(op.G_ASHR, Out(mi), h.Op(op.G_SHL, h.Fresh(t), mi.Reg(1), spare), spare)
	return Replaced
}

// signOf is all ones for a negative x, and otherwise zero.
func (h *Helper) signOf(x mir.Reg) mir.Reg {
	t := h.F.Type(x)
	return h.OpImm(op.G_ASHR, t, x, int64(t.ElemBits()-1))
}

func (h *Helper) leastSigned(t mir.Type) mir.Reg { return h.Int(t, apint.High(t.ElemBits(), 1)) }
func (h *Helper) greatestSigned(t mir.Type) mir.Reg {
	return h.Int(t, apint.High(t.ElemBits(), 1).Not())
}

func (h *Helper) lowerAbs(mi *mir.Instr) Result {
	sign := h.signOf(mi.Reg(1))
	h.Op(op.G_XOR, Out(mi), h.Op(op.G_ADD, mi.Type(0), mi.Reg(1), sign), sign)
	return Replaced
}

func (h *Helper) lowerMinMax(mi *mir.Instr) Result {
	p := [...]mir.Predicate{mir.IntSLT, mir.IntSGT, mir.IntULT, mir.IntUGT}[mi.Op-op.G_SMIN]
	h.Select(Out(mi), h.Test(p, mi.Reg(1), mi.Reg(2)), mi.Reg(1), mi.Reg(2))
	return Replaced
}

func (h *Helper) lowerCarry(mi *mir.Instr) Result {
	x := mi.Reg(2)
	y := mi.Reg(3)
	carry := mir.Into(mi.Reg(1))
	if mi.Op == op.G_USUBO {
		h.Op(op.G_SUB, Out(mi), x, y)
		h.Compare(mir.IntULT, carry, x, y)
		return Replaced
	}
	sum := h.Op(op.G_ADD, h.Fresh(mi.Type(0)), x, y)
	h.Compare(mir.IntULT, carry, sum, y)
	h.Copy(Out(mi), sum)
	return Replaced
}

// lowerOverflow: without overflow, the result is below x exactly if y moved it down.
func (h *Helper) lowerOverflow(mi *mir.Instr) Result {
	t := mi.Type(0)
	flag := mi.Type(1)
	x := mi.Reg(2)
	y := mi.Reg(3)
	adds := mi.Op == op.G_SADDO
	result := h.Op(Pick(adds, op.G_ADD, op.G_SUB), h.Fresh(t), x, y)
	zero := h.Constant(t, 0)
	below := h.Compare(mir.IntSLT, flag, result, x)
	h.Op(op.G_XOR, mir.Into(mi.Reg(1)), h.Compare(Pick(adds, mir.IntSLT, mir.IntSGT), flag, y, zero), below)
	h.Copy(Out(mi), result)
	return Replaced
}

// lowerMulOverflow: without overflow, the high half of the product only extends the low one.
func (h *Helper) lowerMulOverflow(mi *mir.Instr) Result {
	t := mi.Type(0)
	flag := mir.Into(mi.Reg(1))
	signed := mi.Op == op.G_SMULO
	mi.SetOp(op.G_MUL)
	mi.RemoveOperand(1)
	h.F.Changed(mi)
	high := h.Op(Pick(signed, op.G_SMULH, op.G_UMULH), t, mi.Reg(1), mi.Reg(2))
	extension := h.Constant(t, 0)
	h.SetAfter(mi)
	if signed {
		extension = h.signOf(mi.Reg(0))
	}
	h.Compare(mir.IntNE, flag, high, extension)
	return Kept
}

func (h *Helper) lowerMulHigh(mi *mir.Instr) Result {
	t, signed := mi.Type(0), mi.Op == op.G_SMULH
	wide, ext := t.WithElem(mir.Scalar(2*t.ElemBits())), Pick(signed, op.G_SEXT, op.G_ZEXT)
	product := h.Op(op.G_MUL, wide, h.Op(ext, wide, mi.Reg(1)), h.Op(ext, wide, mi.Reg(2)))
	h.Op(op.G_TRUNC, Out(mi), h.OpImm(Pick(signed, op.G_ASHR, op.G_LSHR), wide, product, int64(t.ElemBits())))
	return Replaced
}

// highProductByUnsigned corrects the unsigned product, which is too great by each factor whose partner is negative.
func (h *Helper) highProductByUnsigned(mi *mir.Instr) Result {
	t := mi.Type(0)
	excess := func(factor, partner mir.Reg) mir.Reg {
		return h.Op(op.G_AND, t, factor, h.OpImm(op.G_ASHR, t, partner, int64(t.ElemBits()-1)))
	}
	x, y := mi.Reg(1), mi.Reg(2)
	high := h.Op(op.G_UMULH, t, x, y)
	h.Op(op.G_SUB, Out(mi), high, h.Op(op.G_ADD, t, excess(x, y), excess(y, x)))
	return Replaced
}

// lowerSaturating clamps y to what cannot overflow if minimums are legal, and otherwise selects on the overflow.
func (h *Helper) lowerSaturating(mi *mir.Instr) Result {
	t := mi.Type(0)
	x := mi.Reg(1)
	y := mi.Reg(2)
	adds, signed := mi.Op == op.G_UADDSAT || mi.Op == op.G_SADDSAT, mi.Op == op.G_SADDSAT || mi.Op == op.G_SSUBSAT
	if !h.legalOrCustom(op.G_UMIN, t) {
		code := Pick(signed, Pick(adds, op.G_SADDO, op.G_SSUBO), Pick(adds, op.G_UADDO, op.G_USUBO))
		wrapped, overflow := h.Op2(code, t, t.WithElem(mir.S1), x, y)
		if signed {
			h.Select(Out(mi), overflow, h.Op(op.G_ADD, t, h.signOf(wrapped), h.leastSigned(t)), wrapped)
		} else {
			h.Select(Out(mi), overflow, h.Constant(t, Pick[int64](adds, -1, 0)), wrapped)
		}
		return Replaced
	}
	switch {
	case signed:
		greatest, least := h.greatestSigned(t), h.leastSigned(t)
		var low, high mir.Reg
		if pivot := h.Constant(t, Pick[int64](adds, 0, -1)); adds {
			high = h.Op(op.G_SUB, t, greatest, h.Op(op.G_SMAX, t, x, pivot))
			low = h.Op(op.G_SUB, t, least, h.Op(op.G_SMIN, t, x, pivot))
		} else {
			low = h.Op(op.G_SUB, t, h.Op(op.G_SMAX, t, x, pivot), greatest)
			high = h.Op(op.G_SUB, t, h.Op(op.G_SMIN, t, x, pivot), least)
		}
		y = h.Op(op.G_SMIN, t, h.Op(op.G_SMAX, t, low, y), high)
	case adds:
		y = h.Op(op.G_UMIN, t, h.Not(t, x), y)
	default:
		y = h.Op(op.G_UMIN, t, x, y)
	}
	h.Op(Pick(adds, op.G_ADD, op.G_SUB), Out(mi), x, y)
	return Replaced
}

// lowerSaturatingShift saturates if shifting back does not give x again.
func (h *Helper) lowerSaturatingShift(mi *mir.Instr) Result {
	t := mi.Type(0)
	x := mi.Reg(1)
	signed := mi.Op == op.G_SSHLSAT
	shifted := h.Op(op.G_SHL, t, x, mi.Reg(2))
	back := h.Op(Pick(signed, op.G_ASHR, op.G_LSHR), t, shifted, mi.Reg(2))
	var limit mir.Reg
	if signed {
		least, greatest := h.leastSigned(t), h.greatestSigned(t)
		limit = h.Select(t, h.Test(mir.IntSLT, x, h.Constant(t, 0)), least, greatest)
	} else {
		limit = h.Constant(t, -1)
	}
	h.Select(Out(mi), h.Test(mir.IntNE, x, back), limit, shifted)
	return Replaced
}

// neverMultiple reports whether r is a constant, or a vector of them, that no lane has a multiple of n in.
func (h *Helper) neverMultiple(r mir.Reg, n int) bool {
	def := h.F.SourceDef(r)
	if def != nil && def.Op == op.G_BUILD_VECTOR {
		for _, lane := range inputs(def) {
			if !h.neverMultiple(lane, n) {
				return false
			}
		}
		return true
	}
	return def != nil && (def.Op == op.G_IMPLICIT_DEF ||
		def.Op == op.G_CONSTANT && def.Operand(1).Unsigned()%uint64(n) != 0)
}

func (h *Helper) lowerFunnelShift(mi *mir.Instr) Result {
	t := mi.Type(0)
	amountType := mi.Type(3)
	x := mi.Reg(1)
	y := mi.Reg(2)
	amount := mi.Reg(3)
	width, left := t.ElemBits(), mi.Op == op.G_FSHL
	reverse, nonZero := Pick(left, op.G_FSHR, op.G_FSHL), h.neverMultiple(amount, width)
	if !IsPow2(width) || h.decide(reverse, t, amountType).Action == Lower {
		return h.funnelByShifts(mi, nonZero)
	}
	// The opposite funnel by the negated amount is the same, except at zero; shifting by one first covers that.
	if nonZero {
		amount = h.Op(op.G_SUB, amountType, h.Constant(amountType, 0), amount)
	} else {
		if one := h.Constant(amountType, 1); left {
			y = h.Op(reverse, t, x, y, one)
			x = h.Op(op.G_LSHR, t, x, one)
		} else {
			x = h.Op(reverse, t, x, y, one)
			y = h.Op(op.G_SHL, t, y, one)
		}
		amount = h.Not(amountType, amount)
	}
	h.Op(reverse, Out(mi), x, y, amount)
	return Replaced
}

func (h *Helper) funnelByShifts(mi *mir.Instr, nonZero bool) Result {
	t := mi.Type(0)
	amountType := mi.Type(3)
	x := mi.Reg(1)
	y := mi.Reg(2)
	amount := mi.Reg(3)
	width, left := int64(t.ElemBits()), mi.Op == op.G_FSHL
	// Unless the amount is known not to be zero, the other side shifts by one and then by one less than its share.
	var near, far, one mir.Reg
	switch limit := h.Constant(amountType, Pick(nonZero, width, width-1)); {
	case !nonZero && IsPow2(int(width)):
		near = h.Op(op.G_AND, amountType, amount, limit)
		far = h.Op(op.G_AND, amountType, h.Not(amountType, amount), limit)
	default:
		near = h.OpImm(op.G_UREM, amountType, amount, width)
		far = h.Op(op.G_SUB, amountType, limit, near)
	}
	if !nonZero {
		one = h.Constant(amountType, 1)
	}
	shift := func(code op.Code, r mir.Reg, isNear bool) mir.Reg {
		if !isNear && !nonZero {
			r = h.Op(code, t, r, one)
		}
		return h.Op(code, t, r, Pick(isNear, near, far))
	}
	x, y = shift(op.G_SHL, x, left), shift(op.G_LSHR, y, !left)
	h.With(mir.Disjoint).Op(op.G_OR, Out(mi), x, y)
	return Replaced
}

func (h *Helper) lowerRotate(mi *mir.Instr) Result {
	t := mi.Type(0)
	amountType := mi.Type(2)
	x := mi.Reg(1)
	amount := mi.Reg(2)
	width, left := int64(t.ElemBits()), mi.Op == op.G_ROTL
	funnel, reverse := Pick(left, op.G_FSHL, op.G_FSHR), Pick(left, op.G_FSHR, op.G_FSHL)
	if h.legalOrCustom(funnel, t, amountType) {
		h.Op(funnel, Out(mi), x, x, amount)
		return Replaced
	}
	zero := h.Constant(amountType, 0)
	if h.legalOrCustom(reverse, t, amountType) && IsPow2(int(width)) {
		h.Op(reverse, Out(mi), x, x, h.Op(op.G_SUB, amountType, zero, amount))
		return Replaced
	}
	forth := Pick(left, op.G_SHL, op.G_LSHR)
	back := Pick(left, op.G_LSHR, op.G_SHL)
	mask := h.Constant(amountType, width-1)
	var moved, wrapped mir.Reg
	if IsPow2(int(width)) {
		negated := h.Op(op.G_SUB, amountType, zero, amount)
		moved = h.Op(forth, t, x, h.Op(op.G_AND, amountType, amount, mask))
		wrapped = h.Op(back, t, x, h.Op(op.G_AND, amountType, negated, mask))
	} else {
		amount = h.OpImm(op.G_UREM, amountType, amount, width)
		moved = h.Op(forth, t, x, amount)
		rest := h.Op(op.G_SUB, amountType, mask, amount)
		wrapped = h.Op(back, t, h.Op(back, t, x, h.Constant(amountType, 1)), rest)
	}
	h.Op(op.G_OR, Out(mi), moved, wrapped)
	return Replaced
}

// lowerByteSwap exchanges pairs of bytes, from the outermost inwards.
func (h *Helper) lowerByteSwap(mi *mir.Instr) Result {
	t, x := mi.Type(0), mi.Reg(1)
	bytes := t.Elem().Bytes()
	distance := h.Constant(t, int64(8*(bytes-1)))
	up := h.Op(op.G_SHL, t, x, distance)
	swapped := h.Op(op.G_OR, t, h.Op(op.G_LSHR, t, x, distance), up)
	for i := 1; i < bytes/2; i++ {
		mask := h.Int(t, apint.New(t.ElemBits(), 0xff).Shl(8*i))
		distance = h.Constant(t, int64(8*(bytes-1)-16*i))
		swapped = h.Op(op.G_OR, t, swapped, h.Op(op.G_SHL, t, h.Op(op.G_AND, t, x, mask), distance))
		swapped = h.Op(op.G_OR, t, swapped, h.Op(op.G_AND, t, h.Op(op.G_LSHR, t, x, distance), mask))
	}
	if h.F.HasUses(swapped) || h.F.Def(swapped).Op != op.G_OR {
		h.Copy(Out(mi), swapped)
	} else {
		h.F.DefOperand(swapped).SetReg(mi.Reg(0))
	}
	return Replaced
}
