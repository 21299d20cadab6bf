package bitcode

import (
	"iter"
	"math"
	"slices"
)

// A block holds records and further blocks.
type block struct {
	id      uint64
	records []record
	blocks  []*block
}

type record struct {
	code uint64
	ops  []uint64
	blob string
}

// An abbreviation says how each field of a record is written.
type abbreviation []field

type field struct {
	encoding encoding
	// value is the literal, or the width.
	value uint64
}

type encoding uint8

const (
	literal encoding = iota
	fixed
	variable
	array
	char6
	blob
)

// The entries of a block. Larger numbers are abbreviations.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

// stream reads bits, from the lowest of each byte.
type stream struct {
	data string
	at   int
	// shared holds the abbreviations that each block of a kind starts with.
	shared map[uint64][]abbreviation
	// budget is how many more fields may be read. Literal ones take no bits, so the data's length is no limit.
	budget int
}

func (s *stream) bits(n uint64) (v uint64) {
	if n > 64 || s.at+int(n) > 8*len(s.data) {
		damaged("it ends too soon")
	}
	for got := uint64(0); got < n; {
		take := min(n-got, uint64(8-s.at%8))
		v |= uint64(s.data[s.at/8]>>(s.at%8)) & (1<<take - 1) << got
		got, s.at = got+take, s.at+int(take)
	}
	return v
}

// chunks reads a number in pieces of a width, whose top bit says that another follows.
func (s *stream) chunks(width uint64) (v uint64) {
	for shift := uint64(0); width > 1; shift += width - 1 {
		piece := s.bits(width)
		v |= piece &^ (1 << (width - 1)) << shift
		if piece>>(width-1) == 0 {
			break
		}
	}
	return v
}

func (s *stream) align() { s.at += -s.at & 31 }

func (s *stream) block(depth int) *block {
	const deepest = 8
	if depth > deepest {
		damaged("its blocks are nested too deeply")
	}
	b := &block{id: s.chunks(8)}
	width := s.chunks(4)
	s.align()
	s.bits(32) // its length
	abbreviations, described := slices.Clip(s.shared[b.id]), uint64(0)
	for {
		switch entry := s.bits(width); entry {
		case endBlock:
			s.align()
			return b
		case enterBlock:
			b.blocks = append(b.blocks, s.block(depth+1))
		case defineAbbreviation:
			if b.id == blockInfo {
				s.shared[described] = append(s.shared[described], s.abbreviation())
			} else {
				abbreviations = append(abbreviations, s.abbreviation())
			}
		case plainRecord:
			r := s.record(abbreviation{{variable, 6}, {array, 0}, {variable, 6}})
			if b.id == blockInfo && r.code == 1 {
				described = r.ops[0]
			}
			b.records = append(b.records, r)
		default:
			b.records = append(b.records, s.record(abbreviations[entry-firstAbbreviation]))
		}
	}
}

func (s *stream) abbreviation() (a abbreviation) {
	for range s.chunks(5) {
		if s.bits(1) == 1 {
			a = append(a, field{literal, s.chunks(8)})
			continue
		}
		f := field{encoding: encoding(s.bits(3))}
		if f.encoding == fixed || f.encoding == variable {
			f.value = s.chunks(5)
		}
		a = append(a, f)
	}
	return a
}

func (s *stream) record(a abbreviation) (r record) {
	for i, f := range a {
		if f.encoding == array {
			for range s.chunks(6) {
				r.ops = append(r.ops, s.scalar(a[i+1]))
			}
			break
		}
		if f.encoding != blob {
			r.ops = append(r.ops, s.scalar(f))
			continue
		}
		size := int(s.chunks(6))
		s.align()
		r.blob = s.data[s.at/8:][:size]
		s.at += 8 * size
		s.align()
	}
	r.code, r.ops = r.ops[0], r.ops[1:]
	return r
}

func (s *stream) scalar(f field) uint64 {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
	s.budget--
	if s.budget < 0 {
		damaged("it has too many fields for its size")
	}
	switch f.encoding {
	case fixed:
		return s.bits(f.value)
	case variable:
		return s.chunks(f.value)
	case char6:
		return uint64(alphabet[s.bits(6)])
	}
	return f.value
}

// within yields the records of the inner blocks of a kind.
func (b *block) within(id uint64) iter.Seq[record] {
	return func(yield func(record) bool) {
		for _, inner := range b.blocks {
			for i := 0; inner.id == id && i < len(inner.records); i++ {
				if !yield(inner.records[i]) {
					return
				}
			}
		}
	}
}

// next takes the first field off a record. One that is missing is zero, as later releases add fields at the end.
func (r *record) next() uint64 {
	if len(r.ops) == 0 {
		return 0
	}
	v := r.ops[0]
	r.ops = r.ops[1:]
	return v
}

// take takes so many fields off a record, as characters.
func (r *record) take(n uint64) string {
	text := characters(r.ops[:n])
	r.ops = r.ops[n:]
	return text
}

func characters(ops []uint64) string {
	text := make([]byte, len(ops))
	for i, c := range ops {
		text[i] = byte(c)
	}
	return string(text)
}

// signed undoes the move of a number's sign to its lowest bit.
func signed(v uint64) int64 {
	switch {
	case v == 1:
		return math.MinInt64
	case v&1 != 0:
		return -int64(v >> 1)
	}
	return int64(v >> 1)
}
