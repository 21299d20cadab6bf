// Package prepare holds AMDGPU's passes over LLVM IR, which run before translation.
package prepare

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// describe gives the AMDGPU intrinsic that in calls, or nil.
func describe(in *ir.Instr) *target.IntrinsicDesc {
	if name := in.IntrinsicName(); strings.HasPrefix(name, "amdgcn.") {
		if id, ok := intrinsic.Lookup("llvm." + name); ok {
			return intrinsic.Desc(id)
		}
	}
	return nil
}

func isPure(call *ir.Instr) bool {
	if desc := describe(call); desc != nil {
		return desc.Flags&(target.MayLoad|target.MayStore|target.SideEffects) == 0
	}
	return translate.IsPure(call)
}

// RemoveUnreachable is the pass unreachableblockelim.
func RemoveUnreachable(f *fn.Func) { iropt.RemoveUnreachable(f.IR) }

// EliminateCommon is the pass early-cse.
func EliminateCommon(f *fn.Func) { iropt.EliminateCommon(f.IR, isPure) }

// LowerSwitches is the pass lowerswitch.
func LowerSwitches(f *fn.Func) { iropt.LowerSwitches(f.IR) }

// divergent finds the values and branches that may differ between lanes.
func divergent(f *mir.Function) map[ir.Value]bool {
	return iropt.Divergent(f.IR, func(v ir.Value) target.Flags {
		in, _ := v.(*ir.Instr)
		switch {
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

// AnnotateUniform is the pass amdgpu-annotate-uniform. It marks what lets a load be scalar: a uniform address, and in
// an entry point global memory that the function cannot have written yet.
func AnnotateUniform(f *fn.Func) {
	var varies map[ir.Value]bool
	for _, in := range f.IR.Instrs() {
		if in.Op != ir.OpLoad {
			continue
		}
		if varies == nil {
			varies = divergent(f.Function)
		}
		if varies[in.Args[0]] {
			continue
		}
		if address, ok := in.Args[0].(*ir.Instr); ok {
			mark(address, "amdgpu.uniform")
		}
		if f.FI.Entry && in.Args[0].Type().AddrSpace == addrspace.Global && !clobbered(in) {
			mark(in, "amdgpu.noclobber")
		}
	}
}

// clobbered reports whether any instruction that can run before a load may write what it reads.
func clobbered(load *ir.Instr) bool {
	preds, seen := load.Block.Func.Preds(), map[*ir.Block]bool{}
	for _, in := range load.Block.Instrs {
		if in == load {
			break
		} else if mayWrite(in, load) {
			return true
		}
	}
	for todo := slices.Clone(preds[load.Block]); len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !seen[b] {
			if slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return mayWrite(in, load) }) {
				return true
			}
			seen[b], todo = true, append(todo, preds[b]...)
		}
	}
	return false
}

func mayWrite(in, load *ir.Instr) bool {
	switch in.Op {
	case ir.OpStore:
		return mayAlias(in.Args[1], in.Args[0].Type(), load)
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		return mayAlias(in.Args[0], in.Args[1].Type(), load)
	case ir.OpLoad:
		return in.Flags.Has(ir.Volatile) && load.Flags.Has(ir.Volatile) || in.Ordering > ir.Monotonic
	case ir.OpCall:
		if desc := describe(in); desc != nil {
			return desc.Flags&target.MayStore != 0 && !strings.Contains(desc.Name, "barrier")
		}
		return !isPure(in)
	}
	return false
}

func mayAlias(pointer ir.Value, t *ir.Type, load *ir.Instr) bool {
	layout := load.Block.Func.Module.Layout
	space := pointer.Type().AddrSpace
	if space == addrspace.Local || space == addrspace.Region || space == addrspace.Private {
		return false
	}
	written, from := layout.Base(pointer)
	if read, at := layout.Base(load.Args[0]); read == written {
		return from < at+int64(layout.StoreSize(load.Ty)) && at < from+int64(layout.StoreSize(t))
	}
	x, _ := ir.Underlying(pointer).(*ir.Param)
	y, _ := ir.Underlying(load.Args[0]).(*ir.Param)
	return x == nil || y == nil || x == y || !x.Attrs.Has("noalias") && !y.Attrs.Has("noalias")
}
