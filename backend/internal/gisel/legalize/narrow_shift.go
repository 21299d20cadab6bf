package legalize

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// narrowShift shifts in two halves, whatever width was asked for; those are narrowed again if need be.
func (h *Helper) narrowShift(mi *mir.Instr) Result {
	if mi.Type(0).IsVector() || mi.Type(0).Bits()%2 != 0 {
		return Failed
	}
	s := halfShift{Helper: h, code: mi.Op, half: mir.Scalar(mi.Type(0).Bits() / 2), amountType: mi.Type(2)}
	var low, high mir.Reg
	if amount, ok := h.F.ConstantThrough(mi.Reg(2), 0); ok {
		halves := h.Split(mi.Reg(1), s.half)
		low, high = s.byConstant(halves[0], halves[1], mir.IntOf(&amount).Limited(mi.Type(0).Bits()+1))
	} else {
		low, high = s.byRegister(mi.Reg(1), mi.Reg(2))
	}
	h.Merge(Out(mi), low, high)
	return Replaced
}

type halfShift struct {
	*Helper
	code             op.Code
	half, amountType mir.Type
}

func (s *halfShift) by(code op.Code, x mir.Reg, n int) mir.Reg {
	return s.Op(code, s.half, x, s.Constant(s.amountType, int64(n)))
}

// fill is what the shift brings in.
func (s *halfShift) fill(high mir.Reg) mir.Reg {
	if s.code == op.G_ASHR {
		return s.by(op.G_ASHR, high, s.half.Bits()-1)
	}
	return s.Constant(s.half, 0)
}

func (s *halfShift) byConstant(low, high mir.Reg, n int) (mir.Reg, mir.Reg) {
	left, width := s.code == op.G_SHL, s.half.Bits()
	switch {
	case n == 0:
		return low, high
	case n > 2*width:
		fill := s.fill(high)
		return fill, fill
	case n > width && left:
		return s.fill(high), s.by(s.code, low, n-width)
	case n > width:
		return s.by(s.code, high, n-width), s.fill(high)
	case n == width && left:
		return s.fill(high), low
	case n == width:
		return high, s.fill(high)
	case left:
		return s.by(op.G_SHL, low, n), s.Op(op.G_OR, s.half, s.by(op.G_SHL, high, n), s.by(op.G_LSHR, low, width-n))
	}
	return s.Op(op.G_OR, s.half, s.by(op.G_LSHR, low, n), s.by(op.G_SHL, high, width-n)), s.by(s.code, high, n)
}

func (s *halfShift) byRegister(value, amount mir.Reg) (mir.Reg, mir.Reg) {
	t, width := s.half, s.Constant(s.amountType, int64(s.half.Bits()))
	halves := s.Split(value, t)
	low, high := halves[0], halves[1]
	excess, lack := s.Op(op.G_SUB, s.amountType, amount, width), s.Op(op.G_SUB, s.amountType, width, amount)
	zero := s.Constant(s.amountType, 0)
	short, none := s.Test(mir.IntULT, amount, width), s.Test(mir.IntEQ, amount, zero)
	// The source half only loses bits; the other one also takes what crosses over.
	left := s.code == op.G_SHL
	source := Pick(left, low, high)
	shifted := s.Op(s.code, t, source, amount)
	mixed := s.Op(op.G_OR, t, s.Op(op.G_LSHR, t, low, Pick(left, lack, amount)),
		s.Op(op.G_SHL, t, high, Pick(left, amount, lack)))
	fill, crossed := s.fill(high), s.Op(s.code, t, source, excess)
	if left {
		return s.Select(t, short, shifted, fill), s.Select(t, none, high, s.Select(t, short, mixed, crossed))
	}
	return s.Select(t, none, low, s.Select(t, short, mixed, crossed)), s.Select(t, short, shifted, fill)
}
