package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An orphan is a word that stands where a prefix would, but that no reader uses.
type orphan struct {
	Finding
	count    int
	suffixed bool // it has a directive's suffix or a pattern's syntax somewhere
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
	l.orphans[prefix].suffixed = l.orphans[prefix].suffixed ||
		suffixed && (commented || strings.ToUpper(prefix) == prefix)
}

func (l *linter) reportOrphans(unread bool) {
	// A prefix that only a switched-off RUN line names is unused on purpose.
	var switchedOff strings.Builder
	for n := 1; n <= l.text.Lines() && len(l.orphans) > 0; n++ {
		text := l.text.LineText(n)
		if strings.Contains(text, "FileCheck") && strings.Contains(text, "%s") && !strings.Contains(text, "RUN:") &&
			!isContinuation(text) {
			switchedOff.WriteString(text + " ")
			if !strings.Contains(text, "check-prefix") {
				switchedOff.WriteString("CHECK ")
			}
		}
	}
	off := strings.FieldsFunc(switchedOff.String(), endsPrefix)
	for _, prefix := range slices.Sorted(maps.Keys(l.orphans)) {
		o := l.orphans[prefix]
		disabled := slices.ContainsFunc(slices.Concat(l.strict, off), func(used string) bool {
			return isDisabled(prefix, used)
		})
		if disabled || slices.Contains(off, prefix) ||
			!o.suffixed && prefix != "CHECK" && (unread || !l.amongChecks(o.Line)) {
			continue
		}
		lines := "its line is"
		if o.count > 1 {
			lines = fmt.Sprintf("its %d lines are", o.count)
		}
		if unread {
			o.Message = fmt.Sprintf(
				"no RUN line calls FileCheck on this file, so %s is unused and %s never checked; add `| FileCheck %%s`",
				prefix, lines)
		} else {
			o.Message = fmt.Sprintf(
				"no RUN line uses the prefix %s, so %s never checked; add it to --check-prefixes, or remove it",
				prefix, lines)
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
	prefix, pattern := l.head(number)
	if isProse(pattern, false) {
		return false
	}
	for n := max(1, number-2); n <= min(number+2, l.text.Lines()); n++ {
		if neighbour, _ := l.head(n); l.used[neighbour] {
			return true
		}
	}
	return slices.ContainsFunc(l.strict, func(used string) bool {
		return len(used) > 2 && strings.HasPrefix(prefix, used[:3])
	})
}
