package combine

import (
	"math"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// |-x| = |x|
func absOfNegation(c *Combiner, mi *mir.Instr) bool {
	x := c.Under(mi.Reg(1), op.G_FNEG)
	return x != 0 && c.BecomeFlagged(mi, op.G_FABS, x)
}

// -0.0 - x = -canonicalize(x)
func subtractionFromZero(c *Combiner, mi *mir.Instr) bool {
	zero := c.UniformFloat(mi.Reg(1))
	return (IsFloat(zero, math.Copysign(0, -1)) || IsFloat(zero, 0) && mi.Has(mir.NoSignedZeros)) &&
		c.Become(mi, op.G_FNEG, c.Op(op.G_FCANONICALIZE, mi.Type(0), mi.Reg(2)))
}

// x + -y = x - y; x - -y = x + y; -x * -y = x * y, and likewise for a quotient or a fused product
func cancelNegations(c *Combiner, mi *mir.Instr) bool {
	x, y := c.Under(mi.Reg(1), op.G_FNEG), c.Under(mi.Reg(2), op.G_FNEG)
	switch {
	case mi.Op == op.G_FSUB:
		return y != 0 && c.Allowed(op.G_FADD, mi.Type(0)) && c.Edit(mi, op.G_FADD, 0, y)
	case mi.Op != op.G_FADD:
		return x != 0 && y != 0 && c.Edit(mi, mi.Op, x, y)
	case x == 0 && y == 0 || !c.Allowed(op.G_FSUB, mi.Type(0)):
		return false
	case y != 0:
		return c.Edit(mi, op.G_FSUB, 0, y)
	}
	return c.Edit(mi, op.G_FSUB, mi.Reg(2), x)
}

// A minimum either ignores a NaN or is that NaN.
func minMaxWithNaN(c *Combiner, mi *mir.Instr) bool {
	for _, in := range EitherOrder(mi) {
		if k := c.By(in[0], op.G_FCONSTANT); k != nil && math.IsNaN(k.Operand(1).FloatValue()) {
			return c.Forward(mi, in[pick(mi.Op == op.G_FMINNUM || mi.Op == op.G_FMAXNUM, 1, 0)])
		}
	}
	return false
}

// fusion turns an addition or a subtraction of a product into one instruction.
type fusion struct {
	*Combiner
	mi     *mir.Instr
	t      mir.Type
	fused  op.Code
	always bool // no instruction needs a contract flag
}

func (c *Combiner) fusionAt(mi *mir.Instr) (fusion, bool) {
	f := fusion{
		Combiner: c, mi: mi, t: mi.Type(0), fused: op.G_FMA, always: c.F.Options.FuseFP || c.F.Allows(mir.UnsafeMath),
	}
	if !c.BeforeLegalizer && c.Costs.HasMad(f.t) {
		f.fused, f.always = op.G_FMAD, true
		return f, true
	}
	return f, (f.always || mi.Has(mir.Contract)) && c.Costs.FastFMA(f.t) && c.Allowed(op.G_FMA, f.t)
}

// product gives the multiplication that defines r, if it may be fused.
func (f *fusion) product(r mir.Reg) *mir.Instr {
	if mul := f.By(r, op.G_FMUL); mul != nil && (f.always || mul.Has(mir.Contract)) {
		return mul
	}
	return nil
}

// narrowProduct is product for a value that is extended on the way, which the fused instruction must do for nothing.
func (f *fusion) narrowProduct(r mir.Reg) *mir.Instr {
	if mul := f.product(r); mul != nil && f.Costs.FoldsFPExt(f.fused, f.t, mul.Type(0)) {
		return mul
	}
	return nil
}

func (f *fusion) extend(r mir.Reg) mir.Reg { return f.Op(op.G_FPEXT, f.t, r) }
func (f *fusion) negate(r mir.Reg) mir.Reg { return f.Op(op.G_FNEG, f.t, r) }

func (f *fusion) finish(x, y, z mir.Reg) bool { return f.Become(f.mi, f.fused, x, y, z) }

// useCount counts the uses of r, up to a limit.
func (f *fusion) useCount(r mir.Reg, limit int) (n int) {
	for range f.F.Uses(r) {
		n++
		if n == limit {
			break
		}
	}
	return n
}

// hasMoreUses compares the numbers of uses in a time that depends on the smaller.
func (f *fusion) hasMoreUses(x, y mir.Reg) bool {
	for limit := 8; ; limit *= 2 {
		if m, n := f.useCount(x, limit), f.useCount(y, limit); min(m, n) < limit {
			return m > n
		}
	}
}

// prefersRight reports whether both inputs are products and the right one has fewer uses, so is likelier to go away.
func (f *fusion) prefersRight() bool {
	x, y := f.mi.Reg(1), f.mi.Reg(2)
	return f.product(x) != nil && f.product(y) != nil && x != y && f.hasMoreUses(x, y)
}

func fuseSum(c *Combiner, mi *mir.Instr) bool {
	f, ok := c.fusionAt(mi)
	if !ok {
		return false
	}
	orders := EitherOrder(mi)
	if f.prefersRight() {
		orders[0], orders[1] = orders[1], orders[0]
	}
	for _, form := range [...]func(*fusion, mir.Reg, mir.Reg) bool{
		(*fusion).productPlus, (*fusion).extendedProductPlus, (*fusion).chainPlus, (*fusion).extendedChainPlus,
	} {
		for _, in := range orders {
			if form(&f, in[0], in[1]) {
				return true
			}
		}
	}
	return false
}

// x * y + z
func (f *fusion) productPlus(r, z mir.Reg) bool {
	mul := f.product(r)
	return mul != nil && f.finish(mul.Reg(1), mul.Reg(2), z)
}

// ext(x * y) + z
func (f *fusion) extendedProductPlus(r, z mir.Reg) bool {
	mul := f.narrowProduct(f.Under(r, op.G_FPEXT))
	return mul != nil && f.finish(f.extend(mul.Reg(1)), f.extend(mul.Reg(2)), z)
}

// fma(x, y, u * v) + z = fma(x, y, fma(u, v, z)), which reassociates
func (f *fusion) chainPlus(r, z mir.Reg) bool {
	outer := f.OnlyBy(r, f.fused)
	if outer == nil || !f.mi.Has(mir.Reassoc) && !f.F.Allows(mir.UnsafeMath) {
		return false
	}
	mul := f.OnlyBy(outer.Reg(3), op.G_FMUL)
	return mul != nil && f.finish(outer.Reg(1), outer.Reg(2), f.Op(f.fused, f.t, mul.Reg(1), mul.Reg(2), z))
}

// fma(x, y, ext(u * v)) + z, and ext(fma(x, y, u * v)) + z
func (f *fusion) extendedChainPlus(r, z mir.Reg) bool {
	var mul *mir.Instr
	outer := f.By(r, f.fused)
	if outer != nil {
		mul = f.narrowProduct(f.Under(outer.Reg(3), op.G_FPEXT))
	} else if outer = f.By(f.Under(r, op.G_FPEXT), f.fused); outer != nil {
		mul = f.narrowProduct(outer.Reg(3))
	}
	if mul == nil {
		return false
	}
	x, y := outer.Reg(1), outer.Reg(2)
	if outer.Type(0) != f.t {
		x, y = f.extend(x), f.extend(y)
	}
	return f.finish(x, y, f.Op(f.fused, f.t, f.extend(mul.Reg(1)), f.extend(mul.Reg(2)), z))
}

func fuseDifference(c *Combiner, mi *mir.Instr) bool {
	f, ok := c.fusionAt(mi)
	if !ok {
		return false
	}
	a, b := mi.Reg(1), mi.Reg(2)
	negatedExtension := func(r mir.Reg) *mir.Instr {
		if mul := f.narrowProduct(c.Under(c.Under(r, op.G_FPEXT), op.G_FNEG)); mul != nil {
			return mul
		}
		return f.narrowProduct(c.Under(c.Under(r, op.G_FNEG), op.G_FPEXT))
	}
	if mul := f.product(a); mul != nil && !f.prefersRight() {
		return f.finish(mul.Reg(1), mul.Reg(2), f.negate(b))
	}
	if mul := f.product(b); mul != nil {
		return f.finish(f.negate(mul.Reg(1)), mul.Reg(2), a)
	}
	if mul := f.product(c.Under(a, op.G_FNEG)); mul != nil {
		return f.finish(f.negate(mul.Reg(1)), mul.Reg(2), f.negate(b))
	}
	if mul := f.product(c.Under(b, op.G_FNEG)); mul != nil {
		return f.finish(mul.Reg(1), mul.Reg(2), a)
	}
	if mul := f.product(c.Under(a, op.G_FPEXT)); mul != nil {
		return f.finish(f.extend(mul.Reg(1)), f.extend(mul.Reg(2)), f.negate(b))
	}
	if mul := f.product(c.Under(b, op.G_FPEXT)); mul != nil {
		return f.finish(f.negate(f.extend(mul.Reg(1))), f.extend(mul.Reg(2)), a)
	}
	if mul := negatedExtension(a); mul != nil {
		return c.Become(mi, op.G_FNEG, c.Op(f.fused, f.t, f.extend(mul.Reg(1)), f.extend(mul.Reg(2)), b))
	}
	mul := negatedExtension(b)
	return mul != nil && f.finish(f.extend(mul.Reg(1)), f.extend(mul.Reg(2)), a)
}

// A constant integer power is computed by squaring, unless that is long and the function is to be small.
func expandIntegerPower(c *Combiner, mi *mir.Instr) bool {
	const shortEnough = 8
	k, ok := c.Direct(mi.Reg(2))
	n := k.Abs()
	t := mi.Type(0)
	attrs := c.F.IR.Attrs
	if !ok || n.PopCount()+n.Len() >= shortEnough && (attrs.Has("optsize") || attrs.Has("minsize")) {
		return false
	}
	if n.IsZero() {
		c.FConstant(out(mi), 1)
		return c.Done(mi)
	}
	var product mir.Reg
	for bit, square := 0, mi.Reg(1); bit < n.Len(); bit, square = bit+1, c.Op(op.G_FMUL, t, square, square) {
		if n.Test(bit) && product != 0 {
			product = c.Op(op.G_FMUL, t, product, square)
		} else if n.Test(bit) {
			product = square
		}
	}
	if k.Negative() {
		product = c.With(mi.Flags).Op(op.G_FDIV, t, c.FConstant(t, 1), product)
	}
	return c.Become(mi, op.COPY, product)
}
