package live

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Machine is a target whose classes have parts.
type Machine interface {
	target.Machine
	SubRegClass(*target.RegClass, target.SubReg) *target.RegClass
	MatchingSuperClass(super, part *target.RegClass, sub target.SubReg) *target.RegClass
}

// MachineOf gives the machine of a selected function.
func MachineOf(f *mir.Function) Machine { return f.Target.(Machine) }

// Reserver is the record of a selected function.
type Reserver interface {
	// ReservedSlots gives what the machine never allocates, and what the function sets aside.
	ReservedSlots() Set
}

// Reserved gives the slots that hold a value everywhere, and so are never counted as live.
func Reserved(f *mir.Function) Set { return f.Info.(Reserver).ReservedSlots() }

// MaxSlots bounds the line of slots.
const MaxSlots = 768

// Set is a set of slots.
type Set [MaxSlots / 64]uint64

// Add puts a run of slots in.
func (s *Set) Add(first, n int) {
	for i := first; i < first+n; i++ {
		s[i>>6] |= 1 << (i & 63)
	}
}

// Remove takes a run of slots out.
func (s *Set) Remove(first, n int) {
	for i := first; i < first+n; i++ {
		s[i>>6] &^= 1 << (i & 63)
	}
}

// Any reports whether any slot of a run is in the set.
func (s *Set) Any(first, n int) bool {
	for i := first; i < first+n; i++ {
		if s[i>>6]>>(i&63)&1 != 0 {
			return true
		}
	}
	return false
}

// Touches reports whether any slot of a physical register is in the set.
func (s *Set) Touches(r mir.Reg) bool { return s.Any(r.Slots()) }

// Covers reports whether all slots of a physical register are in the set.
func (s *Set) Covers(r mir.Reg) bool {
	for i, n := r.Slots(); n > 0; i, n = i+1, n-1 {
		if s[i>>6]>>(i&63)&1 == 0 {
			return false
		}
	}
	return true
}

// Union adds the slots of another set.
func (s *Set) Union(other *Set) {
	for i, word := range other {
		s[i] |= word
	}
}

// Subtract takes out the slots of another set.
func (s *Set) Subtract(other *Set) {
	for i, word := range other {
		s[i] &^= word
	}
}

// Len counts the slots.
func (s *Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// All visits the slots in order.
func (s *Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Out gives the physical registers that are live at the end of a block.
func Out(b *mir.Block) (s Set) {
	for _, succ := range b.Succs {
		for _, in := range succ.LiveIns {
			s.Add(in.Reg.Slots())
		}
	}
	return s
}

// StepBack turns the registers that are live behind mi into those live before it. A slot of which mi writes only
// half stays live.
func (s *Set) StepBack(mi *mir.Instr) {
	if mi.Is(target.Call) {
		s.keepPreserved(mi.RegMask())
	}
	operands := mi.Operands()
	for i := range operands {
		if o := &operands[i]; o.IsDef() && o.Reg().IsPhysical() && o.Reg().Bits() != 16 {
			s.Remove(o.Reg().Slots())
		}
	}
	for i := range operands {
		if o := &operands[i]; o.Reg().IsPhysical() && !o.Is(mir.Define|mir.Undef) {
			s.Add(o.Reg().Slots())
		}
	}
}

func (s *Set) keepPreserved(mask *target.RegMask) {
	for slot := range s.All() {
		if mask != nil && !mask.Preserves(target.AtSlot(slot, 1)) {
			s.Remove(slot, 1)
		}
	}
}

// A Cursor goes up a block for a pass that seldom asks which physical registers are live. It costs nothing until then.
type Cursor struct {
	live    Set
	started bool
	// passed is the last instruction that live has been stepped over, or nil. It must stay in the block.
	passed *mir.Instr
}

// Behind gives the registers that are live behind mi, which is no further down than the last one that was asked for.
func (c *Cursor) Behind(mi *mir.Instr) *Set {
	if !c.started {
		c.live, c.started = Out(mi.Block()), true
	}
	next := mi.Block().Last()
	if c.passed != nil {
		next = c.passed.Prev()
	}
	for ; next != mi; next = next.Prev() {
		c.live.StepBack(next)
		c.passed = next
	}
	return &c.live
}

// UpdateLiveIns recomputes which physical registers are live into each block.
func UpdateLiveIns(f *mir.Function) {
	reserved := Reserved(f)
	sets, settled := mir.Scratch[Set](f, f.BlockLimit()), mir.Scratch[bool](f, f.BlockLimit())
	order := inFlowOrder(f)
	for left := len(order); left > 0; {
		for _, b := range slices.Backward(order) {
			if settled[b.Number] {
				continue
			}
			settled[b.Number] = true
			left--
			var s Set
			for _, succ := range b.Succs {
				s.Union(&sets[succ.Number])
			}
			for mi := b.Last(); mi != nil; mi = mi.Prev() {
				s.StepBack(mi)
			}
			s.Subtract(&reserved)
			if s == sets[b.Number] {
				continue
			}
			sets[b.Number] = s
			for _, pred := range b.Preds {
				if settled[pred.Number] {
					settled[pred.Number] = false
					left++
				}
			}
		}
	}
	for _, b := range f.Blocks {
		in := &sets[b.Number]
		b.LiveIns = slices.Grow(b.LiveIns[:0], in.Len())
		for slot := range in.All() {
			b.LiveIns = append(b.LiveIns, mir.LiveIn{Reg: target.AtSlot(slot, 1)})
		}
	}
}

// inFlowOrder lists the blocks that cannot be reached, and then the others in reverse post-order.
func inFlowOrder(f *mir.Function) []*mir.Block {
	order := f.ReversePostOrder()
	if len(order) == len(f.Blocks) {
		return order
	}
	graph, _ := f.Graph()
	unreachable := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *mir.Block) bool {
		return graph.Dominators().Reachable(b.Number)
	})
	return append(unreachable, order...)
}

// MarkDead flags the physical results that nothing reads, and drops the kill flags, which no later pass keeps true.
func MarkDead(f *mir.Function) {
	reserved := Reserved(f)
	for _, b := range f.Blocks {
		s := Out(b)
		for mi := b.Last(); mi != nil; mi = mi.Prev() {
			matters := mi.Is(target.Call)
			operands := mi.Operands()
			for i := range operands {
				o := &operands[i]
				o.Flags &^= mir.Kill | mir.Dead
				if r := o.Reg(); r.IsPhysical() && !reserved.Covers(r) {
					matters = true
					if o.IsDef() && !s.Touches(r) && !reserved.Touches(r) {
						o.Flags |= mir.Dead
					}
				}
			}
			if matters {
				s.StepBack(mi)
			}
		}
	}
}

// Written gives the physical registers that anything in the function writes.
func Written(f *mir.Function) (s Set) {
	var seen []*target.RegMask
	for mi := range f.Instrs() {
		if mask := mi.RegMask(); mask != nil && !slices.Contains(seen, mask) {
			seen = append(seen, mask)
			s.Union(Destroyed(mask))
		}
		operands := mi.Operands()
		for i := range operands {
			if o := &operands[i]; o.IsDef() && o.Reg().IsPhysical() {
				s.Add(o.Reg().Slots())
			}
		}
	}
	return s
}

// Call is a place at which some slots lose their values.
type Call struct {
	At        Point
	Destroyed *Set
}

// Calls lists the calls in order.
func (x *Index) Calls() (calls []Call) {
	sets := map[*target.RegMask]*Set{}
	for mi := range x.f.Having(target.Call) {
		mask := mi.RegMask()
		if mask == nil {
			continue
		}
		if sets[mask] == nil {
			sets[mask] = Destroyed(mask)
		}
		calls = append(calls, Call{At: At(mi), Destroyed: sets[mask]})
	}
	return calls
}

// Destroyed gives the slots that a mask does not preserve.
func Destroyed(mask *target.RegMask) *Set {
	var s Set
	for slot := range MaxSlots {
		if !mask.Preserves(target.AtSlot(slot, 1)) {
			s.Add(slot, 1)
		}
	}
	return &s
}

// Physical appends to ranges, which are empty, the range of each slot that is not reserved. It adds the slots that
// have one to used, which is empty too.
func (x *Index) Physical(ranges *[MaxSlots]Range, used *Set) {
	reserved := Reserved(x.f)
	var end [MaxSlots]Point // where the value that is live at the current point is last read
	for _, b := range slices.Backward(x.f.Blocks) {
		open := Out(b)
		for slot := range open.All() {
			end[slot] = x.End(b)
		}
		for mi := b.Last(); mi != nil; mi = mi.Prev() {
			reads := false
			operands := mi.Operands()
			for i := range operands {
				o := &operands[i]
				if !o.Reg().IsPhysical() || reserved.Covers(o.Reg()) {
					continue
				}
				reads = reads || !o.IsDef()
				// A clobber of s[32:47] counts for those of its parts that are not reserved.
				for slot, n := o.Reg().Slots(); n > 0 && o.IsDef(); slot, n = slot+1, n-1 {
					if !reserved.Any(slot, 1) {
						ranges[slot] = append(ranges[slot], Segment{DefPoint(o), max(end[slot], At(mi)+1), DefPoint(o)})
						end[slot] = 0
						used.Add(slot, 1)
					}
				}
			}
			for i := 0; reads && i < len(operands); i++ {
				o := &operands[i]
				if !o.Reg().IsPhysical() || o.Is(mir.Define|mir.Undef) {
					continue
				}
				for slot, n := o.Reg().Slots(); n > 0; slot, n = slot+1, n-1 {
					if end[slot] == 0 && !reserved.Any(slot, 1) {
						end[slot] = At(mi)
						open.Add(slot, 1)
					}
				}
			}
		}
		for slot := range open.All() {
			if end[slot] != 0 {
				ranges[slot], end[slot] = append(ranges[slot], Segment{x.Start(b), end[slot], x.Start(b)}), 0
				used.Add(slot, 1)
			}
		}
	}
	for slot := range used.All() {
		slices.Reverse(ranges[slot])
	}
}
