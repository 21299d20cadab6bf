package opt

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// ShortenElseLives frees, during the first arm of a divergent branch, the vector registers that only the second arm
// still reads. The arms run one after the other, but on different lanes, so the first may overwrite its own lanes.
//
//	if:    %x = ...                    flow:  %y = PHI %x, if, undef, then
//	then:  ...                   =>    else:  use %y
//	else:  use %x
func ShortenElseLives(f *fn.Func) {
	if len(f.Blocks) == 1 || !f.MayHave(isa.SI_ELSE, isa.SI_WATERFALL_LOOP) {
		return
	}
	graph, _ := f.Graph()
	dominators, cycles := graph.Dominators(), graph.Cycles()
	for _, head := range f.Blocks {
		shortenWaterfallLives(f, head, dominators, cycles)
		branch := head.FirstTerminator()
		if branch == nil || branch.Op != isa.SI_IF {
			continue
		}
		middle := branch.Operand(2).Block()
		other := middle.FirstTerminator()
		if other == nil || other.Op != isa.SI_ELSE || !dominators.Dominates(head.Number, middle.Number) {
			continue
		}
		end := other.Operand(2).Block()
		within := func(b, from, to *mir.Block) bool {
			return b != from && dominators.Dominates(from.Number, b.Number) &&
				!dominators.Dominates(to.Number, b.Number)
		}
		for _, r := range slices.Backward(readIn(middle, end)) {
			def := f.Def(r)
			if def == nil || !f.IsVGPR(r) || !dominators.Dominates(def.Block().Number, head.Number) ||
				cycles.Of(def.Block().Number) != cycles.Of(head.Number) {
				continue
			}
			var late []*mir.Operand
			dies := true
			for o := range f.Uses(r) {
				at, phi := o.Parent().Block(), o.Parent().Op == op.PHI
				if phi {
					at = o.Parent().Operand(o.Index() + 1).Block()
				}
				if within(at, middle, end) && !readsOtherLanes(f, o.Parent()) {
					late = append(late, o)
				} else if !dominators.Dominates(at.Number, head.Number) &&
					(!within(at, head, middle) || phi && o.Parent().Block() == middle) {
					dies = false
					break
				}
			}
			if dies && late != nil {
				passAround(f, r, late, head, middle, middle.First())
			}
		}
	}
}

// readIn lists the virtual registers that the second arm, between middle and end, reads or hands to a phi of end.
func readIn(middle, end *mir.Block) []mir.Reg {
	var instrs []*mir.Instr
	visited := map[*mir.Block]bool{middle: true, end: true}
	for todo := slices.Clone(end.Preds); len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !visited[b] {
			visited[b] = true
			todo = append(todo, b.Preds...)
			instrs = slices.AppendSeq(instrs, b.Instrs())
		}
	}
	for phi := end.First(); phi != nil && phi.Op == op.PHI; phi = phi.Next() {
		instrs = append(instrs, phi)
	}
	return readBy(instrs)
}

// readBy lists virtual registers in the order in which they are first read.
func readBy(instrs []*mir.Instr) (regs []mir.Reg) {
	seen := map[mir.Reg]bool{}
	for _, mi := range instrs {
		for i := range mi.Len() {
			if o := mi.Operand(i); o.IsUse() && o.Reg().IsVirtual() && !seen[o.Reg()] {
				seen[o.Reg()] = true
				regs = append(regs, o.Reg())
			}
		}
	}
	return regs
}

func readsOtherLanes(f *fn.Func, mi *mir.Instr) bool {
	return mi.Is(target.Convergent) || f.I(mi).Has(isa.NeedsWQM)
}

func passAround(f *fn.Func, r mir.Reg, uses []*mir.Operand, head, middle *mir.Block, at *mir.Instr) {
	joined := f.NewRegIn(f.Class(r))
	for _, o := range uses {
		o.SetReg(joined)
	}
	phi := f.EmitAt(middle, at, op.PHI, mir.Def(joined))
	for _, pred := range middle.Preds {
		if pred == head {
			phi.Add(mir.Use(r), mir.Label(pred))
		} else {
			phi.Add(mir.Use(f.NewRegIn(f.Class(r))).With(mir.Undef), mir.Label(pred))
		}
	}
}

// shortenWaterfallLives does the same for the inputs of a loop that serves some lanes each round, if end closes one:
// what a round writes does not touch the lanes that still wait.
func shortenWaterfallLives(f *fn.Func, end *mir.Block, dominators *flow.Dominators, cycles *flow.Cycles) {
	loop := cycles.Of(end.Number)
	back := end.FirstTerminator()
	for back != nil && back.Op != isa.SI_WATERFALL_LOOP {
		back = back.Next()
	}
	if back == nil || loop == nil || len(back.Operand(0).Block().Preds) != 2 {
		return
	}
	head := back.Operand(0).Block()
	before := head.Preds[0]
	if before == end {
		before = head.Preds[1]
	}
	for _, r := range readBy(slices.AppendSeq(slices.Collect(head.Instrs()), end.Instrs())) {
		def := f.Def(r)
		if def == nil || !f.IsVGPR(r) || cycles.Of(def.Block().Number) != loop.Parent {
			continue
		}
		var inside []*mir.Operand
		dies := true
		for o := range f.Uses(r) {
			switch at := o.Parent().Block(); {
			case o.Parent().Op == op.PHI:
				dies = false
			case loop.Contains(at.Number):
				inside = append(inside, o)
			case !dominators.Dominates(at.Number, before.Number):
				dies = false
			}
		}
		if dies && inside != nil {
			passAround(f, r, inside, before, head, head.FirstNonPhi())
		}
	}
}
