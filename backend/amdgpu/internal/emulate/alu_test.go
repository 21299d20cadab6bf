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
		if l := interp.LayoutOf(mir.Single); got != want && (!l.IsNaN(got) || !l.IsNaN(want)) {
			t.Fatalf("%#x / %#x = %#x, want %#x", a, b, got, want)
		}
	}
}

// These results are the examples and the edge cases of AMD's pseudocode for CDNA.
func TestAgainstPseudocode(t *testing.T) {
	for _, c := range []struct {
		name    string
		sources []uint64
		want    uint64
		carry   bool
	}{
		{"S_MAX_I32", []uint64{5, 5}, 5, true}, {"S_MIN_I32", []uint64{5, 5}, 5, false},
		{"S_ABS_I32", []uint64{0x80000000}, 0x80000000, true},
		{"S_ABSDIFF_I32", []uint64{0x80000000, 1}, 0x7fffffff, true},
		{"S_FLBIT_I32", []uint64{0xffff3333}, 16, false}, {"S_FF0_I32_B32", []uint64{0xfffeffff}, 16, false},
		{"S_WQM_B32", []uint64{0x1020}, 0xf0f0, true}, {"S_QUADMASK_B32", []uint64{0x1020}, 0xa, true},
		{"S_BITREPLICATE_B64_B32", []uint64{0x80000005}, 0xc000000000000033, false},
		{"V_FFBH_I32", []uint64{0xfffffffe}, 31, false}, {"V_LSHL_ADD_U64", []uint64{1, 9, 1}, 3, false},
		{"V_COS_F32", []uint64{0x3e800000}, 0, false}, {"V_SIN_F32", []uint64{0xff7fffff}, 0, false},
		{"V_SIN_F32", []uint64{0x80000000}, 0x80000000, false}, {"V_RSQ_F16", []uint64{0x8000}, 0xfc00, false},
		{"V_FRACT_F32", []uint64{0xffc00001}, 0xffc00001, false},
		{"V_LERP_U8", []uint64{0xff01, 0xff02, 1}, 0xff02, false}, {"V_MSAD_U8", []uint64{0x0905, 0x0007, 1}, 3, false},
		{"V_CUBEID_F32", []uint64{0x3f800000, 0xc0000000, 0}, 0x40400000, false},
		{"V_TRIG_PREOP_F64", []uint64{0x3ff0000000000000, 0}, 0x3fe45f306dc9c882, false},
	} {
		if got, carry := evaluate(c.name, false, c.sources...); got != c.want || carry != c.carry {
			t.Errorf("%s%#x = %#x, %v; want %#x, %v", c.name, c.sources, got, carry, c.want, c.carry)
		}
	}
}
