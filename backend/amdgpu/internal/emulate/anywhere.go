package emulate

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/interp"
)

// Tests keep a value alive by storing it to a poison pointer. A compiler may drop such a store, or send it to any
// address, but has no reason to store other data. So the compiled code may store what the IR has sent there, a dword at
// a time, wherever it likes, and is at fault if it stores anything else where the IR does not.

// storeAnywhere gives the step of such a store.
func (m *machine) storeAnywhere(o *interp.Op) interp.Step {
	return func(w *interp.Wave) {
		// On the stack it could not be told from a spill.
		w.Require(m.listing != nil && o.Src[1].Space != addrspace.Private, "a store to an undefined address")
		for i, lane := range w.Active() {
			v := m.observed(o.In[0][i], o.Src[:1])
			m.strays[m.thread(lane)] = append(m.strays[m.thread(lane)], v.Resize((v.Width()+7)&^7))
		}
	}
}

// isStray reports whether the IR has sent data, of a dword or less, to a poison pointer.
func (m *machine) isStray(lane int, data interp.Value) (found, defined bool) {
	for _, v := range m.strays[m.thread(lane)] {
		for at := 0; at < v.Width(); at += 8 {
			// A store may be widened to its alignment.
			part := v.Slice(at, min(data.Width(), v.Width()-at))
			if (at == 0 || part.Width() == data.Width() || at%32 == 0) && part.Allows(data.Slice(0, part.Width())) {
				found, defined = true, defined || !part.Undef.IsOnes()
			}
		}
	}
	return found, defined
}

// storeAmongStrays makes a store of a lane for which the IR has stored to a poison pointer.
func (m *machine) storeAmongStrays(lane int, a interp.Address, v interp.Value) {
	led := m.w.Memory.Leader()
	for at := 0; at < v.Width(); at += 32 {
		part, to := v.Slice(at, min(32, v.Width()-at)), a.Plus(at/8)
		expected := led.Stored(to, part.Width()/8) != nil && led.Final(to, part.Width()/8).Allows(part)
		stray, defined := m.isStray(lane, part)
		if stray && !expected {
			m.sawStray = m.sawStray || defined
		} else {
			m.w.Store(lane, to, part)
		}
	}
}
