package byinput

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A vector element at a variable index is reached by comparing the index with each position if the index is divergent
// or the vector short, and otherwise by the hardware's indexing, which moves 32 bits at a time in the vector bank.

func (s *selector) comparesEach(vector mir.Type, index mir.Reg) bool {
	switch steps := vector.Lanes() * (1 + (vector.ElemBits()+31)/32); {
	case vector.ElemBits() < 32:
		return vector.Bits() > 64
	case !s.scalar(index):
		return true
	case s.m.Has(subtarget.UseVGPRIndexMode) ||
		fn.InfoOf(s.f).Switches.VGPRIndexMode && s.m.Has(subtarget.VGPRIndexMode):
		return steps <= 16
	default:
		return steps <= 15
	}
}

// indexTest gives a function that builds "index == position", for selects in the bank of the result of mi.
func (s *selector) indexTest(mi *mir.Instr, index mir.Reg) func(position int) mir.Reg {
	flag := regbank.SGPR(mir.S32)
	if !s.allScalar(mi) {
		flag = regbank.VCC()
		if s.scalar(index) {
			index = s.b.Copy(regbank.VGPR(mir.S32), index)
		}
	}
	return func(position int) mir.Reg {
		return s.b.Compare(mir.IntEQ, flag, index, s.b.Constant(regbank.SGPR(mir.S32), int64(position)))
	}
}

// pieces splits a vector into elements; in the vector bank a 64-bit one takes two pieces.
func (s *selector) pieces(vector mir.Reg, home *target.Bank) (like mir.RegInfo, all []mir.Reg, each int) {
	like, each = mir.InBank(home, s.f.Type(vector).Elem()), 1
	if home == isa.VGPRBank && like.Type.Bits() == 64 {
		like.Type, each = mir.S32, 2
	}
	return like, s.b.Unmerge(like, vector), each
}

func (s *selector) extractElement(mi *mir.Instr) {
	vector := mi.Reg(1)
	index := mi.Reg(2)
	t := mi.Type(1)
	switch {
	case s.comparesEach(t, index):
		is := s.indexTest(mi, index)
		like, all, each := s.pieces(vector, s.home(mi))
		found := all[:each]
		for position := 1; position < t.Lanes(); position++ {
			hit := is(position)
			for i := range found {
				found[i] = s.b.Op(op.G_SELECT, like, hit, all[position*each+i], found[i])
			}
		}
		if each == 1 {
			s.b.Copy(result(mi), found[0])
		} else {
			s.b.Merge(result(mi), s.b.Copy(like, found[0]), s.b.Copy(like, found[1]))
		}
	case !s.scalar(index):
		mir.Refuse(mi)
	case t.ElemBits() == 64 && !s.scalar(mi.Reg(0)):
		words := s.b.Op(op.G_BITCAST, mir.InBank(regbank.Of(s.f, vector), mir.Vector(2*t.Lanes(), mir.S32)), vector)
		low, high := s.wordIndices(index)
		word := regbank.VGPR(mir.S32)
		s.b.Merge(result(mi), s.b.Op(mi.Op, word, words, low), s.b.Op(mi.Op, word, words, high))
	default:
		return
	}
	mi.Erase()
}

func (s *selector) wordIndices(index mir.Reg) (low, high mir.Reg) {
	word := regbank.SGPR(mir.S32)
	one := s.b.Constant(word, 1)
	low = s.b.Op(op.G_SHL, word, index, one)
	return low, s.b.Op(op.G_ADD, word, low, one)
}

func (s *selector) insertElement(mi *mir.Instr) {
	vector := mi.Reg(1)
	index := mi.Reg(3)
	t := mi.Type(1)
	home := s.home(mi)
	value, halved := []mir.Reg{mi.Reg(2)}, t.ElemBits() == 64 && home == isa.VGPRBank
	if halved {
		value = s.halvesOf(mi, 2)
	}
	words := mir.InBank(home, mir.Vector(2*t.Lanes(), mir.S32))
	switch {
	case s.comparesEach(t, index):
		is, like := s.indexTest(mi, index), mir.InBank(home, s.f.Type(value[0]))
		all := s.b.Unmerge(like, vector)
		for position := range t.Lanes() {
			hit := is(position)
			for i := range value {
				piece, old := value[i], &all[position*len(value)+i]
				if regbank.Of(s.f, piece) != home {
					piece = s.b.Copy(like, piece)
				}
				*old = s.b.Op(op.G_SELECT, like, hit, piece, *old)
			}
		}
		if halved {
			s.b.Op(op.G_BITCAST, result(mi), s.b.Merge(words, all...))
		} else {
			s.b.Merge(result(mi), all...)
		}
	case !s.scalar(index):
		mir.Refuse(mi)
	case halved:
		cast := s.b.Op(op.G_BITCAST, words, vector)
		low, high := s.wordIndices(index)
		s.b.Op(op.G_BITCAST, result(mi),
			s.b.Op(mi.Op, words, s.b.Op(mi.Op, words, cast, value[0], low), value[1], high))
	default:
		return
	}
	mi.Erase()
}
