package isel

import (
	"slices"

	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A selection says where the bits of an immediate argument go, from the lowest: each into one source's modifiers.
type selection []modifierBit

type modifierBit struct {
	source target.Role
	bit    int
}

// The selections, as observed with llc 21.1.8.
var (
	sourceHalf = selection{{isa.Src0Mods, isa.ModOpSel0}}
	sourceByte = selection{{isa.Src1Mods, isa.ModOpSel0}, {isa.Src0Mods, isa.ModOpSel0}}
	resultHalf = selection{{isa.Src0Mods, isa.ModDstOpSel}}
	resultByte = selection{{isa.Src2Mods, isa.ModOpSel0}, {isa.Src0Mods, isa.ModDstOpSel}}
)

// scaled selects a conversion whose arguments are the register that it partly keeps, if it has one, its sources, and
// an immediate for each selection.
func scaled(code op.Code, selections ...selection) rule {
	return func(s *selector, mi *mir.Instr) bool {
		info, end := s.m.Info(code), mi.Len()-len(selections)
		args := mi.Regs(2, end)
		var fields []field
		kept := slices.IndexFunc(info.Operands, func(o target.OperandDesc) bool { return o.Tied || o.Role == isa.Old })
		if kept >= 0 {
			fields, args = append(fields, reg(info.Operands[kept].Role, args[0])), args[1:]
		}
		var modifiers [len(sourceRoles)]int
		for i, bits := range selections {
			for n, to := range bits {
				modifiers[to.source-isa.Src0Mods] |= bitIf(mi.Imm(end+i)>>n&1 != 0, to.bit)
			}
		}
		for i, roles := range sourceRoles {
			fields = append(fields, imm(roles.modifiers, modifiers[i]))
		}
		s.replace(mi, code, noModifiers, mir.Uses(args...), fields...)
		return s.has(code)
	}
}

// scaledCalls are gfx950's conversions to and from floats of 8, 6 and 4 bits, which share a scale.
func (t *tables) scaledCalls() {
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_2XPK16_BF6_F32_e64), in.CvtScalef322xpk16Bf6F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_2XPK16_FP6_F32_e64), in.CvtScalef322xpk16Fp6F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_F16_BF8_e64, sourceByte, resultHalf), in.CvtScalef32F16Bf8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_F16_FP8_e64, sourceByte, resultHalf), in.CvtScalef32F16Fp8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_F32_BF8_e64, sourceByte), in.CvtScalef32F32Bf8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_F32_FP8_e64, sourceByte), in.CvtScalef32F32Fp8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_BF16_BF8_e64, sourceHalf), in.CvtScalef32PkBf16Bf8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_BF16_FP4_e64, sourceByte), in.CvtScalef32PkBf16Fp4)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_BF16_FP8_e64, sourceHalf), in.CvtScalef32PkBf16Fp8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_BF8_BF16_e64, resultHalf), in.CvtScalef32PkBf8Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_BF8_F16_e64, resultHalf), in.CvtScalef32PkBf8F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_BF8_F32_e64, resultHalf), in.CvtScalef32PkBf8F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_F16_BF8_e64, sourceHalf), in.CvtScalef32PkF16Bf8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_F16_FP4_e64, sourceByte), in.CvtScalef32PkF16Fp4)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_F16_FP8_e64, sourceHalf), in.CvtScalef32PkF16Fp8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_F32_BF8_e64, sourceHalf), in.CvtScalef32PkF32Bf8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_F32_FP4_e64, sourceByte), in.CvtScalef32PkF32Fp4)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_F32_FP8_e64, sourceHalf), in.CvtScalef32PkF32Fp8)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_FP4_BF16_e64, resultByte), in.CvtScalef32PkFp4Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_FP4_F16_e64, resultByte), in.CvtScalef32PkFp4F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_FP4_F32_e64, resultByte), in.CvtScalef32PkFp4F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_FP8_BF16_e64, resultHalf), in.CvtScalef32PkFp8Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_FP8_F16_e64, resultHalf), in.CvtScalef32PkFp8F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK_FP8_F32_e64, resultHalf), in.CvtScalef32PkFp8F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_BF16_BF6_e64), in.CvtScalef32Pk32Bf16Bf6)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_BF16_FP6_e64), in.CvtScalef32Pk32Bf16Fp6)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_BF6_BF16_e64), in.CvtScalef32Pk32Bf6Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_BF6_F16_e64), in.CvtScalef32Pk32Bf6F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_F16_BF6_e64), in.CvtScalef32Pk32F16Bf6)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_F16_FP6_e64), in.CvtScalef32Pk32F16Fp6)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_F32_BF6_e64), in.CvtScalef32Pk32F32Bf6)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_F32_FP6_e64), in.CvtScalef32Pk32F32Fp6)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_FP6_BF16_e64), in.CvtScalef32Pk32Fp6Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_PK32_FP6_F16_e64), in.CvtScalef32Pk32Fp6F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_BF8_BF16_e64, resultByte), in.CvtScalef32SrBf8Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_BF8_F16_e64, resultByte), in.CvtScalef32SrBf8F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_BF8_F32_e64, resultByte), in.CvtScalef32SrBf8F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_FP8_BF16_e64, resultByte), in.CvtScalef32SrFp8Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_FP8_F16_e64, resultByte), in.CvtScalef32SrFp8F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_FP8_F32_e64, resultByte), in.CvtScalef32SrFp8F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK_FP4_BF16_e64, resultByte), in.CvtScalef32SrPkFp4Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK_FP4_F16_e64, resultByte), in.CvtScalef32SrPkFp4F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK_FP4_F32_e64, resultByte), in.CvtScalef32SrPkFp4F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK32_BF6_BF16_e64), in.CvtScalef32SrPk32Bf6Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK32_BF6_F16_e64), in.CvtScalef32SrPk32Bf6F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK32_BF6_F32_e64), in.CvtScalef32SrPk32Bf6F32)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK32_FP6_BF16_e64), in.CvtScalef32SrPk32Fp6Bf16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK32_FP6_F16_e64), in.CvtScalef32SrPk32Fp6F16)
	t.codeForCall(scaled(isa.V_CVT_SCALEF32_SR_PK32_FP6_F32_e64), in.CvtScalef32SrPk32Fp6F32)
	t.codeForCall(scaled(isa.V_CVT_SR_BF16_F32_e64, resultHalf), in.CvtSrBf16F32)
	t.codeForCall(scaled(isa.V_CVT_SR_F16_F32_e64, resultHalf), in.CvtSrF16F32)
}
