package ir

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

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
	case in.Op == OpSExt:
		return m.FromInt(in.Ty, constfold.Resize(op.G_SEXT, c.Int(), in.Ty.Bits))
	case in.Op == OpTrunc || in.Op == OpZExt || in.Op == OpBitCast:
		return m.FromInt(in.Ty, constfold.Resize(op.G_ZEXT, c.Int(), in.Ty.Bits))
	}
	return nil
}

var integerOperators = map[Opcode]op.Code{
	OpAdd: op.G_ADD, OpSub: op.G_SUB, OpMul: op.G_MUL, OpAnd: op.G_AND, OpOr: op.G_OR, OpXor: op.G_XOR,
	OpShl: op.G_SHL, OpLShr: op.G_LSHR, OpAShr: op.G_ASHR,
	OpUDiv: op.G_UDIV, OpSDiv: op.G_SDIV, OpURem: op.G_UREM, OpSRem: op.G_SREM,
}

func (m *Module) foldBinary(operator Opcode, a, b *Const) Value {
	if v, ok := constfold.Binary(integerOperators[operator], a.Int(), b.Int()); ok {
		return m.FromInt(a.Ty, v)
	}
	return nil
}

// Int gives the bits of an integer or a float.
func (c *Const) Int() apint.Int {
	if c.Wide != nil {
		return apint.FromBig(c.Ty.Bits, c.Wide)
	}
	return apint.Unsigned(c.Ty.Bits, c.Bits)
}

// FromInt gives the integer or float of type t that has the bits.
func (m *Module) FromInt(t *Type, bits apint.Int) *Const { return m.FromBig(t, bits.Big()) }

// Fold gives the constant or the operand that an instruction is equal to, by the rules for constant expressions, or
// nil.
func (m *Module) Fold(in *Instr) Value { return m.fold(in) }
