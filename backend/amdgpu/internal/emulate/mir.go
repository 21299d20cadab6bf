package emulate

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// mirProgram is a machine function on a machine. Virtual registers that are scalar, or that a selected instruction
// mentions, get slots; the interpreter keeps the others.
type mirProgram struct {
	*machine
	*interp.MIRFunction
	f       *mir.Function
	virtual map[mir.Reg]operand
	// watch, if set, gives the step that records the results which an instruction's implicit operands name.
	watch func(*mirProgram, *interp.MIRFunction, *mir.Instr) interp.Step
}

func isGeneric(mi *mir.Instr) bool { return strings.HasPrefix(mi.Desc.Name, "G_") }

func compileMIR(m *machine, f *mir.Function,
	watch func(*mirProgram, *interp.MIRFunction, *mir.Instr) interp.Step) *mirProgram {
	if len(f.Blocks) == 0 || f.Is(mir.FailedISel) {
		interp.Halt(interp.Unsupported, "the compiler gave no code")
	}
	p := &mirProgram{machine: m, f: f, virtual: map[mir.Reg]operand{}, watch: watch}
	for mi := range f.Instrs() {
		if mi.Op == op.COPY && p.isAmbiguous(mi.Reg(0), mi.Reg(1)) {
			interp.Halt(interp.Unsupported, "%s", mirtext.Instr(f, mi))
		}
		if id := mi.Intrinsic(); isGeneric(mi) && id != 0 {
			name := f.Target.IntrinsicDesc(id).Name
			parts := name == "llvm.amdgcn.if" || name == "llvm.amdgcn.else"
			m.lanewise = m.lanewise || parts || name == "llvm.amdgcn.loop"
			if parts && !f.HasUses(mi.Reg(1)) {
				interp.Halt(interp.Unsupported, "lanes that part and never meet again")
			}
		}
	}
	p.MIRFunction = interp.CompileMIR(f, m.liberties, p)
	return p
}

// isAmbiguous reports whether a copy has no agreed meaning, as one side may or may not be a lane mask.
func (p *mirProgram) isAmbiguous(to, from mir.Reg) bool {
	if !to.IsVirtual() || p.f.Type(to) != mir.S1 {
		return false
	}
	if from.IsPhysical() {
		return !isa.IsVector(from) && from != isa.SCC && p.isPlainBoolean(to) && isa.Bits(from) != p.waveSize
	}
	c := p.f.Class(to)
	return p.f.Bank(from) == isa.VCCBank &&
		(p.f.Bank(to) == isa.VGPRBank || p.f.Bank(to) == isa.SGPRBank || c != nil && c.Bits > 1 && c.Bits != p.waveSize)
}

// FrameObject places a stack object.
func (p *mirProgram) FrameObject(index int) uint64 {
	if index < 0 {
		return stackPointer + uint64(p.f.Frame.Object(index).Offset)
	}
	at := uint64(frameObjects)
	for _, o := range p.f.Frame.Objects[:index] {
		at += uint64(o.Size+0xfff)&^0xfff + 0x1000
	}
	return at
}

func (p *mirProgram) isScalar(r mir.Reg) bool {
	if c := p.f.Class(r); c != nil {
		return !isa.HasVGPRs(c) && !isa.HasAGPRs(c)
	}
	return p.f.Bank(r) == isa.SGPRBank || p.f.Bank(r) == isa.VCCBank
}

// isMask reports whether a virtual register is a boolean with a bit per lane.
func (p *mirProgram) isMask(r mir.Reg) bool {
	return r.IsVirtual() && p.f.Type(r) == mir.S1 && p.f.Bank(r) != isa.SGPRBank &&
		(p.isScalar(r) || p.f.Bank(r) == nil && p.needsSlots(r))
}

// isPlainBoolean reports whether a register is a boolean without a bank, which scalar registers hold as a mask.
func (p *mirProgram) isPlainBoolean(r mir.Reg) bool {
	return r.IsVirtual() && p.f.RegInfo(r) == mir.RegInfo{Type: mir.S1} && !p.needsSlots(r)
}

func (p *mirProgram) needsSlots(r mir.Reg) bool {
	if p.isScalar(r) || !p.f.Type(r).IsValid() {
		return true
	}
	for o := range p.f.Mentions(r) {
		mi := o.Parent()
		if o.Sub != 0 || !isGeneric(mi) && mi.Op != op.COPY && mi.Op != op.PHI && !o.Is(mir.Implicit) {
			return true
		}
	}
	return false
}

// register gives the slots of a register operand; it is absent for a register that needs none.
func (p *mirProgram) register(o *mir.Operand) operand {
	r := o.Reg()
	found, known := p.virtual[r]
	switch {
	case r.IsPhysical():
		found = physical(r)
	case !known && r.IsVirtual() && p.needsSlots(r):
		found = operand{kind: register, slot: len(p.slots), width: p.f.Type(r).Bits()}
		if c := p.f.Class(r); p.isMask(r) || c != nil && c.Bits == 1 {
			found.width = p.waveSize
		} else if c != nil {
			found.width = c.Bits
		}
		for range found.dwords() {
			p.slots = append(p.slots, slot{vector: !p.isScalar(r) && !p.isMask(r)})
		}
		fallthrough
	default:
		p.virtual[r] = found
	}
	if o.Sub != 0 {
		found = subRegister(found, o.Sub)
	}
	return found
}

func subRegister(o operand, sub target.SubReg) operand {
	o.slot, o.shift, o.width = o.slot+sub.Offset()/32, sub.Offset()%32, sub.Bits()
	return o
}

// home is a register in slots, as generic instructions see it: width bits of it, or a bit per lane of a mask.
type home struct {
	m     *machine
	at    operand
	width int
	mask  bool
}

func (h home) Width() int   { return h.width }
func (h home) Shared() bool { return !h.mask && !h.m.isVector(h.at) }

func (h home) Read(w *interp.Wave, to interp.Reg) {
	if h.Shared() {
		to.Fill(h.m.value(h.at, 0).Resize(h.width))
		return
	}
	for i, lane := range w.Lanes {
		if v := h.m.value(h.at, lane); h.mask {
			to[i] = v.Resize(64).Slice(lane, 1)
		} else {
			to[i] = v.Resize(h.width)
		}
	}
}

func (h home) Write(w *interp.Wave, from interp.Reg) {
	switch {
	case h.mask:
		set, open := w.Ballot(from)
		h.m.assign(h.at, 0, maskValue(h.at.width, set, open))
	case h.at.slot == slotOf(isa.SCC):
		v := w.Uniform(from)
		h.m.assign(h.at, 0, interp.Word(32, bit(!v.Bits.IsZero())).Unless(!v.Defined()))
	case h.Shared():
		h.m.assign(h.at, 0, w.Uniform(from))
	default:
		for i, lane := range w.Active() {
			h.m.assign(h.at, lane, from[i])
		}
	}
}

// Home gives the place of a register operand that has slots.
func (p *mirProgram) Home(o *mir.Operand) interp.Home {
	at := p.register(o)
	r := o.Reg()
	mi := o.Parent()
	if at.kind == absent {
		return nil
	}
	h := home{m: p.machine, at: at, width: at.width}
	moves := mi.Op == op.COPY || mi.Op == op.PHI || mi.Op == op.G_PHI
	switch {
	case p.isMask(r) && (!moves || !p.allMasks(mi)):
		h.width, h.mask = 1, true
	case r.IsPhysical() && mi.Op == op.COPY && !isa.IsVector(r) && r != isa.SCC &&
		p.isPlainBoolean(mi.Reg(1-o.Index())):
		h.width, h.mask = 1, true
	case r.IsVirtual() && p.f.Type(r).IsValid() && !p.isMask(r) && o.Sub == 0:
		h.width = p.f.Type(r).Bits()
	}
	return h
}

// allMasks reports whether a copy or a phi moves whole lane masks, with the bits of the lanes that are off.
func (p *mirProgram) allMasks(mi *mir.Instr) bool {
	return !slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool {
		if !o.IsReg() || o.Is(mir.Implicit) {
			return false
		}
		r := o.Reg()
		if r.IsPhysical() {
			return isa.IsVector(r) || r == isa.SCC
		}
		return !p.isMask(r) && (!p.isScalar(r) || p.f.Class(r) == nil)
	})
}

// Instruction gives the step of a selected instruction, or nil.
func (p *mirProgram) Instruction(mi *mir.Instr, f *interp.MIRFunction) interp.Step {
	switch {
	case mi.Is(target.Call):
		return nil
	case mi.Is(target.Return) || mi.Op == isa.S_SETPC_B64 || mi.Op == isa.S_NOP:
		record := func(*interp.Wave) {}
		if p.watch != nil {
			record = p.watch(p, f, mi)
		}
		// Tests use these to keep values alive, also in the middle of a block.
		ends := mi.Op != isa.S_NOP && mi.Next() == nil && len(mi.Block().Succs) == 0
		return func(w *interp.Wave) {
			record(w)
			if ends {
				w.Jump(nil)
			}
		}
	case mi.Op == op.REG_SEQUENCE || mi.Op == op.INSERT_SUBREG:
		return p.sequence(mi)
	case mi.Op < op.FirstTarget:
		return nil
	}
	in := p.selected(mi, f)
	switch {
	case in == nil:
		return nil
	case strings.Contains(in.name, "_INDIRECT_REG_"):
		return p.indirect(in)
	}
	return p.compile(in)
}

func (p *mirProgram) copyRegister(to, from operand) {
	if !p.isVector(to) {
		p.assign(to, 0, p.value(from, p.firstLane()))
		return
	}
	for lane := range p.running() {
		p.assign(to, lane, p.value(from, lane))
	}
}

// sequence builds a tuple from its parts.
func (p *mirProgram) sequence(mi *mir.Instr) interp.Step {
	whole, first := p.register(mi.Operand(0)), 1
	var moves [][2]operand
	if mi.Op == op.INSERT_SUBREG {
		moves, first = append(moves, [2]operand{whole, p.register(mi.Operand(1))}), 2
	}
	for i := first; i+1 < mi.NumExplicit(); i += 2 {
		moves = append(moves, [2]operand{subRegister(whole, mi.Operand(i+1).SubRegIndex()), p.register(mi.Operand(i))})
	}
	return func(*interp.Wave) {
		for _, move := range moves {
			p.copyRegister(move[0], move[1])
		}
	}
}

// indirect reads or replaces the element of a tuple that m0 or an operand chooses.
func (p *mirProgram) indirect(in *instr) interp.Step {
	to := in.result
	tuple := in.sources[0]
	last := len(in.sources) - 1
	index, start := physical(isa.M0), isa.NumberedSubReg(in.sources[last].imm)
	if strings.Contains(in.name, "GPR_IDX") {
		index = in.sources[last-1]
	}
	return func(*interp.Wave) {
		if n := p.read(index, 0); strings.Contains(in.name, "READ") {
			p.copyRegister(to, p.displaced(subRegister(tuple, start), n))
		} else {
			p.copyRegister(to, tuple)
			p.copyRegister(p.displaced(subRegister(to, start), n), in.sources[1])
		}
	}
}
