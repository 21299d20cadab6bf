// Package regbank holds what the passes that choose register banks, and the selector after them, agree on.
package regbank

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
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
