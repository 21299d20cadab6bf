package sched

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/hazard"
)

// AfterAllocation schedules for latency alone, and around hazards.
func AfterAllocation(f *fn.Func) {
	if !f.HasPipelineModel() || !f.FI.Switches.ScheduleLate {
		return
	}
	g, hazards := newGraph(f), hazard.GapsFor(f)
	for _, r := range g.findRegions() {
		g.build(r, true)
		g.clusterAccesses()
		if HasDualIssue(f) {
			g.fuseDualIssue()
		}
		g.measure()
		r.arrange(g.topDown(hazards))
	}
}

func (g *graph) topDown(hazards *hazard.Gaps) []*node {
	z := g.openZone(top)
	hazards.Restart()
	fits := func(n *node) bool {
		return z.unitIsFreeAt(n) <= z.cycle && (len(n.instrs) > 1 || hazards.Needed(n.first()) == 0)
	}
	for len(z.placed) < len(g.nodes) {
		// Hazards are rare, and costly to look for.
		best := z.soonest(nil)
		if !fits(best) {
			best = z.soonest(fits)
		}
		before := z.cycle
		if best == nil {
			z.advance(z.cycle + 1)
		} else {
			z.withdraw(best)
			z.place(best)
			if best.slots > 0 {
				hazards.Issue(best.instrs)
			}
			before++
		}
		hazards.Idle(int(z.cycle - before))
	}
	return z.placed
}

// soonest gives the best of the available nodes that pass a test, if there is one, or nil.
func (z *zone) soonest(test func(*node) bool) (best *node) {
	var least rank
	for _, n := range z.available {
		r := rank{delay: z.delay(n), rest: z.lateness(n) + n.turn(top)}
		if (best == nil || r.before(least)) && (test == nil || test(n)) {
			best, least = n, r
		}
	}
	return best
}
