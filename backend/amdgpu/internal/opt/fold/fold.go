// Package fold moves constants and copied registers into the instructions that read them.
package fold

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// folder folds one value into its readers.
type folder struct {
	*fn.Func
	// move is the instruction that holds the value in a register.
	move *mir.Instr
	// changed lists the instructions that have taken the value.
	changed []*mir.Instr
}

// Operands lets instructions read what a move would have given them, and simplifies them where that shows a way.
func Operands(f *fn.Func) {
	if f.M.Has(subtarget.MAIInsts) {
		intoAccumulators(f)
	}
	d := folder{Func: f, changed: mir.Scratch[*mir.Instr](f.Function, 16)}
	for _, b := range f.ReversePostOrder() {
		var m0 *mir.Operand // what m0 is known to hold
		var next *mir.Instr
		for mi := b.First(); mi != nil; mi = next {
			next = mi.Next()
			selectOfEquals(f, mi)
			switch isMove := f.IsMove(mi); {
			case !isMove && needlessMask(f, mi):
			case isMove && mi.Reg(0) == isa.M0:
				if m0 != nil && m0.Equal(mi.Operand(1)) {
					mi.Erase()
				} else if m0 = mi.Operand(1); m0.Reg().IsPhysical() {
					m0 = nil
				}
			case isMove:
				d.foldMove(mi)
				next = mi.Next() // folding may have replaced it
				for mi != nil && f.IsMove(mi) && mi.Reg(0).IsVirtual() && !f.HasUses(mi.Reg(0)) {
					mi.Erase()
					mi = f.Def(mi.Reg(1))
				}
			case m0 != nil && mi.Writes(isa.M0):
				m0 = nil
			case !outputScale(f, mi):
				clamp(f, mi)
			}
		}
	}
}

func (d *folder) foldMove(mi *mir.Instr) {
	f, r, value := d.Func, mi.Reg(0), mi.Operand(1)
	if !r.IsVirtual() || value.Reg().IsPhysical() && !f.M.Constant(value.Reg()) || value.Is(mir.Undef) ||
		!f.HasUses(r) {
		return
	}
	d.move, d.changed = mi, d.changed[:0]
	if value.IsImm() {
		for _, user := range f.Users(r) {
			evaluate(f, user)
		}
	}
	d.intoUses(r, 0, fn.Source(value), true)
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
			o := user.Operand(i)
			if o.Reg() != r || o.Is(mir.Undef) || !whole && o.Sub != sub || o.Sub != 0 && !v.IsImm() {
				continue
			}
			part := v
			if whole && v.IsImm() {
				part.SetImm(fn.PartOfImm(v.Imm(), o.Sub))
			}
			user = d.into(user, i, part)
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
	case (mi.Op == isa.V_READFIRSTLANE_B32 || mi.Op == isa.V_READLANE_B32) && i == 1 &&
		(!v.IsReg() || d.IsSGPR(v.Reg())):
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

func (d *folder) set(mi *mir.Instr, i int, v mir.Operand) bool {
	if !v.IsImm() || !packedConstant(d.Func, mi, i, v.Imm()) {
		if !d.IsLegal(mi, i, &v) {
			return false
		}
		mi.Operand(i).Set(v)
	}
	d.changed = append(d.changed, mi)
	return true
}

var immediateSetters = map[op.Code]op.Code{
	isa.S_SETREG_B32:      isa.S_SETREG_IMM32_B32,
	isa.S_SETREG_B32_mode: isa.S_SETREG_IMM32_B32_mode,
}

func (d *folder) operand(mi *mir.Instr, i int, v mir.Operand) *mir.Instr {
	info := d.I(mi)
	if mi.Op == isa.S_FMAC_F32 && v.IsImm() && (i == 3 || !d.M.IsInline(v.Imm(), isa.F32)) {
		return d.scalarMultiplyAdd(mi, i, v)
	}
	if _, tied := mi.Operand(i).TiedTo(); !tied && d.set(mi, i, v) {
		return mi
	}
	if forms, ok := d.MultiplyAddOf(mi); ok && info.Has(isa.Accumulates) && d.M.Available(forms.Free) {
		free := d.Convert(mi, forms.Free)
		if before := len(d.changed); d.operand(free, i, v) != nil && len(d.changed) > before {
			return free
		}
		return d.Convert(free, info.Code)
	}
	if info.Encoding == isa.SOPK && v.IsImm() && immediateSetters[mi.Op] != op.Invalid {
		mi.SetOp(immediateSetters[mi.Op])
		mi.Operand(i).Set(v)
		return mi
	}
	first, second := info.At(isa.Src0), info.At(isa.Src1)
	other := first + second - i
	if i != first && i != second || second < 0 || slices.Contains(d.changed, mi) || !mi.Operand(other).IsReg() ||
		!d.Commute(mi) {
		return mi
	}
	if d.set(mi, other, v) {
		return mi
	}
	// Only the 32-bit form of an addition with carry out has room for a literal.
	carries := info.HasOperand(isa.SDst) && info.HasOperand(isa.VDst) && !info.HasOperand(isa.Src2) &&
		info.Has(isa.VALU) && d.M.Available(info.E32) && !v.IsReg()
	if carries && !d.IsVGPR(mi.Reg(i)) {
		return mi
	}
	if !carries || d.HasModifiers(mi) || !fn.IsFreeNearby(mi, isa.VCC) {
		d.Commute(mi)
		return mi
	}
	// The constant goes into it in the next round. What llc leaves of the long form counts in a later look for vcc.
	if carry := mi.Reg(1); d.HasUses(carry) {
		d.EmitAt(mi.Block(), mi.Next(), op.COPY, mir.Def(carry), mir.Use(d.M.VCC()))
	}
	d.EmitAt(mi.Block(), mi.Next(), op.IMPLICIT_DEF, mir.Def(d.NewRegIn(isa.VGPR32)))
	d.Commute(mi)
	return d.Replace(mi, d.I(mi).E32, *mi.Operand(0), *mi.Operand(first), *mi.Operand(second))
}
