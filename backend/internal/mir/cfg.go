package mir

import (
	"iter"
	"slices"

	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Probability is the chance of an edge, as a share of Certain.
type Probability uint32

// Special probabilities. Unknown edges share what the others leave.
const (
	Certain Probability = 1 << 31
	Unknown Probability = 1<<32 - 1
)

// Chance gives n/d as a Probability.
func Chance(n, d uint64) Probability { return Probability((n*uint64(Certain) + d/2) / d) }

// NewBlock adds an empty block behind after; nil means the end of the function.
func (f *Function) NewBlock(after *Block) *Block {
	b := &Block{Number: f.blockLimit, fn: f}
	f.blockLimit++
	at := len(f.Blocks)
	if after != nil {
		at, b.site = after.place()+1, after.site
	}
	f.Blocks = slices.Insert(f.Blocks, at, b)
	return b
}

// Growing visits the blocks for a pass that adds others right behind them. Meanwhile the layout ends with the next one,
// so that adding takes no longer in a long function than in a short one. The new blocks are not visited.
func (f *Function) Growing() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		all := f.Blocks
		shown := min(1, len(all))
		f.Blocks = append(make([]*Block, 0, 2*len(all)), all[:shown]...)
		defer func() { f.Blocks = append(f.Blocks, all[shown:]...) }()
		for _, b := range all {
			if shown < len(all) {
				f.Blocks = append(f.Blocks, all[shown])
				shown++
			}
			if !yield(b) {
				return
			}
		}
	}
}

// RemoveBlock deletes b with its instructions and edges.
func (f *Function) RemoveBlock(b *Block) {
	for mi := range b.Backward() {
		mi.Erase()
	}
	for len(b.Succs) > 0 {
		b.RemoveSucc(b.Succs[0])
	}
	for len(b.Preds) > 0 {
		b.Preds[0].RemoveSucc(b)
	}
	f.Blocks = without(f.Blocks, b)
}

// place gives b's index in the layout, or -1. One search serves until the layout changes.
func (b *Block) place() int {
	const before, nearbyBlocks = 4, 64
	blocks := b.fn.Blocks
	if b.lastPlace < len(blocks) && blocks[b.lastPlace] == b {
		return b.lastPlace
	}
	// A pass that adds blocks as it goes asks for one near the last. Renumbering all each time would be quadratic.
	from := max(min(b.fn.lastFound, len(blocks))-before, 0)
	near := blocks[from:]
	if i := slices.Index(near[:min(len(near), nearbyBlocks)], b); i >= 0 {
		b.fn.lastFound = from + i
		return b.fn.lastFound
	}
	found := -1
	for i, other := range blocks {
		other.lastPlace = i
		if other == b {
			found, b.fn.lastFound = i, i
		}
	}
	return found
}

func without(blocks []*Block, b *Block) []*Block {
	i := slices.Index(blocks, b)
	return slices.Delete(blocks, i, i+1)
}

// BlockLimit is above every block's Number, so it sizes a table of blocks.
func (f *Function) BlockLimit() int { return f.blockLimit }

// RenumberBlocks numbers the blocks in layout order.
func (f *Function) RenumberBlocks() {
	for i, b := range f.Blocks {
		b.Number = i
	}
	f.blockLimit = len(f.Blocks)
	f.graph.doubted = true
}

// LayoutNext gives the block that b falls into, or nil if it is the last.
func (b *Block) LayoutNext() *Block {
	if i := b.place() + 1; i < len(b.fn.Blocks) {
		return b.fn.Blocks[i]
	}
	return nil
}

// LayoutPrev gives the block that stands before b, or nil.
func (b *Block) LayoutPrev() *Block {
	if i := b.place(); i > 0 {
		return b.fn.Blocks[i-1]
	}
	return nil
}

// AddSucc adds an edge.
func (b *Block) AddSucc(to *Block, p Probability) {
	b.Succs, b.probs, to.Preds = append(b.Succs, to), append(b.probs, p), append(to.Preds, b)
	b.fn.graph.doubted = true
}

// RemoveSucc deletes an edge.
func (b *Block) RemoveSucc(to *Block) {
	i := slices.Index(b.Succs, to)
	b.Succs, b.probs, to.Preds = slices.Delete(b.Succs, i, i+1), slices.Delete(b.probs, i, i+1), without(to.Preds, b)
	b.fn.graph.doubted = true
}

// ReplaceSucc redirects an edge, joining it with an existing one to the same block. Branches stay as they are.
func (b *Block) ReplaceSucc(old, to *Block) {
	if old != to {
		b.redirect(old, to)
		old.Preds = without(old.Preds, b)
	}
}

// TakePreds is ReplaceSucc for all edges into another block.
func (b *Block) TakePreds(from *Block) {
	for _, pred := range from.Preds {
		pred.redirect(from, b)
	}
	from.Preds = nil
}

// redirect is ReplaceSucc, but leaves b among the predecessors of old.
func (b *Block) redirect(old, to *Block) {
	b.fn.graph.doubted = true
	i, j := slices.Index(b.Succs, old), slices.Index(b.Succs, to)
	if j < 0 {
		b.Succs[i], to.Preds = to, append(to.Preds, b)
		return
	}
	if b.probs[j] != Unknown {
		b.probs[j] = Probability(min(uint64(b.probs[j])+uint64(b.SuccProb(i)), uint64(Certain)))
	}
	b.Succs, b.probs = slices.Delete(b.Succs, i, i+1), slices.Delete(b.probs, i, i+1)
}

// TakeSuccs moves the outgoing edges of from to b, and renames from in the phis at their ends.
func (b *Block) TakeSuccs(from *Block) {
	for len(from.Succs) > 0 {
		to := from.Succs[0]
		b.AddSucc(to, from.probs[0])
		from.RemoveSucc(to)
		to.RenamePhiSource(from, b)
	}
	b.NormalizeProbs()
}

// RenamePhiSource makes b's phis take from the block to what they took from old.
func (b *Block) RenamePhiSource(old, to *Block) {
	for mi := b.first; mi != nil && mi.Op.IsPhi(); mi = mi.next {
		for i := 2; i < len(mi.ops); i += 2 {
			if mi.ops[i].Block() == old {
				mi.ops[i].link = toBlock(to)
			}
		}
	}
}

// TakeTail moves from, and all that follows it in its block, to the end of b.
func (b *Block) TakeTail(from *Instr) {
	for from != nil {
		next := from.next
		from.MoveTo(b, nil)
		from = next
	}
}

// SuccProb gives the probability of edge i.
func (b *Block) SuccProb(i int) Probability {
	if b.probs[i] != Unknown {
		return b.probs[i]
	}
	sum, unknown := b.sumProbs()
	return Probability((uint64(Certain) - min(sum, uint64(Certain))) / unknown)
}

// SetSuccProb sets the probability of edge i.
func (b *Block) SetSuccProb(i int, p Probability) { b.probs[i] = p }

func (b *Block) sumProbs() (sum, unknown uint64) {
	for _, p := range b.probs {
		if p == Unknown {
			unknown++
		} else {
			sum += uint64(p)
		}
	}
	return sum, unknown
}

// NormalizeProbs scales the probabilities of the outgoing edges so that they add up to Certain.
func (b *Block) NormalizeProbs() {
	sum, unknown := b.sumProbs()
	for i, p := range b.probs {
		switch {
		case p == Unknown:
			b.probs[i] = Probability((uint64(Certain) - min(sum, uint64(Certain))) / unknown)
		case unknown > 0 && sum <= uint64(Certain):
		case sum == 0:
			b.probs[i] = Chance(1, uint64(len(b.probs)))
		default:
			b.probs[i] = Chance(uint64(p), sum)
		}
	}
}

// ImpliedSuccs gives the blocks that b's instructions name, and the next one if control may fall through to it.
func (b *Block) ImpliedSuccs(next *Block) []*Block {
	var succs []*Block
	falls := true
	for mi := b.first; mi != nil; mi = mi.next {
		if !mi.Op.IsDebug() {
			falls = !mi.Is(target.Barrier)
		}
		for i := range mi.ops {
			if o := &mi.ops[i]; o.Kind == KindBlock && !mi.Op.IsPhi() && !slices.Contains(succs, o.Block()) {
				succs = append(succs, o.Block())
			}
		}
	}
	if falls && next != nil && !slices.Contains(succs, next) {
		succs = append(succs, next)
	}
	return succs
}

// Graph gives the control flow by block number, for the analyses of package flow, and the block for each number. Both
// are shared for as long as the control flow stays: do not change them.
func (f *Function) Graph() (*flow.Graph, []*Block) {
	if !f.hasGraph() {
		g, blocks := flow.NewGraph(f.blockLimit, f.Blocks[0].Number), make([]*Block, f.blockLimit)
		for i, b := range f.Blocks {
			f.lookAheadFrom(i)
			blocks[b.Number] = b
			for _, to := range b.Succs {
				g.AddEdge(b.Number, to.Number)
			}
		}
		f.graph = graph{edges: g, byNumber: blocks, layout: slices.Clone(f.Blocks)}
	}
	return f.graph.edges, f.graph.byNumber
}

// MayLoop is false only if the control flow has no cycle. It is cheaper than making a new Graph to see.
func (f *Function) MayLoop() bool {
	if f.hasGraph() || len(f.Blocks[0].Preds) > 0 {
		return true
	}
	// A block is taken away once all that lead to it are, so those of a cycle stay.
	gone, left := Scratch[int32](f, f.blockLimit), len(f.Blocks)
	for ready := []*Block{f.Blocks[0]}; len(ready) > 0; left-- {
		b := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		for _, to := range b.Succs {
			gone[to.Number]++
			if int(gone[to.Number]) == len(to.Preds) {
				ready = append(ready, to)
			}
		}
	}
	return left > 0
}

// graph is the control flow as it was last asked for.
type graph struct {
	edges            *flow.Graph
	byNumber, layout []*Block
	// doubted says that an edge or a number has changed since, which may have been undone.
	doubted bool
}

func (f *Function) hasGraph() bool {
	g := &f.graph
	if len(g.byNumber) != f.blockLimit || !slices.Equal(g.layout, f.Blocks) {
		return false
	}
	if !g.doubted {
		return true
	}
	isNumberOf := func(n int, b *Block) bool { return n == b.Number }
	for _, b := range f.Blocks {
		if g.byNumber[b.Number] != b || !slices.EqualFunc(g.edges.Succs[b.Number], b.Succs, isNumberOf) {
			return false
		}
	}
	g.doubted = false
	return true
}

// ReversePostOrder lists the reachable blocks, each before those that it leads to, but for back edges.
func (f *Function) ReversePostOrder() []*Block {
	if len(f.Blocks) <= 1 {
		return append(Scratch[*Block](f, len(f.Blocks))[:0], f.Blocks...)
	}
	g, blocks := f.Graph()
	order := make([]*Block, len(g.Order()))
	for i, n := range g.Order() {
		order[i] = blocks[n]
	}
	return order
}

// PostOrder is ReversePostOrder from the end.
func (f *Function) PostOrder() []*Block {
	order := f.ReversePostOrder()
	slices.Reverse(order)
	return order
}
