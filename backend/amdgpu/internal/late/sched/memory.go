package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// memoryOrder holds the accesses since the last barrier, going upwards.
type memoryOrder struct {
	barrier           *node
	accesses, mayTrap []*node
	// With gathersExports an export is no barrier: it waits for what comes before it, and holds nothing up.
	// exports lists them from the last, and behind counts those that the barrier orders already.
	gathersExports bool
	exports        []*node
	behind         int
}

func (m *memoryOrder) add(g *graph, n *node) {
	if !n.is(target.MayLoad | target.MayStore | target.SideEffects | target.Call | target.MayRaiseFPException) {
		return
	}
	if m.gathersExports && g.I(n.first()).Encoding == isa.Export {
		m.exports = append(m.exports, n)
		return
	}
	invariant := !slices.ContainsFunc(n.instrs, func(mi *mir.Instr) bool { return !fn.IsInvariantLoad(mi) })
	stores := count(n.is(target.MayStore))
	// llc knows nothing of what a bundle accesses, and lets no other access pass it.
	if len(n.instrs) > 1 || n.is(target.SideEffects|target.Call) ||
		slices.ContainsFunc(n.instrs, (*mir.Instr).HasOrderedMemory) {
		for _, later := range slices.Concat([]*node{m.barrier}, m.accesses, m.mayTrap, m.exports[m.behind:]) {
			if later != nil {
				addEdge(n, later, order, stores*count(later.is(target.MayLoad)), 0)
			}
		}
		m.barrier, m.behind = n, len(m.exports)
		m.accesses, m.mayTrap = nil, nil
		return
	}
	switch {
	case n.is(target.MayRaiseFPException) && !n.first().Has(mir.NoFPExcept):
		m.mayTrap = append(m.mayTrap, n)
	case stores == 0 && (!n.is(target.MayLoad) || invariant):
		return
	default:
		for _, mi := range n.instrs {
			n.accesses = append(n.accesses, g.AccessOf(mi))
		}
		for _, later := range m.accesses {
			if (stores == 1 || later.is(target.MayStore)) && g.mayAlias(n, later) {
				addEdge(n, later, order, count(stores == 1 && !later.is(target.MayStore)), 0)
			}
		}
		m.accesses = append(m.accesses, n)
	}
	for _, later := range m.exports[m.behind:] {
		addEdge(n, later, order, stores*count(later.is(target.MayLoad)), 0)
	}
	if m.barrier != nil {
		addEdge(n, m.barrier, order, stores*count(m.barrier.is(target.MayLoad)), 0)
	}
}

func (g *graph) mayAlias(a, b *node) bool {
	for i := range a.accesses {
		for j := range b.accesses {
			if g.Conflict(&a.accesses[i], &b.accesses[j]) {
				return true
			}
		}
	}
	return false
}
