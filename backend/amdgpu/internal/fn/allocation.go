package fn

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// SetAside lists the scalar registers that hold the stack's addresses, and the return address.
func (f *Func) SetAside() []mir.Reg {
	regs := []mir.Reg{f.FI.ScratchRSrc, f.FI.StackPointer, f.FI.FrameOffset, f.FI.BasePointer}
	if !f.FI.OwnsStack() {
		regs = append(regs, isa.SGPR(30, 2))
	}
	return regs
}

var reservedByHardware = sync.OnceValue(func() *live.Set {
	var s live.Set
	for slot := range isa.FirstVGPRSlot {
		if new(isa.Machine).Reserved(isa.AtSlot(slot, 1)) {
			s.Add(slot, 1)
		}
	}
	return &s
})

// ReservedSlots gives the registers that the machine never allocates, and those that the function Reserves.
func (in *Info) ReservedSlots() live.Set {
	s := *reservedByHardware()
	for _, r := range [...]mir.Reg{in.ScratchRSrc, in.FrameOffset, in.StackPointer, in.BasePointer} {
		s.Add(r.Slots())
	}
	for _, r := range in.WholeWaveRegs {
		s.Add(r.Slots())
	}
	return s
}

// MustPreserve reports whether the function's caller expects any part of r to be unchanged.
func (f *Func) MustPreserve(r mir.Reg) bool {
	if f.FI.OwnsStack() {
		file, first := isa.Locate(r)
		return f.IR.CallConv == ir.CallAMDGPUCSChainPreserve && file == isa.FileVGPR &&
			first+isa.Bits(r)/32 > FirstChainVGPR
	}
	if f.IR.CallConv == ir.CallAMDGPUGfx {
		return !destroyedByGfx().Covers(r)
	}
	return !destroyedByDefault().Covers(r)
}

var (
	destroyedByGfx     = destroyedBy("csr_amdgpu_si_gfx_gfx90ainsts")
	destroyedByDefault = destroyedBy("csr_amdgpu_gfx90ainsts")
)

func destroyedBy(mask string) func() *live.Set {
	return sync.OnceValue(func() *live.Set { return live.Destroyed(new(isa.Machine).RegMask(mask)) })
}

// NamedRegisters gives the physical registers that the instructions name.
func (f *Func) NamedRegisters() (named live.Set) {
	for mi := range f.Instrs() {
		for i := range mi.Len() {
			if r := mi.Reg(i); r.IsPhysical() {
				named.Add(isa.Slots(r))
			}
		}
	}
	return named
}

type orderKey struct {
	class *target.RegClass
	limit int
	// The others are what findOrder asks of the machine and the function.
	vcc                            mir.Reg
	ownsStack, gfx, chainPreserves bool
	rsrc, stack, frame, base       mir.Reg
}

var orders sync.Map // orderKey to []mir.Reg

// Order lists the registers of a class that the function may allocate, best first: those that it must save come last.
func (f *Func) Order(class *target.RegClass) []mir.Reg {
	order := f.fullOrder(class)
	if n := f.FI.Switches.StressAllocation; n > 0 && n < len(order) {
		return order[:n:n]
	}
	return order
}

func (f *Func) fullOrder(class *target.RegClass) []mir.Reg {
	sgprs, limit := f.MaxRegisters()
	at := isa.VGPR
	if class.Bank == isa.SGPRBank {
		// llc keeps the last lane mask for saving exec in.
		words := f.M.WaveSize() / 32
		at, limit = isa.SGPR, sgprs/words*words-words
	} else if !isa.HasVGPRs(class) {
		at = isa.AGPR
	}
	key := orderKey{
		class: class, limit: limit, vcc: f.M.VCC(), ownsStack: f.FI.OwnsStack(),
		gfx: f.IR.CallConv == ir.CallAMDGPUGfx, chainPreserves: f.IR.CallConv == ir.CallAMDGPUCSChainPreserve,
		rsrc: f.FI.ScratchRSrc, stack: f.FI.StackPointer, frame: f.FI.FrameOffset, base: f.FI.BasePointer,
	}
	recent := mir.Kept[recentOrders](f.Function)
	last := &recent[class.ID%len(recent)]
	if last.key != key {
		order, ok := orders.Load(key)
		if !ok {
			order, _ = orders.LoadOrStore(key, f.findOrder(class, at, limit))
		}
		last.key, last.order = key, order.([]mir.Reg)
	}
	return last.order
}

// recentOrders saves looking in orders, since a function mostly has those of the one before it.
type recentOrders [61]struct {
	key   orderKey
	order []mir.Reg
}

func (f *Func) findOrder(class *target.RegClass, at func(first, n int) mir.Reg, limit int) []mir.Reg {
	if class == isa.VGPR16 {
		var halves []mir.Reg
		for _, r := range f.fullOrder(isa.VGPR32) {
			halves = append(halves, isa.Part(r, isa.Lo16), isa.Part(r, isa.Hi16))
		}
		return halves
	}
	n, aside := class.Bits/32, f.SetAside()
	free, saved := make([]mir.Reg, 0, max(limit, 0)+2), make([]mir.Reg, 0, isa.NumVGPRs)
	for i := 0; i+n <= limit; i++ {
		r := at(i, n)
		switch {
		case class.Bank == isa.SGPRBank && i%isa.ScalarAlignment(n) != 0, !f.M.InClass(class, r):
		case slices.ContainsFunc(aside, func(a mir.Reg) bool { return isa.Overlap(a, r) }):
		case f.MustPreserve(r):
			saved = append(saved, r)
		default:
			free = append(free, r)
		}
	}
	if vcc := f.M.VCC(); f.M.InClass(class, vcc) {
		free = append(free, vcc)
	} else if f.M.WaveSize() == 64 && f.M.InClass(class, isa.VCCLo) {
		free = append(free, isa.VCCLo, isa.VCCHi)
	}
	return slices.Clip(append(free, saved...))
}
