package expand

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func copyRegister(f *fn.Func, at *mir.Instr, to, from mir.Reg) {
	wide := isa.Bits(to) == 64 || isa.Bits(from) == 64
	switch {
	case to == isa.SCC && f.IsSGPR(from):
		f.Emit(at, pick(wide, isa.S_CMP_LG_U64, isa.S_CMP_LG_U32), mir.Use(from), mir.Imm(0))
		return
	case from == isa.SCC && f.IsSGPR(to):
		f.Emit(at, pick(wide, isa.S_CSELECT_B64, isa.S_CSELECT_B32), mir.Def(to), mir.Imm(1), mir.Imm(0))
		return
	case f.M.RealTrue16() && f.IsVGPR(to) && min(isa.Bits(to), isa.Bits(from)) == 16 && !wide:
		copyHalf(f, at, to, from)
		return
	case isa.Bits(to) != isa.Bits(from) && at.Operand(0).Is(mir.Dead):
		return // the unused carry of a wave32 product, which selection puts in a pair of VGPRs
	case isa.Bits(to) != isa.Bits(from) || from == isa.SCC || f.IsSGPR(to) && !f.IsSGPR(from):
		mir.Refuse(at)
	}
	dst, n := isa.Slots(to)
	src, _ := isa.Slots(from)
	accumulates := f.IsAGPR(to) || f.IsAGPR(from)
	pairs := dst%2 == 0 && src%2 == 0 && (f.IsSGPR(to) || n%2 == 0 && f.M.Has(subtarget.PkMovB32) && !accumulates)
	pieces := make([][2]int, 0, 8)
	for i := 0; i < n; i++ {
		pieces = append(pieces, [2]int{i, 1})
		if pairs && i+1 < n {
			pieces[len(pieces)-1][1]++
			i++
		}
	}
	// The pieces go in the order in which none overwrites a later one's source.
	_, toNumber := isa.Locate(to)
	_, fromNumber := isa.Locate(from)
	for i := range pieces {
		piece := pieces[i]
		if toNumber > fromNumber && (n > 2 || !f.IsSGPR(to) || isa.Overlap(to, from)) {
			piece = pieces[len(pieces)-1-i]
		}
		move := movePiece(f, at, isa.AtSlot(dst+piece[0], piece[1]), isa.AtSlot(src+piece[0], piece[1]))
		if len(pieces) > 1 && i == 0 {
			move.Add(mir.Def(to).With(mir.Implicit))
		}
		if len(pieces) > 1 {
			move.Add(mir.Use(from).With(mir.Implicit))
		}
	}
}

func movePiece(f *fn.Func, at *mir.Instr, to, from mir.Reg) *mir.Instr {
	wide := isa.Bits(to) == 64
	source := mir.Use(from).With(mir.Undef & at.Operand(1).Flags)
	switch {
	case f.IsAGPR(to):
		return moveToAccumulator(f, at, to, source)
	case f.IsAGPR(from):
		return f.Emit(at, isa.V_ACCVGPR_READ_B32_e64, mir.Def(to), source)
	case f.IsSGPR(to):
		return f.Emit(at, pick(wide, isa.S_MOV_B64, isa.S_MOV_B32), mir.Def(to), source)
	case wide && !f.M.Has(subtarget.MovB64):
		return packedMove(f, at, to, source, isa.ModOpSel0|isa.ModOpSel1)
	}
	return f.Emit(at, pick(wide, isa.V_MOV_B64_e32, isa.V_MOV_B32_e32), mir.Def(to), source)
}

// moveToAccumulator writes an AGPR. GFX908 can do so only from a VGPR.
func moveToAccumulator(f *fn.Func, at *mir.Instr, to mir.Reg, source mir.Operand) *mir.Instr {
	switch from := source.Reg(); {
	case f.IsVGPR(from):
	case !f.M.Has(subtarget.GFX90AInsts) && constantWrite(at, from) != nil:
		source = *constantWrite(at, from).Operand(1)
	case !f.M.Has(subtarget.GFX90AInsts):
		between := spareVGPR(f)
		movePiece(f, at, between, from)
		source = mir.Use(between)
	case f.IsAGPR(from):
		return f.Emit(at, isa.V_ACCVGPR_MOV_B32, mir.Def(to), source)
	}
	return f.Emit(at, isa.V_ACCVGPR_WRITE_B32_e64, mir.Def(to), source)
}

// constantWrite gives the write of a constant that an accumulator has had shortly before an instruction, or nil.
func constantWrite(at *mir.Instr, r mir.Reg) *mir.Instr {
	const window = 128
	mi := at.Prev()
	for n := 0; mi != nil && n < window && !mi.Writes(r) && !mi.Is(target.Call); n++ {
		mi = mi.Prev()
	}
	if mi != nil && mi.Op == isa.V_ACCVGPR_WRITE_B32_e64 && mi.Reg(0) == r && mi.Operand(1).IsImm() {
		return mi
	}
	return nil
}

// spareVGPR gives a register for a value on its way to an accumulator: the lowest that the function has no use for.
func spareVGPR(f *fn.Func) mir.Reg {
	if f.FI.SpareVGPR == target.NoReg {
		named := f.NamedRegisters()
		_, limit := f.MaxRegisters()
		for _, in := range f.Blocks[0].LiveIns {
			named.Add(isa.Slots(in.Reg))
		}
		for n := limit - 1; n >= 0; n-- {
			if r := isa.VGPR(n, 1); !named.Any(isa.Slots(r)) && !f.MustPreserve(r) {
				f.FI.SpareVGPR = r
			}
		}
	}
	if f.FI.SpareVGPR == target.NoReg {
		mir.Refusef("a copy into an accumulator of gfx908 while all vector registers are in use")
	}
	return f.FI.SpareVGPR
}

func packedMove(f *fn.Func, at *mir.Instr, to mir.Reg, from mir.Operand, highMods int) *mir.Instr {
	zero := mir.Imm(0)
	return f.Emit(at, isa.V_PK_MOV_B32, mir.Def(to), mir.Imm(isa.ModOpSel1), from, mir.Imm(highMods), from, zero, zero,
		zero, zero, zero)
}

func move64(f *fn.Func, mi *mir.Instr) {
	to, from := mi.Reg(0), *mi.Operand(1)
	scalar := f.IsSGPR(to)
	fits := f.M.IsInline(from.Imm(), isa.I64) || from.Imm() == int64(uint32(from.Imm()))
	low, high := fn.PartOfImm(from.Imm(), isa.Sub0), fn.PartOfImm(from.Imm(), isa.Sub1)
	switch {
	case !scalar && f.M.Has(subtarget.MovB64) && (from.IsReg() || fits):
		f.Emit(mi, isa.V_MOV_B64_e32, mir.Def(to), from)
	case from.IsReg() && f.M.Has(subtarget.PkMovB32):
		packedMove(f, mi, to, from, isa.ModOpSel0|isa.ModOpSel1)
	case from.IsReg() && !isa.Overlap(to, from.Reg()):
		for half := range 2 {
			movePiece(f, mi, isa.Dword(to, half), isa.Dword(from.Reg(), half)).Add(mir.Def(to).With(mir.Implicit))
		}
	case from.IsReg():
		copyRegister(f, mi, to, from.Reg())
	case scalar && fits:
		f.Emit(mi, isa.S_MOV_B64, mir.Def(to), from)
	case !scalar && f.M.Has(subtarget.PkMovB32) && low == high && f.M.IsInline(low, isa.I32):
		packedMove(f, mi, to, mir.Imm(low), isa.ModOpSel1)
	default:
		for half, v := range [...]int64{low, high} {
			f.Emit(mi, pick(scalar, isa.S_MOV_B32, isa.V_MOV_B32_e32), mir.Def(isa.Dword(to, half)), mir.Imm(v)).
				Add(mir.Def(to).With(mir.Implicit))
		}
	}
}
