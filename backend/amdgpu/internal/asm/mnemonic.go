package asm

import (
	"regexp"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A renaming changes part of a mnemonic, from one generation on. Later rows see the result of earlier ones.
// An old text that ends in "$" must end the mnemonic.
type renaming struct {
	from     subtarget.Generation
	prefixes string
	pairs    []string
}

const memoryPrefixes = "flat_ global_ scratch_ buffer_ s_load s_buffer"

var renamings = []renaming{
	{subtarget.GFX9, "v_", []string{
		"addc_u32", "addc_co_u32", "subb_u32", "subb_co_u32", "subbrev_u32", "subbrev_co_u32",
	}},
	{subtarget.GFX10, "v_", []string{
		"v_addc_co", "v_add_co_ci", "v_subb_co", "v_sub_co_ci", "v_subbrev_co", "v_subrev_co_ci",
		"v_add_u32", "v_add_nc_u32", "v_sub_u32", "v_sub_nc_u32", "v_subrev_u32", "v_subrev_nc_u32",
		"v_add_i", "v_add_nc_i", "v_sub_i", "v_sub_nc_i",
	}},
	{subtarget.GFX10, "flat_ global_ buffer_",
		[]string{"atomic_min_f64", "atomic_fmin_x2", "atomic_max_f64", "atomic_fmax_x2"}},
	{subtarget.GFX11, "v_", []string{
		"ffbh_u32", "clz_i32_u32", "ffbl_b32", "ctz_i32_b32", "ffbh_i32", "cls_i32", "cvt_flr", "cvt_floor", "cvt_rpi",
		"cvt_nearest",
		"cvt_pkrtz", "cvt_pk_rtz", "cvt_pknorm", "cvt_pk_norm", "_legacy", "_dx9_zero", "dot2c_f32", "dot2acc_f32",
		"_tru_", "_t_",
	}},
	{subtarget.GFX11, "s_", []string{
		"andn2", "and_not1", "orn2", "or_not1", "ff1_", "ctz_", "flbit_i32_b32", "clz_i32_u32", "flbit_i32_b64",
		"clz_i32_u64",
		"flbit", "cls", "inst_prefetch", "set_inst_prefetch_distance",
	}},
	{subtarget.GFX11, "ds_", []string{
		"read2st64", "load_2addr_stride64", "read2", "load_2addr", "read", "load", "wrxchg", "storexchg",
		"write2st64", "store_2addr_stride64", "write2", "store_2addr", "write", "store",
	}},
	{subtarget.GFX11, memoryPrefixes + " tbuffer_", []string{
		"dwordx16", "b512", "dwordx8", "b256", "dwordx4", "b128", "dwordx3", "b96", "dwordx2", "b64", "dword", "b32",
		"ubyte_d16_hi", "d16_hi_u8", "sbyte_d16_hi", "d16_hi_i8", "short_d16_hi", "d16_hi_b16", "byte_d16_hi",
		"d16_hi_b8",
		"ubyte_d16", "d16_u8", "sbyte_d16", "d16_i8", "short_d16", "d16_b16", "ubyte", "u8", "sbyte", "i8",
		"ushort", "u16",
		"sshort", "i16", "byte", "b8", "short", "b16", "format_d16", "d16_format",
		"_x2", "_*64", "swap$", "swap_b32", "_add$", "_add_u32", "_csub$", "_csub_u32", "_sub$", "_sub_u32", "_and$",
		"_and_b32",
		"or$", "or_b32", "_inc$", "_inc_u32", "_dec$", "_dec_u32", "smin$", "min_i32", "umin$", "min_u32",
		"smax$", "max_i32",
		"umax$", "max_u32", "fmin$", "min_f32", "fmax$", "max_f32", "smin_*", "min_i", "smax_*", "max_i",
		"umin_*", "min_u",
		"umax_*", "max_u", "swap_*", "swap_b", "and_*", "and_b", "or_*", "or_b", "*", "u",
	}},
	{subtarget.GFX12, "s_", []string{
		"s_add_u32", "s_add_co_u32", "s_sub_u32", "s_sub_co_u32", "s_add_i32", "s_add_co_i32", "s_sub_i32",
		"s_sub_co_i32",
		"s_addc_u32", "s_add_co_ci_u32", "s_subb_u32", "s_sub_co_ci_u32", "s_addk_i32", "s_addk_co_i32",
		"s_add_u64", "s_add_nc_u64", "s_sub_u64", "s_sub_nc_u64", "s_waitcnt_depctr", "s_wait_alu",
	}},
	{subtarget.GFX12, "v_ s_ ds_ flat_ global_ buffer_", []string{
		"min_f", "min_num_f", "max_f", "max_num_f", "min3_f", "min3_num_f", "max3_f", "max3_num_f", "med3_f",
		"med3_num_f",
		"min_rtn_f", "min_num_rtn_f", "max_rtn_f", "max_num_rtn_f", "mad_u64", "mad_co_u64", "mad_i64", "mad_co_i64",
		"csub_u32", "sub_clamp_u32",
	}},
	{subtarget.GFX12, "image_atomic", []string{
		"_add$", "_add_uint", "_sub$", "_sub_uint", "smin", "min_int", "umin", "min_uint", "smax", "max_int", "umax",
		"max_uint",
		"_inc", "_inc_uint", "_dec", "_dec_uint", "fmin", "min_flt", "fmax", "max_flt",
	}},
}

// tableOnly matches the parts of a name that tell rows of the table apart and are no part of a mnemonic.
var tableOnly = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for word := range strings.FieldsSeq(
		"_e32 _e64 _gfx9 _gfx11 _gfx80 _pseudo _opsel _t16 _fake16 _term _soft _return " +
			"_ROW _DONE _sideeffects _indirect_read _indirect_write _16bank _inreg _TIED _IMM$ _M0$ B32_mode") {
		pairs = append(pairs, word, map[string]string{"B32_mode": "B32"}[word])
	}
	return strings.NewReplacer(append(pairs, "$", "")...)
})

var mfmaBlocks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+)x\d+x(\d+)_?(.*?)(_1k)?$`) })

type mnemonicKey struct {
	st   *subtarget.Subtarget
	code op.Code
}

var mnemonics sync.Map // mnemonicKey to string

func mnemonic(m *isa.Machine, info *isa.Info) string {
	if name, ok := mnemonics.Load(mnemonicKey{m.Subtarget, info.Code}); ok {
		return name.(string)
	}
	name := spell(m, info)
	mnemonics.Store(mnemonicKey{m.Subtarget, info.Code}, name)
	return name
}

func spell(m *isa.Machine, info *isa.Info) string {
	name := strings.ToLower(tableOnly().Replace(info.Base + "$"))
	if info.Code == isa.S_TTRACEDATA_IMM {
		name += "_imm"
	}
	for _, r := range renamings {
		applies := false
		for prefix := range strings.FieldsSeq(r.prefixes) {
			applies = applies || strings.HasPrefix(name, prefix)
		}
		for i := 0; applies && m.Gen >= r.from && i < len(r.pairs); i += 2 {
			name = strings.TrimSuffix(strings.Replace(name+"$", r.pairs[i], r.pairs[i+1], 1), "$")
		}
	}
	switch info.Code {
	case isa.V_FMA_F16_e64, isa.V_MAD_F16_e64, isa.V_MAD_U16_e64, isa.V_MAD_I16_e64, isa.V_DIV_FIXUP_F16_e64:
		return name[:len(name)-3] + "legacy_" + name[len(name)-3:]
	case isa.V_INTERP_P2_F16:
		if m.Gen == subtarget.GFX9 {
			return "v_interp_p2_legacy_f16"
		}
	case isa.V_INTERP_P1_F32, isa.V_INTERP_P1_F32_16bank, isa.V_INTERP_P2_F32, isa.V_INTERP_MOV_F32:
		return name + "_e32"
	}
	if strings.HasPrefix(name, "v_mfma") && m.Has(subtarget.GFX940Insts) {
		return blockedMFMA(name, info)
	}
	switch {
	case info.Encoding == isa.SDWA:
		return name + "_sdwa"
	case info.Encoding == isa.DPP:
		return name + "_dpp"
	case !info.Has(isa.HasShortForm):
		return name
	case info.Encoding != isa.VOP3:
		if m.Gen >= subtarget.GFX10 && info.Has(isa.Dot) {
			return name
		}
		return name + "_e32"
	case m.Available(info.E32):
		return name + "_e64"
	}
	return name
}

// blockedMFMA gives the spelling of gfx942, which counts the matrices that an instruction works on at once.
func blockedMFMA(name string, info *isa.Info) string {
	parts := mfmaBlocks().FindStringSubmatch(name)
	side, element := map[string]int{"4": 4, "16": 16, "32": 32}[parts[1]], 32
	if parts[3] == "f64" {
		element = 64
	}
	name = strings.TrimSuffix(name, parts[0]) + parts[1] + "x" + parts[1] + "x" + parts[2]
	if blocks := info.Operands[0].Class.Bits / element * 64 / (side * side); blocks > 1 {
		name += "_" + itoa(blocks) + "b"
	}
	return name + "_" + parts[3]
}

// Mnemonic spells an instruction's name for a machine.
func Mnemonic(m *isa.Machine, info *isa.Info) string { return spell(m, info) }
