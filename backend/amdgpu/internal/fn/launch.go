package fn

import (
	"cmp"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// VersionFor gives the version of the HSA code object: the module's, or else the flag's.
func (s *Switches) VersionFor(m *ir.Module) int {
	if c := m.ModuleFlag("amdhsa_code_object_version"); c != nil {
		return int(c.Bits / 100)
	}
	return s.CodeObjectVersion
}

// CodeObjectVersion is the version of the function's code object.
func CodeObjectVersion(f *mir.Function) int { return InfoOf(f).Switches.VersionFor(f.Module) }

// MaxWorkGroupSize is the most work items that a group which runs the function can have.
func MaxWorkGroupSize(f *mir.Function) int { return InfoOf(f).asks.mostGroup }

// MaxWorkItemID is the greatest id that a work item can have in a dimension.
func MaxWorkItemID(f *mir.Function, dimension int) int {
	if size := f.IR.Metadata.Get("reqd_work_group_size").Const(dimension); size != nil {
		return int(size.Bits) - 1
	}
	return MaxWorkGroupSize(f) - 1
}

// FixedLDSAddress gives the address of a variable in local memory, if its metadata has settled that.
func FixedLDSAddress(v *ir.Global) (int, bool) {
	bounds := v.Metadata.Get("absolute_symbol")
	if first, end := bounds.Const(0), bounds.Const(1); first != nil && end != nil && end.Bits == first.Bits+1 {
		return int(first.Bits), true
	}
	return 0, false
}

// AllocateLDS gives the address of a variable in local or region memory, and makes room for it when first asked.
func (in *Info) AllocateLDS(v *ir.Global, layout *ir.Layout) int {
	if offset, ok := in.ldsOffsets[v]; ok {
		return offset
	}
	size, align := &in.LDSSize, cmp.Or(v.Align, layout.Align(v.ValueType))
	if v.Ty.AddrSpace == addrspace.Region {
		size = &in.GDSSize
	} else {
		in.LDSSize -= in.ldsPadding
	}
	offset := *size + -*size&(align-1)
	*size = offset + layout.AllocSize(v.ValueType)
	if size == &in.LDSSize {
		in.ldsPadding = 0
		in.AlignDynamicLDS(1)
	}
	if in.ldsOffsets == nil {
		in.ldsOffsets = map[*ir.Global]int{}
	}
	in.ldsOffsets[v] = offset
	return offset
}

// AlignDynamicLDS pads the variables in local memory, so that what the launch adds behind them is aligned.
func (in *Info) AlignDynamicLDS(align int) {
	in.DynLDSAlign = max(in.DynLDSAlign, align)
	padding := -in.LDSSize & (in.DynLDSAlign - 1)
	in.LDSSize, in.ldsPadding = in.LDSSize+padding, in.ldsPadding+padding
}
