package rewrite

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// part describes a register in the bank of a load's result: a vector of the same elements, or a scalar, of a width.
func part(load *mir.Instr, bits int) mir.RegInfo {
	home, t := load.Func().Bank(load.Reg(0)), load.Type(0)
	if t.IsVector() && t.ElemBits() <= bits {
		return mir.InBank(home, t.WithLanes(bits/t.ElemBits()))
	}
	return mir.InBank(home, mir.Scalar(bits))
}

// SplitLoad replaces a load of 96 bits by one of 64 and one of 32, and a wider one by loads of 128.
// The addresses are computed in the given bank.
func SplitLoad(b *mir.Builder, load *mir.Instr, addresses *target.Bank) {
	bits := load.Type(0).Bits()
	step := 128
	base := load.Reg(1)
	if bits == 96 {
		step = 64
	}
	var parts []mir.Reg
	for offset := 0; offset < bits; offset += step {
		address, dst := base, part(load, min(step, bits-offset))
		if offset > 0 {
			bytes := b.Constant(mir.InBank(addresses, mir.Scalar(b.F.Bits(base))), int64(offset/8))
			address = b.Op(op.G_PTR_ADD, mir.InBank(addresses, load.Type(1)), base, bytes)
		}
		parts = append(parts, b.Load(op.G_LOAD, dst, address, load.Mem[0].Part(int64(offset/8), dst.Type)))
	}
	if bits%step != 0 {
		var words []mir.Reg
		for _, r := range parts {
			if b.F.Bits(r) == 32 {
				words = append(words, r)
			} else {
				words = append(words, b.Unmerge(part(load, 32), r)...)
			}
		}
		parts = words
	}
	b.Merge(mir.Into(load.Reg(0)), parts...)
	load.Erase()
}

// WidenLoad replaces a load of 96 bits by one of 128, which its alignment makes safe. A vector is put together again
// from pieces of the given width.
func WidenLoad(b *mir.Builder, load *mir.Instr, pieceBits int) {
	dst := part(load, 128)
	whole := b.Load(op.G_LOAD, dst, load.Reg(1), load.Mem[0].Part(0, dst.Type))
	if dst.Type.IsVector() {
		b.Merge(mir.Into(load.Reg(0)), b.Unmerge(part(load, pieceBits), whole)[:96/pieceBits]...)
	} else {
		b.Op(op.G_TRUNC, mir.Into(load.Reg(0)), whole)
	}
	load.Erase()
}

// LoadWord replaces a scalar load of less than 32 bits by one of the aligned word.
func LoadWord(b *mir.Builder, load *mir.Instr) {
	word, m := regbank.SGPR(mir.S32), load.Mem[0]
	width := m.Type.Bytes() * 8
	loadInto := func(dst mir.Dst) mir.Reg { return b.Load(op.G_LOAD, dst, load.Reg(1), m.Part(0, mir.S32)) }
	switch load.Op {
	case op.G_SEXTLOAD:
		b.Value(op.G_SEXT_INREG, result(load), mir.Use(loadInto(word)), mir.Imm(width))
	case op.G_ZEXTLOAD:
		b.Op(op.G_AND, result(load), loadInto(word), b.Constant(word, 1<<width-1))
	default:
		loadInto(result(load))
	}
	load.Erase()
}
