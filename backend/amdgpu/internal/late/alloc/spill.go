package alloc

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/abi/frame"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/amdgpu/internal/late/execmask"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/codegen/regalloc"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// registers is the regalloc.Target. A vector register is spilled to the stack, and a scalar one to a lane of a vector
// register that is kept from allocation for that.
type registers struct {
	*fn.Func
	orders []classOrder
	// withheld are the registers that the frame will need.
	withheld []mir.Reg
	hasSpare bool
	// accumulators can take the place of the stack, and spared counts those that have. Their slots are negative.
	accumulators []mir.Reg
	spared       int
}

type classOrder struct {
	class *target.RegClass
	order []mir.Reg
}

func (r *registers) Order(class *target.RegClass) []mir.Reg {
	for i := range r.orders {
		if r.orders[i].class == class {
			return r.orders[i].order
		}
	}
	order := r.Func.Order(class)
	for _, taken := range r.withheld {
		order = slices.DeleteFunc(slices.Clone(order), taken.Overlaps)
	}
	r.orders = append(r.orders, classOrder{class: class, order: order})
	return order
}

func (r *registers) WordClass() *target.RegClass { return isa.VGPR32 }

func (r *registers) withhold(reg mir.Reg) {
	r.withheld = append(r.withheld, reg)
	r.orders = r.orders[:0]
}

// addLanes withholds the register that allocation would miss least. The frame moves it down later.
func (r *registers) addLanes() {
	usable := frame.LaneCandidates(r.Func, r.NamedRegisters())
	_, limit := r.MaxRegisters()
	within := slices.DeleteFunc(slices.Clone(usable), func(reg mir.Reg) bool { return reg >= isa.VGPR(limit, 1) })
	if len(usable) == 0 {
		mir.Refusef("more spilled scalar registers than the vector ones can hold")
	}
	reg := usable[0]
	if len(within) > 0 {
		reg = within[len(within)-1]
	}
	r.FI.Lanes.Regs = append(r.FI.Lanes.Regs, reg)
	r.withhold(reg)
}

func (r *registers) NewSlot(bank *target.Bank) regalloc.Slot {
	if bank == isa.AGPRBank && !r.M.Has(subtarget.GFX90AInsts) {
		mir.Refusef("spilling accumulator registers on %s", r.M.CPU)
	}
	if bank == isa.VGPRBank && r.spared == 0 && !r.hasAccumulators() {
		r.accumulators = frame.Spares(r.Func, isa.AGPRBank)
	}
	if bank == isa.VGPRBank && r.spared < len(r.accumulators) {
		r.spared++
		return regalloc.Slot(-r.spared)
	}
	if bank != isa.SGPRBank {
		return regalloc.Slot(frame.NewSlot(r.Func))
	}
	lanes := &r.FI.Lanes
	if lanes.Used == len(lanes.Regs)*r.M.WaveSize() {
		r.addLanes()
	}
	lanes.Used++
	return regalloc.Slot(lanes.Used - 1)
}

// hasAccumulators reports whether allocation has any to hand out itself.
func (r *registers) hasAccumulators() bool {
	for i := 0; i < r.NumRegs() && r.M.Has(subtarget.MAIInsts); i++ {
		if v := target.Virtual(i); r.Def(v) != nil && r.IsAGPR(v) {
			return true
		}
	}
	return false
}

func (r *registers) Save(after *mir.Instr, from mir.Operand, to regalloc.Slot) *mir.Instr {
	leaveTerminators(after)
	if r.IsSGPR(from.Reg()) {
		r.FI.SpilledSGPRs++
		return frame.WriteLane(r.Func, after.Block(), after.Next(), from, int(to))
	}
	r.FI.SpilledVGPRs++
	if to < 0 {
		return frame.MoveAcross(r.Func, after.Block(), after.Next(), mir.Def(r.accumulators[-to-1]), from)
	}
	return frame.Store(r.Func, after.Block(), after.Next(), from, int(to))
}

func (r *registers) Restore(before *mir.Instr, to mir.Operand, from regalloc.Slot) *mir.Instr {
	leaveTerminators(before.Prev())
	if r.IsSGPR(to.Reg()) {
		return frame.ReadLane(r.Func, before, to, int(from))
	}
	if from < 0 {
		return frame.MoveAcross(r.Func, before.Block(), before, to, mir.Use(r.accumulators[-from-1]))
	}
	return frame.Load(r.Func, before, to, int(from))
}

// leaveTerminators makes room behind an instruction that is a terminator only to stay at the end of its block.
func leaveTerminators(mi *mir.Instr) {
	for ; mi != nil && mi.Is(target.Terminator); mi = mi.Prev() {
		mi.SetOp(execmask.PlainForm(mi.Op))
	}
}

func (r *registers) Accepts(used live.Set) bool {
	if !r.hasSpare && frame.NeedsSpareSGPR(r.Func) {
		r.hasSpare = true
		order := slices.DeleteFunc(slices.Clone(r.Order(isa.SGPRClass(32))), func(reg mir.Reg) bool {
			return r.MustPreserve(reg) || isa.Overlap(reg, isa.VCC)
		})
		if !slices.ContainsFunc(order, func(reg mir.Reg) bool { return !used.Any(isa.Slots(reg)) }) {
			r.withhold(order[len(order)-1])
			return false
		}
	}
	lanes := r.FI.Lanes.Used + frame.LanesForSaves(r.Func, used)
	missing := (lanes+r.M.WaveSize()-1)/r.M.WaveSize() - len(r.FI.Lanes.Regs)
	if missing <= 0 {
		return true
	}
	_, limit := r.MaxRegisters()
	if free := frame.LaneCandidates(r.Func, used); len(free) >= missing && free[missing-1] < isa.VGPR(limit, 1) {
		return true
	}
	r.addLanes()
	return false
}
