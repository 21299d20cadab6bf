package generate

import (
	"slices"
	"strings"
)

func isDefine(text string) bool {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, " \t"), "define")
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// definedFunction returns the name of the function whose definition begins on a line of LLVM IR, or "".
func definedFunction(text string) string {
	if !isDefine(text) {
		return ""
	}
	_, name, _ := strings.Cut(text, "@")
	if quoted, ok := strings.CutPrefix(name, `"`); ok {
		name, _, _ = strings.Cut(quoted, `"`)
		return name
	}
	name, _, _ = strings.Cut(name, "(")
	return strings.TrimSpace(name)
}

// definedAt is definedFunction for the first of lines, where the name may stand on the second. It returns the number of
// lines up to and with the name.
func definedAt(lines []line) (name string, length int) {
	if isDefine(lines[0].text) && !strings.Contains(lines[0].text, "@") && len(lines) > 1 {
		return definedFunction(lines[0].text + " " + lines[1].text), 2
	}
	return definedFunction(lines[0].text), 1
}

// irFunctionLength returns the number of lines in the definition that lines begins with.
func irFunctionLength(lines []line) int {
	for i, l := range lines[1:] {
		if l.is("}") {
			return i + 2
		}
		if isDefine(l.text) || l.text == "..." { // the last one ended in some other way
			return i + 1
		}
	}
	return len(lines)
}

// An irWriter is a generator whose checks stand at the top of each function of an LLVM IR test.
type irWriter interface {
	writeBlock(b block)
	// outside copies a line that is in no function; inside copies one that is.
	outside(l line)
	inside(l line)
}

func (u *updater) writeIRFile(w irWriter) {
	for lines := u.lines; len(lines) > 0; {
		name, head := definedAt(lines)
		n := 1
		switch {
		case lines[0].disabled:
			u.keep(lines[0])
		case name == "":
			w.outside(lines[0])
		default:
			n = max(head, irFunctionLength(lines))
			for _, l := range lines[:head] {
				w.outside(l)
			}
			u.writeIRFunction(w, u.printedName(name), lines[0].options, lines[head:n])
		}
		lines = lines[n:]
	}
}

// printedName returns what the outputs call a function of the test. Assembly has no mark against mangling.
func (u *updater) printedName(name string) string {
	if u.options.kind == asmKind {
		name = strings.TrimPrefix(name, `\01`)
	}
	return u.options.replaceValues(name)
}

func (u *updater) writeIRFunction(w irWriter, name string, o *options, lines []line) {
	written := false
	for _, l := range lines {
		switch {
		case l.disabled || !o.wants(name):
			u.keep(l)
		case written:
			w.inside(l)
		case l.text == "":
		case strings.HasPrefix(strings.TrimSpace(l.text), ";") && !u.owns(l):
			u.keep(l)
		default:
			u.writeBlocks(name, o, w.writeBlock)
			written = true
			w.inside(l)
		}
	}
	if !written && o.wants(name) && !slices.ContainsFunc(lines, func(l line) bool { return l.disabled }) {
		u.writeBlocks(name, o, w.writeBlock)
	}
}

// copyWithoutChecks is for --include-generated-funcs, under which all checks go to the end.
func (u *updater) copyWithoutChecks() {
	for _, l := range u.lines {
		if l.disabled || !l.is(u.fence()) {
			u.copyInside(l, u.comment)
		}
	}
}

// writeAtEnd writes the checks of every function in the output, prefix by prefix. If that would put a RUN line's checks
// out of order, it goes function by function.
func (u *updater) writeAtEnd(w irWriter) {
	chosen, places := map[string][]block{}, map[string]int{}
	for _, s := range u.sources {
		for _, f := range s.order {
			if _, done := chosen[f.name]; !done && !isGlobalGroup(f.name) && u.options.wants(f.name) {
				chosen[f.name], places[f.name] = u.blocks(f.name), 0
			}
		}
	}
	first := true
	write := func(name string, takes func(block) bool) {
		if !first {
			u.emit(u.comment)
		}
		first = false
		for _, b := range chosen[name] {
			if takes(b) {
				b.first, b.visible = true, []string{b.prefix}
				u.writeUnlessFrozen(b, w.writeBlock)
			}
		}
	}
	if !u.inOrderByPrefix(chosen) {
		for _, name := range u.arrange(places)[0] {
			write(name, func(block) bool { return true })
		}
		return
	}
	for _, prefix := range u.prefixesInOrder() {
		for _, f := range u.byPrefix[prefix][0].order {
			if _, ok := chosen[f.name]; ok {
				write(f.name, func(b block) bool { return b.prefix == prefix })
			}
		}
	}
}

func (u *updater) inOrderByPrefix(chosen map[string][]block) bool {
	prefixes := u.prefixesInOrder()
	for _, s := range u.sources {
		var ranks []int
		for _, f := range s.order {
			for _, b := range chosen[f.name] {
				if slices.Contains(s.prefixes, b.prefix) {
					ranks = append(ranks, slices.Index(prefixes, b.prefix))
				}
			}
		}
		if !slices.IsSorted(ranks) {
			return false
		}
	}
	return true
}
