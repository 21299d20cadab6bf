package abi

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// offsetLocalVariables addresses each of a kernel's variables in local memory from the first of them, as the members of
// one block that they are in llc. The combiner can then move the offset into the access.
func (l *lowering) offsetLocalVariables() {
	if l.info.Program == nil || !l.f.MayHave(op.G_GLOBAL_VALUE) {
		return
	}
	addresses := l.info.Program.LDS.Kernels[l.f.IR].Addresses
	var first *ir.Global
	for v, address := range addresses {
		if first == nil || address < addresses[first] {
			first = v
		}
	}
	if len(addresses) < 2 {
		return
	}
	var base *mir.Instr
	for mi := range l.f.Blocks[0].Instrs() {
		if mi.Op != op.G_GLOBAL_VALUE {
			continue
		}
		v, _ := mi.Operand(1).Global().(*ir.Global)
		address, own := addresses[v]
		if !own {
			continue
		}
		b := mir.Before(mi)
		if base == nil {
			base = l.f.Def(b.Value(op.G_GLOBAL_VALUE, mi.Type(0), mir.Global(first, 0, 0)))
		}
		result := mi.Reg(0)
		if v == first {
			mi.Erase()
			l.f.ReplaceReg(result, base.Reg(0))
			continue
		}
		offset := b.Constant(mir.S32, int64(address-addresses[first]))
		b.With(mir.NoUnsignedWrap).Op(op.G_PTR_ADD, mir.Into(result), base.Reg(0), offset)
		mi.Erase()
	}
}
