package isa

// generics are the target's own instructions before selection; a shape is a target.FromSignature one.
var generics = family{prefix: "G_", generic: true, expand: single, rows: []row{
	{names: "AMDGPU_CLAMP AMDGPU_CVT_F32_UBYTE0 AMDGPU_CVT_F32_UBYTE1 AMDGPU_CVT_F32_UBYTE2 " +
		"AMDGPU_CVT_F32_UBYTE3 AMDGPU_READANYLANE AMDGPU_WAVE_ADDRESS",
		shape: "0=0"},
	{names: "AMDGPU_COPY_SCC_VCC AMDGPU_COPY_VCC_SCC AMDGPU_FFBH_U32 AMDGPU_FFBL_B32 AMDGPU_RCP_IFLAG", shape: "0=1"},
	{names: "AMDGPU_CVT_PK_I16_I32 AMDGPU_FMAX_LEGACY AMDGPU_FMIN_LEGACY AMDGPU_S_MUL_I64_I32 " +
		"AMDGPU_S_MUL_U64_U32",
		shape: "0=00"},
	{names: "AMDGPU_FMED3 AMDGPU_SMED3 AMDGPU_UMED3", shape: "0=000"},
	{names: "AMDGPU_MAD_I64_I32 AMDGPU_MAD_U64_U32", shape: "01=220"},
	{names: "AMDGPU_ATOMIC_CMPXCHG", shape: "0=10", traits: load | store | varying},
	{names: "AMDGPU_BUFFER_ATOMIC_ADD AMDGPU_BUFFER_ATOMIC_AND AMDGPU_BUFFER_ATOMIC_COND_SUB_U32 " +
		"AMDGPU_BUFFER_ATOMIC_DEC AMDGPU_BUFFER_ATOMIC_FADD AMDGPU_BUFFER_ATOMIC_FMAX AMDGPU_BUFFER_ATOMIC_FMIN " +
		"AMDGPU_BUFFER_ATOMIC_INC AMDGPU_BUFFER_ATOMIC_OR AMDGPU_BUFFER_ATOMIC_SMAX AMDGPU_BUFFER_ATOMIC_SMIN " +
		"AMDGPU_BUFFER_ATOMIC_SUB AMDGPU_BUFFER_ATOMIC_SWAP AMDGPU_BUFFER_ATOMIC_UMAX AMDGPU_BUFFER_ATOMIC_UMIN " +
		"AMDGPU_BUFFER_ATOMIC_XOR",
		shape: "0=01222iii", traits: load | store | varying},
	{names: "AMDGPU_BUFFER_ATOMIC_CMPSWAP", shape: "0=001222iii", traits: load | store | varying},
	{names: "AMDGPU_BUFFER_LOAD AMDGPU_BUFFER_LOAD_TFE AMDGPU_BUFFER_LOAD_FORMAT AMDGPU_BUFFER_LOAD_FORMAT_D16 " +
		"AMDGPU_BUFFER_LOAD_FORMAT_TFE AMDGPU_BUFFER_LOAD_SBYTE AMDGPU_BUFFER_LOAD_SBYTE_TFE " +
		"AMDGPU_BUFFER_LOAD_SSHORT AMDGPU_BUFFER_LOAD_SSHORT_TFE AMDGPU_BUFFER_LOAD_UBYTE " +
		"AMDGPU_BUFFER_LOAD_UBYTE_TFE AMDGPU_BUFFER_LOAD_USHORT AMDGPU_BUFFER_LOAD_USHORT_TFE",
		shape: "0=1222iii", traits: load},
	{names: "AMDGPU_BUFFER_STORE AMDGPU_BUFFER_STORE_BYTE AMDGPU_BUFFER_STORE_SHORT AMDGPU_BUFFER_STORE_FORMAT " +
		"AMDGPU_BUFFER_STORE_FORMAT_D16",
		shape: "=01222iii", traits: store},
	{names: "AMDGPU_TBUFFER_LOAD_FORMAT AMDGPU_TBUFFER_LOAD_FORMAT_D16", shape: "0=1222iiii", traits: load},
	{names: "AMDGPU_TBUFFER_STORE_FORMAT AMDGPU_TBUFFER_STORE_FORMAT_D16", shape: "=01222iiii", traits: store},
	{names: "AMDGPU_S_BUFFER_LOAD AMDGPU_S_BUFFER_LOAD_SBYTE AMDGPU_S_BUFFER_LOAD_SSHORT " +
		"AMDGPU_S_BUFFER_LOAD_UBYTE AMDGPU_S_BUFFER_LOAD_USHORT",
		shape: "0=12i", traits: load},
	{names: "AMDGPU_S_BUFFER_PREFETCH", shape: "=0i1", traits: load | store | sideEffects},
	{names: "AMDGPU_INTRIN_IMAGE_LOAD AMDGPU_INTRIN_IMAGE_LOAD_D16", shape: "0=u*", traits: load | store},
	{names: "AMDGPU_INTRIN_IMAGE_LOAD_NORET", shape: "=u*", traits: load | store},
	{names: "AMDGPU_INTRIN_IMAGE_STORE AMDGPU_INTRIN_IMAGE_STORE_D16", shape: "=u*", traits: store},
	{names: "AMDGPU_BVH_INTERSECT_RAY", shape: "0=u*", traits: load},
	{names: "AMDGPU_BVH8_INTERSECT_RAY AMDGPU_BVH_DUAL_INTERSECT_RAY", shape: "011=u*", traits: load},
	{names: "SI_CALL", shape: "u=0u", traits: call | sideEffects | convergent},
}}

var pseudos = family{cost: CostSALU, expand: single, rows: []row{
	// Divergent control flow.
	{names: "SI_IF SI_ELSE",
		shape:  "sdst:mask = src0:mask target:any; writes exec scc; reads exec",
		traits: SALU | terminator | sideEffects},
	{names: "SI_LOOP",
		shape: "= src0:mask target:any; writes exec scc; reads exec", traits: SALU | branch | sideEffects},
	{names: "SI_END_CF",
		shape: "= src0:mask; writes exec scc; reads exec", traits: SALU | load | store | sideEffects | remat},
	{names: "SI_IF_BREAK", shape: "sdst:mask = src0:mask src1:mask; writes scc", traits: SALU | remat},
	{names: "SI_WATERFALL_LOOP", shape: "= target:any; reads exec", traits: SALU | branch},
	{names: "SI_BR_UNDEF", shape: "= target:any", traits: SALU | branch | sideEffects},
	{names: "SI_MASKED_UNREACHABLE", shape: "=", traits: SALU | load | store | sideEffects | meta},
	{names: "S_MOV_B32_term", shape: "sdst:s32 = src0:s32/i32", traits: SALU | terminator},
	{names: "S_MOV_B64_term", shape: "sdst:s64 = src0:s64/i64", traits: SALU | terminator},
	{names: "S_AND_B32_term S_ANDN2_B32_term S_OR_B32_term S_XOR_B32_term",
		shape: scalar32x2 + "; writes scc", traits: SALU | terminator},
	{names: "S_AND_B64_term S_ANDN2_B64_term S_OR_B64_term S_XOR_B64_term",
		shape: scalar64x2 + "; writes scc", traits: SALU | terminator},
	{names: "S_AND_SAVEEXEC_B32_term",
		shape: scalar32 + "; writes exec scc; reads exec", traits: SALU | terminator | sideEffects},
	{names: "S_AND_SAVEEXEC_B64_term",
		shape: scalar64 + "; writes exec scc; reads exec", traits: SALU | terminator | sideEffects},

	// Calls and returns.
	{names: "ADJCALLSTACKUP ADJCALLSTACKDOWN", shape: "= imm _; writes scc", traits: SALU | sideEffects},
	{names: "SI_CALL",
		shape: "sdst:s64 = src0:s64/i64 target:any", traits: SALU | call | sideEffects | convergent,
		cost: CostBranch},
	{names: "SI_CALL_ISEL", shape: "= src0:s64/i64 target:any", traits: SALU | call | convergent, cost: CostBranch},
	{names: "SI_TCRETURN",
		shape: "= src0:ccr_sgpr_64 target:any imm", traits: SALU | returns | call | convergent, cost: CostBranch},
	{names: "SI_TCRETURN_GFX",
		shape: "= src0:gfx_ccr_sgpr_64 target:any imm", traits: SALU | returns | call | convergent, cost: CostBranch},
	{names: "SI_CS_CHAIN_TC_W32",
		shape: "= src0:ccr_sgpr_64 target:any imm src1:s32/i32", traits: SALU | returns | call | convergent,
		cost: CostBranch},
	{names: "SI_CS_CHAIN_TC_W64",
		shape: "= src0:ccr_sgpr_64 target:any imm src1:s64/i64", traits: SALU | returns | call | convergent,
		cost: CostBranch},
	{names: "SI_CS_CHAIN_TC_W32_DVGPR",
		shape:  "= src0:ccr_sgpr_64 target:any imm src1:s32/i32 src2:s32/i32 src3:s32/i32 _:ccr_sgpr_64",
		traits: SALU | returns | call | convergent, cost: CostBranch},
	{names: "SI_RETURN", shape: "=", traits: SALU | returns, cost: CostBranch},
	{names: "SI_RETURN_TO_EPILOG", shape: "=", traits: SALU | returns | variadic | Exact},
	{names: "ENDPGM_TRAP", shape: "=", traits: SALU | sideEffects},
	{names: "SIMULATED_TRAP", shape: "=", traits: SALU | sideEffects},

	// Pixel shaders and whole-wave code.
	{names: "WQM SOFT_WQM", shape: "vdst:any = src0:any; reads exec", traits: VALU, cost: CostVALU},
	{names: "STRICT_WQM STRICT_WWM", shape: "vdst:any,early = src0:any; reads exec",
		traits: VALU | convergent, cost: CostVALU},
	{names: "WWM_COPY", shape: "vdst:any = src0:any", traits: SALU | convergent},
	{names: "ENTER_STRICT_WQM ENTER_STRICT_WWM", shape: "sdst:mask = imm; writes exec scc; reads exec", traits: SALU},
	{names: "EXIT_STRICT_WQM EXIT_STRICT_WWM", shape: "sdst:mask = src0:mask", traits: SALU},
	{names: "SI_PS_LIVE", shape: "sdst:mask =", traits: SALU},
	{names: "SI_LIVE_MASK", shape: "sdst:mask =; reads exec", traits: SALU | load},
	{names: "SI_DEMOTE_I1", shape: "= src0:xmask/i32 imm; writes exec scc; reads exec", traits: SALU | store},
	{names: "SI_KILL_I1_PSEUDO",
		shape:  "= src0:xmask/i32 imm; writes exec scc; reads exec",
		traits: SALU | load | store | sideEffects | convergent},
	{names: "SI_KILL_I1_TERMINATOR",
		shape: "= src0:xmask/i32 imm; writes exec scc; reads exec", traits: SALU | terminator | sideEffects},
	{names: "SI_KILL_F32_COND_IMM_PSEUDO",
		shape: "= src0:vs32/i32 imm _; writes vcc; reads exec", traits: load | store | sideEffects | convergent},
	{names: "SI_KILL_F32_COND_IMM_TERMINATOR",
		shape: "= src0:vs32/i32 imm _; writes vcc; reads exec", traits: terminator | sideEffects},
	{names: "SI_EARLY_TERMINATE_SCC0", shape: "=; reads exec scc", traits: SALU | sideEffects},
	{names: "SI_INIT_EXEC", shape: "= imm; writes exec", traits: SALU | sideEffects},
	{names: "SI_INIT_EXEC_FROM_INPUT", shape: "= src0:s32/i32 imm; writes exec", traits: SALU | sideEffects},
	{names: "SI_INIT_WHOLE_WAVE",
		shape: "sdst:mask =; writes exec; reads exec", traits: SALU | sideEffects | convergent},
	{names: "V_SET_INACTIVE_B32",
		shape:  "vdst:v32 = mods0 src0:vs32/i32 mods1 src1:vs32/i32 src2:xmask; reads exec",
		traits: VALU | convergent, cost: CostVALU},
	{names: "WAVE_REDUCE_ADD_PSEUDO_I32 WAVE_REDUCE_SUB_PSEUDO_I32 WAVE_REDUCE_MAX_PSEUDO_I32 " +
		"WAVE_REDUCE_MIN_PSEUDO_I32 WAVE_REDUCE_UMAX_PSEUDO_U32 WAVE_REDUCE_UMIN_PSEUDO_U32 " +
		"WAVE_REDUCE_AND_PSEUDO_B32 WAVE_REDUCE_OR_PSEUDO_B32 WAVE_REDUCE_XOR_PSEUDO_B32",
		shape: "sdst:sgpr_32 = src0:vs32/i32 src1:vs32/i32; reads exec", traits: VALU, cost: CostVALU},

	// Operations that take several instructions.
	{
		names: "FPTRUNC_ROUND_F16_F32_PSEUDO", shape: "vdst:v32 = src0:v32 imm; reads mode exec", traits: VALU,
		cost: CostVALU,
	},
	{
		names: "FPTRUNC_ROUND_F32_F64_PSEUDO", shape: "vdst:v32 = src0:v64 imm; reads mode exec", traits: VALU,
		cost: CostVALU,
	},
	{names: "S_MOV_B64_IMM_PSEUDO", shape: "sdst:s64 = src0", traits: SALU | MoveImm | remat},
	{names: "V_MOV_B64_PSEUDO",
		shape: "vdst:v64 = src0:vs64/i64; reads exec", traits: VALU | MoveImm | remat, cost: CostVALU64},
	{names: "AV_MOV_B32_IMM_PSEUDO",
		shape: "vdst:av32 = src0:vs32/i32,inline; reads exec", traits: VALU | MoveImm | remat, cost: CostVALU},
	{names: "V_MOV_B64_DPP_PSEUDO",
		shape: "vdst:v64 = old:v64,tied src0:v64 " + dppControls + "; reads exec", traits: VALU | convergent,
		cost: CostVALU},
	{names: "V_CNDMASK_B64_PSEUDO",
		shape: "vdst:v64 = src0:vs64/i64 src1:vs64/i64 src2:s64/i64; reads exec", traits: VALU, cost: CostVALU},
	{names: "V_ADD_U64_PSEUDO V_SUB_U64_PSEUDO",
		shape: "vdst:v64 = src0:vs64/i64 src1:vs64/i64; writes vcc; reads exec", traits: VALU, cost: CostVALU},
	{names: "S_ADD_U64_PSEUDO S_SUB_U64_PSEUDO", shape: scalar64x2 + "; writes scc", traits: SALU},
	{names: "S_MUL_I64_I32_PSEUDO S_MUL_U64_U32_PSEUDO", shape: scalar64x2, traits: SALU},
	{names: "S_INVERSE_BALLOT_U32", shape: scalar32, traits: SALU},
	{names: "S_INVERSE_BALLOT_U64", shape: scalar64, traits: SALU},
	{names: "SI_PC_ADD_REL_OFFSET", shape: "sdst:s64 = src0:any src1:any; writes scc", traits: SALU | remat},
	{names: "SI_INIT_M0", shape: "= src0:s32/i32; writes m0", traits: SALU | sideEffects | remat},
	{names: "GET_GROUPSTATICSIZE", shape: "sdst:s32 =", traits: SALU},
	{names: "GET_SHADERCYCLESHILO", shape: "sdst:s64 =; writes scc", traits: SALU | sideEffects},
	{names: "SI_ILLEGAL_COPY",
		shape: "vdst:any = src0:any; writes exec vcc; reads exec", traits: VALU | sideEffects, cost: CostVALU},

	// Ordering.
	{names: "ATOMIC_FENCE", shape: "= imm _", traits: SALU | sideEffects, cost: CostVALU},
	{names: "WAVE_BARRIER", shape: "=", traits: SALU | sideEffects | convergent | meta},
	{names: "SCHED_BARRIER IGLP_OPT", shape: "= imm", traits: SALU | sideEffects | convergent | meta},
	{names: "SCHED_GROUP_BARRIER", shape: "= imm _ _", traits: SALU | sideEffects | convergent | meta},
}}
