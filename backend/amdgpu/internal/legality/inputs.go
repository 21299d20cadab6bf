package legality

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/funcinfo"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
)

// location is where an input arrives. With architected SGPRs, work-group ids are in trap registers.
func (g gcn) location(f *mir.Function, input funcinfo.Input) funcinfo.Location {
	info, cc := funcinfo.Of(f), f.IR.CallConv
	if g.Has(subtarget.ArchitectedSGPRs) && (!funcinfo.IsShader(cc) || cc == ir.CallAMDGPUCS) {
		ids := funcinfo.InRegister(isa.TTMP(7, 1))
		switch input {
		case funcinfo.WorkGroupIDX:
			return funcinfo.InRegister(isa.TTMP(9, 1))
		case funcinfo.WorkGroupIDY: // the high half is zero in an entry function that does not ask for Z
			if !info.Entry || !f.IR.Attrs.Has("amdgpu-no-workgroup-id-z") {
				ids.Mask = 0xffff
			}
			return ids
		case funcinfo.WorkGroupIDZ:
			ids.Mask = 0xffff0000
			return ids
		}
	}
	return info.Inputs[input]
}

// liveIn gives the virtual register that holds the incoming value of phys, copying it at the entry if need be.
func liveIn(f *mir.Function, phys mir.Reg, t mir.Type) mir.Reg {
	r := f.LiveInCopy(phys)
	if r == 0 {
		class := pick(isa.IsVector(phys), isa.VGPR32, pick(t.Bits() == 64, isa.SGPR64, isa.SGPR32))
		r = f.NewRegWith(mir.RegInfo{Type: t, Class: class})
		f.LiveIns = append(f.LiveIns, mir.Argument{Phys: phys, Virtual: r})
	}
	if f.Def(r) == nil {
		entry := f.Blocks[0]
		mir.At(entry, entry.First()).Copy(mir.Into(r), phys)
		entry.AddLiveIn(phys)
	}
	return r
}

// readInput defines dst as an input, and reports whether that is in a register or known not to be needed.
func (g gcn) readInput(h *helper, dst mir.Reg, input funcinfo.Input) bool {
	at := g.location(h.F, input)
	switch {
	case !at.Present && input == funcinfo.KernargSegmentPtr: // a kernel without arguments has none
		h.Constant(mir.Into(dst), 0)
	case !at.Present:
		h.Undef(mir.Into(dst))
	case at.Reg == 0:
		return false
	case at.Mask == 0 || at.Mask == 1<<32-1:
		h.Copy(mir.Into(dst), liveIn(h.F, at.Reg, h.F.Type(dst)))
	default:
		packed, shift := liveIn(h.F, at.Reg, s32), bits.TrailingZeros32(at.Mask)
		if shift != 0 {
			packed = h.Op(op.G_LSHR, s32, packed, h.Constant(s32, int64(shift)))
		}
		h.Op(op.G_AND, mir.Into(dst), packed, h.Constant(s32, int64(at.Mask>>shift)))
	}
	return true
}

func (g gcn) input(h *helper, mi *mir.Instr, input funcinfo.Input) result {
	return pick(g.readInput(h, mi.Reg(0), input), replaced, failed)
}

func (g gcn) workItemID(h *helper, mi *mir.Instr, dimension int) result {
	input, greatest := funcinfo.WorkItemIDX+funcinfo.Input(dimension), funcinfo.MaxWorkItemID(h.F, dimension)
	if greatest == 0 {
		h.Constant(out(mi), 0)
		return replaced
	}
	if at := g.location(h.F, input); !at.Present || at.Mask != 0 {
		return g.input(h, mi, input)
	}
	id := h.F.NewReg(s32)
	if !g.readInput(h, id, input) {
		return failed
	}
	h.Value(op.G_ASSERT_ZEXT, out(mi), mir.Use(id), mir.Imm(bits.Len(uint(greatest))))
	return replaced
}

// implicitArgOffset is where the runtime's own arguments start in a kernel's argument segment.
func (g gcn) implicitArgOffset(f *mir.Function) int {
	const legacyHeader = 36
	return legalize.AlignUp(funcinfo.Of(f).KernArgSize, pick(g.OS == subtarget.HSA, 8, 4)) + pick(g.OS == subtarget.UnknownOS, legacyHeader, 0)
}

func (g gcn) implicitArgPtr(h *helper, mi *mir.Instr) result {
	if !funcinfo.Of(h.F).Entry {
		return g.input(h, mi, funcinfo.ImplicitArgPtr)
	}
	arguments := h.F.NewReg(mi.Type(0))
	if !g.readInput(h, arguments, funcinfo.KernargSegmentPtr) {
		return failed
	}
	h.Op(op.G_PTR_ADD, out(mi), arguments, h.Constant(s64, int64(g.implicitArgOffset(h.F))))
	return replaced
}

func (g gcn) ldsKernelID(h *helper, mi *mir.Instr) result {
	if !funcinfo.Of(h.F).Entry {
		return g.input(h, mi, funcinfo.LDSKernelID)
	}
	id := h.F.IR.Metadata.Get("llvm.amdgcn.lds.kernel.id").Const(0)
	if id == nil {
		return failed
	}
	h.Constant(out(mi), id.Int64())
	return replaced
}
