// Package checkline reads and writes single lines of checks, for those that edit a test.
package checkline

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
)

// Split takes apart a line that holds a directive and nothing else. The suffix has its hyphen and modifiers.
// A known prefix is taken whole even if it ends like a directive, as ISEL-DAG does.
func Split(text string, known []string) (prefix, suffix, pattern string) {
	start := strings.IndexFunc(text, func(c rune) bool { return c != '-' && isPrefixRune(c) || c == '%' || c == '$' })
	head, pattern, found := strings.Cut(text[max(start, 0):], ":")
	prefix = strings.TrimSuffix(head, "{LITERAL}")
	if !found || strings.ContainsFunc(prefix, func(c rune) bool { return !isPrefixRune(c) }) {
		return "", "", ""
	}
	count, last := strings.LastIndex(prefix, "-COUNT-"), strings.LastIndexByte(prefix, '-')
	switch {
	case slices.Contains(known, prefix):
	case count > 0:
		prefix = prefix[:count]
	case last > 0 && slices.Contains(directive.Suffixes[directive.Next:], prefix[last+1:]):
		prefix = prefix[:last]
	}
	return prefix, head[len(prefix):], pattern
}

func isPrefixRune(c rune) bool { return c < 0x80 && directive.IsPrefixByte(byte(c)) }

// Mentions reports whether text has a prefix, or any other word, as a whole.
func Mentions(text, word string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(c rune) bool { return !isPrefixRune(c) }), word)
}

// These bytes stand around a regex in text that has yet to be quoted. No compiler prints them.
const (
	regexStart = "\x01"
	regexEnd   = "\x02"
)

// Any stands for {{.*}} in text that has yet to be quoted.
const Any = regexStart + "{{.*}}" + regexEnd

// Regex returns what Quote turns into {{re}}.
func Regex(re string) string { return Verbatim("{{" + re + "}}") }

// Verbatim returns what Quote turns into pattern.
func Verbatim(pattern string) string { return regexStart + pattern + regexEnd }

// Hidden returns text with its Verbatim pieces blotted out, so that a search finds nothing in them.
func Hidden(text string) string {
	if !strings.Contains(text, regexStart) {
		return text
	}
	hidden, inside := []byte(text), false
	for i, c := range hidden {
		if inside = c == regexStart[0] || inside && c != regexEnd[0]; inside {
			hidden[i] = regexStart[0]
		}
	}
	return string(hidden)
}

// litKeywords are what lit would act on, even in the middle of a check.
var litKeywords = []string{"RUN:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "ALLOW_RETRIES:", "END."}

func startsKeyword(text string) bool {
	return slices.ContainsFunc(litKeywords, func(keyword string) bool { return strings.HasPrefix(text, keyword) })
}

// Quote returns a pattern that matches text as it stands, but for its Verbatim pieces.
func Quote(text string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(text); {
		length, replacement := escape(text[i:])
		if replacement != "" {
			b.WriteString(text[done:i])
			b.WriteString(replacement)
			done = i + length
		}
		i += length
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}

// escape returns how many bytes at the start of text belong together, and their pattern if it is another text.
func escape(text string) (length int, replacement string) {
	switch c := text[0]; {
	case c == regexStart[0]:
		if pattern, _, closed := strings.Cut(text[1:], regexEnd); closed {
			return len(pattern) + 2, pattern
		}
	case c == '{' || c == '[':
		rest := strings.TrimLeft(text, "{[")
		run := text[:len(text)-len(rest)]
		touches := strings.HasSuffix(run, "{") && strings.HasPrefix(rest, regexStart+"{")
		if touches || strings.Contains(run, "{{") || strings.Contains(run, "[[") {
			return len(run), "{{" + strings.NewReplacer("{", `\{`, "[", `\[`).Replace(run) + "}}"
		}
		return len(run), ""
	case c == '\r':
		return 1, "{{.}}"
	case 'A' <= c && c <= 'X' && startsKeyword(text):
		return 1, "{{" + text[:1] + "}}"
	}
	return 1, ""
}

// Squeeze leaves single blanks between words, and an indentation of about two, as LLVM's tests have it.
func Squeeze(text string) string {
	words := strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == '\t' }), " ")
	depth := len(text) - len(strings.TrimLeft(text, " \t"))
	if words == "" || depth == 0 {
		return words
	}
	indent := " "
	if text[0] == '\t' {
		indent = "  "
	}
	if depth > 1 {
		indent += " "
	}
	return indent + words
}
