package isa

import (
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Info is all that the table says about one instruction.
type Info struct {
	target.Desc
	Form
	Code   op.Code
	Traits Traits
	Cost   Cost
	// Base is the operation without the suffixes of this form: V_ADD_F32 for V_ADD_F32_e64.
	Base string
	// Types runs parallel to Operands, and says how a source reads an immediate.
	Types []Type
	// Result is what a vector ALU instruction writes, if that is a number.
	Result Type
	// Root stands for the operation in all its encodings: V_ADD_F16_e64 for V_ADD_F16_t16_e32. An instruction with
	// one form is its own root.
	Root op.Code
	// The other forms of the operation, or op.Invalid. Commuted takes the first two sources the other way round.
	E32, E64, SDWA, DPP, True16, Fake16, Commuted op.Code
	// Image is set for image instructions, and Matrix for products of matrices.
	Image  *ImageForm
	Matrix *MatrixShape

	when     availability
	spelling spelling
	index    [numRoles]int8
}

// At gives the position of the operand with the role, or -1.
func (i *Info) At(role target.Role) int { return int(i.index[role]) - 1 }

// HasOperand reports whether the instruction has an operand with the role.
func (i *Info) HasOperand(role target.Role) bool { return i.index[role] != 0 }

// Has reports whether the instruction has any of the traits.
func (i *Info) Has(t Traits) bool { return i.Traits&t != 0 }

// IsVMEM reports whether the instruction goes through the vector memory unit.
func (i *Info) IsVMEM() bool { return i.Encoding >= MUBUF && i.Encoding <= Scratch }

// ReplayUnit is the same for the instructions that are replayed together after a page fault: SMEM for scalar memory,
// MUBUF for all vector memory, and Pseudo for anything else.
func (i *Info) ReplayUnit() Encoding {
	switch {
	case i.IsVMEM():
		return MUBUF
	case i.Encoding == SMEM:
		return SMEM
	}
	return Pseudo
}

// IsFlat reports whether the instruction is a flat, global or scratch one.
func (i *Info) IsFlat() bool { return i.Encoding >= Flat && i.Encoding <= Scratch }

// IsVOP3 reports whether the instruction has one of the 64-bit vector ALU encodings.
func (i *Info) IsVOP3() bool { return i.Encoding == VOP3 || i.Encoding == VOP3P }

// Encoding is a family of machine encodings.
type Encoding uint8

// The encodings. A Pseudo has none, and must be replaced before the code is printed.
const (
	Pseudo Encoding = iota
	SOP1
	SOP2
	SOPK
	SOPC
	SOPP
	SMEM
	VOP1
	VOP2
	VOPC
	VOP3
	VOP3P
	SDWA
	DPP
	VINTRP
	VINTERP
	LDSDIR
	DS
	MUBUF
	MTBUF
	MIMG
	Flat
	Global
	Scratch
	Export
)

// Traits are an instruction's properties. The low half holds its target.Flags.
type Traits uint64

// The properties that only this target knows.
const (
	SALU Traits = 1 << (32 + iota)
	VALU
	MoveImm
	Compare
	// Accumulates marks an instruction whose last source is its result, and that has a three-address twin.
	Accumulates
	AtomicReturn
	AtomicNoReturn
	Matrix
	Dot
	True16
	Fake16
	// Exact marks a store or atomic that helper lanes must not run.
	Exact
	// NeedsWQM marks an instruction that reads the helper lanes of its quad.
	NeedsWQM
	// ReadsMode marks an instruction that obeys the floating-point mode.
	ReadsMode
	// HasShortForm marks an operation with both a 32-bit and a 64-bit encoding on some generation.
	HasShortForm
	// IntClamp marks an instruction whose clamp bit saturates an integer.
	IntClamp
)

// Shorthand for the rows.
const (
	commutes    = Traits(target.Commutable)
	remat       = Traits(target.Rematerializable)
	load        = Traits(target.MayLoad)
	store       = Traits(target.MayStore)
	sideEffects = Traits(target.SideEffects)
	convergent  = Traits(target.Convergent)
	terminator  = Traits(target.Terminator)
	barrier     = Traits(target.Barrier)
	call        = Traits(target.Call)
	meta        = Traits(target.Meta)
	variadic    = Traits(target.Variadic)
	mayTrap     = Traits(target.MayRaiseFPException)
	varying     = Traits(target.NeverUniform)
	uniform     = Traits(target.AlwaysUniform)
	indirect    = Traits(target.IndirectBranch)
	branch      = terminator | Traits(target.Branch)
	returns     = terminator | barrier | Traits(target.Return)
	floatMath   = ReadsMode | mayTrap
)

// Cost is the kind of work that decides an instruction's latency.
type Cost uint8

// The costs.
const (
	CostNone Cost = iota
	CostSALU
	CostScalarFloat
	CostBranch
	CostBarrier
	CostVALU
	CostVALU64
	CostConvert
	CostTrans
	CostScalarTrans
	CostQuarter
	CostIntMul
	CostSlowFMA
	CostDouble
	CostDoubleAdd
	CostDoubleConvert
	CostDoubleTrans
	CostLDS
	CostSMEM
	CostVMEM
	CostExport
)
