package legalize

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Action is what a rule does to an instruction.
type Action uint8

// The actions. Those from Narrow to Bitcast change one of the instruction's types.
const (
	Unsupported Action = iota
	Legal
	Narrow  // compute with narrower scalars
	Widen   // compute with wider scalars or elements
	Fewer   // compute with shorter vectors
	More    // compute with a longer vector
	Bitcast // compute with another type of the same width
	Lower   // express with simpler generic instructions
	Custom  // let the target rewrite it
)

// Query is an instruction as the rules see it.
type Query struct {
	Op op.Code
	// Types are indexed by the type indices of the opcode's signature.
	Types [3]mir.Type
	// Mem describes the first memory operand; its Type is zero if there is none.
	Mem Access
}

// Access is what the rules know of a memory operand.
type Access struct {
	Type      mir.Type
	AlignBits int
	Atomic    bool
}

// describe makes q the query for an instruction.
func (q *Query) describe(mi *mir.Instr) {
	*q = Query{Op: mi.Op}
	described := mi.Desc.Operands
	for i := range min(len(described), mi.Len()) {
		if d := &described[i]; d.Typed && q.Types[d.TypeIndex] == 0 {
			q.Types[d.TypeIndex] = mi.Type(i)
		}
	}
	if mi.Op == op.G_UNMERGE_VALUES {
		q.Types[1] = mi.Type(mi.Len() - 1)
	}
	if len(mi.Mem) > 0 {
		q.Mem = Access{mi.Mem[0].Type, 8 * mi.Mem[0].Align(), mi.Mem[0].IsAtomic()}
	}
}

// Predicate says whether a rule applies.
type Predicate func(*Query) bool

// Mutation gives the type that an action aims at.
type Mutation func(*Query) mir.Type

// Rewrite legalizes one instruction, with the builder placed before it.
type Rewrite func(*Helper, *mir.Instr) Result

// Result is what became of an instruction.
type Result uint8

// The results.
const (
	Failed   Result = iota // llc cannot legalize it either
	Kept                   // it needs nothing more
	Edited                 // it changed in place, and must be looked at again
	Replaced               // new instructions define its results; the caller erases it
)

type rule struct {
	when    Predicate
	action  Action
	index   int
	to      Mutation
	rewrite Rewrite
}

// Rules is an ordered list, of which the first that applies decides. The methods return a longer list, so that a
// chain of them reads as a table. What no rule covers is unsupported.
type Rules []rule

// Step is the decision for a query.
type Step struct {
	Action Action
	// Index is the type index that the action changes, and Type what it changes it to.
	Index int
	Type  mir.Type

	rewrite Rewrite
}

func (rs Rules) decide(q *Query) Step {
	for i := range rs {
		if r := &rs[i]; r.when(q) {
			step := Step{Action: r.action, Index: r.index, rewrite: r.rewrite}
			if r.to != nil {
				step.Type = r.to(q)
			}
			return step
		}
	}
	return Step{}
}

// Then appends other rules.
func (rs Rules) Then(more Rules) Rules { return append(rs, more...) }

// ThenIf appends other rules if the condition, which is about the subtarget, holds.
func (rs Rules) ThenIf(condition bool, more Rules) Rules {
	if condition {
		return rs.Then(more)
	}
	return rs
}

// LegalIf accepts what the predicate holds for.
func (rs Rules) LegalIf(p Predicate) Rules { return append(rs, rule{when: p, action: Legal}) }

// LegalFor accepts the given first types.
func (rs Rules) LegalFor(types ...mir.Type) Rules { return rs.LegalIf(Is(0, types...)) }

// LowerIf lowers what the predicate holds for.
func (rs Rules) LowerIf(p Predicate) Rules { return append(rs, rule{when: p, action: Lower}) }

// Lower lowers everything else.
func (rs Rules) Lower() Rules { return rs.LowerIf(Always) }

// CustomIf rewrites what the predicate holds for.
func (rs Rules) CustomIf(p Predicate, rewrite Rewrite) Rules {
	return append(rs, rule{when: p, action: Custom, rewrite: rewrite})
}

// CustomFor rewrites the given first types.
func (rs Rules) CustomFor(rewrite Rewrite, types ...mir.Type) Rules {
	return rs.CustomIf(Is(0, types...), rewrite)
}

// Custom rewrites everything else.
func (rs Rules) Custom(rewrite Rewrite) Rules { return rs.CustomIf(Always, rewrite) }

// UnsupportedIf rejects what the predicate holds for.
func (rs Rules) UnsupportedIf(p Predicate) Rules { return append(rs, rule{when: p}) }

// If changes type i with an action where the predicate holds.
func (rs Rules) If(p Predicate, action Action, i int, to Mutation) Rules {
	return append(rs, rule{when: p, action: action, index: i, to: to})
}

// MinScalar widens type i if it is a scalar narrower than t.
func (rs Rules) MinScalar(i int, t mir.Type) Rules {
	return rs.If(NarrowerThan(i, t.Bits()), Widen, i, To(t))
}

// MaxScalar narrows type i if it is a scalar wider than t.
func (rs Rules) MaxScalar(i int, t mir.Type) Rules {
	return rs.If(WiderThan(i, t.Bits()), Narrow, i, To(t))
}

// ClampScalar is MinScalar and MaxScalar.
func (rs Rules) ClampScalar(i int, least, most mir.Type) Rules {
	return rs.MinScalar(i, least).MaxScalar(i, most)
}

// MinElem widens type i, or its element, if that is narrower than t.
func (rs Rules) MinElem(i int, t mir.Type) Rules {
	return rs.If(On(i, func(have mir.Type) bool { return have.ElemBits() < t.Bits() }), Widen, i, ElemTo(i, t))
}

// ClampElem widens or narrows type i, or its element, into a range.
func (rs Rules) ClampElem(i int, least, most mir.Type) Rules {
	return rs.MinElem(i, least).If(On(i, func(t mir.Type) bool {
		return t.ElemBits() > most.Bits()
	}), Narrow, i, ElemTo(i, most))
}

// WidenToPow2 widens scalar type i, unless its width is a power of two, to the next one and at least to least.
func (rs Rules) WidenToPow2(i, least int) Rules {
	return rs.If(On(i, func(t mir.Type) bool {
		return t.IsScalar() && !IsPow2(t.Bits())
	}), Widen, i, ElemToPow2(i, least))
}

// WidenToMultiple widens scalar type i to a multiple of n bits.
func (rs Rules) WidenToMultiple(i, n int) Rules {
	return rs.If(On(i, func(t mir.Type) bool { return t.IsScalar() && t.Bits()%n != 0 }), Widen, i,
		From(i, func(t mir.Type) mir.Type { return mir.Scalar(AlignUp(t.Bits(), n)) }))
}

// SameWidthAs widens or narrows type i to the element width of type j.
func (rs Rules) SameWidthAs(i, j int) Rules {
	to := func(q *Query) mir.Type { return q.Types[i].WithElem(mir.Scalar(q.Types[j].ElemBits())) }
	return rs.If(func(q *Query) bool { return q.Types[i].ElemBits() < q.Types[j].ElemBits() }, Widen, i, to).
		If(func(q *Query) bool { return q.Types[i].ElemBits() > q.Types[j].ElemBits() }, Narrow, i, to)
}

// Scalarize splits type i into its elements if it is a vector.
func (rs Rules) Scalarize(i int) Rules { return rs.ScalarizeIf(Always, i) }

// ScalarizeIf is Scalarize where the predicate holds.
func (rs Rules) ScalarizeIf(p Predicate, i int) Rules {
	return rs.If(func(q *Query) bool { return q.Types[i].IsVector() && p(q) }, Fewer, i, From(i, mir.Type.Elem))
}

func vectorOf(i int, elem mir.Type, lanes func(int) bool) Predicate {
	return On(i, func(t mir.Type) bool { return t.IsVector() && t.Elem() == elem && lanes(t.Lanes()) })
}

// MaxLanes splits type i if it is a vector of more than n of elem.
func (rs Rules) MaxLanes(i int, elem mir.Type, n int) Rules {
	return rs.If(vectorOf(i, elem, func(lanes int) bool { return lanes > n }), Fewer, i, To(mir.Vector(n, elem)))
}

// ExactLanes pads type i, if it is a vector of elem, to a multiple of n lanes, and splits it into such pieces.
func (rs Rules) ExactLanes(i int, elem mir.Type, n int) Rules {
	return rs.If(vectorOf(i, elem, func(lanes int) bool { return lanes%n != 0 }), More, i,
		From(i, func(t mir.Type) mir.Type { return t.WithLanes(AlignUp(t.Lanes(), n)) })).MaxLanes(i, elem, n)
}

// ClampLanes pads or splits type i, if it has the element of the two vectors, into their range of lengths.
func (rs Rules) ClampLanes(i int, least, most mir.Type) Rules {
	return rs.If(vectorOf(i, least.Elem(), func(lanes int) bool { return lanes < least.Lanes() }), More, i, To(least)).
		MaxLanes(i, most.Elem(), most.Lanes())
}

// Always holds for every query.
func Always(*Query) bool { return true }

// All holds if each predicate does.
func All(ps ...Predicate) Predicate {
	return func(q *Query) bool {
		for _, p := range ps {
			if !p(q) {
				return false
			}
		}
		return true
	}
}

// On tests type i.
func On(i int, test func(mir.Type) bool) Predicate {
	return func(q *Query) bool { return test(q.Types[i]) }
}

// Is holds if type i is one of the types.
func Is(i int, types ...mir.Type) Predicate {
	return func(q *Query) bool { return slices.Contains(types, q.Types[i]) }
}

// Pair is a first and a second type.
type Pair [2]mir.Type

// Pairs holds if the first two types are one of the pairs.
func Pairs(pairs ...Pair) Predicate {
	return func(q *Query) bool {
		for i := range pairs {
			if pairs[i][0] == q.Types[0] && pairs[i][1] == q.Types[1] {
				return true
			}
		}
		return false
	}
}

// NarrowerThan holds if type i is a scalar of fewer bits.
func NarrowerThan(i, n int) Predicate {
	return func(q *Query) bool { return q.Types[i].IsScalar() && q.Types[i].Bits() < n }
}

// WiderThan holds if type i is a scalar of more bits.
func WiderThan(i, n int) Predicate {
	return func(q *Query) bool { return q.Types[i].IsScalar() && q.Types[i].Bits() > n }
}

// To aims at a fixed type.
func To(t mir.Type) Mutation { return func(*Query) mir.Type { return t } }

// From aims at a function of type i.
func From(i int, change func(mir.Type) mir.Type) Mutation {
	return func(q *Query) mir.Type { return change(q.Types[i]) }
}

// ElemTo aims at type i with another element.
func ElemTo(i int, elem mir.Type) Mutation {
	return func(q *Query) mir.Type { return q.Types[i].WithElem(elem) }
}

// ElemToPow2 aims at type i with its element's width rounded up to a power of two, and at least to least.
func ElemToPow2(i, least int) Mutation {
	return From(i, func(t mir.Type) mir.Type { return t.WithElem(mir.Scalar(max(CeilPow2(t.ElemBits()), least))) })
}

// IsPow2 reports whether n is a power of two.
func IsPow2(n int) bool { return n > 0 && n&(n-1) == 0 }

// CeilPow2 rounds a positive n up to a power of two.
func CeilPow2(n int) int { return 1 << bits.Len(uint(n-1)) }

// FloorPow2 rounds a positive n down to a power of two.
func FloorPow2(n int) int { return 1 << bits.Len(uint(n)) >> 1 }

// AlignUp rounds n up to a multiple.
func AlignUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
