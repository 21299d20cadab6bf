package mir

import (
	"iter"
	"math/bits"

	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A census tells what a function holds without a walk over it.
type census struct {
	instrs int
	// opcodes has a bit for each opcode that the function has ever had; distant opcodes share one. flags has their
	// properties.
	opcodes [32]uint64
	flags   target.Flags
}

func (c *census) note(code op.Code, desc *target.Desc) {
	c.opcodes[int(code/64)%len(c.opcodes)] |= 1 << (code % 64)
	c.flags |= desc.Flags
}

// NumInstrs counts the instructions that are in blocks.
func (f *Function) NumInstrs() int { return f.census.instrs }

// MayHave reports false only if no instruction has any of the opcodes. It lets a pass skip its search.
func (f *Function) MayHave(codes ...op.Code) bool {
	for _, code := range codes {
		if f.census.opcodes[int(code/64)%len(f.census.opcodes)]>>(code%64)&1 != 0 {
			return true
		}
	}
	return false
}

// MayHaveAny is MayHave for the opcodes with any of the properties.
func (f *Function) MayHaveAny(flags target.Flags) bool { return f.census.flags&flags != 0 }

// Regs visits, in order, the virtual registers that an operand names; after selection those are few of all. It leaves
// out any that the body makes.
func (f *Function) Regs() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for i, n := 0, len(f.vregs); i < n; i++ {
			rest := f.named[i>>6] >> (i & 63)
			if rest == 0 {
				i |= 63
				continue
			}
			i += bits.TrailingZeros64(rest)
			if i >= n {
				return
			}
			if f.vregs[i].first == nil {
				f.named[i>>6] &^= 1 << (i & 63)
			} else if !yield(target.Virtual(i)) {
				return
			}
		}
	}
}
