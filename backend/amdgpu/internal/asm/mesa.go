package asm

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

// config writes the pairs of a register and its value that Mesa, and a triple without a runtime, take from a section.
func (p *printer) config(a amounts) {
	const spilledSGPRs, spilledVGPRs = 1, 2 // not registers, but listed as if they were
	set := func(register, value int) {
		p.line("\t.long\t", 4*register)
		p.line("\t.long\t", value)
	}
	var g program
	s, launched := p.stage(), p.FI.Entry || p.IR.CallConv == ir.CallAMDGPUGfx
	if launched {
		g = p.programOf(a)
	}
	p.put("\t.section\t.AMDGPU.config,\"\",@progbits\n")
	switch {
	case !launched:
		set(s.resources, 0)
		set(s.resources+1, 0)
		set(computeScratchRing, 0)
	case s == computeStage && p.FI.Entry:
		set(s.resources, p.firstResources(&g))
		set(s.resources+1, g.computeResources())
		set(computeScratchRing, g.scratchBlocks<<12)
	default:
		set(s.resources, g.registerBlocks())
		set(graphicsScratchRing, g.scratchBlocks<<12)
	}
	if p.IR.CallConv == ir.CallAMDGPUPS {
		set(s.resources+1, p.pixelResources(&g))
		set(pixelInputsEnabled, p.FI.PSInputEnable)
		set(pixelInputsAddressed, p.FI.PSInputAddr)
	}
	set(spilledSGPRs, p.FI.SpilledSGPRs)
	set(spilledVGPRs, p.FI.SpilledVGPRs)
}

// kernelCode writes the header that stands before a kernel's code for Mesa.
func (p *printer) kernelCode(a amounts) {
	g, modern := p.programOf(a), p.M.Gen >= subtarget.GFX10
	has := func(in fn.Input) int { return bit(p.FI.Inputs[in].Present) }
	major, minor, stepping := p.M.Version()
	p.put("\t.amd_kernel_code_t\n")
	for _, field := range [...]struct {
		name  string
		value int
	}{
		{"amd_code_version_major", 1},
		{"amd_code_version_minor", 2},
		{"amd_machine_kind", 1},
		{"amd_machine_version_major", major},
		{"amd_machine_version_minor", minor},
		{"amd_machine_version_stepping", stepping},
		{"kernel_code_entry_byte_offset", 256},
		{"kernel_code_prefetch_byte_size", 0},
		{"granulated_workitem_vgpr_count", g.vgprBlocks},
		{"granulated_wavefront_sgpr_count", g.sgprBlocks},
		{"priority", 0},
		{"float_mode", p.floatModeField()},
		{"priv", 0},
		{"enable_dx10_clamp", bit(p.FI.Mode.DX10Clamp && p.M.Gen < subtarget.GFX12)},
		{"debug_mode", 0},
		{"enable_ieee_mode", bit(p.FI.Mode.IEEE && p.M.Gen < subtarget.GFX12)},
		{"enable_wgp_mode", bit(p.spreadsGroups())},
		{"enable_mem_ordered", bit(modern)},
		{"enable_fwd_progress", 0},
		{"enable_sgpr_private_segment_wave_byte_offset", bit(g.usesScratch)},
		{"user_sgpr_count", g.userSGPRs},
		{"enable_trap_handler", 0},
		{"enable_sgpr_workgroup_id_x", bit(g.groupIDs[0])},
		{"enable_sgpr_workgroup_id_y", bit(g.groupIDs[1])},
		{"enable_sgpr_workgroup_id_z", bit(g.groupIDs[2])},
		{"enable_sgpr_workgroup_info", has(fn.WorkGroupInfo)},
		{"enable_vgpr_workitem_id", g.lastWorkItemID},
		{"enable_exception_msb", 0},
		{"granulated_lds_size", g.ldsBlocks},
		{"enable_exception", 0},
		{"enable_sgpr_private_segment_buffer", has(fn.PrivateSegmentBuffer)},
		{"enable_sgpr_dispatch_ptr", has(fn.DispatchPtr)},
		{"enable_sgpr_queue_ptr", has(fn.QueuePtr)},
		{"enable_sgpr_kernarg_segment_ptr", has(fn.KernargSegmentPtr)},
		{"enable_sgpr_dispatch_id", has(fn.DispatchID)},
		{"enable_sgpr_flat_scratch_init", has(fn.FlatScratchInit)},
		{"enable_sgpr_private_segment_size", has(fn.PrivateSegmentSize)},
		{"enable_sgpr_grid_workgroup_count_x", 0},
		{"enable_sgpr_grid_workgroup_count_y", 0},
		{"enable_sgpr_grid_workgroup_count_z", 0},
		{"enable_wavefront_size32", bit(p.M.WaveSize() == 32)},
		{"enable_ordered_append_gds", 0},
		{"private_element_size", 1}, // four bytes
		{"is_ptr64", 1},
		{"is_dynamic_callstack", bit(a.growsStack())},
		{"is_debug_enabled", 0},
		{"is_xnack_enabled", bit(p.M.Has(subtarget.XnackEnabled))},
		{"workitem_private_segment_byte_size", int(a.stack)},
		{"workgroup_group_segment_byte_size", p.FI.LDSSize},
		{"gds_segment_byte_size", 0},
		{"kernarg_segment_byte_size", p.kernargBytes()},
		{"workgroup_fbarrier_count", 0},
		{"wavefront_sgpr_count", a.sgprs + extraSGPRs(p.M, a)},
		{"workitem_vgpr_count", totalVGPRs(p.M, a)},
		{"reserved_vgpr_first", 0},
		{"reserved_vgpr_count", 0},
		{"reserved_sgpr_first", 0},
		{"reserved_sgpr_count", 0},
		{"debug_wavefront_private_segment_offset_sgpr", 0},
		{"debug_private_segment_buffer_sgpr", 0},
		// These four are logarithms.
		{"kernarg_segment_alignment", bits.TrailingZeros(uint(max(p.FI.KernArgAlign, 16)))},
		{"group_segment_alignment", 4},
		{"private_segment_alignment", 4},
		{"wavefront_size", bits.TrailingZeros(uint(p.M.WaveSize()))},
		{"call_convention", -1},
		{"runtime_loader_kernel_symbol", 0},
	} {
		p.putAll("\t\t", field.name, " = ", itoa(field.value), "\n")
	}
	p.put("\t.end_amd_kernel_code_t\n")
}
