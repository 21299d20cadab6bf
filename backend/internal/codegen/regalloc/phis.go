package regalloc

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// PhiRules say where the copies that replace a phi may go.
type PhiRules struct {
	// IsProlog reports whether an instruction must stay at the top of its block.
	IsProlog func(*mir.Instr) bool
	// TerminatorCopy copies a value that a terminator has written.
	TerminatorCopy op.Code
}

// EliminatePhis gives each phi a register that the predecessors write, and that its own block copies on entry.
func EliminatePhis(f *mir.Function, rules PhiRules) {
	for _, b := range f.Blocks {
		body := b.FirstNonPhi()
		for body != nil && rules.IsProlog(body) {
			body = body.Next()
		}
		for phi := b.First(); phi != nil && phi.Op == op.PHI; phi = b.First() {
			result := phi.Reg(0)
			incoming := f.NewRegIn(f.Class(result))
			at := b.FirstNonPhi()
			for at != body && !at.Reads(result) {
				at = at.Next()
			}
			phi.Erase()
			for i := phi.Len() - 2; i > 0; i -= 2 {
				from, pred := phi.Operand(i), phi.Operand(i+1).Block()
				if from.Is(mir.Undef) || f.DefBy(op.IMPLICIT_DEF, from.Reg()) != nil {
					mir.At(pred, pred.FirstTerminator()).Instr(op.IMPLICIT_DEF, mir.Def(incoming))
					continue
				}
				code, before := op.COPY, pred.FirstTerminator()
				if def := f.Def(from.Reg()); def != nil && def.Block() == pred && def.Is(target.Terminator) {
					code, before = rules.TerminatorCopy, def.Next()
				}
				mir.At(pred, before).Instr(code, mir.Def(incoming), source(from))
			}
			if moved := mir.At(b, at).Instr(op.COPY, mir.Def(result), mir.Use(incoming)); at == body {
				body = moved // llc's copies stand in the reverse order of their phis
			}
		}
	}
}

// EdgeSplitter is how a target gives an edge a block.
type EdgeSplitter interface {
	CanSplitEdges(*mir.Block) bool
	SplitEdge(from, to *mir.Block) *mir.Block
}

// SplitPhiEdges gives a block to each edge whose copy for a phi would otherwise also run on the way to readers of the
// original, which could then not share its register.
func SplitPhiEdges(f *mir.Function, t EdgeSplitter) {
	if len(f.Blocks) == 1 || !f.MayHave(op.PHI) {
		return
	}
	graph, _ := f.Graph()
	cycles := graph.Cycles()
	search := search{f: f, seen: mir.Scratch[int](f, f.BlockLimit())}
	var edges [][2]*mir.Block
	for _, b := range f.Blocks {
		loop := cycles.Of(b.Number)
		for phi := b.First(); phi != nil && phi.Op == op.PHI; phi = phi.Next() {
			for i := 1; i < phi.Len(); i += 2 {
				pred := phi.Operand(i + 1).Block()
				from := cycles.Of(pred.Number)
				if len(pred.Succs) == 1 || loop != nil && loop.Header == b.Number && from == loop ||
					!t.CanSplitEdges(pred) {
					continue
				}
				liveIn := func(b *mir.Block) bool { return search.isLiveIn(phi.Reg(i), b) }
				leavesLoop := from != nil && !from.Contains(b.Number)
				if slices.ContainsFunc(pred.Succs, liveIn) && (leavesLoop || !liveIn(b)) {
					edges = append(edges, [2]*mir.Block{pred, b})
				}
			}
		}
	}
	for _, e := range edges {
		if slices.Contains(e[0].Succs, e[1]) {
			t.SplitEdge(e[0], e[1])
		}
	}
}

// A search goes back from the readers of a register.
type search struct {
	f *mir.Function
	// seen has, for each block, the last of the rounds that came to it.
	seen   []int
	rounds int
	todo   []*mir.Block
}

func (s *search) add(b *mir.Block) {
	if s.seen[b.Number] != s.rounds {
		s.seen[b.Number] = s.rounds
		s.todo = append(s.todo, b)
	}
}

// isLiveIn reports whether a path leads from the start of a block to a reader of r that does not pass its definition.
func (s *search) isLiveIn(r mir.Reg, start *mir.Block) bool {
	def := s.f.Def(r)
	if def == nil {
		return false
	}
	s.rounds++
	s.seen[def.Block().Number], s.todo = s.rounds, s.todo[:0]
	for o := range s.f.Uses(r) {
		if mi := o.Parent(); mi.Op == op.PHI {
			s.add(mi.Operand(o.Index() + 1).Block())
		} else {
			s.add(mi.Block())
		}
	}
	for i := 0; i < len(s.todo); i++ {
		if s.todo[i] == start {
			return true
		}
		for _, pred := range s.todo[i].Preds {
			s.add(pred)
		}
	}
	return false
}
