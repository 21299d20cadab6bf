// Package combiner holds AMDGPU's three combiner passes: which shared rules each uses, and the target's own.
package combiner

import (
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/legalizer"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/gisel/combine"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

type combiner = combine.Combiner

const s16, s32, s64 = mir.S16, mir.S32, mir.S64

var on, out = combine.On, legalize.Out

func pick[T any](condition bool, a, b T) T { return legalize.Pick(condition, a, b) }

func machine(c *combiner) *isa.Machine { return c.F.Target.(*isa.Machine) }

func mode(c *combiner) fn.Mode { return fn.InfoOf(c.F).Mode }

var preLegalizerRules = sync.OnceValue(func() *combine.Table {
	return combine.NewTable(combine.General(), []combine.Row{
		on(clampToShort, op.G_TRUNC),
		on(foldNegation, op.G_FNEG),
		on(combine.ShuffleToBuildVector, op.G_SHUFFLE_VECTOR),
	}, combine.Shapes(), []combine.Row{on(scaleBySelect, op.G_FMUL)})
})

var postLegalizerRules = sync.OnceValue(func() *combine.Table {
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
		on(narrowShiftAmount, op.G_SHL, op.G_LSHR, op.G_ASHR),
		on(combine.ShiftOneHalf, op.G_SHL, op.G_LSHR, op.G_ASHR),
	})
})

var regBankRules = sync.OnceValue(func() *combine.Table {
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

func run(f *fn.Func, rules *combine.Table, beforeLegalizer bool) {
	prices := mir.Kept[costs](f.Function)
	*prices = costs{f.M, f.FI.Mode}
	mir.StopOn(combine.Run(f.Context, f.Function, combine.Config{
		Rules:           rules,
		Legality:        legalizer.For(f.Function),
		Costs:           prices,
		BeforeLegalizer: beforeLegalizer,
	}))
}

// PreLegalizer is amdgpu-prelegalizer-combiner.
func PreLegalizer(f *fn.Func) { run(f, preLegalizerRules(), true) }

// PostLegalizer is amdgpu-postlegalizer-combiner.
func PostLegalizer(f *fn.Func) { run(f, postLegalizerRules(), false) }

// RegBank is amdgpu-regbank-combiner.
func RegBank(f *fn.Func) { run(f, regBankRules(), false) }
