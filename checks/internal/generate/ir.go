package generate

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/generate/irnames"
	"github.com/litrun/litrun/internal/listing"
)

// irGenerator checks LLVM IR.
type irGenerator struct {
	*updater
	variables   map[string]map[string]string // by prefix, those of the numbered globals that its checks have defined
	started     bool                         // the first function has been reached
	afterGlobal bool                         // the line before was an old check of a global
	// wholeStrings is set if the old checks go on past a semicolon in a string. LLVM's scripts end the check there.
	wholeStrings bool
}

// The parts of a function's head. Each is empty unless it is checked.
const (
	headAttributes = iota // the comment that spells them out
	headResult            // from "define" up to the name
	headName
	headSignature
)

var anyResult = "define " + checkline.Regex("[^@]+")

func newIRGenerator(u *updater) *irGenerator {
	g := &irGenerator{updater: u, variables: map[string]map[string]string{}}
	g.wholeStrings = slices.ContainsFunc(u.lines, func(l line) bool {
		before, _, found := strings.Cut(l.pattern, ";")
		return found && u.isCheck(l) && strings.Count(before, `"`)%2 == 1 && l.suffix == "-NEXT"
	})
	return g
}

var irPatterns = sync.OnceValue(func() (p struct{ trailingAttrs, attachments *regexp.Regexp }) {
	p.trailingAttrs = regexp.MustCompile(`( #[0-9]+)+$`)
	p.attachments = regexp.MustCompile(`(![\w.]+ ![0-9]+ )+`)
	return p
})

func (g *irGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	lines := listing.Lines(r.Output)
	previous := 0 // the line of the last definition
	for i := 0; i < len(lines); i++ {
		name, length := definedFunction(lines[i]), 0
		if name != "" {
			length = slices.Index(lines[i:], "}")
		}
		if length < 1 {
			continue
		}
		f := &function{name: g.options.replaceValues(name), head: g.head(lines[max(i-1, 0)], lines[i])}
		// A label of the name alone would stop at a call in the function before.
		calls := func(text string) bool { return strings.Contains(text, "@"+name+"(") }
		if f.head[headResult] == "" && !g.options.signature && !g.options.sparse() &&
			slices.ContainsFunc(lines[previous:i], calls) {
			f.head[headResult] = anyResult
		}
		previous = i
		for _, text := range g.options.filter(lines[i+1 : i+length]) {
			f.body = append(f.body, g.scrub(text))
		}
		f.loose = func() ([]string, *function) {
			return append(irnames.WithoutArgumentNames(f.head[headSignature], f.body), f.head[:headSignature]...), f
		}
		all = append(all, f)
		i += length
	}
	// A module may have lost all its functions, or be about globals alone.
	if all == nil && (!g.generated || !strings.Contains(r.Output, "; ModuleID = ")) {
		return nil, nil
	}
	return append(all, globalGroups(lines)...), nil
}

func (g *irGenerator) scrub(text string) string {
	code := strings.TrimLeft(text, " ")
	text = strings.TrimRight(text[:len(text)-len(code)]+checkline.Squeeze(g.withoutComment(code)), " ")
	if g.options.scrubAttrs {
		text = irPatterns().trailingAttrs.ReplaceAllString(text, "")
	}
	return g.options.replaceValues(text)
}

func (g *irGenerator) withoutComment(text string) string {
	quoted := false
	for i, c := range []byte(text) {
		if c == '"' {
			quoted = !quoted
		}
		if c == ';' && (!quoted || !g.wholeStrings) {
			return strings.TrimRight(text[:i], " ")
		}
	}
	return text
}

func (g *irGenerator) head(before, define string) []string {
	o, head := g.options, make([]string, headSignature+1)
	if attrs, ok := strings.CutPrefix(before, "; "+attributesCheck); ok && o.checkAttrs {
		head[headAttributes] = attrs
	}
	at := strings.IndexByte(define, '@')
	paren := at + len(definedFunction(define))
	paren += max(0, strings.IndexByte(define[paren:], '('))
	head[headName], head[headSignature] = o.replaceValues(define[at:paren]), "("
	if o.version > 1 {
		head[headResult] = define[:at]
	}
	if o.version > 1 || o.signature {
		head[headSignature] = define[paren:]
	}
	return head
}

func (g *irGenerator) write(context.Context) error {
	if g.options.generatedFuncs {
		g.copyWithoutChecks()
		g.writeVariables()
		g.writeAtEnd(g)
	} else {
		g.writeIRFile(g)
		g.writeVariables()
	}
	g.writeGlobals(attributesGroup, metadataGroup)
	return nil
}

// writeVariables writes the checks of global variables, if it has not yet.
func (g *irGenerator) writeVariables() {
	if !g.started {
		g.started = true
		g.writeGlobals(variablesGroup)
	}
}

func (g *irGenerator) outside(l line) {
	if isDefine(l.text) {
		g.writeVariables()
	}
	names := strings.Contains(l.pattern, "@") || strings.Contains(l.pattern, "[[")
	g.afterGlobal = g.owns(l) && (names || l.suffix == "-SAME" && g.afterGlobal)
	switch {
	case g.afterGlobal, g.owns(l) && !l.authored && l.suffix == "" && l.group == "" && g.options.globals == "all":
		g.copy(l)
	case !l.is(g.fence()):
		g.copyOutside(l)
	}
}

func (g *irGenerator) inside(l line) {
	// Instructions are indented by two, and the records that belong to them by four.
	if !g.owns(l) {
		l = indented(l)
	}
	if strings.HasPrefix(l.text, "  #dbg_") {
		l.text = "  " + l.text
	}
	g.copyInside(l, ";")
}

func (g *irGenerator) writeBlock(b block) {
	check := g.comment + " " + b.prefix
	if attrs := b.head[headAttributes]; attrs != "" {
		g.emit(check + ": " + attributesCheck + attrs)
	}
	result := b.head[headResult]
	if result == "" && b.options.signature {
		result = anyResult
	}
	label := checkline.Quote(result + b.head[headName])
	patterns := g.generalize(b)
	switch signature := patterns[0]; {
	case !strings.Contains(signature, "[["):
		g.emit(check + "-LABEL: " + label + signature)
	case g.options.version < 3:
		g.emit(check+"-LABEL: "+label, check+"-SAME: "+signature)
	default:
		g.emit(check+"-LABEL: "+label+"(", check+"-SAME: "+signature[1:])
	}
	gap := false
	for _, text := range patterns[1:] {
		switch {
		case text == "":
		case gap:
			g.emit(check + ":       " + text)
		case g.options.sparse():
			g.emit(check + ":  " + text)
		default:
			g.emit(check + "-NEXT:  " + text)
		}
		gap = text == ""
	}
	g.emit(g.comment)
}

// generalize returns the patterns for a function's signature and body.
func (g *irGenerator) generalize(b block) []string {
	lines := append([]string{b.head[headSignature]}, b.body...)
	if g.options.version >= 5 && g.options.globals == "none" {
		lines[0] = irPatterns().attachments.ReplaceAllLiteralString(lines[0], checkline.Any)
	}
	if b.options.preserve {
		for i, text := range lines {
			lines[i] = checkline.Quote(text)
		}
		return lines
	}
	namer := irnames.Namer{Globals: globalScope{g, b}, Labels: g.options.version >= 5, Prefix: g.options.namePrefix}
	if !b.options.resetNames {
		for _, l := range g.oldChecks(b.prefix, b.name) {
			if l.suffix == "" || l.suffix == "-NEXT" {
				namer.Old = append(namer.Old, l.pattern)
			}
		}
	}
	return namer.Function(lines)
}
