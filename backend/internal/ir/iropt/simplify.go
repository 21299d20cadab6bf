package iropt

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

// identities gives, for an operation, the right operand with which it is its left one, and the one that absorbs it.
var identities = [...]struct {
	neutral   int64
	absorbing int64
	absorbs   bool
}{
	ir.OpOr: {0, -1, true}, ir.OpAnd: {-1, 0, true}, ir.OpMul: {1, 0, true},
	ir.OpUDiv: {neutral: 1}, ir.OpSDiv: {neutral: 1}, ir.OpXor: {},
}

const (
	withIdentity ir.Opcodes = 1<<ir.OpAdd | 1<<ir.OpSub | 1<<ir.OpMul | 1<<ir.OpUDiv | 1<<ir.OpSDiv | 1<<ir.OpShl |
		1<<ir.OpLShr | 1<<ir.OpAShr | 1<<ir.OpAnd | 1<<ir.OpOr | 1<<ir.OpXor
	commuting ir.Opcodes = 1<<ir.OpAdd | 1<<ir.OpMul | 1<<ir.OpAnd | 1<<ir.OpOr | 1<<ir.OpXor | 1<<ir.OpFAdd |
		1<<ir.OpFMul
)

// byIdentity gives what an operation on x and y is, if y is a constant that makes it plain.
func byIdentity(m *ir.Module, op ir.Opcode, x, y ir.Value) ir.Value {
	switch c, constant := y.(*ir.Const); {
	case !constant:
	case m.IsInt(c, identities[op].neutral):
		return x
	case identities[op].absorbs && m.IsInt(c, identities[op].absorbing):
		return y
	}
	return nil
}

// simplify gives an existing value or a constant that in is equal to, or nil.
func simplify(m *ir.Module, in *ir.Instr) ir.Value {
	if len(in.Args) == 0 {
		return nil
	}
	x := in.Args[0]
	inner, _ := x.(*ir.Instr)
	c, _ := x.(*ir.Const)
	if in.Op.In(withIdentity) {
		plain := byIdentity(m, in.Op, x, in.Args[1])
		if plain == nil && c != nil && in.Op.In(commuting) {
			plain = byIdentity(m, in.Op, in.Args[1], x)
		}
		if plain != nil {
			return plain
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
	case (in.Op == ir.OpShl || in.Op == ir.OpLShr || in.Op == ir.OpAShr) && in.Ty.Scalar() == ir.I1:
		return x // any other amount than zero gives poison
	case in.Op == ir.OpGetElementPtr && isConstantAddress(in) && m.Fold(in) == nil:
		return m.Expr(&ir.Instr{Op: in.Op, Ty: in.Ty, Elem: in.Elem, Flags: in.Flags, Args: slices.Clone(in.Args)})
	case inner == nil:
	case in.Op == ir.OpCall && inner.Op == ir.OpCall:
		return nestedBounds(in, inner)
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

// extremes lists the integer minima and maxima.
var extremes = map[string]struct{ signed, greater bool }{
	"smin": {signed: true}, "smax": {signed: true, greater: true}, "umin": {}, "umax": {greater: true},
}

// nestedBounds simplifies a bound by a constant on what another has bounded, if either makes the other needless.
func nestedBounds(outer, inner *ir.Instr) ir.Value {
	if len(outer.Args) < 2 || variable(outer.Args[1]) {
		return nil
	}
	outerName, _, _ := strings.Cut(outer.IntrinsicName(), ".")
	innerName, _, _ := strings.Cut(inner.IntrinsicName(), ".")
	o, isExtreme := extremes[outerName]
	i, isToo := extremes[innerName]
	if !isExtreme || !isToo || o.signed != i.signed {
		return nil
	}
	low, isConstant := Splat(outer.Args[1])
	high, isConstantToo := Splat(inner.Args[1])
	if !i.greater {
		low, high = high, low
	}
	switch {
	case !isConstant || !isConstantToo, o.signed && high.SLess(low), !o.signed && high.ULess(low):
		return nil
	case o.greater == i.greater:
		return inner
	}
	return outer.Args[1]
}

// isConstantAddress reports whether a getelementptr leads a known distance into a variable.
func isConstantAddress(in *ir.Instr) bool {
	_, inVariable := in.Args[0].(*ir.Global)
	return inVariable && !slices.ContainsFunc(in.Args[1:], func(index ir.Value) bool {
		c, _ := index.(*ir.Const)
		return c == nil || c.Kind != ir.ConstInt
	})
}
