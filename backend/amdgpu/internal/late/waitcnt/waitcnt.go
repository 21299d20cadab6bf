// Package waitcnt is the pass si-insert-waitcnts. It inserts the waits without which an instruction would see a
// register before a load has written it.
package waitcnt

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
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
}

// Insert adds the waits that the code needs, and drops or tightens the soft ones that Legalize has left.
func Insert(f *fn.Func) {
	in := &inserter{Func: f, split: f.M.Has(subtarget.ExtendedWaitCounts), scalar: shared}
	old := f.M.DecodeWait(-1)
	in.limits = wait{loads: old[0], exports: old[1], shared: old[2], stores: 63, samples: 63, rays: 7, scalars: 31}
	if in.split {
		in.scalar = scalars
	}
	start := &board{}
	if !f.FI.Entry {
		// The caller's loads must arrive; its stores may stay outstanding.
		w := in.everything()
		in.emit(f.Blocks[0], f.Blocks[0].First(), &w)
		start.tallies[stores] = tally{started: int32(in.limits[stores]), pending: vectorAccess}
	}
	incoming, stale := make([]*board, f.BlockLimit()), make([]bool, f.BlockLimit())
	incoming[f.Blocks[0].Number], stale[f.Blocks[0].Number] = start, len(f.Blocks) > 1
	order := f.ReversePostOrder()
	for slices.Contains(stale, true) {
		for _, b := range order {
			if !stale[b.Number] {
				continue
			}
			stale[b.Number], in.board = false, incoming[b.Number].clone()
			in.walk(b, false)
			for _, s := range b.Succs {
				if incoming[s.Number] == nil {
					incoming[s.Number], stale[s.Number] = in.clone(), true
				} else if incoming[s.Number].merge(in.board) {
					stale[s.Number] = true
				}
			}
		}
	}
	for _, b := range order {
		in.board = incoming[b.Number]
		in.walk(b, true)
	}
}

// everything waits for all but stores.
func (in *inserter) everything() wait {
	if in.split {
		return wait{stores: none}
	}
	return wait{stores: none, samples: none, rays: none, scalars: none}
}

func (in *inserter) walk(b *mir.Block, edit bool) {
	var existing []*mir.Instr
	settle := func(before *mir.Instr, w wait) {
		for _, mi := range existing {
			stated, soft, _ := in.decode(mi)
			if soft && in.Options.OptLevel > 0 {
				in.simplify(&stated)
			}
			for c := range w {
				w[c] = min(w[c], stated[c])
			}
		}
		if w == noWait && existing == nil {
			return
		}
		in.apply(&w)
		if edit {
			in.reuse(existing, &w)
			in.emit(b, before, &w)
		}
		existing = nil
	}
	for mi := range b.Instrs() {
		if _, _, isWait := in.decode(mi); isWait {
			existing = append(existing, mi)
			continue
		}
		if mi.Is(target.Meta) || mi.Has(mir.Bundled) {
			continue
		}
		w := noWait
		for part := mi; part == mi || part != nil && part.Has(mir.Bundled); part = part.Next() {
			in.demand(part, &w)
		}
		in.simplify(&w)
		settle(mi, w)
		in.start(mi)
	}
	settle(nil, noWait)
}

// need tightens w so that the operation of a counter that a slot depends on has finished.
func (in *inserter) need(w *wait, c counter, slot int) {
	t, number := &in.tallies[c], in.last[slot][c]
	flat := in.tallies[loads].flat > in.tallies[loads].done || in.tallies[shared].flat > in.tallies[shared].done
	switch {
	case number <= t.done:
	case t.outOfOrder() || flat && c <= shared && in.M.Gen < subtarget.GFX10:
		w[c] = 0
	default:
		w[c] = min(w[c], int(t.started-number), in.limits[c]-1)
	}
}

func (in *inserter) demand(mi *mir.Instr, w *wait) {
	const geometryDone = 3
	info := in.I(mi)
	switch {
	case mi.Op == isa.SI_RETURN_TO_EPILOG || mi.Op == isa.S_SETPC_B64_return:
		*w = in.everything()
		return
	case startsBarrier(mi) && !in.M.Has(subtarget.BackOffBarrier) && !in.M.Has(subtarget.AutoWaitcntBeforeBarrier):
		*w = in.everything()
		if in.M.Has(subtarget.Vscnt) {
			w[stores] = 0
		}
	case info.Operation == isa.Invalidate && !info.HasOperand(isa.CPol) && mi.Op != isa.BUFFER_INVL2,
		(mi.Op == isa.S_SENDMSG || mi.Op == isa.S_SENDMSGHALT) && mi.Imm(0)&15 == geometryDone &&
			in.M.Gen < subtarget.GFX11:
		w[loads] = 0
	case in.tallies[exports].pending != 0 && mi.Writes(isa.EXEC):
		w[exports] = 0
	}
	for _, m := range mi.Mem {
		if m.Is(mir.MemStore) && m.Value != nil && slices.Contains(in.scalarReads, m.Value) {
			w[in.scalar] = 0
		}
	}
	memory := mi.Is(target.MayLoad | target.MayStore)
	for i := range mi.Len() {
		o := mi.Operand(i)
		if !o.Reg().IsPhysical() || memory && o.IsUse() && o.Is(mir.Implicit) && isa.IsVector(o.Reg()) {
			continue
		}
		first, n := isa.Slots(o.Reg())
		for slot := first; slot < min(first+n, len(in.last)); slot++ {
			if !isVectorSlot(slot) {
				in.need(w, in.scalar, slot)
				continue
			}
			// Loads of one kind write their registers in order.
			inOrder := info.IsVMEM() && info.Encoding != isa.Flat && in.M.Has(subtarget.VMEMWriteVGPRInOrder) &&
				in.writers[slot]&^(1<<vectorKind(info)) == 0
			if o.IsUse() || !inOrder {
				in.need(w, loads, slot)
				in.need(w, samples, slot)
				in.need(w, rays, slot)
				in.writers[slot] = 0
			}
			in.need(w, shared, slot)
			if o.IsDef() {
				in.need(w, exports, slot)
			}
		}
	}
}

func startsBarrier(mi *mir.Instr) bool {
	switch mi.Op {
	case isa.S_BARRIER, isa.S_BARRIER_SIGNAL_IMM, isa.S_BARRIER_SIGNAL_M0, isa.S_BARRIER_SIGNAL_ISFIRST_IMM:
		return true
	}
	return false
}

func vectorKind(info *isa.Info) counter {
	if info.Image != nil && (info.Image.HasSampler() || info.Operation == isa.LoadSamples) {
		return samples
	}
	return loads
}

// count starts an operation, which the results of mi must wait for or, for an export, writes to its inputs.
func (in *inserter) count(mi *mir.Instr, c counter, kind events) {
	t := &in.tallies[c]
	t.started, t.pending = t.started+1, t.pending|kind
	if c == exports {
		t.done = max(t.done, t.started-int32(in.limits[c]))
	}
	for i := range mi.NumExplicit() {
		if o := mi.Operand(i); o.Reg().IsPhysical() && o.IsDef() != (c == exports) {
			first, n := isa.Slots(o.Reg())
			in.grow(first + n)
			for slot := first; slot < first+n; slot++ {
				in.last[slot][c] = t.started
				if kind == vectorAccess {
					in.writers[slot] |= 1 << vectorKind(in.I(mi))
				}
			}
		}
	}
}

func (in *inserter) start(mi *mir.Instr) {
	switch info := in.I(mi); {
	case info.Encoding == isa.DS &&
		(in.ImmArg(mi, isa.GDS) != 0 || mi.Op == isa.DS_ORDERED_COUNT || info.Operation == isa.GlobalWaveSync):
		in.count(mi, shared, regionAccess)
		in.count(mi, exports, regionData)
	case info.Encoding == isa.DS:
		in.count(mi, shared, localAccess)
	case info.IsVMEM():
		in.startVector(mi, info)
	case info.Encoding == isa.SMEM:
		in.count(mi, in.scalar, scalarAccess)
		for _, m := range mi.Mem {
			if !m.Is(mir.MemInvariant) && !slices.Contains(in.scalarReads, m.Value) {
				in.scalarReads = append(in.scalarReads, m.Value)
			}
		}
	case info.Encoding == isa.Export && mi.Imm(0) >= 32:
		in.count(mi, exports, parameterExport)
	case info.Encoding == isa.Export && mi.Imm(0) >= 12 && mi.Imm(0) <= 16:
		in.count(mi, exports, positionExport)
	case info.Encoding == isa.Export:
		in.count(mi, exports, colourExport)
	case info.Operation == isa.SendMessage:
		in.count(mi, in.scalar, message)
	case mi.Op == isa.S_BARRIER_SIGNAL_ISFIRST_IMM:
		mir.Refuse(mi)
	}
}

func (in *inserter) startVector(mi *mir.Instr, info *isa.Info) {
	c := loads
	switch writes := mi.Is(target.MayStore) && mi.NumDefs() == 0 && info.Operation != isa.Sample; {
	case info.Encoding == isa.MUBUF && !info.HasOperand(isa.SRsrc): // cache maintenance
		return
	case in.M.Has(subtarget.Vscnt) && (writes || mi.Op == isa.GLOBAL_WB || mi.Op == isa.GLOBAL_WBINV):
		c = stores
	case in.split:
		c = vectorKind(info)
	}
	in.count(mi, c, vectorAccess)
	anywhere := len(mi.Mem) == 0 || slices.ContainsFunc(mi.Mem, func(m *mir.MemOperand) bool {
		return m.AddrSpace == addrspace.Flat || m.AddrSpace == addrspace.Local
	})
	if info.Encoding == isa.Flat && anywhere {
		in.count(mi, shared, localAccess)
		in.tallies[loads].flat, in.tallies[shared].flat = in.tallies[loads].started, in.tallies[shared].started
	}
}
