package combine

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// An and, or an or, that changes no bit of one input is that input.
func redundantMask(c *Combiner, mi *mir.Instr) bool {
	y := c.Known.Bits(mi.Reg(2))
	if mi.Op == op.G_AND && y.IsUnknown() {
		return false
	}
	x := c.Known.Bits(mi.Reg(1))
	keepsX, keepsY := x.Zero.Or(y.One).IsOnes(), x.One.Or(y.Zero).IsOnes()
	if mi.Op == op.G_OR {
		keepsX, keepsY = keepsY, keepsX
	}
	return keepsX && c.Forward(mi, mi.Reg(1)) || keepsY && c.Forward(mi, mi.Reg(2))
}

// hand(x) op hand(y) = hand(x op y), for an extension, a truncation, or a mask or shift by one value
func hoistLogic(c *Combiner, mi *mir.Instr) bool {
	left, right := c.F.SourceDef(mi.Reg(1)), c.F.SourceDef(mi.Reg(2))
	if left == nil || right == nil || left.Op != right.Op || !c.F.HasOneUse(mi.Reg(1)) || !c.F.HasOneUse(mi.Reg(2)) {
		return false
	}
	switch left.Op {
	case op.G_ANYEXT, op.G_SEXT, op.G_ZEXT:
	case op.G_TRUNC: // widening the operation would gain nothing
		if c.Costs.ZExtIsFree(mi.Type(0), left.Type(1)) && c.Costs.TruncIsFree(left.Type(1), mi.Type(0)) {
			return false
		}
	case op.G_AND, op.G_SHL, op.G_LSHR, op.G_ASHR:
		if !c.sameValue(left.Reg(2), right.Reg(2)) {
			return false
		}
		// A shift of constant vectors may stay unfolded, and distributeShift would undo this again.
		if mi.Op == op.G_OR && left.Op == op.G_SHL && mi.Type(0).IsVector() && c.isConstant(left.Reg(2)) &&
			(c.isConstant(left.Reg(1)) || c.isConstant(right.Reg(1))) {
			return false
		}
	default:
		return false
	}
	t := left.Type(1)
	if t != right.Type(1) || !c.Allowed(mi.Op, t) {
		return false
	}
	b, srcs := mir.Before(mi), inputs(left)
	srcs[0] = b.Op(mi.Op, t, left.Reg(1), right.Reg(1))
	b.Op(left.Op, out(mi), srcs...)
	return c.Done(mi)
}

// (x & k1) & k2 = x & (k1 & k2)
func nestedMasks(c *Combiner, mi *mir.Instr) bool {
	for _, outer := range EitherOrder(mi) {
		k2, ok := c.Direct(outer[1])
		inner := c.By(outer[0], op.G_AND)
		if !ok || inner == nil {
			continue
		}
		for _, in := range EitherOrder(inner) {
			switch k1, ok := c.Direct(in[1]); {
			case !ok:
			case k1.And(k2).IsZero():
				c.Rename(mi.Reg(0), c.Constant(mi.Type(0), 0))
				return c.Done(mi)
			default:
				return c.Become(mi, op.G_AND, in[0], c.Int(mi.Type(0), k1.And(k2)))
			}
		}
	}
	return false
}

// (x | k1) & k2 = x & k2, if the constants share no bit
func maskDropsOr(c *Combiner, mi *mir.Instr) bool {
	mask, ok := c.Direct(mi.Reg(2))
	x, k := c.terms(mi.Reg(1), op.G_OR)
	set, isConstant := c.Direct(k)
	return ok && isConstant && mask.And(set).IsZero() && c.Edit(mi, mi.Op, x)
}

// (x & y) ^ y = ~x & y
func xorOfOwnMask(c *Combiner, mi *mir.Instr) bool {
	side := pick(c.By(mi.Reg(1), op.G_AND) != nil, 1, 2)
	and := c.OnlyBy(mi.Reg(side), op.G_AND)
	if and == nil {
		return false
	}
	for _, in := range EitherOrder(and) {
		if in[1] == mi.Reg(3-side) {
			return c.Edit(mi, op.G_AND, c.Not(mi.Type(0), in[0]), in[1])
		}
	}
	return false
}

// An operation whose high bits a mask drops is done at the mask's width, where resizing costs nothing.
func narrowUnderMask(c *Combiner, mi *mir.Instr) bool {
	mask, ok := c.Scalar(mi.Reg(2))
	inner := c.By(c.F.Source(mi.Reg(1)), op.G_ADD, op.G_SUB, op.G_MUL, op.G_AND, op.G_OR, op.G_XOR)
	if !ok || inner == nil || !mask.IsMask() || !c.F.HasOneUse(mi.Reg(1)) {
		return false
	}
	wide, narrow := mi.Type(0), mir.Scalar(mask.Len())
	if !c.Costs.TruncIsFree(wide, narrow) || !c.Costs.ZExtIsFree(narrow, wide) ||
		!c.Allowed(op.G_TRUNC, narrow, wide) || !c.Allowed(op.G_ZEXT, wide, narrow) {
		return false
	}
	result := c.Op(inner.Op, narrow, c.Op(op.G_TRUNC, narrow, inner.Reg(1)), c.Op(op.G_TRUNC, narrow, inner.Reg(2)))
	return c.Edit(mi, mi.Op, c.Op(op.G_ZEXT, wide, result))
}

// hasBitfields reports whether the target extracts fields from values of type t.
func (c *Combiner) hasBitfields(t mir.Type) bool {
	return c.IsLegal(op.G_UBFX, t, c.Costs.ShiftAmount(t))
}

// directAmount is amount for a G_CONSTANT only.
func (c *Combiner) directAmount(r mir.Reg, limit int) int {
	if c.By(r, op.G_CONSTANT) == nil {
		return -1
	}
	return c.amount(r, limit)
}

func (c *Combiner) becomeField(mi *mir.Instr, code op.Code, src mir.Reg, offset, width int) bool {
	t := c.Costs.ShiftAmount(mi.Type(0))
	size := c.Constant(t, int64(width))
	return c.Become(mi, code, src, c.Constant(t, int64(offset)), size)
}

// sext_inreg(x >> n, w) = sbfx(x, n, w)
func fieldFromSExtInReg(c *Combiner, mi *mir.Instr) bool {
	shift, t := c.OnlyBy(mi.Reg(1), op.G_LSHR, op.G_ASHR), mi.Type(0)
	if shift == nil || !c.hasBitfields(t) {
		return false
	}
	n, amountType := c.directAmount(shift.Reg(2), t.Bits()-int(mi.Imm(2))+1), c.Costs.ShiftAmount(t)
	return n >= 0 && c.Become(mi, op.G_SBFX, shift.Reg(1), c.Constant(amountType, int64(n)),
		c.Constant(amountType, mi.Imm(2)))
}

// (x >> n) & mask = ubfx(x, n, w)
func fieldFromMask(c *Combiner, mi *mir.Instr) bool {
	for _, in := range EitherOrder(mi) {
		mask, ok := c.Direct(in[1])
		shift := c.OnlyBy(in[0], op.G_LSHR)
		if ok && shift != nil && (mask.IsMask() || mask.IsZero()) && c.hasBitfields(mi.Type(0)) {
			n := c.directAmount(shift.Reg(2), mask.Bits())
			return n >= 0 && c.becomeField(mi, op.G_UBFX, shift.Reg(1), n, mask.Len())
		}
	}
	return false
}

// (x << m) >> n = bfx(x, n - m, width - n)
func fieldFromShifts(c *Combiner, mi *mir.Instr) bool {
	left, width := c.OnlyBy(mi.Reg(1), op.G_SHL), mi.Type(0).Bits()
	if left == nil || !c.hasBitfields(mi.Type(0)) {
		return false
	}
	m, n := c.directAmount(left.Reg(2), width), c.directAmount(mi.Reg(2), width)
	return m >= 0 && (m < n || m == n && mi.Op == op.G_LSHR) &&
		c.becomeField(mi, pick(mi.Op == op.G_ASHR, op.G_SBFX, op.G_UBFX), left.Reg(1), n-m, width-n)
}

// (x & mask) >> n = ubfx(x, n, w)
func fieldFromShiftedMask(c *Combiner, mi *mir.Instr) bool {
	and, width := c.OnlyBy(mi.Reg(1), op.G_AND), mi.Type(0).Bits()
	n := c.directAmount(mi.Reg(2), width)
	if and == nil || n < 0 || !c.hasBitfields(mi.Type(0)) {
		return false
	}
	for _, in := range EitherOrder(and) {
		switch mask, ok := c.Direct(in[1]); {
		case !ok:
		case mask.LShr(n).IsZero():
			return c.becomeInt(mi, 0)
		default:
			return mask.LShr(n).IsMask() && (mi.Op == op.G_LSHR || !mask.Negative()) &&
				c.becomeField(mi, op.G_UBFX, in[0], n, mask.Len()-n)
		}
	}
	return false
}
