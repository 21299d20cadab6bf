package regalloc

import (
	"slices"
	"sort"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A tenancy is a stretch, without its end, for which a candidate has a lane.
type tenancy struct {
	start, end live.Point
	by         int32
}

func (t *tenancy) overlaps(s live.Segment) bool { return t.start < s.End && s.Start < t.end }

// slots says when instructions demand each slot, and when each lane has been given to a candidate. It is kept, so that
// a small function does not pay for the whole register file.
type slots struct {
	fixed [live.MaxSlots]live.Range
	taken [2 * live.MaxSlots][]tenancy
	// recent has one tenancy of each lane, or none: the last that was made or was in the way. Candidates come mostly
	// in the order of the code, so it is likely to be in the way of the next too, which saves a search.
	recent [2 * live.MaxSlots]tenancy
	// touched holds the slots that have had any of these.
	touched live.Set
	// halves is one if a slot has two lanes, and otherwise zero.
	halves uint8
}

// vacate forgets the last attempt, however that ended.
func (s *slots) vacate(halves int) {
	for slot := range s.touched.All() {
		s.fixed[slot] = s.fixed[slot][:0]
		for lane := slot << s.halves; lane < (slot+1)<<s.halves; lane++ {
			s.taken[lane], s.recent[lane] = s.taken[lane][:0], tenancy{}
		}
	}
	s.touched, s.halves = live.Set{}, uint8(halves)
}

func (s *slots) used() (used live.Set) {
	for slot := range s.touched.All() {
		low := slot << s.halves
		if len(s.taken[low])+len(s.taken[low+int(s.halves)])+len(s.fixed[slot]) > 0 {
			used.Add(slot, 1)
		}
	}
	return used
}

func (s *slots) slotOf(lane int) int { return lane >> s.halves }

// laneOf gives the first lane of a physical register.
func (s *slots) laneOf(phys mir.Reg) int { return phys.FirstBit() << (s.halves & 1) >> 5 }

// recentAt gives the recent tenancy of the lane that c's probe would have at phys.
func (s *slots) recentAt(c *candidate, phys mir.Reg) *tenancy {
	return &s.recent[s.laneOf(phys)+c.probeLane]
}

func (c *candidate) chooseProbe() {
	for lane, segments := range c.interval {
		for _, s := range segments {
			if s.End-s.Start > c.probe.End-c.probe.Start {
				c.probe, c.probeLane = s, lane
			}
		}
	}
}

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
	if len(list) == 0 || list[len(list)-1].end <= p {
		return len(list)
	}
	low, high := 0, len(list)-1
	for low < high {
		if mid := (low + high) >> 1; list[mid].end > p {
			high = mid
		} else {
			low = mid + 1
		}
	}
	return low
}

// tenants visits the candidates that are in the way of c at phys, until visit says no, and reports whether none did.
func (a *allocator) tenants(c *candidate, phys mir.Reg, visit func(*candidate) bool) bool {
	first := a.laneOf(phys)
	for lane, segments := range c.interval {
		list := a.taken[first+lane]
		for _, s := range segments {
			for i := firstEndingAfter(list, s.Start); i < len(list) && list[i].start < s.End; i++ {
				if !visit(&a.all[list[i].by]) {
					a.recent[first+lane] = list[i]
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
			t, list := tenancy{start: s.Start, end: s.End, by: c.number}, a.taken[first+lane]
			i := firstEndingAfter(list, s.Start)
			list = append(list, t)
			if i < len(list)-1 {
				copy(list[i+1:], list[i:])
				list[i] = t
			}
			a.taken[first+lane], a.recent[first+lane] = list, t
		}
	}
}

func (a *allocator) unassign(c *candidate) {
	first := a.laneOf(c.phys)
	for lane := first; lane < first+len(c.interval); lane++ {
		a.taken[lane] = slices.DeleteFunc(a.taken[lane], func(t tenancy) bool { return t.by == c.number })
		a.recent[lane] = tenancy{}
	}
	c.phys = target.NoReg
}

// destroyedDuring gives the slots that the calls within an interval do not preserve; nil if it spans none.
func destroyedDuring(iv live.Interval, calls []live.Call) (destroyed *live.Set) {
	for _, segments := range iv {
		for _, s := range segments {
			i := sort.Search(len(calls), func(i int) bool { return calls[i].At > s.Start })
			for ; i < len(calls) && calls[i].At < s.End; i++ {
				if destroyed == nil {
					destroyed = new(live.Set)
				}
				destroyed.Union(calls[i].Destroyed)
			}
		}
	}
	return destroyed
}
