package legalize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// commonPiece is the widest type that divides both, keeping the element of t where it can.
func commonPiece(t, other mir.Type) mir.Type {
	switch n := gcd(t.Bits(), other.Bits()); {
	case t.Bits() == other.Bits():
		return t
	case t.IsVector() && other.IsVector() && n < t.ElemBits():
		return mir.Scalar(n)
	case t.IsVector() && other.IsVector():
		return t.WithLanes(n / t.ElemBits())
	case t.ElemBits() == other.ElemBits():
		return t.Elem()
	}
	return mir.Scalar(gcd(t.ElemBits(), other.ElemBits()))
}

// commonMultiple is the narrowest type that both divide, keeping the element of t where it can.
func commonMultiple(t, other mir.Type) mir.Type {
	switch n := t.Bits() / gcd(t.Bits(), other.Bits()) * other.Bits(); {
	case n == t.Bits():
		return t
	case t.IsVector() || other.IsVector():
		return t.WithLanes(n / t.ElemBits())
	case n == other.Bits():
		return other
	default:
		return mir.Scalar(n)
	}
}

func (h *Helper) newRegs(n int, t mir.Type) []mir.Reg {
	regs := make([]mir.Reg, n)
	for i := range regs {
		regs[i] = h.F.NewReg(t)
	}
	return regs
}

// Split unmerges r into pieces of its own: unlike Unmerge it shares them with no other instruction.
func (h *Helper) Split(r mir.Reg, piece mir.Type) []mir.Reg {
	regs := h.newRegs(h.F.Type(r).Bits()/piece.Bits(), piece)
	h.UnmergeInto(regs, r)
	return regs
}

// piecesOf unmerges r, unless it is one piece already.
func (h *Helper) piecesOf(r mir.Reg, piece mir.Type) []mir.Reg {
	if h.F.Type(r) == piece {
		return []mir.Reg{r}
	}
	return h.Unmerge(piece, r)
}

// group merges each run of pieces that fills type t, and then the rest. A lone piece stands for itself.
func (h *Helper) group(pieces []mir.Reg, t mir.Type) []mir.Reg {
	each := h.F.Type(pieces[0]).Bits()
	var groups []mir.Reg
	for run := range slices.Chunk(pieces, t.Bits()/each) {
		switch {
		case len(run) == 1:
			groups = append(groups, run[0])
		case len(run)*each == t.Bits():
			groups = append(groups, h.Merge(t, run...))
		default:
			groups = append(groups, h.Merge(t.WithLanes(len(run)*each/t.ElemBits()), run...))
		}
	}
	return groups
}

// splitLanes splits a vector into pieces of n lanes; the last may be shorter.
func (h *Helper) splitLanes(r mir.Reg, n int) []mir.Reg {
	t := h.F.Type(r)
	if t.Lanes()%n == 0 {
		return h.Split(r, t.WithLanes(n))
	}
	return h.group(h.Split(r, t.Elem()), t.WithLanes(n))
}

// splitUneven splits r into pieces of a type; the last may be narrower.
func (h *Helper) splitUneven(r mir.Reg, piece mir.Type) []mir.Reg {
	t := h.F.Type(r)
	if t.Bits()%piece.Bits() == 0 {
		return h.Split(r, piece)
	}
	if piece.IsVector() {
		if rest := t.Lanes() % piece.Lanes(); rest > 1 && piece.Lanes()%rest == 0 && t.ElemBits() == piece.ElemBits() {
			return h.group(h.Split(r, t.WithLanes(rest)), piece)
		}
		return h.splitLanes(r, piece.Lanes())
	}
	var pieces []mir.Reg
	for offset := 0; offset < t.Bits(); offset += piece.Bits() {
		pieces = append(pieces, h.Extract(mir.Scalar(min(piece.Bits(), t.Bits()-offset)), r, offset))
	}
	return pieces
}

// joinUneven undoes splitUneven and splitLanes.
func (h *Helper) joinUneven(dst mir.Into, pieces []mir.Reg) Result {
	t := h.F.Type(mir.Reg(dst))
	first := h.F.Type(pieces[0])
	last := h.F.Type(pieces[len(pieces)-1])
	var small []mir.Reg
	switch {
	case first == last:
		h.Merge(dst, pieces...)
	case t.IsVector():
		for _, piece := range pieces {
			if h.F.Type(piece).IsVector() {
				small = append(small, h.Split(piece, h.F.Type(piece).Elem())...)
			} else {
				small = append(small, piece)
			}
		}
		h.Merge(dst, small...)
	default:
		common := commonPiece(commonPiece(t, last), first)
		for _, piece := range pieces {
			small = append(small, h.piecesOf(piece, common)...)
		}
		h.joinPadded(dst, h.regroup(small, t, last, op.G_ANYEXT))
	}
	return Replaced
}

// regroup merges small pieces into ones of type piece, padded as the extension would until they fill a multiple of
// whole.
func (h *Helper) regroup(small []mir.Reg, whole, piece mir.Type, extension op.Code) []mir.Reg {
	smallType := h.F.Type(small[0])
	each := piece.Bits() / smallType.Bits()
	groups := make([]mir.Reg, commonMultiple(whole, piece).Bits()/piece.Bits())
	padding := func(t mir.Type) mir.Reg {
		switch extension {
		case op.G_ZEXT:
			return h.Constant(t, 0)
		case op.G_SEXT:
			return h.Op(op.G_ASHR, t, small[len(small)-1], h.Constant(mir.S64, int64(t.Bits()-1)))
		}
		return h.Undef(t)
	}
	given := len(small)
	if missing := len(groups)*each - given; missing > 0 {
		small = append(slices.Clip(small), slices.Repeat([]mir.Reg{padding(smallType)}, missing)...)
	}
	for i := range groups {
		switch {
		case (i-1)*each >= given:
			groups[i] = groups[i-1]
		case i*each >= given && extension != op.G_SEXT:
			groups[i] = padding(piece)
		case each == 1:
			groups[i] = small[i]
		default:
			groups[i] = h.Merge(piece, small[i*each:(i+1)*each]...)
		}
	}
	return groups
}

// joinPadded merges pieces that fill a multiple of dst, and drops the excess.
func (h *Helper) joinPadded(dst mir.Into, pieces []mir.Reg) {
	t := h.F.Type(mir.Reg(dst))
	switch wide := commonMultiple(t, h.F.Type(pieces[0])); {
	case wide == t:
		h.Merge(dst, pieces...)
	case wide.IsVector():
		merged := h.Merge(wide, pieces...)
		h.UnmergeInto(append([]mir.Reg{mir.Reg(dst)}, h.newRegs(wide.Bits()/t.Bits()-1, t)...), merged)
	default:
		h.Op(op.G_TRUNC, dst, h.Merge(wide, pieces...))
	}
}

// Pad lengthens a vector, or a single element, with undefined lanes.
func (h *Helper) Pad(dst mir.Dst, r mir.Reg) mir.Reg {
	elem := h.F.Type(r).Elem()
	lanes := h.piecesOf(r, elem)
	missing := h.F.DstInfo(dst).Type.Lanes() - len(lanes)
	return h.Merge(dst, append(lanes, slices.Repeat([]mir.Reg{h.Undef(elem)}, missing)...)...)
}

// Shorten drops the last lanes of a vector.
func (h *Helper) Shorten(dst mir.Dst, r mir.Reg) mir.Reg {
	lanes := h.Unmerge(h.F.Type(r).Elem(), r)
	if t := h.F.DstInfo(dst).Type; t.IsVector() {
		return h.Merge(dst, lanes[:t.Lanes()]...)
	}
	return h.Copy(dst, lanes[0])
}

// unmergeEach unmerges each piece, in turn, into the next of the results; new registers take what is left over.
func (h *Helper) unmergeEach(pieces, results []mir.Reg) Result {
	t := h.F.Type(results[0])
	each := h.F.Type(pieces[0]).Bits() / t.Bits()
	results = append(results, h.newRegs(len(pieces)*each-len(results), t)...)
	for i, piece := range pieces {
		operands := make([]mir.Operand, 0, each+1)
		for _, r := range results[i*each : (i+1)*each] {
			operands = append(operands, mir.Def(r))
		}
		h.Instr(op.G_UNMERGE_VALUES, append(operands, mir.Use(piece))...)
	}
	return Replaced
}

func inputs(mi *mir.Instr) []mir.Reg { return mi.Regs(mi.NumDefs(), mi.Len()) }

func results(mi *mir.Instr) []mir.Reg { return mi.Regs(0, mi.NumDefs()) }

// lastInput is the source of an unmerge.
func lastInput(mi *mir.Instr) mir.Reg { return mi.Reg(mi.Len() - 1) }
