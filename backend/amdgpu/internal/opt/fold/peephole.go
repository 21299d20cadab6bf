package fold

import (
	"math"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/codegen/machineopt"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Peephole shortens chains of copies, folds constants that have one reader, and drops scalar compares of a single bit.
func Peephole(f *fn.Func) {
	const made = 1 // the Mark of a move that was a copy; folding those further is left to Operands
	machineopt.Peephole(f.Function, func(mi *mir.Instr) {
		mi.Mark = 0
		if f.I(mi).Encoding == isa.SOPC && bitTest(f, mi) {
			return
		}
		forms, isMultiplyAdd := f.MultiplyAddOf(mi)
		for i := 1; (mi.Op == op.COPY || isMultiplyAdd) && i < mi.NumExplicit(); i++ {
			o := mi.Operand(i)
			def := f.Def(o.Reg())
			k, known := f.ConstantIn(o)
			if def == nil || !known || def.Block() != mi.Block() || def.Precedes(mi) && def.Mark == made ||
				!f.HasOneUse(o.Reg()) {
				continue
			}
			if isMultiplyAdd && constantTerm(f, mi, forms, i, k) || !isMultiplyAdd && constantCopy(f, mi, k) {
				mi.Mark = made
				if isMultiplyAdd {
					def.Erase()
				}
				return
			}
		}
	})
}

func constantCopy(f *fn.Func, mi *mir.Instr, k int64) bool {
	for _, code := range [...]op.Code{
		isa.S_MOV_B32, isa.V_MOV_B32_e32, isa.S_MOV_B64_IMM_PSEUDO, isa.V_MOV_B64_PSEUDO,
	} {
		if f.FitsClass(mi.Operand(0), f.M.Desc(code).Operands[0].Class) {
			mi.SetOp(code)
			mi.Operand(1).Set(mir.Imm(k))
			mi.AddImplicit()
			return true
		}
	}
	return false
}

// constantTerm gives a multiply-add whose operand i holds k the form that has k as its literal.
func constantTerm(f *fn.Func, mi *mir.Instr, forms fn.MultiplyAdd, i int, k int64) bool {
	info := f.I(mi)
	if f.HasModifiers(mi) || f.M.IsInline(k, info.Types[info.At(isa.Src0)]) {
		return false
	}
	src0 := f.Arg(mi, isa.Src0)
	src1 := f.Arg(mi, isa.Src1)
	src2 := f.Arg(mi, isa.Src2)
	if role := info.Operands[i].Role; role != isa.Src2 {
		if role == isa.Src0 {
			src0 = src1
		}
		return src0.IsReg() && f.WithConstant(mi, forms.Factor, k, src0, src2)
	}
	// An inline factor frees the constant bus for the literal.
	for _, pair := range [...][2]*mir.Operand{{src0, src1}, {src1, src0}} {
		v, known := f.ConstantIn(pair[0])
		if known && f.M.IsInline(v, info.Types[info.At(isa.Src0)]) && f.HasOneUse(pair[0].Reg()) {
			inline := mir.Imm(v)
			return f.WithConstant(mi, forms.Addend, k, &inline, pair[1])
		}
	}
	return f.WithConstant(mi, forms.Addend, k, src0, src1)
}

// bitCompares gives the tests of one bit that have the width of an "and".
var bitCompares = map[op.Code]struct{ clear, set op.Code }{
	isa.S_AND_B32: {isa.S_BITCMP0_B32, isa.S_BITCMP1_B32},
	isa.S_AND_B64: {isa.S_BITCMP0_B64, isa.S_BITCMP1_B64},
}

// bitTest handles a compare of x & bit with that bit or with zero: the "and" has set scc to the same already, or
// s_bitcmp can do both.
func bitTest(f *fn.Func, cmp *mir.Instr) bool {
	info := f.I(cmp)
	equal := info.Condition == isa.Equal
	if !equal && info.Condition != isa.Unequal || cmp.Is(target.MayRaiseFPException) ||
		cmp.Operand(0).Sub != 0 {
		return false
	}
	and := f.Def(cmp.Reg(0))
	with, known := f.ConstantIn(cmp.Operand(1))
	if !known || and == nil || and.Block() != cmp.Block() || and.Op != isa.S_AND_B32 && and.Op != isa.S_AND_B64 {
		return false
	}
	width := f.Class(and.Reg(0)).Bits
	var bit uint64
	var x *mir.Operand
	for i := 2; i > 0; i-- {
		if mask, known := f.ConstantIn(and.Operand(i)); known && bits.OnesCount64(uint64(mask)<<(64-width)) == 1 {
			bit, x = uint64(mask)<<(64-width)>>(64-width), and.Operand(3-i)
		}
	}
	if x == nil || with != 0 && uint64(with)<<(64-width) != bit<<(64-width) {
		return false
	}
	wantsClear, alone := equal == (with == 0), f.HasOneUse(and.Reg(0))
	for between := and.Next(); between != cmp; between = between.Next() {
		if between.Writes(isa.SCC) || between.Reads(isa.SCC) {
			return false
		}
	}
	if wantsClear && !alone {
		return false
	}
	and.DefOf(isa.SCC).Flags &^= mir.Dead
	cmp.Erase()
	if alone {
		code := bitCompares[and.Op].set
		if wantsClear {
			code = bitCompares[and.Op].clear
		}
		f.Replace(and, code, *x, mir.Imm(bits.TrailingZeros64(bit)))
	}
	return true
}

// JoinHalves sets a scalar pair with one instruction, where two constants are all that is ever written to it.
func JoinHalves(f *fn.Func) {
	for i := range f.NumRegs() {
		r := target.Virtual(i)
		if class := f.Class(r); class == nil || class.Bits != 64 || f.DefBy(isa.S_MOV_B32, r) == nil || !f.IsSGPR(r) {
			continue
		}
		var moves []*mir.Instr
		var value int64
		for o := range f.Mentions(r) {
			if o.IsDef() {
				moves = append(moves, o.Parent())
			}
		}
		for _, mi := range moves {
			if mi.Op != isa.S_MOV_B32 || !mi.Operand(1).IsImm() {
				moves = nil
				break
			}
			value |= mi.Imm(1) & math.MaxUint32 << mi.Operand(0).Sub.Offset()
		}
		if len(moves) == 2 && moves[0].Operand(0).Sub != moves[1].Operand(0).Sub &&
			moves[0].Block() == moves[1].Block() {
			if moves[1].Precedes(moves[0]) {
				slices.Reverse(moves)
			}
			f.Replace(moves[0], isa.S_MOV_B64_IMM_PSEUDO, mir.Def(r), mir.Imm(value))
			moves[1].Erase()
		}
	}
}
