package interp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/litrun/litrun/backend/internal/apint"
)

// Address names a byte.
type Address struct {
	// Space tells memories apart; Lane is the owner's number in one that each lane has to itself.
	Space, Lane uint8
	At          uint64
}

// Plus is the address n bytes on.
func (a Address) Plus(n int) Address {
	a.At += uint64(n)
	return a
}

const pageSize = 16

type cell struct {
	bits, undef uint8
	present     bool
	// writers are the lanes whose last store here was of these bits, and stale those whose last one was of others.
	writers, stale uint64
}

type pages map[Address]*[pageSize]cell

// cursor walks through pages, and looks one up only when it changes.
type cursor struct {
	pages pages
	base  Address
	page  *[pageSize]cell
	valid bool
}

func (c *cursor) at(a Address, create bool) *cell {
	offset := a.At % pageSize
	a.At -= offset
	if !c.valid || a != c.base {
		c.base = a
		c.page = c.pages[a]
		c.valid = true
	}
	if c.page == nil {
		if !create {
			return nil
		}
		c.page = new([pageSize]cell)
		c.pages[a] = c.page
	}
	if found := &c.page[offset]; create || found.present {
		return found
	}
	return nil
}

// Memory is all address spaces as one run sees them. Every address is readable.
type Memory struct {
	inputs           *Inputs
	initial, written pages
	// leads marks the run that defines the allowed results. What it loads first is drawn to suit the load's type.
	leads bool
	// volatile holds the addresses whose first store in the leading run was a volatile one that starts there.
	volatile map[Address]bool
	// Drawn describes those values.
	Drawn []Drawn
}

// Drawn is a value that memory was found to hold.
type Drawn struct {
	At    Address
	Type  Type
	Value Value
}

// NewMemories gives equal memories for the program that defines the results, which must run first, and for the other.
func NewMemories(in *Inputs) (before, after *Memory) {
	before = &Memory{inputs: in, initial: pages{}, written: pages{}, volatile: map[Address]bool{}, leads: true}
	return before, &Memory{inputs: in, initial: before.initial, written: pages{}, volatile: before.volatile}
}

// IsVolatile reports whether a store to a that comes now is one that the leading run has made as a volatile one.
func (m *Memory) IsVolatile(a Address) bool {
	written := cursor{pages: m.written}
	return m.volatile[a] && written.at(a, false) == nil
}

// Preset sets what both memories start with.
func (m *Memory) Preset(a Address, v Value) {
	c := cursor{pages: m.initial}
	for i, b := range bytesOf(v) {
		*c.at(a.Plus(i), true) = b
	}
}

func bytesOf(v Value) []cell {
	cells := make([]cell, (v.Width()+7)/8)
	v = v.Resize(8 * len(cells))
	for i := 0; i < len(cells); i += 8 {
		part := v.Slice(8*i, min(64, v.Width()-8*i))
		for j := range part.Width() / 8 {
			cells[i+j] = cell{
				bits: uint8(part.Uint() >> (8 * j)), undef: uint8(part.Undef.Uint64() >> (8 * j)), present: true,
			}
		}
	}
	return cells
}

func (m *Memory) background(a Address) cell {
	c := cell{bits: uint8(Hash(m.inputs.Seed+uint64(a.Space)<<8+uint64(a.Lane), a.At)), present: true}
	if m.inputs.target.IsStack(a) {
		c.undef = 0xff
	}
	return c
}

// draw fills memory that nothing has touched with a value of the type.
func (m *Memory) draw(a Address, t Type) {
	initial, written := cursor{pages: m.initial}, cursor{pages: m.written}
	for i := range (t.Size() + 7) / 8 {
		if initial.at(a.Plus(i), false) != nil || written.at(a.Plus(i), false) != nil {
			return
		}
	}
	v := m.inputs.Draw(t)
	m.Preset(a, v.Extend((t.Size()+7)&^7, false))
	m.Drawn = append(m.Drawn, Drawn{a, t, v})
}

// Load reads a value for a lane. What only other lanes have stored is undefined, as that is a race.
func (m *Memory) Load(lane int, a Address, t Type) Value {
	if m.leads && !m.inputs.target.IsStack(a) {
		m.draw(a, t)
	}
	initial, written := cursor{pages: m.initial}, cursor{pages: m.written}
	size := (t.Size() + 7) / 8
	words := make([]Value, 0, 2)
	for start := 0; start < size; start += 8 {
		var bits, undef uint64
		n := min(8, size-start)
		for i := range n {
			at := a.Plus(start + i)
			c := written.at(at, false)
			if c != nil && (c.stale != 0 || c.writers>>lane&1 == 0) {
				undef |= 0xff << (8 * i)
			}
			if c == nil {
				if c = initial.at(at, true); !c.present {
					*c = m.background(at)
				}
			}
			bits, undef = bits|uint64(c.bits)<<(8*i), undef|uint64(c.undef)<<(8*i)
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

// Store writes a value for a lane. Lanes that store different values to one place leave it undefined.
func (m *Memory) Store(lane int, a Address, v Value) {
	written := cursor{pages: m.written}
	for i, b := range bytesOf(v) {
		c := written.at(a.Plus(i), true)
		if c.writers == everyone {
			c.writers = 0
		}
		if b.bits == c.bits && b.undef == c.undef {
			b.writers, b.stale = c.writers, c.stale
		} else {
			b.stale = c.stale | c.writers
		}
		b.writers, b.stale = b.writers|1<<lane, b.stale&^(1<<lane)
		*c = b
	}
}

const everyone = ^uint64(0)

// Publish is the store of an atomic operation. Lanes take their turns in order, so there is no race.
func (m *Memory) Publish(a Address, v Value) {
	written := cursor{pages: m.written}
	for i, b := range bytesOf(v) {
		b.writers = everyone
		*written.at(a.Plus(i), true) = b
	}
}

// final gives the state of the dword at a when the run has ended.
func (m *Memory) final(a Address) Value {
	initial, written := cursor{pages: m.initial}, cursor{pages: m.written}
	var bits, undef uint64
	for i := range 4 {
		c := m.background(a.Plus(i))
		if found := cmp.Or(written.at(a.Plus(i), false), initial.at(a.Plus(i), false)); found != nil {
			c = *found
		}
		if c.stale != 0 {
			c.undef = 0xff
		}
		bits, undef = bits|uint64(c.bits)<<(8*i), undef|uint64(c.undef)<<(8*i)
	}
	return Value{Bits: apint.Unsigned(32, bits), Undef: apint.Unsigned(32, undef)}
}

// Difference is a result that the program before a compilation does not allow.
type Difference struct {
	// Lane is the place in Wave.Lanes of the lane with the result, or -1 for memory.
	Lane          int
	Before, After string
}

// Compare holds the results and the memory of one run against what another allows. It reports whether anything was
// fixed at all.
func Compare(before, after *Wave) (fixed bool, d *Difference) {
	for i := range before.Lanes {
		want, got := before.Results[i], after.Results[i]
		if len(want) != len(got) {
			return true, &Difference{i, fmt.Sprintf("%d results", len(want)), fmt.Sprintf("%d results", len(got))}
		}
		for k, r := range want {
			width := min(r.Value.Width(), got[k].Value.Width())
			w, g := r.Value.Slice(0, width), Known(got[k].Value.Slice(0, width).Bits)
			fixed = fixed || !w.Undef.IsOnes()
			if !w.Allows(g) {
				return true, &Difference{i, r.Name + " = " + w.String(), got[k].Name + " = " + g.String()}
			}
		}
	}
	stored, d := compareMemory(before.Memory, after.Memory)
	return fixed || stored, d
}

func compareMemory(before, after *Memory) (fixed bool, d *Difference) {
	target := before.inputs.target
	touched := slices.AppendSeq(slices.Collect(maps.Keys(before.written)), maps.Keys(after.written))
	slices.SortFunc(touched, func(a, b Address) int {
		return cmp.Or(cmp.Compare(a.Space, b.Space), cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.At, b.At))
	})
	for _, base := range slices.Compact(touched) {
		written := cursor{pages: before.written}
		for offset := 0; offset < pageSize && !target.IsStack(base); offset += 4 {
			a := base.Plus(offset)
			want, got := before.final(a), Known(after.final(a).Bits)
			if !want.Allows(got) {
				name := target.Spell(a) + " = "
				return true, &Difference{-1, name + want.String(), name + got.String()}
			}
			for i := range 4 {
				c := written.at(a.Plus(i), false)
				fixed = fixed || c != nil && c.stale == 0 && c.undef != 0xff
			}
		}
	}
	return fixed, nil
}
