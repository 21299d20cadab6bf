package emulate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// transfer is what the name of a load or a store says about its data.
type transfer struct {
	bits           int
	stores, signed bool
	// toHalf marks a load into half of a register, and high one that is the upper.
	toHalf, high bool
	// A pair has two offsets, which count elements, or with by64 groups of 64.
	pair, by64 bool
}

func (t transfer) parts() int {
	if t.pair {
		return 2
	}
	return 1
}

var dataNames = map[string]int{"BYTE": 8, "SHORT": 16, "DWORD": 32}

// parseTransfer reads the name of a load or a store, in the words of any generation.
func parseTransfer(name string) (t transfer, ok bool) {
	for part := range strings.SplitSeq(name, "_") {
		switch part {
		case "S", "DS", "BUFFER", "FLAT", "GLOBAL", "SCRATCH":
		case "LOAD", "READ", "READ2", "READ2ST64", "STORE", "WRITE", "WRITE2", "WRITE2ST64":
			ok, t.stores = true, part[0] == 'S' || part[0] == 'W'
			t.pair, t.by64 = strings.Contains(part, "2"), strings.HasSuffix(part, "64")
		case "2ADDR":
			t.pair = true
		case "STRIDE64":
			t.by64 = true
		case "D16":
			t.toHalf = true
		case "HI":
			t.high = true
		default:
			if !t.readData(part) {
				return t, false
			}
		}
	}
	return t, ok && t.bits > 0
}

// readData takes a word such as SBYTE, DWORDX4, I8 or B128.
func (t *transfer) readData(part string) bool {
	if count, ok := strings.CutPrefix(part, "DWORDX"); ok {
		n, _ := strconv.Atoi(count)
		t.bits = 32 * n
	} else if dataNames[part] != 0 {
		t.bits = dataNames[part]
	} else if part != "" && strings.Contains("USIB", part[:1]) {
		n, _ := strconv.Atoi(part[1:])
		t.bits, t.signed = cmp.Or(dataNames[part[1:]], n), part[0] == 'S' || part[0] == 'I'
	} else {
		return false
	}
	return t.bits > 0 && t.bits <= 512 && t.bits%8 == 0
}

// atomicCodes gives the generic instruction for the name of an atomic operation, as instructions and intrinsics have
// it.
var atomicCodes = map[string]op.Code{
	"SWAP": op.G_ATOMICRMW_XCHG, "WRXCHG": op.G_ATOMICRMW_XCHG, "STOREXCHG": op.G_ATOMICRMW_XCHG,
	"ADD": op.G_ATOMICRMW_ADD, "SUB": op.G_ATOMICRMW_SUB,
	"AND": op.G_ATOMICRMW_AND, "OR": op.G_ATOMICRMW_OR, "XOR": op.G_ATOMICRMW_XOR,
	"SMIN": op.G_ATOMICRMW_MIN, "MIN_I": op.G_ATOMICRMW_MIN, "UMIN": op.G_ATOMICRMW_UMIN, "MIN": op.G_ATOMICRMW_UMIN,
	"SMAX": op.G_ATOMICRMW_MAX, "MAX_I": op.G_ATOMICRMW_MAX, "UMAX": op.G_ATOMICRMW_UMAX, "MAX": op.G_ATOMICRMW_UMAX,
	"INC": op.G_ATOMICRMW_UINC_WRAP, "DEC": op.G_ATOMICRMW_UDEC_WRAP,
	"CSUB": op.G_ATOMICRMW_USUB_SAT, "SUB_CLAMP": op.G_ATOMICRMW_USUB_SAT, "COND_SUB": op.G_ATOMICRMW_USUB_COND,
	"FADD": op.G_ATOMICRMW_FADD, "ADD_F": op.G_ATOMICRMW_FADD,
	"PK_ADD_F": op.G_ATOMICRMW_FADD, "PK_ADD_BF": op.G_ATOMICRMW_FADD,
	"FMIN": op.G_ATOMICRMW_FMIN, "MIN_F": op.G_ATOMICRMW_FMIN, "FMAX": op.G_ATOMICRMW_FMAX,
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
	t = interp.Scalar(32)
	switch {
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

func isCacheControl(name string) bool {
	return strings.Contains(name, "INV") || strings.Contains(name, "_WB")
}

// counters lists what an access counts on.
func (m *machine) counters(in *instr) []counter {
	vector := m.storeCounter()
	if in.result.kind != absent {
		vector = vectorLoads
	}
	switch in.unit {
	case scalarMemory:
		return []counter{scalarLoads}
	case localMemory:
		return []counter{localAccesses}
	case flatMemory:
		// Before GFX9 global memory has no instructions of its own, and a split workgroup has no local memory.
		if m.st.Gen >= subtarget.GFX9 && !m.st.Has(subtarget.TgSplit) {
			return []counter{vector, localAccesses}
		}
	}
	return []counter{vector}
}

// access compiles a memory instruction.
func (m *machine) access(in *instr) func() {
	if isCacheControl(in.name) {
		counter := vectorLoads
		if in.name == "GLOBAL_WB" || in.name == "GLOBAL_WBINV" {
			counter = vectorStores
		}
		return func() { m.issue(operand{}, counter) }
	}
	at := m.locator(in)
	var one func(lane int)
	t, isTransfer := parseTransfer(in.name)
	if isTransfer {
		one = m.transfer(in, t, at)
	} else if code, t := parseAtomic(in.name); code != op.Invalid {
		one = m.atomic(in, code, t, at)
	} else {
		return nil
	}
	counters, site := m.counters(in), &interp.Site{Text: in.text, Atomic: !isTransfer}
	return func() {
		volatile := false
		if in.unit == scalarMemory {
			one(0)
		} else {
			m.finished(&m.volatile, "a volatile store")
			if t.stores && in.unit != localMemory && m.w.Exec != 0 {
				a := at(m.firstLane(), 0, 1)
				volatile = a.Space != addrspace.Local && !m.IsScratch(a) && m.w.Memory.IsVolatile(a)
			}
			if t.stores || !isTransfer {
				m.beginStore(site, counters[0])
			}
			for lane := range m.running() {
				one(lane)
			}
		}
		m.issue(in.result, counters...)
		for _, c := range counters {
			if c != vectorStores {
				m.lastAccess[c] = m.issued[c]
			}
		}
		if volatile {
			m.volatile[counters[0]] = m.issued[counters[0]]
		}
	}
}

// pieces gives the offset of each piece of a transfer from the instruction's address, and the pieces' width. A buffer's
// range check takes each dword by itself.
func pieces(in *instr, t transfer) (offsets []int, width int) {
	switch {
	case t.pair:
		stride := t.bits / 8
		if t.by64 {
			stride *= 64
		}
		return []int{int(in.offset) * (stride - 1), int(in.offset1)*stride - int(in.offset)}, t.bits
	case t.bits > 32 && (in.unit == bufferMemory || strings.HasPrefix(in.name, "S_BUFFER")):
		for offset := 0; offset < t.bits/8; offset += 4 {
			offsets = append(offsets, offset)
		}
		return offsets, 32
	}
	return []int{0}, t.bits
}

func (m *machine) transfer(in *instr, t transfer, at locator) func(lane int) {
	offsets, width := pieces(in, t)
	shift := 0
	if t.high {
		shift = 16
	}
	if t.stores {
		return func(lane int) {
			data := m.value(in.data, lane)
			if t.pair {
				data = interp.Concat(data.Slice(0, width), m.value(in.data1, lane))
			}
			for i, offset := range offsets {
				m.store(lane, at(lane, offset, width/8), data.Slice(shift+i*width, width))
			}
		}
	}
	to, parts := in.result, make([]interp.Value, len(offsets))
	return func(lane int) {
		for i, offset := range offsets {
			a := at(lane, offset, width/8)
			if in.unit == scalarMemory {
				a.At &^= uint64(min(width, 32)/8 - 1)
			}
			parts[i] = m.w.Load(lane, a, interp.Scalar(width), false)
			if m.isUnreserved(a, 1) {
				parts[i] = interp.Junk(width)
			}
		}
		switch {
		case to.width == 16:
			m.assign(to, lane, parts[0].Extend(16, t.signed))
		case t.toHalf:
			other := m.peek(in.previous().slot, lane)
			if m.st.SRAMECC == subtarget.On || m.st.SRAMECC == subtarget.Any {
				other = word{} // with error correction, registers are written whole
			}
			m.poke(to.slot, lane, other)
			half := operand{kind: register, slot: to.slot, shift: shift, width: 16}
			m.assign(half, lane, parts[0].Extend(16, t.signed))
		default:
			m.assign(to, lane, interp.Concat(parts...).Extend(max(width*len(parts), 32), t.signed))
		}
	}
}

func (m *machine) store(lane int, a interp.Address, v interp.Value) {
	if a.Space == nothingLoaded {
		return
	}
	if len(m.strays) > 0 && !m.IsScratch(a) {
		m.storeAmongStrays(lane, a, v)
		return
	}
	m.checkStore(a, v.Width()/8)
	m.w.Store(lane, a, v)
	m.stored[a.Space] = m.w.Stamp[a.Space] + 1
}

func (m *machine) atomic(in *instr, code op.Code, t interp.Type, at locator) func(lane int) {
	dwords := t.Size() / 32
	// An exchange has the expected value and then the new one.
	data := []operand{in.data.part(0, dwords)}
	switch {
	case code != op.G_ATOMIC_CMPXCHG:
	case strings.Contains(in.name, "CMPST_"):
		data = append(data, in.data1)
	case in.data1.kind != absent:
		data = []operand{in.data1, data[0]}
	default:
		data = []operand{data[0].part(dwords, dwords), data[0]}
	}
	u, operands := interp.NewUpdater(code, t), make([]interp.Value, len(data))
	return func(lane int) {
		for i, from := range data {
			operands[i] = m.value(from, lane)
		}
		a, old := at(lane, 0, 4*dwords), interp.Word(t.Size(), 0)
		if a.Space != nothingLoaded {
			m.checkStore(a, 4*dwords)
			old = u.Update(m.w, lane, a, operands...)
			if in.result.kind == absent {
				m.stored[a.Space] = m.w.Stamp[a.Space] + 1
			}
		}
		if in.result.kind != absent {
			m.assign(in.result.part(0, dwords), lane, old)
		}
	}
}
