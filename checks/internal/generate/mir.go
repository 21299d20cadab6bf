package generate

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/internal/listing"
)

// mirGenerator checks machine functions, in .mir and .ll tests. A function's head is its fixed stack objects.
type mirGenerator struct{ *updater }

func (g *mirGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	for _, printed := range listing.MIR(r.Output) {
		// The first block's label is kept whatever the filters say, as its place in the test decides on it.
		f := &function{name: printed.Name, body: append(printed.Body[:1:1], g.options.filter(printed.Body[1:])...)}
		if g.options.fixedStack {
			f.head = printed.FixedStack
		}
		nameRegisters(f.body)
		all = append(all, f)
	}
	return all, nil
}

// virtualDef matches one result of an instruction.
var virtualDef = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:dead |undef )*(%[0-9]+)(?:\.[a-z0-9_]+)?(?::[a-z0-9_]+)?(?:\([<>a-z0-9 ]+\))?$`)
})

// hostAddress matches how unnamed metadata is printed, which differs from run to run.
var hostAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<0x[0-9a-f]+>`) })

// instructionFlags are those past which LLVM 21's script finds an opcode. After any other, a result keeps its number.
var instructionFlags = []string{
	"frame-setup", "frame-destroy", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nuw", "nsw", "exact",
	"nofpexcept", "nomerge", "disjoint",
}

// definitions returns the virtual registers that a line defines, if it defines nothing else, and its opcode.
func definitions(text string) (registers []string, opcode string) {
	left, right, ok := strings.Cut(strings.TrimLeft(text, " "), " = ")
	if !ok {
		return nil, ""
	}
	for def := range strings.SplitSeq(left, ", ") {
		m := virtualDef().FindStringSubmatch(def)
		if m == nil {
			return nil, ""
		}
		registers = append(registers, m[1])
	}
	for word := range strings.SplitSeq(right, " ") {
		if !slices.Contains(instructionFlags, word) {
			if len(word) < 2 || word[0] != 't' && (word[0] < 'A' || word[0] > 'Z') {
				break
			}
			return registers, word
		}
	}
	return nil, ""
}

// captureStem returns what the results of an opcode are called.
func captureStem(opcode string) string {
	stem := strings.TrimPrefix(opcode, "G_")
	if strings.HasSuffix(stem, "_PSEUDO") {
		stem = stem[:7] // LLVM's tests keep seven letters of these: V_MOV_B for V_MOV_B64_PSEUDO
	}
	switch stem {
	case "IMPLICIT_DEF":
		return "DEF"
	case "GLOBAL_VALUE":
		return "GV"
	case "CONSTANT", "FCONSTANT":
		return "C"
	case "MERGE_VALUES":
		return "MV"
	case "UNMERGE_VALUES":
		return "UV"
	case "INTRINSIC", "INTRINSIC_W_SIDE_EFFECTS":
		return "INT"
	case "INSERT_VECTOR_ELT":
		return "IVEC"
	case "EXTRACT_VECTOR_ELT":
		return "EVEC"
	case "SHUFFLE_VECTOR":
		return "SHUF"
	}
	if strings.TrimRight(stem, "0123456789") != stem {
		return stem + "_" // or a count could not follow
	}
	return stem
}

// nameRegisters turns a body into patterns, with a variable for each virtual register from its definition on.
func nameRegisters(body []string) {
	names, counts := map[string]string{}, map[string]int{}
	for i, text := range body {
		defs, opcode := definitions(text)
		for _, register := range defs {
			if names[register] == "" {
				stem := captureStem(opcode)
				names[register] = stem
				if counts[stem] > 0 {
					names[register] += strconv.Itoa(counts[stem])
				}
				counts[stem]++
			}
		}
		var b strings.Builder
		if text = checkline.Quote(text); strings.Contains(text, "<0x") {
			text = hostAddress().ReplaceAllLiteralString(text, "<0x{{[0-9a-f]+}}>")
		}
		for {
			start := strings.IndexByte(text, '%')
			if start < 0 {
				break
			}
			end := start + 1
			for end < len(text) && regex.IsWord(text[end]) {
				end++
			}
			switch name := names[text[start:end]]; {
			case name == "":
				b.WriteString(text[:end])
			case len(defs) > 0:
				b.WriteString(text[:start] + "[[" + name + ":%[0-9]+]]")
				defs = defs[1:]
			default:
				b.WriteString(text[:start] + "[[" + name + "]]")
			}
			text = text[end:]
		}
		body[i] = b.String() + text
	}
}

func (g *mirGenerator) write(context.Context) error {
	g.writeMIRFile(g.writeBlock)
	return nil
}

// quotedName stands before a name that YAML may put in quotes.
const quotedName = `{{['"]?}}`

func (g *mirGenerator) writeBlock(b block, insideBlock bool) {
	body := b.body
	if insideBlock {
		body = body[1:]
	}
	margin := "    "
	if len(body) > 0 {
		margin = body[0][:len(body[0])-len(strings.TrimLeft(body[0], " "))]
	}
	if !b.first {
		g.emit(margin + ";")
	}
	check, name := margin+"; "+b.prefix, b.name
	if strings.ContainsFunc(name, func(c rune) bool {
		return c > 0x7f || !regex.IsWord(byte(c)) && c != '.' && c != '-'
	}) {
		name = quotedName + checkline.Quote(name)
	}
	g.emit(check + "-LABEL: name: " + name)
	if g.options.fixedStack {
		g.emit(check + ": fixedStack:")
	}
	for _, text := range b.head {
		g.emit(check + "-NEXT: " + text)
	}
	for i, text := range body {
		switch {
		case strings.TrimSpace(text) == "":
			g.emit(check + "-NEXT: {{" + text + "$}}")
		case i == 0 || g.options.sparse():
			g.emit(strings.TrimRight(check+": "+text[min(len(margin), len(text)):], " "))
		default:
			g.emit(strings.TrimRight(check+"-NEXT: "+text[min(len(margin), len(text)):], " "))
		}
	}
}
