package isa

import (
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A Form says what an instruction does, in fields. For memory instructions, comparisons and indexed moves it also
// identifies one: [Form.Opcode] is the way from a description, or from a changed copy of another's, to the instruction.
type Form struct {
	Encoding   Encoding
	Operation  Operation
	Addressing Addressing
	Condition  Condition
	Data       Data
	Variant    Variant
	// Count is the number of components that a format access converts, or of elements that an indexed move picks from.
	Count int
}

// Operation is what an instruction does, where passes ask. Arithmetic is told apart by Info.Root instead.
type Operation uint8

// The operations.
const (
	OtherOperation Operation = iota
	Load
	Store
	LoadFormat
	StoreFormat

	AtomicSwap
	AtomicCmpSwap
	AtomicAdd
	AtomicSub
	AtomicReverseSub
	AtomicCondSub
	AtomicClampSub
	AtomicMin
	AtomicMax
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicInc
	AtomicDec
	AtomicOrderedAdd
	// AtomicCmpStore is the LDS's AtomicCmpSwap from GFX11, which takes its data the other way round.
	AtomicCmpStore

	Sample
	Gather
	LoadSamples
	GetLevel
	GetResourceInfo
	IntersectRay

	Cmp
	CmpClass
	// IndexedRead and IndexedWrite are the pseudo instructions that become a MoveRelative or a move in index mode.
	IndexedRead
	IndexedWrite
	MoveRelative
	PermuteLanes
	Mix

	MFMA
	SparseMFMA
	WMMA
	SparseWMMA

	GlobalWaveSync
	SendMessage
	SetRegister
	Wait
	Invalidate
	Prefetch
)

// IsAtomic reports whether the operation reads and writes memory in one step.
func (o Operation) IsAtomic() bool { return o >= AtomicSwap && o <= AtomicCmpStore }

// Data is the type of the value in memory, or of the values compared.
type Data struct {
	Kind Kind
	Bits uint16
}

// Kind is how an operation takes the bits of its data.
type Kind uint8

// The kinds. Untyped is for an operation that does the same to any.
const (
	Untyped Kind = iota
	UnsignedInt
	SignedInt
	FloatingPoint
	BrainFloat
	PackedHalves
	PackedBrainFloats
)

// Raw is untyped data of a width.
func Raw(bits int) Data { return Data{Untyped, uint16(bits)} }

// Unsigned is an unsigned integer.
func Unsigned(bits int) Data { return Data{UnsignedInt, uint16(bits)} }

// Signed is a signed integer.
func Signed(bits int) Data { return Data{SignedInt, uint16(bits)} }

// Float is a floating-point number.
func Float(bits int) Data { return Data{FloatingPoint, uint16(bits)} }

// IsFloat reports whether the data is one or two floating-point numbers.
func (d Data) IsFloat() bool { return d.Kind >= FloatingPoint }

// Dwords is the number of registers that the data takes.
func (d Data) Dwords() int { return (int(d.Bits) + 31) / 32 }

// Addressing is the way in which a memory instruction forms its address.
type Addressing uint8

// The addressing modes.
const (
	// AtVAddr is a vector register alone, as LDS, flat, global and scratch instructions have it.
	AtVAddr Addressing = iota

	// An LDS instruction with two offsets, which count in elements or in 64 elements.
	AtPair
	AtPairStride64

	// A scalar base; for scratch, also with a vector offset, or with no register at all.
	AtSAddr
	AtSVS
	AtST

	// A buffer with no vector register, an offset, an index, both, or a 64-bit address.
	AtOffset
	AtOffEn
	AtIdxEn
	AtBothEn
	AtAddr64

	// A scalar access with an immediate offset, one in a register, both, or GFX7's 32-bit literal.
	AtImm
	AtSGPR
	AtSGPRImm
	AtLiteral
)

// Variant is a set of the ways in which instructions for one operation on one type differ.
type Variant uint32

// The variants.
const (
	// Returning is an atomic that gives the old value.
	Returning Variant = 1 << iota
	// WithStatus is a load that reports a fault in one more register.
	WithStatus
	// LowHalf and HighHalf access that half of a register; a load keeps the other.
	LowHalf
	HighHalf
	// InHalves takes 16-bit registers, and InLowHalves the low halves of 32-bit ones where there is a choice.
	InHalves
	InLowHalves
	// Unpacked gives each 16-bit component a register.
	Unpacked
	// VBuffer is GFX12's encoding of a buffer instruction.
	VBuffer
	// ExactLanes is a store that helper lanes must not run.
	ExactLanes
	// ToLDS is a load that writes LDS, at the address in m0, instead of registers.
	ToLDS
	// Transposed is a load that deals the columns of a matrix out to the lanes.
	Transposed
	// Unlimited is an LDS instruction that does not take a limit from m0.
	Unlimited
	// ThroughDescriptor is a scalar access to a buffer.
	ThroughDescriptor
	// Replayable is a scalar load whose result stays clear of its address.
	Replayable
	// AlsoExec is a comparison that writes the exec mask beside its result, and OnlyExec one that has no other.
	AlsoExec
	OnlyExec
	// ByIndexMode is an indexed move that uses the mode register, and OnScalars one in scalar registers.
	ByIndexMode
	OnScalars
	// TiedAddend is a matrix product that overwrites its addend; InVGPRs one that sums outside the accumulators.
	TiedAddend
	InVGPRs
	// ForWave64 is a WMMA for waves of 64 lanes.
	ForWave64
	// Done is the last export of its kind, and ByRow one that takes its row from m0.
	Done
	ByRow
)

// Varies reports whether the form has any of the variants.
func (f *Form) Varies(v Variant) bool { return f.Variant&v != 0 }

// Condition is what a comparison tests: a set of the outcomes for which it is true.
type Condition uint8

// The conditions. Their values are those of LLVM IR's floating-point predicates.
const (
	Never     Condition = 0
	Equal     Condition = 1
	Greater   Condition = 2
	Less      Condition = 4
	Unordered Condition = 8

	// Unequal is false for unordered values.
	Unequal = Less | Greater
	Ordered = Unequal | Equal
	Always  = Ordered | Unordered
)

func (c Condition) swapped() Condition {
	if order := c & Unequal; order == Less || order == Greater {
		return c ^ Unequal
	}
	return c
}

// A group holds the rows that are expanded together when one of their forms is first asked for.
type group struct {
	operation Operation
	data      Data
}

var opcodesByGroup sync.Map // group to map[Form]op.Code

// Opcode gives the instruction of this form, or op.Invalid. Not every subtarget need have it.
func (f Form) Opcode() op.Code {
	key := group{f.Operation, f.Data}
	found, ok := opcodesByGroup.Load(key)
	if !ok {
		opcodes := map[Form]op.Code{}
		for _, fam := range &families {
			for i := range fam.rows {
				if r := &fam.rows[i]; r.does == key.operation && r.data == key.data {
					fam.expandRow(r, "", func(d draft) { opcodes[d.Form] = lookup(d.name) })
				}
			}
		}
		found, _ = opcodesByGroup.LoadOrStore(key, opcodes)
	}
	return found.(map[Form]op.Code)[f]
}

// WithAddressing gives the instruction that does the same with another addressing mode, or op.Invalid.
func (f Form) WithAddressing(a Addressing) op.Code {
	f.Addressing = a
	return f.Opcode()
}

// WithVariant gives the instruction that does the same in further variants, or op.Invalid.
func (f Form) WithVariant(v Variant) op.Code {
	f.Variant |= v
	return f.Opcode()
}

// WithoutScalarBase gives the scratch instruction that does the same with a scalar base of zero.
func (f Form) WithoutScalarBase() op.Code {
	if f.Addressing == AtSVS {
		return f.WithAddressing(AtVAddr)
	}
	return f.WithAddressing(AtST)
}
