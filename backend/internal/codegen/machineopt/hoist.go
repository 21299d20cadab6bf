package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Hoist moves what a loop computes anew each round, from values that do not change in it, to the block before it.
func Hoist(f *mir.Function, rules Rules) {
	if len(f.Blocks) == 1 {
		return
	}
	added := addPreheaders(f, rules)
	hoist(f, rules)
	for _, b := range added {
		if onlyJumps(b) {
			bypass(b, rules)
		}
	}
}

// addPreheaders gives a block to each edge that is the only way into a loop, if it has none.
func addPreheaders(f *mir.Function, rules Rules) (added []*mir.Block) {
	graph, blocks := f.Graph()
	cycles := graph.Cycles()
	for _, n := range graph.Order() {
		c := cycles.Of(n)
		if c == nil || c.Header != n || c.Irreducible {
			continue
		}
		entries := slices.DeleteFunc(slices.Clone(graph.Preds[n]), c.Contains)
		if len(entries) == 1 && len(graph.Succs[entries[0]]) > 1 && rules.CanSplitEdges(blocks[entries[0]]) {
			added = append(added, rules.SplitEdge(blocks[entries[0]], blocks[n]))
		}
	}
	return added
}

// A loop is a cycle that has a block to hoist to.
type loop struct {
	*flow.Cycle
	preheader *mir.Block
}

// loopsAround lists them from the innermost.
func loopsAround(b *mir.Block, cycles *flow.Cycles, blocks []*mir.Block) (around []loop) {
	for c := cycles.Of(b.Number); c != nil && !c.Irreducible; c = c.Parent {
		header := blocks[c.Header]
		outside := func(p *mir.Block) bool { return !c.Contains(p.Number) }
		i := slices.IndexFunc(header.Preds, outside)
		if i >= 0 && !slices.ContainsFunc(header.Preds[i+1:], outside) && len(header.Preds[i].Succs) == 1 &&
			len(header.LiveIns) == 0 {
			around = append(around, loop{Cycle: c, preheader: header.Preds[i]})
		}
	}
	return around
}

func hoist(f *mir.Function, rules Rules) {
	graph, blocks := f.Graph()
	bound, before := bindings{f: f, rules: rules}, preheaders{}
	for _, n := range graph.Order() {
		b := blocks[n]
		around := loopsAround(b, graph.Cycles(), blocks)
		if around == nil {
			continue
		}
		for mi := range b.Instrs() {
			if mi.Is(target.Convergent|target.MayLoad) || !isMovable(mi, rules) {
				continue
			}
			for _, l := range slices.Backward(around) {
				// A copy saves too little to be worth a register in the rounds that would skip it.
				isCopy := mi.Op == op.COPY || mi.Op == op.REG_SEQUENCE
				if isInvariant(mi, l.Cycle, rules) && !bound.isBound(mi) &&
					(!isCopy || runsEachRound(b, l.Cycle, graph)) {
					before.receive(l.preheader, mi)
					break
				}
			}
		}
	}
}

// runsEachRound reports whether a loop cannot be left without passing a block.
func runsEachRound(b *mir.Block, c *flow.Cycle, graph *flow.Graph) bool {
	dominators := graph.Dominators()
	outside := func(n int) bool { return !c.Contains(n) }
	return !slices.ContainsFunc(c.Blocks, func(n int) bool {
		return slices.ContainsFunc(graph.Succs[n], outside) && !dominators.Dominates(b.Number, n)
	})
}

func isInvariant(mi *mir.Instr, c *flow.Cycle, rules Rules) bool {
	f := mi.Func()
	for i := range mi.Len() {
		o := mi.Operand(i)
		if def := f.Def(o.Reg()); o.IsUse() && def != nil && c.Contains(def.Block().Number) {
			return false
		}
		if !o.IsDef() || mi.Op != op.COPY && !rules.IsCheap(mi) {
			continue
		}
		// A cheap value that a phi of the loop takes would only come back as a copy.
		for use := range f.Uses(o.Reg()) {
			if use.Parent().Op == op.PHI && c.Contains(use.Parent().Block().Number) {
				return false
			}
		}
	}
	return true
}

// preheaders holds, for each block that something has been hoisted to, its instructions by their hash.
type preheaders map[*mir.Block]map[hashed.Sum][]*mir.Instr

// receive moves mi to the end of a block, or lets its readers read an equal instruction there.
func (p preheaders) receive(b *mir.Block, mi *mir.Instr) {
	if p[b] == nil {
		p[b] = map[hashed.Sum][]*mir.Instr{}
		for other := range b.Instrs() {
			h := hash(other)
			p[b][h] = append(p[b][h], other)
		}
	}
	f, h := mi.Func(), hash(mi)
	for _, other := range p[b][h] {
		if other.Block() == b && mi.Op != op.IMPLICIT_DEF && mi.NumDefs() == 1 && computesSame(mi, other) &&
			mi.Reg(0).IsVirtual() && f.Constrain(other.Reg(0), f.Class(mi.Reg(0))) {
			mi.Erase()
			other.Flags &= mi.Flags
			other.Operand(0).Flags &^= mir.Dead
			f.ReplaceReg(mi.Reg(0), other.Reg(0))
			return
		}
	}
	mi.MoveTo(b, b.FirstTerminator())
	p[b][h] = append(p[b][h], mi)
}
