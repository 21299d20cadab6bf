package emulate

import (
	"fmt"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Where things are in a run.
const (
	// The high halves of the flat addresses of local and private memory.
	localAperture, privateAperture = 0x7f10_0000, 0x7f20_0000
	// A lane's private memory starts with its stack. A callable function's frame is at stackPointer.
	stackPointer, frameObjects, stackEnd = 0x1_0000, 0x4_0000, 0x10_0000

	kernelArguments, dispatchPacket, queue, implicitArguments = 0x7a_0000_0000, 0x7b_0000_0000, 0x7c_0000_0000,
		0x7d_0000_0000
	dispatchID, returnAddress, codeAddress = 0x1234_5678_9abc, 0x7e_0000_1000, 0x7f_0000_1000
)

// launch is what the two programs of a judgement share: the machine, and the circumstances of the current round.
type launch struct {
	fn          *ir.Function
	st          *subtarget.Subtarget
	isa         *isa.Machine
	info        *fn.Info
	waveSize    int
	initialMode floatMode
	liberties   interp.Mode

	seed uint64
	// pointers counts those drawn in the round.
	pointers    uint64
	drewPrivate bool
	// firstItem is the work-item in lane 0, and group the work-group.
	firstItem, group [3]uint64
	// frameTop and variable are the memory handed out to the IR's allocas and to its one variable.
	frameTop uint64
	variable *ir.Global
	// kernargEnd is the offset at which a kernel's implicit arguments start.
	kernargEnd uint64
	// launched says that the function starts as its convention has it, which a MIR test need not.
	launched bool
}

func newLaunch(f *mir.Function) *launch {
	info := fn.InfoOf(f)
	l := &launch{
		fn:       f.IR,
		st:       info.Subtarget,
		isa:      isa.For(info.Subtarget),
		info:     info,
		waveSize: info.Subtarget.WaveSize(),
		frameTop: frameObjects,
	}
	mode := info.Mode
	l.initialMode = floatMode{
		denormals: bit(mode.F32InputDenormals) | bit(mode.F32OutputDenormals)<<1 | bit(mode.F64F16InputDenormals)<<2 |
			bit(mode.F64F16OutputDenormals)<<3,
		ieee: mode.IEEE && l.st.Gen < subtarget.GFX12, dx10Clamp: mode.DX10Clamp,
	}
	l.liberties = interp.Mode{
		FlushSingle: l.initialMode.denormals&3 != 3 || mode.F32Dynamic,
		FlushOthers: l.initialMode.denormals>>2 != 3 || mode.F64F16Dynamic,
	}
	for liberty, flags := range map[mir.FPMath]mir.Flags{
		mir.UnsafeMath: mir.FastMath &^ (mir.NoNaNs | mir.NoInfs), mir.NoInfsMath: mir.NoInfs,
		mir.NoNaNsMath:        mir.NoNaNs,
		mir.NoSignedZerosMath: mir.NoSignedZeros, mir.ApproxFuncMath: mir.ApproxFunc,
	} {
		if f.FPMath&liberty != 0 {
			l.liberties.Flags |= flags
		}
	}
	// Where v_mad_mix_f32 can be used, LLVM contracts through an extension without a flag.
	if f.Options.FuseFP || l.liberties.FlushSingle && l.st.Has(subtarget.MadMixInsts) && extendsFloats(f) {
		l.liberties.Flags |= mir.Contract
	}
	return l
}

func extendsFloats(f *mir.Function) bool {
	for mi := range f.Instrs() {
		if mi.Op == op.G_FPEXT {
			return true
		}
	}
	return slices.ContainsFunc(f.IR.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return in.Op == ir.OpFPExt })
	})
}

func (l *launch) isKernel() bool {
	return l.fn.CallConv == ir.CallAMDGPUKernel || l.fn.CallConv == ir.CallSPIRKernel
}

// begin chooses the circumstances of a round, and gives its lanes.
func (l *launch) begin(in *interp.Inputs) []int {
	l.seed = in.Seed
	l.pointers = 0
	l.firstItem = [3]uint64{}
	l.group = [3]uint64{in.Uint64N(1000), in.Uint64N(100), in.Uint64N(100)}
	if l.fn.Metadata.Get("reqd_work_group_size") != nil || l.fn.Attrs.Value("amdgpu-flat-work-group-size") == "1,1" {
		return []int{0}
	}
	if !l.fn.Attrs.Has("amdgpu-flat-work-group-size") && in.IntN(2) == 0 {
		l.firstItem = [3]uint64{64 * in.Uint64N(2), in.Uint64N(3), in.Uint64N(2)}
	}
	if l.isKernel() {
		// The hardware is asked only for the IDs that the kernel reads.
		if l.fn.Attrs.Has("amdgpu-no-workitem-id-z") {
			l.firstItem[1], l.firstItem[2] = l.firstItem[1]*bit(!l.fn.Attrs.Has("amdgpu-no-workitem-id-y")), 0
		}
		return []int{0, 1, 2, 3}[:1+min(in.IntN(6), 3)]
	}
	quarter := l.waveSize / interp.MaxLanes
	lanes := make([]int, interp.MaxLanes)
	for i := range lanes {
		lanes[i] = i*quarter + in.IntN(quarter)
	}
	return lanes
}

func (l *launch) workItem(axis, lane int) uint64 {
	return l.firstItem[axis] + uint64(lane)*bit(axis == 0)
}

// Resolve gives the byte that a pointer means for a lane.
func (l *launch) Resolve(space int, pointer uint64, lane int) interp.Address {
	if space == addrspace.Flat && pointer>>32 == localAperture {
		space = addrspace.Local
	} else if space == addrspace.Flat && pointer>>32 == privateAperture {
		space = addrspace.Private
	}
	switch low := pointer & 0xffffffff; space {
	case addrspace.Local, addrspace.Region:
		return interp.Address{Space: uint8(space), At: low}
	case addrspace.Private:
		return interp.Address{Space: addrspace.Private, Lane: uint8(lane), At: low}
	case addrspace.Constant32:
		pointer = uint64(l.info.HighAddressBits)<<32 | low
	case addrspace.BufferFat, addrspace.BufferResource, addrspace.BufferStrided:
		interp.Halt(interp.Unsupported, "an access through a buffer pointer")
	}
	return interp.Address{Space: addrspace.Global, At: pointer}
}

// Pointer draws a pointer.
func (l *launch) Pointer(in *interp.Inputs, t interp.Type) interp.Value {
	l.pointers++
	at := (0x100+in.Uint64N(1<<14))<<32 | in.Uint64N(1<<26)<<6
	switch {
	case t.Space == addrspace.Local || t.Space == addrspace.Region:
		at = 0x4000 + l.pointers*0x440%0xb000
	case t.Space == addrspace.Private:
		at, l.drewPrivate = stackEnd+l.pointers*0x1_0040, true
	case t.Bits == 32:
		at &= 1<<31 - 1
	case t.Bits > 64:
		return interp.Concat(interp.Word(64, at|in.Uint64N(16)<<52), interp.Word(t.Bits-64, 0xffffffff))
	case in.IntN(8) == 0:
		at |= 0xffffffc0 // offsets carry into the high half
	}
	return interp.Word(t.Bits, at)
}

// IsStack reports whether the address is in the function's frame.
func (*launch) IsStack(a interp.Address) bool { return a.Space == addrspace.Private && a.At < stackEnd }

// Spell names an address.
func (*launch) Spell(a interp.Address) string {
	if a.Space == addrspace.Private {
		return fmt.Sprintf("private[%#x] of lane %d", a.At, a.Lane)
	}
	return fmt.Sprintf("%s[%#x]",
		[...]string{addrspace.Global: "global", addrspace.Region: "region", addrspace.Local: "local"}[a.Space], a.At)
}

// Variable places a kernel's only variable in local memory, which has no other place to be than zero.
func (l *launch) Variable(g *ir.Global) (uint64, bool) {
	if l.variable == nil && l.isKernel() && g.Ty.AddrSpace == addrspace.Local && !g.Alias {
		l.variable = g
	}
	return 0, l.variable == g
}

// source is the machine as the IR sees it, whose accesses to the frame must stay within its allocas.
type source struct {
	*machine
	allocas [][2]uint64
}

// Resolve gives the byte that a pointer means for a lane.
func (s *source) Resolve(space int, pointer uint64, lane int) interp.Address {
	a := s.machine.Resolve(space, pointer, lane)
	if a.Space == addrspace.Private && (len(s.allocas) > 0 && !s.drewPrivate || s.IsStack(a)) {
		s.w.Require(slices.ContainsFunc(s.allocas, func(r [2]uint64) bool {
			return r[0] <= a.At && a.At < r[1]
		}), "an access outside its object")
	}
	return a
}

// Allocate gives room in the frame.
func (s *source) Allocate(size int) uint64 {
	l, at := s.launch, s.frameTop
	s.allocas = append(s.allocas, [2]uint64{at, at + uint64(size)})
	if l.frameTop += uint64(size+0xfff)&^0xfff + 0x1000; l.frameTop > stackEnd {
		interp.Halt(interp.Unsupported, "a frame of more than %d bytes", stackEnd-frameObjects)
	}
	return at
}
