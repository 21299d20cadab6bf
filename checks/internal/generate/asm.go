package generate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/generate/assembly"
	"github.com/litrun/litrun/internal/llvmflag"
)

// asmGenerator checks assembly, in an LLVM IR test. A function's head is its label.
type asmGenerator struct {
	*updater
	numbered counter // for -asm-show-inst
}

func (g *asmGenerator) triple(r *Run) string {
	inIR := ""
	for _, l := range g.lines {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(l.text), "target triple"); ok {
			inIR = strings.Trim(rest, ` ="`)
			break
		}
	}
	return cmp.Or(llvmflag.Last(r.Command, "march"), llvmflag.Last(r.Command, "mtriple"), inIR, g.options.march, "x86")
}

func (g *asmGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	target, o := assembly.Find(g.triple(r)), g.options
	scrubs := assembly.Scrubs{KeepSP: o.keepSP, RIP: o.scrubRIP, KeepMemShuffle: o.keepMemShuffle}
	for _, printed := range target.Functions(r.Output) {
		g.widen(r, &printed, func(text string) string { return target.Pattern(text, scrubs) })
		form := func(scrubs assembly.Scrubs) *function {
			f := &function{name: o.replaceValues(printed.Name), head: []string{o.replaceValues(printed.Label)}}
			for _, text := range o.filter(printed.Lines[printed.Start:printed.End]) {
				f.body = append(f.body, target.Pattern(o.replaceValues(text), scrubs))
			}
			return f
		}
		f := form(scrubs)
		f.loose = func() ([]string, *function) {
			loose := scrubs
			loose.Return = true
			shared := form(loose)
			return slices.Concat(shared.head, shared.body), shared
		}
		all = append(all, f)
	}
	return all, nil
}

// widen takes in the directives before and after a function's code, as far as its old checks did.
func (g *asmGenerator) widen(r *Run, f *assembly.Function, pattern func(string) string) {
	for _, prefix := range r.prefixes() {
		old := g.oldChecks(prefix, f.Name)
		end := 1
		for end < len(old) && old[end].continues() {
			end++
		}
		if end < 2 {
			continue
		}
		find := func(lines []string, l line) int {
			return slices.IndexFunc(lines, func(text string) bool {
				return text != "" && squeezed(pattern(text)) == squeezed(l.pattern)
			})
		}
		if i := find(f.Lines[:f.Start], old[0]); i >= 0 {
			f.Start = i
		}
		if last := old[end-1]; f.End > f.Start && find(f.Lines[f.End-1:f.End], last) < 0 {
			f.End += 1 + find(f.Lines[f.End:], last)
		}
	}
}

func (g *asmGenerator) write(context.Context) error {
	if g.options.generatedFuncs {
		g.copyWithoutChecks()
		g.writeAtEnd(g)
	} else {
		g.writeIRFile(g)
	}
	return nil
}

func (g *asmGenerator) outside(l line) { g.copyOutside(l) }
func (g *asmGenerator) inside(l line)  { g.copyInside(l, ";") }

func (g *asmGenerator) writeBlock(b block) {
	comment := ";"
	if g.comment == "#" { // the IR of a MIR file is indented
		comment = "  ;"
	}
	if !b.first {
		g.emit(comment)
	}
	check := comment + " " + b.prefix
	g.emit(check + "-LABEL: " + checkline.Quote(b.head[0]))
	for i, text := range b.body {
		if strings.Contains(text, "<MC") {
			text = g.nameEnumerators(b.prefix, text)
		}
		switch {
		case g.options.sparse():
			g.emit(check + ":  " + text)
		case text == "":
			g.emit(check + "-EMPTY:")
		case i == 0:
			g.emit(check + ":       " + text)
		default:
			g.emit(check + "-NEXT:  " + text)
		}
	}
}

var enumerator = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(<MCInst #|<MCOperand Reg:)([0-9]+)`)
})

// nameEnumerators hides the numbers of opcodes and registers that -asm-show-inst prints, which change with any new one.
func (g *asmGenerator) nameEnumerators(prefix, text string) string {
	return enumerator().ReplaceAllStringFunc(text, func(match string) string {
		lead, stem := strings.TrimRight(match, "0123456789"), "MCREG"
		if strings.HasSuffix(lead, "#") {
			stem = "MCINST"
		}
		name, first := g.numbered.name(prefix, stem, match)
		if first {
			name += ":"
		}
		return lead + "[[#" + name + "]]"
	})
}

// A counter numbers variables, under each prefix and stem, in the order in which their values first come up.
type counter map[counterKey]map[string]int

type counterKey struct{ prefix, stem string }

func (c *counter) name(prefix, stem, value string) (name string, first bool) {
	if *c == nil {
		*c = counter{}
	}
	key := counterKey{prefix: prefix, stem: stem}
	if (*c)[key] == nil {
		(*c)[key] = map[string]int{}
	}
	numbers := (*c)[key]
	if first = numbers[value] == 0; first {
		numbers[value] = len(numbers) + 1
	}
	return stem + strconv.Itoa(numbers[value]), first
}
