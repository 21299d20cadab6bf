package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/rewrite"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/internal/gisel/cse"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type legalizer struct {
	rewrite.Rewriter
	withinLLC21 bool
	// inLanes gives, for a value that was read back, the vector register that holds it too.
	inLanes map[mir.Reg]mir.Reg
}

func newLegalizer(f *fn.Func, b *mir.Builder) *legalizer {
	l := &legalizer{Rewriter: rewrite.Rewriter{F: f.Function, M: f.M, B: b}, inLanes: map[mir.Reg]mir.Reg{}}
	l.withinLLC21 = l.knownToLLC21()
	return l
}

// Legalize is the pass amdgpu-regbanklegalize.
func Legalize(f *fn.Func) {
	table := cse.New(f.Function, cse.ScopeFor(f.Options.OptLevel))
	f.Observer = table
	l := newLegalizer(f, &table.Builder)
	for _, mi := range f.List() {
		switch {
		case mi.Block() == nil:
		case mi.Is(target.Generic):
			l.apply(mi, l.find(mi))
		case mi.Op == op.COPY && mi.Reg(0).IsPhysical() && mi.Type(1) == mir.S1:
			// Callers and callees pass a boolean as a lane mask.
			l.apply(mi, on(always, keep, vcc))
		}
	}
	l.cleanUp()
	l.settleConditions()
}

// Knows reports whether the pass has a rule for an opcode, or for an intrinsic.
func Knows(code op.Code, id target.Intrinsic) bool {
	_, described := regbank.SignatureOf(code, id)
	return described || allRules().opcodes[code] != nil
}

// find gives the first rule of the opcode that applies, or else makes one of the signature.
func (l *legalizer) find(mi *mir.Instr) rule {
	for _, r := range allRules().opcodes[mi.Op] {
		if r.when(l, mi) {
			return r
		}
	}
	signature, ok := regbank.SignatureOf(mi.Op, mi.Intrinsic())
	if !ok {
		mir.Refuse(mi)
	}
	var r rule
	if signature.OnScalarALU(mi) && l.AllScalar(mi) {
		r.places = []place{sgpr}
	} else {
		for _, wanted := range signature.AppendPlaces(nil, mi) {
			r.places = append(r.places, placesOfSignatures[wanted])
		}
	}
	if id := mi.Intrinsic(); id == intrinsic.Sbfe || id == intrinsic.Ubfe {
		r.lower = (*legalizer).Bitfield
	}
	return r
}

func (l *legalizer) apply(mi *mir.Instr, r rule) {
	var looped []mir.Reg
	defs := mi.NumDefs()
	for i := range mi.NumExplicit() {
		switch o, where := mi.Operand(i), r.place(i); {
		case where == keep || !o.Reg().IsVirtual():
		case i < defs:
			l.B.SetAfter(mi)
			l.placeResult(o, where)
		case where != waterfall:
			l.B.SetBefore(mi)
			o.SetReg(l.placeInput(o.Reg(), where))
		case !l.Scalar(o.Reg()):
			looped = append(looped, o.Reg())
		}
	}
	l.B.SetBefore(mi)
	if r.lower != nil {
		r.lower(l, mi)
	}
	if looped != nil {
		l.Waterfall(mi, mi, looped)
	}
}
