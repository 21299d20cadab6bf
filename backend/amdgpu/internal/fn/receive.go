package fn

import (
	"cmp"
	"math/bits"
	"strconv"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Receive records that phys holds a value on entry, and gives the virtual register for it; t may be zero.
func Receive(f *mir.Function, phys mir.Reg, t mir.Type) mir.Reg {
	var class *target.RegClass
	switch file, _ := isa.Locate(phys); {
	case isa.IsVector(phys):
		class = isa.VGPR32
	case file == isa.FileTTMP:
		class = isa.SGPRClass(isa.Bits(phys))
	case isa.Bits(phys) == 32:
		class = isa.SGPR32
	case isa.Bits(phys) == 64:
		class = isa.SGPR64
	default:
		class = f.Target.Class("sgpr_" + strconv.Itoa(isa.Bits(phys)))
	}
	r := f.NewRegWith(mir.RegInfo{Type: t, Class: class})
	f.LiveIns = append(f.LiveIns, mir.Argument{Phys: phys, Virtual: r})
	return r
}

// Locate tells where an input arrives. With architected SGPRs, work-group ids are in trap registers.
func Locate(f *mir.Function, input Input) Location {
	info, cc := InfoOf(f), f.IR.CallConv
	if info.Subtarget.Has(subtarget.ArchitectedSGPRs) && (!IsShader(cc) || cc == ir.CallAMDGPUCS) {
		ids := InRegister(isa.TTMP(7, 1))
		switch input {
		case WorkGroupIDX:
			return InRegister(isa.TTMP(9, 1))
		case WorkGroupIDY: // the high half is zero in an entry function that does not ask for Z
			if !info.Entry || !f.IR.Attrs.Has("amdgpu-no-workgroup-id-z") {
				ids.Mask = 0xffff
			}
			return ids
		case WorkGroupIDZ:
			ids.Mask = 0xffff0000
			return ids
		}
	}
	return info.Inputs[input]
}

// LiveIn gives the virtual register that holds the incoming value of phys, copying it at the entry if need be.
func LiveIn(f *mir.Function, phys mir.Reg, t mir.Type) mir.Reg {
	r := f.LiveInCopy(phys)
	if r == 0 {
		r = Receive(f, phys, t)
	}
	if f.Def(r) == nil {
		entry := f.Blocks[0]
		mir.At(entry, entry.First()).Copy(mir.Into(r), phys)
		entry.AddLiveIn(phys)
	}
	return r
}

// ReadInput defines dst as an input, and reports whether that is in a register or known not to be needed.
func ReadInput(b *mir.Builder, dst mir.Reg, input Input) bool {
	at := Locate(b.F, input)
	switch {
	case !at.Present && input == KernargSegmentPtr: // a kernel without arguments has none
		b.Constant(mir.Into(dst), 0)
	case !at.Present:
		b.Undef(mir.Into(dst))
	case at.Reg == 0:
		return false
	case at.Mask == 0 || at.Mask == 1<<32-1:
		b.Copy(mir.Into(dst), LiveIn(b.F, at.Reg, b.F.Type(dst)))
	default:
		packed, shift := LiveIn(b.F, at.Reg, mir.S32), bits.TrailingZeros32(at.Mask)
		if shift != 0 {
			packed = b.Op(op.G_LSHR, mir.S32, packed, b.Constant(mir.S32, int64(shift)))
		}
		b.Op(op.G_AND, mir.Into(dst), packed, b.Constant(mir.S32, int64(at.Mask>>shift)))
	}
	return true
}

// KernArgOffset is where a kernel's own arguments start in its argument segment.
func KernArgOffset(st *subtarget.Subtarget) int {
	if st.OS == subtarget.UnknownOS {
		return 36 // behind the sizes of the grid
	}
	return 0
}

// ImplicitArgOffset is where the runtime's own arguments start in a kernel's argument segment.
func ImplicitArgOffset(f *mir.Function) int {
	info, align := InfoOf(f), 4
	if info.Subtarget.OS == subtarget.HSA {
		align = 8
	}
	return KernArgOffset(info.Subtarget) + info.KernArgSize + -info.KernArgSize&(align-1)
}

// ImplicitArgBytes is the size of the runtime's own arguments of a kernel.
func ImplicitArgBytes(f *mir.Function) int {
	stated, err := strconv.Atoi(f.IR.Attrs.Value("amdgpu-implicitarg-num-bytes"))
	switch {
	case f.IR.Attrs.Has("amdgpu-no-implicitarg-ptr"):
		return 0
	case InfoOf(f).Subtarget.OS == subtarget.Mesa:
		return 16
	case err == nil:
		return stated
	case CodeObjectVersion(f) >= 5:
		return 256
	}
	return 56
}

// KernArgLayout gives where each of a kernel's parameters is in its argument segment, and records their size.
func KernArgLayout(f *mir.Function) []int {
	info := InfoOf(f)
	layout := f.Module.Layout
	offsets := make([]int, len(f.IR.Params))
	info.KernArgSize = 0
	for i, param := range f.IR.Params {
		t, align := param.Ty, layout.Align(param.Ty)
		if byRef, ok := param.Attrs.Get("byref"); ok {
			t, align = byRef.Type, cmp.Or(int(param.Attrs.Int("align")), layout.Align(byRef.Type))
		}
		info.KernArgSize += -info.KernArgSize & (align - 1)
		offsets[i] = KernArgOffset(info.Subtarget) + info.KernArgSize
		info.KernArgSize, info.KernArgAlign = info.KernArgSize+layout.AllocSize(t), max(info.KernArgAlign, align)
	}
	return offsets
}
