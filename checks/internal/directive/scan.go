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
func IsPrefixByte(c byte) bool { return prefixBytes[c] }

var prefixBytes = func() (is [256]bool) {
	for c := range is {
		is[c] = regex.IsWord(byte(c)) || c == '-'
	}
	return is
}()

// ParseSuffix parses what follows a check prefix. If that makes a directive, c is left after its colon.
func ParseSuffix(prefix source.Cursor, c *source.Cursor) (h Header, ok bool, err *source.Error) {
	h = Header{Prefix: prefix.Text, Count: 1}
	if c.Eat("-NEXT:") { // nine in ten of generated checks
		h.Kind = Next
		return h, true, nil
	}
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
	prefixes []prefix  // longest first
	ahead    []mention // those that it has not passed
	warnings []*source.Error
}

func sortedPrefixes(checks, comments []string) []prefix {
	list := make([]prefix, 0, len(checks)+len(comments))
	for _, p := range checks {
		list = append(list, newPrefix(p, false))
	}
	for _, p := range comments {
		list = append(list, newPrefix(p, true))
	}
	slices.SortStableFunc(list, func(a, b prefix) int { return len(b.text) - len(a.text) })
	return list
}

// next fills in the header of the next directive and the rest of its line, and returns its place: zero at the end.
func (s *scanner) next(d *Directive) (at source.Pos, err *source.Error) {
	for len(s.ahead) > 0 {
		m := s.ahead[0]
		s.ahead = s.ahead[1:]
		if m.start < s.Pos.Offset {
			continue
		}
		p := &s.prefixes[m.prefix]
		s.Skip(m.start - s.Pos.Offset)
		name := s.Skip(len(p.text))
		after := s.Cursor
		var ok bool
		if p.comment {
			ok = after.Eat(":")
		} else if d.Header, ok, err = ParseSuffix(name, &after); err != nil {
			return name.Pos, err
		}
		if !ok {
			s.Skip(wordLength(s.Text))
			if !p.comment {
				s.warnIfHidden()
			}
			continue
		}
		s.Cursor = after
		rest := s.Skip(lineLength(s.Text))
		if !p.comment {
			p.used = true
			d.Cursor = rest
			return name.Pos, nil
		}
	}
	return source.Pos{}, nil
}

// warnIfHidden warns if the word just passed is no directive only because a non-breaking space precedes its colon.
func (s *scanner) warnIfHidden() {
	if s.At("\u00a0:") || s.At("\xa0:") {
		s.warnings = append(s.warnings,
			&source.Error{Pos: s.Pos, Text: "a non-breaking space before the colon hides this directive", Mild: true})
	}
}

// end returns where FileCheck's search for directives stops: after the last word that holds a prefix anywhere.
func (s *scanner) end() source.Pos {
	_, _ = s.next(new(Directive)) // only comments are left
	last := -1
	for _, p := range s.prefixes {
		for i := regex.Index(s.Text[last+1:], p.text); i >= 0; i = regex.Index(s.Text[last+1:], p.text) {
			last += i + 1
		}
	}
	if last < 0 {
		return s.Pos
	}
	return s.Pos.Add(last + wordLength(s.Text[last:]))
}

// unused returns the check prefixes that no directive has had, sorted.
func (s *scanner) unused() (names []string) {
	for _, p := range s.prefixes {
		if !p.comment && !p.used {
			names = append(names, p.text)
		}
	}
	slices.Sort(names)
	return names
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
