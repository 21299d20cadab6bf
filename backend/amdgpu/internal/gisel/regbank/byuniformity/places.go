package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// place says where an operand has to be for an instruction to exist. An input in another bank is moved there, and a
// result is moved from there to its own: a uniform one is read back from a vector register or a lane mask.
type place uint8

const (
	keep place = iota
	// sgpr takes a divergent input from the first lane; it is for those on which the lanes are bound to agree.
	sgpr
	vgpr
	agpr
	vcc
	// wide is a scalar of less than 32 bits held in 32: an input is any-extended, and a result truncated.
	wide
	// signExtend, zeroExtend and condition32 are wide for inputs whose high bits matter; the last is for booleans.
	signExtend
	zeroExtend
	condition32
	// waterfall is a scalar input; if it is divergent, the instruction runs once for each value.
	waterfall
)

var placesOfSignatures = [...]place{
	regbank.AsItIs:        keep,
	regbank.InSGPR:        sgpr,
	regbank.InVGPR:        vgpr,
	regbank.InAGPR:        agpr,
	regbank.InLaneMask:    vcc,
	regbank.FromFirstLane: sgpr,
	regbank.ByWaterfall:   waterfall,
}

func (p place) bank() *target.Bank {
	switch p {
	case vgpr:
		return isa.VGPRBank
	case agpr:
		return isa.AGPRBank
	case vcc:
		return isa.VCCBank
	}
	return isa.SGPRBank
}

func (p place) inLanes() bool { return p.bank() != isa.SGPRBank }

func (l *legalizer) placeResult(o *mir.Operand, where place) {
	own, word := o.Reg(), regbank.SGPR(mir.S32)
	redirect := func(to mir.RegInfo) mir.Reg {
		o.SetReg(l.F.NewRegWith(to))
		return o.Reg()
	}
	switch there := mir.InBank(where.bank(), l.F.Type(own)); {
	case where == wide && there.Type.Bits() < 32:
		l.B.Op(op.G_TRUNC, mir.Into(own), redirect(word))
	case regbank.Of(l.F, own) == there.Bank:
	case !l.Scalar(own):
		l.B.Copy(mir.Into(own), redirect(there))
	case where == vcc:
		l.B.Op(op.G_TRUNC, mir.Into(own), l.B.Op(isa.G_AMDGPU_COPY_SCC_VCC, word, redirect(there)))
	default:
		l.inLanes[own] = redirect(there)
		l.readAnyLane(mir.Into(own), l.inLanes[own])
	}
}

func (l *legalizer) placeInput(r mir.Reg, where place) mir.Reg {
	word := regbank.SGPR(mir.S32)
	switch have, want := regbank.Of(l.F, r), where.bank(); {
	case have == want:
	case want == isa.SGPRBank:
		r = l.ReadFirstLane(r)
	case want == isa.VCCBank && have == isa.SGPRBank:
		return l.B.Op(isa.G_AMDGPU_COPY_VCC_SCC, regbank.VCC(), l.B.Op(op.G_ANYEXT, word, r))
	case want == isa.VGPRBank && l.inLanes[r] != 0 && !l.withinLLC21:
		return l.inLanes[r]
	default:
		return l.B.Copy(mir.InBank(want, l.F.Type(r)), r)
	}
	switch {
	case l.F.Bits(r) >= 32:
	case where == wide:
		return l.B.Op(op.G_ANYEXT, word, r)
	case where == signExtend:
		return l.B.Op(op.G_SEXT, word, r)
	case where == zeroExtend:
		return l.B.Op(op.G_ZEXT, word, r)
	case where == condition32:
		return l.lowBit(l.B.Op(op.G_ANYEXT, word, r))
	}
	return r
}

func (l *legalizer) lowBit(word mir.Reg) mir.Reg {
	like := l.F.RegInfo(word)
	return l.B.Op(op.G_AND, like, word, l.B.Constant(like, 1))
}

// readAnyLane moves a value that is equal in all lanes to scalar registers, 32 bits at a time.
func (l *legalizer) readAnyLane(dst mir.Dst, src mir.Reg) mir.Reg {
	t, piece := l.F.Type(src), mir.S32
	switch {
	case t.Bits() < 32:
		word := l.B.Op(op.G_ANYEXT, regbank.VGPR(piece), src)
		return l.B.Op(op.G_TRUNC, dst, l.readAnyLane(regbank.SGPR(piece), word))
	case t.Bits() == 32:
		return l.B.Op(isa.G_AMDGPU_READANYLANE, dst, src)
	case t.IsVector():
		piece = t.WithLanes(max(32/t.ElemBits(), 1))
	}
	pieces := l.B.Unmerge(regbank.VGPR(piece), src)
	for i, r := range pieces {
		pieces[i] = l.readAnyLane(regbank.SGPR(piece), r)
	}
	return l.B.Merge(dst, pieces...)
}
