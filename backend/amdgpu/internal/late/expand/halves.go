package expand

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/execmask"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// With real-true16, selection puts 16-bit values in halves of registers, and two of them may share one. Where the
// allocator at hand knows only whole registers, each such value gets the low half of its own instead, and is named as
// that half again afterwards.

// prepareHalves chooses between the two ways.
func prepareHalves(f *fn.Func) {
	hasHalves, mayShare := false, f.Options.OptLevel > 0
	for mi := range f.Instrs() {
		// A direct load from the LDS is strict by itself, and writes a whole register.
		mayShare = mayShare && (!execmask.IsStrict(f, mi) || f.I(mi).Encoding == isa.LDSDIR)
		for i := range mi.Len() {
			if o := mi.Operand(i); o.Reg().IsVirtual() && f.Class(o.Reg()) != nil {
				bits := f.Class(o.Reg()).Bits
				hasHalves = hasHalves || bits == 16 || o.Sub.Bits() == 16
				mayShare = mayShare && bits <= 16*live.MaxLanes && (o.Sub.Bits() != 16 || f.IsVGPR(o.Reg()))
			}
		}
	}
	if hasHalves && mayShare {
		f.Props |= mir.HalvesApart
	} else {
		widenHalves(f)
	}
}

// copyHalf moves 16 bits into a vector register. A whole register stands for its low half.
func copyHalf(f *fn.Func, at *mir.Instr, to, from mir.Reg) {
	if isa.Bits(to) > 16 {
		to = isa.Part(to, isa.Lo16)
	}
	switch {
	case !f.IsVGPR(from) && isa.Bits(from) == 16:
		mir.Refuse(at)
	case f.IsVGPR(from) && isa.Bits(from) > 16:
		from = isa.Part(from, isa.Lo16)
	}
	switch {
	case to == from:
	case isa.HasShortName(to) && isa.HasShortName(from):
		f.Emit(at, isa.V_MOV_B16_t16_e32, mir.Def(to), mir.Use(from))
	default:
		f.Emit(at, isa.V_MOV_B16_t16_e64, mir.Def(to), mir.Imm(0), mir.Use(from), mir.Imm(0))
	}
}

// HalfAccesses gives each load and store of half a register the instruction that picks that half from the whole.
func HalfAccesses(f *fn.Func) {
	if !f.M.RealTrue16() {
		return
	}
	for mi := range f.Instrs() {
		info := f.I(mi)
		if !info.Varies(isa.InHalves) || !mi.Is(target.MayLoad|target.MayStore) {
			continue
		}
		operands := slices.Clone(mi.Operands()[:mi.NumExplicit()])
		data := &operands[slices.IndexFunc(operands, func(o mir.Operand) bool { return isa.Bits(o.Reg()) == 16 })]
		var variant isa.Variant
		if isa.IsHighHalf(data.Reg()) {
			variant = isa.HighHalf
		} else if data.IsDef() {
			variant = isa.LowHalf
		}
		whole := isa.AtSlot(isa.Slots(data.Reg()))
		*data = mir.Use(whole).With(data.Flags)
		if data.IsDef() {
			operands = append(operands, mir.Use(whole).With(mir.Undef))
		}
		f.Emit(mi, plainForm(f, info, variant), operands...).Mem = mi.Mem
		mi.Erase()
	}
}

// widenHalves gives whole registers to the 16-bit values.
func widenHalves(f *fn.Func) {
	f.Props |= mir.HalvesWidened
	for _, mi := range f.List() {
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
