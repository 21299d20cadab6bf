package irnames

// This file keeps the names of old checks, so that a small change in the output makes a small change in the test.
//
// Old and new lines are paired by their shapes, in which the variables are blanks. Each pair proposes names for the
// variables of its new line. Proposals can contradict each other, as when an instruction has moved past its twin, so
// the pairs are sorted into camps that agree within themselves, and the largest camp wins. The lines between its pairs
// are then paired again, now that some of their variables have names.

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
)

type oldLine struct {
	shape string
	names []string
}

type newLine struct {
	shape     string
	variables []*variable // nil for a global
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:label %|[%#@])?\[\[(\w+)(?::(?:[^\[\]]|\[[^\]]*\])*)?\]\]:?`)
})

func shapeOf(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "label ?", "?")) }

func oldLines(patterns []string) []oldLine {
	lines := make([]oldLine, len(patterns))
	for i, pattern := range patterns {
		var shape strings.Builder
		pos := 0
		for _, at := range variablePattern().FindAllStringSubmatchIndex(pattern, -1) {
			lines[i].names = append(lines[i].names, pattern[at[2]:at[3]])
			shape.WriteString(pattern[pos:at[0]] + "?")
			pos = at[1]
		}
		lines[i].shape = shapeOf(shape.String() + pattern[pos:])
	}
	return lines
}

func newLines(texts []string, found [][]mention, locals map[string]*local) (lines []newLine) {
	for i, text := range texts {
		l := newLine{shape: shapeOf(substitute(text, found[i], func(mention) string { return "?" }))}
		for _, m := range found[i] {
			var v *variable
			if !m.isGlobal() {
				v = locals[m.id].variable
			}
			l.variables = append(l.variables, v)
		}
		if l.shape != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

// A camp is pairs whose proposals agree.
type camp struct {
	pairs  []checkline.Pair
	names  map[*variable]string
	owners map[string]*variable
}

func newCamp() *camp { return &camp{names: map[*variable]string{}, owners: map[string]*variable{}} }

func (c *camp) allows(v *variable, name string) bool {
	return c.names[v] == name || c.names[v] == "" && c.owners[name] == nil
}

func (c *camp) agrees(other *camp) bool {
	for v, name := range other.names {
		if !c.allows(v, name) {
			return false
		}
	}
	return true
}

// proposal returns the camp of one pair, or nil if that contradicts itself.
func proposal(old oldLine, fresh newLine) *camp {
	c := newCamp()
	for i, v := range fresh.variables {
		switch {
		case v == nil || v.name != "":
		case i >= len(old.names) || !c.allows(v, old.names[i]):
			return nil
		default:
			c.names[v], c.owners[old.names[i]] = old.names[i], v
		}
	}
	return c
}

func (n naming) keepOld(old []oldLine, fresh []newLine) {
	var camps []*camp
	for _, p := range checkline.Pairs(n.oldKeys(old), newKeys(fresh)) {
		own := proposal(old[p.Old], fresh[p.New])
		if own == nil {
			continue
		}
		i := slices.IndexFunc(camps, func(c *camp) bool { return c.agrees(own) })
		if i < 0 {
			i, camps = len(camps), append(camps, newCamp())
		}
		camps[i].pairs = append(camps[i].pairs, p)
		maps.Copy(camps[i].names, own.names)
		maps.Copy(camps[i].owners, own.owners)
	}
	if camps == nil {
		return
	}
	winner := slices.MaxFunc(camps, func(a, b *camp) int { return len(a.pairs) - len(b.pairs) })
	for v, name := range winner.names {
		n.give(v, name)
	}
	if len(camps) == 1 {
		return
	}
	var from checkline.Pair
	for _, p := range append(winner.pairs, checkline.Pair{Old: len(old), New: len(fresh)}) {
		n.keepOld(old[from.Old:p.Old], fresh[from.New:p.New])
		from = checkline.Pair{Old: p.Old + 1, New: p.New + 1}
	}
}

// oldKeys returns the shapes, each with those of its names that have been given out.
func (n naming) oldKeys(lines []oldLine) []string {
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = l.shape
		for _, name := range l.names {
			keys[i] += "\n"
			if n.taken[name] {
				keys[i] += name
			}
		}
	}
	return keys
}

func newKeys(lines []newLine) []string {
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = l.shape
		for _, v := range l.variables {
			keys[i] += "\n"
			if v != nil {
				keys[i] += v.name
			}
		}
	}
	return keys
}
