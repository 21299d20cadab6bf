package verifier

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// liveness checks that each register holds a value where it is read.
func (v *verifier) liveness() {
	var dominators *flow.Dominators
	if len(v.f.Blocks) > 1 {
		graph, _ := v.f.Graph()
		dominators = graph.Dominators()
	}
	live := make([]mir.Reg, 0, 64)
	for _, b := range v.f.Blocks {
		live = live[:0]
		for _, in := range b.LiveIns {
			live = append(live, in.Reg)
		}
		for mi := range b.Instrs() {
			if message := v.reads(mi, live, dominators); message != "" {
				v.problems = append(v.problems, Problem{message, b, mi})
			}
			for i := range mi.Len() {
				if o := mi.Operand(i); o.IsDef() && o.Reg().IsPhysical() && !slices.Contains(live, o.Reg()) {
					live = append(live, o.Reg())
				}
			}
		}
	}
}

func (v *verifier) holdsValue(r mir.Reg, live []mir.Reg) bool {
	return v.f.Target.Reserved(r) || slices.Contains(live, r) || v.f.Info.Reserves(r) ||
		slices.ContainsFunc(live, func(other mir.Reg) bool { return r.Overlaps(other) })
}

func (v *verifier) reads(mi *mir.Instr, live []mir.Reg, dominators *flow.Dominators) string {
	if mi.Op.IsDebug() || mi.Op == op.BUNDLE {
		return ""
	}
	for i := range mi.Len() {
		o := mi.Operand(i)
		r := o.Reg()
		if r == target.NoReg || o.Is(mir.Define|mir.Undef) {
			continue
		}
		if r.IsPhysical() {
			if !v.holdsValue(r, live) {
				return "Using an undefined physical register: $" + v.f.Target.RegName(r)
			}
			continue
		}
		def, at := v.f.Def(r), mi.Block()
		if def == nil {
			return "Reading virtual register without a def"
		}
		if mi.Op.IsPhi() {
			at = mi.Operand(i + 1).Block()
		}
		if v.f.Is(mir.IsSSA) && (def.Block() == at && !mi.Op.IsPhi() && !def.Precedes(mi) ||
			def.Block() != at && !dominators.Dominates(def.Block().Number, at.Number)) {
			return "Virtual register defs don't dominate all uses."
		}
	}
	return ""
}
