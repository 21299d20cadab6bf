package fold

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/gcn"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
	"github.com/litrun/litrun/backend/internal/regalloc"
)

// A multiplyAdd lists the forms of one operation: with three sources, and with a constant addend or factor.
type multiplyAdd struct{ free, addend, factor op.Code }

var (
	madF32 = multiplyAdd{isa.V_MAD_F32_e64, isa.V_MADAK_F32, isa.V_MADMK_F32}
	fmaF32 = multiplyAdd{isa.V_FMA_F32_e64, isa.V_FMAAK_F32, isa.V_FMAMK_F32}
	madF16 = multiplyAdd{isa.V_MAD_F16_e64, isa.V_MADAK_F16, isa.V_MADMK_F16}

	multiplyAdds = map[op.Code]multiplyAdd{
		isa.V_MAC_F32_e64: madF32, isa.V_MAD_F32_e64: madF32, isa.V_FMAC_F32_e64: fmaF32, isa.V_FMA_F32_e64: fmaF32,
		isa.V_MAC_F16_e64: madF16, isa.V_MAD_F16_e64: madF16,
		isa.V_FMAC_F16_e64:        {isa.V_FMA_F16_gfx9_e64, isa.V_FMAAK_F16, isa.V_FMAMK_F16},
		isa.V_FMAC_F16_fake16_e64: {isa.V_FMA_F16_gfx9_fake16_e64, isa.V_FMAAK_F16_fake16, isa.V_FMAMK_F16_fake16},
		isa.V_MAC_LEGACY_F32_e64:  {free: isa.V_MAD_LEGACY_F32_e64},
		isa.V_FMAC_LEGACY_F32_e64: {free: isa.V_FMA_LEGACY_F32_e64},
		isa.V_FMAC_F64_e64:        {free: isa.V_FMA_F64_e64},
	}
)

// withConstant replaces a multiply-add with the form that has a literal, if the other sources fit it.
func withConstant(f *gcn.Func, mi *mir.Instr, code op.Code, k int64, src0, src1 *mir.Operand) bool {
	if !f.M.Available(code) || !f.IsVGPR(src1.Reg()) || !f.IsVGPR(src0.Reg()) && src0.IsReg() && f.M.ConstantBusLimit(code) < 2 {
		return false
	}
	info := f.M.Info(code)
	if f.IsLiteral(info, 1, src0) {
		return false
	}
	for i, o := range map[int]*mir.Operand{0: mi.Operand(0), info.At(isa.Src0): src0, info.At(isa.Src1): src1} {
		if f.IsVGPR(o.Reg()) && o.Sub == 0 {
			f.Constrain(o.Reg(), info.Operands[i].Class)
		}
	}
	if info.At(isa.Imm) == 2 {
		f.Replace(mi, code, *mi.Operand(0), *src0, mir.Imm(k), *src1)
	} else {
		f.Replace(mi, code, *mi.Operand(0), *src0, *src1, mir.Imm(k))
	}
	return true
}

type untier struct{ *gcn.Func }

// TwoAddress settles tied operands, turning an accumulating instruction into its free twin where that saves a copy.
func TwoAddress(f *gcn.Func) { regalloc.TwoAddress(f.Function, untier{f}) }

func (u untier) CanUntie(mi *mir.Instr) bool { return u.I(mi).Has(isa.Accumulates) }

func (u untier) Untie(mi *mir.Instr) bool {
	f, info := u.Func, u.I(mi)
	if info.Has(isa.Matrix) {
		f.Convert(mi, isa.Lookup(strings.Replace(info.Name, "two", "three", 1)))
		return true
	}
	forms, ok := multiplyAdds[info.E64]
	if !ok || info.Encoding == isa.SDWA || info.Encoding == isa.DPP {
		return false
	}
	src0, src1, src2 := f.Arg(mi, isa.Src0), f.Arg(mi, isa.Src1), f.Arg(mi, isa.Src2)
	literal := f.IsLiteral(info, info.At(isa.Src0), src0)
	for _, try := range [...]struct {
		code           op.Code
		constant, a, b *mir.Operand
	}{{forms.addend, src2, src0, src1}, {forms.factor, src1, src0, src2}, {forms.factor, src0, src1, src2}} {
		r := try.constant.Reg()
		k, known := f.ConstantIn(try.constant)
		if info.Encoding != isa.VOP3 && known && (literal || f.HasOneDef(r)) && (r != 0 || literal) && withConstant(f, mi, try.code, k, try.a, try.b) {
			if def := f.Def(r); def != nil && !f.HasUses(r) {
				def.Erase()
			}
			return true
		}
	}
	if literal && f.M.ConstantBusLimit(forms.free) < 2 || !f.M.Available(forms.free) {
		return false
	}
	f.Convert(mi, forms.free)
	return true
}
