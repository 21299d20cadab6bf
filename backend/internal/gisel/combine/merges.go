package combine

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func unmerged(mi *mir.Instr) mir.Reg { return mi.Reg(mi.Len() - 1) }

// An unmerge of a merge gives the pieces back; one that changes bank goes through a copy.
func unmergeOfMerge(c *Combiner, mi *mir.Instr) bool {
	src := unmerged(mi)
	for range c.F.NumRegs() {
		if c.By(src, op.G_BITCAST) == nil {
			break
		}
		src = c.Under(src, op.G_BITCAST)
	}
	merge := c.F.SourceDef(src)
	if merge == nil || !merge.Op.IsMergeLike() || merge.Len() != mi.Len() {
		return false
	}
	for i := range mi.Len() - 1 {
		piece, want := merge.Reg(1+i), c.F.RegInfo(mi.Reg(i))
		have := c.F.RegInfo(piece)
		if (want.Bank != nil || want.Class != nil) && (want.Bank != have.Bank || want.Class != have.Class) {
			piece = c.Copy(mir.RegInfo{Type: have.Type, Class: want.Class, Bank: want.Bank}, piece)
		}
		if merge.Type(1) == want.Type {
			c.Rename(mi.Reg(i), piece)
		} else {
			c.Cast(mir.Into(mi.Reg(i)), piece)
		}
	}
	return c.Done(mi)
}

func unmergeOfConstant(c *Combiner, mi *mir.Instr) bool {
	def, width := c.By(unmerged(mi), op.G_CONSTANT, op.G_FCONSTANT), mi.Type(0).Bits()
	if def == nil || mi.Type(0).IsVector() {
		return false
	}
	for i := range mi.Len() - 1 {
		c.Int(mir.Into(mi.Reg(i)), mir.IntOf(def.Operand(1)).Extract(width, i*width))
	}
	return c.Done(mi)
}

func unmergeOfUndef(c *Combiner, mi *mir.Instr) bool {
	if c.By(unmerged(mi), op.G_IMPLICIT_DEF) == nil {
		return false
	}
	for i := range mi.Len() - 1 {
		c.Undef(mir.Into(mi.Reg(i)))
	}
	return c.Done(mi)
}

// An unmerge of which only the first result is read is a truncation.
func unmergeToTrunc(c *Combiner, mi *mir.Instr) bool {
	for i := 1; i < mi.Len()-1; i++ {
		if c.F.HasUses(mi.Reg(i)) {
			return false
		}
	}
	return !mi.Type(0).IsVector() && !c.F.Type(unmerged(mi)).IsVector() && c.Become(mi, op.G_TRUNC, unmerged(mi))
}

// If a zero-extended value fits the first result, the others are zero.
func unmergeOfZExt(c *Combiner, mi *mir.Instr) bool {
	x, t := c.Under(unmerged(mi), op.G_ZEXT), mi.Type(0)
	if !t.IsScalar() || !c.F.Type(x).IsScalar() || c.F.Type(x).Bits() > t.Bits() {
		return false
	}
	if c.F.Type(x) == t {
		c.Rename(mi.Reg(0), x)
	} else {
		c.Op(op.G_ZEXT, out(mi), x)
	}
	zero := c.Constant(t, 0)
	for i := 1; i < mi.Len()-1; i++ {
		c.Rename(mi.Reg(i), zero)
	}
	return c.Done(mi)
}

func mergeOfUnmerge(c *Combiner, mi *mir.Instr) bool {
	unmerge := c.F.SourceBy(op.G_UNMERGE_VALUES, mi.Reg(1))
	if unmerge == nil || unmerge.Len() != mi.Len() {
		return false
	}
	for i := range mi.Len() - 1 {
		if mi.Reg(1+i) != unmerge.Reg(i) {
			return false
		}
	}
	return c.Forward(mi, unmerged(unmerge))
}

// merge(x, undef) = anyext(x); merge(x, 0) = zext(x)
func mergeToExtension(c *Combiner, mi *mir.Instr) bool {
	high := c.By(mi.Reg(2), op.G_IMPLICIT_DEF, op.G_CONSTANT)
	if mi.Len() != 3 || high == nil || high.Op == op.G_CONSTANT && !c.equals(mi.Reg(2), 0) || !mi.Type(0).IsScalar() {
		return false
	}
	ext := pick(high.Op == op.G_CONSTANT, op.G_ZEXT, op.G_ANYEXT)
	return c.Allowed(ext, mi.Type(0), mi.Type(1)) && c.Become(mi, ext, mi.Reg(1))
}
