package ir

import (
	"slices"
	"sync"
)

var opcodes = sync.OnceValue(func() map[string]Opcode {
	byName := make(map[string]Opcode, len(opcodeNames))
	for op, name := range opcodeNames {
		byName[name] = Opcode(op)
	}
	return byName
})

// A typeCheck returns what an operand should have been, or "" if its type will do.
type typeCheck func(*Type) string

func want(ok bool, what string) string {
	if ok {
		return ""
	}
	return what
}

func isAny(t *Type) string     { return want(t.firstClass(), "a first class value") }
func isInt(t *Type) string     { return want(t.Scalar().IsInt(), "an integer or a vector of integers") }
func isIndex(t *Type) string   { return want(t.IsInt(), "an integer") }
func isFloat(t *Type) string   { return want(t.Scalar().IsFloat(), "a floating-point value or vector") }
func isPointer(t *Type) string { return want(t.IsPointer(), "a pointer") }
func isPointers(t *Type) string {
	return want(t.Scalar().IsPointer(), "a pointer or a vector of pointers")
}
func isVector(t *Type) string    { return want(t.IsVector(), "a vector") }
func isAggregate(t *Type) string { return want(t.IsAggregate(), "an array or a struct") }
func isBool(t *Type) string      { return want(t.Scalar() == I1, "i1 or a vector of i1") }

func isComparable(t *Type) string {
	return want(t.Scalar().IsInt() || t.Scalar().IsPointer(), "an integer or a pointer")
}

func is(expected *Type) typeCheck {
	return func(t *Type) string {
		if t == expected {
			return ""
		}
		return "of type '" + expected.String() + "'"
	}
}

// arg reads a type and a value, appends the value to the operands, and returns the type.
func (p *parser) arg(in *Instr, check typeCheck) *Type {
	pos := p.tok.pos
	t := p.typ()
	if expected := check(t); expected != "" {
		p.failAt(pos, "operand of %s must be %s", in.Op, expected)
	}
	if in.Args == nil {
		in.Args = p.m.args.Take(usualArgs(in.Op))[:0]
	}
	in.Args = append(in.Args, p.value(t))
	return t
}

// usualArgs is the room that an instruction gets for its operands.
func usualArgs(op Opcode) int {
	switch {
	case op == OpSelect || op == OpInsertElement || op == OpGetElementPtr:
		return 3
	case op == OpLoad || op.IsCast() || op.IsTerminator():
		return 1
	}
	return 2
}

func (p *parser) nextArg(in *Instr, check typeCheck) *Type {
	p.expect(",")
	return p.arg(in, check)
}

// pair reads "type a, b".
func (p *parser) pair(in *Instr, check typeCheck) *Type {
	t := p.arg(in, check)
	p.expect(",")
	in.Args = append(in.Args, p.value(t))
	return t
}

func (p *parser) destination(in *Instr) {
	p.expect("label")
	in.Blocks = append(in.Blocks, p.blockRef())
}

// moreOperands consumes a comma unless attached metadata follows it.
func (p *parser) moreOperands() bool {
	if !p.at(",") {
		return false
	}
	p.skipSpace()
	return p.peekByte() != '!' && p.accept(",")
}

func (p *parser) flags() Flags {
	var flags Flags
	for {
		if p.accept("fast") {
			flags |= FastMath
		} else if i := p.keyword(flagNames[:]); i >= 0 {
			flags |= 1 << i
		} else if flags.Has(InBounds) {
			return flags | NUSW
		} else {
			return flags
		}
	}
}

func (p *parser) instruction(in *Instr) {
	in.Ty = Void
	if i := p.keyword([]string{"tail", "musttail", "notail"}); i >= 0 {
		in.Flags = Tail << i
	}
	if in.Op = opcodes()[p.tok.text]; p.tok.kind != tokWord || in.Op == OpInvalid {
		p.fail("expected instruction opcode")
	}
	p.next()
	atomic := (in.Op == OpLoad || in.Op == OpStore) && p.accept("atomic")
	in.Flags |= p.flags()
	switch {
	case in.Op == OpCall || in.Op == OpInvoke || in.Op == OpCallBr:
		p.call(in)
	case in.Op.IsTerminator():
		p.terminator(in)
	case in.Op >= OpAlloca && in.Op <= OpAtomicRMW && in.Op != OpGetElementPtr:
		p.memory(in, atomic)
	default:
		p.operands(in)
	}
	if p.at(",") {
		in.Metadata = p.m.attachments.Take(1)[:0]
	}
	for p.accept(",") {
		in.Metadata = append(in.Metadata, p.attachment())
	}
}

func (p *parser) terminator(in *Instr) {
	switch in.Op {
	case OpRet:
		if result := p.fn.Sig.Elem; result == Void {
			p.expect("void")
		} else {
			p.arg(in, is(result))
		}
	case OpBr:
		in.Blocks = p.m.blockLists.Take(2)[:0]
		if !p.at("label") {
			p.arg(in, is(I1))
			p.expect(",")
			p.destination(in)
			p.expect(",")
		}
		p.destination(in)
	case OpSwitch:
		t := p.arg(in, isIndex)
		p.expect(",")
		p.destination(in)
		for p.expect("["); !p.accept("]"); p.destination(in) {
			pos := p.tok.pos
			p.arg(in, is(t))
			if c, ok := in.Args[len(in.Args)-1].(*Const); !ok || c.Kind != ConstInt {
				p.failAt(pos, "case value is not a constant integer")
			}
			p.expect(",")
		}
	case OpIndirectBr:
		p.arg(in, isPointer)
		p.expect(",")
		p.expect("[")
		p.list("]", func() { p.destination(in) })
	case OpResume:
		p.arg(in, isAny)
	}
}

func (p *parser) choice(names []string, what string) int {
	i := p.keyword(names)
	if i < 0 {
		p.fail("expected %s", what)
	}
	return i
}

// operands reads what follows the opcode and flags of an instruction that only computes a value.
func (p *parser) operands(in *Instr) {
	switch op := in.Op; {
	case op >= OpAdd && op <= OpXor:
		in.Ty = p.pair(in, isInt)
	case op.IsBinary():
		in.Ty = p.pair(in, isFloat)
	case op.IsCast():
		pos, from := p.pos(), p.arg(in, isAny)
		p.expect("to")
		if in.Ty = p.typ(); !validCast(op, from, in.Ty) {
			p.failAt(pos, "invalid cast opcode for cast from '%s' to '%s'", from, in.Ty)
		}
	case op == OpFNeg:
		in.Ty = p.arg(in, isFloat)
	case op == OpFreeze:
		in.Ty = p.arg(in, isAny)
	case op == OpICmp:
		in.Pred = ICmpEQ + Predicate(p.choice(intPredicates, "icmp predicate (e.g. 'eq')"))
		in.Ty = p.m.WithScalar(p.pair(in, isComparable), I1)
	case op == OpFCmp:
		in.Pred = Predicate(p.choice(floatPredicates, "fcmp predicate (e.g. 'oeq')"))
		in.Ty = p.m.WithScalar(p.pair(in, isFloat), I1)
	case op == OpSelect:
		pos, condition := p.pos(), p.arg(in, isBool)
		in.Ty = p.nextArg(in, is(p.nextArg(in, isAny)))
		if condition != I1 && condition != p.m.WithScalar(in.Ty, I1) {
			p.failAt(pos, "vector select requires selected vectors to have the same vector length as select condition")
		}
	case op == OpPhi:
		p.phi(in)
	case op == OpGetElementPtr:
		p.getElementPtr(in)
	case op == OpVAArg:
		p.arg(in, isPointer)
		p.expect(",")
		in.Ty = p.memberType()
	case op == OpLandingPad:
		in.Ty = p.memberType()
		for p.accept("cleanup"); p.accept("catch") || p.accept("filter"); {
			p.arg(in, isAny)
		}
	default:
		p.memberAccess(in)
	}
}

func validCast(op Opcode, from, to *Type) bool {
	a, b := from.Scalar(), to.Scalar()
	sameShape := from.IsVector() == to.IsVector() && from.Len == to.Len
	switch op {
	case OpTrunc:
		return sameShape && a.IsInt() && b.IsInt() && a.Bits > b.Bits
	case OpZExt, OpSExt:
		return sameShape && a.IsInt() && b.IsInt() && a.Bits < b.Bits
	case OpFPTrunc:
		return sameShape && a.IsFloat() && b.IsFloat() && a.Bits > b.Bits
	case OpFPExt:
		return sameShape && a.IsFloat() && b.IsFloat() && a.Bits < b.Bits
	case OpFPToUI, OpFPToSI:
		return sameShape && a.IsFloat() && b.IsInt()
	case OpUIToFP, OpSIToFP:
		return sameShape && a.IsInt() && b.IsFloat()
	case OpPtrToInt:
		return sameShape && a.IsPointer() && b.IsInt()
	case OpIntToPtr:
		return sameShape && a.IsInt() && b.IsPointer()
	case OpAddrSpaceCast:
		return sameShape && a.IsPointer() && b.IsPointer() && a != b
	}
	if a.IsPointer() {
		return a == b && max(from.Len, 1) == max(to.Len, 1)
	}
	return a.Bits > 0 && a.Bits*max(from.Len, 1) == b.Bits*max(to.Len, 1)
}

func (p *parser) phi(in *Instr) {
	in.Ty, in.Args, in.Blocks = p.memberType(), p.m.args.Take(2)[:0], p.m.blockLists.Take(2)[:0]
	for more := p.at("["); more; more = p.moreOperands() {
		p.expect("[")
		in.Args = append(in.Args, p.value(in.Ty))
		p.expect(",")
		in.Blocks = append(in.Blocks, p.blockRef())
		p.expect("]")
	}
}

func (p *parser) getElementPtr(in *Instr) {
	in.Elem = p.memberType()
	in.Ty = p.nextArg(in, isPointers)
	for t := in.Elem; p.moreOperands(); {
		pos, index := p.pos(), p.arg(in, isInt)
		if index.IsVector() {
			if in.Ty.IsVector() && in.Ty.Len != index.Len {
				p.failAt(pos, "getelementptr vector index has a wrong number of elements")
			}
			in.Ty = p.m.WithScalar(index, in.Ty.Scalar())
		}
		if len(in.Args) > 2 {
			if t = p.m.IndexedType(t, in.Args[len(in.Args)-1]); t == nil {
				p.failAt(pos, "invalid getelementptr indices")
			}
		}
	}
}

// IndexedType is the type that one getelementptr index selects within t, or nil if the index is not valid there.
func (m *Module) IndexedType(t *Type, index Value) *Type {
	if t.Kind == ArrayKind || t.Kind == VectorKind {
		return t.Elem
	}
	c, ok := index.(*Const)
	if ok && c.Ty.IsVector() {
		c, ok = m.Elem(c, 0).(*Const)
	}
	if !ok || c.Kind != ConstInt {
		return nil
	}
	return t.ElemAt(int(c.Int64()))
}

func (p *parser) memberAccess(in *Instr) {
	switch in.Op {
	case OpExtractElement:
		in.Ty = p.arg(in, isVector).Elem
		p.nextArg(in, isIndex)
	case OpInsertElement:
		in.Ty = p.arg(in, isVector)
		p.nextArg(in, is(in.Ty.Elem))
		p.nextArg(in, isIndex)
	case OpShuffleVector:
		p.shuffle(in)
	case OpExtractValue:
		in.Ty = p.indices(in, p.arg(in, isAggregate))
	case OpInsertValue:
		in.Ty = p.arg(in, isAggregate)
		pos, member := p.pos(), p.nextArg(in, isAny)
		if field := p.indices(in, in.Ty); field != member {
			p.failAt(pos, "insertvalue operand and field disagree in type: '%s' instead of '%s'", member, field)
		}
	}
}

func (p *parser) indices(in *Instr, t *Type) *Type {
	p.expect(",")
	for more := true; more; more = p.moreOperands() {
		pos, i := p.pos(), p.unsigned(32)
		if !t.IsAggregate() || t.ElemAt(i) == nil {
			p.failAt(pos, "invalid indices for %s", in.Op)
		}
		t, in.Indices = t.ElemAt(i), append(in.Indices, i)
	}
	return t
}

func (p *parser) shuffle(in *Instr) {
	source := p.nextArg(in, is(p.arg(in, isVector)))
	p.expect(",")
	pos, maskType := p.pos(), p.typ()
	mask, ok := p.constant(maskType).(*Const)
	if !ok || !maskType.IsVector() || maskType.Elem != I32 {
		p.failAt(pos, "invalid shufflevector operands")
	}
	in.Ty, in.Indices = p.m.WithScalar(maskType, source.Elem), slices.Repeat([]int{-1}, maskType.Len)
	for i := range in.Indices {
		switch c, ok := p.m.Elem(mask, i).(*Const); {
		case ok && c.Kind == ConstInt && c.Bits < uint64(2*source.Len):
			in.Indices[i] = int(c.Bits)
		case !ok || !c.IsUndef():
			p.failAt(pos, "invalid shufflevector operands")
		}
	}
}

func (p *parser) ordering() Ordering {
	return Ordering(p.choice(orderingNames, "ordering on atomic instruction"))
}

func (p *parser) scopeAndOrdering(in *Instr) {
	if p.accept("syncscope") {
		p.expect("(")
		in.SyncScope = p.stringLiteral()
		p.m.SyncScopeID(in.SyncScope)
		p.expect(")")
	}
	in.Ordering = p.ordering()
}

func (p *parser) memory(in *Instr, atomic bool) {
	var accessed *Type
	switch in.Op {
	case OpAlloca:
		p.alloca(in)
		return
	case OpFence:
		p.scopeAndOrdering(in)
		return
	case OpLoad:
		accessed = p.memberType()
		in.Ty = accessed
		p.nextArg(in, isPointer)
	case OpStore:
		accessed = p.arg(in, isAny)
		p.nextArg(in, isPointer)
	case OpCmpXchg:
		p.arg(in, isPointer)
		accessed = p.nextArg(in, is(p.nextArg(in, isComparable)))
		in.Ty = p.m.StructType(false, accessed, I1)
	case OpAtomicRMW:
		in.RMW = RMWOp(p.choice(rmwNames, "binary operation in atomicrmw"))
		p.arg(in, isPointer)
		accessed = p.nextArg(in, isAny)
		in.Ty = accessed
	}
	readModifyWrite := in.Op == OpCmpXchg || in.Op == OpAtomicRMW
	if atomic || readModifyWrite {
		p.scopeAndOrdering(in)
	}
	if in.Op == OpCmpXchg {
		in.FailureOrdering = p.ordering()
	}
	switch {
	case p.moreOperands():
		p.expect("align")
		in.Align = p.alignment()
	case atomic:
		p.fail("atomic %s must have explicit non-zero alignment", in.Op)
	case readModifyWrite:
		in.Align = p.m.Layout.StoreSize(accessed)
	default:
		in.Align = p.m.Layout.Align(accessed)
	}
}

func (p *parser) alloca(in *Instr) {
	p.accept("swifterror")
	in.Elem = p.memberType()
	in.Align = p.m.Layout.PreferredAlign(in.Elem)
	addrSpace := 0
	for p.moreOperands() {
		switch {
		case p.accept("align"):
			in.Align = p.alignment()
		case p.at("addrspace"):
			addrSpace = p.addrSpace(0)
		case in.Args == nil:
			p.arg(in, isIndex)
		default:
			p.fail("expected 'align' or 'addrspace'")
		}
	}
	in.Ty = p.m.PointerType(addrSpace)
	if in.Args == nil {
		in.Args = []Value{p.m.Int(I32, 1)}
	}
}
