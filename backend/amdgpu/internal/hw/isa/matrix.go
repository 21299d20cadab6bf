package isa

import "strings"

// mfma rows have as their shape the widths of the result and of the two factors.
var mfma = family{prefix: "V_", encoding: VOP3P, traits: VALU | Matrix | mode | conv | varying, cost: CostVALU,
	expand: expandMFMA, rows: []row{
		{
			"MFMA_F32_4X4X1F32 MFMA_F32_16X16X4F32 MFMA_F32_4X4X2BF16 MFMA_F32_16X16X8BF16 MFMA_I32_4X4X4I8 " +
				"MFMA_I32_16X16X16I8", "128 32 32", 0, mai,
		},
		{
			"MFMA_F32_16X16X1F32 MFMA_F32_32X32X2F32 MFMA_F32_16X16X2BF16 MFMA_F32_32X32X4BF16 MFMA_I32_16X16X4I8 " +
				"MFMA_I32_32X32X8I8", "512 32 32", 0, mai,
		},
		{"MFMA_F32_32X32X1F32 MFMA_F32_32X32X2BF16 MFMA_I32_32X32X4I8", "1024 32 32", 0, mai},
		{"MFMA_F32_4X4X4F16 MFMA_F32_16X16X16F16", "128 64 64", 0, mai},
		{"MFMA_F32_16X16X4F16 MFMA_F32_32X32X8F16", "512 64 64", 0, mai},
		{"MFMA_F32_32X32X4F16", "1024 64 64", 0, mai},
		{"MFMA_F32_4X4X4BF16_1K MFMA_F32_16X16X16BF16_1K", "128 64 64", 0, gfx90a},
		{"MFMA_F32_16X16X4BF16_1K MFMA_F32_32X32X8BF16_1K", "512 64 64", 0, gfx90a},
		{"MFMA_F32_32X32X4BF16_1K", "1024 64 64", 0, gfx90a},
		{"MFMA_F64_4X4X4F64", "64 64 64", 0, gfx90a},
		{"MFMA_F64_16X16X4F64", "256 64 64", 0, gfx90a},
		{"MFMA_I32_16X16X32I8 MFMA_F32_16X16X8XF32 MFMA_F32_16X16X32_BF8_BF8 MFMA_F32_16X16X32_BF8_FP8 " +
			"MFMA_F32_16X16X32_FP8_BF8 MFMA_F32_16X16X32_FP8_FP8", "128 64 64", 0, gfx940},
		{"MFMA_I32_32X32X16I8 MFMA_F32_32X32X4XF32 MFMA_F32_32X32X16_BF8_BF8 MFMA_F32_32X32X16_BF8_FP8 " +
			"MFMA_F32_32X32X16_FP8_BF8 MFMA_F32_32X32X16_FP8_FP8", "512 64 64", 0, gfx940},
		{"SMFMAC_F32_16X16X32_F16 SMFMAC_F32_16X16X32_BF16 SMFMAC_I32_16X16X64_I8 SMFMAC_F32_16X16X64_BF8_BF8 " +
			"SMFMAC_F32_16X16X64_BF8_FP8 SMFMAC_F32_16X16X64_FP8_BF8 SMFMAC_F32_16X16X64_FP8_FP8", "128 64 128",
			0, gfx940},
		{"SMFMAC_F32_32X32X16_F16 SMFMAC_F32_32X32X16_BF16 SMFMAC_I32_32X32X32_I8 SMFMAC_F32_32X32X32_BF8_BF8 " +
			"SMFMAC_F32_32X32X32_BF8_FP8 SMFMAC_F32_32X32X32_FP8_BF8 SMFMAC_F32_32X32X32_FP8_FP8", "512 64 128",
			0, gfx940},
	}}

func expandMFMA(f form, emit func(form)) {
	w := strings.Fields(f.shape)
	factors := " = src0:av" + w[1] + " src1:av" + w[2]
	if strings.HasPrefix(f.name, "V_SMFMAC") {
		emit(f.with("_e64", "vdst:av"+w[0]+factors+" index_key:v32 cbsz abid src2:av"+w[0]+"@0 || exec"))
		return
	}
	sum := "/f32?"
	if strings.Contains(f.name, "F64") {
		sum = "/f64?"
	}
	const controls = " cbsz abid blgp || exec"
	for _, file := range [...][2]string{{"a", "_e64"}, {"v", "_vgprcd_e64"}} {
		class := file[0] + w[0]
		if len(w[0]) < 3 || w[0] == "128" {
			emit(f.with(file[1], "vdst:"+class+factors+" src2:"+class+sum+controls))
			continue
		}
		// A wide result may be its own addend, but must not overlap it in part.
		emit(f.with(file[1], "vdst:"+class+"!"+factors+" src2:"+class+sum+controls))
		emit(f.with("_mac"+file[1], "vdst:"+class+factors+" src2:"+class+"@0"+controls))
	}
}

// wmma rows give the wave32 and the wave64 widths of the result and the factors, the addend's type, which sources
// have modifiers, and the trailing operands.
var wmma = family{prefix: "V_", encoding: VOP3P, traits: VALU | Matrix | varying, cost: CostVALU, expand: expandWMMA,
	rows: []row{
		{"WMMA_F32_16X16X16_F16 WMMA_F32_16X16X16_BF16", "256,256,256 128,256,256 f32 012 neg_lo neg_hi",
			0, gfx11up | toGFX11},
		{"WMMA_F16_16X16X16_F16 WMMA_BF16_16X16X16_BF16 WMMA_F16_16X16X16_F16_TIED WMMA_BF16_16X16X16_BF16_TIED",
			"256,256,256 128,256,256 f32 012 op_sel op_sel_hi neg_lo neg_hi", 0, gfx11up | toGFX11},
		{"WMMA_I32_16X16X16_IU8", "256,128,128 128,128,128 f32 012 clamp neg_lo neg_hi", 0, gfx11up | toGFX11},
		{"WMMA_I32_16X16X16_IU4", "256,64,64 128,64,64 f32 012 clamp neg_lo neg_hi", 0, gfx11up | toGFX11},

		{"WMMA_F32_16X16X16_F16 WMMA_F32_16X16X16_BF16", "256,128,128 128,64,64 f32 012 neg_lo neg_hi", 0, gfx12up},
		{"WMMA_F16_16X16X16_F16", "128,128,128 64,64,64 f16 012 neg_lo neg_hi", 0, gfx12up},
		{"WMMA_BF16_16X16X16_BF16", "128,128,128 64,64,64 bf16 012 neg_lo neg_hi", 0, gfx12up},
		{"WMMA_I32_16X16X16_IU8 WMMA_I32_16X16X32_IU4", "256,64,64 128,32,32 i32 01 clamp neg_lo", 0, gfx12up},
		{"WMMA_I32_16X16X16_IU4", "256,32,32 128,32,32 i32 01 clamp neg_lo", 0, gfx12up},
		{"WMMA_F32_16X16X16_FP8_FP8 WMMA_F32_16X16X16_FP8_BF8 WMMA_F32_16X16X16_BF8_FP8 WMMA_F32_16X16X16_BF8_BF8",
			"256,64,64 128,32,32 f32 2 neg_lo neg_hi", 0, gfx12up},

		{"SWMMAC_F32_16X16X32_F16 SWMMAC_F32_16X16X32_BF16", "256,128,256 128,64,128 - 01 index_key neg_lo neg_hi",
			0, gfx12up},
		{"SWMMAC_F16_16X16X32_F16 SWMMAC_BF16_16X16X32_BF16", "128,128,256 64,64,128 - 01 index_key neg_lo neg_hi",
			0, gfx12up},
		{"SWMMAC_I32_16X16X32_IU8", "256,64,128 128,32,64 - 01 index_key clamp neg_lo", 0, gfx12up},
		{"SWMMAC_I32_16X16X32_IU4", "256,32,64 128,32,32 - 01 index_key clamp neg_lo", 0, gfx12up},
		{"SWMMAC_I32_16X16X64_IU4", "256,64,128 128,32,64 - 01 index_key clamp neg_lo", 0, gfx12up},
		{"SWMMAC_F32_16X16X32_FP8_FP8 SWMMAC_F32_16X16X32_FP8_BF8 SWMMAC_F32_16X16X32_BF8_FP8 " +
			"SWMMAC_F32_16X16X32_BF8_BF8",
			"256,64,128 128,32,64 - - index_key", 0, gfx12up},
	}}

func expandWMMA(f form, emit func(form)) {
	fields := strings.SplitN(f.shape, " ", 5)
	mods := func(i int) string {
		if strings.Contains(fields[3], itoa(i)) {
			return " mods" + itoa(i)
		}
		return ""
	}
	for i, wave := range [...]string{"_w32", "_w64"} {
		w := strings.Split(fields[i], ",")
		head := "vdst:v" + w[0] + "! =" + mods(0) + " src0:v" + w[1] + mods(1) + " src1:v" + w[2] + mods(2)
		tail := " " + fields[4] + " || exec"
		if fields[2] == "-" {
			if f.name == "V_SWMMAC_I32_16X16X64_IU4" && i == 0 {
				tail = strings.Replace(tail, "index_key", "", 1) // the index fills its register
			}
			emit(f.with(wave+"_twoaddr", head+" old:v"+w[0]+"@0 src2:v32"+tail))
			continue
		}
		suffix := func(kind string) string {
			if f.when == gfx12up {
				return wave + kind
			}
			return kind + wave
		}
		head += " src2:v" + w[0] + "/" + fields[2] + "?"
		tied := f.with(suffix("_twoaddr"), head+"@0"+tail)
		if !strings.HasSuffix(f.name, "TIED") {
			tied.traits |= Accumulates
			emit(f.with(suffix("_threeaddr"), head+tail))
		}
		emit(tied)
	}
}
