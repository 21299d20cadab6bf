package emulate

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// waveStack is where a wave's stack starts, from scratchBase.
func (m *machine) waveStack() uint64 { return uint64(m.w.Number+1) << 24 }

// enter sets what a function finds in its registers beside its arguments.
func (m *machine) enter() {
	d, group := &m.descriptor, m.workGroup()
	if d.flaw != "" {
		interp.Halt(interp.Fault, "%s", d.flaw)
	}
	if d.mode != nil {
		m.mode = *d.mode
	}
	for axis, supplied := range d.groupAxes {
		if !supplied {
			group[axis] = 0
		}
	}
	values := [numGiven]uint64{
		stackBuffer: scratchBase, flatStackBase: scratchBase, stackOffset: m.waveStack(),
		dispatchPointer: dispatchPacket, queuePointer: queue, argumentPointer: kernelArguments,
		dispatchNumber: dispatchID, implicitPointer: implicitArguments,
		groupX: group[0], groupY: group[1], groupZ: group[2],
	}
	if m.isCallable() {
		values[stackBuffer] += m.waveStack()
		m.preset(physical(isa.FlatScr), interp.Word(64, values[stackBuffer]))
		m.preset(physical(isa.SGPR(30, 2)), interp.Word(64, returnAddress))
		m.preset(physical(isa.SGPR(32, 1)), interp.Word(32, m.stackRegister()))
	}
	for input, at := range d.places {
		if at.kind == register {
			m.preset(at.part(0, min(at.dwords(), 2)), interp.Word(min(at.width, 64), values[input]))
		}
	}
	if at := d.places[stackBuffer]; at.kind == register {
		m.preset(at.part(2, 2), interp.Word(64, swizzledBit<<32|0xffffffff))
	}
	if d.preloaded.kind == register {
		from := interp.Address{Space: addrspace.Global, At: kernelArguments + 4*uint64(d.preloadedFrom)}
		m.preset(d.preloaded, m.w.Load(0, from, interp.Scalar(d.preloaded.width), false))
	}
	if m.st.Has(subtarget.ArchitectedSGPRs) {
		m.preset(physical(isa.TTMP(9, 1)), interp.Word(32, group[0]))
		m.preset(physical(isa.TTMP(7, 1)), interp.Word(32, group[1]|group[2]<<16))
	}
	if !m.isShader() {
		m.enterItems()
	}
}

// enterItems gives each lane its work-item's IDs.
func (m *machine) enterItems() {
	const idBits = 10
	for _, lane := range m.w.Lanes {
		var packed uint32
		for axis := range m.descriptor.itemAxes {
			id := uint32(m.workItem(axis, lane))
			packed |= id << (idBits * axis)
			if m.isKernel() && !m.st.Has(subtarget.PackedTID) {
				m.poke(isa.FirstVGPRSlot+axis, lane, word{bits: id})
			}
		}
		if m.isCallable() {
			m.poke(isa.FirstVGPRSlot+31, lane, word{bits: packed})
		} else if m.st.Has(subtarget.PackedTID) {
			m.poke(isa.FirstVGPRSlot, lane, word{bits: packed})
		}
	}
}

// implicitAddress is that of the implicit arguments.
func (l *launch) implicitAddress() uint64 {
	if l.isKernel() {
		return kernelArguments + l.kernargEnd
	}
	return implicitArguments
}

// describeLaunch writes the grid and the apertures where the runtime has them: in HSA's dispatch packet and queue, in
// the hidden arguments of code object version 5, and before the arguments for a triple without a system.
func (l *launch) describeLaunch(memory *interp.Memory) {
	if l.isShader() {
		return
	}
	put := func(at uint64, width int, v uint64) {
		memory.Preset(interp.Address{Space: addrspace.Global, At: at}, interp.Word(width, v))
	}
	g, hidden := l.grid, l.implicitAddress()
	for i := range uint64(3) {
		size, count := uint64(g.size[i]), g.count[i]
		put(dispatchPacket+4+2*i, 16, size)
		put(dispatchPacket+12+4*i, 32, size*count)
		put(hidden+4*i, 32, count)
		put(hidden+12+2*i, 16, size)
		put(hidden+18+2*i, 16, 0) // no workgroup is partial
		if l.isKernel() && l.st.OS == subtarget.UnknownOS {
			put(kernelArguments+4*i, 32, count)
			put(kernelArguments+12+4*i, 32, size*count)
			put(kernelArguments+24+4*i, 32, size)
		}
	}
	put(dispatchPacket+10, 16, 0)
	put(hidden+200, 64, queue)
	if l.st.Gen < subtarget.GFX9 {
		put(queue+0x40, 64, localAperture|privateAperture<<32)
		put(hidden+192, 64, privateAperture|localAperture<<32)
	}
}

// stackScale is how many units of the stack pointer make a byte. For buffer instructions it counts those of all lanes.
func (l *launch) stackScale() uint64 {
	if l.st.Has(subtarget.FlatScratchEnabled) {
		return 1
	}
	return uint64(l.waveSize)
}

func (l *launch) stackRegister() uint64 { return stackPointer * l.stackScale() }

// leaveInFlight marks a callable function's arguments and return address as loads of any kind that its caller has
// not waited for.
func (m *machine) leaveInFlight(c *convention) {
	var tickets, scalar [numCounters]int
	for i := range vectorStores {
		tickets[i] = 1
	}
	if m.st.Gen < subtarget.GFX12 {
		tickets[samples], tickets[rays] = 0, 0
	}
	m.issued, scalar[scalarLoads] = tickets, 1
	m.slot(30).expect(scalar)
	for _, p := range c.params {
		for _, piece := range p.pieces {
			if m.isVector(piece.at) {
				m.slot(piece.at.slot).expect(tickets)
			} else if piece.at.kind == register {
				m.slot(piece.at.slot).expect(scalar)
			}
		}
	}
}

// isPreserved reports whether a function of the convention must leave a register as it found it, in every release.
func isPreserved(index int, conv ir.CallConv) bool {
	if n := index - isa.FirstVGPRSlot; n >= 0 {
		return n >= 40 && n < isa.NumVGPRs && n/8%2 == 1
	}
	return index == 33 || conv != ir.CallAMDGPUGfx &&
		(index > 33 && index < 40 || index >= 48 && index < isa.NumSGPRs && index/8%2 == 0)
}

// returnToCaller ends a callable function, and checks what its caller relies on.
func (m *machine) returnToCaller() {
	m.finished(&m.volatile, "a volatile store")
	m.finished(&m.lastAccess, "the accesses in flight, which its caller does not know of")
	var broken []string
	if m.w.Exec != m.w.Launched() {
		broken = append(broken, "exec")
	}
	if uint64(m.peek(32, 0).bits) != m.stackRegister() {
		broken = append(broken, "the stack pointer")
	}
	if m.mode != m.initialMode && !m.survey.setsMode {
		broken = append(broken, "the mode register")
	}
	for index := range isa.NumSlots {
		s := &m.slots[index]
		if s.run != m.run {
			continue
		}
		// The lanes that are off belong to the caller in every vector register.
		var kept uint64
		if isPreserved(index, m.fn.CallConv) && !m.returns[index] {
			kept = m.allLanes()
		} else if s.vector && !m.survey.picksLanes && m.enforced {
			kept = m.allLanes() &^ m.w.Launched()
		}
		for lane, w := range s.lanes {
			if kept>>lane&1 != 0 && w.bits != m.initial(index, lane) {
				broken = append(broken, slotName(index))
				break
			}
		}
	}
	if len(broken) > 0 {
		interp.Halt(interp.Fault, "the function returns without restoring %s", strings.Join(broken, ", "))
	}
	m.w.Jump(nil)
}
