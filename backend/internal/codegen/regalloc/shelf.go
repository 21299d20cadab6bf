package regalloc

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
)

// A shelf has the spill slots of one bank, and gives out the first that is free. Thousands may be in use at once, so
// it looks at them in rows, and a row mostly shows by itself that all of its slots are taken.
type shelf struct {
	slots []tenure
	// rows has, for each full row, the most room that any of its slots has.
	rows []room
}

const rowLength = 64

// tenure lists when a slot is in use.
type tenure struct {
	slot Slot
	busy live.Range
	room room
}

// room says that a slot is free until one point, and from another, and for at most gap at a time between them.
type room struct{ until, from, gap live.Point }

func roomBeside(busy live.Range) room {
	if len(busy) == 0 {
		return room{until: math.MaxInt32}
	}
	r := room{until: busy[0].Start, from: busy[len(busy)-1].End}
	for i := 1; i < len(busy); i++ {
		r.gap = max(r.gap, busy[i].Start-busy[i-1].End)
	}
	return r
}

// lacks reports whether it is plain that a range does not fit.
func (r room) lacks(needed live.Range) bool {
	for _, s := range needed {
		if s.End > r.until && s.Start < r.from && s.End-s.Start > r.gap {
			return true
		}
	}
	return false
}

func (t *tenure) overlaps(r live.Range) bool {
	return t.room.lacks(r) || slices.ContainsFunc(r, func(s live.Segment) bool {
		next := t.busy.Find(s.Start)
		return next < len(t.busy) && t.busy[next].Start < s.End
	})
}

// take occupies the first slot that is free during a range, or else a fresh one.
func (s *shelf) take(r live.Range, fresh func() Slot) Slot {
	i := s.firstFree(r)
	if i == len(s.slots) {
		s.slots = append(s.slots, tenure{slot: fresh()})
	}
	t := &s.slots[i]
	for _, segment := range r {
		t.busy = slices.Insert(t.busy, t.busy.Find(segment.Start), segment)
	}
	t.room = roomBeside(t.busy)
	if row := i / rowLength; row < len(s.slots)/rowLength {
		s.sumUp(row)
	}
	return t.slot
}

func (s *shelf) firstFree(r live.Range) (i int) {
	for i < len(s.slots) {
		switch row := i / rowLength; {
		case i%rowLength == 0 && row < len(s.rows) && s.rows[row].lacks(r):
			i += rowLength
		case s.slots[i].overlaps(r):
			i++
		default:
			return i
		}
	}
	return i
}

func (s *shelf) sumUp(row int) {
	slots := s.slots[row*rowLength:][:rowLength]
	most := slots[0].room
	for i := range slots {
		r := slots[i].room
		most = room{until: max(most.until, r.until), from: min(most.from, r.from), gap: max(most.gap, r.gap)}
	}
	if row == len(s.rows) {
		s.rows = append(s.rows, most)
	}
	s.rows[row] = most
}
