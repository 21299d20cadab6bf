package combiner

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// costs implements combine.Costs.
type costs struct {
	*isa.Machine
	mode fn.Mode
}

// TruncIsFree holds where the result is some of the source's registers.
func (costs) TruncIsFree(from, to mir.Type) bool { return to.Bits() < from.Bits() && to.Bits()%32 == 0 }

// ZExtIsFree holds where the zeros cost no more than the move that a wide value takes anyway.
func (costs) ZExtIsFree(from, to mir.Type) bool {
	return from == s16 && to == s32 || (from == s16 || from == s32) && to == s64
}

func (k costs) ShiftAmount(t mir.Type) mir.Type {
	return t.WithElem(pick(t.ElemBits() <= 16 && k.Has(subtarget.Insts16Bit), s16, s32))
}

func (k costs) HasMad(t mir.Type) bool {
	return t == s32 && k.Has(subtarget.MadMacF32Insts) && k.mode.FlushesF32() ||
		t == s16 && k.Has(subtarget.MadF16) && k.mode.FlushesF64F16()
}

func (k costs) FastFMA(t mir.Type) bool {
	fast, accumulates := k.Has(subtarget.FastFMAF), k.Has(subtarget.DLInsts)
	switch {
	case t.ElemBits() == 16:
		return k.Has(subtarget.Insts16Bit) && !k.mode.FlushesF64F16()
	case t.ElemBits() != 32:
		return t.ElemBits() == 64
	case !k.Has(subtarget.MadMacF32Insts):
		return fast
	case k.mode.FlushesF32(): // it has to match a mad, which is always fast
		return fast && accumulates
	}
	return fast || accumulates
}

func (k costs) FoldsFPExt(fused op.Code, to, from mir.Type) bool {
	return k.Has(pick(fused == op.G_FMAD, subtarget.MadMixInsts, subtarget.FMAMixInsts)) &&
		to.ElemBits() == 32 && from.ElemBits() == 16 && k.mode.FlushesF32()
}

func (k costs) FoldsOffset(access mir.Type, space int, offset int64) bool {
	return fn.FoldsOffset(k.Machine, access.Bytes(), space, offset)
}
