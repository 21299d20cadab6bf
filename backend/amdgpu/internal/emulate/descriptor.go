package emulate

import (
	"fmt"
	"math"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// given is a value that a function finds in scalar registers beside its arguments.
type given uint8

const (
	stackBuffer given = iota
	dispatchPointer
	queuePointer
	argumentPointer
	dispatchNumber
	flatStackBase
	stackSize
	groupX
	groupY
	groupZ
	groupInfo
	stackOffset
	implicitPointer
	numGiven
)

const unlimited = math.MaxInt32

// descriptor is how the compiled function asks to be started.
type descriptor struct {
	places [numGiven]operand
	// groupAxes says which IDs of the workgroup the hardware supplies, and itemAxes counts those of the work-item.
	groupAxes [3]bool
	itemAxes  int
	// preloaded are the registers that start with the dwords of the kernel's arguments from preloadedFrom.
	preloaded     operand
	preloadedFrom int
	// mode is nil unless the descriptor sets one.
	mode *floatMode

	// What it reserves.
	localBytes, stackBytes           int
	scalarRegisters, vectorRegisters int
	withoutVCC                       bool
	// locatesStack says that the stack's base comes from places, and so can be checked.
	locatesStack bool
	// flaw is why the hardware cannot start the function right, if it cannot.
	flaw string
}

// anyDescriptor holds a function to nothing.
var anyDescriptor = descriptor{
	groupAxes: [3]bool{true, true, true}, itemAxes: 3,
	localBytes: unlimited, stackBytes: unlimited, scalarRegisters: unlimited, vectorRegisters: unlimited,
}

// kernelInputs lists what the hardware may put in a kernel's scalar registers, in its order. A descriptor has a field
// for each, under one name for HSA and another for Mesa. Without one a comment may tell, or else the attribute that
// says that it is left out.
var kernelInputs = [...]struct {
	dwords                        int
	hsa, mesa, comment, attribute string
}{
	stackBuffer:     {dwords: 4, hsa: "user_sgpr_private_segment_buffer", mesa: "private_segment_buffer"},
	dispatchPointer: {dwords: 2, hsa: "user_sgpr_dispatch_ptr", mesa: "dispatch_ptr", attribute: "dispatch-ptr"},
	queuePointer:    {dwords: 2, hsa: "user_sgpr_queue_ptr", mesa: "queue_ptr", attribute: "queue-ptr"},
	argumentPointer: {
		dwords: 2, hsa: "user_sgpr_kernarg_segment_ptr", mesa: "kernarg_segment_ptr", attribute: "implicitarg-ptr",
	},
	dispatchNumber: {dwords: 2, hsa: "user_sgpr_dispatch_id", mesa: "dispatch_id", attribute: "dispatch-id"},
	flatStackBase:  {dwords: 2, hsa: "user_sgpr_flat_scratch_init", mesa: "flat_scratch_init"},
	stackSize:      {dwords: 1, hsa: "user_sgpr_private_segment_size", mesa: "private_segment_size"},
	groupX:         {1, "system_sgpr_workgroup_id_x", "workgroup_id_x", "TGID_X_EN", "never"},
	groupY:         {1, "system_sgpr_workgroup_id_y", "workgroup_id_y", "TGID_Y_EN", "workgroup-id-y"},
	groupZ:         {1, "system_sgpr_workgroup_id_z", "workgroup_id_z", "TGID_Z_EN", "workgroup-id-z"},
	groupInfo:      {dwords: 1, hsa: "system_sgpr_workgroup_info", mesa: "workgroup_info"},
	stackOffset: {
		dwords: 1, hsa: "system_sgpr_private_segment_wavefront_offset", mesa: "private_segment_wave_byte_offset",
	},
}

const resourceComment = "COMPUTE_PGM_RSRC2:"

// readDescriptor gives what the assembly says of the function's start.
func (l *launch) readDescriptor(text *Listing) descriptor {
	d := l.conventionalDescriptor()
	if !l.isKernel() {
		return d
	}
	_, hsa := text.settings[".amdhsa_user_sgpr_kernarg_segment_ptr"]
	_, mesa := text.settings["enable_sgpr_kernarg_segment_ptr"]
	next, byUse := 0, !hsa && !mesa && l.infersInputs(text)
	for i, in := range kernelInputs {
		input := given(i)
		present := l.isExpected(input, byUse)
		n, ok := text.setting(".amdhsa_"+in.hsa, "enable_sgpr_"+in.mesa, resourceComment+in.comment)
		if ok || hsa || mesa {
			present = n != 0
		}
		if input == groupX {
			next = d.endUserRegisters(text, next)
		}
		if groupX <= input && input <= groupZ {
			d.groupAxes[input-groupX] = present
			present = present && !l.st.Has(subtarget.ArchitectedSGPRs)
		}
		if present && next+in.dwords <= isa.NumSGPRs {
			d.places[input] = physical(isa.SGPR(next, in.dwords))
			next += in.dwords
		}
	}
	if n, ok := text.setting(".amdhsa_system_vgpr_workitem_id", "enable_vgpr_workitem_id",
		resourceComment+"TIDIG_COMP_CNT"); ok {
		d.itemAxes = min(max(n, 0), 2) + 1
	}
	if n, ok := text.setting(".amdhsa_group_segment_fixed_size", "workgroup_group_segment_byte_size",
		"LDSByteSize"); ok {
		d.localBytes = n
	}
	if hsa {
		l.readHSA(text, &d)
	}
	return d
}

// isExpected guesses whether a kernel without a descriptor gets an input: from its attributes, or with byUse from what
// it calls.
func (l *launch) isExpected(input given, byUse bool) bool {
	attribute := kernelInputs[input].attribute
	switch {
	case input == stackBuffer:
		return l.st.OS == subtarget.Mesa && !l.st.Has(subtarget.FlatScratchEnabled)
	case input == argumentPointer && len(l.fn.Params) > 0:
		return true
	case attribute == "" || l.fn.Attrs.Has("amdgpu-no-"+attribute):
		return false
	case byUse && input < groupX:
		used := l.fn.Module.Function("llvm.amdgcn." + strings.ReplaceAll(attribute, "-", "."))
		return used != nil && l.survey.seen[used]
	}
	return true
}

// infersInputs reports whether the compiler has left out inputs that no attribute rules out, as llc did up to
// release 18. It halts if the count of user registers fits neither way.
func (l *launch) infersInputs(text *Listing) bool {
	count := func(byUse bool) (n int) {
		for input := range groupX {
			if l.isExpected(input, byUse) {
				n += kernelInputs[input].dwords
			}
		}
		return n
	}
	stated, ok := text.setting(resourceComment + "USER_SGPR")
	if !ok || stated >= count(false) && stated < paddedUserRegisters {
		return false
	}
	if stated < count(false) && stated != count(true) {
		interp.Halt(interp.Unsupported, "a kernel whose inputs the assembly does not describe")
	}
	// The count says nothing where it is padded, but then only a compiler that infers leaves out a workgroup's ID.
	y, known := text.setting(resourceComment + "TGID_Y_EN")
	return stated < count(false) || known && y == 0 && !l.fn.Attrs.Has("amdgpu-no-workgroup-id-y")
}

// paddedUserRegisters is the least that GFX11's compilers count, whatever a kernel uses, to avoid a flaw.
const paddedUserRegisters = 13

// endUserRegisters places the preloaded arguments from a register on, and gives the first of the system's.
func (d *descriptor) endUserRegisters(text *Listing, next int) int {
	if n, _ := text.setting(".amdhsa_user_sgpr_kernarg_preload_length"); 0 < n && n <= 32 {
		d.preloaded = physical(isa.SGPR(next, n))
		d.preloadedFrom, _ = text.setting(".amdhsa_user_sgpr_kernarg_preload_offset")
		next += n
	}
	count, ok := text.setting(".amdhsa_user_sgpr_count")
	if ok && count < next {
		d.flaw = fmt.Sprintf("the descriptor counts %d user registers, but asks for %d", count, next)
	} else if !ok {
		count, _ = text.setting(resourceComment + "USER_SGPR")
	}
	return max(next, count)
}

func (l *launch) readHSA(text *Listing, d *descriptor) {
	get := func(field string, otherwise int) int {
		if n, ok := text.setting(".amdhsa_" + field); ok {
			return n
		}
		return otherwise
	}
	d.locatesStack = true
	d.scalarRegisters = get("next_free_sgpr", unlimited)
	d.vectorRegisters = min(get("next_free_vgpr", unlimited), get("accum_offset", unlimited))
	d.withoutVCC = l.st.Gen < subtarget.GFX10 && get("reserve_vcc", 1) == 0
	if get("uses_dynamic_stack", 0) == 0 {
		d.stackBytes = get("private_segment_fixed_size", unlimited)
	}
	if get("enable_private_segment", 1) == 0 {
		d.stackBytes = 0
	}
	d.mode = &floatMode{
		rounding:  uint64(get("float_round_mode_32", 0) | get("float_round_mode_16_64", 0)<<2),
		denormals: uint64(get("float_denorm_mode_32", 0) | get("float_denorm_mode_16_64", 3)<<2),
		ieee:      get("ieee_mode", 1) != 0 && l.st.Gen < subtarget.GFX12,
		dx10Clamp: get("dx10_clamp", 1) != 0,
	}
	if size := get("kernarg_size", unlimited); size < l.explicitBytes {
		d.flaw = fmt.Sprintf("the descriptor has %d bytes for arguments of %d", size, l.explicitBytes)
	}
	if l.st.Gen >= subtarget.GFX10 && (get("wavefront_size32", 0) != 0) != (l.waveSize == 32) {
		d.flaw = fmt.Sprintf("the descriptor does not ask for waves of %d lanes", l.waveSize)
	}
}

// declaredDescriptor reads a kernel's inputs from what its MIR declares.
func (l *launch) declaredDescriptor(info *fn.Info) descriptor {
	d := l.conventionalDescriptor()
	d.locatesStack = false
	if !l.isKernel() {
		return d
	}
	for input, declared := range [...]fn.Input{
		stackBuffer: fn.PrivateSegmentBuffer, dispatchPointer: fn.DispatchPtr, queuePointer: fn.QueuePtr,
		argumentPointer: fn.KernargSegmentPtr, dispatchNumber: fn.DispatchID, flatStackBase: fn.FlatScratchInit,
		stackSize: fn.PrivateSegmentSize, groupX: fn.WorkGroupIDX, groupY: fn.WorkGroupIDY, groupZ: fn.WorkGroupIDZ,
	} {
		if at := info.Inputs[declared]; at.Present && at.Reg.IsPhysical() {
			d.places[input] = physical(at.Reg)
		}
	}
	d.groupAxes[2] = !l.fn.Attrs.Has("amdgpu-no-workgroup-id-z")
	return d
}

// conventionalDescriptor gives what holds without a descriptor.
func (l *launch) conventionalDescriptor() descriptor {
	d := anyDescriptor
	if l.isKernel() && l.fn.Attrs.Has("amdgpu-no-workitem-id-z") {
		d.itemAxes = 2
		if l.fn.Attrs.Has("amdgpu-no-workitem-id-y") {
			d.itemAxes = 1
		}
	}
	if !l.isCallable() {
		return d
	}
	d.locatesStack = true
	if !l.st.Has(subtarget.FlatScratchEnabled) {
		d.places[stackBuffer] = physical(isa.SGPR(0, 4))
	}
	if l.fn.CallConv == ir.CallAMDGPUGfx {
		return d
	}
	for i, input := range [...]given{dispatchPointer, queuePointer, implicitPointer, dispatchNumber} {
		d.places[input] = physical(isa.SGPR(4+2*i, 2))
	}
	for axis := range 3 {
		d.places[groupX+given(axis)] = physical(isa.SGPR(12+axis, 1))
	}
	return d
}
