// Package abi is AMDGPU's part of translating IR: the calling conventions, and what intrinsics do to memory.
package abi

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// lowering is the translate.Target for one function.
type lowering struct {
	f    *mir.Function
	st   *subtarget.Subtarget
	info *fn.Info
	// resultSlot is where the result goes if it is too large for registers.
	resultSlot mir.Reg
}

// Translate is the pass irtranslator.
func Translate(f *fn.Func) {
	info := f.FI
	for _, block := range f.IR.Blocks {
		for _, in := range block.Instrs {
			if isFatPointer(in) || slices.ContainsFunc(in.Args, isFatPointer) {
				mir.Refusef("a strided buffer pointer, or a fat one that is not lowered")
			}
		}
	}
	l := mir.Kept[lowering](f.Function)
	*l = lowering{f: f.Function, st: info.Subtarget, info: info}
	translate.Run(f.Function, l)
}

func (l *lowering) IsCall(id target.Intrinsic) bool { return id == intrinsic.CSChain }

func (l *lowering) FusesWell(t mir.Type) bool {
	switch st, mode := l.st, l.info.Mode; t.ElemBits() {
	case 16:
		return st.Has(subtarget.Insts16Bit) && !mode.FlushesF64F16()
	case 32:
		fast, dl := st.Has(subtarget.FastFMAF), st.Has(subtarget.DLInsts)
		// Where v_mad_f32 serves, it gives the result of the two steps at full rate.
		return !st.Has(subtarget.MadMacF32Insts) && fast ||
			st.Has(subtarget.MadMacF32Insts) && (fast && dl || (fast || dl) && !mode.FlushesF32())
	}
	return true
}

// Finish lists the entry's registers as llc does: single ones first, then scalar before vector, then by number.
func (l *lowering) Finish() {
	l.offsetLocalVariables()
	slices.SortFunc(l.f.Blocks[0].LiveIns, func(a, b mir.LiveIn) int {
		return cmp.Or(isa.Bits(a.Reg)-isa.Bits(b.Reg), cmp.Compare(a.Reg, b.Reg))
	})
}

func isGraphics(cc ir.CallConv) bool { return fn.IsShader(cc) || cc == ir.CallAMDGPUGfx }

func isFatPointer(v ir.Value) bool {
	t := v.Type().Scalar()
	return t.IsPointer() && (t.AddrSpace == addrspace.BufferFat || t.AddrSpace == addrspace.BufferStrided)
}
