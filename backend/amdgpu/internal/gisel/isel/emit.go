package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// classOf gives the class that a virtual register has, or would have by its bank and type; nil if there is none.
func (s *selector) classOf(r mir.Reg) *target.RegClass {
	info := s.f.RegInfo(r)
	if info.Bank != nil {
		return s.sized(r, info.Bank)
	}
	return isa.AllocatableClass(info.Class)
}

// sized gives the class for the width of r in a bank.
func (s *selector) sized(r mir.Reg, home *target.Bank) *target.RegClass {
	bits := s.f.Bits(r)
	if bits < 16 && home == isa.VGPRBank && s.m.RealTrue16() {
		bits = 16
	} else if bits != 16 {
		bits = max(bits, 32)
	}
	return s.m.ClassFor(home, bits)
}

// constrain puts registers in a class, and reports whether they all can be. A physical register is left alone.
func (s *selector) constrain(c *target.RegClass, regs ...mir.Reg) bool {
	for _, r := range regs {
		if r.IsVirtual() && !regbank.Constrain(s.f, r, c) {
			return false
		}
	}
	return true
}

// settle gives each register the class of its bank, if it has none yet.
func (s *selector) settle(regs ...mir.Reg) {
	for _, r := range regs {
		if c := s.classOf(r); c != nil && c != s.f.Class(r) {
			s.constrain(c, r)
		}
	}
}

// fit puts the operands of a selected instruction in the classes that it needs, with a copy where one cannot be.
func (s *selector) fit(mi *mir.Instr) *mir.Instr {
	for i := range min(mi.NumExplicit(), len(mi.Desc.Operands)) {
		o, want := mi.Operand(i), mi.Desc.Operands[i].Class
		r := o.Reg()
		if !r.IsVirtual() || want == nil || o.Sub != 0 {
			continue
		}
		if common := s.m.CommonSubclass(want, s.classOf(r)); common != nil {
			want = common
		}
		if want.Bits == 16 && isa.HasSGPRs(want) && s.scalar(r) {
			want = isa.SReg32 // scalar registers have no halves
		}
		want = isa.AllocatableClass(want)
		if s.isHalfFor(want, r) {
			s.settle(r)
		} else if s.constrain(want, r) {
			continue
		}
		o.SetReg(s.f.NewRegIn(want))
		if o.IsDef() {
			mir.After(mi).Copy(mir.Into(r), o.Reg())
		} else {
			mir.Before(mi).Copy(mir.Into(o.Reg()), r)
		}
	}
	return mi
}

// isHalfFor reports whether r lives in half a vector register, where a whole one is wanted.
func (s *selector) isHalfFor(want *target.RegClass, r mir.Reg) bool {
	return s.m.RealTrue16() && want.Bits == 32 && s.vector(r) && s.f.Bits(r) == 16
}

// form gives the variant of an instruction that the subtarget has, minding the two ways to hold 16 bits, or op.Invalid.
func (s *selector) form(code op.Code) op.Code {
	info := s.m.Info(code)
	variant := info.Fake16
	if s.m.RealTrue16() {
		variant = info.True16
	}
	for _, c := range [...]op.Code{variant, code} {
		if s.m.Available(c) {
			return c
		}
	}
	return op.Invalid
}

// first gives the first of the instructions that the subtarget has, or op.Invalid.
func (s *selector) first(codes ...op.Code) op.Code {
	for _, code := range codes {
		if c := s.form(code); c != op.Invalid {
			return c
		}
	}
	return op.Invalid
}

// opcodeOf finds the instruction of a form, and refuses mi if there is none.
func opcodeOf(mi *mir.Instr, form isa.Form) op.Code {
	code := form.Opcode()
	if code == op.Invalid {
		mir.Refuse(mi)
	}
	return code
}

// field is an operand for a role.
type field struct {
	role  target.Role
	value mir.Operand
}

func reg(role target.Role, r mir.Reg) field { return field{role, mir.Use(r)} }

func imm[T int | int64](role target.Role, v T) field { return field{role, mir.Imm(v)} }

var sourceRoles = [...]struct{ value, modifiers target.Role }{
	{isa.Src0, isa.Src0Mods}, {isa.Src1, isa.Src1Mods}, {isa.Src2, isa.Src2Mods},
}

// build inserts an instruction whose operands are given by role; a role that it lacks is skipped. The others are zero
// if they are immediates and new registers if they are results, and then dead unless first. dst may be NoReg.
func (s *selector) build(code op.Code, dst mir.Reg, fields ...field) *mir.Instr {
	desc := s.m.Desc(code)
	s.operands = append(s.operands[:0], make([]mir.Operand, len(desc.Operands))...)
	var taken uint32
	for i := range desc.Operands {
		o, want := &s.operands[i], &desc.Operands[i]
		j := 0
		for j < len(fields) && (fields[j].role != want.Role || taken>>j&1 != 0) {
			j++
		}
		switch {
		case j < len(fields):
			*o, taken = fields[j].value, taken|1<<j
		case i >= desc.Defs:
			o.Kind = mir.KindImm
		case i == 0 && dst != target.NoReg:
			*o = mir.Def(dst)
		case i == 0:
			*o = mir.Def(s.f.NewRegIn(isa.AllocatableClass(want.Class)))
		default:
			*o = mir.Def(s.f.NewRegIn(s.m.BoolClass())).With(mir.Dead)
		}
		if i < desc.Defs {
			o.Flags |= mir.Define
		}
	}
	return s.b.Instr(code, s.operands...)
}

// emit is build for sources in their order, and then fit.
func (s *selector) emit(code op.Code, dst mir.Reg, sources ...mir.Operand) *mir.Instr {
	var fields [len(sourceRoles)]field
	for i := range sources {
		fields[i].role, fields[i].value = sourceRoles[i].value, sources[i]
	}
	return s.fit(s.build(code, dst, fields[:len(sources)]...))
}

// value is emit into a new register of the class.
func (s *selector) value(code op.Code, c *target.RegClass, sources ...mir.Operand) mir.Reg {
	return quiet(s.emit(code, s.f.NewRegIn(c), sources...)).Reg(0)
}

// quiet marks the implicit results of an instruction, such as $scc, as dead.
func quiet(mi *mir.Instr) *mir.Instr {
	for i := mi.NumExplicit(); i < mi.Len(); i++ {
		if o := mi.Operand(i); o.IsDef() {
			o.Flags |= mir.Dead
		}
	}
	return mi
}

// inherit gives a selected instruction the flags and the memory operands of the generic one that it stands for.
func inherit(selected, generic *mir.Instr) *mir.Instr {
	selected.Flags, selected.Notes = generic.Flags, generic.Notes
	if selected.Is(target.MayRaiseFPException) && !generic.Is(target.MayRaiseFPException) {
		selected.Flags |= mir.NoFPExcept
	}
	if selected.Is(target.MayLoad | target.MayStore) {
		selected.Mem = generic.Mem
	}
	return selected
}

// become turns mi into a selected instruction with the same explicit operands.
func become(mi *mir.Instr, code op.Code) *mir.Instr {
	mi.SetOp(code)
	return mi.AddImplicit()
}

func (s *selector) scalarConstant(v int64) mir.Reg {
	return s.value(isa.S_MOV_B32, isa.SReg32, mir.Imm(v))
}

func (s *selector) vectorConstant(v int64) mir.Reg {
	return s.value(isa.V_MOV_B32_e32, isa.VGPR32, mir.Imm(v))
}

// part copies part of a register into a new one.
func (s *selector) part(c *target.RegClass, whole mir.Reg, sub target.SubReg) mir.Reg {
	return s.b.Value(op.COPY, mir.InClass(c), mir.UsePart(whole, sub))
}

// sequence joins pieces of the given width, lowest first.
func (s *selector) sequence(dst mir.Dst, bits int, pieces ...mir.Reg) mir.Reg {
	s.operands = s.operands[:0]
	for i, r := range pieces {
		s.operands = append(s.operands, mir.Use(r), mir.SubRegIndex(target.SubRegAt(i*bits, bits)))
	}
	return s.b.Value(op.REG_SEQUENCE, dst, s.operands...)
}

// setM0 copies a scalar to m0, where several instructions find an extra operand.
func (s *selector) setM0(r mir.Reg) bool {
	s.b.Copy(mir.Into(isa.M0), r)
	return s.constrain(isa.SReg32, r)
}

var use = mir.Use

func result(mi *mir.Instr) mir.Into { return mir.Into(mi.Reg(0)) }
