package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type copyPropagation struct {
	m        target.Machine
	rules    Rules
	reserved live.Set
	// valid lists the copies whose two sides are still equal.
	valid []move
}

// A move is a copy, with its registers at hand.
type move struct {
	*mir.Instr
	to, from mir.Reg
}

func (c *copyPropagation) add(mi *mir.Instr) {
	c.valid = append(c.valid, move{Instr: mi, to: mi.Reg(0), from: mi.Reg(1)})
}

// PropagateCopies, after allocation, lets instructions read the source of a copy or write its destination, and
// deletes the copies that are then needless.
func PropagateCopies(f *mir.Function, rules Rules) {
	if !f.MayHave(op.COPY) {
		return
	}
	c := copyPropagation{m: f.Target, rules: rules, reserved: live.Reserved(f)}
	c.valid = mir.Scratch[move](f, 16)
	room := mir.Scratch[*mir.Instr](f, f.NumInstrs())
	for _, b := range f.Blocks {
		copies := room[:0]
		for mi := range b.Instrs() {
			if mi.Op == op.COPY {
				copies = append(copies, mi)
			}
		}
		if len(copies) == 0 {
			continue
		}
		c.backward(b, len(copies))
		copies = slices.DeleteFunc(copies, isErased)
		c.forward(copies)
		var needed live.Cursor
		for _, mi := range slices.Backward(copies) {
			if !isErased(mi) && !c.reserved.Touches(mi.Reg(0)) && !needed.Behind(mi).Touches(mi.Reg(0)) {
				mi.Erase()
			}
		}
	}
}

func isErased(mi *mir.Instr) bool { return mi.Block() == nil }

// contains reports whether inner lies in outer, and from which bit.
func contains(outer, inner mir.Reg) (offset int, ok bool) {
	offset = inner.FirstBit() - outer.FirstBit()
	return offset, offset >= 0 && offset+inner.Bits() <= outer.Bits()
}

func (c *copyPropagation) invalidate(r mir.Reg) {
	touches := func(m move) bool { return m.to.Overlaps(r) || m.from.Overlaps(r) }
	if slices.ContainsFunc(c.valid, touches) {
		c.valid = slices.DeleteFunc(c.valid, touches)
	}
}

// forgetAtLaneChange drops the copies of vectors where other lanes start to run: such a copy only holds for the lanes
// that made it. At a call it drops those of which a side is overwritten.
func (c *copyPropagation) forgetAtLaneChange(mi *mir.Instr) {
	switch {
	case len(c.valid) == 0:
	case mi.Is(target.Call):
		c.valid = slices.DeleteFunc(c.valid, func(m move) bool {
			return mi.RegMask() == nil || mi.Writes(m.to) || mi.Writes(m.from)
		})
	case c.rules.ChangesLanes(mi):
		c.valid = slices.DeleteFunc(c.valid, func(m move) bool { return c.rules.HasLanes(m.to) })
	}
}

// origin gives the register of which r is still a copy.
func (c *copyPropagation) origin(r mir.Reg) (mir.Reg, bool) {
	for i := 0; i < len(c.valid) && r.IsPhysical(); i++ {
		if offset, ok := contains(c.valid[i].to, r); ok {
			return c.m.PartOf(c.valid[i].from, target.SubRegAt(offset, r.Bits())), true
		}
	}
	return 0, false
}

func (c *copyPropagation) equal(a, b mir.Reg) bool {
	from, ok := c.origin(a)
	return ok && from == b && !c.reserved.Touches(a) && !c.reserved.Touches(b)
}

// forward lets the instructions behind each of a block's copies read its source, for as long as that is valid.
func (c *copyPropagation) forward(copies []*mir.Instr) {
	c.valid = c.valid[:0]
	for len(copies) > 0 {
		for mi := copies[0]; mi != nil; {
			if mi.Op == op.COPY {
				copies = copies[1:]
			}
			next := mi.Next()
			c.passDown(mi)
			if len(c.valid) == 0 {
				break
			}
			mi = next
		}
	}
}

func (c *copyPropagation) passDown(mi *mir.Instr) {
	c.forgetAtLaneChange(mi)
	if mi.Op == op.COPY && (c.equal(mi.Reg(0), mi.Reg(1)) || c.equal(mi.Reg(1), mi.Reg(0))) {
		mi.Erase()
		return
	}
	for i := 0; len(c.valid) > 0 && i < mi.Len(); i++ {
		o := mi.Operand(i)
		if o.Is(mir.EarlyClobber) {
			c.invalidate(o.Reg())
		}
		if !o.IsUse() || !o.Is(mir.Renamable) {
			continue
		}
		if from, ok := c.origin(o.Reg()); ok && c.mayRename(mi, i, from) {
			o.SetReg(from)
		}
	}
	if mi.Op == op.COPY && mi.Reg(0) == mi.Reg(1) {
		mi.Erase()
		return
	}
	for i := 0; len(c.valid) > 0 && i < mi.Len(); i++ {
		if mi.Operand(i).IsDef() {
			c.invalidate(mi.Reg(i))
		}
	}
	if mi.Op == op.COPY && !mi.Reg(0).Overlaps(mi.Reg(1)) && mi.Reg(0).Bits() == mi.Reg(1).Bits() &&
		!mi.Operand(1).Is(mir.Undef) {
		c.add(mi)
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
func (c *copyPropagation) backward(b *mir.Block, copies int) {
	c.valid = c.valid[:0]
	needed := live.Out(b)
	for mi := range b.Backward() {
		if mi.Op == op.COPY {
			copies--
		} else if copies == 0 && len(c.valid) == 0 {
			return
		}
		c.forgetAtLaneChange(mi)
		if mi.Op == op.COPY && mi.Operand(0).Is(mir.Renamable) && mi.Operand(1).Is(mir.Renamable) &&
			!mi.Reg(0).Overlaps(mi.Reg(1)) &&
			!needed.Touches(mi.Reg(1)) {
			c.invalidate(mi.Reg(0))
			c.invalidate(mi.Reg(1))
			c.add(mi)
			needed.StepBack(mi)
			continue
		}
		for i := 0; len(c.valid) > 0 && i < mi.NumDefs(); i++ {
			at := slices.IndexFunc(c.valid, func(m move) bool { return m.from == mi.Reg(i) })
			if at < 0 {
				continue
			}
			copied, to := c.valid[at].Instr, c.valid[at].to
			if c.mayRename(mi, i, to) && !mi.Writes(to) && (!mi.Operand(i).Is(mir.EarlyClobber) || !mi.Reads(to)) {
				c.valid = slices.Delete(c.valid, at, at+1)
				mi.Operand(i).SetReg(to)
				copied.Erase()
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
