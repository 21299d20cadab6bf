// Package waitcnt is the pass si-insert-waitcnts. It inserts the waits without which an instruction would see a
// register before a load has written it, or overwrite one that an export has not read.
//
// The hardware counts outstanding operations, and a wait stalls until a counter has fallen to a number. A board numbers
// the operations as they start (events.go) and remembers for each register the last that concerns it; an instruction
// then waits for as little as it can (demands.go). Boards flow along the edges until nothing new reaches any block.
// The counters are those of AMD's ISA manuals, "Data Dependency Resolution"; the rest was observed with llc 21.1.8.
package waitcnt

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type inserter struct {
	*fn.Func
	*board
	split bool // each kind of operation has a counter of its own
	// limits is the highest value of each counter; scalar is the one that scalar loads count on.
	limits wait
	scalar counter
	// scalarReads are the addresses that scalar loads have read, and that a store must not overtake.
	scalarReads []ir.Value
	// flushes says for the blocks before loops whether they wait for all loads.
	flushes map[*mir.Block]bool
	cycles  *flow.Cycles
	blocks  []*mir.Block
	// storing has the ends of the program that stores may outlast.
	storing map[*mir.Instr]bool
}

// Insert adds the waits that the code needs, and drops or tightens the soft ones that the memory model has left.
func Insert(f *fn.Func) {
	old := f.M.DecodeWait(-1)
	in := &inserter{
		Func: f, board: &board{}, split: f.M.Has(subtarget.ExtendedWaitCounts), scalar: shared,
		limits:  wait{loads: old[0], exports: old[1], shared: old[2], stores: 63, samples: 63, rays: 7, scalars: 31},
		flushes: map[*mir.Block]bool{}, storing: map[*mir.Instr]bool{},
	}
	if in.split {
		in.scalar = scalars
	}
	if entry := f.Blocks[0]; !f.FI.Entry {
		// The caller's loads must arrive; its stores may stay outstanding.
		first, w := entry.First(), in.everything()
		for first != nil && first.Is(target.Meta) {
			first = first.Next()
		}
		in.emit(entry, first, &w)
		in.assumeStores()
	}
	in.flow()
	in.writeBackScalarStores()
	in.releaseRegisters()
}

func (in *inserter) flow() {
	incoming, stale := make([]*board, in.BlockLimit()), make([]bool, in.BlockLimit())
	incoming[in.Blocks[0].Number], stale[in.Blocks[0].Number] = in.board, true
	order := in.ReversePostOrder()
	for slices.Contains(stale, true) {
		in.StopIfCancelled()
		for _, b := range order {
			if !stale[b.Number] {
				continue
			}
			stale[b.Number] = false
			in.board = incoming[b.Number].clone()
			in.walk(b)
			for _, s := range b.Succs {
				if incoming[s.Number] == nil {
					incoming[s.Number], stale[s.Number] = in.clone(), true
				} else if incoming[s.Number].merge(in.board) {
					stale[s.Number] = true
				}
			}
		}
	}
}

// everything waits for all but stores.
func (in *inserter) everything() wait {
	if in.split {
		return wait{stores: none}
	}
	return wait{stores: none, samples: none, rays: none, scalars: none}
}

// everythingAndStores waits for stores too, where they have a counter.
func (in *inserter) everythingAndStores() wait {
	w := in.everything()
	if in.M.Has(subtarget.Vscnt) {
		w[stores] = 0
	}
	return w
}

// assumeStores notes that other code may have left any number of stores outstanding.
func (in *inserter) assumeStores() {
	t := &in.tallies[stores]
	t.started += int32(in.limits[stores])
	t.pending |= vectorAccess | scratchWrite
}

func (in *inserter) walk(b *mir.Block) {
	var existing []*mir.Instr
	vccz := in.newVCCZ()
	terminator := b.FirstTerminator()
	for mi := b.First(); mi != nil; mi = mi.Next() {
		if _, _, isWait := in.decode(mi); isWait {
			existing = append(existing, mi)
			continue
		}
		if mi.Is(target.Meta) || mi.Op == op.BUNDLE || fn.IsSecondHalf(mi) {
			continue
		}
		w := noWait
		for _, part := range fn.Issued(mi) {
			in.demand(part, &w)
		}
		if mi == terminator {
			in.flushBeforeLoop(b, &w)
		}
		in.simplify(&w)
		if in.FI.Switches.ForceZeroWaits && !mi.Is(target.Terminator) {
			w = in.everything()
		}
		in.settle(b, mi, existing, w)
		existing = nil
		vccz.step(mi)
		in.start(mi)
		in.waitBehind(mi)
	}
	w := noWait
	if terminator == nil {
		in.flushBeforeLoop(b, &w)
	}
	in.settle(b, nil, existing, w)
}

// waitBehind waits at once for an access that the subtarget wants finished before anything else starts.
func (in *inserter) waitBehind(mi *mir.Instr) {
	w := noWait
	switch {
	case in.AlwaysUsesGDS(mi):
		w[shared] = 0
	case !in.M.Has(subtarget.PreciseMemory) || !mi.Is(target.MayLoad|target.MayStore):
		return
	case mi.Is(target.MayStore) && mi.NumDefs() == 0:
		w = in.everythingAndStores()
	default:
		w = in.everything()
	}
	in.simplify(&w)
	next := mi.Next()
	in.settle(mi.Block(), next, nil, w)
	if in.AlwaysUsesGDS(mi) && next != nil && next.Op == isa.S_ENDPGM {
		in.InsertBefore(next, isa.S_NOP, mir.Imm(0))
	}
}

// settle makes the waits before an instruction, or at the end of a block, wait for w too.
func (in *inserter) settle(b *mir.Block, before *mir.Instr, existing []*mir.Instr, w wait) {
	for _, mi := range existing {
		stated, soft, _ := in.decode(mi)
		if soft && in.Optimizes() {
			in.simplify(&stated)
		}
		w.tighten(stated)
	}
	if w == noWait && existing == nil {
		return
	}
	in.apply(&w)
	in.reuse(existing, &w)
	// An interpolation has a field for the wait that it needs most.
	if before != nil && in.I(before).HasOperand(isa.WaitExp) && w[exports] != none {
		field := in.Arg(before, isa.WaitExp)
		field.Imm = min(field.Imm, int64(w[exports]))
		w[exports] = none
	}
	in.emit(b, before, &w)
}
