// Package structurize reshapes a function's control flow so that a wave can follow it with an execution mask.
//
// Afterwards every two-way branch that does not choose between returns is one of
//
//	br %c, %then, %join      %then starts a part that only this branch enters and that leaves only to %join,
//	                         which nothing else leads to, unless it heads a loop
//	br %c, %exit, %header    the only way out of a loop, and the only way back
//
// The function is divided into nested regions with one entry and one exit. One sweep strings the blocks and inner
// regions of each on a line. Each new edge carries routes: for every block that a lane on it may be heading for, the
// condition under which it is, and the values for that block's phis. A block that all lanes are heading for simply
// comes next. Any other gets a branch round it, and round the blocks behind it that only it leads to. Where edges
// meet, a Flow block merges their routes with phis. An if-else thus becomes two ifs:
//
//	br %c, A, B      br !%c, B, Flow
//	A: br J          B: br Flow
//	B: br J          Flow: %a = phi [true, entry], [false, B]; br %a, A, J
//
// Each block is placed once, so the sweep ends, in time proportional to the routes that it merges. There are Flow
// blocks where llc has them, also where it could do without, since tests name them.
//
// The function must have no unreachable blocks, and no terminators but br, ret and unreachable.
package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// Possible reports whether f has only terminators that Run knows.
func Possible(f *ir.Function) bool {
	return !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		op := b.Terminator().Op
		return op != ir.OpBr && op != ir.OpRet && op != ir.OpUnreachable
	})
}

// Run reshapes f, every block of which must lead to an end; see [GiveLoopsAnExit].
func Run(f *ir.Function) {
	dropNeedlessConditions(f)
	for giveLoopsOneEntry(f) {
	}
	giveLoopsOneExit(f)

	s := &sweep{shape: f.Shape(), forward: ir.NewTable[int](f), passedOver: map[[2]*ir.Block]bool{}}
	s.rank = ranks(s.shape)
	for n, preds := range s.shape.Preds {
		for _, pred := range preds {
			if !s.shape.Dominators.Dominates(n, pred) {
				*s.forward.At(f.Blocks[n])++
			}
		}
	}
	root, loose := findRegions(s.shape), ir.NewTable[bool](f)
	for _, it := range root.items {
		loose.Set(it.block, it.inner == nil)
	}
	s.router = newRouter(f, f.Blocks, func(from *ir.Block) bool { return !loose.Get(from) })
	for _, it := range slices.Backward(root.items) {
		if it.inner != nil {
			for _, e := range slices.Backward(s.region(it.inner)) {
				s.connect(e, it.inner.exit)
			}
		}
	}
	s.insertFlows(root)
	s.tidy()
	repairDominance(f)
}

type sweep struct {
	*router
	// shape is the control flow before the sweep, and rank each block's place in its reverse post-order.
	shape *ir.Shape
	rank  []int
	// forward counts the edges into each block, but for back edges.
	forward *ir.Table[int]
	// passedOver holds the two sides of each branch whose second is taken by all lanes that skip the first.
	passedOver map[[2]*ir.Block]bool
}

// A flowBlock is a block that merges routes, and the original one that it stands before.
type flowBlock struct{ block, before *ir.Block }

// A line is a region while its items are placed.
type line struct {
	*region
	rest []item
	// open holds the edges that leave what is placed. If that ends in an inner region, they are all that region's.
	open       []edge
	afterInner bool
}

// region places the items of r, and gives the edges to its exit.
func (s *sweep) region(r *region) []edge {
	l := &line{region: r, rest: r.items}
	s.place(l)
	loops := s.isLoop(r) && (r.items[0].inner == nil || !s.isLoop(r.items[0].inner))
	// The exit can be a join only if nothing outside leads to it.
	mayJoinAtExit := s.shape.Dominates(r.entry, r.exit)
	for len(l.rest) > 0 {
		s.next(l, mayJoinAtExit && !loops)
	}
	if loops {
		again, exit := s.splitLatch(s.gather(l), r.entry)
		s.connect(again, r.entry)
		l.open = []edge{exit}
		if !mayJoinAtExit {
			l.open = []edge{s.merge(s.newFlow(l), l.open)}
		}
	}
	for _, e := range l.open {
		e.routes[0].when = always
	}
	return l.open
}

// isLoop reports whether a region holds the loop that its entry heads.
func (s *sweep) isLoop(r *region) bool {
	loop := s.shape.Loop(r.entry)
	return loop != nil && loop.Header == s.shape.Number(r.entry) && !loop.Contains(s.shape.Number(r.exit))
}

// next places the next item. If not all lanes are heading for it, it goes into a branch, with those that only it
// leads to.
func (s *sweep) next(l *line, mayJoinAtExit bool) {
	head := l.rest[0].block
	elsewhere := func(e edge) bool { return len(e.routes) != 1 || e.routes[0].to != head }
	if !slices.ContainsFunc(l.open, elsewhere) && s.holdsAllWays(l.open, head) {
		s.place(l)
		return
	}
	taken, skipped := s.split(s.gather(l), head)
	var join *ir.Block
	if len(l.rest) > 1 || !mayJoinAtExit {
		join = s.newFlowBefore(l, l.rest[1:])
	}
	l.open = []edge{taken}
	s.place(l)
	for len(l.rest) > 0 && s.holdsAllWays(l.open, l.rest[0].block) {
		s.next(l, false)
	}
	l.open = append(l.open, skipped)
	if join != nil {
		merged := s.merge(join, l.open)
		s.keepGuards(merged, l.open, head)
		l.open, l.afterInner = []edge{merged}, false
	}
}

// keepGuards spares a join the phis for the routes that only passed the branch by. The lanes that took it fail their
// conditions anyway, unless those say no more than that a lane is not heading for the branch.
func (s *sweep) keepGuards(merged edge, in []edge, head *ir.Block) {
	inside, skipped := in[:len(in)-1], in[len(in)-1]
	for _, way := range skipped.routes {
		if way.when != always && !s.passedOver[[2]*ir.Block{head, way.to}] &&
			!slices.ContainsFunc(inside, func(e edge) bool { return e.routeTo(way.to) != nil }) {
			merged.routeTo(way.to).when = way.when
		}
	}
}

// holdsAllWays reports whether the edges stand for all the forward edges that b had.
func (s *sweep) holdsAllWays(in []edge, b *ir.Block) bool {
	ways := 0
	for _, e := range in {
		if r := e.routeTo(b); r != nil {
			ways += r.ways
		}
	}
	return ways == s.forward.Get(b)
}

// gather gives one edge, from a block without a branch of its own yet, that carries the routes of all open ones.
func (s *sweep) gather(l *line) edge {
	if !l.afterInner {
		return l.open[0]
	}
	return s.merge(s.newFlow(l), l.open)
}

func (s *sweep) newFlow(l *line) *ir.Block { return s.newFlowBefore(l, l.rest) }

func (s *sweep) newFlowBefore(l *line, rest []item) *ir.Block {
	flow := &flowBlock{block: &ir.Block{Func: s.f}, before: l.exit}
	if len(rest) > 0 {
		flow.before = rest[0].block
	}
	l.flows = append(l.flows, flow)
	return flow.block
}

// place leads the open edges to the next item, and opens those that leave it.
func (s *sweep) place(l *line) {
	next := l.rest[0]
	l.rest, l.afterInner = l.rest[1:], next.inner != nil
	in := l.open
	if next.inner != nil {
		l.open = s.region(next.inner)
	} else {
		l.open = []edge{s.leave(next.block)}
		s.markElse(l.open[0], l.region)
	}
	for _, e := range in {
		s.connect(e, next.block)
	}
}

// markElse drops the condition of the side of a branch that is placed second. All lanes that have not taken the first
// are heading for it by then.
func (s *sweep) markElse(e edge, r *region) {
	if len(e.routes) != 2 {
		return
	}
	number := func(way *route) int { return s.shape.Number(way.to) }
	first, second := &e.routes[0], &e.routes[1]
	if s.rank[number(first)] > s.rank[number(second)] {
		first, second = second, first
	}
	if first.to == r.entry || first.to == r.exit || slices.Contains(s.shape.Preds[number(second)], number(first)) {
		return
	}
	second.when = always
	s.passedOver[[2]*ir.Block{first.to, second.to}] = true
}

// insertFlows names the Flow blocks and gives them their places, those of inner and later regions first.
func (s *sweep) insertFlows(root *region) {
	before, found := map[*ir.Block][]*ir.Block{}, s.preorder()
	var visit func(r *region)
	visit = func(r *region) {
		inner := slices.DeleteFunc(slices.Clone(r.items), func(it item) bool { return it.inner == nil })
		slices.SortFunc(inner, func(a, b item) int { return found.Get(b.block) - found.Get(a.block) })
		for _, it := range inner {
			visit(it.inner)
		}
		for _, flow := range r.flows {
			s.f.NameBlock(flow.block, "Flow")
			before[flow.before] = append(before[flow.before], flow.block)
		}
	}
	visit(root)
	s.f.Blocks = make([]*ir.Block, 0, len(s.shape.Blocks)+len(before))
	for _, b := range s.shape.Blocks {
		s.f.Blocks = append(s.f.Blocks, before[b]...)
		s.f.Blocks = append(s.f.Blocks, b)
	}
}

// preorder numbers the blocks as a walk down the dominator tree finds them.
func (s *sweep) preorder() *ir.Table[int] {
	found := ir.NewTable[int](s.f)
	for todo, count := []int{0}, 0; len(todo) > 0; count++ {
		n := todo[len(todo)-1]
		found.Set(s.shape.Blocks[n], count)
		todo = append(todo[:len(todo)-1], s.shape.Dominators.Children[n]...)
	}
	return found
}
