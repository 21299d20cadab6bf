package generate

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// irGenerator checks LLVM IR. A function's head is its attribute comment, its text from "define" through its name,
// and its signature, each only if it is checked.
type irGenerator struct {
	*updater
	globals     map[string]globalNames // by prefix
	started     bool                   // the first function has been reached
	afterGlobal bool                   // the line before was an old check of a global
}

var irPatterns = sync.OnceValue(func() (p struct{ trailingAttrs, attachments *regexp.Regexp }) {
	p.trailingAttrs = regexp.MustCompile(`( #[0-9]+)+$`)
	p.attachments = regexp.MustCompile(`(![\w.]+ ![0-9]+ )+`)
	return p
})

func (g *irGenerator) functions(r *Run) (all []*function, _ error) {
	lines := outputLines(r)
	for i := 0; i < len(lines); i++ {
		name, length := definedFunction(lines[i]), 0
		if name != "" {
			length = slices.Index(lines[i:], "}")
		}
		if length < 1 {
			continue
		}
		f := &function{name: name, head: g.head(lines[max(i-1, 0)], lines[i])}
		for _, text := range g.options.filter(lines[i+1 : i+length]) {
			code := strings.TrimLeft(text, " ")
			text = strings.TrimRight(text[:len(text)-len(code)]+squeeze(withoutComment(code)), " ")
			if g.options.scrubAttrs {
				text = irPatterns().trailingAttrs.ReplaceAllString(text, "")
			}
			f.body = append(f.body, text)
		}
		all, i = append(all, f), i+length
	}
	if all == nil {
		return nil, nil
	}
	return append(all, g.globalGroups(lines)...), nil
}

func withoutComment(text string) string {
	quoted := false
	for i, c := range []byte(text) {
		if quoted = quoted != (c == '"'); c == ';' && !quoted {
			return text[:i]
		}
	}
	return text
}

func (g *irGenerator) head(before, define string) []string {
	o := g.options
	attrs, hasAttrs := strings.CutPrefix(before, "; Function Attrs:")
	if !hasAttrs || !o.checkAttrs {
		attrs = ""
	}
	at := strings.IndexByte(define, '@')
	paren := at + len(definedFunction(define))
	paren += max(0, strings.IndexByte(define[paren:], '('))
	switch signature := define[paren:]; {
	case o.version > 1:
		return []string{attrs, define[:paren], signature}
	case o.signature:
		return []string{attrs, "define {{[^@]+}}" + define[at:paren], signature}
	}
	return []string{attrs, define[at:paren], "("}
}

func (g *irGenerator) write() {
	if g.options.generatedFuncs {
		g.copyWithoutChecks()
		g.writeGlobals(variableGroups)
		g.writeAtEnd(g)
	} else {
		g.writeIRFile(g)
	}
	g.writeGlobals(trailingGroups)
}

func (g *irGenerator) outside(l line) {
	if !g.started && definedFunction(l.text) != "" {
		g.started = true
		g.writeGlobals(variableGroups)
	}
	suffix, pattern := l.directive()
	g.afterGlobal = g.owns(l) &&
		(strings.Contains(pattern, "@") || strings.Contains(pattern, "[[") || suffix == "-SAME" && g.afterGlobal)
	if g.afterGlobal {
		g.drop(l)
	} else if !l.is(groupSeparator) {
		g.copyOutside(l)
	}
}

func (g *irGenerator) inside(l line) {
	// Instructions are indented by two, and the records that belong to them by four.
	if code := strings.TrimLeft(l.text, " \t"); code != l.text && !g.owns(l) {
		l.text = "  " + code
		if strings.HasPrefix(code, "#dbg_") {
			l.text = "  " + l.text
		}
	}
	g.copyUnlessOwned(l)
}

func (g *irGenerator) writeBlock(b block, _ bool) {
	check := "; " + b.prefix
	attrs := b.head[0]
	label := b.head[1]
	signature := b.head[2]
	if attrs != "" {
		g.emit(check + ": Function Attrs:" + attrs)
	}
	if g.options.version >= 5 && g.options.globals == "none" {
		signature = irPatterns().attachments.ReplaceAllLiteralString(signature, anyText)
	}
	patterns := g.generalize(b, append([]string{signature}, b.body...))
	if signature = patterns[0]; !strings.Contains(signature, "[[") {
		g.emit(check + "-LABEL: " + label + signature)
	} else if g.options.version < 3 {
		g.emit(check+"-LABEL: "+label, check+"-SAME: "+signature)
	} else {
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
	g.emit(";")
}
