// Package known derives facts about the values of generic instructions: their bits, their signs, and whether they can
// be NaN or poison. It looks a few instructions up from the value and keeps nothing between questions.
package known

import (
	"math/bits"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Target knows about a target's own instructions, its intrinsics and its stack.
type Target interface {
	// KnownBits may ask about the inputs of mi through input.
	KnownBits(mi *mir.Instr, width int, input func(mir.Reg) Bits) Bits
	// SignBits gives at least 1.
	SignBits(mi *mir.Instr, input func(mir.Reg) int) int
}

// Analysis answers questions about one function.
type Analysis struct {
	f        *mir.Function
	target   Target
	maxDepth int
	// answers are those found during one question. They also end the walk round a loop.
	answers []answer
	// places holds, by register, where in answers its newest is. A place that has another's answer is left over.
	places []int32
	// cut records that a question was given up for its depth.
	cut bool
}

type answer struct {
	reg  mir.Reg
	bits Bits
}

// New starts an analysis, and ends the one before. The target may be nil.
func New(f *mir.Function, target Target) *Analysis {
	a := mir.Kept[Analysis](f)
	a.f, a.target, a.maxDepth = f, target, 6
	if f.Options.OptLevel == 0 {
		a.maxDepth = 2
	}
	return a
}

// lanes is a set of vector lanes; those from 63 on share the last bit.
type lanes uint64

const allLanes = ^lanes(0)

func (l lanes) has(i int) bool { return l>>min(i, 63)&1 != 0 }

// Bits gives what holds for r, or for every lane of it.
func (a *Analysis) Bits(r mir.Reg) Bits { return a.ask(r, allLanes, 0) }

// NonNegative reports whether the sign bit of r is zero.
func (a *Analysis) NonNegative(r mir.Reg) bool { return a.Bits(r).Zero.Negative() }

// MaskedZero reports whether r has none of the mask's bits.
func (a *Analysis) MaskedZero(r mir.Reg, mask apint.Int) bool {
	return mask.AndNot(a.Bits(r).Zero).IsZero()
}

func (a *Analysis) ask(r mir.Reg, wanted lanes, depth int) Bits {
	if t := a.f.Type(r); t.IsScalar() && a.opaque(r, 0) {
		return Unknown(t.Bits())
	}
	a.answers = a.answers[:0]
	return a.bits(r, wanted, depth)
}

// opaque looks for a quick proof that nothing is known of a scalar, as holds for most of a long computation. What it
// proves is so at any depth. It serves only a whole question: within one, the answers found on the way are used again.
func (a *Analysis) opaque(r mir.Reg, depth int) bool {
	mi := a.f.Def(r)
	if mi == nil || depth > a.maxDepth {
		return false
	}
	switch mi.Op {
	case op.G_CONSTANT:
		return false
	case op.G_ADD, op.G_SUB, op.G_XOR:
		return a.opaque(mi.Reg(2), depth+1) || a.opaque(mi.Reg(1), depth+1)
	case op.G_AND, op.G_OR:
		return a.opaque(mi.Reg(2), depth+1) && a.opaque(mi.Reg(1), depth+1)
	case op.COPY, op.G_PHI:
		return mi.Len() > 1 && (mi.Type(1) == 0 || mi.Type(1) == mi.Type(0) && a.opaque(mi.Reg(1), depth+1))
	}
	if depth == 0 {
		return false // the question itself is as quick
	}
	a.answers, a.cut = a.answers[:0], false
	return a.derive(mi, r, a.f.Type(r), allLanes, a.maxDepth).IsUnknown() && !a.cut
}

func (a *Analysis) bits(r mir.Reg, wanted lanes, depth int) Bits {
	if i := r.Index(); i < len(a.places) && int(a.places[i]) < len(a.answers) && a.answers[a.places[i]].reg == r {
		return a.answers[a.places[i]].bits
	}
	t, mi := a.f.Type(r), a.f.Def(r)
	if t == 0 || mi == nil || depth >= a.maxDepth {
		a.cut = true
		return Unknown(t.ElemBits())
	}
	if !t.IsVector() {
		wanted = allLanes
	}
	k := a.derive(mi, r, t, wanted, depth)
	a.remember(r, k)
	return k
}

func (a *Analysis) remember(r mir.Reg, k Bits) {
	if r.Index() >= len(a.places) {
		a.places = append(a.places, make([]int32, a.f.NumRegs()-len(a.places))...)
	}
	a.places[r.Index()] = int32(len(a.answers))
	a.answers = append(a.answers, answer{r, k})
}

func (a *Analysis) derive(mi *mir.Instr, r mir.Reg, t mir.Type, wanted lanes, depth int) Bits {
	width := t.ElemBits()
	in := func(i int) Bits { return a.bits(mi.Reg(i), wanted, depth+1) }
	if combine := binaryRule(mi.Op); combine != nil {
		right := in(2)
		return combine(in(1), right)
	}
	switch mi.Op {
	case op.G_CONSTANT:
		return Exactly(mir.IntOf(mi.Operand(1)).SExt(width))
	case op.COPY, op.PHI, op.G_PHI:
		return a.joined(mi, wanted, depth)
	case op.G_PTR_ADD:
		if !t.IsVector() && (a.f.Module == nil || !a.f.Module.Layout.NonIntegral(t.AddrSpace())) {
			return in(1).Add(in(2).sExt(width))
		}
	case op.G_SELECT:
		if k := in(3); !k.IsUnknown() {
			return k.Common(in(2))
		}
	case op.G_SHL:
		return in(1).shift(in(2), Bits.shlBy)
	case op.G_LSHR:
		return in(1).shift(in(2), Bits.lshrBy)
	case op.G_ASHR:
		return in(1).shift(in(2), Bits.ashrBy)
	case op.G_ICMP, op.G_FCMP:
		if !t.IsVector() {
			return Below(width, 1)
		}
	case op.G_UADDO, op.G_UADDE, op.G_SADDO, op.G_SADDE, op.G_USUBO, op.G_USUBE, op.G_SSUBO, op.G_SSUBE, op.G_UMULO,
		op.G_SMULO:
		if r == mi.Reg(1) {
			return Below(width, 1)
		}
	case op.G_SEXT:
		return in(1).sExt(width)
	case op.G_ANYEXT:
		return in(1).anyExt(width)
	case op.G_ZEXT, op.G_TRUNC:
		return in(1).ZExt(width)
	case op.G_INTTOPTR, op.G_PTRTOINT:
		if !t.IsVector() {
			return in(1).ZExt(width)
		}
	case op.G_SEXT_INREG, op.G_ASSERT_SEXT:
		return in(1).anyExt(int(mi.Imm(2))).sExt(width)
	case op.G_ASSERT_ZEXT:
		return in(1).anyExt(int(mi.Imm(2))).ZExt(width)
	case op.G_ASSERT_ALIGN:
		return Unknown(width).shlBy(bits.TrailingZeros64(uint64(mi.Imm(2))))
	case op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD:
		return loaded(mi, t)
	case op.G_BSWAP:
		return in(1).each(func(x apint.Int) apint.Int { return x.Reverse(8) })
	case op.G_BITREVERSE:
		return in(1).each(func(x apint.Int) apint.Int { return x.Reverse(1) })
	case op.G_CTPOP:
		return Below(width, bits.Len(uint(in(1).Max().PopCount())))
	case op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF:
		return Below(width, bits.Len(uint(in(1).One.LeadingZeros())))
	case op.G_UBFX, op.G_SBFX:
		return bitfield(in(1), in(2), in(3), mi.Op == op.G_SBFX)
	case op.G_MERGE_VALUES, op.G_UNMERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS, op.G_SHUFFLE_VECTOR:
		return a.reshaped(mi, r, wanted, depth)
	default:
		if a.target != nil && (mi.Op >= op.FirstTarget || mi.Op.IsIntrinsic() || mi.Op == op.G_FRAME_INDEX) {
			return a.target.KnownBits(mi, width, func(r mir.Reg) Bits { return a.bits(r, wanted, depth+1) })
		}
	}
	return Unknown(width)
}

func binaryRule(code op.Code) func(Bits, Bits) Bits {
	switch code {
	case op.G_ADD:
		return Bits.Add
	case op.G_SUB:
		return Bits.sub
	case op.G_MUL:
		return Bits.mul
	case op.G_AND:
		return Bits.and
	case op.G_OR:
		return Bits.or
	case op.G_XOR:
		return Bits.xor
	case op.G_UMAX:
		return Bits.umax
	case op.G_UMIN:
		return Bits.umin
	case op.G_SMAX:
		return func(x, y Bits) Bits { return x.FlipSign().umax(y.FlipSign()).FlipSign() }
	case op.G_SMIN:
		return func(x, y Bits) Bits { return x.FlipSign().umin(y.FlipSign()).FlipSign() }
	}
	return nil
}

// joined handles phis, and copies, which cost no depth.
func (a *Analysis) joined(mi *mir.Instr, wanted lanes, depth int) Bits {
	width := mi.Type(0).ElemBits()
	if mi.Op == op.COPY && mi.Type(1) == 0 {
		return Unknown(width)
	}
	a.remember(mi.Reg(0), Unknown(width))
	if mi.Op != op.COPY {
		depth++
	}
	k := impossible(width)
	for i := 1; i < mi.Len() && !k.IsUnknown(); i += 2 {
		if mi.Type(i) == 0 || mi.Operand(i).Sub != 0 {
			return Unknown(width)
		}
		k = k.Common(a.bits(mi.Reg(i), wanted, depth).anyExt(width))
	}
	return k
}

// sources visits the inputs of a vector's wanted lanes, with the lanes that are wanted of each.
func sources(mi *mir.Instr, wanted lanes, visit func(mir.Reg, lanes)) (defined bool) {
	each := mi.Type(1).Lanes()
	picked := append(make([]lanes, 0, 32), make([]lanes, mi.Len())...)
	for lane := range mi.Type(0).Lanes() {
		from := lane
		if mi.Op == op.G_SHUFFLE_VECTOR {
			from = mi.Operand(3).Mask()[lane]
		}
		if !wanted.has(lane) {
			continue
		}
		if from < 0 || 1+from/each >= len(picked) {
			return false
		}
		picked[1+from/each] |= 1 << min(from%each, 63)
	}
	for i, l := range picked {
		if l != 0 {
			visit(mi.Reg(i), l)
		}
	}
	return true
}

func (a *Analysis) reshaped(mi *mir.Instr, r mir.Reg, wanted lanes, depth int) Bits {
	t := a.f.Type(r)
	width := t.ElemBits()
	switch mi.Op {
	case op.G_MERGE_VALUES:
		k := Unknown(width)
		for i := 1; i < mi.Len(); i++ {
			piece := a.bits(mi.Reg(i), allLanes, depth+1).anyExt(width)
			k = k.both(piece.each(func(x apint.Int) apint.Int { return x.Shl((i - 1) * mi.Type(1).Bits()) }))
		}
		return k
	case op.G_UNMERGE_VALUES:
		src, index := mi.Reg(mi.Len()-1), a.f.ResultIndex(r)
		switch from := a.f.Type(src); {
		case !from.IsVector() && !t.IsVector():
			return a.bits(src, allLanes, depth+1).each(func(x apint.Int) apint.Int {
				return x.Extract(width, index*width)
			})
		case from.Elem() != t.Elem():
			return Unknown(width)
		case from.Lanes() > 63:
			return a.bits(src, allLanes, depth+1)
		}
		return a.bits(src, wanted&(1<<t.Lanes()-1)<<(index*t.Lanes()), depth+1)
	}
	k := impossible(width)
	if !sources(mi, wanted, func(src mir.Reg, l lanes) {
		if !k.IsUnknown() {
			k = k.Common(a.bits(src, l, depth+1).anyExt(width))
		}
	}) {
		return Unknown(width)
	}
	return k
}

func bitfield(src, offset, size Bits, signed bool) Bits {
	width := src.Width()
	mask := Bits{apint.Low(width, size.Max().Limited(width)).Not(), apint.Low(width, size.One.Limited(width))}
	k := src.shift(offset, Bits.lshrBy).and(mask)
	if !signed {
		return k
	}
	spare := Exactly(apint.New(size.Width(), int64(width))).sub(size)
	return k.shift(spare, Bits.shlBy).shift(spare, Bits.ashrBy)
}

func loaded(mi *mir.Instr, t mir.Type) Bits {
	if len(mi.Mem) == 0 || mi.Op != op.G_LOAD && t.IsVector() {
		return Unknown(t.ElemBits())
	}
	k := InRanges(mi.Mem[0].Range, mi.Mem[0].Type.ElemBits())
	switch mi.Op {
	case op.G_SEXTLOAD:
		return k.sExt(t.ElemBits())
	case op.G_ZEXTLOAD:
		return k.ZExt(t.ElemBits())
	}
	return k.anyExt(t.ElemBits())
}

// InRanges gives the leading bits that all values allowed by !range metadata share. The node may be nil.
func InRanges(ranges *ir.MDNode, width int) Bits {
	if ranges.Const(1) == nil {
		return Unknown(width)
	}
	k := impossible(width)
	for i := 0; ranges.Const(i) != nil && ranges.Const(i+1) != nil; i += 2 {
		first, last := apint.FromBig(width, ranges.Const(i).Big()),
			apint.FromBig(width, ranges.Const(i+1).Big()).Plus(-1)
		if last.ULess(first) {
			return Unknown(width)
		}
		shared := apint.High(width, first.Xor(last).LeadingZeros())
		k = k.Common(Bits{shared.AndNot(last), shared.And(last)})
	}
	return k
}
