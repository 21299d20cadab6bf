package emulate

import (
	"fmt"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
)

// counter counts operations in flight.
type counter uint8

const (
	vectorLoads counter = iota
	localAccesses
	// scalarLoads return in any order. Before GFX12 they share their hardware counter with localAccesses.
	scalarLoads
	samples
	rays
	exports
	// vectorStores count among vectorLoads before GFX10.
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
}

// issue starts an operation that will write a register, which may be absent.
func (m *machine) issue(result operand, counters ...counter) {
	if !m.enforced {
		return
	}
	for i := range result.dwords() {
		// Loads that return in order may follow each other into one register.
		s := m.slot(result.slot + i)
		if len(counters) == 1 && counters[0] != scalarLoads {
			s.due[counters[0]] = 0
		}
		m.arrived(result.slot+i, "overwrites")
	}
	for _, c := range counters {
		m.issued[c]++
		for i := range result.dwords() {
			m.slots[result.slot+i].due[c] = m.issued[c]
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
			interp.Halt(interp.Fault, "%s does not wait for %s", m.current.text(), what)
		}
	}
}

func (m *machine) arrived(index int, verb string) {
	if m.issued == m.done {
		return
	}
	for c, ticket := range &m.slot(index).due {
		if ticket > m.done[c] {
			interp.Halt(interp.Fault, "%s %s %s before the wait for its load", m.current.text(), verb, slotName(index))
		}
	}
}

func slotName(index int) string {
	if index >= isa.FirstVGPRSlot {
		return fmt.Sprintf("v%d", index-isa.FirstVGPRSlot)
	}
	return fmt.Sprintf("s%d", index)
}
