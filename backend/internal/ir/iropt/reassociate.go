package iropt

import (
	"github.com/litrun/litrun/backend/internal/ir"
)

// ReuseAddresses computes an address from an earlier one that has part of its index, where the index is a sum:
//
//	%p = getelementptr float, ptr %base, %i
//	%q = getelementptr float, ptr %base, (%i + %j)      =>      %q = getelementptr float, ptr %p, %j
func ReuseAddresses(f *ir.Function) {
	type address struct {
		base, index ir.Value
		element     *ir.Type
	}
	// unextended gives an index without its sign extension, which getelementptr would do itself.
	unextended := func(index ir.Value) ir.Value {
		if in, ok := index.(*ir.Instr); ok && in.Op == ir.OpSExt {
			return in.Args[0]
		}
		return index
	}
	isSum := func(v ir.Value) bool {
		in, _ := unextended(v).(*ir.Instr)
		return in != nil && in.Op == ir.OpAdd
	}
	if !f.Any(ir.OpGetElementPtr.Only(), func(gep *ir.Instr) bool { return len(gep.Args) == 2 && isSum(gep.Args[1]) }) {
		return
	}
	shape, seen := f.Shape(), map[address]*ir.Instr{}
	f.Rewrite(ir.OpGetElementPtr.Only(), func(b *ir.Builder, gep *ir.Instr) ir.Value {
		if len(gep.Args) != 2 || !gep.Ty.IsPointer() {
			return nil
		}
		own, indexType := address{base: gep.Args[0], index: unextended(gep.Args[1]), element: gep.Elem},
			b.IndexType(gep.Ty)
		seen[own] = gep
		sum, _ := own.index.(*ir.Instr)
		if sum == nil || sum.Op != ir.OpAdd || sum.Ty.Bits < indexType.Bits && !sum.Flags.Has(ir.NSW) {
			return nil
		}
		for i, term := range sum.Args {
			earlier := seen[address{base: own.base, index: unextended(term), element: own.element}]
			if earlier == nil || !shape.Dominates(earlier.Block, b.Block) {
				continue
			}
			rest := b.Op(ir.OpGetElementPtr, gep.Ty, earlier, b.Resize(ir.OpSExt, indexType, sum.Args[1-i]))
			rest.Elem, seen[own] = gep.Elem, rest
			// The earlier address must not be poison where this one is not.
			earlier.Flags = 0
			return rest
		}
		return nil
	})
}
