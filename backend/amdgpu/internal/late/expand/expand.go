package expand

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// setMode uses the instructions made for the mode register's rounding and denormal fields where it can.
func setMode(f *fn.Func, mi *mir.Instr) {
	const rounding, denormals = 0x0f, 0xf0
	where := isa.DecodeHardwareField(mi.Imm(1))
	field := where.Mask()
	if where.Register != isa.HardwareMode || field&^(rounding|denormals) != 0 {
		return
	}
	value, known := f.ConstantIn(mi.Operand(0))
	if !known || !f.M.Has(subtarget.DenormModeInst) ||
		field != rounding && field != denormals && field != rounding|denormals {
		mi.SetOp(isa.S_SETREG_B32_mode)
		return
	}
	if field&rounding != 0 {
		f.Emit(mi, isa.S_ROUND_MODE, mir.Imm(value&15))
		value >>= 4
	}
	if field&denormals != 0 {
		f.Emit(mi, isa.S_DENORM_MODE, mir.Imm(value&15))
	}
	mi.Erase()
}

// clearResult zeroes the result of a load that reports faults, since one that fails leaves it unwritten.
func clearResult(f *fn.Func, mi *mir.Instr) {
	if mi.NumDefs() == 0 || slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool {
		return o.Is(mir.Implicit) && o.Reg().IsVirtual()
	}) {
		return
	}
	class := f.Class(mi.Reg(0))
	status := class.Bits/32 - 1
	if info := f.I(mi); info.Image != nil && info.Operation != isa.Gather {
		values := bits.OnesCount64(uint64(f.ImmArg(mi, isa.DMask)))
		if f.ImmArg(mi, isa.D16) != 0 {
			values = (values + 1) / 2
		}
		status = min(status, values)
	}
	tuple, first := f.NewRegIn(class), status
	if f.M.Has(subtarget.EnablePRTStrictNull) {
		first = 0
	}
	f.Emit(mi, op.IMPLICIT_DEF, mir.Def(tuple))
	for i := first; i <= status && class.Bits > 32; i++ {
		zero, next := f.NewRegIn(isa.VGPR32), f.NewRegIn(class)
		f.Emit(mi, isa.V_MOV_B32_e32, mir.Def(zero), mir.Imm(0))
		f.Emit(mi, op.INSERT_SUBREG, mir.Def(next), mir.Use(tuple), mir.Use(zero), mir.SubRegIndex(isa.Sub(i, 1)))
		tuple = next
	}
	mi.Add(mir.Use(tuple).With(mir.Implicit)).Tie(0, mi.Len()-1)
}

// wideSum expands a 64-bit addition or subtraction.
func wideSum(f *fn.Func, mi *mir.Instr) {
	adds, scalar := mi.Op == isa.S_ADD_U64_PSEUDO || mi.Op == isa.V_ADD_U64_PSEUDO, f.I(mi).Has(isa.SALU)
	if scalar && f.M.Has(subtarget.ScalarAddSub64) {
		f.Convert(mi, pick(adds, isa.S_ADD_U64, isa.S_SUB_U64))
		return
	}
	half := func(i int, sub target.SubReg) mir.Operand {
		o := mi.Operand(i)
		if o.IsImm() {
			return mir.Imm(fn.PartOfImm(o.Imm(), sub))
		}
		r := f.NewRegIn(f.M.SubRegClass(f.Class(mi.Reg(0)), sub))
		f.Emit(mi, op.COPY, mir.Def(r), mir.UsePart(o.Reg(), o.Sub.Compose(sub)))
		return mir.Use(r)
	}
	class := f.M.SubRegClass(f.Class(mi.Reg(0)), isa.Sub0)
	low, high := f.NewRegIn(class), f.NewRegIn(class)
	a0 := half(1, isa.Sub0)
	b0 := half(2, isa.Sub0)
	a1 := half(1, isa.Sub1)
	b1 := half(2, isa.Sub1)
	if scalar {
		f.Emit(mi, pick(adds, isa.S_ADD_U32, isa.S_SUB_U32), mir.Def(low), a0, b0)
		f.Emit(mi, pick(adds, isa.S_ADDC_U32, isa.S_SUBB_U32), mir.Def(high), a1, b1)
	} else {
		carry, unused := f.NewRegIn(f.M.WaveMaskClass()), f.NewRegIn(f.M.WaveMaskClass())
		f.Emit(mi, pick(adds, isa.V_ADD_CO_U32_e64, isa.V_SUB_CO_U32_e64), mir.Def(low), mir.Def(carry), a0, b0,
			mir.Imm(0))
		f.Emit(mi, pick(adds, isa.V_ADDC_U32_e64, isa.V_SUBB_U32_e64), mir.Def(high), mir.Def(unused), a1, b1,
			mir.Use(carry), mir.Imm(0))
	}
	f.Replace(mi, op.REG_SEQUENCE, *mi.Operand(0), mir.Use(low), mir.SubRegIndex(isa.Sub0), mir.Use(high),
		mir.SubRegIndex(isa.Sub1))
}

// alignAlone puts a 32-bit input that must be in an even register into the low half of a pair.
func alignAlone(f *fn.Func, mi *mir.Instr, role target.Role) {
	o := f.Arg(mi, role)
	if o == nil || !f.M.Has(subtarget.AlignedVGPRs) || !o.Reg().IsVirtual() || f.Class(o.Reg()).Bits > 32 {
		return
	}
	pair := f.NewRegIn(f.M.VGPRClass(64))
	f.Emit(mi, op.REG_SEQUENCE, mir.Def(pair), fn.Source(o), mir.SubRegIndex(isa.Sub0))
	o.Set(mir.UsePart(pair, isa.Sub0))
	mi.Add(mir.Use(pair).With(mir.Implicit))
}
