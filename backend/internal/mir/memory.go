package mir

import "github.com/litrun/litrun/backend/internal/ir"

// MemFlags say what kind of access a memory operand is.
type MemFlags uint16

// The flags of a memory operand.
const (
	MemLoad MemFlags = 1 << iota
	MemStore
	MemVolatile
	MemNonTemporal
	MemDereferenceable
	MemInvariant
	// MemTarget is the first of target.Names.MemFlags; flag i is MemTarget << i.
	MemTarget
)

// Area is memory that has no value in the IR.
type Area uint8

// The areas.
const (
	NoArea Area = iota
	AreaStack
	AreaGOT
	AreaJumpTable
	AreaConstantPool
	// AreaFrame is the stack object with the frame index Place.Index.
	AreaFrame
	// AreaCustom is entry Place.Index of target.Names.CustomMemory.
	AreaCustom
)

// Place says where an access goes, as far as that is known.
type Place struct {
	// Value is the IR's pointer, or nil.
	Value     ir.Value
	Area      Area
	Index     int
	Offset    int64
	AddrSpace int
}

// IsKnown reports whether the place has a base.
func (p *Place) IsKnown() bool { return p.Value != nil || p.Area != NoArea }

// MemOperand describes one access to memory. Instructions share them, so copy one before changing it.
type MemOperand struct {
	Place
	Flags MemFlags
	// Type is zero if the size is unknown.
	Type Type
	// BaseAlign is the alignment, in bytes, of the address without Offset.
	BaseAlign int
	// SyncScope is empty for the whole system.
	SyncScope                 string
	Ordering, FailureOrdering ir.Ordering
	Aliasing
	Range *ir.MDNode
}

// Aliasing is the metadata that tells accesses apart.
type Aliasing struct {
	TBAA, Scope, NoAlias, NoAliasAddrSpace *ir.MDNode
}

// Is reports whether the access has any of the flags.
func (m *MemOperand) Is(flags MemFlags) bool { return m.Flags&flags != 0 }

// Align is the alignment of the access, in bytes.
func (m *MemOperand) Align() int { return CommonAlign(m.BaseAlign, m.Offset) }

// CommonAlign gives the alignment that is left at an offset from an aligned address.
func CommonAlign(align int, offset int64) int {
	both := int64(align) | offset
	return int(both & -both)
}

// IsAtomic reports whether the access has an ordering.
func (m *MemOperand) IsAtomic() bool { return m.Ordering != ir.NotAtomic }

// IsUnordered reports whether the access may move past others that it does not alias.
func (m *MemOperand) IsUnordered() bool { return m.Ordering <= ir.Unordered && !m.Is(MemVolatile) }

// Part describes an access of type t at an offset into this one. The range of values no longer applies.
func (m *MemOperand) Part(offset int64, t Type) *MemOperand {
	part := *m
	part.Type, part.Range = t, nil
	part.Offset += offset
	if !m.IsKnown() {
		part.BaseAlign = CommonAlign(m.BaseAlign, offset)
	}
	return &part
}
