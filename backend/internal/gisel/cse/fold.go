package cse

import (
	"math/big"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/constfold"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// foldConstants builds the constant that an instruction would compute from constants, or gives nil.
func foldConstants(q *mir.Request) *mir.Instr {
	if !evaluates(q.Op) {
		return nil
	}
	b := &q.Builder
	def := b.F.Def(q.Srcs[len(q.Srcs)-1].Reg())
	if q.Op != op.G_SEXT_INREG && (def == nil ||
		def.Op != op.G_CONSTANT && def.Op != op.G_FCONSTANT && def.Op != op.G_BUILD_VECTOR && def.Op != op.COPY) {
		return nil
	}
	result := &q.Results[0]
	values := Evaluate(b.F, q.Op, result.Type, q.Srcs)
	if values == nil {
		return nil
	}
	var dst mir.Dst = result.RegInfo
	if result.Exists {
		dst = mir.Into(result.Reg)
	}
	b.Flags = 0
	return b.F.Def(Literals(b, dst, values))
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

// An evaluator is Evaluate for some opcodes.
type evaluator func(f *mir.Function, code op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand

var evaluators = [op.FirstTarget]evaluator{
	op.G_ADD: integers, op.G_SUB: integers, op.G_MUL: integers, op.G_PTR_ADD: offset,
	op.G_UDIV: integers, op.G_SDIV: integers, op.G_UREM: integers, op.G_SREM: integers,
	op.G_AND: integers, op.G_OR: integers, op.G_XOR: integers,
	op.G_SHL: integers, op.G_LSHR: integers, op.G_ASHR: integers,
	op.G_SMIN: integers, op.G_SMAX: integers, op.G_UMIN: integers, op.G_UMAX: integers,
	op.G_ICMP: comparison, op.G_CTLZ: zeros, op.G_CTTZ: zeros, op.G_SEXT_INREG: signExtension,
	op.G_SITOFP: conversion, op.G_UITOFP: conversion,
	op.G_FADD: floats, op.G_FSUB: floats, op.G_FMUL: floats, op.G_FDIV: floats, op.G_FREM: floats,
	op.G_FMINNUM: floats, op.G_FMAXNUM: floats, op.G_FMINIMUM: floats, op.G_FMAXIMUM: floats, op.G_FCOPYSIGN: floats,
}

func evaluates(code op.Code) bool { return code < op.FirstTarget && evaluators[code] != nil }

// Evaluate gives the lanes of the result, of type t, of an instruction whose inputs are constants; otherwise nil.
func Evaluate(f *mir.Function, code op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	if !evaluates(code) {
		return nil
	}
	return evaluators[code](f, code, t, srcs)
}

func integers(f *mir.Function, code op.Code, _ mir.Type, srcs []mir.Operand) []mir.Operand {
	return lanewise(f, srcs[0].Reg(), srcs[1].Reg(), func(x, y apint.Int) (apint.Int, bool) {
		return constfold.Binary(code, x, y)
	})
}

func offset(f *mir.Function, code op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	if f.Module != nil && f.Module.Layout.NonIntegral(t.AddrSpace()) {
		return nil
	}
	return integers(f, code, t, srcs)
}

func comparison(f *mir.Function, _ op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	return lanewise(f, srcs[1].Reg(), srcs[2].Reg(), func(x, y apint.Int) (apint.Int, bool) {
		if srcs[0].Predicate().Holds(x, y) {
			return apint.New(t.ElemBits(), 1), true
		}
		return apint.Zero(t.ElemBits()), true
	})
}

func zeros(f *mir.Function, code op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	return lanewise(f, srcs[0].Reg(), srcs[0].Reg(), func(x, _ apint.Int) (apint.Int, bool) {
		if code == op.G_CTLZ {
			return apint.New(t.ElemBits(), int64(x.LeadingZeros())), true
		}
		return apint.New(t.ElemBits(), int64(x.TrailingZeros())), true
	})
}

func signExtension(f *mir.Function, _ op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	def := f.DefBy(op.G_CONSTANT, srcs[0].Reg())
	if def == nil {
		return nil
	}
	return []mir.Operand{mir.IntOperand(mir.IntOf(def.Operand(1)).ZExt(int(srcs[1].Imm())).SExt(t.Bits()))}
}

func conversion(f *mir.Function, code op.Code, t mir.Type, srcs []mir.Operand) []mir.Operand {
	def := f.DefBy(op.G_CONSTANT, srcs[0].Reg())
	if def == nil || t != mir.S16 && t != mir.S32 && t != mir.S64 {
		return nil
	}
	return []mir.Operand{intToFloat(mir.IntOf(def.Operand(1)), code == op.G_SITOFP, mir.FloatOf(t.Bits()))}
}

func floats(f *mir.Function, code op.Code, _ mir.Type, srcs []mir.Operand) []mir.Operand {
	x, y := f.DefBy(op.G_FCONSTANT, srcs[0].Reg()), f.DefBy(op.G_FCONSTANT, srcs[1].Reg())
	if x == nil || y == nil {
		return nil
	}
	format, value := x.Operand(1).Format(), constfold.Float(code, x.Operand(1).FloatValue(), y.Operand(1).FloatValue())
	return []mir.Operand{mir.Float(format, format.Encode(value))}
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
