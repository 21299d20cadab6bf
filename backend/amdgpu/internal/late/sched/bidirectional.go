package sched

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A choice is a node at one end, with what placing it there would do to the use of registers.
type choice struct {
	*node
	zone             *zone
	excess, critical overshoot
}

// An overshoot says by how much the registers of a file pass a limit; file is noFile if none does.
type overshoot struct{ file, by int }

// scheduler works on one region from both ends.
type scheduler struct {
	*graph
	zones [2]zone
	// slots is the number of issue slots that the whole region takes, and path its longest latency.
	slots, path int
	// Above critical, fewer waves would run; above excess, the function would not fit.
	critical, excess [noFile]int
}

// BeforeAllocation schedules for latency, as far as that does not cost the function any of its waves.
func BeforeAllocation(f *fn.Func) {
	g, lives := newGraph(f), newLives(f)
	defer spareGraphs.Put(g)
	_, goal := f.WavesPerEU()
	waves, all := goal, regions(f)
	run := func(goal int) {
		for _, r := range all {
			g.build(r.block, r.first(), r.end)
			g.clusterAccesses()
			g.fuseConditions()
			g.measure()
			s := newScheduler(g, goal)
			s.pressure.start(g, lives, r)
			order := s.run()
			after := s.pressure.peak(order)
			if after[scalars] > s.critical[scalars] || after[vectors] > s.critical[vectors] {
				before := s.pressure.peak(g.nodes)
				reached := f.Occupancy(after[scalars], after[vectors])
				if waves = min(waves, max(reached, f.Occupancy(before[scalars], before[vectors]))); reached < waves {
					continue
				}
			}
			r.arrange(order)
		}
	}
	// If some region cannot keep the waves, the others need not try to.
	run(goal)
	if waves < goal {
		run(waves)
	}
	f.FI.Occupancy = waves
}

func newScheduler(g *graph, waves int) *scheduler {
	const margin = 3
	s := &scheduler{graph: g, path: g.exit.distance[top]}
	s.zones[bottom].end, s.zones[top].placed = bottom, make([]*node, 0, len(g.nodes))
	sgprs, vgprs := g.MaxRegisters()
	s.excess = [noFile]int{sgprs - margin, vgprs - margin}
	s.critical = [noFile]int{min(g.SGPRsFor(waves), sgprs) - margin, min(g.VGPRsFor(waves), vgprs) - margin}
	for i, n := range g.nodes {
		s.slots += n.slots
		if n.waiting[top] == 0 {
			s.zones[top].available = append(s.zones[top].available, n)
		}
		if n = g.nodes[len(g.nodes)-1-i]; n.waiting[bottom] == 0 {
			s.zones[bottom].available = append(s.zones[bottom].available, n)
		}
	}
	s.zones[bottom].release(g.exit)
	for _, n := range s.zones[bottom].available {
		s.path = max(s.path, n.distance[top])
	}
	return s
}

func (s *scheduler) run() []*node {
	for range s.nodes {
		n, z := s.pick()
		for end := range s.zones {
			s.zones[end].available = without(s.zones[end].available, n)
		}
		s.pressure.place(n, z.end)
		z.pullCopies(n)
		z.place(n)
	}
	slices.Reverse(s.zones[bottom].placed)
	return append(s.zones[top].placed, s.zones[bottom].placed...)
}

// pullCopies moves the placed copies that only serve a physical register of n next to it.
func (z *zone) pullCopies(n *node) {
	for _, e := range n.toward(z.end) {
		if i := slices.Index(z.placed, e.to); e.kind == physical && i >= 0 && len(e.to.toward(opposite(z.end))) == 1 {
			if mi := e.to.first(); mi.Op == op.COPY || fn.Of(mi.Func()).I(mi).Has(isa.MoveImm) {
				z.placed = append(slices.Delete(z.placed, i, i+1), e.to)
			}
		}
	}
}

func (s *scheduler) pick() (*node, *zone) {
	ends := [...]*zone{&s.zones[bottom], &s.zones[top]}
	for _, z := range ends {
		if len(z.available) == 1 {
			return z.available[0], z
		}
	}
	for _, z := range ends {
		urgent := s.isLatencyBound(z)
		if z.best.node != nil && !z.best.placed && !urgent {
			continue
		}
		z.best = choice{}
		for _, n := range z.available {
			if c := s.weigh(n, z); z.best.node == nil || s.compare(&c, &z.best, urgent) < 0 {
				z.best = c
			}
		}
	}
	best := ends[0].best
	if s.compare(&ends[1].best, &best, false) < 0 {
		best = ends[1].best
	}
	return best.node, best.zone
}

// isLatencyBound reports whether the critical path, and not the number of instructions, decides when z is done.
func (s *scheduler) isLatencyBound(z *zone) bool {
	left := z.ahead
	for _, n := range z.available {
		left = max(left, n.distance[opposite(z.end)])
	}
	return s.slots-z.issued-left <= 1 && (z.cycle > s.path || z.cycle > 0 && z.cycle+left > s.path)
}

func (s *scheduler) weigh(n *node, z *zone) choice {
	const lookAhead = 16
	c := choice{n, z, overshoot{file: noFile}, overshoot{file: noFile}}
	now, next := s.pressure.current[z.end], s.pressure.after(n, z.end)
	if now[vectors]+lookAhead >= s.excess[vectors] {
		if next[vectors] >= s.excess[vectors] {
			c.excess = overshoot{vectors, next[vectors] - s.excess[vectors]}
		}
	} else if min(now[scalars], next[scalars]) >= s.excess[scalars] {
		c.excess = overshoot{scalars, next[scalars] - s.excess[scalars]}
	}
	for file := range noFile {
		if by := next[file] - s.critical[file]; by >= c.critical.by {
			c.critical = overshoot{file, by}
		}
	}
	return c
}

// A bias says when a node is best placed, to keep a physical register's life short.
type bias int

const (
	soon bias = iota
	whenever
	late
)

func (s *scheduler) physicalBias(c *choice) bias {
	mi, end := c.first(), c.zone.end
	// A copy's operand on the side of this zone has been placed; the other has not.
	placedSide, openSide := 1, 0
	if end == bottom {
		placedSide, openSide = 0, 1
	}
	switch {
	case mi.Op == op.COPY && mi.Reg(placedSide).IsPhysical():
		return soon
	case mi.Op == op.COPY && mi.Reg(openSide).IsPhysical():
		if c.waiting[opposite(end)] == 0 {
			return late
		}
		return soon
	case s.I(mi).Has(isa.MoveImm) && mi.Reg(0).IsPhysical():
		if end == top {
			return late
		}
		return soon
	}
	return whenever
}

// compare is negative if a is the better choice. Latency counts only if it is urgent.
func (s *scheduler) compare(a, b *choice, urgent bool) int {
	z := a.zone
	byBias := cmp.Compare(s.physicalBias(a), s.physicalBias(b))
	byCluster := preferring(z.continuesCluster(a.node), b.zone.continuesCluster(b.node))
	if byBias != 0 || z != b.zone {
		return cmp.Or(byBias, byCluster)
	}
	byLatency := 0
	if urgent {
		byLatency = z.byLatency(a.node, b.node)
	}
	bySource := a.number - b.number
	if z.end == bottom {
		bySource = -bySource
	}
	return cmp.Or(
		a.excess.compare(b.excess),
		a.critical.compare(b.critical),
		z.stall(a.node)-z.stall(b.node),
		byCluster,
		a.weaklyWaiting[z.end]-b.weaklyWaiting[z.end],
		byLatency,
		bySource,
	)
}

// compare is negative if x is the lesser harm: none at all, then vector registers, then the smaller amount.
func (x overshoot) compare(y overshoot) int { return cmp.Or(y.file-x.file, x.by-y.by) }
