// Package mir holds machine functions: low-level types, instructions, blocks and the links between a register's
// definition and its uses. Package mirtext reads and writes them.
package mir

import (
	"context"
	"iter"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Properties tell how far a function has come.
type Properties uint16

// The properties of a function.
const (
	Legalized Properties = 1 << iota
	RegBankSelected
	Selected
	FailedISel
	TracksRegLiveness
	NoPhis
	IsSSA
	NoVRegs
	HasFakeUses
	FailsVerification
	TracksDebugUserValues
	ExposesReturnsTwice
	// HalvesWidened lets a whole register stand for its low 16 bits.
	HalvesWidened
	// HalvesApart says that the halves of a register hold values of their own, so that a lane is 16 bits.
	HalvesApart
)

// Function is a function in machine instructions.
type Function struct {
	// Context is that of the compilation. A pass that can take long heeds it with [Function.StopIfCancelled].
	Context context.Context

	Name   string
	IR     *ir.Function
	Module *ir.Module
	Target target.Machine
	// FromIR is false for a function read as MIR, which may have skipped any of the earlier passes.
	FromIR bool
	// Options are those of the whole compilation.
	Options *Options
	FPMath  FPMath
	// Info is the target's own record of the function.
	Info      Info
	Props     Properties
	Alignment int
	// Blocks is the layout; the first is the entry.
	Blocks []*Block
	// LiveIns pairs the physical registers that carry arguments with the virtual ones that hold them.
	LiveIns    []Argument
	Frame      Frame
	JumpTables JumpTables
	// Observer, if set, hears of every instruction that is inserted, erased or announced as changing.
	Observer Observer
	// Cause, if set, has the source location that new instructions get. Otherwise it is that of the one they precede.
	Cause *Notes
	// VerifiedFlow is the digest with which all reads were last found to have a value. The verifier alone sets it.
	VerifiedFlow hashed.Sum

	arena
	workshop   *Workshop
	regNames   []string
	graph      graph
	blockLimit int
	lastFound  int // the place that Block.place last searched for
	made       int // instructions, operands and registers
	// attached counts the instructions put in a block since the last Compact.
	attached int
	atlas    atlas
}

// Argument is a physical register that is live into the function, and its virtual copy if it has one.
type Argument struct {
	Phys, Virtual Reg
}

// JumpTables are the tables that G_JUMP_TABLE refers to.
type JumpTables struct {
	Kind   string
	Tables [][]*Block
}

// Observer follows the changes to a function.
type Observer interface {
	Created(*Instr)
	Erasing(*Instr)
	Changing(*Instr)
	Changed(*Instr)
}

// Changing announces that mi is about to be edited in place.
func (f *Function) Changing(mi *Instr) {
	if f.Observer != nil {
		f.Observer.Changing(mi)
	}
}

// Changed announces that mi has been edited in place.
func (f *Function) Changed(mi *Instr) {
	if f.Observer != nil {
		f.Observer.Changed(mi)
	}
}

// Is reports whether the function has any of the properties.
func (f *Function) Is(p Properties) bool { return f.Props&p != 0 }

// Instrs visits all instructions in layout order, as Block.Instrs does.
func (f *Function) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for i := 0; i < len(f.Blocks); i++ {
			for mi := range f.Blocks[i].Instrs() {
				if !yield(mi) {
					return
				}
			}
		}
	}
}

// List gives the instructions as they are now, for a pass that inserts and erases as it goes.
func (f *Function) List() []*Instr {
	list := Scratch[*Instr](f, f.NumInstrs())[:0]
	for mi := range f.Instrs() {
		list = append(list, mi)
	}
	return list
}

// List gives the instructions as they are now.
func (b *Block) List() []*Instr {
	n := 0
	for range b.Instrs() {
		n++
	}
	list := Scratch[*Instr](b.fn, n)[:0]
	for mi := range b.Instrs() {
		list = append(list, mi)
	}
	return list
}

// LiveInCopy gives the virtual register that holds the incoming value of phys, or NoReg.
func (f *Function) LiveInCopy(phys Reg) Reg {
	for _, in := range f.LiveIns {
		if in.Phys == phys {
			return in.Virtual
		}
	}
	return target.NoReg
}

// Info is what a target records about a function beside its instructions.
type Info interface {
	// Fields lists the record as MIR's machineFunctionInfo shows it.
	Fields() []Field
	// Shown gives what Fields points at.
	Shown() Shown
	// Reserves reports whether the function sets r aside, as it does its stack pointer.
	Reserves(r Reg) bool
	// Loaded adjusts a function that has just been read from MIR.
	Loaded(*Function)
}

// Shown is a comparable value. Where two are equal, so are the texts of the fields that they stand for.
type Shown any

// Field is one key of a YAML mapping in MIR. It points at the value, so one list serves reading and writing.
type Field struct {
	Key string
	// Value is a *bool, *int, *int64, *uint32, *string, *Reg, or a nested []Field.
	Value FieldValue
	// Default is the text of the value that -simplify-mir leaves out.
	Default string
	// Present, if set, says whether an optional field is there; reading the field sets it.
	Present *bool
	// Inline prints a nested mapping on one line.
	Inline bool
	// Quiet leaves the field out whenever it has its default.
	Quiet bool
}

// FieldValue is one of the types that Field.Value lists.
type FieldValue any
