package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Integer division multiplies by a reciprocal that starts from the floating-point unit and is refined by Newton's
// method. The quotient is then at most two too small, which two conditional steps put right.

// divide expands the six division opcodes, for 32 and 64 bits.
func divide(h *helper, mi *mir.Instr) result {
	t := mi.Type(0)
	x := mi.Reg(mi.Len() - 2)
	y := mi.Reg(mi.Len() - 1)
	var quotient, remainder mir.Reg
	switch mi.Op {
	case op.G_SDIV, op.G_UDIV:
		quotient = mi.Reg(0)
	case op.G_SREM, op.G_UREM:
		remainder = mi.Reg(0)
	default:
		quotient, remainder = mi.Reg(0), mi.Reg(1)
	}
	unsigned := pick(t == s32, divide32, divide64)
	if mi.Op == op.G_UDIV || mi.Op == op.G_UREM || mi.Op == op.G_UDIVREM {
		unsigned(h, quotient, remainder, x, y)
		return replaced
	}
	top := h.Constant(s32, int64(t.Bits()-1))
	xSign, ySign := h.Op(op.G_ASHR, t, x, top), h.Op(op.G_ASHR, t, y, top)
	x, y = h.Op(op.G_ADD, t, x, xSign), h.Op(op.G_ADD, t, y, ySign)
	x, y = h.Op(op.G_XOR, t, x, xSign), h.Op(op.G_XOR, t, y, ySign)
	var q, r mir.Reg
	if quotient != 0 {
		q = h.F.NewReg(t)
	}
	if remainder != 0 {
		r = h.F.NewReg(t)
	}
	unsigned(h, q, r, x, y)
	if q != 0 {
		applySign(h, mir.Into(quotient), q, h.Op(op.G_XOR, t, xSign, ySign))
	}
	if r != 0 {
		applySign(h, mir.Into(remainder), r, xSign)
	}
	return replaced
}

// applySign negates v if sign is all ones.
func applySign(h *helper, dst mir.Dst, v, sign mir.Reg) {
	h.Op(op.G_SUB, dst, h.Op(op.G_XOR, h.F.Type(v), v, sign), sign)
}

func float32Bits(h *helper, bits uint64) mir.Reg { return h.Literal(s32, mir.Float(mir.Single, bits)) }

// divide32 defines whichever of quotient and remainder is not zero.
func divide32(h *helper, quotient, remainder, x, y mir.Reg) {
	do := func(code op.Code, a, b mir.Reg) mir.Reg { return h.Op(code, s32, a, b) }
	estimate := h.Op(isa.G_AMDGPU_RCP_IFLAG, s32, h.Op(op.G_UITOFP, s32, y))
	z := h.Op(op.G_FPTOUI, s32, do(op.G_FMUL, estimate, float32Bits(h, 0x4f7ffffe)))
	z = do(op.G_ADD, z, do(op.G_UMULH, z, do(op.G_MUL, do(op.G_SUB, h.Constant(s32, 0), y), z)))
	q := do(op.G_UMULH, x, z)
	r := do(op.G_SUB, x, do(op.G_MUL, q, y))
	one, short := h.Constant(s32, 1), h.Test(mir.IntUGE, r, y)
	if quotient != 0 {
		q = h.Select(s32, short, do(op.G_ADD, q, one), q)
	}
	r = h.Select(s32, short, do(op.G_SUB, r, y), r)
	short = h.Test(mir.IntUGE, r, y)
	if quotient != 0 {
		h.Select(mir.Into(quotient), short, do(op.G_ADD, q, one), q)
	}
	if remainder != 0 {
		h.Select(mir.Into(remainder), short, do(op.G_SUB, r, y), r)
	}
}

// reciprocal64 estimates 2^64 / y, as two halves.
func reciprocal64(h *helper, y mir.Reg) (low, high mir.Reg) {
	halves := h.Unmerge(s32, y)
	low, high = h.Op(op.G_UITOFP, s32, halves[0]), h.Op(op.G_UITOFP, s32, halves[1])
	estimate := h.Op(isa.G_AMDGPU_RCP_IFLAG, s32, h.Op(op.G_FMAD, s32, high, h.FConstant(s32, 0x1p32), low))
	estimate = h.Op(op.G_FMUL, s32, estimate, float32Bits(h, 0x5f7ffffc))
	high = h.Op(op.G_INTRINSIC_TRUNC, s32, h.Op(op.G_FMUL, s32, estimate, h.FConstant(s32, 0x1p-32)))
	low = h.Op(op.G_FMAD, s32, high, h.FConstant(s32, -0x1p32), estimate)
	return h.Op(op.G_FPTOUI, s32, low), h.Op(op.G_FPTOUI, s32, high)
}

func divide64(h *helper, quotient, remainder, x, y mir.Reg) {
	carrying := func(code op.Code, srcs ...mir.Reg) (mir.Reg, mir.Reg) { return h.Op2(code, s32, s1, srcs...) }
	low, high := reciprocal64(h, y)
	z := h.Merge(s64, low, high)
	negated := h.Op(op.G_SUB, s64, h.Constant(s64, 0), y)
	var zero, carry mir.Reg
	for round := range 2 {
		step := h.Unmerge(s32, h.Op(op.G_UMULH, s64, z, h.Op(op.G_MUL, s64, negated, z)))
		if round == 1 {
			zero = h.Constant(s32, 0)
		}
		low, carry = carrying(op.G_UADDO, low, step[0])
		high, _ = carrying(op.G_UADDE, high, step[1], carry)
		z = h.Merge(s64, low, high)
	}
	xs := h.Unmerge(s32, x)
	q0 := h.Op(op.G_UMULH, s64, x, z)
	product := h.Unmerge(s32, h.Op(op.G_MUL, s64, y, q0))
	low, borrow := carrying(op.G_USUBO, xs[0], product[0])
	high, _ = carrying(op.G_USUBE, xs[1], product[1], borrow)
	middle := h.Op(op.G_SUB, s32, xs[1], product[1]) // the high half, with the borrow still to be taken
	r0, ys := h.Merge(s64, low, high), h.Unmerge(s32, y)

	atLeastY := func() mir.Reg {
		byHigh := h.Op(op.G_SEXT, s32, h.Test(mir.IntUGE, high, ys[1]))
		byLow := h.Op(op.G_SEXT, s32, h.Test(mir.IntUGE, low, ys[0]))
		return h.Select(s32, h.Test(mir.IntEQ, high, ys[1]), byLow, byHigh)
	}
	subtractY := func() mir.Reg {
		earlier := borrow
		low, borrow = carrying(op.G_USUBO, low, ys[0])
		middle, _ = carrying(op.G_USUBE, middle, ys[1], earlier)
		high, _ = carrying(op.G_USUBE, middle, zero, borrow)
		return h.Merge(s64, low, high)
	}
	once, r1 := atLeastY(), subtractY()
	q1 := h.OpImm(op.G_ADD, s64, q0, 1)
	twice := atLeastY()
	q2 := h.OpImm(op.G_ADD, s64, q1, 1)
	r2 := subtractY()
	choose := func(dst, never, first, second mir.Reg) {
		if dst != 0 {
			later := h.Select(s64, h.Test(mir.IntNE, twice, zero), second, first)
			h.Select(mir.Into(dst), h.Test(mir.IntNE, once, zero), later, never)
		}
	}
	choose(quotient, q0, q1, q2)
	choose(remainder, r0, r1, r2)
}
