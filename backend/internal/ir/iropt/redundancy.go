// Package iropt holds the target-independent passes over LLVM IR that run before translation.
package iropt

import (
	"fmt"
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/ir"
)

// RemoveDead deletes the instructions that nothing with an effect depends on.
func RemoveDead(f *ir.Function, e Effects) {
	live := ir.NewTable[bool](f)
	todo := make([]*ir.Instr, 0, 32)
	for _, b := range f.Blocks {
		for _, in := range slices.Backward(b.Instrs) {
			if live.Get(in) || e.IsRemovable(in) {
				continue
			}
			live.Set(in, true)
			for todo = append(todo, in); len(todo) > 0; {
				user := todo[len(todo)-1]
				todo = todo[:len(todo)-1]
				for _, arg := range user.Args {
					if def, ok := arg.(*ir.Instr); ok && !live.Get(def) {
						live.Set(def, true)
						todo = append(todo, def)
					}
				}
			}
		}
	}
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool { return !live.Get(in) })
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
	ty, elem *ir.Type
	// args and block are numbers from eliminator.number, and indices from eliminator.indices.
	args     [4]int32
	op, pred int16
	indices  int32
	// block is set for a convergent call; epoch for a load, and tells the stretches between writes apart.
	block int32
	epoch int32
}

func (e *expression) hash() hashed.Sum {
	pair := func(x, y int32) uint64 { return uint64(x)<<32 | uint64(y) }
	return hashed.Sum(0).Add(pair(e.args[0], e.args[1])).Add(pair(e.args[2], e.args[3])).
		Add(pair(int32(e.op), e.epoch)).Add(pair(e.indices, e.block))
}

// available is a value that an expression is known to have from a block on.
type available struct {
	value ir.Value
	from  *ir.Block
	// older is the expression's entry before this one, or zero.
	older int32
}

// history is what has been computed so far.
type history struct {
	// seen gives the newest of each expression's entries, which count from one.
	seen    hashed.Table[expression, int32]
	entries []available
}

var spareHistories = sync.Pool{New: func() any { return new(history) }}

type eliminator struct {
	Effects
	*history
	shape         *ir.Shape
	numbers       *ir.Table[int32]
	numbered      int32
	indices       map[string]int32
	epoch, epochs int32
}

// EliminateCommon simplifies instructions, and replaces each that an earlier, dominating one has computed or stored.
func EliminateCommon(f *ir.Function, e Effects) {
	RemoveDead(f, e)
	c := &eliminator{Effects: e, history: spareHistories.Get().(*history), shape: f.Shape()}
	defer spareHistories.Put(c.history)
	c.numbers = ir.NewTable[int32](f)
	c.seen.Reset(f.Size())
	c.entries = append(slices.Grow(c.entries[:0], f.Size()), available{})
	replaced, finalEpochs, changed := ir.NewTable[ir.Value](f), make([]int32, len(f.Blocks)), false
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
				if with := replaced.Get(arg); with != nil {
					in.Args[i] = with
				} else if callsNothing(arg) {
					in.Args[i] = f.Module.Poison(arg.Type())
				}
			}
			if with := c.equivalent(in); with != nil {
				replaced.Set(in, with)
				changed = true
			}
		}
		finalEpochs[n] = c.epoch
	}
	if changed {
		f.ReplaceAll(replaced)
	}
	RemoveDead(f, e)
}

func (c *eliminator) number(v ir.Value) int32 {
	n := c.numbers.At(v)
	if *n == 0 {
		c.numbered++
		*n = c.numbered
	}
	return *n
}

func (c *eliminator) numberIndices(indices []int) int32 {
	text := fmt.Sprint(indices)
	if c.indices == nil {
		c.indices = map[string]int32{}
	}
	if c.indices[text] == 0 {
		c.indices[text] = int32(len(c.indices) + 1)
	}
	return c.indices[text]
}

func (c *eliminator) remember(key expression, entry available) {
	*c.seen.At(key.hash(), key) = int32(len(c.entries))
	c.entries = append(c.entries, entry)
}

func (c *eliminator) forgetMemory() {
	c.epochs++
	c.epoch = c.epochs
}

// callsNothing reports whether a value is the result of calling null or undef.
func callsNothing(v ir.Value) bool {
	call, _ := v.(*ir.Instr)
	if call == nil || call.Op != ir.OpCall {
		return false
	}
	c, constant := call.Callee().(*ir.Const)
	return constant && (c.IsUndef() || c.IsZero())
}

// equivalent gives a value that can stand for in, or else remembers what in computes or stores.
func (c *eliminator) equivalent(in *ir.Instr) ir.Value {
	if c.MayWrite(in) {
		c.forgetMemory()
		if in.Op == ir.OpStore && !isOrdered(in) {
			key := expression{op: int16(ir.OpLoad), ty: in.Args[0].Type(), epoch: c.epoch}
			key.args[0] = c.number(in.Args[1])
			c.remember(key, available{value: in.Args[0], from: in.Block})
		}
		return nil
	}
	if !c.IsRemovable(in) || in.Op == ir.OpCall && c.MayRead(in) {
		return nil
	}
	if simpler := simplify(in.Block.Func.Module, in); simpler != nil {
		return simpler
	}
	key := expression{op: int16(in.Op), pred: int16(in.Pred), ty: in.Ty, elem: in.Elem}
	switch {
	case len(in.Args) > len(key.args) || in.Op == ir.OpPhi || in.Op == ir.OpAlloca:
		return nil
	case in.Op == ir.OpLoad && in.Metadata.Get("invariant.load") == nil:
		key.epoch = c.epoch
	case in.Op == ir.OpCall && c.Call(in).Convergent:
		key.block = c.number(in.Block)
	case in.Indices != nil:
		key.indices = c.numberIndices(in.Indices)
	}
	for i, arg := range in.Args {
		key.args[i] = c.number(arg)
	}
	earlier := c.find(key, in.Block)
	if swapped := key; earlier == nil && commutes(in.Op) {
		swapped.args[0], swapped.args[1] = key.args[1], key.args[0]
		earlier = c.find(swapped, in.Block)
	}
	if earlier == nil {
		c.remember(key, available{value: in, from: in.Block, older: c.seen.Get(key.hash(), key)})
	} else if twin, ok := earlier.(*ir.Instr); ok && twin.Op == in.Op {
		twin.Flags &= in.Flags | ir.Volatile
		if twin.Op != ir.OpLoad {
			twin.Metadata = twin.Metadata.SharedWith(in.Metadata)
		}
	}
	return earlier
}

func (c *eliminator) find(key expression, at *ir.Block) ir.Value {
	n := c.seen.Get(key.hash(), key)
	for n != 0 && !c.shape.Dominates(c.entries[n].from, at) {
		n = c.entries[n].older
		*c.seen.At(key.hash(), key) = n
	}
	return c.entries[n].value
}

func commutes(op ir.Opcode) bool {
	return identities[op].commutes || op == ir.OpFAdd || op == ir.OpFMul
}
