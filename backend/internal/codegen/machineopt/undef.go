package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// gathers reports whether mi only moves lanes from its inputs to its result.
func gathers(mi *mir.Instr) bool {
	return mi.Op == op.COPY || mi.Op == op.REG_SEQUENCE || mi.Op == op.INSERT_SUBREG || mi.Op == op.PHI
}

// PropagateUndef deletes each IMPLICIT_DEF, marking its readers instead.
func PropagateUndef(f *mir.Function) {
	if !f.MayHave(op.IMPLICIT_DEF) {
		return
	}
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
	used := usedLanes(mir.Scratch[uint32](f, f.NumRegs()))
	passers := mir.Scratch[*mir.Instr](f, f.NumInstrs())[:0]
	for _, b := range slices.Backward(f.Blocks) {
		for mi := range b.Backward() {
			if gathers(mi) && mi.Reg(0).IsVirtual() {
				passers = append(passers, mi)
				used.passOn(mi, nil)
				continue
			}
			operands := mi.Operands()
			for i := range operands {
				if o := &operands[i]; readsVirtual(o) {
					used[o.Reg().Index()] |= live.Lanes(f, o.Sub, live.MaxLanes)
				}
			}
		}
	}
	if len(f.Blocks) > 1 {
		used.settle(f, passers)
	}
	for _, mi := range passers {
		for i := range mi.Len() {
			if o := mi.Operand(i); readsVirtual(o) && used.needs(mi, i) == 0 {
				o.Flags |= mir.Undef
			}
		}
	}
}

func readsVirtual(o *mir.Operand) bool { return o.Reg().IsVirtual() && !o.Is(mir.Define|mir.Undef) }

// usedLanes has, for each register, the lanes that something has use for. It may have more than the register does.
type usedLanes []uint32

// settle passes the lanes on along the edges that lead upwards in the layout, which one walk from the end misses.
func (used usedLanes) settle(f *mir.Function, passers []*mir.Instr) {
	todo := slices.Clone(passers)
	again := func(r mir.Reg) {
		for o := range f.Mentions(r) {
			if !o.IsDef() {
				break
			}
			if gathers(o.Parent()) && o.Parent().Reg(0) == r {
				todo = append(todo, o.Parent())
			}
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		used.passOn(todo[0], again)
	}
}

// passOn adds what an instruction that gathers needs of its inputs. It tells news, if set, of each that gains a lane.
func (used usedLanes) passOn(mi *mir.Instr, news func(mir.Reg)) {
	for i := range mi.Len() {
		o := mi.Operand(i)
		if !readsVirtual(o) {
			continue
		}
		gained := used.needs(mi, i) &^ used[o.Reg().Index()]
		used[o.Reg().Index()] |= gained
		if gained != 0 && news != nil {
			news(o.Reg())
		}
	}
}

// needs gives the lanes of an input's register that an instruction which gathers has use for.
func (used usedLanes) needs(mi *mir.Instr, i int) uint32 {
	f, o := mi.Func(), mi.Operand(i)
	to, from := f.Class(mi.Reg(0)), f.Class(o.Reg())
	all := live.Lanes(f, o.Sub, live.LanesIn(f, from.Bits))
	lanes := used[mi.Reg(0).Index()] & live.Lanes(f, 0, live.LanesIn(f, to.Bits))
	switch {
	case to.Bank != from.Bank && lanes != 0 && mi.Op == op.COPY:
		return all
	case mi.Op == op.INSERT_SUBREG && i == 1:
		lanes &^= live.Lanes(f, mi.Operand(3).SubRegIndex(), 0)
	case mi.Op == op.INSERT_SUBREG || mi.Op == op.REG_SEQUENCE:
		lanes >>= live.FirstLane(f, mi.Operand(i+1).SubRegIndex())
	}
	return lanes << live.FirstLane(f, o.Sub) & all
}
