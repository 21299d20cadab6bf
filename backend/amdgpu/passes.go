package amdgpu

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/banklegalize"
	"github.com/litrun/litrun/backend/amdgpu/internal/bankselect"
	"github.com/litrun/litrun/backend/amdgpu/internal/divergence"
	"github.com/litrun/litrun/backend/amdgpu/internal/funcinfo"
	"github.com/litrun/litrun/backend/amdgpu/internal/isel"
	"github.com/litrun/litrun/backend/amdgpu/internal/legality"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
)

// passes is the pipeline, in order. -run-pass, the start and stop flags and the docs all read it.
var passes = []pass.Pass{
	// From IR to legal generic instructions.
	{Name: "legalizer", Run: legality.Run, Sets: mir.Legalized},

	// Register banks and selection.
	{Name: "amdgpu-global-isel-divergence-lowering", Run: divergence.Lower},
	{Name: "amdgpu-regbankselect", Run: banklegalize.Assign, When: byUniformity, Sets: mir.RegBankSelected},
	{Name: "amdgpu-regbanklegalize", Run: banklegalize.Legalize, When: byUniformity},
	{Name: "regbankselect", Run: bankselect.Run, When: func(f *mir.Function) bool { return !byUniformity(f) }, Sets: mir.RegBankSelected},
	{Name: "instruction-select", Run: isel.Run, Requires: isel.CheckInput, Sets: mir.Selected},

	// From selected instructions to those that are printed.
}

func byUniformity(f *mir.Function) bool { return funcinfo.Of(f).Switches.NewRegBankSelect }
