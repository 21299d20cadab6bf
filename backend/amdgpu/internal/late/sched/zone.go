package sched

// A zone is one end of the region, and what has been placed there.
type zone struct {
	end int
	// available is in no order: a rank tells any two nodes apart.
	available []*node
	placed    []*node
	cycle     int32
	issued    int32
	// reached is the longest latency from this end to a placed node; ahead, what is left of that from one to the other
	// end.
	reached, ahead int32
	// farthest is the longest latency from an available node to the other end, and atFarthest counts the nodes that
	// have it. Once that is zero, farthest is only a bound.
	farthest, atFarthest int32
	cluster              int32
	matrix               matrixUse
	// best is the last choice, which is kept while the other end is worked on.
	best *node
	// due is room for the available nodes that may be taken now.
	due       []*node
	shortlist shortlist
}

// openZone gives the zone at an end, with the nodes that are available there at first.
func (g *graph) openZone(end int) *zone {
	z := &g.zones[end]
	available, placed := resize(z.available, len(g.nodes)), resize(z.placed, len(g.nodes))
	*z = zone{end: end, available: available[:0], placed: placed[:0], due: z.due, shortlist: z.shortlist.emptied(end)}
	for _, n := range g.nodes {
		if n.waiting[end] == 0 {
			z.offer(n)
		}
	}
	return z
}

// opposite gives the other end of a region.
func opposite(end int) int { return top + bottom - end }

func (z *zone) offer(n *node) {
	z.available = append(z.available, n)
	n.listed[z.end] = int32(len(z.available))
	z.shortlist.note(n)
	z.noteDistance(n)
}

func (z *zone) noteDistance(n *node) {
	distance := n.distance[opposite(z.end)]
	if distance > z.farthest {
		z.farthest, z.atFarthest = distance, 0
	}
	z.atFarthest += count(distance == z.farthest)
}

// withdraw takes n from the available nodes, if it is one.
func (z *zone) withdraw(n *node) {
	at := n.listed[z.end]
	if at == 0 {
		return
	}
	last := z.available[len(z.available)-1]
	z.available[at-1], last.listed[z.end] = last, at
	z.available = z.available[:len(z.available)-1]
	z.atFarthest -= count(n.distance[opposite(z.end)] == z.farthest)
}

// pathLeft is the longest latency that lies before the zone.
func (z *zone) pathLeft() int32 {
	if z.atFarthest == 0 && z.farthest > z.ahead {
		z.farthest = 0
		for _, n := range z.available {
			z.noteDistance(n)
		}
	}
	return max(z.ahead, z.farthest)
}

func (z *zone) advance(to int32) {
	z.ahead, z.cycle = max(z.ahead-(to-z.cycle), 0), to
}

// release makes the nodes that only waited for n available.
func (z *zone) release(n *node) {
	end := z.end
	ready := n.ready[end]
	for _, e := range n.toward(opposite(end)) {
		next := e.to
		if e.kind == weak {
			next.weaklyWaiting[end]--
			continue
		}
		next.ready[end] = max(next.ready[end], ready+int32(e.latency))
		next.waiting[end]--
		if next.waiting[end] == 0 && !next.placed {
			z.offer(next)
		}
	}
}

func (z *zone) place(n *node) {
	n.placed, n.ready[z.end] = true, max(n.ready[z.end], z.cycle)
	z.placed = append(z.placed, n)
	z.cluster = n.cluster
	z.issued += n.slots
	z.reached, z.ahead = max(z.reached, n.distance[z.end]), max(z.ahead, n.distance[opposite(z.end)])
	z.occupyUnit(n)
	z.advance(n.ready[z.end] + n.slots)
	z.release(n)
}

// A rank says how good a node is for a zone. The fields count in their order, and less is better.
type rank struct {
	// harm is what the node does to registers.
	harm int64
	// path is the node's lateness, where that goes before stalls.
	path int64
	// delay has the stall, and below it what keeps clusters together.
	delay int64
	// rest has the lateness, where that counts, and below it the place in the code.
	rest int64
}

func (a rank) before(b rank) bool {
	switch {
	case a.harm != b.harm:
		return a.harm < b.harm
	case a.path != b.path:
		return a.path < b.path
	case a.delay != b.delay:
		return a.delay < b.delay
	}
	return a.rest < b.rest
}

// The widths of a distance and of a node's number within a rank.
const distanceBits, numberBits = 24, 15

// delay is that part of a rank, with its 32 lowest bits free.
func (z *zone) delay(n *node) int64 { return int64(2*z.stall(n)+count(!z.continuesCluster(n))) << 32 }

func (z *zone) stall(n *node) int32 { return max(n.ready[z.end]-z.cycle, 0) * count(n.stalls) }

func (z *zone) continuesCluster(n *node) bool { return n.cluster == z.cluster && n.cluster != 0 }

// depth is by how much a node lies farther from this end than the zone has come.
func (z *zone) depth(n *node) int32 { return max(n.distance[z.end]-max(z.reached, z.cycle), 0) }

// lateness is less for a node that is better for the critical path: one with less depth, and then one with a longer way
// to the other end. Its lowest bits are free for a turn.
func (z *zone) lateness(n *node) int64 {
	return (int64(z.depth(n))<<distanceBits - int64(n.distance[opposite(z.end)])) << numberBits
}

// turn is less for a node that the code had nearer to an end.
func (n *node) turn(end int) int64 { return int64(n.number) * int64(opposite(end)-end) }
