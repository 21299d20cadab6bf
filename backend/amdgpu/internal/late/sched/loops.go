package sched

import (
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
	return carried > 0 && carried < s.path && s.path*s.slots > max(carried, s.slots)
}

// carriedLatency is the longest way from a reader of the last round's value to the write of the next one's.
func (s *scheduler) carriedLatency() (longest int) {
	type carrier struct {
		readers []*node
		writer  *node
	}
	carriers := map[*tracked]carrier{}
	for _, n := range s.nodes {
		for _, e := range n.effects {
			if e.liveOut == 0 || !e.reg.IsVirtual() {
				continue
			}
			c := carriers[e.tracked]
			if e.writes != 0 {
				c.writer = n
			} else if c.writer == nil {
				c.readers = append(c.readers, n)
			}
			carriers[e.tracked] = c
		}
	}
	for _, c := range carriers {
		for i := 0; c.writer != nil && i < len(c.readers); i++ {
			from, to := c.readers[i].distance, c.writer.distance
			longest = max(longest, min(to[top]-from[top], from[bottom]-to[bottom])+s.Latency(c.writer.first()))
		}
	}
	return longest
}
