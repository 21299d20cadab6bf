package byuniformity

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// llc 21 has rules for a few instructions only. A function that holds no others comes out as llc 21 gives it, even
// where shorter code is at hand, because users' tests record that output.
var rulesOfLLC21 = sync.OnceValue(func() map[op.Code]condition {
	rules := map[op.Code]condition{}
	add := func(when condition, codes ...op.Code) {
		for _, code := range codes {
			rules[code] = when
		}
	}
	add(always, op.G_PHI, op.G_BR, op.G_BRCOND, op.G_IMPLICIT_DEF, op.G_FREEZE, op.G_CONSTANT, op.G_FCONSTANT,
		op.G_FRAME_INDEX, op.G_BUILD_VECTOR, op.G_MERGE_VALUES, op.G_UNMERGE_VALUES, op.G_BITCAST, op.G_INTTOPTR,
		op.G_PTRTOINT, op.G_ANYEXT, op.G_ZEXT, op.G_SEXT, op.G_SEXT_INREG, op.G_TRUNC, op.G_SELECT,
		op.G_PTR_ADD, op.G_AND, op.G_OR, op.G_XOR, op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_SBFX, op.G_UBFX,
		op.G_ZEXTLOAD, isa.G_AMDGPU_BUFFER_STORE)
	add(or(not(uniformAt(0)), is(0, s32, v4s32)), isa.G_AMDGPU_BUFFER_LOAD)
	add(is(0, s32), op.G_ADD, op.G_SUB, op.G_FADD, op.G_FPTOUI, op.G_UITOFP)
	add(div(s32), op.G_MUL)
	add(uni(s16), op.G_ABS)
	add(or(div(s1), is(2, b32)), op.G_ICMP, op.G_FCMP)
	add(or(not(uniformAt(0)), is(0, b32), inSpace(addrspace.Constant),
		and(inSpace(addrspace.Global), or(unchanging, is(0, b256, b512)))), op.G_LOAD)
	add(or(and(inSpace(addrspace.Flat), is(0, s32)), and(inSpace(addrspace.Global), is(0, s32, s64, v4s32))),
		op.G_STORE)
	return rules
})

var intrinsicsOfLLC21 = []target.Intrinsic{
	intrinsic.SGetpc, intrinsic.EndCf, intrinsic.IfBreak, intrinsic.MbcntLo, intrinsic.MbcntHi, intrinsic.Readfirstlane,
}

// knownToLLC21 reports whether llc 21 has a rule for every generic instruction of the function.
func (l *legalizer) knownToLLC21() bool {
	for mi := range l.F.Instrs() {
		if !mi.Is(target.Generic) || slices.Contains(intrinsicsOfLLC21, mi.Intrinsic()) {
			continue
		}
		if applies := rulesOfLLC21()[mi.Op]; applies == nil || !applies(l, mi) {
			return false
		}
	}
	return true
}

// asLLC21 is the condition of a rule that is there only to give llc 21's output.
func asLLC21(l *legalizer, _ *mir.Instr) bool { return l.withinLLC21 }
