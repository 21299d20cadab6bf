package fn

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Input is a value that a function receives beside its arguments.
type Input uint8

// The inputs, in the order in which MIR lists them.
const (
	PrivateSegmentBuffer Input = iota
	DispatchPtr
	QueuePtr
	KernargSegmentPtr
	DispatchID
	FlatScratchInit
	PrivateSegmentSize
	WorkGroupIDX
	WorkGroupIDY
	WorkGroupIDZ
	WorkGroupInfo
	LDSKernelID
	PrivateSegmentWaveByteOffset
	ImplicitArgPtr
	ImplicitBufferPtr
	WorkItemIDX
	WorkItemIDY
	WorkItemIDZ
	NumInputs
)

var inputKeys = [NumInputs]string{
	"privateSegmentBuffer", "dispatchPtr", "queuePtr", "kernargSegmentPtr", "dispatchID", "flatScratchInit",
	"privateSegmentSize", "workGroupIDX", "workGroupIDY", "workGroupIDZ", "workGroupInfo", "LDSKernelId",
	"privateSegmentWaveByteOffset", "implicitArgPtr", "implicitBufferPtr", "workItemIDX", "workItemIDY", "workItemIDZ",
}

// Location is where an input arrives.
type Location struct {
	Present bool
	// Reg is NoReg for an input on the stack, at Offset.
	Reg    mir.Reg
	Offset int
	// Mask selects the input's bits if it shares the register; otherwise it is zero.
	Mask uint32
}

// InRegister is the location of an input that has a register to itself.
func InRegister(r mir.Reg) Location { return Location{Present: true, Reg: r} }

// CallableInputs gives the fixed places in which a caller passes the inputs on.
func CallableInputs() [NumInputs]Location {
	const idMask = 1<<10 - 1
	ids := isa.VGPR(31, 1)
	return [NumInputs]Location{
		PrivateSegmentBuffer: InRegister(isa.SGPR(0, 4)),
		DispatchPtr:          InRegister(isa.SGPR(4, 2)),
		QueuePtr:             InRegister(isa.SGPR(6, 2)),
		ImplicitArgPtr:       InRegister(isa.SGPR(8, 2)),
		DispatchID:           InRegister(isa.SGPR(10, 2)),
		WorkGroupIDX:         InRegister(isa.SGPR(12, 1)),
		WorkGroupIDY:         InRegister(isa.SGPR(13, 1)),
		WorkGroupIDZ:         InRegister(isa.SGPR(14, 1)),
		LDSKernelID:          InRegister(isa.SGPR(15, 1)),
		WorkItemIDX:          {Present: true, Reg: ids, Mask: idMask},
		WorkItemIDY:          {Present: true, Reg: ids, Mask: idMask << 10},
		WorkItemIDZ:          {Present: true, Reg: ids, Mask: idMask << 20},
	}
}
