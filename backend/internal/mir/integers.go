package mir

import "github.com/litrun/litrun/backend/internal/apint"

// IntOf gives the bits of an integer or floating-point operand.
func IntOf(o *Operand) apint.Int {
	switch {
	case o.Kind == KindFloat:
		return apint.New(o.Format().Bits(), o.Imm())
	case o.FitsInt64():
		return apint.New(o.IntBits(), o.Imm())
	}
	return apint.FromBig(o.IntBits(), o.Big())
}

// IntOperand is x as the operand of a G_CONSTANT.
func IntOperand(x apint.Int) Operand {
	if x.Bits() <= 64 {
		return Int(x.Bits(), x.Int64())
	}
	return BigInt(x.Bits(), x.SignedBig())
}

// Holds evaluates an integer predicate.
func (p Predicate) Holds(x, y apint.Int) bool {
	switch p {
	case IntEQ:
		return x.Eq(y)
	case IntULT:
		return x.ULess(y)
	case IntUGT:
		return y.ULess(x)
	case IntSLT:
		return x.SLess(y)
	case IntSGT:
		return y.SLess(x)
	case IntNE, IntULE, IntUGE, IntSLE, IntSGE:
		return !p.Inverse().Holds(x, y)
	}
	panic("integers compared with a floating-point predicate")
}
