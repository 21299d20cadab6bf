package interp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func evaluate(code op.Code, mode Mode, operands ...Value) Value {
	o := &Op{Code: code, Mode: mode}
	for _, v := range operands {
		o.input(Reg{v}, Scalar(v.Width()))
	}
	o.output(make(Reg, 1), o.Src[0])
	compile(o, nil)(&Wave{Lanes: []int{0}, Exec: 1})
	return o.Out[0][0]
}

func single(x float32) Value { return Word(32, uint64(math.Float32bits(x))) }

func TestResults(t *testing.T) {
	inf, half := single(float32(math.Inf(1))), Concat(Word(8, 0x12), Junk(8))
	for _, c := range []struct {
		code     op.Code
		mode     Mode
		operands []Value
		want     string
	}{
		{op.G_ADD, Mode{}, []Value{half, Word(16, 1)}, "0x??13"},
		{op.G_AND, Mode{}, []Value{half, Word(16, 0x0fff)}, "0x0?12"},
		{op.G_AND, Mode{}, []Value{half.PoisonIf(true), Word(16, 0)}, "0x????"},
		{op.G_ADD, Mode{Flags: mir.NoSignedWrap}, []Value{Word(8, 127), Word(8, 1)}, "0x??"},
		{op.G_SHL, Mode{}, []Value{Word(8, 1), Word(8, 8)}, "0x??"},
		{op.G_SDIV, Mode{}, []Value{Word(8, 0x80), Word(8, 0xff)}, "0x??"},
		{op.G_SSUBSAT, Mode{}, []Value{Word(8, 0x80), Word(8, 1)}, "0x80"},
		{op.G_FSHL, Mode{}, []Value{Word(12, 0xabc), Word(12, 0xdef), Word(12, 16)}, "0xbcd"},
		{op.G_UMULH, Mode{}, []Value{Word(64, 1<<63), Word(64, 6)}, "0x0000000000000003"},
		{op.G_FADD, Mode{}, []Value{single(1), single(0.1)}, "0x3f8ccccd"},
		{op.G_FADD, Mode{Flags: mir.Contract}, []Value{single(1), single(0.1)}, "0x????????"},
		{op.G_FADD, Mode{Flags: mir.Contract}, []Value{single(1), single(0.5)}, "0x3fc00000"},
		{op.G_FSUB, Mode{}, []Value{inf, inf}, "0x?f??????"},
		{op.G_FADD, Mode{}, []Value{Word(32, 1), Word(32, 1)}, "0x00000002"},
		{op.G_FADD, Mode{FlushSingle: true}, []Value{Word(32, 1), Word(32, 1)}, "0x????????"},
		{op.G_FMINNUM, Mode{}, []Value{Word(32, 0), Word(32, 1<<31)}, "0x?0000000"},
		{op.G_FDIV, Mode{Flags: mir.ApproxFunc}, []Value{single(1), single(3)}, "0x3eaaaaa?"},
	} {
		if got := evaluate(c.code, c.mode, c.operands...).String(); got != c.want {
			t.Errorf("operation %d with %+v on %v = %s, want %s", c.code, c.mode, c.operands, got, c.want)
		}
	}
}

// Whatever state the marked bits of the operands take, the result must be one that the marks allow.
func TestMarksCoverEveryChoice(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	codes := []op.Code{
		op.G_ADD, op.G_SUB, op.G_MUL, op.G_AND, op.G_OR, op.G_XOR, op.G_ROTL, op.G_SMAX, op.G_FADD, op.G_FMUL,
		op.G_FDIV, op.G_FMINNUM,
	}
	fixed := 0
	for range 20000 {
		var open, chosen [2]Value
		for i := range open {
			marks := apint.Unsigned(16, 1<<random.IntN(6)-1|random.Uint64N(2)*random.Uint64N(2)<<15)
			open[i] = Value{Bits: apint.Unsigned(16, random.Uint64()), Undef: marks}
			chosen[i] = Known(open[i].Bits.Xor(marks.And(apint.Unsigned(16, random.Uint64()))))
		}
		code := codes[random.IntN(len(codes))]
		allowed, got := evaluate(code, Mode{}, open[:]...), evaluate(code, Mode{}, chosen[:]...)
		if !allowed.Allows(got) {
			t.Fatalf("operation %d on %v allows %v, but gives %v on %v", code, open, allowed, got, chosen)
		}
		if !allowed.Undef.IsOnes() {
			fixed++
		}
	}
	if fixed < 10000 {
		t.Errorf("only %d results have a defined bit", fixed)
	}
}

func TestFMARoundsOnce(t *testing.T) {
	// The product lies on a tie of single precision, and the addend is too small for a double to keep.
	a, b := 1+0x1p-12, 1+0x1p-12
	for _, c := range []float64{0x1p-80, -0x1p-80, 0} {
		exact := new(big.Float).SetPrec(200).Mul(big.NewFloat(a), big.NewFloat(b))
		want, _ := exact.Add(exact, big.NewFloat(c)).Float32()
		if got := float32(FMA(mir.Single, a, b, c)); got != want {
			t.Errorf("with %g: got %x, want %x", c, got, want)
		}
	}
}
