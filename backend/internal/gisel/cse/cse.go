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

// Table indexes the instructions of a function by what they compute. It is a mir.Observer, and must hear of every
// change: install it as the function's observer, or forward to it from the one that is.
type Table struct {
	// Builder builds through the table. It starts without a place.
	Builder mir.Builder

	scope Scope
	// byHash may hold instructions that were erased or edited since; a lookup checks what it finds.
	byHash *index
	// pending are the instructions that have appeared or changed since the last lookup.
	pending []*mir.Instr
}

type index struct {
	hashed.Table[struct{}, *mir.Instr]
}

func (x *index) at(h hashed.Sum) **mir.Instr { return x.At(h, struct{}{}) }

func (x *index) get(h hashed.Sum) *mir.Instr { return x.Get(h, struct{}{}) }

// New indexes the instructions that f has now.
func New(f *mir.Function, scope Scope) *Table {
	t := &Table{scope: scope, byHash: mir.Kept[index](f), pending: mir.Scratch[*mir.Instr](f, 32)[:0]}
	t.Builder = mir.Builder{F: f, Folder: t}
	for mi := range f.Instrs() {
		t.Created(mi)
	}
	t.byHash.Reset(len(t.pending))
	slices.Reverse(t.pending) // of several equal ones, the first serves
	t.flush()
	return t
}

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
	if t.reuses(mi.Op) {
		if h := hashInstr(mi); t.byHash.get(h) == mi {
			*t.byHash.at(h) = nil
		}
	}
}

// Changed implements mir.Observer.
func (t *Table) Changed(mi *mir.Instr) {
	// The merges and unmerges of a long vector are announced once for each element.
	const long, recent = 64, 4
	if mi.Len() > long && slices.Contains(t.pending[max(len(t.pending)-recent, 0):], mi) {
		return
	}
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
		h = h.Add(uint64(srcs[i].Reg())).Add(uint64(srcs[i].Imm))
	}
	return h
}

func hashInstr(mi *mir.Instr) hashed.Sum {
	h, defs := hashHead(mi.Block(), mi.Op, mi.Flags), mi.NumDefs()
	for i := range defs {
		h = hashResult(h, mi.Func().RegInfo(mi.Reg(i)))
	}
	return hashInputs(h, mi.Operands()[defs:])
}

func (t *Table) flush() {
	for _, mi := range slices.Backward(t.pending) {
		if mi.Block() == nil || !t.reuses(mi.Op) {
			continue
		}
		h := hashInstr(mi)
		if old := t.byHash.at(h); *old == nil || (*old).Block() == nil || hashInstr(*old) != h {
			*old = mi
		}
	}
	t.pending = t.pending[:0]
}

func answers(mi *mir.Instr, b *mir.Builder, code op.Code, dsts []mir.Dst, srcs []mir.Operand) bool {
	if mi == nil || mi.Block() != b.Block || mi.Op != code || mi.Flags != b.Flags || mi.Len() != len(dsts)+len(srcs) {
		return false
	}
	for i, d := range dsts {
		if b.F.RegInfo(mi.Reg(i)) != b.F.DstInfo(d) {
			return false
		}
	}
	for i := range srcs {
		if !mi.Operand(len(dsts) + i).Equal(&srcs[i]) {
			return false
		}
	}
	return true
}

func isInto(d mir.Dst) bool {
	_, ok := mir.Existing(d)
	return ok
}

// Fold implements mir.Folder.
func (t *Table) Fold(b *mir.Builder, code op.Code, dsts []mir.Dst, srcs []mir.Operand) *mir.Instr {
	if len(dsts) == 1 {
		if folded := t.foldConstants(b, code, dsts[0], srcs); folded != nil {
			return folded
		}
	}
	if !t.reuses(code) {
		return b.Emit(code, dsts, srcs)
	}
	// Several results that must land in given registers would take a copy each, which is no gain.
	if len(dsts) > 1 && slices.ContainsFunc(dsts, isInto) {
		return t.emitUnlisted(b, code, dsts, srcs)
	}
	t.flush()
	head := hashHead(b.Block, code, b.Flags)
	for _, d := range dsts {
		head = hashResult(head, b.F.DstInfo(d))
	}
	h := hashInputs(head, srcs)
	mi := t.byHash.get(h)
	if !answers(mi, b, code, dsts, srcs) {
		mi = t.emitUnlisted(b, code, dsts, srcs)
		*t.byHash.at(h) = mi
		return mi
	}
	switch {
	case mi == b.Before:
		if t.Builder.Before == mi {
			t.Builder.Before = mi.Next()
		}
		b.Before = mi.Next()
	case b.Before != nil && !mi.Precedes(b.Before):
		mi.MoveTo(b.Block, b.Before)
	}
	if isInto(dsts[0]) {
		return mir.At(b.Block, b.Before).Emit(op.COPY, dsts, []mir.Operand{mir.Use(mi.Reg(0))})
	}
	return mi
}

func (t *Table) emitUnlisted(b *mir.Builder, code op.Code, dsts []mir.Dst, srcs []mir.Operand) *mir.Instr {
	n := len(t.pending)
	mi := b.Emit(code, dsts, srcs)
	t.pending = t.pending[:n]
	return mi
}
