package alias

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

func node(n *ir.MDNode, i int) *ir.MDNode {
	if n == nil || i >= len(n.Ops) {
		return nil
	}
	operand, _ := n.Ops[i].(*ir.MDNode)
	return operand
}

// excludes reports whether, in some domain, a !noalias list names all the scopes that another access is in.
func excludes(noAlias, scopes *ir.MDNode) bool {
	if noAlias == nil || scopes == nil {
		return false
	}
	domainOf := func(scope ir.Metadata) *ir.MDNode {
		n, _ := scope.(*ir.MDNode)
		return node(n, 1)
	}
	return slices.ContainsFunc(scopes.Ops, func(scope ir.Metadata) bool {
		return !slices.ContainsFunc(scopes.Ops, func(other ir.Metadata) bool {
			return domainOf(other) == domainOf(scope) && !slices.Contains(noAlias.Ops, other)
		})
	})
}

// ancestry fills an empty list with the type of a !tbaa tag's access and those above it.
func ancestry(types []*ir.MDNode, tag *ir.MDNode) []*ir.MDNode {
	for t := node(tag, 1); t != nil && !slices.Contains(types, t); t = node(t, 1) {
		types = append(types, t)
	}
	return types
}

// typesOverlap reports whether the source language lets accesses with two !tbaa tags meet.
func typesOverlap(a, b *ir.MDNode) bool {
	if a == b {
		return true
	}
	var room [2][8]*ir.MDNode
	x, y := ancestry(room[0][:0], a), ancestry(room[1][:0], b)
	if len(x) == 0 || len(y) == 0 || x[len(x)-1] != y[len(y)-1] {
		return true
	}
	return slices.Contains(x, y[0]) || slices.Contains(y, x[0])
}
