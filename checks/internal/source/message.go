package source

import (
	"fmt"
	"io"
	"strings"
)

// MaxShown is the most bytes of one line that a message or a dump shows.
const MaxShown = 4096

// A Severity is the word before a message.
type Severity string

// The severities.
const (
	Fault   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
	Note    Severity = "note"
)

// A Color is an ANSI escape sequence.
type Color string

// The colours of messages and dumps.
const (
	Bold    Color = "\x1b[1m"
	Gray    Color = "\x1b[0;1;30m"
	Red     Color = "\x1b[0;1;31m"
	Green   Color = "\x1b[0;1;32m"
	Blue    Color = "\x1b[0;1;34m"
	Magenta Color = "\x1b[0;1;35m"
	Cyan    Color = "\x1b[0;1;36m"
	OnCyan  Color = "\x1b[0;1;46m"
)

// A Printer writes messages in the format of LLVM's tools.
type Printer struct {
	W     io.Writer
	Color bool
}

// Paint returns text in a colour, if p uses colours.
func (p Printer) Paint(c Color, text string) string {
	if !p.Color || text == "" {
		return text
	}
	return string(c) + text + "\x1b[0m"
}

func (s Severity) color() Color {
	switch s {
	case Fault:
		return Red
	case Warning:
		return Magenta
	case Remark:
		return Blue
	}
	return Gray
}

// Message prints text about the length bytes at pos, then their line with a mark under them.
func (p Printer) Message(pos Pos, length int, severity Severity, text string) {
	number := pos.Buf.Line(pos.Offset)
	start, end := pos.Buf.Bounds(number)
	start += strings.LastIndexByte(pos.Buf.Text[start:pos.Offset], '\r') + 1
	col := pos.Offset - start
	fmt.Fprintf(p.W, "%s%s%s\n", p.Paint(Bold, fmt.Sprintf("%s:%d:%d: ", pos.Buf.Name, number, col+1)),
		p.Paint(severity.color(), string(severity)+": "), p.Paint(Bold, text))

	line, shift := Clip(pos.Buf.Text[start:end], col, MaxShown)
	col -= shift
	line, _, _ = strings.Cut(line, "\r")
	var shown, marks []byte
	ascii := true
	for i := 0; i <= len(line); i++ {
		c := byte(' ')
		mark := byte(' ')
		width := 1
		if i < len(line) && line[i] == '\t' {
			width = 8 - len(shown)%8
		} else if i < len(line) {
			c, ascii = line[i], ascii && line[i] < 0x80
		}
		if i == col {
			mark = '^'
		} else if col < i && i < min(col+length, len(line)) {
			mark = '~'
		}
		for range width {
			shown, marks = append(shown, c), append(marks, mark)
		}
	}
	fmt.Fprintf(p.W, "%s\n", shown[:len(shown)-1])
	// The width of other characters is unknown, so a mark would mislead.
	if ascii {
		fmt.Fprintln(p.W, p.Paint(Green, strings.TrimRight(string(marks), " ")))
	}
}

// Clip shortens a line to about width bytes around col, with dots for what it drops.
// What stood at col stands at col-shift in the result.
func Clip(line string, col, width int) (clipped string, shift int) {
	if len(line) <= width {
		return line, 0
	}
	const dots = "..."
	start := max(0, min(col-width/4, len(line)-width))
	end := start + width
	// Do not cut a UTF-8 sequence.
	for n := 0; n < 3 && start > 0 && line[start]&0xc0 == 0x80; n++ {
		start--
	}
	for n := 0; n < 3 && end < len(line) && line[end]&0xc0 == 0x80; n++ {
		end++
	}
	clipped = line[start:end]
	if end < len(line) {
		clipped += dots
	}
	if start > 0 {
		return dots + clipped, start - len(dots)
	}
	return clipped, 0
}

// An Error is a fault in a check file or a definition.
type Error struct {
	Pos  Pos // the zero value if it has no place
	Text string
	Mild bool // printed as a warning
	Gap  bool // printed with an empty line after it
}

// WithGap sets e.Gap, as FileCheck has it for faults in names and numeric blocks, and returns e.
func (e *Error) WithGap() *Error {
	e.Gap = true
	return e
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Text: fmt.Sprintf(format, args...)}
}

// Error returns the first line of what Print prints.
func (e *Error) Error() string {
	if e.Pos.Buf == nil {
		return "error: " + e.Text
	}
	line, col := e.Pos.LineCol()
	return fmt.Sprintf("%s:%d:%d: error: %s", e.Pos.Buf.Name, line, col, e.Text)
}

// Print prints e with its line.
func (e *Error) Print(p Printer) {
	if e.Pos.Buf == nil {
		fmt.Fprintln(p.W, e)
		return
	}
	severity := Fault
	if e.Mild {
		severity = Warning
	}
	p.Message(e.Pos, 0, severity, e.Text)
	if e.Gap {
		fmt.Fprintln(p.W)
	}
}
