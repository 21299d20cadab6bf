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
// or of less used ones. Those that are left over are spilled (see spill.go), and all is placed anew (but see keep.go).
package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Target is what allocation asks of an instruction set.
type Target interface {
	Costs
	// Order lists the physical registers that a class may use, best first. It may shrink as registers are spilled.
	Order(*target.RegClass) []mir.Reg
	// WordClass is the class of the registers that have halves.
	WordClass() *target.RegClass
	// ChangesLanes reports whether other lanes run behind an instruction than before it.
	ChangesLanes(*mir.Instr) bool
	// NewSlot makes room for 32 bits of a register of the bank.
	NewSlot(*target.Bank) Slot
	// Save inserts, behind an instruction, one that stores 32 bits. Restore inserts, before one, one that loads them.
	Save(after *mir.Instr, from mir.Operand, to Slot) *mir.Instr
	Restore(before *mir.Instr, to mir.Operand, from Slot) *mir.Instr
	// Runs lists the operands of each instruction that is shorter if their registers follow one another.
	Runs() [][]mir.Operand
	// MustPreserve reports whether the first use of a register costs saving it.
	MustPreserve(mir.Reg) bool
	// Accepts reports whether the function can be finished with these registers in use. If not, Order has shrunk.
	Accepts(used live.Set) bool
}

// Slot is a target's number for a place that holds 32 spilled bits.
type Slot int

type candidate struct {
	// number is its place in allocator.all.
	number    int32
	reg, phys mir.Reg
	// probe is its longest segment, which is in probeLane.
	probe     live.Segment
	probeLane int
	interval  live.Interval
	order     []mir.Reg
	hints     []mir.Reg
	// round is that of the last eviction it had a part in; only a later round may evict it, so evictions end.
	round, evictions int32
	// weight is what spilling it would cost, for each instruction at which that frees a register; see weigh.
	weight float64
	// destroyed holds the slots that calls overwrite while it is live.
	destroyed *live.Set
}

type allocator struct {
	f      *mir.Function
	t      Target
	x      *live.Index
	spills *spiller
	depths []int
	ruler  ruler
	// all is in the order of the registers, and numbers has each register's place in it, plus one.
	all     []candidate
	numbers []int32
	queue   queue
	rounds  int32
	weighed bool
	// mayHaveHalves says that the registers are still to be checked by refuseHalves.
	mayHaveHalves bool
	// homeless are those that found no place.
	homeless []*candidate
	*slots
	*lists
}

// lists are kept from function to function, to be filled again.
type lists struct {
	// allHints has the hints of all candidates, and joined their ranges that joinBlocks has made.
	allHints []mir.Reg
	joined   live.Range
	// These hold for one call each.
	segments live.Range
	inTheWay []int32
}

// Allocate replaces virtual registers with physical ones, and deletes the copies that this makes needless.
func Allocate(f *mir.Function, t Target) {
	// Each failed attempt moves a register a step towards one that cannot be spilled, or shrinks an order.
	spills, depths := &spiller{f: f, t: t}, loopDepths(f)
	var places []mir.Reg
	for check := !f.Is(mir.HalvesApart); ; check = false {
		a := allocator{f: f, t: t, x: live.Number(f), spills: spills, depths: depths, mayHaveHalves: check}
		if a.attempt(places) {
			return
		}
		places = a.placesToKeep()
		f.StopIfCancelled()
	}
}

func (a *allocator) attempt(places []mir.Reg) bool {
	f := a.f
	a.slots, a.lists = mir.Kept[slots](f), mir.Kept[lists](f)
	a.allHints, a.joined = a.allHints[:0], a.joined[:0]
	a.vacate(live.LanesIn(f, 32) - 1)
	a.x.Physical(&a.fixed, &a.touched)
	a.ruler = newRuler(f, a.x)
	a.findCandidates()
	a.fillQueue()
	a.keep(places)
	for len(a.queue) > 0 {
		if c := &a.all[a.queue.pop()]; c.phys == target.NoReg {
			a.place(c)
		}
	}
	if len(a.homeless) > 0 && f.Is(mir.HalvesApart) {
		stopSharing(f, a.x, a.t.WordClass())
		return false
	}
	if len(a.homeless) > 0 {
		a.spills.spill(a.homeless, a.x)
		return false
	}
	a.gatherRuns()
	if !a.t.Accepts(a.used()) {
		return false
	}
	a.rewrite()
	return true
}

func (a *allocator) findCandidates() {
	f, n := a.f, int32(0)
	a.numbers = mir.Scratch[int32](f, f.NumRegs())
	for r := range f.Regs() {
		if a.mayHaveHalves {
			refuseHalves(f, r)
		}
		if f.Def(r) != nil || f.HasUses(r) {
			n++
			a.numbers[r.Index()] = n
		}
	}
	a.all = mir.Scratch[candidate](f, int(n))
	calls := a.x.Calls()
	for r := range f.Regs() {
		c := a.candidate(r)
		if c == nil {
			continue
		}
		c.number, c.reg = a.numbers[r.Index()]-1, r
		c.interval, c.order = a.x.Of(r), a.t.Order(f.Class(r))
		if len(f.Blocks) > 1 {
			a.freeUndefinedLanes(c)
			a.joinBlocks(c)
		}
		c.chooseProbe()
		c.hints = a.hints(c)
		if calls != nil {
			c.destroyed = destroyedDuring(c.interval, calls)
		}
	}
}

// candidate gives that of a virtual register, or nil.
func (a *allocator) candidate(r mir.Reg) *candidate {
	if n := a.numbers[r.Index()]; n > 0 {
		return &a.all[n-1]
	}
	return nil
}

// refuseHalves stops at a 16-bit register in a function whose lanes are wider.
func refuseHalves(f *mir.Function, r mir.Reg) {
	for o := range f.Mentions(r) {
		if operandBits(f, o) < 32 {
			mir.Refusef("16-bit registers")
		}
	}
}

// isAlsoUndefined reports whether o is one of the further parts that undefineAtOnce names.
func isAlsoUndefined(o *mir.Operand) bool {
	return o.Parent().Op == op.IMPLICIT_DEF && o.Is(mir.Implicit)
}

// freeUndefinedLanes lets others have those parts of c from there to the end of the loop.
func (a *allocator) freeUndefinedLanes(c *candidate) {
	if len(c.interval) == 1 {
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

// joinBlocks makes one segment of those that go on from a block into the next, since values do not matter here.
func (a *allocator) joinBlocks(c *candidate) {
	for lane, segments := range c.interval {
		if len(segments) < 2 {
			continue
		}
		joined, first := append(a.joined, segments[0]), len(a.joined)
		for _, s := range segments[1:] {
			if last := &joined[len(joined)-1]; last.End == s.Start && a.x.Instr(s.Start) == nil {
				last.End = s.End
			} else {
				joined = append(joined, s)
			}
		}
		a.joined, c.interval[lane] = joined, joined[first:]
	}
}

// hints lists the registers that c is copied to and from: the physical ones first, then the most often copied.
func (a *allocator) hints(c *candidate) []mir.Reg {
	type weighted struct {
		reg    mir.Reg
		weight int
	}
	var room [8]weighted
	found := room[:0]
	for o := range a.f.Mentions(c.reg) {
		if o.Parent().Op != op.COPY {
			continue
		}
		hint := a.hintOf(c, o)
		if hint == c.reg {
			continue
		}
		i := slices.IndexFunc(found, func(w weighted) bool { return w.reg == hint })
		if i < 0 {
			i, found = len(found), append(found, weighted{reg: hint})
		}
		weight := frequency(a.depths[o.Parent().Block().Number])
		if o.IsDef() && o.Sub != 0 && !o.Is(mir.Undef) {
			weight *= 2 // it counts as reading the other lanes too
		}
		found[i].weight += weight
	}
	if hint := a.f.Hint(c.reg); len(found) == 0 && hint != target.NoReg {
		found = append(found, weighted{reg: hint})
	}
	if len(found) > 1 {
		slices.SortFunc(found, func(p, q weighted) int {
			return cmp.Or(virtualLast(p.reg, q.reg), q.weight-p.weight, cmp.Compare(p.reg, q.reg))
		})
	}
	first := len(a.allHints)
	for _, w := range found {
		a.allHints = append(a.allHints, w.reg)
	}
	return a.allHints[first:]
}

// hintOf gives the register that c must share for the copy with operand o to go; c's own if there is none.
func (a *allocator) hintOf(c *candidate, o *mir.Operand) mir.Reg {
	mi := o.Parent()
	other := mi.Operand(1 - o.Index())
	if !other.Reg().IsPhysical() {
		if other.Sub != o.Sub {
			return c.reg
		}
		return other.Reg()
	}
	first, _ := other.Reg().Slots()
	first -= o.Sub.Offset() / 32
	hint := target.AtSlot(first, a.f.Class(c.reg).Bits/32)
	if first < 0 || changesWidth(a.f, mi) || !slices.Contains(c.order, hint) {
		return c.reg
	}
	return hint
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
	if c := a.candidate(hint); c != nil {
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
		if phys := a.resolve(hint); phys != target.NoReg && slices.Contains(c.order, phys) && a.isFree(c, phys) {
			a.assign(c, phys)
			return
		}
	}
	misplaced := func(v *candidate) bool { return v.phys != a.preferred(v) }
	if len(c.hints) > 0 && c.hints[0].IsPhysical() && slices.Contains(c.order, c.hints[0]) &&
		a.evict(c, c.hints[0], misplaced) {
		return
	}
	for _, phys := range c.order {
		if !a.recentAt(c, phys).overlaps(c.probe) && a.isFree(c, phys) {
			a.assign(c, phys)
			return
		}
	}
	a.weigh()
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

// weigh gives all candidates their weights, once one has found no place.
func (a *allocator) weigh() {
	if a.weighed {
		return
	}
	for r := range a.f.Regs() {
		if c := a.candidate(r); c != nil {
			c.weight = a.spills.weigh(c, a.depths)
		}
	}
	a.weighed = true
}

func (a *allocator) rewrite() {
	m := a.f.Target
	for mi := range a.f.Instrs() {
		changed, alsoUndefines := false, false
		operands := mi.Operands()
		for i := range operands {
			o := &operands[i]
			if !o.Reg().IsVirtual() || a.candidate(o.Reg()) == nil {
				continue
			}
			changed, alsoUndefines = true, alsoUndefines || isAlsoUndefined(o)
			c := a.candidate(o.Reg())
			if lanes := live.Lanes(a.f, o.Sub, len(c.interval)); o.IsDef() {
				o.Flags &^= mir.Undef
				if !c.interval.AnyAt(live.At(mi)+1, lanes) {
					o.Flags |= mir.Dead
				}
			} else if !c.interval.AnyAt(live.Before(mi), lanes) {
				o.Flags |= mir.Undef
			}
			phys := c.phys
			if o.Sub != 0 {
				phys = m.PartOf(phys, o.Sub)
			}
			o.SetReg(phys)
			o.Sub, o.Flags = 0, o.Flags|mir.Renamable
		}
		switch {
		case alsoUndefines:
			mi.Truncate(1)
		case !changed || mi.Op != op.COPY || mi.Reg(0) != mi.Reg(1):
		case mi.Len() > 2:
			mi.SetOp(op.KILL) // which keeps what the further operands say
		default:
			mi.Erase()
		}
	}
	live.UpdateLiveIns(a.f)
}
