package ir

import "math/big"

// fold simplifies a constant expression in the ways that LLVM does on reading one, or returns nil.
func (m *Module) fold(in *Instr) Value {
	first, _ := in.Args[0].(*Const)
	switch {
	case in.Op.IsCast() && in.Ty == in.Args[0].Type():
		return in.Args[0]
	case in.Op == OpGetElementPtr && in.Ty == in.Args[0].Type() && allZero(in.Args[1:]):
		return in.Args[0]
	case first == nil:
		return nil
	case in.Op.IsCast():
		return m.foldCast(in, first)
	case in.Op == OpGetElementPtr && first.IsUndef():
		return m.undefLike(first, in.Ty)
	case in.Op == OpExtractElement:
		if index, ok := in.Args[1].(*Const); ok && index.Kind == ConstInt {
			return m.Elem(first, int(index.Bits))
		}
	case in.Op.IsBinary():
		if second, ok := in.Args[1].(*Const); ok && first.Kind == ConstInt && second.Kind == ConstInt {
			return m.foldBinary(in.Op, first, second)
		}
	}
	return nil
}

func allZero(values []Value) bool {
	for _, v := range values {
		if c, ok := v.(*Const); !ok || !c.IsZero() {
			return false
		}
	}
	return true
}

func (m *Module) undefLike(c *Const, t *Type) *Const {
	if c.Kind == ConstPoison {
		return m.Poison(t)
	}
	return m.Undef(t)
}

func (m *Module) foldCast(in *Instr, c *Const) Value {
	switch {
	case c.Kind == ConstUndef && (in.Op == OpZExt || in.Op == OpSExt || in.Op == OpUIToFP || in.Op == OpSIToFP):
		return m.Zero(in.Ty) // not every value can come of these
	case c.IsUndef():
		return m.undefLike(c, in.Ty)
	case c.IsZero() && in.Op != OpAddrSpaceCast:
		return m.Zero(in.Ty)
	case c.Kind > ConstFloat || !in.Ty.IsInt() && !in.Ty.IsFloat():
	case in.Op == OpSExt && c.Ty.Bits <= 64:
		return m.FromBig(in.Ty, big.NewInt(c.Int64()))
	case in.Op == OpTrunc || in.Op == OpZExt || in.Op == OpBitCast:
		return m.FromBig(in.Ty, c.Big())
	}
	return nil
}

func (m *Module) foldBinary(op Opcode, a, b *Const) Value {
	x, y := a.Big(), b.Big()
	switch op {
	case OpAdd:
		return m.FromBig(a.Ty, x.Add(x, y))
	case OpSub:
		return m.FromBig(a.Ty, x.Sub(x, y))
	case OpXor:
		return m.FromBig(a.Ty, x.Xor(x, y))
	}
	return nil
}

// Fold gives the constant or the operand that an instruction is equal to, by the rules for constant expressions, or
// nil.
func (m *Module) Fold(in *Instr) Value { return m.fold(in) }
