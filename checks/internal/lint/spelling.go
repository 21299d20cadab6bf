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
	a := l.joined(body)
	switch {
	case a.message != "":
	case l.used[prefix] && colon && suffix != "-COUNT", !commented && suffix == "" && isCode(rest):
	case slices.Contains(l.strict, prefix):
		a = brokenColon(word, suffix, rest)
		if a.message == "" && l.lacksColon(number, word, suffix, rest, commented) {
			a = colonAdvice(word, suffix, rest)
		}
	case colon && !slices.Contains(notPrefixes, prefix) && !l.holdsDirective(body):
		if !l.named[prefix] {
			a = l.misspelling(word, prefix, suffix, rest[1:])
		}
		if a.message == "" && (suffix != "" || len(rest) > 1) {
			suffixed := suffix != "" || hasBlock(rest) && strings.ToUpper(prefix) == prefix
			l.noteOrphan(Finding{Line: number, Column: offset + 1}, prefix, suffixed, commented)
		}
	}
	if a.message != "" {
		l.advise(number, offset, a)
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

// brokenColon explains a sound prefix that has something between it and its colon.
func brokenColon(word, suffix, rest string) advice {
	gap, _, hasColon := strings.Cut(rest, ":")
	mended := func(format string) advice {
		a := advice{message: fmt.Sprintf(format, word)}
		if hasColon && strings.Trim(gap, " \t\u00a0") == "" {
			a.old, a.new = word+gap+":", word+":"
		}
		return a
	}
	switch trimmed := strings.TrimLeft(rest, " \t"); {
	case suffix == "-COUNT" && strings.HasPrefix(rest, ":"):
		return advice{message: fmt.Sprintf("%s: lacks its number, so FileCheck ignores the line; write %[1]s-N:", word)}
	case strings.HasPrefix(trimmed, "\u00a0") || strings.HasPrefix(trimmed, "\xa0"):
		return mended("a non-breaking space follows %s, so FileCheck ignores the line; write %[1]s:")
	case strings.HasPrefix(trimmed, ":") && !strings.HasPrefix(trimmed, "::"):
		return mended("a space stands before the colon, so FileCheck ignores the line; write %s:")
	case strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "{{") && strings.HasSuffix(gap, "}") && hasColon:
		if strings.Trim(strings.ReplaceAll(gap, "LITERAL", ""), " \t,{}") == "" {
			break
		}
		a := advice{message: fmt.Sprintf(
			"FileCheck ignores the line, as its only modifier is LITERAL; write %s{LITERAL}:", word)}
		if spelling.Distance(strings.ToUpper(gap), literal) <= 1 {
			a.old, a.new = word+gap, word+literal
		}
		return a
	}
	return advice{}
}

// lacksColon reports whether a line that begins with a sound prefix and no colon is meant as a directive.
func (l *linter) lacksColon(number int, word, suffix, rest string, commented bool) bool {
	text := strings.TrimLeft(rest, " \t")
	switch {
	case text == rest && rest != "" && rest[0] != ';' && !strings.HasPrefix(rest, "{{") &&
		!strings.HasPrefix(rest, "[["):
		return false // a call of a macro, or a word in a list
	case strings.HasPrefix(text, "= ") || isProse(text, suffix == ""):
		return false
	case suffix != "":
		return true
	case text == "" || len(word) < 3 || !commented && (word != "CHECK" || text[0] == '('):
		return false
	case !commented && strings.ToUpper(rest) == rest && !strings.ContainsAny(rest, ":{["):
		return false
	}
	return !l.isHeading(number, word, text)
}

func colonAdvice(word, suffix, rest string) advice {
	a := advice{message: fmt.Sprintf("%s lacks its colon, so FileCheck ignores the line; write %[1]s:", word)}
	if suffix != "-COUNT" && (suffix != "" && strings.TrimSpace(rest) != "" || hasBlock(rest)) {
		a.old, a.new = word, word+":"
		if strings.HasPrefix(rest, ";") { // the same key, without shift
			a.old += ";"
		}
	}
	return a
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// misspelling explains a word before a colon that is near a sound directive. The fix is certain if the word has the
// right letters: with others it may be a prefix of its own, such as CHECK-TEXT.
func (l *linter) misspelling(word, prefix, suffix, pattern string) advice {
	meant := func(right string, certain bool) advice {
		a := advice{message: fmt.Sprintf("FileCheck ignores %s:; did you mean %s:?", word, right)}
		if certain {
			a.old, a.new = word, right
		}
		return a
	}
	for _, used := range slices.Backward(l.strict) { // a longer prefix before one that it begins with
		tail, ok := strings.CutPrefix(word, used)
		if !ok || len(tail) < 3 || suffix != "" && strings.Trim(prefix[min(len(used), len(prefix)):], "-_") != "" {
			continue
		}
		name := strings.ToUpper(strings.TrimLeft(tail, "-_"))
		if number, ok := strings.CutPrefix(name, "COUNT"); ok && isNumber(strings.TrimLeft(number, "-_")) {
			return meant(used+"-COUNT-"+strings.TrimLeft(number, "-_"), true)
		}
		near := spelling.Nearest(name, directive.Suffixes[directive.Next:], 1)
		// Too many real words are one letter from DAG or NOT.
		likely := sameLetters(near, name) || len(near) > 3 || tail[0] == '-' && !strings.ContainsAny(name, "0123456789")
		if near != "" && likely && tail != "_"+near {
			return meant(used+"-"+near, sameLetters(near, name) || len(near) > 3 && len(name) < len(near))
		}
	}
	for _, used := range l.strict {
		// Without a suffix, only CHECK is unlike any word that prose puts before a colon.
		bare := splitFold(word)
		if strings.EqualFold(bare, used) && (bare != word || used == "CHECK" && !isSentence(word, pattern)) {
			return meant(used+strings.ToUpper(word[len(used):]), bare != word || hasBlock(pattern))
		}
		// Siblings such as GFX8 and GFX9 are as near as a typo, and are reported as unused.
		if len(used) > 3 && !strings.ContainsAny(used+prefix, "0123456789") && strings.ToUpper(prefix) == prefix &&
			!strings.ContainsAny(used, "-_") && !isDisabled(prefix, used) && spelling.Distance(prefix, used) == 1 {
			return meant(used+suffix, used == "CHECK" && (sameLetters(prefix, used) || len(prefix) < len(used)))
		}
	}
	return advice{}
}

// isSentence guesses whether "Check:" or "check:" begins a remark to the reader.
func isSentence(word, text string) bool {
	return isProse(text, false) || !looksLikePattern(text) && (word == "Check" || len(strings.Fields(text)) > 2)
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
