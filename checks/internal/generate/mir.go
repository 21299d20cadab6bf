package generate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/regex"
	"github.com/litrun/litrun/internal/listing"
)

// mirGenerator checks machine functions, in .mir and .ll tests. A function's head is its fixed stack objects.
type mirGenerator struct{ *updater }

// yamlField returns the value of a line "key: value".
func yamlField(text, key string) (string, bool) {
	value, ok := strings.CutPrefix(strings.TrimLeft(text, " "), key+":")
	return strings.TrimSpace(value), ok
}

func (g *mirGenerator) functions(r *Run) (all []*function, _ error) {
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

func outputLines(r *Run) []string { return listing.Lines(r.Output) }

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
		if text = quote(text); strings.Contains(text, "<0x") {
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

// writeChecks writes the checks of a function. If they stand inside its only block, that block's label is not checked.
func (g *mirGenerator) writeChecks(name string, insideBlock bool) {
	margin := ""
	for _, b := range g.blocks(name, true) {
		body := b.body
		if insideBlock {
			body = body[1:]
		}
		if margin != "" {
			g.emit(margin + ";")
		}
		margin = "    "
		if len(body) > 0 {
			margin = body[0][:len(body[0])-len(strings.TrimLeft(body[0], " "))]
		}
		check := margin + "; " + b.prefix
		if strings.ContainsFunc(name, func(c rune) bool {
			return c > 0x7f || !regex.IsWord(byte(c)) && c != '.' && c != '-'
		}) {
			g.emit(check + "-LABEL: name: {{['\"]?}}" + quote(name))
		} else {
			g.emit(check + "-LABEL: name: " + name)
		}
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
}

func (g *mirGenerator) write() {
	inYAML := false
	for lines := g.lines; len(lines) > 0; {
		l, n := lines[0], 1
		name, named := yamlField(l.text, "name")
		switch {
		case l.disabled:
			g.keep(l)
		case inYAML && named:
			n = g.writeMachineFunction(listing.MIRName(name), lines)
			inYAML = false
		case !inYAML && definedFunction(l.text) != "":
			n = g.writeIRFunction(lines)
		case inYAML:
			inYAML = !l.is("...")
			if g.options.function == "" {
				g.copyUnlessOwned(l)
			} else {
				g.keep(l)
			}
		default:
			inYAML = strings.TrimRight(l.text, "| ") == "---"
			g.copyOutside(l)
		}
		lines = lines[n:]
	}
}

// writeFunction copies the lines of a function, with its checks before lines[at], and returns how many they are.
func (g *mirGenerator) writeFunction(name string, lines []line, at int, insideBlock bool) int {
	for i, l := range lines {
		if i == at && g.wants(name) && !l.disabled {
			g.writeChecks(name, insideBlock)
		}
		if g.wants(name) && !l.disabled {
			g.copyUnlessOwned(l)
		} else {
			g.keep(l)
		}
	}
	return len(lines)
}

func (g *mirGenerator) writeIRFunction(lines []line) int {
	lines = lines[:irFunctionLength(lines)]
	at := 1 + slices.IndexFunc(lines[1:], func(l line) bool {
		text := strings.TrimLeft(l.text, " ")
		return text != "" && text[0] != ';'
	})
	return g.writeFunction(definedFunction(lines[0].text), lines, at, false)
}

func isBlockLabel(text string) bool {
	number, ok := strings.CutPrefix(strings.TrimSpace(text), "bb.")
	return ok && number != "" && '0' <= number[0] && number[0] <= '9' && strings.HasSuffix(number, ":")
}

func (g *mirGenerator) writeMachineFunction(name string, lines []line) int {
	end := slices.IndexFunc(lines, func(l line) bool { return l.is("...") || l.text == "---" })
	if end >= 0 && lines[end].is("...") {
		lines = lines[:end+1]
	} else if end >= 0 {
		lines = lines[:end]
	}
	at := 1 + slices.IndexFunc(lines, func(l line) bool {
		value, ok := yamlField(l.text, "body")
		return ok && strings.HasPrefix(value, "|")
	})
	if at == 0 {
		return g.writeFunction(name, lines, -1, false)
	}
	labels := 0
	for _, l := range lines[at:] {
		if isBlockLabel(l.text) && strings.HasSuffix(l.text, ":") {
			labels++
		}
	}
	// With one block, the checks go after its label, comments and lists such as liveins.
	for labels == 1 && at+1 < len(lines) {
		text := strings.TrimLeft(lines[at].text, " ")
		key, value, isList := strings.Cut(text, ":")
		isList = isList && key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz") == "" &&
			(value == "" || value[0] == ' ')
		if text != "" && text[0] != ';' && !isList && !isBlockLabel(text) {
			break
		}
		at++
	}
	return g.writeFunction(name, lines, at, labels == 1)
}
