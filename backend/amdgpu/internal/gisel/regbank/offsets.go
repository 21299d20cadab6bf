package regbank

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// BaseAndOffset writes r as a register plus a constant. The register is NoReg if all of r is constant.
func BaseAndOffset(f *mir.Function, r mir.Reg) (mir.Reg, int64) {
	if def := f.SourceBy(op.G_CONSTANT, r); def != nil {
		return target.NoReg, int64(def.Operand(1).Unsigned())
	}
	if add := f.SourceBy(op.G_ADD, r); add != nil {
		term := add.Reg(2)
		if copied := f.DefBy(op.COPY, term); copied != nil {
			term = copied.Reg(1)
		}
		if offset, ok := f.DirectConstant(term); ok {
			return add.Reg(1), offset
		}
	}
	return r, 0
}

// SplitBufferOffset divides a constant between a buffer instruction's scalar offset and its immediate, leaving room
// in the immediate for the accesses that follow within the alignment.
func SplitBufferOffset(m *isa.Machine, total, align uint32) (scalar, immediate int64, ok bool) {
	const largestInline = 64
	limit := uint32(m.MaxBufferOffset())
	rest, largest := uint32(0), limit&^(align-1)
	switch {
	case total <= largest:
	case total <= largest+largestInline:
		rest, total = total-largest, largest
	default:
		// Neighbouring accesses then share one scalar offset.
		rest, total = (total+align)&^limit-align, (total+align)&limit
	}
	// Old processors clamp a non-zero scalar offset wrongly, and the newest take no constant there.
	ok = rest == 0 || m.Gen > subtarget.GFX7 && !m.Has(subtarget.RestrictedSoffset)
	return int64(rest), int64(total), ok
}
