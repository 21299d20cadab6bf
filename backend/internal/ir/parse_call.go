package ir

import "slices"

func (p *parser) call(in *Instr) {
	c := p.m.calls.New()
	c.CallConv = p.callConv()
	in.Call, c.ResultAttrs = c, p.attrs(nil)
	calleeType := p.m.PointerType(p.addrSpace(p.m.Layout.ProgramAddrSpace))
	pos, t := p.pos(), p.typ()
	callee := p.callee(calleeType)
	types := p.callArgs(in)
	in.Args = p.m.args.Clone(append(p.openArgs, callee))
	f, direct := callee.(*Function)
	switch {
	case t.Kind == FuncKind:
		c.Sig = t
	case direct && f.Sig != nil && f.Sig.Elem == t && !f.Sig.VarArg && slices.Equal(f.Sig.Fields, types):
		c.Sig = f.Sig
	default:
		c.Sig = p.m.FuncType(t, types, false)
	}
	if in.Ty = c.Sig.Elem; in.Ty != Void && !in.Ty.firstClass() {
		p.failAt(pos, "invalid result type for a call")
	}
	p.checkArgs(c.Sig, types, pos)
	if direct && f.Sig == nil { // an intrinsic needs no declaration
		f.Sig = c.Sig
	}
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

// callArgs leaves the arguments in openArgs. Their types are good until the next call or function.
func (p *parser) callArgs(in *Instr) []*Type {
	p.openArgs, p.openArgAttrs, p.openTypes = p.openArgs[:0], p.openArgAttrs[:0], p.openTypes[:0]
	qualified := false
	p.expect("(")
	p.list(")", func() {
		if in.Flags.Has(MustTail) && p.accept("...") {
			return
		}
		t, attrs := p.paramType(), p.attrs(nil)
		qualified = qualified || attrs != nil
		p.openTypes, p.openArgAttrs = append(p.openTypes, t), append(p.openArgAttrs, attrs)
		p.openArgs = append(p.openArgs, p.value(t))
	})
	if qualified {
		in.Call.ArgAttrs = p.m.attrLists.Clone(p.openArgAttrs)
	}
	return p.openTypes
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
