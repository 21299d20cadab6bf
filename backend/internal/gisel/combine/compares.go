package combine

import (
	"math"

	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func predicate(compare *mir.Instr) mir.Predicate { return compare.Operand(1).Predicate() }

func (c *Combiner) becomeBool(mi *mir.Instr, v bool) bool {
	return c.becomeInt(mi, pick[int64](v, 1, 0))
}

func (c *Combiner) becomeCompare(mi *mir.Instr, p mir.Predicate, x, y mir.Reg) bool {
	c.Compare(p, out(mi), x, y)
	return c.Done(mi)
}

// A compare has its constant on the right, and one of two constants is decided.
func constantOnRight(c *Combiner, mi *mir.Instr) bool {
	x := mi.Reg(2)
	y := mi.Reg(3)
	p := predicate(mi)
	constant := func(r mir.Reg) bool { return pick(p.IsInt(), c.lanes(r) != nil, c.UniformFloat(r) != nil) }
	switch {
	case !constant(x):
		return false
	case !constant(y):
		c.With(pick(p.IsInt(), 0, mi.Flags)).Compare(p.Swapped(), out(mi), y, x)
		return c.Done(mi)
	case mi.Type(0).IsVector() || !c.constantAllowed(mi.Type(0)):
		return false
	case p.IsInt():
		return c.becomeBool(mi, p.Holds(c.lanes(x)[0], c.lanes(y)[0]))
	}
	a, b := c.UniformFloat(x).Operand(1).FloatValue(), c.UniformFloat(y).Operand(1).FloatValue()
	relation := pick(math.IsNaN(a) || math.IsNaN(b), mir.FloatUNO,
		pick(a == b, mir.FloatOEQ, pick(a > b, mir.FloatOGT, mir.FloatOLT)))
	return c.becomeBool(mi, p&relation != 0)
}

// decide compares by known bits alone.
func decide(p mir.Predicate, x, y known.Bits) (result, certain bool) {
	if p.IsEquality() {
		differ := !x.One.And(y.Zero).Or(x.Zero.And(y.One)).IsZero()
		return differ == (p == mir.IntNE), differ || x.IsConstant() && y.IsConstant()
	}
	if p.IsSigned() {
		p = p - (mir.IntSGT - mir.IntUGT)
		x = x.FlipSign()
		y = y.FlipSign()
	}
	result = p.Holds(x.One, y.Max())
	return result, result == p.Holds(x.Max(), y.One)
}

func knownCompare(c *Combiner, mi *mir.Instr) bool {
	y := c.Known.Bits(mi.Reg(3))
	if y.IsUnknown() {
		return false
	}
	result, certain := decide(predicate(mi), c.Known.Bits(mi.Reg(2)), y)
	return certain && c.becomeBool(mi, result)
}

// (x != 0) = (x == 1) = x, if x is 0 or 1
func compareOfBoolean(c *Combiner, mi *mir.Instr) bool {
	p := predicate(mi)
	if v, ok := c.Direct(mi.Reg(3)); !ok || !p.IsEquality() || v.Int64() != pick[int64](p == mir.IntEQ, 1, 0) {
		return false
	}
	if k := c.Known.Bits(mi.Reg(2)); !k.One.IsZero() || !k.Max().IsOne() || !mi.Type(2).IsScalar() {
		return false
	}
	return (c.BeforeLegalizer || mi.Type(0) != mi.Type(2)) && c.resizeFrom(mi, mi.Reg(2), op.G_ZEXT, 0, 0)
}

// (x op y) == x is y == 0, for a sum, a difference or an exclusive or
func compareWithOwnTerm(c *Combiner, mi *mir.Instr) bool {
	if !predicate(mi).IsEquality() {
		return false
	}
	for side := 3; side >= 2; side-- {
		inner := c.By(mi.Reg(side), op.G_ADD, op.G_SUB, op.G_XOR)
		for i := 1; inner != nil && i <= pick(inner.Op == op.G_SUB, 1, 2); i++ {
			if inner.Reg(i) == mi.Reg(5-side) {
				return c.becomeCompare(mi, predicate(mi), inner.Reg(3-i), c.Constant(mi.Type(2), 0))
			}
		}
	}
	return false
}

// x == 0 && y == 0 is (x | y) == 0, and its negation
func bothZero(c *Combiner, mi *mir.Instr) bool {
	p := pick(mi.Op == op.G_AND, mir.IntEQ, mir.IntNE)
	a, b := c.By(mi.Reg(1), op.G_ICMP), c.By(mi.Reg(2), op.G_ICMP)
	tests := func(compare *mir.Instr) bool {
		return compare != nil && predicate(compare) == p && c.equals(compare.Reg(3), 0) &&
			!compare.Type(2).HasPointers()
	}
	return tests(a) && tests(b) && a.Type(2) == b.Type(2) &&
		c.becomeCompare(mi, p, c.Op(op.G_OR, a.Type(2), a.Reg(2), b.Reg(2)), c.Constant(a.Type(2), 0))
}

// The negation of a tree of ands and ors over compares of one kind inverts each of them.
func invertCompares(c *Combiner, mi *mir.Instr) bool {
	if v, ok := c.Uniform(mi.Reg(2)); !ok || !v.IsOne() {
		return false
	}
	tree, kind := []*mir.Instr{c.OnlyBy(mi.Reg(1), op.G_AND, op.G_OR, op.G_ICMP, op.G_FCMP)}, op.Invalid
	for i := 0; i < len(tree); i++ {
		switch node := tree[i]; {
		case node == nil:
			return false
		case node.Op == op.G_AND || node.Op == op.G_OR:
			for _, r := range inputs(node) {
				tree = append(tree, c.OnlyBy(r, op.G_AND, op.G_OR, op.G_ICMP, op.G_FCMP))
			}
		case kind != op.Invalid && kind != node.Op:
			return false
		default:
			kind = node.Op
		}
	}
	for _, node := range tree {
		if node.Op == kind {
			node.Operand(1).SetImm(int64(predicate(node).Inverse()))
			c.Edit(node, kind)
		} else {
			c.Edit(node, pick(node.Op == op.G_AND, op.G_OR, op.G_AND))
		}
	}
	c.Rename(mi.Reg(0), mi.Reg(1))
	return c.Done(mi)
}

// A conditional branch to the next block, followed by a jump, is inverted so that it can fall through.
func invertBranch(c *Combiner, jump *mir.Instr) bool {
	branch := jump.Prev()
	if branch == nil || branch.Op != op.G_BRCOND {
		return false
	}
	next, far := branch.Operand(1).Block(), jump.Operand(0).Block()
	if next == far || next != jump.Block().LayoutNext() {
		return false
	}
	c.SetBefore(branch)
	inverted := c.OpImm(op.G_XOR, branch.Type(0), branch.Reg(0), 1)
	jump.Operand(0).Set(mir.Label(next))
	branch.Operand(1).Set(mir.Label(far))
	c.Edit(jump, jump.Op)
	return c.Edit(branch, branch.Op, inverted)
}

// span is the values from first to last, going round at the top. It is never empty.
type span struct{ first, last apint.Int }

func (s span) size() apint.Int { return s.last.Sub(s.first) }

// spanOf gives the values of x for which a compare of x, or of x plus a constant, with a constant has the outcome.
func (c *Combiner) spanOf(compare *mir.Instr, outcome, throughSum bool) (x mir.Reg, s span, ok bool) {
	k, ok := c.Scalar(compare.Reg(3))
	if !ok {
		return 0, s, false
	}
	p := pick(outcome, predicate(compare), predicate(compare).Inverse())
	least := apint.High(k.Bits(), pick(p.IsSigned(), 1, 0))
	switch p {
	case mir.IntEQ:
		s = span{k, k}
	case mir.IntNE:
		s = span{k.Plus(1), k.Plus(-1)}
	case mir.IntULT, mir.IntSLT:
		s, ok = span{least, k.Plus(-1)}, !k.Eq(least)
	case mir.IntULE, mir.IntSLE:
		s = span{least, k}
	case mir.IntUGT, mir.IntSGT:
		s, ok = span{k.Plus(1), least.Not()}, !k.Eq(least.Not())
	default:
		s = span{k, least.Not()}
	}
	x = compare.Reg(2)
	if base, addend := c.terms(c.F.Source(x), op.G_ADD); throughSum {
		if offset, constant := c.Scalar(addend); constant {
			x, s = base, span{s.first.Sub(offset), s.last.Sub(offset)}
		}
	}
	return x, s, ok && !s.size().IsOnes()
}

// union joins two spans that touch, unless that leaves nothing out.
func union(a, b span) (span, bool) {
	for range 2 {
		if start := b.first.Sub(a.first); !a.size().Plus(1).ULess(start) {
			end := b.last.Sub(a.first)
			joined := span{a.first, pick(a.size().ULess(end), b.last, a.last)}
			return joined, !end.ULess(start) && !joined.size().IsOnes()
		}
		a, b = b, a
	}
	return a, false
}

// Two compares of one value with constants are one, if their ranges touch or differ in a single bit.
func joinRangeTests(c *Combiner, mi *mir.Instr) bool {
	a, b := c.OnlyBy(c.F.Source(mi.Reg(1)), op.G_ICMP), c.OnlyBy(c.F.Source(mi.Reg(2)), op.G_ICMP)
	if a == nil || b == nil || !a.Type(2).IsScalar() {
		return false
	}
	t := a.Type(2)
	isOr := mi.Op == op.G_OR
	throughSum := a.Reg(2) != b.Reg(2)
	x, first, okFirst := c.spanOf(a, isOr, throughSum)
	y, second, okSecond := c.spanOf(b, isOr, throughSum)
	if !okFirst || !okSecond || x != y || !c.Allowed(op.G_AND, t) || !c.Allowed(op.G_ADD, t) || !c.constantAllowed(t) {
		return false
	}
	s, ok := union(first, second)
	if !ok {
		bit := first.first.Xor(second.first)
		if first.last.ULess(first.first) || second.last.ULess(second.first) || !bit.IsPowerOf2() ||
			!bit.Eq(first.last.Xor(second.last)) || !first.size().Eq(second.size()) {
			return false
		}
		s, x = pick(first.first.ULess(second.first), first, second), c.Op(op.G_AND, t, x, c.Int(t, bit.Not()))
	}
	if !isOr {
		s = span{s.last.Plus(1), s.first.Plus(-1)}
	}
	p := mir.IntULT
	limit := s.last.Plus(1)
	end := s.last.Plus(1)
	sign := apint.High(t.Bits(), 1)
	switch {
	case s.size().IsZero():
		p, limit = mir.IntEQ, s.first
	case s.size().Not().IsOne():
		p = mir.IntNE
	case s.first.Eq(sign):
		p = mir.IntSLT
	case s.first.IsZero():
	case end.Eq(sign) || end.IsZero():
		p, limit = pick(end.IsZero(), mir.IntUGE, mir.IntSGE), s.first
	default:
		x, limit = c.With(mi.Flags).Op(op.G_ADD, t, x, c.Int(t, s.first.Neg())), end.Sub(s.first)
	}
	c.Resize(op.G_ZEXT, out(mi), c.Compare(p, a.Type(0), x, c.Int(t, limit)))
	return c.Done(mi)
}

// Two compares of the same floats are one, as a predicate is a set of outcomes.
func joinFloatTests(c *Combiner, mi *mir.Instr) bool {
	a, b := c.OnlyBy(c.F.Source(mi.Reg(1)), op.G_FCMP), c.OnlyBy(c.F.Source(mi.Reg(2)), op.G_FCMP)
	if a == nil || b == nil || !c.F.HasOneUse(mi.Reg(0)) || !c.Allowed(op.G_FCMP, a.Type(0), a.Type(2)) {
		return false
	}
	p := predicate(b)
	if a.Reg(2) == b.Reg(3) && a.Reg(3) == b.Reg(2) {
		p = p.Swapped()
	} else if a.Reg(2) != b.Reg(2) || a.Reg(3) != b.Reg(3) {
		return false
	}
	var result mir.Reg
	if p = pick(mi.Op == op.G_AND, p&predicate(a), p|predicate(a)); p == mir.FloatFalse || p == mir.FloatTrue {
		result = c.Constant(a.Type(0), int64(p&1))
	} else {
		result = c.With(a.Flags|b.Flags).Compare(p, a.Type(0), a.Reg(2), a.Reg(3))
	}
	c.Resize(op.G_ZEXT, out(mi), result)
	return c.Done(mi)
}
