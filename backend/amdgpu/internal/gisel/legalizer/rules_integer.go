package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// integerRules covers integer and pointer arithmetic.
func (g gcn) integerRules(code op.Code) rules {
	switch code {
	case op.G_ADD, op.G_SUB:
		return rules{}.LegalFor(g.withPacked(s32)...).ThenIf(g.Has(subtarget.ScalarAddSub64), rules{}.LegalFor(s64)).
			Then(g.lanesOfPairs()).ThenIf(g.has16(), rules{}.MinScalar(0, s16)).WidenToMultiple(0, 32).
			ClampScalar(0, g.narrowest(), s32)
	case op.G_MUL:
		rs := rules{}.LegalFor(g.withPacked(s32)...).ThenIf(g.Has(subtarget.ScalarSMulU64), rules{}.LegalFor(s64)).
			Then(g.lanesOfPairs()).MinScalar(0, g.narrowest()).WidenToMultiple(0, 32)
		if g.Has(subtarget.Mad64x32) {
			return rs.Custom(g.multiply)
		}
		return rs.MaxScalar(0, s32)
	case op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM, op.G_SDIVREM, op.G_UDIVREM:
		return rules{}.CustomFor(divide, s32, s64).ClampScalar(0, s32, s64).WidenToPow2(0, 32).Scalarize(0)
	case op.G_UMULH, op.G_SMULH:
		return rules{}.LegalFor(s32).MaxScalar(0, s32).
			Then(g.ifPacked(rules{}.MaxLanes(0, s8, 2).LowerIf(is(0, mir.Vector(2, s8))))).Scalarize(0).Lower()
	case op.G_UMULO, op.G_SMULO:
		return rules{}.Scalarize(0).MinScalar(0, s32).Lower()
	case op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_SADDE, op.G_USUBE, op.G_SSUBE:
		return rules{}.LegalIf(pairs(pair{s32, s1}, pair{s32, s32})).ClampScalar(0, s32, s32).Scalarize(0)
	case op.G_SADDO, op.G_SSUBO:
		return rules{}.Lower()

	case op.G_UADDSAT, op.G_USUBSAT, op.G_SADDSAT, op.G_SSUBSAT:
		switch unsigned := code == op.G_UADDSAT || code == op.G_USUBSAT; {
		case g.packed() && g.Has(subtarget.AddNoCarryInsts):
			return rules{}.LegalFor(s32, s16, v2s16).MinElem(0, s16).Then(g.lanesOfPairs()).WidenToPow2(0, 32).Lower()
		case g.has16() && unsigned:
			return rules{}.LegalFor(s32, s16).MinScalar(0, s16).Scalarize(0).WidenToPow2(0, 16).Lower()
		}
		return rules{}.MinScalar(0, g.narrowest()).Scalarize(0).Lower()
	case op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX, op.G_ABS:
		rs := rules{}.LegalFor(g.withPacked(s32)...)
		if g.packed() {
			return rs.MaxLanes(0, s16, 2).MinScalar(0, s16).WidenToPow2(0, 0).Scalarize(0).Lower()
		}
		return rs.ThenIf(!g.has16(), rules{}.MinScalar(0, s32)).WidenToPow2(0, 0).MinScalar(0, s16).Scalarize(0).Lower()

	case op.G_AND, op.G_OR, op.G_XOR:
		return rules{}.LegalFor(s32, s1, s64, v2s32, s16, v2s16, v4s16).ClampScalar(0, s32, s64).Then(padOdd(0)).
			If(on(0, func(t mir.Type) bool {
				return isWideVector(t) && t.ElemBits() < 64
			}), fewer, 0, from(0, about64Bits)).
			WidenToPow2(0, 0).Scalarize(0)
	case op.G_SHL, op.G_LSHR, op.G_ASHR:
		return g.shiftRules()
	case op.G_SSHLSAT, op.G_USHLSAT:
		return rules{}.MinScalar(0, g.narrowest()).Scalarize(0).Lower()
	case op.G_ROTL, op.G_ROTR:
		return rules{}.Scalarize(0).Lower()
	case op.G_FSHR:
		return rules{}.LegalIf(pairs(pair{s32, s32})).LowerIf(pairs(pair{v2s16, v2s16})).ExactLanes(0, s16, 2).
			Scalarize(0).Lower()
	case op.G_FSHL:
		return g.ifPacked(rules{}.LowerIf(pairs(pair{v2s16, v2s16}))).Then(g.lanesOfPairs()).Lower()
	case op.G_SBFX, op.G_UBFX:
		return rules{}.LegalIf(pairs(pair{s32, s32}, pair{s64, s32})).ClampScalar(1, s32, s32).ClampScalar(0, s32, s64).
			WidenToPow2(0, 0).Scalarize(0)

	case op.G_CTPOP:
		return rules{}.LegalIf(pairs(pair{s32, s32}, pair{s32, s64})).ClampScalar(0, s32, s32).WidenToPow2(1, 32).
			ClampScalar(1, s32, s64).Scalarize(0).WidenToPow2(0, 32)
	case op.G_CTLZ, op.G_CTTZ:
		return rules{}.Scalarize(0).ClampScalar(0, s32, s32).Then(halvable(1)).ClampScalar(1, s32, s64).
			WidenToPow2(1, 32).Custom(countZeros)
	case op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ_ZERO_UNDEF:
		return rules{}.LegalIf(pairs(pair{s32, s32}, pair{s32, s64})).
			ThenIf(code == op.G_CTLZ_ZERO_UNDEF,
				rules{}.CustomIf(legalize.NarrowerThan(1, 32), countNarrowLeadingZeros)).
			ClampScalar(0, s32, s32).Then(halvable(1)).ClampScalar(1, s32, s64).Scalarize(0).WidenToPow2(1, 32)
	case op.G_BITREVERSE:
		return rules{}.LegalFor(s32, s64).Then(halvable(0)).ClampScalar(0, s32, s64).Scalarize(0).WidenToPow2(0, 0)
	case op.G_BSWAP:
		if g.has16() {
			return rules{}.LegalFor(s16, s32, v2s16).ExactLanes(0, s16, 2).WidenToPow2(0, 0).ClampScalar(0, s16, s32).
				Scalarize(0)
		}
		return rules{}.LegalFor(s32).LowerIf(legalize.NarrowerThan(0, 32)).WidenToPow2(0, 0).MaxScalar(0, s32).
			Scalarize(0).Lower()

	case op.G_ICMP:
		flag := is(0, s1, s32)
		return rules{}.LegalIf(anyOf(types(s1, s32),
			types(s32, s64, globalPtr, localPtr, constantPtr, privatePtr, flatPtr))).
			ThenIf(g.has16(), rules{}.LegalIf(pairs(pair{s1, s16}))).
			WidenToPow2(1, 0).ClampScalar(1, s32, s64).Scalarize(0).LegalIf(all(flag, on(1, mir.Type.IsPointer)))
	case op.G_PTR_ADD:
		return rules{}.UnsupportedIf(is(0, fatBufferPtr, stridedBufferPtr, resourcePtr)).LegalIf(pointerWithOwnWidth).
			Scalarize(0).SameWidthAs(1, 0)
	case op.G_PTRMASK:
		return rules{}.LegalIf(all(func(q *query) bool {
			return q.Types[0].Bits() == q.Types[1].Bits()
		}, is(1, s32, s64))).
			SameWidthAs(1, 0).Scalarize(0)
	}
	return nil
}

// lanesOfPairs splits a vector into pairs of 16 bits where the subtarget computes on those, and else into elements.
func (g gcn) lanesOfPairs() rules { return g.ifPacked(rules{}.ExactLanes(0, s16, 2)).Scalarize(0) }

func pointerWithOwnWidth(q *query) bool {
	return q.Types[0].IsPointer() && q.Types[0].Bits() == q.Types[1].Bits()
}

func (g gcn) shiftRules() rules {
	rs := rules{}.LegalIf(pairs(pair{s32, s32}, pair{s64, s32}))
	if !g.has16() {
		return rs.ClampScalar(1, s32, s32).WidenToPow2(0, 32).ClampScalar(0, s32, s64).Scalarize(0)
	}
	short := func(q *query) bool { return q.Types[0].IsScalar() && q.Types[0].Bits() <= 16 && q.Types[1].Bits() < 16 }
	return rs.LegalIf(pairs(pair{s16, s16})).
		Then(g.ifPacked(rules{}.LegalIf(pairs(pair{v2s16, v2s16})).MaxLanes(0, s16, 2))).
		If(short, widen, 1, to(s16)).If(all(is(0, s16), legalize.WiderThan(1, 16)), narrow, 1, to(s16)).
		ClampScalar(1, s32, s32).WidenToPow2(0, 16).ClampScalar(0, s16, s64).Scalarize(0)
}

// halvable widens a scalar of more than 64 bits so that it can be cut in two. llc 21 fails on those.
func halvable(i int) rules {
	odd := func(t mir.Type) bool { return t.IsScalar() && t.Bits() > 64 && !legalize.IsPow2(t.Bits()) }
	return rules{}.If(on(i, odd), legalize.Widen, i, legalize.ElemToPow2(i, 0))
}
