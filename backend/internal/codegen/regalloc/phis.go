package regalloc

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// PhiRules say where the copies that replace a phi may go.
type PhiRules struct {
	// IsProlog reports whether an instruction must stay at the top of its block.
	IsProlog func(*mir.Instr) bool
	// TerminatorCopy copies a value that a terminator has written.
	TerminatorCopy op.Code
}

// EliminatePhis gives each phi a register that the predecessors write, and that its own block copies on entry.
func EliminatePhis(f *mir.Function, rules PhiRules) {
	for _, b := range f.Blocks {
		body := b.FirstNonPhi()
		for body != nil && rules.IsProlog(body) {
			body = body.Next()
		}
		for phi := b.First(); phi != nil && phi.Op == op.PHI; phi = b.First() {
			result := phi.Reg(0)
			incoming := f.NewRegIn(f.Class(result))
			at := b.FirstNonPhi()
			for at != body && !at.Reads(result) {
				at = at.Next()
			}
			phi.Erase()
			for i := phi.Len() - 2; i > 0; i -= 2 {
				from, pred := phi.Operand(i), phi.Operand(i+1).Block()
				if from.Is(mir.Undef) || f.DefBy(op.IMPLICIT_DEF, from.Reg()) != nil {
					mir.At(pred, pred.FirstTerminator()).Instr(op.IMPLICIT_DEF, mir.Def(incoming))
					continue
				}
				code, before := op.COPY, pred.FirstTerminator()
				if def := f.Def(from.Reg()); def != nil && def.Block() == pred && def.Is(target.Terminator) {
					code, before = rules.TerminatorCopy, def.Next()
				}
				mir.At(pred, before).Instr(code, mir.Def(incoming), source(from))
			}
			mir.At(b, at).Instr(op.COPY, mir.Def(result), mir.Use(incoming))
		}
	}
}
