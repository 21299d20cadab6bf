package generate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/generate/irnames"
)

// The lines of a module outside its functions are checked in groups, each treated as a function with a name that no
// real one can have. The rest of the name is how its lines begin.
const (
	variablesGroup  = "\x00@"
	attributesGroup = "\x00attributes #"
	metadataGroup   = "\x00!"
)

func isGlobalGroup(name string) bool { return strings.HasPrefix(name, "\x00") }

func globalGroups(lines []string) (groups []*function) {
	for _, name := range []string{variablesGroup, attributesGroup, metadataGroup} {
		group := &function{name: name}
		for _, text := range lines {
			if group.body == nil {
				group.offset += len(text) + 1
			}
			rest, ok := strings.CutPrefix(text, name[1:])
			if ok && rest != "" && (name != metadataGroup || '0' <= rest[0] && rest[0] <= '9') {
				group.body = append(group.body, text)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// groupOfCheck returns the group that a check between fences belongs to.
func groupOfCheck(pattern string) string {
	for _, name := range []string{variablesGroup, attributesGroup} {
		if strings.HasPrefix(strings.TrimSpace(pattern), name[1:]) {
			return name
		}
	}
	return metadataGroup
}

func (o *options) checksGroup(name string) bool {
	return o.globals == "all" || o.globals == "smart" && name == metadataGroup
}

// checksGlobal reports whether the options ask for checks like an old one between fences.
func (o *options) checksGlobal(pattern string) bool {
	pattern = strings.TrimSpace(pattern)
	return o.checksGroup(groupOfCheck(pattern)) && (strings.Contains(subject(pattern), "[[") || o.selects(pattern))
}

// selects reports whether --global-value-regex lets a line through.
func (o *options) selects(text string) bool {
	return o.globalNames == nil || namesGlobal(o.globalNames, text)
}

// namesGlobal reports whether any regex matches all the name of the global that a line defines.
func namesGlobal(regexes []*regexp.Regexp, text string) bool {
	return slices.ContainsFunc(regexes, func(re *regexp.Regexp) bool {
		whole, err := regexp.MatchString("^[@!](?:"+re.String()+") = ", text)
		return err == nil && whole
	})
}

// A globalScope names the numbered globals in one block.
type globalScope struct {
	g *irGenerator
	b block
}

// Variable uses a variable again if every RUN line of the block has defined it. LLVM's scripts do so only under the
// prefixes up to the block's own, and else capture the number anew. That is followed, but where it would cut a tie.
func (s globalScope) Variable(id, fresh string) (name string, define bool) {
	for _, prefix := range slices.Backward(s.b.visible) {
		if name := s.g.variables[prefix][id]; s.everywhere(id, name) {
			return name, false
		}
	}
	for _, prefix := range s.g.byPrefix[s.b.prefix][0].prefixes {
		if name := s.g.variables[prefix][id]; s.everywhere(id, name) && s.wasTied(name) {
			return name, false
		}
	}
	if s.g.variables[s.b.prefix] == nil {
		s.g.variables[s.b.prefix] = map[string]string{}
	}
	s.g.variables[s.b.prefix][id] = fresh
	return fresh, true
}

// everywhere reports whether all RUN lines of the block know a global by that variable.
func (s globalScope) everywhere(id, name string) bool {
	return name != "" && !slices.ContainsFunc(s.g.byPrefix[s.b.prefix], func(run *source) bool {
		return !slices.ContainsFunc(run.prefixes, func(prefix string) bool { return s.g.variables[prefix][id] == name })
	})
}

// wasTied reports whether the old checks of the block used such a variable, and did not define this one.
func (s globalScope) wasTied(name string) (tied bool) {
	group := groupOf(s.b.name)
	if isGlobalGroup(s.b.name) {
		group = ""
	}
	use := regexp.MustCompile(`\[\[` + strings.TrimRight(name, "0123456789") + `[0-9]+\]\]`)
	for _, l := range s.g.groups[group] {
		if strings.Contains(l.pattern, "[["+name+":") && (group != "" || l.prefix == s.b.prefix) {
			return false
		}
		tied = tied || use.MatchString(l.pattern)
	}
	return tied
}

// writeGlobals gives each RUN line the first of its prefixes that has anything to check of a group.
func (g *irGenerator) writeGlobals(groups ...string) {
	mark := len(g.out)
	for _, name := range groups {
		if !g.options.checksGroup(name) {
			continue
		}
		selected := func(b block) []string {
			return slices.DeleteFunc(g.reachable(b), func(text string) bool { return !g.options.selects(text) })
		}
		blocks, left := g.choose(name, func(b block) bool { return len(selected(b)) > 0 && !g.yields(b) })
		for _, b := range blocks {
			g.emit(g.fence())
			namer := irnames.Namer{Globals: globalScope{g, b}}
			for _, text := range selected(b) {
				pattern := namer.Global
				if g.options.preserve {
					pattern = checkline.Quote
				}
				g.emit(g.comment + " " + b.prefix + ": " + pattern(g.scrubGlobal(text)))
			}
		}
		for _, s := range left {
			if g.losesGlobals(s, name) {
				g.conflicts = append(g.conflicts, conflict{source: s, function: name})
			}
		}
	}
	if len(g.out) > mark {
		g.emit(g.fence())
	}
}

// yields reports whether a group goes to a later prefix, although the RUN lines of this one print the same. LLVM's
// tests share a group only where it also begins at the same place in each output.
func (g *irGenerator) yields(b block) bool {
	sources := g.byPrefix[b.prefix]
	if !slices.ContainsFunc(sources, func(s *source) bool { return s.functions[b.name].offset != b.offset }) {
		return false
	}
	return !slices.ContainsFunc(sources, func(s *source) bool {
		later := s.prefixes[slices.Index(s.prefixes, b.prefix)+1:]
		return !slices.ContainsFunc(later, func(prefix string) bool { return g.agreed(prefix, b.name) != nil })
	})
}

// losesGlobals reports whether a RUN line had checks of a group, and now agrees with no prefix on it.
func (g *irGenerator) losesGlobals(s *source, name string) bool {
	had := slices.ContainsFunc(g.dropped, func(l line) bool {
		return l.group == "" && !l.authored && slices.Contains(s.prefixes, l.prefix) && groupOfCheck(l.pattern) == name
	})
	return had && g.generated && !slices.ContainsFunc(s.prefixes, func(p string) bool {
		return g.agreed(p, name) != nil
	})
}

var globalPatterns = sync.OnceValue(func() (p struct{ version, file, integer *regexp.Regexp }) {
	p.version = regexp.MustCompile(`"(?:[^"]+ )?(\w+ version )[0-9.][^" ]*(?: \([^)]+\))?`)
	p.file = regexp.MustCompile(`(!DIFile\(filename: ")(?:[^"]*/)?([^/"]+", directory: )".+"`)
	p.integer = regexp.MustCompile(`\bi[0-9]+ [0-9]+`)
	return p
})

// scrubGlobal leaves out the compiler's version and the folders of sources, and applies the options.
func (g *irGenerator) scrubGlobal(text string) string {
	const open = checkline.Any
	p := globalPatterns()
	if namesGlobal(g.options.hexNames, text) {
		text = p.integer.ReplaceAllStringFunc(text, func(constant string) string {
			typ, digits, _ := strings.Cut(constant, " ")
			value, err := strconv.ParseUint(digits, 10, 64)
			if err != nil {
				return constant
			}
			return typ + " " + checkline.Verbatim(fmt.Sprintf("[[#%#x]]", value))
		})
	}
	text = p.version.ReplaceAllString(g.withoutComment(text), `"`+open+"${1}"+open)
	return g.options.replaceValues(p.file.ReplaceAllString(text, "${1}"+open+"${2}"+open))
}

// reachable returns the lines of a group that are checked: all, or the metadata that the functions checked under the
// block's prefixes refer to, directly or not.
func (g *irGenerator) reachable(b block) []string {
	if g.options.globals == "all" {
		return slices.Clone(b.body)
	}
	id := func(text string) string { return text[:max(0, strings.IndexByte(text, ' '))] }
	definitions, reached := map[string]string{}, map[string]bool{}
	for _, text := range b.body {
		definitions[id(text)] = text
	}
	var queue []string
	for _, prefix := range g.byPrefix[b.prefix][0].prefixes {
		for seen, name := range g.variables[prefix] {
			// A node stays checked when the function that refers to it moves to another prefix.
			stays := func(l *line) bool { return l.prefix == b.prefix && subject(l.pattern) == "[["+name }
			if slices.Contains(b.visible, prefix) || slices.ContainsFunc(g.groups[""], stays) {
				queue = append(queue, seen)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, irnames.References(definitions[queue[0]])...)
		}
	}
	return slices.DeleteFunc(slices.Clone(b.body), func(text string) bool { return !reached[id(text)] })
}
