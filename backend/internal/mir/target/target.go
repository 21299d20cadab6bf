// Package target is how the target-independent passes see an instruction set.
package target

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Machine is one subtarget's instructions and registers. It is immutable, and shared between compilations.
type Machine interface {
	// Desc describes any instruction: a shared one (see Shared) or the target's own.
	Desc(op.Code) *Desc
	// Opcode finds any instruction by its name in MIR.
	Opcode(name string) (op.Code, bool)

	// PhysReg finds a register by its name in MIR, without the "$".
	PhysReg(name string) (Reg, bool)
	RegName(Reg) string
	// PartOf gives the physical register that is part sub of r, or NoReg.
	PartOf(r Reg, sub SubReg) Reg
	// Reserved reports whether r may be read without a definition, as the exec mask may.
	Reserved(r Reg) bool
	// Constant reports whether r always reads as the same value.
	Constant(r Reg) bool
	// PhysClass gives the natural class of a physical register, or nil.
	PhysClass(Reg) *RegClass

	// Class and Bank find by the name in MIR, or give nil.
	Class(name string) *RegClass
	Bank(name string) *Bank
	// CommonSubclass gives the largest class within both, or nil.
	CommonSubclass(a, b *RegClass) *RegClass
	InClass(c *RegClass, r Reg) bool

	SubRegIndex(name string) (SubReg, bool)
	SubRegName(SubReg) string
	// RegMask finds a set of registers that a call preserves, or gives nil.
	RegMask(name string) *RegMask

	// Intrinsic finds an intrinsic by its full name, such as "llvm.amdgcn.rcp", with or without type suffixes.
	Intrinsic(name string) (Intrinsic, bool)
	IntrinsicDesc(Intrinsic) *IntrinsicDesc

	// Names gives the spellings of the target's annotations.
	Names() *Names
}

// Names lists how MIR spells a target's annotations. A value is an index into its list.
type Names struct {
	// OperandFlags are the target-flags(...) of symbol operands; index 0 is "none".
	OperandFlags []string
	// MemFlags are the quoted flags of memory operands; there are at most three.
	MemFlags []string
	// CustomMemory are the custom "..." places that memory operands refer to.
	CustomMemory []string
	// ConstantAddrSpace holds the got, jump tables and the constant pool.
	ConstantAddrSpace int
	// OpcodePrefixes start the names of the target's instructions, those missing from its table too.
	OpcodePrefixes []string
}

// Owns reports whether name looks like one of the target's instructions, so that not knowing it is our gap and no typo.
func (n *Names) Owns(name string) bool {
	return slices.ContainsFunc(n.OpcodePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Intrinsic identifies an intrinsic function; zero is none.
type Intrinsic uint16

// IntrinsicDesc describes an intrinsic function.
type IntrinsicDesc struct {
	Name string
	// Flags holds MayLoad, MayStore, SideEffects and Convergent, and for uniformity NeverUniform and AlwaysUniform.
	Flags Flags
	// ImmArgs has bit i set if argument i is an immediate operand instead of a register.
	ImmArgs uint32
}

// Opcode gives the form of G_INTRINSIC that calls it.
func (d *IntrinsicDesc) Opcode() op.Code {
	code := op.G_INTRINSIC
	if d.Flags&(MayLoad|MayStore|SideEffects) != 0 {
		code = op.G_INTRINSIC_W_SIDE_EFFECTS
	}
	if d.Flags&Convergent != 0 {
		code += op.G_INTRINSIC_CONVERGENT - op.G_INTRINSIC
	}
	return code
}
