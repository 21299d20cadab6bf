package irlower

import "github.com/litrun/litrun/backend/internal/ir"

// WideConversions expands a conversion between a float and an integer of more than 64 bits.
func WideConversions(b *ir.Builder, in *ir.Instr) ir.Value {
	if in.Op < ir.OpFPToUI || in.Op > ir.OpSIToFP {
		return nil
	}
	from, to := in.Args[0].Type().Scalar(), in.Ty.Scalar()
	if from.IsFloat() && (from.Bits > 64 || to.Bits <= 64) || to.IsFloat() && (to.Bits > 64 || from.Bits <= 64) {
		return nil
	}
	return b.Lanewise(in.Ty, in.Args, func(x ...ir.Value) ir.Value {
		if to.IsFloat() {
			return floatOfWide(b, to, x[0], in.Op == ir.OpSIToFP)
		}
		return wideOfFloat(b, to, x[0])
	})
}

// floatOfWide converts the 64 leading bits, the last of which also stands for all below it, and scales the result.
func floatOfWide(b *ir.Builder, t *ir.Type, x ir.Value, signed bool) ir.Value {
	wide := x.Type()
	var negative ir.Value
	if signed {
		negative = b.Compare(ir.ICmpSLT, x, b.Zero(wide))
		x = b.Select(negative, b.Binary(ir.OpSub, b.Zero(wide), x), x)
	}
	zeros := b.Cast(ir.OpTrunc, ir.I32, b.Intrinsic("ctlz", x, b.Bool(false)))
	excess := b.Intrinsic("smax", b.Binary(ir.OpSub, b.Int(ir.I32, int64(wide.Bits-64)), zeros), b.Zero(ir.I32))
	shift := b.Cast(ir.OpZExt, wide, excess)
	leading := b.Binary(ir.OpLShr, x, shift)
	inexact := b.Compare(ir.ICmpNE, b.Binary(ir.OpShl, leading, shift), x)
	kept := b.Binary(ir.OpOr, b.Cast(ir.OpTrunc, ir.I64, leading), b.Cast(ir.OpZExt, ir.I64, inexact))
	// A half is finite only where a float is exact, and a bfloat is rounded by way of a float in any case.
	step := t
	if t.Bits < 32 {
		step = ir.Float
	}
	var result ir.Value = b.Call("llvm.ldexp."+step.Mangled()+".i32", step, b.Cast(ir.OpUIToFP, step, kept), excess)
	if signed {
		result = b.Select(negative, b.Op(ir.OpFNeg, step, result), result)
	}
	return b.Cast(ir.OpFPTrunc, t, result)
}

// wideOfFloat shifts the significand into place. A value that the integer cannot hold gives poison anyway.
func wideOfFloat(b *ir.Builder, t *ir.Type, x ir.Value) ir.Value {
	const fraction, bias = 52, 1023
	raw := b.Cast(ir.OpBitCast, ir.I64, b.Cast(ir.OpFPExt, ir.Double, x))
	exponent := b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpLShr, raw, fraction), 2*bias+1)
	significand := b.BinaryInt(ir.OpOr, b.BinaryInt(ir.OpAnd, raw, 1<<fraction-1), 1<<fraction)
	point := b.Int(ir.I64, bias+fraction)
	down := b.Intrinsic("umin", b.Intrinsic("usub.sat", point, exponent), b.Int(ir.I64, 63))
	up := b.Cast(ir.OpZExt, t, b.Intrinsic("usub.sat", exponent, point))
	magnitude := b.Binary(ir.OpShl, b.Cast(ir.OpZExt, t, b.Binary(ir.OpLShr, significand, down)), up)
	return b.Select(b.Compare(ir.ICmpSLT, raw, b.Zero(ir.I64)), b.Binary(ir.OpSub, b.Zero(t), magnitude), magnitude)
}
