package machineopt

import (
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Rules is what the optimisations ask of a target.
type Rules interface {
	// Ignorable reports whether a physical input, such as the mask of active lanes, does not bind its instruction to
	// its place.
	Ignorable(*mir.Operand) bool
	// IsCheap reports whether an instruction costs no more than a copy.
	IsCheap(*mir.Instr) bool
	IsInvariantLoad(*mir.Instr) bool
	IsBlockProlog(*mir.Instr) bool
	// ChangesLanes reports whether other lanes run behind an instruction than before it.
	ChangesLanes(*mir.Instr) bool
	// HasLanes reports whether each lane has its own value of a register.
	HasLanes(mir.Reg) bool
	// CanSplitEdges reports whether all lanes leave a block by one edge, so that SplitEdge can give that a block.
	CanSplitEdges(*mir.Block) bool
	SplitEdge(from, to *mir.Block) *mir.Block
	// Redirect lets an edge of such a block lead elsewhere. Phis stay as they are.
	Redirect(from, old, to *mir.Block)
	// Commute swaps two sources, if it can; doing it again undoes it.
	Commute(*mir.Instr) bool
}

// isBound reports whether mi reads a physical register that changes, or writes one that is read.
func isBound(mi *mir.Instr, rules Rules, written *live.Set) bool {
	reserved := live.Reserved(mi.Func())
	for i := range mi.Len() {
		switch o := mi.Operand(i); {
		case !o.Reg().IsPhysical() || o.Is(mir.Dead):
		case o.IsDef() || !rules.Ignorable(o) && (written.Touches(o.Reg()) || !reserved.Touches(o.Reg())):
			return true
		}
	}
	return false
}

func isMovable(mi *mir.Instr, rules Rules) bool {
	return mi.IsPure() && mi.Op != op.PHI && mi.Op != op.INLINEASM &&
		(!mi.Is(target.MayLoad) || rules.IsInvariantLoad(mi))
}
