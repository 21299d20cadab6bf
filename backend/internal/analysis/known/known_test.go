package known

import (
	"math/rand/v2"
	"testing"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// shared is a machine with only the instructions that every target has.
type shared struct{ target.Machine }

func (shared) Desc(code op.Code) *target.Desc { return target.Shared(code) }

func TestTheWholeWalkKnowsNothingOfAnOpaqueValue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	codes := []op.Code{op.G_ADD, op.G_SUB, op.G_XOR, op.G_AND, op.G_OR, op.G_SHL, op.G_LSHR, op.G_MUL, op.G_ROTR}
	proved := 0
	for range 200 {
		f := &mir.Function{Target: shared{}, Options: &mir.Options{OptLevel: 2}}
		b := mir.At(f.NewBlock(nil), nil)
		values := []mir.Reg{b.Undef(mir.S8)}
		recent := func() mir.Reg { return values[len(values)-1-random.IntN(min(len(values), 6))] }
		for range 40 {
			switch random.IntN(6) {
			case 0:
				values = append(values, b.Constant(mir.S8, random.Int64N(12)))
			case 1:
				values = append(values, b.Copy(mir.S8, recent()))
			default:
				values = append(values, b.Op(codes[random.IntN(len(codes))], mir.S8, recent(), recent()))
			}
		}
		a := New(f, nil)
		for _, r := range values {
			if !a.opaque(r, 0) {
				continue
			}
			proved++
			a.answers = a.answers[:0]
			if k := a.bits(r, allLanes, 0); !k.IsUnknown() {
				t.Fatalf("%%%d is taken for opaque, but is %s", r.Index(), k)
			}
		}
	}
	if proved < 500 {
		t.Errorf("only %d values were found opaque", proved)
	}
}
