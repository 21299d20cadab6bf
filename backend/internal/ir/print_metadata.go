package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// Printer spells a module. It numbers metadata and attribute groups afresh, in the order of their first use.
type Printer struct {
	module *Module
	out    strings.Builder
	nodes  []*MDNode
	slots  map[*MDNode]int
	groups []string
}

// NewPrinter prepares to print m, or parts of it.
func NewPrinter(m *Module) *Printer { return &Printer{module: m} }

// Node spells a reference to a node. One that the module does not use gets the next number; Module lists it too.
func (p *Printer) Node(n *MDNode) string {
	if n.Kind == "DIExpression" || n.Kind == "DIArgList" {
		return p.nodeBody(n)
	}
	p.numberModule()
	p.number(n)
	return "!" + strconv.Itoa(p.slots[n])
}

func (p *Printer) numberModule() {
	if p.slots != nil {
		return
	}
	p.slots = map[*MDNode]int{}
	attached := func(as Attachments) {
		for _, a := range as {
			p.number(a.Node)
		}
	}
	for _, g := range p.module.Globals {
		attached(g.Metadata)
	}
	for _, named := range p.module.NamedMetadata {
		for _, n := range named.Nodes {
			p.number(n)
		}
	}
	for _, f := range p.module.Functions {
		attached(f.Metadata)
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				for _, arg := range in.Args {
					if v, ok := arg.(*MetadataValue); ok {
						p.number(v.Metadata)
					}
				}
				attached(in.Metadata)
			}
		}
	}
}

// number gives slots to a node and to those below it, parents first.
func (p *Printer) number(root Metadata) {
	for todo := []Metadata{root}; len(todo) > 0; {
		n, ok := todo[len(todo)-1].(*MDNode)
		todo = todo[:len(todo)-1]
		if _, seen := p.slots[n]; !ok || seen || n.Kind == "DIExpression" || n.Kind == "DIArgList" {
			continue
		}
		p.slots[n], p.nodes = len(p.nodes), append(p.nodes, n)
		for i := len(n.Ops) - 1; i >= 0; i-- {
			todo = append(todo, n.Ops[i])
		}
	}
}

func (p *Printer) nodeBody(n *MDNode) string {
	parts := make([]string, len(n.Ops))
	for i, md := range n.Ops {
		parts[i] = p.metadata(md)
		if _, isString := md.(MDString); isString && n.Kind != "" {
			parts[i] = parts[i][1:]
		}
		if i < len(n.Keys) && n.Keys[i] != "" {
			parts[i] = n.Keys[i] + ": " + parts[i]
		}
	}
	text := "!{" + strings.Join(parts, ", ") + "}"
	if n.Kind != "" {
		text = "!" + n.Kind + "(" + strings.Join(parts, ", ") + ")"
	}
	if n.Distinct {
		return "distinct " + text
	}
	return text
}

func (p *Printer) metadata(md Metadata) string {
	switch md := md.(type) {
	case *MDNode:
		return p.Node(md)
	case MDString:
		return "!" + Quote(string(md))
	case MDWord:
		return string(md)
	case *MDValue:
		return fmt.Sprint(md.Value.Type(), " ", md.Value)
	}
	return "null"
}

func (p *Printer) attachments(separator string, as Attachments) {
	for _, a := range as {
		p.printf("%s!%s %s", separator, a.Kind, p.Node(a.Node))
	}
}

func (p *Printer) allMetadata() {
	p.section(len(p.module.NamedMetadata))
	for _, named := range p.module.NamedMetadata {
		refs := make([]string, len(named.Nodes))
		for i, n := range named.Nodes {
			refs[i] = p.Node(n)
		}
		p.printf("!%s = !{%s}\n", named.Name, strings.Join(refs, ", "))
	}
	p.section(len(p.nodes))
	for i := 0; i < len(p.nodes); i++ {
		p.printf("!%d = %s\n", i, p.nodeBody(p.nodes[i]))
	}
}
