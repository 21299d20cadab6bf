package causes

import (
	"slices"
)

// A naming tells, for one function, the names that merely follow another edit from those that are a change in
// themselves. When in doubt it says the latter, as what follows along is accepted without being named.
type naming struct {
	*reading
	inserted map[string]bool    // the results of inserted lines
	removed  map[string][]*line // removed lines, by their results
	defined  map[string]bool    // the new names of results
	live     map[string]bool    // names on lines that have not changed
}

func (r *reading) newNaming(inserted, removed []*line) *naming {
	n := &naming{reading: r, inserted: map[string]bool{}, removed: map[string][]*line{}, defined: map[string]bool{}}
	for _, l := range inserted {
		n.inserted[l.result()] = true
	}
	for _, l := range removed {
		n.removed[l.result()] = append(n.removed[l.result()], l)
	}
	n.shifted = n.shifted || slices.ContainsFunc(slices.Concat(inserted, removed), func(l *line) bool {
		return l.opcode != 0 && l.result() != ""
	})
	for _, c := range r.compared {
		for _, renamed := range c.renamed {
			if renamed.defines && !isPermutation(c.renamed) {
				n.defined[renamed.to.text] = true
			}
		}
	}
	return n
}

// follows reports whether another edit accounts for a name: values are numbered anew, or a copy has come or gone.
func (n *naming) follows(r renaming) bool {
	if r.to.class == value && n.shifted {
		return true
	}
	bypasses := func(l *line) bool { return l.mentions(r.to.text) }
	return !r.defines && (n.inserted[r.to.text] && n.isLive(r.from.text) ||
		slices.ContainsFunc(n.removed[r.from.text], bypasses))
}

func (n *naming) isLive(name string) bool {
	if n.live == nil {
		n.live = map[string]bool{}
		for _, row := range n.context {
			for _, t := range tokenize(row) {
				n.live[t.text] = true
			}
		}
		for _, l := range n.new {
			for _, t := range l.tokens {
				n.live[t.text] = n.live[t.text] || !n.taken[l]
			}
		}
	}
	return n.live[name]
}

// isPermutation reports whether a line has the same names as before, in other places.
func isPermutation(renamed []renaming) bool {
	var from, to []string
	for _, r := range renamed {
		from, to = append(from, r.from.text), append(to, r.to.text)
	}
	slices.Sort(from)
	slices.Sort(to)
	return slices.Equal(from, to)
}

func (n *naming) edits(compared []comparison) (edits []edit) {
	for _, c := range compared {
		own := slices.DeleteFunc(slices.Clone(c.renamed), n.follows)
		if len(own) == 0 {
			continue
		}
		// A name that no renamed result explains, while the old one is still in use, is another operand.
		unexplained := func(r renaming) bool { return !r.defines && !n.defined[r.to.text] }
		stray := func(r renaming) bool { return unexplained(r) && (r.to.class == value || n.isLive(r.from.text)) }
		e := edit{kind: Edited, context: []string{"in " + c.new.title()}, old: c.old, new: c.new}
		switch {
		case len(n.defined) == 0 && isPermutation(own):
			e.summary = "operands swapped"
		case len(n.defined) == 0 && slices.ContainsFunc(own, stray):
			e.summary = "another register or value is read"
		default:
			e.kind = Renamed
			e.summary = "only registers renamed"
			e.context = nil
		}
		e.key = e.summary
		edits = append(edits, e)
	}
	return edits
}
