package isa

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

const mixSources = "vdst:v32 = mods0 src0:vs32/f16,inline mods1 src1:vs32/f16,inline mods2 src2:vs32/f16,inline clamp "

// vectorSpecials fit no profile.
var vectorSpecials = family{prefix: "V_", traits: VALU, cost: CostVALU, expand: single, rows: []row{
	{names: "NOP_e32", encoding: VOP1, shape: "=; reads exec"},
	{names: "READFIRSTLANE_B32",
		encoding: VOP1, shape: "vdst:sreg_32_xm0 = src0:vregorlds_32; reads exec", traits: convergent | uniform},
	{names: "READLANE_B32",
		encoding: VOP3, shape: "vdst:sreg_32_xm0 = src0:vregorlds_32 src1:s32/i32,inline",
		traits: convergent | uniform},
	{names: "WRITELANE_B32",
		encoding: VOP3, shape: "vdst:v32 = src0:s32/i32,inline src1:s32/i32,inline old:v32,tied",
		traits: convergent | varying},
	{names: "PERMLANE16_B32_e64 PERMLANEX16_B32_e64",
		encoding: VOP3, does: PermuteLanes,
		shape:  "vdst:v32 = mods0 src0:v32 mods1 src1:s32/i32 mods2 src2:s32/i32 old:v32,tied op_sel; reads exec",
		traits: convergent, on: fromGFX10},
	{names: "PERMLANE16_VAR_B32_e64 PERMLANEX16_VAR_B32_e64",
		encoding: VOP3, does: PermuteLanes,
		shape: "vdst:v32 = mods0 src0:v32 mods1 src1:v32 old:v32,tied op_sel; reads exec", on: fromGFX12},
	{names: "MOV_B32_dpp8_gfx10", encoding: DPP, shape: amongEight, traits: convergent | varying, on: gfx10},
	{names: "MOV_B32_dpp8_gfx11", encoding: DPP, shape: amongEight, traits: convergent | varying, on: gfx11},
	{names: "MOV_B32_dpp8_gfx12", encoding: DPP, shape: amongEight, traits: convergent | varying, on: fromGFX12},
	{names: "PERMLANE64_B32",
		encoding: VOP1, does: PermuteLanes, shape: "vdst:v32 = src0:v32; reads exec", on: fromGFX11},
	{names: "PERMLANE16_SWAP_B32_e32 PERMLANE32_SWAP_B32_e32",
		encoding: VOP1, does: PermuteLanes, shape: "vdst:v32 _:v32 = old:v32,tied src0:v32,tied1; reads exec",
		traits: convergent | HasShortForm, needs: subtarget.Permlane16Swap},
	{names: "PERMLANE16_SWAP_B32_e64 PERMLANE32_SWAP_B32_e64",
		encoding: VOP3, does: PermuteLanes,
		shape:  "vdst:v32 _:v32 = old:v32,tied src0:v32,tied1 fi bound_ctrl; reads exec",
		traits: convergent | HasShortForm, needs: subtarget.Permlane16Swap},
	{names: "SWAP_B32",
		encoding: VOP1, shape: "vdst:v32 _:v32 = src0:v32,tied1 old:v32,tied; reads exec", cost: CostVALU64,
		on: fromGFX9},
	{names: "MOVRELS_B32_e32",
		encoding: VOP1, does: MoveRelative, shape: "vdst:v32 = src0:v32; reads m0 exec", traits: HasShortForm,
		needs: subtarget.Movrel},
	{names: "MOVRELD_B32_e32",
		encoding: VOP1, does: MoveRelative, shape: "= vdst:v32 src0:vs32/i32; reads m0 exec", traits: HasShortForm,
		needs: subtarget.Movrel},
	{names: "MOV_B32_indirect_read",
		encoding: VOP1, shape: "vdst:v32 = src0:vs32/i32; reads exec m0", traits: sideEffects | HasShortForm},
	{names: "MOV_B32_indirect_write",
		encoding: VOP1, shape: "= vdst:v32 src0:vs32/i32; reads exec m0", traits: sideEffects | HasShortForm},
	{names: "MQSAD_U32_U8_e64",
		encoding: VOP3, shape: "vdst:v128,early = src0:vs64/i64 src1:vs32/i32 src2:v128 clamp; reads exec",
		cost: CostQuarter, on: fromGFX7},
	{names: "BITOP3_B32_e64",
		encoding: VOP3, shape: "vdst:v32 = src0:vs32/i32 src1:vs32/i32 src2:vs32/i32 imm; reads exec", traits: remat,
		needs: subtarget.Bitop3Insts},
	{names: "BITOP3_B16_e64",
		encoding: VOP3,
		shape:    "vdst:v32 = mods0 src0:vs32/i16 mods1 src1:vs32/i16 mods2 src2:vs32/i16 imm op_sel; reads exec",
		traits:   remat, needs: subtarget.Bitop3Insts},

	{names: "PRNG_B32_e32",
		encoding: VOP1, shape: "vdst:v32 = src0:vs32/i32; reads exec", traits: HasShortForm, needs: subtarget.PRNGInst},
	{names: "ASHR_PK_I8_I32_e64 ASHR_PK_U8_I32_e64",
		encoding: VOP3,
		shape:    "vdst:v32 = mods0 src0:vs32/i32 mods1 src1:vs32/i32 mods2 src2:vs32/i32 op_sel; reads exec",
		needs:    subtarget.AshrPkInsts},
	{names: "DOT4_F32_FP8_FP8 DOT4_F32_FP8_BF8 DOT4_F32_BF8_FP8 DOT4_F32_BF8_BF8",
		encoding: VOP3P, shape: "vdst:v32 = src0:vs32/i32 src1:vs32/i32 mods2 src2:vs32/f32 neg_lo neg_hi; reads exec",
		traits: floatMath | Dot, needs: subtarget.Dot11Insts},

	{names: "MADAK_F32",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f32 src1:v32 imm/i32; reads exec",
		traits: ReadsMode | commutes | remat, needs: subtarget.MadMacF32Insts},
	{names: "MADMK_F32",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f32 imm/i32 src1:v32; reads exec", traits: floatMath | remat,
		needs: subtarget.MadMacF32Insts},
	{names: "MADAK_F16",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f16 src1:v32 imm/i16; reads exec",
		traits: ReadsMode | commutes | remat, on: gfx8 | gfx9},
	{names: "MADMK_F16",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f16 imm/i16 src1:v32; reads exec", traits: floatMath | remat,
		on: gfx8 | gfx9},
	{names: "FMAAK_F32",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f32 src1:v32 imm/i32; reads exec",
		traits: floatMath | commutes | remat, needs: subtarget.FmaakFmamkF32},
	{names: "FMAMK_F32",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f32 imm/i32 src1:v32; reads exec", traits: floatMath | remat,
		needs: subtarget.FmaakFmamkF32},
	{names: "FMAAK_F16",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f16 src1:v32 imm/i16; reads exec",
		traits: floatMath | commutes | remat, on: gfx10},
	{names: "FMAMK_F16",
		encoding: VOP2, shape: "vdst:v32 = src0:vs32/f16 imm/i16 src1:v32; reads exec", traits: floatMath | remat,
		on: gfx10},
	{names: "FMAAK_F16_fake16",
		encoding: VOP2, shape: "vdst:vgpr_32_lo128 = src0:vs_32_lo128/f16 src1:vgpr_32_lo128 imm/i16; reads exec",
		traits: floatMath | commutes | remat, on: fromGFX11},
	{names: "FMAMK_F16_fake16",
		encoding: VOP2, shape: "vdst:vgpr_32_lo128 = src0:vs_32_lo128/f16 imm/i16 src1:vgpr_32_lo128; reads exec",
		traits: floatMath | remat, on: fromGFX11},

	{names: "MAD_MIX_F32", result: F32,
		encoding: VOP3P, does: Mix, shape: mixSources + "op_sel op_sel_hi; reads exec",
		traits: ReadsMode | commutes | remat, needs: subtarget.MadMixInsts},
	{names: "FMA_MIX_F32", result: F32,
		encoding: VOP3P, does: Mix, shape: mixSources + "op_sel op_sel_hi; reads exec",
		traits: floatMath | commutes | remat, needs: subtarget.FMAMixInsts},
	{names: "MAD_MIXLO_F16", result: F16,
		encoding: VOP3P, does: Mix, shape: mixSources + "old:v32,tied op_sel op_sel_hi; reads exec",
		traits: ReadsMode | commutes, needs: subtarget.MadMixInsts},
	{names: "MAD_MIXHI_F16", variant: HighHalf, result: F16,
		encoding: VOP3P, does: Mix, shape: mixSources + "old:v32,tied op_sel op_sel_hi; reads exec",
		traits: ReadsMode | commutes, needs: subtarget.MadMixInsts},
	{names: "FMA_MIXLO_F16", result: F16,
		encoding: VOP3P, does: Mix, shape: mixSources + "old:v32,tied op_sel op_sel_hi; reads exec",
		traits: floatMath | commutes, needs: subtarget.FMAMixInsts},
	{names: "FMA_MIXHI_F16", variant: HighHalf, result: F16,
		encoding: VOP3P, does: Mix, shape: mixSources + "old:v32,tied op_sel op_sel_hi; reads exec",
		traits: floatMath | commutes, needs: subtarget.FMAMixInsts},

	{names: "S_EXP_F32_e64 S_LOG_F32_e64 S_RCP_F32_e64 S_RSQ_F32_e64 S_SQRT_F32_e64",
		encoding: VOP3, shape: "vdst:sreg_32_xexec = mods0 src0:s32/f32 clamp omod; reads exec",
		traits: floatMath | remat, cost: CostScalarTrans, on: fromGFX12},
	{names: "S_EXP_F16_e64 S_LOG_F16_e64 S_RCP_F16_e64 S_RSQ_F16_e64 S_SQRT_F16_e64",
		encoding: VOP3, shape: "vdst:sreg_32_xexec = mods0 src0:s32/f16 clamp omod; reads exec",
		traits: floatMath | remat, cost: CostScalarTrans, on: fromGFX12},

	{names: "ACCVGPR_READ_B32_e64",
		encoding: VOP3P, shape: "vdst:v32 = src0:a32; reads exec", traits: remat | Matrix, needs: subtarget.MAIInsts},
	{names: "ACCVGPR_WRITE_B32_e64",
		encoding: VOP3P, shape: "vdst:a32 = src0:vs32/i32,inline; reads exec", traits: MoveImm | remat | Matrix,
		cost: CostVALU64, needs: subtarget.MAIInsts},
	{names: "ACCVGPR_MOV_B32",
		encoding: VOP1, shape: "vdst:a32 = src0:a32; reads exec", traits: remat | Matrix,
		needs: subtarget.GFX90AInsts},
}}

const attribute = "attr attrchan "

var interpolation = family{prefix: "V_INTERP_", encoding: VINTRP, traits: VALU | ReadsMode, cost: CostVALU,
	expand: single, rows: []row{
		{names: "P1_F32", shape: "vdst:v32 = src0:v32 " + attribute + "; reads m0 exec", on: toGFX10},
		{names: "P1_F32_16bank", shape: "vdst:v32,early = src0:v32 " + attribute + "; reads m0 exec", on: toGFX10},
		{names: "P2_F32", shape: "vdst:v32 = old:v32,tied src0:v32 " + attribute + "; reads m0 exec", on: toGFX10},
		{names: "MOV_F32", shape: "vdst:v32 = imm " + attribute + "; reads m0 exec", on: toGFX10},
		{names: "P1LL_F16",
			shape: "vdst:v32 = mods0 src0:v32 " + attribute + "high clamp omod; reads m0 exec", traits: commutes,
			on: fromGFX8 & toGFX10},
		{names: "P1LV_F16",
			shape:  "vdst:v32 = mods0 src0:v32 " + attribute + "mods2 src2:v32 high clamp omod; reads m0 exec",
			traits: commutes, on: fromGFX8 & toGFX10},
		{names: "P2_F16",
			shape:  "vdst:v32 = mods0 src0:v32 " + attribute + "mods2 src2:v32 high clamp; reads m0 exec",
			traits: commutes, on: fromGFX8 & toGFX10},
		{names: "P2_F16_gfx9",
			shape: "vdst:v32 = mods0 src0:v32 " + attribute + "mods2 src2:v32 high clamp; reads exec", traits: commutes,
			on: gfx9},
	}}

const inReg = "vdst:v32 = mods0 src0:v32 mods1 src1:v32 mods2 src2:v32 clamp "

var interpolationInReg = family{prefix: "V_INTERP_", encoding: VINTERP, traits: VALU, cost: CostVALU, expand: single,
	rows: []row{
		{names: "P10_F32_inreg P2_F32_inreg",
			shape: inReg + "wait_exp; reads m0 exec mode", traits: ReadsMode, on: fromGFX11},
		{names: "P10_F16_F32_inreg_fake16 P2_F16_F32_inreg_fake16",
			shape: inReg + "op_sel wait_exp; reads m0 exec mode", traits: ReadsMode, on: fromGFX11},
		{names: "P10_F16_F32_inreg_t16 P10_RTZ_F16_F32_inreg_t16", variant: InHalves,
			shape:  "vdst:v32 = mods0 src0:v16 mods1 src1:v32 mods2 src2:v16 clamp wait_exp; reads m0 exec",
			traits: ReadsMode | True16, on: fromGFX11},
		{names: "P2_F16_F32_inreg_t16 P2_RTZ_F16_F32_inreg_t16", variant: InHalves,
			shape:  "vdst:v16 = mods0 src0:v16 mods1 src1:v32 mods2 src2:v32 clamp wait_exp; reads m0 exec",
			traits: ReadsMode | True16, on: fromGFX11},
		{names: "P10_RTZ_F16_F32_inreg_fake16 P2_RTZ_F16_F32_inreg_fake16",
			shape: inReg + "op_sel wait_exp; reads m0 exec", on: fromGFX11},
	}}

var ldsDirects = family{encoding: LDSDIR, traits: load, cost: CostLDS, expand: single, rows: []row{
	{names: "LDS_DIRECT_LOAD", shape: "vdst:v32 = wait_vdst; reads m0 exec", on: gfx11},
	{names: "LDS_PARAM_LOAD", shape: "vdst:v32 = " + attribute + "wait_vdst; reads m0 exec", on: gfx11},
	{names: "DS_DIRECT_LOAD", shape: "vdst:v32 = wait_vdst wait_vsrc; reads m0 exec", on: fromGFX12},
	{names: "DS_PARAM_LOAD", shape: "vdst:v32 = " + attribute + "wait_vdst wait_vsrc; reads m0 exec", on: fromGFX12},
}}

const exported = "= target src0:v32 src1:v32 src2:v32 src3:v32 vm compr en; reads exec"

var exports = family{encoding: Export, traits: store | Exact, cost: CostExport, expand: single, rows: []row{
	{names: "EXP", shape: exported, needs: subtarget.ExportInsts},
	{names: "EXP_DONE", variant: Done, shape: exported, traits: load, needs: subtarget.ExportInsts},
	{names: "EXP_ROW", variant: ByRow, shape: exported + " m0", on: fromGFX11},
	{names: "EXP_ROW_DONE", variant: ByRow | Done, shape: exported + " m0", traits: load, on: fromGFX11},
}}

const (
	rayResult     = "vdst:v128 = "
	rayDescriptor = " srsrc:rsrc a16; reads exec"
	rayNode32     = "vaddr:v32 vaddr:v32 vaddr:v96 vaddr:v96"
	rayNode64     = "vaddr:v64 vaddr:v32 vaddr:v96 vaddr:v96"
)

func separateAddresses(n int) string { return strings.Repeat("vaddr:v32 ", n) }

// rayQueries take a node, the ray's extent, its origin, and its direction with the inverse; a16 packs the last two.
var rayQueries = family{
	prefix: "IMAGE_", encoding: MIMG, traits: load, cost: CostVMEM, expand: expandRayQuery, rows: []row{
		{names: "BVH_INTERSECT_RAY", does: IntersectRay, data: Raw(32), count: 11, shape: rayNode32 + " vaddr:v96"},
		{names: "BVH64_INTERSECT_RAY", does: IntersectRay, data: Raw(64), count: 12, shape: rayNode64 + " vaddr:v96"},
		{names: "BVH_INTERSECT_RAY_a16", does: IntersectRay, data: Raw(32), count: 8, shape: rayNode32},
		{names: "BVH64_INTERSECT_RAY_a16", does: IntersectRay, data: Raw(64), count: 9, shape: rayNode64},
	},
}

const wideRay = "vdst:v320 _:v96 _:v96 = vaddr:v64 vaddr:v64 vaddr:v96,tied1 vaddr:v96,tied2 "

// wideRayQueries test two nodes of four boxes, or one of eight. They may transform the origin and the direction.
var wideRayQueries = family{
	prefix: "IMAGE_", encoding: MIMG, traits: load, cost: CostVMEM, expand: single, rows: []row{
		{names: "BVH_DUAL_INTERSECT_RAY_gfx12", does: IntersectRay, count: 12, on: fromGFX12,
			shape: wideRay + "vaddr:v64 srsrc:rsrc; reads exec"},
		{names: "BVH8_INTERSECT_RAY_gfx12", does: IntersectRay, count: 11, on: fromGFX12,
			shape: wideRay + "vaddr:v32 srsrc:rsrc; reads exec"},
	},
}

func expandRayQuery(d draft, emit func(draft)) {
	d.needs = subtarget.GFX10AEncoding
	tuple := "vaddr:v" + itoa(32*d.Count)
	for _, layout := range [...]struct {
		suffix, address string
		on              generations
	}{
		{"_sa_gfx10", tuple, gfx10},
		{"_sa_gfx11", tuple, gfx11},
		{"_nsa_gfx10", separateAddresses(d.Count), gfx10},
		{"_nsa_gfx11", d.shape, gfx11},
		{"_gfx12", d.shape, fromGFX12},
	} {
		emit(d.with(layout.suffix, rayResult+layout.address+rayDescriptor).only(layout.on))
	}
}

// RayQuery gives the query for a node of so many bits, with its address in separate registers or in one tuple.
func (m *Machine) RayQuery(nodeBits int, halves, separate bool) op.Code {
	layout := "_" + onlyIf(separate, "n") + "sa"
	if separate && m.Gen >= subtarget.GFX12 {
		layout = "" // it has no other
	}
	return lookup(fmt.Sprintf("IMAGE_BVH%s_INTERSECT_RAY%s%s_gfx%d",
		onlyIf(nodeBits == 64, "64"), onlyIf(halves, "_a16"), layout, 6+int(m.Gen-subtarget.GFX6)))
}

// amongEight is the shape of a move among eight lanes. Its fi is the value of the field that marks the encoding.
const amongEight = "vdst:v32 = old:v32,tied src0:v32 dpp8 fi; reads exec"
