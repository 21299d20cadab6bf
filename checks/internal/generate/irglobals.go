package generate

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// groupSeparator stands around the checks of globals.
const groupSeparator = ";."

// The lines of a module outside its functions are checked in groups, each treated as a function with a name that no
// real one can have.
const (
	variablesGroup  = "\x00@"
	attributesGroup = "\x00attributes #"
	metadataGroup   = "\x00!"
)

var (
	variableGroups = []string{variablesGroup}
	trailingGroups = []string{attributesGroup, metadataGroup}
)

func isGlobalGroup(name string) bool { return strings.HasPrefix(name, "\x00") }

// globalNames maps the numbered globals that the checks of a prefix have met, such as !7, to their variables.
type globalNames map[string]string

func (g *irGenerator) spellGlobal(prefix string, v value) string {
	if g.globals == nil {
		g.globals = map[string]globalNames{}
	}
	if g.globals[prefix] == nil {
		g.globals[prefix] = globalNames{}
	}
	sign, number := v.id[:1], "[0-9]+"
	if sign == "!" {
		sign, number = "", "!"+number
	}
	if name, ok := g.globals[prefix][v.id]; ok {
		return sign + "[[" + name + "]]"
	}
	g.globals[prefix][v.id] = v.stem + v.id[1:]
	return sign + "[[" + v.stem + v.id[1:] + ":" + number + "]]"
}

func (g *irGenerator) globalGroups(lines []string) (groups []*function) {
	var wanted *regexp.Regexp
	if g.options.globalNames != nil {
		wanted = regexp.MustCompile("^@(?:" + strings.Join(g.options.globalNames, "|") + ")") // each part has compiled
	}
	for _, name := range slices.Concat(variableGroups, trailingGroups) {
		group := &function{name: name}
		for _, text := range lines {
			rest, ok := strings.CutPrefix(text, name[1:])
			switch {
			case !ok || rest == "":
			case name == metadataGroup && (rest[0] < '0' || rest[0] > '9'):
			case name == variablesGroup && wanted != nil && !wanted.MatchString(text):
			default:
				group.body = append(group.body, hideBuildDetails(text))
			}
		}
		if group.body != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

var buildDetails = sync.OnceValue(func() [2]*regexp.Regexp {
	return [2]*regexp.Regexp{
		regexp.MustCompile(`"[^"]*?(\w+ version )[0-9][^"]*"`),
		regexp.MustCompile(`(!DIFile\(filename: ")(?:[^"]*/)?([^/"]+", directory: )"[^"]*"[^)]*`),
	}
})

// hideBuildDetails leaves out the compiler's version and the folders of sources.
func hideBuildDetails(text string) string {
	text = buildDetails()[0].ReplaceAllString(text, `"`+anyText+"${1}"+anyText+`"`)
	return buildDetails()[1].ReplaceAllString(text, "${1}"+anyText+"${2}"+anyText)
}

func (g *irGenerator) writeGlobals(groups []string) {
	mark := len(g.out)
	for _, name := range groups {
		if g.options.globals == "none" || g.options.globals == "smart" && name != metadataGroup {
			continue
		}
		for _, b := range g.blocks(name, false) {
			lines := b.body
			if g.options.globals == "smart" {
				lines = g.reachable(b)
			}
			if len(lines) > 0 {
				g.emit(groupSeparator)
			}
			for _, text := range lines {
				var values []value
				if !g.options.preserve {
					values = g.values(text, false)
				}
				g.emit("; " + b.prefix + ": " + substitute(text, values, func(v value) string {
					return g.spellGlobal(b.prefix, v)
				}))
			}
		}
	}
	if len(g.out) > mark {
		g.emit(groupSeparator)
	}
}

// reachable returns the metadata that the functions checked under a prefix refer to, directly or not.
func (g *irGenerator) reachable(b block) []string {
	id := func(text string) string { return text[:max(0, strings.IndexByte(text, ' '))] }
	definitions, reached := map[string]string{}, map[string]bool{}
	for _, text := range b.body {
		definitions[id(text)] = text
	}
	var queue []string
	for seen := range g.globals[b.prefix] {
		queue = append(queue, seen)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			for _, v := range g.values(definitions[queue[0]], false) {
				queue = append(queue, v.id)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.body), func(text string) bool { return !reached[id(text)] })
}
