package target

import (
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Flags are the properties of an instruction.
type Flags uint32

// The properties that target-independent code asks about.
const (
	// Generic marks an instruction whose registers have types and that selection must replace.
	Generic Flags = 1 << iota
	Variadic
	Terminator
	Branch
	IndirectBranch
	// Barrier marks an instruction after which control never falls through.
	Barrier
	Return
	Call
	MayLoad
	MayStore
	SideEffects
	Convergent
	MayRaiseFPException
	Commutable
	Rematerializable
	// Meta marks an instruction that prints no code.
	Meta
	// NeverUniform marks a result that may differ between lanes whatever the inputs are.
	NeverUniform
	// AlwaysUniform marks a result that is the same in all lanes whatever the inputs are.
	AlwaysUniform
)

// Accepts is the set of things that may stand in an operand.
type Accepts uint8

// An operand that accepts none of these accepts anything.
const (
	AcceptsReg Accepts = 1 << iota
	// AcceptsImm also covers what becomes a number later: frame indices and symbols.
	AcceptsImm
)

// Role is the target's name for the purpose of an operand, such as its second source; zero is none.
type Role uint8

// OperandDesc describes one explicit operand.
type OperandDesc struct {
	Role    Role
	Accepts Accepts
	// Typed marks a register of a generic instruction; those with equal TypeIndex have one type.
	Typed     bool
	TypeIndex uint8
	// Tied marks an input that shares its register with the result at index TiedTo.
	Tied         bool
	TiedTo       uint8
	EarlyClobber bool
	// Class holds the registers that may stand here; nil if any may.
	Class *RegClass
	// Physical, if set, holds more physical registers that may: a lane mask can be named in either width.
	Physical *RegClass
}

// Desc describes an instruction.
type Desc struct {
	Name  string
	Flags Flags
	// Defs counts the results, which lead Operands. A variadic instruction may have more.
	Defs     int
	Operands []OperandDesc
	// ImplicitDefs and ImplicitUses follow the explicit operands, in that order.
	ImplicitDefs, ImplicitUses []Reg
	// Whole is the target's own description, which this one is part of.
	Whole interface{ Index(Role) int }
}

// Is reports whether the instruction has any of the flags.
func (d *Desc) Is(flags Flags) bool { return d.Flags&flags != 0 }

// Index gives the position of the operand with the role, or -1.
func (d *Desc) Index(role Role) int {
	for i := range d.Operands {
		if d.Operands[i].Role == role {
			return i
		}
	}
	return -1
}

// FromSignature describes an instruction whose operands have types instead of classes; see sharedRows for the notation.
func FromSignature(name, signature string, flags Flags) Desc {
	d := Desc{Name: name, Flags: flags, Defs: strings.IndexByte(signature, '=')}
	if strings.HasPrefix(name, "G_") {
		d.Flags |= Generic
	}
	for _, c := range []byte(signature) {
		switch c {
		case '=':
		case '*':
			d.Flags |= Variadic
		case 'i':
			d.Operands = append(d.Operands, OperandDesc{Accepts: AcceptsImm})
		case 'u':
			d.Operands = append(d.Operands, OperandDesc{})
		default:
			d.Operands = append(d.Operands, OperandDesc{Accepts: AcceptsReg, Typed: true, TypeIndex: c - '0'})
		}
	}
	return d
}

var sharedDescs = sync.OnceValue(func() *[op.FirstTarget]Desc {
	var descs [op.FirstTarget]Desc
	for code, row := range sharedRows {
		descs[code] = FromSignature(row.name, row.signature, row.flags)
	}
	inserted := &descs[op.INSERT_SUBREG].Operands[1]
	inserted.Tied, inserted.TiedTo = true, 0
	return &descs
})

// Shared describes an instruction below op.FirstTarget.
func Shared(code op.Code) *Desc { return &sharedDescs()[code] }

// NumListed counts the operands that the opcode lists, implicit ones too.
func (d *Desc) NumListed() int { return len(d.Operands) + len(d.ImplicitDefs) + len(d.ImplicitUses) }
