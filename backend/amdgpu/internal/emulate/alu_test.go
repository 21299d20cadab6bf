package emulate

import (
	"math/rand/v2"
	"testing"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

func evaluate(name string, carry bool, sources ...uint64) (uint64, bool) {
	x := &args{operation: alu()[name], mode: floatMode{denormals: 15}, carry: carry}
	for i, v := range sources {
		x.set(i, v)
	}
	return x.compute(0), x.carry
}

// The hardware's steps of a division must give the correctly rounded quotient over the whole range.
func TestDivisionSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	step := func(name string, sources ...uint64) uint64 { v, _ := evaluate(name, false, sources...); return v }
	const one, sign = 0x3f800000, 1 << 31
	for range 20000 {
		a, b := uint64(random.Uint32()), uint64(random.Uint32())
		d := step("V_DIV_SCALE_F32", b, b, a)
		n, scaled := evaluate("V_DIV_SCALE_F32", false, a, b, a)
		r := step("V_RCP_F32", d)
		r = step("V_FMA_F32", step("V_FMA_F32", d^sign, r, one), r, r)
		q := step("V_MUL_F32", n, r)
		q = step("V_FMA_F32", step("V_FMA_F32", d^sign, q, n), r, q)
		q, _ = evaluate("V_DIV_FMAS_F32", scaled, step("V_FMA_F32", d^sign, q, n), r, q)
		got, want := step("V_DIV_FIXUP_F32", q, b, a),
			interp.Round(mir.Single, mir.Single.Decode(a)/mir.Single.Decode(b))
		if l := interp.LayoutOf(mir.Single); got != want && !(l.IsNaN(got) && l.IsNaN(want)) {
			t.Fatalf("%#x / %#x = %#x, want %#x", a, b, got, want)
		}
	}
}
