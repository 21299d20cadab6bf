package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func memoryUnit(f *fn.Func, mi *mir.Instr) isa.Encoding {
	switch info := f.I(mi); {
	case !mi.Is(target.MayLoad|target.MayStore) ||
		!info.IsVMEM() && info.Encoding != isa.DS && info.Encoding != isa.SMEM:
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
		var run []*mir.Instr
		for mi := range b.Instrs() {
			if mi.Op == op.KILL && len(run) > 1 && namesOnly(mi, run) {
				mi.Erase()
				continue
			}
			if len(run) > 0 && memoryUnit(f, mi) == memoryUnit(f, run[0]) &&
				(mi.Desc.Flags^run[0].Desc.Flags)&access == 0 &&
				(!mi.Is(target.MayLoad) || !dependsOn(mi, run) && !rewrites(mi, run)) {
				mi.Flags, run = mi.Flags|mir.Bundled, append(run, mi)
			} else {
				run = run[:0]
				if memoryUnit(f, mi) != isa.Pseudo {
					run = append(run, mi)
				}
			}
		}
	}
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

// ProtectClauses keeps the addresses of a run of loads alive to its end. Where loads may be replayed, one that
// overwrote another's address would have to be parted from it by a no-op.
func ProtectClauses(f *fn.Func) {
	const longest = 15
	if !f.M.Has(subtarget.XnackEnabled) {
		return
	}
	kind := func(mi *mir.Instr) isa.Encoding {
		if !mi.Is(target.MayLoad) || mi.Is(target.MayStore) || mi.NumDefs() == 0 || mi.Reads(mi.Reg(0)) {
			return isa.Pseudo
		}
		return f.I(mi).ReplayUnit()
	}
	var runs [][]*mir.Instr
	for _, b := range f.Blocks {
		for mi := b.First(); mi != nil; mi = mi.Next() {
			if kind(mi) == isa.Pseudo {
				continue
			}
			run := []*mir.Instr{mi}
			for next := mi.Next(); next != nil && len(run) < longest && kind(next) == kind(mi) &&
				!dependsOn(next, run); next = next.Next() {
				if slices.ContainsFunc(run, func(load *mir.Instr) bool { return load.Reads(next.Reg(0)) }) {
					break
				}
				run, mi = append(run, next), next
			}
			if len(run) > 1 {
				runs = append(runs, run)
			}
		}
	}
	if runs == nil {
		return
	}
	lives := live.Number(f.Function)
	var kills []func()
	for _, run := range runs {
		last := run[len(run)-1]
		for _, inputs := range slices.Backward(dyingInputs(f, run, lives)) {
			kills = append(kills, func() { f.EmitAt(last.Block(), last.Next(), op.KILL, inputs...) })
		}
	}
	// New instructions would spoil the numbering that the questions above rely on.
	for _, insert := range kills {
		insert()
	}
}

func diesBy(f *fn.Func, o *mir.Operand, iv live.Interval, p live.Point) bool {
	return live.Lanes(f.Function, o.Sub, len(iv))&^iv.LanesAt(p) != 0
}

// dyingInputs lists, register by register, what a run reads and nothing behind it does.
func dyingInputs(f *fn.Func, run []*mir.Instr, lives *live.Index) (dying [][]mir.Operand) {
	behind := live.At(run[len(run)-1]) + 1
	for _, load := range run {
		for i := range load.NumExplicit() {
			o := load.Operand(i)
			if !o.IsUse() || !o.Reg().IsVirtual() || o.Is(mir.Undef) ||
				!diesBy(f, o, lives.Of(o.Reg()), behind) {
				continue
			}
			at := slices.IndexFunc(dying, func(parts []mir.Operand) bool { return parts[0].Reg() == o.Reg() })
			if at < 0 {
				dying = append(dying, []mir.Operand{fn.Source(o)})
			} else if !slices.ContainsFunc(dying[at], func(part mir.Operand) bool { return part.Sub == o.Sub }) {
				dying[at] = append(dying[at], fn.Source(o))
			}
		}
	}
	return dying
}
