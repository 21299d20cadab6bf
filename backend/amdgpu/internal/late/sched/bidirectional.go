package sched

import (
	"cmp"
	"slices"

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
	// passes is for how long it keeps the matrix unit.
	passes int
	limits
	// open is the part of the region that lies between the zones.
	open region
	// pathBound puts latency before stalls and clusters.
	pathBound bool
	// strained says that some choice would have reached a limit.
	strained bool
}

func newScheduler(g *graph, r region, budget limits) *scheduler {
	s := &scheduler{graph: g, limits: budget, path: g.exit.distance[top], open: r}
	s.zones = [2]zone{g.newZone(top), g.newZone(bottom)}
	for i, n := range g.nodes {
		s.slots += n.slots
		s.passes += n.passes
		mi := n.first()
		n.copiesPhysical = mi.Op == op.COPY && mi.Reg(1).IsPhysical() ||
			(mi.Op == op.COPY || g.I(mi).Has(isa.MoveImm)) && mi.Reg(0).IsPhysical()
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
		s.move(n, z)
		s.pullCopies(n, z)
		z.place(n)
	}
	slices.Reverse(s.zones[bottom].placed)
	return append(s.zones[top].placed, s.zones[bottom].placed...)
}

// move puts the instructions of n at the inner edge of a zone. Those that are there already are not touched, since a
// move vacates a place.
func (s *scheduler) move(n *node, z *zone) {
	if z.end == top {
		s.open.takeFirst(n)
		return
	}
	for _, mi := range slices.Backward(n.instrs) {
		if mi.Next() != s.open.end {
			mi.MoveTo(s.open.block, s.open.end)
		}
		s.open.end = mi
	}
}

// pullCopies moves the placed copies that only serve a physical register of n next to it.
func (s *scheduler) pullCopies(n *node, z *zone) {
	before := n.first()
	if z.end == bottom {
		before = n.instrs[len(n.instrs)-1].Next()
	}
	for _, e := range n.toward(z.end) {
		if e.kind != physical || e.to == s.exit || len(e.to.toward(opposite(z.end))) != 1 {
			continue
		}
		mi := e.to.first()
		if i := slices.Index(z.placed, e.to); i >= 0 && (mi.Op == op.COPY || s.I(mi).Has(isa.MoveImm)) {
			z.placed = append(slices.Delete(z.placed, i, i+1), e.to)
			if before == mi {
				before = mi.Next() // it is there already, and vacates a place all the same
			}
			mi.MoveTo(s.open.block, before)
		}
	}
}

func (s *scheduler) pick() (*node, *zone) {
	ends := [...]*zone{&s.zones[bottom], &s.zones[top]}
	for _, z := range ends {
		if ready := s.candidates(z); len(ready) == 1 {
			return ready[0], z
		}
	}
	for _, z := range ends {
		aim := s.aimOf(z)
		if z.best.node != nil && !z.best.placed && aim == (policy{}) {
			continue
		}
		z.best = choice{}
		relaxed := s.isRelaxed(z)
		c := choice{zone: z, excess: overshoot{file: noFile}, critical: overshoot{file: noFile}}
		for _, c.node = range s.candidates(z) {
			if !relaxed {
				s.weigh(&c)
			}
			if z.best.node == nil || s.compare(&c, &z.best, aim) < 0 {
				z.best = c
			}
		}
	}
	best := ends[0].best
	if s.compare(&ends[1].best, &best, policy{}) < 0 {
		best = ends[1].best
	}
	return best.node, best.zone
}

// candidates lists the nodes that z may take now. If there is none, it waits for one.
func (s *scheduler) candidates(z *zone) []*node {
	if !s.inOrder && z.matrix.passes == 0 {
		return z.available
	}
	from := func(n *node) int { return max(z.unitIsFreeAt(n), n.ready[z.end]*count(s.inOrder)) }
	first := slices.MinFunc(z.available, func(a, b *node) int { return from(a) - from(b) })
	z.advance(max(z.cycle, from(first)))
	return slices.DeleteFunc(slices.Clone(z.available), func(n *node) bool { return from(n) > z.cycle })
}

// A policy says what counts in the next choice, beside what always does.
type policy struct {
	// urgent says that the critical path, and not the amount of work, decides when the zone is done.
	urgent   bool
	appetite int
}

func (s *scheduler) aimOf(z *zone) policy {
	left := z.ahead
	for _, n := range z.available {
		left = max(left, n.distance[opposite(z.end)])
	}
	crowded := !s.inOrder && max(s.slots-z.issued, s.passes-z.matrix.passes)-left > 1
	return policy{
		urgent:   !crowded && (z.cycle > s.path || z.cycle > 0 && z.cycle+left > s.path),
		appetite: s.appetite(z, crowded),
	}
}

// isRelaxed reports whether no one node can take z to a limit.
func (s *scheduler) isRelaxed(z *zone) bool {
	for file := range accumulators {
		if s.pressure.current[z.end][file]+s.pressure.step[file] >= min(s.critical[file], s.excess[file]) {
			return false
		}
	}
	return true
}

// weigh fills in what a choice does to the use of registers.
func (s *scheduler) weigh(c *choice) {
	const lookAhead = 16
	c.excess, c.critical = overshoot{file: noFile}, overshoot{file: noFile}
	p, end := &s.pressure, c.zone.end
	now := &p.current[end]
	next := [...]int{scalars: p.after(c.node, end, scalars), vectors: p.after(c.node, end, vectors)}
	if now[vectors]+lookAhead >= s.excess[vectors] {
		if next[vectors] >= s.excess[vectors] {
			c.excess = overshoot{vectors, next[vectors] - s.excess[vectors]}
		}
	} else if min(now[scalars], next[scalars]) >= s.excess[scalars] {
		c.excess = overshoot{scalars, next[scalars] - s.excess[scalars]}
	}
	for file := range accumulators {
		if by := next[file] - s.critical[file]; by >= c.critical.by {
			c.critical = overshoot{file, by}
		}
	}
	s.strained = s.strained || c.excess.file != noFile || c.critical.file != noFile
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

// compare is negative if a is the better choice.
func (s *scheduler) compare(a, b *choice, aim policy) int {
	z := a.zone
	if a.copiesPhysical || b.copiesPhysical {
		if byBias := cmp.Compare(s.physicalBias(a), s.physicalBias(b)); byBias != 0 {
			return byBias
		}
	}
	byCluster := preferring(z.continuesCluster(a.node), b.zone.continuesCluster(b.node))
	switch {
	case z != b.zone:
		return byCluster
	case a.excess != b.excess:
		return a.excess.compare(b.excess)
	case a.critical != b.critical:
		return a.critical.compare(b.critical)
	}
	if s.pathBound {
		if byLatency := z.byLatency(a.node, b.node); byLatency != 0 {
			return byLatency
		}
	}
	if byStall := z.stall(a.node) - z.stall(b.node); byStall != 0 {
		return byStall
	}
	byLatency := 0
	if aim.urgent {
		byLatency = z.byLatency(a.node, b.node)
	}
	bySource := a.number - b.number
	if z.end == bottom {
		bySource = -bySource
	}
	byUnit := aim.appetite * (b.passes - a.passes)
	return cmp.Or(byCluster, a.weaklyWaiting[z.end]-b.weaklyWaiting[z.end], byUnit, byLatency, bySource)
}

// compare is negative if x is the lesser harm: none at all, then vector registers, then the smaller amount.
func (x overshoot) compare(y overshoot) int { return cmp.Or(y.file-x.file, x.by-y.by) }
