package emulate

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/asm"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/internal/interp"
)

// Listing is the assembly of one function.
type Listing struct {
	// lines are its labels and instructions, without comments.
	lines []string
	// settings are the fields of a kernel's descriptor.
	settings map[string]int
}

// ReadAssembly cuts the text of a module into its functions.
func ReadAssembly(text string) map[string]*Listing {
	listings, functions := map[string]*Listing{}, map[string]bool{}
	var last *Listing
	inside := false
	for line := range strings.Lines(text) {
		line, comment, _ := strings.Cut(line, ";")
		line = strings.TrimSpace(line)
		name, isLabel := strings.CutSuffix(line, ":")
		if declared, ok := strings.CutSuffix(line, ",@function"); ok {
			functions[strings.TrimSpace(strings.TrimPrefix(declared, ".type"))] = true
		}
		switch {
		case isLabel && functions[name]:
			last, inside = &Listing{settings: map[string]int{}}, true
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
			spelling := asm.Mnemonic(m, info)
			table[spelling] = cmp.Or(table[spelling], info)
		}
	}
	mnemonicTables.Store(m, table)
	return table
}

// assemble prepares a listing to run. It halts at an instruction that it cannot execute.
func (m *machine) assemble(l *Listing) *interp.Program {
	m.enforced = true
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
	if m.isCallable() {
		block.Steps = append(block.Steps, func(*interp.Wave) { interp.Halt(interp.Fault, "the code runs past its end") })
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
