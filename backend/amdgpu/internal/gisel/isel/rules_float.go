package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// byType lists the instructions for an operation on each floating-point type.
type byType struct{ f16, f32, f64, v2f16, v2f32 []op.Code }

func of(codes ...op.Code) []op.Code { return codes }

func (forms byType) each(add func(mir.Type, []op.Code)) {
	for i, codes := range [...][]op.Code{forms.f32, forms.f16, forms.f64, forms.v2f16, forms.v2f32} {
		if codes != nil {
			add([...]mir.Type{s32, s16, s64, v2s16, v2s32}[i], codes)
		}
	}
}

// float adds the rows for generic opcodes that mean the same, with the given inputs.
func (t *tables) float(generic []op.Code, inputs []*pattern, forms byType) {
	for _, code := range generic {
		forms.each(func(typ mir.Type, codes []op.Code) { t.on(typ, is(code, inputs...), codes...) })
	}
}

var one, two, three = []*pattern{a}, []*pattern{a, b}, []*pattern{a, b, c}

// ofNumbers holds if no input of a median is a NaN. llc 21 asks only about the result, which minima and maxima keep
// from being one although v_med3 then differs; on MIR we do as it does.
func ofNumbers(s *selector, m *match) bool {
	number := func(r mir.Reg) bool { return known.NeverNaN(s.f, r) }
	if !s.f.FromIR {
		return number(m.root.Reg(0))
	}
	promised := s.f.Def(m.root.Reg(1)).Has(mir.NoNaNs) && s.f.Def(m.root.Reg(2)).Has(mir.NoNaNs)
	return promised || number(m.reg(0)) && number(m.reg(1)) && number(m.reg(2))
}

func (t *tables) floats() {
	legacySum := func(x, y, z *pattern, code op.Code) {
		t.on(s32, is(op.G_FADD, callOf(intrinsic.FmulLegacy, x, y), z), code).
			when(has(subtarget.MadMacF32Insts)).when(flushesF32)
	}
	legacySum(a.where(unmodified), b.where(unmodified), c.where(unmodified), isa.V_MAC_LEGACY_F32_e64)
	legacySum(a, b, c, isa.V_MAD_LEGACY_F32_e64)
	t.float(of(op.G_FADD, op.G_STRICT_FADD), two,
		byType{of(isa.S_ADD_F16, isa.V_ADD_F16_e64), of(isa.S_ADD_F32, isa.V_ADD_F32_e64),
			of(isa.V_ADD_F64_e64, isa.V_ADD_F64_pseudo_e64), of(isa.V_PK_ADD_F16), of(isa.V_PK_ADD_F32)})
	t.float(of(op.G_FSUB, op.G_STRICT_FSUB), two,
		byType{f16: of(isa.S_SUB_F16, isa.V_SUB_F16_e64), f32: of(isa.S_SUB_F32, isa.V_SUB_F32_e64)})
	t.code((*selector).scaleByPowerOfTwo, op.G_FMUL)
	t.float(of(op.G_FMUL, op.G_STRICT_FMUL), two,
		byType{of(isa.S_MUL_F16, isa.V_MUL_F16_e64), of(isa.S_MUL_F32, isa.V_MUL_F32_e64),
			of(isa.V_MUL_F64_e64, isa.V_MUL_F64_pseudo_e64), of(isa.V_PK_MUL_F16), of(isa.V_PK_MUL_F32)})
	t.float(of(op.G_FLDEXP, op.G_STRICT_FLDEXP), two,
		byType{f16: of(isa.V_LDEXP_F16_e64), f32: of(isa.V_LDEXP_F32_e64), f64: of(isa.V_LDEXP_F64_e64)})

	for _, pair := range [...][2]op.Code{{op.G_FMINNUM, op.G_FMAXNUM}, {op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE}} {
		for _, p := range medians(pair[0], pair[1]) {
			t.on(s32, p, isa.V_MED3_F32_e64).when(ofNumbers)
			t.on(s16, p, isa.V_MED3_F16_e64).when(ofNumbers)
		}
		t.float(of(pair[0]), []*pattern{binary(pair[1]).once(), c},
			byType{f16: of(isa.V_MAXMIN_F16_e64), f32: of(isa.V_MAXMIN_F32_e64)})
		t.float(of(pair[1]), []*pattern{binary(pair[0]).once(), c},
			byType{f16: of(isa.V_MINMAX_F16_e64), f32: of(isa.V_MINMAX_F32_e64)})
	}
	t.float(of(op.G_FMINNUM, op.G_FMINNUM_IEEE, op.G_FMINIMUMNUM), two,
		byType{f16: of(isa.S_MIN_F16, isa.V_MIN_F16_e64),
			f32: of(isa.S_MIN_F32, isa.V_MIN_F32_e64), f64: of(isa.V_MIN_F64_e64, isa.V_MIN_NUM_F64_e64),
			v2f16: of(isa.V_PK_MIN_F16)})
	t.float(of(op.G_FMAXNUM, op.G_FMAXNUM_IEEE, op.G_FMAXIMUMNUM), two,
		byType{f16: of(isa.S_MAX_F16, isa.V_MAX_F16_e64),
			f32: of(isa.S_MAX_F32, isa.V_MAX_F32_e64), f64: of(isa.V_MAX_F64_e64, isa.V_MAX_NUM_F64_e64),
			v2f16: of(isa.V_PK_MAX_F16)})
	t.float(of(op.G_FMINIMUM), []*pattern{binary(op.G_FMAXIMUM).once(), c},
		byType{f16: of(isa.V_MAXIMUMMINIMUM_F16_e64), f32: of(isa.V_MAXIMUMMINIMUM_F32_e64)})
	t.float(of(op.G_FMAXIMUM), []*pattern{binary(op.G_FMINIMUM).once(), c},
		byType{f16: of(isa.V_MINIMUMMAXIMUM_F16_e64), f32: of(isa.V_MINIMUMMAXIMUM_F32_e64)})
	t.float(of(op.G_FMINIMUM), two, byType{f16: of(isa.S_MINIMUM_F16, isa.V_MINIMUM_F16_e64),
		f32: of(isa.S_MINIMUM_F32, isa.V_MINIMUM_F32_e64), f64: of(isa.V_MINIMUM_F64_e64),
		v2f16: of(isa.V_PK_MINIMUM_F16)})
	t.float(of(op.G_FMAXIMUM), two, byType{f16: of(isa.S_MAXIMUM_F16, isa.V_MAXIMUM_F16_e64),
		f32: of(isa.S_MAXIMUM_F32, isa.V_MAXIMUM_F32_e64), f64: of(isa.V_MAXIMUM_F64_e64),
		v2f16: of(isa.V_PK_MAXIMUM_F16)})
	t.on(s32, binary(isa.G_AMDGPU_FMIN_LEGACY), isa.V_MIN_LEGACY_F32_e64)
	t.on(s32, binary(isa.G_AMDGPU_FMAX_LEGACY), isa.V_MAX_LEGACY_F32_e64)
	t.float(of(isa.G_AMDGPU_FMED3), three, byType{f16: of(isa.V_MED3_F16_e64), f32: of(isa.V_MED3_F32_e64)})
	t.on(v2s32, is(op.G_FCANONICALIZE, a), isa.V_PK_MUL_F32).by((*selector).timesPackedOne)
	t.code((*selector).canonicalize, op.G_FCANONICALIZE)

	t.float(of(op.G_FCEIL), one,
		byType{
			f16: of(isa.S_CEIL_F16, isa.V_CEIL_F16_e64),
			f32: of(isa.S_CEIL_F32, isa.V_CEIL_F32_e64),
			f64: of(isa.V_CEIL_F64_e64),
		})
	t.float(of(op.G_FFLOOR), one,
		byType{
			f16: of(isa.S_FLOOR_F16, isa.V_FLOOR_F16_e64),
			f32: of(isa.S_FLOOR_F32, isa.V_FLOOR_F32_e64),
			f64: of(isa.V_FLOOR_F64_e64),
		})
	t.float(of(op.G_INTRINSIC_TRUNC), one,
		byType{
			f16: of(isa.S_TRUNC_F16, isa.V_TRUNC_F16_e64),
			f32: of(isa.S_TRUNC_F32, isa.V_TRUNC_F32_e64),
			f64: of(isa.V_TRUNC_F64_e64),
		})
	t.float(of(op.G_INTRINSIC_ROUNDEVEN), one,
		byType{
			f16: of(isa.S_RNDNE_F16, isa.V_RNDNE_F16_e64),
			f32: of(isa.S_RNDNE_F32, isa.V_RNDNE_F32_e64),
			f64: of(isa.V_RNDNE_F64_e64),
		})
	t.on(s16, is(op.G_FEXP2, a), isa.V_S_EXP_F16_e64, isa.V_EXP_F16_e64)
	t.on(s16, is(op.G_FLOG2, a), isa.V_S_LOG_F16_e64, isa.V_LOG_F16_e64)
	t.float(of(op.G_FSQRT), one,
		byType{f16: of(isa.V_S_SQRT_F16_e64, isa.V_SQRT_F16_e64), f32: of(isa.V_S_SQRT_F32_e64)})
	t.on(s32, is(isa.G_AMDGPU_RCP_IFLAG, a), isa.V_RCP_IFLAG_F32_e64)
	t.code((*selector).classify, op.G_IS_FPCLASS)
	t.code((*selector).changeSign, op.G_FNEG, op.G_FABS)
}

func flushesF32(s *selector, _ *match) bool { return s.info.Mode.FlushesF32() }

func (t *tables) multiplyAdds() {
	for _, w := range [...]struct {
		generic, whole, low, high op.Code
		allowed                   func(*selector, *match) bool
	}{
		{op.G_FMA, isa.V_FMA_MIX_F32, isa.V_FMA_MIXLO_F16, isa.V_FMA_MIXHI_F16, has(subtarget.FMAMixInsts)},
		{op.G_FMAD, isa.V_MAD_MIX_F32, isa.V_MAD_MIXLO_F16, isa.V_MAD_MIXHI_F16, flushesF32},
	} {
		sum := is(w.generic, a, b, c).of(s32)
		t.on(s32, sum, w.whole).when(w.allowed).when(extendsHalf).by(emitMixed())
		t.on(s16, is(op.G_FPTRUNC, sum), w.low).when(w.allowed).when(lacks(subtarget.UseRealTrue16)).by(emitMixed())
	}
	plain := []*pattern{a.where(unmodified), b.where(unmodified), c.where(unmodified)}
	t.float(of(op.G_FMA), three, byType{f16: of(isa.S_FMAC_F16), f32: of(isa.S_FMAC_F32)})
	t.float(of(op.G_FMA), plain,
		byType{f16: of(isa.V_FMAC_F16_e64), f32: of(isa.V_FMAC_F32_e64), f64: of(isa.V_FMAC_F64_e64)})
	t.float(of(op.G_FMA, op.G_STRICT_FMA), three,
		byType{of(isa.V_FMA_F16_gfx9_e64, isa.V_FMA_F16_e64), of(isa.V_FMA_F32_e64), of(isa.V_FMA_F64_e64),
			of(isa.V_PK_FMA_F16), of(isa.V_PK_FMA_F32)})
	t.float(of(op.G_FMAD), plain, byType{f16: of(isa.V_MAC_F16_e64), f32: of(isa.V_MAC_F32_e64)})
	t.float(of(op.G_FMAD), three, byType{f16: of(isa.V_MAD_F16_e64), f32: of(isa.V_MAD_F32_e64)})

	// max(x, x) with the clamp bit.
	byType{of(isa.V_MAX_F16_e64), of(isa.V_MAX_F32_e64), of(isa.V_MAX_F64_e64, isa.V_MAX_NUM_F64_e64),
		of(isa.V_PK_MAX_F16), nil}.
		each(func(typ mir.Type, codes []op.Code) {
			t.on(typ, is(isa.G_AMDGPU_CLAMP, a), codes...).by(func(s *selector, m *match, code op.Code) {
				s.twice(m.root, code, m.reg(0), imm(isa.Clamp, 1))
			})
		})
}

// through converts in two steps, by way of 32 bits.
func through(scalarFirst, vectorFirst op.Code) func(*selector, *match, op.Code) {
	return func(s *selector, m *match, second op.Code) {
		first := s.form(vectorFirst)
		if s.scalar(m.root.Reg(0)) {
			first = scalarFirst
		}
		step := inherit(s.emit(first, 0, m.slots[0]), m.root)
		s.replace(m.root, second, noModifiers, []mir.Operand{use(step.Reg(0))})
	}
}

// roundingAsAsked renumbers the mode: the hardware has towards zero last, where C has it first.
func roundingAsAsked(s *selector, m *match, code op.Code) {
	s.replace(m.root, code, 0, m.slots[:1], imm(isa.Imm, (m.root.Imm(2)+3)%4))
}

func (t *tables) conversions() {
	t.code((*selector).extendHighHalf, op.G_FPEXT)
	t.on(s32, is(op.G_FPEXT, a.of(s16)), isa.S_CVT_F32_F16, isa.V_CVT_F32_F16_e64)
	t.on(s64, is(op.G_FPEXT, a.of(s32)), isa.V_CVT_F64_F32_e64)
	t.on(s16, is(op.G_FPTRUNC, a.of(s32)), isa.S_CVT_F16_F32, isa.V_CVT_F16_F32_e64)
	t.on(v2s16, is(op.G_FPTRUNC, a.of(v2s32)), isa.V_CVT_PK_F16_F32_e64).by((*selector).fromBothHalves)
	t.on(s32, is(op.G_FPTRUNC, a.of(s64)), isa.V_CVT_F32_F64_e64)
	t.on(s16, is(op.G_INTRINSIC_FPTRUNC_ROUND, a.of(s32)), isa.FPTRUNC_ROUND_F16_F32_PSEUDO).
		when(lacks(subtarget.UseRealTrue16)).by(roundingAsAsked)
	t.on(s32, is(op.G_INTRINSIC_FPTRUNC_ROUND, a.of(s64)), isa.FPTRUNC_ROUND_F32_F64_PSEUDO).by(roundingAsAsked)

	for _, w := range [...]struct{ generic, scalar, from32, short, from64, from16 op.Code }{
		{op.G_FPTOSI, isa.S_CVT_I32_F32, isa.V_CVT_I32_F32_e64, isa.V_CVT_I32_F32_e32, isa.V_CVT_I32_F64_e64,
			isa.V_CVT_I16_F16_e64},
		{op.G_FPTOUI, isa.S_CVT_U32_F32, isa.V_CVT_U32_F32_e64, isa.V_CVT_U32_F32_e32, isa.V_CVT_U32_F64_e64,
			isa.V_CVT_U16_F16_e64},
	} {
		t.on(s32, is(w.generic, a.of(s32)), w.scalar, w.from32)
		t.on(s32, is(w.generic, a.of(s64)), w.from64)
		t.on(s16, is(w.generic, a.of(s16)), w.from16)
		t.on(s32, is(w.generic, a.of(s16)), w.scalar, w.short).by(through(isa.S_CVT_F32_F16, isa.V_CVT_F32_F16_e64))
	}
	for _, w := range [...]struct{ generic, scalar, to32, short, to64, to16 op.Code }{
		{op.G_SITOFP, isa.S_CVT_F32_I32, isa.V_CVT_F32_I32_e64, isa.V_CVT_F32_I32_e32, isa.V_CVT_F64_I32_e64,
			isa.V_CVT_F16_I16_e64},
		{op.G_UITOFP, isa.S_CVT_F32_U32, isa.V_CVT_F32_U32_e64, isa.V_CVT_F32_U32_e32, isa.V_CVT_F64_U32_e64,
			isa.V_CVT_F16_U16_e64},
	} {
		t.on(s32, is(w.generic, a.of(s32)), w.scalar, w.to32)
		t.on(s64, is(w.generic, a.of(s32)), w.to64)
		t.on(s16, is(w.generic, a.of(s16)), w.to16)
		t.on(s16, is(w.generic, a.of(s32)), isa.S_CVT_F16_F32, isa.V_CVT_F16_F32_e64).by(through(w.scalar, w.short))
	}
	t.on(s32, is(isa.G_AMDGPU_CVT_F32_UBYTE0, a), isa.V_CVT_F32_UBYTE0_e64)
	t.on(s32, is(isa.G_AMDGPU_CVT_F32_UBYTE1, a), isa.V_CVT_F32_UBYTE1_e64)
	t.on(s32, is(isa.G_AMDGPU_CVT_F32_UBYTE2, a), isa.V_CVT_F32_UBYTE2_e64)
	t.on(s32, is(isa.G_AMDGPU_CVT_F32_UBYTE3, a), isa.V_CVT_F32_UBYTE3_e64)
}
