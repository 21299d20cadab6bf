// Package machineopt holds the optimisations of selected code that need no knowledge of a target.
package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func isRead(f *mir.Function, r mir.Reg, except *mir.Instr) bool {
	for o := range f.Uses(r) {
		if !o.Is(mir.Undef) && o.Parent() != except {
			return true
		}
	}
	return false
}

// RemoveDead deletes the instructions whose results nothing reads.
func RemoveDead(f *mir.Function) {
	reserved := live.Reserved(f)
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			needed := live.Out(b)
			for mi := range b.Backward() {
				dead := true
				for i := 0; dead && i < mi.Len(); i++ {
					if r := mi.Reg(i); mi.Operand(i).IsDef() && r.IsPhysical() {
						dead = !needed.Touches(r) && !reserved.Touches(r)
					} else if mi.Operand(i).IsDef() {
						dead = !isRead(f, r, mi)
					}
				}
				if dead && mi.IsPure() {
					mi.Erase()
					changed = len(f.Blocks) > 1
				} else {
					needed.StepBack(mi)
				}
			}
		}
	}
}

// gathers reports whether mi only moves lanes from its inputs to its result.
func gathers(mi *mir.Instr) bool {
	return mi.Op == op.COPY || mi.Op == op.REG_SEQUENCE || mi.Op == op.INSERT_SUBREG || mi.Op == op.PHI
}

// PropagateUndef deletes each IMPLICIT_DEF, marking its readers instead.
func PropagateUndef(f *mir.Function) {
	var work, toPhysical []*mir.Instr
	for mi := range f.Instrs() {
		if mi.Op == op.IMPLICIT_DEF && mi.Reg(0).IsVirtual() {
			work = append(work, mi)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		mi := work[0]
		if mi.Block() == nil {
			continue
		}
		for o := range f.Uses(mi.Reg(0)) {
			o.Flags |= mir.Undef
			user := o.Parent()
			defined := slices.ContainsFunc(user.Operands(), func(o mir.Operand) bool {
				return o.IsUse() && !o.Is(mir.Undef)
			})
			if gathers(user) && !defined && user.Reg(0).IsVirtual() {
				work = append(work, user)
			} else if user.Op == op.COPY && user.Reg(0).IsPhysical() {
				toPhysical = append(toPhysical, user)
			}
		}
		mi.Erase()
	}
	for _, mi := range toPhysical {
		passUndef(mi)
	}
}

// passUndef drops a copy of an undefined value to a physical register, and tells the next reader in the block instead.
func passUndef(copied *mir.Instr) {
	r := copied.Reg(0)
	for mi := copied.Next(); mi != nil && (mi.Reads(r) || !mi.Writes(r)); mi = mi.Next() {
		for i := range mi.Len() {
			if o := mi.Operand(i); o.IsUse() && o.Reg() == r {
				o.Flags |= mir.Undef
				copied.Erase()
				return
			}
		}
	}
}

// MarkDeadLanes marks the inputs of tuples and copies whose lanes nothing reads in the end as undef.
func MarkDeadLanes(f *mir.Function) {
	used := make([]uint32, f.NumRegs())
	// needs gives the lanes of an input's register that its instruction has use for.
	needs := func(mi *mir.Instr, i int) uint32 {
		o := mi.Operand(i)
		all := live.Lanes(f, o.Sub, live.NumLanes(f, o.Reg()))
		if !gathers(mi) || !mi.Reg(0).IsVirtual() {
			return all
		}
		lanes := used[mi.Reg(0).Index()]
		switch {
		case f.Class(mi.Reg(0)).Bank != f.Class(o.Reg()).Bank && lanes != 0 && mi.Op == op.COPY:
			return all
		case mi.Op == op.INSERT_SUBREG && i == 1:
			lanes &^= live.Lanes(f, mi.Operand(3).SubRegIndex(), 0)
		case mi.Op == op.INSERT_SUBREG || mi.Op == op.REG_SEQUENCE:
			lanes >>= live.FirstLane(f, mi.Operand(i+1).SubRegIndex())
		}
		return lanes << live.FirstLane(f, o.Sub) & all
	}
	each := func(visit func(o *mir.Operand, lanes uint32)) {
		for _, b := range slices.Backward(f.Blocks) {
			for mi := range b.Backward() {
				for i := range mi.Len() {
					if o := mi.Operand(i); o.Reg().IsVirtual() && !o.Is(mir.Define|mir.Undef) {
						visit(o, needs(mi, i))
					}
				}
			}
		}
	}
	for changed := true; changed; {
		changed = false
		each(func(o *mir.Operand, lanes uint32) {
			changed = changed || lanes&^used[o.Reg().Index()] != 0 && len(f.Blocks) > 1
			used[o.Reg().Index()] |= lanes
		})
	}
	each(func(o *mir.Operand, lanes uint32) {
		if lanes == 0 {
			o.Flags |= mir.Undef
		}
	})
}

// RemoveUnreachable deletes the blocks that the entry does not lead to, and numbers the others in order.
func RemoveUnreachable(f *mir.Function) {
	reached := f.PostOrder()
	for _, b := range slices.Clone(f.Blocks) {
		if len(reached) == len(f.Blocks) || slices.Contains(reached, b) {
			continue
		}
		for _, succ := range b.Succs {
			for phi := succ.First(); phi != nil && phi.Op == op.PHI; phi = phi.Next() {
				for i := phi.Len() - 1; i > 0; i -= 2 {
					if phi.Operand(i).Block() == b {
						phi.RemoveOperand(i)
						phi.RemoveOperand(i - 1)
					}
				}
			}
		}
		f.RemoveBlock(b)
	}
	for _, b := range f.Blocks {
		for phi := b.First(); len(b.Preds) == 1 && phi != nil && phi.Op == op.PHI; phi = b.First() {
			to, from := phi.Reg(0), phi.Operand(1)
			if from.Sub == 0 && !from.Is(mir.Undef) && f.Constrain(from.Reg(), f.Class(to)) {
				phi.Erase()
				f.ReplaceReg(to, from.Reg())
			} else {
				mir.At(b, b.FirstNonPhi()).Instr(op.COPY, mir.Def(to), *from)
				phi.Erase()
			}
		}
	}
	f.RenumberBlocks()
}
