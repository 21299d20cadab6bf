package verifier

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/analysis/live"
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
	held := holders{f: v.f}
	for _, b := range v.f.Blocks {
		held.whole, held.halves = live.Set{}, held.halves[:0]
		for _, in := range b.LiveIns {
			held.add(in.Reg)
		}
		for mi := range b.Instrs() {
			if message := v.reads(mi, &held, dominators); message != "" {
				v.problems = append(v.problems, Problem{message, b, mi})
			}
			for i := range mi.Len() {
				if o := mi.Operand(i); o.IsDef() && o.Reg().IsPhysical() {
					held.add(o.Reg())
				}
			}
		}
	}
}

// holders are the physical registers that have a value at a place in a block.
type holders struct {
	f *mir.Function
	// whole holds the registers that fill their slots, and halves the others.
	whole  live.Set
	halves []mir.Reg
	// reserved holds those that the target was found to reserve, since nearly every instruction reads one.
	reserved live.Set
}

func (h *holders) add(r mir.Reg) {
	if r.Bits() != 16 {
		h.whole.Add(r.Slots())
	} else if !slices.Contains(h.halves, r) {
		h.halves = append(h.halves, r)
	}
}

// has reports whether any part of r has a value.
func (h *holders) has(r mir.Reg) bool {
	if h.whole.Touches(r) || h.reserved.Covers(r) {
		return true
	}
	if h.f.Target.Reserved(r) {
		h.reserved.Add(r.Slots())
		return true
	}
	return h.f.Info.Reserves(r) || slices.ContainsFunc(h.halves, r.Overlaps)
}

func (v *verifier) reads(mi *mir.Instr, held *holders, dominators *flow.Dominators) string {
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
			if !held.has(r) {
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
