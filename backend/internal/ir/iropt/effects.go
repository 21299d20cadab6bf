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

// Touches reports whether an instruction that reads or writes memory may do so at a location.
func (e *Effects) Touches(in *ir.Instr, at alias.Location) bool {
	switch in.Op {
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW:
		return e.MayAlias(e.Of(in), at)
	case ir.OpCall:
		return !e.Call(in).ThroughArguments || slices.ContainsFunc(in.CallArgs(), func(arg ir.Value) bool {
			return arg.Type().Scalar().IsPointer() && e.MayAlias(alias.Through(in, arg, 0), at)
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

// Clobbers reports whether a plain load may give something else behind in than before it.
func (e *Effects) Clobbers(in, load *ir.Instr, read alias.Location) bool {
	return e.MayWrite(in) && !e.IsUnchanging(load) && (in.Ordering > ir.Monotonic || e.Touches(in, read))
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
