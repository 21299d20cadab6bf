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
	// block is set for a convergent call; epoch for a load, and tells the stretches between writes apart.
	block *ir.Block
	epoch int
}

// available is a value that an expression is known to have from a block on.
type available struct {
	value ir.Value
	from  *ir.Block
}

type eliminator struct {
	Effects
	shape         *ir.Shape
	seen          map[expression][]available
	epoch, epochs int
}

// EliminateCommon simplifies instructions, and replaces each that an earlier, dominating one has computed or stored.
func EliminateCommon(f *ir.Function, e Effects) {
	RemoveDead(f, e)
	c := &eliminator{Effects: e, shape: f.Shape(), seen: map[expression][]available{}}
	replaced, finalEpochs := map[ir.Value]ir.Value{}, make([]int, len(f.Blocks))
	// In this order a value that is not available in one block is in none that follows.
	order := c.shape.ReversePostOrder()
	slices.SortFunc(order, func(a, b int) int { return c.shape.Dominators.Rank(a) - c.shape.Dominators.Rank(b) })
	for _, n := range order {
		if preds := c.shape.Preds[n]; len(preds) == 1 {
			c.epoch = finalEpochs[preds[0]]
		} else {
			c.forgetMemory()
		}
		for _, in := range f.Blocks[n].Instrs {
			for i, arg := range in.Args {
				if with := replaced[arg]; with != nil {
					in.Args[i] = with
				}
			}
			if with := c.equivalent(in); with != nil {
				replaced[in] = with
			}
		}
		finalEpochs[n] = c.epoch
	}
	f.Replace(replaced)
	RemoveDead(f, e)
}

func (c *eliminator) forgetMemory() {
	c.epochs++
	c.epoch = c.epochs
}

// equivalent gives a value that can stand for in, or else remembers what in computes or stores.
func (c *eliminator) equivalent(in *ir.Instr) ir.Value {
	if c.MayWrite(in) {
		c.forgetMemory()
		if in.Op == ir.OpStore && !isOrdered(in) {
			key := expression{op: ir.OpLoad, ty: in.Args[0].Type(), args: [4]ir.Value{in.Args[1]}, epoch: c.epoch}
			c.seen[key] = []available{{value: in.Args[0], from: in.Block}}
		}
		return nil
	}
	if !c.IsRemovable(in) || in.Op == ir.OpCall && c.MayRead(in) {
		return nil
	}
	if simpler := simplify(in.Block.Func.Module, in); simpler != nil {
		return simpler
	}
	key := expression{op: in.Op, pred: in.Pred, ty: in.Ty, elem: in.Elem}
	copy(key.args[:], in.Args)
	switch {
	case len(in.Args) > len(key.args) || in.Op == ir.OpPhi || in.Op == ir.OpAlloca:
		return nil
	case in.Op == ir.OpLoad && in.Metadata.Get("invariant.load") == nil:
		key.epoch = c.epoch
	case in.Op == ir.OpCall && c.Call(in).Convergent:
		key.block = in.Block
	case in.Indices != nil:
		key.indices = fmt.Sprint(in.Indices)
	}
	earlier := c.find(key, in.Block)
	if swapped := key; earlier == nil && commutes(in.Op) {
		swapped.args[0], swapped.args[1] = key.args[1], key.args[0]
		earlier = c.find(swapped, in.Block)
	}
	if earlier == nil {
		c.seen[key] = append(c.seen[key], available{value: in, from: in.Block})
	} else if twin, ok := earlier.(*ir.Instr); ok && twin.Op == in.Op {
		twin.Flags &= in.Flags | ir.Volatile
		if twin.Op != ir.OpLoad {
			twin.Metadata = twin.Metadata.SharedWith(in.Metadata)
		}
	}
	return earlier
}

func (c *eliminator) find(key expression, at *ir.Block) ir.Value {
	list := c.seen[key]
	for len(list) > 0 && !c.shape.Dominates(list[len(list)-1].from, at) {
		list = list[:len(list)-1]
		c.seen[key] = list
	}
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1].value
}

func commutes(op ir.Opcode) bool {
	return identities[op].commutes || op == ir.OpFAdd || op == ir.OpFMul
}
