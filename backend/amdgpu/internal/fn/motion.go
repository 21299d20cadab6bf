package fn

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// IsBlockProlog reports whether mi restores the exec mask on entry to a block, so that nothing may go before it.
func (f *Func) IsBlockProlog(mi *mir.Instr) bool {
	return !mi.Is(target.Terminator) && mi.Op != op.COPY && mi.Writes(isa.EXEC)
}

// ExecMayChange reports whether the exec mask may differ between an instruction and a later one.
func (f *Func) ExecMayChange(from, to *mir.Instr) bool {
	const maxScan = 20
	if from.Block() != to.Block() {
		return true
	}
	mi := from.Next()
	for n := 0; mi != to; n++ {
		if mi == nil || n >= maxScan || mi.Writes(isa.EXEC) {
			return true
		}
		mi = mi.Next()
	}
	return false
}

// LiveAfter reports whether the value of a physical register behind mi may still be read.
func LiveAfter(mi *mir.Instr, r mir.Reg) bool {
	for next := mi.Next(); next != nil; next = next.Next() {
		if next.Reads(r) {
			return true
		}
		if def := next.DefOf(r); def != nil && isa.Contains(def.Reg(), r) {
			return false
		}
	}
	for _, succ := range mi.Block().Succs {
		for _, in := range succ.LiveIns {
			if isa.Overlap(in.Reg, r) {
				return true
			}
		}
	}
	return false
}

// Ignorable reports whether an input is the exec mask of a vector instruction whose result does not depend on it.
func (f *Func) Ignorable(o *mir.Operand) bool {
	mi := o.Parent()
	info := f.I(mi)
	return o.Reg() == isa.EXEC && o.Is(mir.Implicit) && info.Has(isa.VALU) && mi.Op != isa.V_READFIRSTLANE_B32 &&
		(!info.Has(isa.Compare) || f.maskedByExec(mi.Reg(0)))
}

func (f *Func) maskedByExec(r mir.Reg) bool {
	for o := range f.Uses(r) {
		code := o.Parent().Op
		saves := code == isa.S_AND_SAVEEXEC_B32 || code == isa.S_AND_SAVEEXEC_B64
		if !saves && (code != isa.S_AND_B32 && code != isa.S_AND_B64 || !o.Parent().Reads(isa.EXEC)) {
			return false
		}
	}
	return r.IsVirtual()
}

// IsCheap reports whether mi moves a constant, which costs no more than a copy.
func (f *Func) IsCheap(mi *mir.Instr) bool {
	return f.I(mi).Has(isa.MoveImm) && mi.Is(target.Rematerializable) && !mi.Operand(1).IsReg()
}

// IsInvariantLoad reports whether mi only reads memory that nothing writes.
func (*Func) IsInvariantLoad(mi *mir.Instr) bool { return IsInvariantLoad(mi) }

// ChangesLanes reports whether mi writes the exec mask.
func (*Func) ChangesLanes(mi *mir.Instr) bool { return mi.Writes(isa.EXEC) }

// HasLanes reports whether r is a vector register.
func (f *Func) HasLanes(r mir.Reg) bool { return r != isa.SCC && !f.IsSGPR(r) }

// NeedsLanes reports whether mi does harm, or reads what was never written, if it runs with no lane switched on.
func (f *Func) NeedsLanes(mi *mir.Instr) bool {
	switch info := f.I(mi); mi.Op {
	case isa.V_READFIRSTLANE_B32, isa.V_READLANE_B32, isa.V_WRITELANE_B32, op.INLINEASM, isa.S_TRAP, isa.S_BARRIER:
		return true
	default:
		return mi.Is(target.Return|target.Call) || info.Operation == isa.SendMessage || info.Encoding == isa.Export ||
			f.AlwaysUsesGDS(mi) || mi.Writes(isa.Mode) || info.Encoding == isa.SMEM && mi.Is(target.MayStore)
	}
}

// SplitBefore moves mi, and all behind it, to a new block that follows its own.
func (f *Func) SplitBefore(mi *mir.Instr) *mir.Block {
	b := mi.Block()
	rest := f.NewBlock(b)
	rest.IR = b.IR
	rest.TakeTail(mi)
	rest.TakeSuccs(b)
	b.AddSucc(rest, mir.Certain)
	return rest
}

// IsFreeNearby reports whether a short look around mi shows that a physical register holds nothing there.
func IsFreeNearby(mi *mir.Instr, r mir.Reg) bool {
	const window = 16
	next := mi
	for n := 0; n < window && next != nil && !next.Reads(r) && !next.Writes(r); n++ {
		next = next.Next()
	}
	if next == nil || next.Reads(r) || next.Writes(r) {
		return !LiveAfter(mi, r)
	}
	prev := mi.Prev()
	for n := 1; n < window && prev != nil && !prev.Reads(r) && !prev.Writes(r); n++ {
		prev = prev.Prev()
	}
	reachesTop := prev == nil || prev.Prev() == nil && !prev.Reads(r) && !prev.Writes(r)
	return (reachesTop || prev.DefOf(r) != nil && prev.DefOf(r).Is(mir.Dead)) && !LiveAfter(mi, r)
}

// CanSplitEdges reports whether a block ends in nothing but branches that all lanes take together.
func (*Func) CanSplitEdges(b *mir.Block) bool {
	for mi := b.FirstTerminator(); mi != nil; mi = mi.Next() {
		switch mi.Op {
		case isa.S_BRANCH, isa.S_CBRANCH_SCC0, isa.S_CBRANCH_SCC1, isa.S_CBRANCH_VCCZ, isa.S_CBRANCH_VCCNZ:
		default:
			return false
		}
	}
	return true
}

// SplitEdge puts a new block on an edge, and in the layout behind the block where that starts.
func (f *Func) SplitEdge(from, to *mir.Block) *mir.Block {
	f.spellOutJump(from)
	middle := f.NewBlock(from)
	f.Redirect(from, to, middle)
	middle.AddSucc(to, mir.Certain)
	middle.LiveIns = slices.Clone(to.LiveIns)
	to.RenamePhiSource(from, middle)
	f.EmitAt(middle, nil, isa.S_BRANCH, mir.Label(to))
	return middle
}

// Redirect lets the branches of a block that lead to old lead to another.
func (f *Func) Redirect(from, old, to *mir.Block) {
	f.spellOutJump(from)
	for mi := from.FirstTerminator(); mi != nil; mi = mi.Next() {
		if mi.Operand(0).Block() == old {
			mi.Operand(0).Set(mir.Label(to))
		}
	}
	from.ReplaceSucc(old, to)
}

func (f *Func) spellOutJump(b *mir.Block) {
	if last := b.Last(); last == nil || !last.Is(target.Barrier) {
		f.EmitAt(b, nil, isa.S_BRANCH, mir.Label(b.LayoutNext()))
	}
}
