package emulate

import (
	"maps"
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// routine is a function of assembly that is ready to run on one machine.
type routine struct {
	labels map[string]*place
}

// place is somewhere that code can jump to.
type place struct {
	block   *interp.Block
	address uint64
}

// sizeOf is the length of an instruction. It is exact for the scalar ones, which stand between s_getpc_b64 and the
// additions that make an address of it.
func sizeOf(line string) uint64 {
	if strings.HasPrefix(line, "s_") && !strings.Contains(line, "@") &&
		(!strings.Contains(line, "0x") || strings.HasPrefix(line, "s_wait")) && !strings.Contains(line, "(.L") {
		return 4
	}
	return 8
}

// assemble prepares a listing to run, and gives its first block. It halts at an instruction that it cannot execute.
func (m *machine) assemble(l *Listing) *interp.Block {
	start, _ := m.symbols.address(l.name)
	if entry := m.blocks[start]; entry != nil {
		return entry
	}
	f := &routine{labels: map[string]*place{}}
	pc := start
	for _, line := range l.lines {
		if name, ok := strings.CutSuffix(line, ":"); ok {
			f.labels[name] = &place{&interp.Block{}, pc}
		} else {
			pc += sizeOf(line)
		}
	}
	entry := &interp.Block{}
	block, blocks := entry, map[uint64]*interp.Block{}
	pc = start
	for _, line := range l.lines {
		if name, ok := strings.CutSuffix(line, ":"); ok {
			block.Next, block = f.labels[name].block, f.labels[name].block
			blocks[pc] = block
			continue
		}
		step := m.line(line, pc, f)
		if step == nil {
			interp.Halt(interp.Unsupported, "%s", line)
		}
		block.Steps = append(block.Steps, step)
		pc += sizeOf(line)
		if strings.HasPrefix(line, "s_swappc") {
			block.Next = &interp.Block{}
			block = block.Next
			blocks[pc] = block
		}
	}
	// Only a shader that returns values runs into the epilogue that is appended to it.
	if l != m.listing || !m.isShader() || m.fn.Sig.Elem.Kind == ir.VoidKind {
		block.Steps = append(block.Steps, func(*interp.Wave) {
			interp.Halt(interp.Fault, "the code runs past its end")
		})
	}
	blocks[start] = entry
	maps.Copy(m.blocks, blocks)
	return entry
}

func (m *machine) line(text string, pc uint64, f *routine) interp.Step {
	if text[0] == ';' {
		return m.inlineComment(text)
	}
	first, second, dual := strings.Cut(text, "::")
	x := m.decode(first, pc, f)
	if x == nil {
		return nil
	}
	runX := m.compile(x)
	if !dual || runX == nil {
		return runX
	}
	y := m.decode(second, pc, f)
	if y == nil || !m.isVector(x.result) {
		return nil
	}
	runY := m.compile(y)
	if runY == nil {
		return nil
	}
	// Both halves read their sources before either writes.
	held := make([]word, m.waveSize)
	return func(w *interp.Wave) {
		s := m.slot(x.result.slot)
		copy(held, s.lanes)
		runX(w)
		s.lanes, held = held, s.lanes
		runY(w)
		s.lanes, held = held, s.lanes
	}
}

// relocate gives the value of an operand that names a symbol, as the linker would fill it in.
func (m *machine) relocate(text string, pc uint64, f *routine) (uint64, bool) {
	module := m.listing.module
	symbol, variant, isRelocation := strings.Cut(text, "@")
	if !isRelocation {
		v, ok := module.evaluate(text, func(name string) (uint64, bool) {
			if at := f.labels[name]; at != nil {
				return at.address, true
			}
			return m.symbols.address(symbolName(name))
		})
		return uint64(v), ok
	}
	end := strings.IndexAny(variant+"+", "+-")
	addend, known := module.evaluate("0"+variant[end:], nil)
	kind, half, _ := strings.Cut(variant[:end], "@")
	v, ok := m.symbols.address(symbolName(symbol))
	const literalAt = 4 // bytes into the instruction
	switch kind {
	case "abs32":
	case "rel32":
		v -= pc + literalAt
	case "gotpcrel32":
		v = m.symbols.tableEntry(v) - (pc + literalAt)
	default:
		return 0, false
	}
	v += uint64(addend)
	if half == "hi" {
		v >>= 32
	}
	return v, ok && known
}

// jump goes on at an address.
func (m *machine) jump(address uint64) {
	if to := m.blocks[address]; to != nil {
		m.w.Jump(to)
		return
	}
	s := m.symbols.at(address)
	switch {
	case address == returnAddress && m.isCallable():
		m.returnToCaller()
	case m.listing == nil:
		interp.Halt(interp.Unsupported, "%s", m.current.text())
	case s != nil && s.address == address && m.listing.module.Functions[s.name] != nil:
		m.w.Jump(m.assemble(m.listing.module.Functions[s.name]))
	case m.symbols.definition(address) != nil:
		interp.Halt(interp.Unsupported, "the output lacks a function that this one calls")
	default:
		m.external(address)
	}
}
