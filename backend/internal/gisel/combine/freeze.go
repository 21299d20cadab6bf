package combine

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

const maxFreezeDepth = 6

// canPoison reports whether mi, leaving its flags aside, can give an undefined result from defined inputs.
func (c *Combiner) canPoison(mi *mir.Instr) bool {
	switch mi.Op {
	case op.G_SHL, op.G_LSHR, op.G_ASHR:
		return c.amount(mi.Reg(2), mi.Type(0).ElemBits()) < 0
	case op.G_INSERT_VECTOR_ELT, op.G_EXTRACT_VECTOR_ELT:
		return c.amount(mi.Reg(mi.Len()-1), mi.Type(1).Lanes()) < 0
	case op.G_SHUFFLE_VECTOR:
		return slices.Min(mi.Operand(3).Mask()) < 0
	case op.G_BUILD_VECTOR, op.G_CONSTANT_FOLD_BARRIER, op.G_FREEZE, op.G_PHI, op.G_SELECT, op.G_ICMP, op.G_FCMP,
		op.G_PTR_ADD,
		op.G_CTLZ, op.G_CTTZ, op.G_ABS, op.G_CTPOP, op.G_BSWAP, op.G_BITREVERSE, op.G_FSHL, op.G_FSHR, op.G_PTRMASK,
		op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX, op.G_SADDO, op.G_SSUBO, op.G_UADDO, op.G_USUBO, op.G_SMULO,
		op.G_UMULO,
		op.G_SADDSAT, op.G_UADDSAT, op.G_SSUBSAT, op.G_USUBSAT, op.G_FNEG,
		op.G_ADD, op.G_SUB, op.G_MUL, op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM, op.G_AND, op.G_OR, op.G_XOR,
		op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FPOW, op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINNUM_IEEE,
		op.G_FMAXNUM_IEEE, op.G_FMINIMUM, op.G_FMAXIMUM, op.G_ADDRSPACE_CAST, op.G_FPEXT, op.G_FPTRUNC, op.G_SITOFP,
		op.G_UITOFP, op.G_INTTOPTR, op.G_PTRTOINT, op.G_SEXT, op.G_ZEXT, op.G_ANYEXT, op.G_TRUNC:
		return false
	}
	return true
}

// wellDefined reports whether r is certainly neither poison nor, unless undefOK, undefined.
func (c *Combiner) wellDefined(r mir.Reg, undefOK bool, depth int) bool {
	def := c.F.Def(r)
	switch {
	case def == nil || depth >= maxFreezeDepth:
		return false
	case def.Op == op.G_FREEZE || def.Op == op.G_CONSTANT || def.Op == op.G_FCONSTANT:
		return true
	case def.Op == op.G_IMPLICIT_DEF:
		return undefOK
	case def.Flags&mir.PoisonFlags != 0 || c.canPoison(def):
		return false
	}
	for i := def.NumDefs(); i < def.Len(); i++ {
		if def.Operand(i).IsReg() && !c.wellDefined(def.Reg(i), undefOK, depth+1) {
			return false
		}
	}
	return true
}

func needlessFreeze(c *Combiner, mi *mir.Instr) bool {
	return c.wellDefined(mi.Reg(1), false, 0) && c.Forward(mi, mi.Reg(1))
}

// freeze(op(x, k)) = op(freeze(x), k), if only x can be undefined
func freezeInput(c *Combiner, mi *mir.Instr) bool {
	def := c.F.Def(mi.Reg(1))
	if def == nil || def.Op == op.G_PHI || !c.F.HasOneUse(mi.Reg(1)) || c.canPoison(def) {
		return false
	}
	var doubtful *mir.Operand
	for i := def.NumDefs(); i < def.Len(); i++ {
		if o := def.Operand(i); !o.IsReg() || !c.wellDefined(o.Reg(), false, 0) {
			if doubtful != nil || !o.IsReg() {
				return false
			}
			doubtful = o
		}
	}
	c.F.Changing(def)
	def.Flags &^= mir.PoisonFlags
	if doubtful != nil {
		doubtful.SetReg(mir.Before(def).Op(op.G_FREEZE, c.F.Type(doubtful.Reg()), doubtful.Reg()))
	}
	c.F.Changed(def)
	c.Rename(mi.Reg(0), mi.Reg(1))
	return c.Done(mi)
}
