package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Divergent finds the values and branches that may differ between lanes, as package uniformity does for MIR.
// kind gives target.NeverUniform, target.AlwaysUniform or zero for a parameter or an instruction.
func Divergent(f *ir.Function, kind func(ir.Value) target.Flags) *ir.Table[bool] {
	divergent := ir.NewTable[bool](f)
	numbers := f.BlockNumbers()
	var todo []ir.Value
	mark := func(v ir.Value) {
		if !divergent.Get(v) && kind(v) != target.AlwaysUniform {
			divergent.Set(v, true)
			todo = append(todo, v)
		}
	}
	for _, p := range f.Params {
		if kind(p) == target.NeverUniform {
			mark(p)
		}
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if kind(in) == target.NeverUniform {
				mark(in)
			}
		}
	}
	if len(todo) == 0 {
		return divergent
	}
	uses := f.Uses()
	var branches *flow.Divergence
	for len(todo) > 0 {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, use := range uses.Of(v) {
			mark(use.User)
		}
		branch, ok := v.(*ir.Instr)
		if !ok || !branch.Op.IsTerminator() || len(branch.Blocks) < 2 {
			continue
		}
		if branches == nil {
			branches = flow.NewDivergence(f.Graph().Cycles())
		}
		effects := branches.Of(numbers[branch.Block])
		for _, join := range effects.Joins {
			for _, phi := range f.Blocks[join].Phis() {
				if phi.SoleInput() == nil {
					mark(phi)
				}
			}
		}
		for i, cycle := range slices.Concat(effects.Left, effects.Tangled) {
			for _, n := range cycle.Blocks {
				for _, in := range f.Blocks[n].Instrs {
					for _, use := range uses.Of(in) {
						if i >= len(effects.Left) || !cycle.Contains(numbers[use.User.Block]) {
							mark(use.User)
						}
					}
				}
			}
		}
	}
	return divergent
}
