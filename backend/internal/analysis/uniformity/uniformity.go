// Package uniformity finds the virtual registers that may hold different values in the lanes of a wave.
//
// Everything starts out uniform. Divergence enters at the instructions that the target names, such as a copy from a
// vector register, and spreads to a fixed point in three ways: to the users of a divergent value; from a divergent
// branch to the phis where its sides join; and from a cycle that lanes leave at different times to the uses outside
// it of values defined inside. The function must be in SSA form.
//
//	bb.1: %i = G_PHI %zero, %bb.0, %next, %bb.1   uniform
//	      %next = G_ADD %i, %one                  uniform
//	      SI_LOOP %lanes, %bb.1                   a divergent branch
//	bb.2: %last = G_MUL %next, %two               divergent: each lane saw its own last %next
package uniformity

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Rules are what the target knows.
type Rules struct {
	// Of gives target.NeverUniform, target.AlwaysUniform, or zero if the inputs decide.
	Of func(*mir.Instr) target.Flags
	// Scalar reports whether a register's bank or class holds just one value for the wave.
	Scalar func(*mir.Function, mir.Reg) bool
}

// Info is the result. Registers made after the analysis count as uniform.
type Info struct {
	// Temporal lists the uses outside a cycle that lanes leave at different times.
	Temporal []TemporalUse
	// Blocks gives the block for each number in a cycle.
	Blocks []*mir.Block

	divergent []bool
}

// TemporalUse is a use of a register outside the cycle that defines it.
type TemporalUse struct {
	Reg   mir.Reg
	User  *mir.Instr
	Cycle *flow.Cycle
}

// Divergent reports whether r may differ between lanes.
func (in *Info) Divergent(r mir.Reg) bool {
	return r.IsVirtual() && r.Index() < len(in.divergent) && in.divergent[r.Index()]
}

type analysis struct {
	Info
	f        *mir.Function
	rules    Rules
	todo     []*mir.Instr
	branches []bool // by number
	left     map[*flow.Cycle]bool

	dominators *flow.Dominators
	effects    *flow.Divergence
}

// Analyze finds the divergent registers of f.
func Analyze(f *mir.Function, rules Rules) *Info {
	a := &analysis{f: f, rules: rules}
	a.todo = mir.Scratch[*mir.Instr](f, 32)[:0]
	a.divergent, a.branches = make([]bool, f.NumRegs()), mir.Scratch[bool](f, f.BlockLimit())
	for mi := range f.Instrs() {
		if rules.Of(mi) == target.NeverUniform {
			a.mark(mi)
		}
	}
	for len(a.todo) > 0 {
		mi := a.todo[len(a.todo)-1]
		a.todo = a.todo[:len(a.todo)-1]
		f.LookAheadIn(a.todo, len(a.todo), -1)
		if mi.Is(target.Terminator) {
			a.spreadBranch(mi.Block())
			continue
		}
		for i := range mi.NumDefs() {
			if a.Divergent(mi.Reg(i)) {
				for use := range f.Uses(mi.Reg(i)) {
					a.mark(use.Parent())
				}
			}
		}
	}
	return &a.Info
}

func (a *analysis) mark(mi *mir.Instr) {
	news := false
	b := mi.Block()
	if !mi.Is(target.Terminator) {
		for i := range mi.NumDefs() {
			r := mi.Reg(i)
			if r.IsVirtual() && !a.Divergent(r) && !a.rules.Scalar(a.f, r) && a.rules.Of(mi) != target.AlwaysUniform {
				news, a.divergent[r.Index()] = true, true
			}
		}
	} else if len(b.Succs) > 1 && !a.branches[b.Number] && a.rules.Of(mi) != target.AlwaysUniform {
		news, a.branches[b.Number] = true, true
	}
	if news {
		a.todo = append(a.todo, mi)
	}
}

func (a *analysis) spreadBranch(b *mir.Block) {
	if a.effects == nil {
		var graph *flow.Graph
		graph, a.Blocks = a.f.Graph()
		a.dominators, a.effects = graph.Dominators(), flow.NewDivergence(graph.Cycles())
		a.left = map[*flow.Cycle]bool{}
	}
	if !a.dominators.Reachable(b.Number) {
		return
	}
	effects := a.effects.Of(b.Number)
	for _, join := range effects.Joins {
		for phi := a.Blocks[join].First(); phi != nil && phi.Op.IsPhi(); phi = phi.Next() {
			if !a.hasOneValue(phi) {
				a.mark(phi)
			}
		}
	}
	for _, cycle := range effects.Tangled {
		for _, n := range cycle.Blocks {
			for mi := range a.Blocks[n].Instrs() {
				a.mark(mi)
			}
		}
	}
	for _, cycle := range effects.Left {
		if !a.left[cycle] {
			a.left[cycle] = true
			a.spreadExit(cycle)
		}
	}
}

// hasOneValue reports whether a phi gives the same register on every path. A G_PHI may also give itself or undef, but
// not undef on a path that the wave takes after other lanes have chosen the value: one register would lose it there.
func (a *analysis) hasOneValue(phi *mir.Instr) bool {
	value := target.NoReg
	var defined, undefined []int
	for i := 1; i < phi.Len(); i += 2 {
		r := phi.Reg(i)
		undef := a.f.DefBy(op.G_IMPLICIT_DEF, r) != nil || a.f.DefBy(op.IMPLICIT_DEF, r) != nil
		from := phi.Operand(i + 1).Block().Number
		if phi.Op == op.G_PHI && r == phi.Reg(0) {
			continue
		}
		if phi.Op == op.G_PHI && undef {
			undefined = append(undefined, from)
			continue
		}
		defined = append(defined, from)
		if value != target.NoReg && value != r {
			return false
		}
		value = r
	}
	for _, early := range defined {
		if slices.ContainsFunc(undefined, func(late int) bool { return a.dominators.Dominates(early, late) }) {
			return false
		}
	}
	return true
}

func (a *analysis) spreadExit(cycle *flow.Cycle) {
	exits := cycle.Exits()
	for _, n := range cycle.Blocks {
		reachesOutside := slices.ContainsFunc(exits, func(exit int) bool { return a.dominators.Dominates(n, exit) })
		for mi := range a.Blocks[n].Instrs() {
			for i := range mi.NumDefs() {
				for _, user := range a.f.Users(mi.Reg(i)) {
					if cycle.Contains(user.Block().Number) {
						continue
					}
					a.mark(user)
					if reachesOutside {
						a.Temporal = append(a.Temporal, TemporalUse{mi.Reg(i), user, cycle})
					}
				}
			}
		}
	}
}
