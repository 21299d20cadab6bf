package interp

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
)

// Lane is a lane of a launch: the Number of its wave, and its own.
type Lane struct{ Wave, Lane int }

// Difference is a result that the program before a compilation does not allow.
type Difference struct {
	// Lanes are those in which that result or store differs. Before and After are of the first.
	Lanes         []Lane
	Before, After string
}

// Evidence is how much a comparison was worth.
type Evidence struct {
	// Produced says that the first program had a result or a store, and Fixed that a bit of one was defined.
	Produced, Fixed bool
}

// Compare holds the results and the memory of one launch against what another allows.
func Compare(before, after []*Wave) (e Evidence, d *Difference) {
	if d := e.compareMemory(before[0].Memory, after[0].Memory); d != nil {
		return e, d
	}
	for i := range before {
		if d := e.compareResults(before[i], after[i]); d != nil {
			return e, d
		}
	}
	return e, nil
}

func (e *Evidence) compareResults(before, after *Wave) (d *Difference) {
	for k, more := 0, true; more && d == nil; k++ {
		more = false
		for i, lane := range before.Lanes {
			want, got := before.Results[i], after.Results[i]
			if k >= max(len(want), len(got)) || before.ended>>lane&1 != 0 {
				continue
			}
			more = true
			var found Difference
			if len(want) != len(got) {
				found.Before, found.After = fmt.Sprint(len(want), " results"), fmt.Sprint(len(got), " results")
			} else {
				width := min(want[k].Value.Width(), got[k].Value.Width())
				w, g := want[k].Value.Slice(0, width), Known(got[k].Value.Slice(0, width).Bits)
				e.Produced, e.Fixed = true, e.Fixed || !w.Undef.IsOnes()
				if w.Allows(g) {
					continue
				}
				found.Before, found.After = want[k].Name+" = "+w.String(), got[k].Name+" = "+g.String()
			}
			d = cmp.Or(d, &found)
			d.Lanes = append(d.Lanes, Lane{before.Number, lane})
		}
	}
	return d
}

// final gives the state of a byte when the run has ended.
func (m *Memory) final(a Address) content {
	c := m.stored(a)
	switch {
	case c == nil:
		return m.unwritten(a)
	case c.raced():
		return content{bits: c.bits, undef: 0xff}
	}
	return c.content
}

// Final gives up to eight bytes as they are when the run has ended.
func (m *Memory) Final(a Address, size int) Value {
	var set, undef uint64
	for i := range size {
		c := m.final(a.Plus(i))
		set, undef = set|uint64(c.bits)<<(8*i), undef|uint64(c.undef)<<(8*i)
	}
	return Value{Bits: apint.Unsigned(8*size, set), Undef: apint.Unsigned(8*size, undef)}
}

// spell describes the dword around a byte when the run has ended, and the store to the byte.
func (m *Memory) spell(a Address) string {
	first := a
	first.At &^= 3
	v := m.Final(first, 4)
	if !m.Leads() {
		v = Known(v.Bits)
	}
	text := m.inputs.world.Spell(first) + " = " + v.String()
	if c := m.stored(a); c != nil {
		return text + ", by " + m.stores[c.store].Text()
	}
	return text + ", not stored to"
}

// wrongByte is a byte that differs, with the store to blame: the first program's if it has one.
type wrongByte struct {
	at    Address
	extra bool
	store int32
	lane  Lane
}

func (e *Evidence) compareMemory(before, after *Memory) *Difference {
	var wrong []wrongByte
	for _, m := range [...]*Memory{before, after} {
		for base, page := range m.written.all {
			for i := range page {
				a, c := base.Plus(i), &page[i]
				if !c.present || m == after && before.stored(a) != nil {
					continue
				}
				if before.inputs.world.IsScratch(a) {
					continue
				}
				want := before.final(a)
				if m == before {
					e.Produced, e.Fixed = true, e.Fixed || want.undef != 0xff
				}
				if (want.bits^after.final(a).bits)&^want.undef != 0 {
					lane := Lane{m.stores[c.store].wave.Number, bits.TrailingZeros64(c.writers)}
					wrong = append(wrong, wrongByte{at: a, extra: m == after, store: c.store, lane: lane})
				}
			}
		}
	}
	if wrong == nil {
		return nil
	}
	if slices.ContainsFunc(wrong, func(b wrongByte) bool { return !b.extra }) {
		wrong = slices.DeleteFunc(wrong, func(b wrongByte) bool { return b.extra })
	}
	slices.SortFunc(wrong, func(a, b wrongByte) int {
		return cmp.Or(cmp.Compare(a.store, b.store), a.lane.Lane-b.lane.Lane, cmp.Compare(a.at.At, b.at.At))
	})
	stores := before.stores
	if wrong[0].extra {
		stores = after.stores
	}
	d := &Difference{Before: before.spell(wrong[0].at), After: after.spell(wrong[0].at)}
	for _, b := range wrong {
		if stores[b.store].Text() == stores[wrong[0].store].Text() && !slices.Contains(d.Lanes, b.lane) {
			d.Lanes = append(d.Lanes, b.lane)
		}
	}
	return d
}

// Leader gives the memory of the program that defines the results.
func (m *Memory) Leader() *Memory { return m.leader }

// Stored lists the offsets, in size bytes from an address, at which stores have left some defined bits.
func (m *Memory) Stored(a Address, size int) (offsets []int) {
	for i := range size {
		if c := m.stored(a.Plus(i)); c != nil && !c.raced() && c.undef != 0xff {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

// Holds reports whether this run has stored from one address what the leading run has from another, at the offsets.
func (m *Memory) Holds(at, led Address, offsets []int) bool {
	for _, i := range offsets {
		want, got := m.leader.stored(led.Plus(i)), m.stored(at.Plus(i))
		if got == nil || (got.bits^want.bits)&^want.undef != 0 {
			return false
		}
	}
	return true
}
