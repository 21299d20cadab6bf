package apint

import (
	"math/rand/v2"
	"testing"
)

// Computing at 130 bits and truncating must agree with computing in a machine word.
func TestWideAgreesWithNarrow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		width := 1 + random.IntN(64)
		x := New(width, int64(random.Uint64()))
		y := New(width, int64(random.Uint64())|1)
		n := random.IntN(width)
		zx := x.ZExt(130)
		zy := y.ZExt(130)
		sx := x.SExt(130)
		sy := y.SExt(130)
		for name, pair := range map[string][2]Int{
			"add": {x.Add(y), zx.Add(zy)}, "sub": {x.Sub(y), zx.Sub(zy)}, "mul": {x.Mul(y), sx.Mul(sy)},
			"udiv": {x.UDiv(y), zx.UDiv(zy)}, "srem": {x.SRem(y), sx.SRem(sy)}, "xor": {x.Xor(y), sx.Xor(zy)},
			"shl": {x.Shl(n), zx.Shl(n)}, "ashr": {x.AShr(n), sx.AShr(n)}, "lshr": {x.LShr(n), zx.LShr(n)},
		} {
			if !pair[0].Eq(pair[1].ZExt(width)) {
				t.Fatalf("%s of %v and %v at %d bits: %v against %v", name, x, y, width, pair[0], pair[1])
			}
		}
		if x.SLess(y) != (x.Int64() < y.Int64()) || sx.SLess(sy) != x.SLess(y) ||
			sx.SignBits() != x.SignBits()+130-width {
			t.Fatalf("the signs of %v and %v are misread", x, y)
		}
	}
}
