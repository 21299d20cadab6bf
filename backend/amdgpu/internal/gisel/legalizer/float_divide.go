package legalizer

import (
	"math"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// hardwareField encodes a run of bits of a hardware register for S_GETREG and S_SETREG.
func hardwareField(register, offset, width int) mir.Operand {
	return mir.Imm(register | offset<<6 | (width-1)<<11)
}

const modeRegister, trapStatusRegister = 1, 3

func (g gcn) floatDivide(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	x := mi.Reg(1)
	y := mi.Reg(2)
	inexact := mi.Has(mir.ApproxFunc) || h.F.Allows(mir.UnsafeMath)
	numerator := math.NaN()
	if def := h.F.DefBy(op.G_FCONSTANT, x); def != nil {
		numerator = def.Operand(1).FloatValue()
	}
	switch {
	case f.t == s64 && inexact:
		return approximateDivide64(f.plain(), mi)
	case f.t == s64:
		return g.divideDouble(f, mi)
	case math.Abs(numerator) == 1 && (inexact || f.t == s16): // the reciprocal of a half is exact enough
		if numerator < 0 {
			y = f.neg(y)
		}
		call(f.flagged(), intrinsic.Rcp, out(mi), y)
		return replaced
	case inexact || f.t == s16 && mi.Has(mir.AllowReciprocal):
		return f.finish(mi, op.G_FMUL, x, f.call(intrinsic.Rcp, y))
	case f.t == s16:
		return g.divideHalf(f, mi)
	}
	return g.divideSingle(f, mi)
}

func approximateDivide64(f floats, mi *mir.Instr) result {
	x := mi.Reg(1)
	negated := f.neg(mi.Reg(2))
	one := f.number(1)
	r := call(f.With(mi.Flags), intrinsic.Rcp, s64, mi.Reg(2))
	for range 2 {
		r = f.fma(f.fma(negated, r, one), r, r)
	}
	q := f.mul(x, r)
	return f.finish(mi, op.G_FMA, f.fma(negated, q, x), r, q)
}

// fixUp lets the hardware put the special cases right.
func (f floats) fixUp(mi *mir.Instr, quotient mir.Reg) result {
	call(f.flagged(), intrinsic.DivFixup, out(mi), quotient, mi.Reg(2), mi.Reg(1))
	return replaced
}

// scaled gives the numerator or the denominator scaled into a safe range, and whether that took scaling.
func (f floats) scaled(mi *mir.Instr, numerator bool) (value, flag mir.Reg) {
	built := f.flagged().Call(intrinsic.DivScale, []mir.Dst{f.t, s1}, mir.Use(mi.Reg(1)), mir.Use(mi.Reg(2)),
		mir.Imm(pick(numerator, 1, 0)))
	return built.Reg(0), built.Reg(1)
}

func (g gcn) divideHalf(half floats, mi *mir.Instr) result {
	f, mad := half.as(s32), pick(g.Has(subtarget.MadMacF32Insts), op.G_FMAD, op.G_FMA)
	x, y := f.do(op.G_FPEXT, mi.Reg(1)), f.do(op.G_FPEXT, mi.Reg(2))
	negated, r := f.plain().neg(y), f.call(intrinsic.Rcp, y)
	q := f.mul(x, r)
	q = f.do(mad, f.do(mad, negated, q, x), r, q)
	// Only the sign and the exponent of the last correction count.
	correction := f.OpImm(op.G_AND, s32, f.mul(f.do(mad, negated, q, x), r), 0xff800000)
	return half.fixUp(mi, half.do(op.G_FPTRUNC, f.add(correction, q)))
}

func (g gcn) divideSingle(f floats, mi *mir.Instr) result {
	one := f.number(1)
	y, _ := f.scaled(mi, false)
	x, wasScaled := f.scaled(mi, true)
	r, negated := f.call(intrinsic.Rcp, y), f.neg(y)
	restore := g.allowF32Denormals(f.helper)
	r = f.fma(f.fma(negated, r, one), r, r)
	q := f.mul(x, r)
	q = f.fma(f.fma(negated, q, x), r, q)
	rest := f.fma(negated, q, x)
	restore()
	return f.fixUp(mi, f.call(intrinsic.DivFmas, rest, r, q, wasScaled))
}

// allowF32Denormals turns 32-bit denormals on, if they may be off, and gives the function that undoes that.
func (g gcn) allowF32Denormals(h *helper) (restore func()) {
	mode, field := fn.InfoOf(h.F).Mode, hardwareField(modeRegister, 4, 2)
	if mode.F32InputDenormals && mode.F32OutputDenormals && !mode.F32Dynamic {
		return func() {}
	}
	encode := func(input, output bool) int { return pick(input, 1, 0) | pick(output, 2, 0) }
	set := func(bits int) {
		if g.Has(subtarget.DenormModeInst) {
			h.Instr(isa.S_DENORM_MODE, mir.Imm(bits|encode(mode.F64F16InputDenormals, mode.F64F16OutputDenormals)<<2))
		} else {
			h.Instr(isa.S_SETREG_IMM32_B32, mir.Imm(bits), field)
		}
	}
	if mode.F32Dynamic {
		saved := h.Value(isa.S_GETREG_B32, mir.InClass(isa.SReg32), field)
		set(encode(true, true))
		return func() { h.Instr(isa.S_SETREG_B32, mir.Use(saved), field) }
	}
	set(encode(true, true))
	return func() { set(encode(mode.F32InputDenormals, mode.F32OutputDenormals)) }
}

func (g gcn) divideDouble(f floats, mi *mir.Instr) result {
	one := f.number(1)
	y, _ := f.scaled(mi, false)
	negated, r := f.neg(y), f.call(intrinsic.Rcp, y)
	r = f.fma(r, f.fma(negated, r, one), r)
	residue := f.fma(negated, r, one)
	x, wasScaled := f.scaled(mi, true)
	r = f.fma(r, residue, r)
	q := f.mul(x, r)
	rest := f.fma(negated, q, x)
	if !g.Has(subtarget.UsableDivScaleCondition) { // see from the exponents what was scaled
		high := func(r mir.Reg) mir.Reg { return f.Unmerge(s32, r)[1] }
		oldX := high(mi.Reg(1))
		oldY := high(mi.Reg(2))
		newY := high(y)
		newX := high(x)
		wasScaled = f.Op(op.G_XOR, s1, f.Test(mir.IntEQ, oldX, newX), f.Test(mir.IntEQ, oldY, newY))
	}
	return f.fixUp(mi, f.call(intrinsic.DivFmas, rest, r, q, wasScaled))
}

// fastDivide is llvm.amdgcn.fdiv.fast: a product with the reciprocal, scaled so that this is not flushed.
func fastDivide(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	magnitude := f.do(op.G_FABS, mi.Reg(3))
	limit := f.number(0x1p96)
	down := f.number(0x1p-32)
	one := f.number(1)
	scale := f.choose(f.test(mir.FloatOGT, magnitude, limit), down, one)
	return f.finish(mi, op.G_FMUL, scale, f.mul(mi.Reg(2), f.call(intrinsic.Rcp, f.mul(mi.Reg(3), scale))))
}

// clampedRsq is llvm.amdgcn.rsq.clamp, which has no instruction from GFX8 on.
func (g gcn) clampedRsq(h *helper, mi *mir.Instr) result {
	f, ieee := floatsOf(h, mi), fn.InfoOf(h.F).Mode.IEEE
	if g.Gen < subtarget.GFX8 {
		return kept
	}
	if f.t != s32 && f.t != s64 {
		return failed
	}
	largest := pick(f.t == s32, math.MaxFloat32, math.MaxFloat64)
	below := f.do(pick(ieee, op.G_FMINNUM_IEEE, op.G_FMINNUM), f.call(intrinsic.Rsq, mi.Reg(2)), f.number(largest))
	return f.finish(mi, pick(ieee, op.G_FMAXNUM_IEEE, op.G_FMAXNUM), below, f.number(-largest))
}

// zeroOrInfinity tests for the values that are their own square root.
func zeroOrInfinity(h *helper, x mir.Reg) mir.Reg {
	const zeros, positiveInfinity = 0x60, 0x200
	return h.Value(op.G_IS_FPCLASS, s1, mir.Use(x), mir.Imm(zeros|positiveInfinity))
}

func squareRoot(h *helper, mi *mir.Instr) result {
	switch f := floatsOf(h, mi); {
	case f.t == s16:
		return f.viaSingle(mi, intrinsic.Sqrt)
	case f.t == s64:
		return squareRoot64(f, mi)
	case f.approximates():
		call(f.flagged(), intrinsic.Sqrt, out(mi), mi.Reg(1))
		return replaced
	default:
		return squareRoot32(f, mi)
	}
}

// viaSingle computes a function of a half in single precision.
func (f floats) viaSingle(mi *mir.Instr, id intrinsicID) result {
	return f.finish(mi, op.G_FPTRUNC, f.as(s32).call(id, f.as(s32).do(op.G_FPEXT, mi.Reg(1))))
}

func squareRoot32(f floats, mi *mir.Instr) result {
	tiny := f.test(mir.FloatOGT, f.number(0x1p-96), mi.Reg(1))
	x := f.choose(tiny, f.mul(mi.Reg(1), f.number(0x1p32)), mi.Reg(1))
	var root mir.Reg
	if f.mayBeDenormal(mi.Reg(1)) { // the hardware is off by at most one unit, so try both neighbours
		root = f.call(intrinsic.Sqrt, x)
		neighbour := func(step int64) (value, residue mir.Reg) {
			value = f.OpImm(op.G_ADD, s32, root, step)
			return value, f.fma(f.neg(value), root, x)
		}
		below, belowResidue := neighbour(-1)
		above, aboveResidue := neighbour(1)
		zero := f.number(0)
		root = f.choose(f.test(mir.FloatOLE, belowResidue, zero), below, root)
		root = f.choose(f.test(mir.FloatOGT, aboveResidue, zero), above, root)
	} else {
		inverse := f.plain().call(intrinsic.Rsq, x)
		root = f.mul(x, inverse)
		half := f.number(0.5)
		inverse = f.mul(inverse, half)
		residue := f.fma(f.neg(inverse), root, half)
		inverse, root = f.fma(inverse, residue, inverse), f.fma(root, residue, root)
		root = f.fma(f.fma(f.neg(root), root, x), inverse, root)
	}
	root = f.choose(tiny, f.mul(root, f.number(0x1p-16)), root)
	return f.finish(mi, op.G_SELECT, zeroOrInfinity(f.helper, x), x, root)
}

// squareRoot64 refines the reciprocal square root by Goldschmidt's method.
func squareRoot64(f floats, mi *mir.Instr) result {
	p := f.plain()
	limit, zero := f.number(0x1p-767), f.Constant(s32, 0)
	tiny := p.test(mir.FloatOLT, mi.Reg(1), limit)
	x := f.do(op.G_FLDEXP, mi.Reg(1), f.Select(s32, tiny, f.Constant(s32, 256), zero))
	estimate, half := p.call(intrinsic.Rsq, x), f.number(0.5)
	inverse, root := p.mul(estimate, half), p.mul(x, estimate)
	residue := p.fma(p.neg(inverse), root, half)
	root, inverse = p.fma(root, residue, root), p.fma(inverse, residue, inverse)
	for range 2 {
		root = p.fma(p.fma(p.neg(root), root, x), inverse, root)
	}
	root = f.do(op.G_FLDEXP, root, f.Select(s32, tiny, f.Constant(s32, -128), zero))
	return f.finish(mi, op.G_SELECT, zeroOrInfinity(f.helper, x), x, root)
}
