package fn

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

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
	object := ir.Underlying(a.Mem[0].Value)
	return object == ir.Underlying(b.Mem[0].Value) && !ir.IsUndef(object)
}
