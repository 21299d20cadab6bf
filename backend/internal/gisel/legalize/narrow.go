package legalize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// narrow makes the scalars of one type index as narrow as t: by computing in pieces, or where the high bits cannot
// matter by truncating.
func (h *Helper) narrow(mi *mir.Instr, index int, t mir.Type) Result {
	switch mi.Op {
	case op.G_SHL, op.G_LSHR, op.G_ASHR:
		if index == 0 {
			return h.narrowShift(mi)
		}
		return h.convertIndex(mi, index, t, op.G_TRUNC, op.G_ZEXT)
	case op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF, op.G_CTPOP:
		if index == 1 {
			return h.narrowCount(mi, t)
		}
		return h.convertIndex(mi, index, t, op.G_TRUNC, op.G_ZEXT)
	case op.G_INTTOPTR, op.G_PTRTOINT, op.G_PTR_ADD, op.G_PTRMASK:
		return h.convertIndex(mi, index, t, op.G_TRUNC, op.G_ZEXT)
	case op.G_EXTRACT_VECTOR_ELT, op.G_INSERT_VECTOR_ELT:
		if index == 2 {
			return h.convertIndex(mi, index, t, op.G_TRUNC, op.G_ZEXT)
		}
	case op.G_FLDEXP, op.G_STRICT_FLDEXP:
		if index == 1 { // beyond these exponents the result is zero or infinite anyway
			limit := int64(1) << (t.ElemBits() - 1)
			clamped := h.OpImm(op.G_SMIN, mi.Type(2), h.OpImm(op.G_SMAX, mi.Type(2), mi.Reg(2), -limit), limit-1)
			mi.Operand(2).SetReg(h.Op(op.G_TRUNC, t, clamped))
			return Edited
		}
	case op.G_ICMP:
		if index == 1 {
			return h.narrowCompare(mi, t)
		}
	case op.G_EXTRACT:
		if index == 1 {
			return h.narrowExtract(mi, t)
		}
	case op.G_TRUNC:
		if index == 1 && mi.Type(1).Bits() == 2*t.Bits() {
			h.Copy(Out(mi), h.Unmerge(t, mi.Reg(1))[0])
			return Replaced
		}
	default:
		if index == 0 && (!mi.Type(0).IsVector() || mi.Op == op.G_IMPLICIT_DEF) {
			return h.narrowResult(mi, t)
		}
	}
	return Failed
}

func (h *Helper) narrowResult(mi *mir.Instr, t mir.Type) Result {
	width := mi.Type(0).Bits()
	even := width%t.Bits() == 0
	switch mi.Op {
	case op.G_IMPLICIT_DEF:
		return h.narrowUndef(mi, t)
	case op.G_CONSTANT:
		var pieces []mir.Reg
		for offset := 0; offset < width; offset += t.Bits() {
			n := min(t.Bits(), width-offset)
			pieces = append(pieces, h.Int(mir.Scalar(n), mir.IntOf(mi.Operand(1)).Extract(n, offset)))
		}
		return h.joinUneven(Out(mi), pieces)
	case op.G_ANYEXT, op.G_ZEXT, op.G_SEXT:
		small := h.piecesOf(mi.Reg(1), commonPiece(commonPiece(mi.Type(1), t), mi.Type(0)))
		h.joinPadded(Out(mi), h.regroup(small, mi.Type(0), t, mi.Op))
		return Replaced
	case op.G_AND, op.G_OR, op.G_XOR, op.G_SELECT:
		return h.narrowBitwise(mi, t)
	case op.G_ADD, op.G_SUB, op.G_UADDO, op.G_USUBO, op.G_SADDO, op.G_SSUBO, op.G_UADDE, op.G_USUBE, op.G_SADDE,
		op.G_SSUBE:
		return h.narrowAdd(mi, t)
	case op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD, op.G_STORE:
		return h.narrowAccess(mi, t)
	case op.G_SEXT_INREG:
		return h.narrowSExtInReg(mi, t)
	case op.G_SMULH:
		return h.highProductByUnsigned(mi)
	case op.G_UMULH:
		if !even && mi.Type(0).IsScalar() {
			return h.lowerMulHigh(mi)
		}
	case op.G_FPEXT:
		return h.ConvertDst(mi, 0, op.G_FPEXT, t)
	case op.G_FPTOSI, op.G_FPTOUI: // every half fits 17 bits
		if signed := mi.Op == op.G_FPTOSI; mi.Type(1).Elem() == mir.S16 && t.ElemBits() >= Pick(signed, 17, 16) {
			return h.ConvertDst(mi, 0, Pick(signed, op.G_SEXT, op.G_ZEXT), t)
		}
		return Failed
	}
	if !even {
		return Failed
	}
	var pieces []mir.Reg
	switch mi.Op {
	case op.G_MUL, op.G_UMULH:
		pieces = h.multiplyPieces(h.Split(mi.Reg(1), t), h.Split(mi.Reg(2), t), mi.Op == op.G_UMULH)
	case op.G_PHI:
		pieces = h.splitPhi(mi, func(r mir.Reg) []mir.Reg { return h.Split(r, t) })
	case op.G_FREEZE, op.G_CONSTANT_FOLD_BARRIER:
		for _, r := range h.Unmerge(t, mi.Reg(1)) {
			pieces = append(pieces, h.Op(mi.Op, t, r))
		}
	case op.G_BSWAP, op.G_BITREVERSE:
		for _, r := range slices.Backward(h.Split(mi.Reg(1), t)) {
			pieces = append(pieces, h.Op(mi.Op, t, r))
		}
	}
	if len(pieces) == 0 {
		return Failed
	}
	return h.joinUneven(Out(mi), pieces)
}

func (h *Helper) narrowUndef(mi *mir.Instr, t mir.Type) Result {
	whole := mi.Type(0)
	if whole.IsVector() || whole.Bits()%t.Bits() != 0 {
		h.Op(op.G_ANYEXT, Out(mi), h.Undef(whole.WithElem(t)))
		return Replaced
	}
	return h.joinUneven(Out(mi), slices.Repeat([]mir.Reg{h.Undef(t)}, whole.Bits()/t.Bits()))
}

func (h *Helper) narrowBitwise(mi *mir.Instr, t mir.Type) Result {
	if mi.Type(1).IsVector() {
		return Failed
	}
	xs, ys := h.splitUneven(mi.Reg(mi.Len()-2), t), h.splitUneven(lastInput(mi), t)
	for i, x := range xs {
		if mi.Op == op.G_SELECT {
			xs[i] = h.Select(h.F.Type(x), mi.Reg(1), x, ys[i])
		} else {
			xs[i] = h.Op(mi.Op, h.F.Type(x), x, ys[i])
		}
	}
	return h.joinUneven(Out(mi), xs)
}

// narrowAdd chains carries from the lowest piece; only the highest can overflow as signed.
func (h *Helper) narrowAdd(mi *mir.Instr, t mir.Type) Result {
	subtracts, signed, carryIn := carryKind(mi.Op)
	defs := mi.NumDefs()
	xs, ys := h.splitUneven(mi.Reg(defs), t), h.splitUneven(mi.Reg(defs+1), t)
	var carry mir.Reg
	if carryIn {
		carry = mi.Reg(defs + 2)
	}
	for i, x := range xs {
		last := i == len(xs)-1
		var carryOut mir.Dst = mir.S1
		if last && defs == 2 {
			carryOut = mir.Into(mi.Reg(1))
		}
		switch {
		case carry == 0:
			xs[i], carry = h.Op2(Pick(subtracts, op.G_USUBO, op.G_UADDO), h.F.Type(x), carryOut, x, ys[i])
		case last && signed:
			xs[i], carry = h.Op2(Pick(subtracts, op.G_SSUBE, op.G_SADDE), h.F.Type(x), carryOut, x, ys[i], carry)
		default:
			xs[i], carry = h.Op2(Pick(subtracts, op.G_USUBE, op.G_UADDE), h.F.Type(x), carryOut, x, ys[i], carry)
		}
	}
	return h.joinUneven(Out(mi), xs)
}

// multiplyPieces is long multiplication, column by column. It gives the low or the high half of the full product.
func (h *Helper) multiplyPieces(xs, ys []mir.Reg, high bool) []mir.Reg {
	t, n := h.F.Type(xs[0]), len(xs)
	columns := make([]mir.Reg, Pick(high, 2*n, n))
	var carries mir.Reg
	for column := range columns {
		var terms []mir.Reg
		for i := max(column-n+1, 0); i <= min(column, n-1); i++ {
			terms = append(terms, h.Op(op.G_MUL, t, xs[column-i], ys[i]))
		}
		for i := max(column-n, 0); i <= min(column-1, n-1); i++ {
			terms = append(terms, h.Op(op.G_UMULH, t, xs[column-1-i], ys[i]))
		}
		if carries != 0 {
			terms, carries = append(terms, carries), 0
		}
		sum := terms[0]
		for _, term := range terms[1:] {
			if column == len(columns)-1 {
				sum = h.Op(op.G_ADD, t, sum, term)
				continue
			}
			var carry mir.Reg
			sum, carry = h.Op2(op.G_UADDO, t, mir.S1, sum, term)
			carry = h.Op(op.G_ZEXT, t, carry)
			if carries != 0 {
				carry = h.Op(op.G_ADD, t, carries, carry)
			}
			carries = carry
		}
		columns[column] = sum
	}
	return columns[len(columns)-n:]
}

func (h *Helper) narrowSExtInReg(mi *mir.Instr, t mir.Type) Result {
	kept, each := int(mi.Imm(2)), t.Bits()
	if kept < each {
		return h.convertIndex(mi, 0, t, op.G_TRUNC, op.G_SEXT)
	}
	if mi.Type(0).Bits()%each != 0 {
		return Failed
	}
	pieces := h.Split(mi.Reg(1), t)
	top, sign := (kept-1)/each, h.Constant(t, int64(each-1))
	if kept%each != 0 {
		pieces[top] = h.SExtInReg(t, pieces[top], kept%each)
	}
	if top+1 < len(pieces) {
		sign = h.Op(op.G_ASHR, t, pieces[top], sign)
	}
	for i := top + 1; i < len(pieces); i++ {
		pieces[i] = sign
	}
	return h.joinUneven(Out(mi), pieces)
}

func (h *Helper) narrowCompare(mi *mir.Instr, t mir.Type) Result {
	p, flag := mi.Operand(1).Predicate(), mi.Type(0)
	xs, ys := h.splitUneven(mi.Reg(2), t), h.splitUneven(mi.Reg(3), t)
	if p.IsEquality() {
		zero := h.Constant(t, 0)
		var differences []mir.Reg
		for i, x := range xs {
			piece := h.F.Type(x)
			if difference := h.Op(op.G_XOR, piece, x, ys[i]); piece == t {
				differences = append(differences, difference)
			} else {
				differences = append(differences,
					h.regroup(h.piecesOf(difference, commonPiece(piece, t)), piece, t, op.G_ZEXT)...)
			}
		}
		sum := differences[0]
		for _, difference := range differences[1:] {
			sum = h.Op(op.G_OR, t, sum, difference)
		}
		h.Compare(p, Out(mi), sum, zero)
		return Replaced
	}
	// A higher piece decides unless it is equal. Only the highest has a sign.
	unsigned := Pick(p.IsSigned(), p-(mir.IntSGT-mir.IntUGT), p)
	below := h.Compare(unsigned, h.Fresh(flag), xs[0], ys[0])
	for i := 1; i < len(xs); i++ {
		last := i == len(xs)-1
		here := h.Compare(Pick(last, p, unsigned), flag, xs[i], ys[i])
		below = h.Select(Pick(last, Out(mi), h.Fresh(flag)), h.Compare(mir.IntEQ, flag, xs[i], ys[i]), below, here)
	}
	return Replaced
}

func (h *Helper) narrowExtract(mi *mir.Instr, t mir.Type) Result {
	if mi.Type(1).Bits()%t.Bits() != 0 {
		return Failed
	}
	var pieces []mir.Reg
	for i, r := range h.Split(mi.Reg(1), t) {
		start := int(mi.Imm(2)) - i*t.Bits()
		switch from, to := max(start, 0), min(start+mi.Type(0).Bits(), t.Bits()); {
		case to-from == t.Bits():
			pieces = append(pieces, r)
		case from < to:
			pieces = append(pieces, h.Extract(mir.Scalar(to-from), r, from))
		}
	}
	if len(pieces) == 1 {
		h.Cast(Out(mi), pieces[0])
		return Replaced
	}
	return h.joinUneven(Out(mi), pieces)
}

func (h *Helper) narrowCount(mi *mir.Instr, t mir.Type) Result {
	if mi.Type(1) != mir.Scalar(2*t.Bits()) {
		return Failed
	}
	count, halves := mi.Type(0), h.Unmerge(t, mi.Reg(1))
	if mi.Op == op.G_CTPOP {
		low, high := h.Op(mi.Op, count, halves[0]), h.Op(mi.Op, count, halves[1])
		h.Op(op.G_ADD, Out(mi), high, low)
		return Replaced
	}
	near := halves[0]
	far := halves[1]
	nonZero := op.G_CTTZ_ZERO_UNDEF
	if mi.Op == op.G_CTLZ || mi.Op == op.G_CTLZ_ZERO_UNDEF {
		near, far, nonZero = far, near, op.G_CTLZ_ZERO_UNDEF
	}
	empty := h.Test(mir.IntEQ, near, h.Constant(t, 0))
	h.Select(Out(mi), empty, h.OpImm(op.G_ADD, count, h.Op(mi.Op, count, far), int64(t.Bits())),
		h.Op(nonZero, count, near))
	return Replaced
}
