package generate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// anyText stands for {{.*}} in a line that has yet to be quoted.
const anyText = "\x00"

// A value is one mention of something that gets a variable.
type value struct {
	start, end    int    // in its line
	id            string // the same for all mentions of one thing
	before, after string // the part of the mention around the name
	stem          string // for a global, how its variable is called
}

var valuePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|(label %|%)([\w$.-]+)|^([\w$.-]+):$|(?:(![\w.]+) )?([!#@][0-9]+)\b`)
})

func globalStem(attachment, id string) string {
	switch id[0] {
	case '#':
		return "ATTR"
	case '@':
		return "GLOB"
	}
	switch attachment {
	case "!dbg", "!prof", "!tbaa", "!DIAssignID", "!tbaa.struct":
		return variableName(attachment[1:])
	case "!range":
		return "RNG"
	case "!llvm.loop":
		return "LOOP"
	case "!llvm.access.group":
		return "ACC_GRP"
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

func variableName(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return "TMP" + name
	}
	name = strings.ToUpper(strings.NewReplacer(".", "_", "-", "_", "$", "_").Replace(name))
	if name[0] <= '9' {
		return "_" + name
	}
	return name
}

// values finds the locals, labels and numbered globals of a line. From version 5 on, labels have variables too.
func (g *irGenerator) values(text string, locals bool) (found []value) {
	for _, m := range valuePattern().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(m[2*n], 0):max(m[2*n+1], 0)] }
		switch labels := g.options.version >= 5; {
		case m[1] < len(text) && !strings.ContainsAny(text[m[1]:m[1]+1], ", ()}]"+anyText):
		case group(5) != "":
			found = append(found, value{start: m[10], end: m[11], id: group(5), stem: globalStem(group(4), group(5))})
		case !locals:
		case group(1) == "%" || group(1) != "" && !labels:
			found = append(found, value{start: m[4] - 1, end: m[5], id: localID(group(2)), before: "%"})
		case group(1) != "":
			found = append(found, value{start: m[0], end: m[1], id: localID(group(2)), before: group(1)})
		case group(3) != "" && labels:
			found = append(found, value{start: m[0], end: m[1], id: group(3), after: ":"})
		}
	}
	return found
}

// substitute returns a line as a pattern, with spell's text for each of its values.
func substitute(text string, values []value, spell func(value) string) string {
	var b strings.Builder
	pos := 0
	for _, v := range values {
		literal, variable := quote(text[pos:v.start]), spell(v)
		if strings.HasSuffix(literal, "{") && strings.HasPrefix(variable, "{") {
			literal = literal[:len(literal)-1] + `{{\{}}`
		}
		b.WriteString(literal + variable)
		pos = v.end
	}
	return strings.ReplaceAll(b.String()+quote(text[pos:]), anyText, "{{.*}}")
}

// A local is a value or label of one function.
type local struct {
	name    string
	first   value
	mixed   bool // it is mentioned in several forms, so its variable holds the bare name
	defined bool
}

func (l *local) spell(v value) string {
	body := l.name
	switch {
	case l.defined:
	case l.mixed:
		body += ":.*"
	default:
		body += ":" + v.before + ".*" + v.after
	}
	l.defined = true
	if l.mixed {
		return v.before + "[[" + body + "]]" + v.after
	}
	return "[[" + body + "]]"
}

// generalize turns the signature and the lines of a function into patterns.
func (g *irGenerator) generalize(b block, lines []string) []string {
	values := make([][]value, len(lines))
	locals := map[string]*local{}
	var order []*local
	for i, text := range lines {
		if !g.options.preserve {
			values[i] = g.values(text, true)
		}
		for _, v := range values[i] {
			if l := locals[v.id]; l != nil {
				l.mixed = l.mixed || l.first.before != v.before
			} else if v.stem == "" {
				locals[v.id] = &local{first: v}
				order = append(order, locals[v.id])
			}
		}
	}
	taken := map[string]bool{}
	if !g.options.resetNames {
		g.keepOldNames(b, lines, values, locals, taken)
	}
	nameLocals(order, taken)
	patterns := make([]string, len(lines))
	for i, text := range lines {
		patterns[i] = substitute(text, values[i], func(v value) string {
			if v.stem != "" {
				return g.spellGlobal(b.prefix, v)
			}
			return locals[v.id].spell(v)
		})
	}
	return patterns
}

// nameLocals names the locals that have no name yet: after themselves where that is free, and else by the next number.
func nameLocals(order []*local, taken map[string]bool) {
	natural := func(l *local) string {
		name := variableName(l.first.id)
		if l.first.before != "%" && strings.HasPrefix(name, "TMP"+l.first.id) {
			return "BB" + l.first.id
		}
		return name
	}
	for _, l := range order {
		if name := natural(l); l.name == "" && !taken[name] {
			l.name, taken[name] = name, true
		}
	}
	for _, l := range order {
		stem := strings.TrimRight(natural(l), "0123456789")
		for n := 1; l.name == ""; n++ {
			if name := stem + strconv.Itoa(n); !taken[name] {
				l.name, taken[name] = name, true
			}
		}
	}
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:label %|[%#@])?\[\[(\w+)(?::(?:[^\[\]]|\[0-9\])*)?\]\]:?`)
})

// A shape is a check with its variables taken out.
type shape struct {
	text  string
	names []string
}

// oldShapes returns the checks that a function had under a prefix.
func (g *irGenerator) oldShapes(b block) (shapes []shape) {
	inside := false
	for _, l := range g.lines {
		if l.prefix != b.prefix {
			continue
		}
		suffix, pattern := l.directive()
		if suffix == "-LABEL" {
			inside = definedFunction("define "+strings.ReplaceAll(pattern, "{{[^@]+}}", "")) == b.name
		} else if inside {
			var s shape
			for _, m := range variablePattern().FindAllStringSubmatch(pattern, -1) {
				s.names = append(s.names, m[1])
			}
			s.text = shapeText(variablePattern().ReplaceAllString(pattern, "?"))
			shapes = append(shapes, s)
		}
	}
	return shapes
}

func shapeText(text string) string {
	return strings.TrimPrefix(strings.TrimSpace(strings.ReplaceAll(text, "label ?", "?")), "(")
}

// keepOldNames gives locals the variables that they had on lines that are still there, so that a small change in the
// output makes a small change in the test.
func (g *irGenerator) keepOldNames(b block, lines []string, values [][]value, locals map[string]*local,
	taken map[string]bool) {
	old := g.oldShapes(b)
	texts := make([]string, len(lines))
	for i, text := range lines {
		texts[i] = shapeText(substitute(text, values[i], func(value) string { return "?" }))
	}
	for i, j := range commonLines(len(texts), len(old), func(i, j int) bool {
		return texts[i] == old[j].text && len(values[i]) == len(old[j].names)
	}) {
		// A line counts only if all its locals can have their old names.
		var named []*local
		fits := true
		for k, v := range values[i] {
			switch l, name := locals[v.id], old[j].names[k]; {
			case v.stem != "" || l.name == name:
			case l.name == "" && !taken[name]:
				l.name, taken[name], named = name, true, append(named, l)
			case k == 0 || l.name == "":
				fits = false
			}
		}
		for _, l := range slices.Backward(named) {
			if !fits {
				taken[l.name], l.name = false, ""
			}
		}
	}
}

// commonLines yields the pairs of a longest common subsequence, in order. Past a size at which that would be slow, it
// pairs lines by position.
func commonLines(n, m int, equal func(i, j int) bool) func(yield func(i, j int) bool) {
	const maxCells = 16 << 20
	return func(yield func(i, j int) bool) {
		if n*m > maxCells {
			for i := 0; i < min(n, m) && (!equal(i, i) || yield(i, i)); {
				i++
			}
			return
		}
		length := make([]uint16, (n+1)*(m+1))
		at := func(i, j int) *uint16 { return &length[i*(m+1)+j] }
		for i := n - 1; i >= 0; i-- {
			for j := m - 1; j >= 0; j-- {
				*at(i, j) = max(*at(i+1, j), *at(i, j+1))
				if equal(i, j) {
					*at(i, j) = *at(i+1, j+1) + 1
				}
			}
		}
		for i, j := 0, 0; i < n && j < m; {
			switch {
			case equal(i, j):
				if !yield(i, j) {
					return
				}
				i, j = i+1, j+1
			case *at(i+1, j) >= *at(i, j+1):
				i++
			default:
				j++
			}
		}
	}
}
