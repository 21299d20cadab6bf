package irlower

import (
	"github.com/litrun/litrun/backend/internal/ir"
)

// widestDivision is the widest integer that the legalizer divides.
const widestDivision = 64

// WideDivisions turns each division or remainder of a wider integer into a loop that finds a bit each round.
func WideDivisions(f *ir.Function) {
	isWide := func(in *ir.Instr) bool {
		return in.Op >= ir.OpUDiv && in.Op <= ir.OpSRem && in.Ty.Scalar().Bits > widestDivision
	}
	if !f.Any(ir.Divisions, isWide) {
		return
	}
	f.Rewrite(ir.Divisions, func(b *ir.Builder, in *ir.Instr) ir.Value {
		if !isWide(in) || !in.Ty.IsVector() {
			return nil
		}
		return b.Lanewise(in.Ty, in.Args, func(e ...ir.Value) ir.Value { return b.Binary(in.Op, e[0], e[1]) })
	})
	replaced := map[ir.Value]ir.Value{}
	for _, in := range f.Instrs() {
		if isWide(in) {
			replaced[in] = divide(in)
		}
	}
	f.Replace(replaced)
}

func divide(in *ir.Instr) ir.Value {
	b, t := ir.Before(in), in.Ty
	x, y := in.Args[0], in.Args[1]
	// withSign negates v if sign is all ones.
	withSign := func(b *ir.Builder, v, sign ir.Value) ir.Value {
		return b.Binary(ir.OpSub, b.Binary(ir.OpXor, v, sign), sign)
	}
	var sign ir.Value
	if in.Op == ir.OpSDiv || in.Op == ir.OpSRem {
		xSign, ySign := b.BinaryInt(ir.OpAShr, x, int64(t.Bits-1)), b.BinaryInt(ir.OpAShr, y, int64(t.Bits-1))
		x, y, sign = withSign(b, x, xSign), withSign(b, y, ySign), xSign
		if in.Op == ir.OpSDiv {
			sign = b.Binary(ir.OpXor, xSign, ySign)
		}
	}
	// The dividend leaves the quotient's register at the top as the quotient enters at the bottom.
	var quotient, remainder ir.Value
	head := in.Block
	repeat(in, b.Zero(ir.I32), b.Int(ir.I32, int64(t.Bits)), 1, func(b *ir.Builder, _ ir.Value) {
		q, r := b.Block.NewPhi(t), b.Block.NewPhi(t)
		shifted := b.Binary(ir.OpOr, b.BinaryInt(ir.OpShl, r, 1), b.BinaryInt(ir.OpLShr, q, int64(t.Bits-1)))
		fits := b.Binary(ir.OpOr, b.Compare(ir.ICmpSLT, r, b.Zero(t)), b.Compare(ir.ICmpUGE, shifted, y))
		quotient = b.Binary(ir.OpOr, b.BinaryInt(ir.OpShl, q, 1), b.Cast(ir.OpZExt, t, fits))
		remainder = b.Select(fits, b.Binary(ir.OpSub, shifted, y), shifted)
		q.AddIncoming(x, head)
		q.AddIncoming(quotient, b.Block)
		r.AddIncoming(b.Zero(t), head)
		r.AddIncoming(remainder, b.Block)
	})
	result := quotient
	if in.Op == ir.OpURem || in.Op == ir.OpSRem {
		result = remainder
	}
	if sign != nil {
		return withSign(ir.Before(in), result, sign)
	}
	return result
}
