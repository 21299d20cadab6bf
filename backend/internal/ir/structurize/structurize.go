// Package structurize reshapes a function's control flow so that a wave can follow it with an execution mask.
//
// Afterwards there is one return, and every two-way branch is one of
//
//	br %c, %then, %join      %then starts a region that only this branch enters and that leaves only to %join,
//	                         which nothing else leads to
//	br %c, %exit, %header    the only way out of a loop, and the only way back; nothing else leads to %exit
//
// The blocks are put in one order, in which every edge but a back edge leads forward and each loop stands together.
// One sweep then strings them on a line. Each new edge carries routes: for every block that a lane on it may be heading
// for, the condition under which it is, and the values for that block's phis. A block that all lanes are heading for
// simply comes next. Any other gets a branch round it, and round the blocks behind it that only it leads to. Where
// edges meet, a Flow block merges their routes with phis. An if-else thus becomes two ifs:
//
//	br %c, A, B      br !%c, B, Flow
//	A: br J          B: br Flow
//	B: br J          Flow: %a = phi [true, entry], [false, B]; br %a, A, J
//
// Each block is placed once, so the sweep ends, in time proportional to the routes that it merges.
//
// The function must have no unreachable blocks, and no terminators but br, ret and unreachable.
package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Possible reports whether f has only terminators that Run knows.
func Possible(f *ir.Function) bool {
	return !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		op := b.Terminator().Op
		return op != ir.OpBr && op != ir.OpRet && op != ir.OpUnreachable
	})
}

// Run reshapes f.
func Run(f *ir.Function) {
	dropNeedlessConditions(f)
	for giveLoopsOneEntry(f) {
	}
	giveLoopsAnExit(f)
	unifyReturns(f)

	s := newSweep(f)
	s.line(&s.body, []edge{{}}, false)
	s.finish()
	repairDominance(f)
}

// item is a block, or the loop that it heads.
type item struct {
	block *ir.Block
	loop  *queue
}

// queue holds the items of the function, or of one loop, that are not placed yet.
type queue []item

type sweep struct {
	*router
	body queue
	// forward counts the edges into each block, but for back edges.
	forward map[*ir.Block]int
	// unplaced holds the Flow blocks that will stand before the next block to be placed.
	unplaced []*ir.Block
	flows    map[*ir.Block][]*ir.Block
	original []*ir.Block
}

func newSweep(f *ir.Function) *sweep {
	s := &sweep{
		forward:  map[*ir.Block]int{},
		flows:    map[*ir.Block][]*ir.Block{},
		original: slices.Clone(f.Blocks),
	}
	graph := f.Graph()
	cycles := graph.Cycles()
	queues := map[*flow.Cycle]*queue{nil: &s.body}
	for _, n := range graph.ReversePostOrder() {
		b, cycle := f.Blocks[n], cycles.Of(n)
		heads := cycle != nil && cycle.Header == n
		if heads {
			queues[cycle] = &queue{}
			*queues[cycle.Parent] = append(*queues[cycle.Parent], item{block: b, loop: queues[cycle]})
		}
		*queues[cycle] = append(*queues[cycle], item{block: b})
		for _, pred := range graph.Preds[n] {
			if !heads || !cycle.Contains(pred) {
				s.forward[b]++
			}
		}
	}
	s.router = newRouter(f, f.Blocks)
	return s
}

// line places the next item, which the edges all lead to, and then those that follow. Within a branch it stops at the
// first that can be reached from outside the branch. It gives the one open edge that is left.
func (s *sweep) line(items *queue, in []edge, inBranch bool) edge {
	for {
		in = s.place(items, in)
		for !s.allReach(in, items) {
			at := s.gather(in)
			if len(*items) == 0 || inBranch && !s.holdsAllWays([]edge{at}, (*items)[0].block) {
				return at
			}
			taken, skipped := s.split(at, (*items)[0].block)
			in = []edge{s.line(items, []edge{taken}, true), skipped}
		}
	}
}

// allReach reports whether the edges lead to the next item alone, and nothing else does.
func (s *sweep) allReach(in []edge, items *queue) bool {
	if len(*items) == 0 {
		return false
	}
	next := (*items)[0].block
	elsewhere := func(e edge) bool { return len(e.routes) != 1 || e.routes[0].to != next }
	return !slices.ContainsFunc(in, elsewhere) && s.holdsAllWays(in, next)
}

// holdsAllWays reports whether the edges stand for all the forward edges that b had.
func (s *sweep) holdsAllWays(in []edge, b *ir.Block) bool {
	ways := 0
	for _, e := range in {
		if r := e.routeTo(b); r != nil {
			ways += r.ways
		}
	}
	return ways == s.forward[b]
}

// gather gives one edge, from a block without a branch of its own yet, that carries the routes of all.
func (s *sweep) gather(in []edge) edge {
	if len(in) == 1 && in[0].side == whole {
		return in[0]
	}
	return s.flow(in)
}

func (s *sweep) flow(in []edge) edge {
	out := s.merge("Flow", in)
	s.unplaced = append(s.unplaced, out.from)
	return out
}

// place leads the edges to the next item, and gives the edges that leave it.
func (s *sweep) place(items *queue, in []edge) []edge {
	next := (*items)[0]
	*items = (*items)[1:]
	if next.loop != nil {
		return s.placeLoop(next, in)
	}
	if len(s.unplaced) > 0 {
		s.flows[next.block] = s.unplaced
		s.unplaced = nil
	}
	for _, e := range in {
		s.connect(e, next.block)
	}
	return []edge{s.leave(next.block)}
}

func (s *sweep) placeLoop(loop item, in []edge) []edge {
	// The exec mask is restored at a join, which must not happen in every round.
	if len(in) > 1 || in[0].side == onFalse || in[0].leavesLoop {
		in = []edge{s.flow(in)}
	}
	latch := s.line(loop.loop, in, false)
	again, exit := s.splitLatch(latch, loop.block)
	s.connect(again, loop.block)
	return []edge{exit}
}

// finish puts each Flow block before the block that was placed after it.
func (s *sweep) finish() {
	s.f.Blocks = nil
	for _, b := range s.original {
		s.f.Blocks = append(s.f.Blocks, s.flows[b]...)
		s.f.Blocks = append(s.f.Blocks, b)
	}
	s.tidy()
}
