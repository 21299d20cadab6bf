package asm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// usage is what a function takes of the machine.
type usage struct {
	sgprs, vgprs, bytes int
	// totalSGPRs includes vcc and the other special registers at the top of the file.
	totalSGPRs       int
	vcc, flatScratch bool
}

func (p *printer) measure() (u usage) {
	named := p.NamedRegisters()
	for slot := range named.All() {
		if slot < isa.NumSGPRs {
			u.sgprs = slot + 1
		} else if slot >= isa.FirstVGPRSlot {
			u.vgprs = slot - isa.FirstVGPRSlot + 1
		}
	}
	u.vcc, u.flatScratch = named.Any(isa.Slots(isa.VCC)),
		named.Any(isa.Slots(isa.FlatScr)) || p.FI.Inputs[fn.FlatScratchInit].Present
	switch u.totalSGPRs = u.sgprs; {
	case p.M.Gen < subtarget.GFX10 && (u.flatScratch || p.M.Has(subtarget.ArchitectedFlatScratch)):
		u.totalSGPRs += 6
	case p.M.Gen < subtarget.GFX10 && p.M.Has(subtarget.XnackEnabled):
		u.totalSGPRs += 4
	case u.vcc:
		u.totalSGPRs += 2
	}
	return u
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (m *Module) codeObjectVersion() int {
	const usual = 6
	if version := m.ir.ModuleFlag("amdhsa_code_object_version"); version != nil {
		return int(version.Int64() / 100)
	}
	return usual
}

// kernargBytes is the size of the arguments, the hidden ones included.
func (p *printer) kernargBytes(version int) int {
	hidden := 256
	if n, err := strconv.Atoi(p.IR.Attrs.Value("amdgpu-implicitarg-num-bytes")); err == nil {
		hidden = n
	} else if version < 5 {
		hidden = 56
	}
	if hidden == 0 || p.IR.Attrs.Has("amdgpu-no-implicitarg-ptr") {
		return (p.FI.KernArgSize + 3) &^ 3
	}
	return (p.FI.KernArgSize+7)&^7 + hidden
}

func (p *printer) floatMode() (single, others int) {
	m := p.FI.Mode
	return bit(m.F32InputDenormals) | bit(m.F32OutputDenormals)<<1,
		bit(m.F64F16InputDenormals) | bit(m.F64F16OutputDenormals)<<1
}

func (p *printer) descriptor(name string, u *usage, version int) {
	has := func(in fn.Input) int { return bit(p.FI.Inputs[in].Present) }
	user := 0
	for in := fn.PrivateSegmentBuffer; in <= fn.PrivateSegmentSize; in++ {
		user += has(in) * isa.Bits(p.FI.Inputs[in].Reg) / 32
	}
	gen := p.M.Gen
	fixedScratch := p.M.Has(subtarget.ArchitectedFlatScratch)
	gfx90a := p.M.Has(subtarget.GFX90AInsts)
	single, others := p.floatMode()
	p.put("\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6, 0x0\n\t.amdhsa_kernel ", name, "\n")
	for _, field := range [...]struct {
		exists bool
		name   string
		value  int
	}{
		{true, "group_segment_fixed_size", p.FI.LDSSize},
		{true, "private_segment_fixed_size", int(p.Frame.StackSize)},
		{true, "kernarg_size", p.kernargBytes(version)},
		{true, "user_sgpr_count", user + has(fn.LDSKernelID)},
		{!fixedScratch, "user_sgpr_private_segment_buffer", has(fn.PrivateSegmentBuffer)},
		{true, "user_sgpr_dispatch_ptr", has(fn.DispatchPtr)},
		{true, "user_sgpr_queue_ptr", has(fn.QueuePtr)},
		{true, "user_sgpr_kernarg_segment_ptr", has(fn.KernargSegmentPtr)},
		{true, "user_sgpr_dispatch_id", has(fn.DispatchID)},
		{!fixedScratch, "user_sgpr_flat_scratch_init", has(fn.FlatScratchInit)},
		{gfx90a, "user_sgpr_kernarg_preload_length", 0},
		{gfx90a, "user_sgpr_kernarg_preload_offset", 0},
		{true, "user_sgpr_private_segment_size", has(fn.PrivateSegmentSize)},
		{gen >= subtarget.GFX10, "wavefront_size32", bit(p.M.WaveSize() == 32)},
		{version >= 5, "uses_dynamic_stack", 0},
		{!fixedScratch, "system_sgpr_private_segment_wavefront_offset", bit(p.Frame.StackSize > 0)},
		{fixedScratch, "enable_private_segment", bit(p.Frame.StackSize > 0)},
		{true, "system_sgpr_workgroup_id_x", 1},
		{true, "system_sgpr_workgroup_id_y", bit(!p.IR.Attrs.Has("amdgpu-no-workgroup-id-y"))},
		{true, "system_sgpr_workgroup_id_z", bit(!p.IR.Attrs.Has("amdgpu-no-workgroup-id-z"))},
		{true, "system_sgpr_workgroup_info", has(fn.WorkGroupInfo)},
		{true, "system_vgpr_workitem_id", max(has(fn.WorkItemIDY), 2*has(fn.WorkItemIDZ))},
		{true, "next_free_vgpr", max(u.vgprs, 1)},
		{true, "next_free_sgpr", max(u.sgprs, 1)},
		{gfx90a, "accum_offset", (max(u.vgprs, 1) + 3) &^ 3},
		{true, "reserve_vcc", bit(u.vcc)},
		{!fixedScratch, "reserve_flat_scratch", bit(u.flatScratch)},
		{true, "float_round_mode_32", 0},
		{true, "float_round_mode_16_64", 0},
		{true, "float_denorm_mode_32", single},
		{true, "float_denorm_mode_16_64", others},
		{gen < subtarget.GFX12, "dx10_clamp", bit(p.FI.Mode.DX10Clamp)},
		{gen < subtarget.GFX12, "ieee_mode", bit(p.FI.Mode.IEEE)},
		{true, "fp16_overflow", 0},
		{gfx90a, "tg_split", 0},
		{gen >= subtarget.GFX10, "workgroup_processor_mode", bit(!p.M.Has(subtarget.CUMode))},
		{gen >= subtarget.GFX10, "memory_ordered", 1},
		{gen >= subtarget.GFX10, "forward_progress", 1},
		{gen == subtarget.GFX10, "shared_vgpr_count", 0},
		{gen >= subtarget.GFX12, "inst_pref_size", min((u.bytes+127)/128, 255)},
		{gen >= subtarget.GFX12, "round_robin_scheduling", 0},
	} {
		if field.exists {
			p.put("\t\t.amdhsa_", field.name, " ", itoa(field.value), "\n")
		}
	}
	for trap := range strings.FieldsSeq(
		"fp_ieee_invalid_op fp_denorm_src fp_ieee_div_zero fp_ieee_overflow fp_ieee_underflow fp_ieee_inexact " +
			"int_div_zero") {
		p.put("\t\t.amdhsa_exception_", trap, " 0\n")
	}
	p.put("\t.end_amdhsa_kernel\n", p.section())
}

func (p *printer) summary(name string, u *usage) {
	stem := strings.TrimSuffix(name, `"`)
	quote := name[len(stem):]
	for _, symbol := range [...]struct {
		name  string
		value int
	}{
		{"num_vgpr", u.vgprs}, {"num_agpr", 0}, {"numbered_sgpr", u.sgprs},
		{"private_seg_size", int(p.Frame.StackSize)},
		{"uses_vcc", bit(u.vcc)}, {"uses_flat_scratch", bit(u.flatScratch)},
		{"has_dyn_sized_stack", 0}, {"has_recursion", 0}, {"has_indirect_call", 0},
	} {
		p.put("\t.set ", stem, ".", symbol.name, quote, ", ", itoa(symbol.value), "\n")
	}
	p.out = fmt.Appendf(p.out,
		"\t.section\t.AMDGPU.csdata,\"\",@progbits\n; %s info:\n; codeLenInByte = %d\n; TotalNumSgprs: %d\n"+
			"; NumVgprs: %d\n; ScratchSize: %d\n",
		[...]string{"Function", "Kernel"}[bit(p.FI.Entry)], u.bytes, u.totalSGPRs, u.vgprs, p.Frame.StackSize)
	if single, others := p.floatMode(); p.FI.Entry {
		p.out = fmt.Appendf(p.out,
			"; FloatMode: %d\n; IeeeMode: %d\n; LDSByteSize: %d bytes/workgroup (compile time only)\n; Occupancy: %d\n",
			single<<4|others<<6, bit(p.FI.Mode.IEEE), p.FI.LDSSize, p.Occupancy(u.totalSGPRs, u.vgprs))
	}
}
