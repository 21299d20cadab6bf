package byinput

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/rewrite"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A boolean outside a lane mask is held in 32 bits. These rewrites widen the instructions that read or write one.

func result(mi *mir.Instr) mir.Into { return mir.Into(mi.Reg(0)) }

// widenInput extends an input to 32 bits in a bank. A lane mask takes a select.
func (s *selector) widenInput(b *mir.Builder, o *mir.Operand, ext op.Code, home *target.Bank) {
	word := mir.InBank(home, mir.S32)
	if regbank.Of(s.F, o.Reg()) == isa.VCCBank {
		o.SetReg(b.Op(op.G_SELECT, word, o.Reg(), b.Constant(word, 1), b.Constant(word, 0)))
	} else {
		o.SetReg(b.Op(ext, word, o.Reg()))
	}
}

func (s *selector) widenResult(o *mir.Operand) {
	narrow := o.Reg()
	o.SetReg(s.F.NewRegWith(mir.InBank(regbank.Of(s.F, narrow), mir.S32)))
	mir.AfterDef(s.F, o.Reg()).Op(op.G_TRUNC, mir.Into(narrow), o.Reg())
}

// widen does an operation in 32 bits, with an extension for each input.
func (s *selector) widen(mi *mir.Instr, exts ...op.Code) {
	for i, ext := range exts {
		s.widenInput(s.B, mi.Operand(i+1), ext, s.Home(mi))
	}
	s.widenResult(mi.Operand(0))
}

func (s *selector) booleanConstant(mi *mir.Instr) {
	if mi.Type(0) != mir.S1 || s.Home(mi) == isa.VCCBank {
		return
	}
	if mi.Op == op.G_CONSTANT {
		mi.Operand(1).Set(mir.Int(32, int64(mi.Operand(1).Unsigned())))
	}
	s.widenResult(mi.Operand(0))
}

func (s *selector) booleanPhi(mi *mir.Instr) {
	if mi.Op != op.G_PHI || mi.Type(0) != mir.S1 {
		return
	}
	home := s.Home(mi)
	for i := 1; i < mi.Len(); i += 2 {
		o, from := mi.Operand(i), mi.Operand(i+1).Block()
		at := mir.At(from, from.FirstTerminator())
		if home != isa.VCCBank {
			// An input from a back edge that has no bank yet must be a lane mask to be extended in the vector bank.
			if regbank.Of(s.F, o.Reg()) == nil {
				s.F.SetBank(o.Reg(), isa.VCCBank)
			}
			s.widenInput(at, o, op.G_ANYEXT, home)
		} else if regbank.Of(s.F, o.Reg()) != isa.VCCBank {
			o.SetReg(at.Copy(regbank.VCC(), o.Reg()))
		}
	}
	if home != isa.VCCBank {
		s.widenResult(mi.Operand(0))
	}
}

// carries widens the boolean result and the carry input of a scalar compare or addition.
func (s *selector) carries(mi *mir.Instr) {
	flag := mi.Operand(mi.NumDefs() - 1)
	if !s.Scalar(flag.Reg()) {
		return
	}
	s.widenResult(flag)
	if mi.Len() == 5 {
		s.widenInput(s.B, mi.Operand(4), op.G_ZEXT, isa.SGPRBank)
	}
}

// condition widens the scalar condition of a branch or a select.
func (s *selector) condition(mi *mir.Instr) {
	if o := mi.Operand(mi.NumDefs()); s.Scalar(o.Reg()) {
		s.widenInput(s.B, o, op.G_ZEXT, isa.SGPRBank)
	}
}

func (s *selector) selection(mi *mir.Instr) {
	s.condition(mi)
	if mi.Type(0).Bits() == 64 && s.Home(mi) == isa.VGPRBank {
		for i, half := range s.halves[0] {
			s.B.With(mi.Flags).Op(op.G_SELECT, mir.Into(half), mi.Reg(1), s.halves[2][i], s.halves[3][i])
		}
		mi.Erase()
	}
}

func (s *selector) bitwise(mi *mir.Instr) {
	switch t, home := mi.Type(0), s.Home(mi); {
	case t == mir.S1 && home != isa.VCCBank:
		s.widen(mi, op.G_ANYEXT, op.G_ANYEXT)
	case t == mir.S16 && home == isa.SGPRBank:
		// A "not" stays one if its ones are extended too.
		ext := op.G_ANYEXT
		if k := s.F.Def(mi.Reg(2)); mi.Op == op.G_XOR && k != nil && k.Op == op.G_CONSTANT && k.Imm(1) == -1 {
			ext = op.G_SEXT
		}
		s.widen(mi, op.G_ANYEXT, ext)
	case t.Bits() == 64 && home == isa.VGPRBank:
		x, y := s.halvesOf(mi, 1), s.halvesOf(mi, 2)
		for i, half := range s.halves[0] {
			s.B.With(mi.Flags).Op(mi.Op, mir.Into(half), x[i], y[i])
		}
		mi.Erase()
	}
}

// extension splits a vector extension to 64 bits, and turns that of a lane mask into a select.
func (s *selector) extension(mi *mir.Instr) {
	src, word := mi.Reg(1), regbank.VGPR(mir.S32)
	switch from, wide := regbank.Of(s.F, src), mi.Type(0).Bits() > 32; {
	case from == isa.VCCBank:
		truth := int64(1)
		if mi.Op == op.G_SEXT {
			truth = -1
		}
		yes, no := s.B.Constant(word, truth), s.B.Constant(word, 0)
		if mi.Type(0) == mir.S32 {
			s.B.Op(op.G_SELECT, result(mi), src, yes, no)
		} else if low := s.B.Op(op.G_SELECT, word, src, yes, no); !wide {
			s.B.Op(op.G_TRUNC, result(mi), low)
		} else if mi.Op == op.G_SEXT {
			s.B.Merge(result(mi), low, s.B.Copy(word, low))
		} else {
			s.B.Merge(result(mi), low, rewrite.HighHalf(s.B, mi.Op, word, low))
		}
	case from != isa.SGPRBank && mi.Type(0) == mir.S64 && s.F.Bits(src) <= 32:
		low := s.B.Resize(mi.Op, word, src)
		s.B.Merge(result(mi), low, rewrite.HighHalf(s.B, mi.Op, word, low))
	default:
		return
	}
	mi.Erase()
}

func (s *selector) signExtension(mi *mir.Instr) {
	if mi.Type(0) != mir.S64 || s.Scalar(mi.Reg(0)) {
		return
	}
	word, bits := regbank.VGPR(mir.S32), mi.Imm(2)
	halves := s.B.Unmerge(word, mi.Reg(1))
	if bits > 32 {
		// llc 21 extends the low half here, which is a miscompile.
		halves[0], halves[1] = s.B.Copy(word, halves[0]),
			s.B.Value(op.G_SEXT_INREG, word, mir.Use(halves[1]), mir.Imm(bits-32))
	} else {
		// Both halves must see one value, even if the input is undefined.
		halves[0] = s.B.Op(op.G_FREEZE, word, halves[0])
		if bits < 32 {
			halves[0] = s.B.Value(op.G_SEXT_INREG, word, mir.Use(halves[0]), mir.Imm(bits))
		}
		halves[1] = rewrite.HighHalf(s.B, op.G_SEXT, word, halves[0])
	}
	s.B.Merge(result(mi), halves...)
	mi.Erase()
}
