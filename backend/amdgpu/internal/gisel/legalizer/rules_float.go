package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// floatRules covers floating-point arithmetic and conversions.
func (g gcn) floatRules(code op.Code) rules {
	scalars := rules{}.Scalarize(0).ClampScalar(0, g.narrowest(), s64)
	switch code {
	case op.G_FADD, op.G_FMUL, op.G_FMA, op.G_FCANONICALIZE, op.G_STRICT_FADD, op.G_STRICT_FMUL, op.G_STRICT_FMA:
		return rules{}.LegalFor(g.withPacked(s32, s64)...).
			ThenIf(g.Has(subtarget.PackedFp32Ops), rules{}.LegalFor(v2s32).ExactLanes(0, s32, 2)).
			Then(g.ifPacked(rules{}.ExactLanes(0, s16, 2))).Then(scalars)
	case op.G_FSUB, op.G_STRICT_FSUB:
		return rules{}.LegalFor(g.with16(s32)...).LowerIf(is(0, s64, s16, v2s16)).Scalarize(0).ClampScalar(0, s32, s64)
	case op.G_FNEG, op.G_FABS:
		return rules{}.LegalFor(s32, s64, s16, v2s16).ExactLanes(0, s16, 2).Scalarize(0).ClampScalar(0, s16, s64)
	case op.G_FMAD:
		return rules{}.ThenIf(g.Has(subtarget.MadMacF32Insts), rules{}.CustomFor(multiplyAdd, s32)).
			ThenIf(g.Has(subtarget.MadF16), rules{}.CustomFor(multiplyAdd, s16)).Scalarize(0).Lower()
	case op.G_FDIV:
		return rules{}.CustomFor(g.floatDivide, g.with16(s32, s64)...).Then(scalars)
	case op.G_FREM:
		return rules{}.CustomFor(remainder, g.with16(s32, s64)...).MinScalar(0, g.narrowest()).Scalarize(0)
	case op.G_FSQRT:
		return rules{}.ThenIf(g.has16(), rules{}.LegalFor(s16)).CustomFor(squareRoot, s16, s32, s64).Scalarize(0)
	case op.G_FSIN, op.G_FCOS:
		return rules{}.CustomFor(g.sinCos, g.with16(s32, s64)...).Then(scalars)

	case op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM:
		return rules{}.CustomFor(minMaxNum, g.withPacked(s32, s64)...).Then(g.minMaxShapes())
	case op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE:
		return rules{}.LegalFor(g.withPacked(s32, s64)...).Then(g.minMaxShapes())
	case op.G_FMINIMUM, op.G_FMAXIMUM:
		if g.Has(subtarget.IEEEMinimumMaximumInsts) {
			return rules{}.LegalFor(s32, s64, s16, v2s16).MaxLanes(0, s16, 2).Scalarize(0)
		}
		return rules{}.Lower()
	case op.G_FCOPYSIGN:
		return rules{}.Lower()

	case op.G_FFLOOR:
		return rules{}.ThenIf(g.Has(subtarget.FractBug), rules{}.CustomFor(floor64, s64)).
			LegalFor(g.with16(s32, s64)...).Then(scalars)
	case op.G_INTRINSIC_TRUNC, op.G_FCEIL, op.G_INTRINSIC_ROUNDEVEN:
		return rules{}.ThenIf(g.Gen == subtarget.GFX6, rules{}.CustomFor(round64, s64)).LegalFor(g.with16(s32, s64)...).
			ClampScalar(0, g.narrowest(), s64).Scalarize(0)
	case op.G_INTRINSIC_ROUND, op.G_FRINT, op.G_FNEARBYINT:
		return rules{}.Scalarize(0).Lower()
	case op.G_LROUND, op.G_LLROUND, op.G_INTRINSIC_LRINT, op.G_INTRINSIC_LLRINT:
		return rules{}.ClampScalar(0, s16, s64).Scalarize(0).Lower()
	case op.G_INTRINSIC_FPTRUNC_ROUND:
		return rules{}.LegalFor(s16, s32).Scalarize(0).Lower()

	case op.G_FLDEXP, op.G_STRICT_FLDEXP:
		return rules{}.LegalIf(pairs(pair{s32, s32}, pair{s64, s32})).
			ThenIf(g.has16(), rules{}.LegalIf(pairs(pair{s16, s16})).Scalarize(0).
				If(all(is(0, s16), legalize.WiderThan(1, 16)), narrow, 1, to(s16))).
			ThenIf(!g.has16(), rules{}.Scalarize(0).ClampScalar(0, s32, s64)).ClampScalar(1, s32, s32).Lower()
	case op.G_FFREXP:
		return rules{}.CustomIf(pairs(pair{s32, s32}, pair{s64, s32}), g.fractionAndExponent).
			ThenIf(g.has16(), rules{}.CustomIf(pairs(pair{s16, s16}, pair{s16, s32}), g.fractionAndExponent).
				Scalarize(0).Lower()).
			Scalarize(0).MinScalar(0, s32).ClampScalar(1, s32, s32).Lower()
	case op.G_FEXP, op.G_FEXP10:
		return rules{}.CustomFor(g.exp, s16, s32).ClampScalar(0, g.narrowest(), s32).Scalarize(0)
	case op.G_FPOW:
		return rules{}.CustomFor(pow, g.with16(s32)...).ClampScalar(0, g.narrowest(), s32).Scalarize(0)
	case op.G_FPOWI:
		return rules{}.ClampScalar(0, g.narrowest(), s32).Lower()
	case op.G_FLOG2, op.G_FEXP2:
		return rules{}.ThenIf(g.has16(), rules{}.LegalFor(s16)).CustomFor(base2, s16, s32).Scalarize(0).Lower()
	case op.G_FLOG, op.G_FLOG10:
		return rules{}.CustomFor(g.log, s16, s32).ClampScalar(0, g.narrowest(), s32).Scalarize(0)

	case op.G_FCMP:
		return rules{}.LegalIf(anyOf(types(s1), g.with16(s32, s64))).
			ThenIf(g.Has(subtarget.SALUFloat), rules{}.LegalIf(pairs(pair{s32, s32}, pair{s32, s16}))).
			WidenToPow2(1, 0).ClampScalar(1, s32, s64).Scalarize(0)
	case op.G_IS_FPCLASS:
		return rules{}.LegalIf(anyOf(types(s1), g.with16(s32, s64))).
			ThenIf(!g.has16(), rules{}.LowerIf(pairs(pair{s1, s16}))).WidenToPow2(1, 0).Scalarize(0).Lower()

	case op.G_FPTRUNC:
		return rules{}.LegalIf(pairs(pair{s32, s64}, pair{s16, s32})).
			ThenIf(g.Has(subtarget.CvtPkF16F32Inst), rules{}.LegalIf(pairs(pair{v2s16, v2s32})).MaxLanes(0, s16, 2)).
			Scalarize(0).Lower()
	case op.G_FPEXT:
		return rules{}.LegalIf(pairs(pair{s64, s32}, pair{s32, s16})).If(pairs(pair{s64, s16}), narrow, 0, to(s32)).
			Scalarize(0)
	case op.G_SITOFP, op.G_UITOFP:
		return rules{}.LegalIf(pairs(pair{s32, s32}, pair{s64, s32}, pair{s16, s32})).LowerIf(is(1, s1)).
			CustomIf(pairs(pair{s32, s64}, pair{s64, s64}), int64ToFloat).
			ThenIf(g.has16(), rules{}.LegalIf(pairs(pair{s16, s16}))).
			ClampScalar(1, s32, s64).MinScalar(0, s32).Scalarize(0).WidenToPow2(1, 0)
	case op.G_FPTOSI, op.G_FPTOUI:
		return rules{}.LegalIf(pairs(pair{s32, s32}, pair{s32, s64}, pair{s32, s16})).
			CustomIf(pairs(pair{s64, s32}, pair{s64, s64}), floatToInt64).If(pairs(pair{s64, s16}), narrow, 0, to(s32)).
			Then(pick(g.has16(), rules{}.LegalIf(pairs(pair{s16, s16})), rules{}.MinScalar(1, s32))).
			MinScalar(0, s32).WidenToPow2(0, 32).Scalarize(0).Lower()
	}
	return nil
}

func (g gcn) minMaxShapes() rules {
	return g.ifPacked(padOdd(0).MaxLanes(0, s16, 2)).ClampScalar(0, g.narrowest(), s64).Scalarize(0)
}
