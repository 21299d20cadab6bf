package mir

import "github.com/litrun/litrun/backend/internal/decimal"

// Type is a low-level type: a scalar or a pointer of some width, or a vector of those. Zero is "no type".
type Type uint64

const (
	lanesShift = 20
	spaceShift = 37
	pointerBit = Type(1) << 36
	lanesMask  = Type(MaxLanes) << lanesShift

	// MaxScalarBits, MaxLanes and MaxAddrSpace are the limits of a Type.
	MaxScalarBits = 1<<lanesShift - 1
	MaxLanes      = 1<<16 - 1
	MaxAddrSpace  = 1<<24 - 1
)

// The types that rules name most often.
const (
	S1   Type = 1
	S8   Type = 8
	S16  Type = 16
	S32  Type = 32
	S64  Type = 64
	S96  Type = 96
	S128 Type = 128
	S256 Type = 256
	S512 Type = 512

	V2S16 = 2<<lanesShift | S16
	V3S16 = 3<<lanesShift | S16
	V4S16 = 4<<lanesShift | S16
	V2S32 = 2<<lanesShift | S32
	V3S32 = 3<<lanesShift | S32
	V4S32 = 4<<lanesShift | S32
	V2S64 = 2<<lanesShift | S64
)

// Scalar gives sN.
func Scalar(bits int) Type { return Type(bits) & MaxScalarBits }

// Pointer gives pN, a pointer of the given width.
func Pointer(addrSpace, bits int) Type {
	return Type(addrSpace)<<spaceShift | pointerBit | Scalar(bits)
}

// Vector gives <lanes x elem>, or elem itself for one lane.
func Vector(lanes int, elem Type) Type {
	if lanes == 1 {
		return elem.Elem()
	}
	return elem.Elem() | Type(lanes)<<lanesShift&lanesMask
}

// IsValid reports whether t is a type at all.
func (t Type) IsValid() bool { return t != 0 }

// IsScalar reports whether t is sN.
func (t Type) IsScalar() bool { return t != 0 && t <= MaxScalarBits }

// IsVector reports whether t is a vector.
func (t Type) IsVector() bool { return t&lanesMask != 0 }

// IsPointer reports whether t is a pointer; a vector of pointers is not.
func (t Type) IsPointer() bool { return t&(pointerBit|lanesMask) == pointerBit }

// HasPointers reports whether t is a pointer or a vector of them.
func (t Type) HasPointers() bool { return t&pointerBit != 0 }

// Elem gives a vector's element, and any other type itself.
func (t Type) Elem() Type { return t &^ lanesMask }

// Lanes counts a vector's elements; any other type has one.
func (t Type) Lanes() int { return max(int(t&lanesMask>>lanesShift), 1) }

// ElemBits is the width of Elem.
func (t Type) ElemBits() int { return int(t & MaxScalarBits) }

// Bits is the whole width.
func (t Type) Bits() int { return t.ElemBits() * t.Lanes() }

// Bytes is the whole width, rounded up to bytes.
func (t Type) Bytes() int { return (t.Bits() + 7) / 8 }

// AddrSpace is the address space of a pointer or a vector of pointers.
func (t Type) AddrSpace() int { return int(t >> spaceShift) }

// WithElem keeps the shape and changes the element.
func (t Type) WithElem(elem Type) Type { return t&lanesMask | elem.Elem() }

// WithLanes keeps the element and changes the shape.
func (t Type) WithLanes(lanes int) Type { return Vector(lanes, t) }

// Append adds the type as MIR spells it.
func (t Type) Append(b []byte) []byte {
	switch {
	case t == 0:
		return append(b, "LLT_invalid"...)
	case t.IsVector():
		b = decimal.Append(append(b, '<'), int64(t.Lanes()))
		return append(t.Elem().Append(append(b, " x "...)), '>')
	case t.IsPointer():
		return decimal.Append(append(b, 'p'), int64(t.AddrSpace()))
	}
	return decimal.Append(append(b, 's'), int64(t))
}

func (t Type) String() string { return string(t.Append(nil)) }
