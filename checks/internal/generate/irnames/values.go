// Package irnames turns lines of LLVM IR into patterns, with a variable for each value, label and numbered global.
package irnames

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// A mention is one place where a line names something that gets a variable.
type mention struct {
	start, end    int    // in its line
	id            string // the same for all mentions of one thing
	before, after string // the part of the mention around the name
	stem          string // for a global, how its variable is called
}

func (m mention) isGlobal() bool { return m.stem != "" }

var mentionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(label %|%)([\w$.-]+)|^([\w$.-]+):$|(?:(![\w.]+) )?([!#@][0-9]+)\b`)
})

// attachmentStems name the variables of the metadata that some attachments refer to.
var attachmentStems = map[string]string{
	"!dbg": "DBG", "!prof": "PROF", "!tbaa": "TBAA", "!DIAssignID": "DIASSIGNID", "!tbaa.struct": "TBAA_STRUCT",
	"!range": "RNG", "!llvm.loop": "LOOP", "!llvm.access.group": "ACC_GRP",
}

func globalStem(attachment, id string) string {
	switch {
	case id[0] == '#':
		return "ATTR"
	case id[0] == '@':
		return "GLOB"
	case attachmentStems[attachment] != "":
		return attachmentStems[attachment]
	}
	return "META"
}

// localID spells out a leading dot, so that %.x is called DOTX.
func localID(name string) string {
	if rest, ok := strings.CutPrefix(name, "."); ok {
		return "dot" + rest
	}
	return name
}

// A scope says what besides the numbered globals gets variables.
type scope int

const (
	globalsOnly scope = iota
	withValues
	withLabels
)

func mentions(text string, s scope) (found []mention) {
	if !strings.ContainsAny(text, "%!#@:") {
		return nil
	}
	text = checkline.Hidden(text)
	for _, at := range mentionPattern().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		sign := group(1)
		name := group(2)
		label := group(3)
		global := group(5)
		switch end := at[1]; {
		case end < len(text) && !strings.ContainsAny(text[end:end+1], ", ()}"+checkline.Any[:1]):
		case global != "":
			found = append(found, mention{
				start: end - len(global), end: end, id: global, stem: globalStem(group(4), global),
			})
		case s == globalsOnly:
		case sign == "%" || sign != "" && s != withLabels:
			found = append(found, mention{start: end - len(name) - 1, end: end, id: localID(name), before: "%"})
		case sign != "":
			found = append(found, mention{start: at[0], end: end, id: localID(name), before: sign})
		case s == withLabels:
			found = append(found, mention{start: at[0], end: end, id: label, after: ":"})
		}
	}
	return found
}

var symbolPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ (@[A-Za-z_][\w.-]*)[,( )]`) })

// withCallees adds the named globals that come right after a named type, as in "call %struct.S @f()". LLVM's tests
// have a variable for those alone.
func withCallees(text string, found []mention) (all []mention) {
	for _, m := range found {
		all = append(all, m)
		if !strings.HasPrefix(text[m.end:], " @") {
			continue
		}
		symbol := symbolPattern().FindStringSubmatch(text[m.end:])
		if symbol == nil {
			continue
		}
		all = append(all, mention{start: m.end + 1, end: m.end + 1 + len(symbol[1]), id: symbol[1], stem: namedStem})
	}
	return all
}

const (
	namedStem    = "NAMED"
	namedPattern = `[a-zA-Z0-9_$\"\\.-]*[a-zA-Z_$\"\\.-][a-zA-Z0-9_$\"\\.-]*`
)

// substitute returns a line as a pattern, with spell's text for each of its mentions.
func substitute(text string, found []mention, spell func(mention) string) string {
	var b strings.Builder
	pos := 0
	for _, m := range found {
		b.WriteString(text[pos:m.start])
		b.WriteString(checkline.Verbatim(spell(m)))
		pos = m.end
	}
	return checkline.Quote(b.String() + text[pos:])
}

// References returns the numbered globals that a line mentions, such as "!7".
func References(text string) (ids []string) {
	for _, m := range mentions(text, globalsOnly) {
		ids = append(ids, m.id)
	}
	return ids
}

// WithoutArgumentNames returns a signature and a body with the arguments numbered, so that two functions that differ
// in nothing else compare equal.
func WithoutArgumentNames(signature string, body []string) []string {
	position := map[string]string{}
	for i, m := range mentions(signature, withValues) {
		if !m.isGlobal() {
			position[m.id] = "%<" + strconv.Itoa(i) + ">"
		}
	}
	lines := append([]string{signature}, body...)
	for i, text := range lines {
		lines[i] = substitute(text, mentions(text, withValues), func(m mention) string {
			if name, ok := position[m.id]; ok {
				return name
			}
			return text[m.start:m.end]
		})
	}
	return lines
}
