package legalizer

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func (g gcn) input(h *helper, mi *mir.Instr, input fn.Input) result {
	return pick(fn.ReadInput(h.Builder, mi.Reg(0), input), replaced, failed)
}

func (g gcn) workItemID(h *helper, mi *mir.Instr, dimension int) result {
	input, greatest := fn.WorkItemIDX+fn.Input(dimension), fn.MaxWorkItemID(h.F, dimension)
	if greatest == 0 {
		h.Constant(out(mi), 0)
		return replaced
	}
	if at := fn.Locate(h.F, input); !at.Present || at.Mask != 0 {
		return g.input(h, mi, input)
	}
	id := h.F.NewReg(s32)
	if !fn.ReadInput(h.Builder, id, input) {
		return failed
	}
	h.Value(op.G_ASSERT_ZEXT, out(mi), mir.Use(id), mir.Imm(bits.Len(uint(greatest))))
	return replaced
}

func (g gcn) implicitArgPtr(h *helper, mi *mir.Instr) result {
	if !fn.InfoOf(h.F).Entry {
		return g.input(h, mi, fn.ImplicitArgPtr)
	}
	arguments := h.F.NewReg(mi.Type(0))
	if !fn.ReadInput(h.Builder, arguments, fn.KernargSegmentPtr) {
		return failed
	}
	h.Op(op.G_PTR_ADD, out(mi), arguments, h.Constant(s64, int64(fn.ImplicitArgOffset(h.F))))
	return replaced
}

func (g gcn) ldsKernelID(h *helper, mi *mir.Instr) result {
	if !fn.InfoOf(h.F).Entry {
		return g.input(h, mi, fn.LDSKernelID)
	}
	id := h.F.IR.Metadata.Get("llvm.amdgcn.lds.kernel.id").Const(0)
	if id == nil {
		return failed
	}
	h.Constant(out(mi), id.Int64())
	return replaced
}

// gridSize loads one of the words that precede a kernel's arguments when there is no runtime.
func gridSize(h *helper, mi *mir.Instr, word int64) result {
	if fn.InfoOf(h.F).Subtarget.OS == subtarget.HSA {
		h.F.Diagnose("non-hsa intrinsic with hsa target")
	}
	arguments := h.F.NewReg(constantPtr)
	if !fn.ReadInput(h.Builder, arguments, fn.KernargSegmentPtr) {
		return failed
	}
	address := h.Op(op.G_PTR_ADD, constantPtr, arguments, h.Constant(s64, 4*word))
	h.Load(op.G_LOAD, out(mi), address, invariantLoad(mir.Place{AddrSpace: addrspace.Constant}, s32, 4))
	return replaced
}
