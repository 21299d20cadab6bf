// Package hazard keeps apart the instructions that the hardware does not interlock, and tells newer processors how
// long to delay those that it does.
package hazard

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Reach is the greatest number of wait states that any rule asks for.
const Reach = 5

// A rule gives the wait states that must lie between two instructions.
type rule func(f *fn.Func, first, second *mir.Instr) int

func when(condition bool, states int) int {
	if condition {
		return states
	}
	return 0
}

// feeds reports whether first writes a register of the bank that second reads explicitly.
func feeds(f *fn.Func, first, second *mir.Instr, vector bool) bool {
	for i := range second.NumExplicit() {
		if o := second.Operand(i); o.IsUse() && isa.IsVector(o.Reg()) == vector && first.Writes(o.Reg()) {
			return true
		}
	}
	return false
}

func isLaneAccess(mi *mir.Instr) bool {
	return mi.Op == isa.V_READLANE_B32 || mi.Op == isa.V_WRITELANE_B32
}

func afterVALU(f *fn.Func, first, second *mir.Instr) int {
	info := f.I(second)
	return max(
		when(info.IsVMEM() && (feeds(f, first, second, false) || first.Writes(isa.EXEC)), 5),
		when(info.Encoding == isa.DPP && first.Writes(isa.EXEC), 5),
		when((second.Op == isa.V_DIV_FMAS_F32_e64 || second.Op == isa.V_DIV_FMAS_F64_e64) && first.Writes(isa.VCC), 4),
		when(isLaneAccess(second) && second.Operand(2).IsReg() && first.Writes(second.Reg(2)), 4),
	)
}

// forwarding covers gfx90a's and gfx942's results that are not ready for the next instruction.
func forwarding(f *fn.Func, first, second *mir.Instr) int {
	info := f.I(second)
	reads := feeds(f, first, second, true)
	overwrites := first.NumDefs() > 0 && isa.IsVector(first.Reg(0)) && second.Writes(first.Reg(0))
	dot := when(f.I(first).Has(isa.Dot) &&
		(first.Op != second.Op && (reads || overwrites) ||
			reads && (first.Writes(f.Arg(second, isa.Src0).Reg()) || first.Writes(f.Arg(second, isa.Src1).Reg()))), 3)
	if !f.M.Has(subtarget.GFX940Insts) || !info.Has(isa.VALU) {
		return dot
	}
	partial := f.I(first).HasOperand(isa.DstSel) && f.ImmArg(first, isa.DstSel) != isa.SelDword ||
		f.I(first).HasOperand(isa.OpSel) && f.ImmArg(first, isa.Src0Mods)&isa.ModDstOpSel != 0
	acrossLanes := second.Op == isa.V_READLANE_B32 || second.Op == isa.V_READFIRSTLANE_B32
	return max(dot,
		when(reads && (f.IsTrans(first) && !f.IsTrans(second) || acrossLanes) || partial && (reads || overwrites), 1),
		when(feeds(f, first, second, false) || second.Reads(isa.VCC) && first.Writes(isa.VCC), 2),
		when((acrossLanes || isLaneAccess(second)) && first.Writes(isa.EXEC), 4),
	)
}

// wideStore covers a store of more than 64 bits, which reads its data late.
func wideStore(f *fn.Func, first, second *mir.Instr) int {
	info, data := f.I(first), f.Arg(first, isa.VData)
	if data == nil || !info.IsVMEM() || info.Encoding == isa.MIMG || isa.Bits(data.Reg()) <= 64 ||
		!second.Writes(data.Reg()) {
		return 0
	}
	offset := f.Arg(first, isa.SOffset)
	return when(offset == nil || !offset.IsReg(), 1+when(f.M.Has(subtarget.GFX940Insts), 1))
}

func readsM0Early(f *fn.Func, mi *mir.Instr) bool {
	does := f.I(mi).Operation
	return f.I(mi).Encoding == isa.VINTRP || does == isa.MoveRelative && f.I(mi).Has(isa.SALU) ||
		does == isa.SendMessage ||
		does == isa.GlobalWaveSync || mi.Op == isa.S_TTRACEDATA || mi.Op == isa.DS_ORDERED_COUNT ||
		f.ImmArg(mi, isa.GDS) != 0
}

func gfx9(f *fn.Func, first, second *mir.Instr) int {
	a, b := f.I(first), f.I(second)
	states := when(b.Encoding == isa.DPP && feeds(f, first, second, true), 2)
	switch {
	case a.Has(isa.VALU) && f.M.Has(subtarget.GFX90AInsts):
		return max(states, afterVALU(f, first, second), forwarding(f, first, second))
	case a.Has(isa.VALU):
		return max(states, afterVALU(f, first, second))
	case a.Has(isa.SALU) && first.Writes(isa.M0):
		return when(readsM0Early(f, second), 1)
	case a.Encoding == isa.SOPK && f.I(first).Operation == isa.SetRegister:
		return when((f.I(second).Operation == isa.SetRegister || second.Op == isa.S_GETREG_B32) &&
			(f.ImmArg(first, isa.Imm)^f.ImmArg(second, isa.Imm))&63 == 0, 2)
	case b.Has(isa.VALU):
		return max(states, wideStore(f, first, second))
	}
	return states
}

func gfx10(f *fn.Func, first, second *mir.Instr) int {
	a, b := f.I(first), f.I(second)
	floatAtomic := second.Op == isa.S_DENORM_MODE && a.IsVMEM() && a.Has(isa.AtomicReturn|isa.AtomicNoReturn) &&
		a.Data.IsFloat()
	longImage := a.Image != nil && a.Image.Encoding == isa.ImageGFX10NSA && f.Size(first) >= 16 &&
		f.M.Has(subtarget.NSAToVMEMBug)
	return max(when(floatAtomic, 3),
		when(longImage && (b.Encoding == isa.MUBUF || b.Encoding == isa.MTBUF) && f.ImmArg(second, isa.Offset)&6 != 0,
			1))
}

func ruleFor(f *fn.Func, mi *mir.Instr) rule {
	switch {
	case f.M.Gen == subtarget.GFX9:
		return gfx9
	case f.M.Gen == subtarget.GFX10 && (mi.Op == isa.S_DENORM_MODE || f.I(mi).IsVMEM()):
		return gfx10
	}
	return nil
}

// Needed gives the wait states that mi still needs behind what has been issued: the latest first, nil for a cycle
// without an instruction.
func Needed(f *fn.Func, issued []*mir.Instr, mi *mir.Instr) int {
	states := when(breaksClause(f, issued, mi), 1)
	if check := ruleFor(f, mi); check != nil {
		for distance, first := range issued[:min(len(issued), Reach)] {
			if first != nil {
				states = max(states, check(f, first, mi)-distance)
			}
		}
	}
	return states
}

// breaksClause reports whether mi cannot join the loads just before it. They may be replayed together after a page
// fault, so none may overwrite what another reads.
func breaksClause(f *fn.Func, issued []*mir.Instr, mi *mir.Instr) bool {
	kind := func(mi *mir.Instr) int {
		return when(f.I(mi).Encoding == isa.SMEM, 1) + when(f.I(mi).IsVMEM() && f.M.Gen < subtarget.GFX10, 2)
	}
	if !f.M.Has(subtarget.XnackEnabled) || kind(mi) == 0 {
		return false
	}
	clause, writes := []*mir.Instr{mi}, false
	for _, other := range issued[:min(len(issued), Reach)] {
		if other == nil || kind(other) != kind(mi) {
			break
		}
		clause, writes = append(clause, other), writes || other.NumDefs() > 0
	}
	for _, a := range clause {
		for _, b := range clause {
			if writes && (mi.Is(target.MayStore) || a.NumDefs() > 0 && b.Reads(a.Reg(0))) {
				return true
			}
		}
	}
	return false
}

// neededOnAnyPath is Needed for every way in which control can reach the place behind prev in block b.
func neededOnAnyPath(f *fn.Func, b *mir.Block, prev *mir.Instr, issued []*mir.Instr, mi *mir.Instr, hops int) int {
	for ; prev != nil && len(issued) < Reach; prev = prev.Prev() {
		if !prev.Is(target.Meta) && prev.Op != op.INLINEASM {
			issued = append(issued, prev)
			issued = append(issued, make([]*mir.Instr, max(fn.WaitStates(prev)-1, 0))...)
		}
	}
	states := Needed(f, issued, mi)
	for _, pred := range b.Preds {
		if len(issued) < Reach && hops < len(f.Blocks) {
			states = max(states, neededOnAnyPath(f, pred, pred.Last(), issued, mi, hops+1))
		}
	}
	return states
}

// Resolve inserts the no-ops and waits that the hardware needs between instructions.
func Resolve(f *fn.Func) {
	issued := make([]*mir.Instr, 0, 2*Reach)
	for mi := range f.Instrs() {
		if mi.Is(target.Meta) {
			continue
		}
		workAround(f, mi)
		if ruleFor(f, mi) == nil && !f.M.Has(subtarget.XnackEnabled) {
			continue
		}
		if states := neededOnAnyPath(f, mi.Block(), mi.Prev(), issued, mi, 0); states > 0 {
			f.Emit(mi, isa.S_NOP, mir.Imm(states-1)).Flags = mi.Flags & mir.Bundled
		}
	}
}
