package iropt

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
)

// maxKnownDepth bounds the look at what a value is computed from.
const maxKnownDepth = 6

// UnsignedBits is how many of the lowest bits of an integer, or of each in a vector, may be set.
func UnsignedBits(v ir.Value) int { return unsignedBits(v, 0) }

// SignedBits is the width of the narrowest signed integer that holds every value of v.
func SignedBits(v ir.Value) int { return signedBits(v, 0) }

// Splat gives the integer that a constant is, or has in all lanes.
func Splat(v ir.Value) (apint.Int, bool) {
	c, _ := v.(*ir.Const)
	switch {
	case c == nil || !c.Ty.Scalar().IsInt():
	case c.Kind == ir.ConstInt:
		return c.Int(), true
	case c.Kind == ir.ConstZero:
		return apint.New(c.Ty.Elem.Bits, 0), true
	case c.Kind == ir.ConstAggregate && !slices.ContainsFunc(c.Elems, func(e ir.Value) bool { return e != c.Elems[0] }):
		return Splat(c.Elems[0])
	}
	return apint.Int{}, false
}

// widest gives the most bits that any of the values needs.
func widest(values []ir.Value, bits func(ir.Value, int) int, depth int) (most int) {
	for _, v := range values {
		most = max(most, bits(v, depth))
	}
	return most
}

// statedBits gives the bits below the end of a range that metadata or an attribute promises.
func statedBits(in *ir.Instr) int {
	low, high := in.Metadata.Get("range").Const(0), in.Metadata.Get("range").Const(1)
	if in.Call != nil {
		if a, ok := in.Call.ResultAttrs.Get("range"); ok {
			low, high = a.Lo, a.Hi
		}
	}
	switch ranges := in.Metadata.Get("range"); {
	case low != nil && high != nil && low.Int().ULess(high.Int()) && (ranges == nil || len(ranges.Ops) == 2):
		return high.Int().Plus(-1).Len()
	}
	return in.Ty.Scalar().Bits
}

func unsignedBits(v ir.Value, depth int) int {
	width := v.Type().Scalar().Bits
	if k, ok := Splat(v); ok {
		return k.Len()
	}
	if c, ok := v.(*ir.Const); ok && c.Kind == ir.ConstAggregate {
		return widest(c.Elems, unsignedBits, depth)
	}
	in, _ := v.(*ir.Instr)
	if in == nil || depth >= maxKnownDepth {
		return width
	}
	of := func(i int) int { return unsignedBits(in.Args[i], depth+1) }
	var amount int
	constant := false
	if in.Op.IsBinary() {
		var k apint.Int
		if k, constant = Splat(in.Args[1]); constant {
			amount = k.Limited(width)
		}
	}
	switch {
	case in.Op == ir.OpZExt, in.Op == ir.OpTrunc, in.Op == ir.OpUDiv, in.Op == ir.OpExtractElement:
		return min(of(0), width)
	case in.Op == ir.OpSExt && of(0) < in.Args[0].Type().Scalar().Bits:
		return of(0)
	case in.Op == ir.OpLShr, in.Op == ir.OpAShr && of(0) < width:
		return max(of(0)-amount, 0)
	case in.Op == ir.OpShl && constant:
		return min(of(0)+amount, width)
	case in.Op == ir.OpAnd, in.Op == ir.OpURem, in.IntrinsicIs("umin"):
		return min(of(0), of(1))
	case in.Op == ir.OpOr, in.Op == ir.OpXor, in.Op == ir.OpInsertElement, in.IntrinsicIs("umax"):
		return max(of(0), of(1))
	case in.Op == ir.OpAdd:
		return min(max(of(0), of(1))+1, width)
	case in.Op == ir.OpMul:
		return min(of(0)+of(1), width)
	case in.Op == ir.OpSelect:
		return max(of(1), of(2))
	case in.Op == ir.OpPhi:
		return widest(in.Args, unsignedBits, max(depth+1, maxKnownDepth-1))
	case in.IntrinsicIs("ctpop"), in.IntrinsicIs("ctlz"), in.IntrinsicIs("cttz"):
		return min(bits.Len(uint(width)), width)
	}
	return statedBits(in)
}

func signedBits(v ir.Value, depth int) int {
	width := v.Type().Scalar().Bits
	if k, ok := Splat(v); ok {
		return width - k.SignBits() + 1
	}
	if c, ok := v.(*ir.Const); ok && c.Kind == ir.ConstAggregate {
		return widest(c.Elems, signedBits, depth)
	}
	in, _ := v.(*ir.Instr)
	if in == nil || depth >= maxKnownDepth {
		return width
	}
	of := func(i int) int { return signedBits(in.Args[i], depth+1) }
	needed := width
	switch in.Op {
	case ir.OpSExt, ir.OpTrunc, ir.OpExtractElement:
		needed = of(0)
	case ir.OpAShr:
		needed = of(0)
		if k, ok := Splat(in.Args[1]); ok {
			needed = max(needed-k.Limited(width), 1)
		}
	case ir.OpShl:
		if k, ok := Splat(in.Args[1]); ok {
			needed = of(0) + k.Limited(width)
		}
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		needed = max(of(0), of(1))
		if k, ok := Splat(in.Args[1]); ok && in.Op == ir.OpOr && k.Len() == width {
			needed = of(1) // its leading ones stay
		}
	case ir.OpAdd, ir.OpSub:
		needed = max(of(0), of(1)) + 1
	case ir.OpMul:
		needed = of(0) + of(1)
	case ir.OpSelect:
		needed = max(of(1), of(2))
	}
	return min(needed, unsignedBits(v, depth)+1, width)
}
