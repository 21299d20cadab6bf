package byinput

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/rewrite"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// narrowArithmetic does in 32 bits what the scalar ALU lacks for 16.
func (s *selector) narrowArithmetic(mi *mir.Instr) {
	if !s.Scalar(mi.Reg(0)) {
		return
	}
	ext := rewrite.ExtensionFor(mi.Op)
	switch mi.Type(0) {
	case mir.S16:
		switch mi.Op {
		case op.G_ABS:
			s.widen(mi, ext)
		case op.G_SHL, op.G_LSHR, op.G_ASHR:
			s.widen(mi, ext)
			if mi.Type(2) == mir.S16 {
				s.widenInput(s.B, mi.Operand(2), op.G_ZEXT, isa.SGPRBank)
			}
		default:
			s.widen(mi, ext, ext)
		}
	case mir.V2S16:
		s.Unpacked(mi)
	}
}

func (s *selector) absolute(mi *mir.Instr) {
	if s.Scalar(mi.Reg(0)) {
		s.narrowArithmetic(mi)
		return
	}
	s.Absolute(mi)
}

func (s *selector) multiply(mi *mir.Instr) {
	if mi.Type(0) != mir.S64 || s.Scalar(mi.Reg(0)) {
		s.narrowArithmetic(mi)
		return
	}
	s.Multiply(s.halves[0], s.halvesOf(mi, 1), s.halvesOf(mi, 2))
	mi.Erase()
}

func (s *selector) insertElement(mi *mir.Instr) { s.InsertElement(mi, s.halvesOf) }

// load fits a load to its bank: scalar loads read whole words and, before GFX12, not three; vector ones at most four.
func (s *selector) load(mi *mir.Instr) {
	t, m := mi.Type(0), mi.Mem[0]
	switch scalar := s.Scalar(mi.Reg(0)); {
	case !scalar && t.Bits() > 128:
		mi.Operand(1).SetReg(s.address)
		rewrite.SplitLoad(s.B, mi, isa.VGPRBank)
	case !scalar:
	case t.Bits() == 96 && !s.M.Has(subtarget.ScalarDwordx3Loads) && m.Align() < 16:
		rewrite.SplitLoad(s.B, mi, isa.SGPRBank)
	case t.Bits() == 96 && !s.M.Has(subtarget.ScalarDwordx3Loads):
		rewrite.WidenLoad(s.B, mi, t.ElemBits())
	case t == mir.S32 && m.Type.Bytes() < 4 && !s.M.Has(subtarget.ScalarSubwordLoads):
		rewrite.LoadWord(s.B, mi)
	}
}
