package generate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// mlirGenerator checks MLIR. A function is any operation that stands directly in a module, or the aliases before one.
// Its head is its label and its arguments, if it has a symbol. The checks stand above the symbol's definition.
type mlirGenerator struct{ *updater }

const (
	splitMarker   = "// -----"
	aliasVariable = "#[[$ATTR_"
)

var mlirPatterns = sync.OnceValue(func() (p struct{ module, symbol, definition, name *regexp.Regexp }) {
	const name = `("[^"]*"|[\w$.-]+)`
	p.module = regexp.MustCompile(`^\s*(?:[\w.]+\.)?module\b.*\{$`)
	p.symbol = regexp.MustCompile(`^\s*[\w.]+ (?:[\w"]+ )*@` + name + `\(?`)
	p.definition = regexp.MustCompile(`^\s*[\w.]*(?:func|global) (?:[\w"]+ )*@` + name)
	p.name = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|%[\w$.-]+|#[\w$]+|\s+// .*`)
	return p
})

// A tally tells apart the functions of one name, which the parts of a split file may have.
type tally map[string]int

func (t tally) next(name string) string {
	t[name]++
	if t[name] > 1 {
		return fmt.Sprintf("%s (%d)", name, t[name])
	}
	return name
}

func (g *mlirGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	p, names := mlirPatterns(), tally{}
	v := &mlirValues{aliases: map[string]string{}}
	for lines, part := listing.Lines(r.Output), 1; len(lines) > 0; {
		text, n := strings.TrimSpace(lines[0]), 1
		symbol := p.symbol.FindStringSubmatch(lines[0])
		switch {
		case strings.HasPrefix(text, splitMarker):
			part++
			clear(v.aliases)
		case text == "" || text == "}" || strings.HasPrefix(text, "//") || p.module.MatchString(lines[0]):
		case symbol != nil:
			n = operationLength(lines)
			v.scopes, v.count = nil, 0
			f := &function{name: names.next(strings.Trim(symbol[1], `"`)), head: v.signature(lines[0], len(symbol[0]))}
			f.body, all = v.patterns(lines[1:n]), append(all, f)
		default:
			n = operationLength(lines)
			all = append(all, &function{
				name: names.next(fmt.Sprint("a line of part ", part)), body: v.patterns(lines[:n]),
			})
		}
		lines = lines[n:]
	}
	return all, nil
}

// operationLength returns how many lines the first operation has, with its regions.
func operationLength(lines []string) int {
	closing := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " "))] + "}"
	for i, text := range lines {
		if !strings.HasSuffix(text, "{") && (i == 0 || strings.HasPrefix(text, closing)) {
			return i + 1
		}
	}
	return len(lines)
}

// mlirValues gives variables to SSA values, whose names come again in sibling regions, and to attribute aliases.
type mlirValues struct {
	scopes  []map[string]string
	count   int
	aliases map[string]string
}

// signature returns the label of a symbol's first line, and then a pattern for each of its arguments.
func (v *mlirValues) signature(text string, labelEnd int) []string {
	head := []string{checkline.Quote(text[:labelEnd])}
	v.scopes = []map[string]string{{}}
	pieces := strings.SplitAfter(text[labelEnd:], ", %")
	for i, piece := range pieces {
		// A check that ends before its line does could take the next argument for a part of this one's name.
		value := ".*"
		if i+1 < len(pieces) {
			piece, value = strings.TrimSuffix(piece, " %"), "[^:]*"
		}
		if i > 0 {
			piece = "%" + piece
		}
		if piece = strings.TrimSpace(piece); piece != "" {
			head = append(head, v.pattern(piece, "ARG", value))
		}
	}
	v.count = 0
	return head
}

func (v *mlirValues) patterns(lines []string) (patterns []string) {
	for _, text := range lines {
		code := strings.TrimSpace(text)
		if strings.HasPrefix(code, "}") && len(v.scopes) > 1 {
			v.scopes = v.scopes[:len(v.scopes)-1]
		}
		if v.scopes == nil {
			v.scopes = []map[string]string{{}}
		}
		// The results of an operation outlive its regions, and its other new values do not.
		results := 0
		if strings.HasPrefix(code, "%") || strings.HasPrefix(code, "#") {
			results = max(0, strings.Index(text, " = "))
		}
		if strings.HasPrefix(text, "#") && results > 0 {
			name := aliasVariable + strconv.Itoa(len(v.aliases))
			v.aliases[text[:results]] = name + "]]"
			patterns = append(patterns, name+":.+]]"+v.pattern(text[results:], "VAL_", ".*"))
			continue
		}
		pattern := v.pattern(text[:results], "VAL_", ".*")
		if strings.HasSuffix(code, "{") {
			v.scopes = append(v.scopes, map[string]string{})
		}
		if code != "" {
			patterns = append(patterns, pattern+v.pattern(text[results:], "VAL_", ".*"))
		}
	}
	return patterns
}

func (v *mlirValues) pattern(text, stem, value string) string {
	return checkline.Quote(mlirPatterns().name.ReplaceAllStringFunc(text, func(name string) string {
		switch {
		case v.aliases[name] != "":
			return checkline.Verbatim(v.aliases[name])
		case name[0] == '"' || name[0] == '#':
			return name
		case name[0] != '%': // a comment
			return ""
		}
		for _, scope := range slices.Backward(v.scopes) {
			if scope[name] != "" {
				return "%" + checkline.Verbatim("[["+scope[name]+"]]")
			}
		}
		variable := stem + strconv.Itoa(v.count)
		v.scopes[len(v.scopes)-1][name] = variable
		v.count++
		return "%" + checkline.Verbatim("[["+variable+":"+value+"]]")
	}))
}

func (g *mlirGenerator) write(context.Context) error {
	places, names := map[string]int{}, tally{}
	for i, l := range g.lines {
		if m := mlirPatterns().definition.FindStringSubmatch(l.text); m != nil {
			places[names.next(strings.Trim(m[1], `"`))] = i
		}
	}
	// What the test does not define goes with the next function that it does.
	for _, s := range g.sources {
		next := len(g.lines)
		for _, f := range slices.Backward(s.order) {
			if _, placed := places[f.name]; !placed {
				places[f.name] = next
			}
			next = places[f.name]
		}
	}
	arranged := g.arrange(places)
	for i := range len(g.lines) + 1 {
		for _, name := range arranged[i] {
			g.writeBlocks(name, g.options, g.writeBlock)
		}
		if i < len(g.lines) {
			g.copy(g.lines[i])
		}
	}
	return nil
}

func (g *mlirGenerator) writeBlock(b block) {
	check, suffix := "// "+b.prefix, ":       "
	if slices.ContainsFunc(g.oldChecks(b.prefix, b.name), func(l line) bool { return l.suffix == "-NEXT" }) {
		suffix = "-NEXT:  "
	}
	if b.head == nil {
		suffix = ": "
	} else {
		g.emit(check + "-LABEL: " + b.head[0])
		for _, argument := range b.head[1:] {
			g.emit(check + "-SAME:      " + argument)
		}
	}
	for _, text := range b.body {
		g.emit(check + suffix + text)
	}
}
