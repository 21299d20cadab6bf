package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/combiner"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func (s *selector) buildVector(mi *mir.Instr) bool {
	if mi.Op == op.G_BUILD_VECTOR && mi.Type(1).Bits() >= 32 {
		return s.merge(mi)
	}
	dst := mi.Reg(0)
	low := mi.Reg(1)
	high := mi.Reg(2)
	if mi.Type(0) != v2s16 || mi.Type(1).Bits() > 32 || s.bankOf(dst) == isa.AGPRBank {
		return false
	}
	lowBits, lowKnown := s.f.ConstantThrough(low, mir.ThroughAnyExt|mir.ThroughFloat)
	highBits, highKnown := s.f.ConstantThrough(high, mir.ThroughAnyExt|mir.ThroughFloat)
	switch {
	case lowKnown && highKnown:
		code := [...]op.Code{isa.S_MOV_B32, isa.V_MOV_B32_e32}[bitIf(s.vector(dst), 1)]
		s.emit(code, dst, mir.Imm(lowBits.Imm()&0xffff|highBits.Imm()&0xffff<<16))
	case s.f.SourceBy(op.G_IMPLICIT_DEF, high) != nil:
		s.b.Copy(result(mi), low)
		if s.classOf(low) == isa.VGPR16 {
			s.settle(dst, low)
			break
		}
		return s.constrain(s.classOf(dst), dst, low)
	case s.scalar(dst):
		s.packScalar(mi, highKnown && highBits.Imm() == 0)
	case mi.Op == op.G_BUILD_VECTOR && s.form(isa.V_PACK_B32_F16_e64) != op.Invalid &&
		combiner.IsCanonical(s.f, low) && combiner.IsCanonical(s.f, high):
		s.replace(mi, s.form(isa.V_PACK_B32_F16_e64), 0, mir.Uses(low, high))
	case s.m.RealTrue16() && mi.Op == op.G_BUILD_VECTOR && !s.isBlank(low) && !s.isConstant(high, 0):
		s.sequence(result(mi), 16, low, high)
		s.settle(dst, low, high)
	default:
		s.packVector(mi)
	}
	return true
}

// isBlank reports whether a half is zero, or may as well be.
func (s *selector) isBlank(r mir.Reg) bool {
	return s.isConstant(r, 0) || s.f.SourceBy(op.G_IMPLICIT_DEF, r) != nil
}

func (s *selector) packVector(mi *mir.Instr) {
	dst := mi.Reg(0)
	low := use(mi.Reg(1))
	high := use(mi.Reg(2))
	top, fromTop := s.shiftedDown(mi, mi.Reg(1))
	otherTop, bothFromTop := s.shiftedDown(mi, mi.Reg(2))
	switch {
	case mi.Op == op.G_BUILD_VECTOR && s.isBlank(low.Reg()):
		s.emit(isa.V_LSHLREV_B32_e64, dst, mir.Imm(16), high)
	case mi.Op == op.G_BUILD_VECTOR && s.isConstant(high.Reg(), 0):
		s.emit(isa.V_AND_B32_e64, dst, use(s.scalarConstant(0xffff)), low)
	case fromTop && bothFromTop && mi.Op == op.G_BUILD_VECTOR && s.m.Gen >= subtarget.GFX9:
		const topHalves = 0x07060302
		s.emit(isa.V_PERM_B32_e64, dst, use(otherTop), use(top), use(s.scalarConstant(topHalves)))
	case fromTop && mi.Op == op.G_BUILD_VECTOR && s.m.Gen >= subtarget.GFX9:
		s.emit(s.first(isa.V_ALIGNBIT_B32_opsel_e64, isa.V_ALIGNBIT_B32_e64), dst, high, use(top), mir.Imm(16))
	default:
		s.emit(isa.V_LSHL_OR_B32_e64, dst, high, mir.Imm(16),
			use(s.value(isa.V_AND_B32_e32, isa.VGPR32, mir.Imm(0xffff), low)))
	}
}

// packScalar picks the S_PACK that takes a half straight from the top of a register, where it would be shifted down.
func (s *selector) packScalar(mi *mir.Instr, highIsZero bool) {
	dst := mi.Reg(0)
	low := mi.Reg(1)
	high := mi.Reg(2)
	lowTop, fromLowTop := s.shiftedDown(mi, low)
	switch highTop, fromHighTop := s.shiftedDown(mi, high); {
	case fromLowTop && fromHighTop:
		s.emit(isa.S_PACK_HH_B32_B16, dst, use(lowTop), use(highTop))
	case fromHighTop:
		s.emit(isa.S_PACK_LH_B32_B16, dst, use(low), use(highTop))
	case fromLowTop && highIsZero:
		quiet(s.emit(isa.S_LSHR_B32, dst, use(lowTop), mir.Imm(16)))
	case fromLowTop && s.m.Has(subtarget.SPackHL):
		s.emit(isa.S_PACK_HL_B32_B16, dst, use(lowTop), use(high))
	default:
		s.emit(isa.S_PACK_LL_B32_B16, dst, use(low), use(high))
	}
}

// indexed splits an index into a register and the element that a constant term selects, if that is within the vector.
func (s *selector) indexed(index mir.Reg, vector mir.Type) (mir.Reg, target.SubReg) {
	base, offset := regbank.BaseAndOffset(s.f, index)
	if base == target.NoReg || offset < 0 || offset >= int64(vector.Lanes()) {
		base, offset = index, 0
	}
	return base, target.SubRegAt(int(offset)*vector.ElemBits(), vector.ElemBits())
}

func (s *selector) usesIndexMode() bool {
	return s.m.Has(subtarget.UseVGPRIndexMode) || s.info.Switches.VGPRIndexMode && s.m.Has(subtarget.VGPRIndexMode)
}

// indexedMove gives the pseudo instruction for the vector that mi reads. There are none for 6, 7 or 13 to 15 elements,
// so those take the next.
func indexedMove(mi *mir.Instr, operation isa.Operation, variant isa.Variant) op.Code {
	const longest = 32
	vector := mi.Type(1)
	form := isa.Form{Operation: operation, Variant: variant, Data: isa.Raw(vector.ElemBits()), Count: vector.Lanes()}
	for form.Count < longest && form.Opcode() == op.Invalid {
		form.Count++
	}
	return opcodeOf(mi, form)
}

func (s *selector) canIndex(vector, index mir.Reg) bool {
	bits := s.f.Type(vector).ElemBits()
	return s.scalar(index) && (bits == 32 || bits == 64 && s.scalar(vector)) && s.classOf(vector) != nil
}

func (s *selector) extractElement(mi *mir.Instr) bool {
	vector, t := mi.Reg(1), mi.Type(1)
	if !s.canIndex(vector, mi.Reg(2)) {
		return false
	}
	s.settle(mi.Reg(0), vector, mi.Reg(2))
	index, sub := s.indexed(mi.Reg(2), t)
	code := isa.V_MOVRELS_B32_e32
	if s.scalar(vector) {
		code = [...]op.Code{isa.S_MOVRELS_B32, isa.S_MOVRELS_B64}[t.ElemBits()/64]
	} else if s.usesIndexMode() {
		s.b.Value(indexedMove(mi, isa.IndexedRead, isa.ByIndexMode), result(mi), use(vector), use(index),
			mir.Imm(isa.SubRegNumber(sub)))
		return true
	}
	s.setM0(index)
	s.b.Value(code, result(mi), mir.UsePart(vector, sub), use(vector).With(mir.Implicit))
	return true
}

func (s *selector) insertElement(mi *mir.Instr) bool {
	vector := mi.Reg(1)
	value := mi.Reg(2)
	t := mi.Type(1)
	if !s.canIndex(vector, mi.Reg(3)) {
		return false
	}
	s.settle(mi.Reg(0), vector, value, mi.Reg(3))
	index, sub := s.indexed(mi.Reg(3), t)
	if s.vector(vector) && s.usesIndexMode() {
		s.b.Value(indexedMove(mi, isa.IndexedWrite, isa.ByIndexMode), result(mi), use(vector), use(value), use(index),
			mir.Imm(isa.SubRegNumber(sub)))
		return true
	}
	s.setM0(index)
	variant := isa.OnScalars
	if s.vector(vector) {
		variant = 0
	}
	s.b.Value(indexedMove(mi, isa.IndexedWrite, variant), result(mi), use(vector), use(value),
		mir.Imm(isa.SubRegNumber(sub)))
	return true
}

// shiftedDown gives the register whose upper half is r, an element of a vector, if nothing else needs the shift.
func (s *selector) shiftedDown(mi *mir.Instr, r mir.Reg) (mir.Reg, bool) {
	if trunc := s.f.DefBy(op.G_TRUNC, r); trunc != nil && mi.Op == op.G_BUILD_VECTOR {
		r = trunc.Reg(1)
	}
	shift := s.f.DefBy(op.G_LSHR, r)
	if shift != nil && shift.Type(0) == s32 && s.f.HasOneUse(r) && s.isConstant(shift.Reg(2), 16) {
		return shift.Reg(1), true
	}
	return 0, false
}
