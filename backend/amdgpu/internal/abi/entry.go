package abi

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// absent gives the attribute that promises that a function does without an input.
var absent = [fn.NumInputs]string{
	fn.DispatchPtr: "amdgpu-no-dispatch-ptr", fn.QueuePtr: "amdgpu-no-queue-ptr",
	fn.ImplicitArgPtr: "amdgpu-no-implicitarg-ptr", fn.DispatchID: "amdgpu-no-dispatch-id",
	fn.WorkGroupIDX: "amdgpu-no-workgroup-id-x", fn.WorkGroupIDY: "amdgpu-no-workgroup-id-y",
	fn.WorkGroupIDZ: "amdgpu-no-workgroup-id-z", fn.LDSKernelID: "amdgpu-no-lds-kernel-id",
	fn.WorkItemIDX: "amdgpu-no-workitem-id-x", fn.WorkItemIDY: "amdgpu-no-workitem-id-y",
	fn.WorkItemIDZ: "amdgpu-no-workitem-id-z", fn.FlatScratchInit: "amdgpu-no-flat-scratch-init",
}

// passedOn are the scalar inputs that a call hands to its callee.
var passedOn = [...]fn.Input{
	fn.DispatchPtr, fn.QueuePtr, fn.ImplicitArgPtr, fn.DispatchID,
	fn.WorkGroupIDX, fn.WorkGroupIDY, fn.WorkGroupIDZ, fn.LDSKernelID,
}

func (l *lowering) wants(input fn.Input) bool { return !l.f.IR.Attrs.Has(absent[input]) }

func (l *lowering) Arguments(b *mir.Builder, params [][]mir.Reg) {
	source := l.f.IR
	l.f.LiveIns = slices.Grow(l.f.LiveIns, len(passedOn))
	if fn.IsKernel(source.CallConv) {
		l.kernelArguments(b, params)
		return
	}
	values := mir.Scratch[value](l.f, len(params)+1)[:0]
	var skipped []mir.Reg
	if l.returnsInMemory(source.CallConv, source.Sig.Elem) {
		l.resultSlot = l.f.NewReg(private)
		values = l.appendValues(values, l.f.Module.PointerType(addrspace.Private), []mir.Reg{l.resultSlot}, nil)
	}
	p := l.argumentPlaces(source.CallConv, source.Attrs)
	var used []bool
	if source.CallConv == ir.CallAMDGPUPS {
		used = source.UsedParams()
	}
	pixelInput := 0
	for i, param := range source.Params {
		if source.CallConv == ir.CallAMDGPUPS && !param.Attrs.Has("inreg") && pixelInput < 16 {
			// The hardware computes only the inputs that are asked for, and packs them.
			bit := 1 << pixelInput
			pixelInput++
			if used[param.Index] {
				l.info.PSInputAddr, l.info.PSInputEnable = l.info.PSInputAddr|bit, l.info.PSInputEnable|bit
			} else if l.info.PSInputAddr&bit == 0 {
				skipped = append(skipped, params[i]...)
				continue
			}
		}
		values = l.appendParameter(values, param.Ty, params[i], param.Attrs)
	}
	if l.info.Entry {
		l.shaderInputs(&p)
	} else if !isGraphics(source.CallConv) {
		for _, input := range passedOn {
			if l.wants(input) {
				fn.Receive(l.f, l.info.Inputs[input].Reg, 0)
			}
		}
	}
	for n := range values {
		values[n].bare = l.info.Entry
	}
	p.assign(l.f, values, inReg)
	l.info.StackArgBytes = p.stack
	if l.info.OwnsStack() && p.stack > 0 {
		mir.Refusef("a shader with more arguments than registers")
	}
	b.Block.LiveIns = slices.Grow(b.Block.LiveIns, max(p.vgpr, len(values)))
	receive(b, values, b.Block.AddLiveIn)
	for _, r := range skipped {
		b.Undef(mir.Into(r))
	}
	if l.info.Entry {
		l.scratchOffset(&p)
	}
}

// provide gives the next scalar registers to an input that the hardware sets up.
func (l *lowering) provide(p *places, input fn.Input, words int) {
	l.info.Inputs[input], p.sgpr = fn.InRegister(isa.SGPR(p.sgpr, words)), p.sgpr+words
	fn.Receive(l.f, l.info.Inputs[input].Reg, 0)
}

func (l *lowering) shaderInputs(p *places) {
	const interpolants, perspective, fixedPoint = 0x7f, 0xf, 1 << 11
	lacksInterpolant := func(inputs int) bool {
		return inputs&interpolants == 0 || inputs&perspective == 0 && inputs&fixedPoint != 0
	}
	// A pixel shader hangs the GPU unless it takes one.
	if in := l.info; l.f.IR.CallConv == ir.CallAMDGPUPS && lacksInterpolant(in.PSInputAddr) {
		p.vgpr = 2
		in.PSInputAddr = in.PSInputAddr | 1
		in.PSInputEnable = in.PSInputEnable | 1
	} else if l.f.IR.CallConv == ir.CallAMDGPUPS && l.st.OS == subtarget.PAL &&
		lacksInterpolant(in.PSInputAddr&in.PSInputEnable) {
		in.PSInputEnable |= 1 << bits.TrailingZeros(uint(in.PSInputAddr))
	}
	if l.st.OS == subtarget.Mesa {
		l.provide(p, fn.ImplicitBufferPtr, 2)
	}
	if l.st.Has(subtarget.FlatScratchEnabled) && !l.st.Has(subtarget.ArchitectedFlatScratch) &&
		l.st.OS != subtarget.PAL {
		l.provide(p, fn.FlatScratchInit, 2)
	}
}

func (l *lowering) scratchOffset(p *places) {
	if cc := l.f.IR.CallConv; l.st.Has(subtarget.MergedShaders) && (cc == ir.CallAMDGPUHS || cc == ir.CallAMDGPUGS) {
		p.sgpr = 5
	}
	if !l.st.Has(subtarget.ArchitectedFlatScratch) {
		l.provide(p, fn.PrivateSegmentWaveByteOffset, 1)
	}
}

// kernelInputs provides what the runtime puts in the first scalar registers.
func (l *lowering) kernelInputs(b *mir.Builder) *places {
	st, p := l.st, &places{}
	runtime, flatScratch := st.OS == subtarget.HSA || st.OS == subtarget.Mesa, st.Has(subtarget.FlatScratchEnabled)
	for _, user := range [...]struct {
		input fn.Input
		words int
		used  bool
	}{
		{fn.PrivateSegmentBuffer, 4, runtime && !flatScratch},
		{fn.DispatchPtr, 2, l.wants(fn.DispatchPtr)},
		{fn.QueuePtr, 2, l.wants(fn.QueuePtr)},
		{fn.KernargSegmentPtr, 2, len(l.f.IR.Params) > 0 || fn.ImplicitArgBytes(l.f) > 0},
		{fn.DispatchID, 2, l.wants(fn.DispatchID)},
		{fn.FlatScratchInit, 2, st.Has(subtarget.FlatAddressSpace) && !st.Has(subtarget.ArchitectedFlatScratch) &&
			(flatScratch || runtime && l.wants(fn.FlatScratchInit))},
	} {
		if user.used {
			l.provide(p, user.input, user.words)
		}
	}
	if at := l.info.Inputs[fn.KernargSegmentPtr]; at.Present {
		l.f.SetRegInfo(l.f.LiveInCopy(at.Reg), mir.RegInfo{Type: constant})
		b.Block.AddLiveIn(at.Reg)
		b.Copy(mir.Into(l.f.LiveInCopy(at.Reg)), at.Reg)
	}
	return p
}

// systemInputs are those that follow the user's: the ids, and the wave's offset in scratch memory.
func (l *lowering) systemInputs(p *places) {
	last := 0
	for dimension := 1; dimension < 3; dimension++ {
		if l.wants(fn.WorkItemIDX+fn.Input(dimension)) && fn.MaxWorkItemID(l.f, dimension) != 0 {
			last = dimension
		}
	}
	for dimension := range last + 1 {
		at := fn.InRegister(isa.VGPR(dimension, 1))
		if l.st.Has(subtarget.PackedTID) && last > 0 {
			at = fn.Location{Present: true, Reg: isa.VGPR(0, 1), Mask: 0x3ff << (10 * dimension)}
		}
		l.info.Inputs[fn.WorkItemIDX+fn.Input(dimension)] = at
		if l.f.LiveInCopy(at.Reg) == 0 {
			fn.Receive(l.f, at.Reg, mir.S32)
		}
	}
	var groupIDs []fn.Input
	for input := fn.WorkGroupIDX; input <= fn.WorkGroupIDZ && !l.st.Has(subtarget.ArchitectedSGPRs); input++ {
		if input == fn.WorkGroupIDX || l.wants(input) {
			groupIDs = append(groupIDs, input)
		}
	}
	if l.st.Has(subtarget.UserSGPRInit16Bug) && l.st.WaveSize() == 32 {
		p.sgpr = max(p.sgpr, 16-len(groupIDs))
	}
	for _, input := range groupIDs {
		l.provide(p, input, 1)
	}
	l.scratchOffset(p)
}

var constant = mir.Pointer(addrspace.Constant, 64)

// kernelArguments loads from the argument segment the parameters that an earlier pass has not replaced by loads.
func (l *lowering) kernelArguments(b *mir.Builder, params [][]mir.Reg) {
	p := l.kernelInputs(b)
	layout, used := l.f.Module.Layout, l.f.IR.UsedParams()
	offsets := fn.KernArgLayout(l.f)
	address := func(dst mir.Dst, offset int) mir.Reg {
		segment := l.f.LiveInCopy(l.info.Inputs[fn.KernargSegmentPtr].Reg)
		return b.Op(op.G_PTR_ADD, dst, segment, b.Constant(mir.S64, int64(offset)))
	}
	for i, param := range l.f.IR.Params {
		switch byRef := param.Attrs.Has("byref"); {
		case !used[param.Index]:
		case byRef && param.Ty.AddrSpace == addrspace.Constant:
			address(mir.Into(params[i][0]), offsets[i])
		case byRef:
			b.Op(op.G_ADDRSPACE_CAST, mir.Into(params[i][0]), address(constant, offsets[i]))
		default:
			for j, piece := range translate.Pieces(layout, param.Ty) {
				offset := offsets[i] + piece.Offset
				if param.Ty.IsAggregate() {
					piece.Type = asIntegers(piece.Type)
				}
				b.Load(op.G_LOAD, mir.Into(params[i][j]), address(constant, offset), &mir.MemOperand{
					Place: mir.Place{AddrSpace: addrspace.Constant},
					Flags: mir.MemLoad | mir.MemDereferenceable | mir.MemInvariant,
					Type:  piece.Type, BaseAlign: mir.CommonAlign(mir.CommonAlign(16, int64(offsets[i])),
						int64(piece.Offset)),
				})
			}
		}
	}
	l.systemInputs(p)
}
