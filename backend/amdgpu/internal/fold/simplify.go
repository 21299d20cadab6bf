package fold

import (
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/gcn"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
	"github.com/litrun/litrun/backend/internal/target"
)

// A bitwise operation is known by what it computes.
type bitwise func(a, b uint32) uint32

var (
	and bitwise = func(a, b uint32) uint32 { return a & b }
	or  bitwise = func(a, b uint32) uint32 { return a | b }
	xor bitwise = func(a, b uint32) uint32 { return a ^ b }
	not bitwise = func(a, _ uint32) uint32 { return ^a }

	bitwiseOperations = map[string]bitwise{
		"V_AND_B32": and, "S_AND_B32": and, "V_OR_B32": or, "S_OR_B32": or, "V_XOR_B32": xor, "S_XOR_B32": xor,
		"V_NOT_B32": not, "S_NOT_B32": not,
		"S_XNOR_B32":    func(a, b uint32) uint32 { return ^(a ^ b) },
		"S_NAND_B32":    func(a, b uint32) uint32 { return ^(a & b) },
		"S_NOR_B32":     func(a, b uint32) uint32 { return ^(a | b) },
		"S_ANDN2_B32":   func(a, b uint32) uint32 { return a &^ b },
		"S_ORN2_B32":    func(a, b uint32) uint32 { return a | ^b },
		"S_LSHL_B32":    func(a, b uint32) uint32 { return a << (b & 31) },
		"S_LSHR_B32":    func(a, b uint32) uint32 { return a >> (b & 31) },
		"S_ASHR_I32":    func(a, b uint32) uint32 { return uint32(int32(a) >> (b & 31)) },
		"V_LSHLREV_B32": func(a, b uint32) uint32 { return b << (a & 31) },
		"V_LSHRREV_B32": func(a, b uint32) uint32 { return b >> (a & 31) },
		"V_ASHRREV_I32": func(a, b uint32) uint32 { return uint32(int32(b) >> (a & 31)) },
	}
)

func becomeMove(f *gcn.Func, mi *mir.Instr, v mir.Operand) {
	code := isa.V_MOV_B32_e32
	if v.IsReg() {
		code = op.COPY
	} else if f.IsSGPR(mi.Reg(0)) {
		code = isa.S_MOV_B32
	}
	mi.Truncate(1)
	mi.SetOp(code)
	mi.Add(v).AddImplicit()
}

// evaluate turns a bitwise operation into a move, if its constant inputs decide it or leave the other as it is.
func evaluate(f *gcn.Func, mi *mir.Instr) {
	info := f.I(mi)
	compute := bitwiseOperations[info.Base]
	if scc := mi.DefOf(isa.SCC); compute == nil || scc != nil && !scc.Is(mir.Dead) || info.Encoding == isa.SDWA || info.Encoding == isa.DPP {
		return
	}
	x, y := mi.Operand(1), mi.Operand(mi.NumExplicit()-1)
	a, knowA := f.ConstantIn(x)
	b, knowB := f.ConstantIn(y)
	if knowA && knowB {
		becomeMove(f, mi, mir.Imm(int32(compute(uint32(a), uint32(b)))))
		return
	}
	if knowA {
		x, b = y, a
	}
	if name := info.Base[2:]; !knowA && !knowB || name != "AND_B32" && name != "OR_B32" && name != "XOR_B32" {
		return
	}
	switch ofZeros, ofOnes := compute(0, uint32(b)), compute(math.MaxUint32, uint32(b)); {
	case ofZeros == ofOnes:
		becomeMove(f, mi, mir.Imm(int32(ofZeros)))
	case ofZeros == 0 && ofOnes == math.MaxUint32:
		becomeMove(f, mi, gcn.Source(x))
	}
}

func selectOfEquals(f *gcn.Func, mi *mir.Instr) {
	if mi.Op != isa.V_CNDMASK_B32_e64 || f.HasModifiers(mi) {
		return
	}
	x, y := f.Arg(mi, isa.Src0), f.Arg(mi, isa.Src1)
	a, knowA := f.ConstantIn(x)
	if b, knowB := f.ConstantIn(y); x.Equal(y) || knowA && knowB && a == b {
		becomeMove(f, mi, gcn.Source(x))
	}
}

// needlessMask drops the clearing of a high half that a 16-bit instruction of GFX9 has cleared already.
func needlessMask(f *gcn.Func, mi *mir.Instr) bool {
	if mi.Op != isa.V_AND_B32_e64 && mi.Op != isa.V_AND_B32_e32 || f.M.Gen > subtarget.GFX9 {
		return false
	}
	def := f.Def(mi.Reg(2))
	if mask, _ := f.ConstantIn(mi.Operand(1)); mask != 0xffff || def == nil || mi.Operand(2).Sub != 0 {
		return false
	}
	info := f.I(def)
	if !info.Has(isa.HasShortForm) || info.Fake16 == op.Invalid && !strings.HasSuffix(info.Base, "_U16") || info.Has(isa.Accumulates) ||
		info.Encoding == isa.SDWA || strings.HasPrefix(info.Base, "V_CVT_F32") || !f.IsVGPR(def.Reg(0)) || strings.HasPrefix(info.Base, "V_CVT_PK") {
		return false
	}
	mi.Erase()
	f.ReplaceReg(mi.Reg(0), def.Reg(0))
	return true
}

// resultType gives the floating-point format of a vector instruction's result, as the end of its name says.
func resultType(info *isa.Info) string {
	name := info.Base
	if strings.HasPrefix(name, "V_PK_") {
		return "packed"
	}
	for word := range strings.SplitSeq(name, "_") {
		if len(word) == 3 && strings.Contains("FIUB", word[:1]) && word[1] <= '9' {
			return word
		}
	}
	return ""
}

// producer gives the instruction that writes a source of mi, if nothing else reads it and mi can be made part of it.
func producer(f *gcn.Func, mi *mir.Instr, o *mir.Operand, modifier target.Role) *mir.Instr {
	def := f.Def(o.Reg())
	if def == nil || o.Sub != 0 || len(f.Users(o.Reg())) != 1 || !f.I(def).HasOperand(modifier) || !def.IsPure() || !f.IsVGPR(def.Reg(0)) ||
		f.I(def).Has(isa.IntClamp) || resultType(f.I(def)) != resultType(f.I(mi)) || strings.Contains(def.Desc.Name, "MIXHI") {
		return nil
	}
	return def
}

func absorb(f *gcn.Func, mi, def *mir.Instr) {
	mi.Erase()
	f.ReplaceReg(mi.Reg(0), def.Reg(0))
	if f.I(def).Has(isa.Accumulates) {
		untier{f}.Untie(def)
	}
}

// clamp moves max(x, x) with the clamp bit into the instruction that writes x.
func clamp(f *gcn.Func, mi *mir.Instr) {
	info := f.I(mi)
	if f.ImmArg(mi, isa.Clamp) == 0 || f.ImmArg(mi, isa.OMod) != 0 || !mi.IsPure() ||
		!slices.Contains([]string{"V_MAX_F32", "V_MAX_F16", "V_MAX_F64", "V_MAX_NUM_F64", "V_PK_MAX_F16"}, info.Base) || info.Encoding == isa.SDWA {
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
		f.Arg(def, isa.Clamp).Imm = 1
		absorb(f, mi, def)
	}
}

// outputScale moves a multiplication by 2, 4 or a half into the instruction that writes the other factor. The
// output modifier flushes denormals and drops the sign of zero, and IEEE mode turns it off.
func outputScale(f *gcn.Func, mi *mir.Instr) bool {
	info, mode := f.I(mi), f.FI.Mode
	adds := strings.HasPrefix(info.Base, "V_ADD_F")
	if mode.IEEE || info.Encoding != isa.VOP3 || !adds && !strings.HasPrefix(info.Base, "V_MUL_F") ||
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
	if factor, _ := f.M.InlineFloat(k.Imm, t); adds && x.Equal(k) {
		scale = 1
	} else if !adds && k.IsImm() {
		scale = map[string]int64{"2.0": 1, "4.0": 2, "0.5": 3}[factor]
	}
	def := producer(f, mi, x, isa.OMod)
	if scale == 0 || def == nil || f.ImmArg(def, isa.OMod) != 0 || f.ImmArg(def, isa.Clamp) != 0 {
		return false
	}
	f.Arg(def, isa.OMod).Imm = scale
	absorb(f, mi, def)
	return true
}
