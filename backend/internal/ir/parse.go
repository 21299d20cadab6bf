package ir

import (
	"slices"
	"strings"
)

// maxDepth bounds the nesting of types, constants and metadata, and so the parser's stack.
const maxDepth = 256

// Options adjusts Parse.
type Options struct {
	// Layout is the target's data layout. It replaces the file's, as in llc, and gives the default alignments.
	Layout *Layout
}

// Parse reads a module. An error is an *Error, with line and column.
func Parse(name string, src []byte) (*Module, error) { return Options{}.Parse(name, src) }

// Parse reads a module. An error is an *Error, with line and column.
func (o Options) Parse(name string, src []byte) (*Module, error) {
	return o.ParseText(name, string(src))
}

// ParseText is Parse for a string, which the module refers to.
func (o Options) ParseText(name, src string) (*Module, error) {
	// Most files define each variable before its uses, and need only one pass.
	if m, err := o.parse(name, src, false); err == nil {
		return m, nil
	}
	return o.parse(name, src, true)
}

func (o Options) parse(name, src string, lookAhead bool) (m *Module, err error) {
	defer catch(&err)
	p := newParser(newModule(), name, src)
	if p.fixedLayout = o.Layout != nil; p.fixedLayout {
		p.m.Layout = &Layout{layoutRules: o.Layout.layoutRules}
	} else {
		p.setLayout("", 0)
	}
	if lookAhead {
		p.declareAhead()
	}
	for p.next(); p.tok.kind != tokEOF; {
		p.topLevel()
	}
	p.finish()
	return p.m, nil
}

// ParseConstant reads a type and a constant, such as "ptr addrspace(1) poison", from the start of text. It returns
// the offset of the first token after them.
func (m *Module) ParseConstant(text string) (v Value, end int, err error) {
	defer catch(&err)
	p := newParser(m, "<constant>", text)
	p.closed = true
	p.next()
	v = p.constant(p.typ())
	p.finish()
	return v, p.tok.pos, nil
}

// ParseMetadata reads a metadata node, such as "!4" or "!DIExpression()", from the start of text. It returns the
// offset of the first token after it.
func (m *Module) ParseMetadata(text string) (n *MDNode, end int, err error) {
	defer catch(&err)
	p := newParser(m, "<metadata>", text)
	p.closed = true
	p.next()
	n = p.node()
	p.finish()
	return n, p.tok.pos, nil
}

type parser struct {
	lexer
	m           *Module
	depth       int
	elements    int // of the constant vectors so far
	fixedLayout bool
	closed      bool // the module is complete, so a reference cannot be to something later

	pendingSymbols map[string]int // used or announced but not yet defined, with the position of the first use
	pendingTypes   map[string]int
	pendingNodes   map[int]int
	groups         map[int]Attrs
	groupUses      []groupUse
	fixups         []func() // checks that need the whole module

	body
	*reading
	// recentAttrs are the last few sets, which the next is mostly one of.
	recentAttrs [8]Attrs
	attrSets    int
}

// reading holds a function's values and the lists that are being read. Each is emptied before its use.
type reading struct {
	locals       locals
	openBlocks   []*Block
	openInstrs   []*Instr
	openParams   []*Param
	openArgs     []Value
	openArgAttrs []Attrs
	openAttrs    Attrs
	openTypes    []*Type
}

type groupUse struct {
	attrs *Attrs
	group int
}

func newParser(m *Module, name, src string) *parser {
	return &parser{
		lexer: lexer{file: name, src: src, line: 1}, m: m, reading: &m.reading,
		pendingSymbols: map[string]int{}, pendingTypes: map[string]int{}, pendingNodes: map[int]int{},
		groups: map[int]Attrs{},
	}
}

func (p *parser) enter() {
	p.depth++
	if p.depth > maxDepth {
		p.pastLimit(p.tok.pos, "nesting deeper than %d levels", maxDepth)
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) setLayout(text string, pos int) {
	layout, err := ParseLayout(text)
	if err != nil {
		p.failAt(pos, "%v", err)
	}
	p.m.Layout = layout
}

// declareAhead creates each global variable before the real pass, so that a name which is used before its definition
// is known to be a variable or else a function, and needs no placeholder.
func (p *parser) declareAhead() {
	for off := 0; ; {
		n := strings.IndexAny(p.src[off:], `@;"`)
		if n < 0 {
			return
		}
		scan := lexer{file: p.file, src: p.src, off: off + n}
		if p.src[scan.off] == ';' {
			scan.skipSpace()
		} else {
			scan.next()
			if scan.tok.kind == tokGlobal {
				scan.skipSpace()
				if scan.peekByte() == '=' {
					p.announceVariable(scan.tok)
				}
			}
		}
		off = scan.off
	}
}

func (p *parser) topLevel() {
	switch {
	case p.tok.kind == tokGlobal:
		p.global()
	case p.tok.kind == tokLocal:
		p.typeDefinition()
	case p.tok.kind == tokMetadata:
		p.metadataDefinition()
	case p.at("define") || p.at("declare"):
		p.function()
	case p.accept("attributes"):
		id := int(p.number(p.take(tokHash, "attribute group id"), 31))
		p.expect("=")
		p.expect("{")
		p.groups[id] = append(p.groups[id], p.attrs(nil)...)
		p.expect("}")
	case p.accept("target"):
		p.target()
	case p.accept("source_filename"):
		p.expect("=")
		p.m.SourceFile = p.stringLiteral()
	case p.accept("module"):
		p.expect("asm")
		p.m.Asm = append(p.m.Asm, p.stringLiteral())
	case p.tok.kind == tokWord && p.tok.text[0] == '$':
		if p.next().text == "$" {
			p.stringLiteral()
		}
		p.expect("=")
		p.expect("comdat")
		p.take(tokWord, "comdat selection kind")
	default:
		p.fail("expected top-level entity")
	}
}

func (p *parser) target() {
	if p.accept("triple") {
		p.expect("=")
		p.m.Triple = p.stringLiteral()
		return
	}
	p.expect("datalayout")
	p.expect("=")
	if t := p.take(tokString, "string constant"); !p.fixedLayout {
		p.setLayout(t.text, t.pos)
	}
}

// firstPending finds the earliest unresolved reference.
func firstPending[K comparable](pending map[K]int) (key K, pos int, found bool) {
	for k, at := range pending {
		if !found || at < pos {
			key = k
			pos = at
			found = true
		}
	}
	return key, pos, found
}

func (p *parser) finish() {
	if name, pos, found := firstPending(p.pendingTypes); found {
		p.failAt(pos, "use of undefined type named '%s'", name)
	}
	if id, pos, found := firstPending(p.pendingNodes); found {
		p.failAt(pos, "use of undefined metadata '!%d'", id)
	}
	p.declareIntrinsics()
	if name, pos, found := firstPending(p.pendingSymbols); found {
		p.failAt(pos, "use of undefined value '@%s'", name)
	}
	for _, use := range p.groupUses {
		if group := p.groups[use.group]; len(*use.attrs) == 0 {
			*use.attrs = slices.Clip(group)
		} else {
			*use.attrs = slices.Concat(*use.attrs, group)
		}
	}
	for _, fixup := range p.fixups {
		fixup()
	}
}

// declareIntrinsics declares, in order of name, the intrinsics that the file calls without declaring.
func (p *parser) declareIntrinsics() {
	var names []string
	for name := range p.pendingSymbols {
		if f := p.m.Function(name); f != nil && f.Sig != nil && strings.HasPrefix(name, "llvm.") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		delete(p.pendingSymbols, name)
		f := p.m.Function(name)
		f.addParams()
		p.m.Functions = append(p.m.Functions, f)
	}
}

var (
	linkageNames = []string{
		"external", "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
		"common", "appending", "extern_weak",
	}
	visibilityNames = []string{"default", "hidden", "protected"}
)

// linkage reads the keywords that open a symbol's definition, and reports whether a linkage was among them.
func (p *parser) linkage(s *Symbol) bool {
	linkage := p.keyword(linkageNames)
	s.Linkage = Linkage(max(linkage, 0))
	s.DSOLocal = p.keyword([]string{"dso_preemptable", "dso_local"}) == 1
	s.Visibility = Visibility(max(p.keyword(visibilityNames), 0))
	p.keyword([]string{"dllimport", "dllexport"})
	s.DSOLocal = s.DSOLocal || s.IsLocal() || s.Visibility != DefaultVisibility && s.Linkage != ExternWeak
	return linkage >= 0
}

func (p *parser) unnamedAddr() bool {
	return p.keyword([]string{"unnamed_addr", "local_unnamed_addr"}) == 0
}

// define marks a symbol as defined with the given type, which earlier uses must have agreed with.
func (p *parser) define(name token, s *Symbol, t *Type) {
	use, pending := p.pendingSymbols[name.text]
	if !pending {
		p.failAt(name.pos, "redefinition of global '@%s'", name.text)
	}
	if s.Ty != nil && s.Ty != t {
		p.failAt(use, "'@%s' defined with type '%s' but expected '%s'", name.text, t, s.Ty)
	}
	delete(p.pendingSymbols, name.text)
	s.Ty = t
}

// symbol resolves @name where a value of type t is wanted.
func (p *parser) symbol(name token, t *Type) Value {
	if !t.IsPointer() {
		p.failAt(name.pos, "global variable reference must have pointer type")
	}
	v := p.m.symbols[name.text]
	switch s := v.(type) {
	case nil:
		if p.closed {
			p.failAt(name.pos, "use of undefined value '@%s'", name.text)
		}
		f := p.newFunction(name)
		f.Ty, v, p.pendingSymbols[name.text] = t, f, name.pos
	case *Global:
		if s.Ty == nil {
			s.Ty, p.pendingSymbols[name.text] = t, name.pos
		}
	}
	if v.Type() != t {
		p.failAt(name.pos, "'@%s' defined with type '%s' but expected '%s'", name.text, v.Type(), t)
	}
	return v
}

func (p *parser) newFunction(name token) *Function {
	f := &Function{Symbol: Symbol{Name: name.text, Unnamed: name.numbered}, Module: p.m}
	p.m.symbols[name.text] = f
	return f
}

func (p *parser) announceVariable(name token) {
	p.m.symbols[name.text] = &Global{Symbol: Symbol{Name: name.text, Unnamed: name.numbered}}
	p.pendingSymbols[name.text] = name.pos
}

func (p *parser) global() {
	line, name := p.lineNumber(), p.next()
	p.expect("=")
	if p.m.symbols[name.text] == nil {
		p.announceVariable(name)
	}
	g, ok := p.m.symbols[name.text].(*Global)
	if !ok {
		p.failAt(name.pos, "redefinition of global '@%s'", name.text)
	}
	g.Line = line
	declaration := p.linkage(&g.Symbol) && (g.Linkage == External || g.Linkage == ExternWeak)
	if g.ThreadLocal = p.accept("thread_local"); g.ThreadLocal && p.at("(") {
		p.parenthesized()
	}
	g.UnnamedAddr = p.unnamedAddr()
	if g.Alias = p.accept("alias") || p.accept("ifunc"); g.Alias {
		g.ValueType = p.typ()
		p.expect(",")
		g.Init = p.aliasee()
		p.define(name, &g.Symbol, g.Init.Type())
	} else {
		p.define(name, &g.Symbol, p.m.PointerType(p.addrSpace(0)))
		g.ExternallyInitialized = p.accept("externally_initialized")
		if g.Constant = p.accept("constant"); !g.Constant && !p.accept("global") {
			p.fail("expected 'global' or 'constant'")
		}
		g.ValueType = p.memberType()
		if !declaration {
			g.Init = p.constant(g.ValueType)
		}
	}
	for p.accept(",") {
		if p.tok.kind == tokMetadata {
			g.Metadata = append(g.Metadata, p.attachment())
		} else if !p.symbolProperty(&g.Symbol) {
			p.fail("unknown global variable property")
		}
	}
	g.Attrs = p.attrs(&g.Attrs)
	p.m.Globals = append(p.m.Globals, g)
}

// aliasee reads the target of an alias, where an expression stands without its type.
func (p *parser) aliasee() Value {
	pos := p.tok.pos
	var v Value
	if p.tok.kind == tokWord && opcodes()[p.tok.text] != OpInvalid {
		v = p.constExpr()
	} else {
		v = p.constant(p.typ())
	}
	if !v.Type().IsPointer() {
		p.failAt(pos, "an alias or ifunc must have pointer type")
	}
	return v
}

func (p *parser) symbolProperty(s *Symbol) bool {
	switch {
	case p.accept("section"):
		s.Section = p.stringLiteral()
	case p.accept("align"):
		s.Align = p.alignment()
	case p.accept("partition") || p.accept("code_model") || p.accept("gc"):
		p.stringLiteral()
	case p.accept("comdat"):
		if p.at("(") {
			p.parenthesized()
		}
	case p.accept("prefix") || p.accept("prologue") || p.accept("personality"):
		p.constant(p.typ())
	default:
		return p.keyword([]string{
			"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag",
		}) >= 0
	}
	return true
}

func (p *parser) alignment() int {
	pos := p.tok.pos
	n := p.unsigned(33)
	if n == 0 || n&(n-1) != 0 {
		p.failAt(pos, "alignment is not a power of two")
	}
	return n
}

func (p *parser) callConv() CallConv {
	if p.accept("cc") {
		return CallConv(p.unsigned(10))
	}
	if p.tok.kind != tokWord {
		return CallC
	}
	cc, ok := callConvs[p.tok.text]
	if digits, short := strings.CutPrefix(p.tok.text, "cc"); short && allDigits(digits) {
		cc, ok = CallConv(p.number(token{text: digits, pos: p.tok.pos}, 10)), true
	}
	if ok {
		p.next()
	}
	return cc
}

// attrs reads any number of attributes. Groups are allowed if there is a place to add theirs to at the end.
func (p *parser) attrs(groupsInto *Attrs) Attrs {
	p.openAttrs = p.openAttrs[:0]
	for {
		var a Attr
		switch {
		case p.tok.kind == tokString:
			a.Name = p.next().text
			if p.accept("=") {
				a.Value = p.stringLiteral()
			}
		case p.tok.kind == tokHash && p.tok.numbered && groupsInto != nil:
			p.groupUses = append(p.groupUses, groupUse{groupsInto, int(p.number(p.next(), 31))})
			continue
		case p.tok.kind == tokWord && attrFormOf(p.tok.text) != 0:
			a = p.keywordAttr()
		case len(p.openAttrs) == 0:
			return nil
		default:
			return p.share(p.openAttrs)
		}
		p.openAttrs = append(p.openAttrs, a)
	}
}

// share gives a lasting set with the same attributes.
func (p *parser) share(attrs Attrs) Attrs {
	for _, recent := range &p.recentAttrs {
		if slices.Equal(recent, attrs) {
			return recent
		}
	}
	attrs = slices.Clip(slices.Clone(attrs))
	p.recentAttrs[p.attrSets%len(p.recentAttrs)] = attrs
	p.attrSets++
	return attrs
}

func (p *parser) keywordAttr() Attr {
	a := Attr{Name: p.next().text}
	switch attrFormOf(a.Name) {
	case attrInt:
		parens := !p.accept("=") && p.accept("(")
		if strings.HasPrefix(a.Name, "align") {
			a.Int = uint64(p.alignment())
		} else {
			a.Int = p.number(p.take(tokNumber, "integer"), 64)
		}
		if parens {
			p.expect(")")
		}
	case attrType:
		p.expect("(")
		a.Type = p.typ()
		p.expect(")")
	case attrRange:
		p.expect("(")
		if a.Type = p.typ(); !a.Type.IsInt() {
			p.fail("the range must have integer type")
		}
		a.Lo = p.numberConst(a.Type)
		p.expect(",")
		a.Hi = p.numberConst(a.Type)
		p.expect(")")
	case attrText:
		if p.at("(") {
			a.Value = p.parenthesized()
		}
	}
	return a
}
