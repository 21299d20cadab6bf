package layout

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
)

// From GFX10 on, a loop of up to three lines of the instruction cache is aligned to a line. The cache keeps one line
// behind the current one; for a loop of more than two, s_inst_prefetch has it keep two (observed with llc 21.1.8).
const (
	cacheLine = 64

	twoLinesBehind = 1
	oneLineBehind  = 2
)

func alignLoops(f *fn.Func) {
	if len(f.Blocks) == 1 || f.M.Gen < subtarget.GFX10 || f.M.Gen > subtarget.GFX11 ||
		f.M.Has(subtarget.InstFwdPrefetchBug) {
		return
	}
	graph, blocks := f.Graph()
	cycles, prefetching := graph.Cycles(), map[*flow.Cycle]bool{}
	for _, n := range graph.ReversePostOrder() {
		loop := cycles.Of(n)
		if loop == nil || loop.Header != n || loop.Irreducible {
			continue
		}
		prefetching[loop] = prefetching[loop.Parent]
		size := sizeOf(f, loop, blocks)
		if size <= cacheLine || size > 3*cacheLine {
			continue
		}
		blocks[slices.Min(loop.Blocks)].Align = cacheLine
		if top := slices.Min(loop.Blocks); top != n && size <= 2*cacheLine {
			size += cacheLine / 2 // llc counts the padding before a rotated loop
		}
		entries, exits := slices.DeleteFunc(slices.Clone(graph.Preds[n]), loop.Contains), loop.Exits()
		if size <= 2*cacheLine || prefetching[loop] || len(entries) != 1 || len(graph.Succs[entries[0]]) != 1 ||
			len(exits) != 1 {
			continue
		}
		before, behind := blocks[entries[0]], blocks[exits[0]]
		f.EmitAt(before, before.FirstTerminator(), isa.S_INST_PREFETCH, mir.Imm(twoLinesBehind))
		if first := behind.First(); first == nil || first.Op != isa.S_INST_PREFETCH {
			f.EmitAt(behind, first, isa.S_INST_PREFETCH, mir.Imm(oneLineBehind))
		}
		prefetching[loop] = true
	}
}

// sizeOf counts a loop's bytes, as far as that matters here.
func sizeOf(f *fn.Func, loop *flow.Cycle, blocks []*mir.Block) (size int) {
	for _, n := range loop.Blocks {
		for mi := blocks[n].First(); mi != nil && size <= 3*cacheLine; mi = mi.Next() {
			size += f.Size(mi)
		}
	}
	return size
}
