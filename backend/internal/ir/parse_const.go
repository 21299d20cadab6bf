package ir

import (
	"math/big"
	"strconv"
	"strings"
)

// constant reads a constant or a symbol of type t.
func (p *parser) constant(t *Type) Value {
	p.enter()
	defer p.leave()
	pos := p.tok.pos
	if !t.firstClass() {
		p.fail("invalid type '%s' for a constant", t)
	}
	p.countElements(t)
	v := p.uncheckedConstant(t)
	if v.Type() != t {
		p.failAt(pos, "constant expression type mismatch: got type '%s' but expected '%s'", v.Type(), t)
	}
	return v
}

func (p *parser) uncheckedConstant(t *Type) Value {
	switch {
	case p.tok.kind == tokNumber:
		return p.numberConst(t)
	case p.tok.kind == tokGlobal:
		return p.symbol(p.next(), t)
	case p.tok.kind == tokWord:
		return p.wordConst(t)
	case t.Kind == VectorKind && p.accept("<"):
		return p.members(t, ">")
	case t.Kind == ArrayKind && p.accept("["):
		return p.members(t, "]")
	case t.Kind == StructKind && !t.Packed && p.accept("{"):
		return p.members(t, "}")
	case t.Kind == StructKind && t.Packed && p.accept("<"):
		p.expect("{")
		c := p.members(t, "}")
		p.expect(">")
		return c
	}
	p.fail("expected a constant of type '%s'", t)
	return nil
}

func (p *parser) members(t *Type, closing string) *Const {
	pos := p.tok.pos
	var elems []Value
	p.list(closing, func() {
		at := p.tok.pos
		if member := p.typ(); member != t.ElemAt(len(elems)) {
			p.failAt(at, "element %d does not match type '%s'", len(elems), t)
		}
		elems = append(elems, p.constant(t.ElemAt(len(elems))))
	})
	if len(elems) != t.NumElems() {
		p.failAt(pos, "a constant of type '%s' cannot have %d elements", t, len(elems))
	}
	return p.m.Aggregate(t, elems)
}

func (p *parser) numberConst(t *Type) *Const {
	literal := p.take(tokNumber, "a number")
	switch {
	case t.IsInt():
		if v, err := strconv.ParseInt(literal.text, 10, 64); err == nil {
			return p.m.Int(t, v)
		}
		if v, ok := new(big.Int).SetString(literal.text, 10); ok {
			return p.m.FromBig(t, v)
		}
	case t.IsFloat() && t.Bits > 64:
		if v, ok := parseWideFloat(t, literal.text); ok {
			return p.m.FromBig(t, v)
		}
	case t.IsFloat():
		if bits, ok := ParseFloat(t, literal.text); ok {
			return p.m.FromBits(t, bits)
		}
	}
	if allDigits(strings.TrimPrefix(literal.text, "-")) {
		p.failAt(literal.pos, "integer constant must have integer type")
	}
	p.failAt(literal.pos, "floating point constant invalid for type")
	return nil
}

func (p *parser) wordConst(t *Type) Value {
	if opcodes()[p.tok.text] != OpInvalid {
		return p.constExpr()
	}
	word := p.next()
	switch word.text {
	case "true":
		return p.m.Int(I1, 1)
	case "false":
		return p.m.Int(I1, 0)
	case "undef":
		return p.m.Undef(t)
	case "poison":
		return p.m.Poison(t)
	case "zeroinitializer":
		return p.m.Zero(t)
	case "none":
		return p.m.Zero(Token)
	case "null":
		if !t.IsPointer() {
			p.failAt(word.pos, "null must be a pointer type")
		}
		return p.m.Zero(t)
	case "c":
		text := p.stringLiteral()
		c, _ := p.m.internConst(constKey{kind: ConstBytes, ty: p.m.ArrayType(len(text), I8), text: text})
		c.Bytes = text
		return c
	case "splat":
		p.expect("(")
		elem := p.constant(p.typ())
		p.expect(")")
		if !t.IsVector() || t.Elem != elem.Type() {
			p.failAt(word.pos, "a splat of '%s' cannot have type '%s'", elem.Type(), t)
		}
		return p.m.Splat(t, elem)
	case "blockaddress":
		return p.blockAddress(t)
	case "dso_local_equivalent", "no_cfi":
		return p.symbol(p.take(tokGlobal, "global value name"), t)
	}
	if t.IsInt() && (strings.HasPrefix(word.text, "u0x") || strings.HasPrefix(word.text, "s0x")) {
		if v, ok := new(big.Int).SetString(word.text[3:], 16); ok {
			if word.text[0] == 's' && v.Sign() > 0 { // the highest set bit is the sign
				v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(v.BitLen())))
			}
			return p.m.FromBig(t, v)
		}
	}
	p.failAt(word.pos, "expected value token")
	return nil
}

func (p *parser) blockAddress(t *Type) *Const {
	p.expect("(")
	f, ok := p.symbol(p.take(tokGlobal, "function name in blockaddress"), t).(*Function)
	p.expect(",")
	label := p.take(tokLocal, "basic block name in blockaddress")
	p.expect(")")
	if !ok {
		p.failAt(label.pos, "expected function name in blockaddress")
	}
	c, _ := p.m.internConst(constKey{kind: ConstBlockAddress, ty: t, last: f, text: label.text})
	p.fixups = append(p.fixups, func() {
		v := f.Named(label.text)
		if label.numbered {
			v = f.Numbered(int(p.number(label, 31)))
		}
		if _, ok := v.(*Block); !ok {
			p.failAt(label.pos, "referenced value is not a basic block")
		}
		c.Elems = []Value{f, v}
	})
	return c
}

// constExpr reads an expression with the instruction parsers: but for the parentheses, the syntax is the same.
func (p *parser) constExpr() Value {
	word := p.next()
	in := &Instr{Op: opcodes()[word.text]}
	in.Flags = p.flags()
	if p.accept("inrange") {
		p.parenthesized()
	}
	p.expect("(")
	outer := p.constOnly
	p.constOnly = true
	switch {
	case in.Op == OpAdd || in.Op == OpSub || in.Op == OpXor:
		in.Ty = p.arg(in, isInt)
		p.expect(",")
		p.arg(in, is(in.Ty))
	case in.Op == OpTrunc, in.Op >= OpPtrToInt && in.Op <= OpAddrSpaceCast, in.Op == OpGetElementPtr,
		in.Op >= OpExtractElement && in.Op <= OpShuffleVector:
		p.operands(in)
	default:
		p.failAt(word.pos, "%s constexprs are no longer supported", in.Op)
	}
	p.constOnly = outer
	p.expect(")")
	if v := p.m.fold(in); v != nil {
		return v
	}
	return p.m.Expr(in)
}
