package hazard

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/mir"
)

// solve goes round the blocks until what flows between them is stable, and then once more to edit them. walk reports
// whether its block hands on anything new; from the turn that patience numbers on, that starts no further round.
func solve(f *fn.Func, patience int, walk func(b *mir.Block, edit bool) (changed bool)) {
	// fresh marks the blocks that nothing new has reached since their last walk.
	fresh := mir.Scratch[bool](f.Function, f.BlockLimit())
	early := f.Blocks[:behindBackEdges(f)]
	for round, again := 0, len(f.Blocks) > 1; again; round++ {
		again = false
		for i, b := range early {
			if fresh[b.Number] {
				continue
			}
			fresh[b.Number] = true
			if !walk(b, false) {
				continue
			}
			for _, succ := range b.Succs {
				fresh[succ.Number] = false
			}
			again = again || round*len(f.Blocks)+i+1 < patience
		}
	}
	for _, b := range f.Blocks {
		walk(b, true)
	}
}

// behindBackEdges gives the place in the layout from which on all edges lead forwards. What reaches those blocks is
// known by the time that they are edited.
func behindBackEdges(f *fn.Func) (place int) {
	passed := mir.Scratch[bool](f.Function, f.BlockLimit())
	for i, b := range f.Blocks {
		passed[b.Number] = true
		for _, succ := range b.Succs {
			if passed[succ.Number] {
				place = i + 1
			}
		}
	}
	return place
}
