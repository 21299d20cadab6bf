// Package regalloc takes a selected function from SSA form to physical registers.
//
// EliminatePhis and TwoAddress turn phis, tuples and ties into copies; Coalesce removes most of those again; Allocate
// then places the registers one at a time, each in the first place that is free:
//
//	%0 = COPY $vgpr0              $vgpr0 = V_ADD $vgpr0, $vgpr1
//	%1 = COPY $vgpr1        =>    RETURN $vgpr0
//	%2 = V_ADD %0, %1
//	$vgpr0 = COPY %2
//	RETURN $vgpr0
//
// The order decides the result, and is llc's: registers that are copied to or from a physical one, then those that
// span blocks, longest first, then the rest by width and from the top down. A register may take the place that it is
// copied to from others that have no such claim, and they queue again. Nothing is split or spilled: a function that
// does not fit is refused.
package regalloc

import (
	"cmp"
	"container/heap"
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Order lists the physical registers that a class may use, best first; nil leaves the class for another run.
type Order func(*target.RegClass) []mir.Reg

type candidate struct {
	reg, phys mir.Reg
	interval  live.Interval
	order     []mir.Reg
	hints     []mir.Reg
	priority  int
	// round is that of the last eviction it had a part in; only a later round may evict it, so evictions end.
	round int
}

type tenancy struct {
	live.Segment
	by *candidate
}

type allocator struct {
	f      *mir.Function
	m      live.Machine
	x      *live.Index
	all    []*candidate
	queue  queue
	rounds int
	*slots
}

// slots says, for each slot, when instructions demand it and when it has been given to a candidate.
type slots struct {
	fixed [live.MaxSlots]live.Range
	taken [live.MaxSlots][]tenancy
}

// spareSlots saves a small function from paying for the whole register file.
var spareSlots = sync.Pool{New: func() any { return new(slots) }}

func (s *slots) release() {
	for i := range s.fixed {
		if len(s.fixed[i])+len(s.taken[i]) > 0 {
			clear(s.taken[i])
			s.fixed[i], s.taken[i] = s.fixed[i][:0], s.taken[i][:0]
		}
	}
	spareSlots.Put(s)
}

type queue []*candidate

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(c any)   { *q = append(*q, c.(*candidate)) }
func (q queue) Less(i, j int) bool {
	return cmp.Or(q[j].priority-q[i].priority, int(q[i].reg)-int(q[j].reg)) < 0
}

func (q *queue) Pop() any {
	c := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return c
}

// Allocate replaces virtual registers with physical ones, and deletes the copies that this makes needless.
func Allocate(f *mir.Function, order Order) {
	a := &allocator{f: f, m: live.MachineOf(f), x: live.Number(f), all: make([]*candidate, f.NumRegs())}
	a.slots = spareSlots.Get().(*slots)
	defer a.release()
	a.x.Physical(&a.fixed)
	depths := loopDepths(f)
	for i := range a.all {
		r := target.Virtual(i)
		if f.Def(r) == nil && !f.HasUses(r) {
			continue
		}
		if places := order(f.Class(r)); places != nil {
			a.all[i] = &candidate{reg: r, interval: a.x.Of(r), order: places, hints: a.hints(r, depths)}
		}
	}
	for _, c := range a.all {
		if c != nil {
			a.enqueue(c)
		}
	}
	for len(a.queue) > 0 {
		a.place(heap.Pop(&a.queue).(*candidate))
	}
	a.rewrite()
}

// hints lists the registers that r is copied to and from: the physical ones first, then the most often copied.
func (a *allocator) hints(r mir.Reg, depths []int) []mir.Reg {
	var hints []mir.Reg
	var weights []int
	for o := range a.f.Mentions(r) {
		mi := o.Parent()
		if mi.Op != op.COPY {
			continue
		}
		other := mi.Operand(1 - o.Index())
		hint := other.Reg()
		if hint.IsPhysical() {
			first, _ := a.m.Slots(hint)
			if first -= firstLane(o); first < 0 {
				continue
			}
			if hint = a.m.AtSlot(first, live.NumLanes(a.f, r)); !a.m.InClass(a.f.Class(r), hint) || a.m.Reserved(hint) {
				continue
			}
		} else if other.Sub != o.Sub || hint == r {
			continue
		}
		if !slices.Contains(hints, hint) {
			hints, weights = append(hints, hint), append(weights, 0)
		}
		weights[slices.Index(hints, hint)] += 1 << min(3*depths[mi.Block().Number], 24)
	}
	if hint := a.f.Hint(r); hints == nil && hint != target.NoReg {
		return []mir.Reg{hint}
	}
	if len(hints) < 2 {
		return hints
	}
	weight := func(hint mir.Reg) int { return weights[slices.Index(hints, hint)] }
	return slices.SortedFunc(slices.Values(hints), func(p, q mir.Reg) int {
		return cmp.Or(cmp.Compare(p>>31, q>>31), weight(q)-weight(p), cmp.Compare(p, q))
	})
}

// resolve gives the physical register that a hint stands for so far, or NoReg.
func (a *allocator) resolve(hint mir.Reg) mir.Reg {
	if hint.IsPhysical() {
		return hint
	}
	if c := a.all[hint.Index()]; c != nil {
		return c.phys
	}
	return target.NoReg
}

func (a *allocator) preferred(c *candidate) mir.Reg {
	if len(c.hints) == 0 {
		return target.NoReg
	}
	return a.resolve(c.hints[0])
}

func (a *allocator) enqueue(c *candidate) {
	const widthShift, globalBit, hintedBit, alwaysGlobal = 24, 1 << 29, 1 << 30, 16
	start, end := c.interval.Bounds()
	long := int(end-start)/live.Step > 2*len(c.order) && c.interval.Size()/live.Step > 2*len(c.order)
	if a.x.IsLocal(c.interval) && len(c.interval) < alwaysGlobal && !long {
		c.priority = int(a.x.Last()-start) / live.Step
	} else {
		c.priority = c.interval.Size() | globalBit
	}
	c.priority |= (len(c.interval) - 1) << widthShift
	if a.preferred(c) != target.NoReg {
		c.priority |= hintedBit
	}
	heap.Push(&a.queue, c)
}

func (a *allocator) place(c *candidate) {
	for _, hint := range c.hints {
		if phys := a.resolve(hint); slices.Contains(c.order, phys) && a.isFree(c, phys) {
			a.assign(c, phys)
			return
		}
	}
	i := slices.IndexFunc(c.order, func(phys mir.Reg) bool { return a.isFree(c, phys) })
	if len(c.hints) > 0 && slices.Contains(c.order, c.hints[0]) && a.evict(c, c.hints[0], true) {
		return
	}
	if i >= 0 {
		a.assign(c, c.order[i])
		return
	}
	for _, phys := range c.order {
		if a.evict(c, phys, false) {
			return
		}
	}
	mir.Refusef("spilling registers")
}

// clashesWithFixed reports whether c would overlap a use of phys that instructions demand, other than as its copy.
func (a *allocator) clashesWithFixed(c *candidate, phys mir.Reg) bool {
	first, _ := a.m.Slots(phys)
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
	i, _ := slices.BinarySearchFunc(list, p, func(t tenancy, p live.Point) int { return cmp.Compare(t.End, p+1) })
	return i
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
	for lane, segments := range c.interval {
		for _, s := range segments {
			list := &a.taken[first+lane]
			*list = slices.Insert(*list, firstEndingAfter(*list, s.Start), tenancy{s, c})
		}
	}
}

// evict gives phys to c, if those in it have less claim: they are not where they want to be or, if c has nowhere
// else to go, they are narrower.
func (a *allocator) evict(c *candidate, phys mir.Reg, hinted bool) bool {
	round := cmp.Or(c.round, a.rounds+1)
	var victims []*candidate
	if a.clashesWithFixed(c, phys) || !a.tenants(c, phys, func(v *candidate) bool {
		if !slices.Contains(victims, v) {
			victims = append(victims, v)
		}
		return v.round < round && (hinted && v.phys != a.preferred(v) || !hinted && len(v.interval) < len(c.interval))
	}) {
		return false
	}
	c.round, a.rounds = round, max(a.rounds, round)
	for _, v := range victims {
		first, n := a.m.Slots(v.phys)
		for slot := first; slot < first+n; slot++ {
			a.taken[slot] = slices.DeleteFunc(a.taken[slot], func(t tenancy) bool { return t.by == v })
		}
		v.phys, v.round = target.NoReg, round
		a.enqueue(v)
	}
	a.assign(c, phys)
	return true
}

func (a *allocator) rewrite() {
	var copies []*mir.Instr
	for _, c := range a.all {
		if c == nil {
			continue
		}
		first, _ := a.m.Slots(c.phys)
		for o := range a.f.Mentions(c.reg) {
			mi := o.Parent()
			if mi.Op == op.COPY && o.Sub.Bits() != 16 {
				copies = append(copies, mi)
			}
			if o.Sub.Bits() == 16 || a.f.Class(c.reg).Bits < 32 {
				mir.Refusef("16-bit registers")
			}
			if !o.IsDef() && c.interval.LanesAt(live.Before(mi))&live.Lanes(o.Sub, len(c.interval)) == 0 {
				o.Flags |= mir.Undef
			} else if o.IsDef() {
				o.Flags &^= mir.Undef
				if c.interval.LanesAt(live.At(mi)+1)&live.Lanes(o.Sub, len(c.interval)) == 0 {
					o.Flags |= mir.Dead
				}
			}
			o.SetReg(a.m.AtSlot(first+firstLane(o), laneCount(a.f, o)))
			o.Sub, o.Flags = 0, o.Flags|mir.Renamable
		}
	}
	for _, mi := range copies {
		if mi.Block() != nil && mi.Reg(0) == mi.Reg(1) {
			mi.Erase()
		}
	}
	live.UpdateLiveIns(a.f)
}
