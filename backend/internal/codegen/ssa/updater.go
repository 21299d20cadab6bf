// Package ssa puts a value that has definitions in several blocks into SSA form.
package ssa

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Updater answers which register holds one value at a place, and adds the PHIs that this takes.
type Updater struct {
	f     *mir.Function
	like  mir.RegInfo
	atEnd map[*mir.Block]mir.Reg
}

// NewUpdater starts on a value whose new registers are like the given one.
func NewUpdater(f *mir.Function, like mir.RegInfo) *Updater {
	return &Updater{f, like, map[*mir.Block]mir.Reg{}}
}

// Define states that r holds the value at the end of b.
func (u *Updater) Define(b *mir.Block, r mir.Reg) { u.atEnd[b] = r }

// AtStart gives the register that holds the value in b, before b's own definition.
func (u *Updater) AtStart(b *mir.Block) mir.Reg {
	if _, defines := u.atEnd[b]; !defines {
		return u.AtEnd(b)
	}
	if len(b.Preds) == 0 {
		return mir.At(b, b.FirstTerminator()).Value(op.IMPLICIT_DEF, u.like)
	}
	inputs := u.inputs(b)
	differ := false
	for i := 0; i < len(inputs); i += 2 {
		differ = differ || inputs[i].Reg() != inputs[0].Reg()
	}
	if !differ {
		return inputs[0].Reg()
	}
	for phi := b.First(); phi != nil && phi.Op.IsPhi(); phi = phi.Next() {
		if sameInputs(phi, inputs) {
			return phi.Reg(0)
		}
	}
	return mir.At(b, b.First()).Value(op.PHI, u.like, inputs...)
}

func (u *Updater) inputs(b *mir.Block) []mir.Operand {
	var inputs []mir.Operand
	for _, pred := range b.Preds {
		inputs = append(inputs, mir.Use(u.AtEnd(pred)), mir.Label(pred))
	}
	return inputs
}

func sameInputs(phi *mir.Instr, inputs []mir.Operand) bool {
	for i := 1; i < phi.Len(); i += 2 {
		at := slices.IndexFunc(inputs, func(o mir.Operand) bool { return o.Equal(phi.Operand(i + 1)) })
		if at < 0 || inputs[at-1].Reg() != phi.Reg(i) {
			return false
		}
	}
	return true
}

// AtEnd gives the register that holds the value at the end of b.
func (u *Updater) AtEnd(b *mir.Block) mir.Reg {
	if r, known := u.atEnd[b]; known {
		return r
	}
	region := u.region(b)
	origin := u.origins(region)
	var phis []*mir.Instr
	for _, block := range region {
		if origin[block] == block {
			phis = append(phis, mir.At(block, block.First()).Build(op.PHI, []mir.Dst{u.like}))
			u.atEnd[block] = phis[len(phis)-1].Reg(0)
		}
	}
	for _, block := range region {
		u.atEnd[block] = u.atEnd[origin[block]]
	}
	for _, phi := range slices.Backward(phis) {
		phi.Add(u.inputs(phi.Block())...)
	}
	if u.atEnd[b] == target.NoReg {
		u.undefine(b) // no definition reaches it
	}
	return u.atEnd[b]
}

func (u *Updater) undefine(b *mir.Block) {
	u.atEnd[b] = mir.At(b, b.FirstNonPhi()).Value(op.IMPLICIT_DEF, u.like)
}

// region lists, in post-order from the definitions, the blocks without one from which b can be reached.
func (u *Updater) region(b *mir.Block) []*mir.Block {
	var roots, order []*mir.Block
	pending := map[*mir.Block]bool{b: true}
	if len(b.Preds) == 0 {
		return nil
	}
	for todo := []*mir.Block{b}; len(todo) > 0; {
		block := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, pred := range block.Preds {
			if _, known := u.atEnd[pred]; !known && len(pred.Preds) == 0 {
				u.undefine(pred)
			}
			if _, known := u.atEnd[pred]; known {
				roots = append(roots, pred)
			} else if !pending[pred] {
				pending[pred], todo = true, append(todo, pred)
			}
		}
	}
	var visit func(*mir.Block)
	visit = func(from *mir.Block) {
		next := slices.DeleteFunc(slices.Clone(from.Succs), func(to *mir.Block) bool { return !pending[to] })
		for _, to := range next {
			delete(pending, to)
		}
		for _, to := range slices.Backward(next) {
			visit(to)
			order = append(order, to)
		}
	}
	for _, root := range slices.Backward(roots) {
		visit(root)
	}
	return order
}

// origins gives, for each block of the region, the block whose definition reaches it; itself if it needs a PHI.
func (u *Updater) origins(region []*mir.Block) map[*mir.Block]*mir.Block {
	origin := map[*mir.Block]*mir.Block{}
	for changed, rounds := true, 0; changed; rounds++ {
		changed = false
		for _, block := range slices.Backward(region) {
			var found *mir.Block
			for _, pred := range block.Preds {
				from := origin[pred]
				if _, known := u.atEnd[pred]; known {
					from = pred
				}
				if from == nil || from == block {
					continue
				}
				if found != nil && found != from {
					from = block
				}
				found = from
			}
			// Irreducible flow might never settle; a PHI too many is harmless.
			if found != origin[block] && (rounds <= len(region) || origin[block] != block) {
				origin[block], changed = found, true
			}
		}
	}
	return origin
}
