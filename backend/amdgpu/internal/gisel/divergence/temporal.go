package divergence

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/analysis/uniformity"
	"github.com/litrun/litrun/backend/internal/codegen/ssa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type lowering struct {
	f    *mir.Function
	info *uniformity.Info
	wave *isa.LaneMaskOps
	// mask describes a new lane mask register.
	mask mir.RegInfo

	blocks                     []*mir.Block
	dominators, postDominators *flow.Dominators
	cycles                     *flow.Cycles

	// lacksExitPhis tells that the pass lcssa, whose phis keep users from folding what a loop computes, was left out.
	lacksExitPhis bool
	fromScalar    map[valueInCycle]bool
}

type valueInCycle struct {
	value mir.Reg
	cycle *flow.Cycle
}

// Lower is the pass.
func Lower(f *fn.Func) {
	if len(f.Blocks) == 1 && len(f.Blocks[0].Succs) == 0 {
		return
	}
	graph, blocks := f.Graph()
	inLoop := func(n int) bool { return graph.Cycles().Of(n) != nil }
	if !f.MayHave(op.G_PHI) && !slices.ContainsFunc(graph.Order(), inLoop) {
		return
	}
	m, analyze := f.M, Analyze
	if f.FI.Switches.NewRegBankSelect {
		analyze = AnalyzeForBanks
	}
	l := &lowering{
		f:    f.Function,
		info: analyze(f.Function),
		wave: m.LaneMask(),
		mask: mir.RegInfo{Class: m.BoolClass(), Type: mir.S1},

		lacksExitPhis: f.FromIR && f.FI.Switches.NewRegBankSelect,
		fromScalar:    map[valueInCycle]bool{},
	}
	l.blocks = blocks
	l.dominators, l.postDominators, l.cycles = graph.Dominators(), graph.Reverse().Dominators(), graph.Cycles()
	l.keepValues()
	l.keepBooleans()
	l.lowerPhis()
}

// keepValues copies a uniform value that leaves a loop into a vector register, where each lane keeps its last one.
// The copy reads exec, which stops later passes from sinking it out of the loop and from looking through it.
//
// A divergent value is copied too if it is made from a scalar of the loop, as in base + offset. The selector would
// fold the sum into its user, which would then read the base of the wave's last round.
func (l *lowering) keepValues() {
	if len(l.info.Temporal) == 0 {
		return
	}
	masks, copies := ControlMasks(l.f), map[mir.Reg]mir.Reg{}
	for _, use := range l.info.Temporal {
		t := l.f.Type(use.Reg)
		if t == mir.S1 || masks[use.Reg] {
			continue
		}
		if l.info.Divergent(use.Reg) && (!l.lacksExitPhis || !l.madeFromScalar(use.Reg, use.Cycle)) {
			continue
		}
		if copies[use.Reg] == 0 {
			copies[use.Reg] = mir.AfterDef(l.f, use.Reg).
				Value(op.COPY, t, mir.Use(use.Reg), mir.Use(l.wave.Exec).With(mir.Implicit))
		}
		use.User.ReplaceReg(use.Reg, copies[use.Reg])
	}
}

// madeFromScalar reports whether arithmetic in the cycle leads to r from a scalar that may change in each round.
func (l *lowering) madeFromScalar(r mir.Reg, cycle *flow.Cycle) bool {
	def := l.f.Def(r)
	switch {
	case def == nil || !cycle.Contains(def.Block().Number):
		return false
	case !l.info.Divergent(r):
		return def.Op != op.G_CONSTANT && def.Op != op.G_FCONSTANT
	case def.Op.IsPhi() || def.Is(target.MayLoad):
		return false
	}
	key := valueInCycle{r, cycle}
	made, known := l.fromScalar[key]
	if !known {
		made = slices.ContainsFunc(def.Regs(def.NumDefs(), def.NumExplicit()), func(input mir.Reg) bool {
			return input.IsVirtual() && l.madeFromScalar(input, cycle)
		})
		l.fromScalar[key] = made
	}
	return made
}

// keepBooleans merges, in every iteration, a boolean that leaves a loop into a mask where finished lanes keep their
// bit.
func (l *lowering) keepBooleans() {
	var regs []mir.Reg
	outermost := map[mir.Reg]*flow.Cycle{}
	for _, use := range l.info.Temporal {
		known := outermost[use.Reg]
		if l.f.Type(use.Reg) == mir.S1 && (known == nil || use.Cycle.Contains(known.Header)) {
			outermost[use.Reg] = use.Cycle
			if known == nil {
				regs = append(regs, use.Reg)
			}
		}
	}
	slices.Sort(regs)
	for _, r := range regs {
		merged, values := l.f.NewRegWith(l.mask), ssa.NewUpdater(l.f, l.mask)
		home := l.f.Def(r).Block()
		values.Define(home, merged)
		l.undefineOnEntry(outermost[r], values)
		l.merge(home, home.FirstTerminator(), merged, values.AtStart(home), r)
		for _, use := range l.info.Temporal {
			if use.Reg == r {
				use.User.ReplaceReg(r, merged)
			}
		}
	}
}

func (l *lowering) undefineOnEntry(cycle *flow.Cycle, values *ssa.Updater) {
	for _, n := range cycle.Blocks {
		for _, pred := range l.blocks[n].Preds {
			if !cycle.Contains(pred.Number) {
				l.undefine(pred, values)
			}
		}
	}
}

func (l *lowering) undefine(b *mir.Block, values *ssa.Updater) {
	values.Define(b, mir.At(b, b.FirstTerminator()).Value(op.IMPLICIT_DEF, l.mask))
}

// merge builds dst = (old & ~exec) | (exec & current): the active lanes take their new bits, and the others keep
// theirs.
func (l *lowering) merge(b *mir.Block, before *mir.Instr, dst, old, current mir.Reg) {
	old = mir.AfterDef(l.f, old).Copy(l.mask, old)
	current = mir.AfterDef(l.f, current).Copy(l.mask, current)
	at := mir.At(b, before)
	kept := at.Op(l.wave.AndN2, l.mask, old, l.wave.Exec)
	at.Op(l.wave.Or, mir.Into(dst), kept, at.Op(l.wave.And, l.mask, l.wave.Exec, current))
}
