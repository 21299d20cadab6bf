package isa

import "strings"

// generics are the target's own instructions before selection; a shape is a target.FromSignature one.
var generics = family{prefix: "G_", expand: single, rows: []row{
	{"AMDGPU_CLAMP AMDGPU_CVT_F32_UBYTE0 AMDGPU_CVT_F32_UBYTE1 AMDGPU_CVT_F32_UBYTE2 AMDGPU_CVT_F32_UBYTE3 " +
		"AMDGPU_READANYLANE AMDGPU_WAVE_ADDRESS", "0=0", 0, all},
	{"AMDGPU_COPY_SCC_VCC AMDGPU_COPY_VCC_SCC AMDGPU_FFBH_U32 AMDGPU_FFBL_B32 AMDGPU_RCP_IFLAG", "0=1", 0, all},
	{"AMDGPU_CVT_PK_I16_I32 AMDGPU_FMAX_LEGACY AMDGPU_FMIN_LEGACY AMDGPU_S_MUL_I64_I32 AMDGPU_S_MUL_U64_U32",
		"0=00", 0, all},
	{"AMDGPU_FMED3 AMDGPU_SMED3 AMDGPU_UMED3", "0=000", 0, all},
	{"AMDGPU_MAD_I64_I32 AMDGPU_MAD_U64_U32", "01=220", 0, all},
	{"AMDGPU_ATOMIC_CMPXCHG", "0=10", load | store | varying, all},
	{"AMDGPU_BUFFER_ATOMIC_ADD AMDGPU_BUFFER_ATOMIC_AND AMDGPU_BUFFER_ATOMIC_COND_SUB_U32 AMDGPU_BUFFER_ATOMIC_DEC " +
		"AMDGPU_BUFFER_ATOMIC_FADD AMDGPU_BUFFER_ATOMIC_FMAX AMDGPU_BUFFER_ATOMIC_FMIN AMDGPU_BUFFER_ATOMIC_INC " +
		"AMDGPU_BUFFER_ATOMIC_OR AMDGPU_BUFFER_ATOMIC_SMAX AMDGPU_BUFFER_ATOMIC_SMIN AMDGPU_BUFFER_ATOMIC_SUB " +
		"AMDGPU_BUFFER_ATOMIC_SWAP AMDGPU_BUFFER_ATOMIC_UMAX AMDGPU_BUFFER_ATOMIC_UMIN AMDGPU_BUFFER_ATOMIC_XOR",
		"0=01222iii", load | store | varying, all},
	{"AMDGPU_BUFFER_ATOMIC_CMPSWAP", "0=001222iii", load | store | varying, all},
	{"AMDGPU_BUFFER_LOAD AMDGPU_BUFFER_LOAD_TFE AMDGPU_BUFFER_LOAD_FORMAT AMDGPU_BUFFER_LOAD_FORMAT_D16 " +
		"AMDGPU_BUFFER_LOAD_FORMAT_TFE AMDGPU_BUFFER_LOAD_SBYTE AMDGPU_BUFFER_LOAD_SBYTE_TFE " +
		"AMDGPU_BUFFER_LOAD_SSHORT " +
		"AMDGPU_BUFFER_LOAD_SSHORT_TFE AMDGPU_BUFFER_LOAD_UBYTE AMDGPU_BUFFER_LOAD_UBYTE_TFE " +
		"AMDGPU_BUFFER_LOAD_USHORT " +
		"AMDGPU_BUFFER_LOAD_USHORT_TFE", "0=1222iii", load, all},
	{"AMDGPU_BUFFER_STORE AMDGPU_BUFFER_STORE_BYTE AMDGPU_BUFFER_STORE_SHORT AMDGPU_BUFFER_STORE_FORMAT " +
		"AMDGPU_BUFFER_STORE_FORMAT_D16", "=01222iii", store, all},
	{"AMDGPU_TBUFFER_LOAD_FORMAT AMDGPU_TBUFFER_LOAD_FORMAT_D16", "0=1222iiii", load, all},
	{"AMDGPU_TBUFFER_STORE_FORMAT AMDGPU_TBUFFER_STORE_FORMAT_D16", "=01222iiii", store, all},
	{"AMDGPU_S_BUFFER_LOAD AMDGPU_S_BUFFER_LOAD_SBYTE AMDGPU_S_BUFFER_LOAD_SSHORT AMDGPU_S_BUFFER_LOAD_UBYTE " +
		"AMDGPU_S_BUFFER_LOAD_USHORT", "0=12i", load, all},
	{"AMDGPU_S_BUFFER_PREFETCH", "=0i1", load | store | effects, all},
	{"AMDGPU_INTRIN_IMAGE_LOAD AMDGPU_INTRIN_IMAGE_LOAD_D16", "0=u*", load | store, all},
	{"AMDGPU_INTRIN_IMAGE_LOAD_NORET", "=u*", load | store, all},
	{"AMDGPU_INTRIN_IMAGE_STORE AMDGPU_INTRIN_IMAGE_STORE_D16", "=u*", store, all},
	{"AMDGPU_BVH_INTERSECT_RAY", "0=u*", load, all},
	{"AMDGPU_BVH8_INTERSECT_RAY AMDGPU_BVH_DUAL_INTERSECT_RAY", "011=u*", load, all},
	{"SI_CALL", "u=0u", call | effects | conv, all},
}}

const (
	tailCall = SALU | returns | call | conv | jumps
	onVALU   = VALU | Traits(CostVALU)<<costShift
)

var pseudos = family{cost: CostSALU, expand: single, rows: []row{
	// Divergent control flow.
	{"SI_IF SI_ELSE", "sdst:mask = src0:mask target:any | exec scc | exec", SALU | term | effects, all},
	{"SI_LOOP", "= src0:mask target:any | exec scc | exec", SALU | branch | effects, all},
	{"SI_END_CF", "= src0:mask | exec scc | exec", SALU | load | store | effects | remat, all},
	{"SI_IF_BREAK", "sdst:mask = src0:mask src1:mask | scc", SALU | remat, all},
	{"SI_WATERFALL_LOOP", "= target:any || exec", SALU | branch, all},
	{"SI_BR_UNDEF", "= target:any", SALU | branch | effects, all},
	{"SI_MASKED_UNREACHABLE", "=", SALU | load | store | effects | meta, all},
	{"S_MOV_B32_term", "sdst:s32 = src0:s32/i32", SALU | term, all},
	{"S_MOV_B64_term", "sdst:s64 = src0:s64/i64", SALU | term, all},
	{"S_AND_B32_term S_ANDN2_B32_term S_OR_B32_term S_XOR_B32_term", scalar32x2 + "| scc", SALU | term, all},
	{"S_AND_B64_term S_ANDN2_B64_term S_OR_B64_term S_XOR_B64_term", scalar64x2 + "| scc", SALU | term, all},
	{"S_AND_SAVEEXEC_B32_term", scalar32 + "| exec scc | exec", SALU | term | effects, all},
	{"S_AND_SAVEEXEC_B64_term", scalar64 + "| exec scc | exec", SALU | term | effects, all},

	// Calls and returns.
	{"ADJCALLSTACKUP ADJCALLSTACKDOWN", "= imm : | scc", SALU | effects, all},
	{"SI_CALL", "sdst:s64 = src0:s64/i64 target:any", SALU | call | effects | conv | jumps, all},
	{"SI_CALL_ISEL", "= src0:s64/i64 target:any", SALU | call | conv | jumps, all},
	{"SI_TCRETURN", "= src0:ccr_sgpr_64 target:any imm", tailCall, all},
	{"SI_TCRETURN_GFX", "= src0:gfx_ccr_sgpr_64 target:any imm", tailCall, all},
	{"SI_CS_CHAIN_TC_W32", "= src0:ccr_sgpr_64 target:any imm src1:s32/i32", tailCall, all},
	{"SI_CS_CHAIN_TC_W64", "= src0:ccr_sgpr_64 target:any imm src1:s64/i64", tailCall, all},
	{"SI_RETURN", "=", SALU | returns | jumps, all},
	{"SI_RETURN_TO_EPILOG", "=", SALU | returns | variadic, all},
	{"ENDPGM_TRAP", "=", SALU | effects, all},
	{"SIMULATED_TRAP", "=", SALU | effects, all},

	// Pixel shaders and whole-wave code.
	{"WQM SOFT_WQM", "vdst:any = src0:any || exec", onVALU, all},
	{"STRICT_WQM STRICT_WWM", "vdst:any! = src0:any || exec", onVALU, all},
	{"WWM_COPY", "vdst:any = src0:any", SALU | conv, all},
	{"ENTER_STRICT_WQM ENTER_STRICT_WWM", "sdst:mask = imm | exec scc | exec", SALU, all},
	{"EXIT_STRICT_WQM EXIT_STRICT_WWM", "sdst:mask = src0:mask", SALU, all},
	{"SI_PS_LIVE", "sdst:mask =", SALU, all},
	{"SI_LIVE_MASK", "sdst:mask = || exec", SALU | load, all},
	{"SI_DEMOTE_I1", "= src0:xmask/i32 imm | exec scc | exec", SALU | store, all},
	{"SI_KILL_I1_PSEUDO", "= src0:xmask/i32 imm | exec scc | exec", SALU | load | store | effects | conv, all},
	{"SI_KILL_I1_TERMINATOR", "= src0:xmask/i32 imm | exec scc | exec", SALU | term | effects, all},
	{"SI_KILL_F32_COND_IMM_PSEUDO", "= src0:vs32/i32 imm : | vcc | exec", load | store | effects | conv, all},
	{"SI_KILL_F32_COND_IMM_TERMINATOR", "= src0:vs32/i32 imm : | vcc | exec", term | effects, all},
	{"SI_EARLY_TERMINATE_SCC0", "= || exec scc", SALU | effects, all},
	{"SI_INIT_EXEC", "= imm | exec", SALU | effects, all},
	{"SI_INIT_EXEC_FROM_INPUT", "= src0:s32/i32 imm | exec", SALU | effects, all},
	{"SI_INIT_WHOLE_WAVE", "sdst:mask = | exec | exec", SALU | effects | conv, all},
	{"V_SET_INACTIVE_B32", "vdst:v32 = mods0 src0:vs32/i32 mods1 src1:vs32/i32 src2:xmask || exec", onVALU | conv, all},
	{"WAVE_REDUCE_ADD_PSEUDO_I32 WAVE_REDUCE_SUB_PSEUDO_I32 WAVE_REDUCE_MAX_PSEUDO_I32 WAVE_REDUCE_MIN_PSEUDO_I32 " +
		"WAVE_REDUCE_UMAX_PSEUDO_U32 WAVE_REDUCE_UMIN_PSEUDO_U32 WAVE_REDUCE_AND_PSEUDO_B32 " +
		"WAVE_REDUCE_OR_PSEUDO_B32 " +
		"WAVE_REDUCE_XOR_PSEUDO_B32", "sdst:sgpr_32 = src0:vs32/i32 src1:vs32/i32 || exec", onVALU, all},

	// Operations that take several instructions.
	{"S_MOV_B64_IMM_PSEUDO", "sdst:s64 = src0", SALU | MoveImm | remat, all},
	{"V_MOV_B64_PSEUDO", "vdst:v64 = src0:vs64/i64 || exec", VALU | MoveImm | remat | wide, all},
	{"AV_MOV_B32_IMM_PSEUDO", "vdst:av32 = src0:vs32/i32? || exec", onVALU | MoveImm | remat, all},
	{"V_MOV_B64_DPP_PSEUDO", "vdst:v64 = old:v64@0 src0:v64 " + dppControls + "|| exec", onVALU | conv, all},
	{"V_CNDMASK_B64_PSEUDO", "vdst:v64 = src0:vs64/i64 src1:vs64/i64 src2:s64/i64 || exec", onVALU, all},
	{"V_ADD_U64_PSEUDO V_SUB_U64_PSEUDO", "vdst:v64 = src0:vs64/i64 src1:vs64/i64 | vcc | exec", onVALU, all},
	{"S_ADD_U64_PSEUDO S_SUB_U64_PSEUDO", scalar64x2 + "| scc", SALU, all},
	{"S_MUL_I64_I32_PSEUDO S_MUL_U64_U32_PSEUDO", scalar64x2, SALU, all},
	{"S_INVERSE_BALLOT_U32", scalar32, SALU, all},
	{"S_INVERSE_BALLOT_U64", scalar64, SALU, all},
	{"SI_PC_ADD_REL_OFFSET", "sdst:s64 = src0:any src1:any | scc", SALU | remat, all},
	{"SI_INIT_M0", "= src0:s32/i32 | m0", SALU | effects | remat, all},
	{"GET_GROUPSTATICSIZE", "sdst:s32 =", SALU, all},
	{"GET_SHADERCYCLESHILO", "sdst:s64 = | scc", SALU | effects, all},
	{"SI_ILLEGAL_COPY", "vdst:any = src0:any | exec vcc | exec", onVALU | effects, all},

	// Ordering.
	{"ATOMIC_FENCE", "= imm :", SALU | effects | Traits(CostVALU)<<costShift, all},
	{"WAVE_BARRIER", "=", SALU | effects | conv | meta, all},
	{"SCHED_BARRIER IGLP_OPT", "= imm", SALU | effects | conv | meta, all},
	{"SCHED_GROUP_BARRIER", "= imm : :", SALU | effects | conv | meta, all},
}}

// indirectPseudos index into a tuple; "#" in a shape is the tuple's width, and a name ends in its element count.
var indirectPseudos = family{cost: CostVALU, expand: expandIndirect, rows: []row{
	{"S_INDIRECT_REG_WRITE_MOVREL_B32", "sdst:s# = src0:s#@0 src1:s32/i32 imm || m0", SALU | effects, all},
	{"S_INDIRECT_REG_WRITE_MOVREL_B64", "sdst:s# = src0:s#@0 src1:s64/i64 imm || m0", SALU | effects, all},
	{"V_INDIRECT_REG_WRITE_MOVREL_B32", "vdst:v# = src0:v#@0 src1:vs32/i32 imm || m0 exec", VALU | effects, all},
	{"V_INDIRECT_REG_WRITE_GPR_IDX_B32", "vdst:v# = src0:v#@0 src1:vs32/i32 src2:s32/i32 imm | m0 | m0 exec",
		VALU | effects, all},
	{"V_INDIRECT_REG_READ_GPR_IDX_B32", "vdst:v32 = src0:v# src1:s32/i32 imm | m0 | m0 exec", VALU | effects, all},
}}

func expandIndirect(f form, emit func(form)) {
	counts, element := []int{1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 16, 32}, 32
	if strings.HasSuffix(f.name, "64") {
		counts, element = []int{1, 2, 4, 8, 16}, 64
	}
	if f.traits&SALU != 0 {
		f.cost = CostSALU
	}
	for _, n := range counts {
		emit(f.with("_V"+itoa(n), strings.ReplaceAll(f.shape, "#", itoa(n*element))))
	}
}
