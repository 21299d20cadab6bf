package isel

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A vector instruction negates, takes the absolute value of, or picks a half of each source for free. The functions
// here follow registers and never instructions, as an instruction such as G_UNMERGE_VALUES has several results.

// modifierKinds narrows what is folded; zero is all that the operand's type allows.
type modifierKinds uint8

const (
	// noAbs is for instructions whose encoding uses those bits for a second result.
	noAbs modifierKinds = 1 << iota
	// exactBits is for instructions that do not canonicalize, and so can take G_FNEG but not 0 - x.
	exactBits
	// anyType folds into integer operands too, as a select may.
	anyType
	noModifiers
	// wholeLanes keeps the halves of a packed source in place, where a dot product has a hazard otherwise.
	wholeLanes
)

// signModifiers strips negation and absolute value from r.
func (s *selector) signModifiers(r mir.Reg, kinds modifierKinds) (mir.Reg, int) {
	modifiers, def := 0, s.f.SourceDef(r)
	if def == nil {
		return r, 0
	}
	if def.Op == op.G_FNEG {
		r, modifiers = def.Reg(1), isa.ModNeg
		def = s.f.SourceDef(r)
	} else if def.Op == op.G_FSUB && kinds&exactBits == 0 {
		if zero := s.f.DefBy(op.G_FCONSTANT, def.Reg(1)); zero != nil && zero.Operand(1).FloatValue() == 0 {
			r, modifiers = def.Reg(2), isa.ModNeg
		}
	}
	if def != nil && def.Op == op.G_FABS && kinds&noAbs == 0 {
		r, modifiers = def.Reg(1), modifiers|isa.ModAbs
	}
	return r, modifiers
}

func unmodified(s *selector, r mir.Reg) bool {
	def := s.f.SourceDef(r)
	return def == nil || def.Op != op.G_FNEG && def.Op != op.G_FABS
}

func (s *selector) foldModifiers(r mir.Reg, t isa.Type, packed bool, kinds modifierKinds) (mir.Reg, int) {
	switch {
	case kinds&noModifiers != 0:
		return r, 0
	case packed:
		return s.packedModifiers(r, kinds&wholeLanes != 0 && s.m.Has(subtarget.DOTOpSelHazard))
	case !t.IsFloat() && kinds&anyType == 0:
		return r, 0
	}
	source, modifiers := s.signModifiers(r, kinds)
	if modifiers != 0 && !s.vector(source) {
		// Looking through a copy must not add a scalar operand, which the constant bus might not carry.
		source = s.b.Copy(s.f.RegInfo(r), source)
	}
	return source, modifiers
}

// half is 16 bits of a register.
type half struct {
	of            mir.Reg
	high, negated bool
}

// throughCasts follows copies and bitcasts, and counts negations of two halves.
func (s *selector) throughCasts(r mir.Reg) (source mir.Reg, low, high bool) {
	for range 6 {
		def := s.f.Def(r)
		if def == nil || def.Op != op.G_BITCAST && def.Op != op.G_FNEG &&
			(def.Op != op.COPY || !def.Reg(1).IsVirtual() || def.IsPinnedCopy()) {
			break
		}
		if def.Op == op.G_FNEG {
			high, low = !high, low != def.Type(0).IsVector()
		}
		r = def.Reg(1)
	}
	return r, low, high
}

// halfOf traces an element of a packed value to the register that it was taken from.
func (s *selector) halfOf(element mir.Reg) (half, bool) {
	r, _, negated := s.throughCasts(element)
	bits, def := s.f.Bits(r), s.f.Def(r)
	var h half
	switch {
	case def == nil:
		return h, false
	case def.Op == op.G_UNMERGE_VALUES && def.Len() == 3:
		h = half{of: def.Reg(2), high: def.Reg(1) == r}
	case def.Op == op.G_TRUNC && def.Type(1).Bits() == 2*bits:
		h.of = def.Reg(1)
		if shift := s.f.DefBy(op.G_LSHR, s.f.Source(h.of)); shift != nil && s.isConstant(shift.Reg(2), int64(bits)) {
			h = half{of: shift.Reg(1), high: true}
		}
	default:
		return h, false
	}
	of, low, high := s.throughCasts(h.of)
	h.of, h.negated = of, negated != (h.high && high || !h.high && low)
	return h, true
}

func (s *selector) isConstant(r mir.Reg, want int64) bool {
	v, ok := s.f.ConstantOf(r)
	return ok && v == want
}

func bitIf(condition bool, bit int) int {
	if condition {
		return bit
	}
	return 0
}

func (s *selector) packedModifiers(r mir.Reg, wholeLanes bool) (mir.Reg, int) {
	if s.f.Type(r).Lanes() != 2 {
		return r, isa.ModOpSel1
	}
	source, negLow, negHigh := s.throughCasts(r)
	lanes := isa.ModOpSel1
	if built := s.f.DefBy(op.G_BUILD_VECTOR, source); built != nil && built.Len() == 3 && !wholeLanes {
		low, ok1 := s.halfOf(built.Reg(1))
		if high, ok2 := s.halfOf(built.Reg(2)); ok1 && ok2 && low.of == high.of {
			source = low.of
			negLow = negLow != low.negated
			negHigh = negHigh != high.negated
			lanes = bitIf(low.high, isa.ModOpSel0) | bitIf(high.high, isa.ModOpSel1)
		}
	}
	if !s.scalar(r) && !s.vector(source) {
		if copied := s.f.DefBy(op.COPY, r); copied != nil && copied.Reg(1) == source {
			source = r
		} else {
			source = s.b.Copy(mir.InBank(isa.VGPRBank, s.f.Type(source)), source)
		}
	}
	return source, lanes | bitIf(negLow, isa.ModNeg) | bitIf(negHigh, isa.ModNegHi)
}

func (s *selector) throughBitcast(r mir.Reg) mir.Reg {
	if cast := s.f.SourceBy(op.G_BITCAST, r); cast != nil {
		return cast.Reg(1)
	}
	return r
}

// highHalf gives the 32-bit register whose upper 16 bits are r: by a shift, a shuffle or an unmerge.
func (s *selector) highHalf(r mir.Reg) (mir.Reg, bool) {
	if def := s.f.DefBy(op.G_UNMERGE_VALUES, r); def != nil && def.Len() == 3 && def.Reg(1) == r {
		return def.Reg(2), true
	}
	truncated := s.f.DefBy(op.G_TRUNC, r)
	if truncated == nil || truncated.Type(1).Bits() != 32 {
		return r, false
	}
	if shift := s.f.DefBy(op.G_LSHR, truncated.Reg(1)); shift != nil && s.isConstant(shift.Reg(2), 16) {
		return s.throughBitcast(shift.Reg(1)), true
	}
	shuffle := s.f.DefBy(op.G_SHUFFLE_VECTOR, s.throughBitcast(truncated.Reg(1)))
	if shuffle != nil &&
		shuffle.Type(1) == mir.V2S16 && shuffle.Operand(3).Mask()[0] == 1 {
		return shuffle.Reg(1), true
	}
	return r, false
}

// mixedSource folds into a source of a mixed-precision multiply-add also an extension from either half of a register.
func (s *selector) mixedSource(r mir.Reg) (source mir.Reg, modifiers int) {
	source, modifiers = s.signModifiers(r, 0)
	extension := s.f.DefBy(op.G_FPEXT, source)
	if extension == nil || extension.Type(1) != mir.S16 {
		return source, modifiers
	}
	// The hardware negates last, so nothing folds from under an absolute value.
	inner := func(r mir.Reg) mir.Reg {
		if modifiers&isa.ModAbs != 0 {
			return r
		}
		r, more := s.signModifiers(r, 0)
		modifiers ^= more
		return r
	}
	source = inner(s.throughBitcast(extension.Reg(1)))
	if whole, high := s.highHalf(source); high {
		source = inner(whole)
		modifiers |= isa.ModOpSel0
	}
	return source, modifiers | isa.ModOpSel1
}

// extendsHalf holds if a source of a multiply-add is extended from 16 bits.
func extendsHalf(s *selector, m *match) bool {
	for i := range sourceRoles {
		if _, modifiers := s.mixedSource(m.reg(i)); modifiers&isa.ModOpSel1 != 0 {
			return true
		}
	}
	return false
}

// emitMixed emits a mixed-precision multiply-add.
func emitMixed(extra ...field) func(*selector, *match, op.Code) {
	return func(s *selector, m *match, code op.Code) {
		fields := append([]field(nil), extra...)
		if s.m.Info(code).HasOperand(isa.Old) {
			old := m.reg(3)
			if old == 0 {
				old = s.b.Value(op.IMPLICIT_DEF, mir.InClass(isa.VGPR32))
			}
			fields = append(fields, reg(isa.Old, old))
		}
		var scalars []mir.Reg
		for i, roles := range sourceRoles {
			r, modifiers := s.mixedSource(m.reg(i))
			if s.scalar(r) && !slices.Contains(scalars, r) {
				if len(scalars) < s.m.ConstantBusLimit(code) {
					scalars = append(scalars, r)
				} else {
					r = s.b.Copy(mir.InBank(isa.VGPRBank, s.f.Type(r)), r)
					s.settle(r, s.f.Def(r).Reg(1))
				}
			}
			fields = append(fields, imm(roles.modifiers, modifiers), reg(roles.value, r))
		}
		s.fit(inherit(s.build(code, m.root.Reg(0), fields...), m.root))
	}
}
