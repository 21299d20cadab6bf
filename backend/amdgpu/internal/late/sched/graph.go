package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// A node is an instruction, or a bundle of them. What a choice looks at comes first, to share a line of the cache.
type node struct {
	// The fields with an index hold a value for each end from which a region is scheduled.
	// distance is the longest latency to that end, and ready the first cycle in which the node does not stall.
	distance, ready [2]int32
	// waiting and weaklyWaiting count the edges to that end whose other node is not placed yet.
	weaklyWaiting, waiting [2]int32
	growth                 [2]growth
	number                 int32
	// cluster is equal, and not zero, for nodes that should be neighbours.
	cluster int32
	// passes is for how long the node keeps the matrix unit.
	passes int32
	bias   [2]bias
	// stalls says that the node holds up what follows it until it is ready.
	stalls bool
	placed bool

	measured [2]bool
	// listed is one more than the node's place among those that are available at an end, or zero.
	listed [2]int32
	// group is likewise for the groups of a shortlist.
	group [2]int16
	slots int32
	// latency is the time until all results of the first instruction are there.
	latency int32
	timing  fn.Timing
	// newest is the place in graph.succs of the last edge that was made to this node.
	newest int32
	// mark is graph.marks for the nodes that the present search has seen.
	mark int32
	// flags has those of all its opcodes.
	flags        target.Flags
	instrs       []*mir.Instr
	preds, succs []edge
	// mate leads round the nodes of a cluster.
	mate *node
	// These bound, in pressure.effects, what the node does to registers. As a list it would not fit three cache lines.
	firstEffect, endEffect int32
}

// The ends of a region.
const (
	top = iota
	bottom
)

type edgeKind uint8

const (
	data     edgeKind = iota // through a virtual register
	physical                 // through a physical one
	reuse                    // a register is overwritten
	order
	artificial
	weak // a wish, not a constraint
)

type edge struct {
	to      *node
	reg     mir.Reg
	latency int16
	kind    edgeKind
}

func (n *node) first() *mir.Instr { return n.instrs[0] }

func (n *node) is(flags target.Flags) bool {
	return n.flags&flags != 0
}

// toward gives the edges of n that lead to an end.
func (n *node) toward(end int) []edge {
	if end == top {
		return n.preds
	}
	return n.succs
}

// graph holds the dependences within a region. Its lists are kept from region to region, and from function to function.
type graph struct {
	*fn.Func
	// inOrder says that the processor has no model, and nothing may be placed before it is ready.
	inOrder bool
	nodes   []*node
	// exit stands for whatever follows the region.
	exit            *node
	clusters, marks int32
	// accesses lists the nodes that load or store.
	accesses []*node
	units    unitTable
	memory   memoryOrder
	// closure is empty until it is asked for.
	closure closure

	store  []node
	instrs []*mir.Instr
	// The nodes' edges are cut from preds and succs. A list that grows later moves to grown.
	preds, succs []edge
	grown        slab.Slab[edge]
	// source is the node whose edges are being made, which are those of succs from firstEdge on.
	source    *node
	firstEdge int32
	zones     [2]zone
	regions   []region
	halves    []half
}

func newGraph(f *fn.Func) *graph {
	if !f.FI.Switches.UseLatencies {
		mir.Refusef("scheduling with -schedmodel=0")
	}
	g := mir.Kept[graph](f.Function)
	g.Func, g.inOrder = f, !f.HasPipelineModel()
	return g
}

// resize gives a list of n values of any content, in the memory of an old one if that has room.
func resize[T any](old []T, n int) []T {
	if n <= cap(old) {
		return old[:n]
	}
	return make([]T, n, n+n/4)
}

// reserve makes room for regions up to a length.
func (g *graph) reserve(length int) {
	const usualEdges = 5
	g.instrs, g.store = resize(g.instrs, length), resize(g.store, length+1)
	g.nodes = resize(g.nodes, length)
	g.succs = resize(g.succs, usualEdges*length)
	g.units.units = slices.Grow(g.units.units, max(length-len(g.units.units), 0))
	g.units.mentions = resize(g.units.mentions, usualEdges*length)
}

// build makes the graph of a region, from the bottom up.
func (g *graph) build(r region, gathersExports bool) {
	g.StopIfCancelled()
	g.makeNodes(r)
	g.clusters, g.marks = 0, 0
	g.closure.filled = 0
	g.grown.Reset()
	g.units.reset(g.Function)
	g.memory.reset(g, gathersExports)
	g.succs = g.succs[:0]
	g.source = g.exit
	g.readBehind(r)
	at := r.length
	for _, n := range slices.Backward(g.nodes) {
		at -= len(n.instrs)
		g.LookAheadIn(g.instrs, at, -1)
		g.source, g.firstEdge = n, int32(len(g.succs))
		g.registers(n)
		if n.is(keepsOrder) {
			g.memory.add(g, n)
		}
		n.waiting[bottom] = int32(len(g.succs)) - g.firstEdge
	}
	g.shareOutEdges()
	g.chainExports(g.memory.exports)
}

func (g *graph) makeNodes(r region) {
	g.instrs, g.store = g.instrs[:r.length], g.store[:r.length+1]
	g.nodes, g.accesses = g.nodes[:0], g.accesses[:0]
	clear(g.store)
	var n *node
	for i, mi := 0, r.first(); mi != r.end; i, mi = i+1, mi.Next() {
		g.instrs[i] = mi
		timing := g.TimingOf(mi)
		if mi.Has(mir.Bundled) {
			n.instrs, n.slots = n.instrs[:len(n.instrs)+1], 1
		} else {
			n = &g.store[len(g.nodes)]
			n.number, n.instrs = int32(len(g.nodes)), g.instrs[i:i+1]
			g.time(n, timing)
			g.nodes = append(g.nodes, n)
			if mi.Is(target.MayLoad | target.MayStore) {
				g.accesses = append(g.accesses, n)
			}
		}
		n.flags |= flagsOf(mi)
		n.passes = g.passesOf(mi, timing)
		n.stalls = len(n.instrs) == 1 && n.slots > 0 && n.passes == 0 && mi.Op != op.INLINEASM
	}
	g.exit = &g.store[len(g.nodes)]
	g.exit.number, g.exit.placed = int32(len(g.nodes)), true
}

// time gives a node the slots and the latency of its first instruction.
func (g *graph) time(n *node, timing fn.Timing) {
	const anyLoad = 4
	mi := n.first()
	n.timing = timing
	if !g.inOrder && mi.Op != op.INLINEASM {
		n.slots, n.latency = int32(timing.Slots), int32(timing.Latency())
		return
	}
	n.slots = count(mi.Op != op.COPY && !mi.Is(target.Meta))
	switch {
	case mi.Op == op.INLINEASM:
		n.latency = 1
	case mi.Is(target.MayLoad):
		n.latency = anyLoad
	default:
		n.latency = n.slots
	}
}

// flagsOf gives what an instruction may do. Inline assembly says that itself.
func flagsOf(mi *mir.Instr) target.Flags {
	if mi.Op == op.INLINEASM && fn.AsmEffects(mi.Imm(1))&(fn.AsmSideEffects|fn.AsmMayLoad|fn.AsmMayStore) == 0 {
		return 0
	}
	return mi.Desc.Flags
}

// precede makes an edge from the source to a later node. One that repeats the last edge to that node is merged with it.
func (g *graph) precede(to *node, kind edgeKind, latency int32, reg mir.Reg) {
	if to == g.source {
		return
	}
	if to.newest >= g.firstEdge && to.waiting[top] > 0 {
		if e := &g.succs[to.newest]; e.kind == kind && e.reg == reg {
			e.latency = max(e.latency, int16(latency))
			return
		}
	}
	to.newest = int32(len(g.succs))
	to.waiting[top]++
	g.succs = append(g.succs, edge{to: to, kind: kind, latency: int16(latency), reg: reg})
}

// shareOutEdges gives each node its part of succs, and the same edges from their other end.
func (g *graph) shareOutEdges() {
	g.preds = resize(g.preds, len(g.succs))
	preds, succs := g.preds, g.succs
	for i := len(g.nodes); i >= 0; i-- {
		n := &g.store[i]
		in, out := n.waiting[top], n.waiting[bottom]
		n.preds, preds = preds[:0:in], preds[in:]
		n.succs, succs = succs[:out:out], succs[out:]
		for _, e := range n.succs {
			to := e.to
			e.to = n
			to.preds = append(to.preds, e)
		}
	}
}

// link adds an edge without latency to a graph that has been built.
func (g *graph) link(from, to *node, kind edgeKind) {
	if from == to {
		return
	}
	from.succs = append(g.withRoom(from.succs), edge{to: to, kind: kind})
	to.preds = append(g.withRoom(to.preds), edge{to: from, kind: kind})
	if kind == weak {
		from.weaklyWaiting[bottom]++
		to.weaklyWaiting[top]++
	} else {
		from.waiting[bottom]++
		to.waiting[top]++
	}
}

func (g *graph) withRoom(edges []edge) []edge {
	if len(edges) < cap(edges) {
		return edges
	}
	return append(g.grown.Take(2*len(edges) + 2)[:0], edges...)
}

// measure finds each node's distances from both ends.
func (g *graph) measure() {
	last := len(g.nodes)
	for i := range last + 1 {
		if g.isVast() {
			g.lookAhead(&g.store[i], top, top)
			g.lookAhead(&g.store[last-i], bottom, bottom)
		}
		g.store[i].measure(top)
		g.store[last-i].measure(bottom)
	}
}

func (n *node) measure(end int) {
	var longest int32
	for _, e := range n.toward(end) {
		// Only clusters make edges that lead upwards, to nodes whose turn has not come.
		if !e.to.measured[end] {
			e.to.measure(end)
		}
		longest = max(longest, e.to.distance[end]+int32(e.latency))
	}
	n.distance[end], n.measured[end] = longest, true
}

func count(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
