package sched

import (
	"math"
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// keepsOrder has the flags of the nodes that a memoryOrder is concerned with.
const keepsOrder = target.MayLoad | target.MayStore | target.SideEffects | target.Call | target.MayRaiseFPException

// memoryOrder holds the accesses since the last barrier, going upwards.
type memoryOrder struct {
	barrier           *node
	accesses, mayTrap []*node
	// described runs parallel to accesses, and stores has a bit for each that writes.
	described fn.Accesses
	stores    []uint64
	// before has a row of bits for each access, from its place in rows on: the accesses that it comes before.
	before []uint64
	rows   []int
	// credit is how much work the accesses may still cause; see isSpent.
	credit int
	// With gathersExports an export is no barrier: it waits for what comes before it, and holds nothing up.
	// exports lists them from the last, and behind counts those that the barrier orders already.
	gathersExports bool
	exports        []*node
	behind         int
}

func (m *memoryOrder) reset(g *graph, gathersExports bool) {
	const shortRegion, startingCredit = 3000, 1 << 20
	m.gathersExports, m.exports = gathersExports, m.exports[:0]
	m.startAt(g.Func, nil)
	m.credit = math.MaxInt / 2
	if len(g.nodes) > shortRegion {
		m.credit = startingCredit
	}
}

// isSpent reports whether the next access must be a barrier, to keep time and memory linear. In a long region each
// access earns some work, which is enough where most are told apart by their offsets or form a chain.
func (m *memoryOrder) isSpent() bool {
	const mostAccesses, earnings = 8192, 512
	m.credit += earnings
	return len(m.accesses) >= mostAccesses || m.described.Work > m.credit
}

func (m *memoryOrder) startAt(f *fn.Func, barrier *node) {
	m.credit -= m.described.Work
	m.barrier, m.behind = barrier, len(m.exports)
	m.accesses, m.mayTrap = m.accesses[:0], m.mayTrap[:0]
	m.described.Reset(f)
	m.stores = m.stores[:0]
	m.before, m.rows = m.before[:0], m.rows[:0]
}

// add makes the edges from the source, n, that keep the order of memory.
func (m *memoryOrder) add(g *graph, n *node) {
	mi := n.first()
	if m.gathersExports && g.I(mi).Encoding == isa.Export {
		m.exports = append(m.exports, n)
		return
	}
	// llc knows nothing of what a bundle accesses, and lets no other access pass it.
	isBarrier := len(n.instrs) > 1 || n.is(target.SideEffects|target.Call) || mi.HasOrderedMemory()
	switch {
	case isBarrier:
	case n.is(target.MayRaiseFPException) && !mi.Has(mir.NoFPExcept):
		m.mayTrap = append(m.mayTrap, n)
	case !n.is(target.MayStore) && (!n.is(target.MayLoad) || fn.IsInvariantLoad(mi)):
		return
	case m.isSpent():
		isBarrier = true
	default:
		m.addAccess(g, n)
	}
	if isBarrier {
		g.precedeAll(m.accesses...)
		g.precedeAll(m.mayTrap...)
	}
	g.precedeAll(m.exports[m.behind:]...)
	if m.barrier != nil {
		g.precedeAll(m.barrier)
	}
	if isBarrier {
		m.startAt(g.Func, n)
	}
}

func (g *graph) precedeAll(nodes ...*node) {
	for _, later := range nodes {
		g.precede(later, order, count(g.source.is(target.MayStore) && later.is(target.MayLoad)), 0)
	}
}

// addAccess orders n before the accesses that it conflicts with. It tries the nearest first, and passes over those that
// follow from an edge that it has made, so accesses that all conflict become a chain.
func (m *memoryOrder) addAccess(g *graph, n *node) {
	own, stores := len(m.accesses), n.is(target.MayStore)
	m.accesses = append(m.accesses, n)
	m.described.Add(n.first())
	if own%64 == 0 {
		m.stores = append(m.stores, 0)
	}
	m.rows = append(m.rows, len(m.before))
	m.before = append(slab.Room(m.before, len(m.stores)), make([]uint64, len(m.stores))...)
	row := m.before[m.rows[own]:]
	// A scalar load may give a condition, and fusing that with its reader looks at each edge.
	needsAll := g.I(n.first()).Encoding == isa.SMEM
	for word := len(row) - 1; word >= 0; word-- {
		open := m.stores[word]
		if stores {
			open = 1<<min(own-64*word, 64) - 1
		}
		open &^= row[word]
		if open != 0 {
			open = m.described.Doubtful(own, word, open)
		}
		for open != 0 {
			bit := bits.Len64(open) - 1
			open &^= 1 << bit
			other := 64*word + bit
			if !m.described.Conflict(own, other) {
				continue
			}
			later := m.accesses[other]
			g.precede(later, order, count(stores && !later.is(target.MayStore)), 0)
			if !needsAll {
				for i, reached := range m.before[m.rows[other]:m.rows[other+1]] {
					row[i] |= reached
				}
				open &^= row[word]
			}
			row[word] |= 1 << bit
		}
	}
	m.stores[own/64] |= uint64(count(stores)) << (own % 64)
}
