package regalloc

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// Placing all registers anew after a spill leaves a few others without a place each time, and the more there are, the
// more attempts that takes. So in a long function they keep their places, and only the new pieces look for one.
const leastToKeep = 4096

// placesToKeep gives the place of each register, by its index; nil if the next attempt is to start afresh.
func (a *allocator) placesToKeep() []mir.Reg {
	if len(a.all) < leastToKeep {
		return nil
	}
	places := make([]mir.Reg, a.f.NumRegs())
	for i := range a.all {
		places[a.all[i].reg.Index()] = a.all[i].phys
	}
	return places
}

// keep gives each candidate its place again, if it may still have it.
func (a *allocator) keep(places []mir.Reg) {
	for i := 0; places != nil && i < len(a.all); i++ {
		c := &a.all[i]
		if phys := places[c.reg.Index()]; phys.IsPhysical() && slices.Contains(c.order, phys) && a.isFree(c, phys) {
			a.assign(c, phys)
		}
	}
}
