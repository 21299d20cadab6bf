package mir

import (
	"github.com/litrun/litrun/backend/internal/apint"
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

// Feeders gives the opcodes of the instructions that define the inputs of mi, both directly and as their SourceDef. It
// lets a pass skip the patterns that cannot match.
func (mi *Instr) Feeders() (s op.Sieve) {
	f := mi.Func()
	for i := len(mi.ops) - 1; i >= 0 && mi.ops[i].Flags&(Define|Implicit) != Define; i-- {
		def := f.Def(mi.Reg(i))
		if def == nil {
			continue
		}
		s = s.With(def.Op)
		if def.Op != op.COPY && !def.Op.IsHint() {
			continue
		}
		if source := f.SourceDef(mi.Reg(i)); source != nil {
			s = s.With(source.Op)
		}
	}
	return s
}

// ResultIndex tells which operand of its instruction defines r.
func (f *Function) ResultIndex(r Reg) int {
	// The results of a long unmerge were mostly made in a row, which saves the search.
	def := f.DefOperand(r)
	if ops, i := def.parent.ops, int(r-def.parent.Reg(0)); i >= 0 && i < len(ops) && &ops[i] == def {
		return i
	}
	return def.Index()
}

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
	value, ok := f.IntThrough(r, 0)
	return value.Int64(), ok && (value.Bits() <= 64 || value.SignBits() > value.Bits()-64)
}

// ConstantThrough is IntThrough as a KindInt.
func (f *Function) ConstantThrough(r Reg, through Through) (Operand, bool) {
	if value, ok := f.IntThrough(r, through); ok {
		return IntOperand(value), true
	}
	return Operand{}, false
}

// IntThrough is ConstantOf for any width, with more steps allowed.
func (f *Function) IntThrough(r Reg, through Through) (apint.Int, bool) {
	var casts []*Instr
	// Unverified input may copy in a circle.
	for def, steps := f.Def(r), 0; def != nil && steps < f.NumRegs(); def, steps = f.Def(def.Reg(1)), steps+1 {
		switch {
		case def.Op == op.G_CONSTANT, def.Op == op.G_FCONSTANT && through&ThroughFloat != 0:
			value := IntOf(def.Operand(1))
			for i := len(casts) - 1; i >= 0; i-- {
				value = constfold.Resize(casts[i].Op, value, casts[i].Type(0).Bits())
			}
			return value, true
		case def.Op == op.COPY, def.Op == op.G_INTTOPTR:
		case def.Op == op.G_TRUNC, def.Op == op.G_SEXT, def.Op == op.G_ZEXT,
			def.Op == op.G_ANYEXT && through&ThroughAnyExt != 0:
			casts = append(casts, def)
		default:
			return apint.Int{}, false
		}
	}
	return apint.Int{}, false
}

// FloatConstantOf gives the operand of the G_FCONSTANT that r is a copy of, or nil.
func (f *Function) FloatConstantOf(r Reg) *Operand {
	if def := f.SourceBy(op.G_FCONSTANT, r); def != nil {
		return def.Operand(1)
	}
	return nil
}
