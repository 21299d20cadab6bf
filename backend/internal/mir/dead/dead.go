// Package dead removes generic instructions whose results nothing reads.
package dead

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Erase erases mi, and then whatever only served it.
func Erase(mi *mir.Instr) {
	f := mi.Func()
	pending := append(make([]*mir.Instr, 0, 16), mi)
	for first := true; len(pending) > 0; first = false {
		mi, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if !first && (mi.Block() == nil || !mi.IsDead()) {
			continue
		}
		EraseOne(mi)
		for i := range mi.Len() {
			if o := mi.Operand(i); o.IsUse() && !f.HasUses(o.Reg()) {
				if def := f.Def(o.Reg()); def != nil {
					pending = append(pending, def)
				}
			}
		}
	}
}

// EraseOne erases just mi. Debug instructions that named a value which is now gone name no register.
func EraseOne(mi *mir.Instr) {
	f := mi.Func()
	mi.Erase()
	for i := range mi.NumDefs() {
		if r := mi.Reg(i); f.Def(r) == nil {
			for o := range f.Mentions(r) {
				if o.Parent().Op.IsDebug() {
					o.SetReg(target.NoReg)
				}
			}
		}
	}
}
