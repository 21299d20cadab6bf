package regalloc

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type tenancy struct {
	live.Segment
	by *candidate
}

// slots says, for each slot, when instructions demand it and when it has been given to a candidate.
type slots struct {
	fixed [live.MaxSlots]live.Range
	taken [live.MaxSlots][]tenancy
	// touched holds the slots that have had either.
	touched live.Set
}

// spareSlots saves a small function from paying for the whole register file.
var spareSlots = sync.Pool{New: func() any { return new(slots) }}

func (s *slots) release() {
	for i := range s.touched.All() {
		clear(s.taken[i])
		s.fixed[i], s.taken[i] = s.fixed[i][:0], s.taken[i][:0]
	}
	spareSlots.Put(s)
}

// clashesWithFixed reports whether c would overlap a use of phys that instructions demand, other than as its copy.
func (a *allocator) clashesWithFixed(c *candidate, phys mir.Reg) bool {
	first, n := a.m.Slots(phys)
	if c.destroyed != nil && c.destroyed.Any(first, n) {
		return true
	}
	for lane, segments := range c.interval {
		fixed := a.fixed[first+lane]
		for _, s := range segments {
			for i := fixed.Find(s.Start); i < len(fixed) && fixed[i].Start < s.End; i++ {
				if !a.copiesBetween(a.x.Instr(max(s.Start, fixed[i].Start)), c.reg, first) {
					return true
				}
			}
		}
	}
	return false
}

func (a *allocator) copiesBetween(mi *mir.Instr, r mir.Reg, first int) bool {
	if mi == nil || mi.Op != op.COPY {
		return false
	}
	for i := range 2 {
		if other := mi.Reg(1 - i); mi.Reg(i) == r && other.IsPhysical() {
			slot, _ := a.m.Slots(other)
			return slot == first+firstLane(mi.Operand(i))
		}
	}
	return false
}

func firstEndingAfter(list []tenancy, p live.Point) int {
	// Most registers are placed from the top down, so the answer is mostly at the end.
	const near = 3
	for i := len(list); i > len(list)-near; i-- {
		if i == 0 || list[i-1].End <= p {
			return i
		}
	}
	return sort.Search(len(list), func(i int) bool { return list[i].End > p })
}

// tenants visits the candidates that are in the way of c at phys, until visit says no, and reports whether none did.
func (a *allocator) tenants(c *candidate, phys mir.Reg, visit func(*candidate) bool) bool {
	first, _ := a.m.Slots(phys)
	for lane, segments := range c.interval {
		list := a.taken[first+lane]
		for _, s := range segments {
			for i := firstEndingAfter(list, s.Start); i < len(list) && list[i].Start < s.End; i++ {
				if !visit(list[i].by) {
					return false
				}
			}
		}
	}
	return true
}

func (a *allocator) isFree(c *candidate, phys mir.Reg) bool {
	return a.tenants(c, phys, func(*candidate) bool { return false }) && !a.clashesWithFixed(c, phys)
}

func (a *allocator) assign(c *candidate, phys mir.Reg) {
	c.phys = phys
	first, _ := a.m.Slots(phys)
	a.touched.Add(first, len(c.interval))
	for lane, segments := range c.interval {
		for _, s := range segments {
			list := &a.taken[first+lane]
			*list = slices.Insert(*list, firstEndingAfter(*list, s.Start), tenancy{s, c})
		}
	}
}

func (a *allocator) unassign(c *candidate) {
	first, n := a.m.Slots(c.phys)
	for slot := first; slot < first+n; slot++ {
		a.taken[slot] = slices.DeleteFunc(a.taken[slot], func(t tenancy) bool { return t.by == c })
	}
	c.phys = target.NoReg
}

// destroyedDuring gives the slots that the calls within an interval do not preserve; nil if it spans none.
func destroyedDuring(iv live.Interval, calls []live.Call) (destroyed *live.Set) {
	for _, s := range slices.Concat(iv...) {
		i, _ := slices.BinarySearchFunc(calls, s.Start+1, func(c live.Call, p live.Point) int {
			return cmp.Compare(c.At, p)
		})
		for ; i < len(calls) && calls[i].At < s.End; i++ {
			if destroyed == nil {
				destroyed = new(live.Set)
			}
			destroyed.Union(calls[i].Destroyed)
		}
	}
	return destroyed
}
