package isa

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

const (
	scalar32   = "sdst:s32 = src0:s32/i32 "
	scalar64   = "sdst:s64 = src0:s64/i64 "
	scalar32x2 = scalar32 + "src1:s32/i32 "
	scalar64x2 = scalar64 + "src1:s64/i64 "
	scalarF32  = "sdst:s32 = src0:s32/f32 src1:s32/f32 "
	scalarF16  = "sdst:s32 = src0:s32/f16 src1:s32/f16 "

	saluFloat = needs * availability(subtarget.SALUFloat)
	sfp       = fp | scalarFloat
)

func scalarFamily(encoding Encoding, rows []row) family {
	return family{prefix: "S_", encoding: encoding, traits: SALU, cost: CostSALU, expand: single, rows: rows}
}

var sop1 = scalarFamily(SOP1, []row{
	{"MOV_B32", scalar32, MoveImm | remat, all},
	{"MOV_B64", scalar64, MoveImm | remat, all},
	{"MOV_B32_sideeffects", scalar32, effects, all},
	{"CMOV_B32", scalar32 + "|| scc", MoveImm, all},
	{"CMOV_B64", scalar64 + "|| scc", MoveImm, all},
	{"NOT_B32 WQM_B32 ABS_I32 BCNT0_I32_B32 BCNT1_I32_B32", scalar32 + "| scc", 0, all},
	{"NOT_B64 WQM_B64", scalar64 + "| scc", 0, all},
	{"BCNT0_I32_B64 BCNT1_I32_B64", "sdst:s32 = src0:s64/i64 | scc", 0, all},
	{"BREV_B32 FF1_I32_B32 FLBIT_I32 FLBIT_I32_B32 SEXT_I32_I8 SEXT_I32_I16", scalar32, remat, all},
	{"BREV_B64", scalar64, remat, all},
	{"FF1_I32_B64 FLBIT_I32_B64 FLBIT_I32_I64", "sdst:s32 = src0:s64/i64", remat, all},
	{"BITREPLICATE_B64_B32", "sdst:s64 = src0:s32/i32", remat, gfx9up},
	{"BITSET0_B32 BITSET1_B32", scalar32 + "old:s32@0", 0, all},
	{"BITSET0_B64 BITSET1_B64", "sdst:s64 = src0:s32/i32 old:s64@0", 0, all},
	{"QUADMASK_B32", scalar32, 0, all},
	{"QUADMASK_B64", scalar64, 0, all},
	{"AND_SAVEEXEC_B32 OR_SAVEEXEC_B32 XOR_SAVEEXEC_B32 ANDN2_SAVEEXEC_B32 ORN2_SAVEEXEC_B32 NAND_SAVEEXEC_B32 " +
		"NOR_SAVEEXEC_B32 XNOR_SAVEEXEC_B32", scalar32 + "| exec scc | exec", effects, gfx10up},
	{"AND_SAVEEXEC_B64 OR_SAVEEXEC_B64 XOR_SAVEEXEC_B64 ANDN2_SAVEEXEC_B64 ORN2_SAVEEXEC_B64 NAND_SAVEEXEC_B64 " +
		"NOR_SAVEEXEC_B64 XNOR_SAVEEXEC_B64", scalar64 + "| exec scc | exec", effects, all},
	{"MOVRELS_B32", "sdst:s32 = src0:s32 || m0", 0, all},
	{"MOVRELS_B64", "sdst:s64 = src0:s64 || m0", 0, all},
	{"MOVRELD_B32", "= sdst:s32 src0:s32/i32 || m0", 0, all},
	{"MOVRELD_B64", "= sdst:s64 src0:s64/i64 || m0", 0, all},
	{"GETPC_B64", "sdst:s64 =", 0, all},
	{"GETPC_B64_pseudo", "sdst:s64 =", remat, all},
	{"SETPC_B64", "= src0:s64", branch | barrier | indirect | jumps, all},
	{"SETPC_B64_return", "= src0:s64", returns | jumps, all},
	{"SWAPPC_B64", scalar64, call, all},
	{"SENDMSG_RTN_B32", "sdst:s32 = imm", effects, gfx11up},
	{"SENDMSG_RTN_B64", "sdst:s64 = imm", effects, gfx11up},
	{"SLEEP_VAR", "= src0:s32/i32", effects, gfx12up},
	{"BARRIER_SIGNAL_IMM", "= imm", effects | conv | waits, gfx12up},
	{"BARRIER_SIGNAL_M0", "= || m0", effects | conv | waits, gfx12up},
	{"BARRIER_SIGNAL_ISFIRST_IMM", "= imm | scc | scc", effects | conv | waits, gfx12up},
	{"CEIL_F16 CEIL_F32 FLOOR_F16 FLOOR_F32 RNDNE_F16 RNDNE_F32 TRUNC_F16 TRUNC_F32 CVT_F16_F32 CVT_F32_F16 " +
		"CVT_HI_F32_F16 CVT_I32_F32 CVT_U32_F32", scalar32, sfp | remat, saluFloat},
	{"CVT_F32_I32 CVT_F32_U32", scalar32, mode | scalarFloat | remat, saluFloat},
})

var sop2 = scalarFamily(SOP2, []row{
	{"ADD_I32 ADD_U32 MIN_I32 MIN_U32 MAX_I32 MAX_U32 AND_B32 OR_B32 XOR_B32 NAND_B32 NOR_B32 XNOR_B32",
		scalar32x2 + "| scc", comm, all},
	{"SUB_I32 SUB_U32 ANDN2_B32 ORN2_B32 LSHL_B32 LSHR_B32 ASHR_I32 BFE_I32 BFE_U32 ABSDIFF_I32",
		scalar32x2 + "| scc", 0, all},
	{"LSHL1_ADD_U32 LSHL2_ADD_U32 LSHL3_ADD_U32 LSHL4_ADD_U32", scalar32x2 + "| scc", 0, gfx9up},
	{"ADDC_U32", scalar32x2 + "| scc | scc", comm, all},
	{"SUBB_U32", scalar32x2 + "| scc | scc", 0, all},
	{"AND_B64 OR_B64 XOR_B64 NAND_B64 NOR_B64 XNOR_B64", scalar64x2 + "| scc", comm, all},
	{"ANDN2_B64 ORN2_B64", scalar64x2 + "| scc", 0, all},
	{"LSHL_B64 LSHR_B64 ASHR_I64 BFE_I64 BFE_U64", scalar64 + "src1:s32/i32 | scc", 0, all},
	{"CSELECT_B32", scalar32x2 + "|| scc", 0, all},
	{"CSELECT_B64", scalar64x2 + "|| scc", 0, all},
	{"MUL_I32", scalar32x2, comm | remat, all},
	{"MUL_HI_I32 MUL_HI_U32", scalar32x2, comm | remat, gfx9up},
	{"BFM_B32", scalar32x2, remat, all},
	{"BFM_B64", "sdst:s64 = src0:s32/i32 src1:s32/i32", remat, all},
	{"PACK_LL_B32_B16 PACK_LH_B32_B16 PACK_HH_B32_B16", scalar32x2, remat, gfx9up},
	{"PACK_HL_B32_B16", scalar32x2, 0, gfx11up},
	{"ADD_U64 MUL_U64", scalar64x2, comm, gfx12up},
	{"SUB_U64", scalar64x2, 0, gfx12up},
	{"ADD_F32 MUL_F32 MIN_F32 MAX_F32", scalarF32, sfp | comm | remat, saluFloat},
	{"ADD_F16 MUL_F16 MIN_F16 MAX_F16", scalarF16, sfp | comm | remat, saluFloat},
	{"SUB_F32 CVT_PK_RTZ_F16_F32", scalarF32, sfp | remat, saluFloat},
	{"SUB_F16", scalarF16, sfp | remat, saluFloat},
	{"MINIMUM_F32 MAXIMUM_F32", scalarF32, raises | scalarFloat | comm | remat, gfx12up},
	{"MINIMUM_F16 MAXIMUM_F16", scalarF16, raises | scalarFloat | comm | remat, gfx12up},
	{"FMAC_F32", scalarF32 + "src2:s32@0", sfp | comm, saluFloat},
	{"FMAC_F16", scalarF16 + "src2:s32@0", sfp | comm, saluFloat},
	{"FMAAK_F32", scalarF32 + "imm/i32", sfp | comm | remat, saluFloat},
	{"FMAMK_F32", "sdst:s32 = src0:s32/f32 imm/i32 src1:s32/f32", sfp | remat, saluFloat},
})

var sopk = scalarFamily(SOPK, []row{
	{"MOVK_I32", "sdst:s32 = imm", MoveImm | remat, all},
	{"ADDK_I32", "sdst:s32 = old:s32@0 imm | scc", comm, all},
	{"MULK_I32", "sdst:s32 = old:s32@0 imm", comm, all},
	{"CMPK_EQ_I32 CMPK_LG_I32 CMPK_GT_I32 CMPK_GE_I32 CMPK_LT_I32 CMPK_LE_I32 CMPK_EQ_U32 CMPK_LG_U32 CMPK_GT_U32 " +
		"CMPK_GE_U32 CMPK_LT_U32 CMPK_LE_U32", "= src0:s32 imm | scc", Compare, toGFX11},
	{"GETREG_B32", "sdst:s32 = imm", mode | effects, all},
	{"SETREG_B32", "= src0:s32 imm | mode", mode | effects, all},
	{"SETREG_B32_mode", "= src0:s32 imm | mode", mode, all},
	{"SETREG_IMM32_B32", "= src0 imm | mode", mode | effects, all},
	{"SETREG_IMM32_B32_mode", "= src0 imm | mode", mode, all},
	{"WAITCNT_VSCNT WAITCNT_VSCNT_soft WAITCNT_VMCNT WAITCNT_LGKMCNT WAITCNT_EXPCNT", "= src0:s32 imm",
		load | store | effects, gfx10up | toGFX11},
})

var sopc = scalarFamily(SOPC, []row{
	{"CMP_EQ_I32 CMP_LG_I32 CMP_GT_I32 CMP_GE_I32 CMP_LT_I32 CMP_LE_I32 CMP_EQ_U32 CMP_LG_U32 CMP_GT_U32 CMP_GE_U32 " +
		"CMP_LT_U32 CMP_LE_U32", "= src0:s32/i32 src1:s32/i32 | scc", Compare | comm, all},
	{"CMP_EQ_U64 CMP_LG_U64", "= src0:s64/i64 src1:s64/i64 | scc", Compare | comm, gfx8up},
	{"CMP_LT_F32 CMP_EQ_F32 CMP_LE_F32 CMP_GT_F32 CMP_LG_F32 CMP_GE_F32 CMP_O_F32 CMP_U_F32 CMP_NGE_F32 CMP_NLG_F32 " +
		"CMP_NGT_F32 CMP_NLE_F32 CMP_NEQ_F32 CMP_NLT_F32", "= src0:s32/i32 src1:s32/i32 | scc", Compare | comm | sfp,
		saluFloat},
	{"CMP_LT_F16 CMP_EQ_F16 CMP_LE_F16 CMP_GT_F16 CMP_LG_F16 CMP_GE_F16 CMP_O_F16 CMP_U_F16 CMP_NGE_F16 CMP_NLG_F16 " +
		"CMP_NGT_F16 CMP_NLE_F16 CMP_NEQ_F16 CMP_NLT_F16", "= src0:s32/i16 src1:s32/i16 | scc", Compare | comm | sfp,
		saluFloat},
	{"BITCMP0_B32 BITCMP1_B32", "= src0:s32/i32 src1:s32/i32 | scc", 0, all},
	{"BITCMP0_B64 BITCMP1_B64", "= src0:s64/i64 src1:s32/i32 | scc", 0, all},
	{"SET_GPR_IDX_ON", "= src0:s32/i32 imm | m0 mode | m0 mode", effects, gfx8up | toGFX9},
})

var sopp = scalarFamily(SOPP, []row{
	{"BRANCH", "= target:any", branch | barrier | jumps, all},
	{"CBRANCH_SCC0 CBRANCH_SCC1", "= target:any || scc", branch | jumps, all},
	{"CBRANCH_VCCZ CBRANCH_VCCNZ", "= target:any || vcc", branch | jumps, all},
	{"CBRANCH_EXECZ CBRANCH_EXECNZ", "= target:any || exec", branch | jumps, all},
	{"ENDPGM", "= imm", returns | effects, all},
	{"NOP SLEEP SETHALT SETPRIO TRAP INCPERFLEVEL DECPERFLEVEL WAITCNT WAITCNT_soft", "= imm", effects, all},
	{"TTRACEDATA_IMM INST_PREFETCH", "= imm", effects, gfx10up},
	{"WAIT_EVENT", "= imm", effects, gfx11up},
	{"WAIT_LOADCNT WAIT_STORECNT WAIT_SAMPLECNT WAIT_BVHCNT WAIT_DSCNT WAIT_KMCNT WAIT_EXPCNT WAIT_LOADCNT_DSCNT " +
		"WAIT_STORECNT_DSCNT WAIT_LOADCNT_soft WAIT_STORECNT_soft WAIT_SAMPLECNT_soft WAIT_BVHCNT_soft " +
		"WAIT_DSCNT_soft " +
		"WAIT_KMCNT_soft", "= imm", effects, gfx12up},
	{"CLAUSE WAITCNT_DEPCTR", "= imm", 0, gfx10up},
	{"DELAY_ALU", "= imm", 0, gfx11up},
	{"DENORM_MODE ROUND_MODE", "= imm | mode", mode, gfx10up},
	{"SET_GPR_IDX_OFF", "= | mode", mode | effects, gfx8up | toGFX9},
	{"SENDMSG SENDMSGHALT", "= imm || exec m0", effects, all},
	{"TTRACEDATA", "= || m0", effects, all},
	{"ICACHE_INV", "=", effects, all},
	{"BARRIER", "=", effects | conv | waits, toGFX11},
	{"BARRIER_WAIT", "= imm", effects | conv | waits, gfx12up},
})

// scalarLoads have as their shape the class of the result.
var scalarLoads = family{prefix: "S_", encoding: SMEM, traits: load | remat, cost: CostSMEM, expand: expandScalarLoad,
	rows: []row{
		{"LOAD_DWORD BUFFER_LOAD_DWORD", "sreg_32_xm0_xexec", 0, all},
		{"LOAD_DWORDX2 BUFFER_LOAD_DWORDX2", "sreg_64_xexec", 0, all},
		{"LOAD_DWORDX3 BUFFER_LOAD_DWORDX3", "s96", 0, gfx12up},
		{"LOAD_DWORDX4 BUFFER_LOAD_DWORDX4", "s128", 0, all},
		{"LOAD_DWORDX8 BUFFER_LOAD_DWORDX8", "s256", 0, all},
		{"LOAD_DWORDX16 BUFFER_LOAD_DWORDX16", "s512", 0, all},
		{"LOAD_I8 LOAD_U8 LOAD_I16 LOAD_U16 BUFFER_LOAD_I8 BUFFER_LOAD_U8 BUFFER_LOAD_I16 BUFFER_LOAD_U16",
			"sreg_32_xm0_xexec", 0, gfx12up},
	}}

func expandScalarLoad(f form, emit func(form)) {
	base := " = sbase:s64 "
	if strings.Contains(f.name, "BUFFER") {
		base = " = sbase:rsrc "
	}
	for _, mode := range [...][2]string{
		{"_IMM", "offset"}, {"_SGPR", "soffset:s32"}, {"_SGPR_IMM", "soffset:s32 offset"},
	} {
		emit(f.with(mode[0], "sdst:"+f.shape+base+mode[1]+" cpol"))
		// With replay, a wide result must not overwrite the address.
		if strings.Contains(f.name, "DWORDX") {
			emit(f.with(mode[0]+"_ec", "sdst:"+f.shape+"!"+base+mode[1]+" cpol"))
		}
	}
	if f.when == all {
		f.when = gfx7up | toGFX7
		emit(f.with("_IMM_ci", "sdst:"+f.shape+base+"offset cpol"))
	}
}

var scalarCache = family{prefix: "S_", encoding: SMEM, traits: effects, cost: CostSMEM, expand: single, rows: []row{
	{"DCACHE_INV", "=", 0, all},
	{"DCACHE_INV_VOL", "=", 0, gfx7up | toGFX9},
	{"DCACHE_WB DCACHE_WB_VOL", "=", 0, gfx8up | toGFX10},
	{"MEMTIME", "sdst:sreg_64_xexec =", 0, toGFX10},
	{"MEMREALTIME", "sdst:sreg_64_xexec =", 0, gfx8up | toGFX10},
	{"GET_WAVEID_IN_WORKGROUP", "sdst:sreg_32_xm0_xexec =", 0, needs * availability(subtarget.GetWaveIDInst)},
}}
