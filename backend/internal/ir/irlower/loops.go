package irlower

import (
	"github.com/litrun/litrun/backend/internal/ir"
)

// repeat builds a loop before an instruction, in which an offset runs up from start in steps until it reaches end.
// The distance must be a multiple of the step, and may be zero unless it is known.
func repeat(before *ir.Instr, start, end ir.Value, step int, body func(b *ir.Builder, offset ir.Value)) {
	if start == end {
		return
	}
	head := before.Block
	exit := head.Func.SplitBefore(before, "loop.exit")
	loop, b := head.Func.NewBlock("loop", exit), ir.AtEnd(head)
	_, knownStart := start.(*ir.Const)
	if _, knownEnd := end.(*ir.Const); knownStart && knownEnd {
		b.Branch(nil, loop)
	} else {
		b.Branch(b.Compare(ir.ICmpNE, start, end), loop, exit)
	}
	b = ir.AtEnd(loop)
	offset := loop.NewPhi(end.Type())
	body(b, offset)
	next := b.BinaryInt(ir.OpAdd, offset, int64(step))
	offset.AddIncoming(start, head)
	offset.AddIncoming(next, loop)
	b.Branch(b.Compare(ir.ICmpULT, next, end), loop, exit)
}

// Either builds a branch before an instruction, lets each side be built before an instruction of its own, and gives the
// phi of what they give, or nil if that is nil.
func Either(before *ir.Instr, condition ir.Value, yes, no func(end *ir.Instr) ir.Value) ir.Value {
	head := before.Block
	join := head.Func.SplitBefore(before, "join")
	sides := []*ir.Block{head.Func.NewBlock("then", join), head.Func.NewBlock("else", join)}
	ir.AtEnd(head).Branch(condition, sides...)
	var phi *ir.Instr
	for i, build := range []func(*ir.Instr) ir.Value{yes, no} {
		ir.AtEnd(sides[i]).Branch(nil, join)
		end := sides[i].Terminator()
		if v := build(end); v != nil {
			if phi == nil {
				phi = join.NewPhi(v.Type())
			}
			phi.AddIncoming(v, end.Block)
		}
	}
	if phi == nil {
		return nil
	}
	return phi
}
