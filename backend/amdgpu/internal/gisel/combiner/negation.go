package combiner

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/combine"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// negation says how an instruction gives the negative of its result.
type negation struct {
	// product says that the first two inputs are factors, of which one is negated. All others are negated.
	product bool
	// sums says that the sign of a zero result may change.
	sums bool
	// opposite is the opcode of a minimum or maximum afterwards.
	opposite op.Code
}

var opposites = [...][2]op.Code{
	{op.G_FMINNUM, op.G_FMAXNUM}, {op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE}, {op.G_FMINIMUM, op.G_FMAXIMUM},
	{isa.G_AMDGPU_FMIN_LEGACY, isa.G_AMDGPU_FMAX_LEGACY},
}

func negationOf(mi *mir.Instr) (negation, bool) {
	for _, pair := range opposites {
		if i := slices.Index(pair[:], mi.Op); i >= 0 {
			return negation{opposite: pair[1-i]}, true
		}
	}
	switch id := mi.Intrinsic(); {
	case mi.Op == op.G_FADD, mi.Op == op.G_FSUB:
		return negation{sums: true}, true
	case mi.Op == op.G_FMA, mi.Op == op.G_FMAD, id == intrinsic.FmaLegacy:
		return negation{product: true, sums: true}, true
	case mi.Op == op.G_FMUL, id == intrinsic.FmulLegacy:
		return negation{product: true}, true
	case id == intrinsic.Rcp, id == intrinsic.RcpLegacy, id == intrinsic.Sin, id == intrinsic.Fmed3:
		return negation{}, true
	}
	return negation{}, slices.Contains([]op.Code{
		op.G_FPEXT, op.G_FPTRUNC, op.G_INTRINSIC_TRUNC, op.G_FRINT, op.G_FNEARBYINT, op.G_INTRINSIC_ROUND,
		op.G_INTRINSIC_ROUNDEVEN, op.G_FSIN, op.G_FCANONICALIZE, isa.G_AMDGPU_RCP_IFLAG,
	}, mi.Op)
}

// takesModifiers reports whether an instruction can negate an input for nothing.
func takesModifiers(mi *mir.Instr) bool {
	switch mi.Op {
	case op.COPY, op.G_SELECT, op.G_FDIV, op.G_FREM, op.INLINEASM, op.INLINEASM_BR, op.G_INTRINSIC_W_SIDE_EFFECTS,
		op.G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS, op.G_BITCAST, op.G_ANYEXT, op.G_BUILD_VECTOR,
		op.G_BUILD_VECTOR_TRUNC, op.G_PHI:
		return false
	}
	switch mi.Intrinsic() {
	case intrinsic.InterpP1, intrinsic.InterpP2, intrinsic.InterpMov, intrinsic.InterpP1F16, intrinsic.InterpP2F16,
		intrinsic.DivScale:
		return false
	}
	return len(mi.Mem) == 0
}

// usersAbsorb reports whether all readers of r can negate it, with at most mayGrow of them needing a longer encoding.
func usersAbsorb(c *combiner, r mir.Reg, mayGrow int) bool {
	for _, user := range c.F.Users(r) {
		if user.Len() <= pick(user.Op.IsIntrinsic(), 4, 3) && user.Type(0).ElemBits() != 64 {
			mayGrow--
		}
		if mayGrow < 0 || !takesModifiers(user) {
			return false
		}
	}
	return true
}

// inlineOnlyIfPositive reports whether r is a constant that needs no literal, though its negative does.
func inlineOnlyIfPositive(c *combiner, r mir.Reg) bool {
	k := c.UniformFloat(r)
	return combine.IsFloat(k, 0) || machine(c).Has(subtarget.Inv2piInlineImm) &&
		combine.IsFloat(k, pick(c.F.Type(r).ElemBits() == 64, math.Float64frombits(0x3fc45f306dc9c882), 0.5/math.Pi))
}

// foldNegation moves a negation into the inputs of the instruction before it, unless its readers take it better.
func foldNegation(c *combiner, mi *mir.Instr) bool {
	const mayGrow = 4
	value := mi.Reg(1)
	def := c.F.Def(value)
	if def == nil {
		return false
	}
	how, ok := negationOf(def)
	only := c.F.HasOneUse(value)
	switch {
	case !ok, how.sums && !def.Has(mir.NoSignedZeros) && !c.F.Allows(mir.NoSignedZerosMath),
		how.opposite != op.Invalid && inlineOnlyIfPositive(c, def.Reg(2)),
		only && usersAbsorb(c, mi.Reg(0), 0),
		!only && (usersAbsorb(c, mi.Reg(0), mayGrow) || !usersAbsorb(c, value, mayGrow)):
		return false
	}
	c.SetBefore(def)
	srcs, first := def.Regs(1, def.Len()), pick(def.Op.IsIntrinsic(), 1, 0)
	kept := -1
	if how.product {
		kept = pick(c.Under(srcs[first], op.G_FNEG) != 0, first+1, first)
	}
	for i := first; i < len(srcs); i++ {
		if i == kept {
			continue
		}
		if bare := c.Under(srcs[i], op.G_FNEG); bare != 0 {
			srcs[i] = bare
		} else {
			srcs[i] = c.Op(op.G_FNEG, c.F.Type(srcs[i]), srcs[i])
		}
	}
	c.Edit(def, pick(how.opposite != op.Invalid, how.opposite, def.Op), srcs...)
	if !only { // the other readers get their value back through a negation of their own
		def.Operand(0).SetReg(c.F.NewReg(mi.Type(0)))
	}
	c.Rename(mi.Reg(0), def.Reg(0))
	if !only {
		c.SetAfter(def)
		c.With(mi.Flags).Op(op.G_FNEG, mir.Into(value), def.Reg(0))
	}
	return c.Done(mi)
}
