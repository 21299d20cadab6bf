package waitcnt

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// writeBackScalarStores empties the scalar cache before the program ends, which the hardware does not.
func (in *inserter) writeBackScalarStores() {
	stores := func(_ op.Code, info *isa.Info) bool { return info.Encoding == isa.SMEM && info.Operation == isa.Store }
	isStore := func(mi *mir.Instr) bool { return stores(mi.Op, in.I(mi)) }
	if !in.MayHaveOne(stores) || !slices.ContainsFunc(in.List(), isStore) {
		return
	}
	for _, b := range in.Blocks {
		dirty := true
		for mi := range b.Instrs() {
			dirty = dirty && mi.Op != isa.S_DCACHE_WB || isStore(mi)
			if dirty && (mi.Op == isa.S_ENDPGM || mi.Op == isa.SI_RETURN_TO_EPILOG) {
				in.InsertBefore(mi, isa.S_DCACHE_WB)
			}
		}
	}
}

// releaseRegisters frees the vector registers of a wave that only waits for its stores, if another wave could use them.
func (in *inserter) releaseRegisters() {
	const deallocateVGPRs = 3
	if in.M.Gen < subtarget.GFX11 || !in.Optimizes() {
		return
	}
	pays := len(in.storing) > 0 && (in.Frame.HasCalls || in.registersLimitWaves())
	for _, b := range in.Blocks {
		switch end := b.Last(); {
		case end == nil || end.Op != isa.S_ENDPGM:
		case in.HasDynamicVGPRs():
			in.InsertBefore(end, isa.S_ALLOC_VGPR, mir.Imm(0))
		case pays && slices.Contains(in.storing, end):
			in.InsertBefore(end, isa.S_NOP, mir.Imm(0))
			in.InsertBefore(end, isa.S_SENDMSG, mir.Imm(deallocateVGPRs))
		}
	}
}

func (in *inserter) registersLimitWaves() bool {
	named, vgprs := in.NamedRegisters(), 0
	for slot := range named.All() {
		vgprs = max(vgprs, slot-isa.FirstVGPRSlot+1)
	}
	return in.Occupancy(0, vgprs) < in.M.MaxWavesPerEU()
}

// vccz follows whether that status bit agrees with vcc. Before GFX10 a write of half of vcc does not update it, and
// before GFX8 a scalar load may spoil it. Writing all of vcc again puts it right.
type vccz struct {
	*inserter
	right bool
}

func testsVCCZ(mi *mir.Instr) bool {
	return (mi.Op == isa.S_CBRANCH_VCCZ || mi.Op == isa.S_CBRANCH_VCCNZ) && mi.Len() > 1 && !mi.Operand(1).Is(mir.Undef)
}

func (in *inserter) scalarLoadSpoilsVCCZ() bool {
	return in.M.Gen < subtarget.GFX8 && in.tallies[shared].pending&scalarAccess != 0
}

func (v *vccz) step(mi *mir.Instr) {
	switch def := mi.DefOf(isa.VCC); {
	case testsVCCZ(mi) && !v.right:
		v.InsertBefore(mi, isa.S_MOV_B64, mir.Def(isa.VCC), mir.Use(isa.VCC))
		v.right = true
	case v.I(mi).Encoding == isa.SMEM && v.M.Gen < subtarget.GFX8:
		v.right = false
	case def != nil:
		v.right = def.Reg() == isa.VCC && !v.scalarLoadSpoilsVCCZ()
	}
}
