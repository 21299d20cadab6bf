package emulate

import (
	"fmt"
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// counter counts operations in flight.
type counter uint8

const (
	vectorLoads counter = iota
	localAccesses
	// scalarLoads return in any order. Before GFX12 they share their hardware counter with localAccesses.
	scalarLoads
	// samples and rays count among vectorLoads before GFX12, and vectorStores do before GFX10.
	samples
	rays
	vectorStores
	numCounters
)

// waits tracks loads in flight. A load's value is there at once, but touching it before a wait is a fault.
type waits struct {
	// enforced is false in MIR, which has no waits yet.
	enforced bool
	// Operations take tickets in turn; those up to done are known to have finished.
	issued, done [numCounters]int
	// lastAccess is the ticket of the last operation that is more than cache control, and volatile that of the last
	// volatile store, which must finish before anything else goes to memory.
	lastAccess, volatile [numCounters]int
	// stored has the ticket of the last store to each space that other waves can see; barriers counts those passed.
	stored   [interp.Spaces]int
	barriers int
}

func (m *machine) storeCounter() counter {
	if m.st.Gen < subtarget.GFX10 {
		return vectorLoads
	}
	return vectorStores
}

func (s *slot) expect(tickets [numCounters]int) { s.due, s.loading = tickets, true }

// issue starts an operation that will write a register, which may be absent.
func (m *machine) issue(result operand, counters ...counter) {
	if !m.enforced {
		return
	}
	// Loads that write their registers in order may follow each other into one. From GFX12 on, only those from local
	// memory do.
	inOrder := len(counters) == 1 && counters[0] != scalarLoads &&
		(counters[0] == localAccesses || m.st.Gen < subtarget.GFX12)
	for i := range result.dwords() {
		if inOrder {
			m.slot(result.slot + i).due[counters[0]] = 0
		}
		m.arrived(result.slot+i, "overwrites")
	}
	for _, c := range counters {
		m.issued[c]++
		for i := range result.dwords() {
			s := m.slot(result.slot + i)
			s.due[c], s.loading = m.issued[c], true
		}
	}
}

// await lets at most n operations stay in flight.
func (m *machine) await(c counter, n int) {
	if c != scalarLoads || n == 0 {
		m.done[c] = max(m.done[c], m.issued[c]-n)
	}
}

// finished faults if one of the tickets is still in flight.
func (m *machine) finished(tickets *[numCounters]int, what string) {
	for c, ticket := range tickets {
		if ticket > m.done[c] {
			m.fault("does not wait for %s", what)
		}
	}
}

func (m *machine) arrived(index int, verb string) {
	s := &m.slots[index]
	if !s.loading || s.run != m.run {
		return
	}
	for c, ticket := range &s.due {
		if ticket > m.done[c] {
			m.fault("%s %s before the wait for its load", verb, slotName(index))
		}
	}
	s.loading = false
}

func slotName(index int) string {
	switch {
	case index >= isa.FirstAGPRSlot:
		return fmt.Sprintf("a%d", index-isa.FirstAGPRSlot)
	case index >= isa.FirstVGPRSlot:
		return fmt.Sprintf("v%d", index-isa.FirstVGPRSlot)
	}
	return fmt.Sprintf("s%d", index)
}

func waiting(counters ...counter) special {
	return func(m *machine, in *instr) func() {
		n := int(in.sources[len(in.sources)-1].imm)
		return func() {
			for _, c := range counters {
				m.await(c, n)
			}
		}
	}
}

// waitingForTwo is for GFX12's combined waits, which have the count of local accesses in their low byte.
func waitingForTwo(other counter) special {
	return func(m *machine, in *instr) func() {
		return func() {
			m.await(localAccesses, int(in.sources[0].imm&63))
			m.await(other, int(in.sources[0].imm>>8&63))
		}
	}
}

// waitCount is s_waitcnt, which leaves out the counts that it does not bound. The printer gives a number only for one
// that it cannot spell.
func waitCount(m *machine, in *instr) func() {
	vector, local := math.MaxInt32, math.MaxInt32
	if in.has("vmcnt") {
		vector = int(in.number("vmcnt"))
	}
	if in.has("lgkmcnt") {
		local = int(in.number("lgkmcnt"))
	}
	if len(in.sources) > 0 && m.enforced {
		if in.sources[0].imm != 0 {
			return nil
		}
		vector, local = 0, 0
	}
	return func() {
		m.await(vectorLoads, vector)
		m.await(localAccesses, local)
		m.await(scalarLoads, local)
	}
}

// beginStore stamps the stores of an instruction with the tickets that it is about to take.
func (m *machine) beginStore(site *interp.Site, vector counter) {
	if m.enforced {
		m.w.Stamp[addrspace.Local] = m.issued[localAccesses]
		// A returning atomic operation counts as a load, but is seen at once in any case.
		if vector == m.storeCounter() {
			m.w.Stamp[addrspace.Global] = m.issued[vector]
		}
	}
	m.w.BeginStore(site)
}

// arrive is the first half of a barrier. It hands over the stores that the wave has waited for.
func (m *machine) arrive() {
	m.signalled = true
	if !m.enforced {
		m.w.Release(addrspace.Local)
		m.w.Release(addrspace.Global)
		return
	}
	if m.st.Has(subtarget.AutoWaitcntBeforeBarrier) {
		m.done = m.issued
	}
	m.w.Released[addrspace.Local] = m.done[localAccesses]
	m.w.Released[addrspace.Global] = m.done[m.storeCounter()]
	// Waves that share a cache see each other's stores in the order in which those were issued.
	if m.st.Gen < subtarget.GFX10 && !m.st.Has(subtarget.TgSplit) || m.st.Has(subtarget.CUMode) {
		m.w.Released[addrspace.Global] = m.issued[m.storeCounter()]
	}
	// No wave need read a store for it to be late.
	if fenced := m.fenced[m.w.Number]; m.barriers < len(fenced) && fenced[m.barriers] && m.limits.most > m.waveSize {
		for _, space := range [...]int{addrspace.Local, addrspace.Global} {
			if m.stored[space] > m.w.Released[space] {
				m.fault("has a store in flight that a fence has released before it")
			}
		}
	}
}

// depart is the second half.
func (m *machine) depart() {
	if !m.signalled && len(m.grid.waves) > len(m.grid.groups) {
		m.fault("waits for a barrier that the wave has not signalled")
	}
	m.signalled = false
	m.barriers++
	m.w.Barrier()
}

// checkBarriers faults if a wave that has others to wait for ends with fewer barriers behind it than in the IR. One
// that these inputs could do without is an effect all the same.
func (m *machine) checkBarriers() {
	if want := len(m.fenced[m.w.Number]); m.enforced && m.barriers < want && len(m.grid.waves) > len(m.grid.groups) {
		m.fault("ends a wave that has waited at %d barriers, where the IR has %d", m.barriers, want)
	}
}

// workgroupBarrier is the number of the barrier that all waves of a workgroup belong to.
const workgroupBarrier = -1

func barrierHalf(half func(*machine)) special {
	return func(m *machine, in *instr) func() {
		if int16(in.sources[0].imm) != workgroupBarrier || in.sources[0].kind != immediate {
			return nil
		}
		return func() { half(m) }
	}
}

// fence gives the step of one. Only a release to at least the workgroup, of all address spaces, hands stores over.
func (m *machine) fence(o *interp.Op) interp.Step {
	in := o.Call
	if in == nil {
		return func(*interp.Wave) {}
	}
	releases := in.Ordering != ir.Acquire && in.Metadata.Get("mmra") == nil &&
		slices.Contains([]string{"", "agent", "workgroup"}, in.SyncScope)
	return func(w *interp.Wave) {
		if releases {
			w.Release(addrspace.Local)
			w.Release(addrspace.Global)
			w.Meet()
		}
	}
}

// barrierIntrinsic gives the step of one that waits for other waves, or nil.
func (m *machine) barrierIntrinsic(o *interp.Op, name string) interp.Step {
	if name != "s.barrier" && int16(o.Imm(0)) != workgroupBarrier {
		return nil
	}
	return func(w *interp.Wave) {
		if o.Call != nil && name != "s.barrier.wait" {
			m.fenced[w.Number] = append(m.fenced[w.Number], w.Fenced())
		}
		switch {
		case o.Call == nil && name != "s.barrier.wait":
			m.arrive()
		case name == "s.barrier.signal":
			m.signalled = true
		case name == "s.barrier.wait":
			w.Require(m.signalled, "a wait for a barrier that the wave has not signalled")
		}
		if name != "s.barrier.signal" {
			m.signalled = false
			w.Barrier()
		}
	}
}
