// Package fn is one function as the passes see it. [Func] is what every pass takes: the instructions, the machine, and
// the record of inputs and modes. Its methods answer the questions that passes share: what an operand may be, what
// memory an instruction touches, which bits are known, and how many registers may be used.
package fn

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Func is a function with its machine and its record.
type Func struct {
	*mir.Function
	M  *isa.Machine
	FI *Info
}

// Of wraps an AMDGPU function.
func Of(f *mir.Function) *Func {
	in := InfoOf(f)
	if in.wrapped.Function != f || in.wrapped.FI != in {
		in.wrapped = Func{f, f.Target.(*isa.Machine), in}
	}
	return &in.wrapped
}

// I describes an instruction.
func (f *Func) I(mi *mir.Instr) *isa.Info { return mi.Desc.Whole.(*isa.Info) }

// MayHaveOne reports false only if no instruction has an opcode that passes a test. It lets a pass skip its search.
func (f *Func) MayHaveOne(test func(op.Code, *isa.Info) bool) bool {
	return f.MayHaveSuch(func(code op.Code, d *target.Desc) bool { return test(code, d.Whole.(*isa.Info)) })
}

// Arg gives the operand with the role, or nil.
func (f *Func) Arg(mi *mir.Instr, role target.Role) *mir.Operand {
	if i := f.I(mi).At(role); i >= 0 {
		return mi.Operand(i)
	}
	return nil
}

// ImmArg gives the immediate with the role, or zero.
func (f *Func) ImmArg(mi *mir.Instr, role target.Role) int64 {
	if o := f.Arg(mi, role); o != nil && o.IsImm() {
		return o.Imm()
	}
	return 0
}

// HasModifiers reports whether a source modifier, the clamp or the output modifier is set.
func (f *Func) HasModifiers(mi *mir.Instr) bool {
	info := f.I(mi)
	for role := isa.Src0Mods; role <= isa.OMod; role++ {
		if i := info.At(role); i >= 0 && mi.Imm(i) != 0 && mi.Operand(i).IsImm() {
			return true
		}
	}
	return false
}

// ClassOf gives the class of any register.
func (f *Func) ClassOf(r mir.Reg) *target.RegClass {
	if r.IsVirtual() {
		return f.Class(r)
	}
	return f.M.PhysClass(r)
}

// OperandClass gives the class of the part of a register that an operand names.
func (f *Func) OperandClass(o *mir.Operand) *target.RegClass {
	if c := f.ClassOf(o.Reg()); c != nil {
		return f.M.SubRegClass(c, o.Sub)
	}
	return nil
}

func (f *Func) inBank(r mir.Reg, bank *target.Bank) bool {
	switch {
	case r == target.NoReg:
		return false
	case r.IsVirtual():
		c := f.Class(r)
		return c != nil && c.Bank == bank
	case r>>9 >= isa.FirstAGPRSlot:
		return bank == isa.AGPRBank
	case isa.IsVector(r):
		return bank == isa.VGPRBank
	}
	return bank == isa.SGPRBank && r != isa.Mode
}

// IsSGPR reports whether r is a scalar register.
func (f *Func) IsSGPR(r mir.Reg) bool { return f.inBank(r, isa.SGPRBank) }

// IsVGPR reports whether r is a VGPR.
func (f *Func) IsVGPR(r mir.Reg) bool { return f.inBank(r, isa.VGPRBank) }

// IsAGPR reports whether r is an accumulator register.
func (f *Func) IsAGPR(r mir.Reg) bool { return f.inBank(r, isa.AGPRBank) }

// Emit inserts an instruction before another.
func (f *Func) Emit(before *mir.Instr, code op.Code, operands ...mir.Operand) *mir.Instr {
	return f.EmitAt(before.Block(), before, code, operands...)
}

// EmitAt inserts an instruction into a block; a nil before means its end.
func (f *Func) EmitAt(b *mir.Block, before *mir.Instr, code op.Code, operands ...mir.Operand) *mir.Instr {
	mi := f.NewInstr(code, operands...).AddImplicit()
	mi.ApplyConstraints()
	f.NarrowVCC(mi)
	b.Insert(mi, before)
	return mi
}

// NarrowVCC lets the implicit operands of mi name only as much of vcc as the wave has lanes. Those of inline assembly
// stay as they were written.
func (f *Func) NarrowVCC(mi *mir.Instr) {
	if f.M.VCC() == isa.VCC || mi.Op == op.INLINEASM {
		return
	}
	for i := len(mi.Desc.Operands); i < mi.Len(); i++ {
		if o := mi.Operand(i); o.Reg() == isa.VCC && o.Is(mir.Implicit) {
			o.SetReg(f.M.VCC())
		}
	}
}

// Replace puts a new instruction in the place of mi, with its flags and memory operands.
func (f *Func) Replace(mi *mir.Instr, code op.Code, operands ...mir.Operand) *mir.Instr {
	fresh := f.Emit(mi, code, operands...)
	fresh.Flags = mi.Flags
	fresh.Mem = mi.Mem
	fresh.Position = mi.Position
	for i := fresh.NumExplicit(); i < fresh.Len(); i++ {
		if o := fresh.Operand(i); o.IsDef() {
			if old := mi.DefOf(o.Reg()); old != nil {
				o.Flags |= old.Flags & mir.Dead
			}
		}
	}
	mi.Erase()
	return fresh
}

// Convert replaces mi with another opcode. Each operand comes from the one of mi with its role, or else is zero.
func (f *Func) Convert(mi *mir.Instr, code op.Code) *mir.Instr {
	var room [12]mir.Operand
	return f.Replace(mi, code, f.operandsFor(room[:0], mi, code)...)
}

// Become is Convert in place, for a caller that need not tell the new instruction from the old.
func (f *Func) Become(mi *mir.Instr, code op.Code) {
	var room [8]mir.Operand
	var dead uint
	for i, r := range f.M.Desc(code).ImplicitDefs {
		if r == isa.VCC {
			r = f.M.VCC()
		}
		if old := mi.DefOf(r); old != nil && old.Is(mir.Dead) {
			dead |= 1 << i
		}
	}
	mi.Refill(code, f.operandsFor(room[:0], mi, code)...)
	mi.Notes = nil
	first := mi.Len()
	mi.AddImplicit().ApplyConstraints()
	f.NarrowVCC(mi)
	for ; dead != 0; dead &= dead - 1 {
		mi.Operand(first + bits.TrailingZeros(dead)).Flags |= mir.Dead
	}
}

func (f *Func) operandsFor(operands []mir.Operand, mi *mir.Instr, code op.Code) []mir.Operand {
	info, descs := f.I(mi), f.M.Desc(code).Operands
	for i := range descs {
		if at := info.At(descs[i].Role); at >= 0 {
			operands = append(operands, *mi.Operand(at))
		} else {
			operands = append(operands, mir.Imm(0))
		}
	}
	return operands
}

// Source gives a copy of an operand that can be an input elsewhere.
func Source(o *mir.Operand) mir.Operand {
	if !o.IsReg() {
		return *o
	}
	source := mir.UsePart(o.Reg(), o.Sub)
	if o.IsUse() {
		source.Flags = o.Flags & (mir.Undef | mir.Renamable)
	}
	return source
}

// IsMove reports whether mi only copies a register or an immediate to its result.
func (f *Func) IsMove(mi *mir.Instr) bool {
	switch mi.Op {
	case isa.V_MOV_B32_e32, isa.V_MOV_B32_e64, isa.V_MOV_B64_PSEUDO, isa.V_MOV_B64_e32, isa.V_MOV_B64_e64:
		return mi.Len() == 3
	case op.COPY, isa.S_MOV_B32, isa.S_MOV_B64, isa.S_MOV_B64_IMM_PSEUDO, isa.V_ACCVGPR_WRITE_B32_e64,
		isa.V_ACCVGPR_READ_B32_e64, isa.V_ACCVGPR_MOV_B32, isa.AV_MOV_B32_IMM_PSEUDO:
		return true
	}
	return false
}

// PartOfImm gives the part of a 64-bit immediate that a sub-register index names.
func PartOfImm(v int64, sub target.SubReg) int64 {
	if sub == 0 {
		return v
	}
	return v << (64 - sub.Offset() - sub.Bits()) >> (64 - sub.Bits())
}

// ConstantIn gives the value of an immediate, or of a register that a move has set to one.
func (f *Func) ConstantIn(o *mir.Operand) (int64, bool) {
	if o.IsImm() {
		return o.Imm(), true
	}
	if def := f.Def(o.Reg()); def != nil && f.I(def).Has(isa.MoveImm) && def.Operand(1).IsImm() {
		return PartOfImm(def.Imm(1), o.Sub), true
	}
	return 0, false
}

// NotOnSubtarget is llc's diagnostic for an intrinsic of other processors.
const NotOnSubtarget = "intrinsic not supported on subtarget"
