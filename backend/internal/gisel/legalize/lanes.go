package legalize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// lanewise reports whether each lane of an opcode's results depends only on the same lane of its inputs.
func lanewise(code op.Code) bool {
	switch code {
	case op.G_IMPLICIT_DEF, op.G_PTRTOINT, op.G_INTTOPTR:
		return true
	}
	return code >= op.G_ADDRSPACE_CAST && code <= op.G_STRICT_FLDEXP
}

// fewer splits the vectors of one type index into pieces of type t.
func (h *Helper) fewer(mi *mir.Instr, index int, t mir.Type) Result {
	switch code := mi.Op; {
	case lanewise(code):
		return h.splitLanewise(mi, t.Lanes())
	case code == op.G_PHI:
		return h.joinUneven(Out(mi), h.splitPhi(mi, func(r mir.Reg) []mir.Reg { return h.splitLanes(r, t.Lanes()) }))
	case (code == op.G_LOAD || code == op.G_STORE) && index == 0:
		return h.SplitAccess(mi, t)
	case code == op.G_UNMERGE_VALUES && index == 1:
		src := lastInput(mi)
		if t != mi.Type(0) && h.F.Type(src).Bits()%t.Bits() == 0 && t.Bits()%mi.Type(0).Bits() == 0 {
			return h.unmergeEach(h.Unmerge(t, src), results(mi))
		}
	case code == op.G_BUILD_VECTOR && index == 0, code == op.G_CONCAT_VECTORS && index == 1:
		return h.mergeInTwoSteps(mi, t)
	case code == op.G_EXTRACT_VECTOR_ELT && index == 1, code == op.G_INSERT_VECTOR_ELT && index == 0:
		return h.splitElementAccess(mi, t)
	case code >= op.G_VECREDUCE_FADD && code <= op.G_VECREDUCE_UMIN:
		return h.scalarizeReduction(mi, t)
	}
	return Failed
}

// splitLanewise repeats mi on each run of n lanes. An operand that is no vector serves all of them.
func (h *Helper) splitLanewise(mi *mir.Instr, n int) Result {
	lanes, defs := mi.Type(0).Lanes(), mi.NumDefs()
	pieces := make([][]mir.Reg, mi.Len())
	for i := defs; i < mi.Len(); i++ {
		if mi.Type(i).IsVector() {
			pieces[i] = h.splitLanes(mi.Reg(i), n)
		}
	}
	b := h.With(mi.Flags)
	dsts := make([]mir.Dst, defs)
	srcs := slices.Clone(mi.Operands()[defs:])
	for part := 0; part*n < lanes; part++ {
		for i := range dsts {
			dsts[i] = mi.Type(i).WithLanes(min(n, lanes-part*n))
		}
		for i := range srcs {
			if pieces[defs+i] != nil {
				srcs[i] = mir.Use(pieces[defs+i][part])
			}
		}
		built := b.Build(mi.Op, dsts, srcs...)
		for i := range dsts {
			pieces[i] = append(pieces[i], built.Reg(i))
		}
	}
	for i := range defs {
		h.joinUneven(mir.Into(mi.Reg(i)), pieces[i])
	}
	return Replaced
}

func (h *Helper) mergeInTwoSteps(mi *mir.Instr, t mir.Type) Result {
	if !t.IsVector() || mi.Type(0).Bits()%t.Bits() != 0 ||
		mi.Op == op.G_CONCAT_VECTORS && t.Lanes() >= mi.Type(1).Lanes() {
		return Failed
	}
	var lanes []mir.Reg
	for _, r := range inputs(mi) {
		lanes = append(lanes, h.piecesOf(r, t.Elem())...)
	}
	return h.joinUneven(Out(mi), h.group(lanes, t))
}

// splitElementAccess confines an access with a constant index to the piece that holds the element.
func (h *Helper) splitElementAccess(mi *mir.Instr, t mir.Type) Result {
	whole := mi.Type(1)
	index, constant := h.F.ConstantOf(lastInput(mi))
	switch {
	case !t.IsVector():
		return Failed
	case !constant:
		return h.lowerElementAccess(mi)
	case index < 0 || index >= int64(whole.Lanes()):
		h.Undef(Out(mi))
		return Replaced
	}
	pieces := h.regroup(h.piecesOf(mi.Reg(1), commonPiece(whole, t)), whole, t, op.G_ANYEXT)
	piece, within := &pieces[int(index)/t.Lanes()], h.Constant(h.F.Type(lastInput(mi)), index%int64(t.Lanes()))
	if mi.Op == op.G_EXTRACT_VECTOR_ELT {
		h.Op(mi.Op, Out(mi), *piece, within)
		return Replaced
	}
	*piece = h.Op(mi.Op, t, *piece, mi.Reg(2), within)
	h.joinPadded(Out(mi), pieces)
	return Replaced
}

// reductionSteps is the binary operation of each unordered G_VECREDUCE_ opcode, in their order.
var reductionSteps = [...]op.Code{
	op.G_FADD, op.G_FMUL, op.G_FMAXNUM, op.G_FMINNUM, op.G_FMAXIMUM, op.G_FMINIMUM,
	op.G_ADD, op.G_MUL, op.G_AND, op.G_OR, op.G_XOR, op.G_SMAX, op.G_SMIN, op.G_UMAX, op.G_UMIN,
}

// scalarizeReduction reduces as a tree if the lanes are a power of two, and otherwise in turn.
func (h *Helper) scalarizeReduction(mi *mir.Instr, t mir.Type) Result {
	if t != mi.Type(0) {
		return Failed
	}
	step, values := reductionSteps[mi.Op-op.G_VECREDUCE_FADD], h.Split(lastInput(mi), t)
	for len(values) > 1 && IsPow2(len(values)) {
		for i := range len(values) / 2 {
			values[i] = h.Op(step, t, values[2*i], values[2*i+1])
		}
		values = values[:len(values)/2]
	}
	sum := values[0]
	for _, v := range values[1:] {
		sum = h.Op(step, t, sum, v)
	}
	h.Copy(Out(mi), sum)
	return Replaced
}

// more pads the vectors of one type index to the length of t.
func (h *Helper) more(mi *mir.Instr, index int, t mir.Type) Result {
	pad := func(i int) { mi.Operand(i).SetReg(h.Pad(mi.Type(i).WithLanes(t.Lanes()), mi.Reg(i))) }
	switch code := mi.Op; {
	case code == op.G_PHI:
		return h.convertPhi(mi, t, h.Pad, h.Shorten)
	case code == op.G_BUILD_VECTOR:
		lanes := append(inputs(mi), slices.Repeat([]mir.Reg{h.Undef(t.Elem())}, t.Lanes()-mi.Type(0).Lanes())...)
		h.Shorten(Out(mi), h.Op(code, t, lanes...))
		return Replaced
	case code == op.G_STORE && index == 0:
		pad(0)
		return Edited
	case (code == op.G_EXTRACT || code == op.G_EXTRACT_VECTOR_ELT) && index == 1:
		pad(1)
		return Edited
	case (code == op.G_INSERT || code == op.G_INSERT_VECTOR_ELT) && index == 0:
		pad(1)
	case code == op.G_LOAD && index == 0:
	case code == op.G_SELECT && (index != 0 || mi.Type(1).IsVector()), !lanewise(code), mi.NumDefs() != 1:
		return Failed
	default:
		for i := 1; i < mi.Len(); i++ {
			if mi.Type(i).IsVector() {
				pad(i)
			}
		}
	}
	fresh, old := h.Retarget(mi, 0, mi.Type(0).WithLanes(t.Lanes()))
	h.Shorten(old, fresh)
	return Edited
}
