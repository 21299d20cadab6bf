package sched

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
)

// lives answers where virtual registers are live. Scheduling changes nothing about that at the ends of a region.
type lives struct {
	*live.Index
	f *fn.Func
	// known gives, for each virtual register, one more than its place in intervals, or zero.
	known     []int32
	intervals []live.Interval
	// ends lists the last points of the regions, in order, and liveOut the lanes that are live at each.
	ends    []live.Point
	liveOut []demand
}

func newLives(f *fn.Func, all []region) *lives {
	l := mir.Kept[lives](f.Function)
	l.Index, l.f = live.Number(f.Function), f
	l.known, l.intervals = resize(l.known, f.NumRegs()), l.intervals[:0]
	clear(l.known)
	l.ends = l.ends[:0]
	for _, r := range all {
		l.ends = append(l.ends, l.lastPoint(r))
	}
	slices.Sort(l.ends)
	l.liveOut = resize(l.liveOut, len(all)+1)
	clear(l.liveOut)
	for r := range f.Regs() {
		if f.DefOperand(r) != nil && !l.isConfined(r) {
			l.countAtEnds(r)
		}
	}
	for i := range all {
		for file, n := range l.liveOut[i] {
			l.liveOut[i+1][file] += n
		}
	}
	return l
}

// isConfined reports whether a register is live at no end of a region, and holds something wherever it is read. Most
// are, and need no interval.
func (l *lives) isConfined(r mir.Reg) bool {
	const never = live.Point(math.MaxInt32)
	f, block := l.f.Function, l.f.Def(r).Block()
	firstDef, firstWhole, firstUse := never, never, never
	var lastDef, last live.Point
	var written, read uint32
	lanes := live.NumLanes(f, r)
	for o := range f.Mentions(r) {
		if o.Parent().Block() != block {
			return false
		}
		at := live.At(o.Parent())
		last = max(last, at)
		switch {
		case !o.IsDef():
			firstUse, read = min(firstUse, at), read|live.Lanes(f, o.Sub, lanes)
			continue
		case o.Unread() != 0 || live.KeepsRest(f, o):
			return false
		case o.Sub == 0:
			firstWhole = min(firstWhole, at)
		}
		firstDef, lastDef = min(firstDef, at), max(lastDef, at)
		written |= live.Lanes(f, o.Sub, lanes)
	}
	if firstUse <= firstWhole && (firstUse <= lastDef || read&^written != 0) {
		return false
	}
	next := l.regionFrom(firstDef)
	return next == len(l.ends) || last <= l.ends[next]
}

// countAtEnds adds to liveOut the changes that a register makes from one region to the next.
func (l *lives) countAtEnds(r mir.Reg) {
	interval, file := l.interval(r), fileOf(l.f, r)
	for lane := 0; lane < len(interval); lane += live.LanesIn(l.f.Function, 32) {
		segments := interval[lane]
		for i, s := range segments {
			// A long life has a segment for each block, and only its gaps change a count.
			if i == 0 || segments[i-1].End != s.Start {
				l.liveOut[l.regionFrom(s.Start)][file]++
			}
			if i == len(segments)-1 || segments[i+1].Start != s.End {
				l.liveOut[l.regionFrom(s.End)][file]--
			}
		}
	}
}

// interval gives that of a virtual register, which is empty if nothing writes it.
func (l *lives) interval(r mir.Reg) live.Interval {
	if l.known[r.Index()] == 0 {
		var interval live.Interval
		if l.f.DefOperand(r) != nil {
			interval = l.Of(r)
		}
		l.intervals = append(l.intervals, interval)
		l.known[r.Index()] = int32(len(l.intervals))
	}
	return l.intervals[l.known[r.Index()]-1]
}

// spreads reports whether a virtual register is not confined, as long as no interval of one that is has been asked for.
func (l *lives) spreads(r mir.Reg) bool { return l.known[r.Index()] != 0 || l.f.DefOperand(r) == nil }

func (l *lives) lastPoint(r region) live.Point {
	if r.end != nil {
		return live.Before(r.end)
	}
	return l.End(r.block) - 1
}

// regionFrom gives the place in ends of the first region that does not end before p.
func (l *lives) regionFrom(p live.Point) int {
	i, _ := slices.BinarySearch(l.ends, p)
	return i
}
