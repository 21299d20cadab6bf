package fn

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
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

// LeastVGPRs is how many vector registers a function claims, so that no more waves run than it asks for.
func (f *Func) LeastVGPRs() int {
	total, granule := f.vgprPool()
	_, waves := f.WavesPerEU()
	// A wave cannot name enough registers to keep out more.
	waves = max(waves, total/((f.VGPRsFor(1)+granule-1)/granule*granule))
	if f.VGPRsFor(waves) == f.VGPRsFor(f.M.MaxWavesPerEU()) {
		return 1
	}
	return min(total/waves/granule*granule-granule, f.VGPRsFor(waves+1)) + 1
}

// LeanVGPRsFor is VGPRsFor as if the waves shared no more registers than one of them can name.
func (f *Func) LeanVGPRsFor(waves int) int {
	total, granule := f.vgprPool()
	if !f.M.Has(subtarget.GFX90AInsts) {
		total = isa.NumVGPRs
	}
	return max(total/waves/granule, 1) * granule
}

// LeastSGPRs is LeastVGPRs for scalar registers, which limit the waves only before GFX10.
func (f *Func) LeastSGPRs() int {
	_, waves := f.WavesPerEU()
	if f.M.Gen >= subtarget.GFX10 || waves >= f.M.MaxWavesPerEU() {
		return 1
	}
	return min(f.SGPRsFor(waves+1)+1, f.M.AddressableSGPRs())
}

// SGPRsFor is VGPRsFor for scalar registers.
func (f *Func) SGPRsFor(waves int) int {
	if f.M.Gen >= subtarget.GFX10 {
		return f.M.AddressableSGPRs()
	}
	n, granule := 800/waves, 16
	if f.M.Gen < subtarget.GFX8 {
		n, granule = 512/waves, 8
	}
	if f.M.Has(subtarget.TrapHandler) {
		n -= 16
	}
	return min(n/granule*granule, f.M.AddressableSGPRs())
}

// Occupancy is how many waves run with so many registers each.
func (f *Func) Occupancy(sgprs, vgprs int) int {
	total, granule := f.vgprPool()
	waves := min(f.M.MaxWavesPerEU(), max(total/max((vgprs+granule-1)/granule*granule, granule), 1))
	if f.M.Gen < subtarget.GFX10 {
		limits := []int{80, 88, 100}
		if f.M.Gen < subtarget.GFX8 {
			limits = []int{48, 56, 64, 72, 80}
		}
		for i, limit := range limits {
			if sgprs > limit {
				waves = min(waves, 9-i)
			}
		}
	}
	return waves
}

// MaxGroupSize is the most work-items in a work-group.
func (f *Func) MaxGroupSize() int {
	return MaxWorkGroupSize(f.Function)
}

// MaxRegisters gives how many numbered scalar and vector registers the function may use.
func (f *Func) MaxRegisters() (sgprs, vgprs int) {
	waves, _ := f.WavesPerEU()
	sgprs, vgprs = f.SGPRsFor(waves), f.VGPRsFor(waves)
	if f.M.Gen < subtarget.GFX10 && (waves > 6 || f.M.Gen < subtarget.GFX8) ||
		f.M.Has(subtarget.SGPRInitBug) {
		sgprs -= f.specialSGPRs()
	}
	if f.M.Has(subtarget.GFX90AInsts) && !f.FI.asks.noAGPRs {
		vgprs /= 2
	}
	if n := f.FI.asks.vgprs; n > 0 {
		vgprs = min(vgprs, n)
	}
	if f.HasDynamicVGPRs() {
		const mostBlocks = 8
		vgprs = min(vgprs, mostBlocks*f.FI.asks.dynamicBlock)
	}
	// The attribute counts the special registers too, and cannot take away those that the inputs arrive in.
	if n := f.FI.asks.sgprs; n > f.specialSGPRs() {
		sgprs = min(sgprs, max(n-f.specialSGPRs(), f.PreloadedSGPRs()))
	}
	return sgprs, min(vgprs, isa.NumVGPRs)
}

// specialSGPRs counts vcc and, before GFX10, the replay mask and the scratch base, which end the scalar file.
func (f *Func) specialSGPRs() int {
	flatScratch := f.FI.Inputs[FlatScratchInit].Present || f.M.Has(subtarget.ArchitectedFlatScratch)
	switch {
	case f.M.Gen >= subtarget.GFX10:
		return 2
	case flatScratch && f.M.Gen >= subtarget.GFX8:
		return 6
	case flatScratch || f.M.Has(subtarget.XnackEnabled):
		return 4
	}
	return 2
}

// PreloadedSGPRs counts the scalar registers that hold inputs on entry.
func (f *Func) PreloadedSGPRs() (count int) {
	note := func(r mir.Reg) {
		if first, n := isa.Slots(r); f.IsSGPR(r) && first < isa.NumSGPRs {
			count = max(count, first+n)
		}
	}
	for _, in := range f.FI.Inputs {
		note(in.Reg)
	}
	for _, in := range f.LiveIns {
		note(in.Phys)
	}
	if len(f.Blocks) > 0 { // the passes over the IR ask too
		for _, in := range f.Blocks[0].LiveIns {
			note(in.Reg)
		}
	}
	return count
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
