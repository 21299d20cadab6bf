package ir

import (
	"slices"
	"strconv"
)

const (
	maxIntBits    = 1 << 23
	maxVectorLen  = 1 << 16
	maxArrayBits  = 48 // of the length, which keeps sizes from overflowing in practice
	addrSpaceBits = 24
)

func (p *parser) addrSpace(otherwise int) int {
	if !p.accept("addrspace") {
		return otherwise
	}
	p.expect("(")
	var n int
	if l := p.m.Layout; p.tok.kind == tokString {
		var known bool
		n, known = map[string]int{"A": l.AllocaAddrSpace, "G": l.GlobalAddrSpace, "P": l.ProgramAddrSpace}[p.tok.text]
		if !known {
			p.fail("invalid symbolic addrspace '%s'", p.tok.text)
		}
		p.next()
	} else {
		n = p.unsigned(addrSpaceBits)
	}
	p.expect(")")
	return n
}

func (p *parser) typ() *Type {
	p.enter()
	defer p.leave()
	t := p.baseType()
	for {
		switch {
		case p.at("*") || p.at("addrspace"): // a typed pointer of old is read as an opaque one
			t = p.m.PointerType(p.addrSpace(0))
			p.expect("*")
		case p.at("(") && t.Kind != FuncKind:
			p.next()
			var params []*Type
			varArg := false
			p.list(")", func() {
				if varArg = p.accept("..."); !varArg {
					params = append(params, p.paramType())
				}
			})
			t = p.m.FuncType(t, params, varArg)
		default:
			return t
		}
	}
}

func (p *parser) paramType() *Type {
	pos := p.tok.pos
	t := p.typ()
	if t == Void || t.Kind == FuncKind {
		p.failAt(pos, "invalid type '%s' for function argument", t)
	}
	return t
}

// memberType reads a type that memory can hold.
func (p *parser) memberType() *Type {
	pos := p.tok.pos
	t := p.typ()
	if !t.firstClass() {
		p.failAt(pos, "invalid element type '%s'", t)
	}
	return t
}

func (p *parser) baseType() *Type {
	switch {
	case p.tok.kind == tokWord:
		return p.wordType()
	case p.tok.kind == tokLocal:
		return p.namedType(p.next())
	case p.accept("["):
		pos := p.tok.pos
		n := p.number(p.take(tokNumber, "integer"), 64)
		if n>>maxArrayBits != 0 {
			p.pastLimit(pos, "an array of 2^%d elements or more", maxArrayBits)
		}
		p.expect("x")
		t := p.m.ArrayType(int(n), p.memberType())
		p.expect("]")
		return t
	case p.at("{"):
		return p.m.StructType(false, p.fields()...)
	case p.accept("<"):
		var t *Type
		if p.at("{") {
			t = p.m.StructType(true, p.fields()...)
		} else {
			t = p.vectorType()
		}
		p.expect(">")
		return t
	}
	p.fail("expected type")
	return nil
}

func (p *parser) wordType() *Type {
	word := p.next()
	switch word.text {
	case "i32":
		return I32
	case "i64":
		return I64
	case "float":
		return Float
	case "ptr":
		return p.m.PointerType(p.addrSpace(0))
	case "bfloat":
		p.m.bfloat = true
	case "target":
		name := "target(" + p.parenthesized() + ")"
		t, _ := p.m.internType(typeKey{kind: TargetKind, name: name})
		t.Name = name
		return t
	}
	if word.text[0] == 'i' && allDigits(word.text[1:]) {
		bits, err := strconv.Atoi(word.text[1:])
		if err != nil || bits == 0 || bits > maxIntBits {
			p.failAt(word.pos, "bitwidth for integer type out of range")
		}
		return p.m.IntType(bits)
	}
	kind := slices.Index(typeKeywords, word.text)
	if kind < 0 {
		p.failAt(word.pos, "expected type")
	}
	return keywordTypes[kind]
}

func (p *parser) vectorType() *Type {
	scalable := p.accept("vscale")
	if scalable {
		p.expect("x")
	}
	pos := p.tok.pos
	n := p.unsigned(32)
	if n == 0 {
		p.failAt(pos, "zero element vector is illegal")
	}
	if n > maxVectorLen {
		p.pastLimit(pos, "a vector of more than %d elements", maxVectorLen)
	}
	p.expect("x")
	pos = p.tok.pos
	elem := p.typ()
	if !elem.IsInt() && !elem.IsFloat() && !elem.IsPointer() {
		p.failAt(pos, "invalid vector element type")
	}
	return p.m.vectorType(n, elem, scalable)
}

func (p *parser) fields() []*Type {
	var fields []*Type
	p.expect("{")
	p.list("}", func() { fields = append(fields, p.memberType()) })
	return fields
}

func (p *parser) namedType(name token) *Type {
	t := p.m.structs[name.text]
	if t == nil {
		t = p.m.newType(StructKind)
		t.Name, t.Opaque = name.text, true
		p.pendingTypes[name.text] = name.pos
		if !p.closed {
			p.m.structs[name.text] = t
		}
	}
	return t
}

func (p *parser) typeDefinition() {
	name := p.next()
	p.expect("=")
	p.expect("type")
	_, used := p.pendingTypes[name.text]
	if !used && p.m.structs[name.text] != nil {
		p.failAt(name.pos, "redefinition of type named '%s'", name.text)
	}
	t := p.namedType(name)
	delete(p.pendingTypes, name.text)
	if p.accept("opaque") {
		return
	}
	body := p.memberType()
	switch {
	case contains(body, t, map[*Type]bool{}):
		p.failAt(name.pos, "identified structure type '%s' is recursive", name.text)
	case body.Kind == StructKind && body.Name == "":
		t.Fields = body.Fields
		t.Packed = body.Packed
		t.Opaque = false
	case used:
		p.failAt(name.pos, "forward references to non-struct type")
	default:
		p.m.structs[name.text] = body
	}
}

// contains reports whether a value of type outer holds one of type inner.
func contains(outer, inner *Type, seen map[*Type]bool) bool {
	if outer == inner {
		return true
	}
	if !outer.IsAggregate() || seen[outer] {
		return false
	}
	seen[outer] = true
	for _, field := range outer.Fields {
		if contains(field, inner, seen) {
			return true
		}
	}
	return outer.Elem != nil && contains(outer.Elem, inner, seen)
}
