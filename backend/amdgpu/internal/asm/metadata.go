package asm

import (
	"fmt"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
)

// hiddenArguments are what the runtime passes behind a kernel's own, from code object version 5 on.
var hiddenArguments = [...]struct {
	offset, size int
	kind         string
}{
	{0, 4, "block_count_x"}, {4, 4, "block_count_y"}, {8, 4, "block_count_z"},
	{12, 2, "group_size_x"}, {14, 2, "group_size_y"}, {16, 2, "group_size_z"},
	{18, 2, "remainder_x"}, {20, 2, "remainder_y"}, {22, 2, "remainder_z"},
	{40, 8, "global_offset_x"}, {48, 8, "global_offset_y"}, {56, 8, "global_offset_z"}, {64, 2, "grid_dims"},
	{80, 8, "hostcall_buffer"}, {88, 8, "multigrid_sync_arg"}, {96, 8, "heap_v1"}, {104, 8, "default_queue"},
	{112, 8, "completion_action"}, {200, 8, "queue_ptr"},
}

// metadata gives the kernel's entry in the note that the runtime reads.
func (p *printer) metadata(u *usage, version int) string {
	var args []byte
	offset, layout := 0, p.Module.Layout
	for _, param := range p.IR.Params {
		t := param.Ty
		kind := "by_value"
		space := ""
		if byRef, ok := param.Attrs.Get("byref"); ok {
			t = byRef.Type
		} else if t.Kind == ir.PointerKind && t.AddrSpace <= addrspace.Private {
			kind = [...]string{"global_buffer", "dynamic_shared_pointer"}[bit(t.AddrSpace == addrspace.Local)]
			space = ".address_space:  " +
				[...]string{"generic", "global", "region", "local", "constant", "private"}[t.AddrSpace] + "\n        "
		}
		offset += -offset & (layout.Align(t) - 1)
		args = fmt.Appendf(args,
			"\n      - %s.offset:         %d\n        .size:           %d\n        .value_kind:     %s", space, offset,
			layout.AllocSize(t), kind)
		offset += layout.AllocSize(t)
	}
	for _, h := range hiddenArguments {
		if at := (offset+7)&^7 + h.offset; version >= 5 && at+h.size <= p.kernargBytes(version) {
			args = fmt.Appendf(args,
				"\n      - .offset:         %d\n        .size:           %d\n        .value_kind:     hidden_%s", at,
				h.size, h.kind)
		}
	}
	if args == nil {
		args = []byte(" []")
	}
	return fmt.Sprintf(`  - .args:%s
    .group_segment_fixed_size: %d
    .kernarg_segment_align: %d
    .kernarg_segment_size: %d
    .max_flat_workgroup_size: %d
    .name:           %s
    .private_segment_fixed_size: %d
    .sgpr_count:     %d
    .symbol:         %[6]s.kd
    .vgpr_count:     %[9]d
    .wavefront_size: %d
`, args, p.FI.LDSSize, max(p.FI.KernArgAlign, 4), p.kernargBytes(version), p.MaxGroupSize(), p.Name, p.Frame.StackSize,
		u.totalSGPRs, u.vgprs, p.M.WaveSize())
}
