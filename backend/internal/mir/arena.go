package mir

import (
	"reflect"

	"github.com/litrun/litrun/backend/internal/slab"
)

// A space holds instructions and their operands.
type space struct {
	instrs   slab.Slab[Instr]
	operands slab.Slab[Operand]
}

// An arena is the memory of one function's instructions and registers.
type arena struct {
	space
	vregs  []vreg
	census census
	// room is the size of the largest function that it has held.
	room int
	// named has a bit for each register that has mentions, and for some that have lost theirs.
	named []uint64
}

// A Workshop is the memory that the functions of a compilation use again, since most of them are so small that
// allocating would cost more than compiling. It serves one pass on one function at a time. Its zero value is ready.
type Workshop struct {
	spare     []arena
	spareRoom int
	// requests are for the calls of a Folder; the first few, as many as folding says, are in use.
	requests []*Request
	folding  int
	// kept holds pointers of different types.
	kept [127][]any
	// passes counts the calls of StartPass.
	passes int
}

// Admit makes f, which has no body yet, one of the workshop's functions.
func (w *Workshop) Admit(f *Function) {
	f.workshop = w
	last := len(w.spare) - 1
	if last < 0 {
		// From 32 KB an allocation has no header, so that no operand lies across two cache lines.
		f.space = space{instrs: slab.Of[Instr](256), operands: slab.Of[Operand](512)}
		return
	}
	f.arena, w.spare[last] = w.spare[last], arena{}
	w.spare = w.spare[:last]
	w.spareRoom -= f.room
	f.instrs.Reset()
	f.operands.Reset()
	f.vregs = f.vregs[:0]
	f.census.instrs = 0
	f.census.forgetOpcodes()
}

// Release takes back the memory of a function that will not be looked at again.
func (w *Workshop) Release(f *Function) {
	const mostKept = 200_000
	f.room = max(f.room, f.Size())
	if w.spareRoom+f.room <= mostKept {
		w.spare = append(w.spare, f.arena)
		w.spareRoom += f.room
	}
	f.arena, f.atlas = arena{}, atlas{}
}

// StartPass takes back what Scratch has given.
func (w *Workshop) StartPass() {
	w.passes++
	w.folding = 0
}

// shop gives f a workshop of its own if it was admitted to none.
func (f *Function) shop() *Workshop {
	if f.workshop == nil {
		f.workshop = &Workshop{}
	}
	return f.workshop
}

// Kept gives the workshop's one T, in which a pass keeps its tables and lists to fill them again. It is as the last run
// left it, which may have been on a function of another compilation, and may have ended in a refusal.
func Kept[T any](f *Function) *T {
	w := f.shop()
	// A type's address is the cheapest hash of it.
	bucket := &w.kept[reflect.ValueOf(reflect.TypeFor[T]()).Pointer()/32%uintptr(len(w.kept))]
	for _, kept := range *bucket {
		if value, ok := kept.(*T); ok {
			return value
		}
	}
	value := new(T)
	*bucket = append(*bucket, value)
	return value
}

// scratch is the memory of the lists that Scratch has given to a pass.
type scratch[T any] struct {
	slab.Slab[T]
	pass, taken int
}

// Scratch gives n zero values that last until the running pass ends. Mostly they take no allocation.
func Scratch[T any](f *Function, n int) []T {
	// A pass that asks again and again gets memory that the collector can take back.
	const most = 64 << 10
	s := Kept[scratch[T]](f)
	if s.pass != f.workshop.passes {
		s.Reset()
		s.pass, s.taken = f.workshop.passes, 0
	}
	if s.taken+n > most {
		return make([]T, n)
	}
	s.taken += n
	return s.Take(n)
}
