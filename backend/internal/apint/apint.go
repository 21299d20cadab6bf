// Package apint is two's complement arithmetic at any fixed width. Up to 64 bits it does not allocate.
package apint

import (
	"math"
	"math/big"
	"math/bits"
)

// Int is an immutable integer with a width. Both inputs of an operation have the same width.
type Int struct {
	bits int
	low  uint64   // the value, if bits <= 64
	wide *big.Int // the unsigned value, if bits > 64
}

// New is v, sign-extended or truncated to the width.
func New(width int, v int64) Int {
	if width > 64 {
		return FromBig(width, big.NewInt(v))
	}
	return narrow(width, uint64(v))
}

// Zero has no bit set.
func Zero(width int) Int {
	if width > 64 {
		return Int{bits: width, wide: new(big.Int)}
	}
	return Int{bits: width}
}

// Unsigned is v, zero-extended or truncated to the width.
func Unsigned(width int, v uint64) Int { return narrow(64, v).ZExt(width) }

func narrow(width int, v uint64) Int { return Int{bits: width, low: v &^ (math.MaxUint64 << width)} }

func modulus(width int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(width)) }

// FromBig is v truncated to the width.
func FromBig(width int, v *big.Int) Int {
	if v.Sign() < 0 || v.BitLen() > width {
		mask := modulus(width)
		v = mask.And(v, mask.Sub(mask, big.NewInt(1)))
	}
	if width <= 64 {
		return Int{bits: width, low: v.Uint64()}
	}
	return Int{bits: width, wide: v}
}

// Ones has all bits set.
func Ones(width int) Int { return New(width, -1) }

// Low has the lowest n bits set.
func Low(width, n int) Int {
	if width <= 64 {
		return narrow(width, 1<<n-1)
	}
	return Ones(width).Shl(n).Not()
}

// High has the highest n bits set.
func High(width, n int) Int { return Ones(width).LShr(n).Not() }

// Bit has only bit n set.
func Bit(width, n int) Int { return New(width, 1).Shl(n) }

// Bits is the width.
func (x Int) Bits() int { return x.bits }

// Big gives the unsigned value, which the caller must not change.
func (x Int) Big() *big.Int {
	if x.wide == nil {
		return new(big.Int).SetUint64(x.low)
	}
	return x.wide
}

// SignedBig gives the signed value, which the caller must not change.
func (x Int) SignedBig() *big.Int {
	if x.Negative() {
		return new(big.Int).Sub(x.Big(), modulus(x.bits))
	}
	return x.Big()
}

// Uint64 gives the low 64 bits, zero-extended.
func (x Int) Uint64() uint64 {
	if x.wide != nil {
		return FromBig(64, x.wide).low
	}
	return x.low
}

// Int64 gives the low 64 bits, sign-extended.
func (x Int) Int64() int64 {
	shift := max(64-x.bits, 0)
	return int64(x.Uint64()<<shift) >> shift
}

// Limited gives the unsigned value, or limit if that is less.
func (x Int) Limited(limit int) int {
	if x.Len() > 62 {
		return limit
	}
	return min(int(x.Uint64()), limit)
}

// Test reports whether bit n is set.
func (x Int) Test(n int) bool {
	if x.wide != nil {
		return x.wide.Bit(n) != 0
	}
	return x.low>>n&1 != 0
}

// Negative reports whether the sign bit is set.
func (x Int) Negative() bool { return x.bits > 0 && x.Test(x.bits-1) }

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.low == 0 && (x.wide == nil || x.wide.Sign() == 0) }

// IsOne reports whether x is 1.
func (x Int) IsOne() bool { return x.Len() == 1 }

// IsOnes reports whether all bits are set.
func (x Int) IsOnes() bool { return x.PopCount() == x.bits }

// IsPowerOf2 reports whether exactly one bit is set.
func (x Int) IsPowerOf2() bool { return x.PopCount() == 1 }

// IsMask reports whether x is a run of ones that starts at bit 0.
func (x Int) IsMask() bool { return !x.IsZero() && x.PopCount() == x.Len() }

// Len is the number of bits up to the highest that is set.
func (x Int) Len() int {
	if x.wide != nil {
		return x.wide.BitLen()
	}
	return bits.Len64(x.low)
}

// LeadingZeros counts the zeros above the highest one.
func (x Int) LeadingZeros() int { return x.bits - x.Len() }

// LeadingOnes counts the ones above the highest zero.
func (x Int) LeadingOnes() int { return x.Not().LeadingZeros() }

// SignBits counts the leading bits that equal the sign.
func (x Int) SignBits() int { return max(x.LeadingZeros(), x.LeadingOnes()) }

// TrailingZeros counts the zeros below the lowest one.
func (x Int) TrailingZeros() int {
	switch {
	case x.IsZero():
		return x.bits
	case x.wide != nil:
		return int(x.wide.TrailingZeroBits())
	}
	return bits.TrailingZeros64(x.low)
}

// TrailingOnes counts the ones below the lowest zero.
func (x Int) TrailingOnes() int { return x.Not().TrailingZeros() }

// PopCount counts the ones.
func (x Int) PopCount() int {
	n := bits.OnesCount64(x.low)
	if x.wide != nil {
		for _, word := range x.wide.Bits() {
			n += bits.OnesCount(uint(word))
		}
	}
	return n
}

// Eq reports whether x and y have the same width and value.
func (x Int) Eq(y Int) bool {
	return x.bits == y.bits && x.low == y.low && (x.wide == nil || x.wide.Cmp(y.wide) == 0)
}

// ULess compares as unsigned.
func (x Int) ULess(y Int) bool {
	if x.wide != nil {
		return x.wide.Cmp(y.wide) < 0
	}
	return x.low < y.low
}

// SLess compares as signed.
func (x Int) SLess(y Int) bool {
	if x.Negative() != y.Negative() {
		return x.Negative()
	}
	return x.ULess(y)
}

func (x Int) binary(y Int, low uint64, wide func(z, x, y *big.Int) *big.Int) Int {
	if x.wide == nil {
		return narrow(x.bits, low)
	}
	return FromBig(x.bits, wide(new(big.Int), x.wide, y.Big()))
}

// Add is x + y.
func (x Int) Add(y Int) Int { return x.binary(y, x.low+y.low, (*big.Int).Add) }

// Plus is x + n.
func (x Int) Plus(n int64) Int { return x.Add(New(x.bits, n)) }

// Sub is x - y.
func (x Int) Sub(y Int) Int { return x.binary(y, x.low-y.low, (*big.Int).Sub) }

// Mul is x * y.
func (x Int) Mul(y Int) Int { return x.binary(y, x.low*y.low, (*big.Int).Mul) }

// And is x & y.
func (x Int) And(y Int) Int { return x.binary(y, x.low&y.low, (*big.Int).And) }

// AndNot is x &^ y.
func (x Int) AndNot(y Int) Int { return x.binary(y, x.low&^y.low, (*big.Int).AndNot) }

// Or is x | y.
func (x Int) Or(y Int) Int { return x.binary(y, x.low|y.low, (*big.Int).Or) }

// Xor is x ^ y.
func (x Int) Xor(y Int) Int { return x.binary(y, x.low^y.low, (*big.Int).Xor) }

// Not flips every bit.
func (x Int) Not() Int {
	if x.wide == nil {
		return narrow(x.bits, ^x.low)
	}
	return x.Xor(Ones(x.bits))
}

// Neg is -x.
func (x Int) Neg() Int { return Zero(x.bits).Sub(x) }

// Abs is the magnitude of the signed value.
func (x Int) Abs() Int {
	if x.Negative() {
		return x.Neg()
	}
	return x
}

// UDiv is the unsigned quotient; y is not zero.
func (x Int) UDiv(y Int) Int { return x.binary(y, x.low/max(y.low, 1), (*big.Int).Quo) }

// URem is the unsigned remainder; y is not zero.
func (x Int) URem(y Int) Int { return x.Sub(x.UDiv(y).Mul(y)) }

// SDiv is the signed quotient, rounded towards zero; y is not zero.
func (x Int) SDiv(y Int) Int {
	q := x.Abs().UDiv(y.Abs())
	if x.Negative() != y.Negative() {
		return q.Neg()
	}
	return q
}

// SRem is the signed remainder; y is not zero.
func (x Int) SRem(y Int) Int { return x.Sub(x.SDiv(y).Mul(y)) }

// Shl shifts left; from the width on, the result is zero.
func (x Int) Shl(n int) Int {
	if x.wide == nil {
		return narrow(x.bits, x.low<<n)
	}
	return FromBig(x.bits, new(big.Int).Lsh(x.wide, uint(min(n, x.bits))))
}

// LShr shifts right and brings in zeros.
func (x Int) LShr(n int) Int {
	if x.wide == nil {
		return narrow(x.bits, x.low>>n)
	}
	return FromBig(x.bits, new(big.Int).Rsh(x.wide, uint(n)))
}

// AShr shifts right and brings in the sign.
func (x Int) AShr(n int) Int {
	if x.Negative() {
		return x.Not().LShr(n).Not()
	}
	return x.LShr(n)
}

// ZExt zero-extends or truncates to the width.
func (x Int) ZExt(width int) Int {
	if x.wide == nil && width <= 64 {
		return narrow(width, x.low)
	}
	return FromBig(width, x.Big())
}

// SExt sign-extends or truncates to the width.
func (x Int) SExt(width int) Int {
	if x.Negative() {
		return x.Not().ZExt(width).Not()
	}
	return x.ZExt(width)
}

// Extract gives width bits from an offset.
func (x Int) Extract(width, offset int) Int { return x.LShr(offset).ZExt(width) }

// Reverse reverses the order of the groups of the given size: 1 for bits, 8 for bytes.
func (x Int) Reverse(group int) Int {
	r := New(x.bits, 0)
	for i := 0; i < x.bits; i += group {
		r = r.Shl(group).Or(x.Extract(group, i).ZExt(x.bits))
	}
	return r
}

// Repeat fills the width with copies of x.
func (x Int) Repeat(width int) Int {
	r := x.ZExt(width)
	for n := x.bits; n < width; n *= 2 {
		r = r.Or(r.Shl(n))
	}
	return r
}
