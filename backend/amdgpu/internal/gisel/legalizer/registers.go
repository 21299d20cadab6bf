package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

var namedRegisters = map[string]mir.Reg{
	"m0": isa.M0, "exec": isa.EXEC, "exec_lo": isa.EXECLo, "exec_hi": isa.EXECHi,
	"flat_scratch": isa.FlatScr, "flat_scratch_lo": isa.FlatScrLo, "flat_scratch_hi": isa.FlatScrHi,
}

// namedRegister makes a copy of G_READ_REGISTER or G_WRITE_REGISTER.
func (g gcn) namedRegister(h *helper, mi *mir.Instr) result {
	value, node := mi.Reg(0), mi.Operand(1)
	if mi.Op == op.G_WRITE_REGISTER {
		value, node = mi.Reg(1), mi.Operand(0)
	}
	name := node.Metadata().Text(0)
	r, known := namedRegisters[name]
	lacking := isa.Overlap(r, isa.FlatScr) && !g.Has(subtarget.FlatAddressSpace)
	if !known || lacking || isa.Bits(r) != h.F.Bits(value) {
		mir.Refusef("%d bits of the register %q", h.F.Bits(value), name)
	}
	if mi.Op == op.G_WRITE_REGISTER {
		h.Copy(mir.Into(r), value)
	} else {
		h.Copy(mir.Into(value), r)
	}
	return replaced
}
