package divergence

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/codegen/ssa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A wave runs both sides of a divergent branch, one after the other, so a phi of lane masks cannot just take the mask
// of the block that ran last. Each incoming block merges its active lanes into the mask so far, unless no other one
// can have run before it.

type blockSet map[*mir.Block]bool

type incoming struct {
	value, merged mir.Reg
	block         *mir.Block
}

func (l *lowering) lowerPhis() {
	var phis []*mir.Instr
	for mi := range l.f.Instrs() {
		if mi.Op == op.G_PHI && mi.Type(0) == mir.S1 && l.info.Divergent(mi.Reg(0)) {
			phis = append(phis, mi)
		}
	}
	for _, phi := range phis {
		l.lowerPhi(phi)
	}
}

func (l *lowering) lowerPhi(phi *mir.Instr) {
	dst, home := phi.Reg(0), phi.Block()
	anyMask := mir.RegInfo{Type: mir.S1, Class: l.f.Target.(*isa.Machine).BoolClass()}
	l.f.Constrain(dst, anyMask.Class)
	l.mask = l.f.RegInfo(dst)
	var ins []incoming
	for i := 1; i < phi.Len(); i += 2 {
		ins = append(ins, incoming{value: phi.Reg(i), block: phi.Operand(i + 1).Block()})
	}
	slices.SortStableFunc(ins, func(a, b incoming) int {
		return l.dominators.Rank(a.block.Number) - l.dominators.Rank(b.block.Number)
	})

	values := ssa.NewUpdater(l.f, l.mask)
	var first blockSet
	if cycle := l.observedOutside(phi); cycle != nil {
		l.undefineAbove(cycle, ins, values)
	} else {
		first = l.undefineAround(home, ins, values)
	}
	for i := range ins {
		in := &ins[i]
		if first[in.block] {
			values.Define(in.block, mir.At(in.block, in.block.FirstTerminator()).Copy(anyMask, in.value))
		} else {
			in.merged = l.f.NewRegWith(l.mask)
			values.Define(in.block, in.merged)
		}
	}
	for _, in := range ins {
		if in.merged != 0 {
			l.merge(in.block, in.block.FirstTerminator(), in.merged, values.AtStart(in.block), in.value)
		}
	}
	if result := values.AtStart(home); result != dst {
		mir.At(home, home.FirstNonPhi()).Copy(mir.Into(dst), result)
		phi.Erase()
	}
}

// observedOutside gives the innermost cycle around a phi if the phi is read outside it.
func (l *lowering) observedOutside(phi *mir.Instr) *flow.Cycle {
	cycle := l.cycles.Of(phi.Block().Number)
	if cycle != nil && slices.ContainsFunc(l.f.Users(phi.Reg(0)), func(mi *mir.Instr) bool {
		return !cycle.Contains(mi.Block().Number)
	}) {
		return cycle
	}
	return nil
}

// undefineAbove starts the mask just above the cycle and all incoming blocks.
func (l *lowering) undefineAbove(cycle *flow.Cycle, ins []incoming, values *ssa.Updater) {
	inside := func(b *mir.Block) bool {
		return cycle.Contains(b.Number) || slices.ContainsFunc(ins, func(in incoming) bool { return in.block == b })
	}
	top := cycle.Header
	for _, in := range ins {
		if l.dominators.Reachable(in.block.Number) {
			top = l.dominators.Common(top, in.block.Number)
		}
	}
	starts := []*mir.Block{l.blocks[top]}
	if inside(starts[0]) {
		starts = starts[0].Preds
	}
	for _, b := range starts {
		if !inside(b) {
			l.undefine(b, values)
		}
	}
}

// undefineAround finds the blocks that a wave may pass between an incoming block and the phi, and starts the mask
// where control enters them. It gives those that nothing else among them leads to.
func (l *lowering) undefineAround(home *mir.Block, ins []incoming, values *ssa.Updater) (first blockSet) {
	region, inside := []*mir.Block{home}, blockSet{home: true}
	first = blockSet{}
	var todo []*mir.Block
	for _, in := range ins {
		if in.block == home {
			first[home] = true
			continue
		}
		region, inside[in.block] = append(region, in.block), true
		if endsDivergently(in.block) && l.postDominators.Dominates(home.Number, in.block.Number) {
			todo = append(todo, in.block.Succs...)
		}
	}
	for len(todo) > 0 {
		b := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if !inside[b] {
			inside[b] = true
			region, todo = append(region, b), append(todo, b.Succs...)
		}
	}
	entered := blockSet{}
	for _, b := range region {
		if !slices.ContainsFunc(b.Preds, func(pred *mir.Block) bool { return inside[pred] }) {
			first[b] = true
			continue
		}
		for _, pred := range b.Preds {
			if !inside[pred] && !entered[pred] {
				entered[pred] = true
				l.undefine(pred, values)
			}
		}
	}
	return first
}

func endsDivergently(b *mir.Block) bool {
	for mi := b.FirstTerminator(); mi != nil; mi = mi.Next() {
		if mi.Op == isa.SI_IF || mi.Op == isa.SI_ELSE || mi.Op == isa.SI_LOOP {
			return true
		}
	}
	return false
}
