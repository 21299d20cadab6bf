package waitcnt

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// need tightens w so that an operation of a counter has finished.
func (in *inserter) need(w *wait, c counter, number int32) {
	if number > in.tallies[c].done {
		in.await(w, c, number)
	}
}

// await is need for an operation that is outstanding.
func (in *inserter) await(w *wait, c counter, number int32) {
	t := &in.tallies[c]
	flat := in.tallies[loads].flat > in.tallies[loads].done || in.tallies[shared].flat > in.tallies[shared].done
	if t.outOfOrder() || flat && c <= shared && in.M.Gen < subtarget.GFX10 {
		w[c] = 0
	} else {
		w[c] = min(w[c], t.started-number, in.limits[c]-1)
	}
}

// demand tightens w to what an instruction needs.
func (in *inserter) demand(mi *mir.Instr, w *wait) {
	const geometryDone = 3
	info := in.I(mi)
	switch {
	case mi.Is(target.Call):
		// The callee waits for its arguments. Only its address, and the register for the way back, are needed now.
		in.demandOperands(mi, min(mi.NumExplicit(), info.At(isa.Src0)+1), w)
		return
	case mi.Op == isa.S_ENDPGM:
		t := &in.tallies[stores]
		if t.started > t.done && t.pending&scratchWrite == 0 {
			in.storing = append(in.storing, mi)
		}
		return
	case mi.Is(target.Return):
		*w = in.everything()
		return
	case startsBarrier(mi) && !in.M.Has(subtarget.BackOffBarrier) && !in.M.Has(subtarget.AutoWaitcntBeforeBarrier):
		*w = in.everythingAndStores()
	case info.Operation == isa.Invalidate && !info.HasOperand(isa.CPol) && mi.Op != isa.BUFFER_INVL2,
		info.Operation == isa.SendMessage && in.ImmArg(mi, isa.Imm)&15 == geometryDone && in.M.Gen < subtarget.GFX11:
		w[loads] = 0
	case in.tallies[exports].pending&^(storeData|directLoad) != 0 && mi.Writes(isa.EXEC):
		w[exports] = 0
	case in.AlwaysUsesGDS(mi) && in.tallies[shared].region > in.tallies[shared].done:
		w[shared] = min(in.tallies[shared].started-in.tallies[shared].region, in.limits[shared]-1)
	case testsVCCZ(mi) && in.scalarLoadSpoilsVCCZ():
		w[shared] = 0
	}
	in.demandMemory(mi, w)
	in.demandOperands(mi, mi.Len(), w)
}

func startsBarrier(mi *mir.Instr) bool {
	switch mi.Op {
	case isa.S_BARRIER, isa.S_BARRIER_SIGNAL_IMM, isa.S_BARRIER_SIGNAL_M0, isa.S_BARRIER_SIGNAL_ISFIRST_IMM:
		return true
	}
	return false
}

func mayReachLDS(m *mir.MemOperand) bool {
	return m.AddrSpace == addrspace.Flat || m.AddrSpace == addrspace.Local
}

// demandMemory orders a store behind the scalar loads of its address, and an access to LDS behind loads into it.
func (in *inserter) demandMemory(mi *mir.Instr, w *wait) {
	for _, m := range mi.Mem {
		if m.Is(mir.MemStore) && m.Value != nil && slices.Contains(in.scalarReads, m.Value) {
			w[in.scalar] = 0
		}
		if lds := in.stateOf(ldsSlot); lds != nil && mayReachLDS(m) && !in.I(mi).Varies(isa.ToLDS) {
			in.need(w, loads, lds.last[loads])
		}
	}
}

// demandOperands tightens w to what the first n operands of an instruction need.
func (in *inserter) demandOperands(mi *mir.Instr, n int, w *wait) {
	for i := 0; i < n && len(in.slots) > 0; i++ {
		o := mi.Operand(i)
		if !o.Reg().IsPhysical() {
			continue
		}
		first, slots := isa.Slots(o.Reg())
		for slot := first; slot < first+slots; slot++ {
			switch state := in.stateOf(slot); {
			case state == nil:
			case !isVectorSlot(slot):
				in.need(w, in.scalar, state.last[in.scalar])
			case !in.ignores(mi, o):
				in.demandVector(mi, o, state, w)
			}
		}
	}
}

// ignores reports whether an instruction does not touch a vector register that it names.
func (in *inserter) ignores(mi *mir.Instr, o *mir.Operand) bool {
	// A memory instruction's implicit inputs only keep the rest of a tuple alive. A load of half a register leaves the
	// other half alone, and does not read it.
	return mi.Is(target.MayLoad|target.MayStore) && o.IsUse() && (o.Is(mir.Implicit) || in.isOldHalf(mi, o))
}

func (in *inserter) isOldHalf(mi *mir.Instr, o *mir.Operand) bool {
	return in.I(mi).IsVMEM() && o == in.Arg(mi, isa.Old)
}

func (in *inserter) demandVector(mi *mir.Instr, o *mir.Operand, state *slotState, w *wait) {
	if o.IsUse() || !in.writesInOrder(mi, state.writers) {
		in.need(w, loads, state.last[loads])
		in.need(w, samples, state.last[samples])
		in.need(w, rays, state.last[rays])
		state.writers = 0
	}
	in.need(w, shared, state.last[shared])
	if o.IsDef() || in.tallies[exports].pending&directLoad != 0 {
		in.need(w, exports, state.last[exports])
	}
}

// writesInOrder reports whether mi is a load that cannot overtake those which are still to write a slot.
func (in *inserter) writesInOrder(mi *mir.Instr, writers uint8) bool {
	info := in.I(mi)
	return info.IsVMEM() && info.Encoding != isa.Flat && in.M.Has(subtarget.VMEMWriteVGPRInOrder) &&
		(writers == 0 || bits.OnesCount8(writers|in.writerKinds(info)) == 1)
}

// flushing is what has been decided for a block.
type flushing struct{ known, pays bool }

// flushBeforeLoop waits for all loads at the end of a block that leads into a loop, where that spares a wait in each
// round which would also wait for the loop's own accesses.
func (in *inserter) flushBeforeLoop(b *mir.Block, w *wait) {
	if len(b.Succs) != 1 || len(b.Succs[0].Preds) < 2 {
		return
	}
	f := &in.flushes[b.Number]
	if !f.known {
		loop := in.loopBehind(b)
		f.known, f.pays = true, loop != nil && in.paysToFlush(loop)
	}
	for _, c := range [...]counter{loads, samples, rays} {
		if f.pays && in.tallies[c].pending != 0 {
			w[c] = 0
		}
	}
}

// loopBehind gives the loop that is entered only from b, or nil.
func (in *inserter) loopBehind(b *mir.Block) *flow.Cycle {
	if in.cycles == nil {
		var graph *flow.Graph
		graph, in.blocks = in.Graph()
		in.cycles = graph.Cycles()
	}
	header := b.Succs[0]
	loop := in.cycles.Of(header.Number)
	if loop == nil || loop.Irreducible || loop.Header != header.Number || loop.Contains(b.Number) ||
		slices.ContainsFunc(header.Preds, func(pred *mir.Block) bool {
			return pred != b && !loop.Contains(pred.Number)
		}) {
		return nil
	}
	return loop
}

// paysToFlush reports whether a loop reads a value that is still being loaded, and none that it loads itself.
func (in *inserter) paysToFlush(loop *flow.Cycle) bool {
	var read, loaded live.Set
	var hasLoad, hasStore, readsOutstanding bool
	for _, number := range loop.Blocks {
		for mi := range in.blocks[number].Instrs() {
			vector := in.I(mi).IsVMEM() && reachesVectorMemory(mi)
			hasLoad = hasLoad || vector && mi.Is(target.MayLoad)
			hasStore = hasStore || vector && mi.Is(target.MayStore)
			for i := range mi.Len() {
				switch o := mi.Operand(i); {
				case !o.IsReg() || !isa.IsVector(o.Reg()) || mi.Op.IsDebug():
				case o.IsUse():
					read.Add(isa.Slots(o.Reg()))
					readsOutstanding = readsOutstanding || in.isBeingLoaded(o.Reg())
				case vector && mi.Is(target.MayLoad):
					loaded.Add(isa.Slots(o.Reg()))
				}
			}
		}
	}
	for slot := range loaded.All() {
		if read.Any(slot, 1) {
			return false
		}
	}
	if hasLoad {
		return readsOutstanding && in.M.Has(subtarget.VMEMWriteVGPRInOrder)
	}
	return readsOutstanding && hasStore && !in.M.Has(subtarget.Vscnt)
}

func (in *inserter) isBeingLoaded(r mir.Reg) bool {
	first, n := isa.Slots(r)
	for slot := first; slot < first+n; slot++ {
		state := in.stateOf(slot)
		for _, c := range [...]counter{loads, samples, rays} {
			if state != nil && state.last[c] > in.tallies[c].done {
				return true
			}
		}
	}
	return false
}
