package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

// A comparison's row is named for its type, and has an operation for each condition.

var vectorCompares = family{encoding: VOPC, traits: VALU, cost: CostVALU, expand: expandVectorCompare, rows: []row{
	{names: "I16", does: Cmp, data: Signed(16), shape: "mask = i16, i16", has: halfForms, on: fromGFX8},
	{names: "U16", does: Cmp, data: Unsigned(16), shape: "mask = i16, i16", has: halfForms, on: fromGFX8},
	{names: "I32", does: Cmp, data: Signed(32), shape: "mask = i32, i32"},
	{names: "U32", does: Cmp, data: Unsigned(32), shape: "mask = i32, i32"},
	{names: "I64", does: Cmp, data: Signed(64), shape: "mask = i64, i64", cost: CostVALU64},
	{names: "U64", does: Cmp, data: Unsigned(64), shape: "mask = i64, i64", cost: CostVALU64},
	{names: "F16", does: Cmp, data: Float(16), shape: "mask = f16, f16",
		has: sourceModifiers | clamp | halfForms, traits: floatMath, on: fromGFX8},
	{names: "F32", does: Cmp, data: Float(32), shape: "mask = f32, f32",
		has: sourceModifiers | clamp, traits: floatMath},
	{names: "F64", does: Cmp, data: Float(64), shape: "mask = f64, f64",
		has: sourceModifiers | clamp, traits: floatMath, cost: CostDoubleAdd},
	{names: "F16", does: CmpClass, data: Float(16), shape: "mask = f16, i16",
		has: sourceModifiers | plainLastSource | halfForms, on: fromGFX8},
	{names: "F32", does: CmpClass, data: Float(32), shape: "mask = f32, i32", has: sourceModifiers | plainLastSource},
	{names: "F64", does: CmpClass, data: Float(64), shape: "mask = f64, i32",
		has: sourceModifiers | plainLastSource, cost: CostDoubleAdd},
}}

const (
	compare32 = "= src0:s32/i32 src1:s32/i32; writes scc"
	compareK  = "= src0:s32 imm; writes scc"
)

var scalarCompares = family{encoding: SOPC, traits: SALU | Compare, cost: CostSALU, expand: expandScalarCompare,
	rows: []row{
		{names: "I32", does: Cmp, data: Signed(32), shape: compare32, traits: commutes},
		{names: "U32", does: Cmp, data: Unsigned(32), shape: compare32, traits: commutes},
		{names: "I32", does: Cmp, data: Signed(32), shape: compareK, encoding: SOPK, on: toGFX11},
		{names: "U32", does: Cmp, data: Unsigned(32), shape: compareK, encoding: SOPK, on: toGFX11},
		{names: "U64", does: Cmp, data: Unsigned(64), shape: "= src0:s64/i64 src1:s64/i64; writes scc",
			traits: commutes, on: fromGFX8},
		{names: "F32", does: Cmp, data: Float(32), shape: compare32,
			traits: commutes | floatMath, cost: CostScalarFloat, needs: subtarget.SALUFloat},
		{names: "F16", does: Cmp, data: Float(16), shape: "= src0:s32/i16 src1:s32/i16; writes scc",
			traits: commutes | floatMath, cost: CostScalarFloat, needs: subtarget.SALUFloat},
	}}

// conditionNames are the conditions in the names of floating-point, vector integer and scalar integer comparisons.
var conditionNames = [Always + 1]struct{ float, vector, scalar string }{
	Never:                       {"F", "F", ""},
	Equal:                       {"EQ", "EQ", "EQ"},
	Greater:                     {"GT", "GT", "GT"},
	Greater | Equal:             {"GE", "GE", "GE"},
	Less:                        {"LT", "LT", "LT"},
	Less | Equal:                {"LE", "LE", "LE"},
	Unequal:                     {"LG", "NE", "LG"},
	Ordered:                     {float: "O"},
	Unordered:                   {float: "U"},
	Unordered | Equal:           {float: "NLG"},
	Unordered | Greater:         {float: "NLE"},
	Unordered | Greater | Equal: {float: "NLT"},
	Unordered | Less:            {float: "NGE"},
	Unordered | Less | Equal:    {float: "NGT"},
	Unordered | Unequal:         {float: "NEQ"},
	Always:                      {"TRU", "T", ""},
}

func expandVectorCompare(d draft, emit func(draft)) {
	if d.Operation == CmpClass {
		expandVector(d.named("V_CMP_CLASS_"+d.name), emit)
		expandVector(d.named("V_CMPX_CLASS_"+d.name).as(OnlyExec).only(fromGFX10), emit)
		return
	}
	d.traits |= Compare | commutes
	for condition, names := range &conditionNames {
		name := names.vector
		if d.Data.IsFloat() {
			name = names.float
		}
		if name != "" {
			d.Condition = Condition(condition)
			name += "_" + d.name
			expandVector(d.named("V_CMP_"+name), emit)
			expandVector(d.named("V_CMPX_"+name).as(AlsoExec), emit)
			expandVector(d.named("V_CMPX_"+name).as(OnlyExec).only(fromGFX10), emit)
		}
	}
}

func expandScalarCompare(d draft, emit func(draft)) {
	for condition, names := range &conditionNames {
		d.Condition = Condition(condition)
		name := names.scalar
		switch {
		case d.Data.IsFloat() && d.Condition != Never && d.Condition != Always:
			name = names.float
		case d.Data.Bits == 64 && d.Condition != Equal && d.Condition != Unequal:
			continue
		}
		if name != "" {
			emit(d.named("S_CMP" + onlyIf(d.Encoding == SOPK, "K") + "_" + name + "_" + d.name))
		}
	}
}
