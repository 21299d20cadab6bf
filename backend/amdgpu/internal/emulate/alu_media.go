package emulate

import "math"

// eachField sums f over the fields of the first two sources.
func eachField(width uint64, f func(a, b, at uint64) uint64) func(*args) uint64 {
	return func(x *args) (sum uint64) {
		for at := uint64(0); at < 32; at += width {
			sum += f(x.a>>at&(1<<width-1), x.b>>at&(1<<width-1), at)
		}
		return sum
	}
}

func distance(a, b, _ uint64) uint64 { return max(a, b) - min(a, b) }

// mixedDot is a dot product whose factors are each signed or not.
func mixedDot(width int) func(*args) uint64 {
	return func(x *args) uint64 {
		return x.c + eachField(uint64(width), func(a, b, _ uint64) uint64 {
			if x.table&1 != 0 {
				a = signExtend(a, width)
			}
			if x.table&2 != 0 {
				b = signExtend(b, width)
			}
			return a * b
		})(x)
	}
}

// cube gives the face that a direction points to, the coordinates on it, and the major axis.
func cube(x *args) (face, s, t, major float64) {
	switch {
	case math.Abs(x.z) >= math.Abs(x.x) && math.Abs(x.z) >= math.Abs(x.y):
		if x.z < 0 {
			return 5, -x.x, -x.y, x.z
		}
		return 4, x.x, -x.y, x.z
	case math.Abs(x.y) >= math.Abs(x.x):
		if x.y < 0 {
			return 3, x.x, -x.z, x.y
		}
		return 2, x.x, x.z, x.y
	case x.x < 0:
		return 1, x.z, -x.y, x.x
	}
	return 0, -x.z, -x.y, x.x
}

// normalized converts a float to 16 bits in which limit stands for one.
func normalized(v, least, limit float64) uint64 {
	if v != v {
		return 0
	}
	return uint64(uint16(int32(math.RoundToEven(max(min(v, 1), least) * limit))))
}

// addMedia adds the operations on pixels, and on masks of quads.
func (t operations) addMedia() {
	const three, floats = "u32=u32,u32,u32", "f32=f32,f32,f32"
	bytes, halves := eachField(8, distance), eachField(16, distance)
	masked := eachField(8, func(a, b, _ uint64) uint64 { return distance(a, b, 0) * bit(b != 0) })
	t.ints("V_SAD_U8", three, func(x *args) uint64 { return bytes(x) + x.c })
	t.ints("V_SAD_HI_U8", three, func(x *args) uint64 { return bytes(x)<<16 + x.c })
	t.ints("V_SAD_U16", three, func(x *args) uint64 { return halves(x) + x.c })
	t.ints("V_MSAD_U8", three, func(x *args) uint64 { return masked(x) + x.c })
	t.ints("V_LERP_U8", three, func(x *args) uint64 {
		return eachField(8, func(a, b, at uint64) uint64 { return (a + b + x.c>>at&1) >> 1 << at })(x)
	})
	t.ints("V_DOT4_I32_IU8", "i32=u32,u32,i32", mixedDot(8))
	t.ints("V_DOT8_I32_IU4", "i32=u32,u32,i32", mixedDot(4))
	t.ints("V_BITOP3_B#", "u#=u#,u#,u#", func(x *args) (result uint64) {
		for i := range x.result.width {
			result |= x.table >> (x.a>>i&1<<2 | x.b>>i&1<<1 | x.c>>i&1) & 1 << i
		}
		return result
	}, 16, 32)

	t.floats("V_CUBEID_F32", floats, func(x *args) float64 { face, _, _, _ := cube(x); return face })
	t.floats("V_CUBESC_F32", floats, func(x *args) float64 { _, s, _, _ := cube(x); return s })
	t.floats("V_CUBETC_F32", floats, func(x *args) float64 { _, _, t, _ := cube(x); return t })
	t.floats("V_CUBEMA_F32", floats, func(x *args) float64 { _, _, _, major := cube(x); return 2 * major })
	t.ints("V_CVT_PKNORM_I16_F32", "u32=f32,f32", func(x *args) uint64 {
		return normalized(x.x, -1, math.MaxInt16) | normalized(x.y, -1, math.MaxInt16)<<16
	})
	t.ints("V_CVT_PKNORM_U16_F32", "u32=f32,f32", func(x *args) uint64 {
		return normalized(x.x, 0, math.MaxUint16) | normalized(x.y, 0, math.MaxUint16)<<16
	})

	quads := func(f func(quad int) uint64) func(*args) uint64 {
		return func(x *args) (result uint64) {
			for quad := range 16 {
				if x.a>>(4*quad)&15 != 0 {
					result |= f(quad)
				}
			}
			return result
		}
	}
	t.ints("S_WQM_B#", "u#=u# z", quads(func(quad int) uint64 { return 15 << (4 * quad) }), 32, 64)
	t.ints("S_QUADMASK_B#", "u#=u# z", quads(func(quad int) uint64 { return 1 << quad }), 32, 64)
	t.ints("S_BITREPLICATE_B64_B32", "u64=u32", func(x *args) (result uint64) {
		for i := range 32 {
			result |= x.a >> i & 1 * 3 << (2 * i)
		}
		return result
	})
}
