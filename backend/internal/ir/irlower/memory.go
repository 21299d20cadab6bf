package irlower

import (
	"github.com/litrun/litrun/backend/internal/ir"
)

// chunkBytes is what one round of a loop moves.
const chunkBytes = 16

// block is a call of memcpy, memmove or memset.
type block struct {
	*ir.Instr
	length ir.Value
	// pattern is a chunk of the byte that memset stores.
	pattern ir.Value
}

// MemoryLoops turns each memcpy, memmove and memset into loops, unless its length is a constant up to most.
func MemoryLoops(f *ir.Function, most int) {
	for _, in := range f.Instrs() {
		if !in.IntrinsicIs("memcpy") && !in.IntrinsicIs("memmove") && !in.IntrinsicIs("memset") {
			continue
		}
		known, _ := in.Args[2].(*ir.Const)
		if known != nil && known.Kind == ir.ConstInt && known.Bits <= uint64(most) {
			continue
		}
		b, m := ir.Before(in), block{Instr: in}
		m.length = in.Args[2]
		if m.length.Type().Bits < 32 {
			m.length = b.Resize(ir.OpZExt, ir.I32, m.length)
		}
		switch {
		case in.IntrinsicIs("memset"):
			word := b.BinaryInt(ir.OpMul, b.Resize(ir.OpZExt, ir.I32, in.Args[1]), 0x01010101)
			m.pattern = b.Lanewise(b.VectorType(chunkBytes/4, ir.I32), nil, func(...ir.Value) ir.Value { return word })
			m.forward(in)
		case in.IntrinsicIs("memmove"):
			m.move()
		default:
			m.forward(in)
		}
		in.Remove()
	}
}

// chunked is the length rounded down to whole chunks.
func (m block) chunked(b *ir.Builder) ir.Value {
	if known, ok := m.length.(*ir.Const); ok && known.Kind == ir.ConstInt {
		return b.Int(known.Ty, known.Int64()&-chunkBytes)
	}
	return b.BinaryInt(ir.OpAnd, m.length, -chunkBytes)
}

func (m block) forward(before *ir.Instr) ir.Value {
	b := ir.Before(before)
	chunked := m.chunked(b)
	repeat(before, b.Zero(chunked.Type()), chunked, chunkBytes, m.transfer(chunkBytes))
	repeat(before, chunked, m.length, 1, m.transfer(1))
	return nil
}

func (m block) backward(before *ir.Instr) ir.Value {
	b := ir.Before(before)
	chunked := m.chunked(b)
	// down runs over the same offsets as a loop from start to end, from the last.
	down := func(start, end ir.Value, step int) {
		b := ir.Before(before)
		last := b.BinaryInt(ir.OpSub, b.Binary(ir.OpAdd, start, end), int64(step))
		repeat(before, start, end, step, func(b *ir.Builder, offset ir.Value) {
			m.transfer(step)(b, b.Binary(ir.OpSub, last, offset))
		})
	}
	down(chunked, m.length, 1)
	down(b.Zero(chunked.Type()), chunked, chunkBytes)
	return nil
}

// move copies backward if the source lies below the destination. Both are compared as generic pointers if need be.
func (m block) move() {
	b := ir.Before(m.Instr)
	to := m.Args[0]
	from := m.Args[1]
	if to.Type() != from.Type() {
		to, from = b.Cast(ir.OpAddrSpaceCast, b.PointerType(0), to), b.Cast(ir.OpAddrSpaceCast, b.PointerType(0), from)
	}
	Either(m.Instr, b.Compare(ir.ICmpULT, from, to), m.backward, m.forward)
}

// transfer gives the body of a loop that handles so many bytes each round.
func (m block) transfer(bytes int) func(*ir.Builder, ir.Value) {
	return func(b *ir.Builder, offset ir.Value) {
		at := func(i int) (ir.Value, int) {
			index := b.Resize(ir.OpZExt, b.IndexType(m.Args[i].Type()), offset)
			return b.With(ir.InBounds|ir.NUSW).Offset(m.Args[i], index),
				min(max(int(m.ArgAttrs(i).Int("align")), 1), bytes)
		}
		access := b
		if m.Args[3] == b.Bool(true) {
			access = b.With(ir.Volatile)
		}
		t, v := ir.I8, m.Args[1]
		if bytes == chunkBytes {
			t, v = b.VectorType(chunkBytes/4, ir.I32), m.pattern
		}
		if m.pattern == nil {
			from, align := at(1)
			v = access.Load(t, from, align)
		}
		to, align := at(0)
		access.Store(v, to, align)
	}
}
