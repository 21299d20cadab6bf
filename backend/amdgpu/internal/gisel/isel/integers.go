package isel

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// addOrSubtract handles pointers, 64 bits as two halves with a carry, and processors whose addition always has one.
func (s *selector) addOrSubtract(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	x := mi.Reg(1)
	y := mi.Reg(2)
	scalar := s.scalar(mi.Reg(0))
	codes := [...]op.Code{isa.S_ADD_U32, isa.S_ADDC_U32, isa.V_ADD_U32_e64, isa.V_ADD_CO_U32_e64, isa.V_ADDC_U32_e64}
	if mi.Op == op.G_SUB {
		codes = [...]op.Code{isa.S_SUB_U32, isa.S_SUBB_U32, isa.V_SUB_U32_e64, isa.V_SUB_CO_U32_e64, isa.V_SUBB_U32_e64}
	}
	switch t := mi.Type(0); {
	case t.IsVector() || t.Bits() != 32 && t.Bits() != 64:
		return false
	case t.Bits() == 32 && scalar:
		quiet(s.emit(codes[0], dst, use(x), use(y)))
	case t.Bits() == 32:
		sum := s.emit(s.first(codes[2], codes[3]), dst, use(x), use(y))
		if sum.NumDefs() == 2 && mi.Op == op.G_PTR_ADD {
			s.f.SetClass(sum.Reg(1), s.m.WaveMaskClass())
		}
	case scalar:
		h := s.halves(isa.SReg32, x, y)
		low := s.emit(codes[0], s.f.NewRegIn(isa.SReg32), use(h[0]), use(h[1])).Reg(0)
		s.sequence(result(mi), 32, low, s.value(codes[1], isa.SReg32, use(h[2]), use(h[3])))
		return s.constrain(isa.SReg64XExec, dst)
	default:
		h, carry := s.halves(isa.VGPR32, x, y), s.f.NewRegIn(s.m.WaveMaskClass())
		low := s.build(codes[3], 0, reg(isa.SDst, carry), reg(isa.Src0, h[0]), reg(isa.Src1, h[1])).Reg(0)
		s.sequence(result(mi), 32, low,
			s.fit(s.build(codes[4], 0, field{isa.SDst, mir.Def(s.f.NewRegIn(s.m.WaveMaskClass())).With(mir.Dead)},
				reg(isa.Src0, h[2]), reg(isa.Src1, h[3]), field{isa.Src2, use(carry).With(mir.Kill)})).Reg(0))
		return s.constrain(s.m.VGPRClass(64), dst)
	}
	return true
}

// halves copies out the low halves of two 64-bit registers, and then the high ones.
func (s *selector) halves(c *target.RegClass, x, y mir.Reg) [4]mir.Reg {
	return [...]mir.Reg{s.part(c, x, isa.Sub0), s.part(c, y, isa.Sub0), s.part(c, x, isa.Sub1), s.part(c, y, isa.Sub1)}
}

func (s *selector) withCarry(mi *mir.Instr) bool {
	codes := map[op.Code][2]op.Code{
		op.G_UADDO: {isa.S_ADD_U32, isa.V_ADD_CO_U32_e64}, op.G_UADDE: {isa.S_ADDC_U32, isa.V_ADDC_U32_e64},
		op.G_USUBO: {isa.S_SUB_U32, isa.V_SUB_CO_U32_e64}, op.G_USUBE: {isa.S_SUBB_U32, isa.V_SUBB_U32_e64},
	}[mi.Op]
	if s.isMask(mi.Reg(1)) {
		s.fit(become(mi, codes[1]).Add(mir.Imm(0)))
		return true
	}
	if mi.Len() == 5 {
		s.b.Copy(mir.Into(isa.SCC), mi.Reg(4))
	}
	sum := s.b.Instr(codes[0], mir.Def(mi.Reg(0)), use(mi.Reg(2)), use(mi.Reg(3)))
	if !s.f.HasUses(mi.Reg(1)) {
		quiet(sum)
	} else {
		s.b.Copy(mir.Into(mi.Reg(1)), isa.SCC)
		if s.f.Class(mi.Reg(1)) == nil {
			s.f.SetClass(mi.Reg(1), isa.SReg32)
		}
	}
	return s.constrain(isa.SReg32, mi.Reg(0)) && s.constrain(isa.SReg32, mi.Regs(2, mi.Len())...)
}

func (s *selector) multiplyAdd64(mi *mir.Instr) bool {
	codes := [...]op.Code{isa.V_MAD_U64_U32_e64, isa.V_MAD_U64_U32_gfx11_e64}
	if mi.Op == isa.G_AMDGPU_MAD_I64_I32 {
		codes = [...]op.Code{isa.V_MAD_I64_I32_e64, isa.V_MAD_I64_I32_gfx11_e64}
	}
	s.fit(become(mi, codes[bitIf(s.m.Has(subtarget.MadIntraFwdBug), 1)]).Add(mir.Imm(0)))
	return true
}

// multiplyAdd32 takes the low half of a 64-bit multiply-add, whose addend's high half does not matter.
func (s *selector) multiplyAdd32(m *match, code op.Code) {
	if s.m.Has(subtarget.MadIntraFwdBug) {
		code = isa.V_MAD_U64_U32_gfx11_e64
	}
	s.settle(m.reg(2))
	addend := s.sequence(mir.InClass(s.m.VGPRClass(64)), 32, m.reg(2),
		s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.VGPR32)))
	s.b.Value(op.COPY, result(m.root),
		mir.UsePart(s.emit(code, 0, m.slots[0], m.slots[1], use(addend)).Reg(0), isa.Sub0))
	s.constrain(isa.VGPR32, m.root.Reg(0))
}

// scalarBitwise handles lane masks, and scalars of the types that have no rows.
func (s *selector) scalarBitwise(mi *mir.Instr) bool {
	home := s.bankOf(mi.Reg(0))
	if home != isa.SGPRBank && home != isa.VCCBank {
		return false
	}
	codes := map[op.Code][2]op.Code{
		op.G_AND: {isa.S_AND_B32, isa.S_AND_B64}, op.G_OR: {isa.S_OR_B32, isa.S_OR_B64},
		op.G_XOR: {isa.S_XOR_B32, isa.S_XOR_B64},
	}[mi.Op]
	wide := mi.Type(0).Bits() > 32 || home == isa.VCCBank && s.m.WaveSize() == 64
	s.fit(quiet(become(mi, codes[bitIf(wide, 1)])))
	return true
}

// insertField emits V_BFI_B32, for 64 bits on each half. Its sources are copied to vector registers, since looking
// through copies may have found more scalar ones than the constant bus carries.
func (s *selector) insertField(m *match, code op.Code) {
	word := func(dst mir.Reg, sub target.SubReg) mir.Reg {
		var sources [3]mir.Operand
		for i := range slices.Backward(sources[:]) {
			s.settle(m.reg(i))
			sources[i] = use(s.part(isa.VGPR32, m.reg(i), sub))
		}
		return inherit(s.emit(code, dst, sources[:]...), m.root).Reg(0)
	}
	if m.root.Type(0) == s32 {
		word(m.root.Reg(0), 0)
		return
	}
	high := word(0, isa.Sub1)
	s.sequence(result(m.root), 32, word(0, isa.Sub0), high)
	s.settle(m.root.Reg(0))
}

func (s *selector) reverse64(m *match, code op.Code) {
	s.settle(m.root.Reg(0), m.reg(0))
	high := s.value(code, isa.VGPR32, use(s.part(isa.VGPR32, m.reg(0), isa.Sub0)))
	s.sequence(result(m.root), 32, s.value(code, isa.VGPR32, use(s.part(isa.VGPR32, m.reg(0), isa.Sub1))), high)
}

// swapByRotating reverses bytes without V_PERM_B32: alternate bytes of the value rotated by 24 and by 8.
func (s *selector) swapByRotating(m *match, code op.Code) {
	by8 := s.value(isa.V_ALIGNBIT_B32_e64, isa.VGPR32, m.slots[0], m.slots[0], mir.Imm(8))
	by24 := s.value(isa.V_ALIGNBIT_B32_e64, isa.VGPR32, m.slots[0], m.slots[0], mir.Imm(24))
	s.emit(code, m.root.Reg(0), use(s.scalarConstant(0x00ff00ff)), use(by24), use(by8))
}

// alignBits is a funnel shift, whose true16 form takes its amount in half a register.
func (s *selector) alignBits(m *match, code op.Code) {
	if s.m.Info(code).Has(isa.True16) {
		s.settle(m.reg(2))
		m.slots[2] = use(s.part(isa.VGPR16, m.reg(2), isa.Lo16))
	}
	s.replace(m.root, code, 0, m.slots[:3])
}

func (s *selector) extractField(mi *mir.Instr) bool {
	code := isa.V_BFE_U32_e64
	if mi.Op == op.G_SBFX {
		code = isa.V_BFE_I32_e64
	}
	s.emit(code, mi.Reg(0), use(mi.Reg(1)), use(mi.Reg(2)), use(mi.Reg(3)))
	return true
}

// maskPointer leaves alone a half of a 64-bit pointer whose mask is known to be all ones.
func (s *selector) maskPointer(mi *mir.Instr) bool {
	dst := mi.Reg(0)
	pointer := mi.Reg(1)
	mask := mi.Reg(2)
	if s.bankOf(dst) != s.bankOf(pointer) {
		return false
	}
	ones := s.known.Bits(mask).One.ZExt(64)
	keeps := [2]bool{apint.Low(64, 32).AndNot(ones).IsZero(), apint.High(64, 32).AndNot(ones).IsZero()}
	and, word := isa.S_AND_B32, isa.SReg32
	if s.vector(dst) {
		and, word = isa.V_AND_B32_e64, isa.VGPR32
	}
	s.settle(dst, pointer, mask)
	switch {
	case mi.Type(0).Bits() == 32:
		quiet(s.emit(and, dst, use(pointer), use(mask)))
	case s.scalar(dst) && !keeps[0] && !keeps[1]:
		quiet(s.emit(isa.S_AND_B64, dst, use(pointer), use(mask)))
	default:
		halves := []mir.Reg{s.part(word, pointer, isa.Sub0), s.part(word, pointer, isa.Sub1)}
		for i, keep := range keeps {
			if !keep {
				part := s.part(word, mask, isa.Sub(i, 1))
				halves[i] = s.emit(and, s.f.NewRegIn(word), use(halves[i]), use(part)).Reg(0)
			}
		}
		s.sequence(result(mi), 32, halves...)
	}
	return true
}
