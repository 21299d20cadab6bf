// Package lint finds checks that check nothing.
//
// A false alarm costs more than a miss, so a line is only taken for a directive if it begins as one: comment signs,
// then a word that is, or is very near, a prefix in use or one with a directive's suffix.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
	"github.com/litrun/litrun/checks/internal/source"
)

// Finding is checks.Finding.
type Finding struct {
	Line, Column int
	Message      string
	Old, New     string
}

// An advice is a finding without its place. The zero value is none.
type advice struct{ message, old, new string }

// Reader is checks.Reader.
type Reader struct {
	Line      int
	Options   directive.Options
	Negated   bool
	Subtarget string
}

type linter struct {
	text     *source.Buffer
	used     map[string]bool // the prefixes of the readers
	comments map[string]bool
	named    map[string]bool // the words of the commands, which may be prefixes of readers that are not known
	coverage []coverage
	strict   []string // the used prefixes of readers that are meant to pass, sorted
	orphans  map[string]*orphan
	findings []Finding
}

// Lint returns the findings for a check file. With unknown, it may have other readers too.
func Lint(src *directive.Source, readers []Reader, unknown bool) []Finding {
	l := &linter{
		text: &source.Buffer{Text: src.Text}, used: map[string]bool{},
		comments: map[string]bool{"COM": true, "RUN": true},
		orphans:  map[string]*orphan{},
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
	l.reportUnchecked()
	l.named = commandWords(src.Text)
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
	l.advise(line, offset, advice{message: fmt.Sprintf(format, args...)})
}

func (l *linter) advise(line, offset int, a advice) {
	l.findings = append(l.findings, Finding{Line: line, Column: offset + 1, Message: a.message, Old: a.old, New: a.new})
}

// errorAdvice adds to one of FileCheck's errors the fix for an underscore before a suffix.
func errorAdvice(message string) advice {
	a := advice{message: message}
	if word, ok := strings.CutPrefix(message, "misspelled directive '"); ok {
		word = strings.TrimSuffix(word, "'")
		if i := strings.LastIndexByte(word, '_'); i > 0 && strings.HasSuffix(word, ":") {
			a.old, a.new = word, word[:i]+"-"+word[i+1:]
		}
	}
	return a
}

// commandWords returns the words of the lines that lit runs or defines.
func commandWords(text string) map[string]bool {
	words := map[string]bool{}
	for line := range strings.Lines(text) {
		_, command, ok := strings.Cut(line, "RUN:")
		if !ok {
			_, command, _ = strings.Cut(line, "DEFINE:")
		}
		if !strings.Contains(command, "prefix") && !strings.Contains(line, "DEFINE:") {
			continue
		}
		for word := range strings.FieldsFuncSeq(command, endsPrefix) {
			words[word] = true
		}
	}
	return words
}

func endsPrefix(c rune) bool { return c > 0x7f || !directive.IsPrefixByte(byte(c)) }

// reportAt reports at a place in the normalized text, whose blanks may be fewer than the file's.
func (l *linter) reportAt(pos source.Pos, a advice) {
	line, col := pos.LineCol()
	want, have := pos.Buf.LineText(line), l.text.LineText(line)
	offset := 0
	for i := 0; i < col-1 && i < len(want) && offset < len(have); i++ {
		offset++
		for want[i] == ' ' && !strings.HasPrefix(want[i+1:], " ") && !strings.HasPrefix(want[i+1:], "\t") &&
			offset < len(have) && (have[offset] == ' ' || have[offset] == '\t') {
			offset++
		}
	}
	l.advise(line, offset, a)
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
			l.reportAt(err.Pos, errorAdvice(err.Text))
		case err.Pos.Buf != nil:
			l.report(max(r.Line, 1), 0, "%s: %s", err.Pos.Buf.Text, err.Text)
		default:
			l.report(max(r.Line, 1), 0, "%s", err.Text)
		}
	}
	if errs == nil && r.Subtarget != "" {
		l.cover(r, file)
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
