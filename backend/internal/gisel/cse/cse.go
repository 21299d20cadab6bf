// Package cse makes a builder fold constants and reuse the equal instructions that its block already has.
package cse

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Scope says which instructions are reused. Constants fold in either scope.
type Scope uint8

// The scopes.
const (
	Constants Scope = iota + 1
	Full
)

// ScopeFor gives the scope of an optimisation level.
func ScopeFor(optLevel int) Scope {
	if optLevel == 0 {
		return Constants
	}
	return Full
}

// reusedFrom is the narrowest scope that reuses each opcode.
var reusedFrom = [op.FirstTarget]Scope{
	op.G_CONSTANT: Constants, op.G_FCONSTANT: Constants, op.G_IMPLICIT_DEF: Constants,
	op.G_ADD: Full, op.G_SUB: Full, op.G_MUL: Full, op.G_UDIV: Full, op.G_SDIV: Full, op.G_UREM: Full, op.G_SREM: Full,
	op.G_AND: Full, op.G_OR: Full, op.G_XOR: Full, op.G_SHL: Full, op.G_LSHR: Full, op.G_ASHR: Full,
	op.G_ZEXT: Full, op.G_SEXT: Full, op.G_ANYEXT: Full, op.G_TRUNC: Full, op.G_SEXT_INREG: Full,
	op.G_UNMERGE_VALUES: Full, op.G_EXTRACT: Full, op.G_BUILD_VECTOR: Full, op.G_BUILD_VECTOR_TRUNC: Full,
	op.G_PTR_ADD: Full, op.G_SELECT: Full,
	op.G_FADD: Full, op.G_FSUB: Full, op.G_FMUL: Full, op.G_FDIV: Full, op.G_FABS: Full,
	op.G_FMINNUM: Full, op.G_FMAXNUM: Full, op.G_FMINNUM_IEEE: Full, op.G_FMAXNUM_IEEE: Full,
}

// long is the number of operands beyond which an instruction is not looked at whole for each change.
const long = 64

// Table indexes the instructions of a function by what they compute. It is a mir.Observer, and must hear of every
// change: install it as the function's observer, or forward to it from the one that is.
type Table struct {
	// Builder builds through the table. It starts without a place.
	Builder mir.Builder

	scope Scope
	// byHash may hold instructions that were erased or edited since; a lookup checks what it finds.
	byHash hashed.Table[struct{}, *mir.Instr]
	// pending are the instructions that have appeared or changed since the last lookup.
	pending []*mir.Instr
	// A long vector is edited once for each element, and hashing it as often would take quadratic time. So it is
	// postponed until another long one is looked up. longSums has the hash that it is entered by, or zero until then.
	postponed []*mir.Instr
	longSums  map[*mir.Instr]hashed.Sum
}

// New indexes the instructions that f has now. It ends the use of the table before.
func New(f *mir.Function, scope Scope) *Table {
	t := mir.Kept[Table](f)
	t.Builder, t.scope, t.pending = mir.Builder{F: f, Folder: t}, scope, t.pending[:0]
	t.postponed, t.longSums = nil, nil
	for mi := range f.Instrs() {
		t.Created(mi)
	}
	t.byHash.Reset(len(t.pending))
	slices.Reverse(t.pending) // of several equal ones, the first serves
	t.flush()
	return t
}

func (t *Table) at(h hashed.Sum) **mir.Instr { return t.byHash.At(h, struct{}{}) }

func (t *Table) reuses(code op.Code) bool {
	return code < op.FirstTarget && reusedFrom[code] != 0 && reusedFrom[code] <= t.scope
}

// Created implements mir.Observer.
func (t *Table) Created(mi *mir.Instr) {
	if t.reuses(mi.Op) {
		t.pending = append(t.pending, mi)
	}
}

// Erasing implements mir.Observer.
func (t *Table) Erasing(*mir.Instr) {}

// Changing implements mir.Observer.
func (t *Table) Changing(mi *mir.Instr) {
	if !t.reuses(mi.Op) {
		return
	}
	var h hashed.Sum
	if !isLongVector(mi) {
		h = hashInstr(mi)
	} else if h = t.longSums[mi]; h != 0 {
		delete(t.longSums, mi)
	}
	if t.byHash.Get(h, struct{}{}) == mi {
		*t.at(h) = nil
	}
}

func isLongVector(mi *mir.Instr) bool { return mi.Len()-1 > long && mi.Op != op.G_UNMERGE_VALUES }

// Changed implements mir.Observer.
func (t *Table) Changed(mi *mir.Instr) {
	t.Changing(mi)
	t.Created(mi)
}

func hashHead(b *mir.Block, code op.Code, flags mir.Flags) hashed.Sum {
	return hashed.Sum(0).Add(uint64(b.Number)<<48 | uint64(code)<<32 | uint64(flags))
}

func hashResult(h hashed.Sum, info mir.RegInfo) hashed.Sum {
	h = h.Add(uint64(info.Type))
	switch {
	case info.Class != nil:
		return h.Add(uint64(info.Class.ID))
	case info.Bank != nil:
		return h.Add(uint64(len(info.Bank.Name))<<8 | uint64(info.Bank.Name[0]))
	}
	return h
}

func hashInputs(h hashed.Sum, srcs []mir.Operand) hashed.Sum {
	for i := range srcs {
		h = h.Add(uint64(srcs[i].Reg())).Add(uint64(srcs[i].Imm()))
	}
	return h
}

// hashInstr and hashRequest agree. Of a long unmerge they take the first result, as the others have the same type.
func hashInstr(mi *mir.Instr) hashed.Sum {
	defs := 1
	if mi.Op == op.G_UNMERGE_VALUES {
		defs = mi.Len() - 1
	}
	h := hashHead(mi.Block(), mi.Op, mi.Flags)
	for i := range hashedResults(defs) {
		h = hashResult(h, mi.Func().RegInfo(mi.Reg(i)))
	}
	return hashInputs(h, mi.Operands()[defs:])
}

func hashRequest(q *mir.Request) hashed.Sum {
	h := hashHead(q.Builder.Block, q.Op, q.Builder.Flags)
	for i := range hashedResults(len(q.Results)) {
		h = hashResult(h, q.Results[i].RegInfo)
	}
	return hashInputs(h, q.Srcs)
}

func hashedResults(n int) int {
	if n > long {
		return 1
	}
	return n
}

func (t *Table) flush() {
	for _, mi := range slices.Backward(t.pending) {
		switch {
		case mi.Block() == nil || !t.reuses(mi.Op):
		case isLongVector(mi):
			t.postpone(mi)
		default:
			t.enter(mi)
		}
	}
	t.pending = t.pending[:0]
}

// enter lists mi, unless an equal instruction is listed.
func (t *Table) enter(mi *mir.Instr) hashed.Sum {
	h := hashInstr(mi)
	if old := t.at(h); *old == nil || (*old).Block() == nil || hashInstr(*old) != h {
		*old = mi
	}
	return h
}

func (t *Table) postpone(mi *mir.Instr) {
	if h, known := t.longSums[mi]; !known || h != 0 {
		t.noteLong(mi, 0)
		t.postponed = append(t.postponed, mi)
	}
}

func (t *Table) noteLong(mi *mir.Instr, h hashed.Sum) {
	if t.longSums == nil {
		t.longSums = map[*mir.Instr]hashed.Sum{}
	}
	t.longSums[mi] = h
}

func (t *Table) enterPostponed() {
	for _, mi := range t.postponed {
		if mi.Block() != nil {
			t.noteLong(mi, t.enter(mi))
		}
	}
	t.postponed = t.postponed[:0]
}

func answers(mi *mir.Instr, q *mir.Request) bool {
	b := &q.Builder
	if mi == nil || mi.Block() != b.Block || mi.Op != q.Op || mi.Flags != b.Flags ||
		mi.Len() != len(q.Results)+len(q.Srcs) {
		return false
	}
	for i := range q.Results {
		if b.F.RegInfo(mi.Reg(i)) != q.Results[i].RegInfo {
			return false
		}
	}
	for i := range q.Srcs {
		if !mi.Operand(len(q.Results) + i).Equal(&q.Srcs[i]) {
			return false
		}
	}
	return true
}

// Folds implements mir.Folder.
func (t *Table) Folds(code op.Code) bool { return t.reuses(code) || evaluates(code) }

// Fold implements mir.Folder.
func (t *Table) Fold(q *mir.Request) *mir.Instr {
	if folded := foldConstants(q); folded != nil {
		return folded
	}
	if !t.reuses(q.Op) {
		return q.Emit()
	}
	// Several results that must land in given registers would take a copy each, which is no gain.
	if len(q.Results) > 1 && slices.ContainsFunc(q.Results, func(r mir.Result) bool { return r.Exists }) {
		return t.emitUnlisted(q)
	}
	if len(t.pending) > 0 {
		t.flush()
	}
	if len(q.Srcs) > long {
		t.enterPostponed()
	}
	h, b := hashRequest(q), &q.Builder
	entry := t.at(h)
	mi := *entry
	switch {
	case !answers(mi, q):
		mi = t.emitUnlisted(q)
		*entry = mi
		if isLongVector(mi) {
			t.noteLong(mi, h)
		}
		return mi
	case mi == b.Before:
		if t.Builder.Before == mi {
			t.Builder.Before = mi.Next()
		}
		b.Before = mi.Next()
	case b.Before != nil && !mi.Precedes(b.Before):
		mi.MoveTo(b.Block, b.Before)
	}
	if dst := &q.Results[0]; dst.Exists {
		return mir.At(b.Block, b.Before).Instr(op.COPY, mir.Def(dst.Reg), mir.Use(mi.Reg(0)))
	}
	return mi
}

func (t *Table) emitUnlisted(q *mir.Request) *mir.Instr {
	n := len(t.pending)
	mi := q.Emit()
	t.pending = t.pending[:n]
	return mi
}
