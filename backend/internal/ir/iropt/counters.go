package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// countAtTop lets a counter start one step early and count at the top of each round, if the end of a round needs its
// value from before the step. The old and the new value are then never live together.
func (r *reducer) countAtTop(phi *ir.Instr, uses *ir.Uses) {
	next, entry := phi.Incoming(r.latch).(*ir.Instr), slices.Index(phi.Blocks, r.before.Block)
	start, _ := phi.Args[entry].(*ir.Const)
	step, _ := r.increment(phi).(*ir.Const)
	if start == nil || step == nil || start.Kind != ir.ConstInt || step.Kind != ir.ConstInt || len(uses.Of(next)) != 1 {
		return
	}
	readers := slices.DeleteFunc(slices.Clone(uses.Of(phi)), func(use ir.Use) bool { return use.User == next })
	outside := func(use ir.Use) bool { return !r.loop.Contains(r.Number(use.User.Block)) }
	onlyEnds := len(readers) == 1 && readers[0].User.Op == ir.OpICmp && readers[0].User.Block == r.latch &&
		slices.Contains(r.latch.Terminator().Args, ir.Value(readers[0].User))
	if !onlyEnds && !slices.ContainsFunc(readers, outside) {
		return
	}
	phi.Args[entry] = r.before.FromInt(phi.Ty, start.Int().Sub(step.Int()))
	next.Flags = 0
	next.Remove()
	at := ir.AfterPhis(phi.Block)
	if onlyEnds {
		at = ir.Before(readers[0].User)
	} else if i := slices.IndexFunc(phi.Block.Instrs, func(in *ir.Instr) bool {
		return in.Op != ir.OpPhi && slices.Contains(in.Args, ir.Value(phi))
	}); i >= 0 {
		at = ir.Before(phi.Block.Instrs[i])
	}
	at.Add(next)
	for _, use := range readers {
		use.User.Args[use.Index] = next
	}
}
