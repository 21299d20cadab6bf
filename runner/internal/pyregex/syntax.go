package pyregex

import (
	"strings"
	"unicode/utf8"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// translate rewrites the few spellings in which Python's syntax departs from that of regexp2.
func translate(p string) string {
	var b strings.Builder
	for i := 0; i < len(p); {
		rest, n := p[i:], 1
		switch {
		case strings.HasPrefix(rest, `\Z`):
			b.WriteString(`\z`)
			n = 2
		case strings.HasPrefix(rest, `\_`):
			b.WriteByte('_')
			n = 2
		case strings.HasPrefix(rest, `\<`), strings.HasPrefix(rest, `\'`): // regexp2 would read a group's name
			b.WriteString("[" + rest[1:2] + "]")
			n = 2
		case rest[0] == '\\':
			n = min(2, len(rest))
			b.WriteString(rest[:n])
		case rest[0] == '[':
			n = classLength(rest)
			b.WriteString("[" + classEscapes.Replace(rest[1:n]))
		case strings.HasPrefix(rest, "(?P<"):
			b.WriteString("(?<")
			n = 4
		case strings.HasPrefix(rest, "(?P=") && strings.Contains(rest, ")"):
			n = strings.IndexByte(rest, ')') + 1
			b.WriteString(`\k<` + rest[4:n-1] + ">")
		case strings.HasPrefix(rest, "{,") && quantifierLength(rest) > 0:
			b.WriteString("{0")
		default:
			b.WriteByte(rest[0])
		}
		i += n
	}
	return b.String()
}

// Inside a class Python takes [ literally, where regexp2 would start a subtraction.
var classEscapes = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\_`, "_", "[", `\[`)

// classLength returns the length of the character class that s starts with.
func classLength(s string) int {
	i := 1
	if strings.HasPrefix(s[i:], "^") {
		i++
	}
	for first := i; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == ']' && i > first:
			return i + 1
		}
	}
	return len(s)
}

// quantifierLength returns the length of the quantifier that s starts with, or 0: in %{name} braces are text.
func quantifierLength(s string) int {
	if strings.IndexByte("*+?", s[0]) >= 0 {
		return 1
	}
	if s[0] == '{' {
		if end := strings.IndexByte(s, '}'); end > 1 && strings.Trim(s[1:end], "0123456789,") == "" {
			return end + 1
		}
	}
	return 0
}

// requiredLiteral returns the longest run of plain characters outside any group, and whether it is all of p.
func requiredLiteral(p string) (longest string, plain bool) {
	var run []byte
	plain = p != ""
	endRun := func() {
		if len(run) > len(longest) {
			longest = string(run)
		}
		run = run[:0]
	}
	depth := 0
	for i := 0; i < len(p); {
		c := p[i]
		n := 1
		literal := false
		switch {
		case c == '\\' && i+1 < len(p):
			c, n = p[i+1], 2
			literal = !isAlphanumeric(c)
			if isDigit(c) || strings.IndexByte("xuUN", c) >= 0 {
				return "", false // what follows belongs to the escape
			}
		case c == '[':
			n = classLength(p[i:])
		case c == '(':
			if len(p) > i+2 && p[i+1] == '?' && 'a' <= p[i+2] && p[i+2] <= 'z' {
				return "", false // flags such as (?i) change what plain characters match
			}
			depth++
		case c == ')':
			depth--
		case c == '|' && depth == 0:
			return "", false
		case quantifierLength(p[i:]) > 0:
			n = quantifierLength(p[i:])
			_, last := utf8.DecodeLastRune(run)
			run = run[:len(run)-last]
		default:
			literal = strings.IndexByte(`.^$|\`, c) < 0
		}
		if literal && depth == 0 {
			run = append(run, c)
		} else {
			plain = false
			endRun()
		}
		i += n
	}
	endRun()
	return longest, plain
}
