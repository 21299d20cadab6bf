package emulate

import (
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

// encoded turns an immediate, as assembly spells it, into the bits that a source of the kind reads.
func encoded(o operand, k kind) operand {
	switch {
	case o.kind == realImmediate && k.width == 64 && o.real == inverseTwoPi:
		o.imm = 0x3fc45f306dc9c882
	case o.kind == realImmediate && o.real == inverseTwoPi && (k.width == 32 || !k.isFloat()):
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

// source gives the reader of source i with its modifiers.
func (m *machine) source(in *instr, i int, k kind) func(lane int) uint64 {
	o := encoded(in.sources[i], k)
	if in.unit == packedALU && strings.HasPrefix(in.name, "V_DOT2") && i < 2 {
		if strings.HasSuffix(in.name, "F16") {
			o = encoded(in.sources[i], kind{'f', 16})
		}
		return func(lane int) uint64 {
			v := m.read(o, lane)
			return o.half(v, false, 16) | o.half(v, true, 16)<<16
		}
	}
	part := field{0, 64}
	if in.sdwa != nil && in.sdwa.sources[i].width != 0 {
		part = in.sdwa.sources[i]
	} else if k.width == 16 && o.mods&fromHigh != 0 && o.width != 16 {
		part.offset = 16
	}
	if strings.Contains(in.name, "_IU") {
		o.mods = 0
	}
	if part.width == 64 && o.mods&^highFromHigh == 0 && o.width == 32 && o.kind == register {
		// Most sources are one plain register.
		return func(lane int) uint64 {
			m.arrived(o.slot, "reads")
			w := m.peek(o.slot, lane)
			m.tainted = m.tainted || w.undef != 0
			return uint64(w.bits)
		}
	}
	return func(lane int) uint64 {
		v := m.read(o, lane) >> part.offset & (1<<part.width - 1)
		if o.mods&extended != 0 {
			v = signExtend(v, part.width)
		}
		return withSign(v, k.width, o.mods&absolute != 0, o.mods&negated != 0)
	}
}

// sink gives the writer of a result, which knows what becomes of the rest of the register.
func (m *machine) sink(in *instr, k kind) func(lane int, v uint64) {
	to, old := in.result, in.previous()
	part, others := field{0, k.width}, zeroed
	switch {
	case in.sdwa != nil && in.sdwa.result.width != 0:
		part, others = in.sdwa.result, in.sdwa.rest
	case k.width != 16 || !m.isVector(to) || to.width == 16:
	case in.toHighHalf:
		part.offset, others = 16, preserved
	case in.keepsHalf:
		others = preserved
	}
	mask := uint64(1)<<part.width - 1
	return func(lane int, v uint64) {
		v &= mask
		switch others {
		case signExtended:
			v = signExtend(v, part.width) << part.offset
		case preserved:
			v = v<<part.offset | uint64(m.peek(old.slot, lane).bits)&^(mask<<part.offset)
		case zeroed:
			v <<= part.offset
		}
		m.write(to, lane, v)
	}
}

// arithmetic compiles an instruction whose operation is in the table.
func (m *machine) arithmetic(in *instr) func() {
	o := operationOf(in)
	if o == nil || len(in.sources) < len(o.sources) {
		return nil
	}
	if strings.HasPrefix(in.name, "V_PK_") {
		return m.packed(in, o)
	}
	if in.short {
		last := &in.sources[slices.IndexFunc(in.sources, func(o operand) bool { return o.kind != register })]
		last.imm &= 0xffff
		if !strings.HasSuffix(in.name, "U32") {
			last.imm = int64(int16(last.imm))
		}
	}
	x := &args{operation: o, clamp: in.clamp, table: uint64(in.number("bitop3"))}
	if strings.Contains(in.name, "_IU") {
		x.table = bit(in.sources[0].mods&negated != 0) | bit(in.sources[1].mods&negated != 0)<<1
	}
	sources := make([]func(int) uint64, len(o.sources))
	for i, k := range o.sources {
		sources[i] = m.source(in, i, k)
	}
	sink := func(int, uint64) {}
	if o.result.width > 0 {
		sink = m.sink(in, o.result)
	}
	one := func(lane int) {
		x.mode, x.lane = m.mode, lane
		for i, read := range sources {
			x.set(i, read(lane))
		}
		sink(lane, x.compute(in.scale))
	}
	if in.unit == scalarALU || o.result.width > 0 && !m.isVector(in.result) {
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
	if in.carry.kind != absent {
		carryOut = in.carry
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
func (o operand) half(v uint64, high bool, width int) uint64 {
	selector, negation := fromHigh, negated
	if high {
		selector, negation = highFromHigh, highNegated
	}
	if o.mods&selector != 0 {
		v >>= width
	}
	return withSign(v&(1<<width-1), width, false, o.mods&negation != 0)
}

// packed compiles an instruction that applies an operation to both halves of its sources.
func (m *machine) packed(in *instr, o *operation) func() {
	x := &args{operation: o, clamp: in.clamp}
	to := in.result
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
					x.set(i, in.sources[i].half(m.read(in.sources[i], lane), half == 1, width))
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
		to := in.result
		half := kind{'f', 16}
		return func() {
			x.mode = m.mode
			for lane := range m.running() {
				for i, from := range in.sources[:3] {
					v := m.read(encoded(from, kind{'f', 32}), lane)
					if from.mods&highFromHigh != 0 {
						v = m.read(encoded(from, half), lane)
						if from.mods&fromHigh != 0 {
							v >>= 16
						}
						v = interp.Round(mir.Single, mir.Half.Decode(v&0xffff))
					}
					x.set(i, withSign(v, 32, from.mods&(absolute|highNegated) != 0, from.mods&negated != 0))
				}
				x.clamp = in.clamp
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
