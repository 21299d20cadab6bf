package asm

import (
	"fmt"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// kernargBytes is the size of the arguments, the hidden ones included.
func (p *printer) kernargBytes() int {
	if hidden := fn.ImplicitArgBytes(p.Function); hidden > 0 {
		return (fn.ImplicitArgOffset(p.Function) + hidden + 3) &^ 3
	}
	return (p.FI.KernArgSize + 3) &^ 3
}

func (p *printer) floatMode() (single, others int) {
	m := p.FI.Mode
	return bit(m.F32InputDenormals) | bit(m.F32OutputDenormals)<<1,
		bit(m.F64F16InputDenormals) | bit(m.F64F16OutputDenormals)<<1
}

func (a amounts) growsStack() bool { return a.dynamicStack || a.recursion }

// registerFields gives the descriptor's counts of registers.
func (p *printer) registerFields(u *usage) (vgprs, sgprs, accumulators string) {
	a, leastVGPRs := u.total, p.LeastVGPRs()
	if !a.unknownCall {
		scalars := max(a.sgprs, p.LeastSGPRs()-extraSGPRs(p.M, a))
		return itoa(max(totalVGPRs(p.M, a), leastVGPRs)), itoa(scalars), itoa(accumulatorStart(a))
	}
	vgprs = fmt.Sprintf("max(totalnumvgprs(%s, %s), %d)", u.symbol("num_agpr"), u.symbol("num_vgpr"), leastVGPRs)
	return vgprs, "max(" + u.symbol("numbered_sgpr") + ", 1)", "alignto(max(1, " + u.symbol("num_vgpr") + "), 4)"
}

// descriptor writes what the hardware needs to start a kernel.
func (p *printer) descriptor(name string, u *usage) {
	text := func(name, value string) { p.putAll("\t\t.amdhsa_", name, " ", value, "\n") }
	number := func(name string, value int) { text(name, itoa(value)) }
	flag := func(name string, set bool) { number(name, bit(set)) }
	has := func(in fn.Input) bool { return p.FI.Inputs[in].Present }
	a := u.total
	gen := p.M.Gen
	version := fn.CodeObjectVersion(p.Function)
	fixedScratch, gfx90a := p.M.Has(subtarget.ArchitectedFlatScratch), p.M.Has(subtarget.GFX90AInsts)

	p.putAll("\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6, 0x0\n\t.amdhsa_kernel ", name, "\n")
	number("group_segment_fixed_size", p.FI.LDSSize)
	number("private_segment_fixed_size", int(a.stack))
	number("kernarg_size", p.kernargBytes())
	number("user_sgpr_count", p.userSGPRs())
	if !fixedScratch {
		flag("user_sgpr_private_segment_buffer", has(fn.PrivateSegmentBuffer))
	}
	flag("user_sgpr_dispatch_ptr", has(fn.DispatchPtr))
	flag("user_sgpr_queue_ptr", has(fn.QueuePtr))
	flag("user_sgpr_kernarg_segment_ptr", has(fn.KernargSegmentPtr))
	flag("user_sgpr_dispatch_id", has(fn.DispatchID))
	if !fixedScratch {
		flag("user_sgpr_flat_scratch_init", has(fn.FlatScratchInit))
	}
	if gfx90a {
		number("user_sgpr_kernarg_preload_length", 0)
		number("user_sgpr_kernarg_preload_offset", 0)
	}
	flag("user_sgpr_private_segment_size", has(fn.PrivateSegmentSize))
	if gen >= subtarget.GFX10 {
		flag("wavefront_size32", p.M.WaveSize() == 32)
	}
	if version >= 5 {
		flag("uses_dynamic_stack", a.growsStack())
	}
	if fixedScratch {
		flag("enable_private_segment", a.stack > 0 || a.growsStack())
	} else {
		flag("system_sgpr_private_segment_wavefront_offset", a.stack > 0 || a.growsStack())
	}
	flag("system_sgpr_workgroup_id_x", true)
	flag("system_sgpr_workgroup_id_y", !p.IR.Attrs.Has("amdgpu-no-workgroup-id-y"))
	flag("system_sgpr_workgroup_id_z", !p.IR.Attrs.Has("amdgpu-no-workgroup-id-z"))
	flag("system_sgpr_workgroup_info", has(fn.WorkGroupInfo))
	number("system_vgpr_workitem_id", p.lastWorkItemID())

	vgprs, sgprs, accumulators := p.registerFields(u)
	text("next_free_vgpr", vgprs)
	text("next_free_sgpr", sgprs)
	if gfx90a {
		text("accum_offset", accumulators)
	}
	flag("reserve_vcc", a.vcc)
	if !fixedScratch && gen >= subtarget.GFX7 {
		flag("reserve_flat_scratch", a.flatScratch)
	}
	if version <= 5 && p.M.Xnack != subtarget.Unsupported {
		flag("reserve_xnack_mask", p.M.Xnack != subtarget.Off)
	}

	single, others := p.floatMode()
	number("float_round_mode_32", 0)
	number("float_round_mode_16_64", 0)
	number("float_denorm_mode_32", single)
	number("float_denorm_mode_16_64", others)
	if gen < subtarget.GFX12 {
		flag("dx10_clamp", p.FI.Mode.DX10Clamp)
		flag("ieee_mode", p.FI.Mode.IEEE)
	}
	if gen >= subtarget.GFX9 {
		flag("fp16_overflow", false)
	}
	if gfx90a {
		flag("tg_split", p.M.Has(subtarget.TgSplit))
	}
	if gen >= subtarget.GFX10 {
		flag("workgroup_processor_mode", !p.M.Has(subtarget.CUMode))
		flag("memory_ordered", true)
		flag("forward_progress", true)
	}
	if gen == subtarget.GFX10 || gen == subtarget.GFX11 {
		number("shared_vgpr_count", 0)
	}
	const cacheLine = 128
	switch lines := (u.bytes + cacheLine - 1) / cacheLine; {
	case gen == subtarget.GFX11:
		number("inst_pref_size", min(lines, 63))
	case gen >= subtarget.GFX12:
		number("inst_pref_size", min(lines, 255))
		flag("round_robin_scheduling", false)
	}
	for _, trap := range [...]string{
		"fp_ieee_invalid_op", "fp_denorm_src", "fp_ieee_div_zero", "fp_ieee_overflow", "fp_ieee_underflow",
		"fp_ieee_inexact", "int_div_zero",
	} {
		flag("exception_"+trap, false)
	}
	p.putAll("\t.end_amdhsa_kernel\n", p.section())
}

// lastWorkItemID is the last dimension whose id the hardware provides.
func (p *printer) lastWorkItemID() int {
	for dimension := 2; dimension > 0; dimension-- {
		if p.FI.Inputs[fn.WorkItemIDX+fn.Input(dimension)].Present {
			return dimension
		}
	}
	return 0
}
