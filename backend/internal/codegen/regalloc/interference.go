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

// slots says when instructions demand each slot, and when each lane has been given to a candidate.
type slots struct {
	fixed [live.MaxSlots]live.Range
	taken [2 * live.MaxSlots][]tenancy
	// touched holds the slots that have had either.
	touched live.Set
}

// spareSlots saves a small function from paying for the whole register file.
var spareSlots = sync.Pool{New: func() any { return new(slots) }}

func (a *allocator) release() {
	s := a.slots
	for slot := range s.touched.All() {
		s.fixed[slot] = s.fixed[slot][:0]
		for lane := slot << a.halves; lane < (slot+1)<<a.halves; lane++ {
			clear(s.taken[lane])
			s.taken[lane] = s.taken[lane][:0]
		}
	}
	spareSlots.Put(s)
}

func (a *allocator) slotOf(lane int) int { return lane >> a.halves }

// laneOf gives the first lane of a physical register.
func (a *allocator) laneOf(phys mir.Reg) int { return phys.FirstBit() >> (5 - a.halves) }

// clashesWithFixed reports whether c would overlap a use of phys that instructions demand, other than as its copy.
func (a *allocator) clashesWithFixed(c *candidate, phys mir.Reg) bool {
	first, n := phys.Slots()
	if c.destroyed != nil && c.destroyed.Any(first, n) {
		return true
	}
	for lane, segments := range c.interval {
		fixed := a.fixed[first+a.slotOf(lane)]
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
	if mi == nil || mi.Op != op.COPY || changesWidth(a.f, mi) {
		return false
	}
	for i := range 2 {
		if other := mi.Reg(1 - i); mi.Reg(i) == r && other.IsPhysical() {
			slot, _ := other.Slots()
			return slot == first+mi.Operand(i).Sub.Offset()/32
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
	first := a.laneOf(phys)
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
	first := a.laneOf(phys)
	a.touched.Add(phys.Slots())
	for lane, segments := range c.interval {
		for _, s := range segments {
			list := &a.taken[first+lane]
			*list = slices.Insert(*list, firstEndingAfter(*list, s.Start), tenancy{s, c})
		}
	}
}

func (a *allocator) unassign(c *candidate) {
	first := a.laneOf(c.phys)
	for lane := first; lane < first+len(c.interval); lane++ {
		a.taken[lane] = slices.DeleteFunc(a.taken[lane], func(t tenancy) bool { return t.by == c })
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
