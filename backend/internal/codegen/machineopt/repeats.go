package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// RemoveRepeats deletes, once registers are physical, the moves of a constant into a register that holds it already.
// Spills and frame addresses leave such.
func RemoveRepeats(f *mir.Function, rules Rules) {
	// held lists, for each block, the moves whose results are intact at its end.
	held, changed := mir.Scratch[[]*mir.Instr](f, f.BlockLimit()), false
	for _, b := range f.ReversePostOrder() {
		var moves []*mir.Instr
		for i, pred := range b.Preds {
			if i == 0 {
				moves = slices.Clone(held[pred.Number])
			}
			moves = slices.DeleteFunc(moves, func(mi *mir.Instr) bool { return !hasTwin(held[pred.Number], mi) })
		}
		for mi := range b.Instrs() {
			constant := setsSharedConstant(mi, rules)
			if constant && hasTwin(moves, mi) {
				mi.Erase()
				changed = true
				continue
			}
			if len(moves) > 0 {
				moves = slices.DeleteFunc(moves, func(move *mir.Instr) bool { return mi.Writes(move.Reg(0)) })
			}
			if constant && len(moves) < maxHeld {
				mi.Operand(0).Flags &^= mir.Dead
				moves = append(moves, mi)
			}
		}
		held[b.Number] = moves
	}
	if changed {
		live.UpdateLiveIns(f)
	}
}

// maxHeld keeps the time for an instruction constant.
const maxHeld = 32

func setsSharedConstant(mi *mir.Instr, rules Rules) bool {
	return mi.Len() == 2 && mi.Is(target.Rematerializable) && rules.IsCheap(mi) && mi.Operand(1).IsImm() &&
		!rules.HasLanes(mi.Reg(0)) && !rules.ChangesLanes(mi)
}

func hasTwin(moves []*mir.Instr, mi *mir.Instr) bool {
	return slices.ContainsFunc(moves, func(other *mir.Instr) bool { return computesSame(mi, other) })
}
