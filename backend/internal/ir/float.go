package ir

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

const doubleFraction = 52

// floatFormat gives the widths of the exponent and the fraction of a half, bfloat or float.
func floatFormat(t *Type) (exponent, fraction int) {
	switch t.Kind {
	case HalfKind:
		return 5, 10
	case BFloatKind:
		return 8, 7
	}
	return 8, 23
}

// FloatFromBits decodes a half, bfloat, float or double. A NaN keeps its payload and stays signalling.
func FloatFromBits(t *Type, bits uint64) float64 {
	if t.Bits >= 64 {
		return math.Float64frombits(bits)
	}
	if single := math.Float32frombits(uint32(bits)); t.Kind == FloatKind && single == single {
		return float64(single)
	}
	eBits, fBits := floatFormat(t)
	sign := bits >> (eBits + fBits) & 1 << 63
	exponent, fraction := int(bits>>fBits)&(1<<eBits-1), bits&(1<<fBits-1)
	switch exponent {
	case 1<<eBits - 1:
		return math.Float64frombits(sign | 0x7ff<<doubleFraction | fraction<<(doubleFraction-fBits))
	case 0:
		exponent = 1
	default:
		fraction |= 1 << fBits
	}
	bias := 1<<(eBits-1) - 1
	return math.Float64frombits(sign | math.Float64bits(math.Ldexp(float64(fraction), exponent-bias-fBits)))
}

// FloatToBits rounds v to a half, bfloat, float or double, ties to even, and encodes it.
func FloatToBits(t *Type, v float64) uint64 {
	bits := math.Float64bits(v)
	if t.Bits >= 64 {
		return bits
	}
	if t.Kind == FloatKind && math.Abs(v) <= math.MaxFloat32 {
		return uint64(math.Float32bits(float32(v)))
	}
	eBits, fBits := floatFormat(t)
	sign, infinity := bits>>63<<(eBits+fBits), uint64(1<<eBits-1)<<fBits
	switch {
	case math.IsNaN(v):
		payload := bits & (1<<doubleFraction - 1) >> (doubleFraction - fBits)
		if payload == 0 {
			payload = 1 << (fBits - 1)
		}
		return sign | infinity | payload
	case math.IsInf(v, 0):
		return sign | infinity
	case v == 0:
		return sign
	}
	bias := 1<<(eBits-1) - 1
	exponent := max(math.Ilogb(v), 1-bias)
	// The leading one of a normal number, and any carry from rounding, add into the exponent field.
	significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(v), fBits-exponent)))
	return sign | min(uint64(exponent+bias-1)<<fBits+significand, infinity)
}

// FormatFloat spells a half, bfloat, float or double as LLVM does: in decimal if six digits are exact, else in hex.
func FormatFloat(t *Type, bits uint64) string {
	switch t.Kind {
	case HalfKind:
		return fmt.Sprintf("0xH%04X", bits)
	case BFloatKind:
		return fmt.Sprintf("0xR%04X", bits)
	}
	v := FloatFromBits(t, bits)
	if !math.IsNaN(v) && !math.IsInf(v, 0) {
		s := strconv.FormatFloat(v, 'e', 5, 64)
		if back, err := strconv.ParseFloat(s, 64); err == nil && back == v {
			return strings.Replace(s, "e", "0e", 1)
		}
	}
	return fmt.Sprintf("0x%X", math.Float64bits(v))
}

var hexFloatTypes = map[byte]*Type{'H': Half, 'R': BFloat, 'K': X86FP80, 'L': FP128, 'M': PPCFP128}

func wideFloatString(c *Const) string {
	high := new(big.Int).Rsh(c.Wide, 64).Uint64()
	switch c.Ty.Kind {
	case X86FP80Kind:
		return fmt.Sprintf("0xK%04X%016X", high, c.Bits)
	case FP128Kind:
		return fmt.Sprintf("0xL%016X%016X", c.Bits, high)
	}
	return fmt.Sprintf("0xM%016X%016X", c.Bits, high)
}

// ParseFloat reads a literal of a half, bfloat, float or double type into its encoding. It fails unless the type
// holds the value exactly.
func ParseFloat(t *Type, text string) (bits uint64, ok bool) {
	digits, hex := strings.CutPrefix(text, "0x")
	if hex && digits != "" && hexFloatTypes[digits[0]] != nil {
		bits, err := strconv.ParseUint(digits[1:], 16, 16)
		return bits, err == nil && hexFloatTypes[digits[0]] == t
	}
	var v float64
	if hex {
		double, err := strconv.ParseUint(digits, 16, 64)
		v, ok = math.Float64frombits(double), err == nil
	} else {
		var err error
		v, err = strconv.ParseFloat(text, 64)
		ok = strings.Contains(text, ".") && (err == nil || math.IsInf(v, 0))
	}
	bits = FloatToBits(t, v)
	return bits, ok && t.Bits <= 64 && math.Float64bits(FloatFromBits(t, bits)) == math.Float64bits(v)
}

// parseWideFloat reads the hexadecimal literal of a floating-point type wider than 64 bits.
func parseWideFloat(t *Type, text string) (*big.Int, bool) {
	if len(text) != 3+t.Bits/4 || !strings.HasPrefix(text, "0x") || hexFloatTypes[text[2]] != t {
		return nil, false
	}
	digits := text[3:]
	if t.Bits == 128 { // the low half is written first
		digits = digits[16:] + digits[:16]
	}
	return new(big.Int).SetString(digits, 16)
}
