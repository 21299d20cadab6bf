package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Change is checks.Change.
type Change struct {
	Prefix       string
	Functions    int
	Instructions int
}

// A labelled is the checks under one label.
type labelled struct {
	line     int
	patterns []string
}

// checksByLabel returns the patterns of a prefix under each of its labels.
func checksByLabel(lines []line, prefix string) map[string]*labelled {
	blocks := map[string]*labelled{}
	label := ""
	for _, l := range lines {
		if l.prefix != prefix {
			continue
		}
		suffix, pattern := l.suffix, l.pattern
		pattern = strings.TrimSpace(pattern)
		if suffix == "-LABEL" {
			label, pattern = labelGroup(pattern), ""
		}
		if pattern == "{{.*}}" { // the list of unused prefixes
			continue
		}
		if blocks[label] == nil {
			blocks[label] = &labelled{line: l.number}
		}
		if pattern != "" {
			blocks[label].patterns = append(blocks[label].patterns, suffix+":"+pattern)
		}
	}
	return blocks
}

func (b *labelled) instructions() (n int) {
	if b == nil {
		return 0
	}
	for _, p := range b.patterns {
		suffix, text, _ := strings.Cut(p, ":")
		first, _, _ := strings.Cut(text, " ")
		isLabel := strings.HasSuffix(first, ":") || strings.HasSuffix(first, ":]]") || strings.HasPrefix(first, "bb.")
		if suffix != "-SAME" && !isLabel && !strings.ContainsAny(first[:1], ";#@/.") && text != "{{  $}}" {
			n++
		}
	}
	return n
}

// kept returns the functions whose checks are as they were, under every prefix.
func (u *updater) kept() (names []string) {
	same := map[string]bool{}
	for _, prefix := range u.prefixesInOrder() {
		before := checksByLabel(u.lines, prefix)
		for name, b := range checksByLabel(u.out, prefix) {
			sofar, seen := same[name]
			same[name] = (sofar || !seen) && before[name] != nil && slices.Equal(before[name].patterns, b.patterns)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(same)), func(name string) bool {
		return !same[name] || name == ""
	})
}

// changes compares the old checks with the new, and notes the functions that have lost theirs.
func (u *updater) changes() (changes []Change) {
	checked, had := map[string]bool{}, map[string]int{}
	for _, prefix := range u.prefixesInOrder() {
		before, after := checksByLabel(u.lines, prefix), checksByLabel(u.out, prefix)
		c := Change{Prefix: prefix}
		for label, b := range after {
			checked[label] = true
			if old := before[label]; old == nil || !slices.Equal(old.patterns, b.patterns) {
				c.Functions++
				c.Instructions += b.instructions() - old.instructions()
			}
		}
		for label, old := range before {
			had[label] = old.line
			if after[label] == nil {
				c.Functions++
				c.Instructions -= old.instructions()
			}
		}
		if c.Functions > 0 {
			changes = append(changes, c)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(had)) {
		if u.generated && label != "" && !checked[label] {
			u.notes = append(u.notes,
				Note{had[label], fmt.Sprintf("removes the checks under %q, which no RUN line prints any more", label)})
		}
	}
	return changes
}
