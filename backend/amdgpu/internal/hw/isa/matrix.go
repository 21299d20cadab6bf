package isa

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// MatrixShape describes the product of an M x K and a K x M matrix.
type MatrixShape struct {
	M, K int
	// Factor and Sum are the types of the elements.
	Factor, Sum Data
	// Reduced marks factors that have the width of a float and less precision.
	Reduced bool
	// Mixed marks factors whose formats the cbsz and blgp operands choose, and Scaled ones that have a scale each.
	Mixed, Scaled bool
}

// An MFMA row gives the widths in bits of the result and of the two factors.
var mfma = family{
	prefix: "V_", encoding: VOP3P, traits: VALU | Matrix | ReadsMode | convergent | varying, cost: CostVALU,
	expand: expandMFMA, rows: []row{
		{names: "MFMA_F32_4X4X1F32 MFMA_F32_16X16X4F32 MFMA_F32_4X4X2BF16 MFMA_F32_16X16X8BF16 MFMA_I32_4X4X4I8 " +
			"MFMA_I32_16X16X16I8",
			does: MFMA, shape: "128 = 32 32", needs: subtarget.MAIInsts},
		{names: "MFMA_F32_16X16X1F32 MFMA_F32_32X32X2F32 MFMA_F32_16X16X2BF16 MFMA_F32_32X32X4BF16 " +
			"MFMA_I32_16X16X4I8 MFMA_I32_32X32X8I8",
			does: MFMA, shape: "512 = 32 32", needs: subtarget.MAIInsts},
		{names: "MFMA_F32_32X32X1F32 MFMA_F32_32X32X2BF16 MFMA_I32_32X32X4I8",
			does: MFMA, shape: "1024 = 32 32", needs: subtarget.MAIInsts},
		{names: "MFMA_F32_4X4X4F16 MFMA_F32_16X16X16F16", does: MFMA, shape: "128 = 64 64", needs: subtarget.MAIInsts},
		{names: "MFMA_F32_16X16X4F16 MFMA_F32_32X32X8F16", does: MFMA, shape: "512 = 64 64", needs: subtarget.MAIInsts},
		{names: "MFMA_F32_32X32X4F16", does: MFMA, shape: "1024 = 64 64", needs: subtarget.MAIInsts},
		{names: "MFMA_F32_4X4X4BF16_1K MFMA_F32_16X16X16BF16_1K",
			does: MFMA, shape: "128 = 64 64", needs: subtarget.GFX90AInsts},
		{names: "MFMA_F32_16X16X4BF16_1K MFMA_F32_32X32X8BF16_1K",
			does: MFMA, shape: "512 = 64 64", needs: subtarget.GFX90AInsts},
		{names: "MFMA_F32_32X32X4BF16_1K", does: MFMA, shape: "1024 = 64 64", needs: subtarget.GFX90AInsts},
		{names: "MFMA_F64_4X4X4F64", does: MFMA, shape: "64 = 64 64", needs: subtarget.GFX90AInsts},
		{names: "MFMA_F64_16X16X4F64", does: MFMA, shape: "256 = 64 64", needs: subtarget.GFX90AInsts},
		{names: "MFMA_I32_16X16X32I8 MFMA_F32_16X16X8XF32 MFMA_F32_16X16X32_BF8_BF8 MFMA_F32_16X16X32_BF8_FP8 " +
			"MFMA_F32_16X16X32_FP8_BF8 MFMA_F32_16X16X32_FP8_FP8",
			does: MFMA, shape: "128 = 64 64", needs: subtarget.GFX940Insts},
		{names: "MFMA_I32_32X32X16I8 MFMA_F32_32X32X4XF32 MFMA_F32_32X32X16_BF8_BF8 MFMA_F32_32X32X16_BF8_FP8 " +
			"MFMA_F32_32X32X16_FP8_BF8 MFMA_F32_32X32X16_FP8_FP8",
			does: MFMA, shape: "512 = 64 64", needs: subtarget.GFX940Insts},
		{names: "SMFMAC_F32_16X16X32_F16 SMFMAC_F32_16X16X32_BF16 SMFMAC_I32_16X16X64_I8 " +
			"SMFMAC_F32_16X16X64_BF8_BF8 SMFMAC_F32_16X16X64_BF8_FP8 SMFMAC_F32_16X16X64_FP8_BF8 " +
			"SMFMAC_F32_16X16X64_FP8_FP8",
			does: SparseMFMA, shape: "128 = 64 128", needs: subtarget.GFX940Insts},
		{names: "SMFMAC_F32_32X32X16_F16 SMFMAC_F32_32X32X16_BF16 SMFMAC_I32_32X32X32_I8 " +
			"SMFMAC_F32_32X32X32_BF8_BF8 SMFMAC_F32_32X32X32_BF8_FP8 SMFMAC_F32_32X32X32_FP8_BF8 " +
			"SMFMAC_F32_32X32X32_FP8_FP8",
			does: SparseMFMA, shape: "512 = 64 128", needs: subtarget.GFX940Insts},
		{names: "MFMA_F32_16X16X32_F16 MFMA_F32_16X16X32_BF16 MFMA_I32_16X16X64_I8",
			does: MFMA, shape: "128 = 128 128", needs: subtarget.GFX950Insts},
		{names: "MFMA_F32_32X32X16_F16 MFMA_F32_32X32X16_BF16 MFMA_I32_32X32X32_I8",
			does: MFMA, shape: "512 = 128 128", needs: subtarget.GFX950Insts},
		{names: "SMFMAC_F32_16X16X64_F16 SMFMAC_F32_16X16X64_BF16 SMFMAC_I32_16X16X128_I8 " +
			"SMFMAC_F32_16X16X128_BF8_BF8 SMFMAC_F32_16X16X128_BF8_FP8 SMFMAC_F32_16X16X128_FP8_BF8 " +
			"SMFMAC_F32_16X16X128_FP8_FP8",
			does: SparseMFMA, shape: "128 = 128 256", needs: subtarget.GFX950Insts},
		{names: "SMFMAC_F32_32X32X32_F16 SMFMAC_F32_32X32X32_BF16 SMFMAC_I32_32X32X64_I8 " +
			"SMFMAC_F32_32X32X64_BF8_BF8 SMFMAC_F32_32X32X64_BF8_FP8 SMFMAC_F32_32X32X64_FP8_BF8 " +
			"SMFMAC_F32_32X32X64_FP8_FP8",
			does: SparseMFMA, shape: "512 = 128 256", needs: subtarget.GFX950Insts},
		{names: "MFMA_F32_16X16X128_F8F6F4 MFMA_SCALE_F32_16X16X128_F8F6F4",
			does: MFMA, shape: "128", needs: subtarget.GFX950Insts},
		{names: "MFMA_F32_32X32X64_F8F6F4 MFMA_SCALE_F32_32X32X64_F8F6F4",
			does: MFMA, shape: "512", needs: subtarget.GFX950Insts},
	},
}

// A WMMA row lists the inputs. The result has the class of the addend.
var wmma = family{
	prefix: "V_", encoding: VOP3P, traits: VALU | Matrix | varying, cost: CostVALU, expand: expandWMMA, rows: []row{
		{names: "WMMA_F32_16X16X16_F16 WMMA_F32_16X16X16_BF16",
			does: WMMA, on: gfx11, shape: "mods0 src0:v256 mods1 src1:v256 mods2 src2:v256/f32,inline neg_lo neg_hi"},
		{names: "WMMA_F32_16X16X16_F16 WMMA_F32_16X16X16_BF16",
			does: WMMA, variant: ForWave64, on: gfx11,
			shape: "mods0 src0:v256 mods1 src1:v256 mods2 src2:v128/f32,inline neg_lo neg_hi"},
		{names: "WMMA_F16_16X16X16_F16 WMMA_BF16_16X16X16_BF16 WMMA_F16_16X16X16_F16_TIED " +
			"WMMA_BF16_16X16X16_BF16_TIED",
			does: WMMA, on: gfx11,
			shape: "mods0 src0:v256 mods1 src1:v256 mods2 src2:v256/f32,inline op_sel op_sel_hi neg_lo neg_hi"},
		{names: "WMMA_F16_16X16X16_F16 WMMA_BF16_16X16X16_BF16 WMMA_F16_16X16X16_F16_TIED " +
			"WMMA_BF16_16X16X16_BF16_TIED",
			does: WMMA, variant: ForWave64, on: gfx11,
			shape: "mods0 src0:v256 mods1 src1:v256 mods2 src2:v128/f32,inline op_sel op_sel_hi neg_lo neg_hi"},
		{names: "WMMA_I32_16X16X16_IU8",
			does: WMMA, on: gfx11,
			shape: "mods0 src0:v128 mods1 src1:v128 mods2 src2:v256/f32,inline clamp neg_lo neg_hi"},
		{names: "WMMA_I32_16X16X16_IU8",
			does: WMMA, variant: ForWave64, on: gfx11,
			shape: "mods0 src0:v128 mods1 src1:v128 mods2 src2:v128/f32,inline clamp neg_lo neg_hi"},
		{names: "WMMA_I32_16X16X16_IU4",
			does: WMMA, on: gfx11,
			shape: "mods0 src0:v64 mods1 src1:v64 mods2 src2:v256/f32,inline clamp neg_lo neg_hi"},
		{names: "WMMA_I32_16X16X16_IU4",
			does: WMMA, variant: ForWave64, on: gfx11,
			shape: "mods0 src0:v64 mods1 src1:v64 mods2 src2:v128/f32,inline clamp neg_lo neg_hi"},
		{names: "WMMA_F32_16X16X16_F16 WMMA_F32_16X16X16_BF16",
			does: WMMA, on: fromGFX12,
			shape: "mods0 src0:v128 mods1 src1:v128 mods2 src2:v256/f32,inline neg_lo neg_hi"},
		{names: "WMMA_F32_16X16X16_F16 WMMA_F32_16X16X16_BF16",
			does: WMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v64 mods2 src2:v128/f32,inline neg_lo neg_hi"},
		{names: "WMMA_F16_16X16X16_F16",
			does: WMMA, on: fromGFX12,
			shape: "mods0 src0:v128 mods1 src1:v128 mods2 src2:v128/f16,inline neg_lo neg_hi"},
		{names: "WMMA_F16_16X16X16_F16",
			does: WMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v64 mods2 src2:v64/f16,inline neg_lo neg_hi"},
		{names: "WMMA_BF16_16X16X16_BF16",
			does: WMMA, on: fromGFX12,
			shape: "mods0 src0:v128 mods1 src1:v128 mods2 src2:v128/bf16,inline neg_lo neg_hi"},
		{names: "WMMA_BF16_16X16X16_BF16",
			does: WMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v64 mods2 src2:v64/bf16,inline neg_lo neg_hi"},
		{names: "WMMA_I32_16X16X16_IU8 WMMA_I32_16X16X32_IU4",
			does: WMMA, on: fromGFX12, shape: "mods0 src0:v64 mods1 src1:v64 src2:v256/i32,inline clamp neg_lo"},
		{names: "WMMA_I32_16X16X16_IU8 WMMA_I32_16X16X32_IU4",
			does: WMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v32 mods1 src1:v32 src2:v128/i32,inline clamp neg_lo"},
		{names: "WMMA_I32_16X16X16_IU4",
			does: WMMA, on: fromGFX12, shape: "mods0 src0:v32 mods1 src1:v32 src2:v256/i32,inline clamp neg_lo"},
		{names: "WMMA_I32_16X16X16_IU4",
			does: WMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v32 mods1 src1:v32 src2:v128/i32,inline clamp neg_lo"},
		{names: "WMMA_F32_16X16X16_FP8_FP8 WMMA_F32_16X16X16_FP8_BF8 WMMA_F32_16X16X16_BF8_FP8 " +
			"WMMA_F32_16X16X16_BF8_BF8",
			does: WMMA, on: fromGFX12, shape: "src0:v64 src1:v64 mods2 src2:v256/f32,inline neg_lo neg_hi"},
		{names: "WMMA_F32_16X16X16_FP8_FP8 WMMA_F32_16X16X16_FP8_BF8 WMMA_F32_16X16X16_BF8_FP8 " +
			"WMMA_F32_16X16X16_BF8_BF8",
			does: WMMA, variant: ForWave64, on: fromGFX12,
			shape: "src0:v32 src1:v32 mods2 src2:v128/f32,inline neg_lo neg_hi"},
		{names: "SWMMAC_F32_16X16X32_F16 SWMMAC_F32_16X16X32_BF16",
			does: SparseWMMA, on: fromGFX12,
			shape: "mods0 src0:v128 mods1 src1:v256 old:v256,tied src2:v32 index_key neg_lo neg_hi"},
		{names: "SWMMAC_F32_16X16X32_F16 SWMMAC_F32_16X16X32_BF16",
			does: SparseWMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v128 old:v128,tied src2:v32 index_key neg_lo neg_hi"},
		{names: "SWMMAC_F16_16X16X32_F16 SWMMAC_BF16_16X16X32_BF16",
			does: SparseWMMA, on: fromGFX12,
			shape: "mods0 src0:v128 mods1 src1:v256 old:v128,tied src2:v32 index_key neg_lo neg_hi"},
		{names: "SWMMAC_F16_16X16X32_F16 SWMMAC_BF16_16X16X32_BF16",
			does: SparseWMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v128 old:v64,tied src2:v32 index_key neg_lo neg_hi"},
		{names: "SWMMAC_I32_16X16X32_IU8",
			does: SparseWMMA, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v128 old:v256,tied src2:v32 index_key clamp neg_lo"},
		{names: "SWMMAC_I32_16X16X32_IU8",
			does: SparseWMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v32 mods1 src1:v64 old:v128,tied src2:v32 index_key clamp neg_lo"},
		{names: "SWMMAC_I32_16X16X32_IU4",
			does: SparseWMMA, on: fromGFX12,
			shape: "mods0 src0:v32 mods1 src1:v64 old:v256,tied src2:v32 index_key clamp neg_lo"},
		{names: "SWMMAC_I32_16X16X32_IU4",
			does: SparseWMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v32 mods1 src1:v32 old:v128,tied src2:v32 index_key clamp neg_lo"},
		{names: "SWMMAC_I32_16X16X64_IU4",
			does: SparseWMMA, on: fromGFX12,
			shape: "mods0 src0:v64 mods1 src1:v128 old:v256,tied src2:v32 clamp neg_lo"},
		{names: "SWMMAC_I32_16X16X64_IU4",
			does: SparseWMMA, variant: ForWave64, on: fromGFX12,
			shape: "mods0 src0:v32 mods1 src1:v64 old:v128,tied src2:v32 index_key clamp neg_lo"},
		{names: "SWMMAC_F32_16X16X32_FP8_FP8 SWMMAC_F32_16X16X32_FP8_BF8 SWMMAC_F32_16X16X32_BF8_FP8 " +
			"SWMMAC_F32_16X16X32_BF8_BF8",
			does: SparseWMMA, on: fromGFX12, shape: "src0:v64 src1:v128 old:v256,tied src2:v32 index_key"},
		{names: "SWMMAC_F32_16X16X32_FP8_FP8 SWMMAC_F32_16X16X32_FP8_BF8 SWMMAC_F32_16X16X32_BF8_FP8 " +
			"SWMMAC_F32_16X16X32_BF8_BF8",
			does: SparseWMMA, variant: ForWave64, on: fromGFX12,
			shape: "src0:v32 src1:v64 old:v128,tied src2:v32 index_key"},
	},
}

var elementTypes = map[string]Data{
	"F64": Float(64), "F32": Float(32), "XF32": Float(32), "F16": Float(16), "BF16": {BrainFloat, 16},
	"F8F6F4": Float(8),
	"FP8":    Float(8), "BF8": Float(8), "I32": Signed(32), "I8": Signed(8), "IU8": Signed(8), "IU4": Signed(4),
}

// matrixShapeOf reads a name such as V_MFMA_F32_16X16X4F16, which is how the hardware's manuals state a shape.
func matrixShapeOf(name string) *MatrixShape {
	unscaled := strings.Replace(name, "_SCALE", "", 1)
	words := strings.Split(unscaled, "_")
	sizes := strings.SplitN(words[3], "X", 3)
	factor := strings.TrimLeft(sizes[2], "0123456789")
	shape := &MatrixShape{Sum: elementTypes[words[2]], Scaled: unscaled != name}
	shape.M, _ = strconv.Atoi(sizes[0])
	shape.K, _ = strconv.Atoi(strings.TrimSuffix(sizes[2], factor))
	if factor == "" {
		factor = words[4]
	}
	shape.Factor, shape.Reduced = elementTypes[factor], factor == "XF32"
	shape.Mixed = factor == "F8F6F4"
	return shape
}

func expandMFMA(d draft, emit func(draft)) {
	d.matrix = matrixShapeOf(d.name)
	if !d.matrix.Mixed {
		emitMFMA(d, " cbsz abid blgp", emit)
		return
	}
	controls := " cbsz blgp" + onlyIf(d.matrix.Scaled, " scale:vs32/i32,inline scale:vs32/i32,inline mods0 mods1")
	for _, a := range [...]int{8, 6, 4} {
		for _, b := range [...]int{8, 6, 4} {
			emitMFMA(d.with(fmt.Sprintf("_f%d_f%d", a, b), fmt.Sprintf("%s = %d %d", d.shape, 32*a, 32*b)),
				controls, emit)
		}
	}
}

func emitMFMA(d draft, controls string, emit func(draft)) {
	widths := strings.Fields(d.shape)
	sum, factors := widths[0], " = src0:av"+widths[2]+" src1:av"+widths[3]
	if d.Operation == SparseMFMA {
		emit(d.with("_e64", "vdst:av"+sum+factors+" index_key:v32 cbsz abid src2:av"+sum+",tied; reads exec"))
		return
	}
	controls += "; reads exec"
	constant := "/f32,inline"
	if d.matrix.Sum.Bits == 64 {
		constant = "/f64,inline"
	}
	inFile := func(d draft, class, suffix string) {
		if bits, _ := strconv.Atoi(sum); bits <= 128 || d.matrix.Scaled {
			emit(d.with(suffix, "vdst:"+class+factors+" src2:"+class+constant+controls))
			return
		}
		// A wide result may be its own addend, but must not overlap it in part.
		emit(d.with(suffix, "vdst:"+class+",early"+factors+" src2:"+class+constant+controls))
		emit(d.with("_mac"+suffix, "vdst:"+class+factors+" src2:"+class+",tied"+controls).as(TiedAddend))
	}
	inFile(d, "a"+sum, "_e64")
	inFile(d.as(InVGPRs), "v"+sum, "_vgprcd_e64")
}

func expandWMMA(d draft, emit func(draft)) {
	d.matrix = matrixShapeOf(d.name)
	wave, addend := "_w32", "src2:"
	if d.Varies(ForWave64) {
		wave = "_w64"
	}
	if d.Operation == SparseWMMA {
		addend = "old:"
	}
	suffix := func(kind string) string {
		if d.on == fromGFX12 {
			return wave + kind
		}
		return kind + wave
	}
	_, class, _ := strings.Cut(d.shape, addend)
	shape := "vdst:" + class[:strings.IndexAny(class, "/,")] + ",early = " + d.shape + "; reads exec"
	tied := d.with(suffix("_twoaddr"), strings.Replace(shape, ",inline", ",inline,tied", 1)).as(TiedAddend)
	if d.Operation == WMMA && !strings.HasSuffix(d.name, "_TIED") {
		tied.traits |= Accumulates
		emit(d.with(suffix("_threeaddr"), shape))
	}
	emit(tied)
}

type matrixKey struct {
	intrinsic target.Intrinsic
	variant   Variant
}

// matrices lists the instructions for each intrinsic. Their names are the same but for case and punctuation.
var matrices = sync.OnceValues(func() (map[matrixKey][]op.Code, map[target.Intrinsic]Operation) {
	letters := strings.NewReplacer("llvm.amdgcn.", "V", ".", "", "_", "")
	intrinsics := map[string]target.Intrinsic{}
	for id := range intrinsic.Listed() {
		intrinsics[strings.ToUpper(letters.Replace(intrinsic.Desc(id).Name))] = id
	}
	codes, operations := map[matrixKey][]op.Code{}, map[target.Intrinsic]Operation{}
	for _, fam := range [...]*family{&mfma, &wmma} {
		for i := range fam.rows {
			fam.expandRow(&fam.rows[i], "", func(d draft) {
				if d.matrix.Mixed {
					return
				}
				key := matrixKey{intrinsics[letters.Replace(d.base)], d.Variant}
				codes[key] = append(codes[key], lookup(d.name))
				operations[key.intrinsic] = d.Operation
			})
		}
	}
	return codes, operations
})

// MatrixOperation tells which kind of matrix product an intrinsic is, if it is one that the table has.
func MatrixOperation(id target.Intrinsic) Operation {
	if !strings.Contains(intrinsic.Desc(id).Name, "ma") {
		return OtherOperation // without building the table
	}
	_, operations := matrices()
	return operations[id]
}

// MatrixProduct gives the subtarget's instruction for an intrinsic in a variant, or op.Invalid.
func (m *Machine) MatrixProduct(id target.Intrinsic, v Variant) op.Code {
	codes, _ := matrices()
	for _, code := range codes[matrixKey{id, v}] {
		if m.Available(code) {
			return code
		}
	}
	return op.Invalid
}

// MixedProduct gives the MFMA for a sum and two factors of the given widths, whose formats its operands choose.
func MixedProduct(sum, first, second int, scaled bool, v Variant) op.Code {
	size := map[int]string{128: "16X16X128", 512: "32X32X64"}[sum]
	return lookup(fmt.Sprintf("V_MFMA%s_F32_%s_F8F6F4_f%d_f%d%s%s_e64", onlyIf(scaled, "_SCALE"), size,
		first/32, second/32, onlyIf(v&TiedAddend != 0, "_mac"), onlyIf(v&InVGPRs != 0, "_vgprcd")))
}

// Untied gives the twin of a WMMA whose result is free of its addend.
func (i *Info) Untied() op.Code {
	return lookup(strings.Replace(strings.Replace(i.Name, "_twoaddr", "_threeaddr", 1), "_mac_", "_", 1))
}

// Blocks is the number of matrices that an MFMA works on at once.
func (i *Info) Blocks() int {
	const lanes = 64
	return i.Operands[0].Class.Bits / int(i.Matrix.Sum.Bits) * lanes / (i.Matrix.M * i.Matrix.M)
}
