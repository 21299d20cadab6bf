package byuniformity

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
)

// condition says when a rule applies. It has no effects.
type condition func(l *legalizer, mi *mir.Instr) bool

func and(all ...condition) condition {
	return func(l *legalizer, mi *mir.Instr) bool {
		return !slices.ContainsFunc(all, func(c condition) bool { return !c(l, mi) })
	}
}

func or(some ...condition) condition {
	return func(l *legalizer, mi *mir.Instr) bool {
		return slices.ContainsFunc(some, func(c condition) bool { return c(l, mi) })
	}
}

func not(c condition) condition { return func(l *legalizer, mi *mir.Instr) bool { return !c(l, mi) } }

func always(*legalizer, *mir.Instr) bool { return true }

// shape is a set of types: one type, or a width class that covers the scalars, vectors and pointers of a size.
type shape struct {
	exactly mir.Type
	bits    int
}

var (
	s1, s16, s32, s64 = shape{exactly: mir.S1}, shape{exactly: mir.S16}, shape{exactly: mir.S32},
		shape{exactly: mir.S64}
	v2s16, v4s32 = shape{exactly: mir.V2S16}, shape{exactly: mir.Vector(4, mir.S32)}

	b32, b64, b96, b128 = shape{bits: 32}, shape{bits: 64}, shape{bits: 96}, shape{bits: 128}
	b256, b512          = shape{bits: 256}, shape{bits: 512}
)

// is holds if operand i has one of the shapes.
func is(i int, shapes ...shape) condition {
	return func(_ *legalizer, mi *mir.Instr) bool {
		t := mi.Type(i)
		return slices.ContainsFunc(shapes, func(s shape) bool { return t == s.exactly || t.Bits() == s.bits })
	}
}

func uniformAt(i int) condition {
	return func(l *legalizer, mi *mir.Instr) bool { return l.Scalar(mi.Reg(i)) }
}

func inAccumulator(l *legalizer, mi *mir.Instr) bool {
	return regbank.Of(l.F, mi.Reg(0)) == isa.AGPRBank
}

// uni and div hold if the first operand has one of the shapes, and is uniform or divergent.
func uni(shapes ...shape) condition { return and(uniformAt(0), is(0, shapes...)) }
func div(shapes ...shape) condition { return and(not(uniformAt(0)), is(0, shapes...)) }

func has(feature subtarget.Feature) condition {
	return func(l *legalizer, _ *mir.Instr) bool { return l.M.Has(feature) }
}

func memory(holds func(*mir.MemOperand) bool) condition {
	return func(_ *legalizer, mi *mir.Instr) bool { return holds(mi.Mem[0]) }
}

func aligned(bytes int) condition {
	return memory(func(m *mir.MemOperand) bool { return m.Align() >= bytes })
}

func inSpace(spaces ...int) condition {
	return func(_ *legalizer, mi *mir.Instr) bool { return slices.Contains(spaces, mi.Type(1).AddrSpace()) }
}

var (
	// unchanging holds for a load that the scalar cache may serve.
	unchanging = memory(func(m *mir.MemOperand) bool { return regbank.UniformAddress(m) && regbank.Unchanging(m) })
	subDword   = memory(func(m *mir.MemOperand) bool { return m.Type.Bytes() < 4 && m.Align() >= m.Type.Bytes() })
)

func equality(_ *legalizer, mi *mir.Instr) bool { return mi.Operand(1).Predicate().IsEquality() }

func signed(_ *legalizer, mi *mir.Instr) bool { return mi.Operand(1).Predicate().IsSigned() }
