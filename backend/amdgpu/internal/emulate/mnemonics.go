package emulate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// The emulator reads mnemonics by itself, so that a wrong one in the compiler's tables shows. An operation is named as
// GFX9 spells it, in capitals; these are the other generations' spellings.

// laterNames maps whole mnemonics, without the suffix of the encoding.
var laterNames = map[string]string{
	"V_ADDC_CO_U32": "V_ADDC_U32", "V_SUBB_CO_U32": "V_SUBB_U32", "V_SUBBREV_CO_U32": "V_SUBBREV_U32",
	"V_ADD_CO_CI_U32": "V_ADDC_U32", "V_SUB_CO_CI_U32": "V_SUBB_U32", "V_SUBREV_CO_CI_U32": "V_SUBBREV_U32",
	"S_ADD_CO_U32": "S_ADD_U32", "S_SUB_CO_U32": "S_SUB_U32", "S_ADD_CO_I32": "S_ADD_I32", "S_SUB_CO_I32": "S_SUB_I32",
	"S_ADD_CO_CI_U32": "S_ADDC_U32", "S_SUB_CO_CI_U32": "S_SUBB_U32", "S_ADDK_CO_I32": "S_ADDK_I32",
	"V_MAD_CO_U64_U32": "V_MAD_U64_U32", "V_MAD_CO_I64_I32": "V_MAD_I64_I32",

	"V_CLZ_I32_U32": "V_FFBH_U32", "V_CTZ_I32_B32": "V_FFBL_B32", "V_CLS_I32": "V_FFBH_I32",
	"S_CLZ_I32_U32": "S_FLBIT_I32_B32", "S_CLZ_I32_U64": "S_FLBIT_I32_B64",
	"S_CTZ_I32_B32": "S_FF1_I32_B32", "S_CTZ_I32_B64": "S_FF1_I32_B64",
	"S_CLS_I32": "S_FLBIT_I32", "S_CLS_I32_I64": "S_FLBIT_I32_I64",

	"V_CVT_FLOOR_I32_F32": "V_CVT_FLR_I32_F32", "V_CVT_NEAREST_I32_F32": "V_CVT_RPI_I32_F32",
	"V_CVT_PK_RTZ_F16_F32":  "V_CVT_PKRTZ_F16_F32",
	"V_CVT_PK_NORM_I16_F32": "V_CVT_PKNORM_I16_F32", "V_CVT_PK_NORM_U16_F32": "V_CVT_PKNORM_U16_F32",
	"V_DOT2ACC_F32_F16": "V_DOT2C_F32_F16", "V_MUL_LO_I32": "V_MUL_LO_U32",
	"V_ACCVGPR_READ": "V_ACCVGPR_READ_B32", "V_ACCVGPR_WRITE": "V_ACCVGPR_WRITE_B32",

	// These are GFX8's operations, which clear the high half of their results.
	"V_MAD_LEGACY_F16": "V_MAD_F16", "V_MAD_LEGACY_U16": "V_MAD_U16", "V_MAD_LEGACY_I16": "V_MAD_I16",
	"V_FMA_LEGACY_F16": "V_FMA_F16", "V_DIV_FIXUP_LEGACY_F16": "V_DIV_FIXUP_F16",

	"EXPORT": "EXP", "S_WAIT_ALU": "S_WAITCNT_DEPCTR", "DS_PARAM_LOAD": "LDS_PARAM_LOAD",
}

// earlierNames holds before GFX9, where every vector addition has a carry.
var earlierNames = map[string]string{
	"V_ADD_I32": "V_ADD_CO_U32", "V_SUB_I32": "V_SUB_CO_U32", "V_SUBREV_I32": "V_SUBREV_CO_U32",
	"V_ADD_U32": "V_ADD_CO_U32", "V_SUB_U32": "V_SUB_CO_U32", "V_SUBREV_U32": "V_SUBREV_CO_U32",
}

// laterWords are parts of mnemonics that later generations spell differently.
var laterWords = strings.NewReplacer(
	"_NC_", "_", "_NUM_", "_", "_DX9_ZERO_", "_LEGACY_", "V_DUAL_", "V_", "V_CMPX_", "V_CMP_", "_CMP_T_F", "_CMP_TRU_F",
	"_AND_NOT1_", "_ANDN2_", "_OR_NOT1_", "_ORN2_", "_AND_NOT0_", "_ANDN1_", "_OR_NOT0_", "_ORN1_",
)

// encoding is what the suffix of a vector instruction's mnemonic says.
type encoding uint8

const (
	unmarked encoding = iota
	narrow
	wide
	withSDWA
	withDPP
)

var suffixes = [...]struct {
	text     string
	encoding encoding
}{{"_E64_DPP", withDPP}, {"_E32", narrow}, {"_E64", wide}, {"_SDWA", withSDWA}, {"_DPP", withDPP}}

// readMnemonic gives the operation that a mnemonic stands for on a generation.
func readMnemonic(mnemonic string, gen subtarget.Generation) (name string, e encoding) {
	name = strings.ToUpper(mnemonic)
	for _, suffix := range suffixes {
		if stem, ok := strings.CutSuffix(name, suffix.text); ok {
			name, e = stem, suffix.encoding
			break
		}
	}
	if earlier, ok := earlierNames[name]; ok && gen < subtarget.GFX9 {
		return earlier, e
	}
	// A replacement may take the underscore that the next one starts with.
	name = laterWords.Replace(name)
	name = laterWords.Replace(name)
	return cmp.Or(laterNames[name], name), e
}

var unitPrefixes = [...]struct {
	text string
	unit unit
}{
	{"V_PK_", packedALU}, {"V_DOT2_", packedALU}, {"V_DOT4_", packedALU}, {"V_DOT8_", packedALU}, {"V_", vectorALU},
	{"S_LOAD_", scalarMemory}, {"S_BUFFER_LOAD_", scalarMemory}, {"DS_", localMemory},
	{"BUFFER_", bufferMemory}, {"TBUFFER_", bufferMemory},
	{"FLAT_", flatMemory}, {"GLOBAL_", globalMemory}, {"SCRATCH_", scratchMemory},
}

func unitOf(name string) unit {
	for _, prefix := range unitPrefixes {
		if strings.HasPrefix(name, prefix.text) {
			return prefix.unit
		}
	}
	return scalarALU
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// accumulates reports whether an operation's result register is also its last source.
func accumulates(name string) bool {
	return hasAnyPrefix(name, "V_MAC_", "V_FMAC_", "V_PK_FMAC_", "S_FMAC_", "V_DOT2C_", "V_DOT4C_", "V_DOT8C_",
		"S_BITSET", "S_CMOV", "V_WRITELANE", "V_MAD_MIXLO", "V_MAD_MIXHI", "V_FMA_MIXLO", "V_FMA_MIXHI")
}

// hasShortConstant reports whether an operation's last source is a constant of 16 bits.
func hasShortConstant(name string) bool {
	return hasAnyPrefix(name, "S_MOVK_", "S_CMOVK_", "S_ADDK_", "S_MULK_", "S_CMPK_")
}

// keepsHalf reports whether an instruction with a result of 16 bits leaves the other half of the register. On GFX9
// only those do that can select a half.
func keepsHalf(mnemonic string, gen subtarget.Generation) bool {
	return gen > subtarget.GFX9 || gen == subtarget.GFX9 && hasAnyPrefix(mnemonic,
		"v_mad_f16", "v_mad_u16", "v_mad_i16", "v_fma_f16", "v_div_fixup_f16", "v_min3_", "v_max3_", "v_med3_",
		"v_add_i16", "v_sub_i16", "v_bitop3_")
}
