// Package slab cuts many small values out of a few large allocations, which can be used again.
package slab

import "slices"

// The first chunk has room for this many values, and each further one for twice the last, up to the most.
const firstChunk, largestChunk = 16, 1024

// Slab hands out zeroed values. Its zero value is ready for use.
type Slab[T any] struct {
	chunks [][]T
	// opened counts the chunks in use, and used the values taken from current, which is the last of them.
	opened, used int
	current      []T
	// stale counts the first chunks, which may hold old values until they are opened.
	stale int
}

// Of gives a slab whose first chunk has room for n values.
func Of[T any](n int) Slab[T] { return Slab[T]{chunks: [][]T{make([]T, n)}} }

// New gives one value.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// Take gives n values, with no capacity behind them.
func (s *Slab[T]) Take(n int) []T {
	if len(s.current)-s.used < n {
		s.open(n)
	}
	s.used += n
	return s.current[s.used-n : s.used : s.used]
}

// Clone gives a copy of values, with no capacity behind it.
func (s *Slab[T]) Clone(values []T) []T {
	clone := s.Take(len(values))
	copy(clone, values)
	return clone
}

func (s *Slab[T]) open(n int) {
	if s.opened == len(s.chunks) {
		s.chunks = append(s.chunks, nil)
	}
	if len(s.chunks[s.opened]) < n {
		s.chunks[s.opened] = make([]T, max(n, min(max(2*len(s.current), firstChunk), largestChunk)))
	} else if s.opened < s.stale {
		clear(s.chunks[s.opened])
	}
	s.current, s.used = s.chunks[s.opened], 0
	s.opened++
}

// Reset takes back all values. Nothing may refer to them any more.
func (s *Slab[T]) Reset() {
	for _, chunk := range s.chunks[:max(s.opened-1, 0)] {
		clear(chunk)
	}
	for _, chunk := range s.chunks[s.opened:max(s.stale, s.opened)] {
		clear(chunk)
	}
	clear(s.current[:s.used])
	*s = Slab[T]{chunks: s.chunks}
}

// Split gives a slab of the chunks that are not in use, to copy the values that are still needed into.
func (s *Slab[T]) Split() Slab[T] {
	unused := Slab[T]{chunks: slices.Clone(s.chunks[s.opened:]), stale: max(s.stale-s.opened, 0)}
	s.chunks, s.stale = s.chunks[:s.opened], 0
	return unused
}

// Absorb takes over the chunks of a slab to whose values nothing refers any more. Each is zeroed only when its turn
// comes, which also fetches it. Until then, what its values point at stays alive.
func (s *Slab[T]) Absorb(old Slab[T]) {
	s.chunks = append(s.chunks, old.chunks...)
	s.stale = len(s.chunks)
}
