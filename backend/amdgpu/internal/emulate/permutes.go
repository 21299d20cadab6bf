package emulate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
)

// A permutation moves values between lanes. The intrinsics and the instructions share its definition.
type permutation struct {
	// from gives the lane that a lane reads, or false if there is none.
	from func(lane int) (int, bool)
	// rows and banks have a bit for each that is written; a row is 16 lanes, and a bank every fourth quad.
	rows, banks int64
	// A lane without a running source gets zero if zeroes is set, and is otherwise left. With anyLane, every source
	// counts as running.
	zeroes, anyLane bool
}

// dpp is the permutation of an instruction's first source.
type dpp = permutation

// outcome is what a permutation does to a lane.
type outcome uint8

const (
	left outcome = iota
	cleared
	moved
)

func (p *permutation) apply(lane int, exec uint64) (from int, o outcome) {
	from, ok := p.from(lane)
	switch {
	case p.rows>>(lane/16)&1 == 0 || p.banks>>(lane/4%4)&1 == 0:
		return 0, left
	case ok && (p.anyLane || exec>>from&1 != 0):
		return from, moved
	case p.zeroes:
		return 0, cleared
	}
	return 0, left
}

func everyLane(from func(lane int) int) *permutation {
	return &permutation{from: func(lane int) (int, bool) { return from(lane), true }, rows: 15, banks: 15, zeroes: true}
}

// The values of DPP's control field. Those that shift or rotate within a row have the distance added.
const (
	rowShiftLeft, rowShiftRight, rowRotateRight = 0x100, 0x110, 0x120
	waveShiftLeft, waveRotateLeft               = 0x130, 0x134
	waveShiftRight, waveRotateRight             = 0x138, 0x13c
	rowMirror, rowHalfMirror                    = 0x140, 0x141
	rowBroadcast15, rowBroadcast31              = 0x142, 0x143
	rowShare, rowXor                            = 0x150, 0x160
)

func dppSource(control, lane int) (int, bool) {
	row, at := lane&^15, lane&15
	switch n := control & 15; {
	case control < rowShiftLeft:
		return lane&^3 | control>>(2*(lane&3))&3, true
	case control-n == rowShiftLeft:
		return lane + n, at+n < 16
	case control-n == rowShiftRight:
		return lane - n, at >= n
	case control-n == rowRotateRight:
		return row | (at-n)&15, true
	case control-n == rowShare:
		return row | n, true
	case control-n == rowXor:
		return lane ^ n, true
	}
	switch control {
	case waveShiftLeft, waveRotateLeft:
		return (lane + 1) & 63, lane < 63 || control == waveRotateLeft
	case waveShiftRight, waveRotateRight:
		return (lane - 1) & 63, lane > 0 || control == waveRotateRight
	case rowMirror:
		return lane ^ 15, true
	case rowHalfMirror:
		return lane ^ 7, true
	case rowBroadcast15:
		return row - 1, row > 0
	}
	return 31, control == rowBroadcast31 && lane > 31
}

func newDPP(control int, rows, banks int64, zeroes bool) *dpp {
	from := func(lane int) (int, bool) { return dppSource(control, lane) }
	return &dpp{from: from, rows: rows, banks: banks, zeroes: zeroes}
}

// newDPP8 has three bits for each lane of a group of eight.
func newDPP8(selectors int64) *dpp {
	return everyLane(func(lane int) int { return lane&^7 | int(selectors>>(3*(lane&7))&7) })
}

// dppControls has the control that each modifier's value is added to.
var dppControls = map[string]int{
	"row_shl": rowShiftLeft, "row_shr": rowShiftRight, "row_ror": rowRotateRight,
	"wave_shl": waveShiftLeft - 1, "wave_rol": waveRotateLeft - 1,
	"wave_shr": waveShiftRight - 1, "wave_ror": waveRotateRight - 1,
	"row_mirror": rowMirror, "row_half_mirror": rowHalfMirror,
	"row_share": rowShare, "row_newbcast": rowShare, "row_xmask": rowXor,
}

func packFields(values []int64, width int) (packed int64) {
	for i, v := range values {
		packed |= v << (width * i)
	}
	return packed
}

// readDPP gives the permutation that an instruction's modifiers describe, or nil.
func readDPP(in *instr) *dpp {
	control := -1
	for key, value := range in.modifiers {
		if base, ok := dppControls[key]; ok {
			control = base + int(in.number(key))
		} else if key == "quad_perm" {
			control = int(packFields(list(value), 2))
		} else if key == "row_bcast" {
			control = rowBroadcast15 + int(in.number(key))/16
		}
	}
	p := newDPP(control, in.number("row_mask"), in.number("bank_mask"), in.has("bound_ctrl"))
	if in.has("dpp8") {
		p = newDPP8(packFields(list(in.modifiers["dpp8"]), 3))
	} else if control < 0 {
		return nil
	}
	p.anyLane = in.number("fi") != 0
	return p
}

// permute gives what each running lane gets of a register, and a mask of those that get anything.
func (m *machine) permute(p *permutation, source operand) (values [maxWaveSize]uint64, written uint64) {
	for lane := range m.running() {
		from, o := p.apply(lane, m.w.Exec)
		if o == moved {
			values[lane] = m.read(source, from%m.waveSize)
		}
		written |= bit(o != left) << lane
	}
	return values, written
}

// withDPP compiles an ALU instruction whose first source is permuted.
func (m *machine) withDPP(in *instr) func() {
	if len(in.sources) == 0 || !m.isVector(in.sources[0]) || in.setsExec {
		return nil
	}
	source := in.sources[0]
	source.width, source.shift = 32*source.dwords(), 0
	held := source
	held.slot = len(m.slots)
	m.slots = append(m.slots, slot{vector: true}, slot{vector: true})
	in.sources[0].slot = held.slot
	run := m.arithmetic(in)
	if run == nil {
		return nil
	}
	return func() {
		values, written := m.permute(in.dpp, source)
		exec := m.w.Exec
		m.w.Exec = written
		for lane := range m.running() {
			m.write(held, lane, values[lane])
		}
		run()
		m.w.Exec = exec
	}
}

// permuting compiles an instruction that only permutes a register.
func (m *machine) permuting(in *instr, source operand, p func() *permutation) func() {
	return func() {
		values, written := m.permute(p(), source)
		if in.unit == localMemory {
			m.issue(in.result, localAccesses)
		}
		for lane := range m.running() {
			if written>>lane&1 != 0 {
				m.poke(in.result.slot, lane, known(values[lane]))
			}
		}
	}
}

// permuteRows has four bits for each lane of a row, which it reads in its own row or in the other of the pair.
func permuteRows(selectors uint64, otherRow bool) *permutation {
	return everyLane(func(lane int) int {
		return (lane&^15 ^ 16*int(bit(otherRow))) | int(selectors>>(4*(lane&15))&15)
	})
}

func rowInstruction(m *machine, in *instr) func() {
	return m.permuting(in, in.sources[0], func() *permutation {
		low, high := m.read(in.sources[1], 0), m.read(in.sources[2], 0)
		p := permuteRows(low&math.MaxUint32|high<<32, in.name == "V_PERMLANEX16_B32")
		p.anyLane, p.zeroes = in.sources[0].mods&fromHigh != 0, in.sources[1].mods&fromHigh != 0
		return p
	})
}

func (l *launch) swapHalves() *permutation {
	p := everyLane(func(lane int) int { return (lane ^ 32) % l.waveSize })
	p.anyLane = true
	return p
}

// permuteSpan is how many lanes ds_permute and ds_bpermute reach.
func (l *launch) permuteSpan() int {
	if l.st.Gen >= subtarget.GFX10 && l.st.Gen < subtarget.GFX12 {
		return 32
	}
	return l.waveSize
}

// gather is ds_bpermute, where each lane has the byte address of its source.
func (l *launch) gather(address func(lane int) uint64) *permutation {
	n := l.permuteSpan()
	return everyLane(func(lane int) int { return lane/n*n + int(address(lane)/4%uint64(n)) })
}

// scatter is ds_permute, where each lane has that of its destination, and the highest lane wins.
func (l *launch) scatter(exec uint64, address func(lane int) uint64) *permutation {
	p, to := everyLane(nil), l.gather(address)
	p.from = func(lane int) (int, bool) {
		for from := l.waveSize - 1; from >= 0; from-- {
			if exec>>from&1 == 0 {
				continue
			}
			if target, _ := to.from(from); target == lane {
				return from, true
			}
		}
		return 0, false
	}
	return p
}

func addressedInstruction(m *machine, in *instr) func() {
	address := func(lane int) uint64 { return m.read(in.address, lane) + uint64(in.offset) }
	return m.permuting(in, in.data, func() *permutation {
		if in.name == "DS_PERMUTE_B32" {
			return m.scatter(m.w.Exec, address)
		}
		return m.gather(address)
	})
}

// swizzle is ds_swizzle within quads or by masks, or nil for its other modes.
func swizzle(pattern int) *permutation {
	switch {
	case pattern < 0x8000:
		and, or := pattern&31, pattern>>5&31
		return everyLane(func(lane int) int { return (lane&(and|32) | or) ^ pattern>>10 })
	case pattern < 0xc000:
		return newDPP(pattern&0xff, 15, 15, true)
	}
	return nil
}

// swizzlePattern reads the offset of ds_swizzle, which is a number or names a mode.
func swizzlePattern(text string) (int, bool) {
	inner, named := enclosed(text, "swizzle(", ")")
	if !named {
		n, ok := parseInt(cmp.Or(text, "0"))
		return int(n), ok
	}
	mode, arguments, _ := strings.Cut(inner, ",")
	values := list(arguments)
	first := int(values[0])
	switch mode {
	case "QUAD_PERM":
		return 0x8000 | int(packFields(values, 2)), true
	case "SWAP":
		return first<<10 | 31, true
	case "REVERSE":
		return (first-1)<<10 | 31, true
	case "BROADCAST":
		return int(values[len(values)-1])<<5 | (32 - first), true
	case "BITMASK_PERM":
		// Each bit of the lane's number is zero, one, preserved or inverted.
		pattern := 0
		for _, c := range strings.Trim(arguments, `"`) {
			pattern = pattern<<1 | map[rune]int{'1': 1 << 5, 'p': 1, 'i': 1<<10 | 1}[c]
		}
		return pattern, true
	}
	return 0, false
}

func swizzleInstruction(m *machine, in *instr) func() {
	pattern, ok := int(in.offset), true
	if in.modifiers != nil {
		pattern, ok = swizzlePattern(in.modifiers["offset"])
	}
	if p := swizzle(pattern); ok && p != nil {
		return m.permuting(in, in.address, func() *permutation { return p })
	}
	return nil
}

// permuted gives the step of an intrinsic that permutes its operand data. Lanes that are left get old, if there is
// one. The operands in steering must be defined in all lanes.
func (m *machine) permuted(o *interp.Op, data, old interp.Reg, p func() *permutation,
	steering ...interp.Reg) interp.Step {
	width := o.Dst[0].Size()
	return func(w *interp.Wave) {
		w.Require(!m.survey.wholeWave || w.Exec == m.allLanes(), "lanes that only whole-wave code switches on")
		sure := true
		for i := range w.Active() {
			sure = sure && !slices.ContainsFunc(steering, func(r interp.Reg) bool { return !r[i].Defined() })
		}
		chosen := p()
		for i, lane := range w.Active() {
			v := interp.Junk(width)
			switch from, got := chosen.apply(lane, w.Exec); {
			case got == moved && w.Exec>>from&1 != 0:
				v = data[m.placeOf(from)]
			case got == cleared:
				v = interp.Word(width, 0)
			case got == left && old != nil:
				v = old[i]
			}
			o.Out[0][i] = v.Unless(!sure)
		}
	}
}

func (m *machine) placeOf(lane int) int {
	i, _ := slices.BinarySearch(m.w.Lanes, lane)
	return i
}

// permuteIntrinsic gives the step of an intrinsic that moves values between lanes, or nil.
func (m *machine) permuteIntrinsic(o *interp.Op, name string) interp.Step {
	always := func(p *permutation) func() *permutation { return func() *permutation { return p } }
	dppFrom := func(k int) func() *permutation {
		return always(newDPP(o.Imm(k), int64(o.Imm(k+1)), int64(o.Imm(k+2)), o.Imm(k+3) != 0))
	}
	address := func(lane int) uint64 { return o.In[0][m.placeOf(lane)].Uint() }
	switch name {
	case "update.dpp":
		return m.permuted(o, o.In[1], o.In[0], dppFrom(2))
	case "mov.dpp":
		return m.permuted(o, o.In[0], nil, dppFrom(1))
	case "mov.dpp8":
		return m.permuted(o, o.In[0], nil, always(newDPP8(int64(o.Imm(1)))))
	case "permlane64":
		return m.permuted(o, o.In[0], nil, m.swapHalves)
	case "permlane16", "permlanex16":
		return m.permuted(o, o.In[1], o.In[0], func() *permutation {
			p := permuteRows(firstOf(m.w, o.In[2]).Uint()|firstOf(m.w, o.In[3]).Uint()<<32, name == "permlanex16")
			p.anyLane, p.zeroes = o.Imm(4) != 0, o.Imm(5) != 0
			return p
		}, o.In[2], o.In[3])
	case "ds.bpermute":
		return m.permuted(o, o.In[1], nil, func() *permutation { return m.gather(address) }, o.In[0])
	case "ds.permute":
		return m.permuted(o, o.In[1], nil, func() *permutation { return m.scatter(m.w.Exec, address) }, o.In[0])
	case "ds.swizzle":
		if p := swizzle(o.Imm(1) & 0xffff); p != nil {
			return m.permuted(o, o.In[0], nil, always(p))
		}
	}
	return nil
}
