// Package source holds the texts that FileCheck reads, and prints messages that point into them.
package source

import (
	"slices"
	"strings"
	"sync"
)

// A Buffer is a named text. It is safe for concurrent use.
type Buffer struct {
	Name string
	Text string

	once   sync.Once
	starts []int // of lines; built when first needed
}

func indexFrom(text, sub string, from int) int {
	if i := strings.Index(text[from:], sub); i >= 0 {
		return from + i
	}
	return len(text)
}

func (b *Buffer) lineStarts() []int {
	b.once.Do(func() {
		b.starts = make([]int, 1, strings.Count(b.Text, "\n")+1)
		for pos := indexFrom(b.Text, "\n", 0); pos < len(b.Text); pos = indexFrom(b.Text, "\n", pos+1) {
			b.starts = append(b.starts, pos+1)
		}
	})
	return b.starts
}

// Line returns the number, from 1, of the line that holds the offset.
func (b *Buffer) Line(offset int) int {
	n, _ := slices.BinarySearch(b.lineStarts(), offset+1)
	return n
}

// Lines returns the number of lines. Nothing after the last line feed is no line.
func (b *Buffer) Lines() int {
	if b.Text == "" {
		return 0
	}
	return b.Line(len(b.Text) - 1)
}

// Bounds returns the offsets of a line, without its line feed. Lines past the end are empty.
func (b *Buffer) Bounds(line int) (start, end int) {
	switch starts := b.lineStarts(); {
	case line > len(starts):
		return len(b.Text), len(b.Text)
	case line == len(starts):
		return starts[line-1], len(b.Text)
	default:
		return starts[line-1], starts[line] - 1
	}
}

// LineText returns a line without its line feed.
func (b *Buffer) LineText(line int) string {
	start, end := b.Bounds(line)
	return b.Text[start:end]
}

// A Pos is a place in a buffer.
type Pos struct {
	Buf    *Buffer
	Offset int
}

// Add returns the place n bytes on.
func (p Pos) Add(n int) Pos { return Pos{p.Buf, p.Offset + n} }

// LineCol returns the line and column of p, both from 1.
func (p Pos) LineCol() (line, col int) {
	line = p.Buf.Line(p.Offset)
	start, _ := p.Buf.Bounds(line)
	return line, p.Offset - start + 1
}
