package known

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// SignBits counts the high bits of r, or of each lane, that are known to equal the sign; it is at least 1.
func (a *Analysis) SignBits(r mir.Reg) int { return a.signBits(r, allLanes, 0) }

func (a *Analysis) signBits(r mir.Reg, wanted lanes, depth int) int {
	if mi := a.f.DefBy(op.COPY, r); mi != nil {
		if r = a.f.CopySource(r); a.f.Def(r) == mi {
			return 1
		}
	}
	mi, t := a.f.Def(r), a.f.Type(r)
	switch {
	case mi == nil || t == 0:
		return 1
	case mi.Op == op.G_CONSTANT:
		return mir.IntOf(mi.Operand(1)).SignBits()
	case depth >= a.maxDepth:
		return 1
	}
	n, final := a.structuralSignBits(mi, r, wanted, depth)
	if final {
		return n
	}
	k := a.ask(r, wanted, depth)
	return max(n, k.LeadingZeros(), k.One.LeadingOnes())
}

// structuralSignBits also reports whether known bits can add nothing.
func (a *Analysis) structuralSignBits(mi *mir.Instr, r mir.Reg, wanted lanes, depth int) (n int, final bool) {
	t := a.f.Type(r)
	width := t.ElemBits()
	in := func(i int) int { return a.signBits(mi.Reg(i), wanted, depth+1) }
	switch mi.Op {
	case op.G_SEXT:
		return in(1) + width - mi.Type(1).ElemBits(), true
	case op.G_SEXT_INREG, op.G_ASSERT_SEXT:
		return max(in(1), width-int(mi.Imm(2))+1), true
	case op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD:
		if !t.IsVector() && len(mi.Mem) > 0 {
			return loadedSignBits(mi, width)
		}
	case op.G_AND, op.G_OR, op.G_XOR:
		return min(in(1), in(2)), false
	case op.G_TRUNC:
		if n := in(1) - (mi.Type(1).ElemBits() - width); n > 0 {
			return n, true
		}
	case op.G_SELECT:
		return min(in(2), in(3)), true
	case op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX:
		return min(in(1), in(2)), true
	case op.G_ICMP, op.G_FCMP:
		return max(width-1, 1), true
	case op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS, op.G_SHUFFLE_VECTOR:
		n = width
		if sources(mi, wanted, func(src mir.Reg, l lanes) { n = min(n, a.signBits(src, l, depth+1)) }) {
			return n, false
		}
	default:
		if a.target != nil && mi.Op >= op.FirstTarget {
			return a.target.SignBits(mi, func(r mir.Reg) int { return a.signBits(r, wanted, depth+1) }), false
		}
	}
	return 1, false
}

func loadedSignBits(mi *mir.Instr, width int) (n int, final bool) {
	stored, ranges := mi.Mem[0].Type.Bits(), mi.Mem[0].Range
	n = 1
	if ranges.Const(1) != nil && len(ranges.Ops) == 2 && ranges.Const(0) != nil &&
		(mi.Op != op.G_LOAD || stored == width) {
		first, last := apint.FromBig(stored, ranges.Const(0).Big()),
			apint.FromBig(stored, ranges.Const(1).Big()).Plus(-1)
		switch {
		case mi.Op == op.G_ZEXTLOAD && !last.ULess(first):
			n = last.ZExt(width).SignBits()
		case mi.Op != op.G_ZEXTLOAD && !last.SLess(first):
			n = min(first.SExt(width).SignBits(), last.SExt(width).SignBits())
		}
	}
	switch mi.Op {
	case op.G_SEXTLOAD:
		return max(n, width-stored+1), true
	case op.G_ZEXTLOAD:
		return max(n, width-stored), true
	}
	return n, n > 1
}

// IsPowerOfTwo reports whether exactly one bit of r, or of each lane, is set.
func (a *Analysis) IsPowerOfTwo(r mir.Reg) bool {
	mi := a.f.SourceDef(r)
	if mi == nil {
		return false
	}
	switch mi.Op {
	case op.G_SHL, op.G_LSHR: // shifting the bit out would be poison
		if c := a.f.DefBy(op.G_CONSTANT, mi.Reg(1)); c != nil {
			v := mir.IntOf(c.Operand(1))
			if mi.Op == op.G_SHL && v.IsOne() || mi.Op == op.G_LSHR && v.Negative() && v.IsPowerOf2() {
				return true
			}
		}
	case op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC:
		for i := 1; i < mi.Len(); i++ {
			c := a.f.DefBy(op.G_CONSTANT, mi.Reg(i))
			if c != nil && !mir.IntOf(c.Operand(1)).ZExt(mi.Type(0).ElemBits()).IsPowerOf2() ||
				c == nil && (mi.Op != op.G_BUILD_VECTOR || !a.IsPowerOfTwo(mi.Reg(i))) {
				return false
			}
		}
		return true
	}
	k := a.Bits(r)
	return k.IsConstant() && k.One.IsPowerOf2()
}
