package asm

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
)

func (m *Module) isPrinted(g *ir.Global) bool {
	return g.Init != nil && g.Ty.AddrSpace != addrspace.Local && g.Ty.AddrSpace != addrspace.Region &&
		g.Linkage != ir.AvailableExternally && !strings.HasPrefix(g.Name, "llvm.")
}

func (m *Module) canPrint(g *ir.Global) bool {
	return !m.isPrinted(g) || !g.Alias && !g.ThreadLocal && m.data(&printer{}, g.Init)
}

func (m *Module) variable(g *ir.Global) {
	if !m.isPrinted(g) {
		return
	}
	name, section := symbolName(&g.Symbol), "\t.data\n"
	if g.Section != "" {
		section = fmt.Sprintf("\t.section\t%q,\"aw\",@progbits\n", g.Section)
	} else if g.Constant {
		section = "\t.section\t.rodata,\"a\",@progbits\n"
	}
	m.putAll("\t.type\t", name, ",@object")
	m.comment("@" + ir.QuoteName(g.Name))
	align := max(g.Align, m.ir.Layout.Align(g.ValueType))
	m.put(section)
	m.bind(&g.Symbol)
	m.putAll("\t.p2align\t", itoa(bits.Len(uint(align))-1), ", 0x0\n", name, ":\n")
	m.data(&m.printer, g.Init)
	m.putAll("\t.size\t", name, ", ", itoa(m.ir.Layout.AllocSize(g.ValueType)), "\n\n")
}

// sharedVariable tells a linker that places local memory how much a variable needs.
func (m *Module) sharedVariable(g *ir.Global) {
	const usualAlign = 4
	if g.Ty.AddrSpace != addrspace.Local || !m.linked[g] {
		return
	}
	m.bind(&g.Symbol)
	m.putAll("\t.amdgpu_lds ", symbolName(&g.Symbol), ", ", itoa(m.ir.Layout.AllocSize(g.ValueType)), ", ",
		itoa(cmp.Or(g.Align, usualAlign)), "\n")
}

// data writes a constant with its padding, and reports whether it could.
func (m *Module) data(p *printer, v ir.Value) bool {
	layout, t := m.ir.Layout, v.Type()
	written := 0
	padTo := func(offset int) {
		if offset > written {
			p.putAll("\t.zero\t", itoa(offset-written), "\n")
		}
		written = offset
	}
	directive := map[int]string{1: "\t.byte\t", 2: "\t.short\t", 4: "\t.long\t", 8: "\t.quad\t"}[layout.StoreSize(t)]
	switch c, constant := v.(*ir.Const); {
	case !constant:
		p.putAll(directive, symbolName(symbolOf(v)), "\n")
		return true
	case c.IsZero() || c.IsUndef():
	case (c.Kind == ir.ConstInt || c.Kind == ir.ConstFloat) && directive != "":
		p.putAll(directive, hex(c.Bits), "\n")
		return true
	case t.Kind == ir.StructKind || t.Kind == ir.ArrayKind ||
		t.Kind == ir.VectorKind && layout.Bits(t.Elem) == 8*layout.AllocSize(t.Elem):
		for i := range max(t.Len, len(t.Fields)) {
			if t.Kind == ir.StructKind {
				padTo(layout.Offset(t, i))
			}
			element := m.ir.Elem(c, i)
			if element == nil || !m.data(p, element) {
				return false
			}
			written += layout.AllocSize(element.Type())
		}
	default:
		return false
	}
	padTo(layout.AllocSize(t))
	return true
}
