package generate

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/internal/listing"
)

// yamlField returns the value of a line "key: value".
func yamlField(text, key string) (string, bool) {
	value, ok := strings.CutPrefix(strings.TrimLeft(text, " "), key+":")
	return strings.TrimSpace(value), ok
}

// A mirWriter writes a block of checks. They may stand inside the function's only basic block, after its label.
type mirWriter func(b block, insideBlock bool)

// writeMIRFile copies a test of machine functions, or of IR functions that become such, with checks in each.
func (u *updater) writeMIRFile(w mirWriter) {
	inYAML := false
	for lines := u.lines; len(lines) > 0; {
		l, n := lines[0], 1
		name, named := yamlField(l.text, "name")
		switch {
		case l.disabled:
			u.keep(l)
		case inYAML && named:
			n = u.writeMachineFunction(w, listing.MIRName(name), lines)
			inYAML = false
		case !inYAML && definedFunction(l.text) != "":
			n = u.writeTranslated(w, lines)
		case inYAML:
			inYAML = !l.is("...")
			if u.options.function == "" {
				u.copyInside(l, ";")
			} else {
				u.keep(l)
			}
		default:
			inYAML = strings.TrimRight(l.text, "| ") == "---"
			u.copyOutside(l)
		}
		lines = lines[n:]
	}
}

// writeMIRFunction copies the lines of a function, with its checks before lines[at], and returns how many they are.
func (u *updater) writeMIRFunction(w mirWriter, name string, lines []line, at int, insideBlock bool) int {
	for i, l := range lines {
		if i == at && l.options.wants(name) {
			u.writeBlocks(name, l.options, func(b block) { w(b, insideBlock) })
		}
		if l.options.wants(name) {
			u.copyInside(l, ";")
		} else {
			u.keep(l)
		}
	}
	return len(lines)
}

func (u *updater) writeTranslated(w mirWriter, lines []line) int {
	lines = lines[:irFunctionLength(lines)]
	at := 1 + slices.IndexFunc(lines[1:], func(l line) bool {
		text := strings.TrimLeft(l.text, " ")
		return text != "" && text[0] != ';'
	})
	return u.writeMIRFunction(w, definedFunction(lines[0].text), lines, at, false)
}

func isBlockLabel(text string) bool {
	number, ok := strings.CutPrefix(strings.TrimSpace(text), "bb.")
	return ok && number != "" && '0' <= number[0] && number[0] <= '9' && strings.HasSuffix(number, ":")
}

func (u *updater) writeMachineFunction(w mirWriter, name string, lines []line) int {
	end := slices.IndexFunc(lines, func(l line) bool { return l.is("...") || l.text == "---" })
	if end >= 0 && lines[end].is("...") {
		lines = lines[:end+1]
	} else if end >= 0 {
		lines = lines[:end]
	}
	at := 1 + slices.IndexFunc(lines, func(l line) bool {
		value, ok := yamlField(l.text, "body")
		return ok && strings.HasPrefix(value, "|")
	})
	if at == 0 {
		return u.writeMIRFunction(w, name, lines, -1, false)
	}
	labels := 0
	for _, l := range lines[at:] {
		if isBlockLabel(l.text) && strings.HasSuffix(l.text, ":") {
			labels++
		}
	}
	// With one block, the checks go after its label, comments and lists such as liveins.
	for labels == 1 && at+1 < len(lines) {
		text := strings.TrimLeft(lines[at].text, " ")
		key, value, isList := strings.Cut(text, ":")
		isList = isList && key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz") == "" &&
			(value == "" || value[0] == ' ')
		if text != "" && text[0] != ';' && !isList && !isBlockLabel(text) {
			break
		}
		at++
	}
	return u.writeMIRFunction(w, name, lines, at, labels == 1)
}
