package sched

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// scheduler works on one region from both ends.
type scheduler struct {
	*graph
	pressure *pressure
	// slots is the number of issue slots that the whole region takes, and path its longest latency.
	slots, path int32
	// passes is for how long it keeps the matrix unit.
	passes int32
	limits
	// open is the part of the region that lies between the zones.
	open region
	// pathBound puts latency before stalls and clusters.
	pathBound bool
	// strained says that some choice would have reached a limit.
	strained bool
}

func (s *scheduler) start() {
	for i, n := range s.nodes {
		s.LookAheadIn(s.instrs, i, 1)
		s.slots += n.slots
		s.passes += n.passes
		s.findBias(n)
	}
	s.openZone(top)
	z := s.openZone(bottom)
	z.release(s.exit)
	s.path = s.exit.distance[top]
	for _, n := range z.available {
		s.path = max(s.path, n.distance[top])
	}
	s.pathBound = s.isPathBound(s.open.block)
}

func (s *scheduler) run() []*node {
	s.start()
	for i := range s.nodes {
		if i%1024 == 1023 {
			s.StopIfCancelled()
		}
		n, z := s.pick()
		if s.isVast() {
			s.lookAhead(n, z.end, opposite(z.end))
		}
		s.zones[top].withdraw(n)
		s.zones[bottom].withdraw(n)
		s.pressure.place(n, z)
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
		if mi.Op != op.COPY && !s.I(mi).Has(isa.MoveImm) {
			continue
		}
		i := slices.Index(z.placed, e.to)
		z.placed = append(slices.Delete(z.placed, i, i+1), e.to)
		if before == mi {
			before = mi.Next() // it is there already, and vacates a place all the same
		}
		mi.MoveTo(s.open.block, before)
	}
}

func (s *scheduler) pick() (*node, *zone) {
	lower, upper := &s.zones[bottom], &s.zones[top]
	below := s.candidates(lower)
	if len(below) == 1 {
		return below[0], lower
	}
	above := s.candidates(upper)
	if len(above) == 1 {
		return above[0], upper
	}
	a, b := s.choose(lower, below), s.choose(upper, above)
	// Between the ends, only biases and clusters count.
	x, y := a.biasAt(bottom), b.biasAt(top)
	if y < x || y == x && upper.continuesCluster(b) && !lower.continuesCluster(a) {
		return b, upper
	}
	return a, lower
}

// candidates lists the nodes that z may take now. If there is none, it waits for one.
func (s *scheduler) candidates(z *zone) []*node {
	if !s.inOrder && z.unitIsFree() {
		return z.available
	}
	return s.waitForCandidates(z)
}

func (s *scheduler) waitForCandidates(z *zone) []*node {
	first := int32(math.MaxInt32)
	for _, n := range z.available {
		from := max(z.unitIsFreeAt(n), n.ready[z.end]*count(s.inOrder), z.cycle)
		if from < first {
			first, z.due = from, z.due[:0]
		}
		if from == first {
			z.due = append(z.due, n)
		}
	}
	z.advance(first)
	return z.due
}

// A policy says what counts in the next choice, beside what always does.
type policy struct {
	// urgent says that the critical path, and not the amount of work, decides when the zone is done.
	urgent   bool
	appetite int32
}

func (s *scheduler) aimOf(z *zone) policy {
	left := z.pathLeft()
	crowded := !s.inOrder && max(s.slots-z.issued, s.passes-z.matrix.passes)-left > 1
	return policy{
		urgent:   !crowded && (z.cycle > s.path || z.cycle > 0 && z.cycle+left > s.path),
		appetite: s.appetite(z, crowded),
	}
}

// choose gives the best of a zone's candidates.
func (s *scheduler) choose(z *zone, candidates []*node) *node {
	aim := s.aimOf(z)
	if z.best != nil && !z.best.placed && aim == (policy{}) {
		return z.best
	}
	if len(candidates) == len(z.available) {
		candidates = z.shortlist.narrow(z, s.pressure, s.pathBound || aim.urgent)
	}
	z.best = s.bestOf(z, candidates, aim)
	return z.best
}

func (s *scheduler) bestOf(z *zone, candidates []*node, aim policy) *node {
	const biasShift, weakShift = 56, 8
	end := z.end
	relaxed := s.isRelaxed(end)
	var room headroom
	if !relaxed {
		room = s.headroomAt(end)
	}
	var best *node
	var strain int64
	least := rank{harm: math.MaxInt64}
	for _, n := range candidates {
		r := rank{harm: int64(n.biasAt(end)) << biasShift}
		if !relaxed {
			if !n.growth[end].known {
				s.pressure.measureGrowth(n, end)
			}
			overshoot := room.overshoot(&n.growth[end])
			strain |= overshoot
			r.harm += overshoot
		}
		if r.harm > least.harm {
			continue
		}
		r.delay = z.delay(n) + int64(n.weaklyWaiting[end]<<weakShift-aim.appetite*n.passes)
		r.rest = n.turn(end)
		if s.pathBound {
			r.path = z.lateness(n)
		} else if aim.urgent {
			r.rest += z.lateness(n)
		}
		if r.before(least) {
			best, least = n, r
		}
	}
	s.strained = s.strained || strain != 0
	return best
}

// isRelaxed reports whether no one node can take an end to a limit.
func (s *scheduler) isRelaxed(end int) bool {
	for file := range accumulators {
		if s.pressure.current[end][file]+s.pressure.step[file] >= min(s.critical[file], s.excess[file]) {
			return false
		}
	}
	return true
}

// headroom is by how many registers a zone may grow and stay below its limits. Only one file's excess counts.
type headroom struct {
	scalars, vectors   int32
	excessFile, excess int32
}

func (s *scheduler) headroomAt(end int) headroom {
	const lookAhead = 16
	now := &s.pressure.current[end]
	below := func(limit *demand, file int) int32 { return int32(limit[file] - now[file] - 1) }
	room := headroom{scalars: below(&s.critical, scalars), vectors: below(&s.critical, vectors), excess: math.MaxInt16}
	if now[vectors]+lookAhead >= s.excess[vectors] {
		room.excessFile, room.excess = vectors, below(&s.excess, vectors)
	} else if now[scalars] >= s.excess[scalars] {
		room.excessFile, room.excess = scalars, below(&s.excess, scalars)
	}
	return room
}

// overshoot is zero if a growth reaches no limit. Otherwise it is less for less excess, and then for passing the
// critical number of vector registers rather than of scalar ones, and by less.
func (h *headroom) overshoot(g *growth) int64 {
	const excessShift, worseFile = 28, 1 << 27
	critical := max(int32(g.by[vectors])-h.vectors, 0)
	if over := int32(g.by[scalars]) - h.scalars; over > critical {
		critical = worseFile + over
	}
	return int64(max(int32(g.by[h.excessFile])-h.excess, 0))<<excessShift + int64(critical)
}

// A bias says when a node is best placed, to keep a physical register's life short.
type bias int8

const (
	soon bias = iota - 1
	whenever
	late
	// lateIfLast is soon, unless nothing else of the region waits for the node.
	lateIfLast
)

func (s *scheduler) findBias(n *node) {
	switch mi := n.first(); {
	case mi.Op == op.COPY:
		n.bias[top] = copyBias(mi.Reg(1).IsPhysical(), mi.Reg(0).IsPhysical())
		n.bias[bottom] = copyBias(mi.Reg(0).IsPhysical(), mi.Reg(1).IsPhysical())
	case mi.Len() > 0 && mi.Reg(0).IsPhysical() && s.I(mi).Has(isa.MoveImm):
		n.bias = [2]bias{top: late, bottom: soon}
	}
}

// copyBias takes whether a copy names a physical register on the side that has been placed, and on the other.
func copyBias(placedSide, openSide bool) bias {
	switch {
	case placedSide:
		return soon
	case openSide:
		return lateIfLast
	}
	return whenever
}

func (n *node) biasAt(end int) bias {
	switch {
	case n.bias[end] != lateIfLast:
		return n.bias[end]
	case n.waiting[opposite(end)] == 0:
		return late
	}
	return soon
}
