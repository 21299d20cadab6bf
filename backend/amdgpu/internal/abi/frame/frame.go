// Package frame lays out the stack frame, writes the prologue, and turns frame indices into addresses.
package frame

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

const stackAlign = 16

// ReserveRegisters sets aside the registers through which a kernel or a shader reaches its stack.
func ReserveRegisters(f *fn.Func) {
	in := f.FI
	for _, o := range f.Frame.Objects {
		if o.Kind == mir.StackVariable || o.Align > stackAlign && !in.Entry {
			mir.Refusef("a stack object of variable size or with more than the stack's alignment")
		}
	}
	if in.StackPointer == isa.SPReg {
		in.StackPointer = isa.SGPR(32, 1)
	}
	if in.ScratchRSrc != isa.PrivateRsrcReg || f.M.Has(subtarget.FlatScratchEnabled) {
		return
	}
	sgprs, _ := f.MaxRegisters()
	in.ScratchRSrc = isa.SGPR(sgprs&^3-4, 4)
	if given := in.Inputs[fn.PrivateSegmentBuffer]; given.Present && len(f.Frame.Objects) > 0 {
		in.ScratchRSrc = given.Reg
	}
}

// Lower lays out the stack, replaces frame indices with offsets, and sets up an entry point's access to it.
func Lower(f *fn.Func) {
	layOut(f)
	for mi := range f.Instrs() {
		for i := range mi.Len() {
			if o := mi.Operand(i); o.Kind == mir.KindFrameIndex {
				replaceIndex(f, mi, o, f.Frame.Object(int(o.Imm)).Offset)
				break
			}
		}
	}
	if f.FI.Entry {
		prologue(f)
	}
	live.UpdateLiveIns(f.Function)
}

func layOut(f *fn.Func) {
	frame := &f.Frame
	var size, total int64
	for _, o := range frame.Fixed {
		size = max(size, o.Offset+o.Size)
	}
	for _, o := range frame.Objects {
		total += o.Size
	}
	// llc keeps a word for emergency spills: first, if the end of the frame is out of an instruction's reach.
	reach := f.M.MaxBufferOffset()
	if f.M.Has(subtarget.FlatScratchEnabled) {
		reach = 1<<(f.M.FlatOffsetBits()-1) - 1
	}
	spare := int64(4 * min(len(frame.Objects)+len(frame.Fixed), 1))
	if size+total+spare > reach {
		size, spare = size+spare, 0
	}
	for _, o := range frame.Objects {
		if align := int64(max(o.Align, 1)); !o.Dead {
			o.Offset = (size + align - 1) / align * align
			size = o.Offset + o.Size
		}
	}
	align := int64(max(frame.MaxAlignment, 4))
	frame.StackSize = (size + spare + align - 1) / align * align
}

// freeSGPRs finds a scalar tuple that is not in used and not set aside, from number first on.
func freeSGPRs(f *fn.Func, used live.Set, first, n int) mir.Reg {
	for _, r := range f.SetAside() {
		used.Add(isa.Slots(r))
	}
	limit, _ := f.MaxRegisters()
	for i := (first + n - 1) / n * n; i+n <= limit; i += n {
		if r := isa.SGPR(i, n); !used.Any(i, n) && (f.FI.Entry || !f.MustPreserve(r)) {
			return r
		}
	}
	mir.Refusef("spilling registers")
	return 0
}

func liveBefore(f *fn.Func, mi *mir.Instr) live.Set {
	s := live.Out(mi.Block())
	for other := mi.Block().Last(); other != mi.Prev(); other = other.Prev() {
		s.StepBack(f.M, other)
	}
	return s
}

// scalarAddress puts the address of the stack byte at offset into r.
func scalarAddress(f *fn.Func, at *mir.Instr, r mir.Reg, offset int64) {
	base := f.FI.StackPointer
	if f.FI.Entry {
		f.Emit(at, isa.S_MOV_B32, mir.Def(r), mir.Imm(offset))
		return
	}
	perWave := !f.M.Has(subtarget.FlatScratchEnabled)
	if !perWave && offset == 0 {
		f.Emit(at, isa.S_MOV_B32, mir.Def(r), mir.Use(base))
		return
	}
	if used := liveBefore(f, at); used.Any(isa.Slots(isa.SCC)) {
		mir.Refuse(at)
	}
	if perWave {
		f.Emit(at, isa.S_LSHR_B32, mir.Def(r), mir.Use(base), mir.Imm(bits.TrailingZeros(uint(f.M.WaveSize()))))
		base = r
	}
	if offset != 0 {
		f.Emit(at, isa.S_ADD_I32, mir.Def(r), mir.Use(base), mir.Imm(offset))
	}
}

func vectorAddress(f *fn.Func, at *mir.Instr, r mir.Reg, offset int64) {
	switch sp := mir.Use(f.FI.StackPointer); {
	case f.FI.Entry:
		f.Emit(at, isa.V_MOV_B32_e32, mir.Def(r), mir.Imm(offset))
		return
	case f.M.Has(subtarget.FlatScratchEnabled):
		f.Emit(at, isa.V_MOV_B32_e32, mir.Def(r), sp)
	default:
		f.Emit(at, isa.V_LSHRREV_B32_e64, mir.Def(r), mir.Imm(bits.TrailingZeros(uint(f.M.WaveSize()))), sp)
	}
	if offset != 0 {
		f.Emit(at, isa.V_ADD_U32_e32, mir.Def(r), mir.Imm(offset), mir.Use(r))
	}
}

func replaceIndex(f *fn.Func, mi *mir.Instr, o *mir.Operand, offset int64) {
	info, total := f.I(mi), offset+f.ImmArg(mi, isa.Offset)
	base := mir.Use(f.FI.StackPointer)
	switch role := info.Operands[o.Index()].Role; {
	case mi.Op == isa.S_MOV_B32:
		scalarAddress(f, mi, mi.Reg(0), offset)
		mi.Erase()
	case mi.Op == isa.V_MOV_B32_e32:
		vectorAddress(f, mi, mi.Reg(0), offset)
		mi.Erase()
	case mi.Op == isa.S_ADD_I32 || mi.Op == isa.S_ADD_U32 || mi.Op == isa.V_ADD_U32_e32:
		indexedAddress(f, mi, o, offset)
	case info.Encoding == isa.MUBUF && role == isa.VAddr && total >= 0 && total <= f.M.MaxBufferOffset():
		f.Arg(mi, isa.Offset).Imm = total
		if !f.FI.Entry {
			f.Arg(mi, isa.SOffset).Set(base)
		}
		f.Convert(mi, info.WithAddressing(isa.AtOffset))
	case role == isa.SAddr && total >= 0 && total < 1<<(f.M.FlatOffsetBits()-1) &&
		(!f.FI.Entry || f.M.Has(subtarget.FlatScratchSTMode)):
		f.Arg(mi, isa.Offset).Imm = total
		if !f.FI.Entry {
			o.Set(base)
		} else {
			f.Convert(mi, info.WithoutScalarBase())
		}
	case role == isa.SAddr:
		if total >= 0 && total < 1<<(f.M.FlatOffsetBits()-1) {
			f.Arg(mi, isa.Offset).Imm, offset = total, 0
		}
		r := freeSGPRs(f, liveBefore(f, mi), 0, 1)
		scalarAddress(f, mi, r, offset)
		o.Set(mir.Use(r))
	default:
		mir.Refuse(mi)
	}
}

// indexedAddress handles the sum of a stack object's address, operand o, and an index.
func indexedAddress(f *fn.Func, mi *mir.Instr, o *mir.Operand, offset int64) {
	index, result := mi.Operand(3-o.Index()), mi.Reg(0)
	switch {
	case index.IsImm():
		scalarAddress(f, mi, result, offset+index.Imm)
		mi.Erase()
		return
	case f.FI.Entry:
	case !f.M.Has(subtarget.FlatScratchEnabled):
		mir.Refuse(mi)
	default:
		f.Emit(mi, mi.Op, mir.Def(result), mir.Use(f.FI.StackPointer), *index)
		index.SetReg(result)
	}
	o.Set(mir.Imm(offset))
	if offset == 0 {
		f.Replace(mi, op.COPY, mir.Def(result), *index)
	}
}
