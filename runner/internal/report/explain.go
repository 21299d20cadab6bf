package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/litrun/litrun/internal/filecheck"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A palette colours text, or with its zero value leaves it alone.
type palette struct{ on bool }

const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "33"
)

func (p palette) paint(style, text string) string {
	if !p.on {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func failedLines(r *engine.Result) (lines []*engine.LineRun) {
	if n := len(r.Attempts); n > 0 {
		for i := range r.Attempts[n-1].Lines {
			if line := &r.Attempts[n-1].Lines[i]; line.Failed() {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// explain says, as briefly as it can, why a test failed or did not run. It leaves out what the ration does not allow.
func (e *Entry) explain(p palette, allowed *ration) string {
	var b strings.Builder
	r := e.result
	place := func(line int) string {
		where := Relative(r.Test.File())
		if line > 0 {
			where += fmt.Sprint(":", line)
		}
		if r.Test.Subtarget != nil {
			where += " [" + r.Test.Subtarget.Name + "]"
		}
		return p.paint(bold, printable(where)+":")
	}
	switch {
	case r.Reason != "" && r.Code.IsFailure():
		fmt.Fprintln(&b, place(r.ReasonLine), printable(r.Reason))
	case r.Reason != "":
		fmt.Fprintln(&b, printable(r.Reason))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&b, "note:", printable(note))
	}
	if !r.Code.IsFailure() {
		return b.String()
	}
	for _, line := range failedLines(r) {
		diff, worthwhile := e.diff(line, p, allowed)
		if !worthwhile {
			continue
		}
		fmt.Fprintln(&b, place(line.Number), printable(cause(line)))
		b.WriteString(gutter("  | ", evidence(line)))
		b.WriteString(diff)
		if line.Hint != "" {
			fmt.Fprintln(&b, p.paint(yellow, "hint:"), printable(line.Hint))
		}
		if line.Reproduce != "" {
			fmt.Fprintln(&b, p.paint(faint, "to reproduce:"), printable(line.Reproduce))
		}
	}
	return b.String() + allowed.settle(e, p)
}

// diff returns those hunks of a line that the ration allows, and whether the line is worth showing at all.
func (e *Entry) diff(line *engine.LineRun, p palette, allowed *ration) (text string, worthwhile bool) {
	ids, isWhole := e.lineCauses[line]
	if isWhole && !allowed.allows(ids) {
		return "", false
	}
	var b strings.Builder
	for _, failure := range line.Mismatches {
		shown := filecheck.Failure{CheckFile: Relative(failure.CheckFile)}
		for i := range failure.Hunks {
			if isWhole || allowed.allows(e.hunkCauses[&failure.Hunks[i]]) {
				shown.Hunks = append(shown.Hunks, failure.Hunks[i])
			}
		}
		shown.WriteDiff(&b, p.on)
	}
	return b.String(), isWhole || b.Len() > 0
}

func programName(stage shell.Stage) string {
	words := make([]shell.Word, len(stage.Args))
	for i, arg := range stage.Args {
		words[i].Text = arg
	}
	end := min(shell.Command{Words: words}.ProgramIndex(), len(words)-1)
	name := filepath.Base(stage.Args[end])
	if slices.ContainsFunc(stage.Args[:end], func(arg string) bool {
		return arg == "!" || filepath.Base(arg) == "not"
	}) {
		return "not " + name
	}
	return name
}

const mismatchHeadline = "the output does not match the checks"

// cause names what failed first on a line.
func cause(line *engine.LineRun) string {
	if err := line.Outcome.Err; err != nil {
		return err.Message
	}
	for _, stage := range line.Outcome.Stages {
		switch name := programName(stage); {
		case stage.Status < 0:
			return fmt.Sprintf("%s was ended by signal %d", name, -stage.Status)
		case stage.Status > 0 && name == engine.FileCheck && hasDiff(line):
			return mismatchHeadline
		case stage.Status > 0:
			return fmt.Sprintf("%s exited with status %d", name, stage.Status)
		}
	}
	return "the command failed"
}

func hasDiff(line *engine.LineRun) bool {
	return slices.ContainsFunc(line.Mismatches, func(f *filecheck.Failure) bool { return len(f.Hunks) > 0 })
}

// evidence returns what the commands that failed have printed, but for what a diff says better.
func evidence(line *engine.LineRun) string {
	var b strings.Builder
	for _, stage := range line.Outcome.Stages {
		if (stage.Status != 0 || line.Outcome.Err != nil) &&
			(programName(stage) != engine.FileCheck || !hasDiff(line)) {
			// What a tool did compile says nothing of why it refused the rest.
			if err := line.Outcome.Err; err == nil || err.Kind != shell.Refused {
				b.WriteString(excerpt(stage.Stdout))
			}
			b.WriteString(excerpt(stage.Stderr))
		}
	}
	return b.String()
}

// excerpt shortens text to its first and last lines, and each of those to a screen's worth.
func excerpt(text string) string {
	const head, tail, width = 25, 15, 1000
	if strings.TrimSpace(text) == "" {
		return ""
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if n := len(lines); n > head+tail+1 {
		lines = slices.Concat(lines[:head], []string{fmt.Sprintf("[%d lines left out; -v shows them]", n-head-tail)},
			lines[n-tail:])
	}
	for i, line := range lines {
		if len(line) > width {
			lines[i] = line[:width] + "…"
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// gutter puts a margin before each line of a test's output, so that none can pass for litrun's own.
func gutter(margin, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(margin + printable(strings.TrimRight(line, "\r\n")) + "\n")
	}
	return b.String()
}

// printable spells out the control characters in text, but for tabs and line feeds.
func printable(text string) string {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&b, `\x%02x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// transcript returns every command of every attempt with its output, in lit's layout.
func transcript(r *engine.Result) string {
	var b strings.Builder
	for i, a := range r.Attempts {
		if len(r.Attempts) > 1 {
			fmt.Fprintf(&b, "Attempt %d of %d\n", i+1, r.MaxAttempts)
		}
		b.WriteString(attemptLog(a))
	}
	return b.String()
}

func attemptLog(a engine.Attempt) string {
	if a.Lines == nil {
		return gutter("# | ", a.Output)
	}
	var b strings.Builder
	box := func(title, text string) {
		if strings.TrimSpace(text) != "" {
			fmt.Fprintf(&b, "# .---command %s------------\n%s# `-----------------------------\n", title,
				gutter("# | ", text))
		}
	}
	fmt.Fprintf(&b, "Exit Code: %d\n\nCommand Output (stdout):\n--\n", a.Status)
	for _, line := range a.Lines {
		fmt.Fprintf(&b, "# RUN: at line %d\n%s\n", line.Number, printable(line.Text))
		for _, stage := range line.Outcome.Stages {
			b.WriteString(gutter("# ", "executed command: "+shell.Join(stage.Args)))
			box("stdout", stage.Stdout)
			box("stderr", stage.Stderr)
			if stage.Status != 0 {
				fmt.Fprintf(&b, "# error: command failed with exit status: %d\n", stage.Status)
			}
		}
		if err := line.Outcome.Err; err != nil {
			b.WriteString(gutter("# ", "error: "+err.Message))
		}
	}
	return b.String() + "\n--\n"
}
