package ir

func (p *parser) metadataDefinition() {
	name := p.next()
	p.expect("=")
	if !name.numbered {
		named := NamedMetadata{Name: name.text}
		p.expect("!")
		p.expect("{")
		p.list("}", func() { named.Nodes = append(named.Nodes, p.node()) })
		p.m.NamedMetadata = append(p.m.NamedMetadata, named)
		return
	}
	n := p.numberedNode(name)
	if _, pending := p.pendingNodes[n.ID]; !pending {
		p.failAt(name.pos, "metadata id '!%d' is already used", n.ID)
	}
	delete(p.pendingNodes, n.ID)
	p.nodeBody(n)
}

func (p *parser) numberedNode(name token) *MDNode {
	id := int(p.number(name, 31))
	n := p.m.Metadata[id]
	if n == nil {
		n = &MDNode{ID: id}
		p.pendingNodes[id] = name.pos
		if !p.closed {
			p.m.Metadata[id] = n
		}
	}
	return n
}

func (p *parser) attachment() Attachment {
	return Attachment{p.take(tokMetadata, "metadata kind").text, p.node()}
}

func (p *parser) node() *MDNode {
	if p.tok.kind == tokMetadata && p.tok.numbered {
		return p.numberedNode(p.next())
	}
	n := &MDNode{ID: -1}
	p.nodeBody(n)
	return n
}

func (p *parser) nodeBody(n *MDNode) {
	n.Distinct = p.accept("distinct")
	if p.tok.kind != tokMetadata || p.tok.numbered {
		p.expect("!")
		p.tuple(n)
		return
	}
	p.enter()
	defer p.leave()
	n.Kind = p.next().text
	p.expect("(")
	p.list(")", func() {
		key := ""
		if p.tok.kind == tokLabel {
			key = p.next().text
		}
		n.Keys, n.Ops = append(n.Keys, key), append(n.Ops, p.field(n.Kind, key))
	})
}

func (p *parser) tuple(n *MDNode) {
	p.enter()
	defer p.leave()
	p.expect("{")
	p.list("}", func() { n.Ops = append(n.Ops, p.metadata()) })
}

func (p *parser) field(kind, key string) Metadata {
	switch {
	case p.tok.kind == tokString:
		return MDString(p.next().text)
	case p.at("{"):
		n := &MDNode{ID: -1}
		p.tuple(n)
		return n
	case p.tok.kind != tokWord && p.tok.kind != tokNumber, p.at("null"), p.at("distinct"), kind == "DIArgList",
		key == "extraData", key == "value" && kind == "DITemplateValueParameter":
		return p.metadata()
	}
	word := p.next().text
	for p.accept("|") {
		word += " | " + p.next().text
	}
	return MDWord(word)
}

func (p *parser) metadata() Metadata {
	switch {
	case p.accept("null"):
		return nil
	case p.tok.kind == tokMetadata || p.at("distinct"):
		return p.node()
	case p.accept("!"):
		if p.tok.kind == tokString {
			return MDString(p.next().text)
		}
		n := &MDNode{ID: -1}
		p.tuple(n)
		return n
	}
	t := p.memberType()
	return &MDValue{p.value(t)}
}
