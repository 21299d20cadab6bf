package interp

import (
	"math"
	"math/big"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

type format = mir.FloatFormat

func rounding(f func(float64) float64) Rule {
	return FloatRule{F: func(_ format, a, _, _ float64) float64 { return f(a) }, Operands: 1, Monotone: true}.Rule()
}

// narrowing may round twice under afn, as a double that becomes a half by way of a float does.
func narrowing() Rule {
	return FloatRule{
		F: func(_ format, a, _, _ float64) float64 { return a }, Operands: 1, Monotone: true,
		Ulps: func(e *Element, _, _, _ float64) int {
			if e.Has(mir.ApproxFunc) && e.Src[0].Bits > 2*e.Dst[0].Bits {
				return 1
			}
			return 0
		},
	}.Rule()
}

func arithmetic(f func(a, b float64) float64) Rule {
	return FloatRule{
		F: func(_ format, a, b, _ float64) float64 { return f(a, b) }, Operands: 2, Monotone: true, Fuses: true,
	}.Rule()
}

// Moderate reports whether x is far from zero and from the ends of its format's range, where approximations fail.
func Moderate(t Type, x float64) bool {
	bound := 0x1p40
	if t.Bits == 16 {
		bound = 0x1p7
	}
	return math.Abs(x) >= 1/bound && math.Abs(x) <= bound
}

// library is a function whose accuracy LLVM leaves open. It is held to a generous error, on the operands that are ok.
func library(f func(float64) float64, ulps int, ok func(x float64) bool) Rule {
	return FloatRule{
		F: func(_ format, a, _, _ float64) float64 { return f(a) }, Operands: 1,
		Ulps: func(e *Element, a, _, _ float64) int {
			// Every implementation is exact at zero and one, far below the least number, and for a power of two.
			switch {
			case f(a) == 0 && (a == 0 || a == 1):
				return zeroOfAnySign
			case a == 0 && f(a) == 1:
				return 0
			case a < 0 && f(-2000) == 0 && Round(e.Dst[0].Format(), f(a)*0x1p8) == 0 &&
				!e.Has(mir.NoInfs|mir.ApproxFunc):
				return 0
			case e.Code == op.G_FEXP2 && a == math.Trunc(a) && ok(a) && (e.Width > 16 || math.Abs(a) <= 14):
				return 0
			}
			return generous(e, ulps, ok(a) && Moderate(e.Dst[0], f(a)))
		},
	}.Rule()
}

func generous(e *Element, ulps int, ok bool) int {
	switch {
	case !ok:
		return Any
	case e.Width == 16:
		return max(ulps/8, 4)
	}
	return ulps
}

func within(bound float64) func(float64) bool {
	return func(x float64) bool { return math.Abs(x) <= bound }
}

func isNormal(x float64) bool { return x >= 0x1p-126 }

func wave(f func(float64) float64) Rule {
	return library(f, 256, func(x float64) bool { return math.Abs(x) <= 4 && math.Abs(f(x)) > 0.25 })
}

func power(scaled bool) Rule {
	r := FloatRule{
		F: func(_ format, a, b, _ float64) float64 { return math.Pow(a, b) }, Operands: 2, Scaled: scaled,
		Ulps: func(e *Element, a, b, _ float64) int {
			// Only afn lets a negative base go through a logarithm.
			inDomain := a > 0 || b == math.Trunc(b) && !e.Has(mir.ApproxFunc)
			return generous(e, 256, inDomain && Moderate(e.Dst[0], a) && math.Abs(b) <= 16 &&
				Moderate(e.Dst[0], math.Pow(a, b)))
		},
	}
	if scaled {
		r.Operands = 1
	}
	return r.Rule()
}

// approximate gives the error of a division or a square root: none, unless flags or !fpmath permit one.
func approximate(e *Element, operands ...float64) int {
	if e.Ulps == 0 && !e.Has(mir.AllowReciprocal|mir.ApproxFunc|mir.Contract|mir.Reassoc) {
		return 0
	}
	for _, x := range operands {
		if !Moderate(e.Dst[0], x) {
			return Any
		}
	}
	if e.Width == 64 {
		return 1 << 30 // the hardware's estimate has single precision
	}
	return max(e.Ulps, 3)
}

// MinNum gives the number if one operand is a NaN, and orders the zeros by their signs.
func MinNum(a, b float64) float64 { return preferNumber(a, b, min(a, b)) }

// MaxNum is the counterpart of MinNum.
func MaxNum(a, b float64) float64 { return preferNumber(a, b, max(a, b)) }

func preferNumber(a, b, otherwise float64) float64 {
	switch {
	case a != a:
		return b
	case b != b:
		return a
	}
	return otherwise
}

func extreme(f func(a, b float64) float64, ordersZeros bool) Rule {
	rule := FloatRule{F: func(_ format, a, b, _ float64) float64 { return f(a, b) }, Operands: 2, Monotone: true}.Rule()
	return func(e *Element) Value {
		v, sign := rule(e), layouts[e.Dst[0].Format()].Sign
		low := e.A.Uint()&^e.A.Undef.Uint64() | e.B.Uint()&^e.B.Undef.Uint64()
		if !ordersZeros && low&^sign == 0 && (!e.Defined() || e.A.Uint() != e.B.Uint()) {
			v.Undef = v.Undef.Or(apint.Unsigned(e.Width, sign))
		}
		return v
	}
}

func fused(f format, a, b, c float64) float64 { return FMA(f, a, b, c) }

func unfused(f format, a, b, c float64) float64 { return f.Decode(Round(f, a*b)) + c }

// tinyProduct gives up where a multiply-add without denormals may lose its product.
func tinyProduct(e *Element, a, b, _ float64) int {
	f := e.Dst[0].Format()
	if a != 0 && b != 0 && math.Abs(a*b) <= f.Decode(2*layouts[f].Quiet) {
		return Any
	}
	return 0
}

var (
	fma = FloatRule{F: fused, Operands: 3, Monotone: true, Fuses: true}.Rule()
	mad = FloatRule{F: unfused, Operands: 3, Monotone: true, Fuses: true, Flushes: true, Ulps: tinyProduct}.Rule()
)

// mulAdd may be fused or not, and merges with its neighbours as a contracted operation does.
func mulAdd(e *Element) Value {
	v, other := fma(e), mad(e)
	v.Undef = v.Undef.Or(other.Undef)
	return v.Unless(!v.Allows(other))
}

// signed changes only the sign bit.
func signed(f func(e *Element, sign Value) Value) Rule {
	return func(e *Element) Value {
		v := e.A.Insert(e.Width-1, f(e, e.A.Slice(e.Width-1, 1)))
		return e.eitherZero(v).PoisonIf(e.breaksPromise(e.A, e.Src[0]))
	}
}

// eitherZero leaves the sign of a result open if it is zero, and the operation has nsz.
func (e *Element) eitherZero(v Value) Value {
	if !e.Has(mir.NoSignedZeros) || e.Width != 16 && e.Width != 32 && e.Width != 64 {
		return v
	}
	if sign := uint64(1) << (e.Width - 1); v.Uint()&^sign == 0 {
		v.Undef = v.Undef.Or(apint.Unsigned(e.Width, sign))
	}
	return v
}

// FloatOperand decodes operand i, and reports whether every allowed execution sees that number.
func (e *Element) FloatOperand(i int) (x float64, sure bool) {
	v, f := [...]Value{e.A, e.B, e.C}[i], e.Src[i].Format()
	l, fixed := layouts[f], v.Uint()&^v.Undef.Uint64()
	sure = (v.Defined() || l.IsNaN(fixed)) && (!l.IsDenormal(fixed) || !e.flushes(f)) && !e.breaksPromise(v, e.Src[i])
	return f.Decode(v.Uint()), sure
}

// Ordered reports whether a predicate, which is a mask of equal, greater, less and unordered, holds.
func Ordered(p mir.Predicate, a, b float64) bool {
	return p&1 != 0 && a == b || p&2 != 0 && a > b || p&4 != 0 && a < b || p&8 != 0 && (a != a || b != b)
}

func toInteger(signed, saturates bool, round func(float64) float64) Rule {
	return func(e *Element) Value {
		x, sure := e.FloatOperand(0)
		low, high := 0.0, math.Ldexp(1, e.Width)
		if signed {
			low, high = -high/2, high/2
		}
		switch x = round(x); {
		case x != x:
			return Word(e.Width, 0).Unless(!sure).PoisonIf(!saturates)
		case x < low || x >= high:
			return Known(limit(e.Width, signed, x < low)).Unless(!sure).PoisonIf(!saturates)
		}
		whole, _ := big.NewFloat(x).Int(nil)
		return Known(apint.FromBig(e.Width, whole)).PoisonIf(!sure)
	}
}

func fromInteger(signed bool) Rule {
	return func(e *Element) Value {
		whole, f := e.A.Bits.Big(), e.Dst[0].Format()
		if signed {
			whole = e.A.Bits.SignedBig()
		}
		precision := uint(apint.Unsigned(64, layouts[f].Quiet).Len() + 1)
		x, _ := new(big.Float).SetPrec(precision).SetInt(whole).Float64()
		return Word(e.Width, Round(f, x)).Unless(!e.Defined()).PoisonIf(e.Has(mir.NonNeg) && e.A.Bits.Negative())
	}
}

// Ldexp is a times two to the power n, for any n.
func Ldexp(a, n float64) float64 { return math.Ldexp(a, int(max(min(n, 5000), -5000))) }

func identity(x float64) float64 { return x }

var floatRules = map[op.Code]Rule{
	op.G_FADD: arithmetic(func(a, b float64) float64 { return a + b }),
	op.G_FSUB: arithmetic(func(a, b float64) float64 { return a - b }),
	op.G_FMUL: arithmetic(func(a, b float64) float64 { return a * b }),
	op.G_FMA:  fma, op.G_FMAD: mad,
	op.G_FDIV: FloatRule{
		F: func(_ format, a, b, _ float64) float64 { return a / b }, Operands: 2, Monotone: true,
		Ulps: func(e *Element, a, b, _ float64) int {
			if !e.B.Defined() && !Moderate(e.Dst[0], b) {
				return Any
			}
			if a == 0 && e.A.Defined() && approximate(e, b) > 0 {
				return zeroOfAnySign
			}
			return approximate(e, a, b, a/b)
		},
	}.Rule(),
	op.G_FSQRT: FloatRule{
		F: func(_ format, a, _, _ float64) float64 { return math.Sqrt(a) }, Operands: 1, Monotone: true,
		Ulps: func(e *Element, a, _, _ float64) int { return approximate(e, a) },
	}.Rule(),
	// Targets expand a remainder through the quotient, which is exact only for short numbers.
	op.G_FREM: FloatRule{
		F: func(_ format, a, b, _ float64) float64 { return math.Mod(a, b) }, Operands: 2,
		Ulps: func(_ *Element, a, b, _ float64) int {
			if tame(mir.Half, a) && tame(mir.Half, b) && b != 0 && math.Mod(a, b) != 0 {
				return 0
			}
			return Any
		},
	}.Rule(),
	op.G_FLDEXP: FloatRule{
		F: func(_ format, a, n, _ float64) float64 { return Ldexp(a, n) }, Operands: 1, Scaled: true, Monotone: true,
	}.Rule(),
	op.G_FFREXP: func(e *Element) Value {
		x, sure := e.FloatOperand(0)
		fraction, exponent := math.Frexp(x)
		e.Second = Known(apint.New(e.Dst[1].Bits, int64(exponent))).Unless(!sure || x-x != 0)
		return Word(e.Width, Round(e.Dst[0].Format(), fraction)).Unless(!sure || x != x)
	},

	op.G_FMINNUM: extreme(MinNum, false), op.G_FMINNUM_IEEE: extreme(MinNum, false),
	op.G_FMINIMUMNUM: extreme(MinNum, true),
	op.G_FMAXNUM:     extreme(MaxNum, false), op.G_FMAXNUM_IEEE: extreme(MaxNum, false),
	op.G_FMAXIMUMNUM: extreme(MaxNum, true),
	op.G_FMINIMUM:    extreme(func(a, b float64) float64 { return min(a, b) }, true),
	op.G_FMAXIMUM:    extreme(func(a, b float64) float64 { return max(a, b) }, true),

	op.G_FCANONICALIZE: rounding(identity), op.G_FPEXT: rounding(identity), op.G_FPTRUNC: narrowing(),
	op.G_FCEIL: rounding(math.Ceil), op.G_FFLOOR: rounding(math.Floor), op.G_INTRINSIC_TRUNC: rounding(math.Trunc),
	op.G_INTRINSIC_ROUND: rounding(math.Round), op.G_INTRINSIC_ROUNDEVEN: rounding(math.RoundToEven),
	op.G_FRINT: rounding(math.RoundToEven), op.G_FNEARBYINT: rounding(math.RoundToEven),

	op.G_FEXP2: library(math.Exp2, 4, within(100)), op.G_FEXP: library(math.Exp, 64, within(16)),
	op.G_FEXP10: library(func(x float64) float64 { return math.Pow(10, x) }, 64, within(8)),
	op.G_FLOG2:  library(Log2, 4, isNormal), op.G_FLOG: library(math.Log, 8, isNormal),
	op.G_FLOG10: library(math.Log10, 8, isNormal),
	op.G_FSIN:   wave(math.Sin), op.G_FCOS: wave(math.Cos), op.G_FPOW: power(false), op.G_FPOWI: power(true),

	op.G_FNEG:      signed(func(_ *Element, sign Value) Value { return not(sign) }),
	op.G_FABS:      signed(func(*Element, Value) Value { return Bool(false) }),
	op.G_FCOPYSIGN: signed(func(e *Element, _ Value) Value { return e.B.Slice(e.B.Width()-1, 1) }),

	op.G_FCMP: func(e *Element) Value {
		a, sureA := e.FloatOperand(0)
		b, sureB := e.FloatOperand(1)
		return Bool(Ordered(e.Pred, a, b)).Extend(e.Width, false).PoisonIf(!sureA || !sureB)
	},
	op.G_IS_FPCLASS: func(e *Element) Value {
		in := layouts[e.Src[0].Format()].Class(e.A.Uint())&e.B.Uint() != 0
		return Bool(in).Unless(!e.Defined()).Extend(e.Width, false)
	},

	op.G_FPTOSI: toInteger(true, false, math.Trunc), op.G_FPTOUI: toInteger(false, false, math.Trunc),
	op.G_FPTOSI_SAT: toInteger(true, true, math.Trunc), op.G_FPTOUI_SAT: toInteger(false, true, math.Trunc),
	op.G_LROUND: toInteger(true, false, math.Round), op.G_LLROUND: toInteger(true, false, math.Round),
	op.G_INTRINSIC_LRINT:  toInteger(true, false, math.RoundToEven),
	op.G_INTRINSIC_LLRINT: toInteger(true, false, math.RoundToEven),
	op.G_SITOFP:           fromInteger(true), op.G_UITOFP: fromInteger(false),
}

// Log2 stays accurate near one, which math.Log2 does not.
func Log2(x float64) float64 {
	if x > 0.5 && x < 2 {
		return math.Log(x) / math.Ln2
	}
	return math.Log2(x)
}
