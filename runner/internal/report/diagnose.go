package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// maxProblems bounds the places that a report lists for one test; its output has the rest.
const maxProblems = 100

// diagnose finds the problems of a failure, and their causes.
func (e *Entry) diagnose() {
	r := e.result
	e.lineCauses, e.hunkCauses = map[*engine.LineRun][]string{}, map[*checks.Hunk][]string{}
	var sorter causes.Sorter
	whole := causes.Place{File: e.File, Line: r.ReasonLine, Subtarget: e.Subtarget}
	var verdict []string
	if r.Reason != "" {
		verdict = sortVerdict(&sorter, whole, r.Code, r.Reason)
		e.addProblem(Problem{File: e.File, Line: r.ReasonLine, Message: r.Reason, Causes: verdict})
	}
	for _, line := range failedLines(r) {
		at := causes.Place{File: e.File, Line: line.Number, Subtarget: cmp.Or(e.Subtarget, processor(line.Text))}
		switch err := line.Outcome.Err; {
		case err != nil && err.Kind == shell.Cancelled:
			e.addLine(line, verdict)
		case onlyMismatches(line):
			e.addMismatches(&sorter, at, line)
		default:
			// What a tool has printed before it failed is no change to accept, so its diff is not sorted.
			e.addLine(line, sortExit(&sorter, at, line))
		}
	}
	if e.Problems == nil {
		text := transcript(r)
		ids := []string{sorter.Exit(whole, "the test failed", text)}
		e.addProblem(Problem{File: e.File, Message: excerpt(text), Causes: ids})
	}
	e.Marks, e.Fingerprint = sorter.Marks(), sorter.Fingerprint()
}

func (e *Entry) addProblem(p Problem) {
	if len(e.Problems) < maxProblems {
		e.Problems = append(e.Problems, p)
	}
}

func (e *Entry) addLine(line *engine.LineRun, ids []string) {
	e.lineCauses[line] = ids
	e.addProblem(Problem{File: e.File, Line: line.Number, Message: cause(line) + "\n" + evidence(line), Causes: ids})
}

func (e *Entry) addMismatches(sorter *causes.Sorter, at causes.Place, line *engine.LineRun) {
	for _, failure := range line.Mismatches {
		at.File = Relative(failure.CheckFile)
		for i, ids := range sorter.Diff(at, failure.Hunks) {
			e.hunkCauses[&failure.Hunks[i]] = ids
			if len(e.Problems) < maxProblems {
				e.addProblem(hunkProblem(at.File, failure.Hunks[i], ids))
			}
		}
	}
}

// onlyMismatches reports whether all that is wrong on a line is in its diffs.
func onlyMismatches(line *engine.LineRun) bool { return cause(line) == mismatchHeadline }

func sortVerdict(sorter *causes.Sorter, at causes.Place, code engine.Code, reason string) []string {
	if code == engine.Timeout {
		return []string{sorter.Verdict(at, causes.Timeout, "timed out")}
	}
	return []string{sorter.Verdict(at, causes.Error, reason)}
}

func sortExit(sorter *causes.Sorter, at causes.Place, line *engine.LineRun) []string {
	var printed strings.Builder
	for _, stage := range line.Outcome.Stages {
		if stage.Status == 1 && programName(stage) == "diff" && printed.Len() == 0 {
			if ids := sorter.Golden(at, stage.Stdout, outputComesFirst(stage.Args)); ids != nil {
				return ids
			}
		}
		// FileCheck's complaint about the output of a failed command quotes what that has printed with 2>&1.
		if stage.Status != 0 || line.Outcome.Err != nil {
			printed.WriteString(stage.Stderr)
		}
	}
	return []string{sorter.Exit(at, cause(line), cmp.Or(printed.String(), evidence(line)))}
}

// outputComesFirst guesses which of the two files of a diff command the test has made.
func outputComesFirst(args []string) bool {
	isOutput := func(arg string) bool { return arg == "-" || strings.Contains(arg, ".tmp") }
	return len(args) > 2 && isOutput(args[len(args)-2]) && !isOutput(args[len(args)-1])
}

// processor returns the processor or, failing that, the target that a command names; or "".
func processor(command string) string {
	for _, flag := range []string{"-mcpu", "-target-cpu", "-mtriple", "-triple", "-march"} {
		if _, rest, ok := strings.Cut(command, flag); ok && strings.IndexAny(rest, "= ") == 0 {
			name, _, _ := strings.Cut(rest[1:], " ")
			return strings.Trim(name, `"'`)
		}
	}
	return ""
}

var diffKinds = []string{
	checks.Context: "context", checks.Expected: "expected", checks.Actual: "actual", checks.Forbidden: "forbidden",
}

const doesNotMatch = " does not match"

func hunkProblem(file string, hunk checks.Hunk, ids []string) Problem {
	p := Problem{File: file, Line: hunk.CheckLine, Message: hunk.Prefix + doesNotMatch, Causes: ids}
	if hunk.Label != "" {
		p.Message += " in " + hunk.Label
	}
	for _, l := range hunk.Lines {
		line := DiffLine{
			Kind: diffKinds[l.Kind], CheckLine: l.CheckLine, InputLine: l.InputLine, Text: l.Text, Note: l.Note,
		}
		for _, span := range l.Changed {
			line.Changed = append(line.Changed, [2]int{span.Start, span.End})
		}
		p.Diff = append(p.Diff, line)
	}
	return p
}

// hunk undoes hunkProblem.
func (p Problem) hunk() checks.Hunk {
	prefix, label, _ := strings.Cut(p.Message, doesNotMatch)
	hunk := checks.Hunk{Prefix: prefix, CheckLine: p.Line, Label: strings.TrimPrefix(label, " in ")}
	for _, l := range p.Diff {
		kind := checks.DiffKind(max(slices.Index(diffKinds, l.Kind), 0))
		line := checks.DiffLine{Kind: kind, CheckLine: l.CheckLine, InputLine: l.InputLine, Text: l.Text, Note: l.Note}
		for _, span := range l.Changed {
			line.Changed = append(line.Changed, checks.Span{Start: span[0], End: span[1]})
		}
		hunk.Lines = append(hunk.Lines, line)
	}
	return hunk
}

// infer finds the causes of a failure in a report that has none: one of lit's, or of litrun's first release.
func (e *Entry) infer() {
	var sorter causes.Sorter
	at := causes.Place{File: e.File, Subtarget: e.Subtarget}
	for rest := e.Problems; len(rest) > 0; {
		at.File, at.Line = rest[0].File, rest[0].Line
		var hunks []checks.Hunk
		for len(hunks) < len(rest) && rest[len(hunks)].Diff != nil {
			hunks = append(hunks, rest[len(hunks)].hunk())
		}
		for i, ids := range sorter.Diff(at, hunks) {
			rest[i].Causes = ids
		}
		if hunks == nil {
			rest[0].Causes = e.inferMessage(&sorter, at, rest[0].Message)
		}
		rest = rest[max(len(hunks), 1):]
	}
	if len(sorter.Marks()) == 0 {
		e.inferMessage(&sorter, at, "the test failed\n"+e.Output)
	}
	e.Marks = sorter.Marks()
}

func (e *Entry) inferMessage(sorter *causes.Sorter, at causes.Place, message string) []string {
	headline, printed, ranCommand := strings.Cut(message, "\n")
	if !ranCommand || e.Code == engine.Timeout {
		return sortVerdict(sorter, at, e.Code, headline)
	}
	if strings.HasPrefix(headline, "diff exited") {
		if ids := sorter.Golden(at, printed, false); ids != nil {
			return ids
		}
	}
	return []string{sorter.Exit(at, headline, printed)}
}
