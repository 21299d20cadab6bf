package emulate

import (
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

// kind is how an operation reads a source or writes its result: 'u', 'i' or 'f', and a width.
type kind struct {
	letter byte
	width  int
}

func (k kind) isFloat() bool           { return k.letter == 'f' }
func (k kind) format() mir.FloatFormat { return mir.FloatOf(k.width) }
func (k kind) mask() uint64            { return 1<<k.width - 1 }

// args are the sources of an operation for one lane.
type args struct {
	*operation
	mode floatMode
	// a, b and c are the bits, extended as their kinds say; x, y and z the values of floats.
	a, b, c uint64
	x, y, z float64
	// carry is the lane's bit of the mask operand, or SCC, going in and coming out.
	carry bool
	clamp bool
	lane  int
}

// operation is what an ALU instruction computes for one lane, whatever its encoding.
type operation struct {
	result  kind
	sources []kind
	// An integer operation gives its exact result if that fits 64 bits, so that a clamp can saturate it.
	integer func(*args) uint64
	// A float operation gives a value that rounds to its result.
	float func(*args) float64
	// The options: it reads the carry, it writes the carry, it sets SCC if the result is not zero, it never has denormals.
	carryIn, carryOut, testsResult, flushes bool
}

// operations maps names to their meanings.
type operations map[string]*operation

// define adds an operation under some names. The shape is "result=source,source options", and "#" in it and in the
// names stands for each of the widths. The options are K and k for a carry in and out, z for testsResult and d for flushes.
func (t operations) define(names, shape string, o operation, widths ...int) {
	if len(widths) == 0 {
		widths = []int{32}
	}
	for _, width := range widths {
		fill := strings.NewReplacer("#", strconv.Itoa(width))
		signature, options, _ := strings.Cut(fill.Replace(shape), " ")
		defined := o
		for i, word := range strings.Split(strings.Replace(signature, "=", ",", 1), ",") {
			var k kind
			if word != "" {
				k.letter = word[0]
				k.width, _ = strconv.Atoi(word[1:])
			}
			if i == 0 {
				defined.result = k
			} else {
				defined.sources = append(defined.sources, k)
			}
		}
		has := func(option string) bool { return strings.Contains(options, option) }
		defined.carryIn, defined.carryOut, defined.testsResult, defined.flushes = has("K"), has("k"), has("z"), has("d")
		for name := range strings.FieldsSeq(fill.Replace(names)) {
			t[name] = &defined
		}
	}
}

func (t operations) ints(names, shape string, f func(*args) uint64, widths ...int) {
	t.define(names, shape, operation{integer: f}, widths...)
}

func (t operations) floats(names, shape string, f func(*args) float64, widths ...int) {
	t.define(names, shape, operation{float: f}, widths...)
}

var alu = sync.OnceValue(func() operations {
	t := operations{}
	t.addArithmetic()
	t.addBitwise()
	t.addComparisons()
	t.addFloats()
	t.addConversions()
	return t
})

var formSuffixes = strings.NewReplacer("_gfx9", "", "_gfx11", "", "_pseudo", "", "_opsel", "", "_term", "", "_soft", "",
	"_sideeffects", "", "_e32", "", "_e64", "", "_t16", "", "_fake16", "", "_NUM", "", "_mode", "", "_return", "")

// operationName drops from an instruction's base name what only tells generations and uses apart.
func operationName(info *isa.Info) string { return formSuffixes.Replace(info.Base) }

func (mode floatMode) keeps(k kind, output bool) bool {
	bit := 0
	if k.width != 32 {
		bit = 2
	}
	if output {
		bit++
	}
	return mode.denormals>>bit&1 != 0
}

func flushed(v uint64, k kind) uint64 {
	if l := interp.LayoutOf(k.format()); l.IsDenormal(v) {
		return v & l.Sign
	}
	return v
}

func signExtend(v uint64, width int) uint64 { return uint64(int64(v<<(64-width)) >> (64 - width)) }

// set fills in source i.
func (x *args) set(i int, v uint64) {
	k, f := x.sources[i], 0.0
	switch v &= k.mask(); {
	case k.letter == 'i':
		v = signExtend(v, k.width)
	case k.isFloat() && (x.flushes || !x.mode.keeps(k, false)):
		f = k.format().Decode(flushed(v, k))
	case k.isFloat():
		f = k.format().Decode(v)
	}
	switch i {
	case 0:
		x.a, x.x = v, f
	case 1:
		x.b, x.y = v, f
	default:
		x.c, x.z = v, f
	}
}

// encode rounds a float result.
func (x *args) encode(k kind, f float64) uint64 {
	v := interp.Round(k.format(), f)
	if x.flushes || !x.mode.keeps(k, true) {
		return flushed(v, k)
	}
	return v
}

// clampFloat limits f to the unit interval.
func (mode floatMode) clampFloat(f float64) float64 {
	if f != f && mode.dx10Clamp {
		return 0
	}
	return max(min(f, 1), 0)
}

// compute gives the result after the output modifier and the clamp.
func (x *args) compute(omod int64) uint64 {
	k := x.result
	if x.float != nil {
		f := x.float(x)
		if omod != 0 {
			f = k.format().Decode(x.encode(k, f)) * [...]float64{1, 2, 4, 0.5}[omod]
		}
		if x.clamp {
			f = x.mode.clampFloat(f)
		}
		return x.encode(k, f)
	}
	v := x.integer(x)
	if x.testsResult {
		x.carry = v&k.mask() != 0
	}
	switch {
	case x.clamp && k.letter == 'u' && k.width < 64:
		v = uint64(max(min(int64(v), int64(k.mask())), 0))
	case x.clamp && k.letter == 'i' && k.width < 64:
		v = uint64(max(min(int64(v), int64(k.mask()>>1)), -int64(k.mask()>>1)-1))
	}
	return v & k.mask()
}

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
	offset, width, extends := 0, 64, false
	if sel := [...]operand{in.named[isa.Src0Sel], in.named[isa.Src1Sel], {}}[i]; sel.kind != absent {
		offset, width = selection(sel.imm)
		if extends = o.mods&modSext != 0; !k.isFloat() && in.name != "V_CNDMASK_B32" {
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
	offset, width, unused := 0, k.width, int64(isa.UnusedPad)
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
		switch v &= 1<<width - 1; unused {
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
		if last.imm &= 0xffff; !strings.HasSuffix(in.name, "U32") {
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
			if one(0); o.carryOut || o.testsResult {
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
	x, to, width := &args{operation: o, clamp: in.flag(isa.Clamp) != 0}, in.destination(), o.result.width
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
		x, to, half := &args{operation: alu()[operation]}, in.destination(), kind{'f', 16}
		return func() {
			x.mode = m.mode
			for lane := range m.running() {
				for i, from := range in.sources[:3] {
					v := m.read(encoded(from, kind{'f', 32}), lane)
					if from.mods&isa.ModOpSel1 != 0 {
						if v = m.read(encoded(from, half), lane); from.mods&isa.ModOpSel0 != 0 {
							v >>= 16
						}
						v = interp.Round(mir.Single, mir.Half.Decode(v&0xffff))
					}
					x.set(i, withSign(v, 32, from.mods&isa.ModAbs != 0, from.mods&isa.ModNeg != 0))
				}
				x.clamp = in.flag(isa.Clamp) != 0
				v := x.compute(0)
				if resultShift >= 0 {
					v = interp.Round(mir.Half, mir.Single.Decode(v))<<resultShift | uint64(m.peek(in.sources[3].slot, lane).bits)&^(0xffff<<resultShift)
				}
				m.write(to, lane, v)
			}
		}
	}
}
