package frame

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A callable function that calls, or whose frame has no fixed size or alignment, addresses its frame from a frame
// pointer and moves the stack pointer above it:
//
//	on entry: sp -> | arguments | saved vector registers | objects | saved lanes | <- sp, for callees
//	          fp
//
// Scalar registers are saved in lanes of vector ones. Those are written whatever the exec mask, so the caller's
// inactive lanes of them are saved first.

// saved is a register and where its caller's value waits: in a slot, in a lane, or in a free scalar register.
type saved struct {
	reg, copy mir.Reg
	at        int
}

// saves lists what a callable function keeps for its caller.
type saves struct {
	*fn.Func
	vectors, scalars, lanes []saved
	// spared are the vector registers that wait in the other file.
	spared []saved
	// pointers are the frame pointer and the base pointer, if the function sets them.
	pointers []saved
}

// toPreserve lists the registers among those written that the caller expects unchanged.
func toPreserve(f *fn.Func, written live.Set) (scalars, vectors []mir.Reg) {
	for slot := range written.All() {
		switch r := isa.AtSlot(slot, 1); {
		case slot < isa.NumSlots && r == f.FI.FrameOffset && !hasFramePointer(f) && !f.FI.Chain:
			scalars = append(scalars, r) // the caller's frame pointer, which inline assembly may overwrite
		case slot >= isa.NumSlots || !f.MustPreserve(r) || f.FI.Reserves(r) || slices.Contains(f.FI.Lanes.Regs, r):
		case isa.IsVector(r):
			vectors = append(vectors, r)
		default:
			scalars = append(scalars, r)
		}
	}
	return scalars, vectors
}

// LanesForSaves is the most lanes that the function needs for its caller's registers, if it writes those in used.
func LanesForSaves(f *fn.Func, used live.Set) int {
	if f.FI.Entry {
		return 0
	}
	addDestroyed(f, &used)
	scalars, _ := toPreserve(f, used)
	return len(scalars) + len(pointersOf(f))
}

func pointersOf(f *fn.Func) []mir.Reg {
	switch {
	case f.FI.Chain:
	case f.FI.BasePointer != target.NoReg:
		return []mir.Reg{f.FI.FrameOffset, f.FI.BasePointer}
	case hasFramePointer(f):
		return []mir.Reg{f.FI.FrameOffset}
	}
	return nil
}

func planSaves(f *fn.Func) *saves {
	s := &saves{Func: f}
	scalars, vectors := toPreserve(f, live.Written(f.Function))
	for _, r := range scalars {
		s.scalars = append(s.scalars, saved{reg: r, at: s.newLane()})
	}
	var busy live.Set
	pointers := pointersOf(f)
	if pointers != nil {
		busy = f.NamedRegisters()
		addDestroyed(f, &busy)
	}
	for _, r := range pointers {
		free := findSGPRs(f, busy, 0, 1)
		busy.Add(isa.Slots(free))
		// The last free register is for addresses.
		if findSGPRs(f, busy, 0, 1) != target.NoReg {
			s.pointers = append(s.pointers, saved{reg: r, copy: free})
		} else {
			s.pointers = append(s.pointers, saved{reg: r, at: s.newLane()})
		}
	}
	if !f.M.Has(subtarget.GFX90AInsts) {
		vectors = slices.DeleteFunc(vectors, f.IsAGPR) // there a caller expects nothing of the accumulators
	}
	for _, r := range s.moveToSpares(vectors) {
		s.vectors = append(s.vectors, saved{reg: r, at: NewSlot(f)})
	}
	for _, r := range f.FI.WholeWaveRegs {
		s.lanes = append(s.lanes, saved{reg: r, at: NewSlot(f)})
	}
	for _, r := range f.FI.Lanes.Regs[:(f.FI.Lanes.Used+f.M.WaveSize()-1)/f.M.WaveSize()] {
		s.lanes = append(s.lanes, saved{reg: r, at: NewSlot(f)})
	}
	return s
}

func (s *saves) newLane() int {
	lanes := &s.FI.Lanes
	if lanes.Used == len(lanes.Regs)*s.M.WaveSize() {
		// Allocation has left one free.
		lanes.Regs = append(lanes.Regs, LaneCandidates(s.Func, s.NamedRegisters())[0])
	}
	lanes.Used++
	return lanes.Used - 1
}

// scratch hands out scalar registers that hold nothing at an edge of the function.
type scratch struct {
	*fn.Func
	busy live.Set
}

func (s *saves) scratchAt(busy live.Set) *scratch {
	for _, p := range s.pointers {
		busy.Add(isa.Slots(p.copy))
	}
	return &scratch{Func: s.Func, busy: busy}
}

func (s *scratch) take(n int) mir.Reg {
	r := freeSGPRs(s.Func, s.busy, 0, n)
	s.busy.Add(isa.Slots(r))
	return r
}

// inWholeWave lets move act on the lanes that the caller expects unchanged in each register that holds scalar ones.
func (s *saves) inWholeWave(at *mir.Instr, free *scratch, move func(saved)) {
	if len(s.lanes) == 0 {
		return
	}
	masks, exec := s.M.LaneMask(), free.take(s.M.WaveSize()/32)
	flip := masks.XorSaveExec
	if slices.ContainsFunc(s.lanes, func(l saved) bool { return s.MustPreserve(l.reg) }) {
		flip = masks.OrSaveExec
	}
	s.Emit(at, flip, mir.Def(exec), mir.Imm(-1))
	for _, l := range s.lanes {
		move(l)
	}
	s.Emit(at, masks.Mov, mir.Def(masks.Exec), mir.Use(exec))
}

func (s *saves) isEmpty() bool {
	return len(s.vectors)+len(s.scalars)+len(s.lanes)+len(s.spared)+len(s.pointers) == 0
}

func (s *saves) prologue() {
	entry := s.Blocks[0]
	var arriving live.Set
	for _, in := range entry.LiveIns {
		arriving.Add(isa.Slots(in.Reg))
	}
	// The first instruction may be missing, so a marker stands in for it.
	at, free := s.EmitAt(entry, entry.First(), op.KILL), s.scratchAt(arriving)
	defer at.Erase()
	sp, fp := mir.Use(s.FI.StackPointer), s.FI.FrameOffset
	var oldFP mir.Reg
	if len(s.pointers) > 0 {
		oldFP = s.pointers[0].copy
		if oldFP == target.NoReg {
			oldFP = free.take(1)
		}
		s.Emit(at, op.COPY, mir.Def(oldFP), mir.Use(fp))
		if align := perWave(s.Func, int64(s.Frame.MaxAlignment)); isRealigned(s.Func) {
			s.Emit(at, isa.S_ADD_I32, mir.Def(fp), sp, mir.Imm(align-perWave(s.Func, 1)))
			s.Emit(at, isa.S_AND_B32, mir.Def(fp), mir.Use(fp), mir.Imm(-align))
		} else {
			s.Emit(at, op.COPY, mir.Def(fp), sp)
		}
	}
	store := func(v saved) { Store(s.Func, entry, at, mir.Use(v.reg), v.at) }
	s.inWholeWave(at, free, store)
	for _, p := range s.pointers {
		switch {
		case p.reg == fp && p.copy == target.NoReg:
			WriteLane(s.Func, entry, at, mir.Use(oldFP), p.at)
		case p.copy == target.NoReg:
			WriteLane(s.Func, entry, at, mir.Use(p.reg), p.at)
		case p.reg != fp:
			s.Emit(at, op.COPY, mir.Def(p.copy), mir.Use(p.reg))
		}
	}
	if isRealigned(s.Func) {
		s.Emit(at, op.COPY, mir.Def(s.FI.BasePointer), sp)
	}
	if size := Size(s.Func); len(s.pointers) > 0 && size > 0 {
		s.Emit(at, isa.S_ADD_I32, mir.Def(s.FI.StackPointer), sp, mir.Imm(perWave(s.Func, size)))
	}
	for _, v := range s.spared {
		MoveAcross(s.Func, entry, at, mir.Def(v.copy), mir.Use(v.reg))
	}
	for _, v := range s.vectors {
		store(v)
	}
	for _, v := range s.scalars {
		WriteLane(s.Func, entry, at, mir.Use(v.reg), v.at)
	}
}

func (s *saves) epilogue(ret *mir.Instr) {
	var leaving live.Set
	leaving.StepBack(ret)
	free := s.scratchAt(leaving)
	// What is restored counts as read by the return, or it would look unused.
	keep := func(r mir.Reg) { ret.Add(mir.Use(r).With(mir.Implicit)) }
	load := func(v saved) { Load(s.Func, ret, mir.Def(v.reg), v.at) }
	for _, v := range slices.Backward(s.vectors) {
		load(v)
	}
	for _, v := range slices.Backward(s.spared) {
		MoveAcross(s.Func, ret.Block(), ret, mir.Def(v.reg), mir.Use(v.copy))
	}
	for _, v := range slices.Backward(s.scalars) {
		ReadLane(s.Func, ret, mir.Def(v.reg), v.at)
		keep(v.reg)
	}
	if len(s.pointers) > 0 && (Size(s.Func) > 0 || IsDynamic(s.Func)) {
		s.Emit(ret, op.COPY, mir.Def(s.FI.StackPointer), mir.Use(cmp.Or(s.FI.BasePointer, s.FI.FrameOffset)))
	}
	old := make([]mir.Reg, len(s.pointers))
	for i, p := range s.pointers {
		old[i] = p.copy
		if p.copy == target.NoReg {
			old[i] = free.take(1)
			ReadLane(s.Func, ret, mir.Def(old[i]), p.at)
		}
	}
	s.inWholeWave(ret, free, load)
	for i, p := range slices.Backward(s.pointers) {
		s.Emit(ret, op.COPY, mir.Def(p.reg), mir.Use(old[i]))
	}
}
