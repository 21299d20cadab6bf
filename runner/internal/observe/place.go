package observe

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// This file decides whether work is tied to the place of its roots. It is not if their names served only to reach
// files: each argument that holds one was used as a path, and none turned up in text that was passed on.

// Tie records that the work may depend on where the roots are.
func (t *Trace) Tie() {
	t.update(func() { t.findings.Tied = true })
}

// NoteArguments records what a program is told.
func (t *Trace) NoteArguments(args []string) {
	t.update(func() {
		for _, arg := range args {
			start := len(arg)
			for _, root := range t.scope.Roots {
				if i := strings.Index(arg, root); i >= 0 {
					start = min(start, i)
				}
			}
			if start < len(arg) {
				t.told = append(t.told, filepath.Clean(arg[start:]))
			}
		}
	})
}

func (t *Trace) noteName(path string) {
	if slices.ContainsFunc(t.scope.Roots, func(root string) bool { return Within(path, root) }) {
		if t.named == nil {
			t.named = map[string]bool{}
		}
		t.named[filepath.Clean(path)] = true
	}
}

// noteOwnText looks into a file that the work has written, when it is read back.
func (t *Trace) noteOwnText(use Use, path string) {
	if (use == Read || use == Run) && !t.findings.Tied && len(t.scope.Roots) > 0 {
		t.findings.Tied = Mentions(path, t.scope.Roots)
	}
}

// Pipe returns a writer to w, for text that one command passes to the next.
func (t *Trace) Pipe(w io.Writer) io.Writer {
	if t == nil || len(t.scope.Roots) == 0 {
		return w
	}
	return &pipe{to: w, trace: t, search: searcher{texts: t.scope.Roots}}
}

type pipe struct {
	to     io.Writer
	trace  *Trace
	search searcher
}

func (p *pipe) Write(data []byte) (int, error) {
	if !p.search.found {
		_, _ = p.search.Write(data) // it cannot fail
		if p.search.found {
			p.trace.Tie()
		}
	}
	return p.to.Write(data)
}
