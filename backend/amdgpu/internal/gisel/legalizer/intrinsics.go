package legalizer

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/dead"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type intrinsicID = target.Intrinsic

// intrinsic legalizes a call. Most intrinsics are selected as they are.
func (g gcn) intrinsic(h *helper, mi *mir.Instr) result {
	switch id := mi.Intrinsic(); id {
	case intrinsic.If, intrinsic.Else, intrinsic.Loop:
		return g.divergentBranch(h, mi)
	case intrinsic.AddrspacecastNonnull:
		return g.addrSpaceCast(h, mi)
	case intrinsic.IsShared, intrinsic.IsPrivate:
		return g.inSegment(h, mi)

	case intrinsic.KernargSegmentPtr:
		if fn.IsKernel(h.F.IR.CallConv) {
			return g.input(h, mi, fn.KernargSegmentPtr)
		}
		h.Constant(out(mi), 0)
	case intrinsic.ImplicitargPtr:
		return g.implicitArgPtr(h, mi)
	case intrinsic.WorkitemIDX, intrinsic.WorkitemIDY, intrinsic.WorkitemIDZ:
		return g.workItemID(h, mi, int(id-intrinsic.WorkitemIDX))
	case intrinsic.WorkgroupIDX, intrinsic.WorkgroupIDY, intrinsic.WorkgroupIDZ:
		return g.input(h, mi, fn.WorkGroupIDX+fn.Input(id-intrinsic.WorkgroupIDX))
	case intrinsic.DispatchPtr:
		return g.input(h, mi, fn.DispatchPtr)
	case intrinsic.QueuePtr:
		return g.input(h, mi, fn.QueuePtr)
	case intrinsic.ImplicitBufferPtr:
		return g.input(h, mi, fn.ImplicitBufferPtr)
	case intrinsic.DispatchID:
		return g.input(h, mi, fn.DispatchID)
	case intrinsic.LDSKernelID:
		return g.ldsKernelID(h, mi)
	case intrinsic.R600ReadNgroupsX, intrinsic.R600ReadNgroupsY, intrinsic.R600ReadNgroupsZ:
		return gridSize(h, mi, int64(id-intrinsic.R600ReadNgroupsX))
	case intrinsic.R600ReadLocalSizeX, intrinsic.R600ReadLocalSizeY, intrinsic.R600ReadLocalSizeZ:
		const localSizes = 6 // behind the numbers of groups and the global sizes
		return gridSize(h, mi, localSizes+int64(id-intrinsic.R600ReadLocalSizeX))
	case intrinsic.WaveID:
		if !g.Has(subtarget.ArchitectedSGPRs) {
			return failed
		}
		h.Op(op.G_UBFX, out(mi), h.Copy(s32, isa.TTMP(8, 1)), h.Constant(s32, 25), h.Constant(s32, 5))
	case intrinsic.Wavefrontsize:
		h.Constant(out(mi), int64(g.WaveSize()))
	case intrinsic.Dead:
		for i := range mi.NumDefs() {
			h.Undef(mir.Into(mi.Reg(i)))
		}

	case intrinsic.FdivFast:
		return fastDivide(h, mi)
	case intrinsic.RsqClamp:
		return g.clampedRsq(h, mi)
	case intrinsic.Fmed3: // as an instruction of its own, combines can match it
		mi.SetOp(isa.G_AMDGPU_FMED3)
		mi.RemoveOperand(1)
		return edited
	case intrinsic.Readlane, intrinsic.Writelane, intrinsic.Readfirstlane, intrinsic.Permlane16, intrinsic.Permlanex16,
		intrinsic.Permlane64, intrinsic.SetInactive, intrinsic.SetInactiveChainArg, intrinsic.MovDPP8,
		intrinsic.UpdateDPP:
		return g.laneOperation(h, mi)
	default:
		return g.memoryIntrinsic(h, mi)
	}
	return replaced
}

// branchOn finds the G_BRCOND that is the only reader of a condition, at most through one negation, which it gives too.
func branchOn(f *mir.Function, condition mir.Reg) (branch, negation *mir.Instr) {
	use := f.OnlyUse(condition)
	if use != nil && use.Parent().Op == op.G_XOR {
		negation = use.Parent()
		if v, ok := f.DirectConstant(negation.Reg(2)); !ok || v != -1 {
			return nil, nil
		}
		use = f.OnlyUse(negation.Reg(0))
	}
	if use == nil || use.Parent().Op != op.G_BRCOND {
		return nil, nil
	}
	return use.Parent(), negation
}

// divergentBranch fuses llvm.amdgcn.if, else or loop with the branch on its result into one terminator.
func (g gcn) divergentBranch(h *helper, mi *mir.Instr) result {
	branch, negation := branchOn(h.F, mi.Reg(0))
	if branch == nil || branch.Block() != mi.Block() {
		return failed
	}
	taken := branch.Operand(1).Block()
	otherwise := mi.Block().LayoutNext()
	jump := branch.Next()
	if jump != nil && jump.Op == op.G_BR {
		otherwise = jump.Operand(0).Block()
	} else if jump != nil || otherwise == nil {
		return failed
	}
	if negation != nil {
		dead.Erase(negation)
		taken, otherwise = otherwise, taken
	}
	h.SetBefore(branch)
	mask := mi.Reg(mi.Len() - 1)
	h.F.SetClass(mask, g.WaveMaskClass())
	if mi.Intrinsic() == intrinsic.Loop {
		h.Instr(isa.SI_LOOP, mir.Use(mask), mir.Label(otherwise))
	} else {
		h.F.SetClass(mi.Reg(1), g.WaveMaskClass())
		h.Instr(pick(mi.Intrinsic() == intrinsic.If, isa.SI_IF, isa.SI_ELSE), mir.Def(mi.Reg(1)), mir.Use(mask),
			mir.Label(otherwise))
	}
	if jump != nil {
		jump.Operand(0).Set(mir.Label(taken))
	} else {
		h.Instr(op.G_BR, mir.Label(taken))
	}
	branch.Erase()
	return replaced
}

// laneOperation makes an intrinsic that moves values between lanes work on one register at a time.
func (g gcn) laneOperation(h *helper, mi *mir.Instr) result {
	id, t := mi.Intrinsic(), mi.Type(0)
	values := []int{2}
	switch id {
	case intrinsic.Writelane:
		values = []int{2, 4}
	case intrinsic.UpdateDPP, intrinsic.SetInactive, intrinsic.SetInactiveChainArg, intrinsic.Permlane16,
		intrinsic.Permlanex16:
		values = []int{2, 3}
	}
	const firstBroadcast, lastBroadcast = 0x150, 0x15f // the only controls of 64-bit DPP
	piece := s32
	if id == intrinsic.UpdateDPP && t.Bits()%64 == 0 && g.Has(subtarget.DPP64bit) && mi.Imm(4) >= firstBroadcast &&
		mi.Imm(4) <= lastBroadcast {
		piece = s64
	}
	switch {
	case t.Bits() == piece.Bits():
		return kept
	case t.Bits() > 32 && t.Bits()%piece.Bits() != 0:
		return failed
	case t.IsVector() && t.Bits() > 32 && (t.ElemBits() == piece.Bits() || t.ElemBits() == 16 || t.ElemBits() == 32):
		piece = t.WithLanes(piece.Bits() / t.ElemBits())
	}
	pieces := make([][]mir.Reg, len(values))
	for i, at := range values {
		if t.Bits() < 32 {
			pieces[i] = []mir.Reg{h.Op(op.G_ANYEXT, s32, h.AsScalar(mi.Reg(at)))}
		} else {
			pieces[i] = h.Unmerge(piece, mi.Reg(at))
		}
	}
	results, args := make([]mir.Reg, len(pieces[0])), slices.Clone(mi.Operands()[2:])
	for n := range results {
		for i, at := range values {
			args[at-2] = mir.Use(pieces[i][n])
		}
		results[n] = h.Call(id, []mir.Dst{piece}, args...).Reg(0)
	}
	switch {
	case t.Bits() < 32 && t.IsVector():
		h.Cast(out(mi), h.Op(op.G_TRUNC, mir.Scalar(t.Bits()), results[0]))
	case t.Bits() < 32:
		h.Op(op.G_TRUNC, out(mi), results[0])
	case t.IsVector() && t.ElemBits() != piece.ElemBits():
		h.Cast(out(mi), h.Merge(mir.Scalar(t.Bits()), results...))
	default:
		h.Merge(out(mi), results...)
	}
	return replaced
}
