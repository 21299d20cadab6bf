package interp

import (
	"math"
	"math/rand/v2"

	"github.com/litrun/litrun/backend/internal/mir"
)

// style is the sort of values that a round draws.
type style uint8

const (
	edges style = iota
	// small keeps shifts and indices in range, loops short and float arithmetic exact.
	small
	tiny
	random
	mixed
)

// rounds is the schedule: a style, and the width of the floats that untyped values are drawn as, if any.
var rounds = [...]struct {
	style style
	float int
}{
	{edges, 0}, {edges, 32}, {small, 0}, {small, 32}, {tiny, 0}, {small, 16}, {random, 0}, {random, 32},
	{mixed, 0}, {edges, 16}, {mixed, 0}, {tiny, 32}, {small, 0}, {random, 16}, {mixed, 0}, {tiny, 16},
	{edges, 0}, {tiny, 0}, {random, 0}, {mixed, 32}, {mixed, 0}, {small, 0}, {random, 0}, {mixed, 0},
}

// Rounds is the number of rounds after which the sorts of inputs repeat.
const Rounds = len(rounds)

// Inputs draws the values of one round: edge values in the first ones, then others.
type Inputs struct {
	*rand.Rand
	// Seed decides the contents of the memory and the registers that nothing was drawn for.
	Seed  uint64
	world World
	style style
	float int
	// Alignment, unless it is zero, divides the integers.
	Alignment uint64
	// eighths, unless it is zero, is how much of their width integers fill, whatever the style.
	eighths int
	// recent lets operands be equal now and then.
	recent uint64
	// favourite is what so many integers in four are.
	favourite uint64
	favour    int
}

// NewInputs starts a round.
func NewInputs(world World, seed uint64, round int) *Inputs {
	r := rounds[round%Rounds]
	seed = Hash(uint64(round), 1+seed)
	return &Inputs{
		Rand: rand.New(rand.NewPCG(seed, uint64(round))), Seed: seed, world: world, style: r.style, float: r.float,
	}
}

// Tame makes the round's values short, so that loops end, indices stay in range and float arithmetic is exact.
func (in *Inputs) Tame(tiniest bool) {
	in.style, in.float = small, 0
	if tiniest {
		in.style = tiny
	}
}

// Favour makes so many in four of the round's integers a constant. No style is likely to meet what a program compares
// with.
func (in *Inputs) Favour(constant uint64, quarters int) { in.favourite, in.favour = constant, quarters }

// Align makes the round's integers fit for offsets in bytes.
func (in *Inputs) Align() { in.Alignment = 256 }

// Widen lets the integers that are drawn from now on fill their types, or so much of them that sums do not overflow.
func (in *Inputs) Widen(fully bool) {
	in.eighths = 5
	if fully {
		in.eighths = 8
	}
}

// Hash mixes two numbers into one that looks random.
func Hash(a, b uint64) uint64 {
	x := (a ^ 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29 + b) * 0x94d049bb133111eb
	x = (x ^ x>>32) * 0xbf58476d1ce4e5b9
	return x ^ x>>31
}

// Draw gives a value of the type.
func (in *Inputs) Draw(t Type) Value {
	if t.Kind == Untyped && t.Bits > 64 && t.Bits%32 == 0 && in.float != 0 {
		t = Type{Count: t.Size() / 32, Bits: 32}
	}
	if t.Count == 1 {
		return in.element(t)
	}
	parts := make([]Value, t.Count)
	for i := range parts {
		parts[i] = in.element(t)
	}
	return Concat(parts...)
}

// DrawReg gives a register a value per lane, or one for all.
func (in *Inputs) DrawReg(r Reg, t Type, uniform bool) {
	r.Fill(in.Draw(t))
	for i := 1; i < len(r) && !uniform; i++ {
		r[i] = in.Draw(t)
	}
}

func (in *Inputs) element(t Type) Value {
	s := in.style
	if s == mixed {
		s = style(in.IntN(int(mixed)))
	}
	if in.eighths != 0 && t.Kind == Integer && t.Bits <= 64 {
		return Word(t.Bits, uint64(int64(in.Uint64())>>(64-max(t.Bits*in.eighths/8, 1))))
	}
	if in.favour != 0 && t.Kind == Integer && t.Bits <= 64 && in.IntN(4) < in.favour {
		return Word(t.Bits, in.favourite)
	}
	floatSized := t.Bits == 16 || t.Bits == 32 || t.Bits == 64
	switch {
	case t.Kind == Pointer:
		return in.world.Pointer(in, t)
	case t.Kind == BFloat:
		return Word(16, in.floatBits(mir.BFloat, s))
	case t.Kind == Untyped && t.Bits == 32 && in.float == 16:
		return Word(32, in.floatBits(mir.Half, s)<<16|in.floatBits(mir.Half, s))
	case floatSized && (t.Kind == Float || t.Kind == Untyped && in.float != 0):
		return Word(t.Bits, in.floatBits(mir.FloatOf(t.Bits), s))
	case t.Bits >= 32 && t.Bits <= 64 && in.Alignment != 0:
		return Word(t.Bits, in.integer(t.Bits, s)*in.Alignment)
	case t.Bits <= 64:
		return Word(t.Bits, in.integer(t.Bits, s))
	case s == small || s == tiny:
		return Word(t.Bits, in.integer(t.Bits, s))
	}
	return Concat(Word(64, in.integer(64, s)), in.element(Type{Kind: Integer, Count: 1, Bits: t.Bits - 64}))
}

func (in *Inputs) integer(width int, s style) uint64 {
	switch {
	case s == tiny:
		return in.Uint64N(4)
	case s == small:
		return in.Uint64N(uint64(max(min(width, 16<<in.IntN(4)), 2)))
	case in.IntN(8) == 0:
	case s == edges:
		top, bit := uint64(1)<<(width-1), uint64(1)<<in.IntN(width)
		choices := [...]uint64{
			0, 1, math.MaxUint64, top, top - 1, math.MaxUint64 - 1, bit, bit - 1, -bit, uint64(width), 0xffffffff,
		}
		in.recent = choices[in.IntN(len(choices))]
	case in.IntN(3) == 0:
		in.recent = uint64(int64(in.Uint64()) >> (64 - width + in.IntN(width)))
	default:
		in.recent = in.Uint64()
	}
	return in.recent
}

func (in *Inputs) floatBits(f mir.FloatFormat, s style) uint64 {
	l := LayoutOf(f)
	sign := l.Sign * in.Uint64N(2)
	switch {
	case s == tiny:
		return f.Encode(float64(in.IntN(9)-2) / 2)
	case s == small:
		return sign | f.Encode(float64(1+in.IntN(9)))
	case f == mir.Double && in.IntN(3) == 0:
		return sign | in.nearTie(f)
	case s == edges:
		one := f.Encode(1)
		choices := [...]uint64{
			0, 0, one, one - 1, f.Encode(0.5), f.Encode(2.5), l.Inf, l.Inf | l.Quiet, l.Inf - 1, 1, l.Quiet,
			2 * l.Quiet,
		}
		return sign | choices[in.IntN(len(choices))]
	case in.IntN(4) == 0:
		return sign | in.Uint64N(l.Inf)
	case in.IntN(3) == 0 && f == mir.Single:
		return sign | in.nearTie(f)
	}
	return sign | f.Encode(math.Ldexp(1+in.Float64(), in.IntN(12)-5))
}

// nearTie gives a number at or next to the midpoint of two neighbours in a narrower format, or of two integers.
// Rounding it twice, or in the wrong direction, shows.
func (in *Inputs) nearTie(f mir.FloatFormat) uint64 {
	// The fraction bits of a half, a bfloat, a small integer and a float.
	choices := []int{10, 10, 7, 3}
	if f == mir.Double {
		choices = append(choices, 23, 23)
	}
	kept := choices[in.IntN(len(choices))]
	midpoint := math.Ldexp(float64(1<<kept+in.IntN(1<<kept))+0.5, 3-kept)
	return f.Encode(midpoint) + in.Uint64N(3) - 1
}
