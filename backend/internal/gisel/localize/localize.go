// Package localize moves the constants of the entry block next to their uses. The IR translator puts them all there,
// where each would hold a register for the whole function.
package localize

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// maxPhiEdges is the most inputs of one phi that get a constant each; beyond that they share the original.
const maxPhiEdges = 2

// Run is the localizer pass.
func Run(f *mir.Function) {
	if len(f.Blocks) == 0 {
		return
	}
	var moved []*mir.Instr
	for mi := range f.Blocks[0].Backward() {
		switch mi.Op {
		case op.G_CONSTANT, op.G_FCONSTANT, op.G_FRAME_INDEX, op.G_INTTOPTR, op.G_GLOBAL_VALUE:
			moved = copyIntoBlocks(mi, moved)
		}
	}
	for i, mi := range moved {
		f.LookAheadIn(moved, i, 1)
		sink(mi)
	}
}

// copyIntoBlocks gives each block that reads the result of mi a definition of its own, and appends those that are read.
func copyIntoBlocks(mi *mir.Instr, definitions []*mir.Instr) []*mir.Instr {
	f := mi.Func()
	r := mi.Reg(0)
	readHere := false
	var copies map[*mir.Block]mir.Reg
	for use := range f.Mentions(r) {
		user, block := use.Parent(), use.Parent().Block()
		if user.Op.IsPhi() && !use.IsDef() {
			block = user.Operand(use.Index() + 1).Block()
		}
		switch {
		case use.IsDef(), block == mi.Block() && readHere, block != mi.Block() && phiEdges(user, r) > maxPhiEdges:
			continue
		case block == mi.Block():
			definitions, readHere = append(definitions, mi), true
			continue
		case copies == nil:
			copies = map[*mir.Block]mir.Reg{}
		}
		if copies[block] == 0 {
			clone := f.Clone(mi)
			copies[block] = f.NewRegWith(f.RegInfo(r))
			clone.Operand(0).SetReg(copies[block])
			block.Insert(clone, block.FirstNonPhi())
			definitions = append(definitions, clone)
		}
		use.SetReg(copies[block])
	}
	return definitions
}

func phiEdges(user *mir.Instr, r mir.Reg) (n int) {
	for i := 1; user.Op.IsPhi() && i < user.Len(); i += 2 {
		if user.Reg(i) == r {
			n++
		}
	}
	return n
}

// sink moves mi down to its first reader, or to the end of its block if only phis read it.
func sink(mi *mir.Instr) {
	var first *mir.Instr
	for use := range mi.Func().Uses(mi.Reg(0)) {
		user := use.Parent()
		if !user.Op.IsPhi() && user.Block() == mi.Block() && (first == nil || user.Precedes(first)) {
			first = user
		}
	}
	if first == nil {
		first = mi.Block().FirstTerminator()
	}
	mi.MoveTo(mi.Block(), first)
	if only := mi.Func().OnlyUse(mi.Reg(0)); only != nil && mi.Notes == nil {
		mi.Notes = only.Parent().Location()
	}
}
