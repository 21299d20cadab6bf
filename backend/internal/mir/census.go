package mir

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A census tells what a function holds without a walk over it.
type census struct {
	instrs int
	// kinds lists the opcodes that the function has had since the last Compact. opcodes has a bit for each, and
	// flags has their properties.
	kinds   []kind
	opcodes []uint64
	flags   target.Flags
	// debug says that one of them only describes the source.
	debug bool
}

type kind struct {
	code op.Code
	desc *target.Desc
}

func (c *census) has(code op.Code) bool {
	return int(code/64) < len(c.opcodes) && c.opcodes[code/64]>>(code%64)&1 != 0
}

func (c *census) note(code op.Code, desc *target.Desc) {
	if !c.has(code) {
		c.add(code, desc)
	}
}

func (c *census) add(code op.Code, desc *target.Desc) {
	if missing := int(code/64) + 1 - len(c.opcodes); missing > 0 {
		c.opcodes = append(c.opcodes, make([]uint64, missing)...)
	}
	c.opcodes[code/64] |= 1 << (code % 64)
	c.kinds = append(c.kinds, kind{code: code, desc: desc})
	c.flags |= desc.Flags
	c.debug = c.debug || code.IsDebug()
}

func (c *census) forgetOpcodes() {
	for _, k := range c.kinds {
		c.opcodes[k.code/64] = 0
	}
	c.kinds, c.flags, c.debug = c.kinds[:0], 0, false
}

// NumInstrs counts the instructions that are in blocks.
func (f *Function) NumInstrs() int { return f.census.instrs }

// MayHave reports false only if no instruction has any of the opcodes. It lets a pass skip its search.
func (f *Function) MayHave(codes ...op.Code) bool { return slices.ContainsFunc(codes, f.census.has) }

// MayHaveSuch is MayHave for the opcodes that pass a test.
func (f *Function) MayHaveSuch(test func(op.Code, *target.Desc) bool) bool {
	return slices.ContainsFunc(f.census.kinds, func(k kind) bool { return test(k.code, k.desc) })
}

// MayHaveAny is MayHave for the opcodes with any of the properties.
func (f *Function) MayHaveAny(flags target.Flags) bool { return f.census.flags&flags != 0 }

// Having is Instrs for those whose opcode has any of the properties. It takes no time if there never was one.
func (f *Function) Having(flags target.Flags) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		if !f.MayHaveAny(flags) {
			return
		}
		for mi := range f.Instrs() {
			if mi.Is(flags) && !yield(mi) {
				return
			}
		}
	}
}

// Regs visits, in order, the virtual registers that an operand names; after selection those are few of all. It leaves
// out any that the body makes.
func (f *Function) Regs() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		var ahead *scout
		if f.atlas.sites != nil {
			ahead = new(scout)
		}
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
				continue
			}
			if ahead != nil {
				ahead.advance(f)
			}
			if !yield(target.Virtual(i)) {
				return
			}
		}
	}
}
