package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func memoryUnit(f *fn.Func, mi *mir.Instr) isa.Encoding {
	if !mi.Is(target.MayLoad | target.MayStore) {
		return isa.Pseudo
	}
	switch info := f.I(mi); {
	case !info.IsVMEM() && info.Encoding != isa.DS && info.Encoding != isa.SMEM:
		return isa.Pseudo
	case info.IsFlat():
		return isa.Flat
	default:
		return info.Encoding
	}
}

func namesSameLane(f *mir.Function, a, b *mir.Operand) bool {
	return live.Lanes(f, a.Sub, live.MaxLanes)&live.Lanes(f, b.Sub, live.MaxLanes) != 0
}

func dependsOn(mi *mir.Instr, earlier []*mir.Instr) bool {
	return slices.ContainsFunc(earlier, func(load *mir.Instr) bool {
		for i := mi.NumDefs(); load.NumDefs() > 0 && i < mi.Len(); i++ {
			o, result := mi.Operand(i), load.Operand(0)
			if o.Reg().IsPhysical() && load.Writes(o.Reg()) ||
				o.Reg() == result.Reg() && namesSameLane(mi.Func(), o, result) {
				return true
			}
		}
		return false
	})
}

// Bundle ties each run of independent accesses of one kind together, so that the second scheduler leaves it whole.
func Bundle(f *fn.Func) {
	const access = target.MayLoad | target.MayStore
	for _, b := range f.Blocks {
		run := make([]*mir.Instr, 0, 16)
		continues := func(mi *mir.Instr) bool {
			return len(run) > 0 && mi != nil && memoryUnit(f, mi) == memoryUnit(f, run[0]) &&
				(mi.Desc.Flags^run[0].Desc.Flags)&access == 0 &&
				(!mi.Is(target.MayLoad) || !dependsOn(mi, run) && !rewrites(mi, run))
		}
		for mi := range b.Instrs() {
			switch {
			case mi.Op == op.KILL && continues(behindKills(mi)):
				mi.Flags |= mir.Bundled
			case mi.Op == op.KILL && len(run) > 1 && namesOnly(mi, run):
				mi.Erase()
			case continues(mi):
				mi.Flags, run = mi.Flags|mir.Bundled, append(run, mi)
			default:
				run = run[:0]
				if memoryUnit(f, mi) != isa.Pseudo {
					run = append(run, mi)
				}
			}
		}
	}
}

// behindKills gives the first instruction from mi on that is not a KILL which only reads, or nil.
func behindKills(mi *mir.Instr) *mir.Instr {
	for mi != nil && mi.Op == op.KILL && mi.NumDefs() == 0 {
		mi = mi.Next()
	}
	return mi
}

// namesOnly reports whether a KILL keeps nothing alive but inputs of a run, which the bundle now does.
func namesOnly(kill *mir.Instr, run []*mir.Instr) bool {
	return !slices.ContainsFunc(kill.Operands(), func(o mir.Operand) bool {
		return o.IsDef() || !slices.ContainsFunc(run, func(mi *mir.Instr) bool { return mi.Reads(o.Reg()) })
	})
}

func rewrites(mi *mir.Instr, earlier []*mir.Instr) bool {
	return mi.NumDefs() > 0 && slices.ContainsFunc(earlier, func(load *mir.Instr) bool {
		return load.Writes(mi.Reg(0))
	})
}
