package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
)

// maxSinkRounds bounds how far a chain of instructions in different blocks follows its last one.
const maxSinkRounds = 8

// Sink moves instructions towards the only blocks that need them.
func Sink(f *ir.Function, e Effects) {
	if len(f.Blocks) == 1 {
		return
	}
	s := &sinker{Effects: e, shape: f.Shape(), uses: f.Uses()}
	for range maxSinkRounds {
		changed := false
		for _, b := range f.Blocks {
			changed = len(b.Succs()) > 0 && s.block(b) || changed
		}
		if !changed {
			return
		}
	}
}

type sinker struct {
	Effects
	shape *ir.Shape
	uses  *ir.Uses
	// writes are those of the current block that lie behind the current instruction.
	writes []Access
}

func (s *sinker) block(b *ir.Block) bool {
	s.writes = s.writes[:0]
	var arrivals map[*ir.Block][]*ir.Instr
	for _, in := range slices.Backward(b.Instrs) {
		switch {
		case s.MayWrite(in):
			s.writes = append(s.writes, Access{Instr: in})
		case in.Op == ir.OpLoad || s.IsMovable(in):
			to := s.target(in)
			if to == nil || in.Op == ir.OpLoad && s.Clobbered(&Access{Instr: in}, s.writes) {
				continue
			}
			if arrivals == nil {
				arrivals = map[*ir.Block][]*ir.Instr{}
			}
			in.Block = to
			arrivals[to] = append(arrivals[to], in)
		}
	}
	if arrivals == nil {
		return false
	}
	b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool { return in.Block != b })
	for to, instrs := range arrivals {
		slices.Reverse(instrs)
		to.Insert(len(to.Phis()), instrs...)
	}
	return true
}

// target gives the last block before all users of in to which it may move, or nil.
func (s *sinker) target(in *ir.Instr) *ir.Block {
	shape := s.shape
	home, n := shape.Number(in.Block), -1
	for _, use := range s.uses.Of(in) {
		if use.Block() == in.Block {
			return nil
		} else if user := shape.Number(use.Block()); n < 0 {
			n = user
		} else {
			n = shape.Dominators.Common(n, user)
		}
	}
	// Other paths might write what a load reads, and a loop would repeat the work.
	stays := in.Op == ir.OpLoad && in.Metadata.Get("invariant.load") == nil
	for ; n >= 0 && n != home; n = shape.Dominators.Parent[n] {
		loop := shape.Cycles.Of(n)
		if slices.Equal(shape.Preds[n], []int{home}) || !stays && (loop == nil || loop == shape.Cycles.Of(home)) {
			return shape.Blocks[n]
		}
	}
	return nil
}

// Hoist moves what a loop computes anew each round, from values that do not change in it, to its preheader.
func Hoist(f *ir.Function, e Effects) {
	if len(f.Blocks) == 1 {
		return
	}
	shape := f.Shape()
	preheaders := map[*flow.Cycle]*ir.Block{}
	for _, loop := range shape.Loops() {
		preheaders[loop] = shape.Preheader(loop)
	}
	for _, n := range shape.Order() {
		b := shape.Blocks[n]
		if shape.Loop(b) == nil {
			continue
		}
		for _, in := range b.Instrs {
			var to *ir.Block
			for loop := shape.Loop(b); loop != nil; loop = loop.Parent {
				if slices.ContainsFunc(in.Args, func(v ir.Value) bool { return shape.Varies(v, loop) }) ||
					preheaders[loop] == nil || !e.IsMovable(in) || mayTrap(in) {
					break
				}
				to = preheaders[loop]
			}
			if to != nil {
				to.Insert(len(to.Instrs)-1, in)
			}
		}
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool { return in.Block != b })
	}
}

func mayTrap(in *ir.Instr) bool {
	if in.Op < ir.OpUDiv || in.Op > ir.OpSRem {
		return false
	}
	c, _ := in.Args[1].(*ir.Const)
	return c == nil || c.Kind != ir.ConstInt || c.IsZero() || c.Int().IsOnes()
}
