package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// guard is the condition of a route. Few are ever branched on, so their instructions are built on demand.
// It is the condition of an original branch, the opposite of another guard, or a choice by predecessor.
type guard struct {
	block     *ir.Block
	condition ir.Value
	opposite  *guard
	preds     []*ir.Block
	inputs    []*guard

	plain, negated ir.Value
}

// always and never are only compared with, and never written.
var always, never = &guard{}, &guard{}

// build gives the value of a guard, or of its negation.
func (r *router) build(g *guard, negate bool) ir.Value {
	switch {
	case g == always || g == never:
		return r.f.Module.Bool((g == always) != negate)
	case g.opposite != nil:
		return r.build(g.opposite, !negate)
	}
	built := &g.plain
	if negate {
		built = &g.negated
	}
	switch {
	case *built != nil:
	case g.condition == nil:
		values := make([]ir.Value, len(g.inputs))
		for i, input := range g.inputs {
			values[i] = r.build(input, negate)
		}
		*built = choose(g.block, r.valuePhis[g.block], g.preds, values)
	case negate:
		*built = r.not(g.condition)
	default:
		*built = g.condition
	}
	return *built
}

func (r *router) not(condition ir.Value) ir.Value {
	yes, no := r.f.Module.Bool(true), r.f.Module.Bool(false)
	in, _ := condition.(*ir.Instr)
	switch {
	case condition == yes:
		return no
	case condition == no:
		return yes
	case in != nil && in.Op == ir.OpXor && in.Args[1] == yes:
		return in.Args[0]
	}
	if r.negationOf[condition] != nil {
		return r.negationOf[condition]
	}
	negation := r.behind(in).Op(ir.OpXor, ir.I1, condition, yes)
	r.negationOf[condition] = negation
	r.negations = append(r.negations, negation)
	return negation
}

// behind gives the first place at which an instruction's result, or for nil an argument, can be used. A negation there
// serves every branch.
func (r *router) behind(in *ir.Instr) *ir.Builder {
	switch {
	case in == nil:
		return ir.AfterPhis(r.f.Blocks[0])
	case in.Op == ir.OpPhi:
		return ir.AfterPhis(in.Block)
	}
	return ir.Before(in.Block.Instrs[slices.Index(in.Block.Instrs, in)+1])
}

// tidy inverts the compares that are only used negated, and removes the phis that are left without a choice.
func (r *router) tidy() {
	uses, replaced := r.f.UseCounts(), map[ir.Value]ir.Value{}
	for _, negation := range r.negations {
		compare, _ := negation.Args[0].(*ir.Instr)
		if compare != nil && (compare.Op == ir.OpICmp || compare.Op == ir.OpFCmp) && uses.Of(compare) == 1 {
			compare.Pred = ir.Predicate(mir.Predicate(compare.Pred).Inverse())
			replaced[negation] = compare
		}
	}
	for _, phi := range r.merging {
		if allEqual(phi.Args) && phi.Args[0] != phi {
			replaced[phi] = phi.Args[0]
		}
	}
	r.f.Replace(replaced)
	for _, negation := range r.negations {
		if in, _ := negation.Args[0].(*ir.Instr); replaced[negation] == nil && in != nil && in.Block != negation.Block {
			negation.Remove()
			r.behind(in).Add(negation)
		}
	}
}
