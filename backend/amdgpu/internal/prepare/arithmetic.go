package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
)

// OptimizeArithmetic is the pass amdgpu-codegenprepare. It picks cheaper sequences where the IR knows that operands are
// narrow or that a result need not be exact.
func OptimizeArithmetic(f *fn.Func) {
	opcodes := ir.Divisions | ir.OpMul.Only() | ir.OpFDiv.Only()
	roots := f.IR.Any(ir.Calls, func(in *ir.Instr) bool { return in.IntrinsicIs("sqrt") })
	if roots {
		opcodes |= ir.Calls
	}
	if f.FI.Switches.WidenShortOps {
		opcodes = ir.AnyOpcode
	}
	if !f.IR.MayHave(opcodes) {
		return
	}
	// Both are needed before anything changes, and few functions need them.
	a := &arithmetic{Func: f}
	if f.IR.MayHave(ir.OpMul.Only()) || f.FI.Switches.WidenShortOps {
		a.varies = divergent(f)
	}
	if roots {
		a.uses = f.IR.Uses()
	}
	f.IR.Rewrite(opcodes, func(b *ir.Builder, in *ir.Instr) ir.Value {
		a.Builder = b
		switch {
		case a.isWidened(in):
			return a.widen(in)
		case in.Op == ir.OpMul && f.FI.Switches.Mul24:
			return a.multiply(in)
		case in.Op >= ir.OpUDiv && in.Op <= ir.OpSRem && !f.FI.Switches.KeepIntegerDivision:
			return a.divide(in)
		case in.Op == ir.OpFDiv && in.Ty.Scalar() == ir.Float && !f.FI.Switches.KeepFloatDivision:
			return a.divideFloats(in)
		case in.Ty.Scalar() == ir.Float && in.IntrinsicIs("sqrt"):
			return a.squareRoot(in)
		}
		return nil
	})
}

type arithmetic struct {
	*ir.Builder
	Func   *fn.Func
	varies *ir.Table[bool]
	uses   *ir.Uses
}

// signedness bundles what differs between the signed and the unsigned form of an operation.
type signedness struct {
	extend, toFloat, toInteger ir.Opcode
	bits                       func(ir.Value) int
	multiply                   string
}

var (
	unsigned = &signedness{
		extend: ir.OpZExt, toFloat: ir.OpUIToFP, toInteger: ir.OpFPToUI, bits: iropt.UnsignedBits, multiply: "mul.u24",
	}
	signed = &signedness{
		extend: ir.OpSExt, toFloat: ir.OpSIToFP, toInteger: ir.OpFPToSI, bits: iropt.SignedBits, multiply: "mul.i24",
	}
)

// multiply uses the vector unit's quick product of 24-bit numbers.
func (a *arithmetic) multiply(in *ir.Instr) ir.Value {
	t := in.Ty.Scalar()
	if t.Bits <= 16 && a.Func.M.Has(subtarget.Insts16Bit) || t.Bits > 64 || !a.varies.Get(in) {
		return nil
	}
	product := ir.I32
	if t.Bits > 32 {
		product = ir.I64
	}
	for _, s := range []*signedness{unsigned, signed} {
		if s.bits(in.Args[0]) > 24 || s.bits(in.Args[1]) > 24 {
			continue
		}
		return a.Lanewise(in.Ty, in.Args, func(e ...ir.Value) ir.Value {
			x, y := a.Resize(s.extend, ir.I32, e[0]), a.Resize(s.extend, ir.I32, e[1])
			return a.Resize(s.extend, t, a.Call("llvm.amdgcn."+s.multiply+"."+product.Mangled(), product, x, y))
		})
	}
	return nil
}

// exactInFloat is the widest magnitude for which a product with a reciprocal that is off by an ulp cannot reach the
// next quotient. llc 21 takes that way up to 24 bits, where it can.
const exactInFloat = 22

// divide takes a division of vectors apart, and expands what fits 32 bits.
func (a *arithmetic) divide(in *ir.Instr) ir.Value {
	s, t := unsigned, in.Ty.Scalar()
	if in.Op == ir.OpSDiv || in.Op == ir.OpSRem {
		s = signed
	}
	if t.Bits > 64 {
		return nil
	}
	needed := max(s.bits(in.Args[0]), s.bits(in.Args[1]))
	return a.Lanewise(in.Ty, in.Args, func(e ...ir.Value) ir.Value {
		switch {
		case needed <= 32 && !hasCheaperDivision(e[1]):
			return a.divideNarrow(e[0], e[1], s, in.Op == ir.OpURem || in.Op == ir.OpSRem, needed)
		case in.Ty.IsVector():
			return a.With(in.Flags).Binary(in.Op, e[0], e[1])
		}
		return nil
	})
}

// divideNarrow divides numbers that need so many bits, at most 32.
func (a *arithmetic) divideNarrow(x, y ir.Value, s *signedness, remainder bool, needed int) ir.Value {
	t := x.Type()
	x, y = a.Resize(s.extend, ir.I32, x), a.Resize(s.extend, ir.I32, y)
	switch {
	case needed <= exactInFloat || s == signed && needed <= exactInFloat+1:
		return a.Resize(s.extend, t, a.divideShort(x, y, s, remainder, needed))
	case s == unsigned:
		return a.Resize(s.extend, t, a.divideWords(x, y, remainder))
	}
	xSign, ySign := a.signOf(x), a.signOf(y)
	sign := xSign
	if !remainder {
		sign = a.Binary(ir.OpXor, xSign, ySign)
	}
	x, y = a.Binary(ir.OpAdd, x, xSign), a.Binary(ir.OpAdd, y, ySign)
	magnitude := a.divideWords(a.Binary(ir.OpXor, x, xSign), a.Binary(ir.OpXor, y, ySign), remainder)
	if t.Bits > 32 && needed == 32 {
		// The least 32-bit number over -1 needs a bit more.
		magnitude, sign = a.Resize(ir.OpZExt, t, magnitude), a.Resize(ir.OpSExt, t, sign)
	}
	return a.Resize(s.extend, t, a.Binary(ir.OpSub, a.Binary(ir.OpXor, magnitude, sign), sign))
}

// signOf gives all ones for a negative word, and otherwise zero.
func (a *arithmetic) signOf(x ir.Value) ir.Value {
	if iropt.UnsignedBits(x) < 32 {
		return a.Zero(ir.I32)
	}
	return a.BinaryInt(ir.OpAShr, x, 31)
}

// hasCheaperDivision reports whether the combiner will turn a division by v into a product or a shift.
func hasCheaperDivision(v ir.Value) bool {
	if shift, ok := v.(*ir.Instr); ok && shift.Op == ir.OpShl {
		k, known := iropt.Splat(shift.Args[0])
		return known && k.IsPowerOf2()
	}
	return isConstant(v)
}

// divideShort takes the quotient of the floats, which is right or one short.
func (a *arithmetic) divideShort(x, y ir.Value, s *signedness, remainder bool, bits int) ir.Value {
	fast := a.With(ir.FastMath)
	var step ir.Value = a.Int(ir.I32, 1)
	if s == signed {
		step = a.BinaryInt(ir.OpOr, a.BinaryInt(ir.OpAShr, a.Binary(ir.OpXor, x, y), 30), 1)
	}
	fx, fy := a.Cast(s.toFloat, ir.Float, x), a.Cast(s.toFloat, ir.Float, y)
	estimate := fast.Intrinsic("trunc", fast.Binary(ir.OpFMul, fx, fast.Intrinsic("amdgcn.rcp", fy)))
	multiplyAdd := "fma"
	if a.Func.M.Has(subtarget.MadMacF32Insts) {
		multiplyAdd = "amdgcn.fmad.ftz"
	}
	left := fast.Intrinsic(multiplyAdd, fast.Op(ir.OpFNeg, ir.Float, estimate), fy, fx)
	quotient := a.Cast(s.toInteger, ir.I32, estimate)
	short := fast.Compare(ir.FCmpOGE, fast.Intrinsic("fabs", left), fast.Intrinsic("fabs", fy))
	result := a.Binary(ir.OpAdd, quotient, a.Select(short, step, a.Zero(ir.I32)))
	if remainder {
		result = a.Binary(ir.OpSub, x, a.Binary(ir.OpMul, result, y))
	}
	if s == unsigned {
		return a.BinaryInt(ir.OpAnd, result, 1<<bits-1)
	}
	return result
}

// divideWords refines a reciprocal by one step of Newton's, which leaves the quotient at most two short.
func (a *arithmetic) divideWords(x, y ir.Value, remainder bool) ir.Value {
	const justBelow2To32 = 0x1.fffffcp31
	high := func(p, q ir.Value) ir.Value {
		product := a.Binary(ir.OpMul, a.Resize(ir.OpZExt, ir.I64, p), a.Resize(ir.OpZExt, ir.I64, q))
		return a.Cast(ir.OpTrunc, ir.I32, a.BinaryInt(ir.OpLShr, product, 32))
	}
	fast := a.With(ir.FastMath)
	reciprocal := fast.Intrinsic("amdgcn.rcp", a.Cast(ir.OpUIToFP, ir.Float, y))
	z := a.Cast(ir.OpFPToUI, ir.I32, fast.Binary(ir.OpFMul, reciprocal, a.Float(ir.Float, justBelow2To32)))
	z = a.Binary(ir.OpAdd, z, high(z, a.Binary(ir.OpMul, a.Binary(ir.OpSub, a.Zero(ir.I32), y), z)))
	q := high(x, z)
	r := a.Binary(ir.OpSub, x, a.Binary(ir.OpMul, q, y))
	for range 2 {
		short := a.Compare(ir.ICmpUGE, r, y)
		if !remainder {
			q = a.Select(short, a.BinaryInt(ir.OpAdd, q, 1), q)
		}
		r = a.Select(short, a.Binary(ir.OpSub, r, y), r)
	}
	if remainder {
		return r
	}
	return q
}
