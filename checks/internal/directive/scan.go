// Package directive finds the directives of a check file and arranges them for matching.
package directive

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/checks/internal/source"
)

// A Kind is a directive's suffix.
type Kind uint8

// The kinds. EOF is the end of the input, to which trailing NOTs and DAGs belong.
const (
	Plain Kind = iota
	Next
	Same
	Empty
	Not
	Dag
	Label
	EOF
	comment
)

// Suffixes holds the suffix of each Kind, without its hyphen.
var Suffixes = [...]string{Next: "NEXT", Same: "SAME", Empty: "EMPTY", Not: "NOT", Dag: "DAG", Label: "LABEL"}

// A Header is a directive up to its colon.
type Header struct {
	Prefix  string
	Count   int32
	Kind    Kind
	Literal bool
}

// IsPrefixByte reports whether c can be part of a prefix.
func IsPrefixByte(c byte) bool { return regex.IsWord(c) || c == '-' }

// ParseSuffix parses what follows a check prefix. If that makes a directive, c is left after its colon.
func ParseSuffix(prefix source.Cursor, c *source.Cursor) (h Header, ok bool, err *source.Error) {
	h = Header{Prefix: prefix.Text, Count: 1}
	misspelled := c.Eat("_")
	if misspelled || c.Eat("-") {
		ok, err = h.parseKind(c)
	} else {
		ok = true
	}
	ok = ok && err == nil && h.parseModifiers(c)
	if misspelled && (ok || err != nil) {
		err = prefix.Errorf("misspelled directive '%s'", c.Pos.Buf.Text[prefix.Pos.Offset:c.Pos.Offset])
	}
	return h, ok && err == nil, err
}

func (h *Header) parseKind(c *source.Cursor) (bool, *source.Error) {
	if c.Eat("COUNT-") {
		start := *c
		sign := len(c.Text) - len(strings.TrimPrefix(c.Text, "-"))
		c.Skip(sign)
		digits := c.SkipAny("0123456789")
		n, err := strconv.ParseInt(start.Text[:sign+len(digits.Text)], 10, 64)
		if err != nil {
			*c = start
		}
		if err != nil || n <= 0 || n > math.MaxInt32 || !c.At(":") && !c.At("{") {
			return false, c.Errorf("invalid count in -COUNT specification on prefix '%s'", h.Prefix)
		}
		h.Count = int32(n)
		return true, nil
	}
	start := *c
	if h.Kind = eatKind(c); h.Kind != Plain && c.At("-") {
		rest := *c
		rest.Skip(1)
		other := eatKind(&rest)
		if other != Plain && rest.At(":") && (h.Kind == Not) != (other == Not) && h.Kind != Label && other != Label {
			*c = start
			return false, c.Errorf("unsupported -NOT combo on prefix '%s'", h.Prefix)
		}
	}
	return h.Kind != Plain, nil
}

func eatKind(c *source.Cursor) Kind {
	for k := Next; k <= Label; k++ {
		if c.Eat(Suffixes[k]) {
			return k
		}
	}
	return Plain
}

func (h *Header) parseModifiers(c *source.Cursor) bool {
	const space = " \t\n\v\f\r"
	if !c.Eat("{") {
		return c.Eat(":")
	}
	h.Literal = true
	for more := true; more; more = c.Eat(",") {
		c.SkipAny(space)
		if !c.Eat("LITERAL") {
			return false
		}
		c.SkipAny(space)
	}
	return c.Eat("}:")
}

// A scanner steps from one directive to the next.
type scanner struct {
	source.Cursor
	prefixes []candidate // longest first
	// skipped is called for a check prefix that begins a word but no directive.
	skipped func(prefix source.Cursor)
}

type candidate struct {
	text    string
	comment bool
	next    int // offset of its next occurrence
}

func newScanner(buf *source.Buffer, checks, comments []string) *scanner {
	s := &scanner{Cursor: source.Cursor{Pos: source.Pos{Buf: buf}, Text: buf.Text}}
	s.prefixes = make([]candidate, 0, len(checks)+len(comments))
	for _, p := range checks {
		s.prefixes = append(s.prefixes, candidate{text: p, next: -1})
	}
	for _, p := range comments {
		s.prefixes = append(s.prefixes, candidate{text: p, comment: true, next: -1})
	}
	slices.SortStableFunc(s.prefixes, func(a, b candidate) int { return len(b.text) - len(a.text) })
	return s
}

// nearest returns the longest of the prefixes that occur first, or nil.
func (s *scanner) nearest() (best *candidate) {
	for i := range s.prefixes {
		p := &s.prefixes[i]
		if p.next < s.Pos.Offset {
			p.next = math.MaxInt
			if j := strings.Index(s.Text, p.text); j >= 0 {
				p.next = s.Pos.Offset + j
			}
		}
		if p.next != math.MaxInt && (best == nil || p.next < best.next) {
			best = p
		}
	}
	return best
}

// next returns the next directive's header, its place, and the rest of its line. The place is zero at the end.
func (s *scanner) next() (h Header, at source.Pos, rest source.Cursor, err *source.Error) {
	for p := s.nearest(); p != nil; p = s.nearest() {
		before := s.Skip(p.next - s.Pos.Offset).Text
		prefix := s.Skip(len(p.text))
		after, ok := s.Cursor, false
		switch {
		case before != "" && IsPrefixByte(before[len(before)-1]):
		case p.comment:
			h, ok = Header{Kind: comment}, after.Eat(":")
		default:
			if h, ok, err = ParseSuffix(prefix, &after); err != nil {
				return h, prefix.Pos, rest, err
			}
			if !ok {
				s.skipped(prefix)
			}
		}
		if ok {
			s.Cursor = after
			return h, prefix.Pos, s.Skip(lineLength(s.Text)), nil
		}
		for s.Text != "" && IsPrefixByte(s.Text[0]) {
			s.Skip(1)
		}
	}
	return Header{}, source.Pos{}, rest, nil
}

func lineLength(s string) int {
	// Looking at a window first keeps a file with only carriage returns linear.
	for n := 0; ; n += 1024 {
		window := s[n:min(n+1024, len(s))]
		end := strings.IndexByte(window, '\n')
		if end < 0 {
			end = len(window)
		}
		if cr := strings.IndexByte(window[:end], '\r'); cr >= 0 {
			end = cr
		}
		if end < 1024 {
			return n + end
		}
	}
}
