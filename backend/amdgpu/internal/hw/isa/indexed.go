package isa

import "strings"

// indirectPseudos index into a tuple. "#" in a shape is the tuple's width, and a name ends in its number of elements.
var indirectPseudos = family{traits: sideEffects, cost: CostVALU, expand: expandIndirect, rows: []row{
	{names: "S_INDIRECT_REG_WRITE_MOVREL_B32", does: IndexedWrite, data: Raw(32), variant: OnScalars,
		shape: "sdst:s# = src0:s#,tied src1:s32/i32 imm; reads m0", traits: SALU, cost: CostSALU},
	{names: "S_INDIRECT_REG_WRITE_MOVREL_B64", does: IndexedWrite, data: Raw(64), variant: OnScalars,
		shape: "sdst:s# = src0:s#,tied src1:s64/i64 imm; reads m0", traits: SALU, cost: CostSALU},
	{names: "V_INDIRECT_REG_WRITE_MOVREL_B32", does: IndexedWrite, data: Raw(32),
		shape: "vdst:v# = src0:v#,tied src1:vs32/i32 imm; reads m0 exec", traits: VALU},
	{names: "V_INDIRECT_REG_WRITE_GPR_IDX_B32", does: IndexedWrite, data: Raw(32), variant: ByIndexMode,
		shape: "vdst:v# = src0:v#,tied src1:vs32/i32 src2:s32/i32 imm; writes m0; reads m0 exec", traits: VALU},
	{names: "V_INDIRECT_REG_READ_GPR_IDX_B32", does: IndexedRead, data: Raw(32), variant: ByIndexMode,
		shape: "vdst:v32 = src0:v# src1:s32/i32 imm; writes m0; reads m0 exec", traits: VALU},
}}

func expandIndirect(d draft, emit func(draft)) {
	counts := []int{1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 16, 32}
	if d.Data.Bits == 64 {
		counts = []int{1, 2, 4, 8, 16}
	}
	for _, d.Count = range counts {
		emit(d.with("_V"+itoa(d.Count), strings.ReplaceAll(d.shape, "#", itoa(d.Count*int(d.Data.Bits)))))
	}
}
