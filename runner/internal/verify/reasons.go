package verify

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Reason is a cause that has kept functions from being checked.
type Reason struct {
	Reason    string `json:"reason"`
	Functions int    `json:"functions"`
}

// opcode finds the name of an instruction at the start of a line of assembly, or in one of MIR.
var opcode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z]+_\w+|\b[A-Z]+_[A-Z]\w+( intrinsic\(@[\w.]+\))?`)
})

// Reasons ranks why functions are not checked. Instructions that differ only in their operands count as one.
func Reasons(functions []Function) []Reason {
	counts := map[string]int{}
	for _, f := range functions {
		if f.Outcome == NotChecked {
			counts[cmp.Or(opcode().FindString(f.Reason), f.Reason)]++
		}
	}
	ranked := []Reason{}
	for reason, n := range counts {
		ranked = append(ranked, Reason{reason, n})
	}
	slices.SortFunc(ranked, func(a, b Reason) int {
		return cmp.Or(b.Functions-a.Functions, strings.Compare(a.Reason, b.Reason))
	})
	return ranked
}

// PrintReasons lists the first few, and counts the rest.
func PrintReasons(w io.Writer, ranked []Reason) {
	const maxShown = 5
	if len(ranked) == 0 {
		return
	}
	fmt.Fprintln(w, "Not checked, by cause:")
	rest := 0
	for i, r := range ranked {
		if i < maxShown {
			fmt.Fprintf(w, "%7d  %s\n", r.Functions, r.Reason)
		} else {
			rest += r.Functions
		}
	}
	if rest > 0 {
		fmt.Fprintf(w, "%7d  for other causes, which -v names\n", rest)
	}
}
