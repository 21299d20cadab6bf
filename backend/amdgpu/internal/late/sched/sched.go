// Package sched orders instructions, before allocation and after it.
//
// A block is cut into regions at the instructions that nothing may cross. A region is a graph of dependences, from
// which a list scheduler takes one ready node at a time. It prefers, in this order: copies of physical registers next
// to those registers; fewer live registers, once there are too many; no stall; the rest of a cluster; the critical
// path, if that is what limits the region; and the order that the code had. Before allocation it works from both ends
// towards the middle, and afterwards from the top. These are llc's preferences, so the result is mostly llc's too.
//
// Three things keep a long region from taking the square of its length: a choice looks at a shortlist, accesses are
// compared by families and only until their order follows (memoryOrder), and clusters stay within a window (closure).
package sched

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func isBoundary(mi *mir.Instr) bool {
	switch mi.Op {
	case isa.S_SETREG_B32, isa.S_SETREG_IMM32_B32, isa.S_SETPRIO, isa.S_SET_GPR_IDX_ON, isa.S_SET_GPR_IDX_OFF,
		isa.SCHED_BARRIER,
		isa.V_MOV_B32_indirect_read, isa.V_MOV_B32_indirect_write:
		return true
	}
	return mi.Is(target.Terminator|target.Call) || mi.Writes(isa.EXEC)
}

func isInBundle(mi *mir.Instr) bool { return mi.Has(mir.Bundled) || mi.Next().Has(mir.Bundled) }

// longest gives the length at which a region is cut. It bounds the memory of a graph, and a node's number.
func (g *graph) longest() int {
	if g.inOrder {
		return 3000 // each choice looks at all available nodes, for those that are ready
	}
	return 30_000
}

// A region lies between two instructions that stay where they are; nil is an end of the block.
type region struct {
	block      *mir.Block
	after, end *mir.Instr
	length     int
}

func (r region) first() *mir.Instr {
	if r.after == nil {
		return r.block.First()
	}
	return r.after.Next()
}

// takeFirst moves a node to the top of the region, which then begins behind it.
func (r *region) takeFirst(n *node) {
	for _, mi := range n.instrs {
		mi.MoveTo(r.block, r.first())
		r.after = mi
	}
}

func (r region) arrange(nodes []*node) {
	for _, n := range nodes {
		r.takeFirst(n)
	}
}

// findRegions lists those with more than one instruction, each block's from the bottom up, and makes room for them.
func (g *graph) findRegions() []region {
	g.regions = g.regions[:0]
	most, longest := 0, g.longest()
	for _, b := range g.Blocks {
		r := region{block: b}
		for mi := b.Last(); ; mi = mi.Prev() {
			if mi != nil && !isBoundary(mi) && (r.length < longest || isInBundle(mi)) {
				r.length++
				continue
			}
			r.after = mi
			if r.length > 1 {
				g.regions, most = append(g.regions, r), max(most, r.length)
			}
			r.end, r.length = mi, 0
			if mi == nil {
				break
			}
		}
	}
	g.reserve(most)
	return g.regions
}
