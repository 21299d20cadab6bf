package ir

import "strconv"

// body is the parser's state within a function.
type body struct {
	fn        *Function
	nextSlot  int
	constOnly bool
	forward   map[localKey]forwardUse
}

// localKey is a name, or with an empty name a slot.
type localKey = Local

// locals holds the values that a function has defined so far.
type locals struct {
	// consecutive has the slots from zero up to the first gap, and others the rest.
	consecutive []Value
	others      map[localKey]Value
}

func (l *locals) reset() {
	// Clearing takes as long as the map was ever large.
	const small = 64
	if l.others == nil || len(l.others) > small {
		l.others = map[localKey]Value{}
	}
	clear(l.others)
	l.consecutive = l.consecutive[:0]
}

func (l *locals) bind(key localKey, v Value) {
	if key.Name == "" && key.Slot == len(l.consecutive) {
		l.consecutive = append(l.consecutive, v)
	} else {
		l.others[key] = v
	}
}

func (l *locals) find(key localKey) Value {
	if key.Name == "" && key.Slot < len(l.consecutive) {
		return l.consecutive[key.Slot]
	}
	return l.others[key]
}

// forwardUse is a block or instruction that was created at its first use, and is filled in at its definition.
type forwardUse struct {
	value Value
	pos   int
}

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
	if p.m.symbols[name.text] == nil {
		p.announceFunction(name)
	}
	f := p.m.Function(name.text)
	if f == nil {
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
	p.define(name, &f.Symbol, p.m.PointerType(p.addrSpace(p.m.Layout.ProgramAddrSpace)))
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
	var types []*Type
	varArg := false
	p.expect("(")
	p.list(")", func() {
		if varArg {
			p.fail("expected ')' at end of argument list")
		}
		if varArg = p.accept("..."); varArg {
			return
		}
		param := &Param{Ty: p.paramType(), Index: len(types), Func: p.fn}
		param.Attrs = p.attrs(nil)
		name := token{pos: p.tok.pos}
		if p.tok.kind == tokLocal {
			name = p.next()
		}
		param.Local = p.newLocal(name)
		p.locals.bind(param.Local, param)
		types, p.fn.Params = append(types, param.Ty), append(p.fn.Params, param)
	})
	return p.m.FuncType(result, types, varArg)
}

func (p *parser) blocks() {
	p.expect("{")
	if p.at("}") {
		p.fail("function body requires at least one basic block")
	}
	for !p.accept("}") {
		p.block()
	}
	var first *forwardUse
	for _, use := range p.forward {
		if first == nil || use.pos < first.pos {
			first = &use
		}
	}
	if first != nil {
		p.failAt(first.pos, "use of undefined value '%s'", first.value)
	}
}

func (p *parser) block() {
	name := token{pos: p.tok.pos}
	if p.tok.kind == tokLabel {
		name = p.next()
	}
	local := p.newLocal(name)
	b, _ := p.resolveForward(local, Label, name.pos).(*Block)
	if b == nil {
		b = &Block{Local: local, Func: p.fn}
	}
	p.locals.bind(local, b)
	p.fn.Blocks = append(p.fn.Blocks, b)
	for {
		in := p.statement()
		in.Block, b.Instrs = b, append(b.Instrs, in)
		if in.Op.IsTerminator() {
			return
		}
	}
}

// statement reads an instruction with its debug records and its name.
func (p *parser) statement() *Instr {
	in := p.instrs.New()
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
	if used, ok := p.resolveForward(in.Local, in.Ty, name.pos).(*Instr); ok {
		*used, in = *in, used
	}
	p.locals.bind(in.Local, in)
	return in
}

func (p *parser) key(name token) localKey {
	if name.numbered {
		return localKey{Slot: int(p.number(name, 31))}
	}
	return localKey{Name: name.text}
}

// newLocal checks the name of a definition, or gives the next slot to one without.
func (p *parser) newLocal(name token) Local {
	key := p.key(name)
	switch {
	case name.text == "":
		key.Slot = p.nextSlot
	case key.Name != "":
		if p.locals.find(key) != nil {
			p.failAt(name.pos, "multiple definition of local value named '%s'", key.Name)
		}
		return key
	case key.Slot < p.nextSlot:
		p.failAt(name.pos, "value expected to be numbered '%s' or greater", "%"+strconv.Itoa(p.nextSlot))
	}
	p.nextSlot = key.Slot + 1
	return key
}

func (p *parser) resolveForward(key localKey, t *Type, pos int) Value {
	use, ok := p.forward[key]
	if !ok {
		return nil
	}
	if use.value.Type() != t {
		p.failAt(pos, "'%s' defined with type '%s' but expected '%s'", use.value, t, use.value.Type())
	}
	delete(p.forward, key)
	return use.value
}

// value reads an operand of type t.
func (p *parser) value(t *Type) Value {
	if t == MetadataType {
		return &MetadataValue{p.metadata()}
	}
	if p.tok.kind != tokLocal {
		return p.constant(t)
	}
	if p.fn == nil || p.constOnly {
		p.fail("invalid use of function-local name")
	}
	name := p.next()
	key := p.key(name)
	v := p.locals.find(key)
	if v == nil {
		v = p.forwardValue(key, t, name.pos)
	}
	if v.Type() != t {
		p.failAt(name.pos, "'%s' defined with type '%s' but expected '%s'", v, v.Type(), t)
	}
	return v
}

func (p *parser) forwardValue(key localKey, t *Type, pos int) Value {
	use, ok := p.forward[key]
	if ok {
		return use.value
	}
	if t == Label {
		use = forwardUse{&Block{Local: key, Func: p.fn}, pos}
	} else {
		use = forwardUse{&Instr{Local: key, Ty: t}, pos}
	}
	if p.forward == nil {
		p.forward = map[localKey]forwardUse{}
	}
	p.forward[key] = use
	return use.value
}

func (p *parser) blockRef() *Block {
	pos := p.tok.pos
	b, ok := p.value(Label).(*Block)
	if !ok {
		p.failAt(pos, "expected a basic block")
	}
	return b
}
