package legalize

import (
	"math"

	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func (h *Helper) lowerFSub(mi *mir.Instr) Result {
	negated := h.Op(op.G_FNEG, mi.Type(0), mi.Reg(2))
	h.With(mi.Flags).Op(Pick(mi.Op == op.G_FSUB, op.G_FADD, op.G_STRICT_FADD), Out(mi), mi.Reg(1), negated)
	return Replaced
}

func (h *Helper) lowerFMad(mi *mir.Instr) Result {
	b := h.With(mi.Flags)
	b.Op(op.G_FADD, Out(mi), b.Op(op.G_FMUL, mi.Type(0), mi.Reg(1), mi.Reg(2)), mi.Reg(3))
	return Replaced
}

func (h *Helper) lowerFPowI(mi *mir.Instr) Result {
	t, exponent := mi.Type(0), mi.Reg(2)
	if t.IsVector() && !mi.Type(2).IsVector() {
		exponent = h.Splat(t.WithElem(mi.Type(2)), exponent)
	}
	exponent = h.Op(op.G_SITOFP, t, exponent)
	h.With(mi.Flags).Op(op.G_FPOW, Out(mi), mi.Reg(1), exponent)
	return Replaced
}

func (h *Helper) lowerCopySign(mi *mir.Instr) Result {
	t := mi.Type(0)
	signType := mi.Type(2)
	sign := mi.Reg(2)
	signMask := h.leastSigned(t)
	magnitude := h.Op(op.G_AND, t, mi.Reg(1), h.greatestSigned(t))
	if distance := int64(t.ElemBits() - signType.ElemBits()); distance > 0 {
		amount := h.Constant(t, distance)
		sign = h.Op(op.G_SHL, t, h.Op(op.G_ZEXT, t, sign), amount)
	} else if distance < 0 {
		sign = h.Op(op.G_TRUNC, t, h.OpImm(op.G_LSHR, signType, sign, -distance))
	}
	sign = h.Op(op.G_AND, t, sign, signMask)
	h.With(mi.Flags|mir.Disjoint).Op(op.G_OR, Out(mi), magnitude, sign)
	return Replaced
}

// lowerFloor truncates, and steps down if that moved a negative value up.
func (h *Helper) lowerFloor(mi *mir.Instr) Result {
	t := mi.Type(0)
	flag := mi.Type(0).WithElem(mir.S1)
	x := mi.Reg(1)
	b := h.With(mi.Flags)
	whole := b.Op(op.G_INTRINSIC_TRUNC, t, x)
	negative := b.Compare(mir.FloatOLT, flag, x, h.FConstant(t, 0))
	moved := h.Op(op.G_AND, flag, negative, b.Compare(mir.FloatONE, flag, x, whole))
	b.Op(op.G_FADD, Out(mi), whole, h.Op(op.G_SITOFP, t, moved))
	return Replaced
}

// lowerExtremum adds to minnum and maxnum what they leave open: a NaN wins, and -0 is less than +0.
func (h *Helper) lowerExtremum(mi *mir.Instr) Result {
	t := mi.Type(0)
	flag := t.WithElem(mir.S1)
	x, y := mi.Reg(1), mi.Reg(2)
	least := mi.Op == op.G_FMINIMUM
	v := h.With(mi.Flags).Op(Pick(least, op.G_FMINNUM, op.G_FMAXNUM), t, x, y)
	if !mi.Has(mir.NoSignedZeros) { // equal numbers differ at most in the sign of a zero
		v = h.Op(op.G_SELECT, t, h.Compare(mir.FloatOEQ, flag, x, y), h.Op(Pick(least, op.G_OR, op.G_AND), t, x, y), v)
	}
	if !mi.Has(mir.NoNaNs) {
		v = h.Op(op.G_SELECT, t, h.Compare(mir.FloatUNO, flag, x, y), h.FConstant(t, math.NaN()), v)
	}
	h.Copy(Out(mi), v)
	return Replaced
}

// lowerRound truncates, and steps away from zero if that dropped a half or more.
func (h *Helper) lowerRound(mi *mir.Instr) Result {
	t := mi.Type(0)
	x := mi.Reg(1)
	b := h.With(mi.Flags)
	whole := b.Op(op.G_INTRINSIC_TRUNC, t, x)
	dropped := b.Op(op.G_FABS, t, b.Op(op.G_FSUB, t, x, whole))
	away := b.Compare(mir.FloatOGE, t.WithElem(mir.S1), dropped, h.FConstant(t, 0.5))
	step := h.Select(t, away, h.FConstant(t, 1), h.FConstant(t, 0))
	b.Op(op.G_FADD, Out(mi), whole, h.Op(op.G_FCOPYSIGN, t, step, x))
	return Replaced
}

// lowerRint relies on the default rounding mode.
func (h *Helper) lowerRint(mi *mir.Instr) Result {
	mi.SetOp(op.G_INTRINSIC_ROUNDEVEN)
	return Edited
}

func (h *Helper) lowerRoundToInt(mi *mir.Instr) Result {
	round := Pick(mi.Op == op.G_LROUND || mi.Op == op.G_LLROUND, op.G_INTRINSIC_ROUND, op.G_FRINT)
	h.Op(op.G_FPTOSI, Out(mi), h.Op(round, mi.Type(1), mi.Reg(1)))
	return Replaced
}

// LowerMinMaxNum uses the IEEE forms of minimum and maximum, which differ only on signalling NaNs, and quiets those.
func (h *Helper) LowerMinMaxNum(mi *mir.Instr) Result {
	code := op.G_FMINNUM_IEEE
	switch mi.Op {
	case op.G_FMAXNUM:
		code = op.G_FMAXNUM_IEEE
	case op.G_FMINIMUMNUM:
		code = op.G_FMINNUM
	case op.G_FMAXIMUMNUM:
		code = op.G_FMAXNUM
	}
	b, ins := h.With(mi.Flags), inputs(mi)
	for i, r := range ins {
		if !mi.Has(mir.NoNaNs) && !known.NeverSignalling(h.F, r) {
			ins[i] = b.Op(op.G_FCANONICALIZE, mi.Type(0), r)
		}
	}
	b.Op(code, Out(mi), ins...)
	return Replaced
}

func (h *Helper) lowerBoolToFloat(mi *mir.Instr) Result {
	if mi.Type(1) != mir.S1 {
		return Failed
	}
	t := mi.Type(0)
	h.Select(Out(mi), mi.Reg(1), h.FConstant(t, Pick(mi.Op == op.G_SITOFP, -1.0, 1.0)), h.FConstant(t, 0))
	return Replaced
}

// lowerFPTrunc rounds a double to a half with integer instructions, since going through a float would round twice.
func (h *Helper) lowerFPTrunc(mi *mir.Instr) Result {
	const s32 = mir.S32
	if mi.Type(0) != mir.S16 || mi.Type(1) != mir.S64 {
		return Failed
	}
	if h.F.Allows(mir.UnsafeMath) {
		b := h.With(mi.Flags)
		b.Op(op.G_FPTRUNC, Out(mi), b.Op(op.G_FPTRUNC, s32, mi.Reg(1)))
		return Replaced
	}
	c := func(v int64) mir.Reg { return h.Constant(s32, v) }
	imm := func(code op.Code, x mir.Reg, v int64) mir.Reg { return h.OpImm(code, s32, x, v) }
	or := func(x, y mir.Reg) mir.Reg { return h.Op(op.G_OR, s32, x, y) }
	bit := func(p mir.Predicate, x, y mir.Reg) mir.Reg { return h.Op(op.G_ZEXT, s32, h.Test(p, x, y)) }
	const rebias, infinity = 15 - 1023, 0x7c00

	words := h.Unmerge(s32, mi.Reg(1))
	low, high := words[0], words[1]
	exponent := imm(op.G_ADD, imm(op.G_AND, imm(op.G_LSHR, high, 20), 0x7ff), rebias)
	// Ten bits of fraction, a rounding bit, and a last bit that is set if any lower one is.
	fraction := imm(op.G_AND, imm(op.G_LSHR, high, 8), 0xffe)
	rest, zero := or(imm(op.G_AND, high, 0x1ff), low), c(0)
	fraction = or(fraction, bit(mir.IntNE, rest, zero))
	quiet := c(0x200)
	special := imm(op.G_OR, h.Select(s32, h.Test(mir.IntNE, fraction, zero), quiet, zero), infinity)
	normal := or(fraction, imm(op.G_SHL, exponent, 12))

	one := c(1)
	shift := imm(op.G_SMIN, h.Op(op.G_SMAX, s32, h.Op(op.G_SUB, s32, one, exponent), zero), 13)
	significand := imm(op.G_OR, fraction, 0x1000)
	denormal := h.Op(op.G_LSHR, s32, significand, shift)
	denormal = or(denormal, bit(mir.IntNE, h.Op(op.G_SHL, s32, denormal, shift), significand))

	v := h.Select(s32, h.Test(mir.IntSLT, exponent, one), denormal, normal)
	tail := imm(op.G_AND, v, 7)
	v = h.Op(op.G_ADD, s32, imm(op.G_LSHR, v, 2), or(bit(mir.IntEQ, tail, c(3)), bit(mir.IntSGT, tail, c(5))))
	v = h.Select(s32, h.Test(mir.IntSGT, exponent, c(30)), c(infinity), v)
	v = h.Select(s32, h.Test(mir.IntEQ, exponent, c(0x7ff+rebias)), special, v)
	h.Op(op.G_TRUNC, Out(mi), or(imm(op.G_AND, imm(op.G_LSHR, high, 16), 0x8000), v))
	return Replaced
}

// The classes that G_IS_FPCLASS tests for.
const (
	classSignallingNaN = 1 << iota
	classQuietNaN
	classNegInf
	classNegNormal
	classNegSubnormal
	classNegZero
	classPosZero
	classPosSubnormal
	classPosNormal
	classPosInf

	classNaN       = classSignallingNaN | classQuietNaN
	classInf       = classNegInf | classPosInf
	classNormal    = classNegNormal | classPosNormal
	classSubnormal = classNegSubnormal | classPosSubnormal
	classZero      = classNegZero | classPosZero
	classPosFinite = classPosZero | classPosSubnormal | classPosNormal
	classNegFinite = classNegZero | classNegSubnormal | classNegNormal
	classAll       = 1<<10 - 1
)

// lowerIsFPClass tests the bits of the value. Each row serves its classes if all are asked for and none is served yet.
func (h *Helper) lowerIsFPClass(mi *mir.Instr) Result {
	flag := mi.Type(0)
	t := mi.Type(1)
	wanted := mi.Imm(2) & classAll
	width := t.ElemBits()
	fractionBits := map[int]int{16: 10, 32: 23, 64: 52, 128: 112}[width]
	if wanted == 0 || wanted == classAll {
		h.Constant(Out(mi), wanted&1)
		return Replaced
	}
	if fractionBits == 0 {
		return Failed
	}
	signBit := apint.High(width, 1)
	fraction := apint.Low(width, fractionBits)
	unit := apint.Bit(width, fractionBits)
	infinity := signBit.Or(fraction).Not()
	x := h.Copy(t, mi.Reg(1))
	h.Int(t, signBit)
	valueMask := h.Int(t, signBit.Not())
	inf := h.Int(t, infinity)
	zero := h.Constant(t, 0)
	abs := h.Op(op.G_AND, t, x, valueMask)
	negative := h.Test(mir.IntNE, x, abs)
	and := func(a, b mir.Reg) mir.Reg { return h.Op(op.G_AND, flag, a, b) }
	subnormal := func(v mir.Reg) mir.Reg { return h.Test(mir.IntULT, h.OpImm(op.G_SUB, t, v, 1), h.Int(t, fraction)) }
	normal := func() mir.Reg {
		return h.Test(mir.IntULT, h.Op(op.G_SUB, t, abs, h.Int(t, unit)), h.Int(t, infinity.Sub(unit)))
	}
	quiet := func() mir.Reg { return h.Int(t, infinity.Or(unit.LShr(1))) }
	result := h.Constant(flag, 0)
	for _, row := range []struct {
		classes int64
		test    func() mir.Reg
	}{
		{classPosFinite | classNegFinite, func() mir.Reg { return h.Test(mir.IntULT, abs, inf) }},
		{classPosFinite, func() mir.Reg { return h.Test(mir.IntULT, x, inf) }},
		{classNegFinite, func() mir.Reg { return and(h.Test(mir.IntULT, abs, inf), negative) }},
		{classZero | classSubnormal, func() mir.Reg { return h.Test(mir.IntEQ, h.Op(op.G_AND, t, x, inf), zero) }},
		{classZero, func() mir.Reg { return h.Test(mir.IntEQ, abs, zero) }},
		{classPosZero, func() mir.Reg { return h.Test(mir.IntEQ, x, zero) }},
		{classNegZero, func() mir.Reg { return h.Test(mir.IntEQ, x, h.Int(t, signBit)) }},
		{classSubnormal, func() mir.Reg { return subnormal(abs) }},
		{classPosSubnormal, func() mir.Reg { return subnormal(x) }},
		{classNegSubnormal, func() mir.Reg { return and(subnormal(abs), negative) }},
		{classInf, func() mir.Reg { return h.Test(mir.IntEQ, abs, inf) }},
		{classPosInf, func() mir.Reg { return h.Test(mir.IntEQ, x, inf) }},
		{classNegInf, func() mir.Reg { return h.Test(mir.IntEQ, x, h.Int(t, infinity.Or(signBit))) }},
		{classNaN, func() mir.Reg { return h.Test(mir.IntUGT, abs, inf) }},
		{classQuietNaN, func() mir.Reg { return h.Test(mir.IntUGE, abs, quiet()) }},
		{classSignallingNaN, func() mir.Reg {
			limit := quiet()
			return and(h.Test(mir.IntUGT, abs, inf), h.Test(mir.IntULT, abs, limit))
		}},
		{classNormal, normal},
		{classNegNormal, func() mir.Reg { return and(normal(), negative) }},
		{classPosNormal, func() mir.Reg { return and(normal(), h.Not(flag, negative)) }},
	} {
		if wanted&row.classes == row.classes {
			wanted &^= row.classes
			result = h.Op(op.G_OR, flag, result, row.test())
		}
	}
	h.Copy(Out(mi), result)
	return Replaced
}
