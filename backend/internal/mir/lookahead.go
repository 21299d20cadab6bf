package mir

import "github.com/litrun/litrun/backend/internal/prefetch"

// These fetch ahead for the walks that do not go through the blocks' instructions in order, and so get no help
// from the atlas.

// lookAheadFrom is for a walk that has come to place i of the layout, and reads only the blocks and their edges.
func (f *Function) lookAheadFrom(i int) {
	const distance = 16
	if f.atlas.sites == nil || i+3*distance >= len(f.Blocks) {
		return
	}
	prefetch.Start(f.Blocks[i+3*distance], 1)
	if succs := f.Blocks[i+2*distance].Succs; len(succs) > 0 {
		prefetch.Values(&succs[0], 1)
	}
	for _, to := range f.Blocks[i+distance].Succs {
		prefetch.Start(to, 1)
	}
}

// A scout goes ahead of a walk over the registers, and fetches the first mentions of each. One must have arrived before
// the next is known, so it follows many lists at once, and comes back to each after a pause.
type scout struct {
	lists [scoutPause * scoutDepth]*Operand
	steps int
	// register is the number of the next whose list is to be followed.
	register int
}

const scoutPause, scoutDepth = 8, 6

// advance is called for each register that has mentions.
func (s *scout) advance(f *Function) {
	s.step(f)
	for s.steps < len(s.lists) {
		s.step(f)
	}
}

func (s *scout) step(f *Function) {
	s.steps++
	for i := s.steps % scoutPause; i < len(s.lists); i += scoutPause {
		o := s.lists[i]
		// The walk may have changed the operand.
		if o == nil || !o.IsReg() {
			continue
		}
		prefetch.Values(o.parent, 1)
		s.lists[i] = o.next()
		if o.next() != nil {
			prefetch.Values(o.next(), 1)
		}
	}
	newest := &s.lists[s.steps%len(s.lists)]
	for *newest = nil; *newest == nil && s.register < len(f.vregs); s.register++ {
		*newest = f.vregs[s.register].first
	}
	prefetch.Values(*newest, 1)
}

// LookAheadIn is for a pass that has come to list[i], and goes on in steps of 1 or -1. In a long function it fetches
// the instructions that are next.
func (f *Function) LookAheadIn(list []*Instr, i, step int) {
	if f.atlas.sites != nil {
		lookAheadIn(list, i, step)
	}
}

func lookAheadIn(list []*Instr, i, step int) {
	const distance, mostOperands = 8, 8
	if far := i + 2*distance*step; far >= 0 && far < len(list) {
		prefetch.Values(list[far], 1)
		if operands := list[i+distance*step].ops; len(operands) > 0 {
			prefetch.Values(&operands[0], min(len(operands), mostOperands))
		}
	}
}

// lookAheadToMove is LookAheadIn for Compact, which changes the mentions on either side of each operand too.
func (f *Function) lookAheadToMove(list []*Instr, i int) {
	const distance, mostOperands = 4, 8
	if i+distance >= len(list) || f.NumInstrs() < leastToChart/2 {
		return
	}
	lookAheadIn(list, i, 1)
	operands := list[i+distance].ops
	for j := range min(len(operands), mostOperands) {
		if o := &operands[j]; o.prev != nil {
			prefetch.Values(&f.vregs[o.reg.Index()].first, 1)
			prefetch.Values(o.prev, 1)
			prefetch.Values(o.next(), 1)
		}
	}
}
