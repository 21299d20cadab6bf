package cse

import (
	"math"
	"math/big"

	"github.com/litrun/litrun/backend/internal/apint"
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
			return Binary(code, x, y)
		})
	case op.G_ICMP:
		return lanewise(f, srcs[1].Reg(), srcs[2].Reg(), func(x, y apint.Int) (apint.Int, bool) {
			if x.Compare(srcs[0].Predicate(), y) {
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
			return []mir.Operand{apint.Of(def.Operand(1)).ZExt(int(srcs[1].Imm)).SExt(t.Bits()).Operand()}
		}
	case op.G_SITOFP, op.G_UITOFP:
		if def := f.DefBy(op.G_CONSTANT, srcs[0].Reg()); def != nil && (t == mir.S16 || t == mir.S32 || t == mir.S64) {
			return []mir.Operand{intToFloat(apint.Of(def.Operand(1)), code == op.G_SITOFP, mir.FloatOf(t.Bits()))}
		}
	case op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FCOPYSIGN,
		op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM:
		x, y := f.DefBy(op.G_FCONSTANT, srcs[0].Reg()), f.DefBy(op.G_FCONSTANT, srcs[1].Reg())
		if x != nil && y != nil {
			format := x.Operand(1).Format()
			return []mir.Operand{
				mir.Float(format, format.Encode(floatBinary(code, x.Operand(1).FloatValue(),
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
		v, ok := fold(apint.Of(a), apint.Of(b))
		if !ok {
			return nil
		}
		lanes = append(lanes, v.Operand())
	}
	return lanes
}

func literal(f *mir.Function, r mir.Reg) *mir.Operand {
	if def := f.Def(r); def != nil && (def.Op == op.G_CONSTANT || def.Op == op.G_FCONSTANT) {
		return def.Operand(1)
	}
	return nil
}

// Binary computes an integer operation. It fails on division by zero.
func Binary(code op.Code, x, y apint.Int) (apint.Int, bool) {
	pick := func(first bool) (apint.Int, bool) {
		if first {
			return x, true
		}
		return y, true
	}
	switch code {
	case op.G_ADD, op.G_PTR_ADD:
		return x.Add(y.SExt(x.Bits())), true
	case op.G_SUB:
		return x.Sub(y), true
	case op.G_MUL:
		return x.Mul(y), true
	case op.G_AND:
		return x.And(y), true
	case op.G_OR:
		return x.Or(y), true
	case op.G_XOR:
		return x.Xor(y), true
	case op.G_SHL:
		return x.Shl(y.Limited(x.Bits())), true
	case op.G_LSHR:
		return x.LShr(y.Limited(x.Bits())), true
	case op.G_ASHR:
		return x.AShr(y.Limited(x.Bits())), true
	case op.G_SMIN:
		return pick(x.SLess(y))
	case op.G_SMAX:
		return pick(y.SLess(x))
	case op.G_UMIN:
		return pick(x.ULess(y))
	case op.G_UMAX:
		return pick(y.ULess(x))
	}
	if !y.IsZero() {
		switch code {
		case op.G_UDIV:
			return x.UDiv(y), true
		case op.G_SDIV:
			return x.SDiv(y), true
		case op.G_UREM:
			return x.URem(y), true
		case op.G_SREM:
			return x.SRem(y), true
		}
	}
	return x, false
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

// Quiet sets the quiet bit of a NaN.
func Quiet(nan float64) float64 { return math.Float64frombits(math.Float64bits(nan) | 1<<51) }

// IsSignalling reports whether v is a NaN without the quiet bit.
func IsSignalling(v float64) bool { return math.IsNaN(v) && math.Float64bits(v)>>51&1 == 0 }

// floatBinary computes in double precision, which is wide enough that rounding again to a narrower format is exact.
func floatBinary(code op.Code, x, y float64) float64 {
	ignoresNaN := code == op.G_FMINNUM || code == op.G_FMAXNUM
	switch {
	case code == op.G_FCOPYSIGN:
		return math.Copysign(x, y)
	case ignoresNaN && !IsSignalling(x) && math.IsNaN(x) && !IsSignalling(y):
		return y
	case ignoresNaN && !IsSignalling(x) && math.IsNaN(y) && !IsSignalling(y):
		return x
	case math.IsNaN(x) && (!ignoresNaN || IsSignalling(x)):
		return Quiet(x)
	case math.IsNaN(y):
		return Quiet(y)
	}
	var v float64
	switch code {
	case op.G_FADD:
		v = x + y
	case op.G_FSUB:
		v = x - y
	case op.G_FMUL:
		v = x * y
	case op.G_FDIV:
		v = x / y
	case op.G_FREM:
		v = math.Mod(x, y)
	case op.G_FMINNUM, op.G_FMINIMUM:
		v = min(x, y)
	default:
		v = max(x, y)
	}
	if math.IsNaN(v) { // the host's default NaN may have a sign or a payload
		return Quiet(math.Inf(1))
	}
	return v
}
