package fn

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A MultiplyAdd lists the forms of one operation: with three sources, and with a constant addend or factor.
type MultiplyAdd struct{ Free, Addend, Factor op.Code }

var (
	madF32 = MultiplyAdd{isa.V_MAD_F32_e64, isa.V_MADAK_F32, isa.V_MADMK_F32}
	fmaF32 = MultiplyAdd{isa.V_FMA_F32_e64, isa.V_FMAAK_F32, isa.V_FMAMK_F32}
	madF16 = MultiplyAdd{isa.V_MAD_F16_e64, isa.V_MADAK_F16, isa.V_MADMK_F16}

	// MultiplyAdds gives the forms of each 64-bit multiply-add.
	MultiplyAdds = map[op.Code]MultiplyAdd{
		isa.V_MAC_F32_e64: madF32, isa.V_MAD_F32_e64: madF32, isa.V_FMAC_F32_e64: fmaF32, isa.V_FMA_F32_e64: fmaF32,
		isa.V_MAC_F16_e64: madF16, isa.V_MAD_F16_e64: madF16,
		isa.V_FMAC_F16_e64:        {isa.V_FMA_F16_gfx9_e64, isa.V_FMAAK_F16, isa.V_FMAMK_F16},
		isa.V_FMAC_F16_fake16_e64: {isa.V_FMA_F16_gfx9_fake16_e64, isa.V_FMAAK_F16_fake16, isa.V_FMAMK_F16_fake16},
		isa.V_MAC_LEGACY_F32_e64:  {Free: isa.V_MAD_LEGACY_F32_e64},
		isa.V_FMAC_LEGACY_F32_e64: {Free: isa.V_FMA_LEGACY_F32_e64},
		isa.V_FMAC_F64_e64:        {Free: isa.V_FMA_F64_e64},
	}
)

// MultiplyAddOf looks an instruction up in MultiplyAdds.
func (f *Func) MultiplyAddOf(mi *mir.Instr) (forms MultiplyAdd, ok bool) {
	if f.I(mi).HasOperand(isa.Src2) {
		forms, ok = MultiplyAdds[mi.Op]
	}
	return forms, ok
}

// WithConstant replaces a multiply-add with the form that has a literal, if the other sources fit it.
func (f *Func) WithConstant(mi *mir.Instr, code op.Code, k int64, src0, src1 *mir.Operand) bool {
	if !f.M.Available(code) || !f.IsVGPR(src1.Reg()) ||
		!f.IsVGPR(src0.Reg()) && src0.IsReg() && f.M.ConstantBusLimit(code) < 2 {
		return false
	}
	info := f.M.Info(code)
	if f.IsLiteral(info, 1, src0) {
		return false
	}
	places := [...]int{0, info.At(isa.Src0), info.At(isa.Src1)}
	for i, o := range [...]*mir.Operand{mi.Operand(0), src0, src1} {
		if f.IsVGPR(o.Reg()) && o.Sub == 0 {
			f.Constrain(o.Reg(), info.Operands[places[i]].Class)
		}
	}
	if info.At(isa.Imm) == 2 {
		f.Replace(mi, code, *mi.Operand(0), *src0, mir.Imm(k), *src1)
	} else {
		f.Replace(mi, code, *mi.Operand(0), *src0, *src1, mir.Imm(k))
	}
	return true
}

// CanUntie reports whether mi has a twin whose result is free of its last source.
func (f *Func) CanUntie(mi *mir.Instr) bool { return f.I(mi).Has(isa.Accumulates) }

// Untie replaces mi with that twin, if its operands fit.
func (f *Func) Untie(mi *mir.Instr) bool {
	info := f.I(mi)
	if info.Has(isa.Matrix) {
		f.Convert(mi, info.Untied())
		return true
	}
	forms, ok := MultiplyAdds[info.E64]
	if !ok || info.Encoding == isa.SDWA || info.Encoding == isa.DPP {
		return false
	}
	src0 := f.Arg(mi, isa.Src0)
	src1 := f.Arg(mi, isa.Src1)
	src2 := f.Arg(mi, isa.Src2)
	literal := f.IsLiteral(info, info.At(isa.Src0), src0)
	for _, try := range [...]struct {
		code           op.Code
		constant, a, b *mir.Operand
	}{{forms.Addend, src2, src0, src1}, {forms.Factor, src1, src0, src2}, {forms.Factor, src0, src1, src2}} {
		r := try.constant.Reg()
		k, known := f.ConstantIn(try.constant)
		if info.Encoding != isa.VOP3 && known && (literal || f.HasOneDef(r)) && (r != 0 || literal) &&
			f.WithConstant(mi, try.code, k, try.a, try.b) {
			if def := f.Def(r); def != nil && !f.HasUses(r) {
				def.Erase()
			}
			return true
		}
	}
	if literal && f.M.ConstantBusLimit(forms.Free) < 2 || !f.M.Available(forms.Free) {
		return false
	}
	f.Convert(mi, forms.Free)
	return true
}
