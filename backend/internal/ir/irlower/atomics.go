package irlower

import (
	"github.com/litrun/litrun/backend/internal/ir"
)

var (
	rmwOperators = map[ir.RMWOp]ir.Opcode{
		ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
		ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub,
	}
	rmwKeeps = map[ir.RMWOp]ir.Predicate{
		ir.RMWMax: ir.ICmpSGT, ir.RMWMin: ir.ICmpSLE, ir.RMWUMax: ir.ICmpUGT, ir.RMWUMin: ir.ICmpULE,
	}
	rmwIntrinsics = map[ir.RMWOp]string{
		ir.RMWFMax: "maxnum", ir.RMWFMin: "minnum", ir.RMWFMaximum: "maximum", ir.RMWFMinimum: "minimum",
		ir.RMWUSubSat: "usub.sat",
	}
)

// Apply builds the value that an atomicrmw with the operand v stores, from the one that it has loaded.
func Apply(b *ir.Builder, operation ir.RMWOp, old, v ir.Value) ir.Value {
	t := v.Type()
	if op, ok := rmwOperators[operation]; ok {
		return b.Binary(op, old, v)
	} else if p, ok := rmwKeeps[operation]; ok {
		return b.Select(b.Compare(p, old, v), old, v)
	} else if name, ok := rmwIntrinsics[operation]; ok {
		return b.Intrinsic(name, old, v)
	}
	switch operation {
	case ir.RMWNand:
		return b.Binary(ir.OpXor, b.Binary(ir.OpAnd, old, v), b.Int(t, -1))
	case ir.RMWUIncWrap:
		return b.Select(b.Compare(ir.ICmpUGE, old, v), b.Zero(t), b.Binary(ir.OpAdd, old, b.Int(t, 1)))
	case ir.RMWUDecWrap:
		wraps := b.Binary(ir.OpOr, b.Compare(ir.ICmpEQ, old, b.Zero(t)), b.Compare(ir.ICmpUGT, old, v))
		return b.Select(wraps, v, b.Binary(ir.OpSub, old, b.Int(t, 1)))
	case ir.RMWUSubCond:
		return b.Select(b.Compare(ir.ICmpUGE, old, v), b.Binary(ir.OpSub, old, v), old)
	}
	return v
}

// Unshared builds a plain load and store for an atomic operation on memory that nothing else can see, and gives the
// value that replaces it.
func Unshared(b *ir.Builder, in *ir.Instr) ir.Value {
	pointer, t := in.Access()
	old := b.Load(t, pointer, in.Align)
	if in.Op == ir.OpAtomicRMW {
		b.Store(Apply(b, in.RMW, old, in.Args[1]), pointer, in.Align)
		return old
	}
	equal := b.Compare(ir.ICmpEQ, old, in.Args[1])
	b.Store(b.Select(equal, in.Args[2], old), pointer, in.Align)
	return b.WithMember(b.WithMember(b.Poison(in.Ty), old, 0), equal, 1)
}

// field is the place of an atomic operation's value within the word that the hardware exchanges.
type field struct {
	t, word *ir.Type
	pointer ir.Value
	align   int
	// shift and others, the mask of the word's other bits, are nil if the value is the word.
	shift, others ir.Value
}

// wordBytes is the least that can be exchanged.
const wordBytes = 4

func fieldOf(b *ir.Builder, in *ir.Instr) field {
	pointer, t := in.Access()
	bits := b.Layout.Bits(t)
	if bits >= 8*wordBytes {
		return field{t: t, word: b.IntType(bits), pointer: pointer, align: in.Align}
	}
	f := field{t: t, word: ir.I32, pointer: pointer, align: max(in.Align, wordBytes), shift: b.Zero(ir.I32)}
	f.others = b.Int(ir.I32, -1<<bits)
	if in.Align < wordBytes {
		index := b.IndexType(pointer.Type())
		name := "llvm.ptrmask." + pointer.Type().Mangled() + "." + index.Mangled()
		f.pointer = b.Call(name, pointer.Type(), pointer, b.Int(index, -wordBytes))
		within := b.BinaryInt(ir.OpAnd, b.Cast(ir.OpPtrToInt, index, pointer), wordBytes-1)
		f.shift = b.Resize(ir.OpZExt, ir.I32, b.BinaryInt(ir.OpShl, within, 3))
		f.others = b.Not(b.Binary(ir.OpShl, b.Int(ir.I32, 1<<bits-1), f.shift))
	}
	return f
}

func (f field) take(b *ir.Builder, word ir.Value) ir.Value {
	if f.shift != nil {
		word = b.Cast(ir.OpTrunc, b.IntType(b.Layout.Bits(f.t)), b.Binary(ir.OpLShr, word, f.shift))
	}
	return b.Reinterpret(f.t, word)
}

// spread gives a word with v in the field and zeros elsewhere.
func (f field) spread(b *ir.Builder, v ir.Value) ir.Value {
	bits := b.Reinterpret(b.IntType(b.Layout.Bits(f.t)), v)
	if f.shift == nil {
		return bits
	}
	return b.Binary(ir.OpShl, b.Cast(ir.OpZExt, f.word, bits), f.shift)
}

func (f field) put(b *ir.Builder, word, v ir.Value) ir.Value {
	if f.shift == nil {
		return f.spread(b, v)
	}
	placed := f.spread(b, v)
	return b.Binary(ir.OpOr, b.Binary(ir.OpAnd, word, f.others), placed)
}

// exchange builds a cmpxchg of the word with the scope and the ordering of in.
func (f field) exchange(b *ir.Builder, in *ir.Instr, expected, updated ir.Value) *ir.Instr {
	failure := in.FailureOrdering
	switch {
	case in.Op == ir.OpCmpXchg:
	case in.Ordering == ir.Release:
		failure = ir.Monotonic
	case in.Ordering == ir.AcqRel:
		failure = ir.Acquire
	default:
		failure = in.Ordering
	}
	return b.Add(&ir.Instr{
		Op: ir.OpCmpXchg, Ty: b.StructType(false, f.word, ir.I1), Args: []ir.Value{f.pointer, expected, updated},
		Ordering: in.Ordering, FailureOrdering: failure, SyncScope: in.SyncScope, Align: f.align,
		Flags: in.Flags & ir.Volatile,
	})
}

// WholeWord builds, for an and, or or xor on part of a word, the one on the word, and gives the value that replaces it.
func WholeWord(rmw *ir.Instr) ir.Value {
	b := ir.Before(rmw)
	f, wide := fieldOf(b, rmw), rmw.Twin()
	operand := f.spread(b, rmw.Args[1])
	if rmw.RMW == ir.RMWAnd {
		operand = b.Binary(ir.OpOr, operand, f.others)
	}
	wide.Ty = f.word
	wide.Align = f.align
	wide.Args = []ir.Value{f.pointer, operand}
	return f.take(b, b.Add(wide))
}

// ToExchangeLoop builds a compare-and-exchange loop for an atomicrmw, or for a cmpxchg of part of a word, and gives the
// value that replaces it.
func ToExchangeLoop(in *ir.Instr) ir.Value {
	head := in.Block
	end := head.Func.SplitBefore(in, "atomicrmw.end")
	loop, b := head.Func.NewBlock("atomicrmw.start", end), ir.AtEnd(head)
	f := fieldOf(b, in)
	seen := f.word
	if f.shift == nil {
		seen = f.t
	}
	first := b.Load(seen, f.pointer, f.align)
	b.Branch(nil, loop)

	b = ir.AtEnd(loop)
	old := loop.NewPhi(seen)
	old.AddIncoming(first, head)
	var found, done, result ir.Value
	if in.Op == ir.OpCmpXchg {
		exchange := f.exchange(b, in, f.put(b, old, in.Args[1]), f.put(b, old, in.Args[2]))
		found = b.Member(exchange, 0)
		// It has failed for good only if the field itself is not as expected.
		value, stored := f.take(b, found), b.Member(exchange, 1)
		done = b.Binary(ir.OpOr, stored, b.Compare(ir.ICmpNE, value, in.Args[1]))
		result = b.WithMember(b.WithMember(b.Poison(in.Ty), value, 0), stored, 1)
	} else {
		updated := f.put(b, old, Apply(b, in.RMW, f.take(b, old), in.Args[1]))
		exchange := f.exchange(b, in, b.Reinterpret(f.word, old), updated)
		done = b.Member(exchange, 1)
		found = b.Reinterpret(seen, b.Member(exchange, 0))
		result = f.take(ir.Before(in), found)
	}
	b.Branch(done, end, loop)
	old.AddIncoming(found, loop)
	return result
}
