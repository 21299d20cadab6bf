package filecheck

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/litrun/litrun/checks"
)

// A Failure explains why an input does not satisfy its checks.
type Failure struct {
	CheckFile string   // as the command line names it
	Prefixes  []string // those in force; each hunk names the one at fault
	Hunks     []checks.Hunk
}

const (
	bold    = "\x1b[1m"
	faint   = "\x1b[2m"
	red     = "\x1b[31m"
	green   = "\x1b[32m"
	magenta = "\x1b[35m"
	reverse = "\x1b[7m"
	upright = "\x1b[27m"
	reset   = "\x1b[0m"
)

var sides = [...]struct{ sign, color string }{
	checks.Context:   {" ", ""},
	checks.Expected:  {"-", red},
	checks.Actual:    {"+", green},
	checks.Forbidden: {"!", magenta},
}

// WriteDiff prints the hunks of f, each under a line with its file, line, prefix and function.
// Without colour, a row of carets marks what changed in a line.
func (f *Failure) WriteDiff(w io.Writer, color bool) {
	paint := func(code, text string) string {
		if !color || code == "" {
			return text
		}
		return code + text + reset
	}
	for _, h := range f.Hunks {
		var b strings.Builder
		head := printable(f.CheckFile)
		if h.CheckLine > 0 {
			head += ":" + strconv.Itoa(h.CheckLine)
		}
		head += ": " + h.Prefix + " does not match"
		if h.Label != "" {
			head += " in " + printable(h.Label)
		}
		fmt.Fprintf(&b, "%s %s\n", paint(bold, head), paint(faint, fmt.Sprintf("(output line %d)", h.InputLine)))
		for _, line := range h.Lines {
			side := sides[line.Kind]
			text, carets := mark(line, color)
			row := paint(side.color, "  "+side.sign+" "+text)
			if line.Note != "" {
				row += paint(faint, "  <- "+printable(line.Note))
			}
			b.WriteString(strings.TrimRight(row, " ") + "\n")
			if !color && carets != "" {
				b.WriteString("    " + carets + "\n")
			}
		}
		fmt.Fprint(w, b.String())
	}
}

// mark returns the text of a line, with its changes highlighted if color is set, and carets to go under them.
func mark(line checks.DiffLine, color bool) (text, carets string) {
	pos := 0
	for _, span := range line.Changed {
		same, changed := printable(line.Text[pos:span.Start]), printable(line.Text[span.Start:span.End])
		carets += strings.Repeat(" ", utf8.RuneCountInString(same)) +
			strings.Repeat("^", utf8.RuneCountInString(changed))
		if color {
			changed = reverse + changed + upright
		}
		text, pos = text+same+changed, span.End
	}
	return text + printable(line.Text[pos:]), carets
}

// printable spells out what a terminal would hide or obey.
func printable(s string) string {
	var b strings.Builder
	for s != "" {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && n == 1 || !strconv.IsPrint(r) {
			quoted := strconv.Quote(s[:n])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}
