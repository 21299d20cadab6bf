package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
)

// A weight counts a function's instructions, where an access counts once for each 32 bits.
type weight struct {
	all, accesses int
	// scattered counts the accesses that are likely to miss the cache.
	scattered int
	// dense says that some block consists mostly of loads that it waits for.
	dense bool

	bases   ir.Bases
	seen    []*ir.Instr
	awaited *ir.Table[bool]
}

// WeighAccesses is the pass amdgpu-perf-hint. It marks the functions whose time goes into memory, which the scheduler
// then lets trade waves for early loads. A call counts as one instruction.
func WeighAccesses(f *fn.Func) {
	const scatteredFactor = 1000
	w := weight{bases: ir.Bases{Layout: f.Module.Layout}}
	for i, b := range f.IR.Blocks {
		f.IR.LookAhead(i)
		w.add(f, b)
	}
	// Whole percentages are compared.
	isMost := func(n int) bool { return n*100/max(w.all, 1) > 50 }
	if !f.IR.Attrs.Has("amdgpu-memory-bound") {
		f.FI.MemoryBound = w.dense || isMost(w.accesses)
	}
	if !f.IR.Attrs.Has("amdgpu-wave-limiter") {
		f.FI.WaveLimiter = f.FI.Entry && isMost(w.accesses+scatteredFactor*w.scattered)
	}
}

func (w *weight) add(f *fn.Func, b *ir.Block) {
	const cacheLine = 64
	layout := f.Module.Layout
	var lastBase ir.Value
	var lastOffset int64
	loads := false
	for _, in := range b.Instrs {
		if in.Op != ir.OpLoad && in.Op != ir.OpStore && in.Op != ir.OpAtomicRMW && in.Op != ir.OpCmpXchg {
			if in.Op != ir.OpGetElementPtr || !w.isFreeOffset(f, in) {
				w.all++
			}
			continue
		}
		loads = loads || isGlobalLoad(in)
		pointer, t := in.Access()
		words := wordsOf(layout, t)
		w.all += words
		w.accesses += words
		w.seen = w.seen[:0]
		if isInGlobalMemory(pointer) && isLoaded(pointer, &w.seen) {
			w.scattered += words
		}
		if pointer.Type().AddrSpace == addrspace.Local {
			continue
		}
		base, offset := w.bases.Of(pointer)
		if base == lastBase && max(offset-lastOffset, lastOffset-offset) > cacheLine {
			w.scattered += words
		}
		lastBase, lastOffset = base, offset
	}
	w.dense = w.dense || loads && w.awaitedWords(layout, b)*100/len(b.Instrs) > 50
}

// wordsOf is zero for pointers and aggregates, to which llc gives no size here.
func wordsOf(layout *ir.Layout, t *ir.Type) int {
	if !t.Scalar().IsInt() && !t.Scalar().IsFloat() {
		return 0
	}
	return (layout.Bits(t) + 31) / 32
}

// awaitedWords counts what a block loads from global memory and then uses itself.
func (w *weight) awaitedWords(layout *ir.Layout, b *ir.Block) (words int) {
	if w.awaited == nil {
		w.awaited = ir.NewTable[bool](b.Func)
	}
	for _, in := range b.Instrs {
		for _, arg := range in.Args {
			if load, _ := arg.(*ir.Instr); isGlobalLoad(load) && load.Block == b && !w.awaited.Of(load) {
				w.awaited.Put(load, true)
				words += wordsOf(layout, load.Ty)
			}
		}
	}
	return words
}

func isInGlobalMemory(pointer ir.Value) bool {
	space := pointer.Type().AddrSpace
	return space == addrspace.Global || space == addrspace.Flat
}

func isGlobalLoad(in *ir.Instr) bool {
	return in != nil && in.Op == ir.OpLoad && isInGlobalMemory(in.Args[0])
}

// isLoaded reports whether v is computed from something in global memory.
func isLoaded(v ir.Value, seen *[]*ir.Instr) bool {
	const farthest = 64 // keeps the time linear
	in, _ := v.(*ir.Instr)
	if in == nil || len(*seen) > farthest || slices.Contains(*seen, in) {
		return false
	}
	*seen = append(*seen, in)
	var inputs []ir.Value
	switch {
	case in.Op == ir.OpSelect:
		inputs = in.Args[1:]
	case in.Op == ir.OpExtractElement:
		inputs = in.Args[:1]
	case in.Op == ir.OpGetElementPtr, in.Op == ir.OpExtractValue, in.Op == ir.OpFreeze, in.Op.IsBinary(),
		in.Op.IsCast():
		inputs = in.Args
	}
	return isGlobalLoad(in) || slices.ContainsFunc(inputs, func(v ir.Value) bool { return isLoaded(v, seen) })
}

// isFreeOffset reports whether an address needs no instruction. Like llc, it overlooks a variable index.
func (w *weight) isFreeOffset(f *fn.Func, in *ir.Instr) bool {
	if !in.Ty.IsPointer() {
		return false
	}
	_, offset := w.bases.Of(in)
	return fn.FoldsOffset(f.M, 4, in.Ty.AddrSpace, offset)
}
