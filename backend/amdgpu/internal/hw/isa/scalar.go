package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

const (
	scalar32   = "sdst:s32 = src0:s32/i32 "
	scalar64   = "sdst:s64 = src0:s64/i64 "
	scalar32x2 = scalar32 + "src1:s32/i32 "
	scalar64x2 = scalar64 + "src1:s64/i64 "
	scalarF32  = "sdst:s32 = src0:s32/f32 src1:s32/f32 "
	scalarF16  = "sdst:s32 = src0:s32/f16 src1:s32/f16 "
)

func scalarFamily(encoding Encoding, rows []row) family {
	return family{prefix: "S_", encoding: encoding, traits: SALU, cost: CostSALU, expand: single, rows: rows}
}

var sop1 = scalarFamily(SOP1, []row{
	{names: "MOV_B32", shape: scalar32, traits: MoveImm | remat},
	{names: "MOV_B64", shape: scalar64, traits: MoveImm | remat},
	{names: "MOV_B32_sideeffects", shape: scalar32, traits: sideEffects},
	{names: "CMOV_B32", shape: scalar32 + "; reads scc", traits: MoveImm},
	{names: "CMOV_B64", shape: scalar64 + "; reads scc", traits: MoveImm},
	{names: "NOT_B32 WQM_B32 ABS_I32 BCNT0_I32_B32 BCNT1_I32_B32", shape: scalar32 + "; writes scc"},
	{names: "NOT_B64 WQM_B64", shape: scalar64 + "; writes scc"},
	{names: "BCNT0_I32_B64 BCNT1_I32_B64", shape: "sdst:s32 = src0:s64/i64; writes scc"},
	{names: "BREV_B32 FF1_I32_B32 FLBIT_I32 FLBIT_I32_B32 SEXT_I32_I8 SEXT_I32_I16", shape: scalar32, traits: remat},
	{names: "BREV_B64", shape: scalar64, traits: remat},
	{names: "FF1_I32_B64 FLBIT_I32_B64 FLBIT_I32_I64", shape: "sdst:s32 = src0:s64/i64", traits: remat},
	{names: "BITREPLICATE_B64_B32", shape: "sdst:s64 = src0:s32/i32", traits: remat, on: fromGFX9},
	{names: "BITSET0_B32 BITSET1_B32", shape: scalar32 + "old:s32,tied"},
	{names: "BITSET0_B64 BITSET1_B64", shape: "sdst:s64 = src0:s32/i32 old:s64,tied"},
	{names: "QUADMASK_B32", shape: scalar32},
	{names: "QUADMASK_B64", shape: scalar64},
	{names: "AND_SAVEEXEC_B32 OR_SAVEEXEC_B32 XOR_SAVEEXEC_B32 ANDN2_SAVEEXEC_B32 ORN2_SAVEEXEC_B32 " +
		"NAND_SAVEEXEC_B32 NOR_SAVEEXEC_B32 XNOR_SAVEEXEC_B32",
		shape: scalar32 + "; writes exec scc; reads exec", traits: sideEffects, on: fromGFX10},
	{names: "AND_SAVEEXEC_B64 OR_SAVEEXEC_B64 XOR_SAVEEXEC_B64 ANDN2_SAVEEXEC_B64 ORN2_SAVEEXEC_B64 " +
		"NAND_SAVEEXEC_B64 NOR_SAVEEXEC_B64 XNOR_SAVEEXEC_B64",
		shape: scalar64 + "; writes exec scc; reads exec", traits: sideEffects},
	{names: "MOVRELS_B32", does: MoveRelative, shape: "sdst:s32 = src0:s32; reads m0"},
	{names: "MOVRELS_B64", does: MoveRelative, shape: "sdst:s64 = src0:s64; reads m0"},
	{names: "MOVRELD_B32", does: MoveRelative, shape: "= sdst:s32 src0:s32/i32; reads m0"},
	{names: "MOVRELD_B64", does: MoveRelative, shape: "= sdst:s64 src0:s64/i64; reads m0"},
	{names: "GETPC_B64", shape: "sdst:s64 ="},
	{names: "GETPC_B64_pseudo", shape: "sdst:s64 =", traits: remat},
	{names: "SETPC_B64", shape: "= src0:s64", traits: branch | barrier | indirect, cost: CostBranch},
	{names: "SETPC_B64_return", shape: "= src0:s64", traits: returns, cost: CostBranch},
	{names: "RFE_B64", shape: "= src0:s64"},
	{names: "ALLOC_VGPR", shape: "= src0:s32/i32; writes scc", traits: sideEffects, on: fromGFX12},
	{names: "SWAPPC_B64", shape: scalar64, traits: call},
	{names: "SENDMSG_RTN_B32", does: SendMessage, shape: "sdst:s32 = imm", traits: sideEffects, on: fromGFX11},
	{names: "SENDMSG_RTN_B64", does: SendMessage, shape: "sdst:s64 = imm", traits: sideEffects, on: fromGFX11},
	{names: "SLEEP_VAR", shape: "= src0:s32/i32", traits: sideEffects, on: fromGFX12},
	{names: "BARRIER_SIGNAL_IMM", shape: "= imm", traits: sideEffects | convergent, cost: CostBarrier, on: fromGFX12},
	{names: "BARRIER_SIGNAL_M0",
		shape: "=; reads m0", traits: sideEffects | convergent, cost: CostBarrier, on: fromGFX12},
	{names: "BARRIER_SIGNAL_ISFIRST_IMM",
		shape: "= imm; writes scc; reads scc", traits: sideEffects | convergent, cost: CostBarrier, on: fromGFX12},
	{names: "GET_BARRIER_STATE_IMM", shape: "sdst:s32 = imm", traits: sideEffects | convergent, on: fromGFX12},
	{names: "GET_BARRIER_STATE_M0", shape: "sdst:s32 =; reads m0", traits: sideEffects | convergent, on: fromGFX12},
	{names: "CEIL_F16 CEIL_F32 FLOOR_F16 FLOOR_F32 RNDNE_F16 RNDNE_F32 TRUNC_F16 TRUNC_F32 CVT_F16_F32 " +
		"CVT_F32_F16 CVT_HI_F32_F16 CVT_I32_F32 CVT_U32_F32",
		shape: scalar32, traits: floatMath | remat, cost: CostScalarFloat, needs: subtarget.SALUFloat},
	{names: "CVT_F32_I32 CVT_F32_U32",
		shape: scalar32, traits: ReadsMode | remat, cost: CostScalarFloat, needs: subtarget.SALUFloat},
})

var sop2 = scalarFamily(SOP2, []row{
	{names: "ADD_I32 ADD_U32 MIN_I32 MIN_U32 MAX_I32 MAX_U32 AND_B32 OR_B32 XOR_B32 NAND_B32 NOR_B32 XNOR_B32",
		shape: scalar32x2 + "; writes scc", traits: commutes},
	{names: "SUB_I32 SUB_U32 ANDN2_B32 ORN2_B32 LSHL_B32 LSHR_B32 ASHR_I32 BFE_I32 BFE_U32 ABSDIFF_I32",
		shape: scalar32x2 + "; writes scc"},
	{names: "LSHL1_ADD_U32 LSHL2_ADD_U32 LSHL3_ADD_U32 LSHL4_ADD_U32",
		shape: scalar32x2 + "; writes scc", on: fromGFX9},
	{names: "ADDC_U32", shape: scalar32x2 + "; writes scc; reads scc", traits: commutes},
	{names: "SUBB_U32", shape: scalar32x2 + "; writes scc; reads scc"},
	{names: "AND_B64 OR_B64 XOR_B64 NAND_B64 NOR_B64 XNOR_B64", shape: scalar64x2 + "; writes scc", traits: commutes},
	{names: "ANDN2_B64 ORN2_B64", shape: scalar64x2 + "; writes scc"},
	{names: "LSHL_B64 LSHR_B64 ASHR_I64 BFE_I64 BFE_U64", shape: scalar64 + "src1:s32/i32; writes scc"},
	{names: "CSELECT_B32", shape: scalar32x2 + "; reads scc"},
	{names: "CSELECT_B64", shape: scalar64x2 + "; reads scc"},
	{names: "MUL_I32", shape: scalar32x2, traits: commutes | remat},
	{names: "MUL_HI_I32 MUL_HI_U32", shape: scalar32x2, traits: commutes | remat, on: fromGFX9},
	{names: "BFM_B32", shape: scalar32x2, traits: remat},
	{names: "BFM_B64", shape: "sdst:s64 = src0:s32/i32 src1:s32/i32", traits: remat},
	{names: "PACK_LL_B32_B16 PACK_LH_B32_B16 PACK_HH_B32_B16", shape: scalar32x2, traits: remat, on: fromGFX9},
	{names: "PACK_HL_B32_B16", shape: scalar32x2, on: fromGFX11},
	{names: "ADD_U64 MUL_U64", shape: scalar64x2, traits: commutes, on: fromGFX12},
	{names: "SUB_U64", shape: scalar64x2, on: fromGFX12},
	{names: "ADD_F32 MUL_F32 MIN_F32 MAX_F32",
		shape: scalarF32, traits: floatMath | commutes | remat, cost: CostScalarFloat, needs: subtarget.SALUFloat},
	{names: "ADD_F16 MUL_F16 MIN_F16 MAX_F16",
		shape: scalarF16, traits: floatMath | commutes | remat, cost: CostScalarFloat, needs: subtarget.SALUFloat},
	{names: "SUB_F32 CVT_PK_RTZ_F16_F32",
		shape: scalarF32, traits: floatMath | remat, cost: CostScalarFloat, needs: subtarget.SALUFloat},
	{names: "SUB_F16", shape: scalarF16, traits: floatMath | remat, cost: CostScalarFloat, needs: subtarget.SALUFloat},
	{names: "MINIMUM_F32 MAXIMUM_F32",
		shape: scalarF32, traits: mayTrap | commutes | remat, cost: CostScalarFloat, on: fromGFX12},
	{names: "MINIMUM_F16 MAXIMUM_F16",
		shape: scalarF16, traits: mayTrap | commutes | remat, cost: CostScalarFloat, on: fromGFX12},
	{names: "FMAC_F32",
		shape: scalarF32 + "src2:s32,tied", traits: floatMath | commutes, cost: CostScalarFloat,
		needs: subtarget.SALUFloat},
	{names: "FMAC_F16",
		shape: scalarF16 + "src2:s32,tied", traits: floatMath | commutes, cost: CostScalarFloat,
		needs: subtarget.SALUFloat},
	{names: "FMAAK_F32",
		shape: scalarF32 + "imm/i32", traits: floatMath | commutes | remat, cost: CostScalarFloat,
		needs: subtarget.SALUFloat},
	{names: "FMAMK_F32",
		shape: "sdst:s32 = src0:s32/f32 imm/i32 src1:s32/f32", traits: floatMath | remat, cost: CostScalarFloat,
		needs: subtarget.SALUFloat},
})

var sopk = scalarFamily(SOPK, []row{
	{names: "MOVK_I32", shape: "sdst:s32 = imm", traits: MoveImm | remat},
	{names: "ADDK_I32", shape: "sdst:s32 = old:s32,tied imm; writes scc", traits: commutes},
	{names: "MULK_I32", shape: "sdst:s32 = old:s32,tied imm", traits: commutes},
	{names: "CALL_B64", shape: "sdst:s64 = target:any", traits: call, on: fromGFX9},
	{names: "GETREG_B32", shape: "sdst:s32 = imm", traits: ReadsMode | sideEffects},
	{names: "SETREG_B32", does: SetRegister, shape: "= src0:s32 imm; writes mode", traits: ReadsMode | sideEffects},
	{names: "SETREG_B32_mode", does: SetRegister, shape: "= src0:s32 imm; writes mode", traits: ReadsMode},
	{names: "SETREG_IMM32_B32", does: SetRegister, shape: "= src0 imm; writes mode", traits: ReadsMode | sideEffects},
	{names: "SETREG_IMM32_B32_mode", does: SetRegister, shape: "= src0 imm; writes mode", traits: ReadsMode},
	{names: "WAITCNT_VSCNT WAITCNT_VSCNT_soft WAITCNT_VMCNT WAITCNT_LGKMCNT WAITCNT_EXPCNT",
		does: Wait, shape: "= src0:s32 imm", traits: load | store | sideEffects, on: gfx10 | gfx11},
})

var sopc = scalarFamily(SOPC, []row{
	{names: "BITCMP0_B32 BITCMP1_B32", shape: "= src0:s32/i32 src1:s32/i32; writes scc"},
	{names: "BITCMP0_B64 BITCMP1_B64", shape: "= src0:s64/i64 src1:s32/i32; writes scc"},
	{names: "SET_GPR_IDX_ON",
		shape: "= src0:s32/i32 imm; writes m0 mode; reads m0 mode", traits: sideEffects, on: gfx8 | gfx9},
})

var sopp = scalarFamily(SOPP, []row{
	{names: "BRANCH", shape: "= target:any", traits: branch | barrier, cost: CostBranch},
	{names: "CBRANCH_SCC0 CBRANCH_SCC1", shape: "= target:any; reads scc", traits: branch, cost: CostBranch},
	{names: "CBRANCH_VCCZ CBRANCH_VCCNZ", shape: "= target:any; reads vcc", traits: branch, cost: CostBranch},
	{names: "CBRANCH_EXECZ CBRANCH_EXECNZ", shape: "= target:any; reads exec", traits: branch, cost: CostBranch},
	{names: "ENDPGM", shape: "= imm", traits: returns | sideEffects},
	{names: "NOP SLEEP SETHALT SETPRIO TRAP INCPERFLEVEL DECPERFLEVEL WAITCNT WAITCNT_soft",
		shape: "= imm", traits: sideEffects},
	{names: "TTRACEDATA_IMM", shape: "= imm", traits: sideEffects, on: fromGFX10},
	{names: "INST_PREFETCH", shape: "= imm", traits: sideEffects, on: gfx10 | gfx11},
	{names: "WAIT_EVENT", shape: "= imm", traits: sideEffects, on: fromGFX11},
	{names: "WAIT_LOADCNT WAIT_STORECNT WAIT_SAMPLECNT WAIT_BVHCNT WAIT_DSCNT WAIT_KMCNT WAIT_EXPCNT " +
		"WAIT_LOADCNT_DSCNT WAIT_STORECNT_DSCNT WAIT_LOADCNT_soft WAIT_STORECNT_soft WAIT_SAMPLECNT_soft " +
		"WAIT_BVHCNT_soft WAIT_DSCNT_soft WAIT_KMCNT_soft",
		does: Wait, shape: "= imm", traits: sideEffects, on: fromGFX12},
	{names: "CLAUSE WAITCNT_DEPCTR", shape: "= imm", on: fromGFX10},
	{names: "DELAY_ALU", shape: "= imm", on: fromGFX11},
	{names: "DENORM_MODE ROUND_MODE", shape: "= imm; writes mode", traits: ReadsMode, on: fromGFX10},
	{names: "SET_GPR_IDX_OFF", shape: "=; writes mode", traits: ReadsMode | sideEffects, on: gfx8 | gfx9},
	{names: "SENDMSG SENDMSGHALT", does: SendMessage, shape: "= imm; reads exec m0", traits: sideEffects},
	{names: "TTRACEDATA", shape: "=; reads m0", traits: sideEffects},
	{names: "WAIT_IDLE", shape: "=", traits: sideEffects, on: fromGFX10},
	{names: "ICACHE_INV", shape: "=", traits: sideEffects},
	{names: "BARRIER", shape: "=", traits: sideEffects | convergent, cost: CostBarrier, on: toGFX11},
	{names: "BARRIER_WAIT", shape: "= imm", traits: sideEffects | convergent, cost: CostBarrier, on: fromGFX12},
})
