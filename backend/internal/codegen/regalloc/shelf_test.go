package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/litrun/litrun/backend/internal/analysis/live"
)

func TestShelfGivesTheFirstFreeSlot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s shelf
	var busy []live.Range
	for range 1500 {
		var r live.Range
		start := live.Point(random.IntN(400))
		for range 1 + random.IntN(2) {
			r = append(r, live.Segment{Start: start, End: start + 1 + live.Point(random.IntN(600))})
			start = r[len(r)-1].End + live.Point(random.IntN(50))
		}
		clashes := func(a live.Segment) bool {
			return slices.ContainsFunc(r, func(b live.Segment) bool { return a.Start < b.End && b.Start < a.End })
		}
		want := slices.IndexFunc(busy, func(taken live.Range) bool { return !slices.ContainsFunc(taken, clashes) })
		if want < 0 {
			want, busy = len(busy), append(busy, nil)
		}
		busy[want] = append(busy[want], r...)
		if got := s.take(r, func() Slot { return Slot(len(s.slots)) }); got != Slot(want) {
			t.Fatalf("%v got slot %d, want %d", r, got, want)
		}
	}
	if len(s.rows) < 2 {
		t.Errorf("only %d rows were filled", len(s.rows))
	}
}
