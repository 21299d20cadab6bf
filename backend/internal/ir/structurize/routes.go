package structurize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// route says that some lanes are heading for a block.
type route struct {
	to   *ir.Block
	when *guard
	// values holds the input of each of the block's phis.
	values []ir.Value
	// ways counts the original edges that the route stands for.
	ways int
}

// side tells which of a block's outgoing edges is meant.
type side int

const (
	// whole is the edge of a block whose branch is not made yet. It can still be split in two.
	whole side = iota
	onTrue
	onFalse
)

// edge is a new edge whose end is not chosen yet.
type edge struct {
	from   *ir.Block
	side   side
	routes []route
}

func (e edge) routeTo(b *ir.Block) *route {
	for i := range e.routes {
		if e.routes[i].to == b {
			return &e.routes[i]
		}
	}
	return nil
}

// router rewires blocks, and keeps their phis right.
type router struct {
	f *ir.Function
	// phis are those that each block had, and inputs what they took from each original edge.
	phis   map[*ir.Block][]*ir.Instr
	inputs map[[2]*ir.Block][]ir.Value
	// valuePhis counts the phis of each new block that are not guards. They stand first.
	valuePhis map[*ir.Block]int
	// relatives are the phis that a phi feeds or is fed by, and latest is the last one that was made for its inputs.
	relatives map[*ir.Instr][]*ir.Instr
	latest    map[*ir.Instr]*ir.Instr
	// merging lists the phis that had a choice of inputs.
	merging    []*ir.Instr
	negations  []*ir.Instr
	negationOf map[ir.Value]*ir.Instr
}

// newRouter takes from the phis of the targets the inputs from the blocks that are to be rerouted. Connecting edges
// fills them again.
func newRouter(f *ir.Function, targets []*ir.Block, rerouted func(from *ir.Block) bool) *router {
	r := &router{
		f: f, phis: map[*ir.Block][]*ir.Instr{}, inputs: map[[2]*ir.Block][]ir.Value{},
		negationOf: map[ir.Value]*ir.Instr{}, valuePhis: map[*ir.Block]int{},
		relatives: map[*ir.Instr][]*ir.Instr{}, latest: map[*ir.Instr]*ir.Instr{},
	}
	for _, b := range targets {
		if len(b.Phis()) == 0 {
			continue
		}
		r.phis[b] = slices.Clone(b.Phis())
		for _, phi := range r.phis[b] {
			if len(phi.Args) > 1 {
				r.merging = append(r.merging, phi)
			}
			args, preds := phi.Args, phi.Blocks
			phi.Args, phi.Blocks = nil, nil
			for i, from := range preds {
				if input, _ := args[i].(*ir.Instr); input != nil && input.Op == ir.OpPhi && input.Block != b {
					r.relatives[phi] = append(r.relatives[phi], input)
					r.relatives[input] = append(r.relatives[input], phi)
				}
				if way := [2]*ir.Block{from, b}; rerouted(from) {
					r.inputs[way] = append(r.inputs[way], args[i])
				} else {
					phi.AddIncoming(args[i], from)
				}
			}
		}
	}
	return r
}

func (r *router) route(from, to *ir.Block, when *guard) route {
	return route{to: to, when: when, values: r.inputs[[2]*ir.Block{from, to}], ways: 1}
}

// leave turns the branch of an original block into routes.
func (r *router) leave(b *ir.Block) edge {
	out, branch := edge{from: b}, b.Terminator()
	switch len(branch.Blocks) {
	case 1:
		out.routes = []route{r.route(b, branch.Blocks[0], always)}
	case 2:
		holds := &guard{condition: branch.Args[0]}
		out.routes = []route{r.route(b, branch.Blocks[0], holds), r.route(b, branch.Blocks[1], &guard{opposite: holds})}
	}
	return out
}

// point makes the edge end at a block.
func (e edge) point(to *ir.Block) {
	branch := e.from.Terminator()
	switch e.side {
	case whole:
		branch.Args, branch.Blocks = nil, []*ir.Block{to}
	case onTrue:
		branch.Blocks[0] = to
	case onFalse:
		branch.Blocks[1] = to
	}
}

// connect ends an edge at the block that its lanes are heading for.
func (r *router) connect(e edge, to *ir.Block) {
	e.point(to)
	for i, v := range e.routeTo(to).values {
		r.phis[to][i].AddIncoming(v, e.from)
	}
}

// part divides an edge's routes into the one to a block and the others.
func part(e edge, to *ir.Block) (when *guard, chosen, others []route) {
	for _, way := range e.routes {
		if way.to == to {
			when = way.when
			way.when = always
			chosen = append(chosen, way)
		} else {
			others = append(others, way)
		}
	}
	return when, chosen, others
}

// split makes a branch that the lanes take which are heading for a block.
func (r *router) split(e edge, to *ir.Block) (taken, skipped edge) {
	when, chosen, others := part(e, to)
	r.branchOn(e.from, r.build(when, false))
	return edge{from: e.from, side: onTrue, routes: chosen}, edge{from: e.from, side: onFalse, routes: others}
}

// splitLatch makes a branch that the lanes take which are not heading for a loop's header.
func (r *router) splitLatch(e edge, header *ir.Block) (again, exit edge) {
	when, chosen, others := part(e, header)
	r.branchOn(e.from, r.build(when, true))
	again = edge{from: e.from, side: onFalse, routes: chosen}
	return again, edge{from: e.from, side: onTrue, routes: others}
}

func (r *router) branchOn(b *ir.Block, condition ir.Value) {
	branch := b.Terminator()
	branch.Args, branch.Blocks = []ir.Value{condition}, make([]*ir.Block, 2)
}

// merge ends the edges at an empty block, and gives the edge that leaves it with all their routes.
func (r *router) merge(at *ir.Block, in []edge) edge {
	out := edge{from: at}
	ir.AtEnd(out.from).Branch(nil)
	preds := make([]*ir.Block, len(in))
	// arriving holds, for each target, the route on each edge or nil.
	arriving := map[*ir.Block][]*route{}
	var targets []*ir.Block
	for i, e := range in {
		e.point(out.from)
		preds[i] = e.from
		for j, way := range e.routes {
			if arriving[way.to] == nil {
				arriving[way.to] = make([]*route, len(in))
				targets = append(targets, way.to)
			}
			arriving[way.to][i] = &e.routes[j]
		}
	}
	for _, to := range targets {
		out.routes = append(out.routes, r.mergeRoutes(out.from, to, preds, arriving[to]))
	}
	if len(out.routes) == 1 {
		out.routes[0].when = always
	}
	return out
}

func (r *router) mergeRoutes(at, to *ir.Block, preds []*ir.Block, arriving []*route) route {
	merged := route{to: to}
	guards := make([]*guard, len(preds))
	for i, way := range arriving {
		guards[i] = never
		if way != nil {
			guards[i] = way.when
			merged.ways += way.ways
		}
	}
	merged.when = guards[0]
	if !allEqual(guards) {
		merged.when = &guard{block: at, preds: preds, inputs: guards}
	}
	for n, phi := range r.phis[to] {
		values := make([]ir.Value, len(preds))
		for i, way := range arriving {
			values[i] = r.f.Module.Poison(phi.Ty)
			if way != nil {
				values[i] = way.values[n]
			}
		}
		merged.values = append(merged.values, r.mergeValues(at, phi, preds, values))
	}
	r.valuePhis[at] = len(at.Phis())
	return merged
}

// mergeValues gives the input that a phi has behind a Flow block. It shares that with a phi that it feeds, or that
// feeds it, if the two agree wherever both have one.
func (r *router) mergeValues(at *ir.Block, phi *ir.Instr, preds []*ir.Block, values []ir.Value) ir.Value {
	if allEqual(values) {
		return values[0]
	}
	agree := func(x, y ir.Value) bool { return x == y || ir.IsUndef(x) || ir.IsUndef(y) }
	for _, relative := range r.relatives[phi] {
		shared := r.latest[relative]
		if shared != nil && shared.Block == at && slices.EqualFunc(shared.Args, values, agree) {
			for i, v := range values {
				if !ir.IsUndef(v) {
					shared.Args[i] = v
				}
			}
			return shared
		}
	}
	r.latest[phi] = choose(at, 0, preds, values).(*ir.Instr)
	return r.latest[phi]
}

// choose gives the value that is values[i] if control came from preds[i]. A new phi gets the given place.
func choose(at *ir.Block, place int, preds []*ir.Block, values []ir.Value) ir.Value {
	if allEqual(values) {
		return values[0]
	}
	phi := &ir.Instr{Op: ir.OpPhi, Ty: values[0].Type(), Args: values, Blocks: slices.Clone(preds)}
	at.Insert(place, phi)
	return phi
}

func allEqual[T comparable](list []T) bool {
	return !slices.ContainsFunc(list, func(x T) bool { return x != list[0] })
}
