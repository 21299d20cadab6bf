package fn

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Underlying follows a pointer of the IR back to its object, and gives its offset there if that is constant.
func Underlying(layout *ir.Layout, v ir.Value) (object ir.Value, offset int64, exact bool) {
	exact = true
	for {
		in, _ := v.(*ir.Instr)
		if c, ok := v.(*ir.Const); ok {
			in = c.Expr
		}
		if in == nil || in.Op != ir.OpGetElementPtr && in.Op != ir.OpAddrSpaceCast && in.Op != ir.OpBitCast {
			return v, offset, exact
		}
		for i, index := range in.Args[1:] {
			c, ok := index.(*ir.Const)
			if exact = exact && ok && c.Kind == ir.ConstInt && (i == 0 || c.IsZero()); exact && i == 0 {
				offset += c.Int64() * int64(layout.AllocSize(in.Elem))
			}
		}
		v = in.Args[0]
	}
}

// isDistinctObject reports whether no other such value points into the same memory.
func isDistinctObject(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Global:
		return !v.Alias
	case *ir.Instr:
		return v.Op == ir.OpAlloca
	case *ir.Param:
		return v.Attrs.Has("noalias")
	}
	return false
}

// SameObject reports whether two accesses start from one register, or lie in one object of the IR.
func (f *Func) SameObject(a, b *mir.Instr, p, q *Address) bool {
	switch {
	case len(p.Base) == 0 || len(q.Base) == 0:
		return len(p.Base) == len(q.Base)
	case p.Base[0].Equal(q.Base[0]):
		return true
	case len(a.Mem) != 1 || len(b.Mem) != 1 || a.Mem[0].AddrSpace != b.Mem[0].AddrSpace || a.Mem[0].Value == nil ||
		b.Mem[0].Value == nil:
		return false
	}
	x, _, _ := Underlying(f.Module.Layout, a.Mem[0].Value)
	y, _, _ := Underlying(f.Module.Layout, b.Mem[0].Value)
	c, constant := x.(*ir.Const)
	return x == y && (!constant || !c.IsUndef())
}
