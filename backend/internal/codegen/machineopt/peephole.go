package machineopt

import (
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// part is a virtual register, or a part of one.
type part struct {
	reg mir.Reg
	sub target.SubReg
}

// Peephole shortens chains of copies, drops a copy that its block has already made, and then offers each
// instruction to the target's own rewrite.
func Peephole(f *mir.Function, rewrite func(*mir.Instr)) {
	m, copies := live.MachineOf(f), mir.Kept[hashed.Table[part, *mir.Instr]](f)
	for _, b := range f.Blocks {
		copies.Reset(0)
		for mi := range b.Instrs() {
			if gathers(mi) && mi.Op != op.PHI && mi.Reg(0).IsVirtual() && shorten(f, m, mi) {
				continue
			}
			if mi.Op == op.COPY && mi.Reg(0).IsVirtual() && mi.Reg(1).IsVirtual() {
				from := part{mi.Reg(1), mi.Operand(1).Sub}
				first := copies.At(hashed.Sum(0).Add(uint64(from.reg)<<16|uint64(from.sub)), from)
				switch earlier := *first; {
				case earlier == nil || earlier.Block() == nil || earlier.Op != op.COPY:
					*first = mi
				case f.Class(earlier.Reg(0)) == f.Class(mi.Reg(0)):
					mi.Erase()
					f.ReplaceReg(mi.Reg(0), earlier.Reg(0))
					continue
				}
			}
			if restoresUnchanged(f, mi) {
				mi.Erase()
				continue
			}
			rewrite(mi)
		}
	}
}

// restoresUnchanged reports whether mi copies a value back to the flag or reserved register that it was taken from,
// which nothing has written since.
func restoresUnchanged(f *mir.Function, mi *mir.Instr) bool {
	if mi.Op != op.COPY || !mi.Reg(0).IsPhysical() {
		return false
	}
	phys, save := mi.Reg(0), f.DefBy(op.COPY, mi.Reg(1))
	if save == nil || save.Reg(1) != phys || save.Block() != mi.Block() ||
		!f.Target.Reserved(phys) && f.Target.PhysClass(phys).Allocatable {
		return false
	}
	for between := save.Next(); between != mi; between = between.Next() {
		if between.Writes(phys) {
			return false
		}
	}
	return true
}

// shorten points the inputs of mi at the nearest earlier home of their values in the result's own register file.
func shorten(f *mir.Function, m live.Machine, mi *mir.Instr) (changed bool) {
	for i := 1; i < mi.Len(); i++ {
		o := mi.Operand(i)
		if !o.Reg().IsVirtual() || mi.Op == op.INSERT_SUBREG && i == 1 {
			continue
		}
		p, ok := earlier(f, part{o.Reg(), o.Sub})
		if !ok {
			continue
		}
		want := f.Class(mi.Reg(0))
		if mi.Op != op.COPY {
			want = m.SubRegClass(want, mi.Operand(i+1).SubRegIndex())
		}
		for ; ok; p, ok = earlier(f, p) {
			if have := m.SubRegClass(f.Class(p.reg), p.sub); m.CommonSubclass(want, have) != nil {
				o.SetReg(p.reg)
				o.Sub, changed = p.sub, true
				break
			}
		}
	}
	return changed
}

// earlier gives where the instruction that writes p took it from.
func earlier(f *mir.Function, p part) (part, bool) {
	def := f.Def(p.reg)
	if def == nil {
		return p, false
	}
	take := func(i int, sub target.SubReg) (part, bool) {
		o := def.Operand(i)
		return part{o.Reg(), o.Sub.Compose(sub)}, o.Reg().IsVirtual() && !o.Is(mir.Undef)
	}
	switch {
	case def.Op == op.COPY && p.sub == 0:
		return take(1, 0)
	case p.sub == 0:
	case def.Op == op.REG_SEQUENCE:
		for i := 1; i < def.Len(); i += 2 {
			if index := def.Operand(i + 1).SubRegIndex(); index == p.sub {
				return take(i, 0)
			} else if at := p.sub.Offset() - index.Offset(); at >= 0 && at+p.sub.Bits() <= index.Bits() {
				return take(i, target.SubRegAt(at, p.sub.Bits()))
			}
		}
	case def.Op == op.INSERT_SUBREG:
		if index := def.Operand(3).SubRegIndex(); index == p.sub {
			return take(2, 0)
		} else if live.Lanes(f, index, 0)&live.Lanes(f, p.sub, 0) == 0 {
			return take(1, p.sub)
		}
	}
	return p, false
}
