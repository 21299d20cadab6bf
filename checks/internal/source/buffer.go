// Package source holds the texts that FileCheck reads, and prints messages that point into them.
package source

import (
	"math/bits"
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

// Normalize turns CRLF into LF and, unless strict, each run of blanks and tabs into one blank.
func Normalize(text string, strict bool) string {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	end := len(text)
	if !strict {
		end = irregularBlank(text, 0)
	}
	if end == len(text) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for pos := 0; ; end = irregularBlank(text, pos) {
		b.WriteString(text[pos:end])
		if end == len(text) {
			return b.String()
		}
		b.WriteByte(' ')
		for pos = end; pos < len(text) && isBlank(text[pos]); {
			pos++
		}
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// irregularBlank returns where the first run of blanks other than a single space begins, or len(text).
// Single spaces are too frequent for the library's searches, so it looks at eight bytes at a time.
func irregularBlank(text string, pos int) int {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	equal := func(word uint64, c byte) uint64 { // the top bit of each byte that is c
		x := word ^ ones*uint64(c)
		return ^((x&lows + lows) | x | lows)
	}
	for ; pos+8 <= len(text); pos += 7 { // words overlap, so that no pair is cut in two
		s := text[pos : pos+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		spaces, tabs := equal(word, ' '), equal(word, '\t')
		if hits := tabs | spaces&((spaces|tabs)>>8); hits != 0 {
			return pos + bits.TrailingZeros64(hits)/8
		}
	}
	for ; pos < len(text); pos++ {
		if text[pos] == '\t' || text[pos] == ' ' && pos+1 < len(text) && isBlank(text[pos+1]) {
			break
		}
	}
	return pos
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
