package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type copyPropagation struct {
	m        live.Machine
	rules    Rules
	reserved live.Set
	// valid lists the copies whose two sides are still equal.
	valid []*mir.Instr
}

// PropagateCopies, after allocation, lets instructions read the source of a copy or write its destination, and
// deletes the copies that are then needless.
func PropagateCopies(f *mir.Function, rules Rules) {
	c := copyPropagation{m: live.MachineOf(f), rules: rules, reserved: live.Reserved(f)}
	for _, b := range f.Blocks {
		c.backward(b)
		c.forward(b)
		needed := live.Out(b)
		for mi := range b.Backward() {
			if mi.Op == op.COPY && !needed.Touches(mi.Reg(0)) && !c.reserved.Touches(mi.Reg(0)) {
				mi.Erase()
			} else {
				needed.StepBack(mi)
			}
		}
	}
}

// contains reports whether inner lies in outer, and from which bit.
func (c *copyPropagation) contains(outer, inner mir.Reg) (offset int, ok bool) {
	offset = inner.FirstBit() - outer.FirstBit()
	return offset, offset >= 0 && offset+inner.Bits() <= outer.Bits()
}

func (c *copyPropagation) invalidate(r mir.Reg) {
	c.valid = slices.DeleteFunc(c.valid, func(mi *mir.Instr) bool {
		return mi.Reg(0).Overlaps(r) || mi.Reg(1).Overlaps(r)
	})
}

// forgetAtLaneChange drops the copies of vectors where other lanes start to run: such a copy only holds for the lanes
// that made it. At a call it drops those of which a side is overwritten.
func (c *copyPropagation) forgetAtLaneChange(mi *mir.Instr) {
	switch {
	case len(c.valid) == 0:
	case mi.Is(target.Call):
		c.valid = slices.DeleteFunc(c.valid, func(move *mir.Instr) bool {
			return mi.RegMask() == nil || mi.Writes(move.Reg(0)) || mi.Writes(move.Reg(1))
		})
	case c.rules.ChangesLanes(mi):
		c.valid = slices.DeleteFunc(c.valid, func(move *mir.Instr) bool { return c.rules.HasLanes(move.Reg(0)) })
	}
}

// origin gives the register of which r is still a copy.
func (c *copyPropagation) origin(r mir.Reg) (mir.Reg, bool) {
	for _, mi := range c.valid {
		if !r.IsPhysical() {
			break
		}
		if offset, ok := c.contains(mi.Reg(0), r); ok {
			return c.m.PartOf(mi.Reg(1), target.SubRegAt(offset, r.Bits())), true
		}
	}
	return 0, false
}

func (c *copyPropagation) equal(a, b mir.Reg) bool {
	from, ok := c.origin(a)
	return ok && from == b && !c.reserved.Touches(a) && !c.reserved.Touches(b)
}

func (c *copyPropagation) forward(b *mir.Block) {
	c.valid = c.valid[:0]
	for mi := range b.Instrs() {
		c.forgetAtLaneChange(mi)
		if mi.Op == op.COPY && (c.equal(mi.Reg(0), mi.Reg(1)) || c.equal(mi.Reg(1), mi.Reg(0))) {
			mi.Erase()
			continue
		}
		for i := 0; len(c.valid) > 0 && i < mi.Len(); i++ {
			if mi.Operand(i).Is(mir.EarlyClobber) {
				c.invalidate(mi.Reg(i))
			}
			if from, ok := c.origin(mi.Reg(i)); ok && mi.Operand(i).IsUse() && c.mayRename(mi, i, from) {
				mi.Operand(i).SetReg(from)
			}
		}
		if mi.Op == op.COPY && mi.Reg(0) == mi.Reg(1) {
			mi.Erase()
			continue
		}
		for i := 0; len(c.valid) > 0 && i < mi.Len(); i++ {
			if mi.Operand(i).IsDef() {
				c.invalidate(mi.Reg(i))
			}
		}
		if mi.Op == op.COPY && !mi.Reg(0).Overlaps(mi.Reg(1)) && mi.Reg(0).Bits() == mi.Reg(1).Bits() &&
			!mi.Operand(1).Is(mir.Undef) {
			c.valid = append(c.valid, mi)
		}
	}
}

// mayRename reports whether operand i of mi can be r instead. It stays in its register file, unless mi is a copy,
// so that no limit on the files of an instruction's inputs is passed.
func (c *copyPropagation) mayRename(mi *mir.Instr, i int, r mir.Reg) bool {
	o := mi.Operand(i)
	_, tied := o.TiedTo()
	if tied || !o.Is(mir.Renamable) || o.Is(mir.Implicit|mir.Undef) || mi.Op == op.KILL || mi.Op == op.INLINEASM ||
		c.reserved.Touches(r) && !c.m.Constant(r) {
		return false
	}
	if slices.ContainsFunc(mi.Operands(), func(p mir.Operand) bool {
		return p.Is(mir.Implicit) && p.IsUse() && p.Reg().Overlaps(o.Reg())
	}) {
		return false
	}
	have, want := c.m.PhysClass(r), c.m.PhysClass(o.Reg())
	if have == nil || want == nil || have.Bits != want.Bits {
		return false
	}
	if mi.Op == op.COPY {
		other := mi.Reg(1 - i)
		class := c.m.PhysClass(other)
		return class != nil && class.Bits == have.Bits && have.Bank == class.Bank &&
			(other == r || !other.Overlaps(r))
	}
	class := mi.Desc.Operands[i].Class
	return class != nil && have.Bank == want.Bank && c.m.InClass(class, r)
}

// backward makes the instruction that writes the source of a copy write its destination, where the source dies there.
func (c *copyPropagation) backward(b *mir.Block) {
	c.valid = c.valid[:0]
	needed := live.Out(b)
	for mi := range b.Backward() {
		c.forgetAtLaneChange(mi)
		if mi.Op == op.COPY && mi.Operand(0).Is(mir.Renamable) && mi.Operand(1).Is(mir.Renamable) &&
			!mi.Reg(0).Overlaps(mi.Reg(1)) &&
			!needed.Touches(mi.Reg(1)) {
			c.invalidate(mi.Reg(0))
			c.invalidate(mi.Reg(1))
			c.valid = append(c.valid, mi)
			needed.StepBack(mi)
			continue
		}
		for i := 0; len(c.valid) > 0 && i < mi.NumDefs(); i++ {
			at := slices.IndexFunc(c.valid, func(move *mir.Instr) bool { return move.Reg(1) == mi.Reg(i) })
			if at < 0 {
				continue
			}
			move := c.valid[at]
			to := move.Reg(0)
			if c.mayRename(mi, i, to) && !mi.Writes(to) && (!mi.Operand(i).Is(mir.EarlyClobber) || !mi.Reads(to)) {
				c.valid = slices.Delete(c.valid, at, at+1)
				mi.Operand(i).SetReg(to)
				move.Erase()
			}
		}
		for i := 0; len(c.valid) > 0 && i < mi.Len(); i++ {
			if mi.Reg(i).IsPhysical() {
				c.invalidate(mi.Reg(i))
			}
		}
		needed.StepBack(mi)
	}
}
