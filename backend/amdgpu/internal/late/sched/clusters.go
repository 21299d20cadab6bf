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

func (g *graph) join(a, b *node) {
	g.clusters++
	if a.cluster == 0 {
		a.cluster = g.clusters
	}
	for _, n := range g.nodes {
		if n != b && b.cluster != 0 && n.cluster == b.cluster {
			n.cluster = a.cluster
		}
	}
	b.cluster = a.cluster
}

// clusterMemory asks for loads, or stores, of one object to be neighbours, up to a few registers' worth.
func (g *graph) clusterMemory(kind target.Flags) {
	type access struct {
		*node
		fn.Address
		// length and bytes describe the cluster that the access ends; length is zero if it ends none.
		length, bytes int64
	}
	var list []access
	for _, n := range g.nodes {
		if len(n.instrs) == 1 && n.is(kind) {
			if address, ok := g.AddressOf(n.first()); ok {
				list = append(list, access{node: n, Address: address})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b access) int {
		return cmp.Or(slices.CompareFunc(a.Base, b.Base, func(x, y *mir.Operand) int {
			return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Reg(), y.Reg()), cmp.Compare(x.Imm, y.Imm))
		}), cmp.Compare(a.Offset, b.Offset))
	})
	for i := range list {
		a := &list[i]
		j := slices.IndexFunc(list[i+1:], func(b access) bool {
			return b.length == 0 && !g.reaches(a.node, b.node) && !g.reaches(b.node, a.node)
		})
		if j < 0 {
			continue
		}
		b := &list[i+1+j]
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
			for _, e := range early.succs {
				if e.to != late {
					g.constrain(late, e.to, artificial)
				}
			}
			continue
		}
		for _, e := range late.preds {
			if e.to != early {
				g.constrain(e.to, early, artificial)
			}
		}
	}
}

// fuse makes two nodes neighbours, with no latency between them, unless either has a partner.
func (g *graph) fuse(first, second *node) bool {
	if first.cluster != 0 || second.cluster != 0 || !g.constrain(first, second, weak) {
		return false
	}
	g.join(first, second)
	for i, e := range first.succs {
		if e.to == second {
			first.succs[i].latency = 0
		} else if e.kind != weak && e.kind != reuse && e.to != g.exit {
			g.constrain(second, e.to, artificial)
		}
	}
	for i, e := range second.preds {
		if e.to == first {
			second.preds[i].latency = 0
		} else if e.kind != weak && e.kind != reuse {
			g.constrain(e.to, first, artificial)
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

// fuseDualIssue gives each instruction the first later one with which it can issue.
func (g *graph) fuseDualIssue() {
	halves := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool {
		return len(n.instrs) > 1 || !MayPair(n.first())
	})
	for i, a := range halves {
		for _, b := range halves[i+1:] {
			if a.cluster != 0 || b.cluster == 0 && CanPair(g.Func, a.first(), b.first()) && g.fuse(a, b) {
				break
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
	isPosition := func(n *node) bool {
		where := n.first().Imm(0)
		return where >= isa.ExportPosition && where <= isa.ExportLastPosition
	}
	slices.Reverse(exports)
	slices.SortStableFunc(exports, func(a, b *node) int { return preferring(isPosition(a), isPosition(b)) })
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
