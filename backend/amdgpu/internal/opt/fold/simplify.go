package fold

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A bitwise operation is known by what it computes.
type bitwise func(a, b uint32) uint32

var (
	and bitwise = func(a, b uint32) uint32 { return a & b }
	or  bitwise = func(a, b uint32) uint32 { return a | b }
	xor bitwise = func(a, b uint32) uint32 { return a ^ b }
	not bitwise = func(a, _ uint32) uint32 { return ^a }

	bitwiseOperations = map[op.Code]bitwise{
		isa.V_AND_B32_e64: and, isa.S_AND_B32: and, isa.V_OR_B32_e64: or, isa.S_OR_B32: or, isa.V_XOR_B32_e64: xor,
		isa.S_XOR_B32:     xor,
		isa.V_NOT_B32_e64: not, isa.S_NOT_B32: not,
		isa.S_XNOR_B32:        func(a, b uint32) uint32 { return ^(a ^ b) },
		isa.S_NAND_B32:        func(a, b uint32) uint32 { return ^(a & b) },
		isa.S_NOR_B32:         func(a, b uint32) uint32 { return ^(a | b) },
		isa.S_ANDN2_B32:       func(a, b uint32) uint32 { return a &^ b },
		isa.S_ORN2_B32:        func(a, b uint32) uint32 { return a | ^b },
		isa.S_LSHL_B32:        func(a, b uint32) uint32 { return a << (b & 31) },
		isa.S_LSHR_B32:        func(a, b uint32) uint32 { return a >> (b & 31) },
		isa.S_ASHR_I32:        func(a, b uint32) uint32 { return uint32(int32(a) >> (b & 31)) },
		isa.V_LSHLREV_B32_e64: func(a, b uint32) uint32 { return b << (a & 31) },
		isa.V_LSHRREV_B32_e64: func(a, b uint32) uint32 { return b >> (a & 31) },
		isa.V_ASHRREV_I32_e64: func(a, b uint32) uint32 { return uint32(int32(b) >> (a & 31)) },
	}
)

// symmetric are the operations that one constant input, on either side, can decide.
var symmetric = []op.Code{
	isa.S_AND_B32, isa.S_OR_B32, isa.S_XOR_B32, isa.V_AND_B32_e64, isa.V_OR_B32_e64, isa.V_XOR_B32_e64,
}

func becomeMove(f *fn.Func, mi *mir.Instr, v mir.Operand) {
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
func evaluate(f *fn.Func, mi *mir.Instr) {
	info := f.I(mi)
	compute := bitwiseOperations[info.Root]
	scc := mi.DefOf(isa.SCC)
	if compute == nil || scc != nil && !scc.Is(mir.Dead) || info.Encoding == isa.SDWA || info.Encoding == isa.DPP {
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
	if !knowA && !knowB || !slices.Contains(symmetric, info.Root) {
		return
	}
	switch ofZeros, ofOnes := compute(0, uint32(b)), compute(math.MaxUint32, uint32(b)); {
	case ofZeros == ofOnes:
		becomeMove(f, mi, mir.Imm(int32(ofZeros)))
	case ofZeros == 0 && ofOnes == math.MaxUint32:
		becomeMove(f, mi, fn.Source(x))
	}
}

func selectOfEquals(f *fn.Func, mi *mir.Instr) {
	if mi.Op != isa.V_CNDMASK_B32_e64 || f.HasModifiers(mi) {
		return
	}
	x, y := f.Arg(mi, isa.Src0), f.Arg(mi, isa.Src1)
	a, knowA := f.ConstantIn(x)
	if b, knowB := f.ConstantIn(y); x.Equal(y) || knowA && knowB && a == b {
		becomeMove(f, mi, fn.Source(x))
	}
}

// needlessMask drops the clearing of a high half that a 16-bit instruction before GFX10 has cleared already.
func needlessMask(f *fn.Func, mi *mir.Instr) bool {
	if mi.Op != isa.V_AND_B32_e64 && mi.Op != isa.V_AND_B32_e32 || f.M.Gen > subtarget.GFX9 {
		return false
	}
	def := f.Def(mi.Reg(2))
	if mask, _ := f.ConstantIn(mi.Operand(1)); mask != 0xffff || def == nil || mi.Operand(2).Sub != 0 {
		return false
	}
	info := f.I(def)
	// GFX9 gave those with three sources a way to keep the high half.
	keepsHigh := f.M.Gen == subtarget.GFX9 && (!info.Has(isa.HasShortForm) || info.Has(isa.Accumulates))
	if info.Result.Bits() != 16 || keepsHigh || info.Encoding == isa.SDWA {
		return false
	}
	mi.Erase()
	f.ReplaceReg(mi.Reg(0), def.Reg(0))
	return true
}
