package isel

import (
	"math"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// twice emits an instruction with the same folded source in both places.
func (s *selector) twice(mi *mir.Instr, code op.Code, r mir.Reg, extra ...field) {
	r, modifiers := s.foldModifiers(r, isa.F32, s.m.Info(code).Encoding == isa.VOP3P, 0)
	s.fields = append(append(s.fields[:0], extra...),
		imm(isa.Src0Mods, modifiers), reg(isa.Src0, r), imm(isa.Src1Mods, modifiers), reg(isa.Src1, r))
	s.fit(inherit(s.build(code, mi.Reg(0), s.fields...), mi))
}

// canonicalize is max(x, x), or 1.0 * x where a maximum would not flush the denormals that the mode asks it to.
func (s *selector) canonicalize(mi *mir.Instr) bool {
	var maximum, multiply op.Code
	t, flushes := mi.Type(0), s.info.Mode.FlushesF64F16()
	switch t {
	case s16:
		maximum, multiply = s.first(isa.V_MAX_F16_e64), isa.V_MUL_F16_e64
	case v2s16:
		maximum, multiply = isa.V_PK_MAX_F16, isa.V_PK_MUL_F16
	case s32:
		maximum = isa.V_MAX_F32_e64
		multiply = isa.V_MUL_F32_e64
		flushes = true
	case s64:
		maximum, multiply = s.first(isa.V_MAX_F64_e64, isa.V_MAX_NUM_F64_e64), isa.V_MUL_F64_e64
	}
	if maximum == op.Invalid || !s.vector(mi.Reg(0)) {
		return false
	}
	if s.m.Has(subtarget.MinMaxDenormModes) || !flushes {
		s.twice(mi, maximum, mi.Reg(1))
		return true
	}
	unit, source := 1.0, mi.Reg(1)
	negation := s.f.DefBy(op.G_FNEG, source)
	if negation != nil && t != s64 && t != v2s16 {
		unit, source = -1, negation.Reg(1)
	}
	s.replace(mi, multiply, 0, []mir.Operand{mir.Imm(mir.FloatOf(t.ElemBits()).Encode(unit)), use(source)})
	return true
}

// scaleByPowerOfTwo multiplies a double by a power of two that is no inline constant without a 64-bit literal.
func (s *selector) scaleByPowerOfTwo(mi *mir.Instr) bool {
	factor := s.f.DefBy(op.G_FCONSTANT, mi.Reg(2))
	if factor == nil || mi.Type(0) != s64 || !s.vector(mi.Reg(0)) {
		return false
	}
	fraction, exponent := math.Frexp(factor.Operand(1).FloatValue())
	exponent--
	if math.Abs(fraction) != 0.5 || exponent >= -1 && exponent <= 2 {
		return false
	}
	source, modifiers := s.foldModifiers(mi.Reg(1), isa.F64, false, 0)
	s.fit(inherit(s.build(isa.V_LDEXP_F64_e64, mi.Reg(0), imm(isa.Src0Mods, modifiers^bitIf(fraction < 0, isa.ModNeg)),
		reg(isa.Src0, source), reg(isa.Src1, s.scalarConstant(int64(exponent)))), mi))
	return true
}

// changeSign negates or takes the absolute value with a bitwise operation on the word that holds the sign.
func (s *selector) changeSign(mi *mir.Instr) bool {
	t := mi.Type(0)
	src := mi.Reg(1)
	scalar := s.scalar(mi.Reg(0))
	mask := map[mir.Type]int64{s16: 0x8000, v2s16: 0x80008000, s32: 0x80000000, s64: 0x80000000}[t]
	codes := [...]op.Code{isa.S_XOR_B32, isa.V_XOR_B32_e64, isa.V_XOR_B16_t16_e64}
	if mask == 0 || !scalar && !s.vector(mi.Reg(0)) {
		return false
	}
	absolute := s.f.DefBy(op.G_FABS, src)
	if scalar && t == s64 {
		absolute = s.f.SourceBy(op.G_FABS, src)
	}
	switch {
	case mi.Op == op.G_FABS:
		codes, mask = [...]op.Code{isa.S_AND_B32, isa.V_AND_B32_e64, isa.V_AND_B16_t16_e64},
			^mask&(1<<min(t.Bits(), 32)-1)
	case absolute != nil && s.bankOf(absolute.Reg(1)) == s.bankOf(mi.Reg(0)):
		codes, src = [...]op.Code{isa.S_OR_B32, isa.V_OR_B32_e64, isa.V_OR_B16_t16_e64}, absolute.Reg(1)
	}
	switch {
	case scalar && !s.scalar(src), !scalar && !s.vector(src) && t == s16 && s.m.RealTrue16():
		return false
	case t == s64:
		return s.changeSign64(mi, src, codes[bitIf(!scalar, 1)], mask)
	case scalar:
		s.replace(mi, codes[0], 0, []mir.Operand{use(src), use(s.scalarConstant(mask))})
	case t == s16 && s.m.RealTrue16():
		s.replace(mi, codes[2], 0, []mir.Operand{mir.Imm(mask), use(src)})
	case !s.vector(src):
		return false
	default:
		s.replace(mi, codes[1], 0, []mir.Operand{use(s.typed(s16, s.scalarConstant(mask))), use(src)})
	}
	return true
}

func (s *selector) changeSign64(mi *mir.Instr, src mir.Reg, code op.Code, mask int64) bool {
	if !s.constrain(s.classOf(mi.Reg(0)), src, mi.Reg(0)) {
		return false
	}
	if s.scalar(src) {
		bit := use(s.scalarConstant(mask))
		high := s.part(isa.SReg32XM0, s.value(code, isa.SReg32, use(s.part(isa.SReg32XM0, src, isa.Sub1)), bit), 0)
		s.scalarPair(mi.Reg(0), s.part(isa.SReg32, src, isa.Sub0), high)
		return true
	}
	high := s.typed(s32, s.part(isa.VGPR32, src, isa.Sub1))
	high = s.typed(s16, s.value(code, isa.VGPR32, use(s.typed(s32, s.scalarConstant(mask))), use(high)))
	s.sequence(result(mi), 32, s.typed(s32, s.part(isa.VGPR32, src, isa.Sub0)), high)
	return true
}

// typed gives a selected value the type that llc leaves on it, which shows in a function whose selection fails later.
func (s *selector) typed(t mir.Type, r mir.Reg) mir.Reg {
	s.f.SetType(r, t)
	return r
}

func (s *selector) extendHighHalf(mi *mir.Instr) bool {
	whole, high := s.highHalf(mi.Reg(1))
	if !high || mi.Type(0) != s32 || !s.scalar(mi.Reg(0)) || !s.m.Has(subtarget.SALUFloat) {
		return false
	}
	s.emit(isa.S_CVT_HI_F32_F16, mi.Reg(0), use(whole))
	return true
}

// classify tests a value against a set of classes, given as an immediate or, by the intrinsic, in a register.
func (s *selector) classify(mi *mir.Instr) bool {
	value, classes := mi.Reg(mi.Len()-2), *mi.Operand(mi.Len() - 1)
	code := s.first(map[mir.Type]op.Code{
		s16: isa.V_CMP_CLASS_F16_e64, s32: isa.V_CMP_CLASS_F32_e64, s64: isa.V_CMP_CLASS_F64_e64,
	}[s.f.Type(value)])
	if code == op.Invalid || !s.isMask(mi.Reg(0)) {
		return false
	}
	if classes.IsImm() {
		classes = use(s.vectorConstant(classes.Imm()))
	}
	s.replace(mi, code, exactBits, []mir.Operand{use(value), classes})
	return true
}

// fromBothHalves gives an instruction the two elements of a pair as its sources.
func (s *selector) fromBothHalves(m *match, code op.Code) {
	s.settle(m.reg(0))
	low, high := s.part(isa.VGPR32, m.reg(0), isa.Sub0), s.part(isa.VGPR32, m.reg(0), isa.Sub1)
	s.replace(m.root, code, noModifiers, mir.Uses(low, high))
}

// timesPackedOne multiplies both floats of a pair by the low half of a constant.
func (s *selector) timesPackedOne(m *match, code op.Code) {
	s.replace(m.root, code, 0, []mir.Operand{mir.Imm(mir.Single.Encode(1)), m.slots[0]})
}
