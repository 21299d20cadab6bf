package banklegalize

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/bank"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
)

// resized gives a type like t, a vector of the same elements or a scalar, of another width.
func resized(t mir.Type, bits int) mir.Type {
	if t.IsVector() && t.ElemBits() <= bits {
		return t.WithLanes(bits / t.ElemBits())
	}
	return mir.Scalar(bits)
}

// splitLoad loads 96 bits as 64 and 32, and anything wider in parts of 128.
func (l *legalizer) splitLoad(mi *mir.Instr) {
	t, base := mi.Type(0), mi.Reg(1)
	step, common := 128, 128
	if t.Bits() == 96 {
		step, common = 64, 32
	}
	var parts []mir.Reg
	for offset := 0; offset < t.Bits(); offset += step {
		address, part := base, resized(t, min(step, t.Bits()-offset))
		if offset > 0 {
			home := bank.Of(l.f, base)
			bytes := l.b.Constant(mir.InBank(home, mir.Scalar(l.f.Bits(base))), int64(offset/8))
			address = l.b.Op(op.G_PTR_ADD, mir.InBank(home, mi.Type(1)), base, bytes)
		}
		parts = append(parts, l.b.Load(op.G_LOAD, l.like(mi, part), address, mi.Mem[0].Part(int64(offset/8), part)))
	}
	if step != common {
		parts = append(l.b.Unmerge(l.like(mi, resized(t, common)), parts[0]), parts[1])
	}
	l.b.Merge(result(mi), parts...)
	mi.Erase()
}

// widenLoad loads 96 bits as 128, which their alignment makes safe.
func (l *legalizer) widenLoad(mi *mir.Instr) {
	t := mi.Type(0)
	whole := l.b.Load(op.G_LOAD, l.like(mi, resized(t, 128)), mi.Reg(1), mi.Mem[0].Part(0, resized(t, 128)))
	if t.IsVector() {
		l.b.Merge(result(mi), l.b.Unmerge(l.like(mi, resized(t, 32)), whole)[:3]...)
	} else {
		l.b.Op(op.G_TRUNC, result(mi), whole)
	}
	mi.Erase()
}
