package ir

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Layout is a data layout: the sizes and alignments of types. Alignments are in bytes.
type Layout struct {
	BigEndian        bool
	AllocaAddrSpace  int
	GlobalAddrSpace  int
	ProgramAddrSpace int
	StackAlign       int

	pointers             map[int]pointerLayout
	ints, floats, vector map[int]alignments
	aggregate            alignments
	nonIntegral          []int

	// structs remembers each struct's structLayout: named ones can nest so that walking them takes exponential time.
	structs sync.Map
}

type structLayout struct {
	offsets     []int
	size, align int
}

type alignments struct{ abi, preferred int }

type pointerLayout struct {
	bits, indexBits int
	alignments
}

func defaultLayout() *Layout {
	return &Layout{
		pointers:  map[int]pointerLayout{0: {64, 64, alignments{8, 8}}},
		ints:      map[int]alignments{1: {1, 1}, 8: {1, 1}, 16: {2, 2}, 32: {4, 4}, 64: {4, 8}},
		floats:    map[int]alignments{16: {2, 2}, 32: {4, 4}, 64: {8, 8}, 128: {16, 16}},
		vector:    map[int]alignments{64: {8, 8}, 128: {16, 16}},
		aggregate: alignments{1, 8},
	}
}

// ParseLayout reads a data layout string; the empty string gives LLVM's defaults.
func ParseLayout(text string) (*Layout, error) {
	l := defaultLayout()
	if text == "" {
		return l, nil
	}
	for spec := range strings.SplitSeq(text, "-") {
		if !l.apply(spec) {
			return nil, fmt.Errorf("malformed data layout specification '%s'", spec)
		}
	}
	return l, nil
}

func (l *Layout) apply(spec string) bool {
	if spec == "" {
		return false
	}
	letter, rest := spec[0], spec[1:]
	if letter == 'm' || letter == 'F' {
		return true
	}
	var n []int
	for field := range strings.SplitSeq(strings.TrimPrefix(rest, "i"), ":") {
		v, err := strconv.ParseUint(field, 10, 24)
		if err != nil && field != "" {
			return false
		}
		n = append(n, int(v))
	}
	switch letter {
	case 'e', 'E':
		l.BigEndian = letter == 'E'
	case 'A':
		l.AllocaAddrSpace = n[0]
	case 'G':
		l.GlobalAddrSpace = n[0]
	case 'P':
		l.ProgramAddrSpace = n[0]
	case 'S':
		l.StackAlign = n[0] / 8
	case 'n':
		if strings.HasPrefix(rest, "i:") {
			l.nonIntegral = n[1:]
		}
	case 'p':
		if len(n) < 3 || n[1] == 0 {
			return false
		}
		p := pointerLayout{n[1], n[1], readAlignments(n[2:])}
		if len(n) > 4 {
			p.indexBits = n[4]
		}
		l.pointers[n[0]] = p
	case 'i', 'f', 'v', 'a':
		if len(n) < 2 {
			return false
		}
		if a := readAlignments(n[1:]); letter == 'a' {
			l.aggregate = a
		} else {
			map[byte]map[int]alignments{'i': l.ints, 'f': l.floats, 'v': l.vector}[letter][n[0]] = a
		}
	default:
		return false
	}
	return true
}

func readAlignments(n []int) alignments {
	a := alignments{max(n[0]/8, 1), max(n[0]/8, 1)}
	if len(n) > 1 {
		a.preferred = max(n[1]/8, a.abi)
	}
	return a
}

func (l *Layout) pointer(addrSpace int) pointerLayout {
	if p, ok := l.pointers[addrSpace]; ok {
		return p
	}
	return l.pointers[0]
}

// PointerBits is the width of a pointer into the address space.
func (l *Layout) PointerBits(addrSpace int) int { return l.pointer(addrSpace).bits }

// IndexBits is the width of an offset from a pointer into the address space.
func (l *Layout) IndexBits(addrSpace int) int { return l.pointer(addrSpace).indexBits }

// NonIntegral reports whether the address space's pointers have no stable integer value.
func (l *Layout) NonIntegral(addrSpace int) bool { return slices.Contains(l.nonIntegral, addrSpace) }

// Bits is the number of bits in a value of type t, without trailing padding for a scalar or vector.
func (l *Layout) Bits(t *Type) int {
	switch t.Kind {
	case PointerKind:
		return l.PointerBits(t.AddrSpace)
	case VectorKind:
		return t.Len * l.Bits(t.Elem)
	case ArrayKind:
		return t.Len * l.AllocSize(t.Elem) * 8
	case StructKind:
		return l.structLayout(t).size * 8
	}
	return t.Bits
}

// StoreSize is the number of bytes that a store of t writes.
func (l *Layout) StoreSize(t *Type) int { return (l.Bits(t) + 7) / 8 }

// AllocSize is the distance in bytes between two elements of type t in an array.
func (l *Layout) AllocSize(t *Type) int { return alignUp(l.StoreSize(t), l.Align(t)) }

// Offset is the byte offset of member i of a struct, array or vector.
func (l *Layout) Offset(t *Type, i int) int {
	if t.Kind != StructKind {
		return i * l.AllocSize(t.Elem)
	}
	return l.structLayout(t).offsets[i]
}

// Align is the alignment that the ABI requires of t.
func (l *Layout) Align(t *Type) int { return l.alignments(t).abi }

// PreferredAlign is the alignment given to a variable of type t that asks for none.
func (l *Layout) PreferredAlign(t *Type) int { return l.alignments(t).preferred }

func (l *Layout) structLayout(t *Type) *structLayout {
	if known, ok := l.structs.Load(t); ok {
		return known.(*structLayout)
	}
	s := &structLayout{align: 1}
	for _, field := range t.Fields {
		if align := l.Align(field); !t.Packed {
			s.size, s.align = alignUp(s.size, align), max(s.align, align)
		}
		s.offsets, s.size = append(s.offsets, s.size), s.size+l.AllocSize(field)
	}
	s.offsets, s.size = append(s.offsets, s.size), alignUp(s.size, s.align)
	if !t.Opaque {
		l.structs.Store(t, s)
	}
	return s
}

func (l *Layout) alignments(t *Type) alignments {
	listed := l.floats
	switch t.Kind {
	case IntKind:
		return l.intAlignments(t.Bits)
	case PointerKind:
		return l.pointer(t.AddrSpace).alignments
	case ArrayKind:
		return l.alignments(t.Elem)
	case StructKind:
		if t.Packed {
			return alignments{1, l.aggregate.preferred}
		}
		a := l.structLayout(t).align
		return alignments{max(a, l.aggregate.abi), max(a, l.aggregate.preferred)}
	case VectorKind:
		listed = l.vector
	}
	if a, ok := listed[l.Bits(t)]; ok {
		return a
	}
	natural := 1 << bits.Len(uint(max(l.StoreSize(t), 1)-1))
	return alignments{natural, natural}
}

// intAlignments uses the narrowest listed width that holds the integer, or else the widest.
func (l *Layout) intAlignments(width int) alignments {
	if a, ok := l.ints[width]; ok {
		return a
	}
	above, widest := 0, 0
	for w := range l.ints {
		widest = max(widest, w)
		if w > width && (above == 0 || w < above) {
			above = w
		}
	}
	if above == 0 {
		above = widest
	}
	return l.ints[above]
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }
