package assembly

import (
	"regexp"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// Scrubs say what the patterns leave open on x86.
type Scrubs struct {
	KeepSP         bool // offsets from the stack pointer
	RIP            bool // symbols relative to %rip
	KeepMemShuffle bool // the operands of a shuffle from memory
	Return         bool // the width of a return, so that 32-bit and 64-bit code can share checks
}

// Pattern returns the pattern for a line of output.
func (t *Target) Pattern(text string, o Scrubs) string {
	text = checkline.Quote(checkline.Squeeze(text))
	if t.scrub == nil {
		return text
	}
	return t.scrub(text, o)
}

type x86Scrub struct {
	applies     func(Scrubs) bool
	hint        string // is in every line that re matches
	re          *regexp.Regexp
	replacement string
}

var x86Scrubs = sync.OnceValue(func() []x86Scrub {
	always := func(Scrubs) bool { return true }
	return []x86Scrub{
		{ // A slot's offset and base change with the frame's layout.
			applies: always, hint: "-byte",
			re:          regexp.MustCompile(`-?\d+\(%([er])[sb]p\)(.*(?:Spill|Reload))$`),
			replacement: "{{[-0-9]+}}(%${1}{{[sb]}}p)$2",
		},
		{
			applies: func(o Scrubs) bool { return !o.KeepSP }, hint: "sp)",
			re: regexp.MustCompile(`\d+\(%([er]sp)\)`), replacement: "{{[0-9]+}}(%$1)",
		},
		{
			applies: func(o Scrubs) bool { return o.RIP }, hint: "%rip",
			re: regexp.MustCompile(`[.\w]+\(%rip\)`), replacement: "{{.*}}(%rip)",
		},
		{
			applies: always, hint: "LCPI",
			re: regexp.MustCompile(`\.?LCPI\d+_\d+`), replacement: `{{\.?LCPI[0-9]+_[0-9]+}}`,
		},
		{
			applies: func(o Scrubs) bool { return o.Return }, hint: "ret",
			re: regexp.MustCompile(`ret[lq]`), replacement: "ret{{[l|q]}}",
		},
	}
})

// x86Shuffle matches an instruction whose comment spells out its result, which says more than its operands.
var x86Shuffle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\s*\w+) [^#]+#+ ((?:[xyz]mm\d+|mem)(?: \{%k\d+\}(?: \{z\})?)? = (.*))$`)
})

func scrubX86(text string, o Scrubs) string {
	if strings.Contains(text, " = ") {
		m := x86Shuffle().FindStringSubmatch(text)
		if m != nil && (!o.KeepMemShuffle || !checkline.Mentions(m[3], "mem")) {
			text = m[1] + " {{.*#+}} " + m[2]
		}
	}
	for _, s := range x86Scrubs() {
		if s.applies(o) && strings.Contains(text, s.hint) {
			text = s.re.ReplaceAllString(text, s.replacement)
		}
	}
	return text
}

// scrubPowerPC leaves out the comments on innermost loops. A line that holds no more keeps its comment sign.
func scrubPowerPC(text string, _ Scrubs) string {
	for _, comment := range []string{"# =>This Inner Loop Header:", "# in Loop:"} {
		if before, _, found := strings.Cut(text, comment); found {
			text = before + "#"
		}
	}
	if code, bare := strings.CutSuffix(text, "#"); bare && strings.TrimSpace(code) != "" {
		return strings.TrimRight(code, " ")
	}
	return text
}
