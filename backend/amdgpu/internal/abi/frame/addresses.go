package frame

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// resolver replaces the frame indices of one instruction.
type resolver struct {
	*fn.Func
	mi *mir.Instr
	// busy holds the registers that are live before mi.
	busy *live.Set
	// base is the register that the object's offset counts from; NoReg in an entry point.
	base mir.Reg
}

func replaceIndices(f *fn.Func) {
	if len(f.Frame.Objects)+len(f.Frame.Fixed) == 0 {
		return
	}
	pointer := f.FI.StackPointer
	if hasFramePointer(f) {
		pointer = f.FI.FrameOffset
	}
	for _, b := range f.Blocks {
		busy := live.Out(b)
		for mi := range b.Backward() {
			busy.StepBack(mi)
			i := slices.IndexFunc(mi.Operands(), func(o mir.Operand) bool { return o.Kind == mir.KindFrameIndex })
			if i < 0 {
				continue
			}
			r, index := resolver{Func: f, mi: mi, busy: &busy, base: pointer}, int(mi.Imm(i))
			if f.FI.Chain || f.FI.Entry && !needsFramePointer(f) {
				r.base = target.NoReg
			} else if index < 0 && isRealigned(f) {
				r.base = f.FI.BasePointer
			}
			r.replace(mi.Operand(i), f.Frame.Object(index).Offset)
		}
	}
}

func (r resolver) replace(o *mir.Operand, offset int64) {
	mi, info := r.mi, r.I(r.mi)
	if r.FI.Entry && info.Encoding != isa.MUBUF && r.laneShift() != 0 {
		r.base = target.NoReg // the frame starts at zero
	}
	switch role := info.Operands[o.Index()].Role; {
	case mi.Op == isa.S_MOV_B32 && r.takesDetour(offset):
		r.busy.Add(isa.Slots(mi.Reg(0)))
		address := r.spare()
		r.busy.Remove(isa.Slots(mi.Reg(0)))
		r.scalarAddress(address, offset)
		o.Set(mir.Use(address))
	case mi.Op == isa.S_MOV_B32:
		r.scalarAddress(mi.Reg(0), offset)
		mi.Erase()
	case mi.Op == isa.V_MOV_B32_e32:
		r.vectorAddress(mi.Reg(0), offset)
		mi.Erase()
	case mi.Op == isa.S_ADD_I32 || mi.Op == isa.S_ADD_U32 || mi.Op == isa.V_ADD_U32_e32:
		r.indexedAddress(o, offset)
	case info.Encoding == isa.MUBUF && role == isa.VAddr:
		r.bufferAccess(offset + r.ImmArg(mi, isa.Offset))
	case role == isa.SAddr:
		r.scratchAccess(o, offset)
	default:
		mir.Refuse(mi)
	}
}

// takesDetour reports whether an address goes through a spare register, as llc's do until copies are propagated.
func (r resolver) takesDetour(offset int64) bool {
	if r.Optimizes() || offset == 0 || r.base == target.NoReg || r.laneShift() != 0 {
		return false
	}
	busy := *r.busy
	busy.Add(isa.Slots(r.mi.Reg(0)))
	return findSGPRs(r.Func, busy, 0, 1) != target.NoReg
}

func (r resolver) spare() mir.Reg { return freeSGPRs(r.Func, *r.busy, 0, 1) }

func (r resolver) bufferAccess(offset int64) {
	base := r.base
	if offset < 0 || offset > reach(r.Func) {
		base = r.spare()
		r.add(base, r.base, perWave(r.Func, offset))
		offset = 0
	}
	r.Arg(r.mi, isa.Offset).SetImm(offset)
	if base != target.NoReg {
		r.Arg(r.mi, isa.SOffset).Set(mir.Use(base))
	}
	r.Become(r.mi, r.I(r.mi).WithAddressing(isa.AtOffset))
}

func (r resolver) scratchAccess(o *mir.Operand, offset int64) {
	if total := offset + r.ImmArg(r.mi, isa.Offset); total >= 0 && total <= reach(r.Func) {
		r.Arg(r.mi, isa.Offset).SetImm(total)
		offset = 0
	}
	switch {
	case offset == 0 && r.base != target.NoReg:
		o.Set(mir.Use(r.base))
	case offset == 0 && r.M.Has(subtarget.FlatScratchSTMode):
		r.Convert(r.mi, r.I(r.mi).WithoutScalarBase())
	default:
		address := r.spare()
		r.add(address, r.base, offset)
		o.Set(mir.Use(address))
	}
}

// add computes dst = base + offset, for an even base or none, and leaves scc alone if that is live.
func (r resolver) add(dst, base mir.Reg, offset int64) {
	switch {
	case base == target.NoReg:
		r.Emit(r.mi, isa.S_MOV_B32, mir.Def(dst), mir.Imm(offset))
	case offset == 0 && dst == base:
	case offset == 0:
		r.Emit(r.mi, isa.S_MOV_B32, mir.Def(dst), mir.Use(base))
	case !r.busy.Any(isa.Slots(isa.SCC)):
		r.Emit(r.mi, isa.S_ADD_I32, mir.Def(dst), mir.Use(base), mir.Imm(offset))
	default:
		// The carry puts scc into the lowest bit, from where it is taken back.
		setBit := isa.S_BITSET0_B32
		if offset%2 != 0 {
			setBit = isa.S_BITSET1_B32
		}
		r.Emit(r.mi, isa.S_ADDC_U32, mir.Def(dst), mir.Use(base), mir.Imm(offset&^1))
		r.Emit(r.mi, isa.S_BITCMP1_B32, mir.Use(dst), mir.Imm(0))
		r.Emit(r.mi, setBit, mir.Def(dst), mir.Imm(0), mir.Use(dst))
	}
}

func (r resolver) laneShift() int { return bits.TrailingZeros64(uint64(perWave(r.Func, 1))) }

// scalarAddress puts the address of the stack byte at offset into dst.
func (r resolver) scalarAddress(dst mir.Reg, offset int64) {
	switch shift := r.laneShift(); {
	case r.base == target.NoReg || shift == 0:
		r.add(dst, r.base, offset)
		return
	case !r.busy.Any(isa.Slots(isa.SCC)):
		r.Emit(r.mi, isa.S_LSHR_B32, mir.Def(dst), mir.Use(r.base), mir.Imm(shift))
	default:
		keep := r.keepSCC(dst)
		r.Emit(r.mi, isa.S_LSHR_B32, mir.Def(dst), mir.Use(r.base), mir.Imm(shift))
		r.Emit(r.mi, isa.S_CMP_LG_U32, mir.Use(keep), mir.Imm(0))
	}
	r.add(dst, dst, offset)
}

// keepSCC copies scc to a free register other than dst.
func (r resolver) keepSCC(dst mir.Reg) mir.Reg {
	busy := *r.busy
	busy.Add(isa.Slots(dst))
	keep := freeSGPRs(r.Func, busy, 0, 1)
	r.Emit(r.mi, isa.S_CSELECT_B32, mir.Def(keep), mir.Imm(1), mir.Imm(0))
	return keep
}

func (r resolver) vectorAddress(dst mir.Reg, offset int64) {
	switch shift := r.laneShift(); {
	case r.base == target.NoReg:
		r.Emit(r.mi, isa.V_MOV_B32_e32, mir.Def(dst), mir.Imm(offset))
		return
	case !r.M.Available(isa.V_ADD_U32_e32) && offset != 0, shift == 0 && offset != 0 && r.hasSpare():
		// Before GFX9 a vector addition would need a place for its carry.
		address := r.spare()
		r.scalarAddress(address, offset)
		r.Emit(r.mi, isa.V_MOV_B32_e32, mir.Def(dst), mir.Use(address))
		return
	case shift == 0:
		r.Emit(r.mi, isa.V_MOV_B32_e32, mir.Def(dst), mir.Use(r.base))
	default:
		r.Emit(r.mi, isa.V_LSHRREV_B32_e64, mir.Def(dst), mir.Imm(shift), mir.Use(r.base))
	}
	if offset != 0 {
		r.Emit(r.mi, isa.V_ADD_U32_e32, mir.Def(dst), mir.Imm(offset), mir.Use(dst))
	}
}

func (r resolver) hasSpare() bool { return findSGPRs(r.Func, *r.busy, 0, 1) != target.NoReg }

// indexedAddress handles the sum of a stack object's address, operand o, and an index.
func (r resolver) indexedAddress(o *mir.Operand, offset int64) {
	index, result := r.mi.Operand(3-o.Index()), r.mi.Reg(0)
	switch {
	case index.IsImm():
		r.scalarAddress(result, offset+index.Imm())
		r.mi.Erase()
		return
	case r.FI.OwnsStack(): // whose frame starts at zero
	case r.laneShift() != 0:
		mir.Refuse(r.mi)
	default:
		r.Emit(r.mi, r.mi.Op, mir.Def(result), mir.Use(r.base), *index)
		index.SetReg(result)
	}
	o.Set(mir.Imm(offset))
	if offset == 0 {
		r.Replace(r.mi, op.COPY, mir.Def(result), *index)
	}
}
