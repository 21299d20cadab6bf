package isa

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

var lds = family{prefix: "DS_", encoding: DS, cost: CostLDS, expand: expandLDS, rows: []row{
	{names: "READ_I8", does: Load, data: Signed(8)},
	{names: "READ_U8", does: Load, data: Unsigned(8)},
	{names: "READ_I16", does: Load, data: Signed(16)},
	{names: "READ_U16", does: Load, data: Unsigned(16)},
	{names: "READ_B32", does: Load, data: Raw(32)},
	{names: "READ_B64", does: Load, data: Raw(64)},
	{names: "READ_B96", does: Load, data: Raw(96), on: fromGFX7},
	{names: "READ_B128", does: Load, data: Raw(128), on: fromGFX7},
	{names: "READ_I8_D16", does: Load, data: Signed(8), variant: LowHalf, on: fromGFX9},
	{names: "READ_I8_D16_HI", does: Load, data: Signed(8), variant: HighHalf, on: fromGFX9},
	{names: "READ_I8_t16", does: Load, data: Signed(8), variant: InHalves, on: fromGFX11},
	{names: "READ_U8_D16", does: Load, data: Unsigned(8), variant: LowHalf, on: fromGFX9},
	{names: "READ_U8_D16_HI", does: Load, data: Unsigned(8), variant: HighHalf, on: fromGFX9},
	{names: "READ_U8_t16", does: Load, data: Unsigned(8), variant: InHalves, on: fromGFX11},
	{names: "READ_U16_D16", does: Load, data: Unsigned(16), variant: LowHalf, on: fromGFX9},
	{names: "READ_U16_D16_HI", does: Load, data: Unsigned(16), variant: HighHalf, on: fromGFX9},
	{names: "READ_U16_t16", does: Load, data: Unsigned(16), variant: InHalves, on: fromGFX11},

	{names: "WRITE_B8", does: Store, data: Raw(8)},
	{names: "WRITE_B16", does: Store, data: Raw(16)},
	{names: "WRITE_B32", does: Store, data: Raw(32)},
	{names: "WRITE_B64", does: Store, data: Raw(64)},
	{names: "WRITE_B96", does: Store, data: Raw(96), on: fromGFX7},
	{names: "WRITE_B128", does: Store, data: Raw(128), on: fromGFX7},
	{names: "WRITE_B8_D16_HI", does: Store, data: Raw(8), variant: HighHalf, on: fromGFX9},
	{names: "WRITE_B8_t16", does: Store, data: Raw(8), variant: InHalves, on: fromGFX11},
	{names: "WRITE_B16_D16_HI", does: Store, data: Raw(16), variant: HighHalf, on: fromGFX9},
	{names: "WRITE_B16_t16", does: Store, data: Raw(16), variant: InHalves, on: fromGFX11},

	{names: "WRXCHG_B32", does: AtomicSwap, data: Raw(32)},
	{names: "ADD_U32", does: AtomicAdd, data: Raw(32)},
	{names: "SUB_U32", does: AtomicSub, data: Raw(32)},
	{names: "RSUB_U32", does: AtomicReverseSub, data: Raw(32)},
	{names: "INC_U32", does: AtomicInc, data: Raw(32)},
	{names: "DEC_U32", does: AtomicDec, data: Raw(32)},
	{names: "AND_B32", does: AtomicAnd, data: Raw(32)},
	{names: "OR_B32", does: AtomicOr, data: Raw(32)},
	{names: "XOR_B32", does: AtomicXor, data: Raw(32)},
	{names: "MIN_I32", does: AtomicMin, data: Signed(32)},
	{names: "MAX_I32", does: AtomicMax, data: Signed(32)},
	{names: "MIN_U32", does: AtomicMin, data: Unsigned(32)},
	{names: "MAX_U32", does: AtomicMax, data: Unsigned(32)},
	{names: "MIN_F32", does: AtomicMin, data: Float(32)},
	{names: "MAX_F32", does: AtomicMax, data: Float(32)},
	{names: "CMPST_B32", does: AtomicCmpSwap, data: Raw(32), on: toGFX10},
	{names: "CMPSTORE_B32", does: AtomicCmpStore, data: Raw(32), on: fromGFX11},

	{names: "WRXCHG_B64", does: AtomicSwap, data: Raw(64)},
	{names: "ADD_U64", does: AtomicAdd, data: Raw(64)},
	{names: "SUB_U64", does: AtomicSub, data: Raw(64)},
	{names: "RSUB_U64", does: AtomicReverseSub, data: Raw(64)},
	{names: "INC_U64", does: AtomicInc, data: Raw(64)},
	{names: "DEC_U64", does: AtomicDec, data: Raw(64)},
	{names: "AND_B64", does: AtomicAnd, data: Raw(64)},
	{names: "OR_B64", does: AtomicOr, data: Raw(64)},
	{names: "XOR_B64", does: AtomicXor, data: Raw(64)},
	{names: "MIN_I64", does: AtomicMin, data: Signed(64)},
	{names: "MAX_I64", does: AtomicMax, data: Signed(64)},
	{names: "MIN_U64", does: AtomicMin, data: Unsigned(64)},
	{names: "MAX_U64", does: AtomicMax, data: Unsigned(64)},
	{names: "MIN_F64", does: AtomicMin, data: Float(64)},
	{names: "MAX_F64", does: AtomicMax, data: Float(64)},
	{names: "CMPST_B64", does: AtomicCmpSwap, data: Raw(64), on: toGFX10},
	{names: "CMPSTORE_B64", does: AtomicCmpStore, data: Raw(64), on: fromGFX11},

	{names: "ADD_F32", does: AtomicAdd, data: Float(32), on: fromGFX8},
	{names: "ADD_F64", does: AtomicAdd, data: Float(64), variant: Unlimited, needs: subtarget.GFX90AInsts},
	{names: "PK_ADD_F16", does: AtomicAdd, data: Data{PackedHalves, 32}, needs: subtarget.AtomicDSPkAdd16Insts},
	{names: "PK_ADD_BF16", does: AtomicAdd, data: Data{PackedBrainFloats, 32}, needs: subtarget.AtomicDSPkAdd16Insts},
	{names: "COND_SUB_U32", does: AtomicCondSub, data: Raw(32), on: fromGFX12},
	{names: "SUB_CLAMP_U32", does: AtomicClampSub, data: Raw(32), on: fromGFX12},
}}

// memoryTraits gives what an operation does to memory.
func memoryTraits(o Operation) Traits {
	switch {
	case o.IsAtomic():
		return load | store
	case o == Store || o == StoreFormat:
		return store
	}
	return load
}

// dataClass gives the registers for so many bits of an access.
func (d *draft) dataClass(bits uint16) string {
	if d.Varies(InHalves) {
		return "v16"
	}
	return "av" + itoa(max(int(bits), 32))
}

// keptHalf gives the input of a load that writes only half of its result.
func (d *draft) keptHalf() string {
	return onlyIf(d.traits&load != 0 && d.Varies(LowHalf|HighHalf), " old:av32,tied")
}

// ldsPairs are the forms of a plain 32-bit or 64-bit access that have two offsets.
var ldsPairs = [...]struct {
	infix      string
	addressing Addressing
}{
	{"2", AtPair},
	{"2ST64", AtPairStride64},
}

func expandLDS(d draft, emit func(draft)) {
	d.traits |= memoryTraits(d.Operation)
	class := d.dataClass(d.Data.Bits)
	result := "vdst:" + class + " "
	data := " vdata:" + class
	second := " data1:" + class
	// infixed puts a word before the type at the end of the name.
	infixed := func(word string) draft {
		i := strings.LastIndexByte(d.name, '_')
		return d.named(d.name[:i] + word + d.name[i:])
	}
	switch d.Operation {
	case Load:
		emitLDS(d, result+"= vaddr:v32 offset gds"+d.keptHalf(), emit)
	case Store:
		emitLDS(d, "= vaddr:v32"+data+" offset gds", emit)
	default:
		inputs := "= vaddr:v32" + data + onlyIf(d.Operation == AtomicCmpSwap || d.Operation == AtomicCmpStore, second)
		returning := infixed("_RTN").as(Returning)
		returning.traits |= AtomicReturn | varying
		emitLDS(returning, result+inputs+" offset gds", emit)
		if d.Operation != AtomicSwap {
			d.traits |= AtomicNoReturn
			emitLDS(d, inputs+" offset gds", emit)
		}
		return
	}
	if d.Data != Raw(32) && d.Data != Raw(64) {
		return
	}
	for _, mode := range &ldsPairs {
		pair := infixed(mode.infix)
		pair.Addressing = mode.addressing
		if d.Operation == Load {
			emitLDS(pair, "vdst:"+d.dataClass(2*d.Data.Bits)+" = vaddr:v32 offset offset1 gds", emit)
		} else {
			emitLDS(pair, "= vaddr:v32"+data+second+" offset offset1 gds", emit)
		}
	}
}

// emitLDS emits an instruction in up to two forms. Before GFX9 m0 holds a limit, so those that existed then, and
// most atomics, have a second form that does not read it.
func emitLDS(d draft, shape string, emit func(draft)) {
	if d.Varies(Unlimited | LowHalf | HighHalf | InHalves) {
		emit(d.with("", shape+"; reads exec").as(Unlimited))
		return
	}
	emit(d.with("", shape+"; reads m0 exec"))
	emit(d.with("_gfx9", shape+"; reads exec").as(Unlimited).only(fromGFX9))
}

var ldsSpecials = family{prefix: "DS_", encoding: DS, cost: CostLDS, expand: single, rows: []row{
	{names: "SWIZZLE_B32", shape: "vdst:av32 = vaddr:v32 offset gds; reads exec", traits: convergent},
	{names: "PERMUTE_B32 BPERMUTE_B32",
		shape: "vdst:av32 = vaddr:v32 vdata:av32 offset; reads exec", traits: convergent, on: fromGFX8},
	{names: "BPERMUTE_FI_B32",
		shape: "vdst:av32 = vaddr:v32 vdata:av32 offset; reads m0 exec", traits: convergent, on: fromGFX12},
	{names: "READ_B64_TR_B4 READ_B64_TR_B8 READ_B64_TR_B16",
		shape: "vdst:av64 = vaddr:v32 offset gds; reads exec", traits: load | convergent, needs: subtarget.GFX950Insts},
	{names: "READ_B96_TR_B6",
		shape: "vdst:av96 = vaddr:v32 offset gds; reads exec", traits: load | convergent, needs: subtarget.GFX950Insts},
	{names: "APPEND CONSUME", shape: "vdst:av32 = offset gds; reads m0 exec", traits: load | store},
	{names: "NOP", shape: "=; reads m0 exec", traits: sideEffects, on: fromGFX7},
	{names: "ADD_GS_REG_RTN SUB_GS_REG_RTN",
		shape: "vdst:av64 = vdata:av32 offset; reads m0 exec", traits: load | store | sideEffects, on: gfx11},
	{names: "BVH_STACK_RTN_B32", traits: load | store | sideEffects, on: fromGFX11,
		shape: "vdst:v32 _:v32 = vaddr:v32,tied1 vdata:v32 data1:v128 offset; reads m0 exec"},
	{names: "BVH_STACK_PUSH8_POP1_RTN_B32", traits: load | store | sideEffects, on: fromGFX12,
		shape: "vdst:v32 _:v32 = vaddr:v32,tied1 vdata:v32 data1:v256 offset; reads m0 exec"},
	{names: "BVH_STACK_PUSH8_POP2_RTN_B64", traits: load | store | sideEffects, on: fromGFX12,
		shape: "vdst:v64 _:v32 = vaddr:v32,tied1 vdata:v32 data1:v256 offset; reads m0 exec"},
	{names: "ORDERED_COUNT", shape: "vdst:av32 = vaddr:v32 offset; reads m0 exec", traits: load | store, on: toGFX11},
	{names: "GWS_INIT",
		does: GlobalWaveSync, shape: "= vdata:av32 offset; reads m0 exec", traits: store | sideEffects | convergent,
		needs: subtarget.GWS},
	{names: "GWS_BARRIER GWS_SEMA_BR",
		does: GlobalWaveSync, shape: "= vdata:av32 offset; reads m0 exec",
		traits: load | store | sideEffects | convergent,
		needs:  subtarget.GWS},
	{names: "GWS_SEMA_P GWS_SEMA_V",
		does: GlobalWaveSync, shape: "= offset; reads m0 exec", traits: load | store | sideEffects | convergent,
		needs: subtarget.GWS},
	{names: "GWS_SEMA_RELEASE_ALL", on: fromGFX7,
		does: GlobalWaveSync, shape: "= offset; reads m0 exec", traits: load | store | sideEffects | convergent,
		needs: subtarget.GWS},
}}
