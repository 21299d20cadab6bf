package isel

import (
	"slices"

	"fmt"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The instructions that only name, move, join or split values.

func (s *selector) copy(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	src := mi.Reg(1)
	toMask := s.isMask(mi.Reg(0))
	mi.SetOp(op.COPY)
	// A physical scalar register is a lane mask already, or $scc; any other boolean has to be spread over the lanes.
	arrives := src.IsPhysical() && !isa.IsVector(src)
	if !toMask {
		s.settle(dst, src)
		return true
	} else if s.isMask(src) || arrives {
		s.settle(dst)
		return true
	}
	if src.IsPhysical() {
		mir.Refuse(mi)
	}
	if !s.constrain(s.m.BoolClass(), dst) {
		return false
	}
	switch v, constant := s.f.ConstantOf(src); {
	case constant:
		s.b.Value(s.wave.Mov, result(mi), mir.Imm(-(v & 1)))
	case s.classOf(src) == isa.VGPR16:
		s.emit(isa.V_CMP_NE_U16_t16_e64, dst, mir.Imm(0),
			use(s.value(isa.V_AND_B16_t16_e64, isa.VGPR16, mir.Imm(1), use(src))))
	default:
		// Only the low bit is defined.
		and := isa.V_AND_B32_e32
		if s.classOf(src).Bank == isa.SGPRBank {
			and = isa.S_AND_B32
		}
		bit := quiet(s.b.Build(and, []mir.Dst{mir.InClass(s.classOf(src))}, mir.Imm(1), use(src))).Reg(0)
		s.b.Value(isa.V_CMP_NE_U32_e64, result(mi), mir.Imm(0), use(bit))
	}
	s.settle(src)
	mi.Erase()
	return true
}

func (s *selector) hint(mi *mir.Instr) bool {
	dst, src := mi.Reg(0), mi.Reg(1)
	if c := s.f.Class(dst); c != nil {
		s.f.SetClass(src, c)
	}
	mi.Erase()
	s.f.ReplaceReg(dst, src)
	return true
}

func (s *selector) phi(mi *mir.Instr) bool {
	c := s.classOf(mi.Reg(0))
	// A divergent boolean phi has to merge lanes. Once those are lowered, one that is left picks a whole mask.
	if c == nil || mi.Op == op.G_PHI && mi.Type(0) == mir.S1 && (!s.f.FromIR || s.bankOf(mi.Reg(0)) != isa.VCCBank) {
		return false
	}
	for i := 1; i < mi.Len(); i += 2 {
		s.settle(mi.Reg(i))
	}
	mi.SetOp(op.PHI)
	return s.constrain(c, mi.Reg(0))
}

func (s *selector) undefined(mi *mir.Instr) bool {
	s.settle(mi.Reg(0))
	mi.SetOp(op.IMPLICIT_DEF)
	return true
}

func (s *selector) constant(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	value := mi.Operand(1)
	bits := mi.Type(0).Bits()
	code, scalar := isa.V_MOV_B32_e32, s.scalar(dst)
	switch {
	case s.bankOf(dst) == isa.VCCBank:
		code = s.wave.Mov
	case !scalar && !s.vector(dst), bits != 16 && bits != 32 && bits != 64:
		return false
	case bits == 64 && !scalar:
		code = isa.V_MOV_B64_PSEUDO
	case bits == 64:
		code = isa.S_MOV_B64_IMM_PSEUDO
		if s.m.IsInline(value.Imm(), isa.I64) && !mi.Type(0).IsPointer() {
			code = isa.S_MOV_B64
		}
	case scalar:
		code = isa.S_MOV_B32
	case bits == 16 && s.m.RealTrue16():
		code = isa.V_MOV_B16_t16_e64
	}
	s.emit(code, dst, mir.Imm(value.Imm()))
	return true
}

// address takes a stack object, or a variable whose address is a 32-bit constant that is known only later.
func (s *selector) address(mi *mir.Instr) bool {
	space := mi.Type(0).AddrSpace()
	if mi.Op == op.G_GLOBAL_VALUE && space != addrspace.Local && space != addrspace.Region {
		mir.Refuse(mi)
	}
	code := isa.S_MOV_B32
	if s.vector(mi.Reg(0)) {
		code = isa.V_MOV_B32_e32
	}
	s.fit(become(mi, code))
	return true
}

func (s *selector) merge(mi *mir.Instr) bool {
	bits, c := mi.Type(1).Bits(), s.sized(mi.Reg(0), s.bankOf(mi.Reg(0)))
	if bits == 16 && c != nil && s.m.RealTrue16() {
		return s.mergeHalves(mi, c)
	}
	if bits%32 != 0 || c == nil {
		return false
	}
	joined := s.f.Def(s.sequence(result(mi), bits, mi.Regs(1, mi.Len())...))
	for i := 1; i < mi.Len(); i++ {
		joined.Operand(2*i - 1).Flags = mi.Operand(i).Flags & mir.Undef
		s.settle(mi.Reg(i))
	}
	return s.constrain(c, mi.Reg(0))
}

func (s *selector) unmerge(mi *mir.Instr) bool {
	n := mi.NumDefs()
	src, bits := mi.Reg(n), mi.Type(0).Bits()
	if bits == 16 && s.m.RealTrue16() && s.scalar(src) && s.f.FromIR {
		return s.unmergeScalarHalves(mi)
	}
	if bits%32 != 0 && (bits != 16 || !s.m.RealTrue16() || !s.vector(src)) ||
		!s.constrain(s.sized(src, s.bankOf(src)), src) {
		return false
	}
	for i := range n {
		part := target.SubRegAt(i*bits, bits)
		s.b.Value(op.COPY, mir.Into(mi.Reg(i)), mir.UsePart(src, part))
		// Scalar tuples are aligned, so a class may lack the part.
		if s.m.SubRegClass(s.sized(src, s.bankOf(src)), part) == nil {
			return false
		}
		s.settle(mi.Reg(i))
	}
	return true
}

// mergeHalves joins 16-bit values, which llc 21 cannot. Scalar registers have no halves, and are packed.
func (s *selector) mergeHalves(mi *mir.Instr, c *target.RegClass) bool {
	parts, bits := mi.Regs(1, mi.Len()), 16
	if len(parts)%2 != 0 {
		return false
	}
	s.settle(parts...)
	if s.scalar(mi.Reg(0)) {
		var words []mir.Reg
		for pair := range slices.Chunk(parts, 2) {
			words = append(words, s.value(isa.S_PACK_LL_B32_B16, isa.SReg32, use(pair[0]), use(pair[1])))
		}
		parts, bits = words, 32
	}
	if len(parts) == 1 {
		s.b.Copy(result(mi), parts[0])
	} else {
		s.sequence(result(mi), bits, parts...)
	}
	return s.constrain(c, mi.Reg(0))
}

// unmergeScalarHalves shifts each high half down. llc 21 gives the low half in its place.
func (s *selector) unmergeScalarHalves(mi *mir.Instr) bool {
	n := mi.NumDefs()
	src := mi.Reg(n)
	if !s.constrain(s.sized(src, s.bankOf(src)), src) {
		return false
	}
	for i := range n {
		word := use(src)
		if n > 2 {
			word = mir.UsePart(src, target.SubRegAt(i/2*32, 32))
		}
		if i%2 == 1 {
			word = use(s.value(isa.S_LSHR_B32, isa.SReg32, word, mir.Imm(16)))
		}
		s.b.Value(op.COPY, mir.Into(mi.Reg(i)), word)
		s.settle(mi.Reg(i))
	}
	return true
}

// subRegister gives the part of a register at a bit offset, if its class has one.
func (s *selector) subRegister(whole mir.Reg, offset int64, bits int) (sub target.SubReg, ok bool) {
	sub = target.SubRegAt(int(offset), max(bits, 32))
	c := s.sized(whole, s.bankOf(whole))
	return sub, offset%32 == 0 && bits <= 128 && s.constrain(s.m.SubClassWithSubReg(c, sub), whole)
}

func (s *selector) extract(mi *mir.Instr) bool {
	sub, ok := s.subRegister(mi.Reg(1), mi.Imm(2), mi.Type(0).Bits())
	if ok {
		s.settle(mi.Reg(0))
		s.b.Value(op.COPY, result(mi), mir.UsePart(mi.Reg(1), sub))
	}
	return ok
}

func (s *selector) insert(mi *mir.Instr) bool {
	if mi.Type(2).Bits()%32 != 0 {
		return false
	}
	sub, ok := s.subRegister(mi.Reg(1), mi.Imm(3), mi.Type(2).Bits())
	if ok {
		s.settle(mi.Reg(0), mi.Reg(2))
		s.b.Value(op.INSERT_SUBREG, result(mi), use(mi.Reg(1)), use(mi.Reg(2)), mir.SubRegIndex(sub))
	}
	return ok
}

func (s *selector) readAnyLane(mi *mir.Instr) bool {
	s.emit(isa.V_READFIRSTLANE_B32, mi.Reg(0), use(mi.Reg(1)))
	return true
}

func (s *selector) lanesLog2() mir.Operand { return mir.Imm(5 + s.m.WaveSize()/64) }

// waveAddress turns the stack pointer, which counts the bytes of all lanes, into one lane's address.
func (s *selector) waveAddress(mi *mir.Instr) bool {
	if s.vector(mi.Reg(0)) {
		s.emit(isa.V_LSHRREV_B32_e64, mi.Reg(0), s.lanesLog2(), use(mi.Reg(1)))
	} else {
		quiet(s.emit(isa.S_LSHR_B32, mi.Reg(0), use(mi.Reg(1)), s.lanesLog2()))
	}
	return true
}

func (s *selector) restoreStack(mi *mir.Instr) bool {
	if !s.constrain(isa.SReg32, mi.Reg(0)) {
		return false
	}
	if saved := s.f.DefBy(isa.G_AMDGPU_WAVE_ADDRESS, mi.Reg(0)); saved != nil {
		s.b.Copy(mir.Into(isa.SGPR(32, 1)), saved.Reg(1))
	} else {
		s.b.Copy(mir.Into(isa.SGPR(32, 1)), s.value(isa.S_LSHR_B32, isa.SReg32, use(mi.Reg(0)), s.lanesLog2()))
	}
	return true
}

// CheckInput gives what keeps mi from being selected although earlier passes accept it, or "".
func CheckInput(mi *mir.Instr) string {
	if mi.Op != op.COPY || mi.Func().Bank(mi.Reg(0)) != isa.VCCBank {
		return ""
	}
	lanes := mi.Func().Target.(*isa.Machine).WaveSize()
	if src := mi.Reg(1); src.IsPhysical() && src != isa.SCC && !isa.IsVector(src) && isa.Bits(src) != lanes {
		return fmt.Sprintf("a lane mask has %d bits on wave%d, but is copied from a register of %d", lanes, lanes,
			isa.Bits(src))
	}
	return ""
}
