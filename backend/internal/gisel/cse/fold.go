package cse

import (
	"math/big"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// foldConstants builds the constant that an instruction would compute from constants, or gives nil.
func (t *Table) foldConstants(b *mir.Builder, code op.Code, dst mir.Dst, srcs []mir.Operand) *mir.Instr {
	if len(srcs) == 0 || len(srcs) > 3 {
		return nil
	}
	f, last := b.F, srcs[len(srcs)-1].Reg()
	def := f.Def(last)
	if code != op.G_SEXT_INREG && (def == nil ||
		def.Op != op.G_CONSTANT && def.Op != op.G_FCONSTANT && def.Op != op.G_BUILD_VECTOR && def.Op != op.COPY) {
		return nil
	}
	values := Evaluate(f, code, f.DstInfo(dst).Type, srcs)
	if values == nil {
		return nil
	}
	plain := b
	if b.Flags != 0 {
		plain = b.With(0)
	}
	r := Literals(plain, dst, values)
	b.Before = plain.Before
	return f.Def(r)
}

// Literals builds a constant from the operands of its lanes; a single one fills all lanes.
func Literals(b *mir.Builder, dst mir.Dst, lanes []mir.Operand) mir.Reg {
	if len(lanes) == 1 {
		return b.Literal(dst, lanes[0])
	}
	regs := make([]mir.Reg, len(lanes))
	for i, lane := range lanes {
		regs[i] = b.Literal(b.F.DstInfo(dst).Type.Elem(), lane)
	}
	return b.Op(op.G_BUILD_VECTOR, dst, regs...)
}

// Evaluate gives the lanes of the result, of type t, of an instruction whose inputs are constants; otherwise nil.
func Evaluate(f *mir.Function, code op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	switch code {
	case op.G_PTR_ADD:
		if f.Module != nil && f.Module.Layout.NonIntegral(t.AddrSpace()) {
			return nil
		}
		fallthrough
	case op.G_ADD, op.G_SUB, op.G_MUL, op.G_UDIV, op.G_SDIV, op.G_UREM, op.G_SREM, op.G_AND, op.G_OR, op.G_XOR,
		op.G_SHL, op.G_LSHR, op.G_ASHR, op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX:
		return lanewise(f, srcs[0].Reg(), srcs[1].Reg(), func(x, y apint.Int) (apint.Int, bool) {
			return constfold.Binary(code, x, y)
		})
	case op.G_ICMP:
		return lanewise(f, srcs[1].Reg(), srcs[2].Reg(), func(x, y apint.Int) (apint.Int, bool) {
			if srcs[0].Predicate().Holds(x, y) {
				return apint.New(t.ElemBits(), 1), true
			}
			return apint.New(t.ElemBits(), 0), true
		})
	case op.G_CTLZ, op.G_CTTZ:
		return lanewise(f, srcs[0].Reg(), srcs[0].Reg(), func(x, _ apint.Int) (apint.Int, bool) {
			if code == op.G_CTLZ {
				return apint.New(t.ElemBits(), int64(x.LeadingZeros())), true
			}
			return apint.New(t.ElemBits(), int64(x.TrailingZeros())), true
		})
	case op.G_SEXT_INREG:
		if def := f.DefBy(op.G_CONSTANT, srcs[0].Reg()); def != nil {
			return []mir.Operand{mir.IntOperand(mir.IntOf(def.Operand(1)).ZExt(int(srcs[1].Imm)).SExt(t.Bits()))}
		}
	case op.G_SITOFP, op.G_UITOFP:
		if def := f.DefBy(op.G_CONSTANT, srcs[0].Reg()); def != nil && (t == mir.S16 || t == mir.S32 || t == mir.S64) {
			return []mir.Operand{intToFloat(mir.IntOf(def.Operand(1)), code == op.G_SITOFP, mir.FloatOf(t.Bits()))}
		}
	case op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FCOPYSIGN,
		op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM:
		x, y := f.DefBy(op.G_FCONSTANT, srcs[0].Reg()), f.DefBy(op.G_FCONSTANT, srcs[1].Reg())
		if x != nil && y != nil {
			format := x.Operand(1).Format()
			return []mir.Operand{
				mir.Float(format, format.Encode(constfold.Float(code, x.Operand(1).FloatValue(),
					y.Operand(1).FloatValue()))),
			}
		}
	}
	return nil
}

func lanewise(f *mir.Function, x, y mir.Reg, fold func(x, y apint.Int) (apint.Int, bool)) []mir.Operand {
	xs, ys := []mir.Reg{x}, []mir.Reg{y}
	if f.Type(x).IsVector() {
		left, right := f.SourceBy(op.G_BUILD_VECTOR, x), f.SourceBy(op.G_BUILD_VECTOR, y)
		if left == nil || right == nil || left.Len() != right.Len() {
			return nil
		}
		xs, ys = left.Regs(1, left.Len()), right.Regs(1, right.Len())
	}
	var lanes []mir.Operand
	for i := range xs {
		a, b := literal(f, xs[i]), literal(f, ys[i])
		if a == nil || b == nil {
			return nil
		}
		v, ok := fold(mir.IntOf(a), mir.IntOf(b))
		if !ok {
			return nil
		}
		lanes = append(lanes, mir.IntOperand(v))
	}
	return lanes
}

func literal(f *mir.Function, r mir.Reg) *mir.Operand {
	if def := f.Def(r); def != nil && (def.Op == op.G_CONSTANT || def.Op == op.G_FCONSTANT) {
		return def.Operand(1)
	}
	return nil
}

func intToFloat(x apint.Int, signed bool, format mir.FloatFormat) mir.Operand {
	exact := new(big.Float).SetInt(x.Big())
	if signed {
		exact = new(big.Float).SetInt(x.SignedBig())
	}
	v, _ := exact.Float64()
	if format == mir.Single { // rounding twice could be off by one
		single, _ := exact.Float32()
		v = float64(single)
	}
	return mir.Float(format, format.Encode(v))
}
