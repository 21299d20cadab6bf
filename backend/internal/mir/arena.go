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
	// kept holds a *T under a nil *T.
	kept map[any]any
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
	value, ok := f.kept[(*T)(nil)].(*T)
	if !ok {
		if f.kept == nil {
			f.kept = map[any]any{}
		}
		value = new(T)
		f.kept[(*T)(nil)] = value
	}
	return value
}
