package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A uniform boolean is bit 0 of a scalar register, and the other bits may hold anything. The hardware tests the whole
// register, so they are cleared first unless they are known to be zero.

// settleConditions adds the masks that conditions lack, and drops those that they do not need.
func (l *legalizer) settleConditions() {
	for mi := range l.F.Instrs() {
		switch {
		case mi.Op == isa.G_AMDGPU_COPY_VCC_SCC && l.F.FromIR && !l.isZeroOrOne(mi.Reg(1)):
			// llc 21 leaves this out, and so takes any even number for true. LLVM's tests on MIR record that.
			l.B.SetBefore(mi)
			mi.Operand(1).SetReg(l.lowBit(mi.Reg(1)))
		case !l.withinLLC21 && l.isLowBit(mi) && l.isZeroOrOne(mi.Reg(1)):
			dst, src := mi.Reg(0), mi.Reg(1)
			mi.Erase()
			l.F.ReplaceReg(dst, src)
		}
	}
}

func (l *legalizer) isLowBit(mi *mir.Instr) bool {
	if mi.Op != op.G_AND || mi.Type(0) != mir.S32 || l.F.Bank(mi.Reg(0)) != isa.SGPRBank {
		return false
	}
	mask, constant := l.F.DirectConstant(mi.Reg(2))
	return constant && mask == 1 && l.F.RegInfo(mi.Reg(0)) == l.F.RegInfo(mi.Reg(1))
}

// isZeroOrOne reports whether a scalar has no bit set but the lowest. A phi that leads back to itself is taken to.
func (l *legalizer) isZeroOrOne(r mir.Reg) bool {
	phis := map[mir.Reg]bool{}
	// The search ends after a few steps, to keep the pass linear.
	steps := 32
	var holds func(r mir.Reg) bool
	holds = func(r mir.Reg) bool {
		def := l.F.SourceDef(r)
		steps--
		if def == nil || steps < 0 {
			return false
		}
		switch def.Op {
		case op.G_ICMP, op.G_FCMP, isa.G_AMDGPU_COPY_SCC_VCC:
			return true
		case op.G_IMPLICIT_DEF:
			// As a condition it may be either. No mask is dropped for this, as none is where llc 21 is followed.
			return l.withinLLC21
		case op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE:
			return l.F.Source(r) == def.Reg(1)
		case op.G_CONSTANT:
			return def.Operand(1).Unsigned() <= 1
		case op.G_AND:
			return holds(def.Reg(2)) || holds(def.Reg(1))
		case op.G_OR, op.G_XOR:
			return holds(def.Reg(1)) && holds(def.Reg(2))
		case op.G_PHI:
			if phis[def.Reg(0)] {
				return true
			}
			phis[def.Reg(0)] = true
			defer delete(phis, def.Reg(0))
			for i := 1; i < def.Len(); i += 2 {
				if !holds(def.Reg(i)) {
					return false
				}
			}
			return true
		}
		return false
	}
	return holds(r)
}
