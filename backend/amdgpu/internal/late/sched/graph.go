package sched

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// A node is an instruction, or a bundle of them.
type node struct {
	instrs []*mir.Instr
	number int
	// flags has those of all its opcodes.
	flags        target.Flags
	preds, succs []edge
	// The fields with an index hold a value for each end from which a region is scheduled.
	// waiting and weaklyWaiting count the edges to that end whose other node is not placed yet.
	waiting, weaklyWaiting [2]int
	// distance is the longest latency to that end, and ready the first cycle in which the node does not stall.
	distance, ready [2]int
	slots           int
	// passes is for how long the node keeps the matrix unit.
	passes int
	// cluster is equal, and not zero, for nodes that should be neighbours.
	cluster int
	placed  bool
	growth  [2]growth
	// copiesPhysical marks a copy or a move of a constant that names a physical register.
	copiesPhysical bool
	visit          int
	// effects is what the node does to virtual registers.
	effects []effect
	// accesses describes the instructions of a node that keeps an order with other accesses.
	accesses []fn.Access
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
	latency int
	reg     mir.Reg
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

// graph holds the dependences within a region.
type graph struct {
	*fn.Func
	// inOrder says that the processor has no model, and nothing may be placed before it is ready.
	inOrder bool
	nodes   []*node
	// exit stands for whatever follows the region.
	exit             *node
	clusters, visits int
	units            unitTable
	// The nodes and their lists are kept from region to region, and from function to function.
	store     []node
	edges     slab.Slab[edge]
	effects   slab.Slab[effect]
	instrs    []*mir.Instr
	pressure  pressure
	zoneLists [2][]*node
	// closure is empty until it is asked for.
	closure closure
}

var spareGraphs = sync.Pool{New: func() any { return new(graph) }}

func newGraph(f *fn.Func) *graph {
	if !f.FI.Switches.UseLatencies {
		mir.Refusef("scheduling with -schedmodel=0")
	}
	g := spareGraphs.Get().(*graph)
	g.Func, g.inOrder = f, !f.HasPipelineModel()
	return g
}

// newNode gives the next node of the store, with the room that its lists had.
func (g *graph) newNode(instrs []*mir.Instr, slots int) *node {
	n := &g.store[len(g.nodes)]
	*n = node{
		instrs:   instrs,
		number:   len(g.nodes),
		slots:    slots,
		preds:    n.preds[:0],
		succs:    n.succs[:0],
		effects:  n.effects[:0],
		accesses: n.accesses[:0],
	}
	if n.preds == nil {
		const usual = 4
		n.preds = g.edges.Take(usual)[:0]
		n.succs = g.edges.Take(usual)[:0]
		n.effects = g.effects.Take(usual)[:0]
	}
	return n
}

func link(from, to *node, kind edgeKind, latency int, reg mir.Reg) {
	if from == to {
		return
	}
	same := func(e edge, other *node) bool { return e.to == other && e.kind == kind && e.reg == reg }
	// The graph is built a node at a time, so the edges of from are the shorter list.
	for i := range from.succs {
		if e := from.succs[i]; same(e, to) {
			if latency > e.latency {
				from.succs[i].latency = latency
				to.preds[slices.IndexFunc(to.preds, func(e edge) bool { return same(e, from) })].latency = latency
			}
			return
		}
	}
	addEdge(from, to, kind, latency, reg)
}

// addEdge is link for an edge that is known to be new.
func addEdge(from, to *node, kind edgeKind, latency int, reg mir.Reg) {
	to.preds = append(to.preds, edge{to: from, kind: kind, latency: latency, reg: reg})
	from.succs = append(from.succs, edge{to: to, kind: kind, latency: latency, reg: reg})
}

// build makes the graph of the instructions from first up to end, which may be nil.
func (g *graph) build(b *mir.Block, first, end *mir.Instr, gathersExports bool) {
	g.units.reset(g.NumRegs())
	g.clusters = 0
	g.instrs = g.instrs[:0]
	g.nodes = g.nodes[:0]
	g.closure.bits = g.closure.bits[:0]
	for mi := first; mi != end; mi = mi.Next() {
		g.instrs = append(g.instrs, mi)
	}
	if missing := len(g.instrs) + 1 - len(g.store); missing > 0 {
		g.store = append(g.store, make([]node, missing)...)
	}
	for i, mi := range g.instrs {
		if mi.Has(mir.Bundled) {
			bundle := g.nodes[len(g.nodes)-1]
			bundle.instrs, bundle.slots = bundle.instrs[:len(bundle.instrs)+1], 1
		} else {
			g.nodes = append(g.nodes, g.newNode(g.instrs[i:i+1], g.issueSlots(mi)))
		}
		g.nodes[len(g.nodes)-1].flags |= flagsOf(mi)
		g.nodes[len(g.nodes)-1].passes = g.passesOf(mi)
	}
	g.exit = g.newNode(nil, 0)
	g.exit.placed = true
	for i := 0; end != nil && i < end.Len(); i++ {
		if o := end.Operand(i); o.IsUse() {
			g.use(mention{g.exit, o})
		}
	}
	for _, succ := range b.Succs {
		for _, in := range succ.LiveIns {
			if o := mir.Use(in.Reg); end == nil || !end.Is(target.Barrier) {
				g.use(mention{g.exit, &o})
			}
		}
	}
	memory := memoryOrder{gathersExports: gathersExports}
	for _, n := range slices.Backward(g.nodes) {
		g.registers(n)
		memory.add(g, n)
	}
	g.chainExports(memory.exports)
}

// flagsOf gives what an instruction may do. Inline assembly says that itself.
func flagsOf(mi *mir.Instr) target.Flags {
	if mi.Op == op.INLINEASM && fn.AsmEffects(mi.Imm(1))&(fn.AsmSideEffects|fn.AsmMayLoad|fn.AsmMayStore) == 0 {
		return 0
	}
	return mi.Desc.Flags
}

func (g *graph) registers(n *node) {
	writesVirtual := false
	for k := len(n.instrs) - 1; k >= 0; k-- {
		mi := n.instrs[k]
		for i := range mi.Len() {
			if o := mi.Operand(i); o.IsDef() {
				g.def(mention{n, o}, i)
				writesVirtual = writesVirtual || o.Reg().IsVirtual()
			}
		}
		for i := range mi.Len() {
			// No region writes exec, so reading it orders nothing.
			if o := mi.Operand(i); o.IsUse() && o.Reg() != isa.EXEC && (o.Reg().IsPhysical() || !o.Is(mir.Undef)) {
				g.use(mention{n, o})
			}
		}
	}
	// What is read behind the region should be there when it ends.
	latency := g.wholeLatency(n.first())
	if len(n.instrs) > 1 {
		latency = 4
	}
	if latency > 1 && (writesVirtual || n.is(target.MayLoad)) && !slices.ContainsFunc(n.succs, func(e edge) bool {
		return e.kind <= physical
	}) {
		link(n, g.exit, artificial, latency-1, 0)
	}
}

func (g *graph) use(m mention) {
	g.eachUnit(m.operand, func(u *unit) {
		for _, def := range u.defs {
			link(m.node, def.node, reuse, 0, def.operand.Reg())
		}
		u.uses = append(u.uses, m)
	})
}

// isMarker reports whether an operand only says that a wider register is live, or is one of inline assembly. Neither
// has a latency.
func isMarker(o *mir.Operand) bool {
	mi := o.Parent()
	if mi != nil && mi.Op == op.INLINEASM {
		return true
	}
	if mi == nil || !o.Is(mir.Implicit) {
		return false
	}
	return o.Index() >= len(mi.Desc.Operands)+len(mi.Desc.ImplicitDefs)+len(mi.Desc.ImplicitUses)
}

func (g *graph) def(m mention, index int) {
	o := m.operand
	dead := o.Reg().IsPhysical() && o.Is(mir.Dead)
	g.eachUnit(o, func(u *unit) {
		for _, later := range u.defs {
			if !dead || !later.operand.Is(mir.Dead) {
				link(m.node, later.node, reuse, 1, later.operand.Reg())
			}
		}
		for _, use := range u.uses {
			kind := data
			if o.Reg().IsPhysical() {
				kind = physical
			}
			link(m.node, use.node, kind, g.latency(m, index, use), use.operand.Reg())
		}
		// Results that nothing reads may pass one another.
		u.uses = u.uses[:0]
		if !dead {
			u.defs = u.defs[:0]
		}
		u.defs = append(u.defs, m)
	})
}

func (g *graph) latency(def mention, index int, use mention) int {
	mi := def.operand.Parent()
	switch {
	case len(def.instrs) > 1:
		return max(g.Latency(mi)-(len(def.instrs)-1-slices.Index(def.instrs, mi)), 0)
	case len(use.instrs) > 1:
		return max(g.Latency(mi)-slices.IndexFunc(use.instrs, func(other *mir.Instr) bool {
			return other.Reads(use.operand.Reg())
		}), 0)
	case def.operand.Reg().IsPhysical() && (isMarker(def.operand) || use.node != g.exit && isMarker(use.operand)):
		return 0
	}
	if g.inOrder || mi.Op == op.INLINEASM {
		return g.wholeLatency(mi)
	}
	return g.DefLatency(mi, index) + readsEarly(use)
}

// readsEarly gives the cycles by which the matrix unit wants its first input sooner than others do.
func readsEarly(use mention) int {
	const cycles = 4
	if use.passes > 0 && use.operand.Index() == 1 {
		return cycles
	}
	return 0
}

func (g *graph) issueSlots(mi *mir.Instr) int {
	if g.inOrder || mi.Op == op.INLINEASM {
		return count(mi.Op != op.COPY && !mi.Is(target.Meta))
	}
	one, two := g.Work(mi)
	return count(one != isa.CostNone) + count(two != isa.CostNone)
}

func (g *graph) wholeLatency(mi *mir.Instr) int {
	const anyLoad = 4
	switch {
	case mi.Op == op.INLINEASM:
		return 1
	case !g.inOrder:
		return g.Latency(mi)
	case mi.Is(target.MayLoad):
		return anyLoad
	}
	return g.issueSlots(mi)
}

// measure counts each node's edges and finds its distances from both ends.
func (g *graph) measure() {
	for end := range 2 {
		g.visits++
		var walk func(n *node) int
		walk = func(n *node) int {
			if n.visit != g.visits {
				n.visit = g.visits
				for _, e := range n.toward(end) {
					n.distance[end] = max(n.distance[end], walk(e.to)+e.latency)
					if e.kind == weak {
						n.weaklyWaiting[end]++
					} else {
						n.waiting[end]++
					}
				}
			}
			return n.distance[end]
		}
		for _, n := range g.nodes {
			walk(n)
		}
		walk(g.exit)
	}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
