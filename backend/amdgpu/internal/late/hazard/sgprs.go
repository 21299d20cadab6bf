package hazard

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// sgprState follows GFX12's flaw, as observed with llc 21.1.8: once a vector instruction has read a pair of scalar
// registers, later writes to the pair are not interlocked. A run of ds_nop, a cull, makes the hardware forget the
// pairs.
type sgprState struct {
	// watched has the first slot of each such pair; the others have the registers with writes in flight.
	watched, bySALU, byVALU live.Set
	// quickLoad says that the next wait for loads may be for LDS or scratch, and so too short to hide a cull.
	quickLoad bool
}

func (s *sgprState) merge(other *sgprState) (changed bool) {
	before := *s
	for i := range s.watched {
		s.watched[i] |= other.watched[i]
		s.bySALU[i] |= other.bySALU[i]
		s.byVALU[i] |= other.byVALU[i]
	}
	s.quickLoad = s.quickLoad || other.quickLoad
	return *s != before
}

func (s *sgprState) watchAll() {
	const scalarSlots = 128
	for slot := 0; slot < scalarSlots; slot += 2 {
		s.watched.Add(slot, 1)
	}
}

// sgprWaits is the pass on one function.
type sgprWaits struct {
	*fn.Func
	sgprState
	edit bool
	// Where to cull: at calls and returns, and at waits for memory if so many pairs are watched.
	atBoundaries, atMemory bool
	threshold              int
	// nops counts the ds_nops just passed.
	nops int
}

// setting gives a flag's value, or else that of the attribute with its name; one without a value is on.
func setting(f *fn.Func, name string, usual int) int {
	if v, given := f.FI.Switches.SGPRHazards[name]; given {
		return v
	}
	if v, err := strconv.Atoi(cmp.Or(f.IR.Attrs.Value(name), "1")); err == nil && f.IR.Attrs.Has(name) {
		return v
	}
	return usual
}

// WaitForSGPRs is the pass amdgpu-wait-sgpr-hazards. It inserts the s_wait_alu that reads of such registers need.
func WaitForSGPRs(f *fn.Func) {
	if f.M.Gen < subtarget.GFX12 || setting(f, fn.SGPRHazardWait, 1) == 0 {
		return
	}
	w := sgprWaits{
		Func:         f,
		atBoundaries: setting(f, fn.SGPRHazardBoundaryCull, 0) != 0,
		atMemory:     setting(f, fn.SGPRHazardMemoryCull, 0) != 0,
		threshold:    setting(f, fn.SGPRHazardCullThreshold, 8),
	}
	incoming := mir.Scratch[sgprState](f.Function, f.BlockLimit())
	if cc := f.IR.CallConv; !fn.IsKernel(cc) && (!fn.IsShader(cc) || fn.IsChain(cc)) && !w.atBoundaries {
		incoming[f.Blocks[0].Number].watchAll()
	}
	solve(f, math.MaxInt, func(b *mir.Block, edit bool) (changed bool) {
		w.sgprState = incoming[b.Number]
		w.edit = edit
		w.nops = 0
		for mi := range b.Instrs() {
			if !fn.IsSecondHalf(mi) && !mi.Is(target.Meta) {
				w.step(mi)
			}
		}
		for _, succ := range b.Succs {
			changed = incoming[succ.Number].merge(&w.sgprState) || changed
		}
		return changed
	})
}

func (s *sgprState) waited(mask int64) {
	if mask&^waitSALUWrites == 0 {
		s.bySALU = live.Set{}
	}
	if mask&^waitVALUVCC == 0 {
		s.byVALU.Remove(isa.Slots(isa.VCC))
	}
	if mask&^waitVALUSGPRs == 0 {
		s.byVALU.Remove(0, isa.NumSGPRs)
	}
}

// cullLength is the number of ds_nops in a cull.
func (w *sgprWaits) cullLength() int { return w.M.WaveSize() / 8 }

func (w *sgprWaits) cull(before *mir.Instr) {
	w.watched = live.Set{}
	for i := 0; w.edit && i < w.cullLength(); i++ {
		w.InsertBefore(before, isa.DS_NOP)
	}
}

func (w *sgprWaits) step(mi *mir.Instr) {
	info := w.I(mi)
	if mi.Op == isa.DS_NOP {
		w.nops++
		if w.nops >= w.cullLength() {
			w.watched = live.Set{}
		}
		return
	}
	w.nops = 0
	switch {
	case info.IsFlat():
		w.quickLoad = w.quickLoad || info.Encoding != isa.Global
	case info.Encoding == isa.SMEM || info.IsVMEM():
		w.bySALU, w.byVALU = live.Set{}, live.Set{}
	case mi.Op == isa.S_WAITCNT_DEPCTR:
		w.waited(mi.Imm(0))
	case w.hidesCull(mi):
		if mi.Op == isa.S_WAIT_LOADCNT && w.quickLoad {
			w.quickLoad = false
		} else {
			w.cull(mi)
		}
	case info.Has(isa.SALU | isa.VALU):
		w.wait(mi, w.read(mi))
		if mi.Is(target.Call) && !w.atBoundaries {
			w.watchAll()
		}
		w.write(mi)
	}
}

func (w *sgprWaits) hidesCull(mi *mir.Instr) bool {
	waits := mi.Op == isa.S_WAIT_LOADCNT || mi.Op == isa.S_WAIT_SAMPLECNT || mi.Op == isa.S_WAIT_BVHCNT
	return w.atMemory && waits && mi.Imm(0) == 0 && len(slices.Collect(w.watched.All())) >= w.threshold
}

// each visits the scalar registers that an issue reads, or writes, in watched pairs.
func (w *sgprWaits) each(mi *mir.Instr, defs bool, visit func(r mir.Reg)) {
	seen := make([]mir.Reg, 0, 4)
	for _, part := range fn.Issued(mi) {
		for i := range part.Len() {
			o := part.Operand(i)
			first, _ := isa.Slots(o.Reg())
			if !o.Reg().IsPhysical() || first >= isa.FirstVGPRSlot || o.IsDef() != defs {
				continue
			}
			counts := first < isa.NumSGPRs && !o.Is(mir.Implicit)
			if isa.Overlap(o.Reg(), isa.VCC) {
				counts = !o.Is(mir.Implicit) || slices.Contains(part.Desc.ImplicitUses, isa.VCC) ||
					slices.Contains(part.Desc.ImplicitDefs, isa.VCC)
			}
			if !counts || slices.Contains(seen, o.Reg()) {
				continue
			}
			seen = append(seen, o.Reg())
			if w.watched.Any(first&^1, 1) {
				visit(o.Reg())
			} else if !defs && w.I(mi).Has(isa.VALU) {
				w.watched.Add(first&^1, 1)
			}
		}
	}
}

// read gives the wait that the inputs of mi need. Code that control passes to may read anything.
func (w *sgprWaits) read(mi *mir.Instr) (mask int64) {
	mask = waitNothing
	need := func(first, n int, byVALU int64) {
		if w.bySALU.Any(first, n) {
			mask &= waitSALUWrites
		}
		if w.byVALU.Any(first, n) {
			mask &= byVALU
		}
	}
	vccSlot, _ := isa.Slots(isa.VCC)
	if mi.Is(target.Call|target.Return|target.IndirectBranch) && mi.Op != isa.S_ENDPGM {
		need(0, isa.NumSGPRs, waitVALUSGPRs)
		need(vccSlot, 2, waitVALUVCC)
		if w.atBoundaries && w.watched != (live.Set{}) {
			w.cull(mi)
		}
		return mask
	}
	w.each(mi, false, func(r mir.Reg) {
		first, n := isa.Slots(r)
		field := int64(waitVALUSGPRs)
		if isa.Overlap(r, isa.VCC) {
			field = waitVALUVCC
		}
		// A scalar instruction waits for vector writes by itself.
		if w.I(mi).Has(isa.SALU) {
			w.waited(field)
		}
		need(first, n, field)
	})
	return mask
}

func (w *sgprWaits) wait(before *mir.Instr, mask int64) {
	w.waited(mask)
	if !w.edit || mask == waitNothing {
		return
	}
	prev := before.Prev()
	for prev != nil && prev.Op.IsDebug() {
		prev = prev.Prev()
	}
	if prev != nil && prev.Op == isa.S_WAITCNT_DEPCTR {
		const unusedBits = 0x00e0
		prev.Operand(0).SetImm(prev.Imm(0)&mask | unusedBits)
	} else {
		lengthenAddressBundle(w.InsertBefore(before, isa.S_WAITCNT_DEPCTR, mir.Imm(mask)))
	}
}

func (w *sgprWaits) write(mi *mir.Instr) {
	w.each(mi, true, func(r mir.Reg) {
		if isa.Overlap(r, isa.VCC) {
			r = isa.VCC
			w.bySALU.Remove(isa.Slots(r))
			w.byVALU.Remove(isa.Slots(r))
		}
		if w.I(mi).Has(isa.SALU) {
			w.bySALU.Add(isa.Slots(r))
		} else {
			w.byVALU.Add(isa.Slots(r))
		}
	})
}
