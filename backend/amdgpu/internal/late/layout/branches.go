// Package layout orders blocks and simplifies the branches between them.
package layout

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/execmask"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

var opposites = map[op.Code]op.Code{
	isa.S_CBRANCH_SCC0: isa.S_CBRANCH_SCC1, isa.S_CBRANCH_SCC1: isa.S_CBRANCH_SCC0,
	isa.S_CBRANCH_VCCZ: isa.S_CBRANCH_VCCNZ, isa.S_CBRANCH_VCCNZ: isa.S_CBRANCH_VCCZ,
	isa.S_CBRANCH_EXECZ: isa.S_CBRANCH_EXECNZ, isa.S_CBRANCH_EXECNZ: isa.S_CBRANCH_EXECZ,
}

// FoldBranches is the pass branch-folder. It drops empty blocks, joins those that always follow one another, merges
// equal tails, and lets control fall through.
func FoldBranches(f *fn.Func) {
	withJumps(f, func() {
		joinBlocks(f)
		if mergeTails(f) {
			joinBlocks(f)
			live.UpdateLiveIns(f.Function)
		}
		clearTheWay(f)
	})
}

// PlaceBlocks is the pass block-placement.
func PlaceBlocks(f *fn.Func) {
	withJumps(f, func() {
		place(f)
		copyReturns(f)
		joinBlocks(f)
	})
	alignLoops(f)
}

// withJumps makes a change of the layout, during which no block falls into the next.
func withJumps(f *fn.Func, change func()) {
	if len(f.Blocks) == 1 {
		return
	}
	for _, b := range f.Blocks {
		next, last := b.LayoutNext(), b.Last()
		if slices.Contains(b.Succs, next) && (last == nil || !last.Is(target.Barrier)) {
			f.EmitAt(b, nil, isa.S_BRANCH, mir.Label(next))
		}
	}
	change()
	for _, b := range f.Blocks {
		fallThrough(b)
	}
	f.RenumberBlocks()
}

func joinBlocks(f *fn.Func) {
	for rest := slices.Clone(f.Blocks[1:]); len(rest) > 0; rest = rest[1:] {
		b := rest[0]
		first := b.First()
		if len(b.Preds) == 1 && len(b.Preds[0].Succs) == 1 && b.Preds[0] != b {
			pred := b.Preds[0]
			for pred.Last() != nil && pred.Last().Is(target.Branch) {
				pred.Last().Erase()
			}
			pred.RemoveSucc(b)
			if first != nil {
				pred.TakeTail(first)
			}
			pred.TakeSuccs(b)
			f.RemoveBlock(b)
		} else if isEmpty(b) {
			// From the last, so that no edge is handed on from each block of the chain to the next.
			chain := emptyChain(rest)
			for _, empty := range slices.Backward(chain) {
				bypass(f, empty)
			}
			rest = rest[len(chain)-1:]
		}
	}
}

// isEmpty reports whether a block only jumps to another.
func isEmpty(b *mir.Block) bool {
	return b.First() != nil && b.First().Op == isa.S_BRANCH && b.Succs[0] != b
}

// emptyChain gives the first of some blocks, which is empty, and the empty ones behind it that it leads through. One
// with a single predecessor stands alone, since that may be joined with the next.
func emptyChain(blocks []*mir.Block) []*mir.Block {
	n := 1
	for len(blocks[0].Preds) > 1 && n < len(blocks) && blocks[n-1].Succs[0] == blocks[n] && isEmpty(blocks[n]) {
		n++
	}
	if slices.Contains(blocks[:n], blocks[n-1].Succs[0]) {
		n-- // an endless loop keeps a block
	}
	return blocks[:n]
}

// bypass removes an empty block.
func bypass(f *fn.Func, b *mir.Block) {
	for _, pred := range b.Preds {
		for mi := pred.Last(); mi != nil && mi.Is(target.Branch); mi = mi.Prev() {
			if mi.Operand(0).Block() == b {
				mi.Operand(0).Set(mir.Label(b.Succs[0]))
			}
		}
	}
	b.Succs[0].TakePreds(b)
	f.RemoveBlock(b)
}

// clearTheWay moves a block that only jumps reach and leave to the end, if the one before can then fall through.
func clearTheWay(f *fn.Func) {
	order, moved := slices.Clone(f.Blocks[:1]), []*mir.Block(nil)
	for i := 1; i < len(f.Blocks); i++ {
		b, before := f.Blocks[i], order[len(order)-1]
		if i+1 < len(f.Blocks) && !slices.Contains(before.Succs, b) && slices.Contains(before.Succs, f.Blocks[i+1]) &&
			!slices.Contains(b.Succs, f.Blocks[i+1]) {
			moved = append(moved, b)
		} else {
			order = append(order, b)
		}
	}
	f.Blocks = append(order, moved...)
}

func fallThrough(b *mir.Block) {
	jump := b.Last()
	if jump == nil || jump.Op != isa.S_BRANCH {
		return
	}
	if test := jump.Prev(); test != nil && opposites[test.Op] != op.Invalid {
		taken, other := *test.Operand(0), *jump.Operand(0)
		if taken.Block() == other.Block() {
			test.Erase()
		} else if taken.Block() == b.LayoutNext() {
			test.SetOp(opposites[test.Op])
			test.Operand(0).Set(other)
			jump.Operand(0).Set(taken)
		}
	}
	if jump.Operand(0).Block() == b.LayoutNext() {
		jump.Erase()
	}
}

// Unbundle frees the instructions that were kept together for scheduling.
func Unbundle(f *fn.Func) {
	for mi := range f.Instrs() {
		mi.Flags &^= mir.Bundled
	}
}

// LateBranches adds the exit for a wave with no live lanes, and leads every return to an epilog to the end of the code.
// It runs after the waits are in, as those returns need theirs.
func LateBranches(f *fn.Func) {
	execmask.EndEarly(f)
	if !f.Optimizes() {
		for _, b := range f.Blocks {
			if jump := b.Last(); jump != nil && jump.Op == isa.S_BRANCH && jump.Operand(0).Block() == b.LayoutNext() {
				jump.Erase()
			}
		}
		f.RenumberBlocks()
	}
	var end *mir.Block
	blocks := f.Blocks // without the new one
	for i, b := range blocks {
		if last := b.Last(); last != nil && last.Op == isa.SI_RETURN_TO_EPILOG && i < len(f.Blocks)-1 {
			if end == nil {
				end = f.NewBlock(nil)
			}
			b.AddSucc(end, mir.Certain)
			f.Replace(last, isa.S_BRANCH, mir.Label(end))
		}
	}
	if end != nil {
		f.RenumberBlocks()
	}
}

// LastPeephole removes what has turned out to do nothing, now that the code is in its final order.
func LastPeephole(f *fn.Func) {
	dropSkips(f)
	if !f.MayHave(isa.S_SET_GPR_IDX_ON) {
		return
	}
	var on *mir.Instr // the last instruction that switched indexing on, if its index is unchanged
	for mi := range f.Instrs() {
		switch off := mi.Prev(); {
		case off == nil && mi.Op != isa.S_SET_GPR_IDX_ON,
			on != nil && mi.Op != isa.S_SET_GPR_IDX_ON && (mi.Writes(isa.M0) || mi.Writes(on.Reg(0))):
			on = nil
		case mi.Op != isa.S_SET_GPR_IDX_ON:
		case on != nil && off != nil && off.Op == isa.S_SET_GPR_IDX_OFF && on.Operand(0).Equal(mi.Operand(0)) &&
			on.Imm(1) == mi.Imm(1):
			off.Erase()
			mi.Erase()
		default:
			on = mi
		}
	}
}

// dropSkips removes the jumps over code that is harmless without active lanes and quicker than the jump.
func dropSkips(f *fn.Func) {
	for i, b := range f.Blocks {
		skip := b.Last()
		if skip == nil || skip.Op != isa.S_CBRANCH_EXECZ {
			continue
		}
		to := skip.Operand(0).Block()
		if end := slices.Index(f.Blocks[i:], to); end > 1 && isQuick(f, f.Blocks[i+1:i+end], f.Latency(skip)+1) {
			skip.Erase()
			b.RemoveSucc(to)
		}
	}
}

func isQuick(f *fn.Func, blocks []*mir.Block, cycles int) bool {
	for _, b := range blocks {
		for mi := range b.Instrs() {
			shared := mi.Is(target.SideEffects) && !mi.Writes(isa.EXEC)
			if cycles -= f.Latency(mi); cycles < 0 || f.NeedsLanes(mi) || shared || mi.Is(target.Terminator) {
				return false
			}
		}
	}
	return true
}
