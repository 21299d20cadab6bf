// Package emulate says what AMDGPU instructions compute, and judges a compilation by running a function before and
// after it. One definition of each operation serves selected MIR and assembly. MIR's operands are found through the
// compiler's instruction table, as its parser's are. Assembly is read without it, and the package has its own account
// of mnemonics, encodings, descriptors and calling conventions.
package emulate

import (
	"iter"
	"math"
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// word is 32 bits of a register, with marks on the undefined ones.
type word struct{ bits, undef uint32 }

func (w word) value() interp.Value {
	return interp.Value{Bits: apint.Unsigned(32, uint64(w.bits)), Undef: apint.Unsigned(32, uint64(w.undef))}
}

// slot is a 32-bit register. The physical ones come first, as isa numbers them, and the virtual ones of MIR after.
type slot struct {
	// lanes has one word for a scalar register. It is filled when a run first touches it.
	lanes  []word
	vector bool
	run    int
	// due holds the ticket, per counter, of the load that will write the register.
	due     [numCounters]int
	loading bool
}

// floatMode is the part of the MODE register that is modelled.
type floatMode struct {
	// denormals has the bits that keep single-precision inputs and outputs, then those for the other formats.
	// rounding is zero for the nearest.
	denormals, rounding uint64
	ieee, dx10Clamp     bool
}

// machine is the registers of one wave, for one program.
type machine struct {
	*launch
	w     *interp.Wave
	slots []slot
	run   int
	mode  floatMode
	waits
	// tainted says that the current instruction has read an undefined bit.
	tainted bool
	// current is that instruction, for the report of a fault.
	current *instr
	// indexing is the state of s_set_gpr_idx_on; indexed says that a register was chosen at run time.
	indexing, indexed bool
	// signalled says that the wave has arrived at a barrier and not yet waited there.
	signalled bool
	// hardware has what s_setreg has written to each register, beside what mode and the flat stack's base keep.
	hardware [64]uint32
	// blocks has the assembled code by its addresses.
	blocks map[uint64]*interp.Block
	// lanewise says that divergent branches are still plain ones, which lanes take each by itself.
	lanewise bool
	// returns holds the slots of the results.
	returns map[int]bool
}

func newMachine(l *launch) *machine {
	m := &machine{launch: l, slots: make([]slot, isa.NumSlots), blocks: map[uint64]*interp.Block{}}
	for i := isa.FirstVGPRSlot; i < isa.NumSlots; i++ {
		m.slots[i].vector = true
	}
	return m
}

// start readies the machine for a run.
func (m *machine) start(w *interp.Wave) {
	m.w = w
	m.run++
	m.mode, m.hardware = m.initialMode, [64]uint32{hwMemoryBases: localAperture | privateAperture>>16}
	m.indexing, m.indexed = false, false
	m.waits, m.signalled = waits{enforced: m.enforced}, false
	for _, r := range [...]struct {
		base, limit mir.Reg
		aperture    uint32
	}{{isa.SharedBase, isa.SharedLimit, localAperture}, {isa.PrivateBase, isa.PrivateLimit, privateAperture}} {
		m.poke(slotOf(r.base), 0, word{})
		m.poke(slotOf(r.base)+1, 0, word{bits: r.aperture})
		m.poke(slotOf(r.limit), 0, word{bits: math.MaxUint32})
		m.poke(slotOf(r.limit)+1, 0, word{bits: r.aperture})
	}
}

// initial is what a register holds that nothing has set: the same junk for both programs.
func (m *machine) initial(index, lane int) uint32 {
	return uint32((m.seed + uint64(index*maxWaveSize+lane)) * 0x9e3779b97f4a7c15 >> 29)
}

func (m *machine) slot(index int) *slot {
	s := &m.slots[index]
	if s.run != m.run {
		m.reset(s, index)
	}
	return s
}

func (m *machine) reset(s *slot, index int) {
	if s.lanes == nil {
		s.lanes = make([]word, 1)
		if s.vector {
			s.lanes = make([]word, m.waveSize)
		}
	}
	var undef uint32
	if index >= isa.NumSlots {
		undef = ^undef
	}
	for lane := range s.lanes {
		s.lanes[lane] = word{m.initial(index, lane), undef}
	}
	s.run, s.loading = m.run, false
	s.due = [numCounters]int{}
}

func slotOf(r target.Reg) int {
	first, _ := isa.Slots(r)
	return first
}

var execSlot, nullSlot = slotOf(isa.EXEC), slotOf(isa.Null)

// peek reads a register without regard to loads in flight.
func (m *machine) peek(index, lane int) word {
	switch index {
	case execSlot, execSlot + 1:
		return word{bits: uint32(m.w.Exec >> (32 * (index - execSlot)))}
	case nullSlot, nullSlot + 1:
		return word{}
	}
	if s := m.slot(index); s.vector {
		return s.lanes[lane]
	}
	return m.slots[index].lanes[0]
}

func (m *machine) poke(index, lane int, v word) {
	if shift := 32 * (index - execSlot); shift == 0 || shift == 32 {
		m.w.Require(v.undef == 0, "an undefined exec mask")
		m.w.Exec = (m.w.Exec&^(0xffffffff<<shift) | uint64(v.bits)<<shift) & m.allLanes()
	} else if s := m.slot(index); s.vector {
		s.lanes[lane] = v
	} else {
		s.lanes[0] = v
	}
}

func (m *machine) allLanes() uint64 { return 1<<m.waveSize - 1 }

// running yields the numbers of the lanes in exec.
func (m *machine) running() iter.Seq[int] {
	return func(yield func(int) bool) {
		for exec := m.w.Exec; exec != 0 && yield(bits.TrailingZeros64(exec)); exec &= exec - 1 {
		}
	}
}

// operand is a register or an immediate.
type operand struct {
	kind operandKind
	// A register is width bits from bit shift of a slot. An immediate from assembly has the width of its literal.
	slot, shift, width int
	imm                int64
	// real is the value of an immediate that assembly spells as a float.
	real float64
	mods modifiers
}

type operandKind uint8

const (
	absent operandKind = iota
	register
	immediate
	realImmediate
)

// modifiers say how an instruction reads a source.
type modifiers uint8

const (
	negated modifiers = 1 << iota
	absolute
	// extended is SDWA's sign extension.
	extended
	// fromHigh reads the high half of the register. The last two are for the high half of a packed operation.
	fromHigh
	highFromHigh
	highNegated
)

func physical(r mir.Reg) operand {
	o := operand{kind: register, slot: slotOf(r), width: isa.Bits(r)}
	if isa.IsHighHalf(r) {
		o.shift = 16
	}
	return o
}

func number(v int64) operand { return operand{kind: immediate, imm: v} }

func (o operand) dwords() int { return (o.shift + o.width + 31) / 32 }

// part is n registers of a tuple.
func (o operand) part(first, n int) operand {
	o.slot, o.width = o.slot+first, 32*n
	return o
}

func (m *machine) isVector(o operand) bool { return o.kind == register && m.slots[o.slot].vector }

// read gives the low 64 bits of an operand; an absent one is zero.
func (m *machine) read(o operand, lane int) uint64 {
	if o.kind != register {
		return uint64(o.imm)
	}
	var v uint64
	for i := range min(o.dwords(), 2) {
		m.arrived(o.slot+i, "reads")
		w := m.peek(o.slot+i, lane)
		v, m.tainted = v|uint64(w.bits)<<(32*i), m.tainted || w.undef != 0
	}
	if o.width == 16 {
		return v >> o.shift & 0xffff
	}
	return v >> o.shift
}

// write sets a register of up to 64 bits, undefined if the instruction has read anything that is.
func (m *machine) write(o operand, lane int, v uint64) {
	var undef uint32
	if m.tainted {
		undef = ^undef
	}
	for i := range min(o.dwords(), 2) {
		m.arrived(o.slot+i, "overwrites")
		w := word{uint32(v >> (32 * i)), undef}
		if o.width == 16 {
			old, mask := m.peek(o.slot, lane), uint32(0xffff)<<o.shift
			w = word{old.bits&^mask | w.bits<<o.shift&mask, old.undef&^mask | undef&mask}
		}
		m.poke(o.slot+i, lane, w)
	}
}

// value gives a register of any width.
func (m *machine) value(o operand, lane int) interp.Value {
	if o.kind != register {
		return interp.Word(64, uint64(o.imm))
	}
	parts := make([]interp.Value, 0, 4)
	for i := range o.dwords() {
		m.arrived(o.slot+i, "reads")
		parts = append(parts, m.peek(o.slot+i, lane).value())
	}
	return interp.Concat(parts...).Slice(o.shift, o.width)
}

// assign sets a register of any width, without regard to loads in flight. What v does not cover becomes junk.
func (m *machine) assign(o operand, lane int, v interp.Value) {
	if o.width == 16 {
		v = m.peek(o.slot, lane).value().Insert(o.shift, v.Resize(16))
	}
	v = v.Resize(32 * o.dwords())
	for i := range o.dwords() {
		part := v.Slice(32*i, 32)
		m.poke(o.slot+i, lane, word{uint32(part.Uint()), uint32(part.Undef.Uint64())})
	}
}

// preset sets a scalar register.
func (m *machine) preset(o operand, v interp.Value) {
	m.assign(o, 0, v)
}

func (m *machine) presetLanes(o operand, r interp.Reg) {
	for i, lane := range m.w.Lanes {
		if m.isVector(o) || i == 0 {
			m.assign(o, lane, r[i])
		}
	}
}

// maskIn is the lane mask that starts at a register.
func (m *machine) maskIn(r mir.Reg) operand { return physical(r).part(0, m.waveSize/32) }
