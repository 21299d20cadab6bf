package fn

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/slab"
)

// Accesses is a list of memory instructions, each of which is compared with many others.
//
// Long runs of accesses mostly go through a few pointers at different offsets. So the list sorts those that turn out to
// be apart into families, once by the operands of their addresses and once by their pointers in the IR. Within a family
// the offsets decide, and what is in another object than one member is so for all. The members among 64 neighbours in
// the list are ruled out together.
type Accesses struct {
	// Work measures what the answers since Reset have cost, in looks at a span.
	Work int

	f       *Func
	list    []access
	extents []extent
	// founders has the first member of each family, by its place in the list.
	founders [numViews][]int
	// bunches has those of each 64 places.
	bunches [][]bunch
}

// A view is a way to sort accesses into families.
type view int

const (
	byOperands view = iota
	byPointer
	numViews
)

// An extent is where an access lies in its families.
type extent struct {
	spans [numViews]span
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

// A bunch has a bit for each of some members of a family, and a span that holds them all.
type bunch struct {
	span
	view    view
	members uint64
}

// Reset empties the list.
func (l *Accesses) Reset(f *Func) {
	l.f, l.Work = f, 0
	l.list, l.extents, l.bunches = l.list[:0], l.extents[:0], l.bunches[:0]
	for v := range numViews {
		l.founders[v] = l.founders[v][:0]
	}
}

// Add appends an instruction.
func (l *Accesses) Add(mi *mir.Instr) {
	if len(l.list)%64 == 0 {
		l.bunches = append(l.bunches, nil)
	}
	alone := span{founder: len(l.list)}
	l.list = slab.Append(l.list, access{Instr: mi})
	l.extents = slab.Append(l.extents, extent{spans: [...]span{alone, alone}, stranger: -1})
}

// Conflict is MayAlias for two different places in the list.
func (l *Accesses) Conflict(i, j int) bool {
	l.Work++
	spans := &l.extents[j].spans
	return !l.misses(i, byPointer, &spans[byPointer]) && !l.misses(i, byOperands, &spans[byOperands]) && l.compare(i, j)
}

// Doubtful takes from open, which has bits for the 64 places from 64*word on, those known not to conflict with i.
func (l *Accesses) Doubtful(i, word int, open uint64) uint64 {
	bunches := l.bunches[word]
	l.Work += len(bunches)
	for k := 0; k < len(bunches) && open != 0; k++ {
		if b := &bunches[k]; l.misses(i, b.view, &b.span) {
			open &^= b.members
		}
	}
	return open
}

// misses reports whether access i is known to touch nothing in a span.
func (l *Accesses) misses(i int, v view, s *span) bool {
	if own := &l.extents[i].spans[v]; own.founder == s.founder {
		return own.end <= s.start || s.end <= own.start
	}
	return v == byPointer && l.extents[s.founder].stranger == i
}

func (l *Accesses) compare(i, j int) bool {
	const few, cost = 8, 16
	l.Work += cost
	a, b := &l.list[i], &l.list[j]
	if l.f.conflict(a, b) {
		return true
	}
	if len(l.list) > few {
		l.sort(i)
		l.sort(j)
		x, y := &l.extents[i], &l.extents[j]
		if x.hasPointer && y.hasPointer && l.f.Aliases().Strangers(&a.places[0], &b.places[0]) {
			l.extents[y.spans[byPointer].founder].stranger = i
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
		s := span{start: a.address.Offset, end: a.address.Offset + memoryBytes(a.Mem[0])}
		l.join(i, byOperands, s, func(other *access) bool {
			return other.unit == a.unit && other.address.SameBase(&a.address)
		})
	}
	if s, ok := l.f.spanByPointer(a); ok {
		e.hasPointer = true
		l.join(i, byPointer, s, func(other *access) bool {
			return l.f.Aliases().Related(&other.places[0], &a.places[0])
		})
	}
}

// join puts access i into one of the latest families whose founder passes a test, or else into a new one.
func (l *Accesses) join(i int, v view, s span, related func(*access) bool) {
	const mostTried = 16
	latest := l.founders[v][max(len(l.founders[v])-mostTried, 0):]
	at := slices.IndexFunc(latest, func(founder int) bool { return related(&l.list[founder]) })
	if at < 0 {
		// Many a family has no second member, so a founder is in no bunch.
		s.founder, l.founders[v] = i, append(l.founders[v], i)
		l.extents[i].spans[v] = s
		return
	}
	s.founder = latest[at]
	l.extents[i].spans[v] = s
	bunches := &l.bunches[i/64]
	for k := range *bunches {
		if b := &(*bunches)[k]; b.view == v && b.founder == s.founder {
			b.start, b.end = min(b.start, s.start), max(b.end, s.end)
			b.members |= 1 << (i % 64)
			return
		}
	}
	place := len(*bunches)
	if v == byPointer { // those families are the larger, so they are tried first
		place = 0
	}
	*bunches = slices.Insert(*bunches, place, bunch{span: s, view: v, members: 1 << (i % 64)})
}
