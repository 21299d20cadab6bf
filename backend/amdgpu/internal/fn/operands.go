package fn

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// IsLiteral reports whether o, as operand i, takes a word of its own in the encoding.
func (f *Func) IsLiteral(info *isa.Info, i int, o *mir.Operand) bool {
	if o.IsReg() || i >= len(info.Types) || info.Types[i] == isa.NoType {
		return false
	}
	if o.Kind == mir.KindFrameIndex && info.Has(isa.SALU) {
		return false // it merges with the other source when the frame is laid out
	}
	return !o.IsImm() || info.Operands[i].Role == isa.Imm || !f.M.IsInline(o.Imm(), info.Types[i])
}

func (f *Func) onConstantBus(r mir.Reg) bool {
	if r.IsVirtual() {
		class := f.Class(r)
		return class != nil && class.Bank == isa.SGPRBank
	}
	return !isa.IsVector(r) && f.IsSGPR(r) && r != isa.Null && r != isa.Null64 && r != isa.LDSDirect
}

// scalarInputs counts the distinct scalar registers and literals of mi, with operand at replaced by with.
func (f *Func) scalarInputs(mi *mir.Instr, at int, with *mir.Operand) (registers, literals int) {
	info := f.I(mi)
	operand := func(i int) *mir.Operand {
		if i == at {
			return with
		}
		return mi.Operand(i)
	}
	seen := make([]int, 0, 4)
	for i := range mi.Len() {
		o := operand(i)
		literal := !o.IsReg()
		switch {
		case o.IsDef(), o.Is(mir.Implicit) && o.Reg() != isa.M0 && o.Reg() != isa.VCC && o.Reg() != isa.VCCLo,
			literal && (i >= len(info.Types) || info.Types[i] == isa.NoType || !f.IsLiteral(info, i, o)),
			!literal && !o.Is(mir.Implicit) && !f.onConstantBus(o.Reg()),
			slices.ContainsFunc(seen, func(j int) bool { return o.Equal(operand(j)) }):
			continue
		}
		// The move of half a register names the whole too, which is no second read.
		if mi.Op == isa.V_MOV_B32_e32 && o.Is(mir.Implicit) && mi.Reg(1).IsPhysical() &&
			isa.Overlap(mi.Reg(1), o.Reg()) {
			continue
		}
		seen = append(seen, i)
		if literal {
			literals++
		} else {
			registers++
		}
	}
	return registers, literals
}

// scalarProblem says how mi, with operand at replaced, would read too many scalar values.
func (f *Func) scalarProblem(mi *mir.Instr, at int, with *mir.Operand) string {
	info := f.I(mi)
	if !info.Has(isa.VALU|isa.SALU) || info.Encoding == isa.Pseudo && mi.Op != isa.V_SET_INACTIVE_B32 {
		return ""
	}
	registers, literals := f.scalarInputs(mi, at, with)
	if mi.Op == isa.V_WRITELANE_B32 && (mi.Reg(1) == isa.M0 || mi.Reg(2) == isa.M0) ||
		mi.Op == isa.V_MOV_B32_indirect_write {
		registers--
	}
	switch {
	case !info.Has(isa.VALU) && literals > 1:
		return "SOP2/SOPC instruction requires too many immediate constants"
	case !info.Has(isa.VALU):
	case literals > 1:
		return "VOP2/VOP3 instruction uses more than one literal"
	case registers+literals > f.M.ConstantBusLimit(mi.Op):
		return "VOP* instruction violates constant bus restriction"
	case literals > 0 && (info.IsVOP3() || mi.Op == isa.V_SET_INACTIVE_B32) && !f.M.Has(subtarget.VOP3Literal):
		return "VOP3 instruction uses literal"
	}
	return ""
}

// FitsClass reports whether register operand o may stand where the class is asked for.
func (f *Func) FitsClass(o *mir.Operand, want *target.RegClass) bool {
	switch {
	case want == nil:
		return true
	case want.Bits == 16 && isa.HasSGPRs(want) && f.IsSGPR(o.Reg()):
		return f.FitsClass(o, isa.SReg32) // scalar registers have no halves
	case o.Reg().IsPhysical():
		return f.M.InClass(want, o.Reg())
	}
	have := f.OperandClass(o)
	return have != nil && isa.IsSubclass(have, want)
}

// IsLegal reports whether o may replace operand i of mi.
func (f *Func) IsLegal(mi *mir.Instr, i int, o *mir.Operand) bool {
	info := f.I(mi)
	if i >= len(info.Types) {
		return o.IsReg()
	}
	desc, t := &info.Operands[i], info.Types[i]
	switch {
	case o.IsReg():
		if desc.Accepts == target.AcceptsImm || !f.FitsClass(o, desc.Class) {
			return false
		}
	case desc.Class == nil:
	case info.Operation == isa.MFMA && f.M.Has(subtarget.MFMAInlineLiteralBug):
		return false
	case t == isa.NoType, f.IsLiteral(info, i, o) && (t&isa.InlineOnly != 0 || o.IsImm() && !fitsLiteral(o.Imm(), t)):
		return false
	}
	return f.scalarProblem(mi, i, o) == ""
}

// fitsLiteral reports whether a 32-bit literal can stand for v: it is the high half of a double, and the low half of
// an integer.
func fitsLiteral(v int64, t isa.Type) bool {
	switch {
	case t.Value() == isa.F64:
		return uint32(v) == 0
	case t.Bits() == 64:
		return v >= 0 && v == int64(int32(v))
	}
	return true
}

// Verify gives what is wrong with an instruction by the target's own rules, or "".
func Verify(mi *mir.Instr) string {
	if mi.Op < op.FirstTarget || mi.Is(target.Generic) || mi.Len() < len(mi.Desc.Operands) {
		return ""
	}
	f := Of(mi.Func())
	info := f.I(mi)
	for i, t := range info.Types {
		if o := mi.Operand(i); t&isa.InlineOnly != 0 && o.IsImm() && !f.M.IsInline(o.Imm(), t) {
			return "Illegal immediate value for operand."
		}
	}
	return f.scalarProblem(mi, -1, nil)
}
