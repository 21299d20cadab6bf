package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// widenCounter gives the width of an index to a counter that only indexes and ends the loop, where its constant bounds
// show that it cannot wrap. It reports whether it did:
//
//	%i = phi i32 [0], [%next]                  %i = phi i64 [0], [%next]
//	getelementptr i8, %p, sext %i       =>     getelementptr i8, %p, %i
//	icmp ult %next, 100                        icmp ult (trunc %next), 100
func (r *reducer) widenCounter() bool {
	branch := r.latch.Terminator()
	if len(r.counters) != 1 || branch.Op != ir.OpBr || len(branch.Args) == 0 ||
		r.Number(branch.Blocks[0]) != r.loop.Header {
		return false
	}
	counter, test := r.counters[0], ir.Operation(branch.Args[0])
	next := counter.Incoming(r.latch).(*ir.Instr)
	if test == nil || test.Op != ir.OpICmp || test.Pred != ir.ICmpULT || test.Args[0] != next ||
		len(r.uses.Of(next)) != 2 {
		return false
	}
	isSmall := func(v ir.Value) bool {
		c, _ := v.(*ir.Const)
		return c != nil && c.Kind == ir.ConstInt && c.Bits < 1<<(counter.Ty.Bits-2)
	}
	start, step := counter.Incoming(r.before.Block), r.increment(counter)
	extensions := slices.DeleteFunc(slices.Clone(r.uses.Of(counter)), func(use ir.Use) bool { return use.User == next })
	if !isSmall(start) || !isSmall(step) || !isSmall(test.Args[1]) || len(extensions) == 0 ||
		slices.ContainsFunc(extensions, func(use ir.Use) bool {
			return use.User.Op != ir.OpSExt && use.User.Op != ir.OpZExt || use.User.Ty != ir.I64
		}) {
		return false
	}
	widened := func(v ir.Value) ir.Value { return r.before.Int(ir.I64, v.(*ir.Const).Int64()) }
	b, wide := ir.Before(test), counter.Block.NewPhi(ir.I64)
	wideNext := b.With(ir.NUW|ir.NSW).Binary(ir.OpAdd, wide, widened(step))
	wide.AddIncoming(widened(start), r.before.Block)
	wide.AddIncoming(wideNext, r.latch)
	test.Args[0] = b.Cast(ir.OpTrunc, counter.Ty, wideNext)
	for _, use := range extensions {
		r.uses.Replace(use.User, wide)
	}
	return true
}
