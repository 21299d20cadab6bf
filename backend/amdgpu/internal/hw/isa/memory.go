package isa

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// accesses are what flat, global, scratch and buffer instructions all do.
var accesses = []row{
	{names: "LOAD_UBYTE", does: Load, data: Unsigned(8)},
	{names: "LOAD_SBYTE", does: Load, data: Signed(8)},
	{names: "LOAD_USHORT", does: Load, data: Unsigned(16)},
	{names: "LOAD_SSHORT", does: Load, data: Signed(16)},
	{names: "LOAD_DWORD", does: Load, data: Raw(32)},
	{names: "LOAD_DWORDX2", does: Load, data: Raw(64)},
	{names: "LOAD_DWORDX3", does: Load, data: Raw(96), on: fromGFX7},
	{names: "LOAD_DWORDX4", does: Load, data: Raw(128)},
	{names: "LOAD_UBYTE_D16", does: Load, data: Unsigned(8), variant: LowHalf, on: fromGFX9},
	{names: "LOAD_UBYTE_D16_HI", does: Load, data: Unsigned(8), variant: HighHalf, on: fromGFX9},
	{names: "LOAD_SBYTE_D16", does: Load, data: Signed(8), variant: LowHalf, on: fromGFX9},
	{names: "LOAD_SBYTE_D16_HI", does: Load, data: Signed(8), variant: HighHalf, on: fromGFX9},
	{names: "LOAD_SHORT_D16", does: Load, data: Unsigned(16), variant: LowHalf, on: fromGFX9},
	{names: "LOAD_SHORT_D16_HI", does: Load, data: Unsigned(16), variant: HighHalf, on: fromGFX9},

	{names: "STORE_BYTE", does: Store, data: Raw(8)},
	{names: "STORE_SHORT", does: Store, data: Raw(16)},
	{names: "STORE_DWORD", does: Store, data: Raw(32)},
	{names: "STORE_DWORDX2", does: Store, data: Raw(64)},
	{names: "STORE_DWORDX3", does: Store, data: Raw(96), on: fromGFX7},
	{names: "STORE_DWORDX4", does: Store, data: Raw(128)},
	{names: "STORE_BYTE_D16_HI", does: Store, data: Raw(8), variant: HighHalf, on: fromGFX9},
	{names: "STORE_SHORT_D16_HI", does: Store, data: Raw(16), variant: HighHalf, on: fromGFX9},
}

// atomics are the operations of flat, global and buffer instructions. Which of the last group a subtarget has depends
// on the address space: see HasFloatAtomic.
var atomics = []row{
	{names: "ATOMIC_SWAP", does: AtomicSwap, data: Raw(32)},
	{names: "ATOMIC_CMPSWAP", does: AtomicCmpSwap, data: Raw(32)},
	{names: "ATOMIC_ADD", does: AtomicAdd, data: Raw(32)},
	{names: "ATOMIC_SUB", does: AtomicSub, data: Raw(32)},
	{names: "ATOMIC_AND", does: AtomicAnd, data: Raw(32)},
	{names: "ATOMIC_OR", does: AtomicOr, data: Raw(32)},
	{names: "ATOMIC_XOR", does: AtomicXor, data: Raw(32)},
	{names: "ATOMIC_INC", does: AtomicInc, data: Raw(32)},
	{names: "ATOMIC_DEC", does: AtomicDec, data: Raw(32)},
	{names: "ATOMIC_SMIN", does: AtomicMin, data: Signed(32)},
	{names: "ATOMIC_SMAX", does: AtomicMax, data: Signed(32)},
	{names: "ATOMIC_UMIN", does: AtomicMin, data: Unsigned(32)},
	{names: "ATOMIC_UMAX", does: AtomicMax, data: Unsigned(32)},

	{names: "ATOMIC_SWAP_X2", does: AtomicSwap, data: Raw(64)},
	{names: "ATOMIC_CMPSWAP_X2", does: AtomicCmpSwap, data: Raw(64)},
	{names: "ATOMIC_ADD_X2", does: AtomicAdd, data: Raw(64)},
	{names: "ATOMIC_SUB_X2", does: AtomicSub, data: Raw(64)},
	{names: "ATOMIC_AND_X2", does: AtomicAnd, data: Raw(64)},
	{names: "ATOMIC_OR_X2", does: AtomicOr, data: Raw(64)},
	{names: "ATOMIC_XOR_X2", does: AtomicXor, data: Raw(64)},
	{names: "ATOMIC_INC_X2", does: AtomicInc, data: Raw(64)},
	{names: "ATOMIC_DEC_X2", does: AtomicDec, data: Raw(64)},
	{names: "ATOMIC_SMIN_X2", does: AtomicMin, data: Signed(64)},
	{names: "ATOMIC_SMAX_X2", does: AtomicMax, data: Signed(64)},
	{names: "ATOMIC_UMIN_X2", does: AtomicMin, data: Unsigned(64)},
	{names: "ATOMIC_UMAX_X2", does: AtomicMax, data: Unsigned(64)},

	{names: "ATOMIC_CSUB", does: AtomicClampSub, data: Raw(32)},
	{names: "ATOMIC_COND_SUB_U32", does: AtomicCondSub, data: Raw(32)},
	{names: "ATOMIC_FMIN", does: AtomicMin, data: Float(32)},
	{names: "ATOMIC_FMAX", does: AtomicMax, data: Float(32)},
	{names: "ATOMIC_MIN_F64", does: AtomicMin, data: Float(64)},
	{names: "ATOMIC_MAX_F64", does: AtomicMax, data: Float(64)},
	{names: "ATOMIC_FCMPSWAP", does: AtomicCmpSwap, data: Float(32)},
	{names: "ATOMIC_FCMPSWAP_X2", does: AtomicCmpSwap, data: Float(64)},
	{names: "ATOMIC_ADD_F32", does: AtomicAdd, data: Float(32)},
	{names: "ATOMIC_ADD_F64", does: AtomicAdd, data: Float(64)},
	{names: "ATOMIC_PK_ADD_F16", does: AtomicAdd, data: Data{PackedHalves, 32}},
	{names: "ATOMIC_PK_ADD_BF16", does: AtomicAdd, data: Data{PackedBrainFloats, 32}},
}

var globalOnly = []row{
	{names: "ATOMIC_ORDERED_ADD_B64", does: AtomicOrderedAdd, data: Raw(64), on: fromGFX12},
	{names: "LOAD_TR_B64_w32", does: Load, data: Raw(64), variant: Transposed, on: fromGFX12},
	{names: "LOAD_TR_B128_w32", does: Load, data: Raw(128), variant: Transposed, on: fromGFX12},
	{names: "LOAD_TR_B64_w64", does: Load, data: Raw(32), variant: Transposed | ForWave64, on: fromGFX12},
	{names: "LOAD_TR_B128_w64", does: Load, data: Raw(64), variant: Transposed | ForWave64, on: fromGFX12},
}

var (
	flatMemory = family{
		prefix: "FLAT_", encoding: Flat, cost: CostVMEM, expand: expandFlat, rows: slices.Concat(accesses, atomics),
	}
	globalMemory = family{
		prefix: "GLOBAL_", encoding: Global, cost: CostVMEM, expand: expandFlat,
		rows: slices.Concat(flatMemory.rows, globalOnly),
	}
	scratchMemory = family{prefix: "SCRATCH_", encoding: Scratch, cost: CostVMEM, expand: expandFlat, rows: accesses}
)

// flatModes lists the ways to form an address, with the inputs of a load and of a store. "#" is where the data goes.
var flatModes = [...]struct {
	encoding    Encoding
	addressing  Addressing
	suffix      string
	load, store string
}{
	{Flat, AtVAddr, "", "vaddr:v64", "vaddr:v64 #"},
	{Global, AtVAddr, "", "vaddr:v64", "vaddr:v64 #"},
	{Global, AtSAddr, "_SADDR", "saddr:sreg_64_xexec_xnull vaddr:v32", "vaddr:v32 # saddr:sreg_64_xexec_xnull"},
	{Scratch, AtVAddr, "", "vaddr:v32", "# vaddr:v32"},
	{Scratch, AtSAddr, "_SADDR", "saddr:sreg_32_xexec_hi", "# saddr:sreg_32_xexec_hi"},
	{Scratch, AtSVS, "_SVS", "vaddr:v32 saddr:sreg_32_xexec_hi", "# vaddr:v32 saddr:sreg_32_xexec_hi"},
	{Scratch, AtST, "_ST", "", "#"},
}

// dataBits gives the width of what a store or an atomic sends to memory.
func (d *draft) dataBits() uint16 {
	if d.Operation == AtomicCmpSwap {
		return 2 * d.Data.Bits
	}
	return d.Data.Bits
}

func expandFlat(d draft, emit func(draft)) {
	d.traits |= memoryTraits(d.Operation)
	d.on &= fromGFX7
	if d.Encoding != Flat {
		d.on &= fromGFX9
	} else if d.Operation == AtomicClampSub {
		d.name += "_U32"
	}
	implicit := "; reads exec" + onlyIf(d.Encoding != Global, " flat_scr")
	for _, mode := range &flatModes {
		if mode.encoding != d.Encoding {
			continue
		}
		d.Addressing = mode.addressing
		shape := func(d draft) string {
			result := onlyIf(d.Operation == Load || d.Varies(Returning), "vdst:"+d.dataClass(d.Data.Bits))
			inputs := mode.load
			if d.Operation != Load {
				inputs = strings.Replace(mode.store, "#", "vdata:"+d.dataClass(d.dataBits()), 1)
			}
			return result + " = " + inputs + " offset cpol" + d.keptHalf() + implicit
		}
		plain := d.with(mode.suffix, shape(d))
		switch {
		case d.Operation.IsAtomic():
			returning := plain.with("_RTN", shape(d.as(Returning))).as(Returning)
			returning.traits |= AtomicReturn | varying
			emit(returning)
			plain.traits |= AtomicNoReturn
		case d.Variant == LowHalf || d.Operation == Store && d.Data.Bits < 32 && d.Variant == 0:
			half := plain.only(fromGFX11)
			half.Variant = InHalves
			emit(half.with("_t16", shape(half)))
		}
		emit(plain)
		if d.loadsToLDS() && d.Encoding != Flat {
			direct := d.toLDS().named(strings.Replace(d.name, "LOAD_", "LOAD_LDS_", 1))
			direct.base = d.base
			emit(direct.with(mode.suffix, "= "+mode.load+" offset cpol; reads m0 exec"))
		}
	}
}

// loadsToLDS reports whether a load has a twin that writes LDS.
func (d *draft) loadsToLDS() bool {
	return d.Operation == Load && d.Variant == 0 && d.Data.Bits != 64 && d.on&toGFX10 != 0
}

func (d draft) toLDS() draft {
	d.traits |= store
	if d.Data.Bits > 32 {
		d.needs = subtarget.GFX950Insts
	}
	return d.as(ToLDS).only(toGFX10)
}

// formats are the buffer accesses that convert; their data is one component.
var formats = []row{
	{names: "LOAD_FORMAT", does: LoadFormat, data: Raw(32)},
	{names: "LOAD_FORMAT_D16", does: LoadFormat, data: Raw(16)},
	{names: "LOAD_FORMAT_D16", does: LoadFormat, data: Raw(16), variant: Unpacked, needs: subtarget.UnpackedD16VMEM},
	{names: "STORE_FORMAT", does: StoreFormat, data: Raw(32)},
	{names: "STORE_FORMAT_D16", does: StoreFormat, data: Raw(16)},
	{names: "STORE_FORMAT_D16", does: StoreFormat, data: Raw(16), variant: Unpacked, needs: subtarget.UnpackedD16VMEM},
}

// A buffer instruction is named BUFFER_<operation>[_TFE][_VBUFFER]_<mode>[_exact|_RTN].
var (
	buffers = family{
		prefix: "BUFFER_", encoding: MUBUF, cost: CostVMEM, expand: expandBuffer, unnamed: true,
		rows: slices.Concat(formats, accesses, atomics),
	}
	typedBuffers = family{
		prefix: "TBUFFER_", encoding: MTBUF, cost: CostVMEM, expand: expandBuffer, unnamed: true, rows: formats,
	}
)

var bufferModes = [...]struct {
	addressing    Addressing
	suffix, vaddr string
}{
	{AtOffset, "_OFFSET", ""},
	{AtOffEn, "_OFFEN", "vaddr:v32"},
	{AtIdxEn, "_IDXEN", "vaddr:v32"},
	{AtBothEn, "_BOTHEN", "vaddr:v64"},
	{AtAddr64, "_ADDR64", "vaddr:v64"},
}

func expandBuffer(d draft, emit func(draft)) {
	d.traits |= memoryTraits(d.Operation)
	if d.Operation != LoadFormat && d.Operation != StoreFormat {
		expandBufferModes(d, max(d.dataBits(), 32), emit)
		return
	}
	for d.Count = 1; d.Count <= 4; d.Count++ {
		dwords := d.Count
		if d.Data.Bits == 16 && !d.Varies(Unpacked) {
			dwords = (d.Count + 1) / 2
		}
		name := d.name + "_" + "XYZW"[:d.Count] + onlyIf(d.Varies(Unpacked), "_gfx80")
		expandBufferModes(d.named(name), uint16(32*dwords), emit)
	}
}

func expandBufferModes(d draft, bits uint16, emit func(draft)) {
	for _, mode := range &bufferModes {
		d.Addressing = mode.addressing
		address := " " + mode.vaddr + " srsrc:rsrc soffset:s32"
		if mode.addressing == AtAddr64 {
			d.on &= toGFX7
		} else if !d.Varies(Unpacked) {
			emitBuffer(d.as(VBuffer).only(fromGFX12), "_VBUFFER"+mode.suffix, bits, address, emit)
		}
		emitBuffer(d.only(toGFX11), mode.suffix, bits, address+"/i32,inline", emit)
	}
}

func emitBuffer(d draft, suffix string, bits uint16, address string, emit func(draft)) {
	if d.on == 0 {
		return
	}
	const implicit = "; reads exec"
	class := d.dataClass(bits)
	address += " offset" + onlyIf(d.Encoding == MTBUF, " format") + " cpol"
	switch {
	case d.Operation.IsAtomic():
		d.traits |= sideEffects | Exact
		returning := d.with(suffix+"_RTN", "vdst:"+class+" = vdata:"+class+",tied"+address+implicit).as(Returning)
		returning.traits |= AtomicReturn | varying
		emit(returning)
		d.traits |= AtomicNoReturn
		emit(d.with(suffix, "= vdata:"+class+address+implicit))
	case d.traits&load != 0:
		emit(d.with(suffix, "vdst:"+class+" ="+address+" swz"+d.keptHalf()+implicit))
		if d.loadsToLDS() {
			emit(d.toLDS().with("_LDS"+suffix, "="+address+" swz; reads exec m0"))
		}
		halves := d.Varies(LowHalf|HighHalf) || d.Operation == LoadFormat && d.Data.Bits == 16
		if d.Encoding == MUBUF && !halves {
			emit(d.with("_TFE"+suffix, "vdst:"+d.dataClass(bits+32)+" ="+address+" swz"+implicit).as(WithStatus))
		}
	default:
		d = d.with(suffix, "= vdata:"+class+address+" swz"+implicit)
		emit(d)
		if d.Addressing != AtAddr64 {
			d.traits |= Exact
			emit(d.with("_exact", d.shape).as(ExactLanes))
		}
	}
}

var globalCache = family{prefix: "GLOBAL_", encoding: Global, traits: sideEffects, cost: CostVMEM, expand: single,
	rows: []row{
		{names: "INV WB WBINV", does: Invalidate, shape: "= cpol; reads exec", on: fromGFX12},
	}}

var bufferCache = family{prefix: "BUFFER_", encoding: MUBUF, traits: sideEffects, cost: CostVMEM, expand: single,
	rows: []row{
		{names: "WBINVL1", does: Invalidate, shape: "=; reads exec", on: toGFX9},
		{names: "STORE_LDS_DWORD", variant: ToLDS,
			shape:  "= srsrc:rsrc soffset:s32/i32,inline offset cpol swz; reads exec m0",
			traits: load | store, on: gfx8 | gfx9},
		{names: "WBINVL1_SC", does: Invalidate, shape: "=; reads exec", on: gfx6},
		{names: "WBINVL1_VOL", does: Invalidate, shape: "=; reads exec", on: fromGFX7 & toGFX9},
		{names: "GL0_INV GL1_INV", does: Invalidate, shape: "=; reads exec", on: gfx10 | gfx11},
		{names: "INVL2", does: Invalidate, shape: "=; reads exec", needs: subtarget.GFX90AInsts},
		{names: "WBL2", shape: "= cpol; reads exec", needs: subtarget.GFX90AInsts},
		{names: "INV", does: Invalidate, shape: "= cpol; reads exec", needs: subtarget.GFX940Insts},
	}}

// HasFloatAtomic reports whether the subtarget has a floating-point atomic for flat addresses, or else for global
// memory and buffers.
func (m *Machine) HasFloatAtomic(f Form, flat bool) bool {
	either := func(forGlobal, forFlat subtarget.Feature) bool {
		return flat && m.Has(forFlat) || !flat && m.Has(forGlobal)
	}
	switch {
	case f.Operation != AtomicAdd && f.Data == Float(32):
		return either(subtarget.AtomicFminFmaxGlobalF32, subtarget.AtomicFminFmaxFlatF32)
	case f.Operation != AtomicAdd:
		return either(subtarget.AtomicFminFmaxGlobalF64, subtarget.AtomicFminFmaxFlatF64)
	case f.Data == Float(32) && f.Varies(Returning):
		return either(subtarget.AtomicFaddRtnInsts, subtarget.FlatAtomicFaddF32Inst)
	case f.Data == Float(32):
		return either(subtarget.AtomicFaddNoRtnInsts, subtarget.FlatAtomicFaddF32Inst)
	case f.Data == Float(64):
		return m.Has(subtarget.FlatBufferGlobalFaddF64Inst)
	case f.Data.Kind == PackedBrainFloats && f.Encoding == MUBUF:
		return m.Has(subtarget.AtomicBufferPkAddBF16Inst)
	case f.Data.Kind == PackedBrainFloats:
		return either(subtarget.AtomicGlobalPkAddBF16Inst, subtarget.AtomicFlatPkAdd16Insts)
	case !flat && !f.Varies(Returning) && m.Has(subtarget.AtomicBufferGlobalPkAddF16NoRtnInsts):
		return true
	}
	return either(subtarget.AtomicBufferGlobalPkAddF16Insts, subtarget.AtomicFlatPkAdd16Insts)
}
