package mir

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Source follows r back through copies and hints between typed registers. It gives the register where that ends,
// which tells the results of an instruction with several apart.
func (f *Function) Source(r Reg) Reg {
	// Unverified input may copy in a circle.
	for range f.NumRegs() {
		def := f.Def(r)
		if def == nil || def.Op != op.COPY && !def.Op.IsHint() || def.Type(1) == 0 || def.IsPinnedCopy() {
			break
		}
		r = def.Reg(1)
	}
	return r
}

// IsPinnedCopy reports whether mi is a copy with an implicit operand, which ties it to its place: further on, its
// source may hold another value than its result. A value that leaves a divergent loop is kept by one.
func (mi *Instr) IsPinnedCopy() bool { return mi.Op == op.COPY && mi.Len() > 2 }

// SourceDef gives the instruction that writes Source(r), or nil.
func (f *Function) SourceDef(r Reg) *Instr { return f.Def(f.Source(r)) }

// DefBy gives the instruction that writes r if it has the opcode, or else nil.
func (f *Function) DefBy(code op.Code, r Reg) *Instr {
	if def := f.Def(r); def != nil && def.Op == code {
		return def
	}
	return nil
}

// SourceBy is DefBy through copies and hints.
func (f *Function) SourceBy(code op.Code, r Reg) *Instr { return f.DefBy(code, f.Source(r)) }

// DirectConstant gives the sign-extended value of r if a G_CONSTANT of at most 64 bits writes it.
func (f *Function) DirectConstant(r Reg) (int64, bool) {
	if def := f.DefBy(op.G_CONSTANT, r); def != nil && def.Operand(1).IntBits() <= 64 {
		return def.Imm(1), true
	}
	return 0, false
}

// Through is a set of the extra steps that ConstantThrough may take.
type Through uint8

// The extra steps.
const (
	// ThroughFloat takes the bits of a G_FCONSTANT as an integer.
	ThroughFloat Through = 1 << iota
	// ThroughAnyExt reads a G_ANYEXT as a sign extension.
	ThroughAnyExt
)

// ConstantOf gives the sign-extended value of r, looking through copies, truncations, extensions and G_INTTOPTR.
func (f *Function) ConstantOf(r Reg) (int64, bool) {
	value, ok := f.ConstantThrough(r, 0)
	return value.Imm, ok && value.FitsInt64()
}

// ConstantThrough is ConstantOf for any width, with more steps allowed; it gives a KindInt.
func (f *Function) ConstantThrough(r Reg, through Through) (Operand, bool) {
	var casts []*Instr
	for def := f.Def(r); def != nil && len(casts) < f.NumRegs(); def = f.Def(def.Reg(1)) {
		switch {
		case def.Op == op.G_CONSTANT:
			return applyCasts(*def.Operand(1), casts), true
		case def.Op == op.G_FCONSTANT && through&ThroughFloat != 0:
			return applyCasts(Int(def.Operand(1).Format().Bits(), def.Imm(1)), casts), true
		case def.Op == op.COPY, def.Op == op.G_INTTOPTR, def.Op == op.G_TRUNC, def.Op == op.G_SEXT, def.Op == op.G_ZEXT,
			def.Op == op.G_ANYEXT && through&ThroughAnyExt != 0:
			casts = append(casts, def)
		default:
			return Operand{}, false
		}
	}
	return Operand{}, false
}

// applyCasts runs value through the casts, from the last to the first.
func applyCasts(value Operand, casts []*Instr) Operand {
	for _, cast := range slices.Backward(casts) {
		if cast.Op == op.COPY || cast.Op == op.G_INTTOPTR {
			continue
		}
		value = IntOperand(constfold.Resize(cast.Op, IntOf(&value), cast.Type(0).Bits()))
	}
	return value
}

// FloatConstantOf gives the operand of the G_FCONSTANT that r is a copy of, or nil.
func (f *Function) FloatConstantOf(r Reg) *Operand {
	if def := f.SourceBy(op.G_FCONSTANT, r); def != nil {
		return def.Operand(1)
	}
	return nil
}
