package generate

import (
	"fmt"
	"slices"
)

// A block is the checks of one function under one prefix.
type block struct {
	prefix string
	*function
	visible []string // the prefixes of the RUN line that chose it, up to its own
	first   bool     // of its function
	options *options // those that hold at its place
}

// A conflict is a RUN line that would have no checks for a function that it prints.
type conflict struct {
	source   *source
	function string
}

// losesChecks reports whether the RUN line of a conflict has had checks for the function so far.
func (u *updater) losesChecks(c conflict) bool {
	return !u.options.kind.labelled && u.options.kind != mcKind || isGlobalGroup(c.function) ||
		slices.ContainsFunc(u.groups[groupOf(c.function)], func(l *line) bool {
			return !l.authored && slices.Contains(c.source.prefixes, l.prefix)
		})
}

// agreed returns the form of a function that all RUN lines with the prefix print, or nil.
func (u *updater) agreed(prefix, name string) *function {
	sources := u.byPrefix[prefix]
	if slices.ContainsFunc(sources, func(s *source) bool { return s.functions[name] == nil }) {
		return nil
	}
	form := sources[0].functions[name]
	if !slices.ContainsFunc(sources[1:], func(s *source) bool { return !s.functions[name].equal(form) }) {
		return form
	}
	if form.loose == nil {
		return nil
	}
	key, form := form.loose()
	for _, s := range sources[1:] {
		var own []string
		if own, form = s.functions[name].loose(); !slices.Equal(own, key) {
			return nil
		}
	}
	return form
}

// choose gives each RUN line the first of its prefixes on whose lines a function agrees, which would not give another
// line a second block, and whose block is of use. It also returns the lines that print the function and are left out.
func (u *updater) choose(name string, useful func(block) bool) (blocks []block, left []*source) {
	covered := map[*source]bool{}
	for _, s := range u.sources {
		for i, prefix := range s.prefixes {
			if slices.ContainsFunc(u.byPrefix[prefix], func(s *source) bool { return covered[s] }) {
				continue
			}
			b := block{
				prefix: prefix, function: u.agreed(prefix, name), visible: s.prefixes[:i+1], first: blocks == nil,
				options: u.options,
			}
			if b.function == nil || !useful(b) {
				continue
			}
			blocks = append(blocks, b)
			for _, s := range u.byPrefix[prefix] {
				covered[s] = true
			}
		}
		if !covered[s] && s.functions[name] != nil {
			left = append(left, s)
		}
	}
	return blocks, left
}

// blocks returns the blocks of a function. A RUN line that is left without one is a conflict.
func (u *updater) blocks(name string) []block {
	blocks, left := u.choose(name, func(block) bool { return true })
	for _, b := range blocks {
		u.used[b.prefix] = true
	}
	for _, s := range left {
		if !u.frozen[groupOf(name)] {
			u.conflicts = append(u.conflicts, conflict{source: s, function: name})
		}
	}
	u.hintAtOrder(name, blocks)
	return blocks
}

func (u *updater) writeBlocks(name string, o *options, write func(block)) {
	for _, b := range u.blocks(name) {
		b.options = o
		u.writeUnlessFrozen(b, write)
	}
}

// writeUnlessFrozen has a frozen block written all the same, for the variables that later blocks use, and discards it.
func (u *updater) writeUnlessFrozen(b block, write func(block)) {
	mark := len(u.out)
	write(b)
	if u.frozen[groupOf(b.name)] {
		u.out = u.out[:mark]
	}
}

// arrange returns the functions whose checks stand at each place. Checks must come in the order of the output, so
// those of a function that a RUN line prints late move down, behind the one before it.
func (u *updater) arrange(places map[string]int) map[int][]string {
	for moved := true; moved; {
		moved = false
		for _, s := range u.sources {
			floor := 0
			for _, f := range s.order {
				if place, ok := places[f.name]; ok {
					moved, floor = moved || place < floor, max(floor, place)
					places[f.name] = floor
				}
			}
		}
	}
	arranged := map[int][]string{}
	for _, s := range u.sources {
		next := map[int]int{} // at each place, the index of the function that this line prints next
		for _, f := range slices.Backward(s.order) {
			place, ok := places[f.name]
			if !ok {
				continue
			}
			if _, ok := next[place]; !ok {
				next[place] = len(arranged[place])
			}
			if i := slices.Index(arranged[place], f.name); i >= 0 {
				next[place] = i
			} else {
				arranged[place] = slices.Insert(arranged[place], next[place], f.name)
			}
		}
	}
	return arranged
}

// hintAtOrder notes, once, where a shared prefix could stand for several blocks if it came first.
func (u *updater) hintAtOrder(name string, blocks []block) {
	if u.hinted || len(blocks) < 2 {
		return
	}
	for _, prefix := range u.prefixesInOrder() {
		sharing := u.byPrefix[prefix]
		within := 0
		for _, b := range blocks {
			if !slices.ContainsFunc(u.byPrefix[b.prefix], func(s *source) bool {
				return !slices.Contains(sharing, s)
			}) {
				within++
			}
		}
		if within > 1 && u.agreed(prefix, name) != nil {
			u.hinted = true
			u.notes = append(u.notes, Note{sharing[0].Line, fmt.Sprintf(
				"%s gets %d identical blocks; list %s first in --check-prefixes to share one", name, within, prefix)})
			return
		}
	}
}
