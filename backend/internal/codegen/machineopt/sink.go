package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// maxSinkRounds bounds how often new blocks are made for instructions to sink into.
const maxSinkRounds = 4

// An edge at most this likely is worth a block even for a cheap instruction.
var unlikely = mir.Chance(2, 5)

type edge struct{ from, to *mir.Block }

type sinker struct {
	bindings
	blocks     []*mir.Block
	graph      *flow.Graph
	dominators *flow.Dominators
	cycles     *flow.Cycles
	// asked holds the edges on which an instruction would like to be, and splits those that are to get a block.
	asked  map[edge]bool
	splits []edge
}

// Sink moves instructions into the one branch that reads their results. If only a phi does, the edge to that may get a
// block for them.
func Sink(f *mir.Function, rules Rules) {
	if len(f.Blocks) == 1 {
		return
	}
	s := &sinker{bindings: bindings{f: f, rules: rules}}
	for round := 1; ; round++ {
		graph, blocks := f.Graph()
		s.blocks, s.cycles = blocks, graph.Cycles()
		s.graph, s.dominators = graph, graph.Dominators()
		s.asked, s.splits = map[edge]bool{}, nil
		for _, b := range f.ReversePostOrder() {
			if len(b.Succs) > 1 {
				s.block(b)
			}
		}
		if round == maxSinkRounds || len(s.splits) == 0 {
			return
		}
		for _, e := range s.splits {
			if slices.Contains(e.from.Succs, e.to) {
				rules.SplitEdge(e.from, e.to)
			}
		}
	}
}

func (s *sinker) block(b *mir.Block) {
	sawStore := false
	for mi := range b.Backward() {
		sawStore = sawStore || mi.Is(target.MayStore|target.Call) || mi.Is(target.MayLoad) && mi.HasOrderedMemory()
		if mi.Op == op.COPY && mergeCopy(s.f, mi) {
			continue
		}
		load := mi.Is(target.MayLoad) && mi.IsPure() && !sawStore
		if !isMovable(mi, s.rules) && !load || mi.Is(target.Convergent) || mi.NumDefs() == 0 ||
			mi.Op == op.REG_SEQUENCE || mi.Op == op.INSERT_SUBREG || s.isBound(mi) {
			continue
		}
		if to := phisOnly(mi); to != nil {
			s.askForBlock(mi, edge{b, to})
		} else if to := s.target(mi); to != nil {
			s.move(mi, to)
		}
	}
}

// phisOnly gives the successor whose phis are the only readers of mi, and take it straight from its block; or nil.
func phisOnly(mi *mir.Instr) (to *mir.Block) {
	for i := range mi.NumDefs() {
		for o := range mi.Func().Uses(mi.Reg(i)) {
			phi := o.Parent()
			if phi.Op != op.PHI || phi.Operand(o.Index()+1).Block() != mi.Block() || to != nil && to != phi.Block() {
				return nil
			}
			to = phi.Block()
		}
	}
	return to
}

func (s *sinker) askForBlock(mi *mir.Instr, e edge) {
	loop := s.cycles.Of(e.to.Number)
	goesRound := loop != nil && loop.Contains(e.from.Number) && (loop.Header == e.to.Number || loop.Irreducible)
	if goesRound || !s.rules.CanSplitEdges(e.from) {
		return
	}
	cheap := mi.Op == op.COPY || mi.Op == op.IMPLICIT_DEF || s.rules.IsCheap(mi)
	if s.asked[e] || !cheap || e.from.SuccProb(slices.Index(e.from.Succs, e.to)) <= unlikely || freesInput(mi) {
		s.splits = append(s.splits, e)
	}
	s.asked[e] = true
}

// freesInput reports whether the instruction that computes an input could follow mi.
func freesInput(mi *mir.Instr) bool {
	f := mi.Func()
	return slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool {
		def := f.Def(o.Reg())
		return o.IsUse() && def != nil && def.Block() == mi.Block() && f.HasOneUse(o.Reg())
	})
}

// target gives the block, one step down the dominator tree, that is passed on the way to all readers; or nil.
func (s *sinker) target(mi *mir.Instr) *mir.Block {
	home, n := mi.Block(), commonUser(mi, s.dominators)
	if n >= 0 {
		n = s.dominators.Toward(home.Number, n)
	}
	if n < 0 {
		return nil
	}
	to, from, into := s.blocks[n], s.cycles.Of(home.Number), s.cycles.Of(n)
	switch {
	case into != nil && !into.Contains(home.Number), len(to.LiveIns) > 0, !s.mayLeave(mi, from, into),
		!isMovable(mi, s.rules) && !slices.Equal(to.Preds, []*mir.Block{home}),
		from == into && isReadIn(mi, to) && s.graph.Reverse().Dominators().Dominates(n, home.Number):
		return nil
	}
	return to
}

// mayLeave reports whether mi computes the same behind the loops that it would leave. Lanes may leave a loop in
// different rounds, so what they share has moved on by then.
func (s *sinker) mayLeave(mi *mir.Instr, from, into *flow.Cycle) bool {
	var outermost *flow.Cycle
	for c := from; c != into; c = c.Parent {
		outermost = c
	}
	if outermost == nil {
		return true
	}
	return !mi.Is(target.MayLoad) && !slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool {
		def := s.f.Def(o.Reg())
		return def != nil && !o.Is(mir.Dead) && !s.rules.HasLanes(o.Reg()) && outermost.Contains(def.Block().Number)
	})
}

func (s *sinker) move(mi *mir.Instr, to *mir.Block) {
	at := to.FirstNonPhi()
	for at != nil && s.rules.IsBlockProlog(at) && !at.Reads(mi.Reg(0)) {
		at = at.Next()
	}
	for other := at; other != nil; other = other.Next() {
		if s.rules.IsBlockProlog(other) {
			return
		}
	}
	mi.MoveTo(to, at)
}

func isReadIn(mi *mir.Instr, b *mir.Block) bool {
	return slices.ContainsFunc(mi.Func().Users(mi.Reg(0)), func(user *mir.Instr) bool {
		return user.Block() == b && user.Op != op.PHI
	})
}

// mergeCopy removes a copy that is the only reader of a computed value.
func mergeCopy(f *mir.Function, mi *mir.Instr) bool {
	to, from := mi.Reg(0), mi.Reg(1)
	if !to.IsVirtual() || !from.IsVirtual() || f.Class(to) != f.Class(from) || !f.HasOneUse(from) ||
		f.DefBy(op.COPY, from) != nil {
		return false
	}
	mi.Erase()
	f.ReplaceReg(to, from)
	return true
}

// commonUser gives the last block that is passed on the way to every reader of mi, or -1.
func commonUser(mi *mir.Instr, dominators *flow.Dominators) int {
	common := -1
	for i := range mi.NumDefs() {
		for o := range mi.Func().Uses(mi.Reg(i)) {
			at := o.Parent().Block()
			if o.Parent().Op == op.PHI {
				at = o.Parent().Operand(o.Index() + 1).Block()
			}
			if common < 0 {
				common = at.Number
			} else if common = dominators.Common(common, at.Number); common < 0 {
				return -1
			}
		}
	}
	return common
}
