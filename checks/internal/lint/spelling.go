package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/source"
	"github.com/litrun/litrun/internal/spelling"
	"github.com/litrun/litrun/internal/textfile"
)

// notPrefixes are words that people put before a colon, and those of lit.
var notPrefixes = strings.Fields(`NOTE NOTES TODO FIXME XXX HACK BUG WARNING ERROR NB PS SPDX UTC_ARGS
	REQUIRES UNSUPPORTED XFAIL DEFINE REDEFINE ALLOW_RETRIES`)

// line looks at the word with which a line begins.
func (l *linter) line(number int, text string) {
	body := strings.TrimLeft(textfile.Decode(text), " \t;#/*@!\u00a0")
	offset, end := len(text)-len(body), 0
	for end < len(body) && directive.IsPrefixByte(body[end]) {
		end++
	}
	word, rest := body[:end], body[end:]
	if word == "" || l.comments[word] {
		return
	}
	prefix, suffix := splitSuffix(word)
	if l.used[word] {
		prefix, suffix = word, ""
	}
	colon := strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "{LITERAL}:")
	commented := strings.ContainsAny(text[:offset], ";#/*@!")
	var message string
	switch {
	case l.used[prefix] && colon && suffix != "-COUNT":
		return
	case slices.Contains(l.strict, prefix):
		message = brokenColon(word, suffix, rest, commented)
	case colon && !slices.Contains(notPrefixes, prefix) && !l.holdsDirective(body):
		if message = l.misspelling(word, prefix, suffix, rest[1:]); message == "" && (suffix != "" || len(rest) > 1) {
			l.noteOrphan(Finding{Line: number, Column: offset + 1}, prefix,
				suffix != "" || strings.Contains(rest, "{{") || strings.Contains(rest, "[["), commented)
		}
	}
	if message != "" {
		l.report(number, offset, "%s", message)
	}
}

// holdsDirective reports whether FileCheck acts on some part of a line, if only to reject it.
func (l *linter) holdsDirective(text string) bool {
	buf := &source.Buffer{Text: text}
	for i := range len(text) {
		if i > 0 && directive.IsPrefixByte(text[i-1]) {
			continue
		}
		for prefix := range l.used {
			c := source.Cursor{Pos: source.Pos{Buf: buf, Offset: i}, Text: text[i:]}
			if !c.At(prefix) {
				continue
			}
			if _, ok, err := directive.ParseSuffix(c.Skip(len(prefix)), &c); ok || err != nil {
				return true
			}
		}
	}
	return false
}

// splitSuffix cuts a word into a prefix and a sound suffix, or a -COUNT without its number.
func splitSuffix(word string) (prefix, suffix string) {
	if i := strings.LastIndex(word, "-COUNT"); i > 0 && strings.Trim(word[i+len("-COUNT"):], "-0123456789") == "" {
		if word[i:] == "-COUNT" || word[i+len("-COUNT")] == '-' {
			return word[:i], word[i:]
		}
	}
	if i := strings.LastIndexByte(word, '-'); i > 0 &&
		slices.Contains(directive.Suffixes[directive.Next:], word[i+1:]) {
		return word[:i], word[i:]
	}
	return word, ""
}

// brokenColon explains a sound prefix that no colon follows, unless the line is prose.
func brokenColon(word, suffix, rest string, commented bool) string {
	trimmed := strings.TrimLeft(rest, " \t")
	switch {
	case suffix == "-COUNT" && strings.HasPrefix(rest, ":"):
		return fmt.Sprintf("%s: lacks its number, so FileCheck ignores the line; write %[1]s-N:", word)
	case strings.HasPrefix(trimmed, "\u00a0") || strings.HasPrefix(trimmed, "\xa0"):
		return fmt.Sprintf("a non-breaking space follows %s, so FileCheck ignores the line; write %[1]s:", word)
	case strings.HasPrefix(trimmed, ":"):
		return fmt.Sprintf("a space stands before the colon, so FileCheck ignores the line; write %s:", word)
	case strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "{{"):
		modifiers, _, ok := strings.Cut(rest[1:], "}:")
		if ok && strings.Trim(strings.ReplaceAll(modifiers, "LITERAL", ""), " \t,") != "" {
			return fmt.Sprintf("FileCheck ignores the line, as its only modifier is LITERAL; write %s{LITERAL}:", word)
		}
		return ""
	case strings.HasPrefix(rest, ",") || strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, "/") ||
		strings.HasPrefix(trimmed, "= "):
		return ""
	case suffix == "" && !commented && strings.ToUpper(rest) == rest && !strings.ContainsAny(rest, ":{["): // a heading
		return ""
	case suffix == "" && (!commented && word != "CHECK" || trimmed == "" || len(word) < 3) ||
		isProse(trimmed, suffix == ""):
		return ""
	}
	return fmt.Sprintf("%s lacks its colon, so FileCheck ignores the line; write %[1]s:", word)
}

var proseWords = strings.Fields(
	`a an and are as be because but by can cannot does doesn't don't for has have here if in is it line lines
	must needs of on only or should since supports that the then this to uses was we when which will with directive directives pattern patterns
	prefix prefixes check checks`)

// isProse guesses whether text is the rest of a sentence. Wary, one plain word is enough.
func isProse(text string, wary bool) bool {
	if strings.Contains(text, "{{") || strings.Contains(text, "[[") {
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

// misspelling explains a word before a colon that is near a sound directive, or returns "".
func (l *linter) misspelling(word, prefix, suffix, pattern string) string {
	const ignores = "FileCheck ignores %s:; did you mean %s:?"
	for _, used := range slices.Backward(l.strict) { // a longer prefix before one that it begins with
		tail, ok := strings.CutPrefix(word, used)
		if !ok || len(tail) < 3 || suffix != "" && strings.Trim(prefix[min(len(used), len(prefix)):], "-_") != "" {
			continue
		}
		name := strings.ToUpper(strings.TrimLeft(tail, "-_"))
		number := strings.TrimLeft(strings.TrimPrefix(name, "COUNT"), "-_")
		if number != name && number != "" && strings.Trim(number, "0123456789") == "" {
			return fmt.Sprintf(ignores, word, used+"-COUNT-"+number)
		}
		near := spelling.Nearest(name, directive.Suffixes[directive.Next:], 1)
		// Too many real words are one letter from DAG or NOT.
		sure := near == name || len(near) > 3 ||
			slices.Equal(slices.Sorted(slices.Values([]byte(near))), slices.Sorted(slices.Values([]byte(name))))
		if near != "" && (sure || tail[0] == '-' && !strings.ContainsAny(name, "0123456789")) && tail != "_"+near {
			return fmt.Sprintf(ignores, word, used+"-"+near)
		}
	}
	for _, used := range l.strict {
		// Without a suffix, only CHECK is unlike any word that prose puts before a colon.
		bare := splitFold(word)
		if strings.EqualFold(bare, used) && (bare != word || used == "CHECK" && !isProse(pattern, false)) {
			return fmt.Sprintf(ignores, word, used+strings.ToUpper(word[len(used):]))
		}
		// Siblings such as GFX8 and GFX9 are as near as a typo, and are reported as unused.
		if len(used) > 3 && !strings.ContainsAny(used+prefix, "0123456789") && strings.ToUpper(prefix) == prefix &&
			!strings.ContainsAny(used, "-_") && !isDisabled(prefix, used) && spelling.Distance(prefix, used) == 1 {
			return fmt.Sprintf(ignores, word, used+suffix)
		}
	}
	return ""
}

// splitFold returns the prefix of a word whose suffix may be in any case.
func splitFold(word string) string {
	prefix, _ := splitSuffix(strings.ToUpper(word))
	return word[:len(prefix)]
}

// isDisabled reports whether prefix is the used one with a mark by which people switch a check off.
func isDisabled(prefix, used string) bool {
	for _, mark := range []string{"X", "x", "XX", "XXX", "FIXME", "TODO", "DISABLED", "DISABLE", "OFF"} {
		for _, joint := range []string{"", "-", "_"} {
			if prefix == mark+joint+used || prefix == used+joint+mark {
				return true
			}
		}
	}
	return false
}
