package regalloc

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
)

// A shelf has the spill slots of one bank, and gives out the first that is free. Thousands may be in use at once, so
// it looks at them in rows, and a row mostly shows by itself that all of its slots are taken.
type shelf struct {
	slots []tenure
	// rows has, for each full row, the latest start and the earliest end among the longest segments of its slots.
	rows []live.Segment
}

const rowLength = 64

// tenure lists when a slot is in use.
type tenure struct {
	slot Slot
	busy live.Range
	// longest is a segment of busy, which mostly shows at once that the slot is taken.
	longest live.Segment
}

// reaches reports whether a segment of r starts before the end of s, and ends behind its start.
func reaches(r live.Range, s live.Segment) bool {
	i := r.Find(s.Start)
	return i < len(r) && r[i].Start < s.End
}

func (t *tenure) overlaps(r live.Range) bool {
	return reaches(r, t.longest) || slices.ContainsFunc(r, func(s live.Segment) bool { return reaches(t.busy, s) })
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
		if segment.End-segment.Start > t.longest.End-t.longest.Start {
			t.longest = segment
		}
	}
	if row := i / rowLength; row < len(s.slots)/rowLength {
		s.sumUp(row)
	}
	return t.slot
}

func (s *shelf) firstFree(r live.Range) (i int) {
	for i < len(s.slots) {
		switch row := i / rowLength; {
		case i%rowLength == 0 && row < len(s.rows) && reaches(r, s.rows[row]):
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
	common := slots[0].longest
	for i := range slots {
		common.Start, common.End = max(common.Start, slots[i].longest.Start), min(common.End, slots[i].longest.End)
	}
	if row == len(s.rows) {
		s.rows = append(s.rows, common)
	}
	s.rows[row] = common
}
