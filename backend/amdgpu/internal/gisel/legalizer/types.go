package legalizer

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
)

var (
	flatPtr, globalPtr, constantPtr = mir.Pointer(addrspace.Flat, 64), mir.Pointer(addrspace.Global, 64),
		mir.Pointer(addrspace.Constant, 64)
	localPtr, regionPtr, privatePtr = mir.Pointer(addrspace.Local, 32), mir.Pointer(addrspace.Region, 32),
		mir.Pointer(addrspace.Private, 32)
	constant32Ptr, resourcePtr     = mir.Pointer(addrspace.Constant32, 32), mir.Pointer(addrspace.BufferResource, 128)
	fatBufferPtr, stridedBufferPtr = mir.Pointer(addrspace.BufferFat, 160), mir.Pointer(addrspace.BufferStrided, 192)
)

// maxBits is the width of the widest register tuple.
const maxBits, widest = 1024, mir.Type(1024)

// isTupleWidth reports whether there is a register class of the width.
func isTupleWidth(bits int) bool {
	return bits == 16 || bits%32 == 0 && bits <= 384 || bits == 512 || bits == maxBits
}

func (g gcn) fillsRegisters(bits int) bool {
	return (bits%32 == 0 || bits == 16 && g.RealTrue16()) && bits <= maxBits
}

// isRegister reports whether t fills whole registers, with no element across a boundary that matters.
func (g gcn) isRegister(t mir.Type) bool {
	switch elem := t.ElemBits(); {
	case !g.fillsRegisters(t.Bits()):
		return false
	case t.IsVector():
		return elem == 16 || elem == 32 || elem == 64 || elem == 128 || elem == 256
	}
	return true
}

// lacksClass reports whether t fills registers, but a number of them that no class has.
func (g gcn) lacksClass(t mir.Type) bool { return g.isRegister(t) && !isTupleWidth(t.Bits()) }

// isClassType reports whether t is one of the types that selection has a register class for.
func (g gcn) isClassType(t mir.Type) bool {
	switch n := t.Lanes(); {
	case n == 1:
		return g.fillsRegisters(t.Bits()) && (t.Bits() <= 256 || t.Bits() == 512 || t.Bits() == maxBits)
	case t.ElemBits() == 16:
		return n%2 == 0 && n <= 12 || n == 16
	case t.ElemBits() == 32:
		return isTupleWidth(t.Bits())
	case t.ElemBits() == 64:
		return n <= 8 || n == 16
	default:
		return t.ElemBits() == 128 && (n == 2 || n == 4)
	}
}

func isResource(t mir.Type) bool { return t.HasPointers() && t.AddrSpace() == addrspace.BufferResource }

func isSmallOddVector(t mir.Type) bool {
	return t.IsVector() && t.Lanes()%2 != 0 && t.ElemBits() > 1 && t.ElemBits() < 32 && t.Bits()%32 != 0
}

func isLongVector16(t mir.Type) bool { return t.ElemBits() == 16 && t.Lanes() > 2 }

func isTinyVector(t mir.Type) bool { return t.IsVector() && t.Bits() < 32 }

func isWideVector(t mir.Type) bool { return t.IsVector() && t.Bits() > 64 }

func oneMoreLane(t mir.Type) mir.Type { return t.WithLanes(t.Lanes() + 1) }

// about64Bits is the piece that splits t into the fewest parts of at most 64 bits.
func about64Bits(t mir.Type) mir.Type { return t.WithLanes(max((t.Lanes()+1)/((t.Bits()+63)/64), 1)) }

func padTo32Bits(t mir.Type) mir.Type {
	return t.WithLanes((legalize.AlignUp(t.Bits(), 32) + t.ElemBits() - 1) / t.ElemBits())
}

func padToClass(t mir.Type) mir.Type {
	for t.Bits() < maxBits && !isTupleWidth(t.Bits()) {
		t = oneMoreLane(t)
	}
	return t
}

// asDwords is the type of t's width that registers hold most naturally.
func asDwords(t mir.Type) mir.Type {
	if t.Bits() <= 32 {
		return mir.Scalar(t.Bits())
	}
	return mir.Vector(t.Bits()/32, s32)
}

// padOdd gives a small vector of odd length one more lane.
func padOdd(i int) rules { return rules{}.If(on(i, isSmallOddVector), more, i, from(i, oneMoreLane)) }

// anyOf holds if the first type is one of the firsts and the second one of the seconds.
func anyOf(firsts, seconds []mir.Type) legalize.Predicate {
	return func(q *query) bool {
		return slices.Contains(firsts, q.Types[0]) && slices.Contains(seconds, q.Types[1])
	}
}

func types(ts ...mir.Type) []mir.Type { return ts }
