package gcn

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/funcinfo"
	"github.com/litrun/litrun/backend/amdgpu/internal/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/target"
)

// vgprPool gives the vector registers that the waves of an execution unit share, and the step in which they get them.
func (f *Func) vgprPool() (total, granule int) {
	switch m := f.M; {
	case m.Has(subtarget.GFX90AInsts):
		return 512, 8
	case m.Gen < subtarget.GFX10:
		return 256, 4
	case m.Has(subtarget.ExtraVGPRs):
		total, granule = 768, 12
	case m.Has(subtarget.GFX103Insts):
		total, granule = 512, 8
	default:
		total, granule = 512, 4
	}
	scale := 64 / f.M.WaveSize()
	return total * scale, granule * scale
}

// VGPRsFor is how many vector registers a wave may have if that many waves are to run.
func (f *Func) VGPRsFor(waves int) int {
	total, granule := f.vgprPool()
	if f.M.Has(subtarget.GFX90AInsts) {
		return total / waves / granule * granule
	}
	return min(total/waves/granule*granule, isa.NumVGPRs)
}

// SGPRsFor is VGPRsFor for scalar registers.
func (f *Func) SGPRsFor(waves int) int {
	if f.M.Gen >= subtarget.GFX10 {
		return f.M.AddressableSGPRs()
	}
	n := 800 / waves
	if f.M.Has(subtarget.TrapHandler) {
		n -= 16
	}
	return min(n&^15, f.M.AddressableSGPRs())
}

// Occupancy is how many waves run with so many registers each.
func (f *Func) Occupancy(sgprs, vgprs int) int {
	total, granule := f.vgprPool()
	waves := min(f.M.MaxWavesPerEU(), max(total/max((vgprs+granule-1)/granule*granule, granule), 1))
	if f.M.Gen < subtarget.GFX10 {
		for i, limit := range [...]int{80, 88, 100} {
			if sgprs > limit {
				waves = min(waves, 9-i)
			}
		}
	}
	return waves
}

func (f *Func) pairAttribute(name string, low, high int) (int, int) {
	first, second, _ := strings.Cut(f.IR.Attrs.Value(name), ",")
	if first == "" {
		return low, high
	}
	if n, err := strconv.Atoi(first); err == nil && n > 0 {
		low = n
	}
	if n, err := strconv.Atoi(second); err == nil && n > 0 {
		high = n
	}
	return low, high
}

// MaxGroupSize is the most work-items in a work-group.
func (f *Func) MaxGroupSize() int {
	return funcinfo.MaxWorkGroupSize(f.Function)
}

// WavesPerEU gives the fewest and the most waves that the function must suit. A whole work-group has to fit.
func (f *Func) WavesPerEU() (fewest, most int) {
	units := 4
	if f.M.Gen >= subtarget.GFX10 && f.M.Has(subtarget.CUMode) {
		units = 2
	}
	group := ((f.MaxGroupSize()+f.M.WaveSize()-1)/f.M.WaveSize() + units - 1) / units
	fewest, most = f.pairAttribute("amdgpu-waves-per-eu", group, f.M.MaxWavesPerEU())
	if fewest < group || fewest > most || most > f.M.MaxWavesPerEU() {
		return group, f.M.MaxWavesPerEU()
	}
	return fewest, most
}

// MaxRegisters gives how many numbered scalar and vector registers the function may use.
func (f *Func) MaxRegisters() (sgprs, vgprs int) {
	waves, _ := f.WavesPerEU()
	sgprs, vgprs = f.SGPRsFor(waves), f.VGPRsFor(waves)
	if f.M.Gen < subtarget.GFX10 && waves > 6 {
		sgprs -= 6 // vcc, the replay mask and the scratch base
	}
	if f.M.Has(subtarget.GFX90AInsts) && f.IR.Attrs.Value("amdgpu-agpr-alloc") != "0" {
		vgprs /= 2
	}
	return sgprs, min(vgprs, isa.NumVGPRs)
}

// SetAside lists the scalar registers that hold the stack's addresses, and the return address.
func (f *Func) SetAside() []mir.Reg {
	regs := []mir.Reg{f.FI.ScratchRSrc, f.FI.StackPointer, f.FI.FrameOffset}
	if !f.FI.Entry {
		regs = append(regs, isa.SGPR(30, 2))
	}
	return regs
}

// MustPreserve reports whether the function's caller expects any part of r to be unchanged.
func (f *Func) MustPreserve(r mir.Reg) bool {
	if f.FI.Entry {
		return false
	}
	name := "csr_amdgpu_gfx90ainsts"
	if f.IR.CallConv == ir.CallAMDGPUGfx {
		name = "csr_amdgpu_si_gfx_gfx90ainsts"
	}
	mask := f.M.RegMask(name)
	first, n := isa.Slots(r)
	for slot := first; slot < first+n; slot++ {
		if mask.Preserves(isa.AtSlot(slot, 1)) {
			return true
		}
	}
	return false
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
	m                  *isa.Machine
	class              *target.RegClass
	cc                 ir.CallConv
	limit              int
	rsrc, stack, frame mir.Reg
}

var orders sync.Map // orderKey to []mir.Reg

// Order lists the registers of a class that the function may allocate, best first. Those that it would have to save
// are left out.
func (f *Func) Order(class *target.RegClass) []mir.Reg {
	sgprs, limit := f.MaxRegisters()
	at := isa.VGPR
	if class.Bank == isa.SGPRBank {
		at, limit = isa.SGPR, sgprs
	} else if !isa.HasVGPRs(class) {
		mir.Refusef("accumulator registers")
	}
	key := orderKey{f.M, class, f.IR.CallConv, limit, f.FI.ScratchRSrc, f.FI.StackPointer, f.FI.FrameOffset}
	if order, ok := orders.Load(key); ok {
		return order.([]mir.Reg)
	}
	n, aside := class.Bits/32, f.SetAside()
	order := []mir.Reg{}
	for i := 0; i+n <= limit; i++ {
		r := at(i, n)
		aligned := class.Bank != isa.SGPRBank || i%isa.ScalarAlignment(n) == 0
		if aligned && f.M.InClass(class, r) && !f.MustPreserve(r) && !slices.ContainsFunc(aside, func(a mir.Reg) bool { return isa.Overlap(a, r) }) {
			order = append(order, r)
		}
	}
	if vcc := f.M.VCC(); f.M.InClass(class, vcc) {
		order = append(order, vcc)
	}
	orders.Store(key, order)
	return order
}

// FrameBound is above the offset of every stack object.
func (f *Func) FrameBound() int64 {
	bound := int64(4)
	for _, o := range f.Frame.Fixed {
		bound = max(bound, o.Offset+o.Size+4)
	}
	for _, o := range f.Frame.Objects {
		bound += o.Size + int64(o.Align)
	}
	return bound
}
