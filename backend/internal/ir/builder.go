package ir

import (
	"iter"
	"slices"
	"strings"
)

// Builder inserts new instructions at one place. What it builds has no name.
type Builder struct {
	*Module
	Block *Block
	// Before is the instruction that new ones precede; nil means the end of Block.
	Before *Instr
	// Flags go on each new instruction.
	Flags Flags
	// at is where Before stood after the last insertion.
	at int
}

// Before gives a builder that inserts before in.
func Before(in *Instr) *Builder {
	return &Builder{Module: in.Block.Func.Module, Block: in.Block, Before: in}
}

// AtEnd gives a builder that appends to b.
func AtEnd(b *Block) *Builder { return &Builder{Module: b.Func.Module, Block: b} }

// AfterPhis gives a builder that inserts as early in b as anything but a phi may stand.
func AfterPhis(b *Block) *Builder { return Before(b.Instrs[len(b.Phis())]) }

// Phis lists the phis that start the block.
func (b *Block) Phis() []*Instr {
	n := 0
	for n < len(b.Instrs) && b.Instrs[n].Op == OpPhi {
		n++
	}
	return b.Instrs[:n:n]
}

// Add inserts an instruction.
func (b *Builder) Add(in *Instr) *Instr {
	if instrs := b.Block.Instrs; b.Before == nil {
		b.at = len(instrs)
	} else if b.at >= len(instrs) || instrs[b.at] != b.Before {
		b.at = slices.Index(instrs, b.Before)
	}
	b.Block.Insert(b.at, in)
	b.at++
	return in
}

// Op builds an instruction that has nothing but a type and operands.
func (b *Builder) Op(op Opcode, t *Type, args ...Value) *Instr {
	in := b.newInstr(op, t, args...)
	in.Flags = b.Flags
	return b.Add(in)
}

// Binary builds an operation whose result has the type of its operands.
func (b *Builder) Binary(op Opcode, x, y Value) Value { return b.Op(op, x.Type(), x, y) }

// Cast converts v, unless it has the type already.
func (b *Builder) Cast(op Opcode, t *Type, v Value) Value {
	if v.Type() == t {
		return v
	}
	return b.Op(op, t, v)
}

// Compare builds an icmp or an fcmp.
func (b *Builder) Compare(p Predicate, x, y Value) Value {
	op := OpFCmp
	if p >= ICmpEQ {
		op = OpICmp
	}
	in := b.Op(op, b.WithScalar(x.Type(), I1), x, y)
	in.Pred = p
	return in
}

// Select builds a select.
func (b *Builder) Select(condition, yes, no Value) Value {
	return b.Op(OpSelect, yes.Type(), condition, yes, no)
}

// Member builds an extractvalue.
func (b *Builder) Member(v Value, index int) Value {
	return b.Add(&Instr{Op: OpExtractValue, Ty: v.Type().ElemAt(index), Args: []Value{v}, Indices: []int{index}})
}

// Lane builds an extractelement.
func (b *Builder) Lane(v Value, index int) Value {
	return b.Op(OpExtractElement, v.Type().Elem, v, b.Int(I32, int64(index)))
}

// Call builds a call of the function with the name, which it declares if need be.
func (b *Builder) Call(name string, result *Type, args ...Value) *Instr {
	callee := b.Function(name)
	if callee == nil {
		params := make([]*Type, len(args))
		for i, arg := range args {
			params[i] = arg.Type()
		}
		callee = b.Declare(name, b.FuncType(result, params, false))
	}
	in := b.Op(OpCall, result)
	in.Args = append(append(b.args.Take(len(args) + 1)[:0], args...), callee)
	in.Call = b.calls.New()
	in.Call.Sig = callee.Sig
	return in
}

// Branch ends the block with a jump, or with a choice between two blocks.
func (b *Builder) Branch(condition Value, to ...*Block) {
	in := b.Add(&Instr{Op: OpBr, Ty: Void, Blocks: to})
	if condition != nil {
		in.Args = []Value{condition}
	}
}

// NewPhi puts a phi without inputs at the start of the block.
func (b *Block) NewPhi(t *Type) *Instr {
	phi := &Instr{Op: OpPhi, Ty: t}
	b.Insert(0, phi)
	return phi
}

// AddIncoming gives a phi one more input.
func (in *Instr) AddIncoming(v Value, from *Block) {
	in.Args, in.Blocks = append(in.Args, v), append(in.Blocks, from)
}

// SoleInput gives the one value that a phi takes wherever it takes neither itself nor an undefined one, or nil.
func (in *Instr) SoleInput() Value {
	var sole Value
	for _, v := range in.Args {
		if v == in || IsUndef(v) {
			continue
		}
		if sole != nil && v != sole {
			return nil
		}
		sole = v
	}
	return sole
}

// IsUndef reports whether v is undef or poison.
func IsUndef(v Value) bool {
	c, ok := v.(*Const)
	return ok && c.IsUndef()
}

// RemoveIncoming takes from a phi its inputs from a block.
func (in *Instr) RemoveIncoming(from *Block) {
	for i := slices.Index(in.Blocks, from); i >= 0; i = slices.Index(in.Blocks, from) {
		in.Args, in.Blocks = slices.Delete(in.Args, i, i+1), slices.Delete(in.Blocks, i, i+1)
	}
}

// Remove takes the instruction out of its block.
func (in *Instr) Remove() {
	in.Block.Instrs = slices.DeleteFunc(slices.Clone(in.Block.Instrs), func(other *Instr) bool { return other == in })
}

// NewBlock adds an empty block before another, or at the end for nil. A number makes its name unique.
func (f *Function) NewBlock(name string, before *Block) *Block {
	b, at := &Block{Local: Local{Name: f.FreshName(name)}, Func: f}, len(f.Blocks)
	if before != nil {
		at = slices.Index(f.Blocks, before)
	}
	f.Blocks = slices.Insert(f.Blocks, at, b)
	f.take(b.Name)
	return b
}

// SplitBefore moves in, and what follows it, to a new block, and leaves the old one without a terminator.
func (f *Function) SplitBefore(in *Instr, name string) *Block {
	head, next := in.Block, (*Block)(nil)
	if i := slices.Index(f.Blocks, head) + 1; i < len(f.Blocks) {
		next = f.Blocks[i]
	}
	tail, at := f.NewBlock(name, next), slices.Index(head.Instrs, in)
	tail.Insert(0, head.Instrs[at:]...)
	head.Instrs = head.Instrs[:at:at]
	tail.succeed(head)
	return tail
}

// JoinNext undoes SplitBefore: it appends to a block the one that it jumps to, which has no phis and no other way in.
func (f *Function) JoinNext(head *Block) {
	tail := head.Succs()[0]
	head.Instrs = head.Instrs[:len(head.Instrs)-1]
	head.Insert(len(head.Instrs), tail.Instrs...)
	head.succeed(tail)
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool { return b == tail })
}

// succeed tells the phis of b's successors that it has taken over the branch of another block.
func (b *Block) succeed(old *Block) {
	for _, to := range b.Succs() {
		for _, phi := range to.Phis() {
			for i, from := range phi.Blocks {
				if from == old {
					phi.Blocks[i] = b
				}
			}
		}
	}
}

// Become makes in another instruction, without a change to its uses or its place.
func (in *Instr) Become(op Opcode, args []Value, blocks ...*Block) {
	in.Op, in.Args, in.Blocks = op, args, blocks
	in.Block.adopt(in)
}

// All yields the instructions. None may be added or removed meanwhile.
func (f *Function) All() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for i, b := range f.Blocks {
			f.LookAhead(i)
			for _, in := range b.Instrs {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Select lists the instructions with one of the opcodes that pass a test.
func (f *Function) Select(opcodes Opcodes, test func(*Instr) bool) (selected []*Instr) {
	if !f.MayHave(opcodes) {
		return nil
	}
	for in := range f.All() {
		if in.Op.In(opcodes) && test(in) {
			selected = append(selected, in)
		}
	}
	return selected
}

// Any reports whether an instruction with one of the opcodes passes a test.
func (f *Function) Any(opcodes Opcodes, test func(*Instr) bool) bool {
	if !f.MayHave(opcodes) {
		return false
	}
	for in := range f.All() {
		if in.Op.In(opcodes) && test(in) {
			return true
		}
	}
	return false
}

// Instrs lists all instructions as they are now.
func (f *Function) Instrs() []*Instr {
	all := make([]*Instr, 0, f.Size())
	for _, b := range f.Blocks {
		all = append(all, b.Instrs...)
	}
	return all
}

// Replace makes all uses of each key uses of its value, which may itself be a key, and removes replaced instructions.
func (f *Function) Replace(with map[Value]Value) {
	if len(with) == 0 {
		return
	}
	table := NewTable[Value](f)
	for old, v := range with {
		table.Set(old, v)
	}
	f.ReplaceAll(table)
}

// ReplaceAll is Replace for a table.
func (f *Function) ReplaceAll(with *Table[Value]) {
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *Instr) bool { return with.Of(in) != nil })
		for _, in := range b.Instrs {
			for i, arg := range in.Args {
				if def, ok := arg.(*Instr); ok && with.Of(def) == nil {
					continue
				}
				for v := with.Get(arg); v != nil; v = with.Get(v) {
					in.Args[i] = v
				}
			}
		}
	}
}

// IntrinsicName gives the name of the intrinsic that in calls, less "llvm."; "" if it is no such call.
func (in *Instr) IntrinsicName() string {
	if callee := in.CalledFunction(); callee != nil && strings.HasPrefix(callee.Name, "llvm.") {
		return callee.Name[len("llvm."):]
	}
	return ""
}
