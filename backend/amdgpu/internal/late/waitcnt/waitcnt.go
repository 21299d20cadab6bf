// Package waitcnt is the pass si-insert-waitcnts. It inserts the waits without which an instruction would see a
// register before a load has written it, or overwrite one that an export has not read.
//
// The hardware counts outstanding operations, and a wait stalls until a counter has fallen to a number. A board numbers
// the operations as they start (events.go) and remembers for each register the last that concerns it; an instruction
// then waits for as little as it can (demands.go). Boards flow along the edges until nothing new reaches any block.
// The counters are those of AMD's ISA manuals, "Data Dependency Resolution"; the rest was observed with llc 21.1.8.
package waitcnt

import (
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
	board
	// entries gives, for each register slot, one more than its place in a board, or zero; entered counts those.
	entries [isa.NumSlots]uint16
	entered uint16
	split   bool // each kind of operation has a counter of its own
	// limits is the highest value of each counter; scalar is the one that scalar loads count on.
	limits wait
	scalar counter
	// scalarReads are the addresses that scalar loads have read, and that a store must not overtake.
	scalarReads []ir.Value
	// flushes says for the blocks before loops whether they wait for all loads.
	flushes []flushing
	cycles  *flow.Cycles
	blocks  []*mir.Block
	// storing has the ends of the program that stores may outlast.
	storing []*mir.Instr
}

// Insert adds the waits that the code needs, and drops or tightens the soft ones that the memory model has left.
func Insert(f *fn.Func) {
	old := f.M.DecodeWait(-1)
	in := mir.Kept[inserter](f.Function)
	*in = inserter{
		Func: f, board: board{slots: in.slots[:0]}, split: f.M.Has(subtarget.ExtendedWaitCounts), scalar: shared,
		scalarReads: in.scalarReads[:0], storing: in.storing[:0],
	}
	in.limits = wait{
		loads: int32(old[0]), exports: int32(old[1]), shared: int32(old[2]),
		stores: 63, samples: 63, rays: 7, scalars: 31,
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

// An entrance is what reaches a block.
type entrance struct {
	board
	reached, stale bool
}

func (in *inserter) flow() {
	if entry := in.Blocks[0]; len(entry.Succs) == 0 {
		in.walk(entry)
		return
	}
	entrances := mir.Scratch[entrance](in.Function, in.BlockLimit())
	in.flushes = mir.Scratch[flushing](in.Function, in.BlockLimit())
	in.enter(&entrances[in.Blocks[0].Number])
	order := in.ReversePostOrder()
	for again := true; again; {
		again = false
		in.StopIfCancelled()
		for _, b := range order {
			e := &entrances[b.Number]
			if !e.stale {
				continue
			}
			e.stale, again = false, true
			in.copyFrom(&e.board)
			in.walk(b)
			for _, s := range b.Succs {
				in.enter(&entrances[s.Number])
			}
		}
	}
}

// enter hands the present board to a block.
func (in *inserter) enter(e *entrance) {
	if !e.reached {
		e.slots = mir.Scratch[slotState](in.Function, len(in.slots))
		e.copyFrom(&in.board)
		e.reached, e.stale = true, true
	} else if e.merge(&in.board) {
		e.stale = true
	}
}

// stateOf gives the present board's entry for a register slot, or nil if it has nothing to wait for.
func (in *inserter) stateOf(slot int) *slotState {
	if i := uint(in.entries[slot]) - 1; i < uint(len(in.slots)) {
		return &in.slots[i]
	}
	return nil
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
	t.started += in.limits[stores]
	t.pending |= vectorAccess | scratchWrite
}

func (in *inserter) walk(b *mir.Block) {
	existing := make([]*mir.Instr, 0, 4)
	vccz := vccz{inserter: in}
	terminator := b.FirstTerminator()
	mayTestVCCZ := terminator != nil && len(b.Succs) > 0 && in.M.Gen < subtarget.GFX10
	for mi := b.First(); mi != nil; mi = mi.Next() {
		info := in.I(mi)
		if in.isRewritable(mi, info) {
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
		if in.FI.Switches.ForceZeroWaits && !mi.Is(target.Terminator) {
			in.settle(b, mi, existing, in.everything())
		} else if len(existing) > 0 || !w.isNone() {
			in.simplify(&w)
			in.settle(b, mi, existing, w)
		}
		existing = existing[:0]
		if mayTestVCCZ {
			vccz.step(mi)
		}
		if !isArithmetic(info) {
			in.start(mi)
			in.waitBehind(mi)
		}
	}
	w := noWait
	if terminator == nil {
		in.flushBeforeLoop(b, &w)
	}
	in.settle(b, nil, existing, w)
}

// isArithmetic reports whether an instruction is one of the many that start nothing.
func isArithmetic(info *isa.Info) bool {
	e := info.Encoding
	return e >= isa.VOP1 && e <= isa.DPP || e == isa.SOP2 || e == isa.SOPC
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
	if w.isNone() && len(existing) == 0 {
		return
	}
	in.apply(&w)
	in.reuse(existing, &w)
	// An interpolation has a field for the wait that it needs most.
	if before != nil && in.I(before).HasOperand(isa.WaitExp) && w[exports] != none {
		field := in.Arg(before, isa.WaitExp)
		field.SetImm(min(field.Imm(), int64(w[exports])))
		w[exports] = none
	}
	in.emit(b, before, &w)
}
