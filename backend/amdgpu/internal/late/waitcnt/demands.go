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
	t := &in.tallies[c]
	flat := in.tallies[loads].flat > in.tallies[loads].done || in.tallies[shared].flat > in.tallies[shared].done
	switch {
	case number <= t.done:
	case t.outOfOrder() || flat && c <= shared && in.M.Gen < subtarget.GFX10:
		w[c] = 0
	default:
		w[c] = min(w[c], int(t.started-number), in.limits[c]-1)
	}
}

// demand tightens w to what an instruction needs.
func (in *inserter) demand(mi *mir.Instr, w *wait) {
	const geometryDone = 3
	info := in.I(mi)
	switch {
	case mi.Is(target.Call):
		// The callee waits for its arguments. Only its address, and the register for the way back, are needed now.
		for i := range min(mi.NumExplicit(), info.At(isa.Src0)+1) {
			in.demandOperand(mi, mi.Operand(i), w)
		}
		return
	case mi.Op == isa.S_ENDPGM:
		t := &in.tallies[stores]
		in.storing[mi] = in.storing[mi] || t.started > t.done && t.pending&scratchWrite == 0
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
		w[shared] = min(int(in.tallies[shared].started-in.tallies[shared].region), in.limits[shared]-1)
	case testsVCCZ(mi) && in.scalarLoadSpoilsVCCZ():
		w[shared] = 0
	}
	in.demandMemory(mi, w)
	for i := range mi.Len() {
		in.demandOperand(mi, mi.Operand(i), w)
	}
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
		if mayReachLDS(m) && ldsSlot < len(in.last) && !in.I(mi).Varies(isa.ToLDS) {
			in.need(w, loads, in.last[ldsSlot][loads])
		}
	}
}

func (in *inserter) demandOperand(mi *mir.Instr, o *mir.Operand, w *wait) {
	// A memory instruction's implicit vector inputs only keep the rest of a tuple alive.
	keepsAlive := mi.Is(target.MayLoad|target.MayStore) && o.IsUse() && o.Is(mir.Implicit) && isa.IsVector(o.Reg())
	// A load of half a register leaves the other half alone, and does not read it.
	keepsHalf := in.I(mi).IsVMEM() && o == in.Arg(mi, isa.Old)
	if !o.Reg().IsPhysical() || keepsAlive || keepsHalf {
		return
	}
	first, n := isa.Slots(o.Reg())
	for slot := first; slot < min(first+n, len(in.last)); slot++ {
		last := &in.last[slot]
		if !isVectorSlot(slot) {
			in.need(w, in.scalar, last[in.scalar])
			continue
		}
		if o.IsUse() || !in.writesInOrder(mi, slot) {
			for _, c := range [...]counter{loads, samples, rays} {
				in.need(w, c, last[c])
			}
			in.writers[slot] = 0
		}
		in.need(w, shared, last[shared])
		if o.IsDef() || in.tallies[exports].pending&directLoad != 0 {
			in.need(w, exports, last[exports])
		}
	}
}

// writesInOrder reports whether mi is a load that cannot overtake those which are still to write a slot.
func (in *inserter) writesInOrder(mi *mir.Instr, slot int) bool {
	info := in.I(mi)
	return info.IsVMEM() && info.Encoding != isa.Flat && in.M.Has(subtarget.VMEMWriteVGPRInOrder) &&
		(in.writers[slot] == 0 || bits.OnesCount8(in.writers[slot]|in.writerKinds(info)) == 1)
}

// flushBeforeLoop waits for all loads at the end of a block that leads into a loop, where that spares a wait in each
// round which would also wait for the loop's own accesses.
func (in *inserter) flushBeforeLoop(b *mir.Block, w *wait) {
	if len(b.Succs) != 1 || len(b.Succs[0].Preds) < 2 {
		return
	}
	flushes, known := in.flushes[b]
	if !known {
		loop := in.loopBehind(b)
		flushes = loop != nil && in.paysToFlush(loop)
		in.flushes[b] = flushes
	}
	for _, c := range [...]counter{loads, samples, rays} {
		if flushes && in.tallies[c].pending != 0 {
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
	for slot := first; slot < min(first+n, len(in.last)); slot++ {
		for _, c := range [...]counter{loads, samples, rays} {
			if in.last[slot][c] > in.tallies[c].done {
				return true
			}
		}
	}
	return false
}
