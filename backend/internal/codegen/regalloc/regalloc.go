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
// copied to from others that have no such claim, and they queue again. One that finds no place takes that of narrower
// or of less used ones. Those that are left over are spilled (see spill.go), and all is placed anew.
package regalloc

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Target is what allocation asks of an instruction set.
type Target interface {
	// Order lists the physical registers that a class may use, best first. It may shrink as registers are spilled.
	Order(*target.RegClass) []mir.Reg
	// WordClass is the class of the registers that have halves.
	WordClass() *target.RegClass
	// IsCheap reports whether an instruction without register inputs costs no more than a copy.
	IsCheap(*mir.Instr) bool
	// ChangesLanes reports whether other lanes run behind an instruction than before it.
	ChangesLanes(*mir.Instr) bool
	// NewSlot makes room for 32 bits of a register of the bank.
	NewSlot(*target.Bank) Slot
	// Save inserts, behind an instruction, one that stores 32 bits. Restore inserts, before one, one that loads them.
	Save(after *mir.Instr, from mir.Operand, to Slot) *mir.Instr
	Restore(before *mir.Instr, to mir.Operand, from Slot) *mir.Instr
	// Run gives the operands of an instruction that is shorter if their registers follow one another.
	Run(*mir.Instr) []mir.Operand
	// MustPreserve reports whether the first use of a register costs saving it.
	MustPreserve(mir.Reg) bool
	// Accepts reports whether the function can be finished with these registers in use. If not, Order has shrunk.
	Accepts(used live.Set) bool
}

// Slot is a target's number for a place that holds 32 spilled bits.
type Slot int

type candidate struct {
	reg, phys mir.Reg
	interval  live.Interval
	order     []mir.Reg
	hints     []mir.Reg
	priority  int
	// round is that of the last eviction it had a part in; only a later round may evict it, so evictions end.
	round, evictions int
	// weight is what spilling it would cost, for each instruction at which that frees a register.
	weight float64
	// destroyed holds the slots that calls overwrite while it is live.
	destroyed *live.Set
}

type allocator struct {
	f     *mir.Function
	m     live.Machine
	x     *live.Index
	ruler ruler
	// halves is one if a slot has two lanes, and otherwise zero.
	halves int
	all    []*candidate
	queue  queue
	rounds int
	// homeless are those that found no place.
	homeless []*candidate
	*slots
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
func Allocate(f *mir.Function, t Target) {
	// Each failed attempt moves a register a step towards one that cannot be spilled, or shrinks an order.
	spills, depths := newSpiller(f, t), loopDepths(f)
	refuseHalves(f)
	for !attempt(f, t, spills, depths) {
		f.StopIfCancelled()
	}
}

// refuseHalves stops at a 16-bit register in a function whose lanes are wider.
func refuseHalves(f *mir.Function) {
	for i := 0; i < f.NumRegs() && !f.Is(mir.HalvesApart); i++ {
		for o := range f.Mentions(target.Virtual(i)) {
			if operandBits(f, o) < 32 {
				mir.Refusef("16-bit registers")
			}
		}
	}
}

func attempt(f *mir.Function, t Target, spills *spiller, depths []int) bool {
	a := &allocator{f: f, m: live.MachineOf(f), x: live.Number(f), all: mir.Scratch[*candidate](f, f.NumRegs())}
	a.ruler, a.halves = newRuler(f, a.x), live.LanesIn(f, 32)-1
	a.slots = spareSlots.Get().(*slots)
	defer a.release()
	a.touched = a.x.Physical(&a.fixed)
	calls := a.x.Calls()
	for i := range a.all {
		r := target.Virtual(i)
		if f.Def(r) == nil && !f.HasUses(r) {
			continue
		}
		c := &mir.Scratch[candidate](f, 1)[0]
		*c = candidate{reg: r, interval: a.x.Of(r), order: t.Order(f.Class(r))}
		a.freeUndefinedLanes(c)
		c.hints = a.hints(c, depths)
		if calls != nil {
			c.destroyed = destroyedDuring(c.interval, calls)
		}
		c.weight = spills.weigh(c, depths)
		a.all[i] = c
	}
	for _, c := range a.all {
		if c != nil {
			a.enqueue(c)
		}
	}
	for len(a.queue) > 0 {
		a.place(heap.Pop(&a.queue).(*candidate))
	}
	if len(a.homeless) > 0 && f.Is(mir.HalvesApart) {
		stopSharing(f, a.x, t.WordClass())
		return false
	}
	if len(a.homeless) > 0 {
		spills.spill(a.homeless, a.x)
		return false
	}
	a.gatherRuns(t)
	if !t.Accepts(a.used()) {
		return false
	}
	a.rewrite()
	return true
}

// isAlsoUndefined reports whether o is one of the further parts that undefineAtOnce names.
func isAlsoUndefined(o *mir.Operand) bool {
	return o.Parent().Op == op.IMPLICIT_DEF && o.Is(mir.Implicit)
}

// freeUndefinedLanes lets others have those parts of c from there to the end of the loop.
func (a *allocator) freeUndefinedLanes(c *candidate) {
	if len(c.interval) == 1 || len(a.f.Blocks) == 1 {
		return
	}
	for o := range a.f.Mentions(c.reg) {
		if !isAlsoUndefined(o) {
			continue
		}
		lane, from := &c.interval[firstLane(a.f, o)], live.At(o.Parent())
		*lane = slices.DeleteFunc(slices.Clone(*lane), func(s live.Segment) bool { return s.Start == from })
	}
}

func (a *allocator) used() (s live.Set) {
	for slot := range a.touched.All() {
		low := slot << a.halves
		if len(a.taken[low])+len(a.taken[low+a.halves])+len(a.fixed[slot]) > 0 {
			s.Add(slot, 1)
		}
	}
	return s
}

// hints lists the registers that c is copied to and from: the physical ones first, then the most often copied.
func (a *allocator) hints(c *candidate, depths []int) []mir.Reg {
	r := c.reg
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
			first, _ := hint.Slots()
			if first -= o.Sub.Offset() / 32; first < 0 || changesWidth(a.f, mi) {
				continue
			}
			if hint = target.AtSlot(first, a.f.Class(r).Bits/32); !slices.Contains(c.order, hint) {
				continue
			}
		} else if other.Sub != o.Sub || hint == r {
			continue
		}
		if !slices.Contains(hints, hint) {
			hints, weights = append(hints, hint), append(weights, 0)
		}
		weight := frequency(depths[mi.Block().Number])
		if o.IsDef() && o.Sub != 0 && !o.Is(mir.Undef) {
			weight *= 2 // it counts as reading the other lanes too
		}
		weights[slices.Index(hints, hint)] += weight
	}
	if hint := a.f.Hint(r); hints == nil && hint != target.NoReg {
		return []mir.Reg{hint}
	}
	if len(hints) < 2 {
		return hints
	}
	weight := func(hint mir.Reg) int { return weights[slices.Index(hints, hint)] }
	return slices.SortedFunc(slices.Values(hints), func(p, q mir.Reg) int {
		return cmp.Or(virtualLast(p, q), weight(q)-weight(p), cmp.Compare(p, q))
	})
}

func virtualLast(p, q mir.Reg) int {
	if p.IsVirtual() == q.IsVirtual() {
		return 0
	}
	return cmp.Compare(p, q)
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

func (a *allocator) place(c *candidate) {
	for _, hint := range c.hints {
		if phys := a.resolve(hint); slices.Contains(c.order, phys) && a.isFree(c, phys) {
			a.assign(c, phys)
			return
		}
	}
	i := slices.IndexFunc(c.order, func(phys mir.Reg) bool { return a.isFree(c, phys) })
	misplaced := func(v *candidate) bool { return v.phys != a.preferred(v) }
	if len(c.hints) > 0 && slices.Contains(c.order, c.hints[0]) && a.evict(c, c.hints[0], misplaced) {
		return
	}
	if i >= 0 {
		a.assign(c, c.order[i])
		return
	}
	mustFit := math.IsInf(c.weight, 1)
	narrower := func(v *candidate) bool { return len(v.interval) < len(c.interval) }
	takes := func(phys mir.Reg) bool { return a.evict(c, phys, narrower) }
	switch {
	case !mustFit && c.evictions >= maxEvictions:
	case slices.ContainsFunc(c.order, takes), a.evictCheapest(c):
		return
	case mustFit:
		mir.Refusef("an instruction that needs more registers than the function may use")
	}
	a.homeless = append(a.homeless, c)
}

func (a *allocator) rewrite() {
	var copies, undefs []*mir.Instr
	for _, c := range a.all {
		if c == nil {
			continue
		}
		for o := range a.f.Mentions(c.reg) {
			mi := o.Parent()
			if isAlsoUndefined(o) {
				undefs = append(undefs, mi)
			}
			if mi.Op == op.COPY {
				copies = append(copies, mi)
			}
			if !o.IsDef() && c.interval.LanesAt(live.Before(mi))&live.Lanes(a.f, o.Sub, len(c.interval)) == 0 {
				o.Flags |= mir.Undef
			} else if o.IsDef() {
				o.Flags &^= mir.Undef
				if c.interval.LanesAt(live.At(mi)+1)&live.Lanes(a.f, o.Sub, len(c.interval)) == 0 {
					o.Flags |= mir.Dead
				}
			}
			o.SetReg(a.m.PartOf(c.phys, o.Sub))
			o.Sub, o.Flags = 0, o.Flags|mir.Renamable
		}
	}
	for _, mi := range undefs {
		mi.Truncate(1)
	}
	for _, mi := range copies {
		switch {
		case mi.Block() == nil || mi.Op != op.COPY || mi.Reg(0) != mi.Reg(1):
		case mi.Len() > 2:
			mi.SetOp(op.KILL) // which keeps what the further operands say
		default:
			mi.Erase()
		}
	}
	live.UpdateLiveIns(a.f)
}
