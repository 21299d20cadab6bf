package mir

import (
	"iter"

	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// RegInfo is what is known about a virtual register. It has a class, a bank or neither; a type until it is selected.
type RegInfo struct {
	Type  Type
	Class *target.RegClass
	Bank  *target.Bank
}

type vreg struct {
	RegInfo
	// first starts the list of the register's operands: definitions first, then uses from the oldest. Its prev is the
	// last of them, whose next is nil.
	first *Operand
	// digest sums up RegInfo.
	digest uint64
	hint   Reg
	// name is a place in Function.regNames, counted from one.
	name int32
}

// NewReg makes a virtual register of a type.
func (f *Function) NewReg(t Type) Reg { return f.NewRegWith(RegInfo{Type: t}) }

// NewRegIn makes a virtual register of a class.
func (f *Function) NewRegIn(c *target.RegClass) Reg { return f.NewRegWith(RegInfo{Class: c}) }

// NewRegWith makes a virtual register.
func (f *Function) NewRegWith(info RegInfo) Reg {
	f.charge(1)
	if n := len(f.vregs); n%64 == 0 {
		f.named = append(f.named[:n/64], 0)
	}
	f.vregs = slab.Append(f.vregs, vreg{RegInfo: info, digest: info.digest()})
	return target.Virtual(len(f.vregs) - 1)
}

// NumRegs counts the virtual registers ever made, so it sizes a table indexed by Reg.Index.
func (f *Function) NumRegs() int { return len(f.vregs) }

// ClearRegs forgets all virtual registers, once no instruction mentions one.
func (f *Function) ClearRegs() {
	f.vregs = f.vregs[:0]
	for i := range f.LiveIns {
		f.LiveIns[i].Virtual = target.NoReg
	}
}

// RegInfo gives all that is known about r; nothing for a physical register.
func (f *Function) RegInfo(r Reg) RegInfo {
	if !r.IsVirtual() {
		return RegInfo{}
	}
	return f.vregs[r.Index()].RegInfo
}

// SetRegInfo replaces the type, class and bank of r.
func (f *Function) SetRegInfo(r Reg, info RegInfo) {
	v := &f.vregs[r.Index()]
	v.RegInfo, v.digest = info, info.digest()
}

// Type gives the type of r, or zero.
func (f *Function) Type(r Reg) Type { return f.RegInfo(r).Type }

// SetType changes the type of r.
func (f *Function) SetType(r Reg, t Type) {
	info := f.RegInfo(r)
	info.Type = t
	f.SetRegInfo(r, info)
}

// Class gives the class of a virtual register, or nil.
func (f *Function) Class(r Reg) *target.RegClass { return f.RegInfo(r).Class }

// SetClass gives r a class in place of its bank.
func (f *Function) SetClass(r Reg, c *target.RegClass) {
	f.SetRegInfo(r, RegInfo{Type: f.Type(r), Class: c})
}

// Bank gives the bank that was assigned to a virtual register, or nil; a register with a class has none.
func (f *Function) Bank(r Reg) *target.Bank { return f.RegInfo(r).Bank }

// SetBank gives r a bank in place of its class.
func (f *Function) SetBank(r Reg, b *target.Bank) { f.SetRegInfo(r, RegInfo{Type: f.Type(r), Bank: b}) }

// RegName gives the name that a virtual register has in place of its number, or "".
func (f *Function) RegName(r Reg) string {
	if at := f.vregs[r.Index()].name; at != 0 {
		return f.regNames[at-1]
	}
	return ""
}

// SetRegName names a virtual register.
func (f *Function) SetRegName(r Reg, name string) {
	if name != f.RegName(r) {
		f.regNames = append(f.regNames, name)
		f.vregs[r.Index()].name = int32(len(f.regNames))
	}
}

// Hint gives the register that r would best share, or NoReg.
func (f *Function) Hint(r Reg) Reg { return f.vregs[r.Index()].hint }

// SetHint records the register that r would best share.
func (f *Function) SetHint(r, hint Reg) { f.vregs[r.Index()].hint = hint }

// Bits gives the width of any register: that of its type, or else of its class.
func (f *Function) Bits(r Reg) int {
	switch info := f.RegInfo(r); {
	case r.IsPhysical():
		return r.Bits()
	case info.Type == 0 && info.Class != nil:
		return info.Class.Bits
	default:
		return info.Type.Bits()
	}
}

// Constrain narrows the class of r so that it lies within c. It reports false, changing nothing, if no class does.
func (f *Function) Constrain(r Reg, c *target.RegClass) bool {
	if old := f.Class(r); old != nil && old != c {
		if c = f.Target.CommonSubclass(old, c); c == nil {
			return false
		}
	}
	f.SetClass(r, c)
	return true
}

// ConstrainLike gives r the type, class and bank of model too, so that r can replace it. It reports false, changing
// nothing, if they clash.
func (f *Function) ConstrainLike(r, model Reg) bool {
	have, want := f.RegInfo(r), f.RegInfo(model)
	switch {
	case have.Type != 0 && want.Type != 0 && have.Type != want.Type:
		return false
	case want.Class != nil:
		if have.Bank != nil || !f.Constrain(r, want.Class) {
			return false
		}
	case want.Bank != nil:
		if have.Class != nil || have.Bank != nil && have.Bank != want.Bank {
			return false
		}
		f.SetBank(r, want.Bank)
	}
	if want.Type != 0 {
		f.SetType(r, want.Type)
	}
	return true
}

// link enters a virtual register's operand in its list. Like unlink it accepts a nil f, for an operand in no function.
func (f *Function) link(o *Operand) {
	if f == nil || !o.Reg().IsVirtual() {
		return
	}
	v := &f.vregs[o.reg.Index()]
	first := v.first
	if first == nil {
		o.prev, v.first = o, o
		f.named[o.reg.Index()>>6] |= 1 << (o.reg & 63)
		return
	}
	last := first.prev
	o.prev, first.prev = last, o
	if o.IsDef() {
		o.link, v.first = toMention(first), o
	} else {
		last.link = toMention(o)
	}
}

func (f *Function) unlink(o *Operand) {
	if o.prev == nil {
		return
	}
	v := &f.vregs[o.reg.Index()]
	if o.next() != nil {
		o.next().prev = o.prev
	} else {
		v.first.prev = o.prev
	}
	if o == v.first {
		v.first = o.next()
	} else {
		o.prev.link = o.link
	}
	o.prev, o.link = nil, link{}
}

// moveOperand gives an operand another address, and keeps its place in its register's list.
func moveOperand(to, from *Operand) {
	*to = *from
	if to.prev == nil {
		return
	}
	v := &to.function().vregs[to.reg.Index()]
	if v.first == from {
		v.first = to
	} else {
		to.prev.link = toMention(to)
	}
	if to.next() != nil {
		to.next().prev = to
	} else {
		v.first.prev = to
	}
}

// firstMention gives the start of r's list, or nil.
func (f *Function) firstMention(r Reg) *Operand {
	if !r.IsVirtual() {
		return nil
	}
	return f.vregs[r.Index()].first
}

// Mentions visits every operand that names the virtual register r, definitions first. The body may change the current
// one.
func (f *Function) Mentions(r Reg) iter.Seq[*Operand] {
	return func(yield func(*Operand) bool) {
		for o := f.firstMention(r); o != nil; {
			next := o.next()
			if !yield(o) {
				return
			}
			o = next
		}
	}
}

// Uses visits the operands that read r, oldest first, but for those of debug instructions.
func (f *Function) Uses(r Reg) iter.Seq[*Operand] {
	return func(yield func(*Operand) bool) {
		for o := range f.Mentions(r) {
			if f.isRead(o) && !yield(o) {
				return
			}
		}
	}
}

// isRead looks at the instruction, which may lie far off in memory, only if it must.
func (f *Function) isRead(o *Operand) bool {
	return !o.IsDef() && (!f.census.debug || !o.parent.Op.IsDebug())
}

// Users lists the instructions that read r. One that reads it twice in a row is listed once.
func (f *Function) Users(r Reg) []*Instr { return f.appendUsers(make([]*Instr, 0, 8), r) }

// appendUsers is apart so that Users is inlined, and a short list stays on the caller's stack.
func (f *Function) appendUsers(users []*Instr, r Reg) []*Instr {
	for o := range f.Uses(r) {
		if len(users) == 0 || users[len(users)-1] != o.parent {
			users = append(users, o.parent)
		}
	}
	return users
}

// HasUses reports whether anything reads r.
func (f *Function) HasUses(r Reg) bool {
	for o := f.firstMention(r); o != nil; o = o.next() {
		if f.isRead(o) {
			return true
		}
	}
	return false
}

// OnlyUse gives the operand that reads r if there is exactly one, or else nil.
func (f *Function) OnlyUse(r Reg) *Operand {
	var only *Operand
	for o := range f.Uses(r) {
		if only != nil {
			return nil
		}
		only = o
	}
	return only
}

// HasOneUse reports whether exactly one operand reads r.
func (f *Function) HasOneUse(r Reg) bool { return f.OnlyUse(r) != nil }

// DefOperand gives the newest operand that writes the virtual register r, or nil.
func (f *Function) DefOperand(r Reg) *Operand {
	if o := f.firstMention(r); o != nil && o.IsDef() {
		return o
	}
	return nil
}

// Def gives the newest instruction that writes the virtual register r, or nil. In SSA form it is the only one.
func (f *Function) Def(r Reg) *Instr {
	if o := f.DefOperand(r); o != nil {
		return o.parent
	}
	return nil
}

// HasOneDef reports whether exactly one operand writes r.
func (f *Function) HasOneDef(r Reg) bool {
	o := f.DefOperand(r)
	return o != nil && (o.next() == nil || !o.next().IsDef())
}

// ReplaceReg renames old everywhere, its definitions too. Observers are not told.
func (f *Function) ReplaceReg(old, to Reg) {
	for o := range f.Mentions(old) {
		o.SetReg(to)
	}
}

// ClearKills drops the kill flags of r, as is due when its life grows.
func (f *Function) ClearKills(r Reg) {
	for o := range f.Mentions(r) {
		o.Flags &^= Kill
	}
}
