package layout

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
)

// A rotator moves the last blocks of a loop's round before its head. They then fall into it, which saves a branch in
// each round, unless as many are lost elsewhere.
type rotator struct {
	*fn.Func
	cycles *flow.Cycles
	runs   []float64
	// places gives each block's index in the layout.
	places []int
}

func rotateLoops(f *fn.Func) {
	graph, blocks := f.Graph()
	r := &rotator{Func: f, cycles: graph.Cycles(), places: make([]int, len(blocks))}
	for i, b := range f.Blocks {
		r.places[b.Number] = i
	}
	for _, n := range slices.Backward(graph.Order()) {
		loop := r.cycles.Of(n)
		if loop == nil || loop.Header != n || len(loop.Blocks) < 2 || loop.Irreducible || r.places[n] == 0 {
			continue
		}
		if r.runs == nil {
			r.runs = f.Frequencies()
		}
		for top := r.above(blocks[n], loop); top != nil; top = r.above(top, loop) {
			r.moveBeforeLoop(top, loop)
			for len(top.Preds) == 1 && len(top.Preds[0].Succs) == 1 && r.isBehindHead(top.Preds[0], loop) {
				top = top.Preds[0]
				r.moveBeforeLoop(top, loop)
			}
		}
	}
}

func (r *rotator) isBehindHead(b *mir.Block, loop *flow.Cycle) bool {
	return r.cycles.Of(b.Number) == loop && r.places[b.Number] > r.places[loop.Header]
}

func (r *rotator) moveBeforeLoop(b *mir.Block, loop *flow.Cycle) {
	first, at := r.places[loop.Header], r.places[b.Number]
	for first > 1 && loop.Contains(r.Blocks[first-1].Number) {
		first--
	}
	copy(r.Blocks[first+1:at+1], r.Blocks[first:at])
	r.Blocks[first] = b
	for i := first; i <= at; i++ {
		r.places[r.Blocks[i].Number] = i
	}
}

// above gives the block that gains most by standing before the top one of a loop, or nil.
func (r *rotator) above(top *mir.Block, loop *flow.Cycle) (best *mir.Block) {
	const rounding = 1e-6
	most := 0.0
	for _, b := range top.Preds {
		// The detour of a triangle would only trade places with the way past it.
		detour := len(b.Preds) == 1 && len(b.Preds[0].Succs) == 2 && slices.Contains(b.Preds[0].Succs, top)
		if !r.isBehindHead(b, loop) || detour {
			continue
		}
		gain := r.taken(b, top) - r.lostAbove(top, loop) - r.lostBefore(b, loop)
		for _, other := range b.Succs {
			if other != top {
				gain -= r.taken(b, other)
			}
		}
		if gain > most+rounding || best != nil && gain > most-rounding && b.Number == top.Number-1 {
			best, most = b, gain
		}
	}
	return best
}

// taken estimates how often an edge is.
func (r *rotator) taken(from, to *mir.Block) float64 {
	return r.runs[from.Number] * from.SuccProb(slices.Index(from.Succs, to)).Share()
}

// lostAbove is how often control falls into a loop's top block from outside.
func (r *rotator) lostAbove(top *mir.Block, loop *flow.Cycle) (lost float64) {
	for _, pred := range top.Preds {
		preferred := func(b *mir.Block) bool { return r.taken(pred, b) > r.taken(pred, top) }
		if !loop.Contains(pred.Number) && !slices.ContainsFunc(pred.Succs, preferred) {
			lost = max(lost, r.taken(pred, top))
		}
	}
	return lost
}

// lostBefore is how often control falls into b where it stands, less what another block would gain in that place.
func (r *rotator) lostBefore(b *mir.Block, loop *flow.Cycle) float64 {
	var from *mir.Block
	for _, pred := range b.Preds {
		// Only the last block of an inner loop can fall out of it.
		inner, next := r.cycles.Of(pred.Number), r.places[pred.Number]+1
		if inner != loop && next < len(r.Blocks) && inner.Contains(r.Blocks[next].Number) {
			continue
		}
		if from == nil || r.taken(pred, b) > r.taken(from, b) {
			from = pred
		}
	}
	if from == nil {
		return 0
	}
	instead := 0.0
	for _, other := range from.Succs {
		if inner := r.cycles.Of(from.Number); other != b && loop.Contains(other.Number) &&
			(inner == loop || !inner.Contains(other.Number)) {
			instead = max(instead, r.taken(from, other))
		}
	}
	return max(r.taken(from, b)-instead, 0)
}
