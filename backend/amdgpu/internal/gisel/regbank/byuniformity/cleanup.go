package byuniformity

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// cleanUp removes what placing operands one at a time leaves behind: scalar booleans, each a G_TRUNC that its users
// undo, and values that are read back only to be copied to a vector register again.
func (l *legalizer) cleanUp() {
	for mi := range l.F.Instrs() {
		if mi.Op != op.COPY && mi.Op != op.G_ANYEXT || !mi.Reg(0).IsVirtual() {
			continue
		}
		dst, from := mi.Reg(0), l.F.Def(mi.Reg(1))
		if from == nil || l.F.Bank(mi.Reg(1)) != isa.SGPRBank {
			continue
		}
		l.B.SetBefore(mi)
		switch boolean := from.Op == op.G_TRUNC && mi.Type(1) == mir.S1; {
		case boolean && mi.Op == op.G_ANYEXT:
			l.resize(dst, from.Reg(1))
		case boolean && regbank.Of(l.F, dst) == isa.VCCBank:
			word := from.Reg(1)
			if l.F.Type(word) != mir.S32 {
				word = l.B.Resize(op.G_ANYEXT, regbank.SGPR(mir.S32), word)
			}
			l.B.Op(isa.G_AMDGPU_COPY_VCC_SCC, mir.Into(dst), l.lowBit(word))
		case mi.Op == op.COPY && l.F.Bank(dst) == isa.VGPRBank && from.Op == isa.G_AMDGPU_READANYLANE:
			l.F.ReplaceReg(dst, from.Reg(1))
		default:
			continue
		}
		mi.Erase()
		if from.IsDead() {
			from.Erase()
		}
	}
}

// resize makes dst the low bits of src, or src with undefined bits above.
func (l *legalizer) resize(dst, src mir.Reg) {
	word := regbank.SGPR(mir.S32)
	switch to, from := l.F.Type(dst), l.F.Type(src); {
	case to == from:
		l.F.ReplaceReg(dst, src)
	case to == mir.S32 && from == mir.S64:
		l.F.ReplaceReg(dst, l.B.Unmerge(word, src)[0])
	case to == mir.S64 && from == mir.S32:
		l.B.Merge(mir.Into(dst), src, l.B.Undef(word))
	default:
		l.B.Resize(op.G_ANYEXT, mir.Into(dst), src)
	}
}
