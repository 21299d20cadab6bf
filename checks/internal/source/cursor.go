package source

import "strings"

// A Cursor is text that remains to be parsed, and where it begins.
type Cursor struct {
	Pos  Pos
	Text string
}

// Skip drops n bytes and returns them.
func (c *Cursor) Skip(n int) Cursor {
	head := Cursor{c.Pos, c.Text[:n]}
	c.Pos.Offset += n
	c.Text = c.Text[n:]
	return head
}

// At reports whether the text begins with s.
func (c *Cursor) At(s string) bool { return strings.HasPrefix(c.Text, s) }

// Eat drops s if the text begins with it.
func (c *Cursor) Eat(s string) bool {
	if !c.At(s) {
		return false
	}
	c.Skip(len(s))
	return true
}

// SkipAny drops the leading bytes that are in set, and returns them.
func (c *Cursor) SkipAny(set string) Cursor {
	return c.Skip(len(c.Text) - len(strings.TrimLeft(c.Text, set)))
}

// SkipBlanks drops leading blanks and tabs.
func (c *Cursor) SkipBlanks() {
	for c.Text != "" && isBlank(c.Text[0]) {
		c.Skip(1)
	}
}

// TrimBlanks drops blanks and tabs at both ends.
func (c *Cursor) TrimBlanks() {
	c.SkipBlanks()
	c.TrimTrailingBlanks()
}

// TrimTrailingBlanks drops blanks and tabs at the end.
func (c *Cursor) TrimTrailingBlanks() {
	for c.Text != "" && isBlank(c.Text[len(c.Text)-1]) {
		c.Text = c.Text[:len(c.Text)-1]
	}
}

// Errorf returns an error at the cursor.
func (c Cursor) Errorf(format string, args ...any) *Error { return Errorf(c.Pos, format, args...) }

// Variable parses a variable's name, with its "$" (global) or "@" (pseudo) if it has one.
func (c *Cursor) Variable() (Cursor, *Error) {
	n, kind := 0, ""
	if c.At("$") {
		n, kind = 1, "global "
	} else if c.At("@") {
		n, kind = 1, "pseudo "
	}
	if n == len(c.Text) {
		return Cursor{}, Errorf(c.Pos.Add(n), "empty %svariable name", kind)
	}
	if !startsName(c.Text[n]) {
		return Cursor{}, c.Errorf("invalid variable name")
	}
	for n < len(c.Text) && (startsName(c.Text[n]) || '0' <= c.Text[n] && c.Text[n] <= '9') {
		n++
	}
	return c.Skip(n), nil
}

func startsName(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
