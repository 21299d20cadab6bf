package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
	"github.com/litrun/litrun/backend/internal/target"
)

// Truncation and extension.

func (s *selector) truncate(mi *mir.Instr) bool {
	dst, src, home := mi.Reg(0), mi.Reg(1), s.bankOf(mi.Reg(1))
	// A truncated boolean is never a lane mask, whatever class it has been given.
	if mi.Type(0) != mir.S1 && s.bankOf(dst) != home {
		return false
	}
	to, from := s.sized(dst, home), s.sized(src, home)
	if !s.constrain(from, src) || !s.constrain(to, dst) {
		return false
	}
	switch {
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
		{op.G_SMIN, isa.V_MIN_I16_e64}, {op.G_SMAX, isa.V_MAX_I16_e64}, {op.G_UMIN, isa.V_MIN_U16_e64}, {op.G_UMAX, isa.V_MAX_U16_e64},
	} {
		if w[0] == op.G_ADD {
			t.on(s32, is(op.G_ZEXT, is(w[0], a, b.where(negatedIsInline)).of(s16)), isa.V_SUB_U16_e64).by(subtractNegated)
		}
		t.on(s32, is(op.G_ZEXT, binary(w[0]).of(s16)), w[1]).when(clears)
	}
	for _, w := range [...][2]op.Code{{op.G_SHL, isa.V_LSHLREV_B16_e64}, {op.G_LSHR, isa.V_LSHRREV_B16_e64}, {op.G_ASHR, isa.V_ASHRREV_I16_e64}} {
		t.on(s32, is(op.G_ZEXT, is(w[0], b, a.of(s16)).of(s16)), w[1]).when(clears)
	}
	t.on(s32, is(op.G_ZEXT, is(op.G_BSWAP, a).of(s16)), isa.V_PERM_B32_e64).by(permute(0x0c0c0001))
	t.on(s32, is(op.G_ZEXT, a.of(s16)), isa.S_AND_B32, isa.V_AND_B32_e64).when(lacks(subtarget.UseRealTrue16)).
		by(func(s *selector, m *match, code op.Code) {
			s.replace(m.root, code, 0, []mir.Operand{use(s.scalarConstant(0xffff)), m.slots[0]})
		})
	t.code((*selector).anyExtend, op.G_ANYEXT)
	t.code((*selector).extend, op.G_SEXT, op.G_ZEXT, op.G_SEXT_INREG)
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
	s.sequence(result(mi), from.Bits, src, s.b.Value(op.IMPLICIT_DEF, mir.InClass(from)))
	s.settle(dst)
	return s.constrain(from, src)
}

func (s *selector) extend(mi *mir.Instr) bool {
	dst, src, signed := mi.Reg(0), mi.Reg(1), mi.Op != op.G_ZEXT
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
		s.emit([...]op.Code{isa.V_BFE_U32_e64, isa.V_BFE_I32_e64}[bitIf(signed, 1)], dst, use(src), mir.Imm(0), mir.Imm(from))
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
	case from == 32:
		pair(result(mi), s.scalarConstant(0))
	default:
		if from < 32 {
			src = use(pair(mir.InClass(isa.SReg64), s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.SReg32))))
		}
		s.emit([...]op.Code{isa.S_BFE_U64, isa.S_BFE_I64}[bitIf(signed, 1)], mi.Reg(0), src, mir.Imm(from<<16))
	}
	return true
}
