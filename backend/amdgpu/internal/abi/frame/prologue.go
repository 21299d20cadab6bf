package frame

import (
	"strconv"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// entry builds the code with which a kernel or a shader starts.
type entry struct {
	*fn.Func
	first *mir.Instr
	// used holds the registers that the body names, and preloaded counts those that the hardware fills.
	used      live.Set
	preloaded int
}

func (e *entry) emit(code op.Code, operands ...mir.Operand) *mir.Instr {
	return e.EmitAt(e.Blocks[0], e.first, code, operands...)
}

func (e *entry) input(which fn.Input) mir.Reg {
	if !e.FI.Inputs[which].Present {
		mir.Refusef("stack access without the registers that locate the stack")
	}
	return e.FI.Inputs[which].Reg
}

func prologue(f *fn.Func) {
	e := &entry{Func: f, first: f.Blocks[0].First(), used: f.NamedRegisters(), preloaded: f.PreloadedSGPRs()}
	if needsFramePointer(f) {
		e.emit(isa.S_MOV_B32, mir.Def(f.FI.FrameOffset), mir.Imm(0))
	}
	if f.Frame.HasCalls || IsDynamic(f) {
		if isa.SGPR(e.preloaded, 1) > f.FI.StackPointer {
			mir.Refusef("calls or a stack object of variable size in a shader with over 32 scalar arguments")
		}
		e.emit(isa.S_MOV_B32, mir.Def(f.FI.StackPointer), mir.Imm(perWave(f, f.Frame.StackSize)))
	}
	needsBase := e.used.Any(isa.Slots(isa.FlatScr)) || f.Frame.HasCalls ||
		usesStack(f) && f.M.Has(subtarget.FlatScratchEnabled)
	// PAL passes no base: it is read from the global table.
	fromTable := f.M.OS == subtarget.PAL && f.M.Has(subtarget.FlatScratchEnabled) &&
		!f.M.Has(subtarget.ArchitectedFlatScratch)
	if needsBase && (fromTable || f.FI.Inputs[fn.FlatScratchInit].Present) {
		e.flatScratch()
	}
	if !f.M.Has(subtarget.FlatScratchEnabled) && (e.used.Any(isa.Slots(f.FI.ScratchRSrc)) || usesStack(f)) {
		e.resource()
	}
}

// addWaveOffset adds this wave's offset to the 64-bit base in from.
func (e *entry) addWaveOffset(to, from mir.Reg, whole ...mir.Operand) {
	offset := e.input(fn.PrivateSegmentWaveByteOffset)
	e.emit(isa.S_ADD_U32, mir.Def(isa.Dword(to, 0)), mir.Use(isa.Dword(from, 0)), mir.Use(offset)).Add(whole...)
	high := e.emit(isa.S_ADDC_U32, mir.Def(isa.Dword(to, 1)), mir.Use(isa.Dword(from, 1)), mir.Imm(0)).Add(whole...)
	high.DefOf(isa.SCC).Flags |= mir.Dead
}

func (e *entry) flatScratch() {
	const setLow, setHigh = -1<<11 | 20, -1<<11 | 21 // all 32 bits of the hardware registers 20 and 21
	base := e.FI.Inputs[fn.FlatScratchInit].Reg
	if e.M.OS == subtarget.PAL {
		var table live.Set
		table.Add(isa.Slots(e.tableAddress()))
		base = freeSGPRs(e.Func, table, e.preloaded, 2)
		e.loadDescriptor(isa.S_LOAD_DWORDX2_IMM, base)
		e.emit(isa.S_AND_B32, mir.Def(isa.Dword(base, 1)), mir.Use(isa.Dword(base, 1)), mir.Imm(0xffff))
	}
	if e.M.Gen < subtarget.GFX9 { // where the register is a size, and an offset in units of 256 bytes
		offset, size := isa.Dword(base, 0), isa.Dword(base, 1)
		e.emit(op.COPY, mir.Def(isa.FlatScrLo), mir.Use(size))
		e.emit(isa.S_ADD_I32, mir.Def(offset), mir.Use(offset), mir.Use(e.input(fn.PrivateSegmentWaveByteOffset)))
		e.emit(isa.S_LSHR_B32, mir.Def(isa.FlatScrHi), mir.Use(offset), mir.Imm(8)).DefOf(isa.SCC).Flags |= mir.Dead
		return
	}
	if e.M.Gen < subtarget.GFX10 {
		e.addWaveOffset(isa.FlatScr, base)
		return
	}
	e.addWaveOffset(base, base)
	e.emit(isa.S_SETREG_B32, mir.Use(isa.Dword(base, 0)), mir.Imm(setLow))
	e.emit(isa.S_SETREG_B32, mir.Use(isa.Dword(base, 1)), mir.Imm(setHigh))
}

// tableAddress holds the low half of the address of PAL's global table.
func (e *entry) tableAddress() mir.Reg {
	if cc := e.IR.CallConv; e.M.Has(subtarget.MergedShaders) && (cc == ir.CallAMDGPUHS || cc == ir.CallAMDGPUGS) {
		return isa.SGPR(8, 1)
	}
	return isa.SGPR(0, 1)
}

// loadDescriptor reads the stack's descriptor from PAL's global table.
func (e *entry) loadDescriptor(load op.Code, r mir.Reg) {
	table, offset := isa.Part(r, isa.Sub(0, 2)), 0
	if high, err := strconv.ParseUint(e.IR.Attrs.Value("amdgpu-git-ptr-high"), 0, 32); err == nil {
		e.emit(isa.S_MOV_B32, mir.Def(isa.Dword(r, 1)), mir.Imm(high))
	} else {
		e.emit(isa.S_GETPC_B64_pseudo, mir.Def(table))
	}
	if e.IR.CallConv == ir.CallAMDGPUCS {
		offset = 16
	}
	if e.M.Gen < subtarget.GFX8 { // where offsets count words
		offset /= 4
	}
	e.emit(isa.S_MOV_B32, mir.Def(isa.Dword(r, 0)), mir.Use(e.tableAddress()))
	e.emit(load, mir.Def(r), mir.Use(table), mir.Imm(offset), mir.Imm(0)).Mem = []*mir.MemOperand{{
		Flags: mir.MemLoad | mir.MemInvariant | mir.MemDereferenceable, Type: mir.Scalar(isa.Bits(r)), BaseAlign: 4,
	}}
}

func (e *entry) resource() {
	r, given := e.FI.ScratchRSrc, e.FI.Inputs[fn.PrivateSegmentBuffer]
	if r != given.Reg && !e.M.Has(subtarget.SGPRInitBug) {
		// It was set aside at the top of the file; now the lowest free place is known. With that bug a wave has the
		// whole file anyway.
		e.used.Remove(isa.Slots(r))
		addDestroyed(e.Func, &e.used)
		if e.M.OS == subtarget.PAL {
			e.used.Add(isa.Slots(e.tableAddress()))
		}
		first := 0
		if fn.IsKernel(e.IR.CallConv) || given.Present {
			first = e.preloaded
		}
		e.FI.ScratchRSrc = isa.PrivateRsrcReg
		low := freeSGPRs(e.Func, e.used, first, 4)
		if offset := &e.FI.Inputs[fn.PrivateSegmentWaveByteOffset]; offset.Present && isa.Overlap(low, offset.Reg) {
			e.used.Add(isa.Slots(low))
			aside := freeSGPRs(e.Func, e.used, first, 1)
			e.emit(op.COPY, mir.Def(aside), mir.Use(offset.Reg))
			offset.Reg = aside
		}
		rename(e.Func, r, low)
		r, e.FI.ScratchRSrc = low, low
	}
	whole := mir.Def(r).With(mir.Implicit)
	set := func(i int, v mir.Operand) { e.emit(isa.S_MOV_B32, mir.Def(isa.Dword(r, i)), v).Add(whole) }
	switch {
	case e.M.OS == subtarget.PAL:
		e.loadDescriptor(isa.S_LOAD_DWORDX4_IMM, r)
		// The driver describes a stride of 64 lanes.
		if last := isa.Dword(r, 3); e.M.WaveSize() == 32 {
			e.emit(isa.S_BITSET0_B32, mir.Def(last), mir.Imm(21), mir.Use(last))
		}
	case given.Present && r != given.Reg:
		e.emit(op.COPY, mir.Def(r), mir.Use(given.Reg))
	case e.FI.Inputs[fn.ImplicitBufferPtr].Present:
		mir.Refusef("a stack that is reached through the implicit buffer")
	case !given.Present:

		set(0, mir.Symbol("SCRATCH_RSRC_DWORD0"))
		set(1, mir.Symbol("SCRATCH_RSRC_DWORD1"))
		set(2, mir.Imm(-1))
		set(3, mir.Imm(stackFormat(e.M)))
	}
	e.addWaveOffset(r, r, whole)
}

// stackFormat is the last word of the stack's descriptor, as observed with llc 21.1.8: words, swizzled by lane.
func stackFormat(m *isa.Machine) int {
	const addLane, strideOf32, strideOf64, fourByteElements = 1 << 23, 2 << 21, 3 << 21, 1 << 19
	word := addLane | strideOf64
	if m.WaveSize() == 32 {
		word = addLane | strideOf32
	}
	switch m.Gen {
	case subtarget.GFX6, subtarget.GFX7:
		return word | fourByteElements | 0xf000
	case subtarget.GFX8:
		return word | fourByteElements
	case subtarget.GFX9:
		return word
	case subtarget.GFX10:
		return word | 0x31016000
	}
	return word | 0x31016000&^(1<<24)
}
