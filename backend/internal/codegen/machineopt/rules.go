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

// bindings tell which physical registers keep an instruction in its place.
type bindings struct {
	f     *mir.Function
	rules Rules
	// These are worked out when they are first needed, which sets known.
	written, reserved live.Set
	known             bool
}

// isBound reports whether mi reads a physical register that changes, or writes one that is read.
func (b *bindings) isBound(mi *mir.Instr) bool {
	operands := mi.Operands()
	for i := range operands {
		switch o := &operands[i]; {
		case !o.Reg().IsPhysical() || o.Is(mir.Dead):
		case o.IsDef() || !b.rules.Ignorable(o) && !b.isSteady(o.Reg()):
			return true
		}
	}
	return false
}

func (b *bindings) isSteady(r mir.Reg) bool {
	if !b.known {
		b.written, b.reserved, b.known = live.Written(b.f), live.Reserved(b.f), true
	}
	return b.reserved.Touches(r) && !b.written.Touches(r)
}

func isMovable(mi *mir.Instr, rules Rules) bool {
	return mi.IsPure() && mi.Op != op.PHI && mi.Op != op.INLINEASM &&
		(!mi.Is(target.MayLoad) || rules.IsInvariantLoad(mi))
}
