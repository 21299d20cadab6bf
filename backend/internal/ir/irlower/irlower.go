// Package irlower expands the operations of LLVM IR for which translation has no instructions into simpler ones.
package irlower

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

// Intrinsics expands reductions, three-way comparisons, and the questions that only an optimiser can answer.
func Intrinsics(b *ir.Builder, in *ir.Instr) ir.Value {
	name := in.IntrinsicName()
	switch operation, reduces := strings.CutPrefix(name, "vector.reduce."); {
	case name == "":
	case reduces:
		operation, _, _ = strings.Cut(operation, ".")
		return reduce(b.With(in.Flags&ir.FastMath), operation, in.CallArgs())
	case in.IntrinsicIs("scmp"):
		return compare(b, in, ir.ICmpSLT, ir.ICmpSGT)
	case in.IntrinsicIs("ucmp"):
		return compare(b, in, ir.ICmpULT, ir.ICmpUGT)
	case in.IntrinsicIs("allow.runtime.check"), in.IntrinsicIs("allow.ubsan.check"):
		return b.Bool(true)
	case in.IntrinsicIs("is.constant"):
		c, _ := in.Args[0].(*ir.Const)
		return b.Bool(c != nil && c.Kind != ir.ConstExpr)
	case in.IntrinsicIs("objectsize") && in.Args[1] == b.Bool(true):
		return b.Zero(in.Ty)
	case in.IntrinsicIs("objectsize"):
		return b.Int(in.Ty, -1)
	}
	return nil
}

func compare(b *ir.Builder, in *ir.Instr, less, greater ir.Predicate) ir.Value {
	x, y := in.Args[0], in.Args[1]
	above := b.Cast(ir.OpZExt, in.Ty, b.Compare(greater, x, y))
	return b.Select(b.Compare(less, x, y), b.Int(in.Ty, -1), above)
}

var (
	reducingOperators = map[string]ir.Opcode{
		"add": ir.OpAdd, "mul": ir.OpMul, "and": ir.OpAnd, "or": ir.OpOr, "xor": ir.OpXor,
		"fadd": ir.OpFAdd, "fmul": ir.OpFMul,
	}
	reducingIntrinsics = map[string]string{
		"smin": "smin", "smax": "smax", "umin": "umin", "umax": "umax",
		"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum",
	}
)

// reduce combines the lanes of a vector in the order that llc does. If their number is a power of two, it folds the
// upper half onto the lower until one is left; or neighbours, for the extremes of floats that may be NaNs. Sums and
// products of floats start from their first argument and go in order, unless they may be reassociated.
func reduce(b *ir.Builder, operation string, args []ir.Value) ir.Value {
	combine := func(x, y ir.Value) ir.Value { return b.Intrinsic(reducingIntrinsics[operation], x, y) }
	if op, ok := reducingOperators[operation]; ok {
		combine = func(x, y ir.Value) ir.Value { return b.Binary(op, x, y) }
	} else if reducingIntrinsics[operation] == "" {
		return nil
	}
	vector := args[len(args)-1]
	n := vector.Type().Len
	inTree := n&(n-1) == 0 && (len(args) == 1 || b.Flags.Has(ir.Reassoc))
	byNeighbours := len(args) == 1 && strings.HasPrefix(operation, "f") &&
		(strings.HasSuffix(operation, "imum") || !b.Flags.Has(ir.NNaN))
	for ; inTree && !byNeighbours && n > 1; n /= 2 {
		upper := slices.Repeat([]int{-1}, vector.Type().Len)
		for i := range n / 2 {
			upper[i] = n/2 + i
		}
		vector = combine(vector, b.Add(&ir.Instr{
			Op: ir.OpShuffleVector, Ty: vector.Type(), Args: []ir.Value{vector, b.Poison(vector.Type())},
			Indices: upper,
		}))
	}
	if len(args) > 1 && !inTree {
		result := args[0]
		for i := range n {
			result = combine(result, b.With(0).Lane(vector, i))
		}
		return result
	}
	lanes := make([]ir.Value, n)
	for i := range lanes {
		lanes[i] = b.With(0).Lane(vector, i)
	}
	for ; inTree && n > 1; n /= 2 {
		for i := range n / 2 {
			lanes[i] = combine(lanes[2*i], lanes[2*i+1])
		}
		lanes = lanes[:n/2]
	}
	lanes = slices.Concat(args[:len(args)-1], lanes)
	result := lanes[0]
	for _, lane := range lanes[1:] {
		result = combine(result, lane)
	}
	return result
}
