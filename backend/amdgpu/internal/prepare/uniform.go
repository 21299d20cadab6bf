package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/analysis/alias"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
)

// AnnotateUniform is the pass amdgpu-annotate-uniform. It marks what lets a load be scalar: a uniform address, and in
// an entry point global memory that the function cannot have written yet.
func AnnotateUniform(f *fn.Func) {
	if !f.IR.MayHave(ir.OpLoad.Only()) {
		return
	}
	varies := divergent(f)
	var earlier *history
	for in := range f.IR.All() {
		if in.Op != ir.OpLoad || varies.Get(in.Args[0]) {
			continue
		}
		if address, ok := in.Args[0].(*ir.Instr); ok {
			mark(address, "amdgpu.uniform")
		}
		if !f.FI.Entry || in.Args[0].Type().AddrSpace != addrspace.Global {
			continue
		}
		if earlier == nil {
			earlier = newHistory(f)
		}
		if !earlier.clobbers(in) {
			mark(in, "amdgpu.noclobber")
		}
	}
}

// history knows the writes that can run before an instruction.
type history struct {
	effects
	outline *ir.Outline
	// writes is by block, and before counts those of its own block that precede a load.
	writes [][]iropt.Access
	before *ir.Table[int32]
	// behindWrite marks the blocks that one with a write leads to.
	behindWrite []bool
	// visitor is the last load whose search reached each block.
	visitor []*ir.Instr
	todo    []int
}

func newHistory(f *fn.Func) *history {
	n := len(f.IR.Blocks)
	h := &history{
		effects: effectsOf(f), outline: f.IR.Outline(), before: ir.NewTable[int32](f.IR),
		writes: make([][]iropt.Access, n), behindWrite: make([]bool, n), visitor: make([]*ir.Instr, n),
	}
	var todo []int
	for i, b := range f.IR.Blocks {
		for _, in := range b.Instrs {
			h.before.Put(in, int32(len(h.writes[i])))
			// A fence or a barrier only shows what other lanes have written, and they run this code too.
			if h.MayWrite(in) && in.Op != ir.OpFence && !isBarrier(in) {
				h.writes[i] = append(h.writes[i], iropt.Access{Instr: in})
			}
		}
		if len(h.writes[i]) > 0 {
			todo = append(todo, h.outline.Succs[i]...)
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !h.behindWrite[b] {
			h.behindWrite[b] = true
			todo = append(todo, h.outline.Succs[b]...)
		}
	}
	return h
}

// clobbers reports whether any instruction that can run before a load may write what it reads.
func (h *history) clobbers(load *ir.Instr) bool {
	home, read := h.outline.Number(load.Block), alias.Place{Location: h.Of(load)}
	hits := func(writes []iropt.Access) bool {
		for i := range writes {
			w := &writes[i]
			if w.Op != ir.OpLoad && h.Touches(w, &read) ||
				w.Op == ir.OpLoad && (load.Flags.Has(ir.Volatile) || w.Ordering > ir.Monotonic) {
				return true
			}
		}
		return false
	}
	if hits(h.writes[home][:h.before.Of(load)]) {
		return true
	}
	if !h.behindWrite[home] {
		return false
	}
	read.Location = h.InAnyRound(read.Location)
	h.todo = append(h.todo[:0], home)
	for i := 0; i < len(h.todo); i++ {
		if !h.behindWrite[h.todo[i]] {
			continue
		}
		for _, b := range h.outline.Preds[h.todo[i]] {
			if h.visitor[b] == load {
				continue
			}
			if hits(h.writes[b]) {
				return true
			}
			h.visitor[b] = load
			h.todo = append(h.todo, b)
		}
	}
	return false
}
