package abi

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// value is a scalar or vector that crosses a call. It travels as count parts of one type, a register or stack word
// each.
type value struct {
	reg   mir.Reg
	ir    *ir.Type
	attrs ir.Attrs

	part  mir.Type
	count int
	// bare marks a shader's argument: 16 bits of one arrive with anything above them, whatever its attributes say.
	bare bool
	// isMask marks a boolean that travels as a lane mask, and source is the pointer to an argument passed by value.
	isMask bool
	source ir.Value
	// places has one for each part.
	places []place
}

// place is where a part travels: in a physical register, or if that is NoReg at an offset on the stack.
type place struct {
	reg    mir.Reg
	offset int
	// sent is the virtual register that holds a part on its way out.
	sent mir.Reg
}

// appendValues describes the pieces of an argument or result.
func (l *lowering) appendValues(all []value, t *ir.Type, regs []mir.Reg, attrs ir.Attrs) []value {
	for i, piece := range translate.Pieces(l.f.Module.Layout, t) {
		all = append(all, value{ir: piece.IR, attrs: attrs})
		v := &all[len(all)-1]
		v.part, v.count = l.parts(piece)
		if regs != nil {
			v.reg = regs[i]
		}
	}
	return all
}

// values is appendValues for one that travels alone.
func (l *lowering) values(t *ir.Type, regs []mir.Reg, attrs ir.Attrs) []value {
	return l.appendValues(mir.Scratch[value](l.f, max(len(regs), 1))[:0], t, regs, attrs)
}

func (l *lowering) parts(piece translate.Piece) (mir.Type, int) {
	t, narrow := piece.Type, l.st.Has(subtarget.Insts16Bit)
	switch bits := t.ElemBits(); {
	case piece.IR.IsVector() && bits == 16 && narrow:
		if piece.IR.Elem == ir.BFloat {
			return mir.S32, (t.Lanes() + 1) / 2
		}
		return mir.V2S16, (t.Lanes() + 1) / 2
	case t == mir.S1 && !piece.IR.IsVector():
		return mir.S1, 1
	case bits <= 16 && narrow:
		return mir.S16, t.Lanes()
	default:
		return mir.S32, t.Lanes() * ((bits + 31) / 32)
	}
}

// extension is how the value fills its register.
func (v *value) extension() op.Code {
	switch {
	case v.attrs.Has("signext"):
		return op.G_SEXT
	case v.attrs.Has("zeroext"):
		return op.G_ZEXT
	}
	return op.G_ANYEXT
}

// arriving is the type in which a part is received: a boolean, or a short integer that is extended, fills a word.
func (v *value) arriving() mir.Type {
	if v.part == mir.S1 || v.part == mir.S16 && v.ir.Scalar().IsInt() && v.extension() != op.G_ANYEXT && !v.bare {
		return mir.S32
	}
	return v.part
}

// asIntegers gives a type with integers in place of pointers.
func asIntegers(t mir.Type) mir.Type { return t.WithElem(mir.Scalar(t.ElemBits())) }

// newParts gives the registers for the parts of v: its own if it needs no conversion.
func newParts(f *mir.Function, v *value, part mir.Type) []mir.Reg {
	parts := mir.Scratch[mir.Reg](f, v.count)
	if v.count == 1 && asIntegers(f.Type(v.reg)) == part {
		parts[0] = v.reg
		return parts
	}
	for i := range parts {
		parts[i] = f.NewReg(part)
	}
	return parts
}

// join puts a value together from the parts that it arrived in.
func join(b *mir.Builder, v *value, parts []mir.Reg) {
	dst := mir.Into(v.reg)
	t := b.F.Type(v.reg)
	part := b.F.Type(parts[0])
	switch {
	case parts[0] == v.reg:
	case len(parts) == 1 && part.Bits() == t.Bits():
		b.Op(op.G_BITCAST, dst, parts[0])
	case part.IsVector() && t.Lanes()%2 == 0:
		b.Merge(dst, parts...)
	case part.IsVector():
		padded := parts[0]
		if len(parts) > 1 {
			padded = b.Merge(t.WithLanes(t.Lanes()+1), parts...)
		}
		if lanes := b.Unmerge(t.Elem(), padded); t.IsVector() {
			b.Merge(dst, lanes[:t.Lanes()]...)
		} else {
			b.Copy(dst, lanes[0])
		}
	case t.IsVector():
		joinVector(b, v, parts)
	case len(parts) == 1:
		word := parts[0]
		switch v.extension() {
		case op.G_SEXT:
			word = b.Value(op.G_ASSERT_SEXT, part, mir.Use(word), mir.Imm(t.Bits()))
		case op.G_ZEXT:
			word = b.Value(op.G_ASSERT_ZEXT, part, mir.Use(word), mir.Imm(t.Bits()))
		}
		b.Op(op.G_TRUNC, dst, word)
	default:
		joinScalar(b, dst, parts)
	}
}

func joinScalar(b *mir.Builder, dst mir.Dst, words []mir.Reg) mir.Reg {
	if bits := 32 * len(words); bits != b.F.DstInfo(dst).Type.Bits() {
		return b.Op(op.G_TRUNC, dst, b.Merge(mir.Scalar(bits), words...))
	}
	return b.Merge(dst, words...)
}

func joinVector(b *mir.Builder, v *value, parts []mir.Reg) {
	dst := mir.Into(v.reg)
	t := b.F.Type(v.reg)
	part := b.F.Type(parts[0])
	var lanes []mir.Reg
	switch {
	case t.ElemBits() == part.Bits():
		for _, r := range parts {
			b.F.SetType(r, t.Elem())
		}
		b.Merge(dst, parts...)
	case t.ElemBits() > part.Bits():
		for words := range slices.Chunk(parts, len(parts)/t.Lanes()) {
			lanes = append(lanes, joinScalar(b, t.Elem(), words))
		}
		b.Merge(dst, lanes...)
	case len(parts) == t.Lanes():
		b.Op(op.G_TRUNC, dst, b.Merge(t.WithElem(part), parts...))
	default:
		for _, word := range parts {
			for _, half := range b.Unmerge(t.Elem(), word) {
				lanes = append(lanes, b.Op(op.G_ANYEXT, part, half))
			}
		}
		b.Op(op.G_TRUNC, dst, b.Merge(t.WithElem(part), lanes[:t.Lanes()]...))
	}
}

// split takes a value apart for sending.
func split(b *mir.Builder, v *value) []mir.Reg {
	parts := newParts(b.F, v, v.part)
	src := v.reg
	t := b.F.Type(v.reg)
	switch total := v.part.Bits() * v.count; {
	case parts[0] == src:
	case v.count == 1 && total == t.Bits():
		b.Op(op.G_BITCAST, mir.Into(parts[0]), src)
	case v.count == 1 && !v.part.IsVector():
		b.Op(v.extension(), mir.Into(parts[0]), src)
	case total == t.Bits():
		b.UnmergeInto(parts, src)
	case !t.IsVector() && v.part.IsVector():
		b.Merge(mir.Into(parts[0]), src, b.Undef(t))
	case !t.IsVector():
		b.UnmergeInto(parts, b.Op(v.extension(), mir.Scalar(total), src))
	case v.count == t.Lanes():
		for i, lane := range b.Unmerge(t.Elem(), src) {
			b.Op(op.G_ANYEXT, mir.Into(parts[i]), lane)
		}
	case t.ElemBits() == 16:
		b.UnmergeInto(parts, b.Merge(t.WithLanes(t.Lanes()+1), append(b.Unmerge(t.Elem(), src), b.Undef(t.Elem()))...))
	default:
		b.UnmergeInto(parts, b.Op(op.G_ANYEXT, t.WithElem(mir.Scalar(total/t.Lanes())), src))
	}
	return parts
}
