package live

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Machine is a target whose physical registers are runs of 32-bit slots on one line, and whose classes have parts.
type Machine interface {
	target.Machine
	Slots(mir.Reg) (first, n int)
	AtSlot(first, n int) mir.Reg
	// FirstBit is where on the line a register begins.
	FirstBit(mir.Reg) int
	SubRegClass(*target.RegClass, target.SubReg) *target.RegClass
	MatchingSuperClass(super, part *target.RegClass, sub target.SubReg) *target.RegClass
}

// MachineOf gives the machine of a selected function. The registers that the function sets aside count as reserved.
func MachineOf(f *mir.Function) Machine { return reserving{Machine: f.Target.(Machine), info: f.Info} }

type reserving struct {
	Machine
	info mir.Info
}

func (m reserving) Reserved(r mir.Reg) bool { return m.Machine.Reserved(r) || m.info.Reserves(r) }

// MaxSlots bounds the line of slots.
const MaxSlots = 768

// Set is a set of slots.
type Set [MaxSlots / 64]uint64

// Add puts a run of slots in.
func (s *Set) Add(first, n int) {
	for i := first; i < first+n; i++ {
		s[i/64] |= 1 << (i % 64)
	}
}

// Remove takes a run of slots out.
func (s *Set) Remove(first, n int) {
	for i := first; i < first+n; i++ {
		s[i/64] &^= 1 << (i % 64)
	}
}

// Any reports whether any slot of a run is in the set.
func (s *Set) Any(first, n int) bool {
	for i := first; i < first+n; i++ {
		if s[i/64]>>(i%64)&1 != 0 {
			return true
		}
	}
	return false
}

// Union adds the slots of another set.
func (s *Set) Union(other *Set) {
	for i, word := range other {
		s[i] |= word
	}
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
	m := b.Func().Target.(Machine)
	for _, succ := range b.Succs {
		for _, in := range succ.LiveIns {
			s.Add(m.Slots(in.Reg))
		}
	}
	return s
}

// StepBack turns the registers that are live behind mi into those live before it. A slot of which mi writes only
// half stays live.
func (s *Set) StepBack(m Machine, mi *mir.Instr) {
	if mask := mi.RegMask(); mask != nil {
		for slot := range s.All() {
			if !mask.Preserves(m.AtSlot(slot, 1)) {
				s.Remove(slot, 1)
			}
		}
	}
	operands := mi.Operands()
	for i := range operands {
		if o := &operands[i]; o.IsDef() && o.Reg().IsPhysical() && m.RegBits(o.Reg()) != 16 {
			s.Remove(m.Slots(o.Reg()))
		}
	}
	for i := range operands {
		if o := &operands[i]; o.Reg().IsPhysical() && !o.Is(mir.Define|mir.Undef) {
			s.Add(m.Slots(o.Reg()))
		}
	}
}

// UpdateLiveIns recomputes which physical registers are live into each block.
func UpdateLiveIns(f *mir.Function) {
	m := MachineOf(f)
	for _, b := range f.Blocks {
		b.LiveIns = nil
	}
	outs := mir.Scratch[Set](f, len(f.Blocks))
	for first, changed := true, true; changed; first = false {
		changed = false
		for i, b := range slices.Backward(f.Blocks) {
			s := Out(b)
			if !first && s == outs[i] {
				continue
			}
			outs[i] = s
			for mi := range b.Backward() {
				s.StepBack(m, mi)
			}
			before := len(b.LiveIns)
			b.LiveIns = b.LiveIns[:0]
			for slot := range s.All() {
				if r := m.AtSlot(slot, 1); !m.Reserved(r) {
					b.LiveIns = append(b.LiveIns, mir.LiveIn{Reg: r})
				}
			}
			changed = changed || len(b.LiveIns) != before && len(b.Preds) > 0
		}
	}
}

// MarkDead flags the physical results that nothing reads, and drops the kill flags, which no later pass keeps true.
func MarkDead(f *mir.Function) {
	m := MachineOf(f)
	for _, b := range f.Blocks {
		s := Out(b)
		for mi := range b.Backward() {
			for i := range mi.Len() {
				o := mi.Operand(i)
				o.Flags &^= mir.Kill | mir.Dead
				if r := o.Reg(); o.IsDef() && r.IsPhysical() && !s.Any(m.Slots(r)) && !m.Reserved(r) {
					o.Flags |= mir.Dead
				}
			}
			s.StepBack(m, mi)
		}
	}
}

// Written gives the physical registers that anything in the function writes.
func Written(f *mir.Function) (s Set) {
	m := MachineOf(f)
	var seen []*target.RegMask
	for mi := range f.Instrs() {
		if mask := mi.RegMask(); mask != nil && !slices.Contains(seen, mask) {
			seen = append(seen, mask)
			s.Union(Destroyed(m, mask))
		}
		for i := range mi.Len() {
			if o := mi.Operand(i); o.IsDef() && o.Reg().IsPhysical() {
				s.Add(m.Slots(o.Reg()))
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
	m, sets := MachineOf(x.f), map[*target.RegMask]*Set{}
	for mi := range x.f.Instrs() {
		mask := mi.RegMask()
		if mask == nil {
			continue
		}
		if sets[mask] == nil {
			sets[mask] = Destroyed(m, mask)
		}
		calls = append(calls, Call{At: At(mi), Destroyed: sets[mask]})
	}
	return calls
}

// Destroyed gives the slots that a mask does not preserve.
func Destroyed(m Machine, mask *target.RegMask) *Set {
	var s Set
	for slot := range MaxSlots {
		if !mask.Preserves(m.AtSlot(slot, 1)) {
			s.Add(slot, 1)
		}
	}
	return &s
}

// Physical appends to ranges, which are empty, the range of each slot that is not reserved. It gives the slots that
// have one.
func (x *Index) Physical(ranges *[MaxSlots]Range) (used Set) {
	m := MachineOf(x.f)
	var end [MaxSlots]Point // where the value that is live at the current point is last read
	for _, b := range slices.Backward(x.f.Blocks) {
		open := Out(b)
		for slot := range open.All() {
			end[slot] = x.End(b)
		}
		for mi := range b.Backward() {
			for _, defs := range [...]bool{true, false} {
				for i := range mi.Len() {
					o := mi.Operand(i)
					if !o.Reg().IsPhysical() || o.IsDef() != defs || !defs && o.Is(mir.Undef) {
						continue
					}
					first, n := m.Slots(o.Reg())
					// A tuple is reserved if any part is, as a clobber of s[32:47] is; its other parts still count.
					reserved := m.Reserved(o.Reg())
					for slot := first; slot < first+n; slot++ {
						if reserved && (n == 1 || m.Reserved(m.AtSlot(slot, 1))) {
							continue
						}
						if defs {
							ranges[slot] = append(ranges[slot],
								Segment{DefPoint(o), max(end[slot], At(mi)+1), DefPoint(o)})
							end[slot] = 0
							used.Add(slot, 1)
						} else if end[slot] == 0 {
							end[slot] = At(mi)
							open.Add(slot, 1)
						}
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
	return used
}
