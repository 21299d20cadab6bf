package sched

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// ProtectClauses keeps the addresses of a run of loads alive to its end. Where loads may be replayed, one that
// overwrote another's address would have to be parted from it by a no-op.
func ProtectClauses(f *fn.Func) {
	if !f.M.Has(subtarget.XnackEnabled) {
		return
	}
	// Each of these stands for the place before a load that another could join.
	var starts []region
	for mi := range f.Instrs() {
		if unit := replayUnit(f, mi); unit != isa.Pseudo && mi.Next() != nil && replayUnit(f, mi.Next()) == unit {
			starts = append(starts, region{block: mi.Block(), end: mi})
		}
	}
	if starts == nil {
		return
	}
	lives := newLives(f, starts)
	var kills []func()
	var last *mir.Instr
	for i, start := range starts {
		if last != nil && start.end.Position <= last.Position {
			continue
		}
		run := clauseFrom(f, start.end, lives.liveOut[i])
		if len(run) < 2 {
			continue
		}
		end := run[len(run)-1]
		for _, inputs := range slices.Backward(dyingInputs(f, run, lives)) {
			kills = append(kills, func() { f.EmitAt(end.Block(), end.Next(), op.KILL, inputs...) })
		}
		last = end
	}
	// New instructions would spoil the numbering that the questions above rely on.
	for _, insert := range kills {
		insert()
	}
}

func replayUnit(f *fn.Func, mi *mir.Instr) isa.Encoding {
	if !mi.Is(target.MayLoad) || mi.Is(target.MayStore) || mi.NumDefs() == 0 || mi.Reads(mi.Reg(0)) {
		return isa.Pseudo
	}
	return f.I(mi).ReplayUnit()
}

// clauseFrom gives the loads from first on that can keep all their registers, beside those that are live before them,
// without costing a wave or half of all there are.
func clauseFrom(f *fn.Func, first *mir.Instr, needed demand) (run []*mir.Instr) {
	const longest = 15
	waves := fewestAllowed(f, f.FI.Occupancy)
	for mi := first; mi != nil && len(run) < longest && replayUnit(f, mi) == replayUnit(f, first); mi = mi.Next() {
		if dependsOn(mi, run) || slices.ContainsFunc(run, func(load *mir.Instr) bool { return load.Reads(mi.Reg(0)) }) {
			break
		}
		if result := mi.Operand(0); result.Reg().IsVirtual() {
			needed[fileOf(f, result.Reg())] += (f.OperandClass(result).Bits + 31) / 32
		}
		vgprs := vectorsOf(f, needed)
		if f.Occupancy(needed[scalars], vgprs) < waves || 2*vgprs > len(f.Order(isa.VGPR32)) ||
			2*needed[scalars] > len(f.Order(isa.SGPR32)) {
			break
		}
		run = append(run, mi)
	}
	return run
}

func diesBy(f *fn.Func, o *mir.Operand, iv live.Interval, p live.Point) bool {
	return live.Lanes(f.Function, o.Sub, len(iv))&^iv.LanesAt(p) != 0
}

// dyingInputs lists, register by register, what a run reads and nothing behind it does.
func dyingInputs(f *fn.Func, run []*mir.Instr, lives *lives) (dying [][]mir.Operand) {
	behind := live.At(run[len(run)-1]) + 1
	for _, load := range run {
		for i := range load.NumExplicit() {
			o := load.Operand(i)
			if !o.IsUse() || !o.Reg().IsVirtual() || o.Is(mir.Undef) ||
				!diesBy(f, o, lives.interval(o.Reg()), behind) {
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
	return inTableOrder(dying)
}

// inTableOrder sorts registers as llc's hash table does, since the comments in its assembly show that order.
func inTableOrder(regs [][]mir.Operand) [][]mir.Operand {
	const factor = 37
	table := make([][]mir.Operand, max(64, 2<<bits.Len(uint(len(regs)))))
	for _, parts := range regs {
		at := parts[0].Reg().Index() * factor % len(table)
		for step := 1; table[at] != nil; step++ {
			at = (at + step) % len(table)
		}
		table[at] = parts
	}
	slices.Reverse(table)
	return slices.DeleteFunc(table, func(parts []mir.Operand) bool { return parts == nil })
}
