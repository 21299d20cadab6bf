package byuniformity

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// AvoidRoundTrips is the pass amdgpu-avoid-round-trips, which runs between the other two.
//
// A uniform value that only the vector ALU can compute would be read back to a scalar register, often just to be
// copied to a vector register again. It stays in its lanes if no user needs it scalar:
//
//	%a:sgpr(s64) = G_FMUL %x, %y        becomes    %a:vgpr(s64) = G_FMUL %x, %y
//	%b:sgpr(s64) = G_SELECT %c, %a, %z             %b:vgpr(s64) = G_SELECT %c, %a, %z
//	G_STORE %b, %p
//
// The need for a scalar spreads backwards through carriers, the instructions that are as good in either ALU. Then the
// vector bank spreads forwards, from each instruction of the vector ALU through the carriers without that need.
func AvoidRoundTrips(f *fn.Func) {
	l := newLegalizer(f, nil)
	if l.withinLLC21 {
		return
	}
	t := &trips{legalizer: l, needed: map[*mir.Instr]bool{}}
	var sources []*mir.Instr
	for mi := range f.Instrs() {
		if t.carries(mi) {
			continue
		}
		r := t.placesOf(mi)
		for i := mi.NumDefs(); i < mi.Len(); i++ {
			if !r.place(i).inLanes() {
				t.needScalar(mi.Reg(i))
			}
		}
		switch {
		case mi.NumDefs() == 0:
		case r.place(0) == agpr:
			t.keepInAccumulators(mi.Reg(0))
		case r.place(0).inLanes():
			sources = append(sources, mi)
		}
	}
	t.keepInLanes(sources)
}

type trips struct {
	*legalizer
	// needed holds the instructions with a result that has to be scalar.
	needed map[*mir.Instr]bool
}

// carriers leaves out the high half of a product, so that a uniform division runs on a scalar ALU that has it.
var carriers = []op.Code{
	op.COPY, op.G_PHI, op.G_FREEZE, op.G_SELECT, op.G_BITCAST, op.G_INTTOPTR, op.G_PTRTOINT,
	op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC, op.G_CONCAT_VECTORS, op.G_MERGE_VALUES, op.G_UNMERGE_VALUES,
	op.G_ANYEXT, op.G_ZEXT, op.G_SEXT, op.G_SEXT_INREG, op.G_TRUNC,
	op.G_AND, op.G_OR, op.G_XOR, op.G_SHL, op.G_LSHR, op.G_ASHR,
	op.G_ADD, op.G_SUB, op.G_MUL, op.G_UADDO, op.G_UADDE, op.G_USUBO, op.G_USUBE, op.G_UBFX, op.G_SBFX,
	op.G_ICMP, op.G_FCMP, op.G_FNEG, op.G_FABS, op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FMA,
}

// carries reports whether mi is a carrier that the scalar ALU would run. A phi of booleans is none, as lane masks
// would have to be merged.
func (t *trips) carries(mi *mir.Instr) bool {
	switch {
	case !slices.Contains(carriers, mi.Op) || t.F.Bank(mi.Reg(0)) != isa.SGPRBank:
		return false
	case mi.Op == op.G_PHI:
		return mi.Type(0) != mir.S1
	}
	return mi.Op == op.COPY || !t.find(mi).place(0).inLanes()
}

// placesOf tells where an instruction that is no carrier wants its operands.
func (t *trips) placesOf(mi *mir.Instr) rule {
	switch {
	case (mi.Op == op.COPY || mi.Op == op.G_PHI) && !t.Scalar(mi.Reg(0)):
		return on(always, keep, vgpr)
	case mi.Is(target.Generic):
		return t.find(mi)
	}
	return on(always, keep)
}

func (t *trips) needScalar(r mir.Reg) {
	for todo := []mir.Reg{r}; len(todo) > 0; {
		def := t.F.Def(todo[len(todo)-1])
		todo = todo[:len(todo)-1]
		if def == nil || t.needed[def] {
			continue
		}
		t.needed[def] = true
		if t.carries(def) {
			todo = append(todo, def.Regs(def.NumDefs(), def.Len())...)
		}
	}
}

func (t *trips) keepInLanes(todo []*mir.Instr) {
	for len(todo) > 0 {
		mi := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, r := range mi.Regs(0, mi.NumDefs()) {
			if t.needed[mi] || t.F.Bank(r) != isa.SGPRBank {
				continue
			}
			t.F.SetRegInfo(r, perLane(t.F.Type(r)))
			for use := range t.F.Uses(r) {
				if t.carries(use.Parent()) {
					todo = append(todo, use.Parent())
				}
			}
		}
	}
}

// keepInAccumulators spares a matrix product, and its pieces, a trip through vector registers: the next product, and
// on some processors a store, reads it where it is.
func (t *trips) keepInAccumulators(r mir.Reg) {
	t.F.SetBank(r, isa.AGPRBank)
	for _, user := range t.F.Users(r) {
		if user.Op == op.G_UNMERGE_VALUES && user.Type(0).Bits()%32 == 0 {
			for _, piece := range user.Regs(0, user.NumDefs()) {
				t.keepInAccumulators(piece)
			}
		}
	}
}

// perLane describes a register with a value of type t for each lane.
func perLane(t mir.Type) mir.RegInfo {
	if t == mir.S1 {
		return regbank.VCC()
	}
	return regbank.VGPR(t)
}
