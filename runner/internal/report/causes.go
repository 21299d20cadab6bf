package report

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/runner/internal/causes"
)

// What the summary shows of many causes, so that it fits a screen.
const (
	causesShown   = 10
	causesInFull  = 3
	maxSubtargets = 3
	maxWidth      = 110
)

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Facts returns the counts of a cause, other than that of its tests, and the subtargets that it touches.
func Facts(c *causes.Cause) string {
	facts := []string{Count(c.Places, "place")}
	if c.Alone == 0 {
		facts = append(facts, "always with other causes")
	} else if c.Alone < len(c.Tests) {
		facts = append(facts, "the only cause in "+Count(c.Alone, "test"))
	}
	switch {
	case c.Instructions > 0:
		facts = append(facts, "+"+Count(c.Instructions, "instruction"))
	case c.Instructions < 0:
		facts = append(facts, "-"+Count(-c.Instructions, "instruction"))
	case c.Kind.IsChange():
		facts = append(facts, "±0 instructions")
	}
	if n := len(c.Subtargets); n > maxSubtargets {
		facts = append(facts, fmt.Sprintf("on %s and %d more", strings.Join(c.Subtargets[:maxSubtargets], " "),
			n-maxSubtargets))
	} else if n > 0 {
		facts = append(facts, "on "+strings.Join(c.Subtargets, " "))
	}
	return oneLine(strings.Join(facts, ", "))
}

// Title returns the summary of a cause with the number of its tests.
func Title(c *causes.Cause) string { return oneLine(c.Summary) + ": " + Count(len(c.Tests), "test") }

func (c leadingCause) title() string {
	title := Title(c.Cause)
	if n := len(c.Tests) - len(c.Failing); n > 0 {
		title += fmt.Sprintf(", %d as before", n)
	}
	if c.New {
		title += " (new)"
	}
	return title
}

func exampleLocation(e causes.Example) string {
	switch {
	case e.File == "":
		return oneLine(e.Test)
	case e.Line == 0:
		return oneLine(e.File)
	}
	return fmt.Sprintf("%s:%d", oneLine(e.File), e.Line)
}

// narrow clips two versions of a line to the console's width, around the place where they part.
func narrow(lines []string) []string {
	const sign, lead = len("- "), 30
	part := sign
	for len(lines) == 2 && part < min(len(lines[0]), len(lines[1])) && lines[0][part] == lines[1][part] {
		part++
	}
	clipped := make([]string, len(lines))
	for i, line := range lines {
		if part > maxWidth-lead {
			line = line[:sign] + "…" + line[part-lead:]
		}
		if len(line) > maxWidth {
			line = line[:maxWidth] + "…"
		}
		clipped[i] = oneLine(strings.ToValidUTF8(strings.ReplaceAll(line, "\t", " "), ""))
	}
	return clipped
}

func (c *Console) printCauses(r *Report) {
	leading := r.leadingCauses()
	if len(leading) == 0 {
		return
	}
	shown := leading
	if !c.style.FullDiffs {
		shown = leading[:min(len(leading), causesShown)]
	}
	fmt.Fprintf(c.out, "%s\nCauses (%d):\n", stars, len(leading))
	for i, cause := range shown {
		fmt.Fprintf(c.out, "  %s  %s\n", c.palette.paint(yellow, oneLine(cause.ID)),
			c.palette.paint(bold, cause.title()))
		if i < causesInFull || len(leading) == causesInFull+1 || c.style.FullDiffs {
			c.printExample(cause.Cause)
		}
	}
	if rest := leading[len(shown):]; len(rest) > 0 {
		fmt.Fprintf(c.out, "  and %d more, in %s; --full-diffs lists all\n", len(rest), Count(countTests(rest), "test"))
	}
	for _, cause := range leading {
		if cause.Kind.IsChange() && c.style.Advice {
			fmt.Fprintf(c.out, "Decide with `litrun review`, or accept one with `litrun update --cause %s`.\n",
				cause.ID)
			break
		}
	}
}

func countTests(list []leadingCause) int {
	tests := map[string]bool{}
	for _, cause := range list {
		for _, name := range cause.Failing {
			tests[name] = true
		}
	}
	return len(tests)
}

func (c *Console) printExample(cause *causes.Cause) {
	const margin = "            "
	separator := "; "
	if cause.Example.Lines != nil {
		separator = "\n" + margin
	}
	fmt.Fprintln(c.out, margin+c.palette.paint(faint, Facts(cause)+separator+exampleLocation(cause.Example)))
	for _, line := range narrow(cause.Example.Lines) {
		switch {
		case strings.HasPrefix(line, "+"):
			line = c.palette.paint(green, line)
		case !strings.HasPrefix(line, " "):
			line = c.palette.paint(red, line)
		}
		fmt.Fprintln(c.out, margin+line)
	}
}

// A ration lets the console show each cause a few times. A nil ration allows all.
type ration struct {
	shown    map[string]int
	withheld map[string]int // of the test at hand: how often each cause was not shown
}

const examplesShown = 3

// allows reports whether something with these causes is still worth showing, and counts it.
func (r *ration) allows(ids []string) bool {
	if r == nil {
		return true
	}
	worthwhile := len(ids) == 0
	for _, id := range ids {
		worthwhile = worthwhile || r.shown[id] < examplesShown
	}
	for _, id := range ids {
		if worthwhile {
			r.shown[id]++
		} else {
			r.withheld[id]++
		}
	}
	return worthwhile
}

// settle returns a line that names what has been withheld from the explanation of e, or "".
func (r *ration) settle(e *Entry, p palette) string {
	const named = 3
	if r == nil || len(r.withheld) == 0 {
		return ""
	}
	var names []string
	for _, m := range e.Marks {
		if r.withheld[m.ID] > 0 {
			names = append(names, oneLine(m.Summary))
		}
	}
	clear(r.withheld)
	if len(names) > named {
		names = append(names[:named], fmt.Sprintf("and %d more", len(names)-named))
	}
	return p.paint(faint, "as above:") + " " + strings.Join(names, "; ") + "\n"
}
