package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

func vectorFamily(encoding Encoding, rows []row) family {
	return family{prefix: "V_", encoding: encoding, traits: VALU, cost: CostVALU, expand: expandVector, rows: rows}
}

var vop1 = vectorFamily(VOP1, []row{
	{"MOV_B32", "i32=i32", MoveImm | remat, all},
	{"MOV_B64", "i64=i64", MoveImm | remat | wide, gfx940},
	{"NOT_B32 BFREV_B32 FFBH_U32 FFBH_I32 FFBL_B32", "i32=i32", remat, all},
	{"MOV_B16 NOT_B16", "i16=i16 U", 0, gfx11up},
	{"SAT_PK_U8_I16", "i16=i32 T", remat, gfx9up},

	{"CEIL_F32 FLOOR_F32 TRUNC_F32 RNDNE_F32 FRACT_F32 FREXP_MANT_F32", "f32=f32 mco", fp | remat, all},
	{"EXP_F32 LOG_F32 RCP_F32 RCP_IFLAG_F32 RSQ_F32 SQRT_F32 SIN_F32 COS_F32", "f32=f32 mco", fp | remat | trans, all},
	{"LOG_CLAMP_F32 RCP_CLAMP_F32 RCP_LEGACY_F32 RSQ_CLAMP_F32 RSQ_LEGACY_F32", "f32=f32 mco",
		fp | remat | trans, toGFX7},
	{"CEIL_F64 FLOOR_F64 TRUNC_F64 RNDNE_F64", "f64=f64 mco", fp | remat | doubleAdd, gfx7up},
	{"FRACT_F64 FREXP_MANT_F64", "f64=f64 mco", fp | remat | doubleAdd, all},
	{"RCP_F64 RSQ_F64 SQRT_F64", "f64=f64 mco", fp | remat | doubleTrans, all},
	{"RCP_CLAMP_F64 RSQ_CLAMP_F64", "f64=f64 mco", fp | remat | doubleTrans, toGFX7},
	{"CEIL_F16 FLOOR_F16 TRUNC_F16 RNDNE_F16 FRACT_F16 FREXP_MANT_F16", "f16=f16 mcoT", fp, gfx8up},
	{"EXP_F16 LOG_F16 RCP_F16 RSQ_F16 SQRT_F16 SIN_F16 COS_F16", "f16=f16 mcoT", fp | trans, gfx8up},
	{"FREXP_EXP_I32_F32", "i32=f32 mc", fp | remat, all},
	{"FREXP_EXP_I32_F64", "i32=f64 mco", fp | remat | doubleAdd, all},

	{"CVT_I32_F32 CVT_U32_F32", "i32=f32 mco", fp | remat | converts, all},
	{"CVT_FLR_I32_F32 CVT_RPI_I32_F32", "i32=f32 mc", remat | converts, all},
	{"CVT_F32_I32 CVT_F32_U32", "f32=i32 co", mode | remat | converts, all},
	{"CVT_OFF_F32_I4", "f32=i32 co", remat | converts, all},
	{"CVT_F32_UBYTE0 CVT_F32_UBYTE1 CVT_F32_UBYTE2 CVT_F32_UBYTE3", "f32=i32 co", remat, all},
	{"CVT_F16_F32", "f16=f32 mcoT", fp | converts, all},
	{"CVT_F32_F16", "f32=f16 mcoT", fp | remat | converts, all},
	{"CVT_F16_I16 CVT_F16_U16", "f16=i16 coT", fp, gfx8up},
	{"CVT_I16_F16 CVT_U16_F16 FREXP_EXP_I16_F16", "i16=f16 mcoT", fp, gfx8up},
	{"CVT_I32_I16 CVT_U32_U16", "i32=i16 U", 0, gfx11up},
	{"CVT_F32_F64", "f32=f64 mco", fp | remat | doubleConvert, all},
	{"CVT_F64_F32", "f64=f32 mco", fp | remat | doubleConvert, all},
	{"CVT_I32_F64 CVT_U32_F64", "i32=f64 mco", fp | remat | doubleConvert, all},
	{"CVT_F64_I32 CVT_F64_U32", "f64=i32 co", mode | remat | doubleConvert, all},
})

var vop2 = vectorFamily(VOP2, []row{
	{"AND_B32 OR_B32 XOR_B32 MIN_I32 MIN_U32 MAX_I32 MAX_U32 MUL_HI_I32_I24 MUL_HI_U32_U24 LSHLREV_B32 LSHRREV_B32 " +
		"ASHRREV_I32", "i32=i32,i32", comm | remat, all},
	{"LSHL_B32 LSHR_B32 ASHR_I32", "i32=i32,i32", comm | remat, toGFX7},
	{"XNOR_B32", "i32=i32,i32", remat, dlInsts},
	{"MUL_I32_I24 MUL_U32_U24", "i32=i32,i32 c", comm | remat, all},
	{"ADD_U32 SUB_U32 SUBREV_U32", "i32=i32,i32 c", comm | remat, gfx9up},
	{"ADD_CO_U32 SUB_CO_U32 SUBREV_CO_U32", "i32=i32,i32 kc", comm, shortToGFX9},
	{"ADDC_U32 SUBB_U32 SUBBREV_U32", "i32=i32,i32 kKc", comm, all},
	{"CNDMASK_B32", "i32=i32,i32 mK", remat, all},
	{"BCNT_U32_B32 BFM_B32 MBCNT_LO_U32_B32 MBCNT_HI_U32_B32 CVT_PK_I16_I32 CVT_PK_U16_U32", "i32=i32,i32 x", remat,
		shortToGFX7},
	{"LSHLREV_B64_pseudo", "i64=i32,i64", remat | wide, gfx12up},

	{"ADD_U16 SUB_U16 SUBREV_U16", "i16=i16,i16 c", comm | remat, gfx8up | toGFX9},
	{"MIN_I16 MIN_U16 MAX_I16 MAX_U16 MUL_LO_U16", "i16=i16,i16 T", comm | remat, gfx8up | shortToGFX9},
	{"LSHLREV_B16 LSHRREV_B16 ASHRREV_I16", "i16=i16,i16 T", remat, gfx8up | shortToGFX9},

	{"ADD_F32 SUB_F32 SUBREV_F32 MUL_F32 MUL_LEGACY_F32 MIN_F32 MAX_F32", "f32=f32,f32 mco", fp | comm | remat, all},
	{"MIN_LEGACY_F32 MAX_LEGACY_F32", "f32=f32,f32 mco", fp | remat, toGFX7},
	{"ADD_F16 SUB_F16 SUBREV_F16 MUL_F16 MIN_F16 MAX_F16", "f16=f16,f16 mcoT", fp | comm | remat, gfx8up},
	{"ADD_F64_pseudo MUL_F64_pseudo MIN_NUM_F64 MAX_NUM_F64", "f64=f64,f64 mco",
		fp | comm | remat | doubleAdd, gfx12up},
	{"LDEXP_F32", "f32=f32,i32 mcox", fp | remat, shortToGFX7},
	{"LDEXP_F16", "f16=f16,f16 mcoT", fp | remat, gfx8up},
	{"CVT_PKRTZ_F16_F32", "v2f16=f32,f32 mcox", fp | remat, shortNot8or9},
	{"CVT_PKNORM_I16_F32 CVT_PKNORM_U16_F32", "v2i16=f32,f32 mcx", remat, shortToGFX7},

	{"MAC_F32", "f32=f32,f32,f32 mcot", mode | comm, madMac},
	{"MAC_LEGACY_F32", "f32=f32,f32,f32 mcotx", mode | comm, madMac | notGFX8or9},
	{"MAC_F16", "f16=f16,f16,f16 mcot", fp | comm, gfx8up | toGFX9},
	{"FMAC_F32", "f32=f32,f32,f32 mcot", fp | comm, dlInsts},
	{"FMAC_LEGACY_F32", "f32=f32,f32,f32 mcotx", fp | comm, gfx103 | toGFX11},
	{"FMAC_F16", "f16=f16,f16,f16 mcotT", fp | comm, gfx10up},
	{"FMAC_F64", "f64=f64,f64,f64 mcot", fp | comm | doubleAdd, needs * availability(subtarget.FmacF64Inst)},
	{"DOT2C_F32_F16", "f32=v2f16,v2f16,f32 mcotx", fp | comm | Dot, needs * availability(subtarget.Dot5Insts)},
	{"DOT4C_I32_I8", "i32=i32,i32,i32 mctx", comm | Dot, needs * availability(subtarget.Dot6Insts)},
	{"DOT2C_I32_I16", "i32=i32,i32,i32 mctx", comm | Dot, needs * availability(subtarget.Dot4Insts)},
	{"DOT8C_I32_I4", "i32=i32,i32,i32 mctx", comm | Dot, needs * availability(subtarget.Dot3Insts)},
})

var vopc = family{prefix: "V_", encoding: VOPC, traits: VALU, cost: CostVALU, expand: expandCompare, rows: []row{
	{"CMP*_I16 CMP*_U16", "=i16,i16 T", Compare | comm, gfx8up},
	{"CMP*_I32 CMP*_U32", "=i32,i32", Compare | comm, all},
	{"CMP*_I64 CMP*_U64", "=i64,i64", Compare | comm | wide, all},
	{"CMP*_F16", "=f16,f16 mcT", Compare | comm | fp, gfx8up},
	{"CMP*_F32", "=f32,f32 mc", Compare | comm | fp, all},
	{"CMP*_F64", "=f64,f64 mc", Compare | comm | fp | doubleAdd, all},
	{"CMP*_CLASS_F16", "=f16,i16 mlT", 0, gfx8up},
	{"CMP*_CLASS_F32", "=f32,i32 ml", 0, all},
	{"CMP*_CLASS_F64", "=f64,i32 ml", doubleAdd, all},
}}

var vop3 = vectorFamily(VOP3, []row{
	{"MUL_LO_U32 MUL_HI_U32 MUL_HI_I32", "i32=i32,i32", comm | remat | intMul, all},
	{"ADD_I32", "i32=i32,i32 c", comm | remat, gfx9up},
	{"SUB_I32", "i32=i32,i32 c", remat, gfx9up},
	{"MIN3_I32 MIN3_U32 MAX3_I32 MAX3_U32 MED3_I32 MED3_U32 LERP_U8", "i32=i32,i32,i32", comm | remat, all},
	{"ADD3_U32 ADD_LSHL_U32 AND_OR_B32 OR3_B32 XAD_U32", "i32=i32,i32,i32", comm | remat, gfx9up},
	{"XOR3_B32", "i32=i32,i32,i32", comm | remat, gfx10up},
	{"BFE_I32 BFE_U32 BFI_B32", "i32=i32,i32,i32", remat, all},
	{"ALIGNBIT_B32 ALIGNBYTE_B32", "i32=i32,i32,i32", remat, toGFX10},
	{"ALIGNBIT_B32_opsel ALIGNBYTE_B32_opsel", "i32=i32,i32,i32 mcs", remat, gfx9up | toGFX10},
	{"ALIGNBIT_B32 ALIGNBYTE_B32", "i32=i32,i32,i16 mcsU", remat, gfx11up},
	{"PERM_B32", "i32=i32,i32,i32", remat, gfx8up},
	{"LSHL_ADD_U32 LSHL_OR_B32", "i32=i32,i32,i32", remat, gfx9up},
	{"MAXMIN_I32 MAXMIN_U32 MINMAX_I32 MINMAX_U32", "i32=i32,i32,i32", 0, gfx11up},
	{"MAD_I32_I24 MAD_U32_U24 SAD_U8 SAD_HI_U8 SAD_U16 SAD_U32", "i32=i32,i32,i32 c", comm | remat, all},
	{"MSAD_U8", "i32=i32,i32,i32 c", remat, all},
	{"MQSAD_PK_U16_U8", "i64=i64,i32,i64 c!", 0, all},
	{"QSAD_PK_U16_U8", "i64=i64,i32,i64 c!", quarter, gfx7up},
	{"MAD_I64_I32 MAD_U64_U32", "i64=i32,i32,i64 kc", comm | intMul, gfx7up},
	{"MAD_I64_I32_gfx11 MAD_U64_U32_gfx11", "i64=i32,i32,i64 kc!", comm | intMul, gfx11up | toGFX11},
	{"LSHL_B64 LSHR_B64 ASHR_I64", "i64=i64,i32", remat | wide, toGFX7},
	{"LSHLREV_B64", "i64=i32,i64", remat | wide, gfx8up | toGFX11},
	{"LSHRREV_B64 ASHRREV_I64", "i64=i32,i64", remat | wide, gfx8up},
	{"LSHL_ADD_U64", "i64=i64,i32,i64", 0, needs * availability(subtarget.LshlAddU64Inst)},

	{"ADD_I16 SUB_I16", "i16=i16,i16 mcsT", 0, gfx9up},
	{"ADD_NC_U16", "i16=i16,i16 mcsT", comm, gfx10up},
	{"SUB_NC_U16", "i16=i16,i16 mcsT", 0, gfx10up},
	{"MIN_I16_opsel MIN_U16_opsel MAX_I16_opsel MAX_U16_opsel MUL_LO_U16_opsel", "i16=i16,i16 mcs", comm | remat,
		gfx10up | toGFX10},
	{"LSHLREV_B16_opsel LSHRREV_B16_opsel ASHRREV_I16_opsel", "i16=i16,i16 mcs", remat, gfx10up | toGFX10},
	{"AND_B16 OR_B16 XOR_B16", "i16=i16,i16 U", comm, gfx11up},
	{"CNDMASK_B16", "i16=i16,i16 mKU", remat, gfx11up},
	{"MIN3_I16 MIN3_U16 MAX3_I16 MAX3_U16 MED3_I16 MED3_U16", "i16=i16,i16,i16 mcsT", 0, gfx9up},
	{"MAD_I16 MAD_U16", "i16=i16,i16,i16 c", comm, gfx8up | toGFX9},
	{"MAD_I16_gfx9 MAD_U16_gfx9", "i16=i16,i16,i16 mcsT", comm, gfx9up},
	{"MAD_I32_I16 MAD_U32_U16", "i32=i16,i16,i32 mcsT", comm, gfx9up},

	{"FMA_F32", "f32=f32,f32,f32 mco", fp | comm | remat, all},
	{"MAD_F32 MAD_LEGACY_F32", "f32=f32,f32,f32 mco", mode | comm | remat, madMac},
	{"FMA_LEGACY_F32", "f32=f32,f32,f32 mco", mode | comm | remat, gfx103},
	{"MIN3_F32 MAX3_F32 MED3_F32 CUBEID_F32 CUBEMA_F32 CUBESC_F32 CUBETC_F32", "f32=f32,f32,f32 mco",
		mode | remat, all},
	{"MAXMIN_F32 MINMAX_F32", "f32=f32,f32,f32 mco", fp, gfx11up},
	{"MINIMUM_F32 MAXIMUM_F32", "f32=f32,f32 mco", comm | remat, gfx12up},
	{"MINIMUM3_F32 MAXIMUM3_F32", "f32=f32,f32,f32 mco", remat, needs * availability(subtarget.Minimum3Maximum3F32)},
	{"MINIMUMMAXIMUM_F32 MAXIMUMMINIMUM_F32", "f32=f32,f32,f32 mco", 0, gfx12up},
	{"DIV_SCALE_F32", "f32=f32,f32,f32 kmco", mode | slowFMA, all},
	{"DIV_FMAS_F32", "f32=f32,f32,f32 mcov", fp | comm | slowFMA, all},
	{"DIV_FIXUP_F32", "f32=f32,f32,f32 mco", fp | remat, all},
	{"CVT_PK_U8_F32", "i32=f32,i32,i32 mc", fp | remat, all},

	{"ADD_F64 MUL_F64 MIN_F64 MAX_F64", "f64=f64,f64 mco", fp | comm | remat | doubleAdd, toGFX11},
	{"MINIMUM_F64 MAXIMUM_F64", "f64=f64,f64 mco", comm | remat | doubleAdd, gfx12up},
	{"FMA_F64", "f64=f64,f64,f64 mco", fp | comm | remat | doubleAdd, all},
	{"LDEXP_F64", "f64=f64,i32 mco", fp | remat | doubleAdd, all},
	{"TRIG_PREOP_F64", "f64=f64,i32 mco", fp | remat | double, all},
	{"DIV_SCALE_F64", "f64=f64,f64,f64 kmco", mode | double, all},
	{"DIV_FMAS_F64", "f64=f64,f64,f64 mcov", fp | comm | double, all},
	{"DIV_FIXUP_F64", "f64=f64,f64,f64 mco", fp | remat | doubleAdd, all},

	{"FMA_F16 MAD_F16", "f16=f16,f16,f16 mco", fp | comm, gfx8up | toGFX9},
	{"DIV_FIXUP_F16", "f16=f16,f16,f16 mco", fp, gfx8up | toGFX9},
	{"MAD_F16_gfx9", "f16=f16,f16,f16 mcos", fp | comm, gfx9up | toGFX9},
	{"FMA_F16_gfx9 DIV_FIXUP_F16_gfx9 MIN3_F16 MAX3_F16 MED3_F16", "f16=f16,f16,f16 mcosT", fp, gfx9up},
	{"MAXMIN_F16 MINMAX_F16", "f16=f16,f16,f16 mcosT", fp, gfx11up},
	{"MINIMUM_F16 MAXIMUM_F16", "f16=f16,f16 mcosT", comm | remat, gfx12up},
	{"MINIMUM3_F16 MAXIMUM3_F16 MINIMUMMAXIMUM_F16 MAXIMUMMINIMUM_F16", "f16=f16,f16,f16 mcosT", 0, gfx12up},
	{"PACK_B32_F16 CVT_PKNORM_I16_F16 CVT_PKNORM_U16_F16", "i32=f16,f16 mcsT", fp, gfx9up},
	{"CVT_PK_F16_F32", "v2f16=f32,f32 mco", 0, needs * availability(subtarget.CvtPkF16F32Inst)},
	{"DOT2_F16_F16", "f16=v2f16,v2f16,f16 msT", fp | Dot, gfx11up},
})

const (
	dot1 = needs * availability(subtarget.Dot1Insts)
	dot2 = needs * availability(subtarget.Dot2Insts)
	dot7 = needs * availability(subtarget.Dot7Insts)
	dot8 = needs * availability(subtarget.Dot8Insts)
)

var vop3p = vectorFamily(VOP3P, []row{
	{"PK_ADD_I16 PK_ADD_U16 PK_MUL_LO_U16 PK_MIN_I16 PK_MIN_U16 PK_MAX_I16 PK_MAX_U16", "v2i16=v2i16,v2i16 mcshn",
		comm | remat, gfx9up},
	{"PK_SUB_I16 PK_SUB_U16 PK_LSHLREV_B16 PK_LSHRREV_B16 PK_ASHRREV_I16", "v2i16=v2i16,v2i16 mcshn", remat, gfx9up},
	{"PK_MAD_I16 PK_MAD_U16", "v2i16=v2i16,v2i16,v2i16 mcshn", comm | remat, gfx9up},
	{"PK_ADD_F16 PK_MUL_F16 PK_MIN_F16 PK_MAX_F16", "v2f16=v2f16,v2f16 mcshn", fp | comm | remat, gfx9up},
	{"PK_MINIMUM_F16 PK_MAXIMUM_F16", "v2f16=v2f16,v2f16 mcshn", comm | remat, gfx12up},
	{"PK_FMA_F16", "v2f16=v2f16,v2f16,v2f16 mcshn", fp | comm | remat, gfx9up},
	{"PK_ADD_F32 PK_MUL_F32", "v2f32=v2f32,v2f32 mcshn", fp | comm | remat, packed32},
	{"PK_FMA_F32", "v2f32=v2f32,v2f32,v2f32 mcshn", fp | comm | remat, packed32},
	{"PK_MOV_B32", "v2i32=v2i32,v2i32 mcshn", comm | remat, gfx90a},
	{"DOT2_F32_F16", "f32=v2f16,v2f16,f32 mcshn", fp | Dot, needs * availability(subtarget.Dot10Insts)},
	{"DOT2_I32_I16 DOT2_U32_U16", "i32=v2i16,v2i16,i32 mcshn", Dot, dot2},
	{"DOT4_I32_I8 DOT8_I32_I4", "i32=i32,i32,i32 mcn", Dot, dot1},
	{"DOT4_U32_U8 DOT8_U32_U4", "i32=i32,i32,i32 mcn", Dot, dot7},
	{"DOT4_I32_IU8 DOT8_I32_IU4", "i32=i32,i32,i32 mcn", Dot, dot8},
})

const mixSources = "vdst:v32 = mods0 src0:vs32/f16? mods1 src1:vs32/f16? mods2 src2:vs32/f16? clamp "

// vectorSpecials fit no profile. A shape starts with the encoding.
var vectorSpecials = family{prefix: "V_", traits: VALU, cost: CostVALU, expand: expandSpecial, rows: []row{
	{"NOP_e32", "1 = || exec", 0, all},
	{"READFIRSTLANE_B32", "1 vdst:sreg_32_xm0 = src0:vregorlds_32 || exec", conv | uniform, all},
	{"READLANE_B32", "3 vdst:sreg_32_xm0 = src0:vregorlds_32 src1:s32/i32?", conv | uniform, all},
	{"WRITELANE_B32", "3 vdst:v32 = src0:s32/i32? src1:s32/i32? old:v32@0", conv | varying, all},
	{"PERMLANE16_B32_e64 PERMLANEX16_B32_e64",
		"3 vdst:v32 = mods0 src0:v32 mods1 src1:s32/i32 mods2 src2:s32/i32 old:v32@0 op_sel || exec", conv, gfx10up},
	{"PERMLANE16_VAR_B32_e64 PERMLANEX16_VAR_B32_e64",
		"3 vdst:v32 = mods0 src0:v32 mods1 src1:v32 old:v32@0 op_sel || exec", 0, gfx12up},
	{"PERMLANE64_B32", "1 vdst:v32 = src0:v32 || exec", 0, gfx11up},
	{"SWAP_B32", "1 vdst:v32 :v32 = src0:v32@1 old:v32@0 || exec", wide, gfx9up},
	{"MOVRELS_B32_e32", "1 vdst:v32 = src0:v32 || m0 exec", HasShortForm, needs * availability(subtarget.Movrel)},
	{"MOVRELD_B32_e32", "1 = vdst:v32 src0:vs32/i32 || m0 exec", HasShortForm, needs * availability(subtarget.Movrel)},
	{"MOV_B32_indirect_read", "1 vdst:v32 = src0:vs32/i32 || exec m0", effects | HasShortForm, all},
	{"MOV_B32_indirect_write", "1 = vdst:v32 src0:vs32/i32 || exec m0", effects | HasShortForm, all},
	{"MQSAD_U32_U8_e64", "3 vdst:v128! = src0:vs64/i64 src1:vs32/i32 src2:v128 clamp || exec", quarter, gfx7up},
	{"BITOP3_B32_e64", "3 vdst:v32 = src0:vs32/i32 src1:vs32/i32 src2:vs32/i32 imm || exec", remat, bitop3},
	{"BITOP3_B16_e64", "3 vdst:v32 = mods0 src0:vs32/i16 mods1 src1:vs32/i16 mods2 src2:vs32/i16 imm op_sel || exec",
		remat, bitop3},

	{"MADAK_F32", "2 vdst:v32 = src0:vs32/f32 src1:v32 imm/i32 || exec", mode | comm | remat, madMac},
	{"MADMK_F32", "2 vdst:v32 = src0:vs32/f32 imm/i32 src1:v32 || exec", fp | remat, madMac},
	{"MADAK_F16", "2 vdst:v32 = src0:vs32/f16 src1:v32 imm/i16 || exec", mode | comm | remat, gfx8up | toGFX9},
	{"MADMK_F16", "2 vdst:v32 = src0:vs32/f16 imm/i16 src1:v32 || exec", fp | remat, gfx8up | toGFX9},
	{"FMAAK_F32", "2 vdst:v32 = src0:vs32/f32 src1:v32 imm/i32 || exec", fp | comm | remat, fmaK},
	{"FMAMK_F32", "2 vdst:v32 = src0:vs32/f32 imm/i32 src1:v32 || exec", fp | remat, fmaK},
	{"FMAAK_F16", "2 vdst:v32 = src0:vs32/f16 src1:v32 imm/i16 || exec", fp | comm | remat, gfx10up | toGFX10},
	{"FMAMK_F16", "2 vdst:v32 = src0:vs32/f16 imm/i16 src1:v32 || exec", fp | remat, gfx10up | toGFX10},
	{"FMAAK_F16_fake16", "2 vdst:vgpr_32_lo128 = src0:vs_32_lo128/f16 src1:vgpr_32_lo128 imm/i16 || exec",
		fp | comm | remat, gfx11up},
	{"FMAMK_F16_fake16", "2 vdst:vgpr_32_lo128 = src0:vs_32_lo128/f16 imm/i16 src1:vgpr_32_lo128 || exec",
		fp | remat, gfx11up},

	{"MAD_MIX_F32", "P " + mixSources + "op_sel op_sel_hi || exec", mode | comm | remat, madMix},
	{"FMA_MIX_F32", "P " + mixSources + "op_sel op_sel_hi || exec", fp | comm | remat, fmaMix},
	{"MAD_MIXLO_F16 MAD_MIXHI_F16", "P " + mixSources + "old:v32@0 op_sel op_sel_hi || exec", mode | comm, madMix},
	{"FMA_MIXLO_F16 FMA_MIXHI_F16", "P " + mixSources + "old:v32@0 op_sel op_sel_hi || exec", fp | comm, fmaMix},

	{"S_EXP_F32_e64 S_LOG_F32_e64 S_RCP_F32_e64 S_RSQ_F32_e64 S_SQRT_F32_e64",
		"3 vdst:sreg_32_xexec = mods0 src0:s32/f32 clamp omod || exec", fp | remat | scalarTrans, gfx12up},
	{"S_EXP_F16_e64 S_LOG_F16_e64 S_RCP_F16_e64 S_RSQ_F16_e64 S_SQRT_F16_e64",
		"3 vdst:sreg_32_xexec = mods0 src0:s32/f16 clamp omod || exec", fp | remat | scalarTrans, gfx12up},

	{"ACCVGPR_READ_B32_e64", "P vdst:v32 = src0:a32 || exec", remat | Matrix, mai},
	{"ACCVGPR_WRITE_B32_e64", "P vdst:a32 = src0:vs32/i32? || exec", MoveImm | remat | Matrix, mai},
	{"ACCVGPR_MOV_B32", "1 vdst:a32 = src0:a32 || exec", remat | Matrix, gfx90a},
}}

const fmaK = needs * availability(subtarget.FmaakFmamkF32)

func expandSpecial(f form, emit func(form)) {
	f.encoding = map[byte]Encoding{'1': VOP1, '2': VOP2, '3': VOP3, 'P': VOP3P}[f.shape[0]]
	emit(f.with("", f.shape[2:]))
}

const attribute = "attr attrchan "

var interpolation = family{prefix: "V_INTERP_", encoding: VINTRP, traits: VALU | mode, cost: CostVALU, expand: single,
	rows: []row{
		{"P1_F32", "vdst:v32 = src0:v32 " + attribute + "|| m0 exec", 0, toGFX10},
		{"P1_F32_16bank", "vdst:v32! = src0:v32 " + attribute + "|| m0 exec", 0, toGFX10},
		{"P2_F32", "vdst:v32 = old:v32@0 src0:v32 " + attribute + "|| m0 exec", 0, toGFX10},
		{"MOV_F32", "vdst:v32 = imm " + attribute + "|| m0 exec", 0, toGFX10},
		{"P1LL_F16", "vdst:v32 = mods0 src0:v32 " + attribute + "high clamp omod || m0 exec", comm, gfx8up | toGFX10},
		{"P1LV_F16", "vdst:v32 = mods0 src0:v32 " + attribute + "mods2 src2:v32 high clamp omod || m0 exec", comm,
			gfx8up | toGFX10},
		{"P2_F16", "vdst:v32 = mods0 src0:v32 " + attribute + "mods2 src2:v32 high clamp || m0 exec", comm,
			gfx8up | toGFX10},
		{"P2_F16_gfx9", "vdst:v32 = mods0 src0:v32 " + attribute + "mods2 src2:v32 high clamp || exec", comm,
			gfx9up | toGFX9},
	}}

const inReg = "vdst:v32 = mods0 src0:v32 mods1 src1:v32 mods2 src2:v32 clamp "

var interpolationInReg = family{prefix: "V_INTERP_", encoding: VINTERP, traits: VALU, cost: CostVALU, expand: single,
	rows: []row{
		{"P10_F32_inreg P2_F32_inreg", inReg + "wait_exp || m0 exec mode", mode, gfx11up},
		{"P10_F16_F32_inreg_fake16 P2_F16_F32_inreg_fake16", inReg + "op_sel wait_exp || m0 exec mode", mode, gfx11up},
		{"P10_RTZ_F16_F32_inreg_fake16 P2_RTZ_F16_F32_inreg_fake16", inReg + "op_sel wait_exp || m0 exec", 0, gfx11up},
	}}

var ldsDirects = family{encoding: LDSDIR, traits: load, cost: CostLDS, expand: single, rows: []row{
	{"LDS_DIRECT_LOAD", "vdst:v32 = wait_vdst || m0 exec", 0, gfx11up | toGFX11},
	{"LDS_PARAM_LOAD", "vdst:v32 = " + attribute + "wait_vdst || m0 exec", 0, gfx11up | toGFX11},
	{"DS_DIRECT_LOAD", "vdst:v32 = wait_vdst wait_vsrc || m0 exec", 0, gfx12up},
	{"DS_PARAM_LOAD", "vdst:v32 = " + attribute + "wait_vdst wait_vsrc || m0 exec", 0, gfx12up},
}}

const exported = "= target src0:v32 src1:v32 src2:v32 src3:v32 vm compr en || exec"

var exports = family{encoding: Export, traits: store | Exact, cost: CostExport, expand: single, rows: []row{
	{"EXP", exported, 0, needs * availability(subtarget.ExportInsts)},
	{"EXP_DONE", exported, load, needs * availability(subtarget.ExportInsts)},
	{"EXP_ROW", exported + " m0", 0, gfx11up},
	{"EXP_ROW_DONE", exported + " m0", load, gfx11up},
}}
