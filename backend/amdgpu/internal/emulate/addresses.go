package emulate

import (
	"math"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
)

// locator gives the address of size bytes that a lane accesses, so far on from the instruction's address.
type locator func(lane, offset, size int) interp.Address

func (m *machine) locator(in *instr) locator {
	immediate := uint64(in.offset)
	switch in.unit {
	case scalarMemory:
		if m.st.Gen < subtarget.GFX8 {
			immediate *= 4
		}
		isBuffer := strings.HasPrefix(in.name, "S_BUFFER")
		return func(_, offset, size int) interp.Address {
			at := m.read(in.scalarOffset, 0) + immediate + uint64(offset)
			if isBuffer {
				return m.resource(in.base).locate(0, at, false, size)
			}
			return m.Resolve(addrspace.Global, m.read(in.base, 0)+at, 0, size)
		}
	case localMemory:
		return func(lane, offset, size int) interp.Address {
			at := m.read(in.address, lane) + immediate + uint64(offset)
			if in.gds {
				return m.Resolve(addrspace.Region, at, lane, size)
			}
			if m.enforced && m.st.Gen < subtarget.GFX9 && uint32(m.read(physical(isa.M0), 0)) != math.MaxUint32 {
				m.fault("has a limit in m0 that the function has not lifted")
			}
			return m.Resolve(addrspace.Local, at, lane, size)
		}
	case bufferMemory:
		return func(lane, offset, size int) interp.Address { return m.locateInBuffer(in, lane, offset, size) }
	}
	space := addrspace.Flat
	switch in.unit {
	case globalMemory:
		space = addrspace.Global
	case scratchMemory:
		space = addrspace.Private
	}
	return func(lane, offset, size int) interp.Address {
		base := m.read(in.address, lane) + m.read(in.base, 0)
		at := base + immediate + uint64(offset)
		if segment(space, base) != segment(space, at) {
			m.fault("has its base in another aperture than its address in lane %d, and the base decides", lane)
		}
		if segment(space, at) == addrspace.Private && m.needsStackBase(at) {
			m.checkFlatStack()
		}
		return m.Resolve(space, at, lane, size)
	}
}

// needsStackBase reports whether an access to private memory shows that the stack's base is right. A kernel that is
// handed a private pointer may have no stack at all.
func (m *machine) needsStackBase(at uint64) bool {
	return m.descriptor.locatesStack && (m.isCallable() || uint32(at) < stackEnd)
}

// checkFlatStack faults unless the function has told the hardware where its stack is, where it has to.
func (m *machine) checkFlatStack() {
	if m.st.Gen < subtarget.GFX9 || m.st.Has(subtarget.ArchitectedFlatScratch) ||
		m.fn.Attrs.Has("amdgpu-no-flat-scratch-init") && m.current.unit == flatMemory {
		return
	}
	if m.read(physical(isa.FlatScr), 0) != scratchBase+m.waveStack() {
		m.fault("reaches the stack, but flat_scratch does not point to it")
	}
}

// bufferOperands gives a lane's index and its offset, with the instruction's.
func (m *machine) bufferOperands(in *instr, lane int) (index, offset uint64) {
	switch v := m.read(in.address, lane); {
	case in.by64:
	case in.byIndex:
		index, offset = v&math.MaxUint32, v>>32
	case in.byOffset:
		offset = v
	}
	return index, offset + uint64(in.offset)
}

func (m *machine) locateInBuffer(in *instr, lane, further, size int) interp.Address {
	index, offset := m.bufferOperands(in, lane)
	offset += uint64(further)
	scalar := m.read(in.scalarOffset, 0)
	if in.private {
		return m.Resolve(addrspace.Private, offset+scalar/uint64(m.waveSize), lane, size)
	}
	r := m.resource(in.base)
	switch {
	case m.enforced && r.swizzled:
		if m.needsStackBase(offset) && !m.oddBuffer && r.base != scratchBase+m.waveStack() {
			m.fault("reaches the stack, but its descriptor does not point to it")
		}
		return m.Resolve(addrspace.Private, offset+scalar/uint64(m.waveSize), lane, size)
	case in.by64:
		return interp.Address{
			Space: addrspace.Global, At: (r.base + m.read(in.address, lane) + offset + scalar) & addressMask,
		}
	}
	return r.locate(index, offset+scalar, in.byIndex, size)
}

// isUnreserved reports whether an access is to local memory or to a stack that the descriptor has not asked for.
func (m *machine) isUnreserved(a interp.Address, size int) bool {
	d, end := &m.descriptor, a.At+uint64(size)
	switch a.Space {
	case addrspace.Local:
		limit := uint64(d.localBytes)
		if m.local.dynamic {
			limit += dynamicLocalBytes
		}
		return end > limit && a.At < m.local.reserved
	case addrspace.Private:
		return a.At < stackEnd && (end > uint64(d.stackBytes) || m.enforced && m.isCallable() && a.At < stackPointer)
	}
	return false
}

// checkStore faults at a store to what is not the function's. A load from there is harmless until its value is used.
func (m *machine) checkStore(a interp.Address, size int) {
	switch {
	case !m.isUnreserved(a, size):
	case m.isCallable():
		m.fault("stores below the stack pointer, into its caller's frame")
	default:
		m.fault("stores to %s, beyond what the descriptor asks for", m.Spell(a))
	}
}
