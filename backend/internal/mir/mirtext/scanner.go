package mirtext

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// fail ends parsing, from any depth; catch turns that into the returned error.
func fail(file string, line, column int, format string, args ...any) {
	panic(&ir.Error{File: file, Line: line, Column: column, Message: fmt.Sprintf(format, args...)})
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *ir.Error:
		*err = cause
	case *mir.Unsupported:
		*err = cause
	default:
		panic(cause)
	}
}

var isNameByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' ||
			strings.ContainsRune("_-.$", rune(c))
	}
	return table
}()

// scanner reads the words of a function's body. Every method that takes a word also skips the blanks and comments
// behind it, but not the end of the line.
type scanner struct {
	file string
	text string
	pos  int
	// line is the number of the line that starts at lineStart.
	line, lineStart int
	// comments are the runs of them that may lie ahead.
	comments []commentRun
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.pos, format, args...) }

func (s *scanner) failAt(pos int, format string, args ...any) {
	fail(s.file, s.line, max(pos-s.lineStart, 0)+1, format, args...)
}

// peek gives the next byte; the end of the text reads as the end of a line.
func (s *scanner) peek() byte {
	if s.pos < len(s.text) {
		return s.text[s.pos]
	}
	return '\n'
}

func (s *scanner) at(prefix string) bool {
	rest := s.text[s.pos:]
	return len(rest) >= len(prefix) && rest[:len(prefix)] == prefix
}

func (s *scanner) skip() {
	if s.pos < len(s.text) && startsBlank[s.text[s.pos]] {
		s.skipSome()
	}
}

var startsBlank = [256]bool{' ': true, '\t': true, '\r': true, ';': true, '/': true}

func (s *scanner) skipSome() {
	for {
		rest, n := s.text[s.pos:], 0
		for n < len(rest) && (rest[n] == ' ' || rest[n] == '\t' || rest[n] == '\r') {
			n++
		}
		s.pos += n
		if c := s.peek(); c == ';' {
			s.toLineEnd()
			return
		} else if c != '/' || s.comment() == "" {
			return
		}
	}
}

// comment takes a /* ... */ comment.
func (s *scanner) comment() string {
	if !s.at("/*") {
		return ""
	}
	end := strings.Index(s.text[s.pos:], "*/")
	if end < 0 {
		s.fail("unterminated comment")
	}
	s.pos += end + 2
	return s.text[s.pos-end-2 : s.pos]
}

func (s *scanner) toLineEnd() {
	if end := strings.IndexByte(s.text[s.pos:], '\n'); end >= 0 {
		s.pos += end
	} else {
		s.pos = len(s.text)
	}
}

// nextLine moves to the first word of a line, skipping empty lines, and reports whether there is one.
func (s *scanner) nextLine() bool {
	for s.skip(); s.pos < len(s.text); s.skip() {
		switch s.peek() {
		case '#':
			s.toLineEnd()
		case '\n':
			s.pos++
			s.line++
			s.skipComments()
			s.lineStart = s.pos
		default:
			return true
		}
	}
	return false
}

// skipComments passes a run of comments that starts here.
func (s *scanner) skipComments() {
	for ; len(s.comments) > 0 && int(s.comments[0].start) <= s.pos; s.comments = s.comments[1:] {
		if run := s.comments[0]; int(run.start) == s.pos {
			s.pos, s.line = int(run.end), s.line+int(run.lines)
		}
	}
}

// take takes the byte c if it is next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	s.skip()
	return true
}

func (s *scanner) expect(c byte) {
	if !s.take(c) {
		s.fail("expected '%c'", c)
	}
}

// takePrefix takes text if it is next, and nothing behind it.
func (s *scanner) takePrefix(text string) bool {
	found := s.at(text)
	if found {
		s.pos += len(text)
	}
	return found
}

func (s *scanner) peekWord() string {
	rest, n := s.text[s.pos:], 0
	for n < len(rest) && isNameByte[rest[n]] {
		n++
	}
	return rest[:n]
}

// pass takes the word that peekWord gave.
func (s *scanner) pass(word string) {
	s.pos += len(word)
	s.skip()
}

func (s *scanner) word() string {
	word := s.peekWord()
	s.pass(word)
	return word
}

func (s *scanner) takeWord(word string) bool { return s.peek() == word[0] && s.takeRest(word) }

func (s *scanner) takeRest(word string) bool {
	found := s.peekWord() == word
	if found {
		s.pass(word)
	}
	return found
}

// name takes a word or a quoted string.
func (s *scanner) name() string {
	if s.peek() != '"' {
		return s.word()
	}
	return ir.Unescape(s.delimited('"'))
}

// delimited takes the text between the mark that is next and its twin on the same line.
func (s *scanner) delimited(mark byte) string {
	rest := s.text[s.pos+1:]
	end := strings.IndexByte(rest, mark)
	if end < 0 || strings.Contains(rest[:end], "\n") {
		s.fail("end of machine instruction reached before the closing '%c'", mark)
	}
	s.pos += end + 2
	s.skip()
	return rest[:end]
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// digits takes a decimal number up to limit, and nothing behind it.
func (s *scanner) digits(limit int) int {
	start, n := s.pos, 0
	for ; isDigit(s.peek()) && n <= limit; s.pos++ {
		n = n*10 + int(s.peek()-'0')
	}
	if s.pos == start || n > limit {
		s.failAt(start, "expected a number from 0 to %d", limit)
	}
	return n
}

// integer takes a signed or unsigned 64-bit number, decimal or hexadecimal.
func (s *scanner) integer() int64 {
	start := s.pos
	n := s.bareInteger()
	if isNameByte[s.peek()] {
		s.failAt(start, "expected an integer literal")
	}
	s.skip()
	return n
}

func (s *scanner) bareInteger() int64 {
	text, base := s.peekWord(), 10
	digits := text
	if strings.HasPrefix(text, "0x") {
		digits, base = text[2:], 16
	}
	n, err := strconv.ParseInt(digits, base, 64)
	if err != nil {
		var u uint64
		if u, err = strconv.ParseUint(digits, base, 64); err != nil {
			s.fail("expected an integer literal of at most 64 bits")
		}
		n = int64(u)
	}
	s.pos += len(text)
	return n
}

// offset takes an optional "+ n" or "- n".
func (s *scanner) offset() int64 {
	switch {
	case s.take('+'):
		return s.integer()
	case s.take('-'):
		return -s.integer()
	}
	return 0
}

// restOfLine gives the text up to the end of the line, without taking it.
func (s *scanner) restOfLine() string {
	line, _, _ := strings.Cut(s.text[s.pos:], "\n")
	return line
}
