package legalizer

import (
	"math"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// floats builds arithmetic on one floating-point type with the flags of the instruction that it replaces.
type floats struct {
	*helper
	t     mir.Type
	flags mir.Flags
}

func floatsOf(h *helper, mi *mir.Instr) floats { return floats{h, mi.Type(0), mi.Flags} }

func (f floats) as(t mir.Type) floats { f.t = t; return f }

// plain drops the flags.
func (f floats) plain() floats { f.flags = 0; return f }

func (f floats) flagged() *mir.Builder { return f.With(f.flags) }

func (f floats) do(code op.Code, srcs ...mir.Reg) mir.Reg { return f.flagged().Op(code, f.t, srcs...) }

// finish defines the result of mi, which is then replaced.
func (f floats) finish(mi *mir.Instr, code op.Code, srcs ...mir.Reg) result {
	f.flagged().Op(code, out(mi), srcs...)
	return replaced
}

func (f floats) number(v float64) mir.Reg       { return f.FConstant(f.t, v) }
func (f floats) add(x, y mir.Reg) mir.Reg       { return f.do(op.G_FADD, x, y) }
func (f floats) sub(x, y mir.Reg) mir.Reg       { return f.do(op.G_FSUB, x, y) }
func (f floats) mul(x, y mir.Reg) mir.Reg       { return f.do(op.G_FMUL, x, y) }
func (f floats) neg(x mir.Reg) mir.Reg          { return f.do(op.G_FNEG, x) }
func (f floats) fma(x, y, z mir.Reg) mir.Reg    { return f.do(op.G_FMA, x, y, z) }
func (f floats) mad(x, y, z mir.Reg) mir.Reg    { return f.add(f.mul(x, y), z) }
func (f floats) choose(c, x, y mir.Reg) mir.Reg { return f.do(op.G_SELECT, c, x, y) }

func (f floats) test(p mir.Predicate, x, y mir.Reg) mir.Reg { return f.flagged().Compare(p, s1, x, y) }

func (f floats) call(id intrinsicID, args ...mir.Reg) mir.Reg {
	return call(f.flagged(), id, f.t, args...)
}

// approximates reports whether the instruction may be less exact than usual.
func (f floats) approximates() bool {
	return f.flags&mir.ApproxFunc != 0 || f.F.Allows(mir.UnsafeMath|mir.ApproxFuncMath)
}

// multiplyAdd keeps a G_FMAD only where denormals are flushed, as the instruction always does.
func multiplyAdd(h *helper, mi *mir.Instr) result {
	if mode := fn.InfoOf(h.F).Mode; pick(mi.Type(0) == s32, mode.FlushesF32(), mode.FlushesF64F16()) {
		return kept
	}
	return h.Plain().Lower(mi)
}

func minMaxNum(h *helper, mi *mir.Instr) result {
	if !fn.InfoOf(h.F).Mode.IEEE && (mi.Op == op.G_FMINNUM || mi.Op == op.G_FMAXNUM) {
		return kept
	}
	return h.LowerMinMaxNum(mi)
}

func remainder(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	x := mi.Reg(1)
	y := mi.Reg(2)
	return f.finish(mi, op.G_FMA, f.neg(f.do(op.G_INTRINSIC_TRUNC, f.do(op.G_FDIV, x, y))), y, x)
}

// sinCos scales the angle to whole turns, which is what the hardware takes.
func (g gcn) sinCos(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	turns := f.mul(mi.Reg(1), f.number(0.5/math.Pi))
	if g.Has(subtarget.TrigReducedRange) {
		turns = f.call(intrinsic.Fract, turns)
	}
	call(f.flagged(), pick(mi.Op == op.G_FSIN, intrinsic.Sin, intrinsic.Cos), out(mi), turns)
	return replaced
}

func (g gcn) fractionAndExponent(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	x := mi.Reg(2)
	exponentType := pick(mi.Type(0) == s16, s16, s32)
	fraction, exponent := f.call(intrinsic.FrexpMant, x), f.as(exponentType).call(intrinsic.FrexpExp, x)
	if g.Has(subtarget.FractBug) {
		finite := f.test(mir.FloatOLT, f.plain().do(op.G_FABS, x), f.number(math.Inf(1)))
		exponent = h.Select(exponentType, finite, exponent, h.Constant(exponentType, 0))
		fraction = h.Select(f.t, finite, fraction, x)
	}
	h.Copy(out(mi), fraction)
	h.Resize(op.G_SEXT, mir.Into(mi.Reg(1)), exponent)
	return replaced
}

// floor64 rounds toward zero, and steps down if that went up. Under -run-pass it does as llc 21, which subtracts the
// fraction, working around a V_FRACT_F64 that may give 1 and loses NaNs.
func floor64(h *helper, mi *mir.Instr) result {
	f, x := floatsOf(h, mi), mi.Reg(1)
	if h.F.FromIR {
		whole := f.do(op.G_INTRINSIC_TRUNC, x)
		step := f.choose(f.test(mir.FloatOLT, x, whole), f.number(-1), f.number(math.Copysign(0, -1)))
		return f.finish(mi, op.G_FADD, whole, step)
	}
	fraction, bare := f.call(intrinsic.Fract, x), x
	for _, modifier := range []op.Code{op.G_FNEG, op.G_FABS} {
		if def := h.F.SourceBy(modifier, bare); def != nil {
			bare = def.Reg(1)
		}
	}
	fraction = f.do(pick(fn.InfoOf(h.F).Mode.IEEE, op.G_FMINNUM_IEEE, op.G_FMINNUM), fraction,
		f.number(math.Nextafter(1, 0)))
	if !mi.Has(mir.NoNaNs) {
		// This should test for a NaN. LLVM's tests record that it does not.
		fraction = f.choose(f.test(mir.FloatORD, bare, bare), bare, fraction)
	}
	return f.finish(mi, op.G_FADD, x, f.neg(fraction))
}

// round64 rounds a double to an integer on processors that have no instruction for it.
func round64(h *helper, mi *mir.Instr) result {
	f, x := floatsOf(h, mi).plain(), mi.Reg(1)
	switch mi.Op {
	case op.G_INTRINSIC_ROUNDEVEN: // adding 2^52 leaves no fraction
		magic := f.do(op.G_FCOPYSIGN, f.number(0x1p52), x)
		rounded, limit := f.sub(f.add(x, magic), magic), f.number(0x1.fffffffffffffp51)
		if h.F.FromIR { // llc 21 loses the sign of a zero
			rounded = f.do(op.G_FCOPYSIGN, rounded, x)
		}

		return f.finish(mi, op.G_SELECT, f.test(mir.FloatOGT, f.do(op.G_FABS, x), limit), x, rounded)
	case op.G_FCEIL:
		whole := f.do(op.G_INTRINSIC_TRUNC, x)
		zero := f.number(0)
		one := f.number(1)
		moved := h.Op(op.G_AND, s1, f.test(mir.FloatOGT, x, zero), f.test(mir.FloatONE, x, whole))
		return f.finish(mi, op.G_FADD, whole, f.choose(moved, one, zero))
	}
	const fractionBits, exponentBits, bias = 52, 11, 1023
	high := h.Unmerge(s32, x)[1]
	exponent := h.OpImm(op.G_SUB, s32,
		call(h.Builder, intrinsic.Ubfe, s32, high, h.Constant(s32, fractionBits-32), h.Constant(s32, exponentBits)),
		bias)
	sign := h.OpImm(op.G_AND, s32, high, math.MinInt32)
	fraction, zero := h.Constant(s64, 1<<fractionBits-1), h.Constant(s32, 0)
	signedZero := h.Merge(s64, zero, sign)
	whole := h.Op(op.G_AND, s64, x, h.Not(s64, h.Op(op.G_ASHR, s64, fraction, exponent)))
	last := h.Constant(s32, fractionBits-1)
	small, large := h.Test(mir.IntSLT, exponent, zero), h.Test(mir.IntSGT, exponent, last)
	return f.finish(mi, op.G_SELECT, large, x, f.choose(small, signedZero, whole))
}

func int64ToFloat(h *helper, mi *mir.Instr) result {
	f, x := floatsOf(h, mi).plain(), mi.Reg(1)
	halves, width := h.Unmerge(s32, x), h.Constant(s32, 32)
	if f.t == s64 {
		high, low := f.do(mi.Op, halves[1]), f.do(op.G_UITOFP, halves[0])
		return f.finish(mi, op.G_FADD, f.do(op.G_FLDEXP, high, width), low)
	}
	// Shift the value to the top, convert the high half with a bit that stands for the low one, and scale back.
	one := h.Constant(s32, 1)
	var shift mir.Reg
	if mi.Op == op.G_SITOFP {
		top := h.Constant(s32, 31)
		limit := h.Op(op.G_ADD, s32, width, h.Op(op.G_ASHR, s32, h.Op(op.G_XOR, s32, halves[0], halves[1]), top))
		shift = h.Op(op.G_UMIN, s32, h.Op(op.G_SUB, s32, call(h.Builder, intrinsic.Sffbh, s32, halves[1]), one), limit)
	} else {
		shift = h.Op(op.G_CTLZ, s32, halves[1])
	}
	halves = h.Unmerge(s32, h.Op(op.G_SHL, s64, x, shift))
	converted := f.do(mi.Op, h.Op(op.G_OR, s32, halves[1], h.Op(op.G_UMIN, s32, one, halves[0])))
	return f.finish(mi, op.G_FLDEXP, converted, h.Op(op.G_SUB, s32, width, shift))
}

// floatToInt64 converts the two halves separately. A float has too few digits to do that to a negative value.
func floatToInt64(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi).as(mi.Type(1))
	whole := f.do(op.G_INTRINSIC_TRUNC, mi.Reg(1))
	var sign mir.Reg
	if mi.Op == op.G_FPTOSI && f.t == s32 {
		sign, whole = h.OpImm(op.G_ASHR, s32, mi.Reg(1), 31), f.do(op.G_FABS, whole)
	}
	down, up := f.number(0x1p-32), f.number(-0x1p32)
	high := f.do(op.G_FFLOOR, f.mul(whole, down))
	low := f.fma(high, up, whole)
	high = h.Op(pick(sign == 0, mi.Op, op.G_FPTOUI), s32, high)
	low = h.Op(op.G_FPTOUI, s32, low)
	if sign == 0 {
		h.Merge(out(mi), low, high)
	} else {
		sign = h.Merge(s64, sign, sign)
		applySign(h, out(mi), h.Merge(s64, low, high), sign)
	}
	return replaced
}
