package ir

import "slices"

// Symbols visits the functions and variables that a value is, or that a constant is built from.
func Symbols(v Value, visit func(Value)) {
	switch v := v.(type) {
	case *Function, *Global:
		visit(v)
	case *Const:
		for _, elem := range v.Elems {
			Symbols(elem, visit)
		}
		for i := 0; v.Expr != nil && i < len(v.Expr.Args); i++ {
			Symbols(v.Expr.Args[i], visit)
		}
	}
}

// CallGraph tells which of a module's functions call which.
type CallGraph struct {
	module *Module
	// Callees lists the functions with a body that each one names in its calls, in order.
	Callees map[*Function][]*Function
	// Indirect marks those that call through a pointer, and Escapes those whose address is taken.
	Indirect, Escapes map[*Function]bool
}

// CallGraph scans the module.
func (m *Module) CallGraph() *CallGraph {
	g := &CallGraph{
		module:   m,
		Callees:  map[*Function][]*Function{},
		Indirect: map[*Function]bool{},
		Escapes:  map[*Function]bool{},
	}
	escape := func(v Value) {
		if f, ok := v.(*Function); ok {
			g.Escapes[f] = true
		}
	}
	for _, global := range m.Globals {
		Symbols(global.Init, escape)
	}
	for _, f := range m.Functions {
		for in := range f.All() {
			operands := in.Args
			if callee := in.CalledFunction(); callee != nil {
				operands = in.CallArgs()
				if !callee.IsDeclaration() {
					g.Callees[f] = append(g.Callees[f], callee)
				}
			} else if in.Call != nil {
				_, isAsm := in.Callee().(*InlineAsm)
				g.Indirect[f] = g.Indirect[f] || !isAsm
			}
			for _, v := range operands {
				if entryOf(v) == nil {
					Symbols(v, escape)
				}
			}
		}
	}
	return g
}

// BottomUp lists the functions so that each comes after those that it calls, but for recursion.
func (g *CallGraph) BottomUp() []*Function {
	var rest []*Function
	roots := make([]*Function, 0, len(g.module.Functions))
	for _, f := range g.module.Functions {
		if !f.IsLocal() || g.Escapes[f] {
			roots = append(roots, f)
		} else {
			rest = append(rest, f)
		}
	}
	if len(g.Callees) == 0 {
		return append(roots, rest...)
	}
	return postOrder(append(roots, rest...), func(f *Function) []*Function { return g.Callees[f] })
}

// Reachable lists the functions that a call of f may run, f among them.
func (g *CallGraph) Reachable(f *Function) []*Function {
	return postOrder([]*Function{f}, func(f *Function) []*Function {
		if !g.Indirect[f] {
			return g.Callees[f]
		}
		targets := slices.DeleteFunc(slices.Clone(g.module.Functions), func(t *Function) bool { return !g.Escapes[t] })
		return append(targets, g.Callees[f]...)
	})
}

// postOrder searches without recursion, as input decides the depth.
func postOrder(roots []*Function, next func(*Function) []*Function) (order []*Function) {
	type visit struct {
		f    *Function
		todo []*Function
	}
	seen, stack := map[*Function]bool{}, []visit{{todo: roots}}
	for len(stack) > 1 || len(stack[0].todo) > 0 {
		top := &stack[len(stack)-1]
		if len(top.todo) == 0 {
			order = append(order, top.f)
			stack = stack[:len(stack)-1]
			continue
		}
		f := top.todo[0]
		top.todo = top.todo[1:]
		if !seen[f] {
			seen[f] = true
			stack = append(stack, visit{f: f, todo: next(f)})
		}
	}
	return order
}
