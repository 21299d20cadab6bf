package regalloc

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The allocator of -O0 looks at one block at a time, from its last instruction to its first. A value gets the first
// free register at its last use, and gives it back where it is written. One that loses its register on the way up is
// loaded behind the place of the loss, and stored behind its definition. So is one that crosses a block's edge:
//
//	%0 = V_MOV 1                 $vgpr0 = V_MOV 1
//	CALL                         store $vgpr0, slot 0
//	use %0              =>       CALL
//	                             $vgpr0 = load slot 0
//	                             use $vgpr0
//
// The function must have no phis, and the two sides of each tie must be one register. The choices are those observed
// with llc 21.1.8.

// FastTarget is what AllocateFast asks of an instruction set.
type FastTarget interface {
	// Takes reports whether this run allocates a virtual register.
	Takes(mir.Reg) bool
	Order(*target.RegClass) []mir.Reg
	// Spill stores a virtual register that is in phys, and Reload loads it. A nil before is the end of the block.
	Spill(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg)
	Reload(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg)
	// IsProlog reports whether an instruction must stay at the top of its block.
	IsProlog(*mir.Instr) bool
}

// A resident is a virtual register that the block names below the current instruction.
type resident struct {
	reg, phys mir.Reg
	// stored says that the definition must be followed by a store; leaves that other blocks are the reason.
	stored, leaves bool
}

type fastAllocator struct {
	FastTarget
	f        *mir.Function
	reserved live.Set
	// crosses marks the virtual registers that are known to be named in several blocks, and hasSlot those in memory.
	crosses, hasSlot []bool

	block     *mir.Block
	residents map[mir.Reg]*resident
	arrivals  []*resident
	// holders has the resident of each slot; pinned has the slots that are needed as physical registers.
	holders [live.MaxSlots]*resident
	pinned  live.Set
	// named has the slots that the current instruction has been given so far.
	named, destroyed live.Set
}

// AllocateFast gives physical registers to the virtual ones that the target takes.
func AllocateFast(f *mir.Function, t FastTarget) {
	a := &fastAllocator{
		FastTarget: t, f: f, reserved: live.Reserved(f), residents: map[mir.Reg]*resident{},
		crosses: make([]bool, f.NumRegs()), hasSlot: make([]bool, f.NumRegs()),
	}
	for _, b := range f.Blocks {
		f.StopIfCancelled()
		clear(a.residents)
		clear(a.holders[:])
		a.block, a.arrivals, a.pinned = b, nil, live.Out(b)
		var needless []*mir.Instr
		for mi := range b.Backward() {
			a.instruction(mi)
			if mi.Op == op.COPY && mi.Len() == 2 && mi.Reg(0) == mi.Reg(1) && mi.Reg(0).IsPhysical() {
				needless = append(needless, mi)
			}
		}
		a.reloadAtTop()
		for _, mi := range needless {
			mi.Erase()
		}
	}
}

func (a *fastAllocator) takes(o *mir.Operand) bool { return o.Reg().IsVirtual() && a.Takes(o.Reg()) }

func (a *fastAllocator) isAllocatable(o *mir.Operand) bool {
	return o.Reg().IsPhysical() && !a.reserved.Touches(o.Reg())
}

func (a *fastAllocator) instruction(mi *mir.Instr) {
	a.named, a.destroyed = live.Set{}, live.Set{}
	if mask := mi.RegMask(); mask != nil {
		a.destroyed = *live.Destroyed(mask)
	}
	lasting := a.define(mi)
	for slot := range a.destroyed.All() {
		if r := a.holders[slot]; r != nil {
			a.displace(mi, r.phys)
		}
	}
	a.read(mi)
	for _, r := range lasting {
		a.release(r)
	}
}

// define places the results, and frees their registers for the inputs. It gives those that inputs must not share.
func (a *fastAllocator) define(mi *mir.Instr) (lasting []mir.Reg) {
	var virtual []int
	for i := range mi.Len() {
		switch o := mi.Operand(i); {
		case o.IsDef() && a.takes(o):
			virtual = append(virtual, i)
		case o.IsDef() && a.isAllocatable(o):
			a.pin(mi, o.Reg())
		}
	}
	// A result that is written early, or over what it held, has the first pick.
	slices.SortStableFunc(virtual, func(i, j int) int {
		return preferring(livesThrough(mi.Operand(i)), livesThrough(mi.Operand(j)))
	})
	var partial []int
	for _, i := range virtual {
		if o := mi.Operand(i); o.Sub != 0 {
			partial = append(partial, i)
		}
		a.defineVirtual(mi, i)
	}
	for i := mi.Len() - 1; i >= 0; i-- {
		switch o := mi.Operand(i); {
		case !o.IsDef() || !a.isAllocatable(o) || slices.Contains(partial, i) || keepsInput(o):
		case o.Is(mir.EarlyClobber):
			lasting = append(lasting, o.Reg())
		default:
			a.release(o.Reg())
			a.named.Remove(o.Reg().Slots())
		}
	}
	return lasting
}

func preferring(first, second bool) int {
	switch {
	case first == second:
		return 0
	case first:
		return -1
	}
	return 1
}

// keepsInput reports whether a result is tied to an input that has a value.
func keepsInput(def *mir.Operand) bool {
	use, tied := def.TiedTo()
	return tied && !def.Parent().Operand(use).Is(mir.Undef)
}

func livesThrough(def *mir.Operand) bool {
	return def.Is(mir.EarlyClobber) || keepsInput(def) || def.Sub != 0 && !def.Is(mir.Undef)
}

func (a *fastAllocator) defineVirtual(mi *mir.Instr, i int) {
	o := mi.Operand(i)
	r, known := a.residentOf(o.Reg())
	if !known && !r.leaves {
		o.Flags |= mir.Dead
	}
	var avoid live.Set
	if livesThrough(o) {
		avoid = a.destroyed
		for _, input := range mi.Operands() {
			if input.IsUse() && a.isAllocatable(&input) {
				avoid.Add(input.Reg().Slots())
			}
		}
	}
	if r.phys != target.NoReg && avoid.Touches(r.phys) {
		a.displace(mi, r.phys)
	}
	if r.phys == target.NoReg {
		a.choose(mi, r, target.NoReg, &avoid)
	}
	if (r.stored || r.leaves) && mi.Op != op.IMPLICIT_DEF {
		a.hasSlot[r.reg.Index()] = true
		a.Spill(a.block, mi.Next(), r.phys, r.reg)
	}
	r.stored, r.leaves = false, false
	a.named.Add(r.phys.Slots())
	startsTuple, dead := o.Sub != 0 && o.Is(mir.Undef), o.Flags&mir.Dead
	a.rewrite(o, r.phys)
	o.Flags &^= mir.Undef
	if startsTuple {
		mi.Add(mir.Def(r.phys).With(mir.Implicit | dead))
	}
}

func (a *fastAllocator) read(mi *mir.Instr) {
	for i := range mi.Len() {
		if o := mi.Operand(i); o.IsUse() && a.isAllocatable(o) && !o.Is(mir.Undef) {
			a.pin(mi, o.Reg())
			a.named.Add(o.Reg().Slots())
		}
	}
	for i := range mi.Len() {
		o := mi.Operand(i)
		if !o.IsUse() || !a.takes(o) || o.Is(mir.Undef) {
			continue
		}
		a.noteWriters(o.Reg())
		r, _ := a.residentOf(o.Reg())
		if r.phys == target.NoReg {
			hint := target.NoReg
			if mi.Op == op.COPY && o.Sub == 0 {
				hint = mi.Reg(0)
			}
			a.choose(mi, r, hint, &live.Set{})
		}
		a.named.Add(r.phys.Slots())
		a.rewrite(o, r.phys)
	}
	for i := range mi.Len() {
		switch o := mi.Operand(i); {
		case !a.takes(o):
		case isTied(o):
			def, _ := o.TiedTo()
			o.SetReg(mi.Reg(def))
			o.Sub = 0
		case a.residents[o.Reg()] != nil && a.residents[o.Reg()].phys != target.NoReg:
			a.rewrite(o, a.residents[o.Reg()].phys)
		default:
			a.rewrite(o, a.Order(a.f.Class(o.Reg()))[0])
		}
	}
}

func isTied(o *mir.Operand) bool {
	_, tied := o.TiedTo()
	return tied
}

func (a *fastAllocator) rewrite(o *mir.Operand, phys mir.Reg) {
	if o.Sub.Bits() == 16 || a.f.Class(o.Reg()).Bits < 32 {
		mir.Refusef("16-bit registers")
	}
	first, _ := phys.Slots()
	o.SetReg(target.AtSlot(first+firstLane(a.f, o), laneCount(a.f, o)))
	o.Sub = 0
}

func (a *fastAllocator) residentOf(reg mir.Reg) (r *resident, known bool) {
	if r = a.residents[reg]; r != nil {
		return r, true
	}
	r = &resident{reg: reg, leaves: a.mayLeave(reg)}
	a.residents[reg], a.arrivals = r, append(a.arrivals, r)
	return r, false
}

// mostMentions is how many uses or definitions are looked at before the worst is assumed.
const mostMentions = 8

// mayLeave reports whether a register's value may be needed behind the block.
func (a *fastAllocator) mayLeave(r mir.Reg) bool {
	a.crosses[r.Index()] = a.crosses[r.Index()] || a.isReadElsewhere(r)
	return a.crosses[r.Index()] && len(a.block.Succs) > 0
}

func (a *fastAllocator) isReadElsewhere(r mir.Reg) bool {
	// In a loop of one block, a use above the first definition reads that of the round before.
	var first *mir.Instr
	if slices.Contains(a.block.Succs, a.block) {
		for o := range a.f.Mentions(r) {
			if o.IsDef() && o.Parent().Block() != a.block {
				return true
			} else if o.IsDef() && (first == nil || o.Parent().Precedes(first)) {
				first = o.Parent()
			}
		}
		if first == nil {
			return true
		}
	}
	uses := 0
	for o := range a.f.Uses(r) {
		uses++
		if user := o.Parent(); user.Block() != a.block || uses >= mostMentions ||
			first != nil && (first == user || !first.Precedes(user)) {
			return true
		}
	}
	return false
}

// noteWriters remembers that another block writes r, as the use that shows this is about to be rewritten.
func (a *fastAllocator) noteWriters(r mir.Reg) {
	defs := 0
	for o := range a.f.Mentions(r) {
		if !o.IsDef() {
			return
		}
		defs++
		if o.Parent().Block() != a.block || defs >= mostMentions {
			a.crosses[r.Index()] = true
			return
		}
	}
}

// What it costs to take a register from its holder: less if that is stored anyway, or if the register is a hint.
const (
	costStored = 50
	costFresh  = 100
	hintBonus  = 20
	impossible = math.MaxInt
)

func (a *fastAllocator) cost(phys mir.Reg) int {
	first, n := phys.Slots()
	if a.pinned.Any(first, n) {
		return impossible
	}
	for _, r := range a.holders[first : first+n] {
		switch {
		case r == nil:
		case r.leaves || a.hasSlot[r.reg.Index()]:
			return costStored
		default:
			return costFresh
		}
	}
	return 0
}

// choose gives r a register: the one that it is copied to or from, the first free one, or the cheapest to take.
func (a *fastAllocator) choose(mi *mir.Instr, r *resident, hint mir.Reg, avoid *live.Set) {
	class := a.f.Class(r.reg)
	order := a.Order(class)
	usable := func(phys mir.Reg) bool { return !a.named.Touches(phys) && !avoid.Touches(phys) }
	hints := [...]mir.Reg{hint, a.copiedFrom(r.reg)}
	for _, phys := range hints {
		if phys.IsPhysical() && usable(phys) && a.cost(phys) == 0 && slices.Contains(order, phys) {
			a.assign(r, phys)
			return
		}
	}
	best, least := target.NoReg, impossible
	for _, phys := range order {
		cost := a.cost(phys)
		if cost == impossible || !usable(phys) {
			continue
		}
		if cost == 0 {
			best = phys
			break
		}
		if slices.Contains(hints[:], phys) {
			cost -= hintBonus
		}
		if cost < least {
			best, least = phys, cost
		}
	}
	if best == target.NoReg {
		mir.Refusef("an instruction that needs more registers than the function may use")
	}
	a.displace(mi, best)
	a.assign(r, best)
}

// copiedFrom gives the physical register from which a few whole copies lead to r, or NoReg.
func (a *fastAllocator) copiedFrom(r mir.Reg) mir.Reg {
	const mostDefs, mostLinks = 3, 4
	isWhole := func(mi *mir.Instr) bool {
		return mi.Op == op.COPY && mi.Operand(0).Sub == 0 && mi.Operand(1).Sub == 0
	}
	defs := 0
	for o := range a.f.Mentions(r) {
		defs++
		if !o.IsDef() || defs > mostDefs {
			break
		}
		for mi, links := o.Parent(), 0; isWhole(mi) && links < mostLinks; links++ {
			from := mi.Reg(1)
			if from.IsPhysical() {
				return from
			}
			if !a.f.HasOneDef(from) {
				break
			}
			mi = a.f.Def(from)
		}
	}
	return target.NoReg
}

func (a *fastAllocator) assign(r *resident, phys mir.Reg) {
	first, n := phys.Slots()
	r.phys = phys
	for slot := first; slot < first+n; slot++ {
		a.holders[slot] = r
	}
}

// release frees a register, and the whole of each resident that it overlaps.
func (a *fastAllocator) release(phys mir.Reg) {
	first, n := phys.Slots()
	a.pinned.Remove(first, n)
	for slot := first; slot < first+n; slot++ {
		if r := a.holders[slot]; r != nil {
			at, width := r.phys.Slots()
			clear(a.holders[at : at+width])
			r.phys = target.NoReg
		}
	}
}

// displace frees a register for mi. What it held is loaded again behind mi.
func (a *fastAllocator) displace(mi *mir.Instr, phys mir.Reg) {
	first, n := phys.Slots()
	for slot := first; slot < first+n; slot++ {
		if r := a.holders[slot]; r != nil {
			r.stored = true
			a.reload(mi.Next(), r)
			a.release(r.phys)
		}
	}
}

func (a *fastAllocator) pin(mi *mir.Instr, phys mir.Reg) {
	a.displace(mi, phys)
	a.pinned.Add(phys.Slots())
}

func (a *fastAllocator) reload(before *mir.Instr, r *resident) {
	a.hasSlot[r.reg.Index()] = true
	a.Reload(a.block, before, r.phys, r.reg)
}

// reloadAtTop loads what the block reads and does not write: behind its prolog, unless that needs it.
func (a *fastAllocator) reloadAtTop() {
	var inProlog live.Set
	body := a.block.First()
	for ; body != nil && a.IsProlog(body); body = body.Next() {
		for _, o := range body.Operands() {
			if o.Reg().IsPhysical() {
				inProlog.Add(o.Reg().Slots())
			}
		}
	}
	for _, r := range a.arrivals {
		switch {
		case r.phys == target.NoReg || len(a.block.Preds) == 0:
		case inProlog.Touches(r.phys):
			a.reload(a.block.First(), r)
		default:
			a.reload(body, r)
		}
	}
}
