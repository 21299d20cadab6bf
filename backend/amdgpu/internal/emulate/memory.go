package emulate

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// transfer is what the name of a load or a store says about its data.
type transfer struct {
	bits                      int
	stores, signed            bool
	toHalf, high, twice, by64 bool
}

var transferName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`_(LOAD|STORE|READ|WRITE)(2)?(ST64)?_(?:([USIB])?(BYTE|SHORT|\d+)|DWORDX?(\d*))(_D16)?(_HI)?$`)
})

func parseTransfer(name string) (t transfer, ok bool) {
	g := transferName().FindStringSubmatch(name)
	if g == nil {
		return t, false
	}
	t = transfer{
		stores: g[1] == "STORE" || g[1] == "WRITE",
		twice:  g[2] != "",
		by64:   g[3] != "",
		toHalf: g[7] != "",
		high:   g[8] != "",
	}
	t.signed = g[4] == "S" || g[4] == "I"
	switch g[5] {
	case "BYTE":
		t.bits = 8
	case "SHORT":
		t.bits = 16
	case "":
		n, _ := strconv.Atoi(g[6])
		t.bits = 32 * max(n, 1)
	default:
		t.bits, _ = strconv.Atoi(g[5])
	}
	return t, true
}

// atomicCodes gives the generic instruction for the name of an atomic operation, as instructions and intrinsics have
// it.
var atomicCodes = map[string]op.Code{
	"SWAP": op.G_ATOMICRMW_XCHG, "WRXCHG": op.G_ATOMICRMW_XCHG, "ADD": op.G_ATOMICRMW_ADD, "SUB": op.G_ATOMICRMW_SUB,
	"AND": op.G_ATOMICRMW_AND, "OR": op.G_ATOMICRMW_OR, "XOR": op.G_ATOMICRMW_XOR,
	"SMIN": op.G_ATOMICRMW_MIN, "MIN_I": op.G_ATOMICRMW_MIN, "UMIN": op.G_ATOMICRMW_UMIN, "MIN": op.G_ATOMICRMW_UMIN,
	"SMAX": op.G_ATOMICRMW_MAX, "MAX_I": op.G_ATOMICRMW_MAX, "UMAX": op.G_ATOMICRMW_UMAX, "MAX": op.G_ATOMICRMW_UMAX,
	"INC": op.G_ATOMICRMW_UINC_WRAP, "DEC": op.G_ATOMICRMW_UDEC_WRAP,
	"CSUB": op.G_ATOMICRMW_USUB_SAT, "SUB_CLAMP": op.G_ATOMICRMW_USUB_SAT, "COND_SUB": op.G_ATOMICRMW_USUB_COND,
	"FADD": op.G_ATOMICRMW_FADD, "ADD_F": op.G_ATOMICRMW_FADD, "PK_ADD_F": op.G_ATOMICRMW_FADD,
	"PK_ADD_BF": op.G_ATOMICRMW_FADD,
	"FMIN":      op.G_ATOMICRMW_FMIN, "MIN_F": op.G_ATOMICRMW_FMIN, "FMAX": op.G_ATOMICRMW_FMAX,
	"MAX_F":   op.G_ATOMICRMW_FMAX,
	"CMPSWAP": op.G_ATOMIC_CMPXCHG, "CMPST": op.G_ATOMIC_CMPXCHG, "CMPSTORE": op.G_ATOMIC_CMPXCHG,
}

var atomicName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:DS|\w+_ATOMIC)_(\w+?)(?:_RTN)?(?:_[UB](\d+)|(_I|_B?F)(\d+)|_X(2))?$`)
})

func parseAtomic(name string) (code op.Code, t interp.Type) {
	g := atomicName().FindStringSubmatch(name)
	if g == nil {
		return op.Invalid, t
	}
	switch t = interp.Scalar(32); {
	case g[2] == "64" || g[4] == "64" || g[5] != "":
		t.Bits = 64
	case g[4] == "16":
		t.Count, t.Bits = 2, 16
		if g[3] == "_BF" {
			t.Kind = interp.BFloat
		}
	}
	return atomicCodes[g[1]+g[3]], t
}

// swizzledBit, in the last dword of a buffer descriptor, gives each lane memory of its own: it marks the stack's.
const swizzledBit = 1 << 23

// bufferAddress has no range check: generated descriptors count as covering all memory.
func bufferAddress(descriptor, index uint64, offset uint32) interp.Address {
	return interp.Address{
		Space: addrspace.Global, At: descriptor&(1<<48-1) + descriptor>>48&0x3fff*index + uint64(offset),
	}
}

// locate gives the address that a lane accesses, or nil for a form that is not modelled.
func (m *machine) locate(in *instr) func(lane int) interp.Address {
	vaddr := in.named[isa.VAddr]
	saddr := in.named[isa.SAddr]
	soffset := in.named[isa.SOffset]
	offset := uint64(in.flag(isa.Offset))
	switch in.info.Encoding {
	case isa.SMEM:
		if m.st.Gen < subtarget.GFX8 {
			offset *= 4
		}
		base, isBuffer := in.named[isa.SBase], strings.Contains(in.name, "BUFFER")
		return func(int) interp.Address {
			if isBuffer {
				return bufferAddress(m.read(base, 0), 0, uint32(m.read(soffset, 0)+offset))
			}
			return m.Resolve(addrspace.Global, m.read(base, 0)+m.read(soffset, 0)+offset, 0)
		}
	case isa.DS:
		space := addrspace.Local
		if in.flag(isa.GDS) != 0 {
			space = addrspace.Region
		}
		return func(lane int) interp.Address { return m.Resolve(space, m.read(vaddr, lane)+offset, lane) }
	case isa.Flat, isa.Global, isa.Scratch:
		space := map[isa.Encoding]int{
			isa.Flat: addrspace.Flat, isa.Global: addrspace.Global, isa.Scratch: addrspace.Private,
		}[in.info.Encoding]
		return func(lane int) interp.Address {
			return m.Resolve(space, m.read(vaddr, lane)+m.read(saddr, 0)+offset, lane)
		}
	case isa.MUBUF:
		resource := in.named[isa.SRsrc]
		return func(lane int) interp.Address {
			var index, at, wide uint64
			switch v := m.read(vaddr, lane); {
			case in.by64:
				wide = v
			case in.byIndex:
				index, at = v&0xffffffff, v>>32
			case in.byOffset:
				at = v
			}
			if in.private || m.enforced && m.read(resource.part(3, 1), 0)&swizzledBit != 0 {
				return m.Resolve(addrspace.Private, at+offset+m.read(soffset, 0)/uint64(m.waveSize), lane)
			}
			return bufferAddress(m.read(resource, 0), index, uint32(at+offset+m.read(soffset, 0))).Plus(int(wide))
		}
	}
	return nil
}

// counters lists what an access counts on.
func (m *machine) counters(in *instr) []counter {
	vector := vectorStores
	if in.has(isa.VDst) || m.st.Gen < subtarget.GFX10 {
		vector = vectorLoads
	}
	switch in.info.Encoding {
	case isa.SMEM:
		return []counter{scalarLoads}
	case isa.DS:
		return []counter{localAccesses}
	case isa.Flat:
		return []counter{vector, localAccesses}
	}
	return []counter{vector}
}

// access compiles a memory instruction.
func (m *machine) access(in *instr) func() {
	if strings.Contains(in.name, "INV") || strings.Contains(in.name, "_WB") {
		return func() { m.issue(operand{}, vectorLoads) }
	}
	at := m.locate(in)
	if at == nil || strings.Contains(in.info.Name, "TFE") {
		return nil
	}
	var one func(lane int)
	t, ok := parseTransfer(in.name)
	if ok {
		one = m.transfer(in, t, at)
	} else if code, t := parseAtomic(in.name); code != op.Invalid {
		one = m.atomic(in, code, t, at)
	} else {
		return nil
	}
	counters, result := m.counters(in), in.destination()
	return func() {
		volatile := false
		if in.info.Encoding == isa.SMEM {
			one(0)
		} else {
			m.finished(&m.volatile, "a volatile store")
			for lane := range m.running() {
				if t.stores && in.info.IsVMEM() && lane == m.firstLane() {
					volatile = !m.IsStack(at(lane)) && m.w.Memory.IsVolatile(at(lane))
				}
				one(lane)
			}
		}
		m.issue(result, counters...)
		for _, c := range counters {
			m.lastAccess[c] = m.issued[c] * int(bit(c != vectorStores))
		}
		if volatile {
			m.volatile[counters[0]] = m.issued[counters[0]]
		}
	}
}

func (m *machine) transfer(in *instr, t transfer, at func(int) interp.Address) func(lane int) {
	// A pair's offsets count elements, and locate has added the first as bytes.
	places, data := []int{0}, [...]operand{in.named[isa.VData], in.named[isa.Data1]}
	if first := int(in.flag(isa.Offset)); t.twice {
		stride := t.bits / 8 << (6 * bit(t.by64))
		places = []int{first*stride - first, int(in.flag(isa.Offset1))*stride - first}
	}
	shift := 16 * int(bit(t.high))
	to := in.destination()
	parts := make([]interp.Value, len(places))
	old := to
	if in.has(isa.Old) {
		old = in.named[isa.Old]
	}
	return func(lane int) {
		a := at(lane)
		if in.info.Encoding == isa.SMEM {
			a.At &^= uint64(min(t.bits, 32)/8 - 1)
		}
		for i, place := range places {
			if t.stores {
				m.w.Memory.Store(lane, a.Plus(place), m.value(data[i], lane).Slice(shift, t.bits))
			} else if a.At>>32 == codeAddress>>32 && t.bits%32 == 0 {
				// PAL keeps the stack's descriptor there
				parts[i] = interp.Known(interp.Word(32, swizzledBit).Bits.Repeat(t.bits))
			} else {
				parts[i] = m.w.Memory.Load(lane, a.Plus(place), interp.Scalar(t.bits))
			}
		}
		switch {
		case t.stores:
		case t.toHalf && to.width == 32:
			m.poke(to.slot, lane, m.peek(old.slot, lane))
			m.assign(operand{kind: register, slot: to.slot, shift: shift, width: 16}, lane,
				parts[0].Extend(16, t.signed))
		default:
			m.assign(to, lane, interp.Concat(parts...).Extend(max(t.bits*len(parts), 32), t.signed))
		}
	}
}

func (m *machine) atomic(in *instr, code op.Code, t interp.Type, at func(int) interp.Address) func(lane int) {
	data := []operand{in.named[isa.VData].part(0, t.Size()/32)}
	switch {
	case code != op.G_ATOMIC_CMPXCHG:
	case strings.Contains(in.name, "CMPST_"):
		data = append(data, in.named[isa.Data1])
	case in.has(isa.Data1):
		data = []operand{in.named[isa.Data1], data[0]}
	default:
		data = []operand{data[0].part(t.Size()/32, t.Size()/32), data[0]}
	}
	operands := []*interp.Reg{new(interp.Reg), new(interp.Reg)}[:len(data)]
	o := &interp.Op{Out: []*interp.Reg{new(interp.Reg)}}
	step := o.Atomic(code, func(_, lane int) (interp.Address, bool) { return at(lane), true }, t, operands...)
	return func(lane int) {
		for i, from := range data {
			operands[i][0] = m.value(from, lane)
		}
		step(&interp.Wave{Lanes: []int{lane}, Exec: 1 << lane, Memory: m.w.Memory})
		if in.has(isa.VDst) {
			m.assign(in.named[isa.VDst].part(0, t.Size()/32), lane, o.Out[0][0])
		}
	}
}
