// Package rewrite replaces an instruction whose operands have their banks by ones that exist in those banks. Both ways
// of choosing banks use it. A rewrite finds the builder before its instruction, and builds only what can be selected.
package rewrite

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Rewriter rewrites the instructions of one function.
type Rewriter struct {
	F *mir.Function
	M *isa.Machine
	B *mir.Builder
}

// Halver gives the two halves of operand i, which has 64 bits.
type Halver func(mi *mir.Instr, i int) []mir.Reg

// Scalar reports whether r is in the scalar bank.
func (w *Rewriter) Scalar(r mir.Reg) bool { return regbank.Of(w.F, r) == isa.SGPRBank }

// AllScalar reports whether every operand that has a bank is in the scalar one.
func (w *Rewriter) AllScalar(mi *mir.Instr) bool {
	for i := range mi.Len() {
		if bank := regbank.Of(w.F, mi.Reg(i)); bank != nil && bank != isa.SGPRBank {
			return false
		}
	}
	return true
}

// Home is the bank of the first operand.
func (w *Rewriter) Home(mi *mir.Instr) *target.Bank { return regbank.Of(w.F, mi.Reg(0)) }

func result(mi *mir.Instr) mir.Into { return mir.Into(mi.Reg(0)) }
