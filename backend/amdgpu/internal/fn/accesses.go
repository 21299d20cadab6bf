package fn

import (
	"math"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Accesses is a list of memory instructions, each of which is compared with many others.
//
// Long runs of accesses mostly go through a few pointers at different offsets. So the list sorts those that turn out to
// be apart into families, once by the operands of their addresses and once by their pointers in the IR. Within a family
// the offsets decide, and what is in another object than one member is so for all.
type Accesses struct {
	f       *Func
	list    []access
	extents []extent
	// The founders of the families, by their places in the list.
	byOperands, byPointer []int
}

// An extent is where an access lies in its two families.
type extent struct {
	byOperands, byPointer span
	// stranger is, for a founder by pointer, the last access found to be in another object.
	stranger int
	// sorted says that the families have been looked for, and hasPointer that there is one by pointer.
	sorted, hasPointer bool
}

// A span is a run of bytes in the family with a founder.
type span struct {
	founder    int
	start, end int64
}

func (s *span) misses(other *span) bool {
	return s.founder == other.founder && (s.end <= other.start || other.end <= s.start)
}

// Reset empties the list.
func (l *Accesses) Reset(f *Func) {
	l.f = f
	l.list, l.extents = l.list[:0], l.extents[:0]
	l.byOperands, l.byPointer = l.byOperands[:0], l.byPointer[:0]
}

// Add appends an instruction.
func (l *Accesses) Add(mi *mir.Instr) {
	alone := span{founder: len(l.list)}
	l.list = append(l.list, access{Instr: mi})
	l.extents = append(l.extents, extent{byOperands: alone, byPointer: alone, stranger: -1})
}

// Conflict is MayAlias for two different places in the list.
func (l *Accesses) Conflict(i, j int) bool { return !l.areApart(i, j) && l.compare(i, j) }

// Suspects takes a bit for each of some places from first on, and clears those known not to conflict with i.
func (l *Accesses) Suspects(i, first int, some uint64) uint64 {
	if !l.extents[i].sorted {
		return some
	}
	for rest := some; rest != 0; rest &= rest - 1 {
		if l.areApart(i, first+bits.TrailingZeros64(rest)) {
			some &^= rest & -rest
		}
	}
	return some
}

func (l *Accesses) areApart(i, j int) bool {
	x, y := &l.extents[i], &l.extents[j]
	return x.byPointer.misses(&y.byPointer) || x.byOperands.misses(&y.byOperands) ||
		l.extents[y.byPointer.founder].stranger == i
}

func (l *Accesses) compare(i, j int) bool {
	const few = 8
	a, b := &l.list[i], &l.list[j]
	if l.f.conflict(a, b) {
		return true
	}
	if len(l.list) > few {
		l.sort(i)
		l.sort(j)
		if l.extents[i].hasPointer && l.extents[j].hasPointer && l.f.Aliases().Strangers(&a.places[0], &b.places[0]) {
			l.extents[l.extents[j].byPointer.founder].stranger = i
		}
	}
	return false
}

// spanByPointer gives the bytes that an access stays within, if its memory operands are related and the alias analysis
// alone says what they overlap.
func (f *Func) spanByPointer(a *access) (s span, ok bool) {
	aliases, places := f.Aliases(), f.placesOf(a)
	s.start, s.end = math.MaxInt64, math.MinInt64
	for i, m := range a.Mem {
		p := &places[i]
		if m.Value == nil || m.Area == mir.AreaFrame || p.Bytes == 0 || !aliases.Related(&places[0], p) {
			return s, false
		}
		s.start, s.end = min(s.start, aliases.Start(p)), max(s.end, aliases.Start(p)+p.Bytes)
	}
	return s, len(places) > 0
}

// sort puts an access into its families.
func (l *Accesses) sort(i int) {
	a, e := &l.list[i], &l.extents[i]
	if e.sorted {
		return
	}
	e.sorted = true
	if a.plain && a.unit != isa.MIMG && l.f.hasSimpleAddress(a) {
		founder := joinFamily(&l.byOperands, i, func(other int) bool {
			return l.list[other].unit == a.unit && l.list[other].address.SameBase(&a.address)
		})
		e.byOperands = span{founder, a.address.Offset, a.address.Offset + memoryBytes(a.Mem[0])}
	}
	if s, ok := l.f.spanByPointer(a); ok {
		s.founder = joinFamily(&l.byPointer, i, func(other int) bool {
			return l.f.Aliases().Related(&l.list[other].places[0], &a.places[0])
		})
		e.byPointer, e.hasPointer = s, true
	}
}

// joinFamily gives one of the latest founders that passes a test, or else makes the newcomer one.
func joinFamily(founders *[]int, newcomer int, related func(int) bool) int {
	const mostTried = 16
	latest := (*founders)[max(len(*founders)-mostTried, 0):]
	if i := slices.IndexFunc(latest, related); i >= 0 {
		return latest[i]
	}
	*founders = append(*founders, newcomer)
	return newcomer
}
