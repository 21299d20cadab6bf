// Package codegen hands this target's rules to the passes after selection that serve any target.
package codegen

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gcn"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/internal/live"
	"github.com/litrun/litrun/backend/internal/machineopt"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/regalloc"
	"github.com/litrun/litrun/backend/internal/target"
)

// Plain adapts a pass that needs no rules.
func Plain(run func(*mir.Function)) func(*gcn.Func) { return func(f *gcn.Func) { run(f.Function) } }

// WithRules adapts an optimisation that asks the target questions.
func WithRules(run func(*mir.Function, machineopt.Rules)) func(*gcn.Func) {
	return func(f *gcn.Func) { run(f.Function, f) }
}

// EliminatePhis replaces phis with copies.
func EliminatePhis(f *gcn.Func) {
	live.MarkDead(f.Function)
	regalloc.EliminatePhis(f.Function, regalloc.PhiRules{
		IsProlog: f.IsBlockProlog, TerminatorCopy: f.M.ByWave(isa.S_MOV_B32_term, isa.S_MOV_B64_term),
	})
}

// Coalesce removes copies.
func Coalesce(f *gcn.Func) { regalloc.Coalesce(f.Function, f.IsCheap) }

// Allocate gives every virtual register a physical one.
func Allocate(f *gcn.Func) {
	orders := map[*target.RegClass][]mir.Reg{}
	regalloc.Allocate(f.Function, func(class *target.RegClass) []mir.Reg {
		if orders[class] == nil {
			orders[class] = f.Order(class)
		}
		return orders[class]
	})
	f.ClearRegs()
	// What a vector instruction reads is bound by more than its class, so it is not renamed again.
	for mi := range f.Instrs() {
		for i := mi.NumDefs(); i < mi.Len() && f.I(mi).Has(isa.VALU); i++ {
			mi.Operand(i).Flags &^= mir.Renamable
		}
	}
	for i := range f.LiveIns {
		f.LiveIns[i].Virtual = target.NoReg
	}
}
