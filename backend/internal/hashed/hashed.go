// Package hashed is a table for the passes that look up every instruction by what it computes. Unlike a map it takes
// the caller's hash, and emptying it costs as much as its next use, not as much as its largest.
package hashed

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/slab"
)

// Sum is the hash of a series of numbers. It starts from zero.
type Sum uint64

// Add gives the hash of the series with one more number.
func (s Sum) Add(v uint64) Sum {
	s = (s ^ Sum(v)) * 0x9e3779b97f4a7c15
	return s ^ s>>29
}

// AddText gives the hash of the series with the bytes of a text.
func (s Sum) AddText(text string) Sum {
	var word uint64
	for i := range len(text) {
		word = word<<8 | uint64(text[i])
		if i%8 == 7 {
			s = s.Add(word)
		}
	}
	return s.Add(word)
}

// Table maps a sum and a key to a value. Where the caller checks what it finds, the key can be struct{}. It must be
// Reset before its first use.
type Table[K comparable, V any] struct {
	// slots hold places in entries, counted from one. At least half are empty, and their number is a power of two. The
	// bits that a place leaves free come from the sum, which spares a look at most entries that are not the one.
	slots   []uint32
	entries []entry[K, V]
}

type entry[K comparable, V any] struct {
	key   K
	sum   Sum
	value V
}

// Reset empties the table, and makes room for about n entries.
func (t *Table[K, V]) Reset(n int) {
	clear(t.entries)
	t.entries = slices.Grow(t.entries[:0], n)
	t.spread(n)
}

func (t *Table[K, V]) spread(n int) {
	t.slots = append(t.slots[:0], make([]uint32, 2<<bits.Len(uint(n|15)))...)
	for i := range t.entries {
		e := &t.entries[i]
		slot, _ := t.search(e.sum, e.key)
		*slot = t.tag(e.sum) | uint32(i+1)
	}
}

func (t *Table[K, V]) tag(sum Sum) uint32 { return uint32(sum) &^ uint32(len(t.slots)-1) }

// search gives an entry's slot and value, or else the empty slot where it belongs and nil.
func (t *Table[K, V]) search(sum Sum, key K) (*uint32, *V) {
	tag, mask := t.tag(sum), uint32(len(t.slots)-1)
	for i := uint32(sum >> 33); ; i++ {
		slot := &t.slots[i&mask]
		if *slot == 0 {
			return slot, nil
		}
		if *slot&^mask != tag {
			continue
		}
		if e := &t.entries[*slot&mask-1]; e.sum == sum && e.key == key {
			return slot, &e.value
		}
	}
}

// Get gives a value, or the zero V.
func (t *Table[K, V]) Get(sum Sum, key K) (value V) {
	if _, found := t.search(sum, key); found != nil {
		return *found
	}
	return value
}

// Find gives the address of a value, or nil. It holds until the next call of At.
func (t *Table[K, V]) Find(sum Sum, key K) *V {
	_, found := t.search(sum, key)
	return found
}

// At gives the address of a value, which is zero if it is new. The address holds until the next call of At.
func (t *Table[K, V]) At(sum Sum, key K) *V {
	if 2*len(t.entries) >= len(t.slots) {
		t.spread(len(t.entries))
	}
	slot, found := t.search(sum, key)
	if found != nil {
		return found
	}
	t.entries = slab.Append(t.entries, entry[K, V]{key: key, sum: sum})
	*slot = t.tag(sum) | uint32(len(t.entries))
	return &t.entries[len(t.entries)-1].value
}
