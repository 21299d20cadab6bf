package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// A region is entered only at its entry and left only to its exit, which is not part of it. No region is just a
// sequence of smaller ones, so every loop is a region, and a region has no loop but the one that its entry may head.
type region struct {
	entry, exit *ir.Block
	parent      *region
	// items are its blocks and inner regions, each before those that it leads to.
	items []item
	// flows are the blocks that were added to it, in the order in which they became necessary.
	flows []*flowBlock
}

// item is a block, or an inner region with its entry.
type item struct {
	block *ir.Block
	inner *region
}

type regionFinder struct {
	*ir.Shape
	// frontiers lists, for each block, where its dominance ends.
	frontiers [][]int
}

// findRegions gives the tree of regions. Its root has no exit, and holds what lies in no other.
func findRegions(shape *ir.Shape) *region {
	finder := regionFinder{Shape: shape, frontiers: make([][]int, len(shape.Blocks))}
	above := shape.Dominators.Parent
	for n, preds := range shape.Preds {
		for _, at := range preds {
			for ; at != above[n] && !endsWith(finder.frontiers[at], n); at = above[at] {
				finder.frontiers[at] = append(finder.frontiers[at], n)
			}
		}
	}
	exits, root := finder.exits(), &region{}
	home := make([]*region, len(shape.Blocks))
	for _, n := range shape.Order() {
		b, r := shape.Blocks[n], root
		if above[n] >= 0 {
			r = home[above[n]]
		}
		for r.exit == b {
			r = r.parent
		}
		for _, exit := range slices.Backward(exits[n]) {
			inner := &region{entry: b, exit: shape.Blocks[exit], parent: r}
			r.items = append(r.items, item{block: b, inner: inner})
			r = inner
		}
		r.items = append(r.items, item{block: b})
		home[n] = r
	}
	return root
}

func endsWith(list []int, n int) bool { return len(list) > 0 && list[len(list)-1] == n }

// exits lists, for each block, the exits of the regions that it is the entry of, from the smallest on.
func (f regionFinder) exits() [][]int {
	after, count := f.Reverse().Dominators(), len(f.Blocks)
	exits := make([][]int, count)
	// reach is the end of the longest sequence of regions that starts at a block.
	reach := make([]int, count)
	for n := range reach {
		reach[n] = n
	}
	for _, entry := range slices.Backward(f.Order()) {
		for exit := after.Parent[entry]; exit >= 0 && exit < count; exit = after.Parent[reach[exit]] {
			if f.isRegion(entry, exit) {
				reach[entry] = reach[exit]
				if !slices.Equal(f.Succs[entry], []int{exit}) {
					exits[entry] = append(exits[entry], exit)
				}
			}
			if !f.Dominators.Dominates(entry, exit) {
				break
			}
		}
	}
	return exits
}

func (f regionFinder) isRegion(entry, exit int) bool {
	dominates := f.Dominators.Dominates
	inside := func(n int) bool { return dominates(entry, n) && (!dominates(entry, exit) || !dominates(exit, n)) }
	leaks := func(n int) bool { return n != entry && n != exit && slices.ContainsFunc(f.Preds[n], inside) }
	reenters := func(n int) bool { return n != entry && inside(n) }
	// All back edges of a loop meet in one latch.
	splitsLoop := slices.ContainsFunc(f.Preds[entry], inside) &&
		slices.ContainsFunc(f.Preds[entry], func(n int) bool { return dominates(entry, n) && !inside(n) })
	return !splitsLoop && !slices.ContainsFunc(f.frontiers[entry], leaks) &&
		(!dominates(entry, exit) || !slices.ContainsFunc(f.frontiers[exit], reenters))
}
