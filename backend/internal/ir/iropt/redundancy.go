// Package iropt holds the target-independent passes over LLVM IR that run before translation.
package iropt

import (
	"fmt"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// RemoveDead deletes the instructions that nothing with an effect depends on.
func RemoveDead(f *ir.Function, e Effects) {
	live := map[*ir.Instr]bool{}
	todo := slices.DeleteFunc(f.Instrs(), e.IsRemovable)
	for len(todo) > 0 {
		in := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if live[in] {
			continue
		}
		live[in] = true
		for _, arg := range in.Args {
			if def, ok := arg.(*ir.Instr); ok {
				todo = append(todo, def)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool { return !live[in] })
	}
}

// RemoveUnreachable deletes the blocks that the entry does not lead to.
func RemoveUnreachable(f *ir.Function) {
	if len(f.Blocks) == 1 {
		return
	}
	dominators, numbers := f.Graph().Dominators(), f.BlockNumbers()
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool {
		if dominators.Reachable(numbers[b]) {
			return false
		}
		for _, to := range b.Succs() {
			for _, phi := range to.Phis() {
				phi.RemoveIncoming(b)
			}
		}
		return true
	})
}

// expression is what an instruction computes, as a key.
type expression struct {
	op       ir.Opcode
	pred     ir.Predicate
	ty, elem *ir.Type
	args     [4]ir.Value
	indices  string
	// block is set for a call, which may be convergent; epoch for a load, and counts the writes before it.
	block *ir.Block
	epoch int
}

// EliminateCommon simplifies instructions, and replaces each that an earlier, dominating one has computed already.
func EliminateCommon(f *ir.Function, e Effects) {
	RemoveDead(f, e)
	graph := f.Graph()
	dominators, numbers := graph.Dominators(), f.BlockNumbers()
	seen := map[expression][]*ir.Instr{}
	replaced := map[ir.Value]ir.Value{}
	epoch := 0
	for _, n := range graph.ReversePostOrder() {
		epoch++
		for _, in := range f.Blocks[n].Instrs {
			for i, arg := range in.Args {
				if with := replaced[arg]; with != nil {
					in.Args[i] = with
				}
			}
			if !e.IsRemovable(in) || in.Op == ir.OpCall && e.MayRead(in) {
				epoch++
				continue
			}
			if simpler := simplify(f.Module, in); simpler != nil {
				replaced[in] = simpler
				continue
			}
			key, ok := expressionOf(in, epoch)
			i := slices.IndexFunc(seen[key], func(earlier *ir.Instr) bool {
				return dominators.Dominates(numbers[earlier.Block], n)
			})
			if ok && i >= 0 {
				seen[key][i].Flags &= in.Flags
				replaced[in] = seen[key][i]
			} else if ok {
				seen[key] = append(seen[key], in)
			}
		}
	}
	f.Replace(replaced)
	RemoveDead(f, e)
}

func expressionOf(in *ir.Instr, epoch int) (expression, bool) {
	e := expression{op: in.Op, pred: in.Pred, ty: in.Ty, elem: in.Elem}
	copy(e.args[:], in.Args)
	switch {
	case in.Op == ir.OpLoad:
		e.epoch = epoch
	case in.Op == ir.OpCall:
		e.block = in.Block
	case in.Indices != nil:
		e.indices = fmt.Sprint(in.Indices)
	}
	return e, len(in.Args) <= len(e.args) && in.Op != ir.OpPhi && in.Op != ir.OpAlloca && len(in.Metadata) == 0
}
