package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// product is a long multiplication of dwords with the 32 by 32 plus 64 bit multiply-add. The partial products of a
// column go into a 64-bit accumulator that spans it and the next column, so those of even and of odd columns form two
// chains, each with its own carries.
type product struct {
	*helper
	xs, ys, sums []mir.Reg
	xZero, yZero []bool
	// wholeOnly says that the multiply-add is too slow to use where only its low half is wanted.
	wholeOnly bool
}

func (g gcn) multiply(h *helper, mi *mir.Instr) result {
	p := product{
		helper: h, xs: h.Split(mi.Reg(1), s32), ys: h.Split(mi.Reg(2), s32), wholeOnly: g.Gen >= subtarget.GFX10,
	}
	n := len(p.xs)
	p.sums = make([]mir.Reg, n)
	for i := range n {
		p.xZero, p.yZero = append(p.xZero, h.Known.Bits(p.xs[i]).IsZero()),
			append(p.yZero, h.Known.Bits(p.ys[i]).IsZero())
	}
	var evenCarries, oddCarries []mir.Reg
	var chainCarry mir.Reg
	for even := 0; even <= n; even += 2 {
		evenIn, oddIn := evenCarries, oddCarries
		evenCarries = nil
		if even < n {
			evenCarries = p.column(p.sums[even:min(even+2, n)], even, &evenIn)
		}
		if even == 0 {
			continue
		}
		odd := p.sums[even-1 : min(even+1, n)]
		if g.Has(subtarget.FullRate64Ops) { // 64-bit registers must be aligned there, so odd columns get their own
			own := make([]mir.Reg, len(odd))
			oddCarries = p.column(own, even-1, &oddIn)
			chainCarry = p.addSeparate(odd, own, chainCarry)
		} else {
			oddCarries = p.column(odd, even-1, &oddIn)
		}
		if carry := p.addCarries(&p.sums[even-1], oddIn); carry != 0 {
			evenIn = append(evenIn, carry)
		}
		if even < n {
			if carry := p.addCarries(&p.sums[even], evenIn); carry != 0 {
				oddCarries = append(oddCarries, carry)
			}
		}
	}
	h.Merge(out(mi), p.sums...)
	return replaced
}

func (p *product) addSeparate(sums, own []mir.Reg, carry mir.Reg) mir.Reg {
	for i := range sums {
		// A column has no sum if a factor of each of its products is known to be zero.
		for _, sum := range [...]*mir.Reg{&sums[i], &own[i]} {
			if *sum == 0 {
				*sum = p.Constant(s32, 0)
			}
		}
		switch {
		case carry != 0:
			sums[i], carry = p.Op2(op.G_UADDE, s32, s1, sums[i], own[i], carry)
		case len(sums) == 1:
			sums[i] = p.Op(op.G_ADD, s32, sums[i], own[i])
		default:
			sums[i], carry = p.Op2(op.G_UADDO, s32, s1, sums[i], own[i])
		}
	}
	return carry
}

// addCarries adds carry bits to a column's sum, and gives the carry of that, if there can be one.
func (p *product) addCarries(sum *mir.Reg, carries []mir.Reg) mir.Reg {
	if len(carries) == 0 {
		return 0
	}
	last, overflows := carries[len(carries)-1], *sum != 0
	var others mir.Reg
	switch {
	case len(carries) == 1 && !overflows:
		*sum = p.Op(op.G_ZEXT, s32, last)
		return 0
	case len(carries) == 1:
		others = p.Constant(s32, 0)
	default:
		others = p.Op(op.G_ZEXT, s32, carries[0])
		for _, carry := range carries[1 : len(carries)-1] {
			others, _ = p.Op2(op.G_UADDE, s32, s1, others, p.Constant(s32, 0), carry)
		}
		if !overflows {
			*sum = p.Constant(s32, 0)
		}
	}
	*sum, last = p.Op2(op.G_UADDE, s32, s1, others, *sum, last)
	return pick(overflows, last, 0)
}

// column adds the partial products of a column to sums, which is two dwords, or one for the last column. It may use
// up some of the incoming carries, and gives the outgoing ones.
func (p *product) column(sums []mir.Reg, column int, carriesIn *[]mir.Reg) (carries []mir.Reg) {
	skip := func(i int) bool { return p.xZero[i] || p.yZero[column-i] }
	i := 0
	for ; len(sums) == 1 && i <= column && (p.wholeOnly || len(*carriesIn) > 0); i++ {
		if skip(i) {
			continue
		}
		switch term, n := p.Op(op.G_MUL, s32, p.xs[i], p.ys[column-i]), len(*carriesIn); {
		case sums[0] == 0 || p.Known.Bits(sums[0]).IsZero():
			sums[0] = term
		case n == 0:
			sums[0] = p.Op(op.G_ADD, s32, sums[0], term)
		default:
			sums[0], _ = p.Op2(op.G_UADDE, s32, s1, sums[0], term, (*carriesIn)[n-1])
			*carriesIn = (*carriesIn)[:n-1]
		}
	}
	if i > column {
		return nil
	}
	var sum mir.Reg
	small := true // the sum is below 2^32, so that the next step cannot carry
	switch {
	case sums[0] == 0:
		sum = p.Constant(s64, 0)
	case len(sums) == 1:
		sum = p.Op(op.G_ANYEXT, s64, sums[0])
	case sums[1] == 0:
		sum = p.Op(op.G_ZEXT, s64, sums[0])
	default:
		sum, small = p.Merge(s64, sums...), false
	}
	for ; i <= column; i++ {
		if !skip(i) {
			var carry mir.Reg
			sum, carry = p.Op2(isa.G_AMDGPU_MAD_U64_U32, s64, s1, p.xs[i], p.ys[column-i], sum)
			if !small {
				carries = append(carries, carry)
			}
			small = false
		}
	}
	copy(sums, p.Unmerge(s32, sum))
	return carries
}

// countZeros uses the hardware's counts, which give all ones for zero.
func countZeros(h *helper, mi *mir.Instr) result {
	count := h.Op(pick(mi.Op == op.G_CTLZ, isa.G_AMDGPU_FFBH_U32, isa.G_AMDGPU_FFBL_B32), mi.Type(0), mi.Reg(1))
	h.OpImm(op.G_UMIN, out(mi), count, int64(mi.Type(1).Bits()))
	return replaced
}

func countNarrowLeadingZeros(h *helper, mi *mir.Instr) result {
	spare := h.Constant(s32, int64(32-mi.Type(1).Bits()))
	count := h.Op(isa.G_AMDGPU_FFBH_U32, s32, h.Op(op.G_SHL, s32, h.Op(op.G_ANYEXT, s32, mi.Reg(1)), spare))
	h.Resize(op.G_ZEXT, out(mi), count)
	return replaced
}
