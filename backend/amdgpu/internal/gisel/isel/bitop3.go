package isel

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// v_bitop3 computes any function of three bits from its truth table. A tree of logic is cut where that leaves at most
// three inputs, and the table is what the tree gives for the inputs' own columns.

var truthColumns = [...]uint8{0xf0, 0xcc, 0xaa}

// logicTree is the part of an expression that one instruction covers.
type logicTree struct {
	*selector
	inputs     []mir.Reg
	operations int
}

func isLogic(mi *mir.Instr) bool {
	return mi != nil && (mi.Op == op.G_AND || mi.Op == op.G_OR || mi.Op == op.G_XOR)
}

// column gives the truth table of a value that needs no further input.
func (t *logicTree) column(r mir.Reg) (uint8, bool) {
	if v, known := t.f.ConstantOf(r); known && (v == 0 || v == -1) {
		return uint8(v), true
	}
	if i := slices.Index(t.inputs, r); i >= 0 {
		return truthColumns[i], true
	}
	return 0, false
}

// admit finds an operand of parent a place among the inputs: that of parent itself if that still has one.
func (t *logicTree) admit(r, parent mir.Reg) (uint8, bool) {
	if table, known := t.column(r); known {
		return table, true
	}
	if i := slices.Index(t.inputs, parent); i >= 0 {
		t.inputs[i] = r
	} else if len(t.inputs) < len(truthColumns) {
		t.inputs = append(t.inputs, r)
	} else if def := t.f.DefBy(op.G_XOR, r); def != nil && t.isConstant(def.Reg(2), -1) {
		table, known := t.column(t.f.Source(def.Reg(1)))
		return ^table, known
	}
	return t.column(r)
}

// grow takes the operation that defines r into the tree if there is room, and then those that feed it.
func (t *logicTree) grow(r mir.Reg) {
	const mostOperations = 16
	def := t.f.Def(r)
	if !isLogic(def) || t.operations == mostOperations {
		return
	}
	before := slices.Clone(t.inputs)
	left, right := t.f.Source(def.Reg(1)), t.f.Source(def.Reg(2))
	_, fitsLeft := t.admit(left, r)
	if _, fitsRight := t.admit(right, r); !fitsLeft || !fitsRight {
		t.inputs = before
		return
	}
	t.operations++
	t.grow(left)
	t.grow(right)
}

// table evaluates r down to the inputs. It fails if the tree has lost one that it still needs.
func (t *logicTree) table(r mir.Reg, depth int) (uint8, bool) {
	const deepest = 6
	def := t.f.Def(r)
	if table, known := t.column(r); known || !isLogic(def) || depth == deepest {
		return table, known
	}
	x, okX := t.table(t.f.Source(def.Reg(1)), depth+1)
	y, okY := t.table(t.f.Source(def.Reg(2)), depth+1)
	return map[op.Code]uint8{op.G_AND: x & y, op.G_OR: x | y, op.G_XOR: x ^ y}[def.Op], okX && okY
}

// hasOwnInstruction reports whether two operations are an OR3, an XOR3 or an AND_OR, which read better.
func (s *selector) hasOwnInstruction(mi *mir.Instr) bool {
	return slices.ContainsFunc(mi.Regs(1, 3), func(r mir.Reg) bool {
		inner := s.f.Def(r)
		return isLogic(inner) && mi.Op != op.G_AND && (inner.Op == mi.Op || mi.Op == op.G_OR && inner.Op == op.G_AND)
	})
}

func (s *selector) logicByTable(mi *mir.Instr) bool {
	var code op.Code
	switch mi.Type(0) {
	case s32:
		code = isa.V_BITOP3_B32_e64
	case s16:
		code = isa.V_BITOP3_B16_e64
	}
	if !s.m.Available(code) || !s.vector(mi.Reg(0)) {
		return false
	}
	t := logicTree{selector: s}
	t.grow(mi.Reg(0))
	table, complete := t.table(mi.Reg(0), 0)
	if !complete || len(t.inputs) == 0 || t.operations < 2 ||
		t.operations == 2 && mi.Type(0) == s32 && s.hasOwnInstruction(mi) {
		return false
	}
	scalars := 0
	for i, r := range t.inputs {
		scalars += bitIf(s.scalar(r), 1)
		if s.scalar(r) && scalars > s.m.ConstantBusLimit(code) {
			t.inputs[i] = s.b.Copy(mir.InBank(isa.VGPRBank, s.f.Type(r)), r)
			s.settle(r)
		}
	}
	for len(t.inputs) < len(truthColumns) {
		t.inputs = append(t.inputs, t.inputs[0])
	}
	s.replace(mi, code, noModifiers, mir.Uses(t.inputs...), imm(isa.Imm, int(table)))
	return true
}
