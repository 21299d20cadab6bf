package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// identities gives, for an operation, the right operand with which it is its left one, and the one that absorbs it.
var identities = map[ir.Opcode]struct {
	neutral           int64
	absorbing         int64
	absorbs, commutes bool
}{
	ir.OpAdd: {commutes: true}, ir.OpXor: {commutes: true}, ir.OpSub: {}, ir.OpShl: {}, ir.OpLShr: {}, ir.OpAShr: {},
	ir.OpOr: {0, -1, true, true}, ir.OpAnd: {-1, 0, true, true}, ir.OpMul: {1, 0, true, true},
	ir.OpUDiv: {neutral: 1}, ir.OpSDiv: {neutral: 1},
}

// simplify gives an existing value or a constant that in is equal to, or nil.
func simplify(m *ir.Module, in *ir.Instr) ir.Value {
	if len(in.Args) == 0 {
		return nil
	}
	x := in.Args[0]
	inner, _ := x.(*ir.Instr)
	c, _ := x.(*ir.Const)
	if rule, ok := identities[in.Op]; ok {
		for _, pair := range [...][2]ir.Value{{x, in.Args[1]}, {in.Args[1], x}} {
			if pair[1] == m.Int(in.Ty, rule.neutral) {
				return pair[0]
			} else if rule.absorbs && pair[1] == m.Int(in.Ty, rule.absorbing) {
				return pair[1]
			} else if !rule.commutes {
				break
			}
		}
	}
	switch {
	case in.Op == ir.OpPhi && x != in && !slices.ContainsFunc(in.Args, func(v ir.Value) bool { return v != x }):
		return x
	case in.Op == ir.OpSelect && (in.Args[1] == in.Args[2] || c != nil && c.Kind == ir.ConstInt):
		if c != nil && c.IsZero() {
			return in.Args[2]
		}
		return in.Args[1]
	case inner == nil:
	case in.Op == ir.OpFNeg && inner.Op == ir.OpFNeg,
		in.Op == ir.OpBitCast && inner.Op == ir.OpBitCast && inner.Args[0].Type() == in.Ty,
		in.Op == ir.OpTrunc && (inner.Op == ir.OpZExt || inner.Op == ir.OpSExt) && inner.Args[0].Type() == in.Ty:
		return inner.Args[0]
	case in.Op == ir.OpExtractValue && inner.Op == ir.OpInsertValue && slices.Equal(in.Indices, inner.Indices),
		in.Op == ir.OpExtractElement && inner.Op == ir.OpInsertElement && in.Args[1] == inner.Args[2]:
		return inner.Args[1]
	}
	return m.Fold(in)
}
