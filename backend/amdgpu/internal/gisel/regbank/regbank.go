// Package regbank holds what the passes that choose register banks, and the selector after them, agree on.
package regbank

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Of gives the bank of any register: the one assigned, or else that of its class. It is nil if there is neither.
func Of(f *mir.Function, r mir.Reg) *target.Bank {
	info := f.RegInfo(r)
	if r.IsPhysical() {
		info.Class = f.Target.PhysClass(r)
	}
	switch {
	case info.Class == nil:
		return info.Bank
	case info.Class == isa.SReg1, info.Class.Bank == isa.SGPRBank && info.Type == mir.S1:
		return isa.VCCBank
	case info.Class.Bank == nil:
		return isa.VGPRBank
	}
	return info.Class.Bank
}

// SGPR asks a builder for a scalar register.
func SGPR(t mir.Type) mir.RegInfo { return mir.InBank(isa.SGPRBank, t) }

// VGPR asks a builder for a vector register.
func VGPR(t mir.Type) mir.RegInfo { return mir.InBank(isa.VGPRBank, t) }

// VCC asks a builder for a lane mask.
func VCC() mir.RegInfo { return mir.InBank(isa.VCCBank, mir.S1) }

// Constrain makes r a register of the class, if its present class or bank allows that.
func Constrain(f *mir.Function, r mir.Reg, c *target.RegClass) bool {
	if b := f.Bank(r); c == nil || b != nil && !covers(b, c) {
		return false
	}
	return f.Constrain(r, c)
}

func covers(b *target.Bank, c *target.RegClass) bool {
	if b == isa.VCCBank {
		return c.Bank == isa.SGPRBank && c.Bits <= 64
	}
	return c.Bank == b
}

// Wave has the instructions and the exec register for the width of a lane mask.
type Wave struct {
	Exec                               mir.Reg
	Mov, MovTerm, And, AndN2, Or, Xor  op.Code
	XorTerm, AndSaveExec, CSelect, Not op.Code
}

// WaveOf gives the lane mask operations of a machine.
func WaveOf(m *isa.Machine) Wave {
	if m.WaveSize() == 32 {
		return Wave{isa.EXECLo, isa.S_MOV_B32, isa.S_MOV_B32_term, isa.S_AND_B32, isa.S_ANDN2_B32, isa.S_OR_B32,
			isa.S_XOR_B32,
			isa.S_XOR_B32_term, isa.S_AND_SAVEEXEC_B32, isa.S_CSELECT_B32, isa.S_NOT_B32}
	}
	return Wave{isa.EXEC, isa.S_MOV_B64, isa.S_MOV_B64_term, isa.S_AND_B64, isa.S_ANDN2_B64, isa.S_OR_B64,
		isa.S_XOR_B64,
		isa.S_XOR_B64_term, isa.S_AND_SAVEEXEC_B64, isa.S_CSELECT_B64, isa.S_NOT_B64}
}
