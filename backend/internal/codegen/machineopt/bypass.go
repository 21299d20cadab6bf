package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// BypassJumps lets branches skip the blocks that hold nothing but a jump to a far one.
func BypassJumps(f *mir.Function, rules Rules) {
	for _, b := range slices.Clone(f.Blocks[1:]) {
		if onlyJumps(b) && b.Succs[0] != b.LayoutNext() {
			bypass(b, rules)
		}
	}
}

func onlyJumps(b *mir.Block) bool {
	return len(b.Succs) == 1 && b.Succs[0] != b && b.First() != nil && b.First() == b.Last() &&
		b.First().Is(target.Branch)
}

// bypass leads the edges into a block that only jumps to its successor, and removes it if none is left.
func bypass(b *mir.Block, rules Rules) {
	to := b.Succs[0]
	for _, pred := range slices.Clone(b.Preds) {
		if !rules.CanSplitEdges(pred) || slices.Contains(pred.Succs, to) {
			continue
		}
		rules.Redirect(pred, b, to)
		for phi := to.First(); phi != nil && phi.Op == op.PHI; phi = phi.Next() {
			phi.Add(*phi.Operand(inputFrom(phi, b)), mir.Label(pred))
		}
	}
	if len(b.Preds) > 0 {
		return
	}
	for phi := to.First(); phi != nil && phi.Op == op.PHI; phi = phi.Next() {
		// The last input takes the place.
		i, last := inputFrom(phi, b), phi.Len()-2
		phi.Operand(i).Set(*phi.Operand(last))
		phi.Operand(i + 1).Set(*phi.Operand(last + 1))
		phi.Truncate(last)
	}
	b.Func().RemoveBlock(b)
}

func inputFrom(phi *mir.Instr, b *mir.Block) int {
	return slices.IndexFunc(phi.Operands(), func(o mir.Operand) bool {
		return o.Kind == mir.KindBlock && o.Block() == b
	}) - 1
}
