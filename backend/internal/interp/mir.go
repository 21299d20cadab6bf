package interp

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Home is a register that the target keeps.
type Home interface {
	Width() int
	// Read gives the value of every launched lane.
	Read(*Wave, Reg)
	// Write sets the running lanes, or the register as a whole if the lanes share it.
	Write(*Wave, Reg)
	// Shared reports whether the lanes share it.
	Shared() bool
}

// MIRTarget is a Target with registers and instructions of its own.
type MIRTarget interface {
	Target
	// Home gives the place of a register operand, or nil for one that is only a value per lane.
	Home(*mir.Operand) Home
	// Instruction gives the step of a selected instruction, or nil.
	Instruction(*mir.Instr, *MIRFunction) Step
	// FrameObject gives the address of a stack object.
	FrameObject(index int) uint64
}

// MIRFunction is a machine function that is ready to run.
type MIRFunction struct {
	Entry *Block
	// blanks are the registers with what they hold when a run starts.
	blanks []blank
	f      *mir.Function
	target MIRTarget
	mode   Mode
	regs   map[mir.Reg]Reg
	blocks map[*mir.Block]*Block
	// incoming holds the registers in which a phi's predecessors leave its value.
	incoming map[*mir.Instr]Reg
	current  *Block
}

type blank struct {
	reg  Reg
	junk Value
}

// newReg adds a register, which is undefined whenever a run starts.
func (m *MIRFunction) newReg(width int) Reg {
	r := m.mode.NewReg()
	m.blanks = append(m.blanks, blank{r, Junk(width)})
	return r
}

// Run executes the function.
func (m *MIRFunction) Run(w *Wave) {
	for _, b := range m.blanks {
		b.reg.Fill(b.junk)
	}
	w.Run(m.Entry)
}

// CompileMIR prepares a function. It halts at an instruction that it cannot execute.
func CompileMIR(f *mir.Function, mode Mode, machine MIRTarget) *MIRFunction {
	m := &MIRFunction{
		f: f, target: machine, mode: mode,
		regs: map[mir.Reg]Reg{}, blocks: map[*mir.Block]*Block{}, incoming: map[*mir.Instr]Reg{},
	}
	for _, block := range f.Blocks {
		m.blocks[block] = &Block{Order: len(f.Blocks)}
	}
	for i, block := range meetingOrder(f.Blocks[0], func(b *mir.Block) []*mir.Block { return b.Succs }) {
		m.blocks[block].Order = i
	}
	for _, block := range f.Blocks {
		m.current = m.blocks[block]
		if len(block.Succs) > 0 {
			m.current.Next = m.blocks[block.LayoutNext()]
		}
		leaving := block.FirstTerminator()
		for mi := range block.Instrs() {
			if mi == leaving {
				m.feedPhis(block, false)
			}
			m.instruction(mi)
		}
		if leaving == nil {
			m.feedPhis(block, false)
		}
	}
	m.Entry = m.blocks[f.Blocks[0]]
	return m
}

// Block gives the block that a branch to b enters.
func (m *MIRFunction) Block(b *mir.Block) *Block { return m.blocks[b] }

// TypeOfMIR converts a low-level type.
func TypeOfMIR(t mir.Type) Type {
	converted := Type{Count: max(t.Lanes(), 1), Bits: t.ElemBits()}
	if t.HasPointers() {
		converted.Kind, converted.Space = Pointer, t.Elem().AddrSpace()
	}
	return converted
}

func (m *MIRFunction) add(s Step) { m.current.Steps = append(m.current.Steps, s) }

func (m *MIRFunction) refuse(mi *mir.Instr) { Halt(Unsupported, "%s", mirtext.Instr(m.f, mi)) }

// plain is the Home of a register that the target does not keep.
type plain struct {
	reg   Reg
	width int
}

func (p plain) Width() int           { return p.width }
func (p plain) Shared() bool         { return false }
func (p plain) Read(_ *Wave, to Reg) { copy(to, p.reg) }
func (p plain) Write(w *Wave, from Reg) {
	for i := range w.Active() {
		p.reg[i] = from[i]
	}
}

// Home gives the place of any register operand.
func (m *MIRFunction) Home(o *mir.Operand) Home {
	if home := m.target.Home(o); home != nil {
		return home
	}
	r := o.Reg()
	if !r.IsVirtual() || !m.f.Type(r).IsValid() || o.Sub != 0 {
		m.refuse(o.Parent())
	}
	if m.regs[r] == nil {
		m.regs[r] = m.newReg(m.f.Type(r).Bits())
	}
	return plain{m.regs[r], m.f.Type(r).Bits()}
}

// operand gives a register for a generic instruction's operand, and the step, if any, that ties it to its home.
func (m *MIRFunction) operand(o *mir.Operand) (Reg, Type, Step) {
	home := m.Home(o)
	t := Scalar(home.Width())
	if r := o.Reg(); r.IsVirtual() && m.f.Type(r).IsValid() {
		t = TypeOfMIR(m.f.Type(r))
	}
	if p, ok := home.(plain); ok {
		return p.reg, t, nil
	}
	r := m.newReg(t.Size())
	if o.IsDef() {
		return r, t, func(w *Wave) { home.Write(w, r) }
	}
	return r, t, func(w *Wave) { home.Read(w, r) }
}

func read(w *Wave, from Home, into Reg, width int) {
	from.Read(w, into)
	if from.Width() != width {
		for i := range w.Lanes {
			into[i] = into[i].Resize(width)
		}
	}
}

// feedPhis leaves the values for the phis that follow a block: those that its terminators define, or all others.
func (m *MIRFunction) feedPhis(block *mir.Block, late bool) {
	for _, succ := range block.Succs {
		for phi := range succ.Instrs() {
			for i := 1; (phi.Op == op.PHI || phi.Op == op.G_PHI) && i+1 < phi.Len(); i += 2 {
				def := m.f.Def(phi.Reg(i))
				if phi.Operand(i+1).Block() == block &&
					late == (def != nil && def.Block() == block && def.Is(target.Terminator)) {
					m.feed(phi, m.Home(phi.Operand(i)))
				}
			}
		}
	}
}

func (m *MIRFunction) feed(phi *mir.Instr, from Home) {
	to := m.phiInput(phi)
	value := m.mode.NewReg()
	result := m.Home(phi.Operand(0))
	m.add(func(w *Wave) {
		read(w, from, value, result.Width())
		for i, lane := range w.Lanes {
			if w.Exec>>lane&1 != 0 || result.Shared() && from.Shared() {
				to[i] = value[i]
			}
		}
	})
}

func (m *MIRFunction) phiInput(phi *mir.Instr) Reg {
	if m.incoming[phi] == nil {
		m.incoming[phi] = m.newReg(m.Home(phi.Operand(0)).Width())
	}
	return m.incoming[phi]
}

func (m *MIRFunction) instruction(mi *mir.Instr) {
	switch mi.Op {
	case op.PHI, op.G_PHI:
		// Lanes that the target has switched off come back after the phi of a join, and need its value too.
		to, from := m.Home(mi.Operand(0)), m.phiInput(mi)
		joins := !to.Shared() && !slices.ContainsFunc(mi.Block().Preds, func(p *mir.Block) bool {
			return m.blocks[p].Order >= m.current.Order
		})
		m.add(func(w *Wave) {
			exec := w.Exec
			if joins && len(w.parked) == 0 {
				w.Exec = w.Launched()
			}
			to.Write(w, from)
			w.Exec = exec
		})
	case op.COPY:
		to := m.Home(mi.Operand(0))
		from := m.Home(mi.Operand(1))
		value := m.mode.NewReg()
		m.add(func(w *Wave) {
			read(w, from, value, to.Width())
			to.Write(w, value)
		})
	case op.IMPLICIT_DEF:
		m.define(mi, Junk(m.Home(mi.Operand(0)).Width()))
	case op.G_CONSTANT:
		m.define(mi, Known(mir.IntOf(mi.Operand(1)).SExt(mi.Type(0).Bits())))
	case op.G_FCONSTANT:
		m.define(mi, Word(mi.Type(0).Bits(), uint64(mi.Imm(1))))
	case op.G_FRAME_INDEX:
		m.define(mi, Word(mi.Type(0).Bits(), m.target.FrameObject(int(mi.Imm(1)))))
	case op.G_BR:
		to := m.blocks[mi.Operand(0).Block()]
		m.add(func(w *Wave) { w.Jump(to) })
	case op.G_BRCOND:
		from, condition := m.Home(mi.Operand(0)), m.mode.NewReg()
		m.add(func(w *Wave) { from.Read(w, condition) })
		m.add(branchIf(condition, m.blocks[mi.Operand(1).Block()]))
	case op.DBG_VALUE, op.DBG_VALUE_LIST, op.DBG_LABEL, op.LIFETIME_START, op.LIFETIME_END:
	default:
		if strings.HasPrefix(mi.Desc.Name, "G_") {
			m.generic(mi)
			return
		}
		step := m.target.Instruction(mi, m)
		if step == nil {
			m.refuse(mi)
		}
		if !mi.Is(target.Terminator) || mi.NumDefs() == 0 {
			m.add(step)
			return
		}
		// The phis need what the terminator defines, even if it branches.
		outer, feeds := m.current, &Block{Steps: []Step{step}}
		m.current = feeds
		m.feedPhis(mi.Block(), true)
		m.current = outer
		m.add(func(w *Wave) {
			for _, s := range feeds.Steps {
				s(w)
			}
		})
	}
}

func (m *MIRFunction) define(mi *mir.Instr, v Value) {
	to, value := m.Home(mi.Operand(0)), m.mode.NewReg().Fill(v)
	m.add(func(w *Wave) { to.Write(w, value) })
}

func (m *MIRFunction) generic(mi *mir.Instr) {
	o := &Op{Code: mi.Op, Mode: m.mode, Site: &Site{Text: func() string { return mirtext.Instr(m.f, mi) }}}
	o.Flags |= mi.Flags
	if mi.Op >= op.FirstTarget {
		o.Name = mi.Desc.Name
	}
	var writes []Step
	for i := range mi.Len() {
		switch operand := mi.Operand(i); operand.Kind {
		case mir.KindReg:
			if operand.Is(mir.Implicit) {
				continue
			}
			r, t, tie := m.operand(operand)
			if operand.IsDef() {
				o.output(r, t)
				writes = append(writes, tie)
			} else {
				o.input(r, t)
				if tie != nil {
					m.add(tie)
				}
			}
		case mir.KindImm, mir.KindInt:
			o.immediate(operand.Imm())
		case mir.KindPredicate:
			o.Pred = operand.Predicate()
		case mir.KindShuffleMask:
			o.Mask = operand.Mask()
		case mir.KindIntrinsic:
			o.setName(m.f.Target.IntrinsicDesc(mi.Intrinsic()).Name)
		default:
			m.refuse(mi)
		}
	}
	if len(mi.Mem) > 0 && mi.Mem[0].Type.IsValid() {
		o.Accessed, o.Align, o.Ranges = TypeOfMIR(mi.Mem[0].Type), mi.Mem[0].Align(), rangesOf(mi.Mem[0].Range)
	}
	step := compile(o, m.target)
	if step == nil {
		m.refuse(mi)
	}
	for _, s := range append([]Step{step}, writes...) {
		if s != nil {
			m.add(s)
		}
	}
}
