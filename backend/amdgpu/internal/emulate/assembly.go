package emulate

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Listing is the assembly of one function.
type Listing struct {
	// lines are its labels and instructions, without comments.
	lines []string
	// settings are the fields of a kernel's descriptor.
	settings map[string]int
	// pixelInputs has a bit for each input that a pixel shader asks the hardware for; zero if the text does not say.
	pixelInputs int
}

// pixelInputRegister is the number of SPI_PS_INPUT_ADDR.
const pixelInputRegister = "165584"

// ReadAssembly cuts the text of a module into its functions.
func ReadAssembly(text string) map[string]*Listing {
	listings, functions := map[string]*Listing{}, map[string]bool{}
	var last *Listing
	inside := false
	previous := ""
	pixelInputs := 0
	for line := range strings.Lines(text) {
		line, comment, _ := strings.Cut(line, ";")
		line = strings.TrimSpace(line)
		name, isLabel := strings.CutSuffix(line, ":")
		if declared, ok := strings.CutSuffix(line, ",@function"); ok {
			functions[strings.TrimSpace(strings.TrimPrefix(declared, ".type"))] = true
		}
		// Pairs of words before a function set its registers. PAL's metadata at the end is for the whole module.
		if fields := strings.Fields(line); len(fields) > 1 {
			n, _ := parseInt(fields[len(fields)-1])
			if previous == pixelInputRegister && fields[0] == ".long" {
				pixelInputs = int(n)
			} else if strings.Contains(line, "SPI_PS_INPUT_ADDR") && len(listings) == 1 {
				last.pixelInputs = int(n)
			}
			previous = fields[1]
		}
		switch {
		case isLabel && functions[name]:
			last = &Listing{settings: map[string]int{}, pixelInputs: pixelInputs}
			inside = true
			pixelInputs = 0
			listings[strings.TrimPrefix(strings.Trim(name, `"`), ".L")] = last
		case last == nil:
		case isLabel && strings.HasPrefix(name, ".Lfunc_end"):
			inside = false
		case line == "":
			last.set(strings.Replace(comment, ": ", " ", 1))
		case strings.HasPrefix(line, ".amdhsa_") || strings.Contains(line, " = "):
			last.set(strings.Replace(line, " = ", " ", 1))
		case inside && (isLabel || line[0] != '.' || strings.HasPrefix(line, ".long")):
			last.lines = append(last.lines, line)
		}
	}
	return listings
}

func (l *Listing) set(line string) {
	key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
	if n, err := strconv.Atoi(value); err == nil {
		l.settings[key] = n
	}
}

var mnemonicTables sync.Map // *isa.Machine to map[string]*isa.Info

// mnemonics finds an instruction by its spelling. Forms that share one differ only in what their operands show.
func mnemonics(m *isa.Machine) map[string]*isa.Info {
	if table, ok := mnemonicTables.Load(m); ok {
		return table.(map[string]*isa.Info)
	}
	table := map[string]*isa.Info{}
	for code := range isa.Listed() {
		name := isa.Name(code)
		if strings.Contains(name, "MFMA") || strings.Contains(name, "MMA") || strings.Contains(name, "FORMAT") ||
			strings.Contains(name, "_t16") || strings.Contains(name, "_TFE") || strings.Contains(name, "_indirect") {
			continue
		}
		if info := m.Info(code); info.Encoding != isa.Pseudo && m.Available(code) {
			stem, suffix := m.Mnemonic(info)
			spelling := stem + suffix
			table[spelling] = cmp.Or(table[spelling], info)
		}
	}
	mnemonicTables.Store(m, table)
	return table
}

// assemble prepares a listing to run. It halts at an instruction that it cannot execute.
func (m *machine) assemble(l *Listing) *interp.Program {
	m.enforced = true
	if m.st.Gen < subtarget.GFX9 {
		interp.Halt(interp.Unsupported, "assembly for a processor before GFX9")
	}
	entry, labels := &interp.Block{}, map[string]*interp.Block{}
	for _, line := range l.lines {
		if name, ok := strings.CutSuffix(line, ":"); ok {
			labels[name] = &interp.Block{}
		}
	}
	block := entry
	for _, line := range l.lines {
		if name, ok := strings.CutSuffix(line, ":"); ok {
			block.Next, block = labels[name], labels[name]
			continue
		}
		step := m.line(line, labels)
		if step == nil {
			interp.Halt(interp.Unsupported, "%s", line)
		}
		block.Steps = append(block.Steps, step)
	}
	// Only a shader that returns values runs into the epilogue that is appended to it.
	if !m.isShader() || m.fn.Sig.Elem.Kind == ir.VoidKind {
		block.Steps = append(block.Steps, func(*interp.Wave) {
			interp.Halt(interp.Fault, "the code runs past its end")
		})
	}
	return &interp.Program{Entry: entry}
}

func (m *machine) line(text string, labels map[string]*interp.Block) interp.Step {
	first, second, dual := strings.Cut(text, "::")
	x := m.parse(first, labels)
	if x == nil {
		return nil
	}
	runX := m.compile(x)
	if !dual || runX == nil {
		return runX
	}
	y := m.parse(second, labels)
	if y == nil || !m.isVector(x.destination()) {
		return nil
	}
	runY := m.compile(y)
	if runY == nil {
		return nil
	}
	// Both halves read their sources before either writes.
	held := make([]word, m.waveSize)
	return func(w *interp.Wave) {
		s := m.slot(x.destination().slot)
		copy(held, s.lanes)
		runX(w)
		s.lanes, held = held, s.lanes
		runY(w)
		s.lanes, held = held, s.lanes
	}
}
