package known

import (
	"math/rand/v2"
	"testing"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Whatever is claimed of a result holds for every pair of values that the inputs' bits allow, and with all of those
// known the result is too.
func TestRulesAreSoundAndExactOnConstants(t *testing.T) {
	rules := map[op.Code]func(Bits, Bits) Bits{
		op.G_SHL:  func(x, n Bits) Bits { return x.shift(n, Bits.shlBy) },
		op.G_LSHR: func(x, n Bits) Bits { return x.shift(n, Bits.lshrBy) },
		op.G_ASHR: func(x, n Bits) Bits { return x.shift(n, Bits.ashrBy) },
	}
	for code := range op.FirstTarget {
		if rule := binaryRule(code); rule != nil {
			rules[code] = rule
		}
	}
	for code, rule := range rules {
		random := rand.New(rand.NewPCG(uint64(code), 0))
		for range 3000 {
			width := []int{5, 8, 64, 70}[random.IntN(4)]
			draw := func() apint.Int { return apint.New(width, int64(random.Uint64())>>random.IntN(64)) }
			blur := func(v apint.Int) Bits {
				hidden := draw().And(draw())
				return Bits{v.Not().AndNot(hidden), v.AndNot(hidden)}
			}
			x, y := draw(), draw()
			if binaryRule(code) == nil {
				y = apint.New(width, int64(random.IntN(width)))
			}
			want, _ := constfold.Binary(code, x, y)
			if got := rule(blur(x), blur(y)); !got.Zero.And(want).IsZero() || !got.One.AndNot(want).IsZero() {
				t.Fatalf("opcode %d on %v and %v gives %v, against the claim %v", code, x, y, want, got)
			}
			if got := rule(Exactly(x), Exactly(y)); !got.IsConstant() || !got.One.Eq(want) {
				t.Fatalf("opcode %d on the constants %v and %v gives %v, not %v", code, x, y, got, want)
			}
		}
	}
}
