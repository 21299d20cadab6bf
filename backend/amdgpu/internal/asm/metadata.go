package asm

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

// kernelNote is a kernel's entry in the note that the runtime reads. Its counts of registers are filled in last.
type kernelNote struct {
	fields  yamlMap
	machine *isa.Machine
	usage   *usage
}

func (p *printer) metadata(u *usage) kernelNote {
	version := fn.CodeObjectVersion(p.Function)
	fields := yamlMap{
		{".args", append(p.explicitArguments(), p.hiddenArguments()...)},
		{".group_segment_fixed_size", yamlNumber(p.FI.LDSSize)},
		{".kernarg_segment_align", yamlNumber(max(p.FI.KernArgAlign, 4))},
		{".kernarg_segment_size", yamlNumber(p.kernargBytes())},
		{".max_flat_workgroup_size", yamlNumber(p.MaxGroupSize())},
		{".name", yamlString(p.Name)},
		{".private_segment_fixed_size", yamlNumber(u.total.stack)},
		{".sgpr_spill_count", yamlNumber(p.FI.SpilledSGPRs)},
		{".symbol", yamlString(p.Name + ".kd")},
		{".vgpr_spill_count", yamlNumber(p.FI.SpilledVGPRs)},
		{".wavefront_size", yamlNumber(p.M.WaveSize())},
	}
	if fn.ImplicitArgBytes(p.Function) > 0 {
		fields.set(".kernarg_segment_align", yamlNumber(max(p.FI.KernArgAlign, hiddenAlign)))
	}
	if version >= 5 {
		fields.set(".uses_dynamic_stack", yamlWord(strconv.FormatBool(u.total.growsStack())))
		if p.IR.Attrs.Value("uniform-work-group-size") == "true" {
			fields.set(".uniform_work_group_size", yamlNumber(1))
		}
		if p.M.Gen >= subtarget.GFX10 {
			fields.set(".workgroup_processor_mode", yamlNumber(bit(!p.M.Has(subtarget.CUMode))))
		}
	}
	p.launchFields(&fields)
	return kernelNote{fields: fields, machine: p.M, usage: u}
}

// launchFields adds what the source language has said about how the kernel is run.
func (p *printer) launchFields(fields *yamlMap) {
	if versions := p.Module.Named("opencl.ocl.version"); len(versions) > 0 && len(versions[0].Ops) >= 2 {
		fields.set(".language", yamlString("OpenCL C"))
		fields.set(".language_version", numbersOf(versions[0])[:2])
	}
	if sizes := p.IR.Metadata.Get("reqd_work_group_size"); sizes != nil {
		fields.set(".reqd_workgroup_size", numbersOf(sizes))
	}
	if sizes := p.IR.Metadata.Get("work_group_size_hint"); sizes != nil {
		fields.set(".workgroup_size_hint", numbersOf(sizes))
	}
	if hint := p.IR.Metadata.Get("vec_type_hint"); hint.Const(0) != nil && hint.Const(1) != nil {
		fields.set(".vec_type_hint", yamlString(openCLName(hint.Const(0).Ty, !hint.Const(1).IsZero())))
	}
	if p.IR.Attrs.Has("device-init") {
		fields.set(".kind", yamlWord("init"))
	} else if p.IR.Attrs.Has("device-fini") {
		fields.set(".kind", yamlWord("fini"))
	}
	limits := strings.Split(p.IR.Attrs.Value("amdgpu-max-num-workgroups"), ",")
	for i, axis := range [...]string{"x", "y", "z"} {
		if n, err := strconv.Atoi(limits[min(i, len(limits)-1)]); err == nil && n > 0 && n < math.MaxUint32 {
			fields.set(".max_num_workgroups_"+axis, yamlNumber(n))
		}
	}
}

func numbersOf(node *ir.MDNode) (list yamlList) {
	for i := range node.Ops {
		var n int64
		if c := node.Const(i); c != nil {
			n = int64(c.Bits)
		}
		list = append(list, yamlNumber(n))
	}
	return list
}

var openCLIntegers = map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}

func openCLName(t *ir.Type, signed bool) string {
	switch {
	case t.IsVector():
		return openCLName(t.Elem, signed) + itoa(t.Len)
	case t.IsInt() && !signed:
		return "u" + openCLName(t, true)
	case t.IsInt():
		return cmp.Or(openCLIntegers[t.Bits], t.String())
	case t == ir.Half || t == ir.Float || t == ir.Double:
		return t.String()
	}
	return "unknown"
}

// note writes the metadata of all kernels.
func (m *Module) note() {
	kernels := yamlList{}
	for _, k := range m.kernels {
		a := k.usage.total
		if a.unknownCall {
			a = a.and(amounts{sgprs: m.most.sgprs, vgprs: m.most.vgprs, agprs: m.most.agprs})
		}
		k.fields.set(".sgpr_count", yamlNumber(a.sgprs+extraSGPRs(k.machine, a)))
		k.fields.set(".vgpr_count", yamlNumber(totalVGPRs(k.machine, a)))
		if k.machine.Has(subtarget.MAIInsts) {
			k.fields.set(".agpr_count", yamlNumber(a.agprs))
		}
		kernels = append(kernels, k.fields)
	}
	document := yamlMap{
		{"amdhsa.kernels", kernels},
		{"amdhsa.target", yamlString(m.targetID())},
		{"amdhsa.version", yamlList{yamlNumber(1), yamlNumber(min(m.version-3, 2))}},
	}
	var formats yamlList
	for _, node := range m.ir.Named("llvm.printf.fmts") {
		formats = append(formats, yamlString(node.Text(0)))
	}
	if formats != nil {
		document.set("amdhsa.printf", formats)
	}
	m.put("\t.amdgpu_metadata\n---\n")
	document.write(&m.printer, "")
	m.put("...\n\n\t.end_amdgpu_metadata\n")
}
