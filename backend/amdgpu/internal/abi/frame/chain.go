package frame

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// lowerChain is Lower for a function of a chain. It has the whole stack to itself, as an entry point does, and owes
// the next function only the inactive lanes of its registers, or with the preserving convention all lanes.
func lowerChain(f *fn.Func, returns []*mir.Instr) {
	if IsDynamic(f) {
		mir.Refusef("a stack object of variable size in a chain function")
	}
	returns = slices.DeleteFunc(returns, func(mi *mir.Instr) bool { return !mi.Is(target.Call) })
	s := &saves{Func: f}
	if len(returns) > 0 {
		s = planSaves(f)
	}
	var passed live.Set
	for _, call := range returns {
		passed.StepBack(call)
	}
	drop := func(list []saved, unneeded func(mir.Reg) bool) []saved {
		return slices.DeleteFunc(list, func(v saved) bool {
			f.Frame.Object(v.at).Dead = unneeded(v.reg)
			return unneeded(v.reg)
		})
	}
	s.vectors = drop(s.vectors, func(r mir.Reg) bool { return passed.Any(isa.Slots(r)) })
	s.lanes = drop(s.lanes, func(r mir.Reg) bool { return f.FI.HasInitWholeWave || fn.IsChainScratch(r) })
	layOut(f, s.vectors)
	s.prologue()
	if entry := f.Blocks[0]; f.Frame.HasCalls {
		f.EmitAt(entry, entry.First(), isa.S_MOV_B32, mir.Def(f.FI.StackPointer),
			mir.Imm(perWave(f, f.Frame.StackSize)))
	}
	for _, call := range returns {
		s.epilogue(call)
	}
	live.UpdateLiveIns(f.Function)
	replaceIndices(f)
}
