package asm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

var spaceNames = map[int]yamlWord{
	addrspace.Flat: "generic", addrspace.Global: "global", addrspace.Region: "region",
	addrspace.Local: "local", addrspace.Constant: "constant", addrspace.Private: "private",
}

// explicitArguments describes the kernel's parameters, with what OpenCL's metadata says of them.
func (p *printer) explicitArguments() (list yamlList) {
	layout, offsets := p.Module.Layout, fn.KernArgLayout(p.Function)
	for i, param := range p.IR.Params {
		said := func(kind string) string { return p.IR.Metadata.Get("kernel_arg_" + kind).Text(i) }
		t := param.Ty
		if byRef, ok := param.Attrs.Get("byref"); ok {
			t = byRef.Type
		}
		kind := argumentKind(t, said("base_type"), said("type_qual"))
		arg := yamlMap{
			{".offset", yamlNumber(offsets[i])}, {".size", yamlNumber(layout.AllocSize(t))}, {".value_kind", kind},
		}
		if name := cmp.Or(said("name"), param.Name); name != "" {
			arg.set(".name", yamlString(name))
		}
		if name := said("type"); name != "" {
			arg.set(".type_name", yamlString(name))
		}
		if access := said("access_qual"); access == "read_only" || access == "write_only" || access == "read_write" {
			arg.set(".access", yamlWord(access))
		}
		for qualifier := range strings.FieldsSeq(said("type_qual")) {
			if slices.Contains([]string{"const", "restrict", "volatile", "pipe"}, qualifier) {
				arg.set(".is_"+qualifier, yamlWord("true"))
			}
		}
		name := spaceNames[t.AddrSpace]
		if name != "" && (kind == "global_buffer" || kind == "dynamic_shared_pointer") {
			arg.set(".address_space", name)
		}
		if t.IsPointer() && t.AddrSpace == addrspace.Local {
			arg.set(".pointee_align", yamlNumber(max(int(param.Attrs.Int("align")), 1)))
		}
		switch has := param.Attrs.Has; {
		case !has("noalias"):
		case has("readonly") || has("readnone"):
			arg.set(".actual_access", yamlWord("read_only"))
		case has("writeonly"):
			arg.set(".actual_access", yamlWord("write_only"))
		}
		list = append(list, arg)
	}
	return list
}

func argumentKind(t *ir.Type, baseType, qualifiers string) yamlWord {
	switch {
	case strings.Contains(qualifiers, "pipe"):
		return "pipe"
	case strings.HasPrefix(baseType, "image") && strings.HasSuffix(baseType, "_t"):
		return "image"
	case baseType == "sampler_t":
		return "sampler"
	case baseType == "queue_t":
		return "queue"
	case !t.IsPointer() || t.AddrSpace == addrspace.BufferFat || t.AddrSpace == addrspace.BufferStrided:
		return "by_value"
	case t.AddrSpace == addrspace.Local:
		return "dynamic_shared_pointer"
	}
	return "global_buffer"
}

// hiddenAlign is the alignment of what the runtime passes behind a kernel's own arguments.
const hiddenAlign = 8

type hiddenArgument struct {
	offset, size int
	kind         string
	// needed tells whether a kernel has the argument; nil means always.
	needed func(*printer) bool
}

func unless(attribute string) func(*printer) bool {
	return func(p *printer) bool { return !p.IR.Attrs.Has("amdgpu-no-" + attribute) }
}

func prints(p *printer) bool { return p.Module.Named("llvm.printf.fmts") != nil }

func lacksApertures(p *printer) bool { return !p.M.Has(subtarget.ApertureRegs) }

func hasDynamicLDS(p *printer) bool {
	return p.FI.Program.LDS.Kernels[p.IR].Dynamic || slices.ContainsFunc(p.IR.Params, func(param *ir.Param) bool {
		return param.Ty.IsPointer() && param.Ty.AddrSpace == addrspace.Local
	})
}

// hiddenSince5 are the hidden arguments from code object version 5 on (observed with llc 21.1.8).
var hiddenSince5 = []hiddenArgument{
	{offset: 0, size: 4, kind: "block_count_x"},
	{offset: 4, size: 4, kind: "block_count_y"},
	{offset: 8, size: 4, kind: "block_count_z"},
	{offset: 12, size: 2, kind: "group_size_x"},
	{offset: 14, size: 2, kind: "group_size_y"},
	{offset: 16, size: 2, kind: "group_size_z"},
	{offset: 18, size: 2, kind: "remainder_x"},
	{offset: 20, size: 2, kind: "remainder_y"},
	{offset: 22, size: 2, kind: "remainder_z"},
	{offset: 40, size: 8, kind: "global_offset_x"},
	{offset: 48, size: 8, kind: "global_offset_y"},
	{offset: 56, size: 8, kind: "global_offset_z"},
	{offset: 64, size: 2, kind: "grid_dims"},
	{offset: 72, size: 8, kind: "printf_buffer", needed: prints},
	{offset: 80, size: 8, kind: "hostcall_buffer", needed: unless("hostcall-ptr")},
	{offset: 88, size: 8, kind: "multigrid_sync_arg", needed: unless("multigrid-sync-arg")},
	{offset: 96, size: 8, kind: "heap_v1", needed: unless("heap-ptr")},
	{offset: 104, size: 8, kind: "default_queue", needed: unless("default-queue")},
	{offset: 112, size: 8, kind: "completion_action", needed: unless("completion-action")},
	{offset: 120, size: 4, kind: "dynamic_lds_size", needed: hasDynamicLDS},
	{offset: 192, size: 4, kind: "private_base", needed: lacksApertures},
	{offset: 196, size: 4, kind: "shared_base", needed: lacksApertures},
	{offset: 200, size: 8, kind: "queue_ptr", needed: unless("queue-ptr")},
}

// hiddenIn4 are those of version 4. Of the rows for one offset, the first that is needed counts.
var hiddenIn4 = []hiddenArgument{
	{offset: 0, size: 8, kind: "global_offset_x"},
	{offset: 8, size: 8, kind: "global_offset_y"},
	{offset: 16, size: 8, kind: "global_offset_z"},
	{offset: 24, size: 8, kind: "printf_buffer", needed: prints},
	{offset: 24, size: 8, kind: "hostcall_buffer", needed: unless("hostcall-ptr")},
	{offset: 24, size: 8, kind: "none"},
	{offset: 32, size: 8, kind: "default_queue", needed: unless("default-queue")},
	{offset: 32, size: 8, kind: "none"},
	{offset: 40, size: 8, kind: "completion_action", needed: unless("completion-action")},
	{offset: 40, size: 8, kind: "none"},
	{offset: 48, size: 8, kind: "multigrid_sync_arg", needed: unless("multigrid-sync-arg")},
	{offset: 48, size: 8, kind: "none"},
}

func (p *printer) hiddenArguments() (list yamlList) {
	rows, bytes := hiddenSince5, fn.ImplicitArgBytes(p.Function)
	if fn.CodeObjectVersion(p.Function) < 5 {
		rows = slices.DeleteFunc(slices.Clone(hiddenIn4), func(h hiddenArgument) bool {
			return h.offset+h.size > bytes
		})
	}
	end := 0
	for _, h := range rows {
		if bytes == 0 || h.offset < end || h.needed != nil && !h.needed(p) {
			continue
		}
		end = h.offset + h.size
		list = append(list, yamlMap{
			{".offset", yamlNumber(fn.ImplicitArgOffset(p.Function) + h.offset)},
			{".size", yamlNumber(h.size)},
			{".value_kind", yamlWord("hidden_" + h.kind)},
		})
	}
	return list
}
