package iropt

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Folds reports whether an access to a type through an address space can add an offset for nothing.
type Folds func(access *ir.Type, space int, offset int64) bool

// SplitOffsets takes the constants out of the indices of each getelementptr and adds them last, where an access can
// fold them and addresses that differ in nothing else share the rest:
//
//	getelementptr float, ptr %p, (%i + 2)      =>      getelementptr i8, (getelementptr float, ptr %p, %i), 8
func SplitOffsets(f *ir.Function, folds Folds) {
	layout := f.Module.Layout
	f.Rewrite(ir.OpGetElementPtr.Only(), func(b *ir.Builder, gep *ir.Instr) ir.Value {
		if !gep.Ty.IsPointer() || layout.NonIntegral(gep.Ty.AddrSpace) ||
			!slices.ContainsFunc(gep.Args[1:], variable) {
			return nil
		}
		indexType := b.IndexType(gep.Ty)
		paths := make([]*constantPath, len(gep.Args))
		var offset int64
		t := gep.Elem
		for i := 1; i < len(gep.Args); i++ {
			if i > 1 && t.Kind == ir.StructKind {
				t = t.Fields[gep.Args[i].(*ir.Const).Bits]
				continue
			}
			if i > 1 {
				t = t.Elem
			}
			index := b.Resize(ir.OpSExt, indexType, gep.Args[i])
			if cast, ok := index.(*ir.Instr); ok && index != gep.Args[i] {
				b.Block.Func.GiveName(cast, "idxprom") // llc's name, which moves on the numbers of later ones
			}
			gep.Args[i] = index
			if paths[i] = findConstant(gep.Args[i], extended{}, 0); paths[i] != nil {
				offset += paths[i].value.Int64() * int64(layout.AllocSize(t))
			}
		}
		if offset == 0 || !folds(t, gep.Ty.AddrSpace, offset) {
			return swapWithConstant(b, gep, t, folds)
		}
		rest := b.Add(&ir.Instr{Op: gep.Op, Ty: gep.Ty, Elem: gep.Elem, Args: slices.Clone(gep.Args)})
		wraps := !gep.Flags.Has(ir.NUW) || offset < 0
		for i, path := range paths {
			if path != nil {
				rest.Args[i] = cmp.Or(path.without(ir.Before(rest), nil), ir.Value(b.Zero(indexType)))
				wraps = wraps || path.mayWrap()
			}
		}
		if !wraps {
			// Without an unsigned wrap, each part of the sum lies between the base and the result.
			rest.Flags = gep.Flags
		}
		return b.With(rest.Flags).Offset(rest, b.Int(indexType, offset))
	})
}

func variable(v ir.Value) bool {
	_, constant := v.(*ir.Const)
	return !constant
}

// swapWithConstant turns (p + constant) + index into (p + index) + constant.
func swapWithConstant(b *ir.Builder, gep *ir.Instr, access *ir.Type, folds Folds) ir.Value {
	inner := ir.Operation(gep.Args[0])
	if inner == nil || inner.Op != ir.OpGetElementPtr {
		return nil
	}
	base, offset := b.Layout.Base(gep.Args[0])
	if offset == 0 || !folds(access, gep.Ty.AddrSpace, offset) {
		return nil
	}
	indexed := b.Add(&ir.Instr{Op: gep.Op, Ty: gep.Ty, Elem: gep.Elem, Args: append([]ir.Value{base}, gep.Args[1:]...)})
	return b.Offset(indexed, b.Int(b.IndexType(gep.Ty), offset))
}

// constantPath leads from an index through sums and extensions to a constant that is a term of it.
type constantPath struct {
	// value is what the constant adds to this step's result.
	value apint.Int
	// in is nil for the constant itself; otherwise the path goes on through one of its operands.
	in      *ir.Instr
	operand int
	next    *constantPath
}

// maxPathDepth bounds the search, which may branch at each step.
const maxPathDepth = 10

// extended tells under which extensions a value lies; a sum there is split only if it cannot wrap.
type extended struct{ signed, unsigned bool }

func findConstant(v ir.Value, under extended, depth int) *constantPath {
	if c, ok := v.(*ir.Const); ok && c.Kind == ir.ConstInt && !c.IsZero() {
		return &constantPath{value: c.Int()}
	}
	in, _ := v.(*ir.Instr)
	if in == nil || depth == maxPathDepth {
		return nil
	}
	exact := (!under.signed || in.Flags.Has(ir.NSW)) && (!under.unsigned || in.Flags.Has(ir.NUW))
	operands := 1
	switch {
	case in.Op == ir.OpSExt:
		under.signed = true
	case in.Op == ir.OpZExt:
		under = extended{unsigned: true}
	case in.Op == ir.OpOr && in.Flags.Has(ir.Disjoint), in.Op == ir.OpAdd && exact,
		in.Op == ir.OpSub && exact && !under.unsigned:
		operands = 2
	default:
		return nil
	}
	for i := range operands {
		next := findConstant(in.Args[i], under, depth+1)
		if next == nil {
			continue
		}
		value := next.value
		switch {
		case in.Op == ir.OpSExt:
			value = value.SExt(in.Ty.Bits)
		case in.Op == ir.OpZExt:
			value = value.ZExt(in.Ty.Bits)
		case in.Op == ir.OpSub && i == 1 && value.Neg().Eq(value):
			continue // the least number has no opposite
		case in.Op == ir.OpSub && i == 1:
			value = value.Neg()
		}
		return &constantPath{value: value, in: in, operand: i, next: next}
	}
	return nil
}

func (p *constantPath) mayWrap() bool {
	if p.in == nil {
		return p.value.Negative()
	}
	return p.in.Op == ir.OpSub || p.in.Op == ir.OpAdd && !p.in.Flags.Has(ir.NUW) || p.in.Op == ir.OpSExt ||
		p.next.mayWrap()
}

// without builds the value less its constant, with the extensions above it applied to each term; nil stands for zero.
func (p *constantPath) without(b *ir.Builder, extensions []*ir.Instr) ir.Value {
	if p.in == nil {
		return nil
	}
	if p.in.Op.IsCast() {
		return p.next.without(b, append(extensions, p.in))
	}
	other := p.in.Args[1-p.operand]
	for _, extension := range slices.Backward(extensions) {
		other = b.Resize(extension.Op, extension.Ty, other)
	}
	rest, op := p.next.without(b, extensions), ir.OpAdd
	if p.in.Op == ir.OpSub {
		op = ir.OpSub
	}
	switch {
	case rest == nil && (op == ir.OpAdd || p.operand == 1):
		return other
	case p.operand == 1:
		return b.Binary(op, other, rest)
	}
	return b.Binary(op, cmp.Or(rest, ir.Value(b.Zero(other.Type()))), other)
}
