package interp

import (
	"math"
	"math/bits"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Layout gives the fields of a floating-point format as masks.
type Layout struct {
	// Inf is the whole exponent, and Quiet the top bit of the fraction.
	Sign, Inf, Quiet uint64
}

var layouts = [...]Layout{
	mir.Half: {1 << 15, 0x1f << 10, 1 << 9}, mir.BFloat: {1 << 15, 0xff << 7, 1 << 6},
	mir.Single: {1 << 31, 0xff << 23, 1 << 22}, mir.Double: {1 << 63, 0x7ff << 52, 1 << 51},
}

// LayoutOf describes a format.
func LayoutOf(f mir.FloatFormat) Layout { return layouts[f] }

// IsNaN reports whether x encodes a NaN.
func (l Layout) IsNaN(x uint64) bool { return x&^l.Sign > l.Inf }

// IsSignalling reports whether x encodes a signalling NaN.
func (l Layout) IsSignalling(x uint64) bool { return l.IsNaN(x) && x&l.Quiet == 0 }

// IsDenormal reports whether x encodes a denormal number.
func (l Layout) IsDenormal(x uint64) bool { return x&l.Inf == 0 && x&^l.Sign != 0 }

// Class gives the bit for x in the mask of a class test.
func (l Layout) Class(x uint64) uint64 {
	rank := 2
	switch magnitude := x &^ l.Sign; {
	case l.IsSignalling(x):
		return 1
	case l.IsNaN(x):
		return 2
	case magnitude == 0:
		rank = 0
	case l.IsDenormal(x):
		rank = 1
	case magnitude == l.Inf:
		rank = 3
	}
	if x&l.Sign != 0 {
		return 32 >> rank
	}
	return 64 << rank
}

// Round encodes x in the format; a NaN comes out quiet.
func Round(f mir.FloatFormat, x float64) uint64 {
	if x != x {
		return layouts[f].Inf | layouts[f].Quiet
	}
	return f.Encode(x)
}

// FMA is a*b+c, such that rounding it to the format rounds the exact result once.
func FMA(f mir.FloatFormat, a, b, c float64) float64 {
	if f == mir.Double {
		return math.FMA(a, b, c)
	}
	// The product is exact. An inexact sum is moved to its odd neighbour, which the second rounding cannot take for a
	// tie.
	p := float64(a * b)
	sum := p + c
	t := sum - p
	if lost := (p - (sum - t)) + (c - t); lost != 0 && lost == lost && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Inf(1)*lost)
	}
	return sum
}

// Format is the floating-point format of the type's elements.
func (t Type) Format() mir.FloatFormat {
	switch {
	case t.Kind == BFloat:
		return mir.BFloat
	case t.Bits != 16 && t.Bits != 32 && t.Bits != 64:
		Halt(Unsupported, "a float of %d bits", t.Bits)
	}
	return mir.FloatOf(t.Bits)
}

// FloatRule is a floating-point operation, with the latitude that a compiler has in computing it.
//
// A result that may be off by some units in the last place gets marks on all bits in which its neighbours differ.
// An operand with such marks stands for an interval, and a monotone operation is computed at the interval's ends.
// Where the allowed results have no such form, the result is undefined: other inputs will judge the code.
type FloatRule struct {
	// F is the exact result, or one that rounds as it does. Operands that the operation lacks are zero.
	F func(f mir.FloatFormat, a, b, c float64) float64
	// Operands counts the floats; with Scaled, the operand after them is a signed integer.
	Operands int
	Scaled   bool
	Monotone bool
	// Fuses marks an operation that contraction and reassociation may merge with its neighbours.
	Fuses bool
	// Flushes marks one that may take denormals for zero in any mode.
	Flushes bool
	// Ulps, if set, gives the permitted error for operands; a negative one allows any result.
	Ulps func(e *Element, a, b, c float64) int
}

// Any is the permitted error that allows any result.
const Any = -1

// zeroOfAnySign is the permitted error of an approximation whose result is zero.
const zeroOfAnySign = -2

// corners lists the ends of the intervals that a value stands for; none if it may or may not be a NaN.
func corners(v Value, l Layout, into *[4]uint64) []uint64 {
	open := v.Undef.Uint64()
	low, high := v.Uint()&^open, v.Uint()|open&^l.Sign
	high &^= open & l.Sign
	switch {
	case open == 0 || l.IsNaN(low):
		into[0] = low
		return into[:1]
	case high&l.Inf == l.Inf:
		return nil
	}
	*into = [4]uint64{low, high, low | l.Sign, high | l.Sign}
	if open&l.Sign == 0 {
		return into[:2]
	}
	return into[:]
}

func (m Mode) flushes(f mir.FloatFormat) bool {
	return m.FlushSingle && f != mir.Half && f != mir.Double || m.FlushOthers && f != mir.Single
}

// breaksPromise reports whether v may be a NaN or an infinity that the flags rule out.
func (o *Op) breaksPromise(v Value, t Type) bool {
	if !o.Has(mir.NoNaNs|mir.NoInfs) || t.Kind == Integer || t.Kind == Pointer ||
		t.Bits != 16 && t.Bits != 32 && t.Bits != 64 {
		return false
	}
	l := layouts[t.Format()]
	low, high := v.Uint()&^v.Undef.Uint64()&^l.Sign, (v.Uint()|v.Undef.Uint64())&^l.Sign
	return o.Has(mir.NoNaNs) && high > l.Inf || o.Has(mir.NoInfs) && low <= l.Inf && high >= l.Inf
}

// tame reports whether x is so short that sums and products of a few such numbers are exact in any order.
func tame(f mir.FloatFormat, x float64) bool {
	if f == mir.Half || f == mir.BFloat {
		return math.Abs(x) <= 256 && math.Mod(x, 0.25) == 0
	}
	return math.Abs(x) <= 1<<14 && math.Mod(x, 1.0/64) == 0
}

// hull gathers results.
type hull struct {
	low, high          uint64
	positive, negative bool
	nan, number        bool
}

func (h *hull) add(l Layout, x uint64, ulps uint64) {
	if l.IsNaN(x) {
		h.nan = true
		return
	}
	magnitude := x &^ l.Sign
	if !h.number {
		h.low, h.number = magnitude, true
	}
	h.low, h.high = min(h.low, magnitude-min(ulps, magnitude)), max(h.high, magnitude+ulps)
	h.positive, h.negative = h.positive || x&l.Sign == 0, h.negative || x&l.Sign != 0
}

// marks gives the bits in which the results may differ, or false if there is no telling.
func (h *hull) marks(l Layout) (uint64, bool) {
	switch {
	case h.nan:
		return l.Sign | (l.Quiet - 1), !h.number
	case h.positive && h.negative:
		return l.Sign | (1<<bits.Len64(h.high) - 1), h.high < l.Inf
	}
	return 1<<bits.Len64(h.low^h.high) - 1, h.high < l.Inf || h.low == h.high
}

// Rule gives the operation as a rule.
func (r FloatRule) Rule() Rule {
	return func(e *Element) Value {
		f, operands := e.Dst[0].Format(), [...]Value{e.A, e.B, e.C}
		var x [3]float64
		broken := false
		for i := range r.Operands {
			x[i] = e.Src[i].Format().Decode(operands[i].Uint())
			broken = broken || e.breaksPromise(operands[i], e.Src[i])
		}
		if r.Scaled {
			x[r.Operands] = float64(operands[r.Operands].Bits.Int64())
		}
		v := Word(e.Width, Round(f, r.F(f, x[0], x[1], x[2])))
		marks, ok := r.latitude(e, operands, x)
		v.Undef = apint.Unsigned(e.Width, marks)
		v = v.Unless(!ok || r.Scaled && !operands[r.Operands].Defined())
		return v.PoisonIf(broken || e.breaksPromise(v, e.Dst[0]))
	}
}

func (r FloatRule) latitude(e *Element, operands [3]Value, x [3]float64) (marks uint64, ok bool) {
	f := e.Dst[0].Format()
	l, loose := layouts[f], r.Fuses && e.Has(mir.Contract|mir.Reassoc)
	var storage [3][4]uint64
	var ends [3][]uint64
	combinations, zeros := 1, true
	for i := range r.Operands {
		from := layouts[e.Src[i].Format()]
		ends[i] = corners(operands[i], from, &storage[i])
		if e.Has(mir.NoSignedZeros) && len(ends[i]) == 1 && x[i] == 0 {
			ends[i] = append(ends[i][:0], 0, from.Sign)
		}
		combinations *= len(ends[i])
		zeros = zeros && (operands[i].Uint()|operands[i].Undef.Uint64())&^from.Sign == 0
	}
	if combinations == 0 || combinations > 1 && !r.Monotone && !zeros {
		return 0, false
	}
	var h hull
	for n := range combinations {
		for i := range r.Operands {
			from, end := e.Src[i].Format(), ends[i][n%len(ends[i])]
			n, x[i] = n/len(ends[i]), from.Decode(end)
			if layouts[from].IsSignalling(end) || loose && !tame(from, x[i]) ||
				layouts[from].IsDenormal(end) && (r.Flushes || e.flushes(from)) {
				return 0, false
			}
		}
		exact, ulps := r.F(f, x[0], x[1], x[2]), 0
		if r.Ulps != nil {
			ulps = r.Ulps(e, x[0], x[1], x[2])
		}
		result := Round(f, exact)
		// A result just below the least normal number may round up to it, or be flushed first.
		underflows := exact != 0 && result&^l.Sign <= 2*l.Quiet+uint64(max(ulps, 0))
		if ulps == Any || loose && !tame(f, exact) || underflows && (r.Flushes || e.flushes(f)) {
			return 0, false
		}
		if exact == 0 && ulps == zeroOfAnySign {
			h.add(l, result^l.Sign, 0)
			ulps = 0
		}
		h.add(l, result, uint64(ulps))
		if exact == 0 && (loose || ulps > 0 || e.Has(mir.NoSignedZeros)) {
			h.add(l, result^l.Sign, 0)
		}
	}
	return h.marks(l)
}
