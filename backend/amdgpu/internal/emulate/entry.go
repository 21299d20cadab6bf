package emulate

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// places says in which registers the values that come beside the arguments are.
type places [fn.NumInputs]operand

// kernelInputs lists what the hardware may put in a kernel's scalar registers, in its order. A descriptor has a field
// for each, under one name for HSA and another for Mesa; without one, attributes say what is left out.
var kernelInputs = [...]struct {
	input                fn.Input
	dwords               int
	hsa, mesa, attribute string
}{
	{fn.PrivateSegmentBuffer, 4, "user_sgpr_private_segment_buffer", "private_segment_buffer", ""},
	{fn.DispatchPtr, 2, "user_sgpr_dispatch_ptr", "dispatch_ptr", "dispatch-ptr"},
	{fn.QueuePtr, 2, "user_sgpr_queue_ptr", "queue_ptr", "queue-ptr"},
	{fn.KernargSegmentPtr, 2, "user_sgpr_kernarg_segment_ptr", "kernarg_segment_ptr", "implicitarg-ptr"},
	{fn.DispatchID, 2, "user_sgpr_dispatch_id", "dispatch_id", "dispatch-id"},
	{fn.FlatScratchInit, 2, "user_sgpr_flat_scratch_init", "flat_scratch_init", ""},
	{fn.PrivateSegmentSize, 1, "user_sgpr_private_segment_size", "private_segment_size", ""},
	{fn.WorkGroupIDX, 1, "system_sgpr_workgroup_id_x", "workgroup_id_x", "never"},
	{fn.WorkGroupIDY, 1, "system_sgpr_workgroup_id_y", "workgroup_id_y", "workgroup-id-y"},
	{fn.WorkGroupIDZ, 1, "system_sgpr_workgroup_id_z", "workgroup_id_z", "workgroup-id-z"},
}

func (l *launch) kernelPlaces(settings map[string]int) (p places) {
	_, hsa := settings[".amdhsa_user_sgpr_kernarg_segment_ptr"]
	_, mesa := settings["enable_sgpr_kernarg_segment_ptr"]
	next := 0
	for _, in := range kernelInputs {
		present := in.attribute != "" && !l.fn.Attrs.Has("amdgpu-no-"+in.attribute) ||
			in.input == fn.KernargSegmentPtr && len(l.fn.Params) > 0
		if in.input == fn.PrivateSegmentBuffer {
			present = l.st.OS == subtarget.Mesa && !l.st.Has(subtarget.FlatScratchEnabled)
		}
		if hsa || mesa {
			present = settings[".amdhsa_"+in.hsa]+settings["enable_sgpr_"+in.mesa] != 0
		}
		if in.input == fn.WorkGroupIDX {
			next = max(next, settings["COMPUTE_PGM_RSRC2:USER_SGPR"], settings[".amdhsa_user_sgpr_count"])
		}
		if present && next+in.dwords <= isa.NumSGPRs {
			p[in.input] = physical(isa.SGPR(next, in.dwords))
			next += in.dwords
		}
	}
	return p
}

// declaredPlaces reads a kernel's inputs from what its MIR declares.
func declaredPlaces(info *fn.Info) (p places) {
	for input, at := range info.Inputs[:fn.WorkItemIDX] {
		if at.Present && at.Reg.IsPhysical() {
			p[input] = physical(at.Reg)
		}
	}
	return p
}

func (l *launch) callablePlaces() (p places) {
	if !l.st.Has(subtarget.FlatScratchEnabled) {
		p[fn.PrivateSegmentBuffer] = physical(isa.SGPR(0, 4))
	}
	if l.fn.CallConv == ir.CallAMDGPUGfx {
		return p
	}
	for i, input := range [...]fn.Input{fn.DispatchPtr, fn.QueuePtr, fn.ImplicitArgPtr, fn.DispatchID} {
		p[input] = physical(isa.SGPR(4+2*i, 2))
	}
	for axis := range 3 {
		p[fn.WorkGroupIDX+fn.Input(axis)] = physical(isa.SGPR(12+axis, 1))
	}
	return p
}

// enter sets what a function finds in its registers beside its arguments.
func (m *machine) enter(p *places) {
	values := [fn.NumInputs]uint64{
		fn.DispatchPtr: dispatchPacket, fn.QueuePtr: queue, fn.KernargSegmentPtr: kernelArguments,
		fn.DispatchID: dispatchID, fn.ImplicitArgPtr: implicitArguments,
		fn.WorkGroupIDX: m.group[0], fn.WorkGroupIDY: m.group[1], fn.WorkGroupIDZ: m.group[2],
	}
	for input, at := range p {
		if at.kind == register {
			m.preset(at, interp.Word(at.width, values[input]))
		}
	}
	if at := p[fn.PrivateSegmentBuffer]; at.kind == register {
		m.preset(at.part(3, 1), interp.Word(32, swizzledBit))
	}
	if m.st.Has(subtarget.ArchitectedSGPRs) {
		m.preset(physical(isa.TTMP(9, 1)), interp.Word(32, m.group[0]))
		m.preset(physical(isa.TTMP(7, 1)), interp.Word(32, m.group[1]|m.group[2]<<16))
	}
	var ids [4]interp.Reg // by axis, then all packed
	for i, lane := range m.w.Lanes {
		x := m.workItem(0, lane)
		y := m.workItem(1, lane)
		z := m.workItem(2, lane)
		for k, id := range [...]uint64{x, y, z, x | y<<10 | z<<20} {
			ids[k][i] = interp.Word(32, id)
		}
	}
	switch {
	case m.isCallable():
		m.presetLanes(physical(isa.VGPR(31, 1)), &ids[3])
		m.preset(physical(isa.SGPR(30, 2)), interp.Word(64, returnAddress))
		m.preset(physical(isa.SGPR(32, 1)), interp.Word(32, m.stackRegister()))
	case m.isKernel() && m.st.Has(subtarget.PackedTID):
		m.presetLanes(physical(isa.VGPR(0, 1)), &ids[3])
	case m.isKernel():
		for axis := range 3 {
			m.presetLanes(physical(isa.VGPR(axis, 1)), &ids[axis])
		}
	}
}

// stackRegister is the stack pointer, which for buffer instructions counts the bytes of all lanes.
func (l *launch) stackRegister() uint64 {
	if l.st.Has(subtarget.FlatScratchEnabled) {
		return stackPointer
	}
	return stackPointer * uint64(l.waveSize)
}

// leaveInFlight marks a callable function's arguments and return address as loads of any kind that its caller has
// not waited for.
func (m *machine) leaveInFlight(c *convention) {
	var tickets [numCounters]int
	for i := range vectorStores {
		tickets[i] = 1
	}
	m.issued, m.slot(30).due[scalarLoads] = tickets, 1
	for _, p := range c.params {
		for _, piece := range p.pieces {
			if m.isVector(piece.at) {
				m.slot(piece.at.slot).due = tickets
			} else if piece.at.kind == register {
				m.slot(piece.at.slot).due[scalarLoads] = 1
			}
		}
	}
}

// isPreserved reports whether a callable function must leave a register as it found it.
func (l *launch) isPreserved(index int) bool {
	if n := index - isa.FirstVGPRSlot; n >= 0 {
		return n >= 40 && n < isa.NumVGPRs && n/8%2 == 1
	}
	return index >= 33 && index < 40 ||
		index >= 48 && index < isa.NumSGPRs && index/8%2 == 0 && l.fn.CallConv != ir.CallAMDGPUGfx
}

// returnTo ends a callable function, and checks what its caller relies on.
func (m *machine) returnTo(address uint64) {
	m.finished(&m.volatile, "a volatile store")
	m.finished(&m.lastAccess, "the accesses in flight, which its caller does not know of")
	var broken []string
	if address != returnAddress {
		broken = append(broken, "the return address")
	}
	if m.w.Exec != m.w.Launched() {
		broken = append(broken, "exec")
	}
	if uint64(m.peek(32, 0).bits) != m.stackRegister() {
		broken = append(broken, "the stack pointer")
	}
	for index := range isa.NumSlots {
		if s := &m.slots[index]; s.run == m.run && m.isPreserved(index) && !m.returns[index] {
			for lane, w := range s.lanes {
				if w.bits != m.initial(index, lane) {
					broken = append(broken, slotName(index))
					break
				}
			}
		}
	}
	if len(broken) > 0 {
		interp.Halt(interp.Fault, "the function returns without restoring %s", strings.Join(broken, ", "))
	}
	m.w.Jump(nil)
}
