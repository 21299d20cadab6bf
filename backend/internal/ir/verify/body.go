package verify

import (
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
)

// A walk checks the control flow of a function, and that each value is defined before its uses.
type walk struct {
	*verifier
	// outline and dominators are nil if there is no branch and no phi.
	outline    *ir.Outline
	dominators *flow.Dominators
	passed     *ir.Table[bool]

	edges    []int      // from each block to the current one; all zero between phis
	incoming []ir.Value // of the current phi, by block; likewise
}

func (v *verifier) body(f *ir.Function) {
	w := walk{verifier: v, passed: ir.NewTable[bool](f)}
	if len(f.Blocks) > 1 || len(f.Blocks[0].Succs()) > 0 || f.MayHave(ir.OpPhi.Only()) {
		w.outline = f.Outline()
		w.dominators = w.outline.Dominators()
		w.edges, w.incoming = make([]int, len(f.Blocks)), make([]ir.Value, len(f.Blocks))
		v.require(len(w.outline.Preds[0]) == 0, "Entry block to function must not have predecessors!")
	}
	for number, b := range f.Blocks {
		for i, in := range b.Instrs {
			v.line = in.Line
			if in.Op == ir.OpPhi {
				v.require(i == 0 || b.Instrs[i-1].Op == ir.OpPhi, "PHI nodes not grouped at top of basic block!")
				w.phi(in, number)
			}
			w.uses(in, number)
			v.instruction(in, b.Instrs[i+1:])
			w.passed.Set(in, true)
		}
	}
}

func (w *walk) phi(in *ir.Instr, block int) {
	preds := w.outline.Preds[block]
	if !w.require(len(in.Blocks) == len(preds),
		"PHINode should have one entry for each predecessor of its parent basic block!") {
		return
	}
	for _, from := range preds {
		w.edges[from]++
	}
	for i, b := range in.Blocks {
		from := w.outline.Number(b)
		if !w.require(w.edges[from] > 0, "PHI node entries do not match predecessors!") {
			break
		}
		w.require(w.incoming[from] == nil || w.incoming[from] == in.Args[i],
			"PHI node has multiple entries for the same basic block with different incoming values!")
		w.edges[from]--
		w.incoming[from] = in.Args[i]
	}
	for _, from := range preds {
		w.edges[from], w.incoming[from] = 0, nil
	}
}

// uses checks the operands of an instruction. In unreachable code they may be defined anywhere.
func (w *walk) uses(in *ir.Instr, block int) {
	for i, arg := range in.Args {
		switch def := arg.(type) {
		case *ir.Function:
			isCallee := in.Call != nil && i == len(in.Args)-1
			w.require(isCallee || !isIntrinsic(def), "Cannot take the address of an intrinsic!")
		case *ir.Instr:
			if def.Block == in.Block && in.Op != ir.OpPhi && w.passed.Of(def) {
				continue
			}
			at := block
			if in.Op == ir.OpPhi {
				at = w.outline.Number(in.Blocks[i])
			}
			const late = "Instruction does not dominate all uses!"
			switch {
			case w.dominators != nil && !w.dominators.Reachable(at):
			case in.Op == ir.OpPhi || def.Block != in.Block:
				w.require(w.dominators.Dominates(w.outline.Number(def.Block), at), late)
			case def == in:
				w.require(false, "Only PHI nodes may reference their own value!")
			default:
				w.require(false, late)
			}
		}
	}
}
