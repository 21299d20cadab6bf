package sched

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Before allocation, the order of a region decides how many registers the function needs, and so how many waves can
// run. There are up to three rounds, and each takes back an order that costs a wave:
//
//  1. Every region is scheduled. One that cannot keep the waves lowers the goal for all.
//  2. The regions that hold the waves down, or that do not fit at all, are tried with no clusters and tighter limits.
//  3. If the goal has fallen, the regions that were short of registers get the room that this has made.

// limits are the numbers of live registers above which fewer waves would run, and the function would not fit.
type limits struct{ critical, excess demand }

// standing is what the rounds so far have found out about a region.
type standing struct {
	region
	peak demand
	// strained says that a limit had a part in its order, and overflows that it may need more registers than there are.
	strained, overflows bool
}

type planner struct {
	*graph
	lives    *lives
	pressure *pressure
	// waves is the present goal, and fewest the least that the function must allow.
	waves, fewest int
	// room is the most registers that the function may have.
	room demand
	// sgprs counts the scalar registers that can be allocated.
	sgprs int
}

// BeforeAllocation schedules for latency, as far as that does not cost the function any of its waves.
func BeforeAllocation(f *fn.Func) {
	if !f.FI.Switches.ScheduleEarly {
		return
	}
	g := newGraph(f)
	list := g.findRegions()
	p := &planner{graph: g, lives: newLives(f, list), pressure: mir.Kept[pressure](f.Function)}
	p.sgprs = len(f.Order(isa.SGPR32))
	sgprs, vgprs := f.MaxRegisters()
	p.room = demand{scalars: sgprs, vectors: vgprs, accumulators: vgprs}
	fewest, most := f.WavesPerEU()
	p.fewest, p.waves = fewest, most
	all := mir.Scratch[standing](f.Function, len(list))
	for i, r := range list {
		all[i].region = r
		p.schedule(&all[i], true)
	}
	if !f.FI.Switches.NoUnclusteredRound && slices.ContainsFunc(all, func(r standing) bool { return r.strained }) {
		reached := p.waves
		p.waves = min(reached+1, most)
		for i := range all {
			if r := &all[i]; r.overflows || p.waves > reached && p.wavesWith(r.peak) == reached {
				p.schedule(r, false)
			}
		}
	}
	if !f.FI.Switches.NoRelaxedRound && p.waves < most {
		for i := range all {
			if all[i].strained {
				p.schedule(&all[i], true)
			}
		}
	}
	f.FI.Occupancy = p.waves
}

func (p *planner) limitsFor(r *standing, clustered bool) limits {
	const usualMargin, wideMargin = 3, 10
	margin := usualMargin
	if !clustered {
		margin = wideMargin
	}
	vgprs := p.VGPRsFor(p.waves)
	if r.overflows {
		vgprs = p.LeanVGPRsFor(p.waves)
	}
	l := limits{
		critical: demand{scalars: min(p.SGPRsFor(p.waves), p.room[scalars]), vectors: min(vgprs, p.room[vectors])},
		excess:   demand{scalars: p.sgprs, vectors: p.room[vectors]},
	}
	l.critical[scalars] = min(l.critical[scalars], l.excess[scalars])
	for file := range accumulators {
		l.critical[file] = max(l.critical[file]-margin, 0)
		l.excess[file] = max(l.excess[file]-margin, 0)
	}
	return l
}

// fewestAllowed is how many of its waves a function must keep. One that mostly waits for memory gains more from early
// loads than from many.
func fewestAllowed(f *fn.Func, waves int) int {
	const enough = 4
	if f.FI.MemoryBound || f.FI.WaveLimiter {
		return min(waves, enough)
	}
	return waves
}

// vectorsOf gives the size of the vector file that a demand takes. From gfx90a the accumulators lie in it too.
func vectorsOf(f *fn.Func, d demand) int {
	if f.M.Has(subtarget.GFX90AInsts) && d[accumulators] > 0 {
		return (d[vectors]+3)&^3 + d[accumulators]
	}
	return max(d[vectors], d[accumulators])
}

func (p *planner) wavesWith(d demand) int { return p.Occupancy(d[scalars], vectorsOf(p.Func, d)) }

// overflow counts the registers of a demand that would be spilled; a vector register holds a wave's worth of scalars.
func (p *planner) overflow(d demand) (n int) {
	for file := range d {
		over := max(d[file]-p.room[file], 0)
		if file != scalars {
			over *= p.M.WaveSize()
		}
		n += over
	}
	return n
}

// schedule gives a region a new order, unless that is worse than the one it has.
func (p *planner) schedule(r *standing, clustered bool) {
	p.build(r.region, clustered)
	if clustered {
		p.clusterAccesses()
		p.fuseConditions()
	}
	p.measure()
	p.pressure.start(p.graph, p.lives, r.region)
	s := scheduler{graph: p.graph, pressure: p.pressure, limits: p.limitsFor(r, clustered), open: r.region}
	order := s.run()
	after := s.pressure.peak(order)
	r.peak, r.strained = after, r.strained || s.strained
	if after[scalars] <= s.critical[scalars] && vectorsOf(p.Func, after) <= s.critical[vectors] {
		return
	}
	before := p.pressure.peak(p.nodes)
	had, has := min(p.waves, p.wavesWith(before)), min(p.waves, p.wavesWith(after))
	p.waves = max(had, has)
	if has >= fewestAllowed(p.Func, p.waves) {
		p.waves = has
	}
	if p.overflow(after) > 0 {
		r.strained, r.overflows = true, true
	}
	spills := has <= p.fewest && r.overflows &&
		cmp.Or(p.overflow(after)-p.overflow(before), vectorsOf(p.Func, after)-vectorsOf(p.Func, before)) >= 0
	var worse bool
	switch {
	case clustered:
		worse = after != before && (has < p.waves || spills)
	case has < p.waves || spills && has <= p.wavesWith(before):
		worse = true
	case !r.overflows:
		// More waves hide more stalls, and a few more are put up with anyway.
		const percent, tolerance = 100, 10
		worse = has*percent/had*(p.stalls(p.nodes)+tolerance)/p.stalls(order) < percent
	}
	if worse {
		r.arrange(p.nodes)
		r.peak = before
	}
}

// stalls gives the percentage of its time, at least one, that an order spends waiting for results.
func (p *planner) stalls(order []*node) int {
	issued := make([]int, len(order))
	cycle := 0
	for _, n := range order {
		for _, e := range n.preds {
			if e.kind <= physical {
				cycle = max(cycle, issued[e.to.number]+int(e.to.latency))
			}
		}
		issued[n.number] = cycle
		cycle++
	}
	return max((cycle-len(order))*100/cycle, 1)
}
