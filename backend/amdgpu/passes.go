package amdgpu

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/abi"
	"github.com/litrun/litrun/backend/amdgpu/internal/banklegalize"
	"github.com/litrun/litrun/backend/amdgpu/internal/bankselect"
	"github.com/litrun/litrun/backend/amdgpu/internal/codegen"
	"github.com/litrun/litrun/backend/amdgpu/internal/combiners"
	"github.com/litrun/litrun/backend/amdgpu/internal/divergence"
	"github.com/litrun/litrun/backend/amdgpu/internal/fold"
	"github.com/litrun/litrun/backend/amdgpu/internal/funcinfo"
	"github.com/litrun/litrun/backend/amdgpu/internal/gcn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hazard"
	"github.com/litrun/litrun/backend/amdgpu/internal/isel"
	"github.com/litrun/litrun/backend/amdgpu/internal/legality"
	"github.com/litrun/litrun/backend/amdgpu/internal/lower"
	"github.com/litrun/litrun/backend/amdgpu/internal/merge"
	"github.com/litrun/litrun/backend/amdgpu/internal/prepare"
	"github.com/litrun/litrun/backend/amdgpu/internal/sched"
	"github.com/litrun/litrun/backend/amdgpu/internal/sdwa"
	"github.com/litrun/litrun/backend/amdgpu/internal/shrink"
	"github.com/litrun/litrun/backend/amdgpu/internal/waitcnt"
	"github.com/litrun/litrun/backend/internal/localize"
	"github.com/litrun/litrun/backend/internal/machineopt"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
	"github.com/litrun/litrun/backend/internal/regalloc"
)

// passes is the pipeline, in order. -run-pass, the start and stop flags and the docs all read it.
var passes = []pass.Pass{
	// On the IR.
	onIR("unreachableblockelim", prepare.RemoveUnreachable, nil),
	onIR("atomic-expand", prepare.ExpandAtomics, nil),
	onIR("early-cse", prepare.EliminateCommon, optimizing),
	onIR("amdgpu-lower-kernel-arguments", prepare.LowerKernelArguments, nil),
	onIR("load-store-vectorizer", prepare.VectorizeArguments, func(f *mir.Function) bool {
		return optimizing(f) && funcinfo.Of(f).Switches.VectorizeLoads
	}),
	onIR("codegenprepare", prepare.DropZeroOffsets, optimizing),
	onIR("lowerswitch", prepare.LowerSwitches, nil),
	onIR("structurizecfg", prepare.Structurize, nil),
	onIR("amdgpu-annotate-uniform", prepare.AnnotateUniform, nil),
	onIR("si-annotate-control-flow", prepare.AnnotateControlFlow, nil),

	// From IR to legal generic instructions.
	{Name: "irtranslator", Run: abi.Translate},
	{Name: "amdgpu-prelegalizer-combiner", Run: combiners.PreLegalizer},
	{Name: "localizer", Run: localize.Run},
	{Name: "legalizer", Run: legality.Run, Sets: mir.Legalized},
	{Name: "amdgpu-postlegalizer-combiner", Run: combiners.PostLegalizer},

	// Register banks and selection.
	{Name: "amdgpu-global-isel-divergence-lowering", Run: divergence.Lower},
	{Name: "amdgpu-regbankselect", Run: banklegalize.Assign, When: byUniformity, Sets: mir.RegBankSelected},
	{Name: "amdgpu-regbanklegalize", Run: banklegalize.Legalize, When: byUniformity},
	{Name: "regbankselect", Run: bankselect.Run, When: func(f *mir.Function) bool { return !byUniformity(f) }, Sets: mir.RegBankSelected},
	{Name: "amdgpu-regbank-combiner", Run: combiners.RegBank},
	{Name: "instruction-select", Run: isel.Run, Requires: isel.CheckInput, Sets: mir.Selected},

	// From selected instructions to those that are printed.
	{Name: "finalize-isel", Run: gcn.Pass(lower.Finalize)},
	optimization("dead-mi-elimination", codegen.Plain(machineopt.RemoveDead)),
	optimization("early-machinelicm", codegen.WithRules(machineopt.Hoist)),
	optimization("machine-cse", codegen.WithRules(machineopt.EliminateCommon)),
	optimization("machine-sink", codegen.WithRules(machineopt.Sink)),
	optimization("peephole-opt", fold.Peephole),
	optimization("dead-mi-elimination", codegen.Plain(machineopt.RemoveDead)),
	optimization("si-fold-operands", fold.Operands),
	optimization("si-load-store-opt", merge.LoadsAndStores),
	optimization("si-peephole-sdwa", sdwa.Peephole),
	optimization("early-machinelicm", codegen.WithRules(machineopt.Hoist)),
	optimization("machine-cse", codegen.WithRules(machineopt.EliminateCommon)),
	optimization("si-fold-operands", fold.Operands),
	optimization("dead-mi-elimination", codegen.Plain(machineopt.RemoveDead)),
	optimization("si-shrink-instructions", shrink.Instructions),
	optimization("detect-dead-lanes", codegen.Plain(machineopt.MarkDeadLanes)),
	optimization("dead-mi-elimination", codegen.Plain(machineopt.RemoveDead)),
	{Name: "processimpdefs", Run: gcn.Pass(codegen.Plain(machineopt.PropagateUndef))},
	{Name: "unreachable-mbb-elimination", Run: gcn.Pass(codegen.Plain(machineopt.RemoveUnreachable))},
	optimization("si-opt-vgpr-liverange", lower.ShortenElseLives),
	{Name: "phi-node-elimination", Run: gcn.Pass(codegen.EliminatePhis), Sets: mir.NoPhis, Clears: mir.IsSSA},
	{Name: "si-lower-control-flow", Run: gcn.Pass(lower.ControlFlow)},
	{Name: "twoaddressinstruction", Run: gcn.Pass(fold.TwoAddress)},
	{Name: "register-coalescer", Run: gcn.Pass(codegen.Coalesce)},
	{Name: "rename-independent-subregs", Run: gcn.Pass(codegen.Plain(regalloc.RenameIndependent))},
	optimization("rewrite-partial-reg-uses", codegen.Plain(regalloc.NarrowPartial)),
	optimization("machine-scheduler", sched.BeforeAllocation),
	optimization("amdgpu-pre-ra-optimizations", fold.JoinHalves),
	{Name: "si-wqm", Run: gcn.Pass(lower.WholeQuads)},
	optimization("si-optimize-exec-masking-pre-ra", lower.TrimEnd),
	optimization("si-form-memory-clauses", sched.ProtectClauses),
	{Name: "greedy", Run: gcn.Pass(codegen.Allocate), Sets: mir.NoVRegs},
	optimization("machine-cp", codegen.WithRules(machineopt.PropagateCopies)),
	{Name: "si-optimize-exec-masking", Run: gcn.Pass(lower.ExecMasking)},
	{Name: "prologepilog", Run: gcn.Pass(lower.Frame)},
	{Name: "branch-folder", Run: gcn.Pass(lower.FoldBranches)},
	optimization("machine-cp", codegen.WithRules(machineopt.PropagateCopies)),
	{Name: "postrapseudos", Run: gcn.Pass(lower.Pseudos)},
	optimization("si-shrink-instructions", shrink.Instructions),
	optimization("si-post-ra-bundler", sched.Bundle),
	optimization("postmisched", sched.AfterAllocation),
	{Name: "si-late-branch-lowering", Run: gcn.Pass(lower.LateBranches)},
	optimization("gcn-create-vopd", hazard.Pair),
	{Name: "si-memory-legalizer", Run: gcn.Pass(waitcnt.Legalize)},
	{Name: "si-insert-waitcnts", Run: gcn.Pass(waitcnt.Insert)},
	optimization("si-insert-hard-clauses", hazard.InsertClauses),
	optimization("si-pre-emit-peephole", lower.LastPeephole),
	{Name: "post-RA-hazard-rec", Run: gcn.Pass(hazard.Resolve)},
	{Name: "amdgpu-wait-sgpr-hazards", Run: gcn.Pass(hazard.WaitForSGPRs)},
	optimization("amdgpu-insert-delay-alu", hazard.InsertDelays),
}

func byUniformity(f *mir.Function) bool { return funcinfo.Of(f).Switches.NewRegBankSelect }

func optimizing(f *mir.Function) bool { return f.Options.OptLevel > 0 }

func onIR(name string, run func(*mir.Function), when func(*mir.Function) bool) pass.Pass {
	return pass.Pass{Name: name, Run: prepare.Pass(run), When: when, OnIR: true}
}

// optimization is the row of a pass after selection that -O0 leaves out.
func optimization(name string, run func(*gcn.Func)) pass.Pass {
	return pass.Pass{Name: name, Run: gcn.Pass(run), When: optimizing}
}
