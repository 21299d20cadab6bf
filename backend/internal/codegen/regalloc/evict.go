package regalloc

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// maxEvictions is how often a register may lose its place before it is spilled instead.
const maxEvictions = 8

// victims lists those in the way of c at phys, if each may be evicted.
func (a *allocator) victims(c *candidate, phys mir.Reg, may func(*candidate) bool) (victims []*candidate, ok bool) {
	ok = !a.clashesWithFixed(c, phys) && a.tenants(c, phys, func(v *candidate) bool {
		if !slices.Contains(victims, v) {
			victims = append(victims, v)
		}
		return may(v)
	})
	return victims, ok
}

// evict gives phys to c if all those in it may go, and have had no part in a later eviction than c.
func (a *allocator) evict(c *candidate, phys mir.Reg, may func(*candidate) bool) bool {
	round := cmp.Or(c.round, a.rounds+1)
	victims, ok := a.victims(c, phys, func(v *candidate) bool { return v.round < round && may(v) })
	if ok {
		a.displace(c, phys, victims)
	}
	return ok
}

// evictCheapest gives c the place whose tenants cost least to spill, if that is less than c would.
func (a *allocator) evictCheapest(c *candidate) bool {
	var best mir.Reg
	var losers []*candidate
	limit := c.weight
	for _, phys := range c.order {
		victims, ok := a.victims(c, phys, func(v *candidate) bool { return v.weight < limit })
		if !ok {
			continue
		}
		best, losers = phys, victims
		limit = slices.MaxFunc(victims, func(x, y *candidate) int { return cmp.Compare(x.weight, y.weight) }).weight
	}
	if losers != nil {
		a.displace(c, best, losers)
	}
	return losers != nil
}

func (a *allocator) displace(c *candidate, phys mir.Reg, victims []*candidate) {
	c.round = cmp.Or(c.round, a.rounds+1)
	a.rounds = max(a.rounds, c.round)
	for _, v := range victims {
		a.unassign(v)
		v.round = max(v.round, c.round)
		v.evictions++
		a.enqueue(v)
	}
	a.assign(c, phys)
}
