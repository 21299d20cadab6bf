package emulate

import (
	"math"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

// encoded turns an immediate, as assembly spells it, into the bits that a source of the kind reads.
func encoded(o operand, k kind) operand {
	switch {
	case o.kind == realImmediate && k.width == 64 && o.real == 0.15915494:
		o.imm = 0x3fc45f306dc9c882
	case o.kind == realImmediate && o.real == 0.15915494 && (k.width == 32 || !k.isFloat()):
		o.imm = 0x3e22f983
	case o.kind == realImmediate && k.width < 32 && !k.isFloat():
		o.imm = int64(math.Float32bits(float32(o.real)))
	case o.kind == realImmediate:
		o.imm = int64(k.format().Encode(o.real))
	case o.kind == immediate && o.width == 32 && k == kind{'f', 64}:
		o.imm <<= 32
	}
	return o
}

func withSign(v uint64, width int, abs, neg bool) uint64 {
	if abs {
		v &^= 1 << (width - 1)
	}
	if neg {
		v ^= 1 << (width - 1)
	}
	return v
}

// selection gives the offset and the width of a part that SDWA names.
func selection(sel int64) (offset, width int) {
	switch {
	case sel == isa.SelDword:
		return 0, 32
	case sel >= isa.SelWord0:
		return 16 * int(sel-isa.SelWord0), 16
	}
	return 8 * int(sel), 8
}

// source gives the reader of source i with its modifiers.
func (m *machine) source(in *instr, i int, k kind) func(lane int) uint64 {
	o := encoded(in.sources[i], k)
	if in.info.Encoding == isa.VOP3P && strings.HasPrefix(in.name, "V_DOT2") && i < 2 {
		if strings.HasSuffix(in.name, "F16") {
			o = encoded(in.sources[i], kind{'f', 16})
		}
		return func(lane int) uint64 {
			v := m.read(o, lane)
			return o.half(v, 0, 16) | o.half(v, 1, 16)<<16
		}
	}
	offset := 0
	width := 64
	extends := false
	if sel := [...]operand{in.named[isa.Src0Sel], in.named[isa.Src1Sel], {}}[i]; sel.kind != absent {
		offset, width = selection(sel.imm)
		extends = o.mods&modSext != 0
		if !k.isFloat() && in.name != "V_CNDMASK_B32" {
			extends, o.mods = extends || o.mods&isa.ModSext != 0, 0
		}
	} else if k.width == 16 && o.mods&isa.ModOpSel0 != 0 && o.width != 16 {
		offset = 16
	}
	return func(lane int) uint64 {
		v := m.read(o, lane) >> offset & (1<<width - 1)
		if extends {
			v = signExtend(v, width)
		}
		return withSign(v, k.width, o.mods&isa.ModAbs != 0, o.mods&isa.ModNeg != 0)
	}
}

// sink gives the writer of a result, which knows what becomes of the rest of the register.
func (m *machine) sink(in *instr, to operand, k kind) func(lane int, v uint64) {
	offset := 0
	width := k.width
	unused := int64(isa.UnusedPad)
	switch {
	case in.has(isa.DstSel):
		offset, width = selection(in.flag(isa.DstSel))
		unused = in.flag(isa.DstUnused)
	case k.width != 16 || !m.isVector(to) || to.width == 16:
	case in.sources[0].mods&isa.ModDstOpSel != 0 && in.info.Encoding == isa.VOP3:
		offset, unused = 16, isa.UnusedPreserve
	case m.st.Gen >= subtarget.GFX10 || in.info.HasOperand(isa.OpSel):
		unused = isa.UnusedPreserve
	}
	old := to
	if in.has(isa.Old) {
		old = in.named[isa.Old]
	}
	return func(lane int, v uint64) {
		v &= 1<<width - 1
		switch unused {
		case isa.UnusedSext:
			v = signExtend(v, width) << offset
		case isa.UnusedPreserve:
			v = v<<offset | uint64(m.peek(old.slot, lane).bits)&^((1<<width-1)<<offset)
		default:
			v <<= offset
		}
		m.write(to, lane, v)
	}
}

func (in *instr) destination() operand {
	if in.has(isa.VDst) {
		return in.named[isa.VDst]
	}
	return in.named[isa.SDst]
}

// arithmetic compiles an instruction whose operation is in the table.
func (m *machine) arithmetic(in *instr) func() {
	if rest, packed := strings.CutPrefix(in.name, "V_PK_"); packed {
		return m.packed(in, alu()["V_"+rest])
	}
	o := alu()[in.name]
	if o == nil || len(in.sources) < len(o.sources) {
		return nil
	}
	if in.info.Encoding == isa.SOPK {
		last := &in.sources[len(in.sources)-1]
		last.imm &= 0xffff
		if !strings.HasSuffix(in.name, "U32") {
			last.imm = int64(int16(last.imm))
		}
	}
	x, omod := &args{operation: o, clamp: in.flag(isa.Clamp) != 0}, in.flag(isa.OMod)
	sources := make([]func(int) uint64, len(o.sources))
	for i, k := range o.sources {
		sources[i] = m.source(in, i, k)
	}
	sink := func(int, uint64) {}
	if o.result.width > 0 {
		sink = m.sink(in, in.destination(), o.result)
	}
	one := func(lane int) {
		x.mode, x.lane = m.mode, lane
		for i, read := range sources {
			x.set(i, read(lane))
		}
		sink(lane, x.compute(omod))
	}
	if in.info.Has(isa.SALU) || o.result.width > 0 && !m.isVector(in.destination()) {
		scc := physical(isa.SCC)
		return func() {
			x.carry = o.carryIn && m.read(scc, 0) != 0
			one(0)
			if o.carryOut || o.testsResult {
				m.write(scc, 0, bit(x.carry))
			}
		}
	}
	return m.lanewiseWithCarry(in, x, one)
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (m *machine) lanewiseWithCarry(in *instr, x *args, one func(lane int)) func() {
	carryIn, carryOut := m.maskIn(isa.VCC), m.maskIn(isa.VCC)
	if len(in.sources) > len(x.sources) {
		carryIn = in.sources[len(x.sources)]
	}
	if in.has(isa.SDst) {
		carryOut = in.named[isa.SDst]
	}
	return func() {
		var carries, results uint64
		if x.carryIn {
			carries = m.read(carryIn, 0)
		}
		for lane := range m.running() {
			x.carry = carries>>lane&1 != 0
			one(lane)
			results |= bit(x.carry) << lane
		}
		if x.carryOut {
			m.write(carryOut, 0, results)
		}
		if in.setsExec {
			m.w.Exec = results
		}
	}
}

// half gives what the low or the high half of a packed operation reads of a source with the value v.
func (o operand) half(v uint64, half, width int) uint64 {
	if o.mods&(isa.ModOpSel0<<half) != 0 {
		v >>= width
	}
	return withSign(v&(1<<width-1), width, false, o.mods&(isa.ModNeg<<half) != 0)
}

// packed compiles an instruction that applies an operation to both halves of its sources.
func (m *machine) packed(in *instr, o *operation) func() {
	if o == nil || len(in.sources) < len(o.sources) {
		return nil
	}
	x := &args{operation: o, clamp: in.flag(isa.Clamp) != 0}
	to := in.destination()
	width := o.result.width
	for i, k := range o.sources {
		in.sources[i] = encoded(in.sources[i], k)
	}
	return func() {
		x.mode = m.mode
		for lane := range m.running() {
			var result uint64
			for half := range 2 {
				for i := range o.sources {
					x.set(i, in.sources[i].half(m.read(in.sources[i], lane), half, width))
				}
				result |= x.compute(0) << (half * width)
			}
			m.write(to, lane, result)
		}
	}
}

// mixed compiles a multiply-add in single precision whose sources may be halves, as may its result.
func mixed(operation string, resultShift int) special {
	return func(m *machine, in *instr) func() {
		x := &args{operation: alu()[operation]}
		to := in.destination()
		half := kind{'f', 16}
		return func() {
			x.mode = m.mode
			for lane := range m.running() {
				for i, from := range in.sources[:3] {
					v := m.read(encoded(from, kind{'f', 32}), lane)
					if from.mods&isa.ModOpSel1 != 0 {
						v = m.read(encoded(from, half), lane)
						if from.mods&isa.ModOpSel0 != 0 {
							v >>= 16
						}
						v = interp.Round(mir.Single, mir.Half.Decode(v&0xffff))
					}
					x.set(i, withSign(v, 32, from.mods&isa.ModAbs != 0, from.mods&isa.ModNeg != 0))
				}
				x.clamp = in.flag(isa.Clamp) != 0
				v := x.compute(0)
				if resultShift >= 0 {
					v = interp.Round(mir.Half, mir.Single.Decode(v))<<resultShift |
						uint64(m.peek(in.sources[3].slot, lane).bits)&^(0xffff<<resultShift)
				}
				m.write(to, lane, v)
			}
		}
	}
}
