package generate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/internal/listing"
	"github.com/litrun/litrun/internal/llvmflag"
)

// asmGenerator checks assembly, in an LLVM IR test.
type asmGenerator struct {
	*updater
	numbered map[[2]string]int // for -asm-show-inst: by prefix, each number's variable and each kind's count
}

func (g *asmGenerator) triple(r *Run) string {
	inIR := ""
	for _, l := range g.lines {
		if rest, ok := strings.CutPrefix(l.text, "target triple"); ok {
			inIR = strings.Trim(rest, ` ="`)
			break
		}
	}
	return cmp.Or(llvmflag.Last(r.Command, "mtriple"), llvmflag.Last(r.Command, "march"), inIR, g.options.march, "x86")
}

func (g *asmGenerator) functions(r *Run) (all []*function, _ error) {
	triple := g.triple(r)
	targets := asmTargets()
	i := slices.IndexFunc(targets, func(t asmTarget) bool {
		return slices.ContainsFunc(strings.Fields(t.arches), func(arch string) bool {
			return strings.HasPrefix(triple, arch)
		})
	})
	if i < 0 {
		return nil, fmt.Errorf("assembly for %s is not implemented", triple)
	}
	target := targets[i]
	for _, printed := range listing.Assembly(r.Output, listing.Bounds{Preamble: target.preamble, End: target.end}) {
		label, body := printed.Name, g.options.filter(printed.Body)
		f := &function{name: label, body: g.scrub(target, body, false)}
		if g.options.extraScrub {
			f.loose = &function{name: label, body: g.scrub(target, body, true)}
		}
		all = append(all, f)
	}
	return all, nil
}

func (g *asmGenerator) scrub(t asmTarget, body []string, extra bool) []string {
	scrubbed := make([]string, len(body))
	for i, text := range body {
		scrubbed[i] = quote(squeeze(text))
		if t.scrub != nil {
			scrubbed[i] = t.scrub(scrubbed[i], g.options, extra)
		}
	}
	return scrubbed
}

// squeeze leaves single blanks between words, and an indentation of about two.
func squeeze(text string) string {
	words := strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == '\t' }), " ")
	depth := len(text) - len(strings.TrimLeft(text, " \t"))
	if words == "" || depth == 0 {
		return words
	}
	indent := " "
	if text[0] == '\t' {
		indent = "  "
	}
	if depth > 1 {
		indent += " "
	}
	return indent + words
}

func (g *asmGenerator) write() {
	if g.options.generatedFuncs {
		g.copyWithoutChecks()
		g.writeAtEnd(g)
	} else {
		g.writeIRFile(g)
	}
}

func (g *asmGenerator) outside(l line) { g.copyOutside(l) }
func (g *asmGenerator) inside(l line)  { g.copyUnlessOwned(l) }

func (g *asmGenerator) writeBlock(b block, first bool) {
	if !first {
		g.emit(";")
	}
	check := "; " + b.prefix
	g.emit(check + "-LABEL: " + quote(b.name) + ":")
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
	if g.numbered == nil {
		g.numbered = map[[2]string]int{}
	}
	return enumerator().ReplaceAllStringFunc(text, func(match string) string {
		lead := strings.TrimRight(match, "0123456789")
		stem := "MCREG"
		colon := ""
		if strings.HasSuffix(lead, "#") {
			stem = "MCINST"
		}
		key, count := [2]string{prefix, match}, [2]string{prefix, stem}
		if g.numbered[key] == 0 {
			g.numbered[count]++
			g.numbered[key], colon = g.numbered[count], ":"
		}
		return lead + "[[#" + stem + strconv.Itoa(g.numbered[key]) + colon + "]]"
	})
}
