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

// intrinsicOf gives the AMDGPU intrinsic that in calls, or [intrinsic.None].
func intrinsicOf(in *ir.Instr) target.Intrinsic {
	if name := in.IntrinsicName(); strings.HasPrefix(name, "amdgcn.") {
		id, _ := intrinsic.Lookup(in.CalledFunction().Name)
		return id
	}
	return intrinsic.None
}

// describe gives the description of the AMDGPU intrinsic that in calls, or nil.
func describe(in *ir.Instr) *target.IntrinsicDesc {
	if id := intrinsicOf(in); id != intrinsic.None {
		return intrinsic.Desc(id)
	}
	return nil
}

// effects tells what the function's instructions do to memory.
type effects = iropt.Effects

func effectsOf(f *fn.Func) effects { return effects{Analysis: f.Aliases(), Call: behaviourOf} }

func behaviourOf(call *ir.Instr) iropt.Behaviour {
	desc := describe(call)
	if desc == nil {
		return translate.BehaviourOf(call)
	}
	return iropt.Behaviour{
		Reads:      desc.Flags&target.MayLoad != 0,
		Writes:     desc.Flags&target.MayStore != 0,
		Other:      desc.Flags&target.SideEffects != 0,
		Convergent: desc.Flags&target.Convergent != 0,
	}
}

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
	alone := fn.MaxWorkItemID(f.Function, 0)+fn.MaxWorkItemID(f.Function, 1)+fn.MaxWorkItemID(f.Function, 2) == 0
	return iropt.Divergent(f.IR, func(v ir.Value) target.Flags {
		in, _ := v.(*ir.Instr)
		switch {
		case alone: // in its wave
			return 0
		case in == nil:
			if v.(*ir.Param).Attrs.Has("inreg") || fn.IsKernel(f.IR.CallConv) {
				return 0
			}
		case in.Op == ir.OpLoad:
			// One address is different memory in each lane.
			if space := in.Args[0].Type().AddrSpace; space != addrspace.Private && space != addrspace.Flat {
				return 0
			}
		case describe(in) != nil:
			return describe(in).Flags & (target.NeverUniform | target.AlwaysUniform)
		case in.Op != ir.OpAtomicRMW && in.Op != ir.OpCmpXchg && (in.Op != ir.OpCall || in.IntrinsicName() != ""):
			return 0
		}
		return target.NeverUniform
	})
}

func mark(in *ir.Instr, kind string) {
	if in.Metadata.Get(kind) == nil {
		in.Metadata = append(in.Metadata, ir.Attachment{Kind: kind, Node: &ir.MDNode{ID: -1}})
	}
}
