package emulate

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
)

// Module is the assembly of a module.
type Module struct {
	// Functions and data are keyed by their symbols, without quotes and the prefix of local ones.
	Functions map[string]*Listing
	// data has the directives that follow each label outside a function.
	data map[string][]string
	// values has the expression of each symbol that is set.
	values map[string]string
}

// Listing is the assembly of one function.
type Listing struct {
	module *Module
	name   string
	// lines are its labels and instructions. The only comments are those of inline assembly.
	lines []string
	// settings are the fields of a kernel's descriptor, as expressions.
	settings map[string]string
	// pixelInputs has a bit for each input that a pixel shader asks the hardware for; zero if the text does not say.
	pixelInputs int
}

// emptyStatement is the line that stands for inline assembly without text.
const emptyStatement = ";;#ASMEND"

// pixelInputRegister is the number of SPI_PS_INPUT_ADDR.
const pixelInputRegister = "165584"

func symbolName(text string) string {
	return strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), `"`), ".L")
}

// reader is the state of ReadAssembly.
type reader struct {
	*Module
	declared map[string]bool
	// last is the latest function; inside says that its code has not ended, and inline that inline assembly is open.
	last           *Listing
	inside, inline bool
	inlineStart    int
	// variable is the latest label of data.
	variable string
	// Pairs of words before a function set its registers.
	register    string
	pixelInputs int
}

// ReadAssembly cuts the text of a module into its functions and data.
func ReadAssembly(text string) *Module {
	r := reader{
		Module:   &Module{Functions: map[string]*Listing{}, data: map[string][]string{}, values: map[string]string{}},
		declared: map[string]bool{},
	}
	for line := range strings.Lines(text) {
		r.line(strings.TrimSpace(line))
	}
	return r.Module
}

func (r *reader) line(whole string) {
	line, comment := whole, ""
	if !strings.HasPrefix(whole, ".asci") {
		line, comment, _ = strings.Cut(whole, ";")
		line = strings.TrimSpace(line)
	}
	name, isLabel := strings.CutSuffix(line, ":")
	switch {
	case comment == ";#ASMSTART" && r.inside:
		r.inline, r.inlineStart = true, len(r.last.lines)
	case comment == ";#ASMEND" && r.inside:
		r.inline = false
		if len(r.last.lines) == r.inlineStart {
			r.last.lines = append(r.last.lines, emptyStatement)
		}
	case line == "" && r.inline && r.inside && whole != "":
		r.last.lines = append(r.last.lines, whole)
	case line == "":
		r.set(strings.Replace(comment, ": ", " ", 1))
	case isLabel && r.declared[name]:
		delete(r.declared, name) // metadata may have the name as a key
		r.last = &Listing{
			module: r.Module, name: symbolName(name), settings: map[string]string{}, pixelInputs: r.pixelInputs,
		}
		r.Functions[r.last.name] = r.last
		r.inside, r.pixelInputs = true, 0
		r.variable = ""
	case isLabel && strings.HasPrefix(name, ".Lfunc_end"):
		r.inside = false
	case isLabel && !r.inside:
		r.variable = symbolName(name)
	case strings.Contains(line, " = "):
		r.set(strings.Replace(line, " = ", " ", 1))
	case strings.Contains(line, "SPI_PS_INPUT_ADDR") && len(r.Functions) == 1:
		// PAL's metadata is for the whole module.
		n, _ := parseInt(line[strings.LastIndexByte(line, ' ')+1:])
		r.last.pixelInputs = int(n)
	case r.inside && (isLabel || line[0] != '.' || strings.HasPrefix(line, ".long")):
		r.last.lines = append(r.last.lines, line)
	case line[0] == '.':
		r.directive(line)
	}
}

func cutWord(line string) (word, rest string) {
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}

func (r *reader) directive(line string) {
	switch word, operands := cutWord(line); word {
	case ".type":
		if name, ok := strings.CutSuffix(operands, ",@function"); ok {
			r.declared[name] = true
		}
	case ".set":
		name, value, _ := strings.Cut(operands, ",")
		r.values[symbolName(name)] = value
	case ".size", ".section", ".text":
		r.variable = ""
	case ".byte", ".short", ".long", ".quad", ".zero", ".ascii", ".asciz":
		if r.variable != "" {
			r.data[r.variable] = append(r.data[r.variable], line)
		} else if r.register == pixelInputRegister {
			n, _ := parseInt(operands)
			r.pixelInputs = int(n)
		}
		r.register = operands
	default:
		if strings.HasPrefix(word, ".amdhsa_") {
			r.set(line)
		}
	}
}

func (r *reader) set(line string) {
	if key, value := cutWord(strings.TrimSpace(line)); r.last != nil && value != "" {
		r.last.settings[key] = value
	}
}

// setting gives the value of the first of some fields that the descriptor has.
func (l *Listing) setting(keys ...string) (int, bool) {
	for _, key := range keys {
		if text, ok := l.settings[key]; ok {
			text, _, _ = strings.Cut(text, " bytes")
			v, ok := l.module.evaluate(text, nil)
			return int(v), ok
		}
	}
	return 0, false
}

var dataWidths = map[string]int{".byte": 1, ".short": 2, ".long": 4, ".quad": 8}

// maxData bounds the bytes of a variable.
const maxData = 1 << 22

// bytes assembles the data at a label.
func (m *Module) bytes(name string, address func(string) (uint64, bool)) (data []byte) {
	for _, line := range m.data[name] {
		word, operands := cutWord(line)
		if word == ".ascii" || word == ".asciz" {
			text, err := strconv.Unquote(operands)
			if err != nil {
				interp.Halt(interp.Unsupported, "%s", line)
			}
			data = append(data, text...)
			if word == ".asciz" {
				data = append(data, 0)
			}
			continue
		}
		first, second, _ := strings.Cut(operands, ",")
		v, ok := m.evaluate(first, address)
		switch {
		case !ok || word == ".zero" && uint64(v) > maxData:
			interp.Halt(interp.Unsupported, "%s", line)
		case word == ".zero":
			filler, _ := parseInt(second)
			data = append(data, bytes.Repeat([]byte{byte(filler)}, int(v))...)
		default:
			data = append(data, binary.LittleEndian.AppendUint64(nil, uint64(v))[:dataWidths[word]]...)
		}
	}
	return data
}
