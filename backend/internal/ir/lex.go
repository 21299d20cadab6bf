package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// Error is a fault in IR text.
type Error struct {
	File         string
	Line, Column int
	Message      string
	Limit        bool // the text may be valid, but passes a limit of ours
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: error: %s", e.File, e.Line, e.Column, e.Message)
}

type tokenKind uint8

const (
	tokEOF    tokenKind = iota // has no text
	tokPunct                   // one character
	tokWord                    // a keyword, a type or "..."
	tokNumber                  // an integer or floating-point literal
	tokString
	tokLabel    // name:
	tokLocal    // %name
	tokGlobal   // @name
	tokMetadata // !name
	tokHash     // #0 or #dbg_value
)

type token struct {
	kind     tokenKind
	first    byte   // as in the source
	numbered bool   // the name is an unquoted number
	text     string // without sigil, quotes or colon
	pos      int
}

type lexer struct {
	file string
	src  string
	off  int
	line int // of tok
	tok  token
}

// failAt abandons the parse; catch turns the panic into the returned error.
func (l *lexer) failAt(pos int, format string, args ...any) {
	panic(l.errorAt(pos, fmt.Sprintf(format, args...)))
}

func (l *lexer) errorAt(pos int, message string) *Error {
	before := l.src[:pos]
	return &Error{
		File: l.file, Line: 1 + strings.Count(before, "\n"), Column: pos - strings.LastIndexByte(before, '\n'),
		Message: message,
	}
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.tok.pos, format, args...) }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

func isDigit(c byte) bool { return c-'0' < 10 }

var wordBytes = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-$" {
		table[c] = true
	}
	return table
}()

func isWordByte(c byte) bool { return wordBytes[c] }

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

func (l *lexer) peekByte() byte {
	if l.off < len(l.src) {
		return l.src[l.off]
	}
	return 0
}

func (l *lexer) skipSpace() {
	src, off := l.src, l.off
	for ; off < len(src); off++ {
		switch src[off] {
		case ' ', '\t', '\r':
		case '\n':
			l.line++
		case ';':
			if n := strings.IndexByte(src[off:], '\n'); n >= 0 {
				off += n
				l.line++
			} else {
				off = len(src) - 1
			}
		case '/':
			comment, _, closed := strings.Cut(src[off:], "*/")
			if !closed || !strings.HasPrefix(comment, "/*") {
				l.failAt(off, "unterminated comment or stray '/'")
			}
			l.line += strings.Count(comment, "\n")
			off += len(comment) + 1
		default:
			l.off = off
			return
		}
	}
	l.off = off
}

// next advances, and returns the token that it leaves behind.
func (l *lexer) next() token {
	previous := l.tok
	l.advance()
	return previous
}

func (l *lexer) advance() {
	// Most tokens follow a space or nothing.
	if l.peekByte() == ' ' {
		l.off++
	}
	c := l.peekByte()
	if c <= ' ' || c == ';' || c == '/' {
		l.skipSpace()
		c = l.peekByte()
	}
	l.tok.pos, l.tok.first, l.tok.numbered = l.off, c, false
	switch {
	case isWordByte(c) || c == '+':
		l.wordOrNumber(c)
	case c == '%':
		l.name(tokLocal)
	case c == '@':
		l.name(tokGlobal)
	case c == '#':
		l.name(tokHash)
	case c == '!' && l.off+1 < len(l.src) && isWordByte(l.src[l.off+1]):
		l.name(tokMetadata)
	case c == '"':
		l.tok.kind, l.tok.text = tokString, l.quoted()
		l.label()
	case l.off == len(l.src):
		l.tok.kind, l.tok.text = tokEOF, ""
	default:
		l.off++
		l.tok.kind, l.tok.text = tokPunct, l.src[l.off-1:l.off]
	}
}

func (l *lexer) word() string {
	rest, n := l.src[l.off:], 0
	for n < len(rest) && isWordByte(rest[n]) {
		n++
	}
	l.off += n
	return rest[:n]
}

func (l *lexer) wordOrNumber(first byte) {
	l.tok.kind = tokWord
	l.off++
	l.word()
	if isDigit(first) || first == '-' || first == '+' {
		l.tok.kind = tokNumber
		if l.peekByte() == '+' && l.src[l.off-1]|0x20 == 'e' {
			l.off++
			l.word()
		}
	}
	l.tok.text = l.src[l.tok.pos:l.off]
	l.tok.numbered = allDigits(l.tok.text)
	l.label()
}

func (l *lexer) label() {
	if l.peekByte() == ':' {
		l.off++
		l.tok.kind = tokLabel
	}
}

func (l *lexer) name(kind tokenKind) {
	l.off++
	l.tok.kind = kind
	if l.peekByte() == '"' {
		l.tok.text = l.quoted()
	} else {
		l.tok.text = l.word()
		l.tok.numbered = allDigits(l.tok.text)
	}
	if l.tok.text == "" {
		l.fail("expected a name")
	}
}

func (l *lexer) quoted() string {
	text, _, closed := strings.Cut(l.src[l.off+1:], `"`)
	if !closed {
		l.fail("end of file in string constant")
	}
	l.off += len(text) + 2
	l.line += strings.Count(text, "\n")
	return Unescape(text)
}

// Unescape resolves the \\ and \XX escapes in the text between the quotes of a string literal.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if v, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(v), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// at reports whether the token is the given keyword or punctuation.
func (l *lexer) at(text string) bool {
	return l.tok.kind <= tokWord && l.tok.text == text
}

func (l *lexer) accept(text string) bool {
	// Most tries fail, and the first byte says so without a call.
	return l.tok.first == text[0] && l.acceptRest(text)
}

func (l *lexer) acceptRest(text string) bool {
	found := l.tok.kind == tokPunct && len(text) == 1 || l.at(text)
	if found {
		l.advance()
	}
	return found
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.fail("expected '%s'", text)
	}
}

func (l *lexer) take(kind tokenKind, what string) token {
	if l.tok.kind != kind {
		l.fail("expected %s", what)
	}
	return l.next()
}

func (l *lexer) stringLiteral() string { return l.take(tokString, "string constant").text }

// number reads the token's text as an unsigned number of at most the given width.
func (l *lexer) number(t token, bits int) uint64 {
	if t.numbered && 4*len(t.text) <= bits { // so few digits fit
		var v uint64
		for i := range len(t.text) {
			v = 10*v + uint64(t.text[i]-'0')
		}
		return v
	}
	v, err := strconv.ParseUint(t.text, 10, bits)
	if err != nil {
		l.failAt(t.pos, "expected an unsigned integer of at most %d bits", bits)
	}
	return v
}

func (l *lexer) unsigned(bits int) int { return int(l.number(l.take(tokNumber, "integer"), bits)) }

// keyword consumes one of the names and returns its index, or returns -1.
func (l *lexer) keyword(names []string) int {
	if text := l.tok.text; l.tok.kind == tokWord {
		for i, name := range names {
			if len(name) == len(text) && name[0] == text[0] && name == text {
				l.advance()
				return i
			}
		}
	}
	return -1
}

// list reads comma-separated items up to and including the closing punctuation.
func (l *lexer) list(closing string, item func()) {
	if l.accept(closing) {
		return
	}
	for item(); l.accept(","); {
		item()
	}
	l.expect(closing)
}

// parenthesized skips a balanced (...) and returns the text inside.
func (l *lexer) parenthesized() string {
	start := l.tok.pos + 1
	l.expect("(")
	for depth := 1; ; l.next() {
		switch {
		case l.tok.kind == tokEOF:
			l.fail("expected ')'")
		case l.at("("):
			depth++
		case l.at(")"):
			depth--
			if depth == 0 {
				return l.src[start:l.next().pos]
			}
		}
	}
}

// pos and lineNumber are calls so that Go reads them before a later call in the same assignment advances.
func (l *lexer) pos() int        { return l.tok.pos }
func (l *lexer) lineNumber() int { return l.line }
