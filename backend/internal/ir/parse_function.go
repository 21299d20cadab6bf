package ir

import (
	"strconv"

	"github.com/litrun/litrun/backend/internal/hashed"
)

// body is the parser's state within a function.
type body struct {
	fn        *Function
	nextSlot  int
	constOnly bool
	// forward lists the values that were used before their definition, and undefined counts those that still lack it.
	forward   []localKey
	undefined int
}

// localKey is a name, or with an empty name a slot.
type localKey = Local

// locals holds the values that a function has defined or used so far.
type locals struct {
	// consecutive has the slots that are defined from zero up to the first gap, and others the rest.
	consecutive []Value
	others      hashed.Table[localKey, local]
}

// A local is a value of a function. A block or instruction that is used before its definition is created then, and is
// filled in later.
type local struct {
	value Value
	// firstUse is the position of that use, and zero once the value is defined.
	firstUse int
}

func (l *locals) reset() {
	l.others.Reset(0)
	l.consecutive = l.consecutive[:0]
}

func (l *locals) other(key localKey) *local { return l.others.At(key.hash(), key) }

func (l *Local) hash() hashed.Sum { return hashed.Sum(l.Slot).AddText(l.Name) }

func (p *parser) function() {
	line, isDefinition := p.lineNumber(), p.next().text == "define"
	var head Symbol
	for !isDefinition && p.tok.kind == tokMetadata {
		head.Metadata = append(head.Metadata, p.attachment())
	}
	p.linkage(&head)
	cc := p.callConv()
	resultAttrs := p.attrs(nil)
	result := p.typ()
	name := p.take(tokGlobal, "function name")
	if !result.firstClass() && result != Void {
		p.failAt(name.pos, "invalid function return type")
	}
	known := p.m.symbols[name.text]
	f, _ := known.(*Function)
	if known == nil {
		f = p.newFunction(name)
	} else if f == nil {
		p.failAt(name.pos, "redefinition of global '@%s'", name.text)
	}
	head.Name = f.Name
	head.Unnamed = f.Unnamed
	head.Ty = f.Ty
	head.Line = line
	f.Symbol = head
	f.CallConv = cc
	f.ResultAttrs = resultAttrs
	p.locals.reset()
	p.body = body{fn: f}
	f.Sig = p.params(result)
	f.UnnamedAddr = p.unnamedAddr()
	if t := p.m.PointerType(p.addrSpace(p.m.Layout.ProgramAddrSpace)); known == nil {
		f.Ty = t
	} else {
		p.define(name, &f.Symbol, t)
	}
	f.Attrs = p.attrs(&f.Attrs)
	f.Align = int(f.Attrs.Int("align"))
	for p.symbolProperty(&f.Symbol) {
		continue
	}
	if isDefinition {
		for p.tok.kind == tokMetadata {
			f.Metadata = append(f.Metadata, p.attachment())
		}
		p.blocks()
	}
	f.Renumber() // the source may have skipped some numbers
	p.body = body{}
	p.m.Functions = append(p.m.Functions, f)
}

func (p *parser) params(result *Type) *Type {
	p.openParams, p.openTypes = p.openParams[:0], p.openTypes[:0]
	varArg := false
	p.expect("(")
	p.list(")", func() {
		if varArg {
			p.fail("expected ')' at end of argument list")
		}
		if varArg = p.accept("..."); varArg {
			return
		}
		param := p.m.parameters.New()
		param.Ty, param.Index, param.Func = p.paramType(), len(p.openParams), p.fn
		param.entry.enter(&p.fn.entered)
		param.Attrs = p.attrs(nil)
		name := token{pos: p.tok.pos}
		if p.tok.kind == tokLocal {
			name = p.next()
		}
		param.Local = p.newLocal(name)
		p.defineLocal(param.Local, param, name.pos)
		p.openParams, p.openTypes = append(p.openParams, param), append(p.openTypes, param.Ty)
	})
	p.fn.Params = p.m.paramLists.Clone(p.openParams)
	return p.m.FuncType(result, p.openTypes, varArg)
}

func (p *parser) blocks() {
	p.expect("{")
	if p.at("}") {
		p.fail("function body requires at least one basic block")
	}
	for p.openBlocks = p.openBlocks[:0]; !p.accept("}"); {
		p.block()
	}
	p.fn.Blocks = p.m.blockLists.Clone(p.openBlocks)
	for i := 0; p.undefined > 0; i++ {
		if used := p.locals.other(p.forward[i]); used.firstUse != 0 {
			p.failAt(used.firstUse, "use of undefined value '%s'", used.value)
		}
	}
}

func (p *parser) block() {
	name := token{pos: p.tok.pos}
	if p.tok.kind == tokLabel {
		name = p.next()
	}
	b := p.fn.newBlock(p.newLocal(name))
	b = p.defineLocal(b.Local, b, name.pos).(*Block)
	b.entry.enter(&p.fn.entered)
	p.openBlocks = append(p.openBlocks, b)
	for p.openInstrs = p.openInstrs[:0]; ; {
		in := p.statement()
		b.adopt(in)
		p.openInstrs = append(p.openInstrs, in)
		if in.Op.IsTerminator() {
			b.Instrs = p.m.instrLists.Clone(p.openInstrs)
			return
		}
	}
}

// statement reads an instruction with its debug records and its name.
func (p *parser) statement() *Instr {
	in := p.m.instrs.New()
	for p.tok.kind == tokHash {
		record := DebugRecord{Kind: p.next().text}
		p.expect("(")
		p.list(")", func() { record.Args = append(record.Args, p.metadata()) })
		in.Debug = append(in.Debug, record)
	}
	in.Line = p.line
	name := token{pos: p.tok.pos}
	if p.tok.kind == tokLocal {
		name = p.next()
		p.expect("=")
	}
	p.instruction(in)
	if in.Ty == Void {
		if name.text != "" {
			p.failAt(name.pos, "instructions returning void cannot have a name")
		}
		return in
	}
	in.Local = p.newLocal(name)
	used := p.defineLocal(in.Local, in, name.pos).(*Instr)
	if used != in {
		used.fillFrom(in)
	}
	return used
}

func (p *parser) key(name token) localKey {
	if name.numbered {
		return localKey{Slot: int(p.number(name, 31))}
	}
	return localKey{Name: name.text}
}

// newLocal checks the number of a definition, or gives the next slot to one without a name.
func (p *parser) newLocal(name token) Local {
	key := p.key(name)
	switch {
	case name.text == "":
		key.Slot = p.nextSlot
	case key.Name != "":
		return key
	case key.Slot < p.nextSlot:
		p.failAt(name.pos, "value expected to be numbered '%s' or greater", "%"+strconv.Itoa(p.nextSlot))
	}
	p.nextSlot = key.Slot + 1
	return key
}

// defineLocal gives v a name. If that has been used already, it gives the value that stood in, to be kept instead.
func (p *parser) defineLocal(key localKey, v Value, pos int) Value {
	l := &p.locals
	consecutive := key.Name == "" && key.Slot == len(l.consecutive)
	var known *local
	if !consecutive {
		known = l.other(key)
	} else if p.undefined > 0 {
		known = l.others.Find(key.hash(), key)
	}
	switch {
	case known == nil:
	case known.value == nil:
		known.value = v
	case known.firstUse == 0:
		p.failAt(pos, "multiple definition of local value named '%s'", key.Name)
	case known.value.Type() != v.Type():
		p.failAt(pos, "'%s' defined with type '%s' but expected '%s'", known.value, v.Type(), known.value.Type())
	default:
		v, known.firstUse = known.value, 0
		p.undefined--
	}
	if consecutive {
		l.consecutive = append(l.consecutive, v)
	}
	return v
}

// value reads an operand of type t.
func (p *parser) value(t *Type) Value {
	if t == MetadataType {
		return &MetadataValue{Metadata: p.metadata()}
	}
	if p.tok.kind != tokLocal {
		return p.constant(t)
	}
	if p.fn == nil || p.constOnly {
		p.fail("invalid use of function-local name")
	}
	name := p.next()
	v := p.useLocal(p.key(name), t, name.pos)
	if v.Type() != t {
		p.failAt(name.pos, "'%s' defined with type '%s' but expected '%s'", v, v.Type(), t)
	}
	return v
}

// useLocal finds a value, or makes one of type t to stand in for it.
func (p *parser) useLocal(key localKey, t *Type, pos int) Value {
	if key.Name == "" && key.Slot < len(p.locals.consecutive) {
		return p.locals.consecutive[key.Slot]
	}
	known := p.locals.other(key)
	switch {
	case known.value != nil:
		return known.value
	case t == Label:
		known.value = p.fn.newBlock(key)
	default:
		known.value = &Instr{Local: key, Ty: t}
	}
	known.firstUse = pos
	p.forward = append(p.forward, key)
	p.undefined++
	return known.value
}

func (p *parser) blockRef() *Block {
	pos := p.tok.pos
	b, ok := p.value(Label).(*Block)
	if !ok {
		p.failAt(pos, "expected a basic block")
	}
	return b
}
