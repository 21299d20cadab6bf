package machineopt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// anticipate finds equal instructions that some paths run one after the other, and puts a third before the branch that
// leads to both, if that runs no more often than the two. They then have one to reuse.
func (c *cse) anticipate() {
	graph, blocks := c.f.Graph()
	cycles := graph.Cycles()
	var runs []float64
	c.first.Reset(c.f.NumInstrs() / 4)
	for _, b := range c.f.ReversePostOrder()[1:] {
		for mi := range b.Instrs() {
			if !c.isWorthAnticipating(mi) {
				continue
			}
			// Few have a twin, so the dearer questions wait for one.
			first := c.first.At(hash(mi), struct{}{})
			twin := *first
			if twin != nil && c.isPinned(mi) {
				continue
			}
			if twin == nil || !computesSame(mi, twin) || c.isPinned(twin) {
				*first = mi
				continue
			}
			n, other := b.Number, twin.Block().Number
			top := c.dominators.Common(n, other)
			if top == other || cycles.Of(n) != cycles.Of(top) || cycles.Of(other) != cycles.Of(top) {
				continue
			}
			if runs == nil {
				runs = c.f.Frequencies()
			}
			const rounding = 1.001
			if runs[top] <= rounding*(runs[n]+runs[other]) && leadsTo(twin.Block(), b, blocks[top]) {
				early := c.f.Clone(mi)
				blocks[top].Insert(early, blocks[top].FirstTerminator())
				early.Operand(0).SetReg(c.f.NewRegIn(c.f.Class(mi.Reg(0))))
				*first = early
			}
		}
	}
}

func (c *cse) isWorthAnticipating(mi *mir.Instr) bool {
	switch mi.Op {
	case op.COPY, op.IMPLICIT_DEF, op.REG_SEQUENCE:
		return false
	}
	return mi.NumDefs() == 1 && !mi.Is(target.MayLoad|target.Convergent) && isMovable(mi, c.rules) &&
		!c.rules.IsCheap(mi)
}

// isPinned reports whether an operand keeps mi from going before a branch.
func (c *cse) isPinned(mi *mir.Instr) bool {
	for i := range mi.Len() {
		o := mi.Operand(i)
		if def := c.f.Def(o.Reg()); o.IsDef() && o.Reg().IsPhysical() || def != nil && def.Is(target.Terminator) {
			return true
		}
	}
	return c.isBound(mi)
}

// leadsTo reports whether a short search finds a path between two blocks that does not pass a third.
func leadsTo(from, to, avoided *mir.Block) bool {
	const farthest = 32
	found := []*mir.Block{avoided, from}
	for i := 1; i < min(len(found), farthest); i++ {
		for _, succ := range found[i].Succs {
			if !slices.Contains(found, succ) {
				found = append(found, succ)
			}
		}
	}
	return slices.Contains(found, to)
}
