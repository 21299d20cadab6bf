package mir

import "slices"

// A function of fewer instructions than this lies in the processor's nearer caches, in whatever order.
const leastToCompact = 4000

// IsScattered reports whether a long function has had so many instructions made or moved that Compact would pay.
func (f *Function) IsScattered() bool {
	return f.NumInstrs() >= leastToCompact && f.attached > f.NumInstrs()/3
}

// Compact copies the instructions and their operands so that they lie in memory as they stand in the code. A walk
// then reads memory in order, where it would wait for each instruction, and what erased ones took is used again.
//
// Every address of an instruction or an operand is void afterwards, so this is for the time between two passes.
func (f *Function) Compact() {
	f.attached = 0
	old := f.space
	f.space = space{instrs: old.instrs.Split(), operands: old.operands.Split()}
	f.census.forgetOpcodes()
	sites := make([]site, 1+(len(f.Blocks)+blocksPerSite-1)/blocksPerSite)
	for i, b := range f.Blocks {
		f.relocateAll(b, &sites[1+i/blocksPerSite].settled)
	}
	f.chart(sites)
	f.instrs.Absorb(old.instrs)
	f.operands.Absorb(old.operands)
}

func (f *Function) relocateAll(b *Block, to *extent) {
	// Following the list waits for each instruction in turn. From a table of them, the rest can be fetched ahead.
	old := Kept[[]*Instr](f)
	*old = slices.AppendSeq(slices.Grow((*old)[:0], f.NumInstrs()), b.Instrs())
	b.first, b.last = nil, nil
	for i := range *old {
		f.lookAheadToMove(*old, i)
		mi := f.relocate((*old)[i])
		mi.prev = b.last
		if b.last == nil {
			b.first = mi
		} else {
			b.last.next = mi
		}
		b.last = mi
		to.add(mi)
	}
}

func (f *Function) relocate(old *Instr) *Instr {
	mi := f.instrs.New()
	*mi = *old
	f.census.note(mi.Op, mi.Desc)
	mi.ops = f.operands.Take(len(old.ops))
	for i := range mi.ops {
		moveOperand(&mi.ops[i], &old.ops[i])
		mi.ops[i].parent = mi
	}
	return mi
}
