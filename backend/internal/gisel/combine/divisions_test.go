package combine

import (
	"testing"

	"github.com/litrun/litrun/backend/internal/apint"
)

func TestUnsignedMagicDividesEveryByte(t *testing.T) {
	for d := 2; d < 256; d++ {
		divisor := apint.New(8, int64(d))
		for zeros := range divisor.LeadingZeros() + 1 {
			m := unsignedMagic(divisor, zeros)
			for x := range 256 >> zeros {
				q := x >> m.before * int(m.factor.Uint64()) >> 8
				if m.adds {
					q += (x - q) >> 1
				}
				if q >>= m.after; q != x/d {
					t.Fatalf("%d / %d gives %d with %+v", x, d, q, m)
				}
			}
		}
	}
}

func TestUnionOfSpans(t *testing.T) {
	const width, values = 4, 16
	members := func(s span) (set uint) {
		for v := s.first; ; v = v.Plus(1) {
			set |= 1 << v.Uint64()
			if v.Eq(s.last) {
				return set
			}
		}
	}
	isSpan := map[uint]bool{}
	var spans []span
	for n := range int64(values * values) {
		if s := (span{apint.New(width, n/values), apint.New(width, n%values)}); !s.size().IsOnes() {
			spans, isSpan[members(s)] = append(spans, s), true
		}
	}
	for _, a := range spans {
		for _, b := range spans {
			want := members(a) | members(b)
			if got, ok := union(a, b); ok != isSpan[want] || ok && members(got) != want {
				t.Fatalf("the union of %v and %v is %v, %v", a, b, got, ok)
			}
		}
	}
}
