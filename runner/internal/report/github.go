package report

import (
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
)

var diffMarks = map[string]string{"context": "  ", "expected": "- ", "actual": "+ ", "forbidden": "! "}

// text returns the problem's message and diff as plain lines.
func (p Problem) text() string {
	text := strings.TrimRight(p.Message, "\n")
	for _, line := range p.Diff {
		text += "\n" + diffMarks[line.Kind] + line.Text
	}
	return printable(text)
}

// GitHub shows the first few annotations of a step, and refuses a summary above 1 MiB.
const (
	maxAnnotations = 50
	maxSummary     = 512 << 10
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteAnnotations writes the workflow commands that mark failing lines on GitHub.
// Every test's first problem comes before any test's second.
func (r *Report) WriteAnnotations(w io.Writer) error {
	var b strings.Builder
	for rank, written := 0, 0; rank < maxProblems; rank++ {
		for i := range r.Tests {
			t := &r.Tests[i]
			if rank >= len(t.Problems) || written == maxAnnotations {
				continue
			}
			p := t.Problems[rank]
			fmt.Fprintf(&b, "::error file=%s,line=%d,title=%s::%s\n", escapeProperty.Replace(inWorkspace(p.File)),
				max(p.Line, 1),
				escapeProperty.Replace(string(t.Code)+": "+oneLine(t.Name)), escapeMessage.Replace(defuse(p.text())))
			written++
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// inWorkspace returns path from the root of the checkout, which is how GitHub finds the file.
func inWorkspace(path string) string {
	full, _ := filepath.Abs(path)
	if rel, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), full); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return filepath.ToSlash(path)
}

// WriteStepSummary writes the totals and the failures in GitHub's Markdown.
func (r *Report) WriteStepSummary(w io.Writer) error {
	var b strings.Builder
	b.WriteString("### litrun\n\n| Result | Tests |\n|---|--:|\n")
	counts := r.Counts()
	for _, kind := range engine.Codes {
		if counts[kind.Code] > 0 {
			fmt.Fprintf(&b, "| %s | %d |\n", kind.Label, counts[kind.Code])
		}
	}
	// An HTML block that has no blank line is not read as Markdown.
	escape := func(text string) string { return strings.ReplaceAll(html.EscapeString(printable(text)), "\n", "&#10;") }
	for _, t := range r.Tests {
		if !t.Code.IsFailure() {
			continue
		}
		if b.Len() > maxSummary {
			b.WriteString("\nMore failures are in the log.\n")
			break
		}
		var text strings.Builder
		for _, p := range t.Problems {
			fmt.Fprintf(&text, "%s:%d: %s\n", p.File, max(p.Line, 1), p.text())
		}
		fmt.Fprintf(&b, "\n<details><summary>%s: %s</summary><pre>%s</pre></details>\n", t.Code, escape(t.Name),
			escape(excerpt(text.String())))
	}
	_, err := io.WriteString(w, b.String()+"\n")
	return err
}
