// Package script reads the directives of a test (RUN, DEFINE, REQUIRES and the like) and expands its commands.
package script

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/litrun/litrun/internal/textfile"
)

// A Keyword starts a directive, wherever on a line it stands.
type Keyword string

// The keywords.
const (
	Run          Keyword = "RUN:"
	Define       Keyword = "DEFINE:"
	Redefine     Keyword = "REDEFINE:"
	Requires     Keyword = "REQUIRES:"
	Unsupported  Keyword = "UNSUPPORTED:"
	XFail        Keyword = "XFAIL:"
	AllowRetries Keyword = "ALLOW_RETRIES:"
	End          Keyword = "END."
)

// A Script is what the directives of a test say.
type Script struct {
	Steps                        []Step
	Requires, Unsupported, XFail []Condition
	Retries                      *int // nil without ALLOW_RETRIES
}

// A Step is a RUN, DEFINE or REDEFINE directive with its continuations joined.
type Step struct {
	Keyword       Keyword
	Line, EndLine int
	Text          string
}

// An Error is a fault in a test's directives.
type Error struct {
	Line    int // 0 if the fault is with the file as a whole
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorAt(line int, format string, args ...any) error {
	return &Error{line, fmt.Sprintf(format, args...)}
}

// HasRun reports whether there is a RUN line.
func (s *Script) HasRun() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Keyword == Run })
}

// Parse reads the directives in a test's text. Any error is an *Error.
func Parse(src []byte) (*Script, error) {
	s := &Script{}
	line, done := 1, 0
	for _, m := range findKeywords(make([]keywordMatch, 0, 16), src) {
		if m.start < done {
			continue // only the first keyword on a line counts
		}
		line += bytes.Count(src[done:m.start], []byte("\n"))
		rest, _, _ := bytes.Cut(src[m.end:], []byte("\n"))
		done = m.end + len(rest)
		text := strings.TrimRightFunc(string(rest), unicode.IsSpace)
		switch {
		case m.keyword == End && text == "":
			return s, s.checkComplete()
		case strings.Contains(text, "\r") && m.keyword != End:
			return nil, errorAt(line,
				"the line ends in a lone carriage return; save the file with LF or CRLF line ends")
		case m.end-m.start > len(m.keyword):
			return nil, errorAt(line, "a non-breaking space stands before the colon of %s", m.keyword)
		}
		if err := s.add(m.keyword, line, text); err != nil {
			return nil, err
		}
	}
	if len(s.Steps) == 0 && textfile.IsUTF16(string(src)) {
		return nil, errorAt(0, "the file is UTF-16; save it as UTF-8")
	}
	return s, s.checkComplete()
}

type keywordMatch struct {
	keyword    Keyword
	start, end int
}

// REDEFINE comes before DEFINE, which it ends with.
var colonKeywords = []Keyword{Run, Redefine, Define, Requires, Unsupported, XFail, AllowRetries}

// endsKeyword holds the bytes that can stand before the last of a keyword, with that of a non-breaking space.
var endsKeyword = [256]bool{'N': true, 'E': true, 'S': true, 'D': true, 'L': true, 0xa0: true}

// findKeywords searches for the last byte of the keywords, as tests run to megabytes and hold few of them.
func findKeywords(found []keywordMatch, src []byte) []keywordMatch {
	scan := func(last byte, keywords ...Keyword) {
		for end := 0; ; {
			i := bytes.IndexByte(src[end:], last)
			if i < 0 {
				return
			}
			end += i + 1
			before := src[:end-1]
			if len(before) == 0 || !endsKeyword[before[len(before)-1]] {
				continue
			}
			if last == ':' {
				before = bytes.TrimSuffix(before, []byte("\u00a0"))
			}
			for _, k := range keywords {
				if start := len(before) - len(k) + 1; start >= 0 && string(before[start:]) == string(k[:len(k)-1]) {
					found = append(found, keywordMatch{k, start, end})
					break
				}
			}
		}
	}
	scan(':', colonKeywords...)
	scan('.', End)
	slices.SortFunc(found, func(a, b keywordMatch) int { return a.start - b.start })
	return found
}

func (s *Script) add(keyword Keyword, line int, text string) error {
	switch keyword {
	case Run, Define, Redefine:
		return s.addStep(keyword, line, substituteLine(text, line))
	case Requires:
		return addConditions(&s.Requires, line, text)
	case Unsupported:
		return addConditions(&s.Unsupported, line, text)
	case XFail:
		return addConditions(&s.XFail, line, text)
	case AllowRetries:
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < 0 {
			return errorAt(line, "%s needs a whole number, not %q", keyword, strings.TrimSpace(text))
		}
		if s.Retries != nil {
			return errorAt(line, "Test has more than one ALLOW_RETRIES line")
		}
		s.Retries = &n
	}
	return nil
}

func (s *Script) addStep(keyword Keyword, line int, text string) error {
	if n := len(s.Steps); n > 0 && s.Steps[n-1].Keyword == keyword && continues(s.Steps[n-1].Text) {
		last := &s.Steps[n-1]
		head := last.Text[:len(last.Text)-1]
		if keyword != Run {
			if text == "" {
				return errorAt(line, "the continuation of %s is empty", keyword)
			}
			head, text = strings.TrimSpace(head), " "+strings.TrimSpace(text)
		}
		if len(head)+len(text) > maxCommand {
			return errorAt(last.Line, tooLong)
		}
		last.Text, last.EndLine = head+text, line
		return nil
	}
	s.Steps = append(s.Steps, Step{keyword, line, line, text})
	return nil
}

func continues(text string) bool { return strings.HasSuffix(text, `\`) }

func (s *Script) checkComplete() error {
	for _, step := range s.Steps {
		if continues(step.Text) {
			return errorAt(step.EndLine, `Test has unterminated '%s' directive (with '\')`, step.Keyword)
		}
		if step.Keyword != Run {
			if _, _, err := step.definition(); err != nil {
				return err
			}
		}
	}
	for _, c := range s.Conditions() {
		if continues(c.Text) {
			return errorAt(c.Line, `Test has an unterminated condition (with '\')`)
		}
	}
	return nil
}

// Conditions returns those of REQUIRES, UNSUPPORTED and XFAIL together.
func (s *Script) Conditions() []Condition { return slices.Concat(s.Requires, s.Unsupported, s.XFail) }

var definitionName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%\{[_a-zA-Z][-_:0-9a-zA-Z]*\}$`)
})

func (s Step) definition() (name, value string, err error) {
	name, value, ok := strings.Cut(s.Text, "=")
	name = strings.TrimSpace(name)
	if !ok {
		return "", "", errorAt(s.Line, "%s needs the form %%{name} = value, and has no '='", s.Keyword)
	}
	if !definitionName().MatchString(name) {
		return "", "", errorAt(s.Line,
			"%q is no name for a substitution: write %%{name}, with letters, digits, '-', '_' and ':'", name)
	}
	return name, strings.TrimSpace(value), nil
}

var lineReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\(line(?: *([+-]) *(\d+))?\)`) })

func substituteLine(text string, line int) string {
	if !strings.Contains(text, "%(line") {
		return text
	}
	return lineReference().ReplaceAllStringFunc(text, func(ref string) string {
		m := lineReference().FindStringSubmatch(ref)
		offset, _ := strconv.Atoi(m[1] + m[2]) // 0 for a plain %(line)
		return strconv.Itoa(line + offset)
	})
}
