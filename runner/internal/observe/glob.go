package observe

import (
	"path/filepath"
	"strings"
)

// escapes are the ways to write a wildcard's character as itself.
var (
	escapes   = strings.NewReplacer("[[]", "[", "[*]", "*", "[?]", "?")
	noEscapes = strings.NewReplacer("[[]", "", "[*]", "", "[?]", "")
)

// Glob is filepath.Glob for a full path, and records what it lists. A malformed pattern matches nothing.
func (t *Trace) Glob(pattern string) []string {
	for rest := pattern; t != nil && rest != filepath.Dir(rest); rest = filepath.Dir(rest) {
		name := filepath.Base(rest)
		dirs, _ := filepath.Glob(filepath.Dir(rest))
		for _, dir := range dirs {
			if strings.ContainsAny(noEscapes.Replace(name), `*?[\`) {
				t.Note(List, dir)
			} else {
				t.Note(Probe, filepath.Join(dir, escapes.Replace(name)))
			}
		}
		if rest != pattern { // a link among the matches may come to lead to a folder
			matches, _ := filepath.Glob(rest)
			for _, match := range matches {
				t.Note(Probe, match)
			}
		}
	}
	matches, _ := filepath.Glob(pattern)
	return matches
}
