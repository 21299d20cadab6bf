package combiner

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// isInline reports whether a G_FCONSTANT needs no literal.
func isInline(c *combiner, k *mir.Instr) bool {
	t := k.Type(0)
	bits := mir.Int(t.Bits(), k.Imm(1))
	return machine(c).IsInline(bits.Imm(), pick(t == s16, isa.F16, pick(t == s32, isa.F32, isa.F64)))
}

// x * select(c, 2^m, 2^n) = ldexp(x, select(c, m, n)), whose constants are cheaper
func scaleBySelect(c *combiner, mi *mir.Instr) bool {
	choice, t := c.OnlyBy(mi.Reg(2), op.G_SELECT), mi.Type(0)
	if choice == nil {
		return false
	}
	a, b := c.UniformFloat(choice.Reg(2)), c.UniformFloat(choice.Reg(3))
	if a == nil || b == nil || t.Elem() == s32 && isInline(c, a) && isInline(c, b) {
		return false
	}
	aFraction, m := math.Frexp(a.Operand(1).FloatValue())
	bFraction, n := math.Frexp(b.Operand(1).FloatValue())
	if math.Abs(aFraction) != 0.5 || aFraction != bFraction {
		return false
	}
	x, integer := mi.Reg(1), t.WithElem(s32)
	otherwise := c.Constant(integer, int64(n-1))
	exponent := c.Select(integer, choice.Reg(1), c.Constant(integer, int64(m-1)), otherwise)
	if aFraction < 0 {
		x = c.With(c.F.Def(x).Flags).Op(op.G_FNEG, t, x)
	}
	return c.BecomeFlagged(mi, op.G_FLDEXP, x, exponent)
}

// select(x < y, x, y) is the legacy minimum, which gives its second input if either is a NaN.
func legacyMinMax(c *combiner, mi *mir.Instr) bool {
	compare := c.OnlyBy(mi.Reg(1), op.G_FCMP)
	if compare == nil || mi.Type(0) != s32 || !machine(c).Has(subtarget.FminFmaxLegacy) {
		return false
	}
	p := compare.Operand(1).Predicate()
	x := compare.Reg(2)
	y := compare.Reg(3)
	if p == p.Swapped() || (mi.Reg(2) != x || mi.Reg(3) != y) && (mi.Reg(2) != y || mi.Reg(3) != x) {
		return false
	}
	if mi.Reg(2) != x {
		p = p.Inverse()
	}
	if p&mir.FloatUNO != 0 {
		x, y = y, x
	}
	return c.BecomeFlagged(mi, pick(p&mir.FloatOGT != 0, isa.G_AMDGPU_FMAX_LEGACY, isa.G_AMDGPU_FMIN_LEGACY), x, y)
}

// A median of halves that was computed in floats uses minimums and maximums of halves, where those exist but it does
// not.
func halfMedian(c *combiner, mi *mir.Instr) bool {
	median := c.OnlyBy(mi.Reg(1), isa.G_AMDGPU_FMED3)
	m := machine(c)
	if median == nil || mi.Type(0) != s16 || mi.Type(1) != s32 || !m.Has(subtarget.Insts16Bit) ||
		m.Has(subtarget.Med3x16) {
		return false
	}
	srcs := median.Regs(1, 4)
	for _, r := range srcs {
		k := c.By(r, op.G_FCONSTANT)
		if c.F.Type(c.Under(r, op.G_FPEXT)) != s16 &&
			(k == nil || mir.Half.Decode(mir.Half.Encode(k.Operand(1).FloatValue())) != k.Operand(1).FloatValue()) {
			return false
		}
	}
	for i := range srcs {
		srcs[i] = c.Op(op.G_FPTRUNC, s16, srcs[i])
	}
	low, high := c.Op(op.G_FMINNUM_IEEE, s16, srcs[0], srcs[1]), c.Op(op.G_FMAXNUM_IEEE, s16, srcs[0], srcs[1])
	return c.Become(mi, op.G_FMINNUM_IEEE, high, c.Op(op.G_FMAXNUM_IEEE, s16, low, srcs[2]))
}

func inverseRoot(c *combiner, mi *mir.Instr, dst mir.Dst, x mir.Reg) mir.Reg {
	return c.With(mi.Flags).Call(intrinsic.Rsq, []mir.Dst{dst}, mir.Use(x)).Reg(0)
}

// y / sqrt(x) = rsq(x) * y, which is exact enough for halves
func divideBySquareRoot(c *combiner, mi *mir.Instr) bool {
	root := c.OnlyBy(mi.Reg(2), op.G_FSQRT)
	return root != nil && mi.Type(0) == s16 && mi.Has(mir.Contract) && root.Has(mir.Contract) &&
		c.BecomeFlagged(mi, op.G_FMUL, inverseRoot(c, mi, s16, root.Reg(1)), mi.Reg(1))
}

// rcp(sqrt(x)) = sqrt(rcp(x)) = rsq(x)
func reciprocalSquareRoot(c *combiner, mi *mir.Instr) bool {
	if !mi.Has(mir.Contract) || mi.Op != op.G_FSQRT && mi.Intrinsic() != intrinsic.Rcp {
		return false
	}
	inner := c.F.Def(mi.Reg(mi.Len() - 1))
	if inner == nil || !inner.Has(mir.Contract) ||
		pick(mi.Op == op.G_FSQRT, inner.Intrinsic() != intrinsic.Rcp, inner.Op != op.G_FSQRT) {
		return false
	}
	inverseRoot(c, mi, out(mi), inner.Reg(inner.Len()-1))
	return c.Done(mi)
}

var byteConversions = [...]op.Code{
	isa.G_AMDGPU_CVT_F32_UBYTE0, isa.G_AMDGPU_CVT_F32_UBYTE1, isa.G_AMDGPU_CVT_F32_UBYTE2, isa.G_AMDGPU_CVT_F32_UBYTE3,
}

func asDword(c *combiner, r mir.Reg) mir.Reg {
	if c.F.Type(r) == s32 {
		return r
	}
	return c.Resize(op.G_ANYEXT, s32, r)
}

// An integer that fits a byte has a conversion of its own.
func byteToFloat(c *combiner, mi *mir.Instr) bool {
	t, width := mi.Type(0), mi.Type(1).Bits()
	switch {
	case t != s32 && t != s16 || width <= 8 || c.Known.Bits(mi.Reg(1)).LeadingZeros() < width-8:
		return false
	case t == s32:
		return c.BecomeFlagged(mi, byteConversions[0], asDword(c, mi.Reg(1)))
	}
	return c.BecomeFlagged(mi, op.G_FPTRUNC, c.With(mi.Flags).Op(byteConversions[0], s32, asDword(c, mi.Reg(1))))
}

// Converting a byte of a shifted value is converting another byte.
func shiftedByteToFloat(c *combiner, mi *mir.Instr) bool {
	src := mi.Reg(1)
	if narrow := c.Under(src, op.G_ZEXT); narrow != 0 {
		src = narrow
	}
	shift := c.By(src, op.G_LSHR, op.G_SHL)
	if shift == nil {
		return false
	}
	n, ok := c.F.DirectConstant(shift.Reg(2))
	offset := int64(8*slices.Index(byteConversions[:], mi.Op)) + pick(shift.Op == op.G_LSHR, n, -n)
	return ok && offset >= 8 && offset < 32 && offset%8 == 0 &&
		c.BecomeFlagged(mi, byteConversions[offset/8], asDword(c, shift.Reg(1)))
}

func alreadyCanonical(c *combiner, mi *mir.Instr) bool {
	return IsCanonical(c.F, mi.Reg(1)) && c.Forward(mi, mi.Reg(1))
}

// IsCanonical reports whether r is no signalling NaN, and no denormal that the mode would flush.
func IsCanonical(f *mir.Function, r mir.Reg) bool {
	const depth = 5
	return isCanonical(&combiner{Helper: legalize.Helper{Builder: &mir.Builder{F: f}}}, r, depth)
}

func isCanonical(c *combiner, r mir.Reg, depth int) bool {
	def := c.F.Def(r)
	m := mode(c)
	width := c.F.Type(r).ElemBits()
	keepsDenormals := pick(width == 32, m.F32InputDenormals && m.F32OutputDenormals && !m.F32Dynamic,
		m.F64F16InputDenormals && m.F64F16OutputDenormals && !m.F64F16Dynamic)
	if k := c.UniformFloat(r); k != nil {
		v := k.Operand(1).FloatValue()
		leastNormal := pick(width == 16, 0x1p-14, pick(width == 32, 0x1p-126, 0x1p-1022))
		return !constfold.IsSignalling(v) && (keepsDenormals || v == 0 || math.IsNaN(v) || math.Abs(v) >= leastNormal)
	}
	if def == nil || depth == 0 {
		return def != nil && def.Op == op.G_FCANONICALIZE
	}
	switch def.Op {
	case op.G_FNEG, op.G_FABS, op.G_FCOPYSIGN:
		return isCanonical(c, def.Reg(1), depth-1)
	case op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE, op.G_FMINIMUM, op.G_FMAXIMUM,
		op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM:
		if machine(c).Has(subtarget.MinMaxDenormModes) || pick(width == 32, !m.FlushesF32(), !m.FlushesF64F16()) {
			return true
		}
		fallthrough
	case op.G_BUILD_VECTOR:
		return !slices.ContainsFunc(def.Regs(1, def.Len()), func(in mir.Reg) bool {
			return !isCanonical(c, in, depth-1)
		})
	case op.G_FCANONICALIZE, op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FCEIL, op.G_FFLOOR, op.G_FRINT, op.G_FNEARBYINT,
		op.G_INTRINSIC_FPTRUNC_ROUND, op.G_INTRINSIC_TRUNC, op.G_INTRINSIC_ROUNDEVEN, op.G_FMA, op.G_FMAD, op.G_FSQRT,
		op.G_FDIV, op.G_FREM, op.G_FPOW, op.G_FPEXT, op.G_FLOG, op.G_FLOG2, op.G_FLOG10, op.G_FPTRUNC,
		isa.G_AMDGPU_RCP_IFLAG:
		return true
	}
	switch def.Intrinsic() {
	case intrinsic.FmulLegacy, intrinsic.FmadFtz, intrinsic.Sqrt, intrinsic.Fmed3, intrinsic.Sin, intrinsic.Cos,
		intrinsic.Log,
		intrinsic.Exp2, intrinsic.LogClamp, intrinsic.Rcp, intrinsic.RcpLegacy, intrinsic.Rsq, intrinsic.RsqClamp,
		intrinsic.RsqLegacy, intrinsic.DivScale, intrinsic.DivFmas, intrinsic.DivFixup, intrinsic.Fract,
		intrinsic.CvtPkrtz,
		intrinsic.Cubeid, intrinsic.Cubema, intrinsic.Cubesc, intrinsic.Cubetc, intrinsic.FrexpMant, intrinsic.Fdot2,
		intrinsic.TrigPreop, intrinsic.Tanh:
		return true
	}
	return slices.Contains(byteConversions[:], def.Op)
}
