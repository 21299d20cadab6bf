package regex

import "strings"

type op uint8

const (
	opLiteral op = iota
	opRun        // min to max bytes of a set
	opAlt        // one of several sequences
	opRepeat     // a sequence, min to max times
	opBackref
	opOpen
	opClose
	opLineStart
	opLineEnd
	opWordStart
	opWordEnd
)

const unbounded = -1

// An item is one element of a sequence. Parentheses are marks in the sequence, not items that hold others.
type item struct {
	op       op
	min, max int16
	group    int32
	text     string
	set      *byteSet
	sub      *composite
}

type composite struct {
	branches [][]item
	first    *byteSet // the bytes that a match can begin with; nil if it can be empty
}

func newComposite(op op, branches [][]item, lo, hi int16) item {
	sub := &composite{branches: branches}
	first, empty := new(byteSet), lo == 0
	for _, branch := range branches {
		empty = addFirst(first, branch) || empty
	}
	if !empty {
		sub.first = first
	}
	return item{op: op, min: lo, max: hi, sub: sub}
}

// addFirst adds the bytes that can begin seq to set, and reports whether that may not be all.
func addFirst(set *byteSet, seq []item) (open bool) {
	for _, it := range seq {
		switch it.op {
		case opLiteral:
			set[it.text[0]] = true
			return false
		case opRun:
			set.addSet(it.set)
			if it.min > 0 {
				return false
			}
		case opAlt, opRepeat:
			if it.sub.first != nil {
				set.addSet(it.sub.first)
			}
			return it.sub.first == nil
		case opBackref:
			return true
		}
	}
	return true
}

// A Program is a concatenation of literals and expressions, cheap enough to build anew for every search.
type Program struct {
	items    []item
	groups   int32
	backrefs bool
	newline  bool
}

// Reset empties p and keeps its memory.
func (p *Program) Reset() { *p = Program{items: p.items[:0]} }

// Empty reports whether nothing has been appended to p.
func (p *Program) Empty() bool { return len(p.items) == 0 }

// Literal appends text that stands for itself.
func (p *Program) Literal(text string) {
	if text != "" {
		p.items = append(p.items, item{op: opLiteral, text: text})
		p.newline = p.newline || strings.IndexByte(text, '\n') >= 0
	}
}

// Expr appends e. Its groups are numbered on from those of p, while its back-references keep their numbers.
func (p *Program) Expr(e *Expr) {
	if e.groups == 0 {
		p.items = append(p.items, e.items...)
	} else {
		p.items = appendShifted(p.items, e.items, p.groups)
	}
	p.groups += int32(e.groups)
	p.backrefs = p.backrefs || e.backrefs
	p.newline = p.newline || e.newline
}

func appendShifted(dst, items []item, by int32) []item {
	for _, it := range items {
		switch it.op {
		case opOpen, opClose:
			it.group += by
		case opAlt, opRepeat:
			sub := &composite{first: it.sub.first}
			for _, branch := range it.sub.branches {
				sub.branches = append(sub.branches, appendShifted(nil, branch, by))
			}
			it.sub = sub
		}
		dst = append(dst, it)
	}
	return dst
}

// Open begins a group and returns its number.
func (p *Program) Open() int {
	p.groups++
	p.items = append(p.items, item{op: opOpen, group: p.groups})
	return int(p.groups)
}

// Close ends a group.
func (p *Program) Close(group int) { p.items = append(p.items, item{op: opClose, group: int32(group)}) }

// Backref appends a reference to the text of a closed group.
func (p *Program) Backref(group int) {
	p.items = append(p.items, item{op: opBackref, group: int32(group)})
	p.backrefs = true
}

// LineStart appends "^".
func (p *Program) LineStart() { p.items = append(p.items, item{op: opLineStart}) }

// LineEnd appends "$".
func (p *Program) LineEnd() { p.items = append(p.items, item{op: opLineEnd}) }

// Groups returns the number of groups in e.
func (e *Expr) Groups() int { return e.groups }

// Fold lowers the ASCII letters of s and keeps every other byte.
func Fold(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for i := range len(s) {
		c := s[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		b.WriteByte(c)
	}
	return b.String()
}
