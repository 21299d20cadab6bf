package combine

import (
	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// terms gives the inputs of the instruction that defines r if it has the opcode, and otherwise zeros.
func (c *Combiner) terms(r mir.Reg, code op.Code) (x, y mir.Reg) {
	if def := c.By(r, code); def != nil {
		return def.Reg(1), def.Reg(2)
	}
	return 0, 0
}

// negated gives x for 0 - x, and otherwise zero.
func (c *Combiner) negated(r mir.Reg) mir.Reg {
	if zero, x := c.terms(r, op.G_SUB); x != 0 && c.equals(zero, 0) {
		return x
	}
	return 0
}

func cancelInSum(c *Combiner, mi *mir.Instr) bool {
	a, b := c.terms(mi.Reg(1), op.G_SUB)
	x, y := c.terms(mi.Reg(2), op.G_SUB)
	p, q := c.terms(y, op.G_ADD)
	switch {
	case x != 0 && a == y: // (a - b) + (x - a) = x - b
		return c.Become(mi, op.G_SUB, x, b)
	case x != 0 && b == x: // (a - b) + (b - y) = a - y
		return c.Become(mi, op.G_SUB, a, y)
	case p == mi.Reg(1): // p + (x - (p + q)) = x - q
		return c.Become(mi, op.G_SUB, x, q)
	case q == mi.Reg(1):
		return c.Become(mi, op.G_SUB, x, p)
	}
	return addOfNegation(c, mi)
}

// (0 - a) + b = b - a
func addOfNegation(c *Combiner, mi *mir.Instr) bool {
	for _, in := range EitherOrder(mi) {
		if a := c.negated(in[0]); a != 0 {
			return c.Become(mi, op.G_SUB, in[1], a)
		}
	}
	return false
}

// (a + (b - k)) - b = a - k; (a - (b - k)) - k = a - b
func cancelInDifference(c *Combiner, mi *mir.Instr) bool {
	outer := c.By(mi.Reg(1), op.G_ADD, op.G_SUB)
	if outer == nil {
		return false
	}
	b, k := c.terms(outer.Reg(2), op.G_SUB)
	if outer.Op == op.G_SUB {
		b, k = k, b
	}
	return b == mi.Reg(2) && c.Become(mi, op.G_SUB, outer.Reg(1), k)
}

// (x + y) - y = x; x - (x + z) = 0 - z
func differenceOfOwnTerm(c *Combiner, mi *mir.Instr) bool {
	same := func(x, y mir.Reg) bool {
		a, isConstant := c.Uniform(x)
		b, ok := c.Uniform(y)
		return x == y || isConstant && ok && a.Eq(b)
	}
	for side := 1; side <= 2; side++ {
		sum := c.By(mi.Reg(side), op.G_ADD)
		for i := 2; sum != nil && i >= 1; i-- {
			switch {
			case !same(sum.Reg(i), mi.Reg(3-side)):
			case side == 1:
				return c.Become(mi, op.COPY, sum.Reg(3-i))
			default:
				return c.Become(mi, op.G_SUB, c.Constant(mi.Type(0), 0), sum.Reg(3-i))
			}
		}
	}
	return false
}

// Two constants around one variable, in a sum and a difference or in two differences, become one.
func gatherConstants(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	if k2, ok := c.Direct(mi.Reg(1)); ok && mi.Op == op.G_SUB {
		if sum := c.OnlyBy(mi.Reg(2), op.G_ADD); sum != nil {
			k1, ok := c.Direct(sum.Reg(2))
			return ok && c.Become(mi, op.G_SUB, c.Int(t, k2.Sub(k1)), sum.Reg(1))
		}
	}
	k2, ok := c.Direct(mi.Reg(2))
	inner := c.OnlyBy(mi.Reg(1), op.G_SUB, pick(mi.Op == op.G_SUB, op.G_ADD, op.G_SUB))
	if !ok || inner == nil {
		return false
	}
	switch k1, ok := c.Direct(inner.Reg(2)); {
	case ok && inner.Op == op.G_ADD:
		return c.Become(mi, op.G_ADD, inner.Reg(1), c.Int(t, k1.Sub(k2)))
	case ok && mi.Op == op.G_ADD:
		return c.Become(mi, op.G_ADD, inner.Reg(1), c.Int(t, k2.Sub(k1)))
	case ok:
		return c.Become(mi, op.G_SUB, inner.Reg(1), c.Int(t, k1.Add(k2)))
	}
	k1, ok := c.Direct(inner.Reg(1))
	return ok && inner.Op == op.G_SUB && mi.Op == op.G_SUB && c.Become(mi, op.G_SUB, c.Int(t, k1.Sub(k2)), inner.Reg(2))
}

// x - k = x + -k
func subToAdd(c *Combiner, mi *mir.Instr) bool {
	k, ok := c.Direct(mi.Reg(2))
	if !ok || !c.Allowed(op.G_ADD, mi.Type(0)) || !c.constantAllowed(mi.Type(0)) {
		return false
	}
	negated := c.Int(mi.Type(0), k.Neg())
	mi.Flags &^= mir.NoUnsignedWrap | pick(k.Negative() && k.IsPowerOf2(), mir.NoSignedWrap, 0)
	return c.Edit(mi, op.G_ADD, 0, negated)
}

// (x + k) + y = (x + y) + k, which brings constants together
func reassociateSum(c *Combiner, mi *mir.Instr) bool {
	for _, in := range EitherOrder(mi) {
		switch x, k := c.terms(in[0], op.G_ADD); {
		case x == 0 || !c.isConstant(k) || c.isConstant(x):
		case c.isConstant(in[1]):
			return c.Become(mi, op.G_ADD, x, c.Op(op.G_ADD, mi.Type(0), k, in[1]))
		case c.F.HasOneUse(in[0]):
			return c.Become(mi, op.G_ADD, c.Op(op.G_ADD, mi.Type(0), x, in[1]), k)
		}
	}
	return false
}

func mulByMinusOne(c *Combiner, mi *mir.Instr) bool {
	return c.equals(mi.Reg(2), -1) && c.Become(mi, op.G_SUB, c.Constant(mi.Type(0), 0), mi.Reg(1))
}

func mulToShift(c *Combiner, mi *mir.Instr) bool {
	k, ok := c.Scalar(mi.Reg(2))
	if !ok || !k.IsPowerOf2() {
		return false
	}
	amountType := mi.Type(0)
	if !c.Allowed(op.G_SHL, amountType, amountType) {
		amountType = c.Costs.ShiftAmount(amountType)
	}
	amount := mir.Before(mi).Constant(amountType, int64(k.TrailingZeros()))
	mi.Flags &^= pick(k.Negative(), mir.NoSignedWrap, 0)
	return c.Edit(mi, op.G_SHL, 0, amount)
}

var oppositeExtreme = map[op.Code]op.Code{
	op.G_SMIN: op.G_SMAX, op.G_SMAX: op.G_SMIN, op.G_UMIN: op.G_UMAX, op.G_UMAX: op.G_UMIN,
}

// -max(x, -x) = min(x, -x)
func negatedMinMax(c *Combiner, mi *mir.Instr) bool {
	inner := c.OnlyBy(c.negated(mi.Reg(0)), minMax...)
	if inner == nil {
		return false
	}
	opposite := oppositeExtreme[inner.Op]
	for _, in := range EitherOrder(inner) {
		if c.negated(in[1]) == in[0] && c.IsLegal(opposite, mi.Type(0)) {
			return c.Become(mi, opposite, in[0], in[1])
		}
	}
	return false
}

// x * 2 overflows as x + x does; x * 0 never does.
func overflowingMulByConstant(c *Combiner, mi *mir.Instr) bool {
	if c.equals(mi.Reg(3), 2) {
		return c.Edit(mi, pick(mi.Op == op.G_UMULO, op.G_UADDO, op.G_SADDO), 0, mi.Reg(2))
	}
	if !c.equals(mi.Reg(3), 0) || !c.constantAllowed(mi.Type(0)) || !c.constantAllowed(mi.Type(1)) {
		return false
	}
	c.Constant(out(mi), 0)
	return c.withFlag(mi, false)
}

// withFlag finishes replacing an instruction whose overflow flag is known.
func (c *Combiner) withFlag(mi *mir.Instr, overflows bool) bool {
	c.Constant(mir.Into(mi.Reg(1)), pick[int64](overflows, 1, 0))
	return c.Done(mi)
}

func noCarryIn(c *Combiner, mi *mir.Instr) bool {
	if !c.equals(mi.Reg(4), 0) {
		return false
	}
	c.F.Changing(mi)
	mi.RemoveOperand(4)
	return c.Edit(mi, [...]op.Code{op.G_UADDO, op.G_USUBO, op.G_SADDO, op.G_SSUBO}[mi.Op-op.G_UADDE])
}

func simplifyAddOverflow(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	x := mi.Reg(2)
	y := mi.Reg(3)
	signed := mi.Op == op.G_SADDO
	flag, noWrap := mir.Into(mi.Reg(1)), pick(signed, mir.NoSignedWrap, mir.NoUnsignedWrap)
	if !c.F.HasUses(mi.Reg(1)) && c.Allowed(op.G_ADD, t) {
		c.Op(op.G_ADD, out(mi), x, y)
		c.Undef(flag)
		return c.Done(mi)
	}
	if c.lanes(x) != nil && c.lanes(y) == nil {
		c.Op2(mi.Op, out(mi), flag, y, x)
		return c.Done(mi)
	}
	if !c.constantAllowed(mi.Type(1)) {
		return false
	}
	if k, ok := c.Uniform(y); ok {
		wraps := func(other apint.Int) bool {
			always, _ := overflow(known.Exactly(other), known.Exactly(k), signed, false)
			return always
		}
		if first, ok := c.Uniform(x); ok && c.constantAllowed(t) {
			c.Int(out(mi), first.Add(k))
			return c.withFlag(mi, wraps(first))
		}
		if k.IsZero() {
			c.Copy(out(mi), x)
			return c.withFlag(mi, false)
		}
		if sum := c.OnlyBy(x, op.G_ADD); sum != nil && sum.Has(noWrap) {
			if first, ok := c.Uniform(sum.Reg(2)); ok && !wraps(first) && c.constantAllowed(t) {
				c.Op2(mi.Op, out(mi), flag, sum.Reg(1), c.Int(t, first.Add(k)))
				return c.Done(mi)
			}
		}
	}
	if signed && c.Allowed(op.G_ADD, t) && c.Known.SignBits(y) > 1 && c.Known.SignBits(x) > 1 {
		c.With(noWrap).Op(op.G_ADD, out(mi), x, y)
		return c.withFlag(mi, false)
	}
	return c.knownOverflow(mi, op.G_ADD, signed)
}

func knownSubOverflow(c *Combiner, mi *mir.Instr) bool {
	return c.constantAllowed(mi.Type(1)) && c.knownOverflow(mi, op.G_SUB, mi.Op == op.G_SSUBO)
}

func (c *Combiner) knownOverflow(mi *mir.Instr, plain op.Code, signed bool) bool {
	always, never := overflow(c.Known.Bits(mi.Reg(2)), c.Known.Bits(mi.Reg(3)), signed, plain == op.G_SUB)
	if !always && !never || !c.Allowed(plain, mi.Type(0)) {
		return false
	}
	c.With(pick(always, 0, pick(signed, mir.NoSignedWrap, mir.NoUnsignedWrap))).Op(plain, out(mi), mi.Reg(2), mi.Reg(3))
	return c.withFlag(mi, always)
}

// bounds gives the least and the greatest value that the bits allow, two bits wider so that sums of them are exact.
func bounds(k known.Bits, signed bool) (least, greatest apint.Int) {
	wide := k.Width() + 2
	if !signed {
		return k.One.ZExt(wide), k.Max().ZExt(wide)
	}
	sign, flipped := apint.High(k.Width(), 1), k.FlipSign()
	return flipped.One.Xor(sign).SExt(wide), flipped.Max().Xor(sign).SExt(wide)
}

func overflow(x, y known.Bits, signed, subtracts bool) (always, never bool) {
	xLeast, xGreatest := bounds(x, signed)
	yLeast, yGreatest := bounds(y, signed)
	if subtracts {
		yLeast, yGreatest = yGreatest.Neg(), yLeast.Neg()
	}
	least, greatest := xLeast.Add(yLeast), xGreatest.Add(yGreatest)
	floor, ceiling := bounds(known.Unknown(x.Width()), signed)
	return greatest.SLess(floor) || ceiling.SLess(least), !least.SLess(floor) && !ceiling.SLess(greatest)
}
