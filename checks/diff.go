package checks

import (
	"context"

	"github.com/litrun/litrun/checks/internal/explain"
)

// Diff returns every place where the input departs from the checks, in the order of the input. Where FileCheck stops at
// the first fault after each label, it realigns and goes on. It is empty exactly if r is OK. If ctx ends, it returns
// what it has found so far.
func (r *Result) Diff(ctx context.Context) []Hunk {
	if r.ok {
		return nil
	}
	var hunks []Hunk
	for _, h := range explain.Diff(ctx, r.file.file, r.input, &r.faults[0]) {
		hunk := Hunk{Prefix: h.Prefix, CheckLine: h.CheckLine, InputLine: h.InputLine, Label: h.Label}
		for _, row := range h.Rows {
			line := DiffLine{
				Kind:      DiffKind(row.Kind),
				CheckLine: row.CheckLine,
				InputLine: row.InputLine,
				Text:      row.Text,
				Note:      row.Note,
			}
			for _, span := range row.Changed {
				line.Changed = append(line.Changed, Span(span))
			}
			hunk.Lines = append(hunk.Lines, line)
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}

// A Hunk is one place where the input departs from the checks, with a few lines of context.
type Hunk struct {
	Prefix    string // of the first check that is wrong here
	CheckLine int    // that check's line in the check file; 0 for an implicit CHECK-NOT
	InputLine int    // the input line at which the two part
	Label     string // the function, or failing that the text, of the enclosing CHECK-LABEL; may be empty
	Lines     []DiffLine
}

// A DiffKind says on which side of a diff a line stands.
type DiffKind int

// The kinds of DiffLine.
const (
	Context   DiffKind = iota // an input line that is not at fault
	Expected                  // a check that the input does not satisfy
	Actual                    // an input line that stands where the checks want another, or none
	Forbidden                 // an input line that a CHECK-NOT matches
)

// A DiffLine is a line of a Hunk. Long lines are clipped around what changed.
type DiffLine struct {
	Kind      DiffKind
	CheckLine int    // 0 if the line belongs to no check
	InputLine int    // 0 for Expected
	Text      string // for Expected, the pattern with the values of earlier variables filled in
	Changed   []Span // the parts of Text that differ from the other side, in order
	Note      string // a remark such as "CHECK-NOT: spill"; may be empty
}

// A Span is the bytes Text[Start:End] of a DiffLine.
type Span struct{ Start, End int }
