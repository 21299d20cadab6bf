package generate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// mcGenerator checks llvm-mc: below each line of the test, what that line prints. A function is such a line. Its head
// is the diagnostics, from the column on.
type mcGenerator struct{ *updater }

// An assembled is what llvm-mc prints for a text.
type assembled struct {
	lines       []string
	diagnostics map[int][]string // by line number
}

var mcDiagnostic = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^<stdin>:([0-9]+)(:[0-9]+: (?:error|warning): .*)$`)
})

func parseAssembled(stdout, stderr string) assembled {
	a := assembled{diagnostics: map[int][]string{}}
	for _, text := range listing.Lines(stdout) {
		if text = strings.Trim(text, " \t"); text != "" && text != ".text" {
			a.lines = append(a.lines, text)
		}
	}
	for _, m := range mcDiagnostic().FindAllStringSubmatch(stderr, -1) {
		number, _ := strconv.Atoi(m[1]) // one that is too long names no line
		a.diagnostics[number] = append(a.diagnostics[number], m[2])
	}
	return a
}

// assemble runs llvm-mc on lines in place of the test.
func (g *mcGenerator) assemble(ctx context.Context, r *Run, lines []line) (stdout, stderr string, err error) {
	args := slices.DeleteFunc(slices.Clone(r.Reader[1:]), func(arg string) bool { return arg == g.name })
	if i := slices.Index(args, "-o"); i >= 0 && i+1 < len(args) && args[i+1] != "/dev/null" {
		args[i+1] = "-"
	}
	return r.Reread(ctx, args, g.join(lines))
}

func (g *mcGenerator) functions(ctx context.Context, r *Run) ([]*function, error) {
	code := slices.DeleteFunc(slices.Clone(g.lines), func(l line) bool { return !g.isCode(l) })
	// The run has only one of the two streams, or both mixed up.
	stdout, stderr, err := g.assemble(ctx, r, g.all)
	if err != nil {
		return nil, err
	}
	whole := parseAssembled(stdout, stderr)
	all := make([]*function, len(code))
	for i, l := range code {
		all[i] = &function{name: lineGroup(l)}
	}
	if err := g.share(ctx, r, whole, code, all, 0, len(whole.lines)); err != nil {
		return nil, err
	}
	for i, l := range code {
		if found := whole.diagnostics[l.number]; r.Diagnostics && found != nil {
			// One diagnostic tells that the line is refused. The others need checks only where they are forbidden.
			all[i].head, all[i].body = found, nil
			if r.Options.ImplicitNot == nil {
				all[i].head = found[:1]
			}
		}
	}
	return all, nil
}

// share gives whole.lines[from:to] to the lines of code that print them. Mostly each that is not refused prints one.
// Where the numbers say otherwise, it assembles the test up to the middle of the lines, and shares out each half.
func (g *mcGenerator) share(ctx context.Context, r *Run, whole assembled, code []line, all []*function,
	from, to int) error {
	var accepted []*function
	for i, l := range code {
		refuses := func(text string) bool {
			return strings.Contains(text, ": error: ") || strings.Contains(text, "invalid instruction encoding")
		}
		if !slices.ContainsFunc(whole.diagnostics[l.number], refuses) {
			accepted = append(accepted, all[i])
		}
	}
	switch {
	case from == to || len(code) == 0:
	case len(code) == 1:
		all[0].body = whole.lines[from:to]
	case len(accepted) == to-from:
		for i, f := range accepted {
			f.body = whole.lines[from+i : from+i+1]
		}
	default:
		half := len(code) / 2
		stdout, _, err := g.assemble(ctx, r, g.all[:code[half].number-1])
		if err != nil {
			return err
		}
		middle := min(max(len(parseAssembled(stdout, "").lines), from), to)
		if err := g.share(ctx, r, whole, code[:half], all[:half], from, middle); err != nil {
			return err
		}
		return g.share(ctx, r, whole, code[half:], all[half:], middle, to)
	}
	return nil
}

func (g *mcGenerator) write(context.Context) error {
	// The prefixes that the most RUN lines share have the first choice.
	prefixes := g.prefixesInOrder()
	slices.SortStableFunc(prefixes, func(a, b string) int { return len(g.byPrefix[b]) - len(g.byPrefix[a]) })
	for _, l := range g.lines {
		g.copy(l)
		if g.isCode(l) && !l.disabled {
			g.writeChecks(lineGroup(l), prefixes)
		}
	}
	if g.options.unique || g.options.sort {
		g.rearrange()
	}
	return nil
}

func (g *mcGenerator) writeChecks(name string, prefixes []string) {
	covered, at := map[*source]bool{}, len(g.out)-1
	for _, prefix := range prefixes {
		f := g.agreed(prefix, name)
		if f == nil || slices.ContainsFunc(g.byPrefix[prefix], func(s *source) bool { return covered[s] }) {
			continue
		}
		for _, s := range g.byPrefix[prefix] {
			covered[s] = true
		}
		check := g.comment + " " + prefix
		for _, text := range f.head {
			g.emit(fmt.Sprintf("%s: :[[@LINE-%d]]%s", check, len(g.out)-at, checkline.Quote(text)))
		}
		for _, text := range f.body {
			g.emit(check + ": " + checkline.Quote(g.options.replaceValues(text)))
		}
	}
	for _, s := range g.sources {
		if f := s.functions[name]; !covered[s] && (f.head != nil || f.body != nil) {
			g.conflicts = append(g.conflicts, conflict{source: s, function: name})
		}
	}
}

// rearrange sorts the paragraphs of the test by their first instruction, and drops those that only repeat others.
func (g *mcGenerator) rearrange() {
	type paragraph struct {
		lines []line
		key   string
		rank  int // the one with the RUN lines stays on top
	}
	var paragraphs []paragraph
	seen := map[string]bool{}
	for rest := g.out; len(rest) > 0; {
		n := 1 + slices.IndexFunc(append(slices.Clip(rest[1:]), line{}), func(l line) bool { return l.text == "" })
		p := paragraph{lines: rest[:n], key: rest[0].text, rank: 1}
		rest = rest[min(n+1, len(rest)):]
		if len(paragraphs) == 0 || slices.ContainsFunc(p.lines, line.isRun) {
			p.rank = 0
		}
		instructions, repeats := 0, 0
		for _, l := range slices.Backward(p.lines) {
			if g.isCode(l) {
				instructions++
				if seen[l.text] {
					repeats++
				}
				p.key, seen[l.text] = l.text, true
			}
		}
		if !g.options.unique || p.rank == 0 || instructions == 0 || repeats < instructions {
			paragraphs = append(paragraphs, p)
		}
	}
	if g.options.sort {
		slices.SortStableFunc(paragraphs[1:], func(a, b paragraph) int {
			return cmp.Or(a.rank-b.rank, a.rank*strings.Compare(a.key, b.key))
		})
	}
	endsBlank := g.out[len(g.out)-1].text == "" && paragraphs[len(paragraphs)-1].lines[0].text != ""
	g.out = nil
	for i, p := range paragraphs {
		g.out = append(g.out, p.lines...)
		if i+1 < len(paragraphs) || endsBlank {
			g.emit("")
		}
	}
}

// refresh brings the outputs up to date if the instructions have moved, as their order and line numbers are checked.
func (g *mcGenerator) refresh(ctx context.Context) error {
	numbers := func(lines []line) (old, now []int) {
		for i, l := range lines {
			if g.isCode(l) {
				old, now = append(old, l.number), append(now, i+1)
			}
		}
		return old, now
	}
	before, _ := numbers(g.all)
	old, now := numbers(g.out)
	for i := range g.runs {
		r := &g.runs[i]
		if r.Reread == nil || slices.Equal(old, before) && (!r.Diagnostics || slices.Equal(old, now)) {
			continue
		}
		stdout, stderr, err := g.assemble(ctx, r, g.out)
		if err != nil {
			return err
		}
		r.Output = stdout
		if r.Diagnostics {
			r.Output = stderr + stdout
		}
	}
	return nil
}
