package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/observe"
)

// EscapeGlob returns the pattern that matches only text.
func EscapeGlob(text string) string {
	var b strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '*' || c == '?' || c == '[':
			b.Write([]byte{'[', c, ']'})
		case c == '\\' && filepath.Separator != '\\':
			b.WriteString(`\\`)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// expand returns the full paths that w matches, sorted, or else its text.
func (w Word) expand(trace *observe.Trace, dir string) []string {
	if w.glob == "" {
		return []string{w.Text}
	}
	pattern := w.glob
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(EscapeGlob(dir), pattern)
	}
	pattern = filepath.Clean(pattern)
	matches := trace.Glob(pattern)
	matches = slices.DeleteFunc(matches, func(match string) bool { return revealsHidden(pattern, match) })
	if len(matches) == 0 {
		return []string{w.Text}
	}
	slices.Sort(matches)
	return matches
}

// revealsHidden reports whether a wildcard stood for the leading dot of a name.
func revealsHidden(pattern, match string) bool {
	for match != filepath.Dir(match) {
		if strings.HasPrefix(filepath.Base(match), ".") && !strings.HasPrefix(filepath.Base(pattern), ".") {
			return true
		}
		pattern, match = filepath.Dir(pattern), filepath.Dir(match)
	}
	return false
}
