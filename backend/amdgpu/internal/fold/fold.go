// Package fold moves constants and copied registers into the instructions that read them.
package fold

import (
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/gcn"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/op"
	"github.com/litrun/litrun/backend/internal/target"
)

// folder folds one value into its readers.
type folder struct {
	*gcn.Func
	// move is the instruction that holds the value in a register.
	move *mir.Instr
	// changed lists the instructions that have taken the value.
	changed []*mir.Instr
}

// Operands lets instructions read what a move would have given them, and simplifies them where that shows a way.
func Operands(f *gcn.Func) {
	for _, b := range f.ReversePostOrder() {
		var m0 *mir.Operand // what m0 is known to hold
		var next *mir.Instr
		for mi := b.First(); mi != nil; mi = next {
			next = mi.Next()
			switch selectOfEquals(f, mi); {
			case needlessMask(f, mi):
			case f.IsMove(mi) && mi.Reg(0) == isa.M0:
				if m0 != nil && m0.Equal(mi.Operand(1)) {
					mi.Erase()
				} else if m0 = mi.Operand(1); m0.Reg().IsPhysical() {
					m0 = nil
				}
			case f.IsMove(mi):
				foldMove(f, mi)
				next = mi.Next() // folding may have replaced it
				for mi != nil && f.IsMove(mi) && mi.Reg(0).IsVirtual() && !f.HasUses(mi.Reg(0)) {
					mi.Erase()
					mi = f.Def(mi.Reg(1))
				}
			case mi.Writes(isa.M0):
				m0 = nil
			case !outputScale(f, mi):
				clamp(f, mi)
			}
		}
	}
}

func foldMove(f *gcn.Func, mi *mir.Instr) {
	r, value := mi.Reg(0), mi.Operand(1)
	if !r.IsVirtual() || value.Reg().IsPhysical() && !f.M.Constant(value.Reg()) || value.Is(mir.Undef) || !f.HasUses(r) {
		return
	}
	d := folder{Func: f, move: mi}
	if value.IsImm() {
		for _, user := range f.Users(r) {
			evaluate(f, user)
		}
	}
	d.intoUses(r, 0, gcn.Source(value), true)
	for _, user := range d.changed {
		if value.IsImm() && user.Block() != nil {
			evaluate(f, user)
		}
	}
}

// intoUses folds v into the readers of r: into all if whole, and otherwise into those of part sub.
func (d *folder) intoUses(r mir.Reg, sub target.SubReg, v mir.Operand, whole bool) {
	for _, user := range d.Users(r) {
		for i := user.NumDefs(); user != nil && user.Block() != nil && i < user.NumExplicit(); i++ {
			switch o, part := user.Operand(i), v; {
			case o.Reg() != r || o.Is(mir.Undef) || !whole && o.Sub != sub || o.Sub != 0 && !v.IsImm():
			default:
				if whole {
					part.Imm = gcn.PartOfImm(v.Imm, o.Sub)
				}
				user = d.into(user, i, part)
			}
		}
	}
}

// into tries to make v operand i of mi, and gives the instruction that then stands in mi's place.
func (d *folder) into(mi *mir.Instr, i int, v mir.Operand) *mir.Instr {
	info := d.I(mi)
	switch {
	case info.Encoding == isa.SDWA || v.IsReg() && d.move.Reads(isa.EXEC) && d.ExecMayChange(d.move, mi):
	case mi.Op == op.REG_SEQUENCE:
		d.intoTuple(mi)
		d.intoUses(mi.Reg(0), mi.Operand(i+1).SubRegIndex(), v, false)
	case mi.Op == op.COPY && !v.IsReg():
		return d.copyOfConstant(mi, v)
	case mi.Op == op.COPY:
		if mi.Reg(0).IsVirtual() && d.move.Len() == 2 {
			mi.Operand(1).Set(v)
		}
	case (mi.Op == isa.V_READFIRSTLANE_B32 || mi.Op == isa.V_READLANE_B32) && i == 1 && (!v.IsReg() || d.IsSGPR(v.Reg())):
		if d.ExecMayChange(d.move, mi) {
			break
		} else if v.IsReg() {
			return d.Replace(mi, op.COPY, *mi.Operand(0), v)
		}
		return d.Replace(mi, isa.S_MOV_B32, *mi.Operand(0), v)
	case v.Kind == mir.KindFrameIndex:
		return d.frameIndex(mi, i, v)
	case i < len(info.Operands) && info.Operands[i].Class != nil && !mi.Is(target.Variadic):
		return d.operand(mi, i, v)
	}
	return mi
}

func (d *folder) copyOfConstant(mi *mir.Instr, v mir.Operand) *mir.Instr {
	to := mi.Reg(0)
	// The coalescer does better with a copy to a physical register of the same kind.
	if to.IsPhysical() && d.M.InClass(d.Class(mi.Reg(1)), to) {
		return mi
	}
	for _, code := range [...]op.Code{isa.S_MOV_B32, isa.V_MOV_B32_e32, isa.S_MOV_B64, isa.V_MOV_B64_PSEUDO} {
		if info := d.M.Info(code); d.FitsClass(mi.Operand(0), info.Operands[0].Class) && (v.IsImm() || info.Types[1].Bits() == 32) {
			if code == isa.S_MOV_B64 && !d.M.IsInline(v.Imm, isa.I64) && v.Imm != int64(int32(v.Imm))&math.MaxInt32 {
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
		for def := d.Def(o.Reg()); def != nil && def.Op == op.COPY && o.Sub == 0 && def.Reg(1).IsVirtual(); def = d.Def(o.Reg()) {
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
		t, v, period := d.I(mi).Types[i], parts[0], 1
		if t.Value() == isa.I64 || t.Value() == isa.F64 {
			if int32(v) == int32(parts[1]) && (v != parts[1] || v != 0 && v != -1) {
				continue
			}
			v, period = parts[1]<<32|parts[0]&math.MaxUint32, 2
		} else if t.Bits() == 16 && v>>16&0xffff == v&0xffff {
			v = int64(int16(v))
		} else if t.Bits() == 16 {
			continue
		}
		value := mir.Imm(v)
		if slices.Equal(parts[period:], parts[:len(parts)-period]) && (period == 2 || d.M.IsInline(v, t)) && d.IsLegal(mi, i, &value) {
			o.Set(value)
		}
	}
}

func (d *folder) frameIndex(mi *mir.Instr, i int, v mir.Operand) *mir.Instr {
	switch info := d.I(mi); {
	case mi.Op == isa.V_MOV_B32_e32 || mi.Op == isa.S_MOV_B32 || info.Encoding == isa.Scratch && i == info.At(isa.SAddr):
		mi.Operand(i).Set(v)
	case mi.Op == isa.S_ADD_I32 || mi.Op == isa.S_ADD_U32 || mi.Op == isa.V_ADD_U32_e64 && !d.HasModifiers(mi):
		other := mi.Operand(3 - i)
		scalar := info.Has(isa.SALU) && (other.IsImm() || other.IsReg()) && mi.DefOf(isa.SCC).Is(mir.Dead)
		if !scalar && !d.IsVGPR(other.Reg()) || !d.FI.Entry && !d.M.Has(subtarget.FlatScratchEnabled) {
			break
		} else if scalar {
			if k, known := d.ConstantIn(other); known {
				other.Set(mir.Imm(k))
			}
			mi.Operand(i).Set(v)
			break
		}
		return d.Replace(mi, isa.V_ADD_U32_e32, *mi.Operand(0), v, *other)
	case i != info.At(isa.VAddr):
	case info.Encoding == isa.MUBUF && strings.HasSuffix(info.Name, "_OFFEN") && d.Arg(mi, isa.SRsrc).Reg() == d.FI.ScratchRSrc:
		offset := d.ImmArg(mi, isa.Offset) + d.FrameBound()
		if soffset := d.Arg(mi, isa.SOffset); soffset.IsImm() && soffset.Imm == 0 && offset <= d.M.MaxBufferOffset() {
			mi.Operand(i).Set(v)
		}
	case info.Encoding == isa.Scratch && !info.HasOperand(isa.SAddr):
		mi.Operand(i).Set(v)
		mi.SetOp(isa.Lookup(info.Name + "_SADDR"))
	}
	return mi
}

func (d *folder) set(mi *mir.Instr, i int, v mir.Operand) bool {
	if !v.IsImm() || !packedConstant(d.Func, mi, i, v.Imm) {
		if !d.IsLegal(mi, i, &v) {
			return false
		}
		mi.Operand(i).Set(v)
	}
	d.changed = append(d.changed, mi)
	return true
}

func (d *folder) operand(mi *mir.Instr, i int, v mir.Operand) *mir.Instr {
	info := d.I(mi)
	if mi.Op == isa.S_FMAC_F32 && v.IsImm() && (i == 3 || !d.M.IsInline(v.Imm, isa.F32)) {
		return d.scalarMultiplyAdd(mi, i, v)
	}
	if _, tied := mi.Operand(i).TiedTo(); !tied && d.set(mi, i, v) {
		return mi
	}
	if forms, ok := multiplyAdds[mi.Op]; ok && info.Has(isa.Accumulates) && d.M.Available(forms.free) {
		free := d.Convert(mi, forms.free)
		if before := len(d.changed); d.operand(free, i, v) != nil && len(d.changed) > before {
			return free
		}
		return d.Convert(free, info.Code)
	}
	if v.IsImm() && (mi.Op == isa.S_SETREG_B32 || mi.Op == isa.S_SETREG_B32_mode) {
		mi.SetOp(isa.Lookup(strings.Replace(info.Name, "B32", "IMM32_B32", 1)))
		mi.Operand(i).Set(v)
		return mi
	}
	first, second := info.At(isa.Src0), info.At(isa.Src1)
	other := first + second - i
	if i != first && i != second || second < 0 || slices.Contains(d.changed, mi) || !mi.Operand(other).IsReg() || !d.Commute(mi) {
		return mi
	}
	if d.set(mi, other, v) {
		return mi
	}
	// Only the 32-bit form of an addition with carry out has room for a literal.
	carries := info.HasOperand(isa.SDst) && info.HasOperand(isa.VDst) && !info.HasOperand(isa.Src2) && info.Has(isa.VALU) && d.M.Available(info.E32) && !v.IsReg()
	if carries && !d.IsVGPR(mi.Reg(i)) {
		return mi
	}
	if !carries || d.HasModifiers(mi) || gcn.LiveAfter(mi, isa.VCC) {
		d.Commute(mi)
		return mi
	}
	if other != first {
		d.Commute(mi)
	}
	if carry := mi.Reg(1); d.HasUses(carry) {
		d.EmitAt(mi.Block(), mi.Next(), op.COPY, mir.Def(carry), mir.Use(d.M.VCC()))
	}
	return d.Replace(mi, d.I(mi).E32, *mi.Operand(0), v, *mi.Operand(second))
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

// packedConstant looks for an inline constant that, with the right selection of halves, gives a packed source its value.
func packedConstant(f *gcn.Func, mi *mir.Instr, i int, v int64) bool {
	info := f.I(mi)
	t := info.Types[i]
	if info.Encoding != isa.VOP3P || t != isa.V2I16 && t != isa.V2F16 || info.Has(isa.Dot) && f.M.Has(subtarget.DOTOpSelHazard) || f.M.IsInline(v, t) {
		return false
	}
	mods := mi.Operand(i - 1)
	low, high := uint16(v>>(mods.Imm&isa.ModOpSel0*4)), uint16(v>>(mods.Imm&isa.ModOpSel1*2))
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
				mods.Imm = mods.Imm&^(isa.ModOpSel0|isa.ModOpSel1) | c.halves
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
