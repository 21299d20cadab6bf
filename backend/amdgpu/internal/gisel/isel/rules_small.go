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
	t.codeForCall((*selector).interpolateHalfFirst, in.InterpP1F16)
	t.codeForCall((*selector).interpolateHalfSecond, in.InterpP2F16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P10_F16_F32_inreg_fake16, true), in.InterpInregP10F16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P2_F16_F32_inreg_fake16, false), in.InterpInregP2F16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P10_RTZ_F16_F32_inreg_fake16, true), in.InterpP10RtzF16)
	t.codeForCall(interpolateHalves(isa.V_INTERP_P2_RTZ_F16_F32_inreg_fake16, false), in.InterpP2RtzF16)
}

func bitOperation(s *selector, mi *mir.Instr) bool {
	code := isa.V_BITOP3_B32_e64
	if mi.Type(0) == s16 {
		code = isa.V_BITOP3_B16_e64
	}
	s.replace(mi, code, noModifiers, mir.Uses(mi.Regs(2, 5)...), imm(isa.Imm, mi.Imm(5)))
	return s.m.Available(code)
}

// packBytes converts two floats to bytes in one half of a word. The bit that picks the half is among the first
// source's modifiers.
func packBytes(code op.Code) rule {
	return func(s *selector, mi *mir.Instr) bool {
		s.replace(mi, code, noModifiers, mir.Uses(mi.Reg(2), mi.Reg(3)), reg(isa.Old, mi.Reg(4)),
			imm(isa.Src0Mods, bitIf(mi.Imm(5) != 0, isa.ModOpSel1)))
		return s.m.Available(code)
	}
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
	return s.m.Available(code)
}

func (s *selector) interpolateHalfSecond(mi *mir.Instr) bool {
	s.setM0(mi.Reg(7))
	s.replace(mi, isa.V_INTERP_P2_F16, anyType, mir.Uses(mi.Reg(3)), reg(isa.Src2, mi.Reg(2)),
		imm(isa.AttrChan, mi.Imm(4)), imm(isa.Attr, mi.Imm(5)), imm(isa.High, mi.Imm(6)))
	return s.m.Available(isa.V_INTERP_P2_F16)
}

// interpolateHalves selects an interpolation from registers whose last argument picks the high half of the first
// source, and of the third if that is a parameter too.
func interpolateHalves(code op.Code, thirdIsHalf bool) rule {
	return func(s *selector, mi *mir.Instr) bool {
		if !interpolate(code)(s, mi) {
			return false
		}
		high, selected := int64(bitIf(mi.Imm(5) != 0, isa.ModOpSel0)), mi.Prev()
		selected.Operand(s.m.Info(code).At(isa.Src0Mods)).Imm |= high
		if thirdIsHalf {
			selected.Operand(s.m.Info(code).At(isa.Src2Mods)).Imm |= high
		}
		return true
	}
}
