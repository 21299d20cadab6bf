package legalizer

import (
	"cmp"
	"math"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The hardware's logarithm and exponential are to base 2 and flush denormals, so values near those are scaled first.

// mayBeDenormal reports whether the float x can be a denormal that the function's attributes do not let be flushed.
func (f floats) mayBeDenormal(x mir.Reg) bool {
	def := f.F.Def(x)
	if def != nil && (def.Intrinsic() == intrinsic.FrexpMant ||
		def.Op == op.G_FFREXP && def.Reg(0) == x || def.Op == op.G_FPEXT && def.Type(1) == s16) {
		return false
	}
	attrs := f.F.IR.Attrs
	return !strings.HasSuffix(cmp.Or(attrs.Value("denormal-fp-math-f32"), attrs.Value("denormal-fp-math")),
		"preserve-sign")
}

// normalized multiplies a denormal by 2^32. The condition is zero if x cannot be one.
func (f floats) normalized(x mir.Reg) (value, wasDenormal mir.Reg) {
	if f.t != s32 || !f.mayBeDenormal(x) {
		return x, 0
	}
	wasDenormal = f.plain().test(mir.FloatOLT, x, f.number(0x1p-126))
	return f.mul(x, f.choose(wasDenormal, f.number(0x1p32), f.number(1))), wasDenormal
}

// base2 expands G_FLOG2 and G_FEXP2.
func base2(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	x := mi.Reg(1)
	id := pick(mi.Op == op.G_FLOG2, intrinsic.Log, intrinsic.Exp2)
	switch {
	case f.t == s16:
		return f.viaSingle(mi, id)
	case !f.mayBeDenormal(x):
		call(f.flagged(), id, out(mi), x)
		return replaced
	case mi.Op == op.G_FLOG2:
		x, scaled := f.normalized(x)
		return f.finish(mi, op.G_FSUB, f.call(id, x), f.choose(scaled, f.number(32), f.number(0)))
	}
	scaled := f.test(mir.FloatOLT, x, f.number(-126))
	power := f.call(id, f.add(x, f.choose(scaled, f.number(64), f.number(0))))
	return f.finish(mi, op.G_FMUL, power, f.choose(scaled, f.number(0x1p-64), f.number(1)))
}

// twoPart is a constant in two parts: for an FMA, and with a first part short enough to multiply exactly without one.
type twoPart struct{ fusedHigh, fusedLow, shortHigh, shortLow float64 }

var (
	ln2      = twoPart{0x1.62e42ep-1, 0x1.efa39ep-25, 0x1.62e000p-1, 0x1.0bfbe8p-15}
	log10Of2 = twoPart{0x1.344134p-2, 0x1.09f79ep-26, 0x1.344000p-2, 0x1.3509f6p-18}
	log2E    = twoPart{0x1.715476p+0, 0x1.4ae0bep-26, 0x1.714000p+0, 0x1.47652ap-12}
	log2Of10 = twoPart{0x1.a934f0p+1, 0x1.2f346ep-24, 0x1.a92000p+1, 0x1.4f0978p-11}
)

// halves splits a float into its first twelve digits and the rest.
func (f floats) halves(x mir.Reg) (high, low mir.Reg) {
	high = f.OpImm(op.G_AND, s32, x, 0xfffff000)
	return high, f.sub(x, high)
}

func (g gcn) log(h *helper, mi *mir.Instr) result {
	f, decimal := floatsOf(h, mi), mi.Op == op.G_FLOG10
	switch factor := pick(decimal, math.Ln2/math.Ln10, math.Ln2); {
	case f.t == s16 && !g.has16():
		h.Op(op.G_FPTRUNC, out(mi), g.approximateLog(f.as(s32), h.Fresh(s32), h.Op(op.G_FPEXT, s32, mi.Reg(1)), factor))
		return replaced
	case f.t == s16 || f.approximates():
		g.approximateLog(f, out(mi), mi.Reg(1), factor)
		return replaced
	}
	x, scaled := f.normalized(mi.Reg(1))
	y, c := f.call(intrinsic.Log, x), pick(decimal, log10Of2, ln2)
	var r mir.Reg
	if g.Has(subtarget.FastFMAF) {
		high, low := f.number(c.fusedHigh), f.number(c.fusedLow)
		r = f.mul(y, high)
		r = f.add(r, f.fma(y, low, f.fma(y, high, f.neg(r))))
	} else {
		high, low := f.number(c.shortHigh), f.number(c.shortLow)
		yHigh, yLow := f.halves(y)
		r = f.mad(yHigh, high, f.mad(yLow, high, f.mad(yHigh, low, f.mul(yLow, low))))
	}
	if !mi.Has(mir.NoNaNs) && !h.F.Allows(mir.NoNaNsMath) || !mi.Has(mir.NoInfs) && !h.F.Allows(mir.NoInfsMath) {
		infinity := f.number(math.Inf(1))
		r = f.choose(f.test(mir.FloatOLT, f.plain().do(op.G_FABS, y), infinity), r, y)
	}
	if scaled == 0 {
		h.Copy(out(mi), r)
		return replaced
	}
	zero := f.number(0)
	return f.finish(mi, op.G_FSUB, r, f.choose(scaled, f.number(pick(decimal, 0x1.344136p+3, 0x1.62e430p+4)), zero))
}

func (g gcn) approximateLog(f floats, dst mir.Dst, x mir.Reg, factor float64) mir.Reg {
	if f.t == s16 {
		return f.flagged().Op(op.G_FMUL, dst, f.do(op.G_FLOG2, x), f.number(factor))
	}
	_, scaled := f.normalized(x) // llc takes the logarithm of x as it is, so a denormal counts as zero
	y := f.call(intrinsic.Log, x)
	if scaled == 0 {
		return f.flagged().Op(op.G_FMUL, dst, y, f.number(factor))
	}
	offset := f.choose(scaled, f.number(-32*factor), f.number(0))
	if g.Has(subtarget.FastFMAF) {
		return f.flagged().Op(op.G_FMA, dst, y, f.number(factor), offset)
	}
	return f.flagged().Op(op.G_FADD, dst, f.mul(y, f.number(factor)), offset)
}

func (g gcn) exp(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	x := mi.Reg(1)
	decimal := mi.Op == op.G_FEXP10
	switch {
	case f.approximates():
		approximateExp(f, out(mi), x, decimal)
		return replaced
	case f.t == s16:
		return f.finish(mi, op.G_FPTRUNC, approximateExp(f.as(s32), s32, f.as(s32).do(op.G_FPEXT, x), decimal))
	}
	// The exponent to base 2 is high + low. Its nearest integer scales the power of the rest.
	c := pick(decimal, log2Of10, log2E)
	var high, low mir.Reg
	if g.Has(subtarget.FastFMAF) {
		cHigh := f.number(c.fusedHigh)
		high = f.mul(x, cHigh)
		low = f.fma(x, cHigh, f.neg(high))
		low = f.fma(x, f.number(c.fusedLow), low)
	} else {
		xHigh, xLow := f.halves(x)
		cHigh := f.number(c.shortHigh)
		high = f.mul(xHigh, cHigh)
		cLow := f.number(c.shortLow)
		low = f.mad(xHigh, cLow, f.mad(xLow, cHigh, f.mul(xLow, cLow)))
	}
	whole := f.do(op.G_INTRINSIC_ROUNDEVEN, high)
	rest := f.add(h.With(f.flags&^mir.Contract).Op(op.G_FSUB, s32, high, whole), low)
	exponent := h.Op(op.G_FPTOSI, s32, whole)
	r := f.do(op.G_FLDEXP, f.call(intrinsic.Exp2, rest), exponent)
	least, zero := f.number(pick(decimal, -0x1.66d3e8p+5, -0x1.9d1da0p+6)), f.number(0)
	r = f.plain().choose(f.plain().test(mir.FloatOLT, x, least), zero, r)
	if !mi.Has(mir.NoInfs) && !h.F.Allows(mir.NoInfsMath) {
		overflows := f.plain().test(mir.FloatOGT, x, f.number(pick(decimal, 0x1.344136p+5, 0x1.62e430p+6)))
		r = f.choose(overflows, f.number(math.Inf(1)), r)
	}
	h.Copy(out(mi), r)
	return replaced
}

// approximateExp multiplies once. For base 10 llc uses the constants of base e, which is wrong; these are right.
func approximateExp(f floats, dst mir.Dst, x mir.Reg, decimal bool) mir.Reg {
	factor := pick(decimal, math.Ln10/math.Ln2, math.Log2E)
	switch {
	case f.t == s16:
		return f.flagged().Op(op.G_FEXP2, dst, f.mul(x, f.number(factor)))
	case !f.mayBeDenormal(x):
		return call(f.flagged(), intrinsic.Exp2, dst, f.mul(x, f.number(factor)))
	}
	scaled := f.test(mir.FloatOLT, x, f.number(pick(decimal, -0x1.2f7030p+5, -0x1.5d58a0p+6)))
	x = f.choose(scaled, f.add(x, f.number(pick(decimal, 32.0, 64.0))), x)
	power := f.call(intrinsic.Exp2, f.mul(x, f.number(factor)))
	return f.flagged().Op(op.G_SELECT, dst, scaled, f.mul(power, f.number(pick(decimal, 1e-32, 0x1.969d48p-93))), power)
}

// pow is llc's, which gives a NaN for every negative base, where that may be. Elsewhere it takes the power of the
// magnitude and mends the sign.
func pow(h *helper, mi *mir.Instr) result {
	f := floatsOf(h, mi)
	x := mi.Reg(1)
	y := mi.Reg(2)
	if !h.F.FromIR || f.approximates() || neverNegative(h.F, x) {
		powOfPositive(f, out(mi), x, y)
		return replaced
	}
	f = f.plain()
	magnitude := powOfPositive(f, f.t, f.do(op.G_FABS, x), y)
	half := f.mul(y, f.number(0.5))
	whole := f.test(mir.FloatOEQ, f.do(op.G_INTRINSIC_TRUNC, y), y)
	odd := h.Op(op.G_AND, s1, whole, f.test(mir.FloatONE, f.do(op.G_INTRINSIC_TRUNC, half), half))
	signed := f.choose(odd, f.do(op.G_FCOPYSIGN, magnitude, x), magnitude)
	negative := f.test(mir.FloatOLT, x, f.number(0))
	finite := f.test(mir.FloatOGT, x, f.number(math.Inf(-1)))
	root := f.choose(h.Op(op.G_AND, s1, negative, finite), f.number(math.NaN()), magnitude)
	return f.finish(mi, op.G_SELECT, whole, signed, root)
}

func neverNegative(f *mir.Function, r mir.Reg) bool {
	def := f.SourceDef(r)
	return def.Op == op.G_FABS || def.Op == op.G_FCONSTANT && !math.Signbit(def.Operand(1).FloatValue())
}

// powOfPositive multiplies with the legacy instruction, for which zero times anything is zero.
func powOfPositive(f floats, dst mir.Dst, x, y mir.Reg) mir.Reg {
	log, single := f.do(op.G_FLOG2, x), f.as(s32)
	if f.t == s32 {
		return f.flagged().Op(op.G_FEXP2, dst, f.call(intrinsic.FmulLegacy, log, y))
	}
	exponent := single.call(intrinsic.FmulLegacy, single.do(op.G_FPEXT, log), single.do(op.G_FPEXT, y))
	return f.flagged().Op(op.G_FEXP2, dst, f.Op(op.G_FPTRUNC, s16, exponent))
}
