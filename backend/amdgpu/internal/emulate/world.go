package emulate

import (
	"fmt"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Where things are in a run.
const (
	// The high halves of the flat addresses of local and private memory.
	localAperture, privateAperture = 0x7f10_0000, 0x7f20_0000
	// A lane's private memory starts with its stack. A callable function's frame is at stackPointer.
	stackPointer, frameObjects, stackEnd = 0x1_0000, 0x4_0000, 0x1000_0000

	kernelArguments, dispatchPacket = 0x7a_0000_0000, 0x7b_0000_0000
	queue, implicitArguments        = 0x7c_0000_0000, 0x7d_0000_0000
	dispatchID, returnAddress       = 0x1234_5678_9abc, 0x7e_0000_1000
	// scratchBase is where the stacks of all waves are, as their descriptors have it.
	scratchBase = 0x78_ffff_0000

	// The IR's allocas and local variables each lie in a window of their own, far from what the compiler will use.
	objectsStart, objectWindow, maxObjects = 0x4000_0000, 1 << 18, 4096
	objectMargin                           = objectWindow / 4

	// dynamicLocalBytes is what a launch adds for a variable without a size.
	dynamicLocalBytes = 1 << 14

	// Accesses that a buffer's range check rejects go to these spaces.
	nothingLoaded, nothingStored = 6, 7
)

// localLayout is where the variables of local memory are.
type localLayout struct {
	addresses map[*ir.Global]uint64
	// sole is the size of a kernel's only variable, which has no other place to be than zero.
	sole uint64
	// The variables that the compiler places end below reserved.
	reserved uint64
	dynamic  bool
}

// placeVariables gives addresses to the local variables that the function and its callees use.
func (l *launch) placeVariables() {
	l.local.addresses = map[*ir.Global]uint64{}
	var dynamic uint64
	for _, g := range l.survey.variables {
		size := l.fn.Module.Layout.AllocSize(g.ValueType)
		l.local.reserved += uint64(size + max(g.Align, 16))
		switch {
		case l.isCallable():
			interp.Halt(interp.Unsupported, "a local variable, whose place is up to the kernels that call this")
		case g.Metadata.Get("absolute_symbol") != nil:
			interp.Halt(interp.Unsupported, "a local variable at a fixed address")
		case size == 0 && dynamic == 0:
			dynamic = l.allocate(dynamicLocalBytes)
			l.local.dynamic = true
			l.local.reserved += dynamicLocalBytes
			fallthrough
		case size == 0:
			l.local.addresses[g] = dynamic
		case len(l.survey.variables) == 1 && l.isKernel() && !l.survey.calls && !l.survey.allocas:
			l.local.addresses[g], l.local.sole = 0, uint64(size)
		default:
			l.local.addresses[g] = l.allocate(size)
		}
	}
	// The compiler may move allocas there.
	if declared := l.descriptor.localBytes; declared != unlimited {
		l.local.reserved += uint64(declared)
	} else if l.survey.allocas && l.isKernel() {
		l.local.reserved += 1 << 16
	}
	l.variables = len(l.objects)
}

// allocate gives the address of a new object.
func (l *launch) allocate(size int) uint64 {
	switch {
	case size > objectWindow-2*objectMargin:
		interp.Halt(interp.Endless, "an object of more than %d bytes", objectWindow-2*objectMargin)
	case len(l.objects) == maxObjects:
		interp.Halt(interp.Endless, "it does not end in time")
	}
	l.objects = append(l.objects, size)
	return objectsStart + uint64(len(l.objects)-1)*objectWindow + objectMargin
}

// segment gives the memory that a flat pointer is in.
func segment(space int, pointer uint64) int {
	switch {
	case space == addrspace.Flat && pointer>>32 == localAperture:
		return addrspace.Local
	case space == addrspace.Flat && pointer>>32 == privateAperture:
		return addrspace.Private
	}
	return space
}

// Object numbers the object in whose window a pointer is, from one.
func (l *launch) Object(space int, pointer uint64) int {
	space = segment(space, pointer)
	n := int((uint32(pointer) - objectsStart) / objectWindow)
	if space == addrspace.Local && n < l.variables || space == addrspace.Private && n < len(l.objects) {
		return n + 1
	}
	return 0
}

// Resolve gives the byte that a pointer means for a lane.
func (m *machine) Resolve(space int, pointer uint64, lane, _ int) interp.Address {
	switch low := pointer & 0xffffffff; segment(space, pointer) {
	case addrspace.Local:
		return interp.Address{Space: addrspace.Local, Owner: uint32(m.w.Group), At: low}
	case addrspace.Region:
		return interp.Address{Space: addrspace.Region, At: low}
	case addrspace.Private:
		return interp.Address{Space: addrspace.Private, Owner: uint32(m.thread(lane)), At: low}
	case addrspace.Constant32:
		pointer = uint64(m.info.HighAddressBits)<<32 | low
	case addrspace.BufferFat, addrspace.BufferResource, addrspace.BufferStrided:
		interp.Halt(interp.Unsupported, "an access through a buffer pointer")
	}
	return interp.Address{Space: addrspace.Global, At: pointer}
}

// thread numbers a lane among all of the launch.
func (m *machine) thread(lane int) int { return m.w.Number*maxWaveSize + lane }

// Pointer draws a pointer.
func (l *launch) Pointer(in *interp.Inputs, t interp.Type) interp.Value {
	l.pointers++
	at := (0x100+in.Uint64N(1<<14))<<32 | in.Uint64N(1<<26)<<6
	switch {
	case t.Space == addrspace.Local || t.Space == addrspace.Region:
		at = max(0x4000, (l.local.reserved+0xfff)&^0xfff) + l.pointers*0x1040%0xb000
		l.drewLocal = true
	case t.Space == addrspace.Private:
		at, l.drewPrivate = stackEnd+l.pointers*0x1_0040%0x1000_0000, true
	case t.Bits == 32:
		at &= 1<<31 - 1
	case t.Bits > 64:
		return drawDescriptor(in, at).Extend(t.Bits, false)
	case in.IntN(8) == 0:
		at |= 0xffffffc0 // offsets carry into the high half
	}
	return interp.Word(t.Bits, at-at%max(in.Alignment, 1))
}

// IsScratch reports whether the compiler lays out the memory at an address.
func (l *launch) IsScratch(a interp.Address) bool {
	switch a.Space {
	case addrspace.Private:
		return a.At < stackEnd || l.Object(addrspace.Private, a.At) != 0
	case addrspace.Local:
		return l.local.sole <= a.At && a.At < l.local.reserved || l.Object(addrspace.Local, a.At) != 0
	}
	return a.Space == nothingLoaded || a.Space == nothingStored
}

// Spell names an address.
func (l *launch) Spell(a interp.Address) string {
	switch s := l.symbols.at(a.At); {
	case a.Space == addrspace.Private:
		return fmt.Sprintf("private[%#x] of lane %d", a.At, a.Owner%maxWaveSize)
	case a.Space == addrspace.Local:
		return fmt.Sprintf("local[%#x]", a.At)
	case a.Space == addrspace.Region:
		return fmt.Sprintf("region[%#x]", a.At)
	case s != nil:
		return fmt.Sprintf("@%s[%#x]", s.name, a.At-s.address)
	}
	return fmt.Sprintf("global[%#x]", a.At)
}

// source is the machine as the IR sees it, whose accesses must stay within their objects.
type source struct{ *machine }

// Resolve gives the byte that a pointer means for a lane.
func (s source) Resolve(space int, pointer uint64, lane, size int) interp.Address {
	a := s.machine.Resolve(space, pointer, lane, size)
	s.w.Require(s.holds(a, uint64(size)), "an access outside its object")
	return a
}

func (l *launch) holds(a interp.Address, size uint64) bool {
	if n := l.Object(int(a.Space), a.At); n != 0 {
		offset := a.At%objectWindow - objectMargin
		return offset < objectWindow && offset+size <= uint64(l.objects[n-1])
	}
	switch a.Space {
	case addrspace.Private:
		return a.At >= stackEnd && (l.drewPrivate || !l.survey.allocas)
	case addrspace.Local:
		return a.At+size <= l.local.sole || a.At >= l.local.reserved && (l.drewLocal || len(l.local.addresses) == 0)
	}
	if s := l.symbols.at(a.At); s != nil {
		g, isVariable := s.value.(*ir.Global)
		return isVariable && (g.Init == nil || a.At-s.address+size <= uint64(l.fn.Module.Layout.AllocSize(g.ValueType)))
	}
	// Buffer instructions, which reach global memory before GFX8, have shorter addresses.
	return a.At>>32 != codeStart>>32 && (l.st.Gen >= subtarget.GFX8 || a.At <= addressMask)
}

// Symbol gives the address of a variable or a function.
func (s source) Symbol(v ir.Value) (uint64, bool) { return s.symbols.of(v) }

// Allocate gives the address of a new object on the stack.
func (s source) Allocate(size int) uint64 { return s.allocate(size) }

// Definition gives the function with a body at an address, or nil.
func (s source) Definition(address uint64) *ir.Function { return s.symbols.definition(address) }

// compareVariables looks for each local variable that the compiler has placed. It must be somewhere in the local memory
// of the first workgroup, as the IR has left it.
func (l *launch) compareVariables(after *interp.Memory, e *interp.Evidence) *interp.Difference {
	for _, g := range l.survey.variables {
		at := interp.Address{Space: addrspace.Local, At: l.local.addresses[g]}
		n := l.Object(addrspace.Local, at.At)
		if n == 0 {
			continue
		}
		stored := after.Leader().Stored(at, l.objects[n-1])
		e.Produced, e.Fixed = true, e.Fixed || len(stored) > 0
		found := after.Holds(at, at, stored)
		for offset := uint64(0); offset < l.local.reserved && !found; offset += uint64(max(g.Align, 1)) {
			found = after.Holds(interp.Address{Space: addrspace.Local, At: offset}, at, stored)
		}
		if !found {
			return &interp.Difference{
				Before: "it stores to @" + g.Name, After: "no part of local memory ends up as that variable does",
			}
		}
	}
	return nil
}
