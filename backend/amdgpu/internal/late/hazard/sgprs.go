package hazard

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// sgprState follows GFX12's flaw: once a vector instruction has read a pair of scalar registers, later writes to the
// pair are not interlocked.
type sgprState struct {
	// watched has the first slot of each such pair; the others have the registers with writes in flight.
	watched, bySALU, byVALU live.Set
}

func (s *sgprState) merge(other *sgprState) (changed bool) {
	before := *s
	for i := range s.watched {
		s.watched[i] |= other.watched[i]
		s.bySALU[i] |= other.bySALU[i]
		s.byVALU[i] |= other.byVALU[i]
	}
	return *s != before
}

// WaitForSGPRs inserts the s_wait_alu that reads of such registers need.
func WaitForSGPRs(f *fn.Func) {
	if f.M.Gen < subtarget.GFX12 {
		return
	}
	incoming := make([]sgprState, f.BlockLimit())
	if !f.FI.Entry {
		incoming[f.Blocks[0].Number].watched.Add(0, 128)
	}
	solve(f, func(b *mir.Block, edit bool) (changed bool) {
		s := incoming[b.Number]
		for mi := range b.Instrs() {
			if !mi.Has(mir.Bundled) && !mi.Is(target.Meta) {
				s.step(f, mi, edit)
			}
		}
		for _, succ := range b.Succs {
			changed = incoming[succ.Number].merge(&s) || changed
		}
		return changed
	})
}

// solve walks the blocks until what flows between them is stable, and then once more to edit them.
func solve(f *fn.Func, walk func(b *mir.Block, edit bool) (changed bool)) {
	for changed := len(f.Blocks) > 1; changed; {
		changed = false
		for _, b := range f.Blocks {
			changed = walk(b, false) || changed
		}
	}
	for _, b := range f.Blocks {
		walk(b, true)
	}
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

// each visits the scalar registers that an issue reads, or writes, in watched pairs.
func (s *sgprState) each(f *fn.Func, mi *mir.Instr, defs bool, visit func(first, n int, vcc bool)) {
	var seen live.Set
	for _, part := range fn.Issued(mi) {
		for i := range part.Len() {
			o := part.Operand(i)
			first, n := isa.Slots(o.Reg())
			vcc := isa.Overlap(o.Reg(), isa.VCC)
			if !o.IsReg() || o.IsDef() != defs || !vcc && (first >= isa.NumSGPRs || o.Is(mir.Implicit)) ||
				seen.Any(first, 1) {
				continue
			}
			seen.Add(first, 1)
			if s.watched.Any(first&^1, 1) {
				visit(first, n, vcc)
			} else if !defs && f.I(mi).Has(isa.VALU) {
				s.watched.Add(first&^1, 1)
			}
		}
	}
}

func (s *sgprState) step(f *fn.Func, mi *mir.Instr, edit bool) {
	info := f.I(mi)
	switch {
	case info.Encoding == isa.SMEM || info.IsVMEM() && !info.IsFlat():
		s.bySALU, s.byVALU = live.Set{}, live.Set{}
		return
	case mi.Op == isa.S_WAITCNT_DEPCTR:
		s.waited(mi.Imm(0))
		return
	case !info.Has(isa.SALU | isa.VALU):
		return
	}
	mask := int64(0xffff)
	read := func(first, n int, vcc bool) {
		field := int64(waitVALUSGPRs)
		if vcc {
			field = waitVALUVCC
		}
		// A scalar instruction waits for vector writes by itself.
		if info.Has(isa.SALU) && !mi.Is(target.Return) {
			s.waited(field)
		}
		if s.bySALU.Any(first, n) {
			mask &= waitSALUWrites
		}
		if s.byVALU.Any(first, n) {
			mask &= field
		}
	}
	if mi.Is(target.Return) && mi.Op != isa.S_ENDPGM {
		read(0, isa.NumSGPRs, false)
		read(isa.NumSGPRs, 2, true)
	} else {
		s.each(f, mi, false, read)
	}
	s.waited(mask)
	if edit && mask != 0xffff {
		if prev := mi.Prev(); prev != nil && prev.Op == isa.S_WAITCNT_DEPCTR {
			prev.Operand(0).Imm &= mask
		} else {
			f.Emit(mi, isa.S_WAITCNT_DEPCTR, mir.Imm(mask))
		}
	}
	s.each(f, mi, true, func(first, n int, vcc bool) {
		if vcc {
			first, n = isa.Slots(isa.VCC)
			s.bySALU.Remove(first, n)
			s.byVALU.Remove(first, n)
		}
		if info.Has(isa.SALU) {
			s.bySALU.Add(first, n)
		} else {
			s.byVALU.Add(first, n)
		}
	})
}
