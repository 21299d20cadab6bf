package interp

import (
	"fmt"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// IRTarget is a Target that can place a module's symbols and call what it does not define.
type IRTarget interface {
	Target
	// Symbol gives the address of a global variable or a function, or false if it has none.
	Symbol(ir.Value) (uint64, bool)
	// Allocate gives the address of a new object on the stack.
	Allocate(size int) uint64
	// Object numbers, from one, the object in or near which a pointer is, if the compiler chooses its address.
	Object(space int, pointer uint64) int
	// Definition gives the function at an address, or nil if its body is elsewhere.
	Definition(address uint64) *ir.Function
	// External makes a call to such a function for the running lanes.
	External(call *Op, address uint64)
}

// IRFunction is a function of LLVM IR that is ready to run. An aggregate is its members' bits, without padding.
type IRFunction struct {
	Entry *Block
	// Params are to be set before each run, and Result, which is nil for void, read after it.
	Params []Reg
	Result Reg
}

type irBuilder struct {
	*IRFunction
	fn      *ir.Function
	layout  *ir.Layout
	target  IRTarget
	mode    Mode
	callees *callees
	regs    map[ir.Value]Reg
	blocks  map[*ir.Block]*Block
	current *Block
}

func (b *irBuilder) NewReg() Reg { return b.mode.NewReg() }

func (b *irBuilder) number(v int) Reg { return b.NewReg().Fill(Word(64, uint64(v))) }

func (b *irBuilder) site(in *ir.Instr) *Site {
	text := func() string { return fmt.Sprintf("the %s on line %d", in.Op, in.Line) }
	return &Site{Text: text, Atomic: in.Ordering != ir.NotAtomic}
}

// Leaves lists the scalars and vectors in a type, with their offsets in memory.
func Leaves(l *ir.Layout, t *ir.Type) (types []Type, offsets []int) {
	if !t.IsAggregate() {
		return []Type{TypeOf(l, t)}, []int{0}
	}
	if l.AllocSize(t) > maxTransfer {
		Halt(Unsupported, "the type %s", t)
	}
	for i := range t.NumElems() {
		inner, at := Leaves(l, t.ElemAt(i))
		for k := range inner {
			types, offsets = append(types, inner[k]), append(offsets, at[k]+l.Offset(t, i))
		}
	}
	return types, offsets
}

// TypeOf converts a type of IR.
func TypeOf(l *ir.Layout, t *ir.Type) Type {
	switch {
	case t.IsVector() && !t.Scalable:
		element := TypeOf(l, t.Elem)
		element.Count = t.Len
		return element
	case t.IsInt():
		return Type{Kind: Integer, Count: 1, Bits: t.Bits}
	case t.Kind == ir.BFloatKind:
		return Type{Kind: BFloat, Count: 1, Bits: 16}
	case t.IsFloat():
		return Type{Kind: Float, Count: 1, Bits: t.Bits}
	case t.IsPointer():
		return Type{Kind: Pointer, Count: 1, Bits: l.PointerBits(t.AddrSpace), Space: t.AddrSpace}
	}
	size := 0
	if t.IsAggregate() {
		leaves, _ := Leaves(l, t)
		for _, leaf := range leaves {
			size += leaf.Size()
		}
	}
	if size == 0 {
		Halt(Unsupported, "the type %s", t)
	}
	return Scalar(size)
}

// CompileIR prepares a function. It halts at an instruction that it cannot execute.
func CompileIR(fn *ir.Function, mode Mode, target IRTarget) *IRFunction {
	return compileIR(fn, mode, target, &callees{idle: map[*ir.Function][]*IRFunction{}})
}

func compileIR(fn *ir.Function, mode Mode, target IRTarget, c *callees) *IRFunction {
	b := &irBuilder{
		IRFunction: &IRFunction{}, fn: fn, layout: fn.Module.Layout, target: target, mode: mode, callees: c,
		regs: map[ir.Value]Reg{}, blocks: map[*ir.Block]*Block{},
	}
	for _, p := range fn.Params {
		b.regs[p] = b.NewReg()
		b.Params = append(b.Params, b.regs[p])
	}
	if fn.Sig.Elem.Kind != ir.VoidKind {
		b.Result = b.NewReg().Fill(Junk(b.typeOf(fn.Sig.Elem).Size()))
	}
	order := meetingOrder(fn.Blocks[0], (*ir.Block).Succs)
	for i, block := range order {
		b.blocks[block] = &Block{Order: i}
	}
	for _, block := range order {
		b.current = b.blocks[block]
		for _, in := range block.Instrs {
			b.chargeElements(in.Ty)
			b.instruction(in)
		}
	}
	b.Entry = b.blocks[fn.Blocks[0]]
	return b.IRFunction
}

// meetingOrder sorts the reachable blocks so that each follows its predecessors, and a loop's exits follow the loop.
// Lanes that run the earliest block first then meet again as soon as they can.
func meetingOrder[B comparable](entry B, succs func(B) []B) []B {
	var reaches func(from, to B, seen map[B]bool) bool
	reaches = func(from, to B, seen map[B]bool) bool {
		if from == to || seen[from] {
			return from == to
		}
		seen[from] = true
		return slices.ContainsFunc(succs(from), func(next B) bool { return reaches(next, to, seen) })
	}
	var order []B
	visited := map[B]bool{}
	var visit func(B)
	visit = func(b B) {
		visited[b] = true
		for _, exits := range [...]bool{true, false} {
			for _, next := range succs(b) {
				if !visited[next] && (!exits || !reaches(next, b, map[B]bool{})) {
					visit(next)
				}
			}
		}
		order = append(order, b)
	}
	visit(entry)
	slices.Reverse(order)
	return order
}

func (b *irBuilder) typeOf(t *ir.Type) Type { return TypeOf(b.layout, t) }

func (b *irBuilder) add(s Step) { b.current.Steps = append(b.current.Steps, s) }

func (b *irBuilder) reg(v ir.Value) Reg {
	if c, ok := v.(*ir.Const); ok && c.Kind == ir.ConstExpr {
		b.instruction(c.Expr)
		return b.reg(c.Expr)
	}
	if b.regs[v] == nil {
		if _, ok := v.(*ir.Instr); ok {
			b.regs[v] = b.NewReg()
		} else {
			b.regs[v] = b.NewReg().Fill(b.constant(v))
		}
	}
	return b.regs[v]
}

func (b *irBuilder) constant(v ir.Value) Value {
	width := b.typeOf(v.Type()).Size()
	if at, ok := b.target.Symbol(v); ok {
		return Word(width, at)
	}
	if c, ok := v.(*ir.Const); ok {
		switch c.Kind {
		case ir.ConstInt, ir.ConstFloat:
			return Known(apint.FromBig(width, c.Big()))
		case ir.ConstNull, ir.ConstZero:
			return Word(width, 0)
		case ir.ConstUndef, ir.ConstPoison:
			return Junk(width).PoisonIf(true)
		case ir.ConstAggregate, ir.ConstBytes:
			parts := make([]Value, c.Ty.NumElems())
			for i := range parts {
				parts[i] = b.constant(b.fn.Module.Elem(c, i))
			}
			return Concat(parts...)
		}
	}
	Halt(Unsupported, "the address %v", v)
	return Value{}
}

func (b *irBuilder) emit(o *Op, in *ir.Instr) {
	step := compile(o, b.target)
	if step == nil {
		b.refuse(in)
	}
	b.add(step)
	divides := in.Op == ir.OpUDiv || in.Op == ir.OpSDiv || in.Op == ir.OpURem || in.Op == ir.OpSRem
	if divides && in.Ty.Scalar().Bits > 64 {
		// It is compiled to a loop with a round for each bit, which needs that many more steps to end in time.
		rounds := b.typeOf(in.Ty).Size()
		b.add(func(w *Wave) { w.Steps += rounds })
	}
}

// chargeElements counts more steps for a long vector. Its code has instructions for each element, and must end in time.
func (b *irBuilder) chargeElements(t *ir.Type) {
	const short, elementsInAStep = 128, 32
	if t.IsVector() && t.Len > short {
		b.add(func(w *Wave) { w.Steps += t.Len / elementsInAStep })
	}
}

func (b *irBuilder) refuse(in *ir.Instr) {
	if callee := in.CalledFunction(); callee != nil {
		Halt(Unsupported, "llvm.%s", IntrinsicName(callee.Name))
	}
	if in.Op == ir.OpCall {
		Halt(Unsupported, "inline assembly")
	}
	Halt(Unsupported, "%s", in.Op)
}

// helper emits a step of an instruction that takes several, and gives its result.
func (b *irBuilder) helper(code op.Code, t Type, operands []Reg, types ...Type) Reg {
	o := &Op{Code: code, In: operands, Src: types}
	o.output(b.NewReg(), t)
	b.add(compile(o, b.target))
	return o.Out[0]
}

func move(to, from Reg) Step {
	return func(w *Wave) {
		for i := range w.Active() {
			to[i] = from[i]
		}
	}
}

// incoming keys the register in which a phi's predecessors leave its value.
type incoming struct{ *ir.Instr }

func (b *irBuilder) incoming(phi *ir.Instr) Reg {
	key := incoming{phi}
	if b.regs[key] == nil {
		b.regs[key] = b.NewReg()
	}
	return b.regs[key]
}

func (b *irBuilder) terminator(in *ir.Instr) {
	for _, succ := range in.Blocks {
		for _, phi := range succ.Instrs {
			if phi.Op == ir.OpPhi {
				b.add(move(b.incoming(phi), b.reg(phi.Incoming(in.Block))))
			}
		}
	}
	switch {
	case in.Op == ir.OpRet && len(in.Args) > 0:
		b.add(move(b.Result, b.reg(in.Args[0])))
	case in.Op == ir.OpRet:
	case in.Op == ir.OpUnreachable:
		b.add(func(*Wave) { Halt(Undefined, "unreachable") })
	case in.Op == ir.OpBr:
		b.current.Next = b.blocks[in.Blocks[len(in.Blocks)-1]]
		if len(in.Args) > 0 {
			b.add(branchIf(b.reg(in.Args[0]), b.blocks[in.Blocks[0]]))
		}
	case in.Op == ir.OpSwitch:
		b.current.Next = b.blocks[in.Blocks[0]]
		t := b.typeOf(in.Args[0].Type())
		for i := 1; i < len(in.Args); i++ {
			equal := &Op{
				Code: op.G_ICMP, Pred: mir.IntEQ, In: []Reg{b.reg(in.Args[0]), b.reg(in.Args[i])}, Src: []Type{t, t},
			}
			equal.output(b.NewReg(), Scalar(1))
			b.emit(equal, in)
			b.add(branchIf(equal.Out[0], b.blocks[in.Blocks[i]]))
		}
	default:
		b.refuse(in)
	}
}

func branchIf(condition Reg, to *Block) Step {
	return func(w *Wave) {
		taken, open := w.Ballot(condition)
		w.Require(open == 0, "a branch on an undefined value")
		w.Branch(taken, to)
	}
}
