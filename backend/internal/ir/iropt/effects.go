package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/alias"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Effects tells what instructions do to memory.
type Effects struct {
	alias.Analysis
	Call func(*ir.Instr) ir.Behaviour
}

// isOrdered reports whether an access keeps its place among others that it does not alias.
func isOrdered(in *ir.Instr) bool { return in.Flags.Has(ir.Volatile) || in.Ordering > ir.Unordered }

// MayWrite reports whether in may change memory, or what a later load sees.
func (e *Effects) MayWrite(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpCall:
		return e.Call(in).Writes
	case ir.OpLoad:
		return isOrdered(in)
	case ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		return true
	}
	return false
}

// MayRead reports whether in may depend on memory.
func (e *Effects) MayRead(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpCall:
		return e.Call(in).Reads
	case ir.OpLoad, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		return true
	}
	return false
}

// An Access is an instruction that reads or writes memory. It remembers where, to be compared with many.
type Access struct {
	*ir.Instr
	place alias.Place
}

// PlaceOf gives what a load, a store or an atomic operation touches.
func (e *Effects) PlaceOf(a *Access) *alias.Place {
	if a.place.Pointer == nil {
		a.place.Location = e.Of(a.Instr)
	}
	return &a.place
}

// Touches reports whether an access may be to a place.
func (e *Effects) Touches(a *Access, at *alias.Place) bool {
	switch {
	case a.Op.In(ir.Accesses):
		return e.Meet(e.PlaceOf(a), at)
	case a.Op == ir.OpCall:
		return !e.Call(a.Instr).ThroughArguments || slices.ContainsFunc(a.CallArgs(), func(arg ir.Value) bool {
			return arg.Type().Scalar().IsPointer() && e.Meet(&alias.Place{Location: alias.Through(a.Instr, arg, 0)}, at)
		})
	}
	return true
}

// IsUnchanging reports whether nothing writes what a load reads.
func (e *Effects) IsUnchanging(load *ir.Instr) bool {
	object := ir.Underlying(load.Args[0])
	g, _ := object.(*ir.Global)
	return load.Metadata.Get("invariant.load") != nil || e.IsConstant(load.Args[0].Type().AddrSpace) ||
		e.IsConstant(object.Type().AddrSpace) || g != nil && g.Constant
}

// Clobbered reports whether a plain load may give something else behind some accesses than before them.
func (e *Effects) Clobbered(load *Access, by []Access) bool {
	if len(by) == 0 || e.IsUnchanging(load.Instr) {
		return false
	}
	for i := range by {
		if a := &by[i]; e.MayWrite(a.Instr) && (a.Ordering > ir.Monotonic || e.Touches(a, e.PlaceOf(load))) {
			return true
		}
	}
	return false
}

// IsRemovable reports whether in matters only through its result.
func (e *Effects) IsRemovable(in *ir.Instr) bool { return in.Op.In(computing) || e.isRemovable(in) }

// computing holds the operations that have no effect, whatever their operands.
var computing = ir.Between(ir.OpAdd, ir.OpPhi) | ir.OpGetElementPtr.Only() |
	ir.Between(ir.OpExtractElement, ir.OpInsertValue)

func (e *Effects) isRemovable(in *ir.Instr) bool {
	if in.Op == ir.OpCall {
		call := e.Call(in)
		return !call.Writes && !call.Other
	}
	return in.Op == ir.OpAlloca || in.Op == ir.OpLoad && !isOrdered(in)
}

// IsMovable reports whether in only computes a value, and the same one wherever it stands.
func (e *Effects) IsMovable(in *ir.Instr) bool {
	if in.Op == ir.OpCall {
		call := e.Call(in)
		return !call.Reads && !call.Writes && !call.Other && !call.Convergent
	}
	return in.Op.In(computing) && in.Op != ir.OpPhi
}
