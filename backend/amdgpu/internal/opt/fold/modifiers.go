package fold

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The roots of the floating-point operations that a modifier can stand for.
var (
	maxima = []op.Code{
		isa.V_MAX_F16_e64, isa.V_MAX_F32_e64, isa.V_MAX_F64_e64, isa.V_MAX_NUM_F64_e64, isa.V_PK_MAX_F16,
	}
	sums     = []op.Code{isa.V_ADD_F16_e64, isa.V_ADD_F32_e64, isa.V_ADD_F64_e64, isa.V_ADD_F64_pseudo_e64}
	products = []op.Code{isa.V_MUL_F16_e64, isa.V_MUL_F32_e64, isa.V_MUL_F64_e64, isa.V_MUL_F64_pseudo_e64}
)

// outputScales gives the output modifier for each factor.
var outputScales = map[string]int64{"2.0": 1, "4.0": 2, "0.5": 3}

// producer gives the instruction that writes a source of mi, if nothing else reads it and mi can be made part of it.
func producer(f *fn.Func, mi *mir.Instr, o *mir.Operand, modifier target.Role) *mir.Instr {
	def := f.Def(o.Reg())
	if def == nil || o.Sub != 0 || len(f.Users(o.Reg())) != 1 || !f.I(def).HasOperand(modifier) || !def.IsPure() ||
		!f.IsVGPR(def.Reg(0)) ||
		f.I(def).Result != f.I(mi).Result || f.I(def).Varies(isa.HighHalf) {
		return nil
	}
	return def
}

func absorb(f *fn.Func, mi, def *mir.Instr) {
	mi.Erase()
	f.ReplaceReg(mi.Reg(0), def.Reg(0))
	if f.I(def).Has(isa.Accumulates) {
		f.Untie(def)
	}
}

// clamp moves max(x, x) with the clamp bit into the instruction that writes x.
func clamp(f *fn.Func, mi *mir.Instr) {
	info := f.I(mi)
	if f.ImmArg(mi, isa.Clamp) == 0 || f.ImmArg(mi, isa.OMod) != 0 || !mi.IsPure() ||
		!slices.Contains(maxima, info.Root) ||
		info.Encoding == isa.SDWA {
		return
	}
	var plain int64
	if info.Encoding == isa.VOP3P {
		plain = isa.ModOpSel1
	}
	x := f.Arg(mi, isa.Src0)
	if !x.Equal(f.Arg(mi, isa.Src1)) || f.ImmArg(mi, isa.Src0Mods) != plain || f.ImmArg(mi, isa.Src1Mods) != plain {
		return
	}
	if def := producer(f, mi, x, isa.Clamp); def != nil {
		f.Arg(def, isa.Clamp).SetImm(1)
		absorb(f, mi, def)
	}
}

// outputScale moves a multiplication by 2, 4 or a half into the instruction that writes the other factor. The
// output modifier flushes denormals and drops the sign of zero, and IEEE mode turns it off.
func outputScale(f *fn.Func, mi *mir.Instr) bool {
	info, mode := f.I(mi), &f.FI.Mode
	if mode.IEEE || info.Encoding != isa.VOP3 {
		return false
	}
	adds := slices.Contains(sums, info.Root)
	if !adds && !slices.Contains(products, info.Root) ||
		!mi.Has(mir.NoSignedZeros) && !f.Allows(mir.NoSignedZerosMath) || f.HasModifiers(mi) || !mi.IsPure() {
		return false
	}
	t := info.Types[info.At(isa.Src0)]
	if t == isa.F32 && mode.F32OutputDenormals || t != isa.F32 && mode.F64F16OutputDenormals {
		return false
	}
	x, k := f.Arg(mi, isa.Src0), f.Arg(mi, isa.Src1)
	if x.IsImm() {
		x, k = k, x
	}
	var scale int64
	if factor, _ := f.M.InlineFloat(k.Imm(), t); adds && x.Equal(k) {
		scale = 1
	} else if !adds && k.IsImm() {
		scale = outputScales[factor]
	}
	def := producer(f, mi, x, isa.OMod)
	if scale == 0 || def == nil || f.ImmArg(def, isa.OMod) != 0 || f.ImmArg(def, isa.Clamp) != 0 {
		return false
	}
	f.Arg(def, isa.OMod).SetImm(scale)
	absorb(f, mi, def)
	return true
}
