package isel

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// tables hold the rules of each opcode and intrinsic, the larger patterns first. If there are rules and none
// applies, llc cannot select the instruction either; if there are none, the gap is ours.
type tables struct {
	opcodes    map[op.Code][]rule
	intrinsics map[target.Intrinsic][]rule
}

var allRules = sync.OnceValue(func() *tables {
	t := &tables{make(map[op.Code][]rule, 256), make(map[target.Intrinsic][]rule, 256)}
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
	t.mathCalls()
	t.laneCalls()
	t.stateCalls()
	t.waveCalls()
	t.smallCalls()
	t.scaledCalls()
	t.barrierCalls()
	t.sharedCalls()
	t.prefetches()
	return t
})

// on adds a row: a value of the type that fits the pattern becomes the first of the instructions that the subtarget
// has and whose result is in the right bank.
func (t *tables) on(typ mir.Type, p *pattern, codes ...op.Code) *row {
	r := &row{pattern: p, typ: typ, codes: codes}
	t.code(r.try, p.code)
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
		t.opcodes[code] = append(t.opcodes[code], r)
	}
}

// leftFirst makes rivals of an opcode's rules from one on: any that matches the inputs in their order goes before any
// that must swap them.
func (t *tables) leftFirst(code op.Code, from int) {
	rivals := slices.Clone(t.opcodes[code][from:])
	t.opcodes[code] = slices.Insert(t.opcodes[code], from, func(s *selector, mi *mir.Instr) bool {
		s.inOrder = mi
		selected := slices.ContainsFunc(rivals, func(try rule) bool { return try(s, mi) })
		s.inOrder = nil
		return selected
	})
}

func (t *tables) codeForCall(r rule, ids ...target.Intrinsic) {
	for _, id := range ids {
		t.intrinsics[id] = append(t.intrinsics[id], r)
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
