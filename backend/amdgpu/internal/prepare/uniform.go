package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/analysis/alias"
	"github.com/litrun/litrun/backend/internal/ir"
)

// AnnotateUniform is the pass amdgpu-annotate-uniform. It marks what lets a load be scalar: a uniform address, and in
// an entry point global memory that the function cannot have written yet.
func AnnotateUniform(f *fn.Func) {
	var varies *ir.Table[bool]
	var earlier *history
	for _, in := range f.IR.Instrs() {
		if in.Op != ir.OpLoad {
			continue
		}
		if varies == nil {
			varies, earlier = divergent(f), newHistory(f)
		}
		if varies.Get(in.Args[0]) {
			continue
		}
		if address, ok := in.Args[0].(*ir.Instr); ok {
			mark(address, "amdgpu.uniform")
		}
		if f.FI.Entry && in.Args[0].Type().AddrSpace == addrspace.Global && !earlier.clobbers(in) {
			mark(in, "amdgpu.noclobber")
		}
	}
}

// history knows the writes that can run before an instruction.
type history struct {
	effects
	preds  map[*ir.Block][]*ir.Block
	writes map[*ir.Block][]*ir.Instr
}

func newHistory(f *fn.Func) *history {
	h := &history{effects: effectsOf(f), preds: f.IR.Preds(), writes: map[*ir.Block][]*ir.Instr{}}
	for _, in := range f.IR.Instrs() {
		// A fence or a barrier only shows what other lanes have written, and they run this code too.
		if h.MayWrite(in) && in.Op != ir.OpFence && !isBarrier(in) {
			h.writes[in.Block] = append(h.writes[in.Block], in)
		}
	}
	return h
}

// clobbers reports whether any instruction that can run before a load may write what it reads.
func (h *history) clobbers(load *ir.Instr) bool {
	hits := func(writes []*ir.Instr, read alias.Location) bool {
		return slices.ContainsFunc(writes, func(in *ir.Instr) bool {
			if in.Op == ir.OpLoad {
				return load.Flags.Has(ir.Volatile) || in.Ordering > ir.Monotonic
			}
			return h.Touches(in, read)
		})
	}
	before := load.Block.Instrs[:slices.Index(load.Block.Instrs, load)]
	for _, in := range h.writes[load.Block] {
		if !slices.Contains(before, in) {
			break
		}
		if hits([]*ir.Instr{in}, h.Of(load)) {
			return true
		}
	}
	seen, read := map[*ir.Block]bool{}, h.InAnyRound(h.Of(load))
	for todo := slices.Clone(h.preds[load.Block]); len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !seen[b] {
			if hits(h.writes[b], read) {
				return true
			}
			seen[b] = true
			todo = append(todo, h.preds[b]...)
		}
	}
	return false
}
