package ir

import "github.com/litrun/litrun/backend/internal/prefetch"

// LookAhead is for a walk that has come to block i. In a function that is too long for the processor's caches, it
// fetches what the walk will need next.
func (f *Function) LookAhead(i int) {
	const leastBlocks = 5000
	if len(f.Blocks) >= leastBlocks {
		lookAhead(f.Blocks[min(i, len(f.Blocks)):])
	}
}

// lookAhead takes each step for a nearer block than the last, as it needs what that has fetched.
func lookAhead(blocks []*Block) {
	const distance, mostInstrs = 16, 16
	if len(blocks) <= 3*distance {
		return
	}
	prefetch.Values(blocks[3*distance], 1)
	if list := blocks[2*distance].Instrs; len(list) > 0 {
		prefetch.Values(&list[0], min(len(list), mostInstrs))
	}
	list := blocks[distance].Instrs
	for _, in := range list[:min(len(list), mostInstrs)] {
		prefetch.Start(in, hotBytes)
	}
}

// hotBytes covers the fields of an Instr up to Blocks, which are all that most walks read.
const hotBytes = 112
