package known

import (
	"math/bits"

	"github.com/litrun/litrun/backend/internal/apint"
)

// Bits tells which bits of a value are certainly zero and which certainly one.
type Bits struct {
	Zero, One apint.Int
}

// Unknown knows nothing about a value of the width.
func Unknown(width int) Bits {
	none := apint.Zero(width)
	return Bits{none, none}
}

// Exactly knows every bit.
func Exactly(v apint.Int) Bits { return Bits{v.Not(), v} }

// Below knows that the value fits its lowest n bits.
func Below(width, n int) Bits { return Bits{apint.Low(width, n).Not(), apint.Zero(width)} }

// impossible is the identity of Common.
func impossible(width int) Bits { return Bits{apint.Ones(width), apint.Ones(width)} }

// Width is the width of the value.
func (k Bits) Width() int { return k.Zero.Bits() }

// IsUnknown reports whether no bit is known.
func (k Bits) IsUnknown() bool { return k.Zero.IsZero() && k.One.IsZero() }

// IsConstant reports whether every bit is known; the value is then One.
func (k Bits) IsConstant() bool { return k.Zero.Xor(k.One).IsOnes() }

// IsZero reports whether the value is zero.
func (k Bits) IsZero() bool { return k.Zero.IsOnes() }

// Max is the greatest unsigned value possible; the least is One.
func (k Bits) Max() apint.Int { return k.Zero.Not() }

// LeadingZeros counts the high bits that are known to be zero.
func (k Bits) LeadingZeros() int { return k.Zero.LeadingOnes() }

// TrailingZeros counts the low bits that are known to be zero.
func (k Bits) TrailingZeros() int { return k.Zero.TrailingOnes() }

// Common keeps what holds for both.
func (k Bits) Common(o Bits) Bits { return Bits{k.Zero.And(o.Zero), k.One.And(o.One)} }

func (k Bits) both(o Bits) Bits { return Bits{k.Zero.Or(o.Zero), k.One.Or(o.One)} }

func (k Bits) each(f func(apint.Int) apint.Int) Bits { return Bits{f(k.Zero), f(k.One)} }

func (k Bits) not() Bits { return Bits{k.One, k.Zero} }

func (k Bits) and(o Bits) Bits { return Bits{k.Zero.Or(o.Zero), k.One.And(o.One)} }

func (k Bits) or(o Bits) Bits { return Bits{k.Zero.And(o.Zero), k.One.Or(o.One)} }

func (k Bits) xor(o Bits) Bits {
	if k.IsUnknown() || o.IsUnknown() {
		return Unknown(k.Width())
	}
	return k.and(o.not()).or(k.not().and(o))
}

func (k Bits) anyExt(width int) Bits { return Bits{k.Zero.ZExt(width), k.One.ZExt(width)} }

// ZExt zero-extends or truncates.
func (k Bits) ZExt(width int) Bits { return k.anyExt(width).both(Below(width, k.Width())) }

func (k Bits) sExt(width int) Bits { return Bits{k.Zero.SExt(width), k.One.SExt(width)} }

// FlipSign maps signed order to unsigned order.
func (k Bits) FlipSign() Bits { return k.xor(Exactly(apint.High(k.Width(), 1))) }

// Add is what is known of a sum.
func (k Bits) Add(o Bits) Bits { return k.addCarry(o, 0) }

func (k Bits) sub(o Bits) Bits { return k.addCarry(o.not(), 1) }

// addCarry knows a bit of the sum where both inputs are known and the least and greatest sums carry alike into it.
func (k Bits) addCarry(o Bits, carry int64) Bits {
	if k.IsUnknown() || o.IsUnknown() {
		return Unknown(k.Width())
	}
	greatest, least := k.Max().Add(o.Max()).Plus(carry), k.One.Add(o.One).Plus(carry)
	carries := greatest.Xor(k.Zero).Xor(o.Zero).Not().Or(least.Xor(k.One).Xor(o.One))
	certain := k.Zero.Or(k.One).And(o.Zero.Or(o.One)).And(carries)
	return Bits{certain.AndNot(greatest), certain.And(least)}
}

func (k Bits) mul(o Bits) Bits {
	width := k.Width()
	high := Below(width, k.Max().ZExt(2*width).Mul(o.Max().ZExt(2*width)).Len())
	// The low bits of a product depend only on the inputs' low bits, and trailing zeros move that window up.
	kLow, oLow := k.Zero.Or(k.One).TrailingOnes(), o.Zero.Or(o.One).TrailingOnes()
	window := apint.Low(width, min(kLow+o.TrailingZeros(), oLow+k.TrailingZeros()))
	low := k.One.And(apint.Low(width, kLow)).Mul(o.One.And(apint.Low(width, oLow)))
	return high.both(Bits{window.AndNot(low), window.And(low)})
}

func (k Bits) shlBy(n int) Bits {
	return Bits{k.Max().Shl(n).Not(), k.One.Shl(n)}
}

func (k Bits) lshrBy(n int) Bits { return Bits{k.Max().LShr(n).Not(), k.One.LShr(n)} }

func (k Bits) ashrBy(n int) Bits { return Bits{k.Zero.AShr(n), k.One.AShr(n)} }

// shift keeps what holds for every amount that is possible and in range.
func (k Bits) shift(amount Bits, by func(Bits, int) Bits) Bits {
	width := k.Width()
	least := amount.One.Limited(width)
	if k.IsUnknown() {
		return by(k, least)
	}
	if least < width && amount.IsConstant() {
		return by(k, least)
	}
	greatest := amount.Max().Limited(width - 1)
	if width&(width-1) == 0 && amount.Width() >= bits.Len(uint(width))-1 {
		greatest = int(amount.Max().Uint64()) & (width - 1)
	}
	result := impossible(width)
	zero := amount.Zero.Uint64()
	one := amount.One.Uint64()
	for n := least; n <= greatest && !result.IsUnknown(); n++ {
		if uint64(n)&zero == 0 && uint64(n)&one == one {
			result = result.Common(by(k, n))
		}
	}
	if !result.Zero.And(result.One).IsZero() { // always poison
		return Exactly(apint.New(width, 0))
	}
	return result
}

// atLeast refines k by the fact that the value is no less than bound.
func (k Bits) atLeast(bound apint.Int) Bits {
	return Bits{k.Zero, k.One.Or(bound.And(apint.High(k.Width(), k.Zero.Or(bound).LeadingOnes())))}
}

func (k Bits) umax(o Bits) Bits {
	switch {
	case !k.One.ULess(o.Max()):
		return k
	case !o.One.ULess(k.Max()):
		return o
	}
	return k.atLeast(o.One).Common(o.atLeast(k.One))
}

func (k Bits) umin(o Bits) Bits { return k.not().umax(o.not()).not() }
