package fn

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// CanCommute reports whether the first two sources of mi may change places on this subtarget.
func (f *Func) CanCommute(mi *mir.Instr) bool {
	info := f.I(mi)
	return info.HasOperand(isa.Src0) && info.HasOperand(isa.Src1) && f.M.Available(info.Commuted)
}

// Commute swaps the first two sources if the result is legal.
func (f *Func) Commute(mi *mir.Instr) bool {
	if !f.CanCommute(mi) {
		return false
	}
	info := f.I(mi)
	i0, i1 := info.At(isa.Src0), info.At(isa.Src1)
	a, b := mi.Operand(i0), mi.Operand(i1)
	if !f.mayStand(info, i1, a) || !f.mayStand(info, i0, b) || info.Has(isa.VALU) && f.IsLiteral(info, i0, a) {
		return false
	}
	mi.SwapOperands(i0, i1)
	for _, pair := range [...][2]target.Role{{isa.Src0Mods, isa.Src1Mods}, {isa.Src0Sel, isa.Src1Sel}} {
		if info.HasOperand(pair[0]) && info.HasOperand(pair[1]) {
			x, y := mi.Operand(info.At(pair[0])), mi.Operand(info.At(pair[1]))
			first, second := y.Imm(), x.Imm()
			// Outside packed instructions, this bit of the first source belongs to the result.
			if pair[0] == isa.Src0Mods && info.Encoding == isa.VOP3 && second&isa.ModDstOpSel != 0 {
				first, second = first|isa.ModDstOpSel, second&^isa.ModDstOpSel
			}
			x.SetImm(first)
			y.SetImm(second)
		}
	}
	if info.Commuted != mi.Op {
		mi.SetOp(info.Commuted)
	}
	return true
}

func (f *Func) mayStand(info *isa.Info, i int, o *mir.Operand) bool {
	if o.IsReg() {
		return f.FitsClass(o, info.Operands[i].Class)
	}
	return info.Types[i] != isa.NoType
}

// ShortForm gives the 32-bit form of an instruction, if the subtarget has one.
func (f *Func) ShortForm(mi *mir.Instr) (op.Code, bool) {
	info := f.I(mi)
	return info.E32, info.Encoding == isa.VOP3 && f.M.Available(info.E32)
}

// CanShrink reports whether the sources and modifiers of mi fit its 32-bit form.
func (f *Func) CanShrink(mi *mir.Instr) bool {
	if _, ok := f.ShortForm(mi); !ok || f.HasModifiers(mi) || f.ImmArg(mi, isa.OpSel) != 0 {
		return false
	}
	if src2 := f.Arg(mi, isa.Src2); src2 != nil && f.I(mi).Has(isa.Accumulates) && !f.IsVGPR(src2.Reg()) {
		return false
	}
	src1 := f.Arg(mi, isa.Src1)
	return src1 == nil || f.IsVGPR(src1.Reg())
}

// Size is the length of an instruction's encoding, in bytes.
func (f *Func) Size(mi *mir.Instr) int {
	info := f.I(mi)
	size := 8
	switch info.Encoding {
	case isa.Pseudo:
		size = 0
		if mi.Op == isa.SI_PC_ADD_REL_OFFSET {
			size = 24
		}
	case isa.SOP1, isa.SOP2, isa.SOPK, isa.SOPC, isa.SOPP, isa.VOP1, isa.VOP2, isa.VOPC, isa.VINTRP, isa.LDSDIR:
		size = 4
	case isa.SMEM:
		if f.M.Gen < subtarget.GFX8 && info.Addressing != isa.AtLiteral {
			size = 4
		}
	case isa.MIMG:
		size += (info.At(isa.SRsrc) - info.At(isa.VAddr) + 2) / 4 * 4
	}
	switch {
	case info.HasOperand(isa.High):
		return 8
	case f.M.Gen < subtarget.GFX8 && (mi.Op == isa.V_READLANE_B32 || mi.Op == isa.V_WRITELANE_B32):
		return 4
	}
	if info.IsVMEM() && f.M.Gen >= subtarget.GFX12 {
		return 12
	}
	literal := false
	for i := range min(mi.Len(), len(info.Types)) {
		literal = literal || !mi.Operand(i).IsReg() && f.IsLiteral(info, i, mi.Operand(i))
	}
	if literal || info.Encoding == isa.SOPK && info.HasOperand(isa.Src0) && !f.Arg(mi, isa.Src0).IsReg() {
		size += 4
	}
	return size
}
