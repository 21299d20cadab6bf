package emulate

import (
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

// kind is how an operation reads a source or writes its result: 'u', 'i' or 'f', and a width.
type kind struct {
	letter byte
	width  int
}

func (k kind) isFloat() bool           { return k.letter == 'f' }
func (k kind) format() mir.FloatFormat { return mir.FloatOf(k.width) }
func (k kind) mask() uint64            { return 1<<k.width - 1 }

// args are the sources of an operation for one lane.
type args struct {
	*operation
	mode floatMode
	// a, b and c are the bits, extended as their kinds say; x, y and z the values of floats.
	a, b, c uint64
	x, y, z float64
	// carry is the lane's bit of the mask operand, or SCC, going in and coming out.
	carry bool
	clamp bool
	lane  int
	// table is the truth table of v_bitop3, or has a bit for each factor of a mixed dot product that is signed.
	table uint64
}

// operation is what an ALU instruction computes for one lane, whatever its encoding.
type operation struct {
	result  kind
	sources []kind
	// An integer operation gives its exact result if that fits 64 bits, so that a clamp can saturate it.
	integer func(*args) uint64
	// A float operation gives a value that rounds to its result.
	float func(*args) float64
	// The options: it reads the carry, it writes the carry, it sets SCC if the result is not zero, it never has
	// denormals.
	carryIn, carryOut, testsResult, flushes bool
}

// operations maps names to their meanings.
type operations map[string]*operation

// define adds an operation under some names. The shape is "result=source,source options", and "#" in it and in the
// names stands for each of the widths. The options are K and k for a carry in and out, z for testsResult and d for
// flushes.
func (t operations) define(names, shape string, o operation, widths ...int) {
	if len(widths) == 0 {
		widths = []int{32}
	}
	for _, width := range widths {
		fill := strings.NewReplacer("#", strconv.Itoa(width))
		signature, options, _ := strings.Cut(fill.Replace(shape), " ")
		defined := o
		for i, word := range strings.Split(strings.Replace(signature, "=", ",", 1), ",") {
			var k kind
			if word != "" {
				k.letter = word[0]
				k.width, _ = strconv.Atoi(word[1:])
			}
			if i == 0 {
				defined.result = k
			} else {
				defined.sources = append(defined.sources, k)
			}
		}
		has := func(option string) bool { return strings.Contains(options, option) }
		defined.carryIn, defined.carryOut, defined.testsResult, defined.flushes = has("K"), has("k"), has("z"), has("d")
		for name := range strings.FieldsSeq(fill.Replace(names)) {
			t[name] = &defined
		}
	}
}

func (t operations) ints(names, shape string, f func(*args) uint64, widths ...int) {
	t.define(names, shape, operation{integer: f}, widths...)
}

func (t operations) floats(names, shape string, f func(*args) float64, widths ...int) {
	t.define(names, shape, operation{float: f}, widths...)
}

var alu = sync.OnceValue(func() operations {
	t := operations{}
	t.addArithmetic()
	t.addBitwise()
	t.addComparisons()
	t.addFloats()
	t.addConversions()
	t.addMedia()
	return t
})

// operationOf gives what an instruction computes for a lane, or for half of one if it is packed. It is nil for an
// instruction that the table lacks.
func operationOf(in *instr) *operation {
	if rest, packed := strings.CutPrefix(in.name, "V_PK_"); packed && rest != "MOV_B32" {
		return alu()["V_"+rest]
	}
	return alu()[in.name]
}

func (mode floatMode) keeps(k kind, output bool) bool {
	bit := 0
	if k.width != 32 {
		bit = 2
	}
	if output {
		bit++
	}
	return mode.denormals>>bit&1 != 0
}

func flushed(v uint64, k kind) uint64 {
	if l := interp.LayoutOf(k.format()); l.IsDenormal(v) {
		return v & l.Sign
	}
	return v
}

func signExtend(v uint64, width int) uint64 { return uint64(int64(v<<(64-width)) >> (64 - width)) }

// set fills in source i.
func (x *args) set(i int, v uint64) {
	k, f := x.sources[i], 0.0
	switch v &= k.mask(); {
	case k.letter == 'i':
		v = signExtend(v, k.width)
	case k.isFloat() && (x.flushes || !x.mode.keeps(k, false)):
		f = k.format().Decode(flushed(v, k))
	case k.isFloat():
		f = k.format().Decode(v)
	}
	switch i {
	case 0:
		x.a, x.x = v, f
	case 1:
		x.b, x.y = v, f
	default:
		x.c, x.z = v, f
	}
}

// encode rounds a float result.
func (x *args) encode(k kind, f float64) uint64 {
	v := interp.Round(k.format(), f)
	if x.flushes || !x.mode.keeps(k, true) {
		return flushed(v, k)
	}
	return v
}

// clampFloat limits f to the unit interval.
func (mode floatMode) clampFloat(f float64) float64 {
	if f != f && mode.dx10Clamp {
		return 0
	}
	return max(min(f, 1), 0)
}

// propagateNaN gives the first source that is a NaN, made quiet, or else the default one.
func (x *args) propagateNaN() uint64 {
	l := interp.LayoutOf(x.result.format())
	for i, v := range [...]uint64{x.a, x.b, x.c} {
		if i < len(x.sources) && x.sources[i] == x.result && l.IsNaN(v) {
			return v | l.Quiet
		}
	}
	return l.Inf | l.Quiet
}

// compute gives the result after the output modifier and the clamp.
func (x *args) compute(scale float64) uint64 {
	k := x.result
	if x.float != nil {
		if x.mode.rounding != 0 {
			interp.Halt(interp.Unsupported, "arithmetic that does not round to nearest")
		}
		f := x.float(x)
		// The output modifier does nothing in IEEE mode, or where results may be denormal.
		if scale != 0 && !x.mode.ieee && !x.mode.keeps(k, true) {
			f = k.format().Decode(x.encode(k, f)) * scale
		}
		if x.clamp {
			f = x.mode.clampFloat(f)
		}
		if f != f {
			return x.propagateNaN()
		}
		return x.encode(k, f)
	}
	v := x.integer(x)
	if x.testsResult {
		x.carry = v&k.mask() != 0
	}
	switch {
	case x.clamp && k.letter == 'u' && k.width < 64:
		v = uint64(max(min(int64(v), int64(k.mask())), 0))
	case x.clamp && k.letter == 'i' && k.width < 64:
		v = uint64(max(min(int64(v), int64(k.mask()>>1)), -int64(k.mask()>>1)-1))
	}
	return v & k.mask()
}
