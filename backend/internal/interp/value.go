// Package interp executes LLVM IR and generic MIR on the waves of a launch, so that two programs can be compared.
//
// Every bit of a value has a concrete state and a mark that says whether the program's meaning fixes it. The program
// before a compilation is read for its marks: they say which results are allowed. The program after it is read for
// its concrete bits, which hold junk wherever the marks are set. Floating-point latitude is expressed in the same
// marks, so it survives casts, registers and memory: see [FloatRule].
package interp

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/internal/apint"
)

// Kind is what a type says about the use of its bits.
type Kind uint8

// The kinds. MIR's scalars are Untyped: they may hold integers or floats.
const (
	Untyped Kind = iota
	Integer
	Float
	BFloat
	Pointer
)

// Type is Count elements of Bits each.
type Type struct {
	Kind        Kind
	Count, Bits int
	// Space is a pointer's address space.
	Space int
}

// Scalar is the untyped type of the width.
func Scalar(bits int) Type { return Type{Count: 1, Bits: bits} }

// Size is the width of the whole type.
func (t Type) Size() int { return t.Count * t.Bits }

// Value is what one lane holds in a register. A vector's first element is in the low bits.
type Value struct {
	Bits apint.Int
	// Undef marks the bits that may have any state.
	Undef apint.Int
	// Poison makes an operation on any marked bit undefined as a whole.
	Poison bool
}

// Known is a value without undefined bits.
func Known(x apint.Int) Value { return Value{Bits: x, Undef: apint.New(x.Bits(), 0)} }

// Word is a known value of the width.
func Word(width int, x uint64) Value { return Known(apint.Unsigned(width, x)) }

// Bool is a known bit.
func Bool(b bool) Value {
	if b {
		return Word(1, 1)
	}
	return Word(1, 0)
}

// Junk is an undefined value. Its concrete bits are a pattern that a correct result is unlikely to have.
func Junk(width int) Value {
	const pattern = 0xb7e151628aed2a6b
	x := apint.Unsigned(min(width, 64), pattern)
	if width > 64 {
		x = x.Repeat((width + 63) &^ 63).ZExt(width)
	}
	return Value{Bits: x, Undef: apint.Ones(width)}
}

// Width is the number of bits.
func (v Value) Width() int { return v.Bits.Bits() }

// Defined reports whether no bit is marked.
func (v Value) Defined() bool { return v.Undef.IsZero() }

// Uint is the low 64 concrete bits.
func (v Value) Uint() uint64 { return v.Bits.Uint64() }

// Unless marks all of v if loose is set.
func (v Value) Unless(loose bool) Value {
	if loose {
		v.Undef = apint.Ones(v.Width())
	}
	return v
}

// PoisonIf makes v poison if broken is set.
func (v Value) PoisonIf(broken bool) Value {
	v = v.Unless(broken)
	v.Poison = v.Poison || broken
	return v
}

// Slice is the width bits from offset.
func (v Value) Slice(offset, width int) Value {
	if offset == 0 && width == v.Width() {
		return v
	}
	if v.Defined() {
		return Known(v.Bits.Extract(width, offset))
	}
	undef := v.Undef.Extract(width, offset)
	return Value{v.Bits.Extract(width, offset), undef, v.Poison && !undef.IsZero()}
}

// Resize cuts v, or extends it with junk.
func (v Value) Resize(width int) Value {
	if width <= v.Width() {
		return v.Slice(0, width)
	}
	return Concat(v, Junk(width-v.Width()))
}

// Extend cuts v, or extends it with zeros or its sign.
func (v Value) Extend(width int, signed bool) Value {
	if signed {
		return Value{v.Bits.SExt(width), v.Undef.SExt(width), v.Poison}
	}
	return Value{v.Bits.ZExt(width), v.Undef.ZExt(width), v.Poison}
}

// Insert replaces the bits from offset.
func (v Value) Insert(offset int, part Value) Value {
	parts := make([]Value, 0, 3)
	if offset > 0 {
		parts = append(parts, v.Slice(0, offset))
	}
	parts = append(parts, part)
	if end := offset + part.Width(); end < v.Width() {
		parts = append(parts, v.Slice(end, v.Width()-end))
	}
	return Concat(parts...)
}

// Concat joins values, the first in the low bits.
func Concat(parts ...Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	width, poison := 0, false
	for i := range parts {
		width, poison = width+parts[i].Width(), poison || parts[i].Poison
	}
	bits, undef := newBitString(width), newBitString(width)
	at := 0
	for i := range parts {
		bits.put(at, parts[i].Bits)
		undef.put(at, parts[i].Undef)
		at += parts[i].Width()
	}
	return Value{bits.done(), undef.done(), poison}
}

// Allows reports whether got has the bits that v fixes.
func (v Value) Allows(got Value) bool { return v.Bits.Xor(got.Bits).AndNot(v.Undef).IsZero() }

// String spells the value in hexadecimal, with "?" for a digit that has an undefined bit.
func (v Value) String() string {
	digits := (v.Width() + 3) / 4
	text, marks := []byte(fmt.Sprintf("%0*x", digits, v.Bits.Big())), fmt.Sprintf("%0*x", digits, v.Undef.Big())
	for i := range text {
		if marks[i] != '0' {
			text[i] = '?'
		}
	}
	return "0x" + string(text)
}

// Spell is String, element by element for a vector.
func (v Value) Spell(t Type) string {
	if t.Count <= 1 || t.Size() != v.Width() {
		return v.String()
	}
	parts := make([]string, t.Count)
	for i := range parts {
		parts[i] = v.Slice(i*t.Bits, t.Bits).String()
	}
	return "<" + strings.Join(parts, ", ") + ">"
}
