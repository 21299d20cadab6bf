package isel

import (
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// smallCalls are the intrinsics on halves, bytes and bits.
func (t *tables) smallCalls() {
	t.codeForCall(bitOperation, in.Bitop3)
	t.codeForCall(packBytes(isa.V_CVT_PK_FP8_F32_e64), in.CvtPkFp8F32)
	t.codeForCall(packBytes(isa.V_CVT_PK_BF8_F32_e64), in.CvtPkBf8F32)
	t.codeForCall(roundToByte(isa.V_CVT_SR_FP8_F32_e64, isa.V_CVT_SR_FP8_F32_gfx12_e64), in.CvtSrFp8F32)
	t.codeForCall(roundToByte(isa.V_CVT_SR_BF8_F32_e64, isa.V_CVT_SR_BF8_F32_gfx12_e64), in.CvtSrBf8F32)
	for id, forms := range map[target.Intrinsic]unpacking{
		in.CvtF32Fp8:   {isa.V_CVT_F32_FP8_e32, isa.V_CVT_F32_FP8_sdwa, isa.V_CVT_F32_FP8_OP_SEL_e64},
		in.CvtF32Bf8:   {isa.V_CVT_F32_BF8_e32, isa.V_CVT_F32_BF8_sdwa, isa.V_CVT_F32_BF8_OP_SEL_e64},
		in.CvtPkF32Fp8: {isa.V_CVT_PK_F32_FP8_e32, isa.V_CVT_PK_F32_FP8_sdwa, isa.V_CVT_PK_F32_FP8_fake16_e64},
		in.CvtPkF32Bf8: {isa.V_CVT_PK_F32_BF8_e32, isa.V_CVT_PK_F32_BF8_sdwa, isa.V_CVT_PK_F32_BF8_fake16_e64},
	} {
		t.codeForCall(forms.unpack, id)
	}
	t.onCall(in.PrngB32, s32, call(a), isa.V_PRNG_B32_e32)
	for id, code := range map[target.Intrinsic]op.Code{
		in.AshrPkI8I32: isa.V_ASHR_PK_I8_I32_e64, in.AshrPkU8I32: isa.V_ASHR_PK_U8_I32_e64,
		in.Fdot2F16F16: isa.V_DOT2_F16_F16_e64, in.Fdot2Bf16Bf16: isa.V_DOT2_BF16_BF16_e64,
	} {
		t.onCall(id, 0, call(a, b, c), code)
	}
	for id, code := range map[target.Intrinsic]op.Code{
		in.Dot4F32Fp8Fp8: isa.V_DOT4_F32_FP8_FP8, in.Dot4F32Fp8Bf8: isa.V_DOT4_F32_FP8_BF8,
		in.Dot4F32Bf8Fp8: isa.V_DOT4_F32_BF8_FP8, in.Dot4F32Bf8Bf8: isa.V_DOT4_F32_BF8_BF8,
	} {
		t.onCall(id, s32, call(a, b, c), code).by(byteDot)
	}
	t.codeForCall((*selector).interpolateHalfFirst, in.InterpP1F16)
	t.codeForCall((*selector).interpolateHalfSecond, in.InterpP2F16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P10_F16_F32_inreg_fake16, isa.V_INTERP_P10_F16_F32_inreg_t16),
		in.InterpInregP10F16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P2_F16_F32_inreg_fake16, isa.V_INTERP_P2_F16_F32_inreg_t16),
		in.InterpInregP2F16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P10_RTZ_F16_F32_inreg_fake16, isa.V_INTERP_P10_RTZ_F16_F32_inreg_t16),
		in.InterpP10RtzF16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P2_RTZ_F16_F32_inreg_fake16, isa.V_INTERP_P2_RTZ_F16_F32_inreg_t16),
		in.InterpP2RtzF16)
}

// byteDot folds the addend's sign; its absolute value takes the place of neg_hi.
func byteDot(s *selector, m *match, code op.Code) {
	addend, modifiers := s.foldModifiers(m.reg(2), isa.F32, false, 0)
	s.replace(m.root, code, 0, m.slots[:2], reg(isa.Src2, addend), imm(isa.Src2Mods, modifiers))
}

func bitOperation(s *selector, mi *mir.Instr) bool {
	code := isa.V_BITOP3_B32_e64
	if mi.Type(0) == s16 {
		code = isa.V_BITOP3_B16_e64
	}
	s.replace(mi, code, noModifiers, mir.Uses(mi.Regs(2, 5)...), imm(isa.Imm, mi.Imm(5)))
	return s.has(code)
}

// packBytes converts two floats to bytes in one half of a word. The bit that picks the half is among the first
// source's modifiers.
func packBytes(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		s.replace(mi, code, noModifiers, mir.Uses(mi.Reg(2), mi.Reg(3)), reg(isa.Old, mi.Reg(4)),
			imm(isa.Src0Mods, bitIf(mi.Imm(5) != 0, isa.ModOpSel1)))
		return s.has(code)
	}
}

// roundToByte converts a float, rounded by a random number, to one byte of a word.
func roundToByte(old, modern op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		sources, at := mir.Uses(mi.Reg(2), mi.Reg(3)), mi.Imm(5)
		if s.m.Available(modern) {
			s.replace(mi, modern, 0, sources, reg(isa.Old, mi.Reg(4)), imm(isa.ByteSel, at))
			return true
		}
		s.replace(mi, old, noModifiers, sources, reg(isa.Src2, mi.Reg(4)),
			imm(isa.Src0Mods, bitIf(at&2 != 0, isa.ModDstOpSel)), imm(isa.Src2Mods, bitIf(at&1 != 0, isa.ModOpSel0)))
		return s.has(old)
	}
}

// unpacking lists the conversions to floats from the lowest bytes of a word, and from others on GFX9 and on GFX12.
type unpacking struct{ lowest, sdwa, modern op.Code }

func (forms unpacking) unpack(s *selector, mi *mir.Instr) bool {
	const highWord = 5
	pair, at := mi.Type(0).IsVector(), mi.Imm(3)&3
	source := reg(isa.Src0, mi.Reg(2))
	switch {
	case at == 0 && (pair || !s.m.Has(subtarget.CvtFP8VOP1Bug)):
		s.replace(mi, forms.lowest, 0, nil, source)
	case s.m.Available(forms.modern):
		s.replace(mi, forms.modern, 0, nil, source, imm(isa.ByteSel, at), imm(isa.Src0Mods, isa.ModOpSel0))
	case pair:
		s.replace(mi, forms.sdwa, 0, nil, source, imm(isa.Src0Sel, highWord))
	default:
		s.replace(mi, forms.sdwa, 0, nil, source, imm(isa.Src0Sel, at))
	}
	return s.has(forms.lowest)
}

func (s *selector) interpolateHalfFirst(mi *mir.Instr) bool {
	s.setM0(mi.Reg(6))
	code := isa.V_INTERP_P1LL_F16
	fields := []field{imm(isa.AttrChan, mi.Imm(3)), imm(isa.Attr, mi.Imm(4)), imm(isa.High, mi.Imm(5))}
	if s.m.Has(subtarget.LDSBankCount16) { // too few banks to fetch both parameters at once
		const p0 = 2
		origin := s.build(isa.V_INTERP_MOV_F32, target.NoReg, append(fields, imm(isa.Imm, p0))...)
		code = isa.V_INTERP_P1LV_F16
		fields = append(fields, reg(isa.Src2, origin.Reg(0)))
	}
	s.replace(mi, code, anyType, mir.Uses(mi.Reg(2)), fields...)
	return s.has(code)
}

func (s *selector) interpolateHalfSecond(mi *mir.Instr) bool {
	s.setM0(mi.Reg(7))
	s.replace(mi, isa.V_INTERP_P2_F16, anyType, mir.Uses(mi.Reg(3)), reg(isa.Src2, mi.Reg(2)),
		imm(isa.AttrChan, mi.Imm(4)), imm(isa.Attr, mi.Imm(5)), imm(isa.High, mi.Imm(6)))
	return s.has(isa.V_INTERP_P2_F16)
}

// interpolateHalves selects an interpolation from registers whose last argument picks the high half of the first
// source, and of the third if that is a parameter too.
func interpolateHalves(whole, inHalves op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		code, high := whole, mi.Imm(5) != 0
		if s.m.RealTrue16() {
			code = inHalves
		}
		var operands []field
		for i, roles := range sourceRoles {
			r, modifiers := s.foldModifiers(mi.Reg(2+i), isa.F32, false, noAbs)
			source, about := use(r), s.m.Info(inHalves)
			switch isHalf := about.Operands[about.At(roles.value)].Class.Bits == 16; {
			case isHalf && code == inHalves:
				s.constrain(isa.VGPR32, r)
				source = use(s.part(s.m.ClassFor(isa.VGPRBank, 16), r, target.SubRegAt(bitIf(high, 16), 16)))
			case isHalf:
				modifiers |= bitIf(high, isa.ModOpSel0)
			}
			operands = append(operands, imm(roles.modifiers, modifiers), field{roles.value, source})
		}
		s.replace(mi, code, 0, nil, append(operands, imm(isa.WaitExp, noExportWait))...)
		return s.has(code)
	}
}
