package waitcnt

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// ldsSlot stands for all of LDS, as the target of loads. No register has it.
const ldsSlot = isa.FirstVGPRSlot - 1

// vectorKind gives the counter that a vector load has on GFX12.
func vectorKind(info *isa.Info) counter {
	switch {
	case info.Operation == isa.IntersectRay:
		return rays
	case info.Image != nil && (info.Image.HasSampler() || info.Operation == isa.LoadSamples):
		return samples
	}
	return loads
}

// writerKinds gives the set of the queues that a vector load may take. gfx1150 does some samples as plain loads.
func (in *inserter) writerKinds(info *isa.Info) uint8 {
	if info.Image != nil && info.Image.Operation.Point && in.M.Has(subtarget.PointSampleAccel) {
		return 1<<samples | 1<<loads
	}
	return 1 << vectorKind(info)
}

// begin starts an operation on a counter, and gives its number.
func (in *inserter) begin(c counter, kind events) int32 {
	t := &in.tallies[c]
	t.started++
	t.pending |= kind
	if c == exports { // which stall rather than overflow
		t.done = max(t.done, t.started-in.limits[c])
	}
	return t.started
}

func (in *inserter) note(r mir.Reg, c counter, number int32, writers uint8) {
	first, n := isa.Slots(r)
	for slot := first; slot < first+n; slot++ {
		if in.entries[slot] == 0 {
			in.entered++
			in.entries[slot] = in.entered
		}
		in.grow(int(in.entries[slot]))
		state := in.stateOf(slot)
		state.last[c] = number
		state.writers |= writers
	}
}

// produce starts an operation that the results of mi must wait for.
func (in *inserter) produce(mi *mir.Instr, c counter, kind events) {
	number := in.begin(c, kind)
	var writers uint8
	if info := in.I(mi); kind == vectorAccess && info.Encoding != isa.Flat {
		writers = in.writerKinds(info)
	}
	for i := range mi.NumDefs() {
		if mi.Reg(i).IsPhysical() {
			in.note(mi.Reg(i), c, number, writers)
		}
	}
}

// hold starts an operation that reads the vector inputs of mi late, so that writes to them must wait.
func (in *inserter) hold(mi *mir.Instr, kind events) {
	number := in.begin(exports, kind)
	for i := range mi.Len() {
		o := mi.Operand(i)
		if o.IsUse() && isa.IsVector(o.Reg()) && (kind != storeData || o == in.Arg(mi, isa.VData)) {
			in.note(o.Reg(), exports, number, 0)
		}
	}
}

// start puts on the board what an instruction sets going.
func (in *inserter) start(mi *mir.Instr) {
	switch info := in.I(mi); {
	case mi.Op == isa.DS_NOP:
	case in.UsesGDS(mi):
		in.produce(mi, shared, regionAccess)
		in.hold(mi, regionData)
		in.tallies[shared].region = in.tallies[shared].started
	case info.Encoding == isa.DS:
		in.produce(mi, shared, localAccess)
	case info.IsVMEM():
		in.startVector(mi, info)
	case info.Encoding == isa.SMEM, mi.Op == isa.S_BARRIER_SIGNAL_ISFIRST_IMM, mi.Op == isa.S_GET_BARRIER_STATE_IMM,
		mi.Op == isa.S_GET_BARRIER_STATE_M0:
		in.startScalar(mi)
	case mi.Is(target.Call):
		w := in.everything()
		in.apply(&w)
		in.assumeStores()
	case info.Encoding == isa.LDSDIR:
		in.produce(mi, exports, directLoad)
	case info.HasOperand(isa.WaitExp):
		w := noWait
		w[exports] = int32(in.ImmArg(mi, isa.WaitExp))
		in.apply(&w)
	case info.Encoding == isa.Export:
		in.hold(mi, exportKind(in.ImmArg(mi, isa.Target)))
	case info.Operation == isa.SendMessage:
		in.produce(mi, in.scalar, message)
	}
}

func exportKind(where int64) events {
	switch {
	case where >= isa.ExportParameter:
		return parameterExport
	case where >= isa.ExportPosition && where <= isa.ExportLastPosition:
		return positionExport
	}
	return colourExport
}

func (in *inserter) startScalar(mi *mir.Instr) {
	in.produce(mi, in.scalar, scalarAccess)
	if mi.Op == isa.S_BARRIER_SIGNAL_ISFIRST_IMM { // its answer comes back as a load does
		in.note(isa.SCC, in.scalar, in.tallies[in.scalar].started, 0)
	}
	for _, m := range mi.Mem {
		if !m.Is(mir.MemInvariant) && !slices.Contains(in.scalarReads, m.Value) {
			in.scalarReads = append(in.scalarReads, m.Value)
		}
	}
}

// mayReach reports whether any memory operand of mi passes a test; without one, it may reach anything.
func mayReach(mi *mir.Instr, test func(*mir.MemOperand) bool) bool {
	return len(mi.Mem) == 0 || slices.ContainsFunc(mi.Mem, test)
}

func reachesVectorMemory(mi *mir.Instr) bool {
	return mayReach(mi, func(m *mir.MemOperand) bool { return m.AddrSpace != addrspace.Local })
}

func mayReachScratch(m *mir.MemOperand) bool {
	return m.AddrSpace == addrspace.Flat || m.AddrSpace == addrspace.Private
}

// vectorCounter gives the counter of a vector memory instruction, and what it counts there.
func (in *inserter) vectorCounter(mi *mir.Instr, info *isa.Info) (counter, events) {
	writes := mi.Is(target.MayStore) && mi.NumDefs() == 0 && info.Operation != isa.Sample && !info.Varies(isa.ToLDS)
	switch {
	case !in.M.Has(subtarget.Vscnt):
	case writes && (info.Encoding == isa.Scratch || info.Encoding == isa.Flat && mayReach(mi, mayReachScratch)):
		return stores, scratchWrite
	case writes || mi.Op == isa.GLOBAL_WB || mi.Op == isa.GLOBAL_WBINV:
		return stores, vectorAccess
	case in.split:
		return vectorKind(info), vectorAccess
	}
	return loads, vectorAccess
}

func (in *inserter) startVector(mi *mir.Instr, info *isa.Info) {
	if info.Encoding == isa.MUBUF && !info.HasOperand(isa.SRsrc) { // cache maintenance
		return
	}
	vector := info.Encoding != isa.Flat || reachesVectorMemory(mi)
	if vector {
		c, kind := in.vectorCounter(mi, info)
		in.produce(mi, c, kind)
	}
	if info.Varies(isa.ToLDS) && info.Operation == isa.Load {
		in.note(isa.AtSlot(ldsSlot, 1), loads, in.tallies[loads].started, 0)
	}
	if in.M.Gen == subtarget.GFX6 && mi.Is(target.MayStore) {
		in.hold(mi, storeData)
	}
	if info.Encoding == isa.Flat && mayReach(mi, mayReachLDS) && !in.M.Has(subtarget.TgSplit) {
		in.produce(mi, shared, localAccess)
		if vector {
			in.tallies[loads].flat = in.tallies[loads].started
			in.tallies[shared].flat = in.tallies[shared].started
		}
	}
}
