package iropt

import (
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Sources say where divergence enters and ends.
type Sources struct {
	// Varies tells which parameters differ between lanes.
	Varies func(*ir.Param) bool
	// Kind gives target.NeverUniform, target.AlwaysUniform or zero for an access or a call.
	Kind func(*ir.Instr) target.Flags
}

type spreader struct {
	Sources
	f         *ir.Function
	divergent *ir.Table[bool]
	// waiting holds the uses of instructions by others that had no divergent operand when they were passed.
	waiting *ir.Uses
	// todo lists the divergent instructions whose consequences are yet to be drawn.
	todo []*ir.Instr

	outline       *ir.Outline
	branches      *flow.Divergence
	left, tangled map[*flow.Cycle]bool
}

// Divergent finds the values and branches that may differ between lanes, as package uniformity does for MIR. One pass
// over the instructions settles most, and only for the rest are uses recorded.
func Divergent(f *ir.Function, sources Sources) *ir.Table[bool] {
	s := spreader{Sources: sources, f: f, divergent: ir.NewTable[bool](f)}
	for _, p := range f.Params {
		s.divergent.Set(p, sources.Varies(p))
	}
	var uniform []*ir.Instr
	for in := range f.All() {
		switch kind := s.kind(in); {
		case kind == target.AlwaysUniform:
		case kind == target.NeverUniform || s.hasDivergentOperand(in):
			s.divergent.Put(in, true)
			if isChoice(in) {
				s.todo = append(s.todo, in)
			}
		case len(f.Blocks) > 1:
			uniform = append(uniform, in)
		}
	}
	if len(uniform) > 0 {
		s.await(uniform)
		s.spread()
	}
	return s.divergent
}

func isChoice(in *ir.Instr) bool { return in.Op.IsTerminator() && len(in.Blocks) > 1 }

func (s *spreader) kind(in *ir.Instr) target.Flags {
	if in.Op.In(ir.Accesses | ir.Calls) {
		return s.Kind(in)
	}
	return 0
}

func (s *spreader) hasDivergentOperand(in *ir.Instr) bool {
	for _, arg := range in.Args {
		if def, ok := arg.(*ir.Instr); ok {
			if s.divergent.Of(def) {
				return true
			}
		} else if s.divergent.Get(arg) {
			return true
		}
	}
	return false
}

func (s *spreader) await(uniform []*ir.Instr) {
	s.waiting = ir.NewUses(s.f)
	for _, in := range uniform {
		for i, arg := range in.Args {
			if def, ok := arg.(*ir.Instr); ok && s.divergent.Of(def) {
				s.mark(in)
			} else if ok {
				s.waiting.Record(def, ir.Use{User: in, Index: i})
			}
		}
	}
}

func (s *spreader) mark(in *ir.Instr) {
	if !s.divergent.Of(in) {
		s.divergent.Put(in, true)
		s.todo = append(s.todo, in)
	}
}

func (s *spreader) spread() {
	for len(s.todo) > 0 {
		in := s.todo[len(s.todo)-1]
		s.todo = s.todo[:len(s.todo)-1]
		for _, use := range s.waiting.Of(in) {
			s.mark(use.User)
		}
		if isChoice(in) {
			s.spreadBranch(in.Block)
		}
	}
}

func (s *spreader) spreadBranch(b *ir.Block) {
	if s.branches == nil {
		s.outline = s.f.Outline()
		s.branches = flow.NewDivergence(s.outline.Cycles())
		s.left, s.tangled = map[*flow.Cycle]bool{}, map[*flow.Cycle]bool{}
	}
	effects := s.branches.Of(s.outline.Number(b))
	for _, join := range effects.Joins {
		for _, phi := range s.f.Blocks[join].Phis() {
			if !s.divergent.Of(phi) && phi.SoleInput() == nil {
				s.mark(phi)
			}
		}
	}
	for _, cycle := range effects.Left {
		if !s.left[cycle] {
			s.left[cycle] = true
			s.markUsers(cycle, func(user *ir.Instr) bool { return !cycle.Contains(s.outline.Number(user.Block)) })
		}
	}
	for _, cycle := range effects.Tangled {
		if !s.tangled[cycle] {
			s.tangled[cycle] = true
			s.markUsers(cycle, func(*ir.Instr) bool { return true })
		}
	}
}

// markUsers marks some users of what a cycle computes.
func (s *spreader) markUsers(cycle *flow.Cycle, which func(*ir.Instr) bool) {
	for _, n := range cycle.Blocks {
		for _, in := range s.f.Blocks[n].Instrs {
			for _, use := range s.waiting.Of(in) {
				if which(use.User) {
					s.mark(use.User)
				}
			}
		}
	}
}
