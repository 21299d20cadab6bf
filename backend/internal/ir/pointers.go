package ir

import (
	"math/bits"
	"slices"
)

// maxPointerSteps bounds the walk from a pointer to its object.
const maxPointerSteps = 16

// Step is one index of a getelementptr: it adds Bytes, or else Index times Stride.
type Step struct {
	Bytes  int64
	Index  Value
	Stride int64
}

// Steps lists what a getelementptr adds to its pointer.
func (l *Layout) Steps(gep *Instr) []Step {
	// This is inlined, so the room is mostly on the caller's stack.
	return l.fillSteps(make([]Step, 0, 3), gep)
}

func (l *Layout) fillSteps(steps []Step, gep *Instr) []Step {
	t := gep.Elem
	for i, index := range gep.Args[1:] {
		steps = append(steps, Step{})
		c, _ := index.(*Const)
		if i > 0 && t.Kind == StructKind {
			if c.Kind == ConstAggregate {
				c = c.Elems[0].(*Const)
			}
			steps[i].Bytes, t = int64(l.Offset(t, int(c.Bits))), t.Fields[c.Bits]
			continue
		}
		if i > 0 {
			t = t.Elem
		}
		if stride := int64(l.AllocSize(t)); c != nil && c.Kind == ConstInt {
			steps[i].Bytes = stride * c.Int64()
		} else {
			steps[i] = Step{Index: index, Stride: stride}
		}
	}
	return steps
}

// Operation gives the instruction that computes v, in a block or in a constant expression, or nil.
func Operation(v Value) *Instr {
	if c, ok := v.(*Const); ok {
		return c.Expr
	}
	in, _ := v.(*Instr)
	return in
}

// Base writes a pointer as another plus a constant, through getelementptrs with constant indices.
func (l *Layout) Base(pointer Value) (Value, int64) {
	for offset := int64(0); ; {
		from, bytes := l.stepBack(pointer)
		if from == nil {
			return pointer, offset
		}
		pointer, offset = from, offset+bytes
	}
}

// stepBack gives the pointer to which one operation adds a constant, or nil.
func (l *Layout) stepBack(pointer Value) (from Value, bytes int64) {
	gep := Operation(pointer)
	if gep == nil || gep.Op != OpGetElementPtr && gep.Op != OpBitCast {
		return nil, 0
	}
	for _, step := range l.Steps(gep) {
		if step.Index != nil {
			return nil, 0
		}
		bytes += step.Bytes
	}
	return gep.Args[0], bytes
}

// Bases answers [Layout.Base] for many pointers, in linear time even if each is computed from the one before.
type Bases struct {
	Layout *Layout
	// far holds the pointers that were many steps from their bases.
	far map[Value]Address
}

// Of is [Layout.Base].
func (b *Bases) Of(pointer Value) (Value, int64) {
	const many = 8
	found, steps := Address{Base: pointer}, 0
	for ; ; steps++ {
		if known, ok := b.far[found.Base]; ok {
			found.Base, found.Offset = known.Base, found.Offset+known.Offset
			break
		}
		from, bytes := b.Layout.stepBack(found.Base)
		if from == nil {
			break
		}
		found.Base, found.Offset = from, found.Offset+bytes
	}
	if steps >= many {
		if b.far == nil {
			b.far = map[Value]Address{}
		}
		b.far[pointer] = found
	}
	return found.Base, found.Offset
}

// Underlying gives the object that a pointer is derived from by arithmetic and casts.
func Underlying(pointer Value) Value {
	for range maxPointerSteps {
		in := Operation(pointer)
		if in == nil || in.Op != OpGetElementPtr && in.Op != OpAddrSpaceCast && in.Op != OpBitCast {
			break
		}
		pointer = in.Args[0]
	}
	return pointer
}

// Access gives the address and the type of a load, a store or an atomic operation.
func (in *Instr) Access() (pointer Value, t *Type) {
	switch in.Op {
	case OpLoad:
		return in.Args[0], in.Ty
	case OpStore:
		return in.Args[1], in.Args[0].Type()
	}
	return in.Args[0], in.Args[1].Type()
}

// Dereferenceable reports whether an access of the size and alignment is known not to trap.
func (l *Layout) Dereferenceable(pointer Value, size, align int) bool {
	base, offset := l.Base(pointer)
	extent, baseAlign := l.Extent(base)
	if choice, ok := base.(*Instr); ok && choice.Op == OpSelect {
		first, firstAlign := l.Extent(choice.Args[1])
		second, secondAlign := l.Extent(choice.Args[2])
		extent, baseAlign = min(first, second), min(firstAlign, secondAlign)
	}
	return offset >= 0 && offset+int64(size) <= int64(extent) && baseAlign >= align && offset%int64(align) == 0
}

// Extent gives how many bytes are known to be behind a pointer, and its alignment.
func (l *Layout) Extent(pointer Value) (bytes, align int) {
	var attrs Attrs
	switch v := pointer.(type) {
	case *Global:
		if v.Align == 0 && !v.Alias && v.Linkage != ExternWeak {
			return l.StoreSize(v.ValueType), l.Align(v.ValueType)
		}
		return l.StoreSize(v.ValueType), v.Align
	case *Param:
		attrs = v.Attrs
	case *Const:
		if v.Kind == ConstExpr && v.Expr.Op == OpIntToPtr {
			if address, ok := v.Expr.Args[0].(*Const); ok && uint32(address.Bits) != 0 {
				return 0, 1 << bits.TrailingZeros64(address.Bits)
			}
		}
	case *Instr:
		if count, ok := v.Args[0].(*Const); v.Op == OpAlloca && ok && count.Bits == 1 {
			return l.StoreSize(v.Elem), v.Align
		} else if known := v.Metadata.Get("dereferenceable").Const(0); known != nil {
			if stated := v.Metadata.Get("align").Const(0); stated != nil {
				return int(known.Bits), int(stated.Bits)
			}
			return int(known.Bits), 1
		} else if v.Call != nil {
			attrs = v.Call.ResultAttrs
			if v.CalledFunction() != nil {
				attrs = slices.Concat(v.CalledFunction().ResultAttrs, attrs)
			}
		}
	}
	align = int(attrs.Int("align"))
	for _, a := range attrs {
		if a.Name == "dereferenceable" || a.Name == "dereferenceable_or_null" && attrs.Has("nonnull") {
			bytes = max(bytes, int(a.Int))
		}
		if a.Name == "byval" || a.Name == "byref" || a.Name == "sret" {
			bytes = max(bytes, l.StoreSize(a.Type))
			if a.Name == "sret" && align == 0 {
				align = l.Align(a.Type)
			}
		}
	}
	return bytes, max(align, 1)
}
