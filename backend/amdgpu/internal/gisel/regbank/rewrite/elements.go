package rewrite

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

func (w *Rewriter) comparesEach(vector mir.Type, index mir.Reg) bool {
	switch steps := vector.Lanes() * (1 + (vector.ElemBits()+31)/32); {
	case vector.ElemBits() < 32:
		return vector.Bits() > 64
	case !w.Scalar(index):
		return true
	case w.M.Has(subtarget.UseVGPRIndexMode) ||
		fn.InfoOf(w.F).Switches.VGPRIndexMode && w.M.Has(subtarget.VGPRIndexMode):
		return steps <= 16
	default:
		return steps <= 15
	}
}

// indexTest gives a function that builds "index == position", for selects in the bank of the result of mi.
func (w *Rewriter) indexTest(mi *mir.Instr, index mir.Reg) func(position int) mir.Reg {
	flag := regbank.SGPR(mir.S32)
	if !w.AllScalar(mi) {
		flag = regbank.VCC()
		if w.Scalar(index) {
			index = w.B.Copy(regbank.VGPR(mir.S32), index)
		}
	}
	return func(position int) mir.Reg {
		return w.B.Compare(mir.IntEQ, flag, index, w.B.Constant(regbank.SGPR(mir.S32), int64(position)))
	}
}

// pieces splits a vector into elements; in the vector bank a 64-bit one takes two pieces.
func (w *Rewriter) pieces(vector mir.Reg, home *target.Bank) (like mir.RegInfo, all []mir.Reg, each int) {
	like, each = mir.InBank(home, w.F.Type(vector).Elem()), 1
	if home == isa.VGPRBank && like.Type.Bits() == 64 {
		like.Type, each = mir.S32, 2
	}
	return like, w.B.Unmerge(like, vector), each
}

// ExtractElement rewrites a G_EXTRACT_VECTOR_ELT whose result is in place.
func (w *Rewriter) ExtractElement(mi *mir.Instr) {
	vector := mi.Reg(1)
	index := mi.Reg(2)
	t := mi.Type(1)
	switch {
	case w.comparesEach(t, index):
		is := w.indexTest(mi, index)
		like, all, each := w.pieces(vector, w.Home(mi))
		found := all[:each]
		for position := 1; position < t.Lanes(); position++ {
			hit := is(position)
			for i := range found {
				found[i] = w.B.Op(op.G_SELECT, like, hit, all[position*each+i], found[i])
			}
		}
		if each == 1 {
			w.B.Copy(result(mi), found[0])
		} else {
			w.B.Merge(result(mi), w.B.Copy(like, found[0]), w.B.Copy(like, found[1]))
		}
	case !w.Scalar(index):
		mir.Refuse(mi)
	case t.ElemBits() == 64 && !w.Scalar(mi.Reg(0)):
		words := w.B.Op(op.G_BITCAST, mir.InBank(regbank.Of(w.F, vector), mir.Vector(2*t.Lanes(), mir.S32)), vector)
		low, high := w.wordIndices(index)
		word := regbank.VGPR(mir.S32)
		w.B.Merge(result(mi), w.B.Op(mi.Op, word, words, low), w.B.Op(mi.Op, word, words, high))
	default:
		return
	}
	mi.Erase()
}

func (w *Rewriter) wordIndices(index mir.Reg) (low, high mir.Reg) {
	word := regbank.SGPR(mir.S32)
	one := w.B.Constant(word, 1)
	low = w.B.Op(op.G_SHL, word, index, one)
	return low, w.B.Op(op.G_ADD, word, low, one)
}

// InsertElement rewrites a G_INSERT_VECTOR_ELT whose result and vector are in place.
func (w *Rewriter) InsertElement(mi *mir.Instr, halves Halver) {
	vector := mi.Reg(1)
	index := mi.Reg(3)
	t := mi.Type(1)
	home := w.Home(mi)
	value, halved := []mir.Reg{mi.Reg(2)}, t.ElemBits() == 64 && home == isa.VGPRBank
	if halved {
		value = halves(mi, 2)
	}
	words := mir.InBank(home, mir.Vector(2*t.Lanes(), mir.S32))
	switch {
	case w.comparesEach(t, index):
		is, like := w.indexTest(mi, index), mir.InBank(home, w.F.Type(value[0]))
		all := w.B.Unmerge(like, vector)
		for position := range t.Lanes() {
			hit := is(position)
			for i := range value {
				piece, old := value[i], &all[position*len(value)+i]
				if regbank.Of(w.F, piece) != home {
					piece = w.B.Copy(like, piece)
				}
				*old = w.B.Op(op.G_SELECT, like, hit, piece, *old)
			}
		}
		if halved {
			w.B.Op(op.G_BITCAST, result(mi), w.B.Merge(words, all...))
		} else {
			w.B.Merge(result(mi), all...)
		}
	case !w.Scalar(index):
		mir.Refuse(mi)
	case halved:
		cast := w.B.Op(op.G_BITCAST, words, vector)
		low, high := w.wordIndices(index)
		w.B.Op(op.G_BITCAST, result(mi),
			w.B.Op(mi.Op, words, w.B.Op(mi.Op, words, cast, value[0], low), value[1], high))
	default:
		return
	}
	mi.Erase()
}
