package ir

func (p *parser) call(in *Instr) {
	c := &Call{CallConv: p.callConv()}
	in.Call, c.ResultAttrs = c, p.attrs(nil)
	calleeType := p.m.PointerType(p.addrSpace(p.m.Layout.ProgramAddrSpace))
	pos, t := p.pos(), p.typ()
	callee := p.callee(calleeType)
	types := p.callArgs(in)
	c.Sig = t
	if t.Kind != FuncKind {
		c.Sig = p.m.FuncType(t, types, false)
	}
	if in.Ty = c.Sig.Elem; in.Ty != Void && !in.Ty.firstClass() {
		p.failAt(pos, "invalid result type for a call")
	}
	p.checkArgs(c.Sig, types, pos)
	if f, ok := callee.(*Function); ok && f.Sig == nil { // an intrinsic needs no declaration
		f.Sig = c.Sig
	}
	in.Args = append(in.Args, callee)
	c.Attrs = p.attrs(&c.Attrs)
	if p.accept("[") {
		p.list("]", func() { c.Bundles = append(c.Bundles, p.bundle()) })
	}
	if in.Op == OpCall {
		return
	}
	p.expect("to")
	p.destination(in)
	if in.Op == OpInvoke {
		p.expect("unwind")
		p.destination(in)
	} else {
		p.expect("[")
		p.list("]", func() { p.destination(in) })
	}
}

func (p *parser) callee(t *Type) Value {
	if !p.accept("asm") {
		return p.value(t)
	}
	asm := &InlineAsm{
		Ty: t, SideEffects: p.accept("sideeffect"), AlignStack: p.accept("alignstack"),
		IntelDialect: p.accept("inteldialect"), Unwind: p.accept("unwind"), Text: p.stringLiteral(),
	}
	p.expect(",")
	asm.Constraints = p.stringLiteral()
	return asm
}

func (p *parser) callArgs(in *Instr) []*Type {
	var types []*Type
	p.expect("(")
	p.list(")", func() {
		if in.Flags.Has(MustTail) && p.accept("...") {
			return
		}
		t := p.paramType()
		if attrs := p.attrs(nil); attrs != nil || in.Call.ArgAttrs != nil {
			skipped := make([]Attrs, len(types)-len(in.Call.ArgAttrs))
			in.Call.ArgAttrs = append(append(in.Call.ArgAttrs, skipped...), attrs)
		}
		types, in.Args = append(types, t), append(in.Args, p.value(t))
	})
	return types
}

func (p *parser) checkArgs(signature *Type, args []*Type, pos int) {
	switch params := signature.Fields; {
	case len(args) < len(params):
		p.failAt(pos, "not enough parameters specified for call")
	case len(args) > len(params) && !signature.VarArg:
		p.failAt(pos, "too many arguments specified")
	}
	for i, t := range signature.Fields {
		if args[i] != t {
			p.failAt(pos, "argument is not of expected type '%s'", t)
		}
	}
}

func (p *parser) bundle() Bundle {
	b := Bundle{Tag: p.stringLiteral()}
	p.expect("(")
	p.list(")", func() { b.Args = append(b.Args, p.value(p.paramType())) })
	return b
}
