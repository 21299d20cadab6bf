package emulate

import (
	"fmt"

	"github.com/litrun/litrun/backend/internal/interp"
)

// unit is the part of the processor that executes an instruction.
type unit uint8

const (
	scalarALU unit = iota
	vectorALU
	// packedALU has a source modifier for each half of its operands.
	packedALU
	scalarMemory
	localMemory
	bufferMemory
	flatMemory
	globalMemory
	scratchMemory
)

// instr is an instruction from selected MIR or from assembly.
type instr struct {
	// name is the operation, in GFX9's spelling where that has one.
	name string
	unit unit
	// text spells the instruction for a report.
	text func() string

	// result is the first register written, and carry where a vector instruction puts its bit for each lane.
	result, carry operand
	// sources are the inputs of an ALU instruction in their order, tied ones too.
	sources []operand
	// old supplies what the instruction leaves unwritten, if that is not result.
	old   operand
	label *interp.Block

	clamp bool
	// scale is the output modifier, or zero for none.
	scale float64
	// setsExec marks v_cmpx, and short an instruction whose constant has 16 bits.
	setsExec, short bool
	// A result of 16 bits may go to the high half of its register, and may leave the other half as it is.
	toHighHalf, keepsHalf bool
	sdwa                  *selections
	dpp                   *dpp

	memoryOperands

	// Assembly also has all its operands in order, its modifiers by name, and its address.
	operands  []operand
	modifiers map[string]string
	pc        uint64
}

// memoryOperands are those of a load, a store or an atomic operation.
type memoryOperands struct {
	// address differs between lanes; base is a scalar address or a buffer's descriptor.
	address, base, scalarOffset operand
	data, data1                 operand
	offset, offset1             int64
	// The ways in which a buffer instruction uses its address register.
	byOffset, byIndex, by64 bool
	gds                     bool
	// private says that MIR knows a buffer access to be to the stack.
	private bool
}

// field is a run of bits in a register.
type field struct{ offset, width int }

// rest is what becomes of the bits that a result does not cover.
type rest uint8

const (
	zeroed rest = iota
	signExtended
	preserved
)

// selections are the parts of registers that SDWA reads and writes. A field without width is not selected.
type selections struct {
	result  field
	rest    rest
	sources [3]field
}

func (in *instr) has(modifier string) bool {
	_, ok := in.modifiers[modifier]
	return ok
}

// number gives the value of a modifier, which is zero if it is absent.
func (in *instr) number(modifier string) int64 {
	n, _ := parseInt(in.modifiers[modifier])
	return n
}

// previous is the register whose contents stay where the instruction does not write.
func (in *instr) previous() operand {
	if in.old.kind != absent {
		return in.old
	}
	return in.result
}

// compile gives the step of an instruction, or nil.
func (m *machine) compile(in *instr) interp.Step {
	var run func()
	switch special := specialFor(in); {
	case special != nil:
		run = special(m, in)
	case in.unit >= scalarMemory:
		run = m.access(in)
	case in.dpp != nil:
		run = m.withDPP(in)
	default:
		run = m.arithmetic(in)
	}
	if run == nil {
		return nil
	}
	return func(*interp.Wave) {
		m.current, m.tainted = in, false
		run()
	}
}

// fault reports that the current instruction breaks a rule of the machine.
func (m *machine) fault(format string, args ...any) {
	interp.Halt(interp.Fault, "%s %s", m.current.text(), fmt.Sprintf(format, args...))
}
