package irlower

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

// A bfloat is the upper half of a float, and the low-level types cannot tell it from a half. So all arithmetic on it is
// done in float, which is wide enough that rounding twice gives the right result.

const (
	bfloatShift = 16
	bfloatSign  = 1 << 15
)

func isBFloat(v ir.Value) bool { return v.Type().Scalar() == ir.BFloat }

// BFloat expands an operation that computes with bfloat.
func BFloat(b *ir.Builder, in *ir.Instr) ir.Value {
	if !isBFloat(in) && !slices.ContainsFunc(in.Args, isBFloat) {
		return nil
	}
	shorts := b.WithScalar(in.Ty, ir.I16)
	bitsOf := func(i int) ir.Value { return b.Cast(ir.OpBitCast, shorts, in.Args[i]) }
	switch name := in.IntrinsicName(); {
	case in.Op == ir.OpFNeg:
		return b.Cast(ir.OpBitCast, in.Ty, b.BinaryInt(ir.OpXor, bitsOf(0), bfloatSign))
	case in.IntrinsicIs("fabs"):
		return b.Cast(ir.OpBitCast, in.Ty, b.BinaryInt(ir.OpAnd, bitsOf(0), bfloatSign-1))
	case in.IntrinsicIs("copysign"):
		magnitude := b.BinaryInt(ir.OpAnd, bitsOf(0), bfloatSign-1)
		return b.Cast(ir.OpBitCast, in.Ty, b.Binary(ir.OpOr, magnitude, b.BinaryInt(ir.OpAnd, bitsOf(1), bfloatSign)))
	case in.Op == ir.OpFPExt:
		return b.Cast(ir.OpFPExt, in.Ty, widen(b, in.Args[0]))
	case in.Op == ir.OpFPTrunc:
		return narrow(b, toOddFloat(b, in.Args[0]))
	case in.Op == ir.OpSIToFP || in.Op == ir.OpUIToFP:
		return narrow(b, integerToOddFloat(b, in))
	case in.IntrinsicIs("fma"), in.IntrinsicIs("fmuladd"):
		return narrow(b, fusedToOddFloat(b, in))
	case in.Op.IsBinary(), in.Op == ir.OpFCmp, in.Op == ir.OpFPToSI, in.Op == ir.OpFPToUI,
		strings.Contains(name, "bf16") && !strings.HasPrefix(name, "amdgcn.") && !in.Ty.IsAggregate():
		return inFloat(b, in)
	}
	return nil
}

// inFloat repeats an instruction with float in place of bfloat.
func inFloat(b *ir.Builder, in *ir.Instr) ir.Value {
	t, args := in.Ty, slices.Clone(in.Args)
	if isBFloat(in) {
		t = b.WithScalar(t, ir.Float)
	}
	for i, arg := range args {
		if isBFloat(arg) {
			args[i] = widen(b, arg)
		}
	}
	var wide *ir.Instr
	if in.Op == ir.OpCall {
		wide = b.With(in.Flags&ir.FastMath).Call("llvm."+strings.ReplaceAll(in.IntrinsicName(), "bf16", "f32"), t,
			args[:len(args)-1]...)
	} else {
		wide = b.With(in.Flags).Op(in.Op, t, args...)
		wide.Pred = in.Pred
	}
	if isBFloat(in) {
		return narrow(b, wide)
	}
	return wide
}

func widen(b *ir.Builder, v ir.Value) ir.Value {
	like := func(scalar *ir.Type) *ir.Type { return b.WithScalar(v.Type(), scalar) }
	words := b.Cast(ir.OpZExt, like(ir.I32), b.Cast(ir.OpBitCast, like(ir.I16), v))
	return b.Cast(ir.OpBitCast, like(ir.Float), b.BinaryInt(ir.OpShl, words, bfloatShift))
}

// narrow rounds a float to the nearest bfloat, and a tie to the even one. A NaN stays one.
func narrow(b *ir.Builder, v ir.Value) ir.Value {
	const quietBit = 1 << 22
	like := func(scalar *ir.Type) *ir.Type { return b.WithScalar(v.Type(), scalar) }
	bits := b.Cast(ir.OpBitCast, like(ir.I32), v)
	odd := b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpLShr, bits, bfloatShift), 1)
	rounded := b.BinaryInt(ir.OpAdd, b.Binary(ir.OpAdd, bits, odd), 1<<(bfloatShift-1)-1)
	chosen := b.Select(b.Compare(ir.FCmpUNO, v, v), b.BinaryInt(ir.OpOr, bits, quietBit), rounded)
	return b.Cast(ir.OpBitCast, like(ir.BFloat),
		b.Cast(ir.OpTrunc, like(ir.I16), b.BinaryInt(ir.OpLShr, chosen, bfloatShift)))
}

// toOdd moves a rounded value to its odd neighbour on the side of the exact one, unless it is odd or exact itself. So a
// later rounding still sees on which side of a tie the exact value lay.
func toOdd(b *ir.Builder, rounded, inexact, tooLarge ir.Value) ir.Value {
	t := b.WithScalar(rounded.Type(), b.IntType(rounded.Type().Scalar().Bits))
	bits := b.Cast(ir.OpBitCast, t, rounded)
	truncated := b.Binary(ir.OpSub, bits, b.Cast(ir.OpZExt, t, tooLarge))
	return b.Cast(ir.OpBitCast, rounded.Type(), b.Binary(ir.OpOr, truncated, b.Cast(ir.OpZExt, t, inexact)))
}

func toOddFloat(b *ir.Builder, v ir.Value) ir.Value {
	if v.Type().Scalar() == ir.Float {
		return v
	}
	rounded := b.Cast(ir.OpFPTrunc, b.WithScalar(v.Type(), ir.Float), v)
	back := b.Cast(ir.OpFPExt, v.Type(), rounded)
	tooLarge := b.Compare(ir.FCmpOGT, b.Intrinsic("fabs", back), b.Intrinsic("fabs", v))
	return toOdd(b, rounded, b.Compare(ir.FCmpONE, back, v), tooLarge)
}

func integerToOddFloat(b *ir.Builder, in *ir.Instr) ir.Value {
	const floatDigits, doubleDigits = 24, 53
	v, bits := in.Args[0], in.Args[0].Type().Scalar().Bits
	if bits <= floatDigits {
		return b.Cast(in.Op, b.WithScalar(in.Ty, ir.Float), v)
	}
	if bits > doubleDigits {
		// The bits that a double cannot hold of a large number only count as one that is set or not.
		lost := int64(1)<<(64-doubleDigits) - 1
		sticky := b.BinaryInt(ir.OpAdd, b.BinaryInt(ir.OpAnd, v, lost), lost)
		short := b.BinaryInt(ir.OpAnd, b.Binary(ir.OpOr, v, sticky), ^lost)
		small := b.Compare(ir.ICmpULT, b.BinaryInt(ir.OpAdd, v, 1<<(doubleDigits-1)), b.Int(v.Type(), 1<<doubleDigits))
		v = b.Select(small, v, short)
	}
	return toOddFloat(b, b.Cast(in.Op, b.WithScalar(in.Ty, ir.Double), v))
}

// fusedToOddFloat adds in double, where the product is exact, and recovers the sum's error by Knuth's two-sum.
func fusedToOddFloat(b *ir.Builder, in *ir.Instr) ir.Value {
	t := b.WithScalar(in.Ty, ir.Double)
	double := func(i int) ir.Value { return b.Cast(ir.OpFPExt, t, widen(b, in.Args[i])) }
	product, addend := b.Binary(ir.OpFMul, double(0), double(1)), double(2)
	sum := b.Binary(ir.OpFAdd, product, addend)
	fromAddend := b.Binary(ir.OpFSub, sum, product)
	lostOfProduct := b.Binary(ir.OpFSub, product, b.Binary(ir.OpFSub, sum, fromAddend))
	lost := b.Binary(ir.OpFAdd, lostOfProduct, b.Binary(ir.OpFSub, addend, fromAddend))
	inexact := b.Compare(ir.FCmpONE, lost, b.Zero(t))
	opposed := b.Binary(ir.OpXor, b.Compare(ir.FCmpOLT, lost, b.Zero(t)), b.Compare(ir.FCmpOLT, sum, b.Zero(t)))
	return toOddFloat(b, toOdd(b, sum, inexact, b.Binary(ir.OpAnd, inexact, opposed)))
}
