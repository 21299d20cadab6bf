package isa

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"

// scalarLoads have as their shape the class of the result.
var scalarLoads = family{encoding: SMEM, traits: load | remat, cost: CostSMEM, expand: expandScalarLoad, rows: []row{
	{names: "LOAD_I8", does: Load, data: Signed(8), shape: "sreg_32_xm0_xexec", on: fromGFX12},
	{names: "LOAD_U8", does: Load, data: Unsigned(8), shape: "sreg_32_xm0_xexec", on: fromGFX12},
	{names: "LOAD_I16", does: Load, data: Signed(16), shape: "sreg_32_xm0_xexec", on: fromGFX12},
	{names: "LOAD_U16", does: Load, data: Unsigned(16), shape: "sreg_32_xm0_xexec", on: fromGFX12},
	{names: "LOAD_DWORD", does: Load, data: Raw(32), shape: "sreg_32_xm0_xexec"},
	{names: "LOAD_DWORDX2", does: Load, data: Raw(64), shape: "sreg_64_xexec"},
	{names: "LOAD_DWORDX3", does: Load, data: Raw(96), shape: "s96", on: fromGFX12},
	{names: "LOAD_DWORDX4", does: Load, data: Raw(128), shape: "s128"},
	{names: "LOAD_DWORDX8", does: Load, data: Raw(256), shape: "s256"},
	{names: "LOAD_DWORDX16", does: Load, data: Raw(512), shape: "s512"},
}}

var scalarModes = [...]struct {
	addressing       Addressing
	suffix, operands string
}{
	{AtImm, "_IMM", "offset"},
	{AtSGPR, "_SGPR", "soffset:s32"},
	{AtSGPRImm, "_SGPR_IMM", "soffset:s32 offset"},
	{AtLiteral, "_IMM_ci", "offset"},
}

func expandScalarLoad(d draft, emit func(draft)) {
	emitScalarLoad(d.named("S_"+d.name), "s64", emit)
	emitScalarLoad(d.named("S_BUFFER_"+d.name).as(ThroughDescriptor), "rsrc", emit)
}

func emitScalarLoad(d draft, base string, emit func(draft)) {
	for _, mode := range &scalarModes {
		d.Addressing = mode.addressing
		inputs := " = sbase:" + base + " " + mode.operands + " cpol"
		plain := d.with(mode.suffix, "sdst:"+d.shape+inputs)
		if mode.addressing == AtLiteral {
			plain.on &= gfx7
		} else if d.Data.Bits > 32 {
			emit(plain.with("_ec", "sdst:"+d.shape+",early"+inputs).as(Replayable))
		}
		if plain.on != 0 {
			emit(plain)
		}
	}
}

var scalarCache = family{prefix: "S_", encoding: SMEM, traits: sideEffects, cost: CostSMEM, expand: single, rows: []row{
	{names: "DCACHE_INV", shape: "="},
	{names: "PREFETCH_DATA PREFETCH_INST", does: Prefetch, shape: "= sbase:s64 offset src0:s32 imm", on: fromGFX12},
	{names: "BUFFER_PREFETCH_DATA", does: Prefetch, shape: "= sbase:rsrc offset src0:s32 imm", on: fromGFX12},
	{names: "DCACHE_INV_VOL", shape: "=", on: fromGFX7 & toGFX9},
	{names: "DCACHE_WB", shape: "=", needs: subtarget.ScalarStores},
	{names: "DCACHE_WB_VOL", shape: "=", on: gfx8 | gfx9},
	{names: "MEMTIME", shape: "sdst:sreg_64_xexec =", on: toGFX10},
	{names: "MEMREALTIME", shape: "sdst:sreg_64_xexec =", on: fromGFX8 & toGFX10},
	{names: "GET_WAVEID_IN_WORKGROUP", shape: "sdst:sreg_32_xm0_xexec =", needs: subtarget.GetWaveIDInst},
}}

// scalarStores have as their shape the class of the data.
var scalarStores = family{
	prefix: "S_", encoding: SMEM, traits: store, cost: CostSMEM, expand: expandScalarStore, rows: []row{
		{names: "STORE_DWORD", does: Store, data: Raw(32), shape: "sreg_32_xm0_xexec"},
		{names: "STORE_DWORDX2", does: Store, data: Raw(64), shape: "sreg_64_xexec"},
		{names: "STORE_DWORDX4", does: Store, data: Raw(128), shape: "s128"},
	},
}

func expandScalarStore(d draft, emit func(draft)) {
	d.needs = subtarget.ScalarStores
	for _, mode := range &scalarModes {
		if mode.addressing != AtLiteral {
			d.Addressing = mode.addressing
			emit(d.with(mode.suffix, "= vdata:"+d.shape+" sbase:s64 "+mode.operands+" cpol"))
		}
	}
}
