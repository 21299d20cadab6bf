package generate

import (
	"slices"
	"strings"
)

// definedFunction returns the name of the function whose definition begins on a line of LLVM IR, or "".
func definedFunction(text string) string {
	text = strings.TrimLeft(text, " \t")
	if !strings.HasPrefix(text, "define ") && !strings.HasPrefix(text, "define\t") {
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

// irFunctionLength returns the number of lines in the definition that lines begins with.
func irFunctionLength(lines []line) int {
	for i, l := range lines[1:] {
		if l.is("}") {
			return i + 2
		}
		if definedFunction(l.text) != "" { // the last one ended in some other way
			return i + 1
		}
	}
	return len(lines)
}

// An irWriter is a generator whose checks stand at the top of each function of an LLVM IR test.
type irWriter interface {
	writeBlock(b block, first bool)
	// outside copies a line that is in no function; inside copies one that is.
	outside(l line)
	inside(l line)
}

func (u *updater) writeIRFile(w irWriter) {
	for lines := u.lines; len(lines) > 0; {
		name := definedFunction(lines[0].text)
		if name == "" || lines[0].disabled {
			if lines[0].disabled {
				u.keep(lines[0])
			} else {
				w.outside(lines[0])
			}
			lines = lines[1:]
			continue
		}
		n := irFunctionLength(lines)
		w.outside(lines[0])
		u.writeIRFunction(w, name, lines[1:n])
		lines = lines[n:]
	}
}

func (u *updater) writeIRFunction(w irWriter, name string, lines []line) {
	written := false
	write := func() {
		for i, b := range u.blocks(name, true) {
			w.writeBlock(b, i == 0)
		}
		written = true
	}
	for _, l := range lines {
		switch {
		case l.disabled || !u.wants(name):
			u.keep(l)
		case written:
			w.inside(l)
		case l.text == "":
		case strings.HasPrefix(strings.TrimSpace(l.text), ";") && !u.owns(l):
			u.keep(l)
		default:
			write()
			w.inside(l)
		}
	}
	if len(lines) == 0 && u.wants(name) {
		write()
	}
}

// copyWithoutChecks is for --include-generated-funcs, under which all checks go to the end.
func (u *updater) copyWithoutChecks() {
	for _, l := range u.lines {
		if l.disabled {
			u.keep(l)
		} else if !l.is(groupSeparator) {
			u.copyUnlessOwned(l)
		}
	}
}

// writeAtEnd writes the checks of every function in the output, prefix by prefix.
func (u *updater) writeAtEnd(w irWriter) {
	chosen := map[string][]block{}
	first := true
	for _, prefix := range u.prefixesInOrder() {
		for _, f := range u.byPrefix[prefix][0].order {
			if isGlobalGroup(f.name) || !u.wants(f.name) {
				continue
			}
			if _, ok := chosen[f.name]; !ok {
				chosen[f.name] = u.blocks(f.name, true)
			}
			if !first {
				u.emit(";")
			}
			first = false
			if i := slices.IndexFunc(chosen[f.name], func(b block) bool { return b.prefix == prefix }); i >= 0 {
				w.writeBlock(chosen[f.name][i], true)
			}
		}
	}
}
