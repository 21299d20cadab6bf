package combine

import (
	"math/big"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// x % 2^n = x & (2^n - 1)
func remainderToMask(c *Combiner, mi *mir.Instr) bool {
	return c.Known.IsPowerOfTwo(mi.Reg(2)) &&
		c.Become(mi, op.G_AND, mi.Reg(1), c.OpImm(op.G_ADD, mi.Type(0), mi.Reg(2), -1))
}

// A quotient and a remainder of the same values in one block are computed together, at the earlier of the two.
func pairDivisions(c *Combiner, mi *mir.Instr) bool {
	signed, divides := mi.Op == op.G_SDIV || mi.Op == op.G_SREM, mi.Op == op.G_SDIV || mi.Op == op.G_UDIV
	both, partner := pick(signed, op.G_SDIVREM, op.G_UDIVREM),
		mi.Op+pick(divides, op.G_SREM, op.G_SDIV)-pick(divides, op.G_SDIV, op.G_SREM)
	if !c.Allowed(both, mi.Type(0)) {
		return false
	}
	for use := range c.F.Uses(mi.Reg(1)) {
		other := use.Parent()
		if other.Op == partner && other.Block() == mi.Block() && c.sameValue(mi.Reg(1), other.Reg(1)) &&
			c.sameValue(mi.Reg(2), other.Reg(2)) {
			first := pick(mi.Precedes(other), mi, other)
			c.SetBefore(first)
			c.Op2(both, out(pick(divides, mi, other)), out(pick(divides, other, mi)), first.Reg(1), first.Reg(2))
			mi.Erase()
			return c.Done(other)
		}
	}
	return false
}

func (c *Combiner) allLanes(r mir.Reg, test func(apint.Int) bool) bool {
	lanes := c.lanes(r)
	return lanes != nil && !slices.ContainsFunc(lanes, func(v apint.Int) bool { return !test(v) })
}

// perLane builds one constant of each type. Row gives their values, lane by lane, from that lane of the divisor.
func (c *Combiner) perLane(divisor mir.Reg, types []mir.Type, row func(apint.Int) []apint.Int) []mir.Reg {
	columns := make([][]mir.Reg, len(types))
	for _, d := range c.lanes(divisor) {
		for i, v := range row(d) {
			columns[i] = append(columns[i], c.Int(types[i].Elem(), v.SExt(types[i].ElemBits())))
		}
	}
	constants := make([]mir.Reg, len(types))
	for i, column := range columns {
		constants[i] = column[0]
		if types[i].IsVector() {
			constants[i] = c.Op(op.G_BUILD_VECTOR, types[i], column...)
		}
	}
	return constants
}

func count(n int) apint.Int { return apint.New(32, int64(n)) }

// umulh(x, 2^n) = x >> (width - n)
func highProductToShift(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	amountType := c.Costs.ShiftAmount(t)
	if !c.allLanes(mi.Reg(2), func(v apint.Int) bool { return v.IsPowerOf2() && !v.IsOne() }) ||
		!c.Allowed(op.G_LSHR, t, amountType) || !c.Allowed(op.G_CTLZ, t, t) {
		return false
	}
	zeros := c.Op(op.G_CTLZ, t, mi.Reg(2))
	log := c.Op(op.G_SUB, t, c.Constant(t, int64(t.ElemBits()-1)), zeros)
	return c.Become(mi, op.G_LSHR, mi.Reg(1),
		c.Resize(op.G_ZEXT, amountType, c.Op(op.G_SUB, t, c.Constant(t, int64(t.ElemBits())), log)))
}

// Division by a power of two is a shift. A negative dividend is first raised so that it rounds towards zero.
func divideByPowerOfTwo(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	x := mi.Reg(1)
	y := mi.Reg(2)
	signed := mi.Op == op.G_SDIV
	if mi.Has(mir.Exact) || !c.allLanes(y, func(v apint.Int) bool {
		return v.IsPowerOf2() || signed && v.Neg().IsPowerOf2()
	}) {
		return false
	}
	amountType := c.Costs.ShiftAmount(t)
	if !signed {
		return c.Become(mi, op.G_LSHR, x, c.Op(op.G_CTTZ, amountType, y))
	}
	zero := c.Constant(t, 0)
	width, n := c.Constant(amountType, int64(t.ElemBits())), c.Op(op.G_CTTZ, amountType, y)
	rest := c.Op(op.G_SUB, amountType, width, n)
	sign := c.Op(op.G_ASHR, t, x, c.Constant(amountType, int64(t.ElemBits()-1)))
	q := c.Op(op.G_ASHR, t, c.Op(op.G_ADD, t, x, c.Op(op.G_LSHR, t, sign, rest)), n)
	one, minusOne := c.Constant(t, 1), c.Constant(t, -1)
	q = c.Select(t, c.Op(op.G_OR, t.WithElem(mir.S1), c.Test(mir.IntEQ, y, one), c.Test(mir.IntEQ, y, minusOne)), x, q)
	negated := c.Op(op.G_SUB, t, c.Constant(t, 0), q)
	return c.Become(mi, op.G_SELECT, c.Test(mir.IntSLT, y, zero), negated, q)
}

func (c *Combiner) dividesByConstant(mi *mir.Instr) bool {
	return !c.F.IR.Attrs.Has("minsize") && c.allLanes(mi.Reg(2), func(v apint.Int) bool { return !v.IsZero() })
}

func (c *Combiner) replaceResult(mi *mir.Instr, with mir.Reg) bool {
	c.Rename(mi.Reg(0), with)
	return c.Done(mi)
}

// divideExactly shifts the divisor's twos out and multiplies by the inverse of what is left.
func (c *Combiner) divideExactly(mi *mir.Instr, shift op.Code) bool {
	t := mi.Type(0)
	x := mi.Reg(1)
	even := false
	k := c.perLane(mi.Reg(2), []mir.Type{c.Costs.ShiftAmount(t), t}, func(d apint.Int) []apint.Int {
		even = even || !d.Test(0)
		odd := pick(shift == op.G_ASHR, d.AShr, d.LShr)(d.TrailingZeros())
		return []apint.Int{
			count(d.TrailingZeros()), apint.FromBig(d.Bits(), new(big.Int).ModInverse(odd.Big(), power(d.Bits()))),
		}
	})
	if even {
		x = c.With(mir.Exact).Op(shift, t, x, k[0])
	}
	return c.replaceResult(mi, c.Op(op.G_MUL, t, x, k[1]))
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// reciprocal finds the least shift, from width on, at which 2^shift / d rounded up divides every value up to greatest
// correctly (Granlund and Montgomery). It gives that multiplier, and the shift less the width.
func reciprocal(d, greatest *big.Int, width int) (*big.Int, int) {
	worst := new(big.Int).Add(greatest, big.NewInt(1)) // becomes the greatest value that leaves d-1
	worst.Sub(greatest, worst.Mod(worst, d))
	for shift := width; ; shift++ {
		m := new(big.Int).Sub(power(shift), big.NewInt(1))
		m.Add(m.Quo(m, d), big.NewInt(1))
		excess := new(big.Int).Mul(m, d)
		if excess.Mul(excess.Sub(excess, power(shift)), worst).Cmp(power(shift)) < 0 {
			return m, shift - width
		}
	}
}

// magic divides by a multiplication: ((x >> before) * factor >> width) >> after. If the factor lacks its top bit, x is
// added back in.
type magic struct {
	factor        apint.Int
	before, after int
	adds          bool
}

func unsignedMagic(d apint.Int, leadingZeros int) magic {
	if d.IsOne() {
		return magic{factor: apint.New(d.Bits(), 0)}
	}
	m, after := reciprocal(d.Big(), apint.Low(d.Bits(), d.Bits()-leadingZeros).Big(), d.Bits())
	adds := m.BitLen() > d.Bits()
	if twos := d.TrailingZeros(); adds && twos > 0 {
		odd := unsignedMagic(d.LShr(twos), leadingZeros+twos)
		odd.before = twos
		return odd
	}
	return magic{factor: apint.FromBig(d.Bits(), m), after: after - pick(adds, 1, 0), adds: adds}
}

func unsignedDivideByConstant(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	x := mi.Reg(1)
	y := mi.Reg(2)
	switch {
	case !c.dividesByConstant(mi):
		return false
	case mi.Has(mir.Exact):
		return c.divideExactly(mi, op.G_LSHR)
	case !c.Allowed(op.G_MUL, t) || !c.Allowed(op.G_UMULH, t) || !c.Allowed(op.G_ICMP, t.WithElem(mir.S1), t):
		return false
	}
	amountType, adds := c.Costs.ShiftAmount(t), false
	k := c.perLane(y, []mir.Type{amountType, t, t, amountType}, func(d apint.Int) []apint.Int {
		m := unsignedMagic(d, min(c.Known.Bits(x).LeadingZeros(), d.LeadingZeros()))
		adds = adds || m.adds
		return []apint.Int{count(m.before), m.factor, apint.High(d.Bits(), pick(m.adds, 1, 0)), count(m.after)}
	})
	q := c.Op(op.G_UMULH, t, c.Op(op.G_LSHR, t, x, k[0]), k[1])
	if adds {
		half := c.Op(op.G_SUB, t, x, q)
		if t.IsVector() { // the factor is zero in the lanes that add nothing
			half = c.Op(op.G_UMULH, t, half, k[2])
		} else {
			half = c.Op(op.G_LSHR, t, half, c.Constant(amountType, 1))
		}
		q = c.Op(op.G_ADD, t, half, q)
	}
	q = c.Op(op.G_LSHR, t, q, k[3])
	q = c.Select(t, c.Test(mir.IntEQ, y, c.Constant(t, 1)), x, q)
	if mi.Op == op.G_UREM {
		q = c.Op(op.G_SUB, t, x, c.Op(op.G_MUL, t, q, y))
	}
	return c.replaceResult(mi, q)
}

func signedDivideByConstant(c *Combiner, mi *mir.Instr) bool {
	t, x := mi.Type(0), mi.Reg(1)
	switch {
	case !c.dividesByConstant(mi):
		return false
	case mi.Has(mir.Exact):
		return c.divideExactly(mi, op.G_ASHR)
	case !c.Allowed(op.G_MUL, t) ||
		!c.IsLegal(op.G_SMULH, t) && !c.IsLegal(op.G_MUL, t.WithElem(mir.Scalar(2*t.ElemBits()))) ||
		t.ElemBits() < 3:
		return false
	}
	// The factor, the multiple of x that corrects its sign, the shift, and a mask for rounding.
	amountType := c.Costs.ShiftAmount(t)
	k := c.perLane(mi.Reg(2), []mir.Type{t, t, amountType, t}, func(d apint.Int) []apint.Int {
		if d.Abs().IsOne() {
			return []apint.Int{count(0), d, count(0), count(0)}
		}
		greatest := apint.High(d.Bits(), 1).Plus(pick[int64](d.Negative(), 0, -1))
		m, after := reciprocal(d.Abs().Big(), greatest.Big(), d.Bits())
		factor, sign := apint.FromBig(d.Bits(), m), pick(d.Negative(), -1, 1)
		factor = pick(d.Negative(), factor.Neg(), factor)
		return []apint.Int{factor, count(pick(factor.Negative() != d.Negative(), sign, 0)), count(after), count(-1)}
	})
	q := c.Op(op.G_ASHR, t, c.Op(op.G_ADD, t, c.Op(op.G_SMULH, t, x, k[0]), c.Op(op.G_MUL, t, x, k[1])), k[2])
	negative := c.Op(op.G_LSHR, t, q, c.Constant(amountType, int64(t.ElemBits()-1)))
	return c.replaceResult(mi, c.Op(op.G_ADD, t, q, c.Op(op.G_AND, t, negative, k[3])))
}
