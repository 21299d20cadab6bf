// Package constfold computes operations on constants, for the IR and for machine instructions alike.
package constfold

import (
	"math"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Binary computes an integer operation. It fails on division by zero.
func Binary(code op.Code, x, y apint.Int) (apint.Int, bool) {
	pick := func(first bool) (apint.Int, bool) {
		if first {
			return x, true
		}
		return y, true
	}
	switch code {
	case op.G_ADD, op.G_PTR_ADD:
		return x.Add(y.SExt(x.Bits())), true
	case op.G_SUB:
		return x.Sub(y), true
	case op.G_MUL:
		return x.Mul(y), true
	case op.G_AND:
		return x.And(y), true
	case op.G_OR:
		return x.Or(y), true
	case op.G_XOR:
		return x.Xor(y), true
	case op.G_SHL:
		return x.Shl(y.Limited(x.Bits())), true
	case op.G_LSHR:
		return x.LShr(y.Limited(x.Bits())), true
	case op.G_ASHR:
		return x.AShr(y.Limited(x.Bits())), true
	case op.G_SMIN:
		return pick(x.SLess(y))
	case op.G_SMAX:
		return pick(y.SLess(x))
	case op.G_UMIN:
		return pick(x.ULess(y))
	case op.G_UMAX:
		return pick(y.ULess(x))
	}
	if !y.IsZero() {
		switch code {
		case op.G_UDIV:
			return x.UDiv(y), true
		case op.G_SDIV:
			return x.SDiv(y), true
		case op.G_UREM:
			return x.URem(y), true
		case op.G_SREM:
			return x.SRem(y), true
		}
	}
	return x, false
}

// Resize computes a truncation or an extension. One that leaves the new bits open copies the sign.
func Resize(code op.Code, x apint.Int, width int) apint.Int {
	if code == op.G_ZEXT {
		return x.ZExt(width)
	}
	return x.SExt(width)
}

// Quiet sets the quiet bit of a NaN.
func Quiet(nan float64) float64 { return math.Float64frombits(math.Float64bits(nan) | 1<<51) }

// IsSignalling reports whether v is a NaN without the quiet bit.
func IsSignalling(v float64) bool { return math.IsNaN(v) && math.Float64bits(v)>>51&1 == 0 }

// Float computes in double precision, which is wide enough that rounding again to a narrower format is exact.
func Float(code op.Code, x, y float64) float64 {
	ignoresNaN := code == op.G_FMINNUM || code == op.G_FMAXNUM
	switch {
	case code == op.G_FCOPYSIGN:
		return math.Copysign(x, y)
	case ignoresNaN && !IsSignalling(x) && math.IsNaN(x) && !IsSignalling(y):
		return y
	case ignoresNaN && !IsSignalling(x) && math.IsNaN(y) && !IsSignalling(y):
		return x
	case math.IsNaN(x) && (!ignoresNaN || IsSignalling(x)):
		return Quiet(x)
	case math.IsNaN(y):
		return Quiet(y)
	}
	var v float64
	switch code {
	case op.G_FADD:
		v = x + y
	case op.G_FSUB:
		v = x - y
	case op.G_FMUL:
		v = x * y
	case op.G_FDIV:
		v = x / y
	case op.G_FREM:
		v = math.Mod(x, y)
	case op.G_FMINNUM, op.G_FMINIMUM:
		v = min(x, y)
	default:
		v = max(x, y)
	}
	if math.IsNaN(v) { // the host's default NaN may have a sign or a payload
		return Quiet(math.Inf(1))
	}
	return v
}
