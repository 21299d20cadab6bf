package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

// The shapes of the conversions between floats and their 8-bit, 6-bit and 4-bit formats. One that writes part of a
// register keeps the rest, and takes the place of that part from the op_sel bits of its sources.
const (
	floatSource    = "mods0 src0:vs32/f32 "
	wordSource     = "mods0 src0:vs32/i32 "
	halvesSource   = "mods0 src0:vs32/v2f16 "
	brainsSource   = "mods0 src0:vs32/v2bf16 "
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
	},
}

const (
	scaleSecond = "src1:vs32/f32,inline; reads exec"
	scaleThird  = "src1:v32 src2:vs32/f32,inline; reads exec"
)

// scaledFloats are the conversions of gfx950 that multiply or divide by a power of two.
var scaledFloats = family{
	prefix: "V_CVT_", encoding: VOP3, traits: VALU | floatMath, cost: CostVALU, expand: single, rows: []row{
		{names: "SR_F16_F32_e64 SR_BF16_F32_e64", needs: subtarget.F32ToF16bf16CvtSRInsts,
			shape: "vdst:v32 = " + floatSource + secondWord + keepsTheRest},
		{names: "SCALEF32_F16_FP8_e64 SCALEF32_F16_BF8_e64", needs: subtarget.FP8CvtScaleInsts,
			shape: "vdst:v32 = " + wordSource + secondFloat + keepsTheRest},
		{names: "SCALEF32_F32_FP8_e64 SCALEF32_F32_BF8_e64 SCALEF32_PK_F16_FP8_e64 SCALEF32_PK_F16_BF8_e64",
			needs: subtarget.FP8CvtScaleInsts, shape: "vdst:v32 = " + wordSource + secondFloat + "op_sel; reads exec"},
		{names: "SCALEF32_PK_BF16_FP8_e64 SCALEF32_PK_BF16_BF8_e64",
			needs: subtarget.FP8CvtScaleInsts, shape: "vdst:v32 = " + wordSource + secondFloat + "op_sel; reads exec"},
		{names: "SCALEF32_PK_F32_FP8_e64 SCALEF32_PK_F32_BF8_e64", needs: subtarget.FP8CvtScaleInsts,
			shape: "vdst:v64 = " + wordSource + secondFloat + "op_sel; reads exec"},
		{names: "SCALEF32_PK_FP8_F32_e64 SCALEF32_PK_BF8_F32_e64", needs: subtarget.FP8CvtScaleInsts,
			shape: "vdst:v32 = " + floatSource + secondFloat + thirdFloat + keepsTheRest},
		{names: "SCALEF32_PK_FP8_F16_e64 SCALEF32_PK_BF8_F16_e64",
			needs: subtarget.FP8CvtScaleInsts, shape: "vdst:v32 = " + halvesSource + secondFloat + keepsTheRest},
		{names: "SCALEF32_PK_FP8_BF16_e64 SCALEF32_PK_BF8_BF16_e64",
			needs: subtarget.FP8CvtScaleInsts, shape: "vdst:v32 = " + brainsSource + secondFloat + keepsTheRest},
		{names: "SCALEF32_SR_FP8_F32_e64 SCALEF32_SR_BF8_F32_e64", needs: subtarget.FP8CvtScaleInsts, data: Float(8),
			shape: "vdst:v32 = " + floatSource + secondWord + thirdFloat + keepsTheRest},
		{names: "SCALEF32_SR_FP8_BF16_e64 SCALEF32_SR_BF8_BF16_e64", needs: subtarget.FP8CvtScaleInsts, data: Float(8),
			shape: "vdst:v32 = mods0 src0:vs32/bf16 " + secondWord + thirdFloat + keepsTheRest},
		{names: "SCALEF32_SR_FP8_F16_e64 SCALEF32_SR_BF8_F16_e64", needs: subtarget.FP8CvtScaleInsts, data: Float(8),
			shape: "vdst:v32 = mods0 src0:vs32/f16 " + secondWord + thirdFloat + keepsTheRest},

		{names: "SCALEF32_PK_F16_FP4_e64 SCALEF32_PK_BF16_FP4_e64", needs: subtarget.FP4CvtScaleInsts,
			shape: "vdst:v32 = " + wordSource + secondFloat + "op_sel; reads exec"},
		{names: "SCALEF32_PK_F32_FP4_e64", needs: subtarget.FP4CvtScaleInsts,
			shape: "vdst:v64 = " + wordSource + secondFloat + "op_sel; reads exec"},
		{names: "SCALEF32_PK_FP4_F32_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32 = " + floatSource + secondFloat + thirdFloat + keepsTheRest},
		{names: "SCALEF32_PK_FP4_BF16_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32 = " + brainsSource + secondFloat + "mods2 src2:v32,tied op_sel; reads exec"},
		{names: "SCALEF32_PK_FP4_F16_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32 = " + halvesSource + secondFloat + "mods2 src2:v32,tied op_sel; reads exec"},
		{names: "SCALEF32_SR_PK_FP4_BF16_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32,early = " + brainsSource + secondWord + thirdFloat + "old:v32 op_sel; reads exec"},
		{names: "SCALEF32_SR_PK_FP4_F16_e64", needs: subtarget.FP4CvtScaleInsts,
			data: Float(4), shape: "vdst:v32,early = " + halvesSource + secondWord + thirdFloat +
				"old:v32 op_sel; reads exec"},
		{names: "SCALEF32_SR_PK_FP4_F32_e64", needs: subtarget.FP4CvtScaleInsts, data: Float(4),
			shape: "vdst:v32,early = mods0 src0:vs64/v2f32 " + secondWord + thirdFloat + "old:v32 op_sel; reads exec"},

		{names: "SCALEF32_2XPK16_FP6_F32_e64 SCALEF32_2XPK16_BF6_F32_e64", needs: subtarget.Fp6bf6CvtScaleInsts,
			shape: "vdst:v192 = src0:v512 src1:v512 src2:vs32/f32,inline; reads exec"},
		{names: "SCALEF32_PK32_F16_FP6_e64 SCALEF32_PK32_F16_BF6_e64 " +
			"SCALEF32_PK32_BF16_FP6_e64 SCALEF32_PK32_BF16_BF6_e64", needs: subtarget.Fp6bf6CvtScaleInsts,
			shape: "vdst:v512,early = src0:v192 " + scaleSecond},
		{names: "SCALEF32_PK32_F32_FP6_e64 SCALEF32_PK32_F32_BF6_e64", needs: subtarget.Fp6bf6CvtScaleInsts,
			shape: "vdst:v1024,early = src0:v192 " + scaleSecond},
		{names: "SCALEF32_PK32_FP6_F16_e64 SCALEF32_PK32_BF6_F16_e64 " +
			"SCALEF32_PK32_FP6_BF16_e64 SCALEF32_PK32_BF6_BF16_e64", needs: subtarget.F16bf16ToFp6bf6CvtScaleInsts,
			shape: "vdst:v192,early = src0:v512 " + scaleSecond},
		{names: "SCALEF32_SR_PK32_FP6_F16_e64 SCALEF32_SR_PK32_BF6_F16_e64 " +
			"SCALEF32_SR_PK32_FP6_BF16_e64 SCALEF32_SR_PK32_BF6_BF16_e64", needs: subtarget.Fp6bf6CvtScaleInsts,
			shape: "vdst:v192,early = src0:v512 " + scaleThird},
		{names: "SCALEF32_SR_PK32_FP6_F32_e64 SCALEF32_SR_PK32_BF6_F32_e64", needs: subtarget.Fp6bf6CvtScaleInsts,
			shape: "vdst:v192,early = src0:v1024 " + scaleThird},
	},
}
