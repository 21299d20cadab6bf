package emulate

import (
	"math"
	"math/big"
	"strconv"
	"sync"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

var anyFloat = []int{16, 32, 64}

func (x *args) layout() interp.Layout { return interp.LayoutOf(x.sources[0].format()) }

// legacyProduct is zero if either factor is, whatever the other.
func legacyProduct(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

func (x *args) mad(product float64) float64 {
	return x.result.format().Decode(x.encode(x.result, product)) + x.z
}

// extreme applies a minimum or maximum, which in IEEE mode a signalling NaN wins.
func (x *args) extreme(f func(a, b float64) float64) float64 {
	if x.mode.ieee && (x.layout().IsSignalling(x.a) || x.layout().IsSignalling(x.b)) {
		return math.NaN()
	}
	return f(x.x, x.y)
}

func fraction(f mir.FloatFormat, v float64) float64 {
	return min(v-math.Floor(v), f.Decode(f.Encode(1)-1))
}

// turn applies a sine or a cosine to an angle in full turns. The result is exact at each quarter.
func turn(f func(float64) float64, v float64) float64 {
	result := f(2 * math.Pi * math.Mod(v, 1))
	if v != 0 && math.Mod(v, 0.25) == 0 {
		return float64(int(math.Round(result)))
	}
	return result
}

// Approximate instructions give the nearest result, which is among those that the hardware may.
var transcendentals = map[string]func(float64) float64{
	"RCP": func(v float64) float64 { return 1 / v }, "RSQ": func(v float64) float64 { return 1 / math.Sqrt(v) },
	"SQRT": math.Sqrt, "EXP": math.Exp2, "LOG": interp.Log2,
	"SIN": func(v float64) float64 { return turn(math.Sin, v) },
	"COS": func(v float64) float64 { return turn(math.Cos, v) },
}

func (t operations) addFloats() {
	const one, two, three = "f#=f#", "f#=f#,f#", "f#=f#,f#,f#"
	t.floats("V_ADD_F# S_ADD_F#", two, func(x *args) float64 { return x.x + x.y }, anyFloat...)
	t.floats("V_SUB_F# S_SUB_F#", two, func(x *args) float64 { return x.x - x.y }, anyFloat...)
	t.floats("V_SUBREV_F#", two, func(x *args) float64 { return x.y - x.x }, anyFloat...)
	t.floats("V_MUL_F# S_MUL_F#", two, func(x *args) float64 { return x.x * x.y }, anyFloat...)
	t.floats("V_MUL_LEGACY_F#", two, func(x *args) float64 { return legacyProduct(x.x, x.y) })
	t.floats("V_FMA_F# V_FMAC_F# V_FMAAK_F# V_FMAMK_F# S_FMAC_F# S_FMAAK_F# S_FMAMK_F#", three, func(x *args) float64 {
		return interp.FMA(x.result.format(), x.x, x.y, x.z)
	}, anyFloat...)
	t.floats("V_FMA_LEGACY_F# V_FMAC_LEGACY_F#", three, func(x *args) float64 {
		if x.x == 0 || x.y == 0 {
			return 0 + x.z
		}
		return interp.FMA(mir.Single, x.x, x.y, x.z)
	})
	t.floats("V_MAD_F# V_MAC_F# V_MADAK_F# V_MADMK_F#", three+" d", func(x *args) float64 {
		return x.mad(x.x * x.y)
	}, 16, 32)
	t.floats("V_MAD_LEGACY_F# V_MAC_LEGACY_F#", three+" d", func(x *args) float64 {
		return x.mad(legacyProduct(x.x, x.y))
	})
	t.floats("V_DOT2_F32_F16 V_DOT2C_F32_F16", "f32=u32,u32,f32 d", func(x *args) float64 {
		half := func(v uint64) float64 { return mir.Half.Decode(v & 0xffff) }
		return half(x.a)*half(x.b) + half(x.a>>16)*half(x.b>>16) + x.z
	})
	t.floats("V_LDEXP_F#", "f#=f#,i32", func(x *args) float64 { return interp.Ldexp(x.x, float64(int64(x.b))) }, 32, 64)
	t.floats("V_LDEXP_F16", "f16=f16,i16", func(x *args) float64 { return interp.Ldexp(x.x, float64(int64(x.b))) })

	lo, hi := interp.MinNum, interp.MaxNum
	t.floats("V_MIN_F# S_MIN_F#", two, func(x *args) float64 { return x.extreme(lo) }, anyFloat...)
	t.floats("V_MAX_F# S_MAX_F#", two, func(x *args) float64 { return x.extreme(hi) }, anyFloat...)
	t.floats("V_MIN3_F#", three, func(x *args) float64 { return lo(x.extreme(lo), x.z) }, 16, 32)
	t.floats("V_MAX3_F#", three, func(x *args) float64 { return hi(x.extreme(hi), x.z) }, 16, 32)
	t.floats("V_MINMAX_F#", three, func(x *args) float64 { return hi(x.extreme(lo), x.z) }, 16, 32)
	t.floats("V_MAXMIN_F#", three, func(x *args) float64 { return lo(x.extreme(hi), x.z) }, 16, 32)
	t.floats("V_MED3_F#", three, func(x *args) float64 {
		if x.x != x.x || x.y != x.y || x.z != x.z {
			return lo(x.extreme(lo), x.z)
		}
		return max(min(x.x, x.y), min(max(x.x, x.y), x.z))
	}, 16, 32)
	t.floats("V_MINIMUM_F# S_MINIMUM_F#", two, func(x *args) float64 { return min(x.x, x.y) }, anyFloat...)
	t.floats("V_MAXIMUM_F# S_MAXIMUM_F#", two, func(x *args) float64 { return max(x.x, x.y) }, anyFloat...)
	t.floats("V_MINIMUM3_F#", three, func(x *args) float64 { return min(x.x, x.y, x.z) }, 16, 32)
	t.floats("V_MAXIMUM3_F#", three, func(x *args) float64 { return max(x.x, x.y, x.z) }, 16, 32)
	t.floats("V_MINIMUMMAXIMUM_F#", three, func(x *args) float64 { return max(min(x.x, x.y), x.z) }, 16, 32)
	t.floats("V_MAXIMUMMINIMUM_F#", three, func(x *args) float64 { return min(max(x.x, x.y), x.z) }, 16, 32)
	t.ints("V_MIN_LEGACY_F32", "u32=f32,f32", func(x *args) uint64 { return x.b ^ (x.a^x.b)*bit(x.x < x.y) })
	t.ints("V_MAX_LEGACY_F32", "u32=f32,f32", func(x *args) uint64 { return x.b ^ (x.a^x.b)*bit(x.x > x.y) })

	for name, f := range map[string]func(float64) float64{
		"CEIL": math.Ceil, "FLOOR": math.Floor, "TRUNC": math.Trunc, "RNDNE": math.RoundToEven,
	} {
		t.floats("V_"+name+"_F# S_"+name+"_F#", one, func(x *args) float64 { return f(x.x) }, anyFloat...)
	}
	for name, f := range transcendentals {
		names, apply := "V_"+name+"_F# V_S_"+name+"_F# V_"+name+"_IFLAG_F#", func(x *args) float64 { return f(x.x) }
		t.floats(names, one, apply, 16, 64)
		t.floats(names, one+" d", apply)
	}
	t.floats("V_RSQ_CLAMP_F#", one, func(x *args) float64 {
		largest := x.result.format().Decode(x.layout().Inf - 1)
		return max(min(1/math.Sqrt(x.x), largest), -largest)
	}, 32, 64)
	t.floats("V_TRIG_PREOP_F64", "f64=f64,u32", reduceAngle)
	t.floats("V_FRACT_F#", one, func(x *args) float64 { return fraction(x.result.format(), x.x) }, anyFloat...)
	t.floats("V_FREXP_MANT_F#", one, func(x *args) float64 { f, _ := math.Frexp(x.x); return f }, anyFloat...)
	exponentOf := func(x *args) uint64 { _, e := math.Frexp(x.x); return uint64(e) }
	t.ints("V_FREXP_EXP_I32_F#", "i32=f#", exponentOf, 32, 64)
	t.ints("V_FREXP_EXP_I16_F16", "i16=f16", exponentOf)

	t.floats("V_DIV_SCALE_F#", three+" k", divScale, 32, 64)
	t.floats("V_DIV_FMAS_F#", three+" K", divFMA, 32, 64)
	t.floats("V_DIV_FIXUP_F#", three, divFixup, anyFloat...)
}

// twoOverPi is the first 1,200 bits of the fraction of 2/pi, by Machin's formula.
var twoOverPi = sync.OnceValue(func() *big.Int {
	const precision = 1280
	one := new(big.Int).Lsh(big.NewInt(1), precision)
	arctanOfInverse := func(n int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Quo(one, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return sum
	}
	quarter := new(big.Int).Sub(new(big.Int).Lsh(arctanOfInverse(5), 2), arctanOfInverse(239))
	return new(big.Int).Quo(new(big.Int).Lsh(one, 1200-1), quarter)
})

// reduceAngle gives the 53 bits of 2/pi that the nth step of reducing a large angle needs.
func reduceAngle(x *args) float64 {
	const kept = 53
	exponent := x.exponent(x.a)
	shift := int(x.b&31)*kept + max(exponent-1077, 0)
	part := new(big.Int).Lsh(twoOverPi(), uint(shift))
	part.Rsh(part, 1200-kept).And(part, big.NewInt(1<<kept-1))
	scale := -kept - shift
	if exponent >= 1968 {
		scale += 128
	}
	return math.Ldexp(float64(part.Uint64()), scale)
}

// exponent is the biased exponent of a source's bits.
func (x *args) exponent(v uint64) int { return int(v & x.layout().Inf / (2 * x.layout().Quiet)) }

// divScale scales x, which is the denominator y or the numerator z, so that no step of a division meets a denormal.
// The carry says that the quotient must be scaled back.
func divScale(x *args) float64 {
	scale := 64
	far := 96
	least := 23
	if x.result.width == 64 {
		scale = 128
		far = 768
		least = 53
	}
	normal := x.result.format().Decode(2 * x.layout().Quiet)
	tiny := func(v float64) bool { return math.Abs(v) < normal }
	only := func(chosen float64, by int) float64 {
		x.carry = true
		if x.x == chosen {
			return math.Ldexp(x.x, by)
		}
		return x.x
	}
	x.carry = false
	switch {
	case x.y == 0 || x.z == 0:
		return math.NaN()
	case x.exponent(x.c)-x.exponent(x.b) >= far:
		return only(x.y, scale)
	case tiny(x.y):
		return math.Ldexp(x.x, scale)
	case tiny(1/x.y) && tiny(x.z/x.y):
		return only(x.y, -scale)
	case tiny(1 / x.y):
		return math.Ldexp(x.x, -scale)
	case tiny(x.z / x.y):
		return only(x.z, scale)
	case x.exponent(x.c) <= least:
		return math.Ldexp(x.x, scale)
	}
	return x.x
}

// divFMA undoes divScale before it rounds.
func divFMA(x *args) float64 {
	sum, scale := interp.FMA(x.result.format(), x.x, x.y, x.z), 2*x.result.width
	if math.Abs(x.z) < 2 {
		scale = -scale
	}
	switch {
	case !x.carry:
		return sum
	case x.result.width == 32 || sum-sum != 0:
		return math.Ldexp(sum, scale)
	}
	exact := new(big.Float).SetPrec(4400).Mul(big.NewFloat(x.x), big.NewFloat(x.y))
	sum, _ = exact.SetMantExp(exact.Add(exact, big.NewFloat(x.z)), scale).Float64()
	return sum
}

// divFixup gives the quotient x of z and y its sign, and replaces it in the special cases.
func divFixup(x *args) float64 {
	quotient := x.z / x.y
	underflow := map[int]int{16: math.MinInt, 32: -150, 64: -1075}[x.result.width]
	switch {
	case x.y == 0 || x.z == 0 || x.y-x.y != 0 || x.z-x.z != 0:
		return quotient
	case x.exponent(x.c)-x.exponent(x.b) < underflow:
		return math.Copysign(0, quotient)
	case x.x != x.x:
		return math.Copysign(math.Inf(1), quotient)
	}
	return math.Copysign(x.x, quotient)
}

// saturated converts a float to the result's integer kind; a NaN gives zero.
func (x *args) saturated(v float64) uint64 {
	low, high := 0.0, float64(x.result.mask())
	if x.result.letter == 'i' {
		low, high = -(high+1)/2, (high-1)/2
	}
	if v != v {
		return 0
	}
	return uint64(int64(max(min(v, high), low)))
}

func towardZeroHalf(v float64) uint64 {
	h := interp.Round(mir.Half, v)
	return h - bit(math.Abs(mir.Half.Decode(h)) > math.Abs(v))
}

func (t operations) addConversions() {
	for _, pair := range [...][2]string{{"16", "32"}, {"32", "16"}, {"32", "64"}, {"64", "32"}} {
		name := "_CVT_F" + pair[0] + "_F" + pair[1]
		t.floats("V"+name+" S"+name, "f"+pair[0]+"=f"+pair[1], func(x *args) float64 { return x.x })
	}
	t.floats("S_CVT_HI_F32_F16", "f32=u32", func(x *args) float64 { return mir.Half.Decode(x.a >> 16) })
	toInt := func(x *args) uint64 { return x.saturated(x.x) }
	fromInt := func(x *args) float64 { return float64(int64(x.a)) }
	t.ints("V_CVT_I32_F# S_CVT_I32_F#", "i32=f#", toInt, 32, 64)
	t.ints("V_CVT_U32_F# S_CVT_U32_F#", "u32=f#", toInt, 32, 64)
	t.ints("V_CVT_I16_F16", "i16=f16", toInt)
	t.ints("V_CVT_U16_F16", "u16=f16", toInt)
	t.ints("V_CVT_FLR_I32_F32", "i32=f32", func(x *args) uint64 { return x.saturated(math.Floor(x.x)) })
	t.ints("V_CVT_RPI_I32_F32", "i32=f32", func(x *args) uint64 { return x.saturated(math.Floor(x.x + 0.5)) })
	t.floats("V_CVT_F#_I32 S_CVT_F#_I32", "f#=i32", fromInt, 32, 64)
	t.floats("V_CVT_F#_U32 S_CVT_F#_U32", "f#=u32", fromInt, 32, 64)
	t.floats("V_CVT_F16_I16", "f16=i16", fromInt)
	t.floats("V_CVT_F16_U16", "f16=u16", fromInt)
	for n := range 4 {
		t.floats("V_CVT_F32_UBYTE"+strconv.Itoa(n), "f32=u32", func(x *args) float64 {
			return float64(x.a >> (8 * n) & 0xff)
		})
	}
	t.ints("V_CVT_PKRTZ_F16_F32 S_CVT_PK_RTZ_F16_F32", "u32=f32,f32", func(x *args) uint64 {
		return towardZeroHalf(x.x) | towardZeroHalf(x.y)<<16
	})
	t.ints("V_CVT_PK_F16_F32", "u32=f32,f32", func(x *args) uint64 {
		return interp.Round(mir.Half, x.x) | interp.Round(mir.Half, x.y)<<16
	})
	t.ints("V_CVT_PK_BF16_F32", "u32=f32,f32", func(x *args) uint64 {
		return interp.Round(mir.BFloat, x.x) | interp.Round(mir.BFloat, x.y)<<16
	})
	t.floats("V_CVT_F32_BF16", "f32=u16", func(x *args) float64 { return mir.BFloat.Decode(x.a) })
	t.floats("V_CVT_OFF_F32_I4", "f32=i4", func(x *args) float64 { return float64(int64(x.a)) / 16 })
	t.ints("V_PACK_B32_F16", "u32=f16,f16", func(x *args) uint64 { return x.a | x.b<<16 })
}
