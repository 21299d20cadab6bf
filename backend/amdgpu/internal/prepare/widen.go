package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

// The scalar unit has no 16-bit arithmetic. Banks are chosen with that in mind, but a flag asks for uniform operations
// to be widened in the IR already.

// widenedFlags lists the operations that are widened, with what they cannot overflow in 32 bits.
var widenedFlags = map[ir.Opcode]ir.Flags{
	ir.OpAdd: ir.NUW | ir.NSW, ir.OpShl: ir.NUW | ir.NSW, ir.OpSub: ir.NSW, ir.OpMul: ir.NUW,
	ir.OpLShr: 0, ir.OpAShr: 0, ir.OpAnd: 0, ir.OpOr: 0, ir.OpXor: 0, ir.OpICmp: 0, ir.OpSelect: 0,
}

func (a *arithmetic) isWidened(in *ir.Instr) bool {
	if !a.Func.FI.Switches.WidenShortOps || !a.Func.M.Has(subtarget.Insts16Bit) {
		return false
	}
	if _, listed := widenedFlags[in.Op]; !listed && !in.IntrinsicIs("bitreverse") {
		return false
	}
	t := in.Ty
	if in.Op == ir.OpICmp {
		t = in.Args[0].Type()
	}
	short := t.Scalar().IsInt() && t.Scalar().Bits > 1 && t.Scalar().Bits <= 16
	return short && (!t.IsVector() || !a.Func.M.Has(subtarget.VOP3P)) && !a.varies.Get(in)
}

// isSigned reports whether v is, or is chosen by, an operation on signed numbers.
func isSigned(v ir.Value) bool {
	in, _ := v.(*ir.Instr)
	if in != nil && in.Op == ir.OpSelect {
		in, _ = in.Args[0].(*ir.Instr)
	}
	return in != nil && (in.Op == ir.OpAShr || in.Op == ir.OpICmp && in.Pred >= ir.ICmpSGT)
}

func (a *arithmetic) widen(in *ir.Instr) ir.Value {
	s := unsigned
	if isSigned(in) {
		s = signed
	}
	wide := func(i int) ir.Value {
		return a.Resize(s.extend, a.WithScalar(in.Args[i].Type(), ir.I32), in.Args[i])
	}
	var result ir.Value
	switch in.Op {
	case ir.OpICmp:
		return a.Compare(in.Pred, wide(0), wide(1))
	case ir.OpSelect:
		result = a.Select(in.Args[0], wide(1), wide(2))
	case ir.OpCall:
		result = a.BinaryInt(ir.OpLShr, a.Intrinsic("bitreverse", wide(0)), int64(32-in.Ty.Scalar().Bits))
	default:
		flags := widenedFlags[in.Op] | in.Flags&ir.Exact
		if in.Flags.Has(ir.NUW) {
			flags |= ir.NUW | ir.NSW
		}
		result = a.With(flags).Binary(in.Op, wide(0), wide(1))
	}
	return a.Cast(ir.OpTrunc, in.Ty, result)
}
