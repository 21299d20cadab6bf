package regalloc

import (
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
	places := ruler(mir.Scratch[int32](f, int(x.Last()/live.Step)+1))[:1]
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
func (a *allocator) size(iv live.Interval) (size int) {
	all := iv[0]
	if len(iv) > 1 {
		all = a.segments[:0]
		for lane, segments := range iv {
			if lane == 0 || !slices.Equal(segments, iv[lane-1]) {
				all = append(all, segments...)
			}
		}
		slices.SortFunc(all, func(a, b live.Segment) int { return int(a.Start - b.Start) })
		a.segments = all
	}
	var reached live.Point
	for _, s := range all {
		if s.End > reached {
			size += a.ruler.at(s.End) - a.ruler.at(max(s.Start, reached))
			reached = s.End
		}
	}
	return size
}

// A turn is a candidate's priority above the complement of its number. The greatest comes first.
type turn uint64

// A queue is in rising order.
type queue []turn

func (q *queue) push(t turn) {
	i, _ := slices.BinarySearch(*q, t)
	*q = slices.Insert(*q, i, t)
}

// pop gives the number of the next candidate.
func (q *queue) pop() int32 {
	next := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return ^int32(next)
}

func (a *allocator) fillQueue() {
	a.queue = mir.Scratch[turn](a.f, len(a.all))
	for i := range a.all {
		a.queue[len(a.all)-1-i] = a.turnOf(&a.all[i])
	}
	slices.Sort(a.queue)
}

func (a *allocator) turnOf(c *candidate) turn {
	const widthShift, globalBit, hintedBit, alwaysGlobal = 24, 1 << 29, 1 << 30, 16
	const rankOfHalves = 2
	size, words := a.size(c.interval), a.f.Class(c.reg).Bits/32
	rank := words - 1
	if words == 0 {
		rank = rankOfHalves
	}
	var priority int
	if a.x.IsLocal(c.interval) && words < alwaysGlobal && size/placeSize <= 2*len(c.order) {
		start, _ := c.interval.Bounds()
		priority = int(a.x.Last()-start) / live.Step
	} else {
		priority = min(size, 1<<widthShift-1) | globalBit
	}
	priority |= rank << widthShift
	if a.preferred(c) != target.NoReg {
		priority |= hintedBit
	}
	return turn(priority)<<32 | turn(^uint32(c.number))
}
