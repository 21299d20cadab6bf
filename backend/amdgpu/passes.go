package amdgpu

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/abi"
	"github.com/litrun/litrun/backend/amdgpu/internal/abi/frame"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/combiner"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/divergence"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/isel"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/legalizer"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/byinput"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/byuniformity"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/alloc"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/execmask"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/expand"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/hazard"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/layout"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/memorymodel"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/moderegister"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/sched"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/waitcnt"
	"github.com/litrun/litrun/backend/amdgpu/internal/opt"
	"github.com/litrun/litrun/backend/amdgpu/internal/opt/dpp"
	"github.com/litrun/litrun/backend/amdgpu/internal/opt/fold"
	"github.com/litrun/litrun/backend/amdgpu/internal/opt/merge"
	"github.com/litrun/litrun/backend/amdgpu/internal/opt/sdwa"
	"github.com/litrun/litrun/backend/amdgpu/internal/opt/shrink"
	"github.com/litrun/litrun/backend/amdgpu/internal/prepare"
	"github.com/litrun/litrun/backend/amdgpu/internal/prepare/fatpointer"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
)

// passes is the pipeline, in order. -run-pass, the start and stop flags and the docs all read it.
var passes = []pass.Pass{
	// On the IR.
	onIR("auto-upgrade", prepare.Upgrade, nil),
	onIR("unreachableblockelim", prepare.RemoveUnreachable, nil),
	onIR("pre-isel-intrinsic-lowering", prepare.LowerIntrinsics, nil),
	onIR("expand-large-div-rem", prepare.ExpandWideDivisions, nil),
	onIR("expand-fp", prepare.ExpandWideConversions, nil),
	onIR("expand-variadics", prepare.ExpandVariadics, nil),
	onIR("amdgpu-atomic-optimizer", prepare.CombineAtomics, combiningAtomics),
	onIR("atomic-expand", prepare.ExpandAtomics, nil),
	onIR("expand-bfloat", prepare.ExpandBFloat, nil),
	onIR("amdgpu-promote-alloca", prepare.PromoteAllocas, optimizing),
	onIR("fold-intrinsics", prepare.FoldIntrinsics, optimizing),
	onIR("separate-const-offset-from-gep", prepare.SplitOffsets, optimizingFully),
	onIR("early-cse", prepare.EliminateCommon, optimizingFully),
	onIR("nary-reassociate", prepare.ReuseAddresses, optimizingFully),
	onIR("amdgpu-codegenprepare", prepare.OptimizeArithmetic, optimizing),
	onIR("loop-simplify", prepare.AddPreheaders, optimizing),
	onIR("licm", prepare.Hoist, optimizingFully),
	onIR("loop-reduce", prepare.ReduceStrength, optimizing),
	onIR("early-cse", prepare.EliminateCommon, optimizing),
	onIR("amdgpu-lower-kernel-arguments", prepare.LowerKernelArguments, nil),
	onIR("amdgpu-lower-buffer-fat-pointers", fatpointer.Lower, nil),
	onIR("codegenprepare", prepare.Simplify, optimizing),
	onIR("load-store-vectorizer", prepare.Vectorize, vectorizing),
	onIR("lowerswitch", prepare.LowerSwitches, nil),
	onIR("sink", prepare.Sink, optimizing),
	onIR("amdgpu-late-codegenprepare", prepare.Late, optimizing),
	{
		Name: "structurizecfg", Run: on(prepare.Structurize), OnIR: true,
		Includes: []string{"amdgpu-unify-divergent-exit-nodes", "fix-irreducible", "unify-loop-exits"},
	},
	onIR("amdgpu-annotate-uniform", prepare.AnnotateUniform, notOptNone),
	onIR("si-annotate-control-flow", prepare.AnnotateControlFlow, nil),
	onIR("lcssa", prepare.CloseLoops, byInput),
	onIR("amdgpu-perf-hint", prepare.WeighAccesses, optimizingFully),

	// From IR to legal generic instructions.
	{Name: "irtranslator", Run: on(abi.Translate)},
	{Name: "amdgpu-prelegalizer-combiner", Run: on(combiner.PreLegalizer)},
	{Name: "localizer", Run: on(legalizer.Localize)},
	{Name: "legalizer", Run: on(legalizer.Run), Sets: mir.Legalized},
	{Name: "amdgpu-postlegalizer-combiner", Run: on(combiner.PostLegalizer)},

	// Register banks and selection.
	{Name: "amdgpu-global-isel-divergence-lowering", Run: on(divergence.Lower)},
	{Name: "amdgpu-regbankselect", Run: on(byuniformity.Assign), When: byUniformity, Sets: mir.RegBankSelected},
	{Name: "amdgpu-avoid-round-trips", Run: on(byuniformity.AvoidRoundTrips), When: byUniformity},
	{Name: "amdgpu-regbanklegalize", Run: on(byuniformity.Legalize), When: byUniformity},
	{Name: "regbankselect", Run: on(byinput.Run), When: byInput, Sets: mir.RegBankSelected},
	{Name: "amdgpu-regbank-combiner", Run: on(combiner.RegBank)},
	{Name: "instruction-select", Run: on(selectInstructions), Requires: isel.CheckInput, Sets: mir.Selected},

	// From selected instructions to those that are printed.
	{Name: "finalize-isel", Run: on(expand.Finalize)},
	{Name: "reg-usage-propagation", Run: on(frame.NarrowClobbers)},
	optimization("early-tailduplication", opt.BypassJumps),
	optimization("dead-mi-elimination", opt.RemoveDead),
	optimization("early-machinelicm", opt.Hoist),
	optimization("machine-cse", opt.EliminateCommon),
	optimization("machine-sink", opt.Sink),
	optimization("peephole-opt", fold.Peephole),
	optimization("dead-mi-elimination", opt.RemoveDead),
	optimization("si-fold-operands", fold.Operands),
	optimization("gcn-dpp-combine", dpp.Combine),
	optimization("si-load-store-opt", merge.LoadsAndStores),
	optimization("si-peephole-sdwa", sdwa.Peephole),
	optimization("early-machinelicm", opt.Hoist),
	optimization("machine-cse", opt.EliminateCommon),
	optimization("si-fold-operands", fold.Operands),
	optimization("dead-mi-elimination", opt.RemoveDead),
	optimization("si-shrink-instructions", shrink.Instructions),
	{Name: "detect-dead-lanes", Run: on(opt.MarkDeadLanes), When: aboveO0},
	optimization("dead-mi-elimination", opt.RemoveDead),
	{Name: "processimpdefs", Run: on(alloc.PropagateUndef), When: aboveO0},
	{Name: "unreachable-mbb-elimination", Run: on(alloc.RemoveUnreachable)},
	optimization("si-opt-vgpr-liverange", opt.ShortenElseLives),
	{Name: "phi-node-elimination", Run: on(alloc.EliminatePhis), Sets: mir.NoPhis, Clears: mir.IsSSA},
	{Name: "si-lower-control-flow", Run: on(execmask.ControlFlow)},
	{Name: "twoaddressinstruction", Run: on(alloc.TwoAddress), Clears: mir.IsSSA},
	{Name: "register-coalescer", Run: on(alloc.Coalesce), When: aboveO0},
	{Name: "rename-independent-subregs", Run: on(alloc.RenameIndependent), When: aboveO0},
	{Name: "rewrite-partial-reg-uses", Run: on(alloc.NarrowPartial), When: aboveO0},
	optimization("machine-scheduler", sched.BeforeAllocation),
	optimization("amdgpu-pre-ra-optimizations", fold.JoinHalves),
	{Name: "si-wqm", Run: on(execmask.WholeQuads)},
	optimization("si-optimize-exec-masking-pre-ra", execmask.OptimizeEarly),
	optimization("si-form-memory-clauses", sched.ProtectClauses),
	{Name: "si-pre-allocate-wwm-regs", Run: on(alloc.AllocateWholeWave)},
	{Name: "greedy", Run: on(alloc.Allocate), When: aboveO0, Sets: mir.NoVRegs},
	{Name: "regallocfast", Run: on(alloc.AllocateFast), When: atO0, Sets: mir.NoVRegs},
	optimization("machine-cp", opt.PropagateCopies),
	optimization("si-optimize-exec-masking", execmask.Optimize),
	{Name: "prologepilog", Run: on(frame.Lower)},
	optimization("machine-latecleanup", opt.RemoveRepeats),
	optimization("branch-folder", layout.FoldBranches),
	optimization("machine-cp", opt.PropagateCopies),
	{Name: "postrapseudos", Run: on(expand.Pseudos)},
	optimization("si-shrink-instructions", shrink.Instructions),
	optimization("si-post-ra-bundler", sched.Bundle),
	optimization("postmisched", sched.AfterAllocation),
	optimization("block-placement", layout.PlaceBlocks),
	{Name: "unpack-mi-bundles", Run: on(layout.Unbundle)},
	optimization("gcn-create-vopd", sched.Pair),
	{Name: "si-memory-legalizer", Run: on(memorymodel.Run)},
	{Name: "si-insert-waitcnts", Run: on(waitcnt.Insert)},
	{Name: "si-mode-register", Run: on(moderegister.Run)},
	optimization("si-insert-hard-clauses", sched.InsertClauses),
	{Name: "lower-chain-calls", Run: on(expand.ChainCalls)},
	{Name: "si-late-branch-lowering", Run: on(layout.LateBranches)},
	{Name: "si-pre-emit-peephole", Run: on(layout.LastPeephole), When: aboveO0},
	{Name: "post-RA-hazard-rec", Run: on(hazard.Resolve)},
	{Name: "amdgpu-wait-sgpr-hazards", Run: on(hazard.WaitForSGPRs)},
	optimization("amdgpu-insert-delay-alu", hazard.InsertDelays),
	{Name: "expand-half-accesses", Run: on(expand.HalfAccesses)},
	{Name: "branch-relaxation", Run: on(layout.RelaxBranches)},
	{Name: "reg-usage-collector", Run: on(frame.RecordClobbers), Brief: true},

	{Name: "print<gisel-value-tracking>", Report: reportKnownBits, When: onRequest},
}

func selectInstructions(f *fn.Func) {
	isel.Run(f)
	expand.NameStackRegisters(f)
}

func onRequest(*mir.Function) bool { return false }

func reportKnownBits(f *mir.Function) string { return fn.NewKnownBits(f).Report(f) }

func byUniformity(f *mir.Function) bool { return fn.InfoOf(f).Switches.NewRegBankSelect }

func byInput(f *mir.Function) bool { return !byUniformity(f) }

func vectorizing(f *mir.Function) bool {
	return optimizing(f) && fn.InfoOf(f).Switches.VectorizeLoads && !f.IR.Attrs.Has("noimplicitfloat")
}

func aboveO0(f *mir.Function) bool { return f.Options.OptLevel > 0 }

func optimizing(f *mir.Function) bool { return f.Optimizes() }

func notOptNone(f *mir.Function) bool { return !f.IR.Attrs.Has("optnone") }

func atO0(f *mir.Function) bool { return !aboveO0(f) }

func optimizingFully(f *mir.Function) bool { return optimizing(f) && f.Options.OptLevel > 1 }

func combiningAtomics(f *mir.Function) bool {
	return optimizing(f) && fn.InfoOf(f).Switches.AtomicStrategy != "None"
}

// on makes a row's Run of a pass. Every pass has this one signature.
func on(run func(*fn.Func)) func(*mir.Function) {
	return func(f *mir.Function) { run(fn.Of(f)) }
}

func onIR(name string, run func(*fn.Func), when func(*mir.Function) bool) pass.Pass {
	return pass.Pass{Name: name, Run: on(run), When: when, OnIR: true}
}

// optimization is the row of a pass after selection that -O0 and the attribute optnone leave out.
func optimization(name string, run func(*fn.Func)) pass.Pass {
	return pass.Pass{Name: name, Run: on(run), When: optimizing}
}
