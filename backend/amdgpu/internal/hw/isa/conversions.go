package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

// The shapes of the conversions between floats and their 8-bit, 6-bit and 4-bit formats. One that writes part of a
// register keeps the rest, and takes the place of that part from the op_sel bits of its sources.
const (
	floatSource    = "mods0 src0:vs32/f32 "
	wordSource     = "mods0 src0:vs32/i32 "
	secondFloat    = "mods1 src1:vs32/f32 "
	secondWord     = "mods1 src1:vs32/i32 "
	thirdFloat     = "mods2 src2:vs32/f32 "
	selectedSource = "mods0 src0:vs32/i32,inline clamp omod src0_sel; reads exec"
	keepsTheRest   = "old:v32,tied op_sel; reads exec"
)

var smallFloats = family{
	prefix: "V_CVT_", encoding: VOP3, traits: VALU | floatMath, cost: CostVALU, expand: single, rows: []row{
		{names: "PK_FP8_F32_e64 PK_BF8_F32_e64", needs: subtarget.FP8ConversionInsts,
			shape: "vdst:v32 = " + floatSource + secondFloat + keepsTheRest},
		{names: "SR_FP8_F32_e64 SR_BF8_F32_e64", needs: subtarget.FP8ConversionInsts, on: gfx9, data: Float(8),
			shape: "vdst:v32 = " + floatSource + secondWord + "mods2 src2:v32,tied op_sel; reads exec"},

		{names: "SR_FP8_F32_gfx12_e64 SR_BF8_F32_gfx12_e64", needs: subtarget.FP8ConversionInsts, on: fromGFX12,
			shape: "vdst:v32 = " + floatSource + secondWord + "old:v32,tied byte_sel; reads exec"},
		{names: "F32_FP8_e32 F32_BF8_e32", needs: subtarget.FP8ConversionInsts,
			encoding: VOP1, traits: HasShortForm, shape: "vdst:v32 = src0:vs32/i32; reads exec"},
		{names: "PK_F32_FP8_e32 PK_F32_BF8_e32", needs: subtarget.FP8ConversionInsts,
			encoding: VOP1, traits: HasShortForm, shape: "vdst:v64 = src0:vs32/i32; reads exec"},
		{names: "F32_FP8_sdwa F32_BF8_sdwa", needs: subtarget.FP8ConversionInsts, on: gfx9,
			encoding: SDWA, shape: "vdst:v32 = " + selectedSource},
		{names: "PK_F32_FP8_sdwa PK_F32_BF8_sdwa", needs: subtarget.FP8ConversionInsts, on: gfx9,
			encoding: SDWA, shape: "vdst:v64 = " + selectedSource},
		{names: "F32_FP8_OP_SEL_e64 F32_BF8_OP_SEL_e64", needs: subtarget.FP8ConversionInsts, on: fromGFX12,
			traits: HasShortForm, shape: "vdst:v32 = src0:vs32/i32 byte_sel; reads exec"},
		{names: "PK_F32_FP8_fake16_e64 PK_F32_BF8_fake16_e64", needs: subtarget.FP8ConversionInsts, on: fromGFX12,
			traits: HasShortForm, shape: "vdst:v64 = " + wordSource + "op_sel; reads exec"},

		{names: "SCALEF32_PK_FP8_F32_e64 SCALEF32_PK_BF8_F32_e64", needs: subtarget.FP8CvtScaleInsts,
			shape: "vdst:v32 = " + floatSource + secondFloat + thirdFloat + keepsTheRest},
		{names: "SCALEF32_PK_FP8_F16_e64 SCALEF32_PK_BF8_F16_e64 SCALEF32_PK_FP8_BF16_e64 SCALEF32_PK_BF8_BF16_e64",
			needs: subtarget.FP8CvtScaleInsts, shape: "vdst:v32 = " + wordSource + secondFloat + keepsTheRest},
		{names: "SCALEF32_SR_FP8_F32_e64 SCALEF32_SR_BF8_F32_e64 SCALEF32_SR_FP8_F16_e64 SCALEF32_SR_BF8_F16_e64 " +
			"SCALEF32_SR_FP8_BF16_e64 SCALEF32_SR_BF8_BF16_e64", needs: subtarget.FP8CvtScaleInsts, data: Float(8),
			shape: "vdst:v32 = " + floatSource + secondWord + thirdFloat + keepsTheRest},

		{names: "SCALEF32_PK_F16_FP4_e64 SCALEF32_PK_BF16_FP4_e64", needs: subtarget.FP4CvtScaleInsts,
			shape: "vdst:v32 = " + wordSource + secondFloat + "op_sel; reads exec"},
		{names: "SCALEF32_PK_FP4_F32_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32 = " + floatSource + secondFloat + thirdFloat + keepsTheRest},
		{names: "SCALEF32_PK_FP4_F16_e64 SCALEF32_PK_FP4_BF16_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32 = " + wordSource + secondFloat + "mods2 src2:v32,tied op_sel; reads exec"},
		{names: "SCALEF32_SR_PK_FP4_F16_e64 SCALEF32_SR_PK_FP4_BF16_e64", needs: subtarget.FP4CvtScaleInsts,
			data: Float(4), shape: "vdst:v32,early = " + wordSource + secondWord + thirdFloat +
				"old:v32 op_sel; reads exec"},
		{names: "SCALEF32_SR_PK_FP4_F32_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32,early = mods0 src0:vs64/v2f32 " + secondWord + thirdFloat + "old:v32 op_sel; reads exec"},
	},
}
