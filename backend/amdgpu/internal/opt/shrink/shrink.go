// Package shrink gives instructions their shortest encodings. It runs before allocation, where it also asks for the
// registers that a short form needs, and again after.
package shrink

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Instructions shortens what it can.
func Instructions(f *fn.Func) {
	allocated := f.Is(mir.NoVRegs)
	for mi := range f.Instrs() {
		switch info := f.I(mi); {
		case mi.Op == isa.V_MOV_B32_e32 || mi.Op == isa.S_MOV_B32:
			if allocated && mi.Operand(1).IsImm() && !f.M.IsInline(mi.Imm(1), isa.I32) {
				constant(f, mi, int32(mi.Imm(1)))
			}
		case mi.Op == isa.S_ADD_I32 || mi.Op == isa.S_MUL_I32:
			scalarArithmetic(f, mi)
		case mi.Op == isa.S_AND_B32 || mi.Op == isa.S_OR_B32 || mi.Op == isa.S_XOR_B32:
			scalarLogic(f, mi)
		case info.Encoding == isa.SOPC && info.Has(isa.Compare):
			scalarCompare(f, mi)
		case info.Encoding == isa.MIMG && info.HasOperand(isa.VAddr) && allocated:
			image(f, mi)
		case info.Encoding != isa.VOP3:
		case info.HasOperand(isa.Src2) && literalForms[mi.Op] != [2]op.Code{}:
			if allocated && f.M.Has(subtarget.VOP3Literal) && !f.HasModifiers(mi) {
				multiplyAdd(f, mi)
			}
		default:
			vector(f, mi, allocated)
		}
	}
}

func constant(f *fn.Func, mi *mir.Instr, v int32) {
	scalar, reversed := mi.Op == isa.S_MOV_B32, int32(bits.Reverse32(uint32(v)))
	code := mi.Op
	switch {
	case scalar && v == int32(int16(v)):
		code = isa.S_MOVK_I32
	case !scalar && f.M.IsInline(int64(^v), isa.I32):
		code, v = isa.V_NOT_B32_e32, ^v
	case !f.M.IsInline(int64(reversed), isa.I32):
	case scalar:
		code, v = isa.S_BREV_B32, reversed
	default:
		code, v = isa.V_BFREV_B32_e32, reversed
	}
	mi.SetOp(code)
	mi.Operand(1).SetImm(int64(v))
}

func isShortLiteral(f *fn.Func, o *mir.Operand) bool {
	return o.IsImm() && int32(o.Imm()) == int32(int16(o.Imm())) && !f.M.IsInline(o.Imm(), isa.I32)
}

// share asks for one register for the result and a source, and reports whether they have that already.
func share(f *fn.Func, mi *mir.Instr, source mir.Reg) bool {
	if mi.Reg(0).IsVirtual() && source.IsVirtual() {
		f.SetHint(mi.Reg(0), source)
		f.SetHint(source, mi.Reg(0))
	}
	return mi.Reg(0) == source
}

func scalarArithmetic(f *fn.Func, mi *mir.Instr) {
	if !mi.Operand(1).IsReg() && mi.Operand(2).IsReg() {
		f.Commute(mi)
	}
	if share(f, mi, mi.Reg(1)) && isShortLiteral(f, mi.Operand(2)) {
		mi.SetOp(map[op.Code]op.Code{isa.S_ADD_I32: isa.S_ADDK_I32, isa.S_MUL_I32: isa.S_MULK_I32}[mi.Op])
		mi.Tie(0, 1)
	}
}

// scalarLogic gets rid of a literal that is one bit, all but one, or the inverse of an inline constant.
func scalarLogic(f *fn.Func, mi *mir.Instr) {
	k := mi.Operand(2)
	if !k.IsImm() || f.M.IsInline(k.Imm(), isa.I32) || !mi.Operand(1).IsReg() {
		return
	}
	single, code := uint32(k.Imm()), isa.S_BITSET1_B32
	if mi.Op == isa.S_AND_B32 {
		single, code = ^single, isa.S_BITSET0_B32
	}
	switch inverse := int64(^int32(k.Imm())); {
	case mi.Op != isa.S_XOR_B32 && bits.OnesCount32(single) == 1:
		if share(f, mi, mi.Reg(1)) && !fn.LiveAfter(mi, isa.SCC) {
			f.Replace(mi, code, *mi.Operand(0), mir.Imm(bits.TrailingZeros32(single)), *mi.Operand(1))
		}
	case f.M.IsInline(inverse, isa.I32) && share(f, mi, mi.Reg(1)):
		mi.SetOp(map[op.Code]op.Code{
			isa.S_AND_B32: isa.S_ANDN2_B32, isa.S_OR_B32: isa.S_ORN2_B32, isa.S_XOR_B32: isa.S_XNOR_B32,
		}[mi.Op])
		k.SetImm(inverse)
	}
}

func scalarCompare(f *fn.Func, mi *mir.Instr) {
	if !f.M.Available(isa.S_CMPK_EQ_I32) {
		return
	}
	if !mi.Operand(0).IsReg() {
		f.Commute(mi)
	}
	k := mi.Operand(1)
	if !mi.Operand(0).IsReg() || !k.IsImm() || f.M.IsInline(k.Imm(), isa.I32) {
		return
	}
	form := f.I(mi).Form
	form.Encoding = isa.SOPK
	signed, unsigned := isShortLiteral(f, k), k.Imm() == int64(uint16(k.Imm()))
	// Equality is the same either way.
	if signed && form.Data == isa.Unsigned(32) && (form.Condition == isa.Equal || form.Condition == isa.Unequal) {
		form.Data = isa.Signed(32)
	}
	if form.Data == isa.Signed(32) && signed || form.Data == isa.Unsigned(32) && unsigned {
		mi.SetOp(form.Opcode())
	}
}

// literalForms gives the forms of a multiply-add with a literal addend and a literal factor.
var literalForms = map[op.Code][2]op.Code{
	isa.V_MAD_F32_e64: {isa.V_MADAK_F32, isa.V_MADMK_F32}, isa.V_FMA_F32_e64: {isa.V_FMAAK_F32, isa.V_FMAMK_F32},
	isa.V_FMA_F16_gfx9_e64:        {isa.V_FMAAK_F16, isa.V_FMAMK_F16},
	isa.V_FMA_F16_gfx9_fake16_e64: {isa.V_FMAAK_F16_fake16, isa.V_FMAMK_F16_fake16},
}

func multiplyAdd(f *fn.Func, mi *mir.Instr) {
	info, forms := f.I(mi), literalForms[mi.Op]
	literal := func(o *mir.Operand) bool { return o.IsImm() && f.IsLiteral(info, info.At(isa.Src0), o) }
	a := f.Arg(mi, isa.Src0)
	b := f.Arg(mi, isa.Src1)
	c := f.Arg(mi, isa.Src2)
	code := forms[1]
	if literal(c) {
		code = forms[0]
		if !f.IsVGPR(b.Reg()) {
			a, b = b, a
		}
	} else if !literal(b) {
		a, b = b, a
	}
	fits := literal(c) && f.IsVGPR(b.Reg()) || literal(b) && f.IsVGPR(c.Reg())
	if fits && !literal(a) && fitsShortForm(f, mi) {
		f.Replace(mi, code, *mi.Operand(0), *a, *b, *c)
	}
}

// fitsShortForm reports whether no 16-bit operand is in the registers that a short form's numbers do not reach.
func fitsShortForm(f *fn.Func, mi *mir.Instr) bool {
	return !f.I(mi).Has(isa.Fake16|isa.True16) || !slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool {
		return o.Reg().IsPhysical() && !isa.HasShortName(o.Reg())
	})
}

func vector(f *fn.Func, mi *mir.Instr, allocated bool) {
	// From GFX10.3 a carry that nothing reads needs no register.
	carry := f.Arg(mi, isa.SDst)
	if carry != nil && f.M.Has(subtarget.GFX103Insts) && carry.Reg().IsVirtual() && !f.HasUses(carry.Reg()) {
		carry.SetReg(isa.Part(isa.Null64, target.SubRegAt(0, f.M.WaveSize())))
	}
	if _, ok := f.ShortForm(mi); !ok || !f.CanShrink(mi) && (!f.Commute(mi) || !f.CanShrink(mi)) {
		return
	}
	// llc takes the first source of a v_cmpx for its result, and so leaves it long unless that is a constant.
	info, ready := f.I(mi), mi.NumDefs() > 0 || !mi.Operand(0).IsReg()
	for _, role := range [...]target.Role{isa.SDst, isa.Src2} {
		mask := f.Arg(mi, role)
		if mask != nil && (role == isa.SDst || !info.Has(isa.Accumulates)) && mask.Reg() != f.M.VCC() {
			ready = false
			if mask.Reg().IsVirtual() {
				f.SetHint(mask.Reg(), f.M.VCC())
			}
		}
	}
	// Where the long form takes literals, there is nothing to gain before allocation.
	if !ready || !allocated && f.M.Has(subtarget.VOP3Literal) || !fitsShortForm(f, mi) {
		return
	}
	f.Become(mi, info.E32)
	if !allocated && !takeLiteral(f, mi) && f.Commute(mi) && !takeLiteral(f, mi) {
		f.Commute(mi)
	}
}

func takeLiteral(f *fn.Func, mi *mir.Instr) bool {
	i := f.I(mi).At(isa.Src0)
	def := f.Def(mi.Reg(i))
	if def == nil || !f.I(def).Has(isa.MoveImm) || mi.Operand(i).Sub != 0 {
		return false
	}
	if v := def.Operand(1); v.IsReg() || v.Kind == mir.KindFrameIndex || !f.IsLegal(mi, i, v) {
		return false
	}
	mi.Operand(i).Set(*def.Operand(1))
	if !f.HasUses(def.Reg(0)) {
		def.Erase()
	}
	return true
}

// tupleEncodings gives the layout with one tuple for each that has separate address registers.
var tupleEncodings = map[isa.ImageEncoding]isa.ImageEncoding{
	isa.ImageGFX10NSA: isa.ImageGFX10,
	isa.ImageGFX11NSA: isa.ImageGFX11,
}

// image names separate address registers as one tuple if they happen to follow one another.
func image(f *fn.Func, mi *mir.Instr) {
	info := f.I(mi)
	first, end := info.At(isa.VAddr), info.At(isa.SRsrc)
	start, _ := isa.Slots(mi.Reg(first))
	next := start
	for i := first; i < end; i++ {
		slot, n := isa.Slots(mi.Reg(i))
		if slot != next {
			return
		}
		next += n
	}
	code := withTuple(f, mi)
	if code == op.Invalid || f.M.Desc(code).Operands[first].Class.Bits != 32*(next-start) {
		return
	}
	mi.SetOp(code)
	mi.Operand(first).SetReg(isa.AtSlot(start, next-start))
	for range end - first - 1 {
		mi.RemoveOperand(first + 1)
	}
}

// withTuple gives the twin of an image instruction that has its address in one tuple, or op.Invalid.
func withTuple(f *fn.Func, mi *mir.Instr) op.Code {
	info := f.I(mi)
	if info.Operation == isa.IntersectRay {
		return f.M.RayQuery(int(info.Data.Bits), f.ImmArg(mi, isa.A16) != 0, false)
	}
	form := *info.Image
	encoding, separate := tupleEncodings[form.Encoding]
	if !separate {
		return op.Invalid
	}
	form.Encoding = encoding
	return form.Opcode()
}
