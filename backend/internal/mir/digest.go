package mir

import "github.com/litrun/litrun/backend/internal/hashed"

// Digest sums up an instruction that is in a block: its opcode and flags, its operands but for what they point at, its
// accesses, and the type, class and number of definitions of its registers. Of a bank only its presence counts.
func (mi *Instr) Digest() hashed.Sum {
	f := mi.block.fn
	sum := hashed.Sum(f.Props).Add(uint64(mi.Op)<<16 | uint64(mi.Flags)<<32).Add(uint64(len(mi.ops)))
	for i := range mi.ops {
		o := &mi.ops[i]
		sum = sum.Add(uint64(o.Kind) | uint64(o.Flags)<<8 | uint64(o.Sub)<<16 | uint64(o.reg)<<32)
		if !o.IsReg() {
			sum = sum.Add(uint64(o.Imm))
		} else if o.reg.IsVirtual() {
			sum = sum.Add(f.vregs[o.reg.Index()].digest(o))
		}
	}
	for _, m := range mi.Mem {
		sum = sum.Add(uint64(m.Type)).Add(uint64(m.Flags))
	}
	return sum
}

// digest sums up a register as one of its operands sees it.
func (v *vreg) digest(o *Operand) uint64 {
	var facts uint64
	if v.Class != nil {
		facts = uint64(v.Class.ID+1) << 2
	}
	if v.Bank != nil {
		facts |= 1
	}
	if o.IsDef() && (v.first != o || o.next != nil && o.next.IsDef()) {
		facts |= 2
	}
	return uint64(hashed.Sum(0).Add(uint64(v.Type))) ^ facts
}
