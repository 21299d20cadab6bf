package expand

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/mir"
)

// unheeded lists the attributes of a function that change llc's assembly and that no pass here reads.
var unheeded = []string{
	"amdgpu-max-memory-clause",
	"amdgpu-max-memory-cluster-dwords",
	"amdgpu-prealloc-sgpr-spill-vgprs",
	"amdgpu-promote-alloca-to-vector-max-regs",
	"amdgpu-promote-alloca-to-vector-vgpr-ratio",
	"amdgpu-sched-strategy",
	"fentry-call",
	"function-instrument",
	"instrument-function-entry-inlined",
	"instrument-function-exit-inlined",
	"naked",
	"patchable-function",
	"patchable-function-entry",
	"patchable-function-prefix",
	"split-stack",
	"sspreq",
	"stackrealign",
	"xray-instruction-threshold",
}

// unheededWithStack are those that matter only to a function with objects on its stack.
var unheededWithStack = []string{"safestack", "ssp", "sspstrong", "warn-stack-size"}

// refuseAttributes keeps a test of one of them from passing or failing on code that ignores it.
func refuseAttributes(f *fn.Func) {
	if len(f.IR.Attrs) == 0 {
		return
	}
	names := unheeded
	if len(f.Frame.Objects) > 0 {
		names = slices.Concat(unheeded, unheededWithStack)
	}
	for _, name := range names {
		if f.IR.Attrs.Has(name) {
			mir.Refusef("the attribute %s", name)
		}
	}
}
