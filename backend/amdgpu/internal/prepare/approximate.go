package prepare

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// The hardware's reciprocal and roots are within an ulp, but flush denormals. Where !fpmath allows that error, they
// serve with their input scaled into the normal range.

// ulps is the error that an instruction's metadata allows.
func ulps(in *ir.Instr) float64 {
	if stated := in.Metadata.Get("fpmath").Const(0); stated != nil {
		return stated.Float64()
	}
	return 0
}

func (a *arithmetic) approximates(in *ir.Instr) bool {
	return in.Flags.Has(ir.AFn) || a.Func.Allows(mir.UnsafeMath)
}

// rootUnder gives the square root that a division may take into one reciprocal root, or nil.
func (a *arithmetic) rootUnder(division *ir.Instr) *ir.Instr {
	root, _ := division.Args[1].(*ir.Instr)
	if division.Op != ir.OpFDiv || root == nil || !root.IntrinsicIs("sqrt") || len(a.uses.Of(root)) != 1 ||
		!root.Flags.Has(ir.Contract) || !division.Flags.Has(ir.Contract) || ulps(division) < 1 ||
		ulps(root) < 1 && !a.approximates(root) || unit(division.Args[0]) == 0 || a.Func.FI.Switches.KeepFloatDivision {
		return nil
	}
	return root
}

// unit gives 1 or -1 if v is that in all lanes, and otherwise zero.
func unit(v ir.Value) float64 {
	c, _ := v.(*ir.Const)
	switch {
	case c == nil:
	case c.Kind == ir.ConstFloat && math.Abs(c.Float64()) == 1:
		return c.Float64()
	case c.Kind == ir.ConstAggregate && !slices.ContainsFunc(c.Elems, func(e ir.Value) bool { return e != c.Elems[0] }):
		return unit(c.Elems[0])
	}
	return 0
}

func (a *arithmetic) divideFloats(in *ir.Instr) ir.Value {
	b, flushes := a.With(in.Flags), a.Func.FI.Mode.FlushesF32()
	if root := a.rootUnder(in); root != nil {
		unscaled := flushes || a.approximates(in) && a.approximates(root)
		return a.Lanewise(in.Ty, root.Args[:1], func(e ...ir.Value) ir.Value {
			return reciprocalRoot(a.With(in.Flags|root.Flags&ir.FastMath), e[0], unit(in.Args[0]), unscaled)
		})
	}
	if ulps(in) < 1 || a.approximates(in) {
		return nil
	}
	reciprocal := func(y ir.Value) ir.Value {
		if flushes {
			return b.Intrinsic("amdgcn.rcp", y)
		}
		fraction, exponent := a.frexp(b, y)
		negated := a.Binary(ir.OpSub, a.Zero(ir.I32), exponent)
		return ldexp(b, b.Intrinsic("amdgcn.rcp", fraction), negated)
	}
	return a.Lanewise(in.Ty, in.Args, func(e ...ir.Value) ir.Value {
		switch x, y := e[0], e[1]; {
		case unit(x) > 0:
			return reciprocal(y)
		case unit(x) < 0:
			return reciprocal(b.Op(ir.OpFNeg, ir.Float, y))
		case in.Flags.Has(ir.ARcp):
			return b.Binary(ir.OpFMul, x, reciprocal(y))
		case flushes && ulps(in) >= 2.5:
			return b.Call("llvm.amdgcn.fdiv.fast", ir.Float, x, y)
		}
		yFraction, yExponent := a.frexp(b, e[1])
		inverse := b.Intrinsic("amdgcn.rcp", yFraction)
		xFraction, xExponent := a.frexp(b, e[0])
		return ldexp(b, b.Binary(ir.OpFMul, xFraction, inverse), a.Binary(ir.OpSub, xExponent, yExponent))
	})
}

func (a *arithmetic) frexp(b *ir.Builder, x ir.Value) (fraction, exponent ir.Value) {
	if c, ok := x.(*ir.Const); ok && c.Kind == ir.ConstFloat {
		value, power := math.Frexp(c.Float64())
		fraction, exponent = a.Float(ir.Float, value), a.Int(ir.I32, int64(power))
	} else {
		pair := b.With(0).Call("llvm.frexp.f32.i32", b.StructType(false, ir.Float, ir.I32), x)
		fraction, exponent = b.Member(pair, 0), b.Member(pair, 1)
	}
	if a.Func.M.Has(subtarget.FractBug) {
		// The mending of an infinity's exponent is needless here.
		exponent = a.Call("llvm.amdgcn.frexp.exp.i32.f32", ir.I32, x)
	}
	return fraction, exponent
}

func ldexp(b *ir.Builder, x, exponent ir.Value) ir.Value {
	return b.Call("llvm.ldexp.f32.i32", ir.Float, x, exponent)
}

const leastNormal = 0x1p-126

func reciprocalRoot(b *ir.Builder, x ir.Value, sign float64, unscaled bool) ir.Value {
	number := func(v float64) ir.Value { return b.Float(ir.Float, v) }
	if unscaled && sign < 0 {
		return b.Op(ir.OpFNeg, ir.Float, b.Intrinsic("amdgcn.rsq", x))
	} else if unscaled {
		return b.Intrinsic("amdgcn.rsq", x)
	}
	tiny := b.Compare(ir.FCmpOLT, x, number(leastNormal))
	root := b.Intrinsic("amdgcn.rsq", b.Binary(ir.OpFMul, x, b.Select(tiny, number(0x1p24), number(1))))
	return b.Binary(ir.OpFMul, root, b.Select(tiny, number(sign*0x1p12), number(sign)))
}

func (a *arithmetic) squareRoot(in *ir.Instr) ir.Value {
	uses, flushes := a.uses.Of(in), a.Func.FI.Mode.FlushesF32()
	divided := len(uses) == 1 && uses[0].Index == 1 && a.rootUnder(uses[0].User) != nil
	if a.approximates(in) || ulps(in) < 1 || !flushes && ulps(in) < 2 || divided {
		return nil
	}
	return a.Lanewise(in.Ty, in.Args[:1], func(e ...ir.Value) ir.Value {
		if flushes {
			return a.Intrinsic("amdgcn.sqrt", e[0])
		}
		tiny := a.Compare(ir.FCmpOLT, e[0], a.Float(ir.Float, leastNormal))
		scale := func(x ir.Value, power int64) ir.Value {
			return ldexp(a.Builder, x, a.Select(tiny, a.Int(ir.I32, power), a.Zero(ir.I32)))
		}
		return scale(a.Intrinsic("amdgcn.sqrt", scale(e[0], 32)), -16)
	})
}
