package regalloc

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// maxEvictions is how often a register may lose its place before it is spilled instead.
const maxEvictions = 8

// mayTake reports whether each of those in the way of c at phys may be evicted. If so, inTheWay lists them.
func (a *allocator) mayTake(c *candidate, phys mir.Reg, may func(*candidate) bool) bool {
	if recent := a.recentAt(c, phys); recent.overlaps(c.probe) && !may(&a.all[recent.by]) {
		return false
	}
	a.inTheWay = a.inTheWay[:0]
	return a.tenants(c, phys, func(v *candidate) bool {
		if !slices.Contains(a.inTheWay, v.number) {
			a.inTheWay = append(a.inTheWay, v.number)
		}
		return may(v)
	}) && !a.clashesWithFixed(c, phys)
}

// evict gives phys to c if all those in it may go, and have had no part in a later eviction than c.
func (a *allocator) evict(c *candidate, phys mir.Reg, may func(*candidate) bool) bool {
	round := cmp.Or(c.round, a.rounds+1)
	ok := a.mayTake(c, phys, func(v *candidate) bool { return v.round < round && may(v) })
	if ok {
		a.displace(c, phys, a.inTheWay)
	}
	return ok
}

// evictCheapest gives c the place whose tenants cost least to spill, if that is less than c would.
func (a *allocator) evictCheapest(c *candidate) bool {
	var best mir.Reg
	var losers []int32
	limit := c.weight
	for _, phys := range c.order {
		if !a.mayTake(c, phys, func(v *candidate) bool { return v.weight < limit }) {
			continue
		}
		best, losers = phys, append(losers[:0], a.inTheWay...)
		limit = 0
		for _, n := range losers {
			limit = max(limit, a.all[n].weight)
		}
	}
	if losers != nil {
		a.displace(c, best, losers)
	}
	return losers != nil
}

func (a *allocator) displace(c *candidate, phys mir.Reg, victims []int32) {
	c.round = cmp.Or(c.round, a.rounds+1)
	a.rounds = max(a.rounds, c.round)
	for _, n := range victims {
		v := &a.all[n]
		a.unassign(v)
		v.round = max(v.round, c.round)
		v.evictions++
		a.queue.push(a.turnOf(v))
	}
	a.assign(c, phys)
}
