package regalloc

import (
	"cmp"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
)

// isPopular reports whether r has so many operands that its interval should not be worked out for each of its copies.
func isPopular(f *mir.Function, r mir.Reg) bool {
	const many = 64
	n := 0
	for range f.Mentions(r) {
		n++
		if n == many {
			return true
		}
	}
	return false
}

// joinPopular does what join would for the copy of a value with many readers, in a time that does not depend on their
// number. Where both sides are written once, the destination's interval alone tells whether they clash; and it is the
// destination's operands that are rewritten, while the source takes its name only at the end of the pass.
func (c *coalescer) joinPopular(mi *mir.Instr) bool {
	f, dst, src := c.f, mi.Operand(0), mi.Operand(1)
	to, from := dst.Reg(), src.Reg()
	if !f.HasOneDef(to) || !f.HasOneDef(from) || dst.Sub != src.Sub || src.Is(mir.Undef) || !isPopular(f, from) {
		return false
	}
	def, class := f.DefOperand(from), c.m.CommonSubclass(f.Class(to), f.Class(from))
	switch written := def.Parent(); {
	case class == nil, live.NumLanes(f, to) != live.NumLanes(f, from), f.Hint(to) != f.Hint(from),
		def.Sub != 0 && def.Sub != src.Sub,
		!c.isBefore(written, mi),
		c.interval(to).LanesAt(live.DefPoint(def)) != 0:
		return false
	}
	c.markUnread(to)
	c.erase(mi)
	c.forget(from, 0)
	f.ReplaceReg(to, from)
	f.SetClass(from, class)
	if c.names == nil {
		c.names = map[mir.Reg]mir.Reg{}
	}
	c.names[from] = cmp.Or(c.names[to], to)
	delete(c.names, to)
	return true
}

// isBefore reports whether a is known to run on every way to b.
func (c *coalescer) isBefore(a, b *mir.Instr) bool {
	if a.Block() == b.Block() {
		return a.Precedes(b)
	}
	if c.dominators == nil {
		graph, _ := c.f.Graph()
		c.dominators = graph.Dominators()
	}
	return c.dominators.Dominates(a.Block().Number, b.Block().Number)
}

// giveNames renames the registers that joinPopular has left standing in for others.
func (c *coalescer) giveNames() {
	for r, name := range c.names {
		c.f.SetClass(name, c.f.Class(r))
		c.f.SetHint(name, c.f.Hint(r))
		c.f.ReplaceReg(r, name)
		c.forget(r, 0)
		c.forget(name, 0)
	}
}
