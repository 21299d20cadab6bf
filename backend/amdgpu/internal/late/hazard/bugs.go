package hazard

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// follows reports whether, on some path to mi, an instruction that is a cause comes with no cure since.
func follows(mi *mir.Instr, cause, cure func(*mir.Instr) bool) bool {
	var visited map[*mir.Block]bool
	var search func(b *mir.Block, from *mir.Instr) bool
	search = func(b *mir.Block, from *mir.Instr) bool {
		for ; from != nil; from = from.Prev() {
			if cause(from) {
				return true
			} else if cure(from) {
				return false
			}
		}
		for _, pred := range b.Preds {
			if visited == nil {
				visited = map[*mir.Block]bool{}
			}
			if seen := visited[pred]; !seen {
				visited[pred] = true
				if search(pred, pred.Last()) {
					return true
				}
			}
		}
		return false
	}
	return search(mi.Block(), mi.Prev())
}

func readsResult(reader, writer *mir.Instr) bool {
	for i := range writer.NumDefs() {
		if reader.Reads(writer.Reg(i)) {
			return true
		}
	}
	return false
}

// The operands of s_waitcnt_depctr that wait for one thing.
const (
	waitVectorSources = 0xffe3
	waitSALUWrites    = 0xfffe
	waitVALUVCC       = 0xfffd
	waitVALUSGPRs     = 0xf1ff
)

// workAround inserts what mi needs on the processors that have a flaw which waiting alone does not avoid.
func workAround(f *fn.Func, mi *mir.Instr) {
	if f.I(mi).Operation == isa.PermuteLanes && f.M.Has(subtarget.VcmpxPermlaneHazard) {
		permuteAfterCompare(f, mi)
	}
	switch info := f.I(mi); {
	case (info.Has(isa.SALU) || info.Encoding == isa.SMEM) && info.Defs > 0 &&
		f.M.Has(subtarget.VMEMToScalarWriteHazard):
		overwrittenAddress(f, mi)
	case info.Has(isa.VALU) && f.M.Has(subtarget.SMEMToVectorWriteHazard):
		overwrittenScalarAddress(f, mi)
	case info.Has(isa.Matrix) && f.M.Gen >= subtarget.GFX11:
		chainedMatrices(f, mi)
	case (info.IsVMEM() || info.Encoding == isa.DS) && len(f.Blocks) > 1 && f.M.Has(subtarget.LDSBranchVMEMWARHazard):
		memoriesAcrossBranch(f, mi)
	case info.Cost == isa.CostVALU64 && f.M.Has(subtarget.GFX90AInsts) && !f.M.Has(subtarget.GFX940Insts) &&
		info.HasOperand(isa.Src1):
		// A 64-bit shift misreads an amount that is in the last register of the wave's allocation.
		if amount := f.Arg(mi, isa.Src0).Reg(); f.IsVGPR(amount) && isa.Bits(amount) == 32 {
			named := f.NamedRegisters()
			if slot, _ := isa.Slots(amount); slot%8 == 7 && !named.Any(slot+1, 1) {
				mir.Refuse(mi)
			}
		}
	}
}

func overwrittenAddress(f *fn.Func, mi *mir.Instr) {
	if follows(mi, func(other *mir.Instr) bool {
		return (f.I(other).IsVMEM() || f.I(other).Encoding == isa.DS) && readsResult(other, mi)
	}, func(other *mir.Instr) bool {
		return f.I(other).Has(isa.VALU) || other.Op == isa.S_WAITCNT && other.Imm(0) == 0 ||
			other.Op == isa.S_WAITCNT_DEPCTR && other.Imm(0)&^waitVectorSources == 0
	}) {
		f.Emit(mi, isa.S_WAITCNT_DEPCTR, mir.Imm(waitVectorSources))
	}
}

func overwrittenScalarAddress(f *fn.Func, mi *mir.Instr) {
	for i := range mi.Len() {
		o := mi.Operand(i)
		if o.IsDef() && f.IsSGPR(o.Reg()) && follows(mi, func(other *mir.Instr) bool {
			return f.I(other).Encoding == isa.SMEM && other.Reads(o.Reg())
		}, func(other *mir.Instr) bool {
			if other.Op == isa.S_WAITCNT {
				return f.M.DecodeWait(other.Imm(0))[2] == 0
			}
			return f.I(other).Has(isa.SALU) && f.I(other).Encoding != isa.SOPP && other.Op != isa.S_WAITCNT_VSCNT &&
				!other.Is(target.Meta)
		}) {
			f.Emit(mi, isa.S_MOV_B32, mir.Def(isa.Null), mir.Imm(0))
		}
	}
}

func chainedMatrices(f *fn.Func, mi *mir.Instr) {
	if follows(mi, func(other *mir.Instr) bool {
		if !f.I(other).Has(isa.Matrix) {
			return false
		}
		index := f.I(mi).HasOperand(isa.Old) && other.Writes(f.Arg(mi, isa.Src2).Reg())
		return index || other.Writes(f.Arg(mi, isa.Src0).Reg()) || other.Writes(f.Arg(mi, isa.Src1).Reg())
	}, func(other *mir.Instr) bool { return f.I(other).Has(isa.VALU) }) {
		f.Emit(mi, isa.V_NOP_e32)
	}
}

// memoriesAcrossBranch separates an access to LDS from one to vector memory when only a branch lies between them.
func memoriesAcrossBranch(f *fn.Func, mi *mir.Instr) {
	kind := func(mi *mir.Instr) int {
		return when(f.I(mi).Encoding == isa.DS, 1) + when(f.I(mi).IsVMEM() && f.I(mi).Encoding != isa.Flat, 2)
	}
	drains := func(mi *mir.Instr) bool { return mi.Op == isa.S_WAITCNT_VSCNT && mi.Imm(1) == 0 }
	own := kind(mi)
	if own != 0 && follows(mi, func(branch *mir.Instr) bool {
		return branch.Is(target.Branch) && follows(branch,
			func(other *mir.Instr) bool { return kind(other) == 3-own },
			func(other *mir.Instr) bool { return kind(other) == own || drains(other) })
	}, func(other *mir.Instr) bool { return kind(other) != 0 || drains(other) }) {
		f.Emit(mi, isa.S_WAITCNT_VSCNT, mir.Use(isa.Null).With(mir.Undef), mir.Imm(0))
	}
}

// permuteAfterCompare keeps a lane permutation from directly following a comparison that writes the exec mask.
func permuteAfterCompare(f *fn.Func, mi *mir.Instr) {
	if follows(mi, func(other *mir.Instr) bool { return f.I(other).Has(isa.VALU) && other.Writes(isa.EXEC) },
		func(other *mir.Instr) bool { return f.I(other).Has(isa.VALU) && other.Op != isa.V_NOP_e32 }) {
		source := f.Arg(mi, isa.Src0)
		f.Emit(mi, isa.V_MOV_B32_e32, mir.Def(source.Reg()), fn.Source(source))
	}
}
