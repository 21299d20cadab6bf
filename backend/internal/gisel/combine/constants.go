package combine

import (
	"math"

	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/gisel/cse"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func foldBinary(c *Combiner, mi *mir.Instr) bool {
	if mi.Type(0).IsVector() || c.By(mi.Reg(2), op.G_CONSTANT, op.G_FCONSTANT) == nil {
		return false
	}
	value := cse.Evaluate(c.F, mi.Op, mi.Type(0), mi.Operands()[1:])
	if value == nil {
		return false
	}
	c.Literal(out(mi), value[0])
	return c.Done(mi)
}

func foldExtension(c *Combiner, mi *mir.Instr) bool {
	v, ok := c.Direct(mi.Reg(1))
	return ok && c.becomeValue(mi, pick(mi.Op == op.G_SEXT, v.SExt, v.ZExt)(mi.Type(0).Bits()))
}

func foldTrunc(c *Combiner, mi *mir.Instr) bool {
	v, ok := c.Direct(mi.Reg(1))
	return ok && c.constantAllowed(mi.Type(0)) && c.becomeValue(mi, v.ZExt(mi.Type(0).Bits()))
}

func foldFloatUnary(c *Combiner, mi *mir.Instr) bool {
	def := c.By(mi.Reg(1), op.G_FCONSTANT)
	if def == nil {
		return false
	}
	v, format := def.Operand(1).FloatValue(), def.Operand(1).Format()
	switch mi.Op {
	case op.G_FNEG:
		v = math.Float64frombits(math.Float64bits(v) ^ 1<<63)
	case op.G_FABS:
		v = math.Abs(v)
	case op.G_FSQRT:
		v = math.Sqrt(v)
	case op.G_FLOG2:
		v = math.Log2(v)
	case op.G_FPTRUNC:
		format = mir.FloatOf(mi.Type(0).Bits())
		if math.IsNaN(v) {
			v = constfold.Quiet(v)
		}
	}
	c.Literal(out(mi), mir.Float(format, format.Encode(v)))
	return c.Done(mi)
}

func foldFused(c *Combiner, mi *mir.Instr) bool {
	var v [3]float64
	for i := range v {
		def := c.By(mi.Reg(1+i), op.G_FCONSTANT)
		if def == nil {
			return false
		}
		v[i] = def.Operand(1).FloatValue()
	}
	result := math.FMA(v[0], v[1], v[2])
	// A narrower result is rounded again, so make an inexact sum odd: the second rounding then sees that it was.
	if product := v[0] * v[1]; mi.Type(0) != mir.S64 && !math.IsInf(result, 0) {
		back := result - product
		if lost := (product - (result - back)) + (v[2] - back); lost != 0 && math.Float64bits(result)&1 == 0 {
			result = math.Nextafter(result, math.Copysign(math.Inf(1), lost))
		}
	}
	c.FConstant(out(mi), result)
	return c.Done(mi)
}

// inttoptr(c1) + c2 = c1 + c2
func constantPointer(c *Combiner, mi *mir.Instr) bool {
	base, isConstant := c.Direct(c.Under(mi.Reg(1), op.G_INTTOPTR))
	offset, ok := c.Direct(mi.Reg(2))
	width := mi.Type(0).Bits()
	return isConstant && ok && c.becomeValue(mi, base.ZExt(width).Add(offset.SExt(width)))
}

func commuteInteger(c *Combiner, mi *mir.Instr) bool {
	x, y := mi.Reg(mi.Len()-2), mi.Reg(mi.Len()-1)
	fixed := func(r mir.Reg) bool { return c.By(r, op.G_CONSTANT, op.G_CONSTANT_FOLD_BARRIER) != nil }
	return fixed(x) && !fixed(y) && c.Edit(mi, mi.Op, y, x)
}

func commuteFloat(c *Combiner, mi *mir.Instr) bool {
	return c.UniformFloat(mi.Reg(1)) != nil && c.UniformFloat(mi.Reg(2)) == nil &&
		c.Edit(mi, mi.Op, mi.Reg(2), mi.Reg(1))
}

// isLiteral reports whether r is an integer or floating-point constant, undefined, or a vector of those.
func (c *Combiner) isLiteral(r mir.Reg) bool {
	def := c.By(r, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC)
	for i := 1; def != nil && i < def.Len(); i++ {
		if !c.isLiteral(def.Reg(i)) {
			return false
		}
	}
	return def != nil || c.By(r, op.G_CONSTANT, op.G_FCONSTANT, op.G_IMPLICIT_DEF) != nil
}

// select(c, k1, k2) op k = select(c, k1 op k, k2 op k)
func foldIntoSelect(c *Combiner, mi *mir.Instr) bool {
	at := pick(c.OnlyBy(mi.Reg(1), op.G_SELECT) != nil, 1, 2)
	choice := c.OnlyBy(mi.Reg(at), op.G_SELECT)
	if choice == nil || !c.isLiteral(choice.Reg(2)) || !c.isLiteral(choice.Reg(3)) {
		return false
	}
	trivial := func(r mir.Reg) bool { return c.equals(r, 0) || c.equals(r, -1) || IsFloat(c.F.Def(r), 0) }
	if !c.isLiteral(mi.Reg(3-at)) &&
		(mi.Op != op.G_AND && mi.Op != op.G_OR || !trivial(choice.Reg(2)) || !trivial(choice.Reg(3))) {
		return false
	}
	with := func(r mir.Reg) mir.Reg {
		srcs := inputs(mi)
		srcs[at-1] = r
		return c.Op(mi.Op, mi.Type(0), srcs...)
	}
	return c.BecomeFlagged(mi, op.G_SELECT, choice.Reg(1), with(choice.Reg(2)), with(choice.Reg(3)))
}
