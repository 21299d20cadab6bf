package regalloc

import (
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// lanesAsPart names n lanes from lane first of a register that has total.
func lanesAsPart(f *mir.Function, first, n, total int) target.SubReg {
	if n == total {
		return 0
	}
	return target.SubRegAt(live.LaneBits(f)*first, live.LaneBits(f)*n)
}

func firstLane(f *mir.Function, o *mir.Operand) int { return live.FirstLane(f, o.Sub) }

func laneCount(f *mir.Function, o *mir.Operand) int { return live.LanesIn(f, operandBits(f, o)) }

func operandBits(f *mir.Function, o *mir.Operand) int {
	switch {
	case o.Sub != 0:
		return o.Sub.Bits()
	case o.Reg().IsPhysical():
		return o.Reg().Bits()
	}
	return f.Class(o.Reg()).Bits
}

// changesWidth reports whether a copy is between half a register and a whole one, of which it means the low half.
func changesWidth(f *mir.Function, mi *mir.Instr) bool {
	return (operandBits(f, mi.Operand(0)) == 16) != (operandBits(f, mi.Operand(1)) == 16)
}

// stopSharing gives each 16-bit value the low half of a register of its own, and makes lanes 32 bits again, which is
// what can be spilled.
func stopSharing(f *mir.Function, x *live.Index, word *target.RegClass) {
	for r := range f.Regs() {
		if f.Def(r) == nil && !f.HasUses(r) {
			continue
		}
		iv := x.Of(r)
		for o := range f.Mentions(r) {
			o.SetUnread(0)
			if !o.IsDef() || operandBits(f, o) != 16 {
				continue
			}
			o.Flags &^= mir.Undef
			if otherHalf := firstLane(f, o) ^ 1; iv.LanesAt(live.At(o.Parent()))>>otherHalf&1 == 0 {
				o.Flags |= mir.Undef
			}
		}
		if len(iv) == 1 {
			f.SetClass(r, word)
			for o := range f.Mentions(r) {
				o.Sub = target.SubRegAt(0, 16)
			}
		}
	}
	f.Props &^= mir.HalvesApart
}
