package combine

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// ptrtoint(p) + x = ptrtoint(p + x)
func addToPointer(c *Combiner, mi *mir.Instr) bool {
	for _, in := range EitherOrder(mi) {
		if p := c.Under(in[0], op.G_PTRTOINT); p != 0 && c.F.Type(p).Bits() == mi.Type(0).Bits() {
			return c.Become(mi, op.G_PTRTOINT, c.Op(op.G_PTR_ADD, c.F.Type(p), p, in[1]))
		}
	}
	return false
}

// null + x = inttoptr(x)
func offsetFromNull(c *Combiner, mi *mir.Instr) bool {
	return c.By(mi.Reg(1), op.G_CONSTANT, op.G_BUILD_VECTOR) != nil && c.equals(mi.Reg(1), 0) &&
		!c.F.Module.Layout.NonIntegral(mi.Type(0).AddrSpace()) && c.Become(mi, op.G_INTTOPTR, mi.Reg(2))
}

func isAccess(mi *mir.Instr) bool { return mi.Op.IsLoad() || mi.Op == op.G_STORE }

// unfolds reports whether an access could add the old offset for nothing, but not the new one.
func (c *Combiner) unfolds(access *mir.Instr, old, changed int64) bool {
	space := access.Type(1).AddrSpace()
	return c.Costs.FoldsOffset(access.Type(0), space, old) && !c.Costs.FoldsOffset(access.Type(0), space, changed)
}

// (p + k1) + k2 = p + (k1 + k2), unless the first access through it could only fold k2
func offsetChain(c *Combiner, mi *mir.Instr) bool {
	base, first := c.terms(mi.Reg(1), op.G_PTR_ADD)
	k1, isConstant := c.Scalar(first)
	k2, ok := c.Scalar(mi.Reg(2))
	if !isConstant || !ok || k1.Bits() != k2.Bits() {
		return false
	}
	for use := range c.F.Uses(mi.Reg(0)) {
		if isAccess(use.Parent()) {
			if c.unfolds(use.Parent(), k2.Int64(), k1.Add(k2).Int64()) {
				return false
			}
			break
		}
	}
	keepBounds(mi, c.F.Def(mi.Reg(1)))
	return c.Edit(mi, mi.Op, base,
		mir.Before(mi).Literal(mir.InBank(c.F.Bank(first), mi.Type(2)), mir.IntOperand(k1.Add(k2))))
}

// keepBounds leaves the sum of two offsets in bounds only if both were.
func keepBounds(outer, inner *mir.Instr) {
	if !inner.Has(mir.InBounds) {
		outer.Flags &^= mir.InBounds
	}
}

// Constants move outwards in a chain of offsets, where they meet and where an access can fold them.
func reassociateOffsets(c *Combiner, mi *mir.Instr) bool {
	if inner := c.By(mi.Reg(1), op.G_PTR_ADD); inner != nil {
		k1, isConstant := c.Direct(inner.Reg(2))
		k2, ok := c.Direct(mi.Reg(2))
		only := c.F.HasOneUse(mi.Reg(1))
		if isConstant && ok && k1.Bits() == k2.Bits() && (only || !c.anyUnfolds(mi, k2.Int64(), k1.Add(k2).Int64())) {
			keepBounds(mi, inner)
			return c.Edit(mi, mi.Op, inner.Reg(1), c.Int(mi.Type(2), k1.Add(k2)))
		}
		if k1, ok := c.Scalar(inner.Reg(2)); ok && only && !c.isConstant(mi.Reg(2)) {
			inner.MoveTo(mi.Block(), mi)
			mi.Flags &^= mir.InBounds
			inner.Flags &^= mir.InBounds
			variable := mi.Reg(2)
			c.Edit(mi, mi.Op, 0, c.Int(mi.Type(2), k1.SExt(mi.Type(2).Bits())))
			return c.Edit(inner, inner.Op, 0, variable)
		}
	}
	x, k := c.terms(mi.Reg(2), op.G_ADD)
	if c.By(k, op.G_CONSTANT) == nil {
		return false
	}
	mi.Flags &^= mir.InBounds
	return c.Edit(mi, mi.Op, c.Op(op.G_PTR_ADD, mi.Type(0), mi.Reg(1), x), k)
}

func (c *Combiner) anyUnfolds(address *mir.Instr, old, changed int64) bool {
	for _, user := range c.F.Users(address.Reg(0)) {
		for (user.Op == op.G_INTTOPTR || user.Op == op.G_PTRTOINT) && c.F.HasOneUse(user.Reg(0)) {
			user = c.F.OnlyUse(user.Reg(0)).Parent()
		}
		if isAccess(user) && c.unfolds(user, old, changed) {
			return true
		}
	}
	return false
}
