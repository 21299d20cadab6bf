// Package bitcode turns LLVM's bitcode into the text of the same module, after the manual "LLVM Bitcode File Format".
//
// It reads what releases from 15 to 21 write for a target without exceptions. Debug information is left out, and so are
// comdats and the attributes that only help an optimiser which this project lacks.
package bitcode

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const magic = "BC\xc0\xde"

// Is reports whether data is bitcode.
func Is(data string) bool { return strings.HasPrefix(data, magic) }

// The kinds of block.
const (
	blockInfo        = 0
	moduleBlock      = 8
	attributeLists   = 9
	attributeGroups  = 10
	constantsBlock   = 11
	functionBlock    = 12
	namesBlock       = 14
	metadataBlock    = 15
	attachmentsBlock = 16
	typesBlock       = 17
	bundleTagsBlock  = 21
	kindsBlock       = 22
	stringTable      = 23
	syncScopesBlock  = 26
)

// The records of a module.
const (
	moduleTriple     = 2
	moduleLayout     = 3
	moduleAssembly   = 4
	moduleSection    = 5
	moduleVariable   = 7
	moduleFunction   = 8
	moduleAlias      = 14
	moduleSourceFile = 16
)

// maxText bounds the text, in which a shared type or constant is spelled out at each use.
const maxText = 64 << 20

// Unsupported is the error for bitcode that is sound, but has a construct that is not read.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

type damage string

func (d damage) Error() string { return "the bitcode is damaged: " + string(d) }

func damaged(how string) { panic(damage(how)) }

func unsupported(format string, args ...any) { panic(Unsupported(fmt.Sprintf(format, args...))) }

type reader struct {
	out strings.Builder
	// spent counts the bytes of all text so far, also of that which is not in out yet.
	spent int
	// depth is how many constants are being spelled, one within the other.
	depth int
	// stackSpace is the address space of an alloca that names none.
	stackSpace uint64

	types  []*typ
	values []*value
	// lists holds the attributes of a function, its result and its parameters, by the number that a record has.
	lists    []map[uint64]string
	metadata []string
	// nodes is the text of the numbered metadata, and numNodes counts it.
	nodes    strings.Builder
	numNodes int

	sections, syncScopes, bundleTags []string
	kinds                            map[uint64]string
	// attached is the metadata of variables and declarations, by the number of their value.
	attached map[uint64]string
}

// Text gives the module in data as text.
func Text(data string) (text string, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error: // every number in the data is an index into some table
			err = damage("it refers to something that it lacks")
		default:
			err = cause.(error)
		}
	}()
	const fieldsPerByte = 16
	s := &stream{data: data, at: 8 * len(magic), shared: map[uint64][]abbreviation{}, budget: fieldsPerByte * len(data)}
	file := &block{}
	for s.at/8+8 < len(data) && s.bits(2) == enterBlock {
		file.blocks = append(file.blocks, s.block(0))
	}
	var symbols string
	for r := range file.within(stringTable) {
		symbols = r.blob
	}
	at := slices.IndexFunc(file.blocks, func(b *block) bool { return b.id == moduleBlock })
	if at < 0 {
		damaged("it holds no module")
	}
	r := &reader{kinds: map[uint64]string{}, attached: map[uint64]string{}}
	r.module(file.blocks[at], symbols)
	return r.out.String() + r.nodes.String(), nil
}

// spend counts text against the limit, and hands it on.
func (r *reader) spend(text string) string {
	r.spent += len(text)
	if r.spent > 4*maxText || r.out.Len() > maxText {
		unsupported("bitcode of more than %d MiB as text", maxText>>20)
	}
	return text
}

// line writes the words that are not empty.
func (r *reader) line(words ...string) { r.out.WriteString(r.spend(spaced(words...)) + "\n") }

func spaced(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func itoa(n uint64) string { return strconv.FormatUint(n, 10) }

func quoted(text string) string {
	out := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = fmt.Appendf(out, "\\%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out) + `"`
}

func (r *reader) module(m *block, symbols string) {
	r.readTypes(m)
	r.readAttributes(m)
	for name := range m.within(syncScopesBlock) {
		r.syncScopes = append(r.syncScopes, characters(name.ops))
	}
	for name := range m.within(bundleTagsBlock) {
		r.bundleTags = append(r.bundleTags, characters(name.ops))
	}
	for kind := range m.within(kindsBlock) {
		r.kinds[kind.ops[0]] = characters(kind.ops[1:])
	}
	var globals []record
	unnamed := uint64(0)
	for _, rec := range m.records {
		switch text := characters(rec.ops); rec.code {
		case moduleTriple:
			r.line("target triple =", quoted(text))
		case moduleLayout:
			r.line("target datalayout =", quoted(text))
			_, space, _ := strings.Cut("-"+text, "-A")
			space, _, _ = strings.Cut(space, "-")
			r.stackSpace, _ = strconv.ParseUint(space, 10, 24)
		case moduleSourceFile:
			r.line("source_filename =", quoted(text))
		case moduleAssembly:
			for line := range strings.Lines(text) {
				r.line("module asm", quoted(strings.TrimSuffix(line, "\n")))
			}
		case moduleSection:
			r.sections = append(r.sections, text)
		case moduleVariable, moduleFunction, moduleAlias:
			name := quoted(symbols[rec.next():][:rec.next()])
			if name == `""` {
				name, unnamed = itoa(unnamed), unnamed+1
			}
			r.values = append(r.values, &value{typ: pointer(spaceOf(rec)), text: "@" + name})
			globals = append(globals, rec)
		}
	}
	r.readConstants(m)
	r.readMetadata(m)
	bodies := slices.DeleteFunc(slices.Clone(m.blocks), func(b *block) bool { return b.id != functionBlock })
	for id, rec := range globals {
		switch rec.code {
		case moduleVariable:
			r.variable(uint64(id), rec)
		case moduleAlias:
			t, _, target := r.types[rec.next()], rec.next(), rec.next()
			r.line(r.values[id].text, "=", linkages[rec.next()], visibilities[rec.next()], "alias", t.text+",",
				r.typed(target))
		default:
			bodies = r.function(uint64(id), rec, bodies)
		}
	}
}

// spaceOf gives the address space of a variable, a function or an alias.
func spaceOf(rec record) uint64 {
	const functionSpace = 16
	switch {
	case rec.code == moduleVariable:
		return rec.ops[1] >> 2
	case rec.code == moduleAlias:
		return rec.ops[1]
	case len(rec.ops) > functionSpace:
		return rec.ops[functionSpace]
	}
	return 0
}

var (
	linkages = map[uint64]string{
		2: "appending", 3: "internal", 7: "extern_weak", 8: "common", 9: "private", 12: "available_externally",
		16: "weak", 17: "weak_odr", 18: "linkonce", 19: "linkonce_odr",
	}
	visibilities = [...]string{"", "hidden", "protected"}
	unnamedAddrs = [...]string{"", "unnamed_addr", "local_unnamed_addr"}
)

// alignment spells a field that is one more than the logarithm, or zero.
func alignment(lead string, field uint64) string {
	return when(field != 0, lead+"align "+itoa(1<<(field-1)))
}

func (r *reader) section(lead string, field uint64) string {
	if field == 0 {
		return ""
	}
	return lead + "section " + quoted(r.sections[field-1])
}

// fields gives at least n fields of a record.
func fields(rec record, n int) []uint64 { return slices.Concat(rec.ops, make([]uint64, n)) }

func (r *reader) variable(id uint64, rec record) {
	const (
		valueType, flags, initializer, linkage, align, section, visibility = 0, 1, 2, 3, 4, 5, 6
		threadLocal, unnamedAddr, external, local                          = 7, 8, 9, 13
	)
	f, content, kind := fields(rec, local), "", "global"
	if f[initializer] != 0 {
		content = r.operand(f[initializer] - 1)
	}
	if f[flags]&1 != 0 {
		kind = "constant"
	}
	r.line(r.values[id].text, "=", cmp.Or(linkages[f[linkage]], when(content == "", "external")),
		when(f[local] != 0, "dso_local"), visibilities[f[visibility]], when(f[threadLocal] != 0, "thread_local"),
		unnamedAddrs[f[unnamedAddr]], "addrspace("+itoa(spaceOf(rec))+")",
		when(f[external] != 0, "externally_initialized"), kind, r.types[f[valueType]].text, content,
		r.section(", ", f[section]), alignment(", ", f[align]), r.attached[id])
}

// function writes a declaration, or a definition from the first of the bodies. It gives those that remain.
func (r *reader) function(id uint64, rec record, bodies []*block) []*block {
	const (
		signature, convention, declared, linkage, attributes, align, section = 0, 1, 2, 3, 4, 5, 6
		visibility, unnamedAddr, local                                       = 7, 9, 15
	)
	f := fields(rec, local)
	sig, attrs := r.types[f[signature]], r.lists[f[attributes]]
	head := func(params []string) string {
		for i, t := range sig.fields {
			params[i] = spaced(t.text, attrs[uint64(i)+1], params[i])
		}
		if sig.variadic {
			params = append(params, "...")
		}
		return spaced(linkages[f[linkage]], when(f[local] != 0, "dso_local"), visibilities[f[visibility]],
			callingConvention(f[convention]), attrs[0], sig.elem.text,
			r.values[id].text+"("+strings.Join(params, ", ")+")", unnamedAddrs[f[unnamedAddr]],
			when(spaceOf(rec) != 0, "addrspace("+itoa(spaceOf(rec))+")"), attrs[functionIndex],
			r.section("", f[section]), alignment("", f[align]))
	}
	if f[declared] != 0 {
		r.line("declare", head(make([]string, len(sig.fields))))
		return bodies
	}
	r.body(bodies[0], sig, head)
	return bodies[1:]
}

func callingConvention(number uint64) string { return when(number != 0, "cc "+itoa(number)) }
