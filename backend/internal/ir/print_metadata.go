package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Printer spells a module. It numbers metadata and attribute groups afresh, in the order of their first use.
type Printer struct {
	module *Module
	out    []byte
	// numbered says that the module's nodes have their slots. The maps are nil while there is no node.
	numbered bool
	nodes    []*MDNode
	slots    map[*MDNode]int
	groups   []string
	// Nodes with equal contents are one node, unless they are distinct.
	first      map[*MDNode]*MDNode
	byContents map[string]*MDNode
	// lastGroup is the set of attributes that was numbered last, which the next function mostly has too.
	lastGroup struct {
		attrs  Attrs
		number int
	}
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
	first := p.unique(n, 0)
	return "!" + strconv.Itoa(p.slots[first])
}

// UsedNode is Node where llc gives no number to a node that the module does not use, but an address.
func (p *Printer) UsedNode(n *MDNode) string {
	p.numberModule()
	first := p.unique(n, 0)
	if _, used := p.slots[first]; !used && n.Kind == "" {
		return fmt.Sprintf("<%#x>", n.ID+1)
	}
	return p.Node(n)
}

// unique gives the first node seen with the contents of n.
func (p *Printer) unique(n *MDNode, depth int) *MDNode {
	const maxDepth = 64
	if first, seen := p.first[n]; seen {
		return first
	}
	if p.first == nil {
		p.slots, p.first, p.byContents = map[*MDNode]int{}, map[*MDNode]*MDNode{}, map[string]*MDNode{}
	}
	p.first[n] = n
	if n.Distinct || n.Kind != "" || depth > maxDepth {
		return n
	}
	var contents strings.Builder
	for _, md := range n.Ops {
		if inner, ok := md.(*MDNode); ok {
			fmt.Fprintf(&contents, "%p,", p.unique(inner, depth+1))
		} else {
			contents.WriteString(p.metadata(md) + ",")
		}
	}
	if p.byContents[contents.String()] == nil {
		p.byContents[contents.String()] = n
	}
	p.first[n] = p.byContents[contents.String()]
	return p.first[n]
}

// kindOrder is the order in which the well-known attachments print; others follow.
var kindOrder = []string{
	"dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
}

// normalized sorts attachments, and turns a !tbaa type of the old kind into an access tag.
func (p *Printer) normalized(as Attachments) Attachments {
	if len(as) == 0 {
		return nil
	}
	as = slices.Clone(as)
	rank := func(a Attachment) uint { return uint(slices.Index(kindOrder, a.Kind)) }
	slices.SortStableFunc(as, func(a, b Attachment) int { return cmp.Compare(rank(a), rank(b)) })
	for i, a := range as {
		if a.Kind == "tbaa" && len(a.Node.Ops) == 2 {
			as[i].Node = &MDNode{ID: -1, Ops: []Metadata{a.Node, a.Node, &MDValue{p.module.Int(I64, 0)}}}
		}
	}
	return as
}

func (p *Printer) numberModule() {
	if p.numbered {
		return
	}
	p.numbered = true
	attached := func(as Attachments) {
		for _, a := range p.normalized(as) {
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
		if ok {
			n = p.unique(n, 0)
		}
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
	for _, a := range p.normalized(as) {
		p.words(separator, "!", a.Kind, " ", p.Node(a.Node))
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
