package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Compares, and what reads their results.

var integerConditions = map[mir.Predicate]struct {
	condition isa.Condition
	kind      isa.Kind
}{
	mir.IntEQ:  {isa.Equal, isa.UnsignedInt},
	mir.IntNE:  {isa.Unequal, isa.UnsignedInt},
	mir.IntUGT: {isa.Greater, isa.UnsignedInt},
	mir.IntUGE: {isa.Greater | isa.Equal, isa.UnsignedInt},
	mir.IntULT: {isa.Less, isa.UnsignedInt},
	mir.IntULE: {isa.Less | isa.Equal, isa.UnsignedInt},
	mir.IntSGT: {isa.Greater, isa.SignedInt},
	mir.IntSGE: {isa.Greater | isa.Equal, isa.SignedInt},
	mir.IntSLT: {isa.Less, isa.SignedInt},
	mir.IntSLE: {isa.Less | isa.Equal, isa.SignedInt},
}

// comparison gives the instruction of an encoding that tests a predicate on values of a width, or op.Invalid.
func comparison(encoding isa.Encoding, p mir.Predicate, bits int) op.Code {
	form := isa.Form{Encoding: encoding, Operation: isa.Cmp, Condition: isa.Condition(p), Data: isa.Float(bits)}
	if integer, ok := integerConditions[p]; ok {
		form.Condition, form.Data.Kind = integer.condition, integer.kind
	}
	return form.Opcode()
}

func (s *selector) vectorCompare(p mir.Predicate, bits int) op.Code {
	if code := comparison(isa.VOP3, p, bits); code != op.Invalid {
		return s.form(code)
	}
	return op.Invalid
}

func (s *selector) compare(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	p := mi.Operand(1).Predicate()
	bits := s.f.Bits(mi.Reg(2))
	sources := []mir.Operand{use(mi.Reg(2)), use(mi.Reg(3))}
	if !s.isMask(dst) {
		code := comparison(isa.SOPC, p, bits)
		if !s.m.Available(code) {
			return false
		}
		s.emit(code, 0, sources...)
		s.b.Copy(result(mi), isa.SCC)
		return s.constrain(isa.SReg32, dst)
	}
	code := s.vectorCompare(p, bits)
	switch {
	case code == op.Invalid || p == mir.FloatFalse || p == mir.FloatTrue:
		return false
	case p.IsInt():
		s.constrain(s.m.BoolClass(), dst)
		s.emit(code, dst, sources...)
	default:
		s.replace(mi, code, 0, sources)
	}
	return true
}

// compareToMask is a compare whose lane mask is an ordinary integer.
func (s *selector) compareToMask(mi *mir.Instr) bool {
	dst, p := mi.Reg(0), mir.Predicate(mi.Imm(4))
	if s.bankOf(dst) == isa.VCCBank || s.f.Bits(dst) != s.m.WaveSize() || mi.Type(2) == mir.S1 {
		mir.Refuse(mi)
	}
	s.constrain(s.m.BoolClass(), dst)
	if isInt := mi.Intrinsic() == intrinsic.Icmp; isInt && !p.IsInt() || !isInt && p > mir.FloatTrue {
		s.b.Value(op.IMPLICIT_DEF, result(mi))
		return true
	}
	code := s.vectorCompare(p, s.f.Bits(mi.Reg(2)))
	if code != op.Invalid {
		s.replace(mi, code, 0, []mir.Operand{use(mi.Reg(2)), use(mi.Reg(3))}).Flags = 0
	}
	return code != op.Invalid
}

func (s *selector) selection(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	condition := mi.Reg(1)
	yes := use(mi.Reg(2))
	no := use(mi.Reg(3))
	switch t := mi.Type(0); {
	case !s.isMask(condition):
		s.b.Copy(mir.Into(isa.SCC), condition)
		if s.f.Class(condition) == nil {
			s.settle(condition)
		}
		s.emit([...]op.Code{isa.S_CSELECT_B32, isa.S_CSELECT_B64}[bitIf(t.Bits() == 64, 1)], dst, yes, no)
	case t.Bits() > 32:
		return false
	case t == s16 && s.m.RealTrue16():
		s.replace(mi, isa.V_CNDMASK_B16_t16_e64, anyType|exactBits, []mir.Operand{no, yes, use(condition)})
	case t == s32:
		s.replace(mi, isa.V_CNDMASK_B32_e64, anyType|exactBits, []mir.Operand{no, yes, use(condition)})
	default:
		s.emit(isa.V_CNDMASK_B32_e64, dst, no, yes, use(condition))
	}
	return true
}

// onlyActiveLanes reports whether a lane mask is known to be zero in the lanes that are off, as a compare's is.
func (s *selector) onlyActiveLanes(mask mir.Reg, depth int) bool {
	def := s.f.Def(mask)
	if def == nil || depth > 16 {
		return false
	}
	switch def.Op {
	case op.COPY:
		return s.onlyActiveLanes(def.Reg(1), depth+1)
	case op.G_AND, op.G_OR, op.G_XOR:
		return s.onlyActiveLanes(def.Reg(1), depth+1) && s.onlyActiveLanes(def.Reg(2), depth+1)
	}
	return def.Op == op.G_ICMP || def.Op == op.G_FCMP || def.Intrinsic() == intrinsic.Class
}

func (s *selector) branch(mi *mir.Instr) bool {
	if mi.Op == op.G_BR {
		become(mi, isa.S_BRANCH)
		return true
	}
	condition := mi.Reg(0)
	code := isa.S_CBRANCH_SCC1
	flag := isa.SCC
	class := isa.SReg32
	if s.isMask(condition) {
		code = isa.S_CBRANCH_VCCNZ
		flag = isa.VCC
		class = s.m.BoolClass()
		if s.m.WaveSize() == 32 {
			flag = isa.VCCLo
		}
		if !s.onlyActiveLanes(condition, 0) {
			condition = quiet(s.b.Build(s.wave.And, []mir.Dst{mir.InClass(class)}, use(condition), use(s.wave.Exec))).
				Reg(0)
		}
	} else if mi.Type(0) != s32 {
		return false
	}
	if s.f.Class(condition) == nil {
		s.f.SetClass(condition, class)
	}
	s.b.Copy(mir.Into(flag), condition)
	s.b.Instr(code, *mi.Operand(1))
	return true
}

// maskToScalar reads a lane mask that is the same in all active lanes as a boolean.
func (s *selector) maskToScalar(mi *mir.Instr) bool {
	code := [...]op.Code{isa.S_CMP_LG_U32, isa.S_CMP_LG_U64}[s.m.WaveSize()/64]
	if s.m.Available(code) {
		s.emit(code, 0, use(mi.Reg(1)), mir.Imm(0))
	} else {
		// Without a 64-bit compare, a bitwise operation tells whether its result is zero.
		s.emit(isa.S_OR_B64, s.f.NewRegIn(s.m.BoolClass()), use(mi.Reg(1)), use(mi.Reg(1)))
	}
	s.b.Copy(result(mi), isa.SCC)
	return s.constrain(isa.SReg32, mi.Reg(0))
}

func (s *selector) scalarToMask(mi *mir.Instr) bool {
	if v, ok := s.f.ConstantOf(mi.Reg(1)); ok && v == 0 {
		s.emit(s.wave.Mov, mi.Reg(0), mir.Imm(0))
	} else if ok {
		s.b.Copy(result(mi), s.wave.Exec)
		s.constrain(s.m.BoolClass(), mi.Reg(0))
	} else {
		s.b.Copy(mir.Into(isa.SCC), mi.Reg(1))
		s.emit(s.wave.CSelect, mi.Reg(0), use(s.wave.Exec), mir.Imm(0))
	}
	return true
}

// ballot gives the active lanes in which a boolean holds, zero-extended if the result is wider than the wave.
func (s *selector) ballot(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	mask := mi.Reg(2)
	bits := mi.Type(0).Bits()
	if bits < s.m.WaveSize() {
		mir.Refuse(mi)
	} else if bits > s.m.WaveSize() {
		dst = s.f.NewRegIn(s.m.BoolClass())
	}
	switch v, constant := s.f.ConstantOf(mask); {
	case constant && v == 0:
		s.b.Value(s.wave.Mov, mir.Into(dst), mir.Imm(0))
	case constant:
		s.b.Copy(mir.Into(dst), s.wave.Exec)
	case s.comparedIn(mi.Block(), mask, 0):
		s.b.Copy(mir.Into(dst), mask)
	default:
		quiet(s.emit(s.wave.And, dst, use(mask), use(s.wave.Exec)))
	}
	if dst != mi.Reg(0) {
		s.sequence(result(mi), 32, dst, s.scalarConstant(0))
		s.settle(mi.Reg(0))
	}
	return s.constrain(s.m.BoolClass(), dst)
}

// comparedIn reports whether a mask comes from a compare in the block, and so under the same exec mask.
func (s *selector) comparedIn(block *mir.Block, mask mir.Reg, depth int) bool {
	def := s.f.Def(mask)
	switch {
	case def == nil || def.Block() != block || depth > 16:
		return false
	case def.Op == op.G_AND:
		return s.comparedIn(block, def.Reg(1), depth+1) || s.comparedIn(block, def.Reg(2), depth+1)
	case def.Op == op.COPY:
		fromScalar := def.Reg(1).IsVirtual() && s.f.DefBy(op.G_TRUNC, def.Reg(1)) != nil && s.scalar(def.Reg(1))
		return fromScalar || s.f.DefBy(isa.G_AMDGPU_COPY_VCC_SCC, def.Reg(1)) != nil
	}
	return def.Op == op.G_ICMP || def.Op == op.G_FCMP || def.Op == isa.G_AMDGPU_COPY_VCC_SCC
}
