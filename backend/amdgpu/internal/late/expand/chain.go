package expand

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
)

// ChainCalls puts before each chained call what sets the next function's exec mask. One that asks for another number
// of VGPRs goes to its fallback if the hardware has none to give.
func ChainCalls(f *fn.Func) {
	masks := f.M.LaneMask()
	for _, b := range f.Blocks {
		call := b.Last()
		if call == nil {
			continue
		}
		o := call.Operands()
		switch call.Op {
		case isa.SI_CS_CHAIN_TC_W32, isa.SI_CS_CHAIN_TC_W64:
			f.Emit(call, masks.Mov, mir.Def(masks.Exec), o[3])
		case isa.SI_CS_CHAIN_TC_W32_DVGPR:
			f.Emit(call, isa.S_ALLOC_VGPR, o[4])
			f.Emit(call, isa.S_CSELECT_B64, mir.Def(o[0].Reg()), o[0], o[6])
			f.Emit(call, isa.S_CSELECT_B32, mir.Def(masks.Exec), o[3], o[5])
		default:
			continue
		}
		f.Replace(call, isa.SI_TCRETURN, slices.Concat(o[:3], o[len(call.Desc.Operands):])...)
	}
}

// orderStackArguments makes the accesses of incoming arguments ordinary ones, since a tail call may overwrite those.
func orderStackArguments(f *fn.Func) {
	for mi := range f.Instrs() {
		for i, m := range mi.Mem {
			if m.Area == mir.AreaFrame && m.Index < 0 {
				plain := *m
				plain.Place = mir.Place{AddrSpace: m.AddrSpace}
				plain.Flags &^= mir.MemInvariant
				mi.Mem = slices.Clone(mi.Mem)
				mi.Mem[i] = &plain
			}
		}
	}
}
