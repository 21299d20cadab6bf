// Package execmask turns divergent control flow and whole-quad mode into writes of the exec mask.
package execmask

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

var controlOps = []op.Code{isa.SI_IF, isa.SI_ELSE, isa.SI_IF_BREAK, isa.SI_LOOP, isa.SI_END_CF, isa.SI_WATERFALL_LOOP}

// ControlFlow turns divergent branches into changes of the exec mask, with a jump for when no lane is left.
func ControlFlow(f *fn.Func) {
	if !f.MayHave(controlOps...) {
		return
	}
	var controls []*mir.Instr
	kills := false
	for mi := range f.Instrs() {
		kills = kills || IsKill(mi)
		if slices.Contains(controlOps, mi.Op) {
			controls = append(controls, mi)
		}
	}
	ops := f.M.LaneMask()
	exec, setExec := mir.Use(ops.Exec), mir.Def(ops.Exec)
	temporary := func() mir.Reg { return f.NewRegIn(f.M.BoolClass()) }
	jump := func(mi *mir.Instr, code op.Code) {
		at := mi.Next()
		for at != nil && at.Op != isa.S_BRANCH {
			at = at.Next()
		}
		f.EmitAt(mi.Block(), at, code, *mi.Operand(mi.NumExplicit() - 1))
	}
	hasElse, needless := findElses(f, controls, kills), make([]bool, len(controls))
	for i, mi := range controls {
		f.LookAheadIn(controls, i, 1)
		if mi.Op == isa.SI_END_CF && f.Options.OptLevel > 0 && !kills {
			outer := ifThatEndsNext(f, mi)
			needless[i] = outer != nil && !hasElse[outer]
		}
	}
	for i, mi := range controls {
		f.LookAheadIn(controls, i, 1)
		switch mi.Op {
		case isa.SI_IF:
			// Without an else, the end of the branch may as well restore all lanes, unless some may have died.
			saved, taken := mi.Reg(0), temporary()
			if hasElse[mi] {
				saved = temporary()
			}
			f.Emit(mi, ops.Mov, mir.Def(saved), exec).Add(setExec.With(mir.Implicit))
			f.Emit(mi, ops.And, mir.Def(taken), mir.Use(saved), fn.Source(mi.Operand(1)))
			if saved != mi.Reg(0) {
				f.Emit(mi, ops.Xor, *mi.Operand(0), mir.Use(taken), mir.Use(saved))
			}
			f.Emit(mi, ops.MovTerm, setExec, mir.Use(taken))
			jump(mi, isa.S_CBRANCH_EXECZ)
		case isa.SI_ELSE:
			top, saved := entryPoint(mi, mi.Reg(1)), mi.Reg(0)
			for between := top; between != mi; between = between.Next() {
				if between.Writes(isa.EXEC) {
					mir.Refuse(between)
				}
			}
			if f.Optimizes() {
				f.Emit(top, ops.OrSaveExec, mir.Def(saved), fn.Source(mi.Operand(1)))
			} else { // llc then allows for a change of the mask in between
				first := temporary()
				f.Emit(top, ops.OrSaveExec, mir.Def(first), fn.Source(mi.Operand(1)))
				f.Emit(mi, ops.And, mir.Def(saved), exec, mir.Use(first))
			}
			f.Emit(mi, ops.XorTerm, setExec, exec, mir.Use(saved))
			jump(mi, isa.S_CBRANCH_EXECZ)
		case isa.SI_IF_BREAK:
			leaving := fn.Source(mi.Operand(1))
			// A vector compare has already cleared the bits of inactive lanes.
			def := f.Def(leaving.Reg())
			if !f.HasOneDef(leaving.Reg()) || def.Block() != mi.Block() || !f.I(def).Has(isa.VALU) {
				active := temporary()
				f.Emit(mi, ops.And, mir.Def(active), exec, leaving)
				leaving = mir.Use(active)
			}
			f.Emit(mi, ops.Or, *mi.Operand(0), leaving, fn.Source(mi.Operand(2)))
		case isa.SI_LOOP:
			f.Emit(mi, ops.AndN2Term, setExec, exec, fn.Source(mi.Operand(0)))
			jump(mi, isa.S_CBRANCH_EXECNZ)
		case isa.SI_END_CF:
			if !needless[i] {
				f.Emit(entryPoint(mi, mi.Reg(0)), ops.Or, setExec, exec, fn.Source(mi.Operand(0)))
			}
		case isa.SI_WATERFALL_LOOP:
			jump(mi, isa.S_CBRANCH_EXECNZ)
		}
		mi.Erase()
	}
}

// findElses finds the ifs that must keep the lanes which skip them apart from the others. The end of any other restores
// all lanes. llc also counts those that stand behind their end in the layout.
func findElses(f *fn.Func, controls []*mir.Instr, kills bool) map[*mir.Instr]bool {
	hasElse, ended := map[*mir.Instr]bool{}, mir.Scratch[bool](f.Function, f.NumRegs())
	for i, mi := range controls {
		f.LookAheadIn(controls, i, 1)
		switch {
		case mi.Op == isa.SI_END_CF && mi.Reg(0).IsVirtual():
			ended[mi.Reg(0).Index()] = true
		case mi.Op == isa.SI_IF && f.HasUses(mi.Reg(0)):
			end := f.OnlyUse(mi.Reg(0))
			if ended[mi.Reg(0).Index()] || end == nil || end.Parent().Op != isa.SI_END_CF ||
				kills && killsBetween(mi.Block(), end.Parent().Block()) {
				hasElse[mi] = true
			}
		}
	}
	return hasElse
}

// ifThatEndsNext gives the "if" whose end follows that of an inner branch with nothing between them that depends on the
// lanes, or nil.
func ifThatEndsNext(f *fn.Func, end *mir.Instr) *mir.Instr {
	ignoresLanes := func(mi *mir.Instr) bool {
		scalar := f.I(mi).Has(isa.SALU) && !mi.Is(target.Call) || mi.Op == op.COPY && f.IsSGPR(mi.Reg(0))
		return mi == end || mi.Op == op.IMPLICIT_DEF || mi.Op == isa.S_BRANCH ||
			scalar && mi.IsPure() && !mi.Reads(isa.EXEC)
	}
	b, mi := end.Block(), entryPoint(end, end.Reg(0))
	for range f.Blocks {
		for mi != nil && ignoresLanes(mi) {
			mi = mi.Next()
		}
		if mi != nil || len(b.Succs) != 1 {
			break
		}
		b = b.Succs[0]
		mi = b.First()
	}
	if mi == nil || mi.Op != isa.SI_END_CF || !f.HasOneUse(mi.Reg(0)) {
		return nil
	}
	return f.DefBy(isa.SI_IF, mi.Reg(0))
}

// entryPoint gives the earliest place in mi's block at which the mask r can be restored.
func entryPoint(mi *mir.Instr, r mir.Reg) *mir.Instr {
	for mi.Prev() != nil && !mi.Prev().Writes(r) && !mi.Prev().Writes(isa.EXEC) {
		mi = mi.Prev()
	}
	return mi
}
