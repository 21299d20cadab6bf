// Package linediff compares lists of lines and prints the result in the formats of diff(1).
package linediff

import (
	"fmt"
	"slices"
	"strings"
)

// A Line belongs to the old side ('-'), the new side ('+') or both (' ').
type Line struct {
	Mark byte
	Text string
}

// A Hunk is a run of changes with its context.
type Hunk struct {
	Old, New int // how many lines of each side come before it
	Lines    []Line
}

// Hunks returns the changes from before to after, each with up to context lines around it.
func Hunks(before, after []string, context int) []Hunk {
	lines := compare(before, after)
	context = min(context, len(lines))
	var hunks []Hunk
	oldCount := 0
	newCount := 0
	end := 0 // end is where the last hunk stops
	for i, line := range lines {
		if line.Mark != ' ' {
			start := max(0, i-context)
			if len(hunks) == 0 || start > end {
				hunks, end = append(hunks, Hunk{Old: oldCount - (i - start), New: newCount - (i - start)}), start
			}
			h := &hunks[len(hunks)-1]
			start, end = end-len(h.Lines), min(len(lines), i+context+1)
			h.Lines = lines[start:end]
		}
		if line.Mark != '+' {
			oldCount++
		}
		if line.Mark != '-' {
			newCount++
		}
	}
	return hunks
}

func (h Hunk) count(mark byte) (n int) {
	for _, line := range h.Lines {
		if line.Mark == mark || line.Mark == ' ' {
			n++
		}
	}
	return n
}

// Unified formats hunks as diff -u does. The lines bring their own line ends.
func Unified(oldName, newName string, hunks []Hunk) string {
	span := func(before, n int) string {
		if n == 1 {
			return fmt.Sprint(before + 1)
		}
		return fmt.Sprintf("%d,%d", before+min(n, 1), n)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "--- %s\n+++ %s\n", oldName, newName)
	for _, h := range hunks {
		fmt.Fprintf(&b, "@@ -%s +%s @@\n", span(h.Old, h.count('-')), span(h.New, h.count('+')))
		for _, line := range h.Lines {
			b.WriteByte(line.Mark)
			b.WriteString(line.Text)
		}
	}
	return b.String()
}

// Context formats hunks as diff -c does. The lines bring their own line ends.
func Context(oldName, newName string, hunks []Hunk) string {
	span := func(before, n int) string {
		if n <= 1 {
			return fmt.Sprint(before + n)
		}
		return fmt.Sprintf("%d,%d", before+1, before+n)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "*** %s\n--- %s\n", oldName, newName)
	for _, h := range hunks {
		fmt.Fprintf(&b, "***************\n*** %s ****\n", span(h.Old, h.count('-')))
		writeSide(&b, h.Lines, '-')
		fmt.Fprintf(&b, "--- %s ----\n", span(h.New, h.count('+')))
		writeSide(&b, h.Lines, '+')
	}
	return b.String()
}

// writeSide prints one side of a context hunk, if it has changes. A run that both sides change is marked '!'.
func writeSide(b *strings.Builder, lines []Line, side byte) {
	if !slices.ContainsFunc(lines, func(line Line) bool { return line.Mark == side }) {
		return
	}
	for len(lines) > 0 {
		n := 1
		for lines[0].Mark != ' ' && n < len(lines) && lines[n].Mark != ' ' {
			n++
		}
		mark := lines[0].Mark
		if mark != lines[n-1].Mark {
			mark = '!'
		}
		for _, line := range lines[:n] {
			if line.Mark == side || line.Mark == ' ' {
				fmt.Fprintf(b, "%c %s", mark, line.Text)
			}
		}
		lines = lines[n:]
	}
}
