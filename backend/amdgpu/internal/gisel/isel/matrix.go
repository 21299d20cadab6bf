package isel

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func matrixRules(id target.Intrinsic) []rule {
	if id == intrinsic.MFMAScaleF3216x16x128F8f6f4 || id == intrinsic.MFMAScaleF3232x32x64F8f6f4 {
		return []rule{(*selector).accumulateScaled}
	}

	switch isa.MatrixOperation(id) {
	case isa.MFMA, isa.SparseMFMA:
		return []rule{(*selector).accumulate}
	case isa.WMMA, isa.SparseWMMA:
		return []rule{(*selector).waveMatrix}
	}
	return nil
}

// accumulate selects an MFMA, whose sum is in accumulators or, on processors that allow it, in vector registers.
func (s *selector) accumulate(mi *mir.Instr) bool {
	var variant isa.Variant
	if s.vector(mi.Reg(0)) && isa.MatrixOperation(mi.Intrinsic()) == isa.MFMA {
		variant = isa.InVGPRs
	}
	code := s.m.MatrixProduct(mi.Intrinsic(), variant|isa.TiedAddend)
	if code == op.Invalid || !s.f.HasOneUse(mi.Reg(4)) {
		code = s.m.MatrixProduct(mi.Intrinsic(), variant)
	}
	if !s.has(code) {
		return false
	}
	roles := []target.Role{isa.Src0, isa.Src1, isa.Src2, isa.CBSZ, isa.ABID, isa.BLGP}
	if mi.Operand(5).IsReg() {
		roles = []target.Role{isa.Src0, isa.Src1, isa.Src2, isa.IndexKey, isa.CBSZ, isa.ABID}
	}
	return direct(of(code), roles...)(s, mi)
}

// accumulateScaled takes two factors, the addend, the factors' formats, and for each factor the number of a byte and
// the word whose byte that is its scale.
func (s *selector) accumulateScaled(mi *mir.Instr) bool {
	var variant isa.Variant
	if s.vector(mi.Reg(0)) {
		variant = isa.InVGPRs
	}
	scaled := mi.Imm(7) != 0 || mi.Imm(9) != 0 || !s.isConstant(mi.Reg(8), 0) || !s.isConstant(mi.Reg(10), 0)
	product := func(v isa.Variant) op.Code {
		return isa.MixedProduct(mi.Type(0).Bits(), mi.Type(2).Bits(), mi.Type(3).Bits(), scaled, v)
	}
	code := product(variant | isa.TiedAddend)
	if code == op.Invalid || !s.f.HasOneUse(mi.Reg(4)) {
		code = product(variant)
	}
	if !s.m.Available(code) {
		return false
	}
	s.replace(mi, code, 0, nil, reg(isa.Src0, mi.Reg(2)), reg(isa.Src1, mi.Reg(3)), reg(isa.Src2, mi.Reg(4)),
		imm(isa.CBSZ, mi.Imm(5)), imm(isa.BLGP, mi.Imm(6)), reg(isa.Scale, mi.Reg(8)), reg(isa.Scale, mi.Reg(10)),
		imm(isa.Src0Mods, mi.Imm(7)&3*isa.ModOpSel0), imm(isa.Src1Mods, mi.Imm(9)&3*isa.ModOpSel0))
	return true
}

// waveMatrix selects a WMMA. Its arguments are two factors, each behind its signedness if they are integers, the
// addend, for a sparse one the index, and last a clamp bit or the half that holds the addend.
func (s *selector) waveMatrix(mi *mir.Instr) bool {
	variant := isa.TiedAddend
	if s.m.WaveSize() == 64 {
		variant |= isa.ForWave64
	}
	code := s.m.MatrixProduct(mi.Intrinsic(), variant)
	if !s.has(code) {
		return false
	}
	info := s.m.Info(code)
	modern := s.m.Gen >= subtarget.GFX12
	at := 2
	shape := info.Matrix
	integer := !shape.Factor.IsFloat()
	var fields []field
	for _, roles := range sourceRoles[:2] {
		r, modifiers := mi.Reg(at+bitIf(integer, 1)), isa.ModOpSel1
		if integer {
			modifiers |= bitIf(mi.Imm(at) != 0, isa.ModNeg)
		} else if modern && shape.Factor == isa.Float(16) {
			r, modifiers = s.negatedFactor(r)
		}
		fields, at = append(fields, imm(roles.modifiers, modifiers), reg(roles.value, r)), at+1+bitIf(integer, 1)
	}
	addend := use(mi.Reg(at))
	modifiers := isa.ModOpSel1
	last := mi.Operand(mi.Len() - 1)
	switch splat, inline := s.inlineSplat(mi.Reg(at), integer); {
	case info.Operation == isa.SparseWMMA:
		// Half as many lanes hold twice as many bits of the index each, as does a matrix twice as deep.
		width := int64(512/s.m.WaveSize()) <<
			bitIf(shape.K == 64 || shape.Factor.Bits == 4 && s.m.WaveSize() == 64, 1)
		index, key := s.sparseIndex(mi.Reg(at+1), width)
		fields, addend = append(fields, field{isa.Old, addend}, imm(isa.IndexKey, key)), use(index)
	case modern && inline && shape.Sum.Kind != isa.BrainFloat:
		addend, code = mir.Imm(splat), info.Untied()
	case modern && !integer && shape.Sum.Kind != isa.BrainFloat:
		addend, modifiers = s.signedAddend(mi.Reg(at))
	}
	if !integer && last.IsImm() && last.Imm() != 0 {
		modifiers |= isa.ModOpSel0
	} else if integer {
		fields = append(fields, field{isa.Clamp, *last})
	}
	s.replace(mi, code, 0, nil, append(fields, imm(isa.Src2Mods, modifiers), field{isa.Src2, addend})...)
	return true
}

// eachPiece gives the inputs of the pieces of a vector if the same one-input operation makes them all, or nil.
func (s *selector) eachPiece(vector mir.Reg, code op.Code) []mir.Reg {
	joined := s.f.Def(vector)
	if joined == nil || !joined.Op.IsMergeLike() {
		return nil
	}
	return s.stripped(joined.Regs(1, joined.Len()), code)
}

func (s *selector) stripped(pieces []mir.Reg, code op.Code) []mir.Reg {
	inputs := make([]mir.Reg, len(pieces))
	for i, r := range pieces {
		def := s.f.DefBy(code, r)
		if def == nil || def.Type(0).Bits() != 32 {
			return nil
		}
		inputs[i] = def.Reg(1)
	}
	return inputs
}

func (s *selector) rejoin(words []mir.Reg) mir.Reg {
	s.settle(words...)
	return s.sequence(mir.InClass(s.m.VGPRClass(32*len(words))), 32, words...)
}

func (s *selector) negatedFactor(r mir.Reg) (mir.Reg, int) {
	if words := s.eachPiece(r, op.G_FNEG); words != nil {
		return s.rejoin(words), isa.ModOpSel1 | isa.ModNeg | isa.ModNegHi
	}
	return r, isa.ModOpSel1
}

// signedAddend folds a negation and an absolute value of every element; the second takes the place of neg_hi.
func (s *selector) signedAddend(r mir.Reg) (mir.Operand, int) {
	words, modifiers := s.eachPiece(r, op.G_FNEG), isa.ModNeg
	if words == nil {
		words, modifiers = s.eachPiece(r, op.G_FABS), isa.ModAbs
	} else if inner := s.stripped(words, op.G_FABS); inner != nil {
		words, modifiers = inner, isa.ModNeg|isa.ModAbs
	}
	if words == nil {
		return use(r), isa.ModOpSel1
	}
	return use(s.rejoin(words)), isa.ModOpSel1 | modifiers
}

// inlineSplat gives the inline constant that is in every element of a vector, if there is one.
func (s *selector) inlineSplat(vector mir.Reg, integer bool) (int64, bool) {
	var found []int64
	for todo := []mir.Reg{vector}; len(todo) > 0; todo = todo[1:] {
		def := s.f.SourceDef(todo[0])
		if v, ok := s.f.ConstantThrough(todo[0], mir.ThroughFloat); ok && v.IntBits() == s.f.Type(vector).ElemBits() {
			found = append(found, v.Imm())
		} else if def != nil && def.Op.IsMergeLike() {
			todo = append(todo, def.Regs(1, def.Len())...)
		} else {
			return 0, false
		}
	}
	kind := isa.F32
	if integer {
		kind = isa.I32
	} else if s.f.Type(vector).ElemBits() == 16 {
		kind = isa.F16
	}
	return found[0], slices.Min(found) == slices.Max(found) && s.m.IsInline(found[0], kind)
}

// sparseIndex folds a shift that picks one of several indices out of a register.
func (s *selector) sparseIndex(index mir.Reg, width int64) (mir.Reg, int64) {
	if shift := s.f.SourceBy(op.G_LSHR, index); shift != nil && shift.Type(0) == s32 && width < 32 {
		if by, ok := s.f.ConstantOf(shift.Reg(2)); ok && by%width == 0 {
			return shift.Reg(1), by / width
		}
	}
	return index, 0
}
