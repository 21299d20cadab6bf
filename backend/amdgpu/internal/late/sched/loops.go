package sched

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// In a loop of one block, a round cannot begin before the values that it takes from the last one are there. If that
// wait is shorter than the round's own critical path, that path counts, and latency goes before all but registers.

// isPathBound reports whether the region is in such a loop.
func (s *scheduler) isPathBound(b *mir.Block) bool {
	if s.inOrder || !slices.Contains(b.Succs, b) {
		return false
	}
	carried := s.carriedLatency()
	return carried > 0 && carried < s.path && int(s.path)*int(s.slots) > int(max(carried, s.slots))
}

// carriedLatency is the longest way from a reader of the last round's value to the write of the next one's.
func (s *scheduler) carriedLatency() (longest int32) {
	for i := range s.pressure.virtual {
		t := &s.pressure.virtual[i]
		if t.liveOut == 0 {
			continue
		}
		// The last write counts, and the readers before the first.
		var writer *node
		var way int32
		for e := t.mentions; e != nil; e = e.next {
			if e.writes != 0 {
				writer, way = cmp.Or(writer, e.node), 0
			} else if writer != nil {
				from, to := e.node.distance, writer.distance
				way = max(way, min(to[top]-from[top], from[bottom]-to[bottom])+int32(writer.timing.Latency()))
			}
		}
		longest = max(longest, way)
	}
	return longest
}
