package legalize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// widening says how most opcodes widen: for each type index, the extension that its inputs take. Results of that
// index are truncated again, as floats if the extension is G_FPEXT.
func widening(code op.Code) [3]op.Code {
	const anyExt, sExt, zExt, fpExt = op.G_ANYEXT, op.G_SEXT, op.G_ZEXT, op.G_FPEXT
	switch code {
	case op.G_ADD, op.G_SUB, op.G_MUL, op.G_AND, op.G_OR, op.G_XOR, op.G_FREEZE, op.G_SEXT_INREG, op.G_IMPLICIT_DEF,
		op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD, op.G_CONSTANT_FOLD_BARRIER:
		return [3]op.Code{anyExt}
	case op.G_SDIV, op.G_SREM, op.G_SMIN, op.G_SMAX, op.G_ABS, op.G_SDIVREM, op.G_ABDS:
		return [3]op.Code{sExt}
	case op.G_UDIV, op.G_UREM, op.G_UMIN, op.G_UMAX, op.G_UDIVREM, op.G_BRCOND, op.G_ABDU:
		return [3]op.Code{zExt}
	case op.G_SHL, op.G_SELECT, op.G_SBFX, op.G_UBFX:
		return [3]op.Code{anyExt, zExt}
	case op.G_UITOFP:
		return [3]op.Code{fpExt, zExt}
	case op.G_LSHR:
		return [3]op.Code{zExt, zExt}
	case op.G_ASHR:
		return [3]op.Code{sExt, zExt}
	case op.G_ROTL, op.G_ROTR, op.G_INTTOPTR, op.G_PTRMASK:
		return [3]op.Code{1: zExt}
	case op.G_PTR_ADD:
		return [3]op.Code{1: sExt}
	case op.G_PTRTOINT, op.G_INSERT:
		return [3]op.Code{anyExt}
	case op.G_FCMP, op.G_FPTOSI, op.G_FPTOUI, op.G_INTRINSIC_LRINT, op.G_INTRINSIC_LLRINT, op.G_LROUND, op.G_LLROUND,
		op.G_IS_FPCLASS:
		return [3]op.Code{anyExt, fpExt}
	case op.G_SITOFP, op.G_FPOWI, op.G_FLDEXP, op.G_STRICT_FLDEXP:
		return [3]op.Code{fpExt, sExt}
	case op.G_FFREXP:
		return [3]op.Code{fpExt, anyExt}
	case op.G_EXTRACT_VECTOR_ELT, op.G_INSERT_VECTOR_ELT:
		return [3]op.Code{2: zExt}
	}
	if code >= op.G_FADD && code <= op.G_INTRINSIC_ROUNDEVEN {
		return [3]op.Code{fpExt}
	}
	return [3]op.Code{}
}

// Widen makes the scalars, or the elements, of one type index as wide as t.
func (h *Helper) Widen(mi *mir.Instr, index int, t mir.Type) Result {
	ext := widening(mi.Op)[index]
	switch mi.Op {
	case op.G_CONSTANT:
		v := mir.IntOf(mi.Operand(1))
		if v.Bits()%8 == 0 {
			v = v.SExt(t.Bits())
		}
		mi.Operand(1).Set(mir.IntOperand(v.ZExt(t.Bits())))
		return h.ConvertDst(mi, 0, op.G_TRUNC, t)
	case op.G_FCONSTANT:
		h.Op(op.G_TRUNC, Out(mi), h.Int(t, mir.IntOf(mi.Operand(1)).ZExt(t.Bits())))
		return Replaced
	case op.G_PHI:
		return h.convertPhi(mi, t, h.converter(op.G_ANYEXT), h.converter(op.G_TRUNC))
	case op.G_ICMP:
		ext = op.G_ZEXT
		if mi.Operand(1).Predicate().IsSigned() {
			ext = op.G_SEXT
		}
	case op.G_STORE:
		ext = op.G_ANYEXT
		if mi.Type(0) == mir.S1 {
			ext = op.G_ZEXT
		}
		if index != 0 || !mi.Type(0).IsScalar() {
			return Failed
		}
	case op.G_INSERT:
		if t.IsVector() {
			return Failed
		}
	case op.G_EXTRACT_VECTOR_ELT, op.G_INSERT_VECTOR_ELT, op.G_BUILD_VECTOR:
		if index < 2 {
			return h.widenElements(mi, index, t.Elem())
		}
	case op.G_MERGE_VALUES:
		return h.widenMerge(mi, index, t)
	case op.G_UNMERGE_VALUES:
		return h.widenUnmerge(mi, index, t)
	case op.G_EXTRACT:
		return h.widenExtract(mi, index, t)
	case op.G_UADDO, op.G_SADDO, op.G_USUBO, op.G_SSUBO, op.G_UADDE, op.G_SADDE, op.G_USUBE, op.G_SSUBE:
		ext = op.G_ZEXT
		if index == 0 {
			return h.widenOverflow(mi, t)
		}
	case op.G_UMULO, op.G_SMULO:
		ext = op.G_ZEXT
		if index == 0 {
			return h.widenMulOverflow(mi, t)
		}
	case op.G_UADDSAT, op.G_SADDSAT, op.G_USUBSAT, op.G_SSUBSAT, op.G_USHLSAT, op.G_SSHLSAT:
		return h.widenSaturating(mi, t)
	case op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF, op.G_CTPOP:
		ext = op.G_ANYEXT
		if index == 1 {
			return h.widenCount(mi, t)
		}
	case op.G_BSWAP, op.G_BITREVERSE:
		return h.widenReversal(mi, t)
	}
	if ext == op.Invalid {
		return Failed
	}
	back := op.G_TRUNC
	if ext == op.G_FPEXT {
		back = op.G_FPTRUNC
	}
	return h.convertIndex(mi, index, t, ext, back)
}

func (h *Helper) converter(code op.Code) func(mir.Dst, mir.Reg) mir.Reg {
	return func(dst mir.Dst, r mir.Reg) mir.Reg { return h.Op(code, dst, r) }
}

// convertIndex gives all operands of a type index the type t: inputs through to, then results through back.
func (h *Helper) convertIndex(mi *mir.Instr, index int, t mir.Type, to, back op.Code) Result {
	for _, defs := range [...]bool{false, true} {
		for i, d := range mi.Desc.Operands {
			switch {
			case !d.Typed || int(d.TypeIndex) != index || mi.Operand(i).IsDef() != defs:
			case defs:
				h.ConvertDst(mi, i, back, t)
			default:
				h.ConvertSrc(mi, i, to, t)
			}
		}
	}
	return Edited
}

// widenElements widens a vector and its scalars together. A build vector that keeps its result truncates instead.
func (h *Helper) widenElements(mi *mir.Instr, index int, elem mir.Type) Result {
	end := mi.Len()
	if mi.Op != op.G_BUILD_VECTOR {
		end--
	}
	for i := 1; i < end; i++ {
		h.ConvertSrc(mi, i, op.G_ANYEXT, mi.Type(i).WithElem(elem))
	}
	if mi.Op == op.G_BUILD_VECTOR && index == 1 {
		mi.SetOp(op.G_BUILD_VECTOR_TRUNC)
		return Edited
	}
	return h.ConvertDst(mi, 0, op.G_TRUNC, mi.Type(0).WithElem(elem))
}

func (h *Helper) widenMerge(mi *mir.Instr, index int, wide mir.Type) Result {
	t, piece := mi.Type(0), mi.Type(1)
	if index != 1 || t.IsVector() {
		return Failed
	}
	if wide.Bits() >= t.Bits() {
		return h.mergeByShifts(mi, wide)
	}
	common, total := mir.Scalar(gcd(piece.Bits(), wide.Bits())), AlignUp(t.Bits(), wide.Bits())
	var small []mir.Reg
	for _, r := range inputs(mi) {
		small = append(small, h.piecesOf(r, common)...)
	}
	small = append(small, slices.Repeat([]mir.Reg{h.Undef(common)}, total/common.Bits()-len(small))...)
	if pieces := h.group(small, wide); total == t.Bits() {
		h.Merge(Out(mi), pieces...)
	} else {
		h.Op(op.G_TRUNC, Out(mi), h.Merge(mir.Scalar(total), pieces...))
	}
	return Replaced
}

// mergeByShifts packs the inputs of a merge into an integer that holds them all.
func (h *Helper) mergeByShifts(mi *mir.Instr, wide mir.Type) Result {
	t, packed := mi.Type(0), h.Op(op.G_ZEXT, wide, mi.Reg(1))
	for i := 2; i < mi.Len(); i++ {
		piece, dst := h.Op(op.G_ZEXT, wide, mi.Reg(i)), Out(mi)
		if i+1 < mi.Len() || wide != t {
			dst = h.Fresh(wide)
		}
		packed = h.Op(op.G_OR, dst, packed, h.OpImm(op.G_SHL, wide, piece, int64((i-1)*mi.Type(1).Bits())))
	}
	switch {
	case wide.Bits() > t.Bits():
		h.Op(op.G_TRUNC, Out(mi), packed)
	case h.nonIntegral(t):
		return Failed
	case t.IsPointer():
		h.Op(op.G_INTTOPTR, Out(mi), packed)
	}
	return Replaced
}

func (h *Helper) widenUnmerge(mi *mir.Instr, index int, wide mir.Type) Result {
	src, piece := lastInput(mi), mi.Type(0)
	whole := h.F.Type(src)
	if index != 0 || whole.IsVector() || !piece.IsScalar() {
		return Failed
	}
	if wide.Bits() >= whole.Bits() {
		if src = h.AsScalar(src); src == 0 {
			return Failed
		}
		if wide.Bits() > whole.Bits() {
			src = h.Op(op.G_ANYEXT, wide, src)
		}
		return h.unmergeByShifts(mi, src)
	}
	if multiple := commonMultiple(whole, wide); multiple != whole {
		if whole.IsPointer() {
			return Failed
		}
		src = h.Op(op.G_ANYEXT, multiple, src)
	}
	pieces, common := h.Unmerge(wide, src), commonPiece(wide, piece)
	if common == piece {
		return h.unmergeEach(pieces, results(mi))
	}
	var small []mir.Reg
	for _, r := range pieces {
		small = append(small, h.piecesOf(r, common)...)
	}
	each := piece.Bits() / common.Bits()
	for i, r := range results(mi) {
		h.Merge(mir.Into(r), small[i*each:(i+1)*each]...)
	}
	return Replaced
}

// unmergeByShifts takes the results of an unmerge out of the integer src.
func (h *Helper) unmergeByShifts(mi *mir.Instr, src mir.Reg) Result {
	t := mi.Type(0)
	for i, r := range results(mi) {
		piece := src
		if i > 0 {
			piece = h.OpImm(op.G_LSHR, h.F.Type(src), src, int64(i*t.Bits()))
		}
		if t.IsVector() {
			h.Op(op.G_BITCAST, mir.Into(r), h.Op(op.G_TRUNC, mir.Scalar(t.Bits()), piece))
		} else {
			h.Op(op.G_TRUNC, mir.Into(r), piece)
		}
	}
	return Replaced
}

func (h *Helper) widenExtract(mi *mir.Instr, index int, wide mir.Type) Result {
	t := mi.Type(0)
	whole := mi.Type(1)
	offset := mi.Imm(2)
	if index == 1 {
		if !whole.IsScalar() && (!whole.IsVector() || t != whole.Elem() || int(offset)%t.Bits() != 0) {
			return Failed
		}
		h.ConvertSrc(mi, 1, op.G_ANYEXT, wide)
		if whole.IsScalar() {
			return Edited
		}
		mi.Operand(2).SetImm(offset / int64(t.Bits()) * int64(wide.ElemBits()))
		return h.ConvertDst(mi, 0, op.G_TRUNC, wide.Elem())
	}
	if whole.IsVector() || !t.IsScalar() || h.nonIntegral(whole) {
		return Failed
	}
	src := h.AsScalar(mi.Reg(1))
	if offset == 0 || wide.Bits() > whole.Bits() {
		src = h.Resize(op.G_ANYEXT, wide, src)
	}
	if offset != 0 {
		src = h.OpImm(op.G_LSHR, h.F.Type(src), src, offset)
	}
	h.Op(op.G_TRUNC, Out(mi), src)
	return Replaced
}

// carryKind classifies the additions and subtractions that report a carry or an overflow.
func carryKind(code op.Code) (subtracts, signed, carryIn bool) {
	subtracts = code == op.G_SUB || code == op.G_USUBO || code == op.G_SSUBO || code == op.G_USUBE || code == op.G_SSUBE
	signed = code == op.G_SADDO || code == op.G_SSUBO || code == op.G_SADDE || code == op.G_SSUBE
	return subtracts, signed, code >= op.G_UADDE && code <= op.G_SSUBE
}

// Pick is a if the condition holds, and otherwise b.
func Pick[T any](condition bool, a, b T) T {
	if condition {
		return a
	}
	return b
}

// widenOverflow computes exactly; there was an overflow if the result does not survive the narrow type.
func (h *Helper) widenOverflow(mi *mir.Instr, wide mir.Type) Result {
	subtracts, signed, carryIn := carryKind(mi.Op)
	ext := Pick(signed, op.G_SEXT, op.G_ZEXT)
	x, y := h.Op(ext, wide, mi.Reg(2)), h.Op(ext, wide, mi.Reg(3))
	var exact mir.Reg
	if carryIn {
		exact, _ = h.Op2(Pick(subtracts, op.G_USUBE, op.G_UADDE), wide, mi.Type(1), x, y, mi.Reg(4))
	} else {
		exact = h.Op(Pick(subtracts, op.G_SUB, op.G_ADD), wide, x, y)
	}
	h.Compare(mir.IntNE, mir.Into(mi.Reg(1)), exact, h.Op(ext, wide, h.Op(op.G_TRUNC, mi.Type(0), exact)))
	h.Op(op.G_TRUNC, Out(mi), exact)
	return Replaced
}

func (h *Helper) widenMulOverflow(mi *mir.Instr, wide mir.Type) Result {
	signed := mi.Op == op.G_SMULO
	width := mi.Type(0).ElemBits()
	flag := mir.Into(mi.Reg(1))
	ext := Pick(signed, op.G_SEXT, op.G_ZEXT)
	x, y := h.Op(ext, wide, mi.Reg(2)), h.Op(ext, wide, mi.Reg(3))
	var product, wideOverflow mir.Reg
	if wide.ElemBits() < 2*width {
		product, wideOverflow = h.Op2(mi.Op, wide, mi.Type(1), x, y)
	} else {
		product = h.Op(op.G_MUL, wide, x, y)
	}
	h.Op(op.G_TRUNC, Out(mi), product)
	kept := Pick(signed, h.SExtInReg, h.ZExtInReg)(wide, product, width)
	if wideOverflow == 0 {
		h.Compare(mir.IntNE, flag, product, kept)
	} else {
		h.Op(op.G_OR, flag, wideOverflow, h.Compare(mir.IntNE, mi.Type(1), product, kept))
	}
	return Replaced
}

// widenSaturating moves the value to the top of the wide type, where it saturates at the same point.
func (h *Helper) widenSaturating(mi *mir.Instr, wide mir.Type) Result {
	shifts := mi.Op == op.G_USHLSAT || mi.Op == op.G_SSHLSAT
	signed := mi.Op == op.G_SADDSAT || mi.Op == op.G_SSUBSAT || mi.Op == op.G_SSHLSAT
	x, y := h.Op(op.G_ANYEXT, wide, mi.Reg(1)), mi.Reg(2)
	if h.F.Type(y) != wide {
		y = h.Resize(Pick(shifts, op.G_ZEXT, op.G_ANYEXT), wide, y)
	}
	spare := h.Constant(wide, int64(wide.ElemBits()-mi.Type(0).ElemBits()))
	x = h.Op(op.G_SHL, wide, x, spare)
	if !shifts {
		y = h.Op(op.G_SHL, wide, y, spare)
	}
	h.Op(op.G_TRUNC, Out(mi),
		h.Op(Pick(signed, op.G_ASHR, op.G_LSHR), wide, h.With(mi.Flags).Op(mi.Op, wide, x, y), spare))
	return Replaced
}

func (h *Helper) widenCount(mi *mir.Instr, wide mir.Type) Result {
	code, width := mi.Op, mi.Type(1).ElemBits()
	spare := int64(wide.ElemBits() - width)
	x := h.Op(Pick(code == op.G_CTTZ || code == op.G_CTTZ_ZERO_UNDEF, op.G_ANYEXT, op.G_ZEXT), wide, mi.Reg(1))
	switch code {
	case op.G_CTTZ: // a one just above the value ends the count there
		code, x = op.G_CTTZ_ZERO_UNDEF, h.Op(op.G_OR, wide, x, h.Int(wide, apint.Bit(wide.ElemBits(), width)))
	case op.G_CTLZ_ZERO_UNDEF:
		x = h.OpImm(op.G_SHL, wide, x, spare)
	}
	count := h.Op(code, wide, x)
	if code == op.G_CTLZ {
		count = h.OpImm(op.G_SUB, wide, count, spare)
	}
	h.Resize(op.G_ZEXT, Out(mi), count)
	return Replaced
}

func (h *Helper) widenReversal(mi *mir.Instr, wide mir.Type) Result {
	spare := int64(wide.ElemBits() - mi.Type(0).ElemBits())
	h.ConvertSrc(mi, 1, op.G_ANYEXT, wide)
	reversed, old := h.Retarget(mi, 0, wide)
	var amount, shifted mir.Dst = wide, wide
	if mi.Op == op.G_BSWAP {
		amount, shifted = h.Fresh(wide), h.Fresh(wide)
	}
	h.Op(op.G_TRUNC, old, h.Op(op.G_LSHR, shifted, reversed, h.Constant(amount, spare)))
	return Edited
}
