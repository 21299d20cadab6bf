package legalizer

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// shapeRules covers the instructions that make, move, resize, split and join values.
func (g gcn) shapeRules(code op.Code) rules {
	switch code {
	case op.G_IMPLICIT_DEF, op.G_FREEZE:
		return rules{}.LegalIf(on(0, g.isClassType)).LegalFor(s1, s16).
			ClampLanes(0, mir.Vector(16, s32), mir.Vector(32, s32)).Then(padOdd(0)).
			ClampElem(0, s32, widest).WidenToPow2(0, 32).MaxLanes(0, s32, 16)
	case op.G_PHI:
		return rules{}.LegalFor(s1, s16, s32, s64, s128, s256, v2s16, v4s16).
			LegalIf(on(0, func(t mir.Type) bool {
				return t.IsPointer() || t.IsVector() && (t.Elem() == s32 || t.Elem() == s64) && g.isClassType(t)
			})).
			ClampScalar(0, s16, s256).WidenToPow2(0, 32).MaxLanes(0, s32, 16).Then(padOdd(0)).Scalarize(0)
	case op.G_CONSTANT:
		return rules{}.LegalFor(s1, s16, s32, s64).LegalIf(on(0, mir.Type.IsPointer)).ClampScalar(0, s32, s64).
			WidenToPow2(0, 0)
	case op.G_FCONSTANT:
		return rules{}.LegalFor(s16, s32, s64).ClampScalar(0, s16, s64)
	case op.G_SELECT:
		values := types(s16, s32, s64, v2s16, v4s16, v2s32, globalPtr, localPtr, flatPtr, privatePtr,
			mir.Vector(2, localPtr), mir.Vector(2, privatePtr))
		return rules{}.LegalIf(anyOf(values, types(s1, s32))).ClampScalar(0, s16, s64).Scalarize(1).Then(padOdd(0)).
			ScalarizeIf(on(0, func(t mir.Type) bool { return t.Lanes()%2 != 0 }), 0).
			MaxLanes(0, s32, 2).MaxLanes(0, localPtr, 2).MaxLanes(0, privatePtr, 2).Scalarize(0).WidenToPow2(0, 0).
			LegalIf(all(on(0, mir.Type.IsPointer), is(1, s1, s32)))

	case op.G_BITCAST:
		return rules{}.LegalIf(all(on(0, g.isClassType), on(1, g.isClassType))).Lower()
	case op.G_TRUNC:
		return rules{}.LegalIf(on(0, mir.Type.IsScalar)).LegalIf(pairs(pair{v2s16, v2s32})).MaxLanes(0, s16, 2).
			ScalarizeIf(on(0, func(t mir.Type) bool { return t.Elem() == s16 || t.ElemBits() >= 32 }), 0).
			LegalIf(legalize.Always)
	case op.G_SEXT, op.G_ZEXT, op.G_ANYEXT:
		return rules{}.LegalIf(pairs(pair{s64, s32}, pair{s32, s16}, pair{s64, s16}, pair{s32, s1}, pair{s64, s1},
			pair{s16, s1})).
			Scalarize(0).ClampScalar(0, s32, s64).WidenToPow2(1, 32)
	case op.G_SEXT_INREG:
		return rules{}.LegalFor(s32, s64).ThenIf(g.packed(), rules{}.LowerIf(is(0, v2s16)).ExactLanes(0, s16, 2)).
			Scalarize(0).ClampScalar(0, s32, s64).Lower()
	case op.G_INTTOPTR:
		return pointerCastRules(0, 1)
	case op.G_PTRTOINT:
		return pointerCastRules(1, 0)

	case op.G_MERGE_VALUES:
		return g.mergeRules(0, 1)
	case op.G_UNMERGE_VALUES:
		return g.mergeRules(1, 0)
	case op.G_EXTRACT:
		return fieldRules(1, 0, rules{}.LowerIf(func(q *query) bool {
			return q.Types[0] == s16 && q.Types[1].Bits() == 32
		}))
	case op.G_INSERT:
		return fieldRules(0, 1, nil)
	case op.G_BUILD_VECTOR:
		return g.buildVectorRules()
	case op.G_BUILD_VECTOR_TRUNC:
		if g.Has(subtarget.ScalarPackInsts) {
			return rules{}.LegalIf(pairs(pair{v2s16, s32})).Lower()
		}
		return rules{}.CustomIf(pairs(pair{v2s16, s32}), packByMerge).Lower()
	case op.G_CONCAT_VECTORS:
		return rules{}.LegalIf(all(on(0, g.isRegister), on(1, g.isRegister))).MaxLanes(0, s32, 32).MaxLanes(1, s16, 2).
			MaxLanes(0, s16, 64)
	case op.G_SHUFFLE_VECTOR:
		return rules{}.Lower()
	case op.G_EXTRACT_VECTOR_ELT:
		return g.elementRules(1, 0)
	case op.G_INSERT_VECTOR_ELT:
		return g.elementRules(0, 1)
	}
	if code >= op.G_VECREDUCE_FMUL && code <= op.G_VECREDUCE_UMIN {
		return rules{}.Scalarize(1).Lower()
	}
	return nil
}

func pointerCastRules(pointer, integer int) rules {
	return rules{}.Scalarize(0).LegalIf(func(q *query) bool {
		return q.Types[0].Bits() == q.Types[1].Bits()
	}).SameWidthAs(integer, pointer)
}

// mergeRules covers merges and unmerges, given the type indices of the whole and of a piece.
func (g gcn) mergeRules(whole, piece int) rules {
	oddElements := func(t mir.Type) bool {
		return t.IsVector() && (t.ElemBits() < 8 || t.ElemBits() > 512 || !legalize.IsPow2(t.ElemBits()))
	}
	rs := rules{}.LegalIf(all(on(0, g.isRegister), on(1, g.isRegister))).
		LowerIf(pairs(pair{s16, v2s16})).LowerIf(on(whole, func(t mir.Type) bool { return t.Bits() == 32 })).
		If(legalize.NarrowerThan(piece, 16), widen, piece, to(s16)).WidenToPow2(piece, 16).Then(padOdd(whole)).
		If(all(is(0, s16), on(1, func(t mir.Type) bool { return t.Elem() == s16 && t.Lanes() > 2 })), fewer, 1,
			to(v2s16)).
		ClampScalar(piece, s32, s512).WidenToPow2(piece, 32).
		If(on(piece, oddElements), fewer, 0, from(0, mir.Type.Elem)).
		If(on(whole, oddElements), fewer, 1, from(1, mir.Type.Elem)).
		ClampScalar(whole, s32, widest)
	if whole == 0 {
		rs = rs.If(on(piece, func(t mir.Type) bool { return t.Bits() < 32 }), widen, piece, to(s32))
	}
	// The next power of two, or from 256 bits on the next multiple of 64.
	rounded := func(t mir.Type) mir.Type {
		bits := legalize.CeilPow2(t.Bits() + 1)
		return mir.Scalar(pick(bits >= 256, min(bits, legalize.AlignUp(t.Bits()+1, 64)), bits))
	}
	return rs.If(on(whole, func(t mir.Type) bool {
		return t.Bits()%16 != 0 && !legalize.IsPow2(t.Bits())
	}), widen, whole, from(whole, rounded)).
		Scalarize(0).Scalarize(1)
}

// fieldRules covers G_EXTRACT and G_INSERT, given the type indices of the whole and of the field.
func fieldRules(whole, field int, first rules) rules {
	tiny := func(t mir.Type) bool { return t.ElemBits() < 16 }
	return first.LowerIf(func(q *query) bool { return q.Types[whole] == s32 && q.Types[field] == s16 }).
		LowerIf(on(whole, mir.Type.IsVector)).
		LegalIf(func(q *query) bool { return q.Types[whole].Bits()%32 == 0 && q.Types[field].Bits()%16 == 0 }).
		If(on(whole, tiny), widen, whole, legalize.ElemToPow2(whole, 16)).
		If(on(field, tiny), widen, field, legalize.ElemToPow2(field, 16)).
		Then(padOdd(whole)).WidenToPow2(whole, 32)
}

func (g gcn) buildVectorRules() rules {
	rs := rules{}.LegalIf(all(on(0, g.isClassType), is(1, s32, s64))).
		ClampLanes(0, mir.Vector(16, s32), mir.Vector(32, s32)).ClampLanes(0, v2s64, mir.Vector(16, s64)).
		If(on(0, isLongVector16), fewer, 0, to(v2s16)).If(on(0, g.lacksClass), more, 0, from(0, padToClass))
	if g.Has(subtarget.ScalarPackInsts) {
		rs = rs.MinElem(0, s16).MinScalar(1, s16)
	} else {
		rs = rs.CustomFor(packByMerge, v2s16).MinElem(0, s32)
	}
	return rs.LegalIf(on(0, g.isRegister))
}

// elementRules covers indexing into a vector, given the type indices of the vector and of the element.
func (g gcn) elementRules(vector, elem int) rules {
	dwords := func(t mir.Type) bool { return t.Bits()%32 == 0 }
	indexable := func(q *query) bool {
		t, v := q.Types[elem], q.Types[vector]
		return t.IsPointer() && t.Bits() > 64 ||
			(t.Bits() == 32 || t.Bits() == 64) && v.Bits() <= maxBits && isTupleWidth(v.Bits()) &&
				q.Types[2].Bits() == 32
	}
	wideElements := func(q *query) mir.Type {
		t := pick(q.Types[elem].Bits()%64 == 0, s64, s32)
		return mir.Vector(q.Types[vector].Bits()/t.Bits(), t)
	}
	return rules{}.CustomIf(indexable, elementAccess).
		If(on(vector, func(t mir.Type) bool {
			return dwords(t) && t.ElemBits() < 32
		}), legalize.Bitcast, vector, from(vector, asDwords)).
		If(on(vector, func(t mir.Type) bool {
			return dwords(t) && t.ElemBits() > 64
		}), legalize.Bitcast, vector, wideElements).
		ClampScalar(elem, s32, s64).ClampScalar(2, s32, s32).MaxLanes(vector, s32, 32).
		If(on(vector, g.lacksClass), more, vector, from(vector, padToClass)).Lower()
}
