package sched

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// A mention is an operand of a node.
type mention struct {
	*node
	operand *mir.Operand
}

// A unit is 32 bits of a register. The graph is built from the bottom up, so these are the mentions that follow.
type unit struct {
	uses []mention
	defs []mention
}

// unitTable finds the units of registers; it is reused from region to region.
type unitTable struct {
	units []unit
	used  int
	// first is one more than the index of a first unit, for each physical slot and then for each virtual register.
	// claimed lists where it is not zero.
	first, claimed []int32
	mentions       slab.Slab[mention]
}

func (t *unitTable) reset(regs int) {
	for _, key := range t.claimed {
		t.first[key] = 0
	}
	t.claimed, t.used = t.claimed[:0], 0
	t.first = append(t.first, make([]int32, max(isa.NumSlots+regs-len(t.first), 0))...)
}

// of gives the n units that belong to a place in first.
func (t *unitTable) of(key, n int) []unit {
	if t.first[key] == 0 {
		t.claim(key, n)
	}
	return t.units[t.first[key]-1:][:n]
}

func (t *unitTable) claim(key, n int) {
	t.first[key] = int32(t.used + 1)
	t.claimed = append(t.claimed, int32(key))
	for range n {
		if t.used == len(t.units) {
			t.units = append(t.units, unit{uses: t.mentions.Take(3), defs: t.mentions.Take(1)})
		}
		u := &t.units[t.used]
		u.uses, u.defs = u.uses[:0], u.defs[:0]
		t.used++
	}
}

func (g *graph) eachUnit(o *mir.Operand, visit func(*unit)) {
	if r := o.Reg(); r.IsVirtual() {
		units := g.units.of(isa.NumSlots+r.Index(), live.NumLanes(g.Function, r))
		for lanes := live.Lanes(g.Function, o.Sub, len(units)); lanes != 0; lanes &= lanes - 1 {
			visit(&units[bits.TrailingZeros32(lanes)])
		}
	} else if r != target.NoReg && !g.M.Constant(r) {
		first, n := isa.Slots(r)
		for slot := first; slot < first+n; slot++ {
			units := g.units.of(slot, live.LanesIn(g.Function, 32))
			for half := range units {
				if len(units) == 1 || isa.Bits(r) > 16 || isa.IsHighHalf(r) == (half == 1) {
					visit(&units[half])
				}
			}
		}
	}
}
