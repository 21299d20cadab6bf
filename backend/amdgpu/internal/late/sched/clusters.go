package sched

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// join moves b, with the rest of its cluster, into that of a.
func (g *graph) join(a, b *node) {
	if a.cluster == 0 {
		g.clusters++
		a.cluster, a.mate = g.clusters, a
	}
	if b.cluster == a.cluster {
		return
	}
	b.mate = cmp.Or(b.mate, b)
	for n := b; n.cluster != a.cluster; n = n.mate {
		n.cluster = a.cluster
	}
	a.mate, b.mate = b.mate, a.mate
}

// An access is a load or a store that may join a cluster.
type access struct {
	*node
	fn.Address
	// length and bytes describe the cluster that the access ends; length is zero if it ends none.
	length, bytes int64
}

// compare orders the accesses of each window by their addresses, and else as the code does.
func (a *access) compare(b *access) int {
	if byWindow := a.number/window - b.number/window; byWindow != 0 {
		return int(byWindow)
	}
	byBase := slices.CompareFunc(a.Base, b.Base, func(x, y *mir.Operand) int {
		switch {
		case x.Kind != y.Kind:
			return cmp.Compare(x.Kind, y.Kind)
		case x.Reg() != y.Reg():
			return cmp.Compare(x.Reg(), y.Reg())
		}
		return cmp.Compare(x.Imm(), y.Imm())
	})
	return cmp.Or(byBase, cmp.Compare(a.Offset, b.Offset), int(a.number-b.number))
}

// sortedAccesses lists the loads, or the stores, whose addresses are known, unless there is only one.
func (g *graph) sortedAccesses(kind target.Flags) []*access {
	var n int32
	for _, node := range g.accesses {
		n += count(len(node.instrs) == 1 && node.is(kind))
	}
	if n < 2 {
		return nil
	}
	room, list := mir.Scratch[access](g.Function, int(n)), mir.Scratch[*access](g.Function, int(n))[:0]
	for _, node := range g.accesses {
		if len(node.instrs) > 1 || !node.is(kind) {
			continue
		}
		if address, ok := g.AddressOf(node.first()); ok {
			a := &room[len(list)]
			a.node, a.Address = node, address
			list = append(list, a)
		}
	}
	slices.SortFunc(list, (*access).compare)
	return list
}

// partner gives the first of some accesses that ends no cluster, and need come neither before a nor behind it; or nil.
func (g *graph) partner(a *access, others []*access) *access {
	if len(others) == 0 {
		return nil
	}
	c := g.closed(a.node)
	for _, b := range others {
		if b.number/window != a.number/window {
			break
		}
		early, late := a.node, b.node
		if early.number > late.number {
			early, late = late, early
		}
		if b.length == 0 && !c.has(early, late) && !c.has(late, early) {
			return b
		}
	}
	return nil
}

// clusterMemory asks for loads, or stores, of one object to be neighbours, up to a few registers' worth.
func (g *graph) clusterMemory(kind target.Flags) {
	list := g.sortedAccesses(kind)
	for i, a := range list {
		b := g.partner(a, list[i+1:])
		if b == nil {
			continue
		}
		length, bytes := max(a.length, 1)+1, cmp.Or(a.bytes, a.Bytes)+b.Bytes
		if !g.SameObject(a.first(), b.first(), &a.Address, &b.Address) ||
			(bytes/length+3)/4*length > int64(g.FI.MemoryClusterDWords) {
			continue
		}
		b.length, b.bytes = length, bytes
		early, late := a.node, b.node
		if early.number > late.number {
			early, late = late, early
		}
		g.constrain(early, late, weak)
		g.join(early, late)
		// Nothing that waits for one load, or that one store waits for, should come between the two.
		if kind == target.MayLoad {
			g.shareEdges(early, late, bottom)
		} else {
			g.shareEdges(late, early, top)
		}
	}
}

// shareEdges gives a node an edge to each that its mate has one to, on the side of an end, unless it has one already.
func (g *graph) shareEdges(mate, n *node, end int) {
	g.marks++
	n.mark = g.marks
	for _, e := range n.toward(end) {
		if e.kind != weak && e.kind != reuse {
			e.to.mark = g.marks
		}
	}
	for _, e := range mate.toward(end) {
		switch {
		case e.to.mark == g.marks:
		case end == bottom:
			g.constrain(n, e.to, artificial)
		default:
			g.constrain(e.to, n, artificial)
		}
		e.to.mark = g.marks
	}
}

// fuse makes two nodes neighbours, with no latency between them, unless either has a partner.
func (g *graph) fuse(first, second *node) bool {
	if first.cluster != 0 || second.cluster != 0 || !g.constrain(first, second, weak) {
		return false
	}
	g.join(first, second)
	// In this order the closure changes least: what leads to second learns at once of all that first leads to.
	for i, e := range second.preds {
		if e.to == first {
			second.preds[i].latency = 0
		} else if e.kind != weak && e.kind != reuse {
			g.constrain(e.to, first, artificial)
		}
	}
	for i, e := range first.succs {
		if e.to == second {
			first.succs[i].latency = 0
		} else if e.kind != weak && e.kind != reuse && e.to != g.exit {
			g.constrain(second, e.to, artificial)
		}
	}
	return true
}

// fuseConditions keeps a carry or a condition next to its reader, so that it can live in vcc.
func (g *graph) fuseConditions() {
	for _, n := range g.nodes {
		switch mi := n.first(); mi.Op {
		case isa.V_ADDC_U32_e64, isa.V_SUBB_U32_e64, isa.V_SUBBREV_U32_e64, isa.V_CNDMASK_B32_e64:
			for _, e := range n.preds {
				if e.kind != weak && e.kind != reuse && e.to.first().Writes(g.Arg(mi, isa.Src2).Reg()) &&
					g.fuse(e.to, n) {
					break
				}
			}
		}
	}
}

func (g *graph) clusterAccesses() {
	g.clusterMemory(target.MayLoad)
	if g.M.Gen >= subtarget.GFX11 {
		g.clusterMemory(target.MayStore)
	}
}

// chainExports makes one run of the exports, which are listed from the last. Those of positions lead it, since they set
// the next stage going; otherwise they keep their order.
func (g *graph) chainExports(exports []*node) {
	if len(exports) < 2 {
		return
	}
	isPosition := func(n *node) int {
		where := n.first().Imm(0)
		return int(count(where >= isa.ExportPosition && where <= isa.ExportLastPosition))
	}
	slices.Reverse(exports)
	slices.SortStableFunc(exports, func(a, b *node) int { return isPosition(b) - isPosition(a) })
	// The edges that must hold come first, while all lead downwards and none can close a cycle.
	for i := 1; i < len(exports); i++ {
		if exports[i-1].number < exports[i].number {
			g.constrain(exports[i-1], exports[i], order)
		}
	}
	for i := 1; i < len(exports); i++ {
		for _, e := range exports[i].preds {
			if e.kind != weak && g.I(e.to.first()).Encoding != isa.Export {
				g.constrain(e.to, exports[0], artificial)
			}
		}
		g.constrain(exports[i-1], exports[i], order)
		g.constrain(exports[i-1], exports[i], weak)
	}
}
