package layout

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// All functions here need the jump at the end of each block written out, also where it leads to the next one.

const (
	// tiny is the most instructions that are copied to save a jump; a jump is added to save more.
	tiny = 2
	// maxRivals bounds the blocks that are compared with one another.
	maxRivals = 32
)

// body gives the last instruction of a block that is not its jump, or nil.
func body(b *mir.Block) *mir.Instr {
	if last := b.Last(); last != nil && last.Op == isa.S_BRANCH {
		return last.Prev()
	}
	return b.Last()
}

// isTiny reports whether a block is worth copying, and may be copied.
func isTiny(b *mir.Block) bool {
	size := 0
	for mi := range b.Instrs() {
		if !mi.Is(target.Meta) && mi.Op != isa.S_BRANCH {
			size++
		}
		if size > tiny || mi.Is(target.Convergent) || mi.Op == isa.SI_RETURN_TO_EPILOG {
			return false
		}
	}
	return true
}

// appendCopy replaces the jump from a block to its only successor with a copy of that.
func appendCopy(f *fn.Func, b *mir.Block) {
	tail := b.Succs[0]
	b.Last().Erase()
	b.RemoveSucc(tail)
	for mi := range tail.Instrs() {
		clone := f.Clone(mi)
		clone.Flags = mi.Flags
		b.Insert(clone, nil)
	}
	for i, succ := range tail.Succs {
		b.AddSucc(succ, tail.SuccProb(i))
	}
}

// copyReturns replaces each jump to a tiny block that ends the function with a copy of it.
func copyReturns(f *fn.Func) {
	for _, end := range slices.Clone(f.Blocks[1:]) {
		if len(end.Succs) > 0 || end.Last() == nil || !end.Last().Is(target.Barrier) || !isTiny(end) {
			continue
		}
		for _, pred := range slices.Clone(end.Preds) {
			if onlyJumps(pred) && pred.LayoutNext() != end {
				appendCopy(f, pred)
			}
		}
		if len(end.Preds) == 0 {
			f.RemoveBlock(end)
		}
	}
}

func onlyJumps(b *mir.Block) bool {
	return len(b.Succs) == 1 && b.FirstTerminator() != nil && b.FirstTerminator().Op == isa.S_BRANCH
}

// mergeTails keeps one copy of the instructions with which several blocks end on their way to the same place.
func mergeTails(f *fn.Func) (changed bool) {
	ends := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *mir.Block) bool { return len(b.Succs) > 0 })
	changed = mergeAmong(f, ends, nil)
	for _, b := range slices.Clone(f.Blocks) {
		if len(b.Preds) > 1 {
			unfit := func(pred *mir.Block) bool { return pred == b || !onlyJumps(pred) }
			changed = mergeAmong(f, slices.DeleteFunc(slices.Clone(b.Preds), unfit), b) || changed
		}
	}
	return changed
}

// mergeAmong merges the tails of blocks that all lead to next, or return if that is nil.
func mergeAmong(f *fn.Func, rivals []*mir.Block, next *mir.Block) (changed bool) {
	rivals = rivals[:min(len(rivals), maxRivals)]
	for i := 0; i < len(rivals); i++ {
		for j := i + 1; j < len(rivals); j++ {
			kept, other := commonTail(rivals[i], rivals[j])
			if kept.length == 0 {
				continue
			}
			if other.rank(kept, next) > kept.rank(other, next) {
				kept, other = other, kept
			}
			// Without the gain of a jump, it takes more instructions to pay for one.
			saved := kept.length
			if next != nil {
				saved++
			}
			if kept.rank(other, next) >= fallsOn || saved > tiny {
				rivals[i], changed = share(f, kept, other), true
				rivals = slices.Delete(rivals, j, j+1)
				j--
			}
		}
	}
	return changed
}

// A tail is the end of a block, without its jump.
type tail struct {
	block  *mir.Block
	first  *mir.Instr
	length int
}

// How well a tail serves as the copy that stays.
const (
	anyTail = iota
	wholeBlock
	fallsOn
	fallenInto
)

func (t tail) isWhole() bool { return t.first.Prev() == nil && t.block != t.block.Func().Blocks[0] }

func (t tail) rank(other tail, next *mir.Block) int {
	switch {
	case t.isWhole() && other.block.LayoutNext() == t.block:
		return fallenInto
	case next != nil && t.block.LayoutNext() == next:
		return fallsOn
	case t.isWhole():
		return wholeBlock
	}
	return anyTail
}

func commonTail(a, b *mir.Block) (x, y tail) {
	x.block, y.block = a, b
	length := 0
	for p, q := body(a), body(b); p != nil && q != nil && isSame(p, q); p, q = p.Prev(), q.Prev() {
		if !p.Is(target.Meta) {
			length++
		}
		if !p.Has(mir.Bundled) {
			x.first, y.first, x.length, y.length = p, q, length, length
		}
	}
	return x, y
}

func isSame(a, b *mir.Instr) bool {
	return a.Op == b.Op && a.Op != op.INLINEASM && a.Has(mir.Bundled) == b.Has(mir.Bundled) &&
		(len(a.Mem) == 0) == (len(b.Mem) == 0) &&
		slices.EqualFunc(a.Operands(), b.Operands(), func(x, y mir.Operand) bool { return x.Equal(&y) })
}

// share lets one block jump to the other's tail, and gives the block that this then is.
func share(f *fn.Func, kept, dropped tail) *mir.Block {
	shared := kept.block
	if !kept.isWhole() {
		shared = f.SplitBefore(kept.first)
		f.EmitAt(kept.block, nil, isa.S_BRANCH, mir.Label(shared))
	}
	for mi, twin := kept.first, dropped.first; twin != nil; mi = mi.Next() {
		mi.Flags &= twin.Flags
		mi.Mem = slices.Concat(mi.Mem, twin.Mem)
		for i := range mi.Len() {
			mi.Operand(i).Flags &^= (mir.Undef | mir.Dead) &^ twin.Operand(i).Flags
		}
		gone := twin
		twin = twin.Next()
		gone.Erase()
	}
	for _, succ := range slices.Clone(dropped.block.Succs) {
		dropped.block.RemoveSucc(succ)
	}
	dropped.block.AddSucc(shared, mir.Certain)
	f.EmitAt(dropped.block, nil, isa.S_BRANCH, mir.Label(shared))
	return shared
}
