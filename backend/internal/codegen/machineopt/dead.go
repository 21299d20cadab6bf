// Package machineopt holds the optimisations of selected code that need no knowledge of a target.
package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func isRead(f *mir.Function, r mir.Reg, except *mir.Instr) bool {
	for o := range f.Uses(r) {
		if !o.Is(mir.Undef) && o.Parent() != except {
			return true
		}
	}
	return false
}

// RemoveDead deletes the instructions whose results nothing reads.
func RemoveDead(f *mir.Function) {
	done := mir.Scratch[bool](f, f.BlockLimit())
	for again := true; again; {
		again = false
		clear(done)
		for _, b := range slices.Backward(f.Blocks) {
			var needed live.Cursor
			for mi := range b.Backward() {
				if !hasReadResult(f, mi) && mi.IsPure() && !writesNeeded(mi, &needed) {
					again = again || len(f.Blocks) > 1 && readsFromBelow(mi, done)
					mi.Erase()
				}
			}
			done[b.Number] = true
		}
	}
}

func hasReadResult(f *mir.Function, mi *mir.Instr) bool {
	operands := mi.Operands()
	for i := range operands {
		if o := &operands[i]; isVirtualDef(o) && isRead(f, o.Reg(), mi) {
			return true
		}
	}
	return false
}

// writesNeeded reports whether mi writes a physical register that is reserved or live.
func writesNeeded(mi *mir.Instr, needed *live.Cursor) bool {
	for i := range mi.Len() {
		if o := mi.Operand(i); o.IsDef() && o.Reg().IsPhysical() {
			if needed.Behind(mi).Touches(o.Reg()) {
				return true
			}
			if reserved := live.Reserved(mi.Func()); reserved.Touches(o.Reg()) {
				return true
			}
		}
	}
	return false
}

// readsFromBelow reports whether an input of mi is written further down, in its own block or in one that is done.
func readsFromBelow(mi *mir.Instr, done []bool) bool {
	for i := range mi.Len() {
		for o := range mi.Func().Mentions(mi.Reg(i)) {
			if !o.IsDef() {
				break
			}
			if def := o.Parent(); done[def.Block().Number] || def.Block() == mi.Block() && mi.Precedes(def) {
				return true
			}
		}
	}
	return false
}

// RemoveUnreachable deletes the blocks that the entry does not lead to, and numbers the others in order.
func RemoveUnreachable(f *mir.Function) {
	for _, b := range unreachable(f) {
		for _, succ := range b.Succs {
			for phi := succ.First(); phi != nil && phi.Op == op.PHI; phi = phi.Next() {
				for i := phi.Len() - 1; i > 0; i -= 2 {
					if phi.Operand(i).Block() == b {
						phi.RemoveOperand(i)
						phi.RemoveOperand(i - 1)
					}
				}
			}
		}
		f.RemoveBlock(b)
	}
	for _, b := range f.Blocks {
		for phi := b.First(); len(b.Preds) == 1 && phi != nil && phi.Op == op.PHI; phi = b.First() {
			to, from := phi.Reg(0), phi.Operand(1)
			if from.Sub == 0 && !from.Is(mir.Undef) && f.Constrain(from.Reg(), f.Class(to)) {
				phi.Erase()
				f.ReplaceReg(to, from.Reg())
			} else {
				mir.At(b, b.FirstNonPhi()).Instr(op.COPY, mir.Def(to), *from)
				phi.Erase()
			}
		}
	}
	f.RenumberBlocks()
}

func unreachable(f *mir.Function) (blocks []*mir.Block) {
	if len(f.Blocks) <= 1 {
		return nil
	}
	graph, _ := f.Graph()
	for _, b := range f.Blocks {
		if len(graph.Order()) < len(f.Blocks) && !graph.Dominators().Reachable(b.Number) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}
