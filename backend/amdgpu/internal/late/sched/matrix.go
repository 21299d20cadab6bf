package sched

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/mir"
)

// The matrix unit takes one product at a time, for as many cycles as that has passes. A product is not chosen while the
// unit is busy, and where the unit is what limits a region, products are preferred or put off to spread them evenly.

// matrixUse is what a zone has asked of the unit.
type matrixUse struct {
	// passes is the sum for all products so far.
	passes int32
	// edge is where the last one stands: from the top, the cycle behind it; from the bottom, its own.
	edge int32
	// critical says that the unit has had more to do than the issue of instructions.
	critical bool
}

// passesOf gives the cycles for which an instruction keeps the unit. Products of doubles do not use it.
func (g *graph) passesOf(mi *mir.Instr, timing fn.Timing) int32 {
	if timing.Passes > 0 && g.I(mi).Matrix.Sum.Bits != 64 {
		return int32(timing.Passes)
	}
	return 0
}

// unitIsFree reports whether the unit could take any product now.
func (z *zone) unitIsFree() bool {
	const mostPasses = 16
	return z.matrix.passes == 0 || z.matrix.edge+mostPasses*count(z.end == bottom) <= z.cycle
}

// unitIsFreeAt gives the first cycle in which the unit could take n.
func (z *zone) unitIsFreeAt(n *node) int32 {
	switch {
	case n.passes == 0 || z.matrix.passes == 0:
		return 0
	case z.end == top:
		return z.matrix.edge
	}
	return z.matrix.edge + n.passes
}

// occupyUnit records n, which has just been issued.
func (z *zone) occupyUnit(n *node) {
	m := &z.matrix
	if n.passes > 0 {
		m.passes += n.passes
		m.edge = n.ready[z.end] + n.passes*count(z.end == top)
	}
	m.critical = m.passes > z.issued || m.critical && m.passes == z.issued
}

// appetite is positive if z should take products soon, negative if it should put them off, and otherwise zero.
// crowded says that the work that is left takes longer than its critical path.
func (s *scheduler) appetite(z *zone, crowded bool) int32 {
	switch mostLeft := s.passes-z.matrix.passes > s.slots-z.issued; {
	case mostLeft && !z.matrix.critical && crowded:
		return 1
	case !mostLeft && z.matrix.critical && z.matrix.passes > max(z.reached, z.cycle):
		return -1
	}
	return 0
}
