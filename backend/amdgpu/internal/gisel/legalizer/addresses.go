package legalizer

import (
	"cmp"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func isSegment(space int) bool { return space == addrspace.Local || space == addrspace.Private }

func nullValue(space int) int64 {
	return pick[int64](isSegment(space) || space == addrspace.Region, -1, 0)
}

func neverNull(f *mir.Function, r mir.Reg) bool {
	def := f.Def(r)
	return def != nil && (def.Op == op.G_FRAME_INDEX || def.Op == op.G_GLOBAL_VALUE || def.Op == op.G_BLOCK_ADDR ||
		def.Op == op.G_CONSTANT && def.Imm(1) != nullValue(def.Type(0).AddrSpace()))
}

// addrSpaceCast expands G_ADDRSPACE_CAST and llvm.amdgcn.addrspacecast.nonnull.
func (g gcn) addrSpaceCast(h *helper, mi *mir.Instr) result {
	src, t := mi.Reg(mi.Len()-1), mi.Type(0)
	srcType := h.F.Type(src)
	toSpace := t.AddrSpace()
	fromSpace := srcType.AddrSpace()
	nonNull := mi.Op.IsIntrinsic() || neverNull(h.F, src)
	switch {
	case addrspace.IsFlatGlobal(toSpace) && addrspace.IsFlatGlobal(fromSpace):
		mi.SetOp(op.G_BITCAST)
		return kept
	case fromSpace == addrspace.Flat && isSegment(toSpace) && nonNull,
		toSpace == addrspace.Constant32 && srcType.Bits() == 64:
		h.Extract(out(mi), src, 0)
	case fromSpace == addrspace.Flat && isSegment(toSpace):
		null := h.Constant(t, -1)
		flatNull := h.Constant(srcType, 0)
		low := h.Extract(t, src, 0)
		h.Select(out(mi), h.Test(mir.IntNE, src, flatNull), low, null)
	case toSpace == addrspace.Flat && isSegment(fromSpace):
		high := g.aperture(h, fromSpace)
		if high == 0 {
			return failed
		}
		low := h.Op(op.G_PTRTOINT, s32, src)
		if nonNull {
			h.Merge(out(mi), low, high)
			break
		}
		flat := h.Merge(t, low, high)
		null := h.Constant(srcType, -1)
		flatNull := h.Constant(t, 0)
		h.Select(out(mi), h.Test(mir.IntNE, src, null), flat, flatNull)
	case fromSpace == addrspace.Constant32 && t.Bits() == 64:
		h.Merge(out(mi), h.Op(op.G_PTRTOINT, s32, src), h.Constant(s32, int64(fn.InfoOf(h.F).HighAddressBits)))
	default:
		h.Undef(out(mi))
	}
	return replaced
}

// Where the runtime keeps values: behind a kernel's arguments from code object version 5 on, and in its queue before.
const (
	implicitPrivateBase, implicitSharedBase, implicitQueuePtr = 192, 196, 200
	queueSharedBase, queuePrivateBase                         = 0x40, 0x44
)

// aperture gives the high half of the flat addresses of a segment, or zero if the function has no way to get it.
func (g gcn) aperture(h *helper, space int) mir.Reg {
	local := space == addrspace.Local
	switch {
	case g.Has(subtarget.ApertureRegs): // the registers only read right as a pair
		base := h.Op(isa.S_MOV_B64, mir.RegInfo{Type: s64, Class: isa.SReg64},
			pick(local, isa.SharedBase, isa.PrivateBase))
		return h.Unmerge(s32, base)[1]
	case fn.CodeObjectVersion(h.F) >= 5:
		offset := pick(local, implicitSharedBase, implicitPrivateBase)
		// A callee has no kernel arguments, and llc 21 reads near address 0. Tests of the legalizer alone record that.
		if h.F.FromIR && !fn.InfoOf(h.F).Entry {
			return g.loadConstant(h, s32, fn.ImplicitArgPtr, offset)
		}
		return g.loadConstant(h, s32, fn.KernargSegmentPtr, fn.ImplicitArgOffset(h.F)+offset)
	}
	return g.loadConstant(h, s32, fn.QueuePtr, pick(local, queueSharedBase, queuePrivateBase))
}

// loadConstant reads at an offset from one of the pointers that a function receives. It gives zero if there is none.
func (g gcn) loadConstant(h *helper, t mir.Type, base fn.Input, offset int) mir.Reg {
	pointer := h.F.NewReg(constantPtr)
	if !fn.ReadInput(h.Builder, pointer, base) {
		return 0
	}
	address := h.Op(op.G_PTR_ADD, h.Fresh(constantPtr), pointer, h.Constant(s64, int64(offset)))
	return h.Load(op.G_LOAD, t, address,
		invariantLoad(mir.Place{AddrSpace: addrspace.Constant}, t, mir.CommonAlign(64, int64(offset))))
}

func invariantLoad(place mir.Place, t mir.Type, align int) *mir.MemOperand {
	return &mir.MemOperand{
		Place: place, Flags: mir.MemLoad | mir.MemDereferenceable | mir.MemInvariant, Type: t, BaseAlign: align,
	}
}

// inSegment is llvm.amdgcn.is.shared and is.private.
func (g gcn) inSegment(h *helper, mi *mir.Instr) result {
	aperture := g.aperture(h, pick(mi.Intrinsic() == intrinsic.IsShared, addrspace.Local, addrspace.Private))
	if aperture == 0 {
		return failed
	}
	h.Compare(mir.IntEQ, out(mi), h.Unmerge(s32, mi.Reg(2))[1], aperture)
	return replaced
}

func symbolOf(v ir.Value) *ir.Symbol {
	if g, ok := v.(*ir.Global); ok {
		return &g.Symbol
	}
	return &v.(*ir.Function).Symbol
}

func (g gcn) globalAddress(h *helper, mi *mir.Instr) result {
	t, global := mi.Type(0), mi.Operand(1).Global()
	switch space := t.AddrSpace(); {
	case space == addrspace.Local || space == addrspace.Region:
		return g.ldsAddress(h, mi)
	case g.OS == subtarget.PAL || g.OS == subtarget.Mesa:
		absoluteAddress(h, mi)
	case symbolOf(global).DSOLocal:
		relativeAddress(h, mi.Reg(0), global, isa.FlagRel32Lo)
	default:
		wide := pick(t.Bits() == 32, constantPtr, t)
		entry, mem := h.F.NewReg(constantPtr),
			invariantLoad(mir.Place{Area: mir.AreaGOT, AddrSpace: addrspace.Constant}, wide, 8)
		relativeAddress(h, entry, global, isa.FlagGOTPCRel32Lo)
		if wide == t {
			h.Load(op.G_LOAD, out(mi), entry, mem)
		} else {
			h.Extract(out(mi), h.Load(op.G_LOAD, wide, entry, mem), 0)
		}
	}
	return replaced
}

// relativeAddress adds a relocation to the program counter; the flag of the high half follows that of the low one.
func relativeAddress(h *helper, dst mir.Reg, global ir.Value, lowFlag uint8) {
	wide := dst
	if h.F.Type(dst).Bits() == 32 {
		wide = h.F.NewReg(constantPtr)
	}
	h.Instr(isa.SI_PC_ADD_REL_OFFSET, mir.Def(wide), mir.Global(global, 0, lowFlag), mir.Global(global, 0, lowFlag+1))
	if h.F.Class(wide) == nil {
		h.F.SetClass(wide, isa.SReg64)
	}
	if wide != dst {
		h.Extract(mir.Into(dst), wide, 0)
	}
}

func absoluteAddress(h *helper, mi *mir.Instr) {
	dst, t := mi.Reg(0), mi.Type(0)
	address := dst
	if h.F.Class(dst) != nil {
		address = h.F.NewReg(mir.Scalar(t.Bits()))
	}
	half := func(dst mir.Dst, flag uint8) mir.Reg {
		return h.Value(isa.S_MOV_B32, dst, mir.Global(mi.Operand(1).Global(), 0, flag))
	}
	h.F.SetClass(address, isa.SGPRClass(t.Bits()))
	if t.Bits() == 32 {
		half(mir.Into(address), isa.FlagAbs32Lo)
	} else {
		dword := mir.RegInfo{Type: s32, Class: isa.SReg32}
		h.Merge(mir.Into(address), half(dword, isa.FlagAbs32Lo), half(dword, isa.FlagAbs32Hi))
	}
	if address != dst {
		h.Cast(out(mi), address)
	}
}

func (g gcn) ldsAddress(h *helper, mi *mir.Instr) result {
	v, ok := mi.Operand(1).Global().(*ir.Global)
	if !ok {
		return failed
	}
	info, layout := fn.InfoOf(h.F), h.F.Module.Layout
	offset, absolute := fn.FixedLDSAddress(v)
	planned, placed := info.Program.LDS.AddressOf(v, h.F.IR)
	switch external := v.Linkage == ir.External; {
	case placed:
		offset = planned
	case absolute:
	case !info.Entry && h.F.IR.CallConv != ir.CallAMDGPUGfx && !info.Chain && v.Name != "llvm.amdgcn.module.lds":
		// No kernel calls this function, so the variable has no place. clang leaves such a twin of each OpenCL kernel.
		h.Instr(op.G_TRAP)
		h.Op(op.G_IMPLICIT_DEF, out(mi))
		return replaced
	case external && g.OS != subtarget.HSA && g.OS != subtarget.PAL: // the linker places it
		mi.Operand(1).SetTargetFlags(isa.FlagAbs32Lo)
		return kept
	case external && mi.Type(0) == localPtr && layout.AllocSize(v.ValueType) == 0: // sized at launch, behind all others
		info.AlignDynamicLDS(cmp.Or(v.Align, layout.Align(v.ValueType)))
		h.Op(op.G_INTTOPTR, out(mi), call(h.Builder, intrinsic.Groupstaticsize, s32))
		return replaced
	default:
		offset = info.AllocateLDS(v, layout)
	}
	h.Constant(out(mi), int64(offset))
	return replaced
}

func stackSave(h *helper, mi *mir.Instr) result {
	h.Op(isa.G_AMDGPU_WAVE_ADDRESS, out(mi), isa.SGPR(32, 1))
	return replaced
}
