package mir

import "github.com/litrun/litrun/backend/internal/hashed"

// Digest sums up what the verifier asks of an instruction that is in a block: its opcode, its operands but for what
// they point at, its accesses, and the type, class and number of definitions of its registers. Of a bank only its
// presence counts, and the flags that only mark the end of a life do not.
func (mi *Instr) Digest() hashed.Sum {
	f := mi.block.fn
	sum := hashed.Sum(f.Props).Add(uint64(mi.Op)<<16 | uint64(len(mi.ops))<<32)
	for i := range mi.ops {
		o := &mi.ops[i]
		value := uint64(o.Imm()) * spread
		if o.IsReg() && o.reg.IsVirtual() {
			v := &f.vregs[o.reg.Index()]
			value = v.digest
			if o.IsDef() && (v.first != o || o.next() != nil && o.next().IsDef()) {
				value++
			}
		}
		flags := o.Flags &^ (Kill | Dead | Renamable)
		sum = sum.Add(value + (uint64(o.Kind) | uint64(flags)<<8 | uint64(o.Sub)<<16 | uint64(o.reg)<<32))
	}
	for _, m := range mi.Mem {
		sum = sum.Add(uint64(m.Type)).Add(uint64(m.Flags))
	}
	return sum
}

// spread is odd and has no pattern, so that a product with it cannot cancel a small change in what it is added to.
const spread = 0xd6e8feb86659fd93

func (info RegInfo) digest() uint64 {
	var facts uint64
	if info.Class != nil {
		facts = uint64(info.Class.ID+1) << 1
	}
	if info.Bank != nil {
		facts |= 1
	}
	return (uint64(info.Type)*spread + facts) * spread
}
