// Package combiners holds AMDGPU's three combiner passes: which shared rules each uses, and the target's own.
package combiners

import (
	"context"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/funcinfo"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/legality"
	"github.com/litrun/litrun/backend/internal/combine"
	"github.com/litrun/litrun/backend/internal/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
)

type combiner = combine.Combiner

const s16, s32, s64 = mir.S16, mir.S32, mir.S64

var on, out = combine.On, legalize.Out

func pick[T any](condition bool, a, b T) T { return legalize.Pick(condition, a, b) }

func machine(c *combiner) *isa.Machine { return c.F.Target.(*isa.Machine) }

func mode(c *combiner) funcinfo.Mode { return funcinfo.Of(c.F).Mode }

var preLegalizerRules = sync.OnceValue(func() combine.Table {
	return combine.NewTable(combine.General(), []combine.Row{
		on(clampToShort, op.G_TRUNC),
		on(foldNegation, op.G_FNEG),
		on(combine.ShuffleToBuildVector, op.G_SHUFFLE_VECTOR),
	}, combine.Shapes(), []combine.Row{on(scaleBySelect, op.G_FMUL)})
})

var postLegalizerRules = sync.OnceValue(func() combine.Table {
	return combine.NewTable(combine.General(), []combine.Row{
		on(byteToFloat, op.G_UITOFP, op.G_SITOFP),
		on(shiftedByteToFloat, byteConversions[:]...),
		on(alreadyCanonical, op.G_FCANONICALIZE),
		on(foldNegation, op.G_FNEG),
		on(reciprocalSquareRoot, op.G_INTRINSIC, op.G_FSQRT),
		on(signedBufferLoad, op.G_SEXT_INREG),
		on(narrowScalarProduct, op.G_MUL),
	}, combine.Shapes(), []combine.Row{
		on(scaleBySelect, op.G_FMUL),
		on(legacyMinMax, op.G_SELECT),
		on(halfMedian, op.G_FPTRUNC),
		on(divideBySquareRoot, op.G_FDIV),
		on(combine.ShiftOneHalf, op.G_SHL, op.G_LSHR, op.G_ASHR),
	})
})

var regBankRules = sync.OnceValue(func() combine.Table {
	floatMinMax := []op.Code{op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE}
	return combine.NewTable([]combine.Row{
		on(integerMedian, op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX),
		on(minMaxToClamp, floatMinMax...),
		on(floatMedian, floatMinMax...),
		on(medianToClamp, isa.G_AMDGPU_FMED3),
	}, combine.Identities(), combine.AfterBanks(), combine.Neutrals(), combine.CastChains(), []combine.Row{
		on(maskShiftAmount, op.G_SHL, op.G_LSHR, op.G_ASHR),
	})
})

func run(ctx context.Context, f *mir.Function, rules combine.Table, beforeLegalizer bool) error {
	return combine.Run(ctx, f, combine.Config{
		Rules: rules, Legality: legality.For(f), Costs: costs{f.Target.(*isa.Machine), funcinfo.Of(f).Mode}, BeforeLegalizer: beforeLegalizer,
	})
}

// PreLegalizer is amdgpu-prelegalizer-combiner.
func PreLegalizer(ctx context.Context, f *mir.Function) error {
	return run(ctx, f, preLegalizerRules(), true)
}

// PostLegalizer is amdgpu-postlegalizer-combiner.
func PostLegalizer(ctx context.Context, f *mir.Function) error {
	return run(ctx, f, postLegalizerRules(), false)
}

// RegBank is amdgpu-regbank-combiner.
func RegBank(ctx context.Context, f *mir.Function) error { return run(ctx, f, regBankRules(), false) }
