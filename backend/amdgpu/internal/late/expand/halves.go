package expand

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// With real-true16, selection puts 16-bit values in halves of registers. Allocation knows only whole ones, so each such
// value gets the low half of a register of its own, and is named as that half again afterwards.

// widenHalves gives whole registers to the 16-bit values.
func widenHalves(f *fn.Func) {
	f.Props |= mir.HalvesWidened
	for _, mi := range slices.Collect(f.Instrs()) {
		for i := range mi.Len() {
			o := mi.Operand(i)
			if r := o.Reg(); r.IsVirtual() && f.Class(r) != nil && f.Class(r).Bits == 16 && f.IsVGPR(r) {
				f.SetClass(r, isa.VGPR32)
			}
			if o.IsReg() && o.Sub != 0 && o.Sub.Bits() == 16 {
				widenPart(f, o)
			}
		}
		switch info := f.I(mi); {
		case mi.Op == op.REG_SEQUENCE && target.SubReg(mi.Imm(2)).Bits() == 16:
			joinHalves(f, mi)
		case info.Varies(isa.InHalves) && info.Operation == isa.Store:
			f.Convert(mi, plainForm(f, info, 0))
		case info.Varies(isa.InHalves) && info.Operation == isa.Load:
			undefined := f.Emit(mi, op.IMPLICIT_DEF, mir.Def(f.NewRegIn(isa.VGPR32)))
			load := f.Emit(mi, plainForm(f, info, isa.LowHalf), append(slices.Clone(mi.Operands()[:mi.NumExplicit()]),
				mir.Use(undefined.Reg(0)))...)
			load.Mem = mi.Mem
			mi.Erase()
		}
	}
}

func plainForm(f *fn.Func, info *isa.Info, variant isa.Variant) op.Code {
	form := info.Form
	form.Variant = variant
	if code := form.WithVariant(isa.Unlimited); f.M.Available(code) {
		return code
	}
	return form.Opcode()
}

// widenPart has an operand read the whole register in which its half lies, shifted down if that is the high one.
func widenPart(f *fn.Func, o *mir.Operand) {
	high := o.Sub.Offset()%32 != 0
	o.Sub = isa.Sub(o.Sub.Offset()/32, 1)
	if f.Bits(o.Reg()) <= 32 {
		o.Sub = 0
	}
	if high {
		shifted := f.NewRegIn(isa.VGPR32)
		f.Emit(o.Parent(), isa.V_LSHRREV_B32_e64, mir.Def(shifted), mir.Imm(16), mir.UsePart(o.Reg(), o.Sub))
		o.Set(mir.Use(shifted))
	}
}

func joinHalves(f *fn.Func, mi *mir.Instr) {
	const lowHalves = 0x05040100 // the bytes for v_perm_b32 to pick
	if mi.Len() != 5 || target.SubReg(mi.Imm(2)) != isa.Lo16 {
		mir.Refuse(mi)
	}
	high := f.Def(mi.Reg(3))
	for high != nil && high.Op == op.COPY {
		high = f.Def(high.Reg(1))
	}
	if high != nil && high.Op == op.IMPLICIT_DEF {
		f.Replace(mi, op.COPY, *mi.Operand(0), *mi.Operand(1))
	} else {
		f.Replace(mi, isa.V_PERM_B32_e64, *mi.Operand(0), *mi.Operand(3), *mi.Operand(1), mir.Imm(lowHalves))
	}
}

// narrowHalves names the low halves in an instruction that takes 16-bit registers.
func narrowHalves(f *fn.Func, mi *mir.Instr) {
	for i, want := range mi.Desc.Operands {
		if r := mi.Reg(i); want.Class != nil && want.Class.Bits == 16 && f.IsVGPR(r) && isa.Bits(r) == 32 {
			mi.Operand(i).SetReg(isa.Part(r, isa.Lo16))
		}
	}
}
