package regalloc

import (
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A variable that is updated again and again, such as a running sum, becomes one register by as many joins, and
// working out its interval after each would take most of a compilation. So such a web keeps a cover instead: a range
// without values that holds all points at which it is live. Where neither side of a copy is written within the other's
// cover, but by copies from the other, they do not clash, and the union of the covers is one again.
//
// That last step holds only for registers that are always named whole, and have a value on every way to each read:
// where one has none, a join may give it the other's, which then lives longer.

// joinWeb does what join would, if the covers show that it can be done.
func (c *coalescer) joinWeb(mi *mir.Instr) bool {
	f, to, from := c.f, mi.Reg(0), mi.Reg(1)
	if !c.isWholeCopy(mi) || f.Hint(to) != f.Hint(from) || live.NumLanes(f, to) != live.NumLanes(f, from) {
		return false
	}
	class, a, b := c.m.CommonSubclass(f.Class(to), f.Class(from)), c.cover(to), c.cover(from)
	if class == nil || a == nil || b == nil || c.writesWithin(to, from, b) || c.writesWithin(from, to, a) {
		return false
	}
	c.repeats = c.repeats[:0]
	c.merge(to, from, 0, class)
	c.life(to).cover = unite(a, b)
	return true
}

// cover gives nil for a register that cannot have one.
func (c *coalescer) cover(r mir.Reg) live.Range {
	if cover := c.life(r).cover; cover != nil {
		return cover
	}
	iv := c.interval(r)
	for o := range c.f.Mentions(r) {
		if o.Sub != 0 || o.Unread() != 0 || o.IsUse() && (o.Is(mir.Undef) || !iv.AnyAt(live.Before(o.Parent()), 1)) {
			return nil
		}
	}
	for _, s := range iv[0] {
		if c.x.Instr(s.Start) != nil {
			continue
		}
		for _, pred := range c.x.BlockStartingAt(s.Start).Preds {
			if !iv.AnyAt(c.x.End(pred)-1, 1) {
				return nil
			}
		}
	}
	return iv[0]
}

// writesWithin reports whether anything but a copy of other writes r within other's cover.
func (c *coalescer) writesWithin(r, other mir.Reg, cover live.Range) bool {
	for o := range c.f.Mentions(r) {
		if !o.IsDef() {
			break
		}
		mi := o.Parent()
		if _, within := cover.ValueAt(live.DefPoint(o)); within && (mi.Op != op.COPY || mi.Reg(1) != other) {
			return true
		}
	}
	return false
}

// unite gives the points of two ranges in as few segments as may be.
func unite(a, b live.Range) live.Range {
	union := make(live.Range, 0, len(a)+len(b))
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].Start < a[0].Start {
			a, b = b, a
		}
		if last := len(union) - 1; last >= 0 && a[0].Start <= union[last].End {
			union[last].End = max(union[last].End, a[0].End)
		} else {
			union = append(union, a[0])
		}
		a = a[1:]
	}
	return union
}
