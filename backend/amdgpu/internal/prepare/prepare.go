// Package prepare holds AMDGPU's passes over LLVM IR, which run before translation.
package prepare

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// meaningOf gives what is known of the function that a call names.
func meaningOf(call *ir.Instr) *ir.Meaning {
	callee := call.CalledFunction()
	if callee == nil {
		return new(lookUp(call))
	}
	if !callee.Meaning.Known {
		callee.Meaning = lookUp(call)
	}
	return &callee.Meaning
}

func lookUp(call *ir.Instr) ir.Meaning {
	id := intrinsic.None
	if strings.HasPrefix(call.IntrinsicName(), "amdgcn.") {
		id, _ = intrinsic.Lookup(call.CalledFunction().Name)
	}
	if id == intrinsic.None {
		return ir.Meaning{Known: true, Behaviour: translate.BehaviourOf(call)}
	}
	flags := intrinsic.Desc(id).Flags
	return ir.Meaning{Known: true, Intrinsic: id, Behaviour: ir.Behaviour{
		Reads:      flags&target.MayLoad != 0,
		Writes:     flags&target.MayStore != 0,
		Other:      flags&target.SideEffects != 0,
		Convergent: flags&target.Convergent != 0,
	}}
}

// intrinsicOf gives the AMDGPU intrinsic that in calls, or [intrinsic.None].
func intrinsicOf(in *ir.Instr) target.Intrinsic {
	if in.Call == nil {
		return intrinsic.None
	}
	return meaningOf(in).Intrinsic
}

// effects tells what the function's instructions do to memory.
type effects = iropt.Effects

func effectsOf(f *fn.Func) effects { return effects{Analysis: f.Aliases(), Call: behaviourOf} }

func behaviourOf(call *ir.Instr) ir.Behaviour { return meaningOf(call).Behaviour }

// isBarrier reports whether a call only makes waves wait for each other, or keeps instructions in their order.
func isBarrier(in *ir.Instr) bool {
	switch intrinsicOf(in) {
	case intrinsic.SBarrier, intrinsic.SBarrierSignal, intrinsic.SBarrierSignalIsfirst, intrinsic.SBarrierWait,
		intrinsic.WaveBarrier, intrinsic.SchedBarrier, intrinsic.SchedGroupBarrier:
		return true
	}
	return false
}

// divergent finds the values and branches that may differ between lanes.
func divergent(f *fn.Func) *ir.Table[bool] {
	if fn.MaxWorkItemID(f.Function, 0)+fn.MaxWorkItemID(f.Function, 1)+fn.MaxWorkItemID(f.Function, 2) == 0 {
		return ir.NewTable[bool](f.IR) // a lane is alone in its wave
	}
	return iropt.Divergent(f.IR, iropt.Sources{Varies: isPerLane, Kind: uniformityOf})
}

func isPerLane(p *ir.Param) bool { return !fn.IsKernel(p.Func.CallConv) && !p.Attrs.Has("inreg") }

func uniformityOf(in *ir.Instr) target.Flags {
	switch id := intrinsicOf(in); {
	case in.Op == ir.OpLoad:
		// One address is different memory in each lane.
		if space := in.Args[0].Type().AddrSpace; space != addrspace.Private && space != addrspace.Flat {
			return 0
		}
	case id != intrinsic.None:
		return intrinsic.Desc(id).Flags & (target.NeverUniform | target.AlwaysUniform)
	case in.Op != ir.OpAtomicRMW && in.Op != ir.OpCmpXchg && (in.Op != ir.OpCall || in.IntrinsicName() != ""):
		return 0
	}
	return target.NeverUniform
}

// emptyNode is never changed.
var emptyNode = &ir.MDNode{ID: -1}

func mark(in *ir.Instr, kind string) {
	if in.Metadata.Get(kind) == nil {
		in.Metadata = append(in.Metadata, ir.Attachment{Kind: kind, Node: emptyNode})
	}
}
