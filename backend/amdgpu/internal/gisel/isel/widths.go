package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Truncation and extension.

func (s *selector) truncate(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	src := mi.Reg(1)
	home := s.bankOf(mi.Reg(1))
	// A truncated boolean is never a lane mask, whatever class it has been given.
	if mi.Type(0) != mir.S1 && s.bankOf(dst) != home {
		return false
	}
	to, from := s.sized(dst, home), s.sized(src, home)
	if s.m.RealTrue16() && home == isa.VGPRBank && s.f.Bits(dst) < 16 && s.f.Class(dst) == nil && !s.f.FromIR {
		to = s.m.ClassFor(home, 16) // no user has asked for a whole register
	}
	if c := s.f.Class(dst); to == isa.VGPR16 && c != nil && c.Bits == 32 && s.f.FromIR {
		to = c // a user has asked for a whole register
	}
	if !s.constrain(from, src) || !s.constrain(to, dst) {
		return false
	}
	switch {
	case from == isa.VGPR16 && to.Bits == 32 && s.f.FromIR:
		s.sequence(result(mi), 16, src, s.b.Value(op.IMPLICIT_DEF, mir.InClass(from)))
		return true
	case mi.Type(0) == v2s16 && mi.Type(1) == v2s32:
		s.packLowHalves(dst, s.part(to, src, isa.Sub0), s.part(to, src, isa.Sub1))
		return true
	case !mi.Type(0).IsScalar():
		return false
	case from.Bits > to.Bits:
		mi.Operand(1).Sub = target.SubRegAt(0, to.Bits)
	}
	mi.SetOp(op.COPY)
	return true
}

func (s *selector) packLowHalves(dst, low, high mir.Reg) {
	if s.vector(dst) && s.m.Has(subtarget.SDWA) {
		move := s.build(isa.V_MOV_B32_sdwa, dst, reg(isa.Src0, high),
			imm(isa.DstSel, isa.SelWord1), imm(isa.DstUnused, isa.UnusedPreserve), imm(isa.Src0Sel, isa.SelWord0))
		move.Add(use(low).With(mir.Implicit)).Tie(0, move.Len()-1)
		return
	}
	if s.vector(dst) {
		high = s.value(isa.V_LSHLREV_B32_e64, isa.VGPR32, mir.Imm(16), use(high))
		low = s.value(isa.V_AND_B32_e64, isa.VGPR32, use(low), use(s.vectorConstant(0xffff)))
		s.emit(isa.V_OR_B32_e64, dst, use(high), use(low))
		return
	}
	high = s.value(isa.S_LSHL_B32, isa.SReg32, use(high), mir.Imm(16))
	low = s.value(isa.S_AND_B32, isa.SReg32, use(low), use(s.scalarConstant(0xffff)))
	quiet(s.emit(isa.S_OR_B32, dst, use(high), use(low)))
}

func (t *tables) extensions() {
	// Before GFX10 a 16-bit instruction clears the upper half of its result.
	clears := func(s *selector, _ *match) bool { return s.m.Gen < subtarget.GFX10 }
	for _, w := range [...][2]op.Code{
		{op.G_ADD, isa.V_ADD_U16_e64}, {op.G_SUB, isa.V_SUB_U16_e64}, {op.G_MUL, isa.V_MUL_LO_U16_e64},
		{op.G_SMIN, isa.V_MIN_I16_e64}, {op.G_SMAX, isa.V_MAX_I16_e64}, {op.G_UMIN, isa.V_MIN_U16_e64},
		{op.G_UMAX, isa.V_MAX_U16_e64},
	} {
		if w[0] == op.G_ADD {
			t.on(s32, is(op.G_ZEXT, is(w[0], a, b.where(negatedIsInline)).of(s16)), isa.V_SUB_U16_e64).
				by(subtractNegated)
		}
		t.on(s32, is(op.G_ZEXT, binary(w[0]).of(s16)), w[1]).when(clears)
	}
	for _, w := range [...][2]op.Code{
		{op.G_SHL, isa.V_LSHLREV_B16_e64}, {op.G_LSHR, isa.V_LSHRREV_B16_e64}, {op.G_ASHR, isa.V_ASHRREV_I16_e64},
	} {
		t.on(s32, is(op.G_ZEXT, is(w[0], b, a.of(s16)).of(s16)), w[1]).when(clears)
		t.on(s64, is(op.G_ZEXT, is(w[0], b, a.of(s16)).of(s16)), w[1]).when(clears).
			by(func(s *selector, m *match, code op.Code) {
				zero := s.vectorConstant(0)
				s.sequence(result(m.root), 32, s.value(code, isa.VGPR32, m.slots[:2]...), zero)
				s.settle(m.root.Reg(0))
			})
	}
	t.on(s32, is(op.G_ZEXT, is(op.G_BSWAP, a).of(s16)), isa.V_PERM_B32_e64).by(permute(0x0c0c0001))
	t.on(s32, is(op.G_ZEXT, a.of(s16)), isa.S_AND_B32, isa.V_AND_B32_e64).
		by(func(s *selector, m *match, code op.Code) {
			s.replace(m.root, code, 0, []mir.Operand{use(s.scalarConstant(0xffff)), m.slots[0]})
		})
	for _, from := range [...]mir.Type{s16, s32} {
		t.on(s64, is(op.G_ZEXT, a.of(from)), isa.S_MOV_B64).by((*selector).extendTo64)
		t.on(s64, is(op.G_SEXT, a.of(from)), isa.S_MOV_B64).by((*selector).extendTo64)
	}
	t.on(s64, is(op.G_ZEXT, a.of(s16)), isa.V_MOV_B64_PSEUDO).when(lacks(subtarget.UseRealTrue16)).
		by((*selector).extendTo64)
	t.code((*selector).anyExtend, op.G_ANYEXT)
	t.code((*selector).extend, op.G_SEXT, op.G_ZEXT, op.G_SEXT_INREG)
}

// scalarPair joins two scalar registers, narrowing them to the classes that the halves of a pair have.
func (s *selector) scalarPair(dst, low, high mir.Reg) {
	s.sequence(mir.Into(dst), 32, low, high)
	s.constrain(s.m.Class("sreg_32_xexec_hi_and_sreg_32_xm0"), low)
	s.constrain(isa.SReg32XM0, high)
	s.constrain(isa.SReg64, dst)
}

// extendTo64 extends a scalar of 16 or 32 bits, or zero-extends a 16-bit vector value.
func (s *selector) extendTo64(m *match, _ op.Code) {
	dst := m.root.Reg(0)
	src := m.slots[0]
	narrow := m.root.Type(1) == s16
	switch {
	case s.vector(dst):
		zero := s.scalarConstant(0)
		low := s.value(isa.V_AND_B32_e64, isa.VGPR32, use(s.scalarConstant(0xffff)), src)
		s.sequence(mir.Into(dst), 32, low, s.part(isa.VGPR32, zero, 0))
		s.settle(dst)
	case m.root.Op == op.G_ZEXT:
		zero, low := s.scalarConstant(0), src.Reg()
		if narrow {
			low = s.part(isa.SGPR32, s.value(isa.S_AND_B32, isa.SReg32, src, use(s.scalarConstant(0xffff))), 0)
		}
		s.scalarPair(dst, low, zero)
	case narrow:
		last := use(s.scalarConstant(31))
		sign := s.part(isa.SGPR32,
			s.value(isa.S_ASHR_I32, isa.SReg32, use(s.value(isa.S_SEXT_I32_I16, isa.SReg32, src)), last), 0)
		s.scalarPair(dst, s.value(isa.S_SEXT_I32_I16, isa.SReg32, src), sign)
	default:
		s.scalarPair(dst, src.Reg(), s.part(isa.SReg32XM0, s.value(isa.S_ASHR_I32, isa.SReg32, src, mir.Imm(31)), 0))
	}
}

// sourceBank is the bank of the input of an extension, which is never a lane mask if it has a class.
func (s *selector) sourceBank(r mir.Reg) *target.Bank {
	if c := s.f.Class(r); c != nil {
		return c.Bank
	}
	return s.f.Bank(r)
}

func (s *selector) anyExtend(mi *mir.Instr) bool {
	dst, src := mi.Reg(0), mi.Reg(1)
	from := s.sized(src, s.sourceBank(src))
	switch {
	case !mi.Type(0).IsScalar() || s.sourceBank(src) == isa.VCCBank:
		return false
	case mi.Type(0).Bits() <= 32 && (from != isa.VGPR16 || mi.Type(0).Bits() <= 16):
		return s.copy(mi)
	}
	if from == isa.SReg32 && mi.Type(1) == s32 {
		s.scalarPair(dst, src, s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.SReg32XM0)))
		return true
	}
	s.sequence(result(mi), from.Bits, src, s.b.Value(op.IMPLICIT_DEF, mir.InClass(from)))
	s.settle(dst)
	return s.constrain(from, src)
}

func (s *selector) extend(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	src := mi.Reg(1)
	signed := mi.Op != op.G_ZEXT
	to, from := mi.Type(0).Bits(), mi.Type(1).Bits()
	if mi.Op == op.G_SEXT_INREG {
		from = int(mi.Imm(2))
	}
	switch home := s.sourceBank(src); {
	case !mi.Type(0).IsScalar():
		return false
	case home == isa.SGPRBank && to <= 32:
		return s.constrain(isa.SReg32, src, dst) && s.extendScalar(dst, src, from, signed)
	case home == isa.SGPRBank && to <= 64:
		return s.extendScalar64(mi, from, signed)
	case home != isa.VGPRBank || to > 32:
		return false
	case !signed && isa.IsInlineInt(1<<from-1):
		s.emit(isa.V_AND_B32_e32, dst, mir.Imm(1<<from-1), use(src))
	case !signed && from == 16:
		s.sequence(result(mi), 16, src, s.value(isa.V_MOV_B16_t16_e64, isa.VGPR16, mir.Imm(0)))
		s.settle(dst, src)
	default:
		if s.classOf(src) == isa.VGPR16 {
			s.settle(src)
			src = s.sequence(mir.InClass(isa.VGPR32), 16, src, s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.VGPR16)))
		}
		s.emit([...]op.Code{isa.V_BFE_U32_e64, isa.V_BFE_I32_e64}[bitIf(signed, 1)], dst, use(src), mir.Imm(0),
			mir.Imm(from))
	}
	return true
}

// The second operand of S_BFE has the width from bit 16.
func (s *selector) extendScalar(dst, src mir.Reg, from int, signed bool) bool {
	switch {
	case signed && s.f.Bits(dst) == 32 && (from == 8 || from == 16):
		s.emit([...]op.Code{isa.S_SEXT_I32_I8, isa.S_SEXT_I32_I16}[from/16], dst, use(src))
	case signed:
		s.emit(isa.S_BFE_I32, dst, use(src), mir.Imm(from<<16))
	case isa.IsInlineInt(1<<from - 1):
		quiet(s.emit(isa.S_AND_B32, dst, use(src), mir.Imm(1<<from-1)))
	default:
		s.emit(isa.S_BFE_U32, dst, use(src), mir.Imm(from<<16))
	}
	return true
}

func (s *selector) extendScalar64(mi *mir.Instr, from int, signed bool) bool {
	src := use(mi.Reg(1))
	if mi.Op == op.G_SEXT_INREG && from <= 32 {
		src.Sub = isa.Sub0
	}
	if !s.constrain(s.sized(mi.Reg(1), isa.SGPRBank), mi.Reg(1)) || !s.constrain(isa.SReg64, mi.Reg(0)) {
		return false
	}
	pair := func(dst mir.Dst, high mir.Reg) mir.Reg {
		return s.b.Value(op.REG_SEQUENCE, dst, src, mir.SubRegIndex(isa.Sub0), use(high), mir.SubRegIndex(isa.Sub1))
	}
	switch {
	case from == 32 && signed:
		pair(result(mi), s.value(isa.S_ASHR_I32, isa.SReg32, src, mir.Imm(31)))
	default:
		if from < 32 {
			src = use(pair(mir.InClass(isa.SReg64), s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.SReg32))))
		}
		s.emit([...]op.Code{isa.S_BFE_U64, isa.S_BFE_I64}[bitIf(signed, 1)], mi.Reg(0), src, mir.Imm(from<<16))
	}
	return true
}
