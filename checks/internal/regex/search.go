// Package regex matches POSIX extended regular expressions on bytes, as FileCheck does: "." and negated sets stop at
// line feeds, the match is the leftmost and then the longest, and within it each item takes as much as it can, from
// left to right. In "abcd", (a|ab)(c|bcd)(d*) gives "ab", "c" and "d".
//
// A search has two levels. The outer one (this file) finds the program's longest literal with a vectorised search
// (index.go), and tries only the starts on that line. The inner one (longest.go) walks the items from one start. Most
// have a single way to match; at the others it tries the ends from far to near, and keeps the first path to the
// farthest end. What follows an item does not depend on how it was reached, so no item is tried twice at a position,
// and the work stays about linear. Alternations and repeated groups yield all their ends at once (ends.go).
//
// Back-references void that independence. Programs with one get plain backtracking (backref.go), under a work limit.
package regex

import (
	"errors"
	"strings"
)

// A search may take baseWork steps, and workPerByte more for each byte of text that it has passed.
const (
	baseWork    = 20_000_000
	workPerByte = 200
)

// ErrTooMuchWork is the result of a search that was given up.
var ErrTooMuchWork = errors.New(
	"regex needs too much backtracking on this input; simplify its back-references or nested repetitions")

// A Matcher holds the memory of a search. The zero value is ready; it serves one goroutine.
type Matcher struct {
	prog    *Program
	text    string
	exact   string // text before folding, which back-references compare
	current []int  // group bounds on the path being tried
	best    []int  // group bounds of the best match; best[1] is -1 without one
	runs    []span // for each run, the starts already tried
	tried   map[visit]uint64
	choices int // taken on this line
	work    int
	limit   int
	depth   int
}

type span struct{ lo, hi int }

// Group returns the bounds of a group in the last match; group 0 is the whole. It is meant for groups that are
// neither repeated nor inside an alternative.
func (m *Matcher) Group(n int) (start, end int) { return m.best[2*n], m.best[2*n+1] }

// Find searches text for p. For a search that ignores case, text is Fold(exact); otherwise the two are the same.
// The edges of the text count as edges of lines.
func (m *Matcher) Find(p *Program, text, exact string) (bool, error) {
	m.reset(p, text, exact)
	key, keyLeads := p.key()
	for from := 0; from <= len(text); {
		last := len(text)
		if key != "" {
			i := Index(text[from:], key)
			if i < 0 {
				return false, nil
			}
			last = from + i
			if keyLeads {
				from = last
			} else if !p.newline {
				from += strings.LastIndexByte(text[from:last], '\n') + 1
			}
		}
		if found, err := m.tryStarts(from, last); found || err != nil {
			return found, err
		}
		from = last + 1
	}
	return false, nil
}

// key returns the longest literal that every match contains, and whether every match begins with it.
func (p *Program) key() (key string, leads bool) {
	atStart := true
	for i := range p.items {
		it := &p.items[i]
		if it.op == opLiteral && len(it.text) > len(key) {
			key, leads = it.text, atStart
		}
		atStart = atStart && it.op > opBackref
	}
	return key, leads
}

func (m *Matcher) reset(p *Program, text, exact string) {
	m.prog = p
	m.text = text
	m.exact = exact
	m.work, m.depth = 0, 0
	m.current = m.current[:0]
	m.best = m.best[:0]
	m.runs = m.runs[:0]
	for range 2 * (p.groups + 1) {
		m.current, m.best = append(m.current, -1), append(m.best, -1)
	}
	for range p.items {
		m.runs = append(m.runs, span{-1, -1})
	}
	m.forget()
}

func (m *Matcher) forget() { m.choices, m.tried = 0, nil }

// tryStarts tries the starts from to last, both included.
func (m *Matcher) tryStarts(from, last int) (bool, error) {
	lead := m.prog.lead()
	for start := m.nextStart(lead, from, last); start <= last; start = m.nextStart(lead, start+1, last) {
		if m.choices > 0 && !m.prog.newline && strings.IndexByte(m.text[max(from-1, 0):start], '\n') >= 0 {
			m.forget()
		}
		from = start + 1
		m.current[0] = start
		m.limit = baseWork + workPerByte*start
		if m.prog.backrefs {
			m.backtrack(m.prog.items, start, nil)
		} else {
			m.longest(0, start)
		}
		if m.exhausted() {
			return false, ErrTooMuchWork
		}
		if m.best[1] >= 0 {
			return true, nil
		}
	}
	return false, nil
}

func (m *Matcher) exhausted() bool { return m.work > m.limit }

// lead returns the first item that is not a group's mark.
func (p *Program) lead() *item {
	for i := range p.items {
		if it := &p.items[i]; it.op != opOpen && it.op != opClose {
			return it
		}
	}
	return &item{op: opOpen}
}

// nextStart skips the positions at which lead cannot match. A result past last means that there is none.
func (m *Matcher) nextStart(lead *item, pos, last int) int {
	if pos > last {
		return pos
	}
	window := m.text[pos:min(last+1, len(m.text))]
	var first *byteSet
	i := 0
	switch {
	case lead.op == opLiteral:
		i = strings.IndexByte(window, lead.text[0])
	case lead.op == opLineStart && pos > 0:
		i = strings.IndexByte(m.text[pos-1:last], '\n')
	case lead.op == opRun && lead.min > 0:
		first = lead.set
	case lead.sub != nil:
		first = lead.sub.first
	}
	if first != nil {
		for i < len(window) && !first[window[i]] {
			i++
		}
	}
	if i < 0 {
		return last + 1
	}
	return pos + i
}

// accept records a match that ends at pos, and reports whether none can be longer.
func (m *Matcher) accept(pos int) bool {
	if pos > m.best[1] {
		m.current[1] = pos
		copy(m.best, m.current)
	}
	return pos == len(m.text) || !m.prog.newline && m.text[pos] == '\n'
}

// holds reports whether an item that takes no text is satisfied at pos.
func (m *Matcher) holds(op op, pos int) bool {
	switch op {
	case opLineStart:
		return pos == 0 || m.text[pos-1] == '\n'
	case opLineEnd:
		return AtLineEnd(m.text, pos)
	case opWordStart:
		return !m.wordAt(pos-1) && m.wordAt(pos)
	case opWordEnd:
		return m.wordAt(pos-1) && !m.wordAt(pos)
	}
	return true
}

func (m *Matcher) wordAt(pos int) bool { return 0 <= pos && pos < len(m.text) && IsWord(m.text[pos]) }

// IsWord reports whether c is a letter, a digit or an underscore.
func IsWord(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// extent returns how far a run can reach from pos.
func (it *item) extent(text string, pos int) int {
	if it.max != unbounded {
		text = text[:min(len(text), pos+int(it.max))]
	}
	if it.set == anyButNewline {
		if i := strings.IndexByte(text[pos:], '\n'); i >= 0 {
			return pos + i
		}
		return len(text)
	}
	for set := it.set; pos < len(text) && set[text[pos]]; {
		pos++
	}
	return pos
}
