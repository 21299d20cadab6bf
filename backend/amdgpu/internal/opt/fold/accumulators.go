package fold

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Values reach the accumulators by copies from other registers. These rules put them there at once.

// splat gives the constant that every word of a register holds, looking through copies and tuples.
func splat(f *fn.Func, o *mir.Operand, depth int) (word int64, ok bool) {
	const deepest = 8
	def := f.Def(o.Reg())
	switch {
	case o.IsImm():
		return o.Imm(), true
	case def == nil || depth > deepest:
		return 0, false
	case f.IsMove(def):
		word, ok = splat(f, def.Operand(1), depth+1)
		wide := def.Operand(1).IsImm() && f.Bits(def.Reg(0)) == 64
		return int64(int32(word)), ok && (!wide || int32(word>>32) == int32(word))
	case def.Op != op.REG_SEQUENCE:
		return 0, false
	}
	for i := 1; i < def.Len(); i += 2 {
		if i > 1 && def.Operand(i).Equal(def.Operand(i-2)) {
			continue
		}
		part, known := splat(f, def.Operand(i), depth+1)
		if !known || i > 1 && part != word {
			return 0, false
		}
		word = part
	}
	return word, true
}

// constantAddend lets an MFMA add an inline constant.
func constantAddend(f *fn.Func, mi *mir.Instr) {
	info := f.I(mi)
	at := info.At(isa.Src2)
	word, known := splat(f, mi.Operand(at), 0)
	if !known || f.M.Has(subtarget.MFMAInlineLiteralBug) || !f.M.IsInline(word, isa.F32) ||
		info.Matrix.Sum.Bits == 64 && word != 0 {
		return
	}
	operands := slices.Clone(mi.Operands()[:mi.NumExplicit()])
	operands[at] = mir.Imm(word)
	f.Replace(mi, info.Untied(), operands...)
}

// tupleIntoAccumulators builds a tuple in the accumulators that it is only copied to.
func tupleIntoAccumulators(f *fn.Func, move *mir.Instr) {
	to, tuple := move.Reg(0), f.DefBy(op.REG_SEQUENCE, move.Reg(1))
	if tuple == nil || !to.IsVirtual() || !f.IsAGPR(to) || move.Operand(1).Sub != 0 || !f.HasOneUse(move.Reg(1)) {
		return
	}
	operands := []mir.Operand{mir.Def(to)}
	for i := 1; i < tuple.Len(); i += 2 {
		source, place := fn.Source(tuple.Operand(i)), tuple.Operand(i+1).SubRegIndex()
		part := f.NewRegIn(f.M.AGPRClass(place.Bits()))
		if word, known := splat(f, &source, 0); known && place.Bits() == 32 && f.M.IsInline(word, isa.I32) {
			f.Emit(move, isa.V_ACCVGPR_WRITE_B32_e64, mir.Def(part), mir.Imm(word))
		} else {
			f.Emit(move, op.COPY, mir.Def(part), source)
		}
		operands = append(operands, mir.Use(part), mir.SubRegIndex(place))
	}
	f.Replace(move, op.REG_SEQUENCE, operands...)
	tuple.Erase()
}

// loadIntoAccumulators makes a load write the accumulators if its value goes nowhere else, as it can from gfx90a.
func loadIntoAccumulators(f *fn.Func, load *mir.Instr) {
	info := f.I(load)
	if info.Operation != isa.Load || load.NumDefs() != 1 || info.HasOperand(isa.Old) || !f.IsVGPR(load.Reg(0)) ||
		!load.Reg(0).IsVirtual() || !f.HasUses(load.Reg(0)) ||
		f.M.CommonSubclass(info.Operands[0].Class, f.M.AGPRClass(f.Bits(load.Reg(0)))) == nil {
		return
	}
	regs := []mir.Reg{load.Reg(0)}
	for i := 0; i < len(regs); i++ {
		for _, user := range f.Users(regs[i]) {
			switch to := user.Reg(0); {
			case user.Op != op.COPY && user.Op != op.REG_SEQUENCE || !to.IsVirtual():
				return
			case !f.IsAGPR(to) && !slices.Contains(regs, to):
				regs = append(regs, to)
			}
		}
	}
	for _, r := range regs {
		f.SetClass(r, f.M.AGPRClass(f.Bits(r)))
	}
}

// intoAccumulators applies these rules to a function.
func intoAccumulators(f *fn.Func) {
	for _, mi := range f.List() {
		if f.I(mi).Operation == isa.MFMA {
			constantAddend(f, mi)
		}
	}
	for _, mi := range f.List() {
		switch {
		case mi.Op == op.COPY && mi.Reg(0).IsVirtual() && f.HasUses(mi.Reg(0)):
			tupleIntoAccumulators(f, mi)
		case mi.Is(target.MayLoad):
			loadIntoAccumulators(f, mi)
		}
	}
}
