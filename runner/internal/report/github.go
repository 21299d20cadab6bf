package report

import (
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
)

var diffMarks = map[string]string{"context": "  ", "expected": "- ", "actual": "+ ", "forbidden": "! "}

// text returns the problem's message and diff as plain lines.
func (p Problem) text() string {
	lines := []string{strings.TrimRight(p.Message, "\n")}
	for _, line := range p.Diff {
		lines = append(lines, diffMarks[line.Kind]+line.Text)
	}
	return printable(strings.Join(lines, "\n"))
}

// GitHub keeps ten errors of a step, and refuses a summary above 1 MiB.
const (
	MaxAnnotations = 10
	maxSummary     = 512 << 10
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotation returns the workflow command that marks a line on GitHub as an error.
func Annotation(file string, line int, title, message string) string {
	return fmt.Sprintf("::error file=%s,line=%d,title=%s::%s\n",
		escapeProperty.Replace(oneLine(inWorkspace(file))), max(line, 1),
		escapeProperty.Replace(oneLine(title)), escapeMessage.Replace(defuse(printable(message))))
}

func (t *Record) annotation(p Problem, more string) string {
	return Annotation(p.File, p.Line, string(t.Code)+": "+t.Name, p.text()+more)
}

// WriteAnnotations marks a failing line for each cause. Without a baseline, what is left of GitHub's ten goes to other
// tests.
func (r *Report) WriteAnnotations(w io.Writer) error {
	failed := map[string]*Record{}
	for i := range r.Tests {
		if r.Tests[i].Code.IsFailure() {
			failed[r.Tests[i].Name] = &r.Tests[i]
		}
	}
	var annotations []string
	marked := map[*Record]bool{}
	leading := r.leadingCauses()
	for _, c := range leading[:min(len(leading), MaxAnnotations)] {
		t := failed[c.Failing[0]]
		if slices.Contains(c.Failing, c.Example.Test) {
			t = failed[c.Example.Test]
		}
		marked[t] = true
		annotations = append(annotations, t.annotation(t.problemOf(c), "\n\ncause "+c.ID+", "+c.title()))
	}
	for i := 0; i < len(r.Tests) && len(annotations) < MaxAnnotations && r.Baseline == nil; i++ {
		if t := &r.Tests[i]; t.Code.IsFailure() && !marked[t] {
			if problems := t.loadDetails().Problems; problems != nil {
				annotations = append(annotations, t.annotation(problems[0], ""))
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(annotations, ""))
	return err
}

// problemOf returns the first place at which t shows a cause.
func (t *Record) problemOf(c leadingCause) Problem {
	belongs := func(id string) bool { return slices.Contains(c.MarkIDs(), id) }
	for _, p := range t.loadDetails().Problems {
		if slices.ContainsFunc(p.Causes, belongs) {
			return p
		}
	}
	for _, m := range t.loadMarks() { // it lies beyond the problems that a report lists
		if belongs(m.ID) && m.Example.File != "" {
			return Problem{File: m.Example.File, Line: m.Example.Line, Message: strings.Join(m.Example.Lines, "\n")}
		}
	}
	return Problem{File: t.File, Message: c.Summary}
}

// inWorkspace returns path from the root of the checkout, which is how GitHub finds the file.
func inWorkspace(path string) string {
	full, _ := filepath.Abs(path)
	if rel, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), full); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return filepath.ToSlash(path)
}

// A stepSummary is Markdown. Whatever comes from a test stands in an HTML block without a blank line, which GitHub does
// not read as Markdown.
type stepSummary struct{ strings.Builder }

func (s *stepSummary) details(title, body string) {
	escape := func(text string) string {
		return strings.ReplaceAll(html.EscapeString(printable(text)), "\n", "&#10;")
	}
	fmt.Fprintf(s, "\n<details><summary>%s</summary><pre>%s</pre></details>\n", escape(title), escape(excerpt(body)))
}

// WriteStepSummary writes the causes, the totals and the failures in GitHub's Markdown.
func (r *Report) WriteStepSummary(w io.Writer) error {
	var s stepSummary
	s.WriteString("### litrun\n")
	s.causes(r.leadingCauses())
	s.WriteString("\n| Result | Tests |\n|---|--:|\n")
	counts := r.Counts()
	for _, kind := range engine.Codes {
		if counts[kind.Code] > 0 {
			fmt.Fprintf(&s, "| %s | %d |\n", kind.Label, counts[kind.Code])
		}
	}
	for _, list := range r.Baseline.lists() {
		s.details(fmt.Sprintf("%s: %d", list.Label, len(list.Names)), strings.Join(list.Names, "\n"))
	}
	for i := range r.Tests {
		if s.Len() > maxSummary {
			s.WriteString("\nMore failures are in the log.\n")
			break
		}
		if t := &r.Tests[i]; t.Code.IsFailure() && t.Standing != AsBefore {
			s.failure(t)
		}
	}
	_, err := io.WriteString(w, s.String()+"\n")
	return err
}

func (s *stepSummary) causes(leading []leadingCause) {
	const shown = 30
	if len(leading) > 0 {
		fmt.Fprintf(s, "\n**%s**\n", Count(len(leading), "cause"))
	}
	for _, c := range leading[:min(len(leading), shown)] {
		lines := slices.Concat([]string{Facts(c.Cause), exampleLocation(c.Example)}, c.Example.Lines,
			[]string{""}, c.Failing)
		s.details(c.ID+" "+c.title(), strings.Join(lines, "\n"))
	}
	if len(leading) > shown {
		fmt.Fprintf(s, "\nThe JSON and HTML reports have the other %d.\n", len(leading)-shown)
	}
}

func (s *stepSummary) failure(t *Record) {
	var text strings.Builder
	for _, p := range t.loadDetails().Problems {
		fmt.Fprintf(&text, "%s:%d: %s\n", p.File, max(p.Line, 1), p.text())
	}
	s.details(string(t.Code)+": "+t.Name, text.String())
}
