// Package iropt holds the target-independent passes over LLVM IR that run before translation.
package iropt

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/ir"
)

// RemoveDead deletes the instructions that nothing with an effect depends on.
func RemoveDead(f *ir.Function, e Effects) {
	// Going backwards, most instructions are reached after all their users. Only the others are visited twice.
	type state uint8
	const (
		unseen state = iota
		live
		passedOver
	)
	states, dead := ir.NewTable[state](f), 0
	todo := make([]*ir.Instr, 0, 16)
	for n := len(f.Blocks) - 1; n >= 0; n-- {
		for _, in := range slices.Backward(f.Blocks[n].Instrs) {
			if states.Of(in) != live && e.IsRemovable(in) {
				states.Put(in, passedOver)
				dead++
				continue
			}
			for todo = append(todo, in); len(todo) > 0; {
				user := todo[len(todo)-1]
				todo = todo[:len(todo)-1]
				for _, arg := range user.Args {
					if def, ok := arg.(*ir.Instr); ok {
						if states.Of(def) == passedOver {
							todo = append(todo, def)
							dead--
						}
						states.Put(def, live)
					}
				}
			}
		}
	}
	if dead == 0 {
		return
	}
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool { return states.Of(in) == passedOver })
	}
}

// RemoveUnreachable deletes the blocks that the entry does not lead to.
func RemoveUnreachable(f *ir.Function) {
	if len(f.Blocks) == 1 {
		return
	}
	outline := f.Outline()
	if len(outline.Order()) == len(f.Blocks) {
		return
	}
	dominators := outline.Dominators()
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool {
		if dominators.Reachable(outline.Number(b)) {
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
	// args are numbers from [ir.Function.Number]; those of an operation that commutes are sorted.
	args     [4]int32
	op, pred int16
	// detail is the block of a convergent call, the epoch of a load, or a number from eliminator.numberIndices.
	detail int32
}

func (e *expression) hash() hashed.Sum {
	pair := func(x, y int32) uint64 { return uint64(x)<<32 | uint64(uint32(y)) }
	return hashed.Sum(0).Add(pair(e.args[0], e.args[1])).Add(pair(e.args[2], e.args[3])).
		Add(pair(e.detail, int32(e.op)))
}

// history has, for each expression, the last instruction that computed it or stored its value.
type history = hashed.Table[expression, *ir.Instr]

var spareHistories = sync.Pool{New: func() any { return new(history) }}

type eliminator struct {
	Effects
	f    *ir.Function
	seen *history
	// shape is nil for a function of one block, and replaced until something is.
	shape    *ir.Shape
	replaced *ir.Table[ir.Value]
	indices  map[string]int32
	// An epoch is a stretch between two writes.
	epoch, epochs int32
}

// EliminateCommon simplifies instructions, and replaces each that an earlier, dominating one has computed or stored.
func EliminateCommon(f *ir.Function, e Effects) {
	RemoveDead(f, e)
	c := &eliminator{Effects: e, f: f, seen: spareHistories.Get().(*history)}
	defer spareHistories.Put(c.seen)
	c.seen.Reset(f.Size())
	if len(f.Blocks) == 1 {
		c.forgetMemory()
		c.block(f.Blocks[0])
	} else {
		c.blocks()
	}
	if c.replaced != nil {
		f.ReplaceAll(c.replaced)
		RemoveDead(f, e)
	}
}

func (c *eliminator) blocks() {
	c.shape = c.f.Shape()
	// In this order a value that is not available in one block is in none that follows.
	order, finalEpochs := c.shape.ReversePostOrder(), make([]int32, len(c.f.Blocks))
	slices.SortFunc(order, func(a, b int) int { return c.shape.Dominators.Rank(a) - c.shape.Dominators.Rank(b) })
	for _, n := range order {
		if preds := c.shape.Preds[n]; len(preds) == 1 {
			c.epoch = finalEpochs[preds[0]]
		} else {
			c.forgetMemory()
		}
		c.block(c.f.Blocks[n])
		finalEpochs[n] = c.epoch
	}
}

func (c *eliminator) block(b *ir.Block) {
	for _, in := range b.Instrs {
		for i, arg := range in.Args {
			switch def, ok := arg.(*ir.Instr); {
			case !ok:
			case c.replaced != nil && c.replaced.Of(def) != nil:
				in.Args[i] = c.replaced.Of(def)
			case callsNothing(def):
				in.Args[i] = c.f.Module.Poison(def.Ty)
			}
		}
		if with := c.equivalent(in); with != nil {
			if c.replaced == nil {
				c.replaced = ir.NewTable[ir.Value](c.f)
			}
			c.replaced.Put(in, with)
		}
	}
}

// numberIndices tells lists of indices apart.
func (c *eliminator) numberIndices(indices []int) int32 {
	if len(indices) == 1 && indices[0] < math.MaxInt32 {
		return int32(indices[0] + 1)
	}
	text := make([]byte, 0, 64)
	for _, index := range indices {
		text = binary.AppendVarint(text, int64(index))
	}
	number, known := c.indices[string(text)]
	if !known {
		if c.indices == nil {
			c.indices = map[string]int32{}
		}
		number = int32(-1 - len(c.indices))
		c.indices[string(text)] = number
	}
	return number
}

func (c *eliminator) forgetMemory() {
	c.epochs++
	c.epoch = c.epochs
}

// callsNothing reports whether in is a call of null or undef.
func callsNothing(in *ir.Instr) bool {
	if in.Op != ir.OpCall {
		return false
	}
	c, constant := in.Callee().(*ir.Const)
	return constant && (c.IsUndef() || c.IsZero())
}

// equivalent gives a value that can stand for in, or else remembers what in computes or stores.
func (c *eliminator) equivalent(in *ir.Instr) ir.Value {
	if !in.Op.In(computing) && !c.isRepeatable(in) {
		return nil
	}
	if simpler := simplify(c.f.Module, in); simpler != nil {
		return simpler
	}
	key := expression{op: int16(in.Op), pred: int16(in.Pred), ty: in.Ty, elem: in.Elem}
	switch {
	case len(in.Args) > len(key.args) || in.Op == ir.OpPhi || in.Op == ir.OpAlloca:
		return nil
	case in.Op == ir.OpLoad && in.Metadata.Get("invariant.load") == nil:
		key.detail = c.epoch
	case in.Op == ir.OpCall && c.Call(in).Convergent:
		key.detail = c.f.Number(in.Block)
	case in.Indices != nil:
		key.detail = c.numberIndices(in.Indices)
	}
	for i, arg := range in.Args {
		key.args[i] = c.f.Number(arg)
	}
	if in.Op.In(commuting) && key.args[0] > key.args[1] {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	last := c.seen.At(key.hash(), key)
	if *last == nil || (*last).Block != in.Block && !c.shape.Dominates((*last).Block, in.Block) {
		*last = in
		return nil
	}
	var earlier ir.Value = *last
	if (*last).Op == ir.OpStore {
		earlier = (*last).Args[0]
	}
	if twin, ok := earlier.(*ir.Instr); ok && twin.Op == in.Op {
		twin.Flags &= in.Flags | ir.Volatile
		if twin.Op != ir.OpLoad && len(twin.Metadata) > 0 {
			twin.Metadata = twin.Metadata.SharedWith(in.Metadata)
		}
	}
	return earlier
}

// isRepeatable reports whether in gives the same again within an epoch. If it writes, that ends the epoch.
func (c *eliminator) isRepeatable(in *ir.Instr) bool {
	if !c.MayWrite(in) {
		return c.IsRemovable(in) && (in.Op != ir.OpCall || !c.MayRead(in))
	}
	c.forgetMemory()
	if in.Op == ir.OpStore && !isOrdered(in) {
		key := expression{op: int16(ir.OpLoad), ty: in.Args[0].Type(), detail: c.epoch}
		key.args[0] = c.f.Number(in.Args[1])
		*c.seen.At(key.hash(), key) = in
	}
	return false
}
