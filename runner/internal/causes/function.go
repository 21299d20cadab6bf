package causes

// This file explains the diff of one function. The diff's own pairs are a guess made line by line, so its lines are
// paired anew, by rules of falling strictness:
//
//	- v_add v0, v1, v2     the same line, or the same but for names, elsewhere: it has moved
//	- s_setpc_b64 s[4:5]   the same opcode, or else the same operands, on the spot: it was edited
//	+ s_nop 0              what is left was inserted or removed
//
// Lines that seem to have moved may as well have been edited into each other, so both readings are tried, and the one
// with fewer causes is taken.

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
)

// A line is a check that is not met, or a line of output that no check wants.
type line struct {
	statement
	row     checks.DiffLine
	hunk    int
	spot    int   // lines with no context between them share it
	partner *line // the line that the diff has compared it with

	before, after *checks.DiffLine // the nearest rows that the output has, if the hunk shows them
}

func (l *line) opcodeText() string {
	if l.opcode < 0 {
		return ""
	}
	return l.tokens[l.opcode].text
}

// key joins the tokens of l. Those for which abstract holds give only their shape.
func (l *line) key(abstract func(token) bool) string {
	var b strings.Builder
	for _, t := range l.tokens {
		if abstract(t) {
			b.WriteString(t.shape())
		} else {
			b.WriteString(t.text)
		}
		b.WriteByte(' ')
	}
	return b.String()
}

// exactKey leaves values out, as a check has holes where the output has them.
func (l *line) exactKey() string { return l.key(func(t token) bool { return t.class >= value }) }
func (l *line) shapeKey() string { return l.key(token.isName) }

type function struct {
	old, new []*line
	context  []checks.DiffLine
	certain  []edit // what needs no pairing
}

// newFunction reads hunks, of which the first has the given index.
func newFunction(hunks []checks.Hunk, first int) *function {
	f := &function{}
	spot := 0
	for h, hunk := range hunks {
		var previous *line
		spot++
		for i, row := range hunk.Lines {
			if row.Kind == checks.Context {
				f.context = append(f.context, row)
				spot, previous = spot+1, nil
				continue
			}
			l := &line{statement: parse(row), row: row, hunk: first + h, spot: spot}
			l.before, l.after = neighbour(hunk.Lines, i, -1), neighbour(hunk.Lines, i, 1)
			f.add(l, previous)
			previous = l
		}
	}
	return f
}

// neighbour returns the nearest line in a direction that is not itself inserted or removed.
func neighbour(rows []checks.DiffLine, i, step int) *checks.DiffLine {
	const reach = 8
	for j := i + step; 0 <= j && j < len(rows) && (j-i)*step <= reach; j += step {
		if rows[j].Kind == checks.Context || rows[j].Changed != nil {
			return &rows[j]
		}
	}
	return nil
}

// remarks are the notes of a diff that say more than its lines do.
var remarks = []struct{ note, summary string }{
	{"not found, so the", "a function or label is missing"},
	{"too many mismatches", "too many differences to sort"},
	{"undefined variable", "a check uses an undefined variable"},
	{"also matches the rest of the line before", "a CHECK-NEXT matches on the line before"},
}

func (f *function) add(l, previous *line) {
	for _, r := range remarks {
		if l.row.Kind == checks.Expected && strings.HasPrefix(l.row.Note, r.note) {
			f.certain = append(f.certain, edit{kind: Edited, key: r.summary, summary: r.summary, old: l})
			return
		}
	}
	switch l.row.Kind {
	case checks.Forbidden:
		summary := l.title() + " appears where a check forbids it"
		f.certain = append(f.certain, edit{kind: Forbidden, key: summary, summary: summary, new: l})
	case checks.Expected:
		f.old = append(f.old, l)
	default:
		f.new = append(f.new, l)
		if previous != nil && previous.row.Kind == checks.Expected && l.row.CheckLine > 0 &&
			previous.row.CheckLine == l.row.CheckLine {
			l.partner, previous.partner = previous, l
		}
	}
}

// edits returns the plainest explanation of the function's diff.
func (f *function) edits() []edit {
	r := f.newReading()
	r.pairMoved()
	moved := len(r.edits) > 0
	r.pairEdited()
	edits := r.finish()
	if moved {
		r = f.newReading()
		r.pairPartners(func(old, new *line) bool { return old.title() == new.title() || related(old, new) })
		r.pairMoved()
		r.pairEdited()
		if other := r.finish(); countKeys(other) < countKeys(edits) {
			edits = other
		}
	}
	joinChains(edits, Removed)
	joinChains(edits, Inserted)
	joinRewrite(edits)
	return append(edits, f.certain...)
}

func countKeys(edits []edit) int {
	keys := map[string]bool{}
	for _, e := range edits {
		keys[e.key] = true
	}
	return len(keys)
}

// A reading is one way to pair the lines of a function.
type reading struct {
	*function
	taken    map[*line]bool
	edits    []edit
	compared []comparison
	shifted  bool // lines have come, gone or moved, and the compiler may have numbered its values anew
}

func (f *function) newReading() *reading { return &reading{function: f, taken: map[*line]bool{}} }

func (r *reading) pair(old, new *line) {
	r.taken[old], r.taken[new] = true, true
	c := compare(old, new)
	r.edits = append(r.edits, c.edits...)
	r.compared = append(r.compared, c)
}

func (r *reading) pairPartners(accept func(old, new *line) bool) {
	for _, old := range r.old {
		if new := old.partner; new != nil && !r.taken[old] && !r.taken[new] && accept(old, new) {
			r.pair(old, new)
		}
	}
}

// pairBy pairs the free lines that have the same key, in order. It calls also, if that is not nil, for each pair.
func (r *reading) pairBy(key func(*line) string, also func(old, new *line)) {
	waiting := map[string][]*line{}
	for _, l := range r.new {
		if !r.taken[l] {
			k := key(l)
			waiting[k] = append(waiting[k], l)
		}
	}
	for _, old := range r.old {
		if r.taken[old] || len(waiting) == 0 {
			continue
		}
		if k := key(old); len(waiting[k]) > 0 {
			r.pair(old, waiting[k][0])
			if also != nil {
				also(old, waiting[k][0])
			}
			waiting[k] = waiting[k][1:]
		}
	}
}

func (r *reading) move(old, new *line) {
	const summary = "only the order changed"
	if old.partner != new {
		r.shifted = true
		r.edits = append(r.edits, edit{kind: Reordered, key: summary, summary: summary, old: old, new: new})
	}
}

func (r *reading) pairMoved() {
	r.pairPartners(func(old, new *line) bool { return old.exactKey() == new.exactKey() })
	r.pairBy((*line).exactKey, r.move)
	r.pairPartners(func(old, new *line) bool { return old.shapeKey() == new.shapeKey() })
	r.pairBy((*line).shapeKey, r.move)
}

func (r *reading) pairEdited() {
	r.pairPartners(func(old, new *line) bool { return old.title() == new.title() })
	r.pairNear(func(old, new *line) bool { return old.title() == new.title() })
	r.pairPartners(related)
	r.pairNear(related)
	r.pairBy((*line).title, r.move)
}

// pairNear pairs free lines that stand on the same spot.
func (r *reading) pairNear(accept func(old, new *line) bool) {
	const reach = 32 // bounds the work on a function that is rewritten from end to end
	next := 0
	for _, old := range r.old {
		for next < len(r.new) && (r.new[next].spot < old.spot || r.taken[r.new[next]]) {
			next++
		}
		for _, new := range r.new[next:min(next+reach, len(r.new))] {
			if !r.taken[old] && !r.taken[new] && new.spot == old.spot && accept(old, new) {
				r.pair(old, new)
			}
		}
	}
}

// related reports whether one instruction has likely taken the place of another.
func related(old, new *line) bool {
	if old.opcode < 0 || new.opcode < 0 || old.isInstruction() != new.isInstruction() {
		return false
	}
	if old.partner == new &&
		(old.row.Changed != nil && !old.tokens[old.opcode].changed || akin(old.opcodeText(), new.opcodeText())) {
		return true
	}
	if old.opcode == 0 && old.partner == new && len(old.tokens) > 2 && len(old.tokens) < len(new.tokens) {
		// A handwritten check may leave out the last operands.
		new = &line{statement: statement{tokens: new.tokens[:len(old.tokens)]}}
	}
	if old.opcode == 0 {
		return sameOperandShapes(old, new) || old.result() != "" && old.result() == new.result()
	}
	// Where the result has a name of its own, the inputs tell.
	var inputs, shared int
	for _, t := range old.tokens[old.opcode+1:] {
		if t.isName() {
			inputs++
			if new.mentions(t.text) {
				shared++
			}
		}
	}
	return shared > 0 && shared == inputs || sameOperandShapes(old, new) && (old.partner == new || shared > 0)
}

// akin reports whether two opcodes have more parts in common than not, as s_setpc_b64 and s_swappc_b64 do.
func akin(a, b string) bool {
	from, to := differingParts(a, b)
	parts := func(word string) int { return strings.Count(word, "_") + 1 }
	return parts(a) > 2*parts(from) && parts(b) > 2*parts(to)
}

// finish accounts for the lines that are left, and for the names that differ.
func (r *reading) finish() []edit {
	var inserted, removed []*line
	for _, l := range r.old {
		if !r.taken[l] {
			removed = append(removed, l)
			r.edits = append(r.edits, lineEdit(Removed, l))
		}
	}
	for _, l := range r.new {
		if !r.taken[l] {
			inserted = append(inserted, l)
			r.edits = append(r.edits, lineEdit(Inserted, l))
		}
	}
	return append(r.edits, r.newNaming(inserted, removed).edits(r.compared)...)
}

func lineEdit(kind Kind, l *line) edit {
	summary := l.title() + " " + string(kind)
	e := edit{kind: kind, key: summary, summary: summary, general: summary + tiedLines}
	if l.isInstruction() {
		e.instructions = 1
	}
	if kind == Inserted {
		e.new = l
	} else {
		e.old, e.instructions = l, -e.instructions
	}
	if l.after != nil {
		e.context = append(e.context, "before "+parse(*l.after).title())
	}
	if l.before != nil {
		e.context = append(e.context, "after "+parse(*l.before).title())
	}
	return e
}

// functions cuts the hunks of one FileCheck command where the label changes, and returns the edits of all.
func functions(hunks []checks.Hunk) (edits []edit) {
	for start := 0; start < len(hunks); {
		n := slices.IndexFunc(hunks[start:], func(h checks.Hunk) bool { return h.Label != hunks[start].Label })
		if n < 0 {
			n = len(hunks) - start
		}
		f := newFunction(hunks[start:start+n], start)
		found := f.edits()
		if all := slices.Concat(f.old, f.new); found == nil && all != nil {
			const summary = "a line differs in its blanks, or in what a pattern allows"
			found = []edit{{kind: Edited, key: summary, summary: summary, old: all[0], new: all[0].partner}}
		}
		edits = append(edits, found...)
		start += n
	}
	return edits
}
