package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Sink moves instructions into the one branch that reads their results. It never moves one into or out of a loop:
// lanes may leave a loop in different rounds.
func Sink(f *mir.Function, rules Rules) {
	if len(f.Blocks) == 1 {
		return
	}
	graph, blocks := f.Graph()
	dominators := graph.Dominators()
	after := graph.Reverse().Dominators()
	cycles := graph.Cycles()
	written := live.Written(f)
	for _, b := range f.ReversePostOrder() {
		if len(b.Succs) < 2 {
			continue
		}
		sawStore := false
		for mi := range b.Backward() {
			sawStore = sawStore || mi.Is(target.MayStore|target.Call) || mi.Is(target.MayLoad) && mi.HasOrderedMemory()
			if mi.Op == op.COPY && mergeCopy(f, mi) {
				continue
			}
			load := mi.Is(target.MayLoad) && mi.IsPure() && !sawStore
			if !isMovable(mi, rules) && !load || mi.Is(target.Convergent) || mi.NumDefs() == 0 ||
				mi.Op == op.REG_SEQUENCE ||
				mi.Op == op.INSERT_SUBREG || isBound(mi, rules, &written) {
				continue
			}
			n := commonUser(mi, dominators)
			// It moves one step down the dominator tree, and goes on from there if that block branches too.
			for n >= 0 && dominators.Parent[n] != b.Number {
				n = dominators.Parent[n]
			}
			if n < 0 || cycles.Of(n) != cycles.Of(b.Number) || len(blocks[n].LiveIns) > 0 ||
				after.Dominates(n, b.Number) && isReadIn(mi, blocks[n]) ||
				!isMovable(mi, rules) && !slices.Equal(blocks[n].Preds, []*mir.Block{b}) {
				continue
			}
			at := blocks[n].FirstNonPhi()
			for at != nil && rules.IsBlockProlog(at) && !at.Reads(mi.Reg(0)) {
				at = at.Next()
			}
			if !slices.ContainsFunc(slices.Collect(blocks[n].Instrs()), func(other *mir.Instr) bool {
				return at != nil && !other.Precedes(at) && rules.IsBlockProlog(other)
			}) {
				mi.MoveTo(blocks[n], at)
			}
		}
	}
}

func isReadIn(mi *mir.Instr, b *mir.Block) bool {
	return slices.ContainsFunc(mi.Func().Users(mi.Reg(0)), func(user *mir.Instr) bool {
		return user.Block() == b && user.Op != op.PHI
	})
}

// mergeCopy removes a copy that is the only reader of a computed value.
func mergeCopy(f *mir.Function, mi *mir.Instr) bool {
	to, from := mi.Reg(0), mi.Reg(1)
	if !to.IsVirtual() || !from.IsVirtual() || f.Class(to) != f.Class(from) || !f.HasOneUse(from) ||
		f.DefBy(op.COPY, from) != nil {
		return false
	}
	mi.Erase()
	f.ReplaceReg(to, from)
	return true
}

// commonUser gives the last block that is passed on the way to every reader of mi, or -1.
func commonUser(mi *mir.Instr, dominators *flow.Dominators) int {
	common := -1
	for i := range mi.NumDefs() {
		for o := range mi.Func().Uses(mi.Reg(i)) {
			at := o.Parent().Block()
			if o.Parent().Op == op.PHI {
				at = o.Parent().Operand(o.Index() + 1).Block()
			}
			if common < 0 {
				common = at.Number
			} else if common = dominators.Common(common, at.Number); common < 0 {
				return -1
			}
		}
	}
	return common
}
