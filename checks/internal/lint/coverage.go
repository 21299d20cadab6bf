package lint

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/directive"
)

// A coverage says whether the readers of one subtarget check anything.
type coverage struct {
	subtarget string
	line      int
	checked   bool
}

func (l *linter) cover(r Reader, file *directive.File) {
	i := slices.IndexFunc(l.coverage, func(c coverage) bool { return c.subtarget == r.Subtarget })
	if i < 0 {
		i = len(l.coverage)
		l.coverage = append(l.coverage, coverage{subtarget: r.Subtarget, line: r.Line})
	}
	l.coverage[i].checked = l.coverage[i].checked || slices.ContainsFunc(file.Steps, func(s directive.Step) bool {
		return len(s.Before) > 0 || s.Kind != directive.Label && s.Kind != directive.EOF && s.Text != "{{.*}}"
	})
}

// reportUnchecked reports the subtargets that check only labels, where another checks more.
func (l *linter) reportUnchecked() {
	var unchecked []string
	for _, c := range l.coverage {
		if !c.checked {
			unchecked = append(unchecked, c.subtarget)
		}
	}
	if len(unchecked) > 0 && len(unchecked) < len(l.coverage) {
		l.report(max(l.coverage[0].line, 1), 0,
			"on %s only labels are checked, so any code passes; add checks, or `UNSUPPORTED: %[1]s`",
			strings.Join(unchecked, ", "))
	}
}
