package mir

import "github.com/litrun/litrun/backend/internal/mir/op"

// CanReplace reports whether the readers of old may read with instead: both are virtual, of one type, and old asks
// for no class or bank that with lacks.
func (f *Function) CanReplace(old, with Reg) bool {
	want, have := f.RegInfo(old), f.RegInfo(with)
	switch {
	case !old.IsVirtual() || !with.IsVirtual() || want.Type != have.Type:
		return false
	case want == have || want.Class == nil && want.Bank == nil:
		return true
	}
	return want.Bank != nil && have.Class != nil && have.Class.Bank == want.Bank
}

// ReplaceUses makes the readers of old read with instead, and tells the observer. The definition of old stays.
func (f *Function) ReplaceUses(old, with Reg) {
	if old == with {
		return
	}
	users := make([]*Instr, 0, 8)
	for o := range f.Mentions(old) {
		if !o.IsDef() {
			users = append(users, o.parent)
			f.Changing(o.parent)
			o.SetReg(with)
		}
	}
	for _, mi := range users {
		f.Changed(mi)
	}
}

// CopySource is Source through copies only: it stops at a hint, and so keeps what that says.
func (f *Function) CopySource(r Reg) Reg {
	for range f.NumRegs() {
		def := f.DefBy(op.COPY, r)
		if def == nil || def.Type(1) == 0 || def.Operand(1).Sub != 0 || def.IsPinnedCopy() {
			break
		}
		r = def.Reg(1)
	}
	return r
}

// SwapOperands is Operand.Set for two operands that change places.
func (mi *Instr) SwapOperands(i, j int) {
	if i == j {
		return
	}
	a, b := &mi.ops[i], &mi.ops[j]
	if !a.IsReg() {
		mi.Untie(j)
	}
	if !b.IsReg() {
		mi.Untie(i)
	}
	f := a.function()
	f.unlink(a)
	f.unlink(b)
	tiedA, tiedB := a.tied(), b.tied()
	*a, *b = *b, *a
	a.setTied(tiedA)
	b.setTied(tiedB)
	f.link(a)
	f.link(b)
}

// Refill gives mi, which is in a block, another opcode and just these operands, as the newest mentions of their
// registers. It saves making an instruction to take mi's place. The operands must be copies; observers are not told.
func (mi *Instr) Refill(code op.Code, operands ...Operand) {
	for i := range mi.ops {
		mi.block.fn.unlink(&mi.ops[i])
		mi.ops[i] = Operand{}
	}
	mi.ops = mi.ops[:0]
	mi.SetOp(code)
	for i := range operands {
		mi.push(&operands[i])
	}
}
