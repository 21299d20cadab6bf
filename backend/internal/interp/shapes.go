package interp

import "github.com/litrun/litrun/backend/internal/mir/op"

func first(_ *Op, in []Value) Value { return in[0] }

func joined(_ *Op, in []Value) Value { return Concat(in...) }

// shapeRules move bits between the elements of their operands.
var shapeRules = map[op.Code]func(*Op, []Value) Value{
	op.G_BITCAST: first, op.G_UNMERGE_VALUES: first, op.G_CONSTANT_FOLD_BARRIER: first, op.ARITH_FENCE: first,
	op.G_MERGE_VALUES: joined, op.G_BUILD_VECTOR: joined, op.G_CONCAT_VECTORS: joined,

	op.G_IMPLICIT_DEF: func(o *Op, _ []Value) Value { return Junk(o.Dst[0].Size()) },
	op.G_EXTRACT:      func(o *Op, in []Value) Value { return in[0].Slice(o.Imm(1), o.Dst[0].Size()) },
	op.G_INSERT:       func(o *Op, in []Value) Value { return in[0].Insert(o.Imm(2), in[1]) },
	op.G_BUILD_VECTOR_TRUNC: func(o *Op, in []Value) Value {
		for i := range in {
			in[i] = in[i].Slice(0, o.Dst[0].Bits)
		}
		return Concat(in...)
	},
	op.G_EXTRACT_VECTOR_ELT: func(o *Op, in []Value) Value {
		offset, ok := elementAt(o.Src[0], in[1])
		return in[0].Slice(offset, o.Src[0].Bits).Resize(o.Dst[0].Size()).PoisonIf(!ok)
	},
	op.G_INSERT_VECTOR_ELT: func(o *Op, in []Value) Value {
		offset, ok := elementAt(o.Src[0], in[2])
		return in[0].Insert(offset, in[1].Resize(o.Src[0].Bits)).PoisonIf(!ok)
	},
	op.G_EXTRACT_SUBVECTOR: func(o *Op, in []Value) Value {
		return in[0].Slice(o.Imm(1)*o.Src[0].Bits, o.Dst[0].Size())
	},
	op.G_INSERT_SUBVECTOR: func(o *Op, in []Value) Value { return in[0].Insert(o.Imm(2)*o.Src[0].Bits, in[1]) },
	op.G_SHUFFLE_VECTOR: func(o *Op, in []Value) Value {
		t, parts := o.Src[0], make([]Value, len(o.Mask))
		for i, from := range o.Mask {
			parts[i] = Junk(t.Bits)
			if from >= 0 {
				parts[i] = in[from/t.Count].Slice(from%t.Count*t.Bits, t.Bits)
			}
		}
		return Concat(parts...)
	},
}

// elementAt gives the offset of an element; an index out of range wraps, and is not ok.
func elementAt(t Type, index Value) (offset int, ok bool) {
	return int(index.Uint()%uint64(t.Count)) * t.Bits, index.Defined() && index.Bits.Limited(t.Count) < t.Count
}
