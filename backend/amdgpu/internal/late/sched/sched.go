// Package sched orders instructions, before allocation and after it.
//
// A block is cut into regions at the instructions that nothing may cross. A region is a graph of dependences, from
// which a list scheduler takes one ready node at a time. It prefers, in this order: copies of physical registers next
// to those registers; fewer live registers, once there are too many; no stall; the rest of a cluster; the critical
// path, if that is what limits the region; and the order that the code had. Before allocation it works from both ends
// towards the middle, and afterwards from the top. These are llc's preferences, so the result is mostly llc's too.
package sched

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/hazard"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A zone is one end of the region, and what has been placed there.
type zone struct {
	end       int
	available []*node
	placed    []*node
	cycle     int
	issued    int
	// reached is the longest latency from this end to a placed node; ahead, what is left of that from one to the other
	// end.
	reached, ahead int
	cluster        int
	matrix         matrixUse
	// best is the last choice, which is kept while the other end is worked on.
	best choice
}

// newZone gives an empty zone, which takes over the lists of the last one at that end.
func (g *graph) newZone(end int) zone {
	n := len(g.nodes)
	g.zoneLists[end] = slices.Grow(g.zoneLists[end][:0], 2*n)
	room := g.zoneLists[end][:2*n]
	return zone{end: end, available: room[:0:n], placed: room[n:n]}
}

func (z *zone) advance(to int) {
	z.ahead, z.cycle = max(z.ahead-(to-z.cycle), 0), to
}

// release makes the nodes that only waited for n available.
func (z *zone) release(n *node) {
	for _, e := range n.toward(opposite(z.end)) {
		next := e.to
		if e.kind == weak {
			next.weaklyWaiting[z.end]--
			continue
		}
		next.ready[z.end] = max(next.ready[z.end], n.ready[z.end]+e.latency)
		next.waiting[z.end]--
		if next.waiting[z.end] == 0 && !next.placed {
			z.available = append(z.available, next)
		}
	}
}

// without removes a node from a list, whose last takes its place.
func without(list []*node, n *node) []*node {
	if i := slices.Index(list, n); i >= 0 {
		list[i] = list[len(list)-1]
		return list[:len(list)-1]
	}
	return list
}

func (z *zone) place(n *node) {
	n.placed, n.ready[z.end] = true, max(n.ready[z.end], z.cycle)
	z.placed = append(z.placed, n)
	z.cluster = n.cluster
	z.issued = z.issued + n.slots
	z.reached, z.ahead = max(z.reached, n.distance[z.end]), max(z.ahead, n.distance[opposite(z.end)])
	z.occupyUnit(n)
	z.advance(n.ready[z.end] + n.slots)
	z.release(n)
}

func (z *zone) stall(n *node) int {
	if len(n.instrs) > 1 || n.slots == 0 || n.passes > 0 || n.first().Op == op.INLINEASM {
		return 0
	}
	return max(n.ready[z.end]-z.cycle, 0)
}

// byLatency is negative if a is better for the critical path than b, and positive if it is worse.
func (z *zone) byLatency(a, b *node) int {
	if x, y := a.distance[z.end], b.distance[z.end]; x != y && max(x, y) > max(z.reached, z.cycle) {
		return x - y
	}
	return b.distance[opposite(z.end)] - a.distance[opposite(z.end)]
}

func (z *zone) continuesCluster(n *node) bool { return n.cluster != 0 && n.cluster == z.cluster }

// preferring is negative if only the first of two nodes has a merit, and positive if only the second has.
func preferring(first, second bool) int {
	switch {
	case first == second:
		return 0
	case first:
		return -1
	}
	return 1
}

// opposite gives the other end of a region.
func opposite(end int) int { return top + bottom - end }

func isBoundary(mi *mir.Instr) bool {
	switch mi.Op {
	case isa.S_SETREG_B32, isa.S_SETREG_IMM32_B32, isa.S_SETPRIO, isa.S_SET_GPR_IDX_ON, isa.S_SET_GPR_IDX_OFF,
		isa.SCHED_BARRIER,
		isa.V_MOV_B32_indirect_read, isa.V_MOV_B32_indirect_write:
		return true
	}
	return mi.Is(target.Terminator|target.Call) || mi.Writes(isa.EXEC)
}

// A region lies between two instructions that stay where they are; nil is an end of the block.
type region struct {
	block      *mir.Block
	after, end *mir.Instr
}

func (r region) first() *mir.Instr {
	if r.after == nil {
		return r.block.First()
	}
	return r.after.Next()
}

// takeFirst moves a node to the top of the region, which then begins behind it.
func (r *region) takeFirst(n *node) {
	for _, mi := range n.instrs {
		mi.MoveTo(r.block, r.first())
		r.after = mi
	}
}

func (r region) arrange(nodes []*node) {
	for _, n := range nodes {
		r.takeFirst(n)
	}
}

// regions lists those with more than one instruction, each block's from the bottom up.
func regions(f *fn.Func) (list []region) {
	const longest = 3000 // the work grows with the square of a region's length
	for _, b := range f.Blocks {
		r, length := region{block: b}, 0
		for mi := b.Last(); ; mi = mi.Prev() {
			if mi != nil && !isBoundary(mi) && (length < longest || mi.Has(mir.Bundled) || mi.Next().Has(mir.Bundled)) {
				length++
				continue
			}
			r.after = mi
			if length > 1 {
				list = append(list, r)
			}
			r.end, length = mi, 0
			if mi == nil {
				break
			}
		}
	}
	return list
}

// AfterAllocation schedules for latency alone, and around hazards.
func AfterAllocation(f *fn.Func) {
	if !f.HasPipelineModel() || !f.FI.Switches.ScheduleLate {
		return
	}
	g, hazards := newGraph(f), hazard.GapsFor(f)
	defer spareGraphs.Put(g)
	for _, r := range regions(f) {
		g.build(r.block, r.first(), r.end, true)
		g.clusterAccesses()
		if HasDualIssue(f) {
			g.fuseDualIssue()
		}
		g.measure()
		r.arrange(g.topDown(hazards))
	}
}

func (g *graph) topDown(hazards *hazard.Gaps) []*node {
	z := g.newZone(top)
	for _, n := range g.nodes {
		if n.waiting[top] == 0 {
			z.available = append(z.available, n)
		}
	}
	var recent []*mir.Instr // the latest first
	issue := func(mi *mir.Instr) { recent = slices.Insert(recent[:min(len(recent), hazards.Reach()-1)], 0, mi) }
	for len(z.placed) < len(g.nodes) {
		var best *node
		for _, n := range z.available {
			better := best == nil ||
				cmp.Or(z.stall(n)-z.stall(best), preferring(z.continuesCluster(n), z.continuesCluster(best)),
					z.byLatency(n, best),
					n.number-best.number) < 0
			if better && z.unitIsFreeAt(n) <= z.cycle && (len(n.instrs) > 1 || hazards.Needed(recent, n.first()) == 0) {
				best = n
			}
		}
		before := z.cycle
		if best == nil {
			z.advance(z.cycle + 1)
		} else {
			z.available = without(z.available, best)
			z.place(best)
			for _, mi := range best.instrs[:len(best.instrs)*min(best.slots, 1)] {
				issue(mi)
			}
			before++
		}
		for range min(z.cycle-before, hazards.Reach()) {
			issue(nil)
		}
	}
	return z.placed
}
