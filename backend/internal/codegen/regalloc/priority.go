package regalloc

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// llc measures a life on the numbering that it made before coalescing, in which each copy that has gone and each
// instruction that has been scheduled elsewhere still has its old place. So the same code, read from a file, may get
// other registers (observed with llc 21.1.8 and -start-before=greedy).

// placeSize is the distance between two places. The points of an instruction are the first four of its place.
const placeSize = 16

// forgetVacancies starts the count of vacated places.
func forgetVacancies(f *mir.Function) {
	for _, b := range f.Blocks {
		b.Vacated = 0
		for mi := range b.Instrs() {
			mi.Vacated = 0
		}
	}
}

// A ruler gives the place of each instruction, by its position.
type ruler []int32

func newRuler(f *mir.Function, x *live.Index) ruler {
	places := make(ruler, 1, x.Last()/live.Step+1)
	var place int32
	for _, b := range f.Blocks {
		for mi := range b.Instrs() {
			place += mi.Vacated + 1
			places = append(places, place)
		}
		place += b.Vacated + 1
		places = append(places, place)
	}
	return places
}

func (r ruler) at(p live.Point) int { return int(r[p/live.Step])*placeSize + int(p%live.Step) }

// size measures the stretches over which any lane is live.
func (r ruler) size(iv live.Interval) (size int) {
	all := iv[0]
	if len(iv) > 1 {
		all = slices.Concat(iv...)
		slices.SortFunc(all, func(a, b live.Segment) int { return cmp.Compare(a.Start, b.Start) })
	}
	var reached live.Point
	for _, s := range all {
		if s.End > reached {
			size += r.at(s.End) - r.at(max(s.Start, reached))
			reached = s.End
		}
	}
	return size
}

func (a *allocator) enqueue(c *candidate) {
	const widthShift, globalBit, hintedBit, alwaysGlobal = 24, 1 << 29, 1 << 30, 16
	const rankOfHalves = 2
	size, words := a.ruler.size(c.interval), a.f.Class(c.reg).Bits/32
	rank := words - 1
	if words == 0 {
		rank = rankOfHalves
	}
	if a.x.IsLocal(c.interval) && words < alwaysGlobal && size/placeSize <= 2*len(c.order) {
		start, _ := c.interval.Bounds()
		c.priority = int(a.x.Last()-start) / live.Step
	} else {
		c.priority = min(size, 1<<widthShift-1) | globalBit
	}
	c.priority |= rank << widthShift
	if a.preferred(c) != target.NoReg {
		c.priority |= hintedBit
	}
	heap.Push(&a.queue, c)
}
