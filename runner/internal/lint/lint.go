// Package lint finds the directives of a test that do not do what they seem to. It adds what needs the RUN lines and
// the suite to what package checks finds in the text alone.
package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/script"
)

// Test returns the findings for the plans of one file, in order.
func Test(plans []*engine.Plan) []checks.Finding {
	p := plans[0]
	if p.Test.Config.Format != "" {
		return nil
	}
	text := string(p.Source)
	found := lostDirectives(text)
	for _, p := range plans {
		// Without a RUN line it is a check file for some other test, or the runner will say so.
		if at, ok := errors.AsType[*script.Error](p.Err); p.Err != nil && (!ok || at.Line > 0 || p.Script == nil) {
			line := 1
			if ok {
				line = max(at.Line, 1)
			}
			found = append(found, checks.Finding{Line: line, Column: 1, Message: p.Err.Error()})
		}
	}
	if p.Script != nil {
		found = slices.Concat(found, misspelledFeatures(p, text), Overridden(plans))
	}
	if p.Script != nil || len(found) == 0 {
		found = append(found, checks.NewSource(p.Test.File(), text).Lint(readers(plans))...)
	}
	slices.SortStableFunc(found, func(a, b checks.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return slices.Compact(found)
}

// Orphans returns the findings about checks that no RUN line reads.
func Orphans(plans []*engine.Plan) []checks.Finding {
	return slices.DeleteFunc(Test(plans), func(f checks.Finding) bool {
		return orphanPrefix(f) == ""
	})
}

// readers returns how the test's checks are read.
func readers(plans []*engine.Plan) (r checks.Readers) {
	p := plans[0]
	if p.Script == nil || !p.Script.HasRun() {
		r.Unknown = true
		return r
	}
	for _, p := range plans {
		seen, subtarget := 0, ""
		if p.Test.Subtarget != nil && p.Unsupported == "" && !p.XFail {
			subtarget = p.Test.Subtarget.Name
		}
		for _, c := range p.Checkers() {
			seen++
			if p.ChecksTest(c) {
				r.Commands = append(r.Commands,
					checks.Reader{Line: c.Line.Line, Options: c.Options, Negated: c.Negated, Subtarget: subtarget})
			} else if strings.Contains(c.CheckFile, p.TempBase) || !filepath.IsAbs(c.CheckFile) {
				r.Unknown = true // it may read a part of the test that split-file or sed has cut out
			}
		}
		// FileCheck under another name, in a form that only bash understands, or behind a condition that is false here.
		mentioned := 0
		for _, line := range p.Lines {
			mentioned += countCalls(line.Text)
		}
		r.Unknown = r.Unknown || mentioned > seen
	}
	for _, step := range p.Script.Steps {
		r.Unknown = r.Unknown || strings.Contains(step.Text, "%if") && countCalls(step.Text) > 0
	}
	return r
}

// countCalls counts the words of a command that look like a FileCheck of any make.
func countCalls(command string) (n int) {
	for word := range strings.FieldsFuncSeq(command, func(c rune) bool {
		return strings.ContainsRune(" \t|;&(\"'", c)
	}) {
		name := strings.ToLower(strings.TrimSuffix(filepath.Base(word), ".exe"))
		if strings.HasSuffix(name, "filecheck") && !strings.ContainsAny(word, "=") && !strings.HasPrefix(word, "-") {
			n++
		}
	}
	return n
}

// Format returns a finding as a line of a report.
func Format(file string, f checks.Finding) string {
	return fmt.Sprintf("%s:%d:%d: %s", file, f.Line, f.Column, f.Message)
}

// Strict returns an executor under which a test with a finding fails, even if it would be skipped.
func Strict(e *engine.Engine, tests []*engine.Test, execute engine.Executor) engine.Executor {
	files, linter := map[string]engine.File{}, &Linter{Engine: e}
	for _, f := range engine.Files(tests, tests) {
		files[f.Path()] = f
	}
	return func(ctx context.Context, p *engine.Plan) *engine.Result {
		r := execute(ctx, p)
		found := linter.Test(e.PlanFile(files[p.Test.File()]))
		for _, f := range found {
			r.Notes = append(r.Notes, Format(p.Test.File(), f))
		}
		if len(found) > 0 && !r.Code.IsFailure() && r.Code != engine.Skipped {
			r.Code, r.Cached = engine.Fail, false
			r.Reason, r.ReasonLine = "--strict: "+found[0].Message, found[0].Line
		}
		return r
	}
}
