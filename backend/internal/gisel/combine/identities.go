package combine

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func propagateCopy(c *Combiner, mi *mir.Instr) bool {
	return mi.Operand(1).Sub == 0 && !mi.IsPinnedCopy() && c.Forward(mi, mi.Reg(1))
}

// x op n = x
func rightIdentity(n int64) Rule {
	return func(c *Combiner, mi *mir.Instr) bool { return c.equals(mi.Reg(2), n) && c.Forward(mi, mi.Reg(1)) }
}

// 0 op x = 0, or x op 0 = 0
func absorbingZero(i int) Rule {
	return func(c *Combiner, mi *mir.Instr) bool { return c.equals(mi.Reg(i), 0) && c.Forward(mi, mi.Reg(i)) }
}

// op(inverse(x)) = x
func undoes(inverse op.Code) Rule {
	return func(c *Combiner, mi *mir.Instr) bool { return c.Forward(mi, c.Under(mi.Reg(1), inverse)) }
}

// op(op(x)) = op(x)
func idempotent(c *Combiner, mi *mir.Instr) bool {
	return c.By(mi.Reg(1), mi.Op) != nil && c.Forward(mi, mi.Reg(1))
}

// x + -0.0 = x; x * 1.0 = x; x * -1.0 = -x
func floatIdentity(c *Combiner, mi *mir.Instr) bool {
	k := c.UniformFloat(mi.Reg(2))
	if mi.Op == op.G_FMUL && IsFloat(k, -1) {
		return c.BecomeFlagged(mi, op.G_FNEG, mi.Reg(1))
	}
	return IsFloat(k, pick(mi.Op == op.G_FMUL, 1, math.Copysign(0, -1))) && c.Forward(mi, mi.Reg(1))
}

// x op x = x, and likewise a select between equals
func sameInputs(c *Combiner, mi *mir.Instr) bool {
	x, y := mi.Reg(mi.Len()-2), mi.Reg(mi.Len()-1)
	return c.sameValue(x, y) && c.Forward(mi, x)
}

func pointerRoundTrip(c *Combiner, mi *mir.Instr) bool {
	x := c.Under(mi.Reg(1), pick(mi.Op == op.G_INTTOPTR, op.G_PTRTOINT, op.G_INTTOPTR))
	if x == 0 || mi.Op == op.G_INTTOPTR && c.F.Type(x) != mi.Type(0) {
		return false
	}
	c.Resize(op.G_ZEXT, out(mi), x)
	return c.Done(mi)
}

func anyExtOfTrunc(c *Combiner, mi *mir.Instr) bool {
	return c.Forward(mi, c.Under(c.F.Source(mi.Reg(1)), op.G_TRUNC))
}

// a + (b - a) = b
func addOfDifference(c *Combiner, mi *mir.Instr) bool {
	for _, in := range EitherOrder(mi) {
		if sub := c.By(in[0], op.G_SUB); sub != nil && sub.Reg(2) == in[1] {
			return c.Forward(mi, sub.Reg(1))
		}
	}
	return false
}

// highHalf gives x for x >> n, and otherwise zero.
func (c *Combiner) highHalf(r mir.Reg, n int) mir.Reg {
	if shift := c.By(r, op.G_LSHR); shift != nil && c.equals(shift.Reg(2), int64(n)) {
		return shift.Reg(1)
	}
	return 0
}

// A pair built from the two halves of a pair is that pair.
func repackedPair(c *Combiner, mi *mir.Instr) bool {
	if mi.Len() != 3 {
		return false
	}
	low, high := mi.Reg(1), mi.Reg(2)
	if mi.Op == op.G_BUILD_VECTOR {
		low = c.Under(low, op.G_TRUNC)
		if c.By(high, op.G_IMPLICIT_DEF) != nil {
			return c.Forward(mi, c.Under(low, op.G_BITCAST))
		}
		high = c.Under(high, op.G_TRUNC)
	}
	pair := c.Under(low, op.G_BITCAST)
	return pair == c.Under(c.highHalf(high, mi.Type(0).ElemBits()), op.G_BITCAST) && c.Forward(mi, pair)
}

// A half of the bits of a pair is the lane that went there.
func halfOfPair(c *Combiner, mi *mir.Instr) bool {
	for lane, bits := range [...]mir.Reg{mi.Reg(1), c.highHalf(mi.Reg(1), mi.Type(0).Bits())} {
		if pair := c.By(c.Under(bits, op.G_BITCAST), op.G_BUILD_VECTOR); pair != nil && pair.Len() == 3 {
			return c.Forward(mi, pair.Reg(1+lane))
		}
	}
	return false
}

// undefRules choose, for an undefined input, the value that makes the result simplest.
func undefRules() []Row {
	zero := func(c *Combiner, mi *mir.Instr) bool { return c.becomeInt(mi, 0) }
	undef := (*Combiner).becomeUndef
	return []Row{
		On(ifUndef(func(c *Combiner, mi *mir.Instr) bool {
			c.FConstant(out(mi), 0)
			return c.Done(mi)
		}, 1), op.G_UITOFP, op.G_SITOFP).Over(op.G_IMPLICIT_DEF),
		On(ifUndef(zero, 1, 2), op.G_AND, op.G_MUL).Over(op.G_IMPLICIT_DEF),
		On(ifUndef(func(c *Combiner, mi *mir.Instr) bool { return c.becomeInt(mi, -1) }, 1, 2), op.G_OR).
			Over(op.G_IMPLICIT_DEF),
		On(ifUndef(zero, 1), op.G_SHL, op.G_UDIV, op.G_UREM, op.G_ABS).Over(op.G_IMPLICIT_DEF),
		On(ifUndef(undef, 2), shifts...).Over(op.G_IMPLICIT_DEF),
		On(ifUndef(undef, 1), op.G_TRUNC, op.G_BITCAST, op.G_ANYEXT, op.G_PTRTOINT, op.G_INTTOPTR, op.G_FPTOSI,
			op.G_FPTOUI).Over(op.G_IMPLICIT_DEF),
		On(ifUndef(undef, 1, 2), op.G_ADD, op.G_SUB, op.G_XOR).Over(op.G_IMPLICIT_DEF),
		On(allLanesUndef, op.G_SHUFFLE_VECTOR, op.G_BUILD_VECTOR),
		On(ifUndef((*Combiner).Done, 0), op.G_STORE).Over(op.G_IMPLICIT_DEF),
		On(indexOutOfRange, op.G_INSERT_VECTOR_ELT, op.G_EXTRACT_VECTOR_ELT),
	}
}

func ifUndef(then Rule, operands ...int) Rule {
	return func(c *Combiner, mi *mir.Instr) bool {
		return slices.ContainsFunc(operands, func(i int) bool { return c.isUndef(mi.Reg(i)) }) && then(c, mi)
	}
}

func allLanesUndef(c *Combiner, mi *mir.Instr) bool {
	if mi.Op == op.G_SHUFFLE_VECTOR && slices.Max(mi.Operand(3).Mask()) < 0 {
		return c.becomeUndef(mi)
	}
	for i := 1; i < mi.Len(); i++ {
		if mi.Operand(i).IsReg() && !c.isUndef(mi.Reg(i)) {
			return false
		}
	}
	return c.becomeUndef(mi)
}

func indexOutOfRange(c *Combiner, mi *mir.Instr) bool {
	index, lanes := mi.Reg(mi.Len()-1), mi.Type(1).Lanes()
	return c.isConstant(index) && c.amount(index, lanes) < 0 && c.becomeUndef(mi)
}
