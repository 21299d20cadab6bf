package combine

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A shift by the width or more is undefined, and one past every unknown bit is a constant.
func shiftOut(c *Combiner, mi *mir.Instr) bool {
	width := mi.Type(0).ElemBits()
	least, ok := c.leastAmount(mi.Reg(2), width)
	if !ok {
		return false
	}
	if least == width {
		return c.becomeUndef(mi)
	}
	switch k := c.Known.Bits(mi.Reg(1)); {
	case mi.Op == op.G_ASHR && k.One.Negative():
		return least >= width-k.One.LeadingOnes() && c.becomeInt(mi, -1)
	case mi.Op == op.G_SHL:
		return least >= width-k.TrailingZeros() && c.becomeInt(mi, 0)
	default:
		return least >= width-k.LeadingZeros() && c.becomeInt(mi, 0)
	}
}

// leastAmount is scalarAmount for the least lane of a constant.
func (c *Combiner) leastAmount(r mir.Reg, limit int) (int, bool) {
	if !c.F.Type(r).IsVector() {
		return c.scalarAmount(r, limit)
	}
	amounts := c.lanes(r)
	for _, n := range amounts {
		limit = n.Limited(limit)
	}
	return limit, amounts != nil
}

// (x << n) >> n = sext_inreg(x, width - n)
func shiftsToSExtInReg(c *Combiner, mi *mir.Instr) bool {
	x, left := c.terms(mi.Reg(1), op.G_SHL)
	width := mi.Type(0).ElemBits()
	n := c.amount(mi.Reg(2), width)
	if x == 0 || n <= 0 || mi.Type(2).ElemBits() > 64 || c.amount(left, width) != n ||
		!c.Allowed(op.G_SEXT_INREG, mi.Type(0)) {
		return false
	}
	c.SExtInReg(out(mi), x, width-n)
	return c.Done(mi)
}

// ext(x) << n = zext(x << n), if no bit is lost
func shiftBeforeExtension(c *Combiner, mi *mir.Instr) bool {
	ext := c.By(mi.Reg(1), extensions...)
	if ext == nil {
		return false
	}
	t := ext.Type(1)
	n := c.amount(mi.Reg(2), t.ElemBits())
	if n < 0 || !c.Allowed(op.G_SHL, t, c.Costs.ShiftAmount(t)) || c.Known.Bits(ext.Reg(1)).LeadingZeros() < n {
		return false
	}
	amount := c.Constant(t, int64(n))
	return c.Become(mi, op.G_ZEXT, c.With(mi.Flags).Op(op.G_SHL, t, ext.Reg(1), amount))
}

// A shift that is then truncated is done at a narrower width.
func truncOfShift(c *Combiner, mi *mir.Instr) bool {
	shift, t := c.By(c.F.Source(mi.Reg(1)), shifts...), mi.Type(0)
	if shift == nil || !c.F.HasOneUse(mi.Reg(1)) {
		return false
	}
	narrow, limit := t, t.ElemBits()
	if shift.Op != op.G_SHL {
		// A truncated store would hide the pattern that merges stores.
		if mi.Type(1).ElemBits() <= 32 || t.ElemBits() >= 32 ||
			slices.ContainsFunc(c.F.Users(mi.Reg(0)), func(user *mir.Instr) bool { return user.Op == op.G_STORE }) {
			return false
		}
		narrow, limit = t.WithElem(mir.S32), 32-t.ElemBits()+1
	}
	if c.Known.Bits(shift.Reg(2)).Max().Limited(limit) == limit ||
		!c.Allowed(shift.Op, narrow, c.Costs.ShiftAmount(narrow)) {
		return false
	}
	result := c.Op(shift.Op, narrow, c.Op(op.G_TRUNC, narrow, shift.Reg(1)), shift.Reg(2))
	if narrow != t {
		return c.Become(mi, op.G_TRUNC, result)
	}
	c.Rename(mi.Reg(0), result)
	return c.Done(mi)
}

func (c *Combiner) scalarAmount(r mir.Reg, limit int) (int, bool) {
	v, ok := c.Scalar(r)
	return v.Limited(limit), ok
}

// (x shift m) shift n = x shift (m + n)
func shiftChain(c *Combiner, mi *mir.Instr) bool {
	x, first := c.terms(mi.Reg(1), mi.Op)
	width := mi.Type(0).ElemBits()
	m, isConstant := c.scalarAmount(first, width)
	n, ok := c.scalarAmount(mi.Reg(2), width)
	switch {
	case !isConstant || !ok || m+n >= width && mi.Op == op.G_USHLSAT:
		return false
	case m+n >= width && (mi.Op == op.G_SHL || mi.Op == op.G_LSHR):
		return c.becomeInt(mi, 0)
	}
	return c.Edit(mi, mi.Op, x, c.Constant(mi.Type(2), int64(min(m+n, width-1))))
}

// ((x shift m) logic y) shift n = (x shift (m + n)) logic (y shift n)
func shiftOfShiftedLogic(c *Combiner, mi *mir.Instr) bool {
	between, t := c.OnlyBy(mi.Reg(1), logic...), mi.Type(0)
	n, ok := c.scalarAmount(mi.Reg(2), t.ElemBits())
	// That does not hold for a shift that saturates. Tests in MIR expect it of llc all the same.
	saturates := mi.Op == op.G_SSHLSAT || mi.Op == op.G_USHLSAT
	if between == nil || !ok || n == 0 || saturates && c.F.FromIR {
		return false
	}
	for _, in := range EitherOrder(between) {
		inner := c.OnlyBy(in[0], mi.Op)
		if inner == nil {
			continue
		}
		if m, ok := c.scalarAmount(inner.Reg(2), t.ElemBits()); ok && m+n < t.ElemBits() {
			first := c.Op(mi.Op, t, inner.Reg(1), c.Constant(mi.Type(2), int64(m+n)))
			inner.Erase() // before the builder could offer it for the second shift
			c.Op(between.Op, out(mi), first, c.Op(mi.Op, t, in[1], mi.Reg(2)))
			between.Erase()
			return c.Done(mi)
		} else if ok {
			return false
		}
	}
	return false
}

// (x + k) << n = (x << n) + (k << n), and likewise for an or
func distributeShift(c *Combiner, mi *mir.Instr) bool {
	inner, t := c.OnlyBy(mi.Reg(1), op.G_ADD, op.G_OR), mi.Type(0)
	return inner != nil && c.isConstant(inner.Reg(2)) && c.isConstant(mi.Reg(2)) &&
		c.Become(mi, inner.Op, c.Op(op.G_SHL, t, inner.Reg(1), mi.Reg(2)), c.Op(op.G_SHL, t, inner.Reg(2), mi.Reg(2)))
}

// (x << n) | (y >> (width - n)) is a funnel shift.
func orToFunnel(c *Combiner, mi *mir.Instr) bool {
	width := mi.Type(0).ElemBits()
	complements := func(r, of mir.Reg) bool {
		total, n := c.terms(r, op.G_SUB)
		return n == of && c.equals(total, int64(width))
	}
	for _, in := range EitherOrder(mi) {
		x, left := c.terms(in[0], op.G_SHL)
		y, right := c.terms(in[1], op.G_LSHR)
		code, amount := op.G_FSHR, right
		switch m := c.amount(left, width+1); {
		case x == 0 || y == 0:
			continue
		case m >= 0 && c.equals(right, int64(width-m)), complements(left, right):
		case complements(right, left):
			code, amount = op.G_FSHL, left
		default:
			return false
		}
		return c.Allowed(code, mi.Type(0), c.F.Type(amount)) && c.Become(mi, code, x, y, amount)
	}
	return false
}

func funnelToRotate(c *Combiner, mi *mir.Instr) bool {
	rotate := pick(mi.Op == op.G_FSHL, op.G_ROTL, op.G_ROTR)
	if mi.Reg(1) != mi.Reg(2) || !c.Allowed(rotate, mi.Type(0), mi.Type(3)) {
		return false
	}
	c.F.Changing(mi)
	mi.RemoveOperand(2)
	return c.Edit(mi, rotate)
}

func funnelByZero(c *Combiner, mi *mir.Instr) bool {
	return c.equals(mi.Reg(3), 0) && c.Become(mi, op.COPY, mi.Reg(pick(mi.Op == op.G_FSHL, 1, 2)))
}

func funnelOvershift(c *Combiner, mi *mir.Instr) bool {
	n, ok := c.Scalar(mi.Reg(3))
	width := mi.Type(0).Bits()
	return ok && n.Limited(width) == width &&
		c.Become(mi, mi.Op, mi.Reg(1), mi.Reg(2), c.Int(mi.Type(3), n.URem(apint.New(n.Bits(), int64(width)))))
}

// reverse(reverse(x) << n) = x >> n, and the other way round
func reverseOfShift(c *Combiner, mi *mir.Instr) bool {
	shift := c.By(mi.Reg(1), op.G_SHL, op.G_LSHR)
	if shift == nil {
		return false
	}
	x, opposite := c.Under(shift.Reg(1), op.G_BITREVERSE), pick(shift.Op == op.G_SHL, op.G_LSHR, op.G_SHL)
	return x != 0 && c.Allowed(opposite, mi.Type(0), shift.Type(2)) && c.Become(mi, opposite, x, shift.Reg(2))
}

// ShiftOneHalf turns a shift of a scalar wider than 32 bits, by half its width or more, into a shift of one half.
func ShiftOneHalf(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	n, ok := c.scalarAmount(mi.Reg(2), t.Bits())
	half := mir.Scalar(t.Bits() / 2)
	if !ok || t.IsVector() || t.Bits() <= 32 || t.Bits()%2 != 0 || n < half.Bits() || n >= t.Bits() {
		return false
	}
	halves := c.Unmerge(half, mi.Reg(1))
	moved := halves[pick(mi.Op == op.G_SHL, 0, 1)]
	shift := func(n int) mir.Reg {
		if n == 0 {
			return moved
		}
		return c.OpImm(mi.Op, half, moved, int64(n))
	}
	switch mi.Op {
	case op.G_LSHR:
		return c.Become(mi, op.G_MERGE_VALUES, shift(n-half.Bits()), c.Constant(half, 0))
	case op.G_SHL:
		high := shift(n - half.Bits())
		return c.Become(mi, op.G_MERGE_VALUES, c.Constant(half, 0), high)
	}
	sign := shift(half.Bits() - 1)
	if n == t.Bits()-1 {
		return c.Become(mi, op.G_MERGE_VALUES, sign, sign)
	}
	return c.Become(mi, op.G_MERGE_VALUES, shift(n-half.Bits()), sign)
}
