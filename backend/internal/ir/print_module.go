package ir

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

func (p *Printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *Printer) words(parts ...string) {
	for _, s := range parts {
		if len(s) == 1 { // too short to pay for a call that copies
			p.out = append(p.out, s[0])
		} else {
			p.out = append(p.out, s...)
		}
	}
}

func (p *Printer) typ(before string, t *Type) { p.out = t.append(append(p.out, before...)) }

// section puts an empty line before a list of n things, if there are any.
func (p *Printer) section(n int) {
	if n > 0 {
		p.words("\n")
	}
}

// AppendModule spells the whole module, which was read from the file called name.
func (p *Printer) AppendModule(out []byte, name string) []byte {
	m := p.module
	p.numberModule()
	p.out = out
	source := m.SourceFile
	if source == "" {
		source = name
	}
	p.words("; ModuleID = '", name, "'\nsource_filename = ", Quote(source), "\n")
	if m.Layout.Text != "" {
		p.words("target datalayout = ", Quote(m.Layout.Text), "\n")
	}
	if m.Triple != "" {
		p.words("target triple = ", strconv.Quote(m.Triple), "\n")
	}
	p.section(len(m.Asm))
	for _, line := range m.Asm {
		p.words("module asm ", Quote(line), "\n")
	}
	p.section(len(m.structs))
	for _, name := range slices.Sorted(maps.Keys(m.structs)) {
		t := m.structs[name]
		body := "opaque"
		if !t.Opaque {
			body = (&Type{Kind: StructKind, Fields: t.Fields, Packed: t.Packed}).String()
		}
		p.words(t.String(), " = type ", body, "\n")
	}
	p.section(len(m.Globals))
	for _, g := range m.Globals {
		p.global(g)
	}
	for _, f := range m.Functions {
		p.words("\n")
		p.function(f)
	}
	p.section(len(p.groups))
	for i, group := range p.groups {
		p.words("attributes #", strconv.Itoa(i), " = {", group, " }\n")
	}
	p.allMetadata()
	out, p.out = p.out, nil
	return out
}

// Function spells one function.
func (p *Printer) Function(f *Function) string {
	p.out = p.out[:0]
	p.function(f)
	return string(p.out)
}

// Instr gives the text of one instruction.
func (p *Printer) Instr(in *Instr) string {
	p.out = p.out[:0]
	p.instr(in)
	return strings.TrimSpace(string(p.out))
}

func (p *Printer) linkage(s *Symbol) {
	if s.Linkage != External {
		p.words(linkageNames[s.Linkage], " ")
	}
	if s.DSOLocal && !s.IsLocal() && s.Visibility == DefaultVisibility {
		p.words("dso_local ")
	}
	p.words([...]string{Hidden: "hidden ", Protected: "protected "}[s.Visibility])
}

func (p *Printer) when(condition bool, text string) {
	if condition {
		p.out = append(p.out, text...)
	}
}

func (p *Printer) global(g *Global) {
	p.words(g.String(), " = ")
	p.when(g.Init == nil && g.Linkage == External, "external ")
	p.linkage(&g.Symbol)
	p.when(g.ThreadLocal, "thread_local ")
	p.when(g.UnnamedAddr, "unnamed_addr ")
	if g.Alias {
		p.typ("alias ", g.ValueType)
		p.typed(", ", g.Init)
		p.words("\n")
		return
	}
	if g.Ty.AddrSpace != 0 {
		p.printf("addrspace(%d) ", g.Ty.AddrSpace)
	}
	p.when(g.ExternallyInitialized, "externally_initialized ")
	p.when(g.Constant, "constant ")
	p.when(!g.Constant, "global ")
	p.words(g.ValueType.String())
	if g.Init != nil {
		p.value(" ", g.Init)
	}
	p.placement(", ", &g.Symbol)
	p.attachments(", ", g.Metadata)
	p.words("\n")
}

func (p *Printer) placement(separator string, s *Symbol) {
	if s.Section != "" {
		p.words(separator, "section ", Quote(s.Section))
	}
	if s.Align != 0 {
		p.printf("%salign %d", separator, s.Align)
	}
}

func (p *Printer) function(f *Function) {
	p.when(f.IsDeclaration(), "declare ")
	p.when(!f.IsDeclaration(), "define ")
	p.linkage(&f.Symbol)
	p.result(f.CallConv, f.ResultAttrs, f.Sig.Elem)
	p.value("", f)
	p.words("(")
	for i, t := range f.Sig.Fields {
		p.when(i > 0, ", ")
		p.typ("", t)
		if i < len(f.Params) {
			p.words(attrsText(f.Params[i].Attrs))
			if !f.IsDeclaration() {
				p.words(" %", f.Params[i].Ident())
			}
		}
	}
	p.when(f.Sig.VarArg && len(f.Sig.Fields) > 0, ", ")
	p.when(f.Sig.VarArg, "...")
	p.words(")")
	p.when(f.UnnamedAddr, " unnamed_addr")
	p.group(f.Attrs)
	p.placement(" ", &f.Symbol)
	if f.IsDeclaration() {
		p.words("\n")
		return
	}
	p.attachments(" ", f.Metadata)
	p.words(" {\n")
	for i, b := range f.Blocks {
		p.when(i > 0, "\n")
		if i > 0 || b.Name != "" {
			p.words(b.Ident(), ":\n")
		}
		for _, in := range b.Instrs {
			p.instr(in)
		}
	}
	p.words("}\n")
}

var callConvNames = sync.OnceValue(func() map[CallConv]string {
	names := map[CallConv]string{}
	for name, cc := range callConvs {
		names[cc] = name
	}
	return names
})

func (p *Printer) result(cc CallConv, attrs Attrs, t *Type) {
	if cc != CallC {
		if name, ok := callConvNames()[cc]; ok {
			p.words(name, " ")
		} else {
			p.printf("cc%d ", uint16(cc))
		}
	}
	if len(attrs) > 0 {
		p.words(attrsText(attrs)[1:], " ")
	}
	p.typ("", t)
	p.words(" ")
}

func (p *Printer) group(attrs Attrs) {
	if len(attrs) == 0 {
		return
	}
	if !attrs.Shares(p.lastGroup.attrs) && !slices.Equal(attrs, p.lastGroup.attrs) {
		text := attrsText(attrs)
		if a, ok := attrs.Get("alignstack"); ok { // a group spells it otherwise than a function does
			text = strings.Replace(text, attrsText(Attrs{a}), fmt.Sprint(" alignstack=", attrs.Int("alignstack")), 1)
		}
		i := slices.Index(p.groups, text)
		if i < 0 {
			i, p.groups = len(p.groups), append(p.groups, text)
		}
		p.lastGroup.attrs, p.lastGroup.number = attrs, i
	}
	p.words(" #", strconv.Itoa(p.lastGroup.number))
}

// attrsText spells attributes, each behind a space.
func attrsText(attrs Attrs) string {
	var b strings.Builder
	for _, a := range attrs {
		switch form := attrFormOf(a.Name); {
		case form == 0 && a.Value == "":
			b.WriteString(" " + Quote(a.Name))
		case form == 0:
			b.WriteString(" " + Quote(a.Name) + "=" + Quote(a.Value))
		case a.Name == "align":
			fmt.Fprintf(&b, " align %d", a.Int)
		case form == attrInt:
			fmt.Fprintf(&b, " %s(%d)", a.Name, a.Int)
		case form == attrType:
			fmt.Fprintf(&b, " %s(%s)", a.Name, a.Type)
		case form == attrRange:
			fmt.Fprintf(&b, " range(%s %s, %s)", a.Type, a.Lo, a.Hi)
		case a.Value != "":
			fmt.Fprintf(&b, " %s(%s)", a.Name, a.Value)
		default:
			b.WriteString(" " + a.Name)
		}
	}
	return b.String()
}
