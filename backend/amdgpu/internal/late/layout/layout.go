package layout

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
)

// place lays the blocks out so that each is followed by its likeliest successor that waits for no other block.
func place(f *fn.Func) {
	shortcuts := straightenSkips(f)
	graph, _ := f.Graph()
	cycles, rest := graph.Cycles(), slices.Clone(f.Blocks[1:])
	order := f.Blocks[:1]
	// rest begins with a block that is not placed; those behind it may be.
	placed := make([]bool, f.BlockLimit())
	placed[order[0].Number] = true
	ready := func(b *mir.Block) bool {
		loop := cycles.Of(b.Number)
		return !placed[b.Number] && !slices.ContainsFunc(b.Preds, func(pred *mir.Block) bool {
			return !placed[pred.Number] && (loop == nil || loop.Header != b.Number || !loop.Contains(pred.Number))
		})
	}
	for len(rest) > 0 {
		last := order[len(order)-1]
		// A loop stays in one piece.
		loop := cycles.Of(last.Number)
		for loop != nil && !slices.ContainsFunc(loop.Blocks, func(n int) bool { return !placed[n] }) {
			loop = loop.Parent
		}
		fits := func(b *mir.Block) bool { return ready(b) && (loop == nil || loop.Contains(b.Number)) }
		var next *mir.Block
		best := mir.Probability(0)
		for i, succ := range last.Succs {
			if p := min(last.SuccProb(i), mir.Certain) + 1; p > best && fits(succ) {
				next, best = succ, p
			}
		}
		if shortcut := shortcuts[last]; shortcut != nil && !placed[shortcut.Number] {
			next = shortcut
		} else if next == nil {
			next = rest[max(slices.IndexFunc(rest, fits), 0)]
		}
		order = append(order, next)
		placed[next.Number] = true
		for len(rest) > 0 && placed[rest[0].Number] {
			rest = rest[1:]
		}
	}
	f.Blocks = order
	rotateLoops(f)
}

// joinOf gives the tiny block that b either jumps to or reaches by a detour, or nil.
func joinOf(b *mir.Block, after *flow.Dominators) *mir.Block {
	for i, join := range b.Succs {
		if len(b.Succs) != 2 || join == b || !after.Dominates(join.Number, b.Number) || b.SuccProb(i) < mir.Certain/2 ||
			len(join.Succs) == 1 || slices.Contains(join.Succs, join) {
			continue
		}
		if isTiny(join) && !slices.ContainsFunc(join.Preds, func(pred *mir.Block) bool {
			return pred != b && len(pred.Succs) > 1
		}) {
			return join
		}
	}
	return nil
}

// likelier is the chance above which an edge is worth copying a block for.
var likelier = mir.Chance(51, 100)

// straightenSkips finds skips that follow one another, as those of an if and its else do, or that are likely and lead
// to a return. Each detour gets its own copy of the block where it ends. It gives the blocks that are then to follow
// the skipping ones directly.
func straightenSkips(f *fn.Func) map[*mir.Block]*mir.Block {
	graph, _ := f.Graph()
	after, cycles := graph.Reverse().Dominators(), graph.Cycles()
	shortcuts := map[*mir.Block]*mir.Block{}
	for _, b := range f.Blocks {
		if join := joinOf(b, after); join != nil && cycles.Of(b.Number) == nil {
			if second := joinOf(join, after); second != nil {
				shortcuts[b], shortcuts[join] = join, second
			} else if len(join.Succs) == 0 && b.SuccProb(slices.Index(b.Succs, join)) > likelier {
				shortcuts[b] = join
			}
		}
	}
	for _, b := range f.Blocks {
		join := shortcuts[b]
		if join == nil {
			continue
		}
		for _, detour := range slices.Clone(join.Preds) {
			if detour != b && onlyJumps(detour) {
				appendCopy(f, detour)
			}
		}
	}
	return shortcuts
}
