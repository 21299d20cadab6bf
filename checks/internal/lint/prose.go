package lint

// This file tells checks from the code and the prose around them.

import (
	"slices"
	"strings"
	"unicode"
)

var proseWords = strings.Fields(`a an and are as be because but by can cannot does doesn't don't for has have here
	if in is it line lines must needs of on only or should since supports that the then this to uses was we when which
	will with directive directives pattern patterns prefix prefixes check checks`)

// isProse guesses whether text is the rest of a sentence. Wary, one plain word is enough.
func isProse(text string, wary bool) bool {
	if hasBlock(text) {
		return false
	}
	plain := 0
	for i, word := range strings.Fields(text) {
		if slices.Contains(proseWords, strings.Trim(word, ".,:()")) &&
			(len(word) > 1 || i > 0 && !strings.HasSuffix(word, ",")) {
			plain++
			if i == 0 && word != "and" && word != "or" {
				plain++
			}
		}
	}
	return plain > 1 || plain > 0 && wary || strings.HasSuffix(text, ".") && strings.Contains(text, " ")
}

// isCode reports whether a line outside any comment, from the end of its first word on, is the test's own code: a
// label, a key with a plain value, a statement, or a line that expects a diagnostic.
func isCode(rest string) bool {
	after, isLabel := strings.CutPrefix(rest, ":")
	after = strings.TrimSpace(after)
	startsWith := func(sign string) bool { return strings.HasPrefix(after, sign) }
	if isLabel && (after == "" || slices.ContainsFunc([]string{";", "//", "/*", "# ", "@ ", ":"}, startsWith)) {
		return true
	}
	return isNumber(after) || after == "true" || after == "false" || strings.Contains(after, "expected-") ||
		!hasBlock(after) && strings.ContainsAny(after[max(len(after)-1, 0):], ";{},\\")
}

// looksLikePattern reports whether text has what output has and headings do not.
func looksLikePattern(text string) bool {
	if hasBlock(text) || strings.ContainsAny(text, "%$@") {
		return true
	}
	words := strings.Fields(text)
	isOperand := func(word string) bool {
		return strings.HasSuffix(word, ",") && strings.ContainsFunc(word, unicode.IsDigit) &&
			unicode.IsLower(rune(word[0]))
	}
	return len(words) > 0 && strings.Contains(words[0], "_") && strings.ToLower(words[0]) == words[0] ||
		slices.ContainsFunc(words, isOperand)
}

// isHeading guesses whether text, which follows a bare prefix on a line, names a part of the test.
func (l *linter) isHeading(number int, prefix, text string) bool {
	words := strings.Fields(text)
	isPlain := !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && c != ' ' && c != '-' })
	switch {
	case looksLikePattern(text):
		return false
	case isPlain && len(words) > 2:
		return true
	}
	// Other prefixes are the names of targets and modes, which people write about.
	before, _ := l.head(number - 1)
	return prefix != "CHECK" && !l.used[before]
}

// head returns the prefix and the pattern of a line, if it is a directive.
func (l *linter) head(number int) (prefix, pattern string) {
	if number < 1 || number > l.text.Lines() {
		return "", ""
	}
	word, pattern, _ := strings.Cut(strings.TrimLeft(l.text.LineText(number), " \t;#/*@!"), ":")
	prefix, _ = splitSuffix(word)
	return prefix, strings.TrimSpace(pattern)
}
