package ir

import (
	"slices"
)

// Metadata is an operand of a metadata node: *MDNode, MDString, MDWord, *MDValue, or nil for null.
type Metadata interface{ isMetadata() }

// MDNode is a tuple, !{...}, or a specialized node such as !DILocation(...).
type MDNode struct {
	ID       int    // the number in the source, or -1 for a node written in place
	Kind     string // "DILocation" and so on; empty for a tuple
	Distinct bool
	Ops      []Metadata
	Keys     []string // a specialized node's field names, parallel to Ops; "" for a positional field
}

// MDString is !"text", or a string field of a specialized node.
type MDString string

// MDWord is a number, keyword or set of flags in a specialized node, as written.
type MDWord string

// MDValue wraps a value as metadata.
type MDValue struct{ Value Value }

func (*MDNode) isMetadata()  {}
func (MDString) isMetadata() {}
func (MDWord) isMetadata()   {}
func (*MDValue) isMetadata() {}

// Field is the named field of a specialized node, or nil.
func (n *MDNode) Field(key string) Metadata {
	for i, k := range n.Keys {
		if k == key {
			return n.Ops[i]
		}
	}
	return nil
}

// Const is operand i if that is a constant, and otherwise nil. n may be nil.
func (n *MDNode) Const(i int) *Const {
	if n == nil || i >= len(n.Ops) {
		return nil
	}
	if v, ok := n.Ops[i].(*MDValue); ok {
		c, _ := v.Value.(*Const)
		return c
	}
	return nil
}

// MetadataValue wraps metadata as a call's argument.
type MetadataValue struct {
	Metadata Metadata
	entry    entry
}

// Type is MetadataType.
func (*MetadataValue) Type() *Type { return MetadataType }

// NamedMetadata is !name = !{...}.
type NamedMetadata struct {
	Name  string
	Nodes []*MDNode
}

// Attachment is one ", !kind !node" on an instruction or symbol.
type Attachment struct {
	Kind string
	Node *MDNode
}

// Attachments lists attached metadata in source order.
type Attachments []Attachment

// Get is the node of the given kind ("range", "dbg"), or nil.
func (as Attachments) Get(kind string) *MDNode {
	for _, a := range as {
		if a.Kind == kind {
			return a.Node
		}
	}
	return nil
}

// SharedWith gives the attachments that others has too.
func (as Attachments) SharedWith(others Attachments) Attachments {
	return slices.DeleteFunc(slices.Clone(as), func(a Attachment) bool {
		other := others.Get(a.Kind)
		// Two marks without operands mean the same.
		return other != a.Node && (other == nil || len(other.Ops)+len(a.Node.Ops) > 0)
	})
}

// DebugRecord is a #dbg_value(...) line or one of its kin.
type DebugRecord struct {
	Kind string // "dbg_value", "dbg_declare", "dbg_assign" or "dbg_label"
	Args []Metadata
}

// Text is operand i if that is a string, and otherwise empty. n may be nil.
func (n *MDNode) Text(i int) string {
	if n == nil || i >= len(n.Ops) {
		return ""
	}
	text, _ := n.Ops[i].(MDString)
	return string(text)
}

// Named gives the nodes of !name, or nil.
func (m *Module) Named(name string) []*MDNode {
	for _, named := range m.NamedMetadata {
		if named.Name == name {
			return named.Nodes
		}
	}
	return nil
}

// ModuleFlag is the constant that !llvm.module.flags gives for key, or nil.
func (m *Module) ModuleFlag(key string) *Const {
	for _, n := range m.Named("llvm.module.flags") {
		if n.Text(1) == key {
			return n.Const(2)
		}
	}
	return nil
}
