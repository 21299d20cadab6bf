package fold

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

func (d *folder) copyOfConstant(mi *mir.Instr, v mir.Operand) *mir.Instr {
	to := mi.Reg(0)
	// The coalescer does better with a copy to a physical register of the same kind.
	if to.IsPhysical() && d.M.InClass(d.Class(mi.Reg(1)), to) {
		return mi
	}
	if to.IsVirtual() && d.Class(to) == isa.VGPR16 && v.IsImm() {
		// The move of a half has modifiers, and is not folded any further.
		half := mir.Imm(int64(int16(v.Imm())))
		d.intoUses(to, 0, half, true)
		return d.Replace(mi, isa.V_MOV_B16_t16_e64, *mi.Operand(0), mir.Imm(0), half, mir.Imm(0))
	}
	for _, code := range [...]op.Code{isa.S_MOV_B32, isa.V_MOV_B32_e32, isa.S_MOV_B64, isa.V_MOV_B64_PSEUDO} {
		info := d.M.Info(code)
		if d.FitsClass(mi.Operand(0), info.Operands[0].Class) && (v.IsImm() || info.Types[1].Bits() == 32) {
			if code == isa.S_MOV_B64 && !d.M.IsInline(v.Imm(), isa.I64) &&
				v.Imm() != int64(int32(v.Imm()))&math.MaxInt32 {
				code = isa.S_MOV_B64_IMM_PSEUDO
			}
			return d.Replace(mi, code, *mi.Operand(0), v)
		}
	}
	return mi
}

// intoTuple folds a tuple of equal inline constants, or of pairs that make one, into the readers that spread it.
func (d *folder) intoTuple(tuple *mir.Instr) {
	var parts []int64
	for i := 1; i < tuple.Len(); i += 2 {
		o := tuple.Operand(i)
		for def := d.Def(o.Reg()); def != nil && def.Op == op.COPY && o.Sub == 0 &&
			def.Reg(1).IsVirtual(); def = d.Def(o.Reg()) {
			o = def.Operand(1)
		}
		v, known := d.ConstantIn(o)
		if !known || tuple.Operand(i+1).SubRegIndex() != isa.Sub(len(parts), 1) {
			return
		}
		parts = append(parts, v)
	}
	for _, o := range slices.Collect(d.Uses(tuple.Reg(0))) {
		mi, i := o.Parent(), o.Index()
		if i >= len(d.I(mi).Types) || o.Sub != 0 || len(parts) < 2 {
			continue
		}
		t := d.I(mi).Types[i]
		v := parts[0]
		period := 1
		if t.Value() == isa.I64 || t.Value() == isa.F64 {
			if int32(v) == int32(parts[1]) && (v != parts[1] || v != 0 && v != -1) {
				continue
			}
			v, period = parts[1]<<32|parts[0]&math.MaxUint32, 2
		} else if t.Bits() == 16 && v>>16&0xffff == v&0xffff {
			v = int64(int16(v))
		} else if t.Bits() == 16 {
			continue
		} else if (t.Value() == isa.V2F32 || t.Value() == isa.V2I32) && v != 0 {
			// An inline constant fills only the low element of a pair.
			continue
		}
		value := mir.Imm(v)
		if slices.Equal(parts[period:], parts[:len(parts)-period]) && (period == 2 || d.M.IsInline(v, t)) &&
			d.IsLegal(mi, i, &value) {
			o.Set(value)
		}
	}
}

func (d *folder) scalarMultiplyAdd(mi *mir.Instr, i int, v mir.Operand) *mir.Instr {
	for j := 1; j <= 3; j++ {
		if d.IsLiteral(d.I(mi), j, mi.Operand(j)) {
			return mi
		}
	}
	if i == 3 {
		return d.Replace(mi, isa.S_FMAAK_F32, *mi.Operand(0), *mi.Operand(1), *mi.Operand(2), v)
	}
	return d.Replace(mi, isa.S_FMAMK_F32, *mi.Operand(0), *mi.Operand(3 - i), v, *mi.Operand(3))
}

// packedConstant looks for an inline constant that, with the right selection of halves, gives a packed source its
// value.
func packedConstant(f *fn.Func, mi *mir.Instr, i int, v int64) bool {
	info := f.I(mi)
	t := info.Types[i]
	if info.Encoding != isa.VOP3P || t != isa.V2I16 && t != isa.V2F16 ||
		info.Has(isa.Dot) && f.M.Has(subtarget.DOTOpSelHazard) || f.M.IsInline(v, t) {
		return false
	}
	mods := mi.Operand(i - 1)
	low, high := uint16(v>>(mods.Imm()&isa.ModOpSel0*4)), uint16(v>>(mods.Imm()&isa.ModOpSel1*2))
	try := func(low, high uint16) bool {
		join := func(low, high uint16) int64 { return int64(int32(uint32(high)<<16 | uint32(low))) }
		for _, c := range [...]struct {
			applies       bool
			value, halves int64
		}{
			{true, join(low, high), isa.ModOpSel1},
			{low == high, int64(low), 0},
			{low == high, int64(int16(low)), 0},
			{low == high && t == isa.V2I16, join(0, low), isa.ModOpSel0 | isa.ModOpSel1},
			{low != high, join(high, low), isa.ModOpSel0},
		} {
			if c.applies && f.M.IsInline(c.value, t) {
				mods.SetImm(mods.Imm()&^(isa.ModOpSel0|isa.ModOpSel1) | c.halves)
				mi.Operand(i).Set(mir.Imm(c.value))
				return true
			}
		}
		return false
	}
	if try(low, high) {
		return true
	}
	opposite, ok := map[op.Code]op.Code{isa.V_PK_ADD_U16: isa.V_PK_SUB_U16, isa.V_PK_SUB_U16: isa.V_PK_ADD_U16}[mi.Op]
	if ok = ok && i == info.At(isa.Src1) && f.ImmArg(mi, isa.Clamp) == 0 && try(-low, -high); ok {
		mi.SetOp(opposite)
	}
	return ok
}
