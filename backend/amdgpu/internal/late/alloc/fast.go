package alloc

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/abi/frame"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/codegen/regalloc"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// AllocateFast is the pass regallocfast, for -O0. It takes three rounds, as each spills into the next: scalar registers
// into lanes of vector ones; those, in all lanes, to the stack; and the other vector registers to the stack.
func AllocateFast(f *fn.Func) {
	markFirstParts(f)
	s := &scalarRound{round: newRound(f, f.FI.WholeWaveRegs), slots: map[*mir.Instr]mir.Reg{}}
	regalloc.AllocateFast(f.Function, s)
	if holders := s.assignLanes(); holders != nil {
		allocateHolders(f, holders)
	}
	v := &vectorRound{round: newRound(f, slices.Concat(f.FI.WholeWaveRegs, f.FI.Lanes.Regs)), slots: map[mir.Reg]int{}}
	// The frame may need one more register for lanes, and GFX908 one on an accumulator's way to the stack.
	order := v.Order(isa.VGPR32)
	if free := frame.LaneCandidates(f, f.NamedRegisters()); !f.FI.Entry && len(free) > 0 {
		v.withhold(free[len(free)-1])
	}
	if f.M.Has(subtarget.MAIInsts) && !f.M.Has(subtarget.GFX90AInsts) {
		v.relay = order[min(len(order), 64)-1]
		v.withhold(v.relay)
	}
	regalloc.AllocateFast(f.Function, v)
	f.ClearRegs()
	markIdleCopies(f)
	live.UpdateLiveIns(f.Function)
}

// markFirstParts flags the write with which a tuple starts. Without the coalescer, those of one tuple are neighbours.
func markFirstParts(f *fn.Func) {
	for mi := range f.Instrs() {
		if mi.Op == op.COPY && mi.Operand(0).Sub != 0 && (mi.Prev() == nil || !mi.Prev().Writes(mi.Reg(0))) {
			mi.Operand(0).Flags |= mir.Undef
		}
	}
}

// markIdleCopies turns the copies that move nothing into KILLs.
func markIdleCopies(f *fn.Func) {
	for mi := range f.Instrs() {
		if mi.Op != op.COPY {
			continue
		}
		unread := !slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool { return o.IsDef() && !o.Is(mir.Dead) })
		if unread || mi.Reg(0) == mi.Reg(1) || mi.Operand(1).Is(mir.Undef) {
			mi.SetOp(op.KILL)
			if !f.IsSGPR(mi.Reg(0)) && mi.Reg(0) != isa.SCC {
				mi.Add(mir.Use(isa.EXEC).With(mir.Implicit))
			}
		}
	}
}

// round is what the three have in common.
type round struct{ *registers }

func newRound(f *fn.Func, withheld []mir.Reg) round {
	return round{registers: &registers{Func: f, withheld: slices.Clone(withheld)}}
}

func (r round) IsProlog(mi *mir.Instr) bool { return r.IsBlockProlog(mi) || mi.Has(mir.FrameSetup) }

// spilling marks an instruction as part of a spill that does not depend on the exec mask.
func spilling(mi *mir.Instr) *mir.Instr {
	mi.Flags |= mir.FrameSetup
	return mi
}

func makeRoom(b *mir.Block, before *mir.Instr) {
	if before == nil {
		leaveTerminators(b.Last())
	} else {
		leaveTerminators(before.Prev())
	}
}

type scalarRound struct {
	round
	// slots has the virtual register that each move to or from a lane stands for, until it has its lane.
	slots map[*mir.Instr]mir.Reg
}

func (s *scalarRound) Takes(r mir.Reg) bool { return s.IsSGPR(r) }

func (s *scalarRound) Spill(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg) {
	makeRoom(b, before)
	none := mir.Use(target.NoReg)
	for i := range isa.Bits(phys) / 32 {
		s.FI.SpilledSGPRs++
		word := mir.Use(isa.Dword(phys, i))
		mi := s.EmitAt(b, before, isa.V_WRITELANE_B32, mir.Def(target.NoReg), word, mir.Imm(i), none)
		s.slots[spilling(mi)] = virtual
	}
}

func (s *scalarRound) Reload(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg) {
	makeRoom(b, before)
	for i := range isa.Bits(phys) / 32 {
		mi := s.EmitAt(b, before, isa.V_READLANE_B32, mir.Def(isa.Dword(phys, i)), mir.Use(target.NoReg), mir.Imm(i))
		s.slots[spilling(mi)] = virtual
	}
}

// assignLanes hands out lanes in the order of the code, and gives the virtual registers that have them.
func (s *scalarRound) assignLanes() (holders []mir.Reg) {
	if len(s.slots) == 0 {
		return nil
	}
	graph, blocks := s.Graph()
	dominators, firstLane, used := graph.Dominators(), map[mir.Reg]int{}, 0
	// Each holder starts before its first mention in the block that all its mentions lie behind.
	var starts []*mir.Block
	for mi := range s.Instrs() {
		virtual, spills := s.slots[mi]
		if !spills {
			continue
		}
		if _, known := firstLane[virtual]; !known {
			firstLane[virtual] = used
			used += live.NumLanes(s.Function, virtual)
		}
		lane := firstLane[virtual] + int(mi.Imm(2))
		n := lane / s.M.WaveSize()
		for n >= len(holders) {
			holders, starts = append(holders, s.NewRegIn(isa.VGPR32)), append(starts, mi.Block())
		}
		if common := dominators.Common(starts[n].Number, mi.Block().Number); common >= 0 {
			starts[n] = blocks[common]
		}
		mi.Operand(2).SetImm(int64(lane % s.M.WaveSize()))
		for i := range mi.NumExplicit() {
			if o := mi.Operand(i); o.IsReg() && o.Reg() == target.NoReg {
				o.SetReg(holders[n])
			}
		}
	}
	cycles := graph.Cycles()
	for n, r := range holders {
		// A lane may carry its value into the next round of a loop.
		for cycles.Of(starts[n].Number) != nil {
			starts[n] = blocks[dominators.Parent[starts[n].Number]]
		}
		at := starts[n].First()
		for at != nil && !at.Reads(r) && !at.Is(target.Terminator) {
			at = at.Next()
		}
		spilling(s.EmitAt(starts[n], at, op.IMPLICIT_DEF, mir.Def(r)))
	}
	return holders
}

// holderRound allocates the registers whose lanes hold scalar ones.
type holderRound struct {
	vectorRound
	first mir.Reg
	order []mir.Reg
	// exec keeps the mask while all lanes are on.
	exec mir.Reg
}

func allocateHolders(f *fn.Func, holders []mir.Reg) {
	const most = 10
	h := &holderRound{vectorRound: vectorRound{round: newRound(f, nil), slots: map[mir.Reg]int{}}, first: holders[0]}
	named := f.NamedRegisters()
	_, limit := f.MaxRegisters()
	free := slices.DeleteFunc(frame.LaneCandidates(f, named), func(r mir.Reg) bool { return r >= isa.VGPR(limit, 1) })
	h.exec = spareMask(f, named)
	if len(free) == 0 || h.exec == target.NoReg {
		mir.Refusef("spilling scalar registers at -O0 while all registers are in use")
	}
	h.order = free[len(free)-min(len(free), len(holders), most):]
	regalloc.AllocateFast(f.Function, h)
	f.FI.Lanes.Regs, f.FI.Lanes.Used = slices.Clone(h.order), len(h.order)*f.M.WaveSize()
}

// spareMask gives a lane mask that nothing uses, or NoReg. llc takes the first, and in a callable function the next.
func spareMask(f *fn.Func, named live.Set) mir.Reg {
	written := live.Written(f.Function)
	unused := slices.DeleteFunc(slices.Clone(f.Order(isa.SGPRClass(f.M.WaveSize()))), func(r mir.Reg) bool {
		return named.Any(isa.Slots(r)) || isa.Overlap(r, isa.VCC)
	})
	kept := slices.DeleteFunc(slices.Clone(unused), func(r mir.Reg) bool { return written.Any(isa.Slots(r)) })
	switch {
	case len(kept) > 1 && !f.FI.Entry && !f.MustPreserve(kept[1]):
		return kept[1]
	case len(kept) > 0:
		return kept[0]
	case len(unused) > 0:
		return unused[0]
	}
	return target.NoReg
}

func (h *holderRound) Takes(r mir.Reg) bool { return r >= h.first }

func (h *holderRound) Order(*target.RegClass) []mir.Reg { return h.order }

func (h *holderRound) Spill(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg) {
	h.inAllLanes(b, before, func() { h.vectorRound.Spill(b, before, phys, virtual) })
}

func (h *holderRound) Reload(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg) {
	h.inAllLanes(b, before, func() { h.vectorRound.Reload(b, before, phys, virtual) })
}

func (h *holderRound) inAllLanes(b *mir.Block, before *mir.Instr, access func()) {
	ops := h.M.LaneMask()
	var first *mir.Instr
	if before != nil && (before.Reads(isa.SCC) || !before.Writes(isa.SCC) && fn.LiveAfter(before, isa.SCC)) {
		first = h.EmitAt(b, before, ops.Mov, mir.Def(h.exec), mir.Use(ops.Exec))
		h.EmitAt(b, before, ops.Mov, mir.Def(ops.Exec), mir.Imm(-1))
	} else {
		first = h.EmitAt(b, before, ops.OrSaveExec, mir.Def(h.exec), mir.Imm(-1))
	}
	access()
	h.EmitAt(b, before, ops.Mov, mir.Def(ops.Exec), mir.Use(h.exec))
	for mi := first; mi != before; mi = mi.Next() {
		spilling(mi)
	}
}

type vectorRound struct {
	round
	slots map[mir.Reg]int
	// relay is the VGPR through which accumulators reach memory, if they cannot themselves.
	relay mir.Reg
}

func (*vectorRound) Takes(mir.Reg) bool { return true }

func (v *vectorRound) slotOf(virtual mir.Reg) int {
	slot, known := v.slots[virtual]
	if !known {
		slot = frame.NewWideSlot(v.Func, live.NumLanes(v.Function, virtual))
		v.slots[virtual] = slot
	}
	return slot
}

func (v *vectorRound) Spill(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg) {
	makeRoom(b, before)
	v.FI.SpilledVGPRs += isa.Bits(phys) / 32
	v.inPieces(phys, func(piece mir.Reg, word int, relayed bool) {
		if relayed {
			v.EmitAt(b, before, op.COPY, mir.Def(v.relay), mir.Use(piece))
			piece = v.relay
		}
		frame.Access(v.Func, b, before, mir.Use(piece), v.slotOf(virtual), word)
	})
}

func (v *vectorRound) Reload(b *mir.Block, before *mir.Instr, phys, virtual mir.Reg) {
	makeRoom(b, before)
	v.inPieces(phys, func(piece mir.Reg, word int, relayed bool) {
		if !relayed {
			frame.Access(v.Func, b, before, mir.Def(piece), v.slotOf(virtual), word)
			return
		}
		frame.Access(v.Func, b, before, mir.Def(v.relay), v.slotOf(virtual), word)
		v.EmitAt(b, before, op.COPY, mir.Def(piece), mir.Use(v.relay))
	})
}

// inPieces divides a register into what one access to the stack moves.
func (v *vectorRound) inPieces(phys mir.Reg, visit func(piece mir.Reg, word int, relayed bool)) {
	first, n := isa.Slots(phys)
	relayed, step := v.IsAGPR(phys) && v.relay != target.NoReg, 1
	if v.M.Has(subtarget.FlatScratchEnabled) && !relayed {
		step = 4
	}
	for word := 0; word < n; word += step {
		visit(isa.AtSlot(first+word, min(step, n-word)), word, relayed)
	}
}
