// Package pyregex runs the Python regular expressions found in lit's configurations, flags and directives.
package pyregex

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// matchLimit ends a match that backtracks without end.
const matchLimit = 10 * time.Second

// A Regexp is a Python regular expression. It is safe for concurrent use.
type Regexp struct {
	literal string // every match contains it
	plain   bool   // the pattern matches literal and nothing else
	compile func() (*regexp2.Regexp, error)
}

// Lazy returns a Regexp that is compiled when it first meets a text that it could match.
// LLVM's configuration has over a hundred patterns, and a RUN line needs two or three.
func Lazy(pattern string) *Regexp {
	r := &Regexp{}
	r.literal, r.plain = requiredLiteral(pattern)
	r.compile = sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(translate(pattern), regexp2.OptionMaintainCaptureOrder())
		if err != nil {
			return nil, fmt.Errorf("invalid regular expression %q: %w", pattern, err)
		}
		re.MatchTimeout = matchLimit
		return re, nil
	})
	return r
}

// Compile returns the Regexp for pattern, or what is wrong with it.
func Compile(pattern string) (*Regexp, error) {
	r := Lazy(pattern)
	_, err := r.compile()
	return r, err
}

// Literal returns a text that every match contains, and whether the pattern is just that text.
func (r *Regexp) Literal() (text string, plain bool) { return r.literal, r.plain }

// Search reports whether r matches anywhere in s.
func (r *Regexp) Search(s string) (bool, error) {
	if found := strings.Contains(s, r.literal); !found || r.plain {
		return found, nil
	}
	re, err := r.compile()
	if err != nil {
		return false, err
	}
	return re.MatchString(s)
}

// Replace replaces each match in s with text. If template is set, \1 and \g<name> in text stand for groups.
func (r *Regexp) Replace(s, text string, template bool) (string, error) {
	if !strings.Contains(s, r.literal) {
		return s, nil
	}
	if r.plain && !template {
		return strings.ReplaceAll(s, r.literal, text), nil
	}
	re, err := r.compile()
	if err != nil {
		return "", err
	}
	var templateErr error
	out, err := re.ReplaceFunc(s, func(m regexp2.Match) string {
		if !template {
			return text
		}
		filled, err := fill(text, &m)
		if err != nil {
			templateErr = err
		}
		return filled
	}, -1, -1)
	if templateErr != nil {
		return "", templateErr
	}
	return out, err
}

func fill(template string, m *regexp2.Match) (string, error) {
	var b strings.Builder
	for rest := template; ; {
		before, after, found := strings.Cut(rest, `\`)
		b.WriteString(before)
		if !found {
			return b.String(), nil
		}
		var name string
		name, rest = groupReference(after)
		if name != "" {
			group := m.GroupByName(name)
			if n, err := strconv.Atoi(name); err == nil {
				group = m.GroupByNumber(n)
			}
			if group == nil {
				return "", fmt.Errorf("replacement %q names group %s, which the pattern lacks", template, name)
			}
			b.WriteString(group.String())
			continue
		}
		if rest == "" {
			return "", fmt.Errorf("replacement %q ends in a backslash", template)
		}
		if i := strings.IndexByte(`\ntrafvb0`, rest[0]); i >= 0 {
			b.WriteByte("\\\n\t\r\a\f\v\b\x00"[i])
			rest = rest[1:]
		} else {
			b.WriteByte('\\')
		}
	}
}

// groupReference splits what follows a backslash into the group that it names, if any, and the rest.
func groupReference(s string) (name, rest string) {
	if inner, ok := strings.CutPrefix(s, "g<"); ok {
		if name, rest, ok := strings.Cut(inner, ">"); ok {
			return name, rest
		}
	}
	n := 0
	for n < min(2, len(s)) && isDigit(s[n]) && s[0] != '0' {
		n++
	}
	return s[:n], s[n:]
}
