// Package lint finds checks that check nothing.
//
// A false alarm costs more than a miss, so a line is only taken for a directive if it begins as one: comment signs,
// then a word that is, or is very near, a prefix in use or one with a directive's suffix.
package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/source"
	"github.com/litrun/litrun/internal/spelling"
)

// Finding is checks.Finding.
type Finding struct {
	Line, Column int
	Message      string
}

// Reader is checks.Reader.
type Reader struct {
	Line    int
	Options directive.Options
	Negated bool
}

type linter struct {
	text     *source.Buffer
	used     map[string]bool // the prefixes of the readers
	comments map[string]bool
	strict   []string // the used prefixes of readers that are meant to pass, sorted
	orphans  map[string]*orphan
	findings []Finding
}

// An orphan is a word that stands where a prefix would, but that no reader uses.
type orphan struct {
	Finding
	count    int
	suffixed bool // it has a directive's suffix or a pattern's syntax somewhere
}

// Lint returns the findings for a check file. With unknown, it may have other readers too.
func Lint(src *directive.Source, readers []Reader, unknown bool) []Finding {
	l := &linter{
		text: &source.Buffer{Text: src.Text}, used: map[string]bool{}, comments: map[string]bool{"COM": true, "RUN": true},
		orphans: map[string]*orphan{},
	}
	if len(readers) == 0 && unknown {
		if file, errs := src.Parse(directive.Options{}); errs == nil || errs[0].Pos.Buf != nil || file.Warnings != nil {
			readers = []Reader{{}}
		}
		l.strict = []string{"CHECK"}
	}
	for _, r := range readers {
		l.reader(src, r)
	}
	slices.Sort(l.strict)
	l.strict = slices.Compact(l.strict)
	for n := 1; n <= l.text.Lines(); n++ {
		l.line(n, strings.TrimSuffix(l.text.LineText(n), "\r"))
	}
	if !unknown {
		l.reportOrphans(len(readers) == 0)
	}
	slices.SortFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(l.findings, func(a, b Finding) bool { return a.Line == b.Line && a.Column == b.Column })
}

func (l *linter) report(line, offset int, format string, args ...any) {
	l.findings = append(l.findings, Finding{line, offset + 1, fmt.Sprintf(format, args...)})
}

// reportAt reports at a place in the normalized text, whose blanks may be fewer than the file's.
func (l *linter) reportAt(pos source.Pos, format string, args ...any) {
	line, col := pos.LineCol()
	want, have := pos.Buf.LineText(line), l.text.LineText(line)
	offset := 0
	for i := 0; i < col-1 && i < len(want) && offset < len(have); i++ {
		offset++
		for want[i] == ' ' && !strings.HasPrefix(want[i+1:], " ") && !strings.HasPrefix(want[i+1:], "\t") && offset < len(have) && (have[offset] == ' ' || have[offset] == '\t') {
			offset++
		}
	}
	l.report(line, offset, format, args...)
}

func (l *linter) reader(src *directive.Source, r Reader) {
	prefixes := r.Options.Prefixes
	if len(prefixes) == 0 {
		prefixes = []string{"CHECK"}
	}
	for _, p := range prefixes {
		l.used[p] = true
	}
	for _, p := range r.Options.CommentPrefixes {
		l.comments[p] = true
	}
	if r.Negated {
		return
	}
	l.strict = append(l.strict, prefixes...)
	file, errs := src.Parse(r.Options)
	for _, err := range slices.Concat(errs, file.Warnings) {
		switch {
		case err.Mild: // the scan of lines finds it, with its fix
		case err.Pos.Buf != nil && err.Pos.Buf.Name == src.Name:
			l.reportAt(err.Pos, "%s", err.Text)
		case err.Pos.Buf != nil:
			l.report(max(r.Line, 1), 0, "%s: %s", err.Pos.Buf.Text, err.Text)
		default:
			l.report(max(r.Line, 1), 0, "%s", err.Text)
		}
	}
	seen := map[*directive.Directive]bool{}
	for _, step := range file.Steps {
		for _, d := range append(slices.Clip(step.Before), step.Directive) {
			if errs == nil && (d.Implicit == 0 || !seen[d]) {
				if d.Implicit > 0 {
					seen[d] = true
				}
				l.pattern(d, r.Line)
			}
		}
	}
}

// notPrefixes are words that people put before a colon, and those of lit.
var notPrefixes = strings.Fields(`NOTE NOTES TODO FIXME XXX HACK BUG WARNING ERROR NB PS SPDX UTC_ARGS
	REQUIRES UNSUPPORTED XFAIL DEFINE REDEFINE ALLOW_RETRIES`)

// line looks at the word with which a line begins.
func (l *linter) line(number int, text string) {
	body := strings.TrimLeft(strings.TrimPrefix(text, "\ufeff"), " \t;#/*@!\u00a0")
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
	case colon && !slices.Contains(notPrefixes, prefix):
		if message = l.misspelling(word, prefix, suffix, commented); message == "" {
			l.noteOrphan(Finding{Line: number, Column: offset + 1}, prefix, suffix != "" || strings.Contains(rest, "{{") || strings.Contains(rest, "[["), commented)
		}
	}
	if message != "" {
		l.report(number, offset, "%s", message)
	}
}

// splitSuffix cuts a word into a prefix and a sound suffix, or a -COUNT without its number.
func splitSuffix(word string) (prefix, suffix string) {
	if i := strings.LastIndex(word, "-COUNT"); i > 0 && strings.Trim(word[i+len("-COUNT"):], "-0123456789") == "" {
		if word[i:] == "-COUNT" || word[i+len("-COUNT")] == '-' {
			return word[:i], word[i:]
		}
	}
	if i := strings.LastIndexByte(word, '-'); i > 0 && slices.Contains(directive.Suffixes[directive.Next:], word[i+1:]) {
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
		if modifiers, _, ok := strings.Cut(rest[1:], "}:"); ok && strings.Trim(strings.ReplaceAll(modifiers, "LITERAL", ""), " \t,") != "" {
			return fmt.Sprintf("FileCheck ignores the line, as its only modifier is LITERAL; write %s{LITERAL}:", word)
		}
		return ""
	case strings.HasPrefix(rest, ",") || strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, "/"):
		return ""
	case suffix == "" && (!commented && word != "CHECK" || trimmed == "" || len(word) < 3) || isProse(trimmed, suffix == ""):
		return ""
	}
	return fmt.Sprintf("%s lacks its colon, so FileCheck ignores the line; write %[1]s:", word)
}

var proseWords = strings.Fields(`a an and are as be because but by can cannot does doesn't don't for has have here if in is it line lines
	must needs of on only or should since supports that the then this to uses was we when which will with directive directives pattern patterns
	prefix prefixes check checks`)

// isProse guesses whether text is the rest of a sentence. Wary, one plain word is enough.
func isProse(text string, wary bool) bool {
	if strings.Contains(text, "{{") || strings.Contains(text, "[[") {
		return false
	}
	plain := 0
	for i, word := range strings.Fields(text) {
		if slices.Contains(proseWords, strings.Trim(word, ".,:()")) && (len(word) > 1 || i > 0 && !strings.HasSuffix(word, ",")) {
			if plain++; i == 0 && word != "and" && word != "or" {
				plain++
			}
		}
	}
	return plain > 1 || plain > 0 && wary || strings.HasSuffix(text, ".") && strings.Contains(text, " ")
}

// misspelling explains a word before a colon that is near a sound directive, or returns "".
func (l *linter) misspelling(word, prefix, suffix string, commented bool) string {
	const ignores = "FileCheck ignores %s:; did you mean %s:?"
	for _, used := range slices.Backward(l.strict) { // a longer prefix before one that it begins with
		tail, ok := strings.CutPrefix(word, used)
		if !ok || len(tail) < 3 || suffix != "" && strings.Trim(prefix[min(len(used), len(prefix)):], "-_") != "" {
			continue
		}
		name := strings.ToUpper(strings.TrimLeft(tail, "-_"))
		if number := strings.TrimLeft(strings.TrimPrefix(name, "COUNT"), "-_"); number != name && number != "" && strings.Trim(number, "0123456789") == "" {
			return fmt.Sprintf(ignores, word, used+"-COUNT-"+number)
		}
		near := spelling.Nearest(name, directive.Suffixes[directive.Next:], 1)
		// Too many real words are one letter from DAG or NOT.
		sure := near == name || len(near) > 3 || slices.Equal(slices.Sorted(slices.Values([]byte(near))), slices.Sorted(slices.Values([]byte(name))))
		if near != "" && (sure || tail[0] == '-' && !strings.ContainsAny(name, "0123456789")) && tail != "_"+near {
			return fmt.Sprintf(ignores, word, used+"-"+near)
		}
	}
	for _, used := range l.strict {
		wrongCase := strings.EqualFold(prefix, used) || strings.EqualFold(splitFold(word), used)
		if wrongCase && (commented && used == "CHECK" || commented && strings.ToLower(prefix) == prefix && len(used) > 3 || splitFold(word) != word || used == "CHECK" && word == "check") {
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

func (l *linter) noteOrphan(at Finding, prefix string, suffixed, commented bool) {
	if strings.ToUpper(prefix) != prefix && !suffixed || prefix[0] < 'A' || strings.Contains(prefix, "RUN") {
		return
	}
	if !commented && !suffixed && prefix != "CHECK" { // a label, or a key
		return
	}
	if l.orphans[prefix] == nil {
		l.orphans[prefix] = &orphan{Finding: at}
	}
	l.orphans[prefix].count++
	l.orphans[prefix].suffixed = l.orphans[prefix].suffixed || suffixed && (commented || strings.ToUpper(prefix) == prefix)
}

func (l *linter) reportOrphans(unread bool) {
	// A prefix that only a switched-off RUN line names is unused on purpose.
	var switchedOff strings.Builder
	for n := 1; n <= l.text.Lines() && len(l.orphans) > 0; n++ {
		if text := l.text.LineText(n); strings.Contains(text, "FileCheck") && strings.Contains(text, "%s") && !strings.Contains(text, "RUN:") && !isContinuation(text) {
			if switchedOff.WriteString(text + " "); !strings.Contains(text, "check-prefix") {
				switchedOff.WriteString("CHECK ")
			}
		}
	}
	off := strings.FieldsFunc(switchedOff.String(), func(c rune) bool { return c > 0x7f || !directive.IsPrefixByte(byte(c)) })
	for _, prefix := range slices.Sorted(maps.Keys(l.orphans)) {
		o := l.orphans[prefix]
		disabled := slices.ContainsFunc(slices.Concat(l.strict, off), func(used string) bool { return isDisabled(prefix, used) })
		if disabled || slices.Contains(off, prefix) || !o.suffixed && prefix != "CHECK" && (unread || !l.amongChecks(o.Line)) {
			continue
		}
		lines := "its line is"
		if o.count > 1 {
			lines = fmt.Sprintf("its %d lines are", o.count)
		}
		if unread {
			o.Message = fmt.Sprintf("no RUN line calls FileCheck on this file, so %s is unused and %s never checked; add `| FileCheck %%s`", prefix, lines)
		} else {
			o.Message = fmt.Sprintf("no RUN line uses the prefix %s, so %s never checked; add it to --check-prefixes, or remove it", prefix, lines)
		}
		l.findings = append(l.findings, o.Finding)
	}
}

func isContinuation(text string) bool {
	body := strings.TrimLeft(text, " \t;#/")
	return strings.HasPrefix(body, "|") || strings.HasPrefix(body, "FileCheck")
}

// amongChecks reports whether a line stands with real checks, or looks like one of their family, and is no sentence.
func (l *linter) amongChecks(number int) bool {
	head := func(n int) (prefix, pattern string) {
		word, pattern, _ := strings.Cut(strings.TrimLeft(l.text.LineText(n), " \t;#/*@!"), ":")
		prefix, _ = splitSuffix(word)
		return prefix, strings.TrimSpace(pattern)
	}
	prefix, pattern := head(number)
	if isProse(pattern, false) {
		return false
	}
	for n := max(1, number-2); n <= min(number+2, l.text.Lines()); n++ {
		if neighbour, _ := head(n); l.used[neighbour] {
			return true
		}
	}
	return slices.ContainsFunc(l.strict, func(used string) bool { return len(used) > 2 && strings.HasPrefix(prefix, used[:3]) })
}
