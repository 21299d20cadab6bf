package ir

import (
	"strings"
)

// Rewrite offers each instruction with one of the opcodes to a rule, with a builder that inserts before it. If the rule
// gives a value, that replaces the instruction; for one without a result any value will do. The rule may not add
// blocks.
func (f *Function) Rewrite(opcodes Opcodes, rule func(*Builder, *Instr) Value) {
	if !f.MayHave(opcodes) {
		return
	}
	var replaced *Table[Value]
	b := &Builder{Module: f.Module}
	for _, block := range f.Blocks {
		// The instructions before next have been dealt with.
		old, next := block.Instrs, 0
		// The new list is the start of the old one until something is built, which copies it for want of capacity.
		keepUpTo := func(end int) {
			if len(block.Instrs) == next && (next == 0 || &block.Instrs[0] == &old[0]) {
				block.Instrs = old[:end:end]
			} else {
				block.Instrs = append(block.Instrs, old[next:end]...)
			}
			next = end
		}
		block.Instrs = nil
		for n, in := range old {
			if replaced != nil {
				in.ReplaceArgs(replaced)
			}
			if !in.Op.In(opcodes) {
				continue
			}
			keepUpTo(n)
			b.Block, b.Flags = block, 0
			if with := rule(b, in); with != nil {
				if replaced == nil {
					replaced = NewTable[Value](f)
				}
				replaced.Set(in, with)
				next++
			}
		}
		keepUpTo(len(old))
	}
	if replaced != nil {
		f.ReplaceAll(replaced)
	}
}

// ReplaceArgs replaces each operand that is an instruction in the table.
func (in *Instr) ReplaceArgs(with *Table[Value]) {
	for i, arg := range in.Args {
		if def, ok := arg.(*Instr); ok && with.Of(def) != nil {
			in.Args[i] = with.Of(def)
		}
	}
}

// With gives a builder at the same place whose instructions have the flags.
func (b *Builder) With(flags Flags) *Builder {
	flagged := *b
	flagged.Flags = flags
	return &flagged
}

// BinaryInt builds an operation whose right operand is a constant.
func (b *Builder) BinaryInt(op Opcode, x Value, k int64) Value {
	return b.Binary(op, x, b.Int(x.Type(), k))
}

// Not inverts all bits.
func (b *Builder) Not(x Value) Value { return b.BinaryInt(OpXor, x, -1) }

// Resize truncates an integer to a type, or extends it with ext.
func (b *Builder) Resize(ext Opcode, t *Type, v Value) Value {
	if t.Scalar().Bits < v.Type().Scalar().Bits {
		ext = OpTrunc
	}
	if c, ok := v.(*Const); ok && c.Kind == ConstInt {
		return b.Fold(&Instr{Op: ext, Ty: t, Args: []Value{v}})
	}
	return b.Cast(ext, t, v)
}

// Intrinsic calls "llvm." and a name, overloaded on the type of its first argument, which its result has too.
func (b *Builder) Intrinsic(name string, args ...Value) Value {
	t := args[0].Type()
	return b.Call("llvm."+name+"."+t.Mangled(), t, args...)
}

// Offset adds a number of bytes to a pointer.
func (b *Builder) Offset(pointer, bytes Value) Value {
	if c, ok := bytes.(*Const); ok && c.IsZero() {
		return pointer
	}
	gep := b.Op(OpGetElementPtr, pointer.Type(), pointer, bytes)
	gep.Elem = I8
	return gep
}

// IndexType is the integer that offsets of a pointer have.
func (m *Module) IndexType(pointer *Type) *Type {
	return m.IntType(m.Layout.IndexBits(pointer.AddrSpace))
}

// Load builds a load.
func (b *Builder) Load(t *Type, pointer Value, align int) *Instr {
	return b.Add(&Instr{Op: OpLoad, Ty: t, Args: []Value{pointer}, Align: align, Flags: b.Flags & Volatile})
}

// Store builds a store.
func (b *Builder) Store(v, pointer Value, align int) *Instr {
	return b.Add(&Instr{Op: OpStore, Ty: Void, Args: []Value{v, pointer}, Align: align, Flags: b.Flags & Volatile})
}

// WithLane builds an insertelement.
func (b *Builder) WithLane(vector, element Value, index int) Value {
	return b.Op(OpInsertElement, vector.Type(), vector, element, b.Int(I32, int64(index)))
}

// WithMember builds an insertvalue.
func (b *Builder) WithMember(whole, member Value, index int) Value {
	return b.Add(&Instr{Op: OpInsertValue, Ty: whole.Type(), Args: []Value{whole, member}, Indices: []int{index}})
}

// Reinterpret gives the bits of v as another type of the same size.
func (b *Builder) Reinterpret(t *Type, v Value) Value {
	asInteger := func(t *Type) *Type { return b.WithScalar(t, b.IntType(b.Layout.Bits(t.Scalar()))) }
	if v.Type() == t {
		return v
	}
	if v.Type().Scalar().IsPointer() {
		v = b.Cast(OpPtrToInt, asInteger(v.Type()), v)
	}
	if t.Scalar().IsPointer() {
		return b.Cast(OpIntToPtr, t, b.Cast(OpBitCast, asInteger(t), v))
	}
	return b.Cast(OpBitCast, t, v)
}

// Lanewise builds a scalar or a vector of type t from what each gives for the elements of the arguments.
func (b *Builder) Lanewise(t *Type, args []Value, each func(elements ...Value) Value) Value {
	if !t.IsVector() {
		return each(args...)
	}
	elements := make([][]Value, t.Len)
	for _, arg := range args {
		for i := range elements {
			var element Value
			if c, ok := arg.(*Const); ok {
				element = b.Elem(c, i)
			}
			if element == nil {
				element = b.Lane(arg, i)
			}
			elements[i] = append(elements[i], element)
		}
	}
	results := make([]Value, t.Len)
	for i := range results {
		results[i] = each(elements[i]...)
	}
	var vector Value = b.Poison(t)
	for i, result := range results {
		vector = b.WithLane(vector, result, i)
	}
	return vector
}

// IntrinsicIs reports whether in calls the intrinsic with the name, less "llvm." and any suffixes for types.
func (in *Instr) IntrinsicIs(name string) bool {
	if in.Call == nil {
		return false
	}
	rest, ok := strings.CutPrefix(in.IntrinsicName(), name)
	return ok && (rest == "" || rest[0] == '.')
}

// Retarget makes the block's branch lead to another block wherever it led to old. Phis stay as they are.
func (b *Block) Retarget(old, to *Block) {
	for i, succ := range b.Succs() {
		if succ == old {
			b.Succs()[i] = to
		}
	}
}

// Block is where a use needs its value: for a phi, at the end of the block that the value comes from.
func (u Use) Block() *Block {
	if u.User.Op == OpPhi {
		return u.User.Blocks[u.Index]
	}
	return u.User.Block
}
