package report

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/litrun/litrun/runner/internal/engine"
)

// A Level says for which tests something is printed.
type Level string

// The levels.
const (
	Off    Level = "off"
	Failed Level = "failed"
	All    Level = "all"
)

func (l Level) covers(code engine.Code) bool { return l == All || l == Failed && code.IsFailure() }

// A Style is what the console shows.
type Style struct {
	Results       Level // a line for the test
	Transcripts   Level // its commands and their output
	Explanations  bool  // why it failed
	Progress      bool
	Color         bool
	Terse         bool          // the summary has only failures
	Listed        []engine.Code // whose tests the summary names, besides failures
	RelativePaths bool
	Slowest       bool
	FullDiffs     bool // a cause is shown every time, and the summary has all causes
	Advice        bool // the summary says how to accept a cause
}

// A Console prints results as they come. It is not safe for concurrent use.
type Console struct {
	style       Style
	out         *bufio.Writer
	palette     palette
	bar         *progressbar.ProgressBar
	done, total int
	columns     int
	ration      *ration
}

// NewConsole returns a console that prints to w.
func NewConsole(w io.Writer, style Style) *Console {
	c := &Console{
		style: style, out: bufio.NewWriterSize(w, 32<<10), palette: palette{style.Color}, columns: columnsOf(w),
	}
	if !style.FullDiffs {
		c.ration = &ration{shown: map[string]int{}, withheld: map[string]int{}}
	}
	return c
}

// Start announces a run.
func (c *Console) Start(selected, discovered, workers int) {
	c.total = selected
	if c.style.Results == Off && !c.style.Progress {
		return
	}
	of := ""
	if selected != discovered {
		of = fmt.Sprint(" of ", discovered)
	}
	fmt.Fprintf(c.out, "-- Testing: %d%s tests, %d workers --\n", selected, of, workers)
	if c.style.Progress && selected > 0 {
		c.bar = c.newBar()
	}
}

// Flush sends on what has been printed. It fails once the reader has gone.
func (c *Console) Flush() error { return c.out.Flush() }

// Result prints one result.
func (c *Console) Result(e *Entry) {
	r := e.result
	c.done++
	if c.style.Results.covers(r.Code) || len(r.Notes) > 0 && c.style.Results != Off {
		c.clearBar()
		c.printResult(e)
	}
	if c.bar != nil {
		_ = c.bar.Add(1) // Flush reports a failed write
	}
}

func (c *Console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

func (c *Console) paintCode(code engine.Code, text string) string {
	switch {
	case code.IsFailure():
		return c.palette.paint(red, text)
	case code == engine.Pass:
		return c.palette.paint(green, text)
	}
	return c.palette.paint(yellow, text)
}

const stars = "********************"

func (c *Console) printResult(e *Entry) {
	r, extra := e.result, ""
	if len(r.Attempts) > 1 {
		extra = fmt.Sprintf(", %d of %d attempts", len(r.Attempts), r.MaxAttempts)
	}
	if remark := e.remark(); remark != "" {
		extra += ", " + remark
	}
	name := oneLine(r.Test.Name)
	fmt.Fprintf(c.out, "%s: %s (%d of %d%s)\n", c.paintCode(r.Code, string(r.Code)), name, c.done, c.total, extra)

	foreign := r.Test.Config.Format != ""
	switch {
	case c.style.Transcripts.covers(r.Code):
		if r.Code.IsFailure() {
			fmt.Fprintf(c.out, "%s TEST '%s' FAILED %s\n", stars, name, stars)
		}
		fmt.Fprintf(c.out, "%s\n%s\n", defuse(transcript(r)+e.explain(c.palette, nil)), stars)
	case e.Standing == AsBefore && !c.style.FullDiffs:
	case c.style.Explanations && (r.Code.IsFailure() || len(r.Notes) > 0):
		text := e.explain(c.palette, c.ration)
		if n := len(r.Attempts); n > 0 && (foreign || r.Attempts[n-1].Lines == nil) {
			text += gutter("  | ", excerpt(r.Attempts[n-1].Output))
		}
		for line := range strings.Lines(defuse(text)) {
			fmt.Fprint(c.out, "  ", line)
		}
		fmt.Fprintln(c.out)
	}
}

func oneLine(name string) string { return defuse(strings.ReplaceAll(printable(name), "\n", `\n`)) }

// defuse breaks up what a CI system would read as a command in its log: "::" that starts a line, and "##[" anywhere.
func defuse(text string) string {
	if !strings.Contains(text, "::") && !strings.Contains(text, "##") {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`, "\r", `\x0d`).
		Replace(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			b.WriteString("| ")
		}
		b.WriteString(line)
	}
	return b.String()
}

// newBar returns a progress bar that fits on one line of the terminal, as it can redraw no more.
func (c *Console) newBar() *progressbar.ProgressBar {
	const widest, narrowest = 40, 10
	counts := len(fmt.Sprintf(" 100%% || (%d/%[1]d)  ", c.total))
	description, width := "Testing", min(widest, c.columns-counts-len("Testing [59m59s:9h59m59s] "))
	roomy := width >= narrowest
	if !roomy {
		description, width = "", max(1, c.columns-counts)
	}
	return progressbar.NewOptions(c.total,
		progressbar.OptionSetWriter(c.out),
		progressbar.OptionSetWidth(width),
		progressbar.OptionShowCount(),
		progressbar.OptionSetDescription(description),
		progressbar.OptionSetPredictTime(roomy),
		progressbar.OptionSetElapsedTime(roomy),
		progressbar.OptionThrottle(50*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())
}

// columnsOf returns the width of the terminal that w is, or else the usual one.
func columnsOf(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return 80
}
