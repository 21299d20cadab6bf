package interp

import (
	"iter"

	"github.com/litrun/litrun/backend/internal/apint"
)

// Address names a byte.
type Address struct {
	At uint64
	// Space tells memories apart; Owner is the lane or the workgroup, in one that each has to itself.
	Space, Owner uint32
}

// Plus is the address n bytes on.
func (a Address) Plus(n int) Address {
	a.At += uint64(n)
	return a
}

const pageSize = 16

// content is a byte with its marks.
type content struct {
	bits, undef uint8
	present     bool
}

// cell is a byte that has been stored to.
type cell struct {
	content
	// atomic says that its last store was, and everAtomic that any was.
	atomic, everAtomic bool
	// contested says that waves have raced to store different bits.
	contested bool
	// store is the last one's place in Memory.stores.
	store int32
	// Of that store's wave, writers are the lanes whose last store here was of these bits, and stale those whose last
	// one was of others.
	writers, stale uint64
}

func (c *cell) raced() bool { return c.contested || c.stale != 0 }

// pages is sparse memory. It remembers the last page that it looked up.
type pages[T any] struct {
	all  map[Address]*[pageSize]T
	base Address
	last *[pageSize]T
}

func newPages[T any]() *pages[T] { return &pages[T]{all: map[Address]*[pageSize]T{}} }

// find gives nil for an address in a page that at has not made.
func (p *pages[T]) find(a Address) *T {
	offset := a.At % pageSize
	a.At -= offset
	if a != p.base {
		p.base, p.last = a, p.all[a]
	}
	if p.last == nil {
		return nil
	}
	return &p.last[offset]
}

func (p *pages[T]) at(a Address) *T {
	if found := p.find(a); found != nil {
		return found
	}
	p.last = new([pageSize]T)
	p.all[p.base] = p.last
	return &p.last[a.At%pageSize]
}

// Site is an instruction that stores.
type Site struct {
	Text func() string
	// Atomic marks one that other lanes' atomic accesses see at once.
	Atomic bool
}

// store is one execution of a Site.
type store struct {
	*Site
	wave  *Wave
	stamp [Spaces]int
}

// Memory is all address spaces as one run sees them. Every address is readable.
type Memory struct {
	// Constant, if set, gives the bytes that the program's own text defines.
	Constant func(Address) (bits, undef uint8, ok bool)
	// Drawn describes the first values that the leading run has loaded.
	Drawn []Drawn

	inputs  *Inputs
	initial *pages[content]
	written *pages[cell]
	stores  []store
	// leader is the run that defines the allowed results. What it loads first is drawn to suit the load's type.
	leader *Memory
	// volatile holds the addresses whose first store in the leading run was a volatile one that starts there.
	volatile map[Address]bool
}

// Drawn is a value that memory was found to hold.
type Drawn struct {
	At    Address
	Type  Type
	Value Value
	// Wave and Lane have loaded it first.
	Wave, Lane int
}

// NewMemories gives equal memories for the program that defines the results, which must run first, and for the other.
func NewMemories(in *Inputs) (before, after *Memory) {
	before = &Memory{inputs: in, initial: newPages[content](), written: newPages[cell](), volatile: map[Address]bool{}}
	before.leader = before
	return before, &Memory{inputs: in, initial: before.initial, written: newPages[cell](), leader: before}
}

// Leads reports whether this is the memory of the program that defines the results.
func (m *Memory) Leads() bool { return m.leader == m }

func (m *Memory) stored(a Address) *cell {
	if c := m.written.find(a); c != nil && c.present {
		return c
	}
	return nil
}

// IsVolatile reports whether a store to a that comes now is one that the leading run has made as a volatile one.
func (m *Memory) IsVolatile(a Address) bool { return m.leader.volatile[a] && m.stored(a) == nil }

// Preset sets what both memories start with.
func (m *Memory) Preset(a Address, v Value) {
	for i, b := range bytesOf(v) {
		*m.initial.at(a.Plus(i)) = b
	}
}

// bytesOf yields the bytes of a value in the order of their addresses.
func bytesOf(v Value) iter.Seq2[int, content] {
	return func(yield func(int, content) bool) {
		size := (v.Width() + 7) / 8
		v = v.Resize(8 * size)
		for i := 0; i < size; i += 8 {
			part := v.Slice(8*i, min(64, 8*(size-i)))
			bits, undef := part.Uint(), part.Undef.Uint64()
			for j := range part.Width() / 8 {
				if !yield(i+j, content{bits: uint8(bits >> (8 * j)), undef: uint8(undef >> (8 * j)), present: true}) {
					return
				}
			}
		}
	}
}

// unwritten gives a byte that this run has not stored to.
func (m *Memory) unwritten(a Address) content {
	if m.Constant != nil {
		if bits, undef, ok := m.Constant(a); ok {
			return content{bits: bits, undef: undef}
		}
	}
	c := m.initial.at(a)
	if !c.present {
		*c = content{bits: uint8(Hash(m.inputs.Seed+uint64(a.Space)<<16+uint64(a.Owner), a.At)), present: true}
		if m.inputs.world.IsScratch(a) {
			c.undef = 0xff
		}
	}
	return *c
}

// draw fills memory that nothing has touched with a value of the type.
func (m *Memory) draw(w *Wave, lane int, a Address, t Type) {
	for i := range (t.Size() + 7) / 8 {
		if c := m.initial.find(a.Plus(i)); c != nil && c.present || m.stored(a.Plus(i)) != nil {
			return
		}
	}
	if m.Constant != nil {
		if _, _, ok := m.Constant(a); ok {
			return
		}
	}
	v := m.inputs.Draw(t)
	m.Preset(a, v.Extend((t.Size()+7)&^7, false))
	m.Drawn = append(m.Drawn, Drawn{At: a, Type: t, Value: v, Wave: w.Number, Lane: lane})
}

// precedes reports whether a cell's last store is ordered before all that a wave does from now on.
func (m *Memory) precedes(c *cell, a Address, w *Wave) bool {
	s := &m.stores[c.store]
	if s.wave == w {
		return int(c.store) < w.shared
	}
	return s.wave.Group == w.Group && s.stamp[a.Space] < s.wave.published[a.Space]
}

// see gives a stored byte as a lane finds it. In the leading run a race leaves it undefined. In the other, what another
// wave has not handed over yet comes out wrong.
func (m *Memory) see(c *cell, a Address, w *Wave, lane int, atomic bool) content {
	seen, own := c.content, m.stores[c.store].wave == w
	if m.Leads() {
		ordered := own && c.writers>>lane&1 != 0 || atomic && c.atomic || m.precedes(c, a, w)
		if c.raced() || !ordered {
			seen.undef = 0xff
		}
	} else if !own && !c.everAtomic && !m.precedes(c, a, w) {
		// Assembly does not say which of its loads and stores are atomic.
		if led := m.leader.stored(a); led == nil || !led.everAtomic {
			seen.bits ^= 0x55
		}
	}
	return seen
}

// Load reads a value for a lane.
func (w *Wave) Load(lane int, a Address, t Type, atomic bool) Value {
	m := w.Memory
	if m.Leads() && !m.inputs.world.IsScratch(a) {
		m.draw(w, lane, a, t)
	}
	size := (t.Size() + 7) / 8
	words := make([]Value, 0, 2)
	for start := 0; start < size; start += 8 {
		var bits, undef uint64
		n := min(8, size-start)
		for i := range n {
			var b content
			at := a.Plus(start + i)
			if c := m.stored(at); c != nil {
				b = m.see(c, at, w, lane, atomic)
			} else {
				b = m.unwritten(at)
			}
			bits, undef = bits|uint64(b.bits)<<(8*i), undef|uint64(b.undef)<<(8*i)
		}
		words = append(words, Value{Bits: apint.Unsigned(8*n, bits), Undef: apint.Unsigned(8*n, undef)})
	}
	v := Concat(words...)
	// The bits that pad a type to whole bytes are zero if it was stored as that type.
	if pad := 8*size - t.Size(); pad > 0 {
		return v.Slice(0, t.Size()).Unless(!v.Slice(t.Size(), pad).Bits.IsZero())
	}
	return v
}

// BeginStore must precede the stores of an instruction's lanes.
func (w *Wave) BeginStore(site *Site) {
	w.Memory.stores = append(w.Memory.stores, store{site, w, w.Stamp})
	w.unfenced = true
}

// Store writes a value for a lane. Lanes that store different values to one place leave it undefined.
func (w *Wave) Store(lane int, a Address, v Value) { w.store(lane, a, v, false) }

// store overrules what other lanes have stored if the value was computed from that, in turn.
func (w *Wave) store(lane int, a Address, v Value, inTurn bool) {
	m := w.Memory
	index := len(m.stores) - 1
	atomic := m.stores[index].Atomic
	for i, b := range bytesOf(v) {
		c := m.written.at(a.Plus(i))
		next := cell{content: b, store: int32(index), atomic: atomic, everAtomic: atomic || c.everAtomic}
		switch {
		case !c.present || inTurn || m.precedes(c, a, w):
		case m.stores[c.store].wave != w:
			next.contested = c.raced() || c.content != b
		case c.content == b:
			next.contested = c.contested
			next.writers, next.stale = c.writers, c.stale
		default:
			next.contested, next.stale = c.contested, c.stale|c.writers
		}
		next.writers, next.stale = next.writers|1<<lane, next.stale&^(1<<lane)
		*c = next
	}
}

// overtakes reports whether another atomic instruction has just served a lane of the wave that is now elsewhere. Which
// side of a branch goes first is the compiler's choice.
func (w *Wave) overtakes(a Address, site *Site, exec uint64) bool {
	c := w.Memory.stored(a)
	if c == nil || !w.Memory.Leads() {
		return false
	}
	s := &w.Memory.stores[c.store]
	return s.wave == w && s.Site != site && c.writers&exec == 0 && int(c.store) >= w.shared
}
