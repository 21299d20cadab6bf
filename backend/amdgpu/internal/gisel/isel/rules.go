package isel

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// tables hold the rules of each opcode and intrinsic, the larger patterns first. If there are rules and none
// applies, llc cannot select the instruction either; if there are none, the gap is ours.
type tables struct {
	opcodes    *op.Table[[]offer]
	intrinsics map[target.Intrinsic][]offer
}

// An offer is a rule for an instruction whose Feeders include all of feeders.
type offer struct {
	try     rule
	feeders op.Sieve
}

// opcodeRules and callRules are built apart, since many compilations have no intrinsic left to select.
var opcodeRules = sync.OnceValue(func() *op.Table[[]offer] {
	t := &tables{opcodes: &op.Table[[]offer]{}}
	t.values()
	t.arithmetic()
	t.code((*selector).logicByTable, op.G_AND, op.G_OR, op.G_XOR)
	t.bitwise()
	t.shifts()
	t.extremes()
	t.floats()
	t.multiplyAdds()
	t.conversions()
	t.memory()
	t.buffers()
	t.prefetches()
	t.code((*selector).cycleCounter, op.G_READCYCLECOUNTER)
	t.code((*selector).steadyCounter, op.G_READSTEADYCOUNTER)
	t.code((*selector).intersectRay, isa.G_AMDGPU_BVH_INTERSECT_RAY, isa.G_AMDGPU_BVH8_INTERSECT_RAY,
		isa.G_AMDGPU_BVH_DUAL_INTERSECT_RAY)
	return t.opcodes
})

var callRules = sync.OnceValue(func() map[target.Intrinsic][]offer {
	t := &tables{intrinsics: make(map[target.Intrinsic][]offer, 256)}
	t.wideProduct(intrinsic.MulU24, isa.V_MUL_U32_U24_e64, isa.V_MUL_HI_U32_U24_e64)
	t.wideProduct(intrinsic.MulI24, isa.V_MUL_I32_I24_e64, isa.V_MUL_HI_I32_I24_e64)
	t.mathCalls()
	t.laneCalls()
	t.stateCalls()
	t.waveCalls()
	t.smallCalls()
	t.scaledCalls()
	t.barrierCalls()
	t.sharedCalls()
	t.prefetchCalls()
	return t.intrinsics
})

// on adds a row: a value of the type that fits the pattern becomes the first of the instructions that the subtarget
// has and whose result is in the right bank.
func (t *tables) on(typ mir.Type, p *pattern, codes ...op.Code) *row {
	r := &row{pattern: p, typ: typ, codes: codes}
	o := offer{try: r.try}
	// For the target's own opcodes each row is asked, to tell whether it is the hardware that is lacking.
	for _, input := range p.inputs {
		if input.code != op.Invalid && p.code < op.FirstTarget {
			o.feeders = o.feeders.With(input.code)
		}
	}
	t.add(o, p.code)
	return r
}

// onCall is on for an intrinsic; a zero type is any.
func (t *tables) onCall(id target.Intrinsic, typ mir.Type, p *pattern, codes ...op.Code) *row {
	r := &row{pattern: p, typ: typ, codes: codes}
	t.codeForCall(r.try, id)
	return r
}

// code adds a rule that is a function.
func (t *tables) code(r rule, codes ...op.Code) {
	for _, code := range codes {
		t.add(offer{try: r}, code)
	}
}

func (t *tables) add(o offer, code op.Code) {
	offers := t.opcodes.At(code)
	*offers = append(*offers, o)
}

// count tells how many rules an opcode has so far.
func (t *tables) count(code op.Code) int { return len(*t.opcodes.At(code)) }

// leftFirst makes rivals of an opcode's rules from one on: any that matches the inputs in their order goes before any
// that must swap them.
func (t *tables) leftFirst(code op.Code, from int) {
	offers := t.opcodes.At(code)
	rivals := slices.Clone((*offers)[from:])
	*offers = slices.Insert(*offers, from, offer{try: func(s *selector, mi *mir.Instr) bool {
		s.inOrder = mi
		selected := s.tryEach(rivals, mi)
		s.inOrder = nil
		return selected
	}})
}

func (t *tables) codeForCall(r rule, ids ...target.Intrinsic) {
	for _, id := range ids {
		t.intrinsics[id] = append(t.intrinsics[id], offer{try: r})
	}
}

const (
	s16, s32, s64 = mir.S16, mir.S32, mir.S64
	v2s16, v2s32  = mir.V2S16, mir.V2S32
)

func has(feature subtarget.Feature) func(*selector, *match) bool {
	return func(s *selector, _ *match) bool { return s.m.Has(feature) }
}

func lacks(feature subtarget.Feature) func(*selector, *match) bool {
	return func(s *selector, _ *match) bool { return !s.m.Has(feature) }
}

// fitsBus holds if a three-source instruction can read all the captured scalar registers.
func fitsBus(s *selector, m *match) bool {
	scalars := 0
	for i := range m.count {
		scalars += bitIf(s.scalar(m.reg(i)), 1)
	}
	return scalars <= s.m.ConstantBusLimit(isa.V_ADD3_U32_e64)
}

func (t *tables) values() {
	t.code((*selector).copy, op.COPY, op.G_BITCAST, op.G_INTTOPTR, op.G_PTRTOINT, op.G_FREEZE)
	t.code((*selector).hint, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT, op.G_ASSERT_ALIGN, op.G_CONSTANT_FOLD_BARRIER)
	t.code((*selector).phi, op.PHI, op.G_PHI)
	t.code((*selector).undefined, op.G_IMPLICIT_DEF)
	t.code((*selector).constant, op.G_CONSTANT, op.G_FCONSTANT)
	t.code((*selector).address, op.G_FRAME_INDEX, op.G_GLOBAL_VALUE)
	t.code((*selector).merge, op.G_MERGE_VALUES, op.G_CONCAT_VECTORS)
	t.code((*selector).unmerge, op.G_UNMERGE_VALUES)
	t.code((*selector).extract, op.G_EXTRACT)
	t.code((*selector).insert, op.G_INSERT)
	t.code((*selector).buildVector, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC)
	t.code((*selector).extractElement, op.G_EXTRACT_VECTOR_ELT)
	t.code((*selector).insertElement, op.G_INSERT_VECTOR_ELT)
	t.code((*selector).truncate, op.G_TRUNC)
	t.extensions()

	t.code((*selector).compare, op.G_ICMP, op.G_FCMP)
	t.code((*selector).selection, op.G_SELECT)
	t.code((*selector).branch, op.G_BR, op.G_BRCOND)
	t.code((*selector).maskToScalar, isa.G_AMDGPU_COPY_SCC_VCC)
	t.code((*selector).scalarToMask, isa.G_AMDGPU_COPY_VCC_SCC)
	t.code((*selector).readAnyLane, isa.G_AMDGPU_READANYLANE)
	t.code((*selector).waveAddress, isa.G_AMDGPU_WAVE_ADDRESS)
	t.code((*selector).restoreStack, op.G_STACKRESTORE)
	t.code(func(_ *selector, mi *mir.Instr) bool { mi.SetOp(isa.SI_CALL); return true }, isa.G_SI_CALL)
}
