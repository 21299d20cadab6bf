package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/amdgpu/internal/prepare/fatpointer"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/irlower"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
)

// The passes whose mechanisms know no target, with what they need to be told about this one.

// RemoveUnreachable is the pass unreachableblockelim.
func RemoveUnreachable(f *fn.Func) { iropt.RemoveUnreachable(f.IR) }

// LowerIntrinsics is the pass pre-isel-intrinsic-lowering.
func LowerIntrinsics(f *fn.Func) {
	irlower.MemoryLoops(f.IR, irlower.Memory{
		MostInline: f.FI.Switches.MaxInlineMemory, Always: fatpointer.Touches, Overlap: addrspace.Overlap,
		Unroll: int(f.FI.Switches.MemcpyUnroll),
	})
	f.IR.Rewrite(ir.Calls, irlower.Intrinsics)
}

// ExpandWideDivisions is the pass expand-large-div-rem.
func ExpandWideDivisions(f *fn.Func) { irlower.WideDivisions(f.IR) }

// ExpandWideConversions is the pass expand-fp.
func ExpandWideConversions(f *fn.Func) {
	f.IR.Rewrite(ir.Between(ir.OpFPToUI, ir.OpSIToFP), irlower.WideConversions)
}

// ExpandVariadics is the pass expand-variadics.
func ExpandVariadics(f *fn.Func) { irlower.Variadics(f.IR) }

// ExpandBFloat is the pass expand-bfloat, which llc lacks.
func ExpandBFloat(f *fn.Func) {
	if f.Module.NamesBFloat() {
		f.IR.Rewrite(ir.AnyOpcode, irlower.BFloat)
	}
}

// EliminateCommon is the pass early-cse.
func EliminateCommon(f *fn.Func) { iropt.EliminateCommon(f.IR, effectsOf(f)) }

// SplitOffsets is the pass separate-const-offset-from-gep.
func SplitOffsets(f *fn.Func) {
	iropt.SplitOffsets(f.IR, func(access *ir.Type, space int, offset int64) bool {
		// A flat access folds an offset only if it is known to stay in bounds, which splitting would forget.
		return space != addrspace.Flat && fn.FoldsOffset(f.M, f.Module.Layout.StoreSize(access), space, offset)
	})
}

// ReuseAddresses is the pass nary-reassociate.
func ReuseAddresses(f *fn.Func) { iropt.ReuseAddresses(f.IR) }

// AddPreheaders is the pass loop-simplify.
func AddPreheaders(f *fn.Func) { iropt.AddPreheaders(f.IR) }

// Hoist is the pass licm.
func Hoist(f *fn.Func) { iropt.Hoist(f.IR, effectsOf(f)) }

// Simplify is the pass codegenprepare. Beside the control flow it simplifies offsets of zero, which become casts.
func Simplify(f *fn.Func) {
	if f.FI.Switches.BypassSlowDivision && !f.IR.Attrs.Has("optsize") && !f.IR.Attrs.Has("minsize") {
		iropt.BypassWideDivisions(f.IR)
	}
	iropt.SimplifyCFG(f.IR)
	addsNothing := func(gep *ir.Instr) bool { return f.Module.Fold(gep) == gep.Args[0] }
	for _, in := range f.IR.Select(ir.OpGetElementPtr.Only(), addsNothing) {
		base := in.Args[:1]
		*in = ir.Instr{Ty: in.Ty, Block: in.Block, Local: ir.Local{Name: f.IR.FreshName(in.Name)}}
		in.Become(ir.OpBitCast, base)
	}
}

// LowerSwitches is the pass lowerswitch.
func LowerSwitches(f *fn.Func) { iropt.LowerSwitches(f.IR) }

// Sink is the pass sink.
func Sink(f *fn.Func) { iropt.Sink(f.IR, effectsOf(f)) }

// CloseLoops is the pass lcssa.
func CloseLoops(f *fn.Func) { iropt.CloseLoops(f.IR) }

// ReduceStrength is the pass loop-reduce.
func ReduceStrength(f *fn.Func) { iropt.ReduceStrength(f.IR, effectsOf(f)) }

// PromoteAllocas is the pass amdgpu-promote-alloca, which keeps small arrays in a quarter of the vector registers.
func PromoteAllocas(f *fn.Func) {
	const share, mostForCallee, mostForOne = 4, 32, 16
	if !f.IR.MayHave(ir.OpAlloca.Only()) {
		return
	}
	_, vgprs := f.MaxRegisters()
	if !f.FI.Entry && !f.IR.Attrs.Has("alwaysinline") {
		vgprs = min(vgprs, mostForCallee)
	}
	if f.M.Has(subtarget.PromoteAlloca) {
		iropt.PromoteArrays(f.IR, 32*vgprs/share, 32*mostForOne)
	}
}
