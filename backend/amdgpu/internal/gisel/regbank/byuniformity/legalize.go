package byuniformity

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/gisel/cse"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// place says where an operand has to be for an instruction to exist.
type place uint8

const (
	keep place = iota
	sgpr
	vgpr
	vcc
	// wide is a scalar of less than 32 bits held in 32: an input is any-extended, and a result truncated.
	wide
	// signExtend, zeroExtend and condition32 are wide for inputs whose high bits matter; the last is for booleans.
	signExtend
	zeroExtend
	condition32
	// readBack and fromVCC are uniform results that the vector ALU computes, in a vector register or a lane mask.
	readBack
	fromVCC
)

type legalizer struct {
	f       *mir.Function
	machine *isa.Machine
	b       *mir.Builder
}

// Legalize is the pass amdgpu-regbanklegalize.
func Legalize(f *fn.Func) {
	table := cse.New(f.Function, cse.ScopeFor(f.Options.OptLevel))
	f.Observer = table
	l := &legalizer{f: f.Function, machine: f.M, b: &table.Builder}
	for _, mi := range slices.Collect(f.Instrs()) {
		if mi.Block() != nil && mi.Is(target.Generic) {
			l.apply(mi, l.find(mi))
		}
	}
	l.cleanUp()
}

func (l *legalizer) uniform(r mir.Reg) bool { return regbank.Of(l.f, r) == isa.SGPRBank }

func (l *legalizer) find(mi *mir.Instr) *rule {
	rules := allRules().opcodes[mi.Op]
	if mi.Op.IsIntrinsic() {
		rules = allRules().intrinsics[mi.Intrinsic()]
	}
	i := slices.IndexFunc(rules, func(r rule) bool { return r.when(l, mi) })
	if i < 0 {
		mir.Refuse(mi)
	}
	return &rules[i]
}

func (l *legalizer) apply(mi *mir.Instr, r *rule) {
	defs := mi.NumDefs()
	for i := range mi.NumExplicit() {
		switch o, where := mi.Operand(i), r.places[min(i, len(r.places)-1)]; {
		case where == keep || !o.Reg().IsVirtual():
		case i < defs:
			l.b.SetAfter(mi)
			l.placeResult(o, where)
		default:
			l.b.SetBefore(mi)
			o.SetReg(l.placeInput(o, where))
		}
	}
	if r.lower != nil {
		l.b.SetBefore(mi)
		r.lower(l, mi)
	}
}

func (l *legalizer) placeResult(o *mir.Operand, where place) {
	result := o.Reg()
	redirect := func(to mir.RegInfo) mir.Reg {
		o.SetReg(l.f.NewRegWith(to))
		return o.Reg()
	}
	switch where {
	case wide:
		l.b.Op(op.G_TRUNC, mir.Into(result), redirect(regbank.SGPR(mir.S32)))
	case fromVCC:
		l.b.Op(op.G_TRUNC, mir.Into(result),
			l.b.Op(isa.G_AMDGPU_COPY_SCC_VCC, regbank.SGPR(mir.S32), redirect(regbank.VCC())))
	case readBack:
		l.readAnyLane(mir.Into(result), redirect(regbank.VGPR(l.f.Type(result))))
	}
}

func (l *legalizer) placeInput(o *mir.Operand, where place) mir.Reg {
	r, word := o.Reg(), regbank.SGPR(mir.S32)
	switch scalar := l.uniform(r); {
	case where == vgpr && regbank.Of(l.f, r) != isa.VGPRBank:
		return l.b.Copy(regbank.VGPR(l.f.Type(r)), r)
	case where == vcc && scalar:
		return l.b.Op(isa.G_AMDGPU_COPY_VCC_SCC, regbank.VCC(), l.b.Op(op.G_ANYEXT, word, r))
	case where == vgpr, where == vcc:
	case !scalar:
		mir.Refuse(o.Parent())
	case l.f.Bits(r) >= 32:
	case where == wide:
		return l.b.Op(op.G_ANYEXT, word, r)
	case where == signExtend:
		return l.b.Op(op.G_SEXT, word, r)
	case where == zeroExtend:
		return l.b.Op(op.G_ZEXT, word, r)
	case where == condition32:
		return l.lowBit(l.b.Op(op.G_ANYEXT, word, r))
	}
	return r
}

func (l *legalizer) lowBit(word mir.Reg) mir.Reg {
	like := l.f.RegInfo(word)
	return l.b.Op(op.G_AND, like, word, l.b.Constant(like, 1))
}

// readAnyLane moves a value that is equal in all lanes to scalar registers, 32 bits at a time.
func (l *legalizer) readAnyLane(dst mir.Dst, src mir.Reg) mir.Reg {
	t, piece := l.f.Type(src), mir.S32
	switch {
	case t.Bits() == 32:
		return l.b.Op(isa.G_AMDGPU_READANYLANE, dst, src)
	case t.IsVector():
		piece = t.WithLanes(max(32/t.ElemBits(), 1))
	}
	pieces := l.b.Unmerge(regbank.VGPR(piece), src)
	for i, r := range pieces {
		pieces[i] = l.readAnyLane(regbank.SGPR(piece), r)
	}
	return l.b.Merge(dst, pieces...)
}
