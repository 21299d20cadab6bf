package combine

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// resizeFrom replaces mi by x, extended or truncated as the types demand, if that is allowed.
func (c *Combiner) resizeFrom(mi *mir.Instr, x mir.Reg, ext op.Code, extFlags, truncFlags mir.Flags) bool {
	code, flags := ext, extFlags
	switch t, from := mi.Type(0), c.F.Type(x); {
	case t == from:
		return c.Become(mi, op.COPY, x)
	case t.Bits() < from.Bits():
		code, flags = op.G_TRUNC, truncFlags
	}
	if !c.Allowed(code, mi.Type(0), c.F.Type(x)) {
		return false
	}
	c.With(flags).Op(code, out(mi), x)
	return c.Done(mi)
}

func truncOfExtension(c *Combiner, mi *mir.Instr) bool {
	ext := c.OnlyBy(mi.Reg(1), extensions...)
	return ext != nil && c.resizeFrom(mi, ext.Reg(1), ext.Op, 0, 0)
}

// Two extensions are one, if they are alike or either leaves its bits open.
func extensionOfExtension(c *Combiner, mi *mir.Instr) bool {
	inner := c.OnlyBy(mi.Reg(1), extensions...)
	if inner == nil || inner.Op != mi.Op && inner.Op != op.G_ANYEXT && mi.Op != op.G_ANYEXT {
		return false
	}
	decisive := pick(inner.Op == op.G_ANYEXT, mi, inner)
	return c.resizeFrom(mi, inner.Reg(1), decisive.Op, decisive.Flags&mir.NonNeg, 0)
}

// An extension undoes a truncation that promises to lose nothing; a signed one is otherwise done in place.
func extensionOfTrunc(c *Combiner, mi *mir.Instr) bool {
	trunc, signed := c.By(mi.Reg(1), op.G_TRUNC), mi.Op == op.G_SEXT
	switch lossless := pick(signed, mir.NoSignedWrap, mir.NoUnsignedWrap); {
	case trunc == nil:
		return false
	case trunc.Has(lossless):
		return c.resizeFrom(mi, trunc.Reg(1), mi.Op, pick(signed, 0, mir.NonNeg), lossless)
	case !signed || trunc.Type(1) != mi.Type(0) || trunc.Type(0).ElemBits() < 8 ||
		!c.Allowed(op.G_SEXT_INREG, mi.Type(0)):
		return false
	}
	c.SExtInReg(out(mi), trunc.Reg(1), trunc.Type(0).ElemBits())
	return c.Done(mi)
}

// zext(trunc(x)) = x, if the high bits are zero
func zExtOfKnownTrunc(c *Combiner, mi *mir.Instr) bool {
	x := c.Under(mi.Reg(1), op.G_TRUNC)
	return c.F.CanReplace(mi.Reg(0), x) &&
		c.Known.Bits(x).LeadingZeros() >= mi.Type(0).ElemBits()-mi.Type(1).ElemBits() && c.Forward(mi, x)
}

func (c *Combiner) castIsFree(code op.Code, to, from mir.Type) bool {
	if code == op.G_TRUNC {
		return c.Costs.TruncIsFree(from, to)
	}
	return c.Costs.ZExtIsFree(from, to)
}

func castOfSelect(c *Combiner, mi *mir.Instr) bool {
	choice, t := c.OnlyBy(mi.Reg(1), op.G_SELECT), mi.Type(0)
	return choice != nil && c.castIsFree(mi.Op, t, mi.Type(1)) && c.Allowed(op.G_SELECT, t, choice.Type(1)) &&
		c.Become(mi, op.G_SELECT, choice.Reg(1), c.Op(mi.Op, t, choice.Reg(2)), c.Op(mi.Op, t, choice.Reg(3)))
}

func truncOfBuildVector(c *Combiner, mi *mir.Instr) bool {
	vector, t := c.OnlyBy(mi.Reg(1), op.G_BUILD_VECTOR), mi.Type(0)
	if vector == nil || !c.castIsFree(mi.Op, t.Elem(), vector.Type(1)) ||
		!c.Allowed(op.G_BUILD_VECTOR, t, t.Elem()) || !c.Allowed(mi.Op, t.Elem(), vector.Type(1)) {
		return false
	}
	lanes := inputs(vector)
	for i := range lanes {
		lanes[i] = c.Op(mi.Op, t.Elem(), lanes[i])
	}
	return c.Become(mi, op.G_BUILD_VECTOR, lanes...)
}

// trunc(x op k) = trunc(x) op trunc(k)
func truncOfConstantOp(c *Combiner, mi *mir.Instr) bool {
	inner, t := c.OnlyBy(mi.Reg(1), op.G_ADD, op.G_SUB, op.G_MUL, op.G_AND, op.G_OR, op.G_XOR), mi.Type(0)
	return inner != nil && c.By(inner.Reg(2), op.G_CONSTANT) != nil && c.Allowed(inner.Op, t) &&
		c.Become(mi, inner.Op, c.Op(op.G_TRUNC, t, inner.Reg(1)), c.Op(op.G_TRUNC, t, inner.Reg(2)))
}

// Of two extensions in place, the one from fewer bits decides.
func nestedSExtInReg(c *Combiner, mi *mir.Instr) bool {
	inner := c.By(mi.Reg(1), op.G_SEXT_INREG)
	switch {
	case inner == nil:
		return false
	case mi.Imm(2) >= inner.Imm(2):
		return c.Forward(mi, mi.Reg(1))
	}
	c.SExtInReg(out(mi), inner.Reg(1), int(mi.Imm(2)))
	return c.Done(mi)
}

func redundantSExtInReg(c *Combiner, mi *mir.Instr) bool {
	return c.Known.SignBits(mi.Reg(1)) > mi.Type(0).ElemBits()-int(mi.Imm(2)) && c.Forward(mi, mi.Reg(1))
}

func sExtInRegOfPositive(c *Combiner, mi *mir.Instr) bool {
	if !c.Known.MaskedZero(mi.Reg(1), apint.Bit(mi.Type(0).ElemBits(), int(mi.Imm(2))-1)) {
		return false
	}
	c.ZExtInReg(out(mi), mi.Reg(1), int(mi.Imm(2)))
	return c.Done(mi)
}

// A phi that is only extended takes extended inputs instead, if those are likely to absorb the extension.
func extendPhiInputs(c *Combiner, mi *mir.Instr) bool {
	use := c.F.OnlyUse(mi.Reg(0))
	if use == nil || mi.Type(0).IsVector() || c.By(use.Parent().Reg(0), extensions...) != use.Parent() {
		return false
	}
	ext, sources := use.Parent(), map[*mir.Instr]bool{}
	for i := 1; i < mi.Len(); i += 2 {
		def := c.By(c.F.Source(mi.Reg(i)), op.G_LOAD, op.G_TRUNC, op.G_SEXT, op.G_ZEXT, op.G_ANYEXT, op.G_CONSTANT)
		sources[def] = true
		if c.F.Def(mi.Reg(i)) == nil || ext.Op != op.G_ANYEXT && (def == nil || len(sources) > 2) {
			return false
		}
	}
	extended, operands := map[mir.Reg]mir.Reg{}, []mir.Operand{mir.Def(ext.Reg(0))}
	for i := 1; i < mi.Len(); i += 2 {
		r := mi.Reg(i)
		if extended[r] == 0 {
			c.SetAfter(c.F.Def(r))
			if c.Before != nil && c.Before.Op.IsPhi() {
				c.Before = c.Block.FirstNonPhi()
			}
			extended[r] = c.Op(ext.Op, ext.Type(0), r)
		}
		operands = append(operands, mir.Use(extended[r]), *mi.Operand(i + 1))
	}
	mir.Before(mi).Instr(op.G_PHI, operands...)
	return c.Done(ext)
}
