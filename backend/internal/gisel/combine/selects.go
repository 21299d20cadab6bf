package combine

import (
	"math"

	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func knownSelect(c *Combiner, mi *mir.Instr) bool {
	condition, constant := c.Uniform(mi.Reg(1))
	return constant && c.Forward(mi, mi.Reg(pick(condition.IsZero(), 3, 2)))
}

func selectOnUndef(c *Combiner, mi *mir.Instr) bool {
	return c.By(mi.Reg(1), op.G_IMPLICIT_DEF) != nil && c.Forward(mi, mi.Reg(3))
}

// select(a < b, a, b) = min(a, b), and so on
func selectToMinMax(c *Combiner, mi *mir.Instr) bool {
	compare := c.OnlyBy(mi.Reg(1), op.G_ICMP)
	if compare == nil || mi.Type(0).HasPointers() || predicate(compare).IsEquality() {
		return false
	}
	p, ok := selectsCompared(mi, compare)
	greater := p == mir.IntUGT || p == mir.IntUGE || p == mir.IntSGT || p == mir.IntSGE
	code := pick(p.IsSigned(), pick(greater, op.G_SMAX, op.G_SMIN), pick(greater, op.G_UMAX, op.G_UMIN))
	return ok && c.Allowed(code, mi.Type(0)) && c.Become(mi, code, mi.Reg(2), mi.Reg(3))
}

// selectsCompared reports whether a select chooses between the compared values, and how its first relates to its
// second.
func selectsCompared(choice, compare *mir.Instr) (mir.Predicate, bool) {
	if choice.Reg(2) == compare.Reg(3) && choice.Reg(3) == compare.Reg(2) {
		return predicate(compare).Swapped(), true
	}
	return predicate(compare), choice.Reg(2) == compare.Reg(2) && choice.Reg(3) == compare.Reg(3)
}

// The same for floats, where the minimum must treat a NaN and the two zeros as the select does.
func selectToFloatMinMax(c *Combiner, mi *mir.Instr) bool {
	condition := mi.Reg(1)
	if trunc := c.OnlyBy(condition, op.G_TRUNC); trunc != nil {
		condition = trunc.Reg(1)
	}
	compare := c.OnlyBy(condition, op.G_FCMP)
	if compare == nil {
		return false
	}
	p, ok := selectsCompared(mi, compare)
	x, y := mi.Reg(2), mi.Reg(3)
	xSafe, ySafe := known.NeverNaN(c.F, x), known.NeverNaN(c.F, y)
	if !ok || p == p.Swapped() || !xSafe && !ySafe {
		return false
	}
	greater, onNaN := p&mir.FloatOGT != 0, pick(p&mir.FloatUNO != 0, xSafe, ySafe)
	ignoring, propagating := pick(greater, op.G_FMAXNUM, op.G_FMINNUM), pick(greater, op.G_FMAXIMUM, op.G_FMINIMUM)
	nonZero := func(r mir.Reg) bool {
		k := c.F.FloatConstantOf(r)
		return k != nil && k.FloatValue() != 0
	}
	switch t := mi.Type(0); {
	case onNaN && c.IsLegal(ignoring, t):
		return (nonZero(x) || nonZero(y)) && c.Become(mi, ignoring, x, y)
	case !onNaN || xSafe && ySafe:
		zerosAgree := nonZero(x) || nonZero(y) || mi.Has(mir.NoSignedZeros) || c.ordersZeros(p, x, y)
		return zerosAgree && c.IsLegal(propagating, t) && c.Become(mi, propagating, x, y)
	}
	return false
}

// ordersZeros reports whether a select of x or y by p takes -0 for less than +0, though they compare as equal.
func (c *Combiner) ordersZeros(p mir.Predicate, x, y mir.Reg) bool {
	taken, left := y, x
	if p&mir.FloatOEQ != 0 {
		taken, left = x, y
	}
	hasSign := func(r mir.Reg, negative bool) bool {
		k := c.F.FloatConstantOf(r)
		return k != nil && math.Signbit(k.FloatValue()) == negative
	}
	greater := p&mir.FloatOGT != 0
	return hasSign(taken, !greater) || hasSign(left, greater)
}

// A select between constants that are simply related is arithmetic on the condition.
func selectOfConstants(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	x, isConstant := c.Scalar(mi.Reg(2))
	y, ok := c.Scalar(mi.Reg(3))
	if !isConstant || !ok || mi.Type(1) != mir.S1 || t.IsPointer() {
		return false
	}
	extend := func(ext op.Code, dst mir.Dst, inverted bool) mir.Reg {
		condition := mi.Reg(1)
		if inverted {
			condition = c.Not(c.Fresh(mir.S1), condition)
		}
		return c.Resize(ext, dst, condition)
	}
	switch other := pick(y.IsZero(), x, y); {
	case x.IsZero() != y.IsZero() && (other.IsOne() || other.IsOnes()):
		extend(pick(other.IsOne(), op.G_ZEXT, op.G_SEXT), out(mi), x.IsZero())
		return c.Done(mi)
	case x.Eq(y.Plus(1)):
		return c.Become(mi, op.G_ADD, extend(op.G_ZEXT, c.Fresh(t), false), mi.Reg(3))
	case x.Eq(y.Plus(-1)):
		return c.Become(mi, op.G_ADD, extend(op.G_SEXT, c.Fresh(t), false), mi.Reg(3))
	case x.IsZero() != y.IsZero() && other.IsPowerOf2():
		return c.BecomeFlagged(mi, op.G_SHL, extend(op.G_ZEXT, c.Fresh(t), x.IsZero()),
			c.Constant(t, int64(other.TrailingZeros())))
	case x.IsOnes() || y.IsOnes():
		return c.BecomeFlagged(mi, op.G_OR, extend(op.G_SEXT, c.Fresh(t), !x.IsOnes()), mi.Reg(pick(x.IsOnes(), 3, 2)))
	}
	return false
}

// A select of booleans with one side fixed is an and or an or. The other side is frozen, as it now always counts.
func selectOfBooleans(c *Combiner, mi *mir.Instr) bool {
	t := mi.Type(0)
	condition := mi.Reg(1)
	x := mi.Reg(2)
	y := mi.Reg(3)
	if t.Elem() != mir.S1 || t != mi.Type(1) {
		return false
	}
	is := func(r mir.Reg, n int64) bool { return c.equals(r, n) || c.isUndef(r) }
	code, other := op.G_OR, y
	switch {
	case x == condition || is(x, -1):
	case y == condition || is(y, 0):
		code, other = op.G_AND, x
	case is(y, -1):
		condition, other = c.Not(c.Fresh(t), condition), x
	case is(x, 0):
		code, condition = op.G_AND, c.Not(c.Fresh(t), condition)
	default:
		return false
	}
	c.With(pick(code == op.G_OR, mi.Flags, 0)).Op(code, out(mi), c.Copy(t, condition), c.Op(op.G_FREEZE, t, other))
	return c.Done(mi)
}
