package regalloc

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A run is the operands of one instruction that is shorter if their registers follow one another.
type run []*candidate

// gatherRuns moves the registers of each run next to one another, if there is room and no other run is torn by that.
func (a *allocator) gatherRuns() {
	runs := a.t.Runs()
	if len(runs) == 0 {
		return
	}
	var scattered []run
	// whole lists, for each register, the runs of it that are in one piece.
	whole := map[*candidate][]run{}
	keep := func(r run) {
		for _, c := range r {
			whole[c] = append(whole[c], r)
		}
	}
	for _, operands := range runs {
		switch r := a.runOf(operands); {
		case r == nil:
		case a.isWhole(r):
			keep(r)
		default:
			scattered = append(scattered, r)
		}
	}
	tearsOthers := func(c *candidate) bool {
		return slices.ContainsFunc(whole[c], func(other run) bool { return !a.isWhole(other) })
	}
	for _, r := range scattered {
		if !a.isWhole(r) {
			a.gather(r, func() bool { return !slices.ContainsFunc(r, tearsOthers) })
		}
		if a.isWhole(r) {
			keep(r)
		}
	}
}

// runOf gives nil unless the operands are different registers of 32 bits, which are all free to move.
func (a *allocator) runOf(operands []mir.Operand) (r run) {
	for i := range operands {
		o := &operands[i]
		if !o.Reg().IsVirtual() || o.Sub != 0 {
			return nil
		}
		c := a.candidate(o.Reg())
		if a.f.Class(c.reg).Bits != 32 || slices.Contains(r, c) || a.savesCopy(c) {
			return nil
		}
		r = append(r, c)
	}
	return r
}

// savesCopy reports whether c lies where it is copied from, or to.
func (a *allocator) savesCopy(c *candidate) bool {
	for o := range a.f.Mentions(c.reg) {
		mi := o.Parent()
		if o.IsUse() && o.Is(mir.Implicit) ||
			mi.Op == op.COPY && mi.Reg(1-o.Index()) == c.phys && (o.IsUse() || a.f.HasOneDef(c.reg)) {
			return true
		}
	}
	return false
}

func (a *allocator) isWhole(r run) bool {
	first, _ := r[0].phys.Slots()
	for i, c := range r {
		if slot, _ := c.phys.Slots(); slot != first+i {
			return false
		}
	}
	return true
}

// gather gives a run the first place that has room for it, and puts it back unless that is acceptable.
func (a *allocator) gather(r run, acceptable func() bool) {
	before, used := make([]mir.Reg, len(r)), a.used()
	for i, c := range r {
		before[i] = c.phys
	}
	release := func() {
		for _, c := range r {
			a.unassign(c)
		}
	}
	release()
	fits := func(start mir.Reg) bool {
		first, _ := start.Slots()
		for i, c := range r {
			phys := target.AtSlot(first+i, 1)
			if !slices.Contains(c.order, phys) || !a.isFree(c, phys) || a.t.MustPreserve(phys) && !used.Touches(phys) {
				return false
			}
		}
		return true
	}
	if at := slices.IndexFunc(r[0].order, fits); at >= 0 {
		first, _ := r[0].order[at].Slots()
		for i, c := range r {
			a.assign(c, target.AtSlot(first+i, 1))
		}
		if acceptable() {
			return
		}
		release()
	}
	for i, c := range r {
		a.assign(c, before[i])
	}
}
