package fold

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// bitwise tells what an instruction computes: a generic operation, with some inversions, or with its inputs swapped.
type bitwise struct {
	generic                        op.Code
	notSecond, notResult, reversed bool
}

var bitwiseOperations = map[op.Code]bitwise{
	isa.S_AND_B32: {generic: op.G_AND}, isa.V_AND_B32_e64: {generic: op.G_AND},
	isa.S_OR_B32: {generic: op.G_OR}, isa.V_OR_B32_e64: {generic: op.G_OR},
	isa.S_XOR_B32: {generic: op.G_XOR}, isa.V_XOR_B32_e64: {generic: op.G_XOR},

	// The one input of a "not" is taken twice.
	isa.S_NOT_B32:     {generic: op.G_AND, notResult: true},
	isa.V_NOT_B32_e64: {generic: op.G_AND, notResult: true},
	isa.S_NAND_B32:    {generic: op.G_AND, notResult: true},
	isa.S_NOR_B32:     {generic: op.G_OR, notResult: true},
	isa.S_XNOR_B32:    {generic: op.G_XOR, notResult: true},
	isa.S_ANDN2_B32:   {generic: op.G_AND, notSecond: true},
	isa.S_ORN2_B32:    {generic: op.G_OR, notSecond: true},

	isa.S_LSHL_B32: {generic: op.G_SHL}, isa.V_LSHLREV_B32_e64: {generic: op.G_SHL, reversed: true},
	isa.S_LSHR_B32: {generic: op.G_LSHR}, isa.V_LSHRREV_B32_e64: {generic: op.G_LSHR, reversed: true},
	isa.S_ASHR_I32: {generic: op.G_ASHR}, isa.V_ASHRREV_I32_e64: {generic: op.G_ASHR, reversed: true},
}

func (w bitwise) compute(a, b int64) int32 {
	if w.reversed {
		a, b = b, a
	}
	if w.notSecond {
		b = ^b
	}
	if w.generic == op.G_SHL || w.generic == op.G_LSHR || w.generic == op.G_ASHR {
		b &= 31
	}
	result, _ := constfold.Binary(w.generic, apint.New(32, a), apint.New(32, b))
	if w.notResult {
		return ^int32(result.Int64())
	}
	return int32(result.Int64())
}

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
	if !info.Has(isa.SALU|isa.VALU) || info.HasOperand(isa.Src2) ||
		info.Encoding == isa.SDWA || info.Encoding == isa.DPP {
		return
	}
	operation, known := bitwiseOperations[info.Root]
	if !known {
		return
	}
	if scc := mi.DefOf(isa.SCC); scc != nil && !scc.Is(mir.Dead) {
		return
	}
	x, y := mi.Operand(1), mi.Operand(mi.NumExplicit()-1)
	a, knowA := f.ConstantIn(x)
	b, knowB := f.ConstantIn(y)
	if knowA && knowB {
		becomeMove(f, mi, mir.Imm(operation.compute(a, b)))
		return
	}
	if knowA {
		x, b = y, a
	}
	// llc leaves the merges of lane masks alone.
	if !knowA && !knowB || !slices.Contains(symmetric, info.Root) || isa.Overlap(x.Reg(), isa.EXEC) {
		return
	}
	switch ofZeros, ofOnes := operation.compute(0, b), operation.compute(-1, b); {
	case ofZeros == ofOnes:
		becomeMove(f, mi, mir.Imm(ofZeros))
	case ofZeros == 0 && ofOnes == -1:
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
