package ir

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Layout is a data layout: the sizes and alignments of types. Alignments are in bytes.
type Layout struct {
	layoutRules
	// structs remembers each struct's structLayout: named ones can nest so that walking them takes exponential time.
	structs sync.Map
}

// layoutRules are what the text of a layout says. They do not change once it is read.
type layoutRules struct {
	Text             string
	BigEndian        bool
	AllocaAddrSpace  int
	GlobalAddrSpace  int
	ProgramAddrSpace int
	StackAlign       int

	// pointers is by address space, and the others are by width.
	pointers             listing[pointerLayout]
	ints, floats, vector listing[alignments]
	aggregate            alignments
	nonIntegral          []int
}

// A listing is a handful of rules in the order of their keys.
type listing[T any] []listed[T]

type listed[T any] struct {
	key  int
	rule T
}

// from gives the place of the first rule with the key or a greater one, and whether that has the key.
func (l listing[T]) from(key int) (i int, exact bool) {
	for i < len(l) && l[i].key < key {
		i++
	}
	return i, i < len(l) && l[i].key == key
}

func (l *listing[T]) set(key int, rule T) {
	if i, exact := l.from(key); exact {
		(*l)[i].rule = rule
	} else {
		*l = slices.Insert(*l, i, listed[T]{key, rule})
	}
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

// defaultLayout is what LLVM takes where a layout is silent.
const defaultLayout = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:8:64"

// ParseLayout reads a data layout string; the empty string gives LLVM's defaults.
func ParseLayout(text string) (*Layout, error) {
	l, specs := &Layout{layoutRules: layoutRules{Text: text}}, defaultLayout
	if text != "" {
		specs += "-" + text
	}
	for spec := range strings.SplitSeq(specs, "-") {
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
		v, err := strconv.ParseUint(cmp.Or(field, "0"), 10, 24)
		if err != nil {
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
		l.pointers.set(n[0], p)
	case 'i', 'f', 'v', 'a':
		if len(n) < 2 {
			return false
		}
		switch a := readAlignments(n[1:]); letter {
		case 'i':
			l.ints.set(n[0], a)
		case 'f':
			l.floats.set(n[0], a)
		case 'v':
			l.vector.set(n[0], a)
		default:
			l.aggregate = a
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

func (l *Layout) pointer(addrSpace int) *pointerLayout {
	if i, exact := l.pointers.from(addrSpace); exact {
		return &l.pointers[i].rule
	}
	return &l.pointers[0].rule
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
	if i, exact := listed.from(l.Bits(t)); exact {
		return listed[i].rule
	}
	natural := 1 << bits.Len(uint(max(l.StoreSize(t), 1)-1))
	return alignments{natural, natural}
}

// intAlignments uses the narrowest listed width that holds the integer, or else the widest.
func (l *Layout) intAlignments(width int) alignments {
	i, _ := l.ints.from(width)
	return l.ints[min(i, len(l.ints)-1)].rule
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }
