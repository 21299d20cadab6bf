package frame

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// NewSlot adds a word for a spilled register to the frame, and gives its index.
func NewSlot(f *fn.Func) int { return NewWideSlot(f, 1) }

// NewWideSlot is NewSlot for several words.
func NewWideSlot(f *fn.Func, words int) int {
	return f.Frame.Add(&mir.StackObject{Kind: mir.StackSpill, Size: 4 * int64(words), Align: 4})
}

// Store inserts an instruction that writes a vector register to a slot; a nil before means the end of the block.
func Store(f *fn.Func, b *mir.Block, before *mir.Instr, from mir.Operand, slot int) *mir.Instr {
	return Access(f, b, before, from, slot, 0)
}

// Load inserts an instruction that reads a vector register from a slot.
func Load(f *fn.Func, before *mir.Instr, to mir.Operand, slot int) *mir.Instr {
	return Access(f, before.Block(), before, to, slot, 0)
}

// Access is Load if data is a definition and Store if it is a use, for any word of a slot.
func Access(f *fn.Func, b *mir.Block, before *mir.Instr, data mir.Operand, slot, word int) *mir.Instr {
	bits := 32
	if data.Reg().IsPhysical() {
		bits = isa.Bits(data.Reg())
	}
	form := isa.Form{Encoding: isa.MUBUF, Operation: isa.Store, Addressing: isa.AtOffEn, Data: isa.Raw(bits)}
	if f.M.Has(subtarget.FlatScratchEnabled) {
		form.Encoding, form.Addressing = isa.Scratch, isa.AtSAddr
	}
	flags := mir.MemStore
	if data.IsDef() {
		form.Operation, flags = isa.Load, mir.MemLoad
	}
	code := form.Opcode()
	operands := make([]mir.Operand, 0, 8)
	for _, desc := range f.M.Desc(code).Operands {
		o := mir.Imm(0)
		switch desc.Role {
		case isa.VData, isa.VDst:
			o = data
		case isa.VAddr, isa.SAddr:
			o = mir.FrameIndex(slot)
		case isa.Offset:
			o = mir.Imm(4 * word)
		case isa.SRsrc:
			o = mir.Use(f.FI.ScratchRSrc)
		}
		operands = append(operands, o)
	}
	mi := f.EmitAt(b, before, code, operands...)
	place := mir.Place{Area: mir.AreaFrame, Index: slot, Offset: 4 * int64(word), AddrSpace: addrspace.Private}
	mi.Mem = []*mir.MemOperand{{Place: place, Flags: flags, Type: mir.Scalar(bits), BaseAlign: 4}}
	return mi
}

// WriteLane inserts an instruction that keeps a scalar register in one of the function's lanes.
func WriteLane(f *fn.Func, b *mir.Block, before *mir.Instr, from mir.Operand, lane int) *mir.Instr {
	r := f.FI.Lanes.Regs[lane/f.M.WaveSize()]
	return f.EmitAt(b, before, isa.V_WRITELANE_B32, mir.Def(r), from, mir.Imm(lane%f.M.WaveSize()), mir.Use(r))
}

// ReadLane inserts an instruction that takes it back.
func ReadLane(f *fn.Func, before *mir.Instr, to mir.Operand, lane int) *mir.Instr {
	r := f.FI.Lanes.Regs[lane/f.M.WaveSize()]
	return f.Emit(before, isa.V_READLANE_B32, to, mir.Use(r), mir.Imm(lane%f.M.WaveSize()))
}

// LaneCandidates lists, from the lowest, the vector registers outside used that could hold lanes: no call changes them.
func LaneCandidates(f *fn.Func, used live.Set) (free []mir.Reg) {
	for _, r := range f.FI.Lanes.Regs {
		used.Add(isa.Slots(r))
	}
	addDestroyed(f, &used)
	for i := range isa.NumVGPRs {
		if r := isa.VGPR(i, 1); !used.Any(isa.Slots(r)) {
			free = append(free, r)
		}
	}
	return free
}

// addDestroyed adds the registers that change in the calls that return to the function.
func addDestroyed(f *fn.Func, destroyed *live.Set) {
	if !f.MayHaveAny(target.Call) {
		return
	}
	seen := map[*target.RegMask]bool{}
	for mi := range f.Instrs() {
		if mask := mi.RegMask(); mask != nil && !mi.Is(target.Return) && !seen[mask] {
			seen[mask] = true
			destroyed.Union(live.Destroyed(mask))
		}
	}
}

// lowerLanes moves the lanes from the top of the file, where allocation left room, to the lowest free registers.
func lowerLanes(f *fn.Func) {
	for i, high := range f.FI.Lanes.Regs {
		free := LaneCandidates(f, f.NamedRegisters())
		if len(free) > 0 && free[0] < high {
			rename(f, high, free[0])
			f.FI.Lanes.Regs[i] = free[0]
		}
	}
}

func rename(f *fn.Func, old, to mir.Reg) {
	for mi := range f.Instrs() {
		mi.ReplaceReg(old, to)
	}
}
