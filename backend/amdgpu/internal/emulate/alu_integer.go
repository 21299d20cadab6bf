package emulate

import (
	"math/bits"
	"strconv"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

func (x *args) less(a, b uint64) bool {
	if x.sources[0].letter == 'i' {
		return int64(a) < int64(b)
	}
	return a < b
}

func (x *args) min(a, b uint64) uint64 {
	if x.less(b, a) {
		return b
	}
	return a
}

func (x *args) max(a, b uint64) uint64 { return a ^ b ^ x.min(a, b) }

// carrying notes whether an exact result overflows.
func (x *args) carrying(v uint64) uint64 {
	x.carry = v>>32 != 0
	if x.result.letter == 'i' {
		x.carry = v != signExtend(v, 32)
	}
	return v
}

// shift is an amount, of which the hardware reads as many bits as the result needs.
func (x *args) shift(n uint64) uint64 { return n % uint64(x.result.width) }

func (x *args) shiftRight(v, n uint64) uint64 {
	if x.result.letter == 'i' {
		return uint64(int64(v) >> x.shift(n))
	}
	return v >> x.shift(n)
}

func (x *args) field(v, offset, width uint64) uint64 {
	switch v = x.shiftRight(v, offset); {
	case width == 0 || width >= 64:
		return v * bit(width != 0)
	case x.result.letter == 'i':
		return signExtend(v, int(width))
	}
	return v & (1<<width - 1)
}

// dot adds the products of the fields of a and b to c.
func dot(width int) func(*args) uint64 {
	return func(x *args) uint64 {
		sum := x.c
		for at := uint64(0); at < 32; at += uint64(width) {
			sum += x.field(x.a, at, uint64(width)) * x.field(x.b, at, uint64(width))
		}
		return sum
	}
}

func (t operations) addArithmetic() {
	add := func(x *args) uint64 { return x.carrying(x.a + x.b + bit(x.carry && x.carryIn)) }
	sub := func(x *args) uint64 { return x.carrying(x.a - x.b - bit(x.carry && x.carryIn)) }
	subrev := func(x *args) uint64 { return x.carrying(x.b - x.a - bit(x.carry && x.carryIn)) }
	mul := func(x *args) uint64 { return x.a * x.b }
	high := func(x *args) uint64 { return x.a * x.b >> 32 }
	mad := func(x *args) uint64 { return x.a*x.b + x.c }

	t.ints("V_ADD_U# V_ADD_NC_U# V_ADD_U#_PSEUDO S_ADD_U#", "u#=u#,u#", add, 16, 32, 64)
	t.ints("V_SUB_U# V_SUB_NC_U# V_SUB_U#_PSEUDO S_SUB_U#", "u#=u#,u#", sub, 16, 32, 64)
	t.ints("S_ADD_U64_PSEUDO", "u64=u64,u64", add)
	t.ints("S_SUB_U64_PSEUDO", "u64=u64,u64", sub)
	t.ints("V_SUBREV_U#", "u#=u#,u#", subrev, 16, 32)
	t.ints("V_ADD_I#", "i#=i#,i#", add, 16, 32)
	t.ints("V_SUB_I#", "i#=i#,i#", sub, 16, 32)
	t.ints("V_ADD_CO_U32 S_ADD_U32", "u32=u32,u32 k", add)
	t.ints("V_SUB_CO_U32 S_SUB_U32", "u32=u32,u32 k", sub)
	t.ints("V_SUBREV_CO_U32", "u32=u32,u32 k", subrev)
	t.ints("V_ADDC_U32 S_ADDC_U32", "u32=u32,u32 kK", add)
	t.ints("V_SUBB_U32 S_SUBB_U32", "u32=u32,u32 kK", sub)
	t.ints("V_SUBBREV_U32", "u32=u32,u32 kK", subrev)
	t.ints("S_ADD_I32 S_ADDK_I32", "i32=i32,i32 k", add)
	t.ints("S_SUB_I32", "i32=i32,i32 k", sub)
	t.ints("S_ABS_I32", "u32=i32 z", func(x *args) uint64 { return x.max(x.a, -x.a) })
	t.ints("S_ABSDIFF_I32", "u32=i32,i32 z", func(x *args) uint64 { d := signExtend(x.a-x.b, 32); return x.max(d, -d) })

	t.ints("V_MUL_LO_U# S_MUL_I# S_MULK_I# S_MUL_U#", "u#=u#,u#", mul, 16, 32, 64)
	t.ints("S_MUL_U64_U32_PSEUDO", "u64=u32,u32", mul)
	t.ints("S_MUL_I64_I32_PSEUDO", "i64=i32,i32", mul)
	for _, s := range [...]struct{ upper, lower string }{{"U", "u"}, {"I", "i"}} {
		named := func(pattern, shape string, f func(*args) uint64, widths ...int) {
			t.ints(replaceMark(pattern, s.upper), replaceMark(shape, s.lower), f, widths...)
		}
		named("V_MUL_HI_?32 S_MUL_HI_?32", "?32=?32,?32", high)
		named("V_MUL_?32_?24", "?32=?24,?24", mul)
		named("V_MUL_HI_?32_?24", "?32=?24,?24", high)
		named("V_MAD_?32_?#", "?32=?#,?#,?32", mad, 16, 24)
		named("V_MAD_?16", "?16=?16,?16,?16", mad)
		named("V_MIN_?#", "?#=?#,?#", func(x *args) uint64 { return x.min(x.a, x.b) }, 16, 32)
		named("V_MAX_?#", "?#=?#,?#", func(x *args) uint64 { return x.max(x.a, x.b) }, 16, 32)
		named("S_MIN_?32", "?32=?32,?32 k", func(x *args) uint64 { x.carry = x.less(x.a, x.b); return x.min(x.a, x.b) })
		named("S_MAX_?32", "?32=?32,?32 k", func(x *args) uint64 {
			x.carry = !x.less(x.a, x.b)
			return x.max(x.a, x.b)
		})
		named("V_MIN3_?#", "?#=?#,?#,?#", func(x *args) uint64 { return x.min(x.min(x.a, x.b), x.c) }, 16, 32)
		named("V_MAX3_?#", "?#=?#,?#,?#", func(x *args) uint64 { return x.max(x.max(x.a, x.b), x.c) }, 16, 32)
		named("V_MED3_?#", "?#=?#,?#,?#", func(x *args) uint64 {
			return x.max(x.min(x.a, x.b), x.min(x.max(x.a, x.b), x.c))
		}, 16, 32)
		named("V_MINMAX_?32", "?32=?32,?32,?32", func(x *args) uint64 { return x.max(x.min(x.a, x.b), x.c) })
		named("V_MAXMIN_?32", "?32=?32,?32,?32", func(x *args) uint64 { return x.min(x.max(x.a, x.b), x.c) })
		named("V_BFE_?32", "?32=?32,u32,u32", func(x *args) uint64 { return x.field(x.a, x.b, x.c&31) })
		named("S_BFE_?#", "?#=?#,u32 z", func(x *args) uint64 { return x.field(x.a, x.b&63, x.b>>16&127) }, 32, 64)
		named("V_DOT2_?32_?16 V_DOT2C_?32_?16", "?32=?32,?32,?32", dot(16))
		named("V_DOT4_?32_?8 V_DOT4C_?32_?8", "?32=?32,?32,?32", dot(8))
		named("V_DOT8_?32_?4 V_DOT8C_?32_?4", "?32=?32,?32,?32", dot(4))
	}
	t.ints("V_MAD_U64_U32", "u64=u32,u32,u64 k", func(x *args) uint64 { x.carry = mad(x) < x.c; return mad(x) })
	t.ints("V_MAD_I64_I32", "i64=i32,i32,i64 k", func(x *args) uint64 {
		// The carry is bit 64 of the exact sum.
		_, carry := bits.Add64(x.a*x.b, x.c, 0)
		x.carry = (x.a*x.b>>63+x.c>>63+carry)&1 != 0
		return mad(x)
	})

	const three = "u32=u32,u32,u32"
	t.ints("V_ADD3_U32", three, func(x *args) uint64 { return x.a + x.b + x.c })
	t.ints("V_XAD_U32", three, func(x *args) uint64 { return x.a ^ x.b + x.c })
	t.ints("V_ADD_LSHL_U32", three, func(x *args) uint64 { return (x.a + x.b) << x.shift(x.c) })
	t.ints("V_LSHL_ADD_U32", three, func(x *args) uint64 { return x.a<<x.shift(x.b) + x.c })
	t.ints("V_LSHL_ADD_U64", "u64=u64,u32,u64", func(x *args) uint64 { return x.a<<(x.b&7) + x.c })
	t.ints("V_SAD_U32", three, func(x *args) uint64 { return max(x.a, x.b) - min(x.a, x.b) + x.c })
	for n := 1; n <= 4; n++ {
		t.ints("S_LSHL"+strconv.Itoa(n)+"_ADD_U32", "u32=u32,u32 k", func(x *args) uint64 {
			return x.carrying(x.a<<n + x.b)
		})
	}
	t.ints("V_CVT_PK_U16_U32", "u32=u32,u32", func(x *args) uint64 { return min(x.a, 0xffff) | min(x.b, 0xffff)<<16 })
	t.ints("V_CVT_PK_I16_I32", "u32=i32,i32", func(x *args) uint64 {
		narrow := func(v uint64) uint64 { return uint64(uint16(max(min(int64(v), 0x7fff), -0x8000))) }
		return narrow(x.a) | narrow(x.b)<<16
	})
}

func replaceMark(pattern, with string) string {
	text := []byte(pattern)
	for i, c := range text {
		if c == '?' {
			text[i] = with[0]
		}
	}
	return string(text)
}

// logic is the two-input functions that the scalar unit has, with and without saving exec.
var logic = map[string]func(a, b uint64) uint64{
	"AND": func(a, b uint64) uint64 { return a & b }, "NAND": func(a, b uint64) uint64 { return ^(a & b) },
	"OR": func(a, b uint64) uint64 { return a | b }, "NOR": func(a, b uint64) uint64 { return ^(a | b) },
	"XOR": func(a, b uint64) uint64 { return a ^ b }, "XNOR": func(a, b uint64) uint64 { return ^(a ^ b) },
	"ANDN2": func(a, b uint64) uint64 { return a &^ b }, "ORN2": func(a, b uint64) uint64 { return a | ^b },
	"ANDN1": func(a, b uint64) uint64 { return b &^ a }, "ORN1": func(a, b uint64) uint64 { return b | ^a },
}

// position is a bit's, or all ones if there is no such bit.
func position(n int, found bool) uint64 {
	if found {
		return uint64(n)
	}
	return 0xffffffff
}

func permute(x *args) (result uint64) {
	both := x.a<<32 | x.b
	for i := range 4 {
		var b uint64
		switch sel := x.c >> (8 * i) & 0xff; {
		case sel < 8:
			b = both >> (8 * sel)
		case sel < 12:
			b = -(both >> (16*(sel-8) + 15) & 1)
		case sel > 12:
			b = 0xff
		}
		result |= b & 0xff << (8 * i)
	}
	return result
}

func (t operations) addBitwise() {
	same := func(x *args) uint64 { return x.a }
	t.ints("V_MOV_B# S_MOV_B# V_MOV_B#_PSEUDO S_MOV_B#_IMM_PSEUDO S_MOVK_I# AV_MOV_B#_IMM_PSEUDO V_ACCVGPR_READ_B# "+
		"V_ACCVGPR_WRITE_B# V_ACCVGPR_MOV_B#", "u#=u#", same, 16, 32, 64)
	t.ints("S_SEXT_I32_I# V_CVT_I32_I#", "i32=i#", same, 8, 16)
	t.ints("V_CVT_U32_U16", "u32=u16", same)
	t.ints("V_CNDMASK_B# V_CNDMASK_B#_PSEUDO", "u#=u#,u# K", func(x *args) uint64 {
		return x.a ^ (x.a^x.b)*bit(x.carry)
	}, 16, 32, 64)
	t.ints("S_CSELECT_B#", "u#=u#,u# K", func(x *args) uint64 { return x.b ^ (x.a^x.b)*bit(x.carry) }, 32, 64)

	t.ints("S_CMOV_B# S_CMOVK_I#", "u#=u#,u# K", func(x *args) uint64 { return x.b ^ (x.a^x.b)*bit(x.carry) }, 32, 64)

	for name, f := range logic {
		t.ints("V_"+name+"_B#", "u#=u#,u#", func(x *args) uint64 { return f(x.a, x.b) }, 16, 32)
		t.ints("S_"+name+"_B#", "u#=u#,u# z", func(x *args) uint64 { return f(x.a, x.b) }, 32, 64)
	}
	t.ints("V_NOT_B# S_NOT_B#", "u#=u# z", func(x *args) uint64 { return ^x.a }, 16, 32, 64)
	const three = "u32=u32,u32,u32"
	t.ints("V_OR3_B32", three, func(x *args) uint64 { return x.a | x.b | x.c })
	t.ints("V_XOR3_B32", three, func(x *args) uint64 { return x.a ^ x.b ^ x.c })
	t.ints("V_AND_OR_B32", three, func(x *args) uint64 { return x.a&x.b | x.c })
	t.ints("V_LSHL_OR_B32", three, func(x *args) uint64 { return x.a<<x.shift(x.b) | x.c })
	t.ints("V_BFI_B32", three, func(x *args) uint64 { return x.a&x.b | x.c&^x.a })
	t.ints("V_ALIGNBIT_B32", three, func(x *args) uint64 { return (x.a<<32 | x.b) >> (x.c & 31) })
	t.ints("V_ALIGNBYTE_B32", three, func(x *args) uint64 { return (x.a<<32 | x.b) >> (x.c & 3 * 8) })
	t.ints("V_PERM_B32", three, permute)
	t.ints("V_BFM_B# S_BFM_B#", "u#=u32,u32", func(x *args) uint64 {
		return (1<<x.shift(x.a) - 1) << x.shift(x.b)
	}, 32, 64)
	t.ints("S_BITSET0_B#", "u#=u32,u#", func(x *args) uint64 { return x.b &^ (1 << x.shift(x.a)) }, 32, 64)
	t.ints("S_BITSET1_B#", "u#=u32,u#", func(x *args) uint64 { return x.b | 1<<x.shift(x.a) }, 32, 64)

	t.ints("V_LSHL_B# S_LSHL_B#", "u#=u#,u32 z", func(x *args) uint64 { return x.a << x.shift(x.b) }, 32, 64)
	t.ints("V_LSHR_B# S_LSHR_B#", "u#=u#,u32 z", func(x *args) uint64 { return x.shiftRight(x.a, x.b) }, 32, 64)
	t.ints("V_ASHR_I# S_ASHR_I#", "i#=i#,u32 z", func(x *args) uint64 { return x.shiftRight(x.a, x.b) }, 32, 64)
	t.ints("V_LSHLREV_B#", "u#=u16,u#", func(x *args) uint64 { return x.b << x.shift(x.a) }, 16, 32, 64)
	t.ints("V_LSHRREV_B#", "u#=u16,u#", func(x *args) uint64 { return x.shiftRight(x.b, x.a) }, 16, 32, 64)
	t.ints("V_ASHRREV_I#", "i#=u16,i#", func(x *args) uint64 { return x.shiftRight(x.b, x.a) }, 16, 32, 64)

	t.ints("S_PACK_LL_B32_B16", "u32=u32,u32", func(x *args) uint64 { return x.a&0xffff | x.b<<16 })
	t.ints("S_PACK_LH_B32_B16", "u32=u32,u32", func(x *args) uint64 { return x.a&0xffff | x.b&^0xffff })
	t.ints("S_PACK_HL_B32_B16", "u32=u32,u32", func(x *args) uint64 { return x.a>>16 | x.b<<16 })
	t.ints("S_PACK_HH_B32_B16", "u32=u32,u32", func(x *args) uint64 { return x.a>>16 | x.b&^0xffff })

	ones := func(v uint64) uint64 { return uint64(bits.OnesCount64(v)) }
	t.ints("V_BFREV_B# S_BREV_B#", "u#=u#", func(x *args) uint64 {
		return bits.Reverse64(x.a) >> (64 - x.result.width)
	}, 32, 64)
	t.ints("V_BCNT_U32_B32", "u32=u32,u32", func(x *args) uint64 { return ones(x.a) + x.b })
	t.ints("S_BCNT1_I32_B#", "u32=u# z", func(x *args) uint64 { return ones(x.a) }, 32, 64)
	t.ints("S_BCNT0_I32_B#", "u32=u# z", func(x *args) uint64 { return ones(x.a ^ x.sources[0].mask()) }, 32, 64)
	t.ints("V_MBCNT_LO_U32_B32", "u32=u32,u32", func(x *args) uint64 { return ones(x.a&(1<<x.lane-1)) + x.b })
	t.ints("V_MBCNT_HI_U32_B32", "u32=u32,u32", func(x *args) uint64 { return ones(x.a<<32&(1<<x.lane-1)) + x.b })
	t.ints("V_FFBL_B# S_FF1_I32_B#", "u32=u#", func(x *args) uint64 {
		return position(bits.TrailingZeros64(x.a), x.a != 0)
	}, 32, 64)
	t.ints("S_FF0_I32_B#", "u32=u#", func(x *args) uint64 {
		return position(bits.TrailingZeros64(^x.a), x.a != x.sources[0].mask())
	}, 32, 64)
	t.ints("V_FFBH_U# S_FLBIT_I32_B#", "u32=u#", func(x *args) uint64 {
		return position(x.sources[0].width-bits.Len64(x.a), x.a != 0)
	}, 32, 64)
	t.ints("V_FFBH_I# S_FLBIT_I# S_FLBIT_I32_I#", "u32=i#", func(x *args) uint64 {
		v := x.a ^ uint64(int64(x.a)>>63)
		return position(x.sources[0].width-bits.Len64(v), v != 0)
	}, 32, 64)
}

func (t operations) addComparisons() {
	test := func(names, shape string, f func(*args) bool, widths ...int) {
		t.ints(names, shape+" k", func(x *args) uint64 { x.carry = f(x); return 0 }, widths...)
	}
	// A condition's place in these lists is a mask of equal, greater, less and unordered.
	for mask, name := range [...]string{"F", "EQ", "GT", "GE", "LT", "LE", "NE", "T"} {
		holds := func(x *args) bool {
			return mask&1 != 0 && x.a == x.b || mask&2 != 0 && x.less(x.b, x.a) || mask&4 != 0 && x.less(x.a, x.b)
		}
		scalar := name
		if name == "NE" {
			scalar = "LG"
		}
		names := "V_CMP_" + name + "_?# S_CMP_" + scalar + "_?# S_CMPK_" + scalar + "_?#"
		test(replaceMark(names, "U"), "=u#,u#", holds, 16, 32, 64)
		test(replaceMark(names, "I"), "=i#,i#", holds, 16, 32, 64)
	}
	for mask, name := range [...]string{
		"F", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ", "TRU",
	} {
		test("V_CMP_"+name+"_F# S_CMP_"+name+"_F#", "=f#,f#", func(x *args) bool {
			return interp.Ordered(mir.Predicate(mask), x.x, x.y)
		}, 16, 32, 64)
	}
	test("V_CMP_CLASS_F#", "=f#,u32", func(x *args) bool {
		return interp.LayoutOf(x.sources[0].format()).Class(x.a)&x.b != 0
	}, 16, 32, 64)
	test("S_BITCMP0_B#", "=u#,u32", func(x *args) bool { return x.a>>(x.b%uint64(x.sources[0].width))&1 == 0 }, 32, 64)
	test("S_BITCMP1_B#", "=u#,u32", func(x *args) bool { return x.a>>(x.b%uint64(x.sources[0].width))&1 != 0 }, 32, 64)
}
