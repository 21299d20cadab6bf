package mir

import "github.com/litrun/litrun/backend/internal/slab"

// An arena is the memory of one function at a time. A compilation hands it from each function to the next, since most
// functions are so small that allocating for them would cost more than compiling them.
type arena struct {
	instrs   slab.Slab[Instr]
	operands slab.Slab[Operand]
	regs     slab.Slab[vreg]
	vregs    []*vreg
	// requests are for the calls of a Folder; the first few, as many as folding says, are in use.
	requests []*request
	folding  int
	// kept holds pointers of different types.
	kept []any
}

// Succeed gives f, which has no body yet, the memory of a function that nothing refers to any more.
func (f *Function) Succeed(finished *Function) {
	f.arena, finished.arena = finished.arena, arena{}
	f.instrs.Reset()
	f.operands.Reset()
	f.regs.Reset()
	f.vregs, f.folding = f.vregs[:0], 0
}

// Kept gives the arena's one T, in which a pass keeps its tables and lists to fill them again. It is as the last run
// left it, which may have been on a function of another compilation, and may have ended in a refusal.
func Kept[T any](f *Function) *T {
	for _, kept := range f.kept {
		if value, ok := kept.(*T); ok {
			return value
		}
	}
	value := new(T)
	f.kept = append(f.kept, value)
	return value
}

// scratch is the memory of the lists that Scratch has given for a function.
type scratch[T any] struct {
	slab.Slab[T]
	owner *Function
	taken int
}

// Scratch gives n zero values that last as long as f does. Those of a small function take no allocation.
func Scratch[T any](f *Function, n int) []T {
	const most = 8 << 10
	s := Kept[scratch[T]](f)
	if s.owner != f {
		s.Reset()
		s.owner, s.taken = f, 0
	}
	if s.taken+n > most {
		return make([]T, n)
	}
	s.taken += n
	return s.Take(n)
}
